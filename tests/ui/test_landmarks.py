"""Dragging a face's markers, and what the species keeps of it."""

import tomllib
from dataclasses import replace
from pathlib import Path

import bpy
import numpy as np
import pytest

from genetic_addon.blender.write.template import build_template
from genetic_addon.body.face.model import LANDMARKS
from genetic_addon.scene import landmarks, species
from genetic_addon.scene.state import cache_of, forget_all
from support.heads import CENTRE, RADII, ball, head_parts, part_of, wearing, with_a_face
from support.spawned import choose, species_block, state
from support.window import run_in_window


def made(addon, *templates):
    built = [build_template(template, bpy.context.scene.collection) for template in templates]
    choose(*(character.rig for character in built))
    addon.make_species()


def face(body=0):
    return cache_of(species_block()).loaded().template.each_body[body].face


def drag(name, by):
    marker = bpy.data.objects[name]
    marker.location = np.add(marker.location, by)


def has_gene(word):
    return any(word in gene.name for gene in state().species.genes)


def test_a_dragged_marker_slides_on_the_skin_is_mirrored_and_is_kept_until_reset(addon, tmp_path):
    made(addon, with_a_face())
    before, objects = face().landmarks, set(bpy.data.objects)
    addon.edit_markers()
    assert {item.name for item in bpy.data.objects} >= set(LANDMARKS)
    drag("brow_l", (0.006, 0, 0.02))
    addon.apply_markers()
    assert set(bpy.data.objects) == objects
    forget_all()
    after = face().landmarks
    assert (after["brow_l"] - before["brow_l"])[::2] == pytest.approx((0.006, 0.02), abs=0.003)
    assert np.linalg.norm((after["brow_l"] - CENTRE) / RADII) == pytest.approx(1, abs=0.02)
    assert after["brow_r"] == pytest.approx(after["brow_l"] * (-1, 1, 1), abs=1e-3)
    species.save_recipe(species_block(), tmp_path / "recipe.toml")
    stored = tomllib.loads((tmp_path / "recipe.toml").read_text())["anatomy"]["landmarks"]
    assert set(stored) == {"brow_l", "brow_r"}
    addon.reset_landmarks()
    assert face().landmarks["brow_l"] == pytest.approx(before["brow_l"])


def test_discarding_or_stopping_changes_nothing(addon):
    made(addon, with_a_face())
    tables, objects = state().tables, set(bpy.data.objects)
    addon.edit_markers()
    drag("chin", (0, 0, 0.01))
    steps = landmarks.apply_markers_steps(species_block(), bpy.context.scene)
    while not state().hints.landmarks:
        next(steps)
    steps.close()
    addon.discard_markers()
    assert state().tables == tables
    assert set(bpy.data.objects) == objects


@pytest.mark.slow
def test_markers_give_a_blank_head_face_genes_and_no_face_takes_them_away(addon):
    made(addon, wearing([part_of("Head", [ball(CENTRE, RADII, 24, 32)], "Skin")]))
    assert not has_gene("eye_")
    addon.edit_markers()
    for name in ("eye_outer_l", "eye_inner_l"):
        drag(name, (0, 0, -0.01))
    addon.apply_markers()
    assert has_gene("eye_")
    addon.mark_faceless()
    assert not has_gene("eye_")
    assert not species.summary_of(species_block())["faces"][0]["landmarks"]


@pytest.mark.slow
@pytest.mark.thorough
def test_each_body_has_corrections_of_its_own(addon):
    other = wearing(head_parts(nose=1.3, open_eyes=False).values(), "Ben")
    made(addon, replace(with_a_face(), name="Ada"), other)
    second = species.summary_of(species_block())["faces"][1]["body"]
    addon.edit_markers(body=second, mirror=False)
    drag("chin", (0, 0, 0.008))
    addon.apply_markers()
    forget_all()
    assert [face(0).corrected, face(1).corrected] == [set(), {"chin"}]
    assert set(state().tables["parents"][second]["anatomy"]["landmarks"]) == {"chin"}


@pytest.mark.installed
@pytest.mark.slow
@pytest.mark.thorough
def test_a_marker_is_dragged_with_the_mouse_and_one_undo_takes_the_correction_back(real_blender):
    seen, _ = run_in_window(real_blender, Path(__file__).with_name("dragging_markers.py"))
    assert seen == {"picked": "cheek_l", "applied": ["cheek_l", "cheek_r"], "undone": []}
