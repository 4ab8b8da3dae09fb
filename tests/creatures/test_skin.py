"""A hybrid's skin is closed, whole and weighted, whatever was dropped or grafted."""

from dataclasses import replace
from functools import cache

import bpy
import numpy as np
import pytest

from benchmarks.skin_faults import contortions, floating, lopsidedness, open_edges, seam_gap
from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.blender.read.sources import opened
from genetic_addon.blender.read.template import read_template
from genetic_addon.body.mesh.parts import Key
from genetic_addon.creatures.skeleton.crossover import cross, crossed
from genetic_addon.creatures.skeleton.design import Design
from genetic_addon.creatures.skeleton.mutation import plans_of
from genetic_addon.creatures.skin.borders import by_shape
from genetic_addon.creatures.skin.convert import welded_mesh
from genetic_addon.creatures.skin.grafting import graft
from genetic_addon.creatures.skin.paint import Palette
from genetic_addon.jobs.source import sample_file
from genetic_addon.math3d.colour import decode
from support.data import real
from support.toy import make_toy


@cache
def creatures(path):
    with opened(path) as scene:
        return [read_template(character, scene) for character in find_characters(scene.objects)]


def sample(name):
    return next(one for one in creatures(sample_file().with_name("creatures.blend")) if one.name == name)


def grafted(a, b, take=(), drop=(), repeat=()):
    """All of `a` but what is dropped, with what is taken from `b`."""
    plans = plans_of(a, b)
    owners = {group: "a" for group in plans["a"].groups if group not in drop} | dict.fromkeys(take, "b")
    hybrid = crossed(plans, Design(owners, proportions=0, repeated=repeat))
    parts, materials = graft(hybrid, nearest_on_surface)
    (part,) = parts.values()
    assert np.allclose(part.weights.sum(axis=1), 1, atol=1e-5)
    assert np.allclose(np.linalg.norm(part.normals, axis=1), 1, atol=1e-4)
    assert np.isfinite(part.positions).all()
    assert list(part.materials) == list(materials)
    return hybrid, part, materials


@cache
def winged():
    return grafted(sample("Horse"), sample("Pterodactyl"), take=("wings", "head", "tail"))


def on(part, hybrid, name):
    """(vertices,): those that mostly follow a segment."""
    segment = next(segment for segment in hybrid.segments if segment.name == name)
    return (part.weights * np.isin(part.joints, segment.joints)).sum(axis=1) > 0.5


def test_a_creature_crossed_with_itself_keeps_its_mesh():
    horse = sample("Horse")
    parts, materials = graft(cross(horse, horse), nearest_on_surface)
    assert materials == dict(horse.materials)
    for field in ("positions", "corners", "normals", "joints", "weights"):
        assert np.array_equal(getattr(parts[horse.body.name], field), getattr(horse.body, field))


def test_grafts_are_closed_attached_and_symmetric_and_stay_on_in_motion():
    hybrid, part, _ = winged()
    assert on(part, hybrid, "left_wing").sum() > 200
    assert open_edges([part]) == 0
    assert floating(part) < 0.002
    assert seam_gap(part, hybrid, contortions(hybrid, 2)) < 0.005
    assert lopsidedness(part) < 0.015


def test_the_measures_see_a_wing_that_has_come_off():
    hybrid, part, _ = winged()
    wing = part.islands == np.bincount(part.islands, on(part, hybrid, "left_wing")).argmax()
    assert floating(replace(part, positions=part.positions + wing[:, None] * np.array([0.5, 0, 0]))) > 0.01
    joints = np.where(wing[:, None] & ~on(part, hybrid, "left_wing")[:, None], 0, part.joints)
    assert seam_gap(replace(part, joints=joints), hybrid, contortions(hybrid, 2)) > 0.01


def test_a_new_head_is_one_surface_with_the_neck_and_brings_its_eyes():
    hybrid, part, _ = winged()
    head, body = on(part, hybrid, "head"), np.bincount(part.islands).argmax()
    assert np.bincount(part.islands, head).argmax() == body
    donor = sample("Pterodactyl").body
    theirs = np.isin(donor.joints[:, 0], hybrid.plans["b"].pieces["head"].members)
    assert len(set(part.islands[head])) >= len(set(donor.islands[theirs])) > 2


def test_polygons_away_from_the_cuts_stay_whole():
    _, part, _ = winged()
    assert (part.face_sizes == 4).mean() > 0.7 * (sample("Horse").body.face_sizes == 4).mean()
    assert len(part.triangles) == (part.face_sizes - 2).sum()


