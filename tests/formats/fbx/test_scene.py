"""Many characters in one file."""

from dataclasses import replace

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.fbx import scene as fbx_scene
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.progress import finish
from genetic_addon.motion.adaptation import adapt, prepare_clip
from genetic_addon.motion.cycles import analysed
from support.export import exporter_of, imported, person, shown
from support.motion import played_in_sdk, walk
from support.sdk import farthest, open_in_sdk
from support.toy import evaluated, make_toy, species_of_scene

PEOPLE = [person("Ada", leg_length=-0.8), person("Ada", "male", height=0.7, outfit="full")]
NAMES = "Ada", "Ada_2"
PLACEMENTS = [(0, (1.0, 2.0, 0.0), 1.0), (1, (-3.0, 0.0, 0.5), -2.0)]


@pytest.fixture(scope="module")
def loaded():
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy()
    return species_of_scene()


def placed(points, place, heading):
    return points @ np.array(Matrix.Rotation(heading, 3, "Z")).T + place


@pytest.mark.parametrize("reader", ["sdk", "ufbx", "python"])
@pytest.mark.parametrize("engine", ["", "unreal"])
def test_everyone_stands_at_their_place_with_their_heading(loaded, tmp_path, engine, reader):
    exporter, path = exporter_of(loaded, PEOPLE, engine=engine), tmp_path / "scene.fbx"
    path.write_bytes(exporter.scene(PLACEMENTS))
    read = open_in_sdk(path) if reader == "sdk" else imported(path, reader)
    for name, (index, place, heading) in zip(NAMES, PLACEMENTS, strict=True):
        mesh = f"{name}_Body"
        found = read.only(name).vertices()[mesh] if reader == "sdk" else evaluated(read[mesh])
        wanted = placed(shown(loaded, exporter.scene_character(index).character, "Body"), place, heading)
        assert farthest(found, wanted) < 1e-4


def test_one_take_moves_each_ones_own_bones_and_blend_shapes(loaded, tmp_path):
    exporter, walking = exporter_of(loaded, PEOPLE), prepare_clip(analysed(walk()), loaded.template)
    members = []
    for index, place, heading in PLACEMENTS:
        member = exporter.scene_character(index)
        clip = adapt(walking, member.character.skeleton).clip
        smile = np.clip(np.linspace(-1, 2, len(clip)), 0, 1) / (index + 1)
        members.append(replace(member, place=place, heading=heading, clip=clip, weights={"Smile": smile}))
    (tmp_path / "scene.fbx").write_bytes(fbx_scene.encode_scene(exporter.writer, iter(members), "Life"))
    opened = open_in_sdk(tmp_path / "scene.fbx")
    (take,) = opened.gltf["animations"]
    for name, member in zip(NAMES, members, strict=True):
        times, poses = played_in_sdk(opened.only(name), "Life", member.clip.skeleton.names)
        wanted = placed(member.clip.positions, member.place, member.heading)
        np.testing.assert_allclose(poses[[0, -1], :, :3, 3], wanted[[0, -1]], atol=1e-4)
        (sampler,) = (
            take["samplers"][channel["sampler"]]
            for channel in take["channels"]
            if channel["target"]["path"] == "weights"
            and opened.gltf["nodes"][channel["target"]["node"]]["name"] == f"{name}_Body"
        )
        smile = np.interp(times, member.clip.times, member.weights["Smile"])
        np.testing.assert_allclose(opened.array(sampler["output"])[:, 0], smile, atol=1e-3)


def test_a_scene_too_big_for_the_format_is_refused(loaded, monkeypatch):
    exporter = exporter_of(loaded, PEOPLE)
    monkeypatch.setattr(fbx_scene, "MOST_BYTES", len(exporter.scene(PLACEMENTS[:1])))
    with pytest.raises(GeneticError, match="Put fewer"):
        exporter.scene(PLACEMENTS)


def test_a_scene_is_refused_as_soon_as_its_first_characters_show_it_too_big(loaded):
    exporter = exporter_of(loaded, PEOPLE)
    members = iter([exporter.scene_character(0)] * 10)
    with pytest.raises(GeneticError, match=r"would take about [\d,.]+ GB"):
        fbx_scene.encode_scene(exporter.writer, members, count=1_000_000)
    assert len(list(members)) == 7


def test_a_scene_too_big_is_refused_before_any_file_is_written(loaded, tmp_path, monkeypatch):
    recipe, out = Recipe(count=12, scene=True), tmp_path / "out"
    population = population_for(loaded, recipe)

    def export(out):
        return finish(export_steps(loaded, population, population.characters, recipe, out))

    size = export(tmp_path / "whole").scene.stat().st_size
    monkeypatch.setattr(fbx_scene, "MOST_BYTES", size * 0.95)
    with pytest.raises(GeneticError, match="Put fewer"):
        export(out)
    assert not out.exists()
    monkeypatch.setattr(fbx_scene, "MOST_BYTES", size)
    assert export(out).scene.stat().st_size == size