def test_a_horse_without_forelegs_has_a_chest():
    horse = sample("Horse")
    hybrid, part, _ = grafted(horse, horse, drop=("front_legs",))
    assert open_edges([part]) == 0
    front = part.positions[on(part, hybrid, "upper_spine")]
    belly = part.positions[np.abs(part.positions[:, 0]) < 0.01]
    belly = belly[(belly[:, 1] > front[:, 1].min()) & (belly[:, 1] < front[:, 1].max())]
    assert front[:, 2].min() > belly[:, 2].min() - 0.02 * horse.size


def test_repeated_legs_have_skin_of_their_own_down_to_the_ground():
    horse = sample("Horse")
    hybrid, part, _ = grafted(horse, horse, repeat=("front_legs",))
    assert open_edges([part]) == 0
    assert floating(part) < 0.002
    for name in ("left_front_leg", "second_left_front_leg", "second_right_front_leg"):
        assert part.positions[on(part, hybrid, name), 2].min() == pytest.approx(0, abs=0.01)


def test_a_join_fades_from_one_colour_to_the_other_and_materials_keep_apart():
    def dyed(template, colour):
        plain = replace(next(iter(template.materials.values())), colour=colour, picture=None)
        body = replace(template.body, materials=("Skin",), face_materials=0 * template.body.face_materials)
        return replace(template, parts={body.name: body}, materials={"Skin": plain})

    a, b = dyed(sample("Horse"), (1, 0, 0)), dyed(sample("Dolphin"), (0, 0, 1))
    _, part, materials = grafted(a, b, take=("head",))
    assert (materials["Skin"].colour, materials["Skin_2"].colour) == ((1, 0, 0), (0, 0, 1))
    worn = np.array(part.materials)[part.face_materials[part.corner_faces]]
    colours = decode(materials["Graft"].picture.at(part.uvs["UVMap"])[:, :3])
    for name in ("Skin", "Skin_2"):
        border = (worn == "Graft") & np.isin(part.corners, part.corners[worn == name])
        assert border.sum() > 10
        assert np.allclose(colours[border], materials[name].colour, atol=0.03)


def test_a_grafted_head_keeps_its_expressions_and_other_keys_are_baked():
    dolphin = sample("Dolphin")
    body = dolphin.body
    snout = np.flatnonzero(body.positions[:, 1] < body.positions[:, 1].min() + 0.02 * dolphin.size)
    key = Key(snout, np.tile(np.float32([0, 0, 0.05]), (len(snout), 1)))
    keyed = replace(dolphin, parts={body.name: replace(body, keys={"Smile": key, "Snout_long": key})})
    hybrid, part, _ = grafted(sample("Horse"), keyed, take=("head",))
    assert list(part.keys) == ["Smile"]
    assert on(part, hybrid, "head")[part.keys["Smile"].vertices].all()
    assert (part.keys["Smile"].offsets[:, 2] > 0).all()


def test_limbs_that_were_modelled_as_separate_pieces_are_attached_too(scene):
    make_toy(keys=False, wardrobe=False)
    bpy.context.view_layer.update()
    toy = read_template(find_characters(scene.objects)[0], scene)
    _, part, _ = grafted(sample("Dolphin"), toy, take=("arms", "head"))
    assert open_edges([part]) == 0
    assert floating(part) < 0.005


def test_a_head_brings_its_jaw_and_every_tooth():
    (shark,) = creatures(real("creatures/m2m_shark.glb"))
    _, part, _ = grafted(sample("Dolphin"), shark, take=("head",))
    assert open_edges([part]) == 0
    assert part.islands.max() >= shark.parts["Shark pieces"].islands.max() + 1


def test_a_fin_leaves_behind_the_flank_that_is_weighted_to_it():
    (shark,) = creatures(real("creatures/m2m_shark.glb"))
    surface, fin = welded_mesh(shark, [], Palette()), shark.anatomy.limbs[0]
    weighted, kept = (
        surface.weights[:, list(fin.members)].sum(axis=1) > 0.5,
        by_shape(surface, fin.members) > 0,
    )
    across, _, height = surface.positions.T
    spine = shark.skeleton.heads[list(shark.anatomy.spine), 2].mean()
    assert height[kept].max() < spine < height[weighted].max()
    assert kept[across.argmax()]
