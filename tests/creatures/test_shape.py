"""Segments that both parents have lie between theirs in girth and cross-section."""

from dataclasses import replace
from functools import cache

import numpy as np
import pytest

from benchmarks.skin_faults import lopsidedness, open_edges
from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.creatures.shape.tubes import Tube
from genetic_addon.creatures.skeleton.crossover import crossed
from genetic_addon.creatures.skeleton.design import Design
from genetic_addon.creatures.skeleton.mutation import plans_of
from genetic_addon.creatures.skin.grafting import graft
from support.creatures import parent


def test_a_tube_finds_its_middle_its_taper_and_its_oval_under_a_fin():
    along, angles = (
        grid.ravel() for grid in np.meshgrid(np.linspace(0, 1, 30), np.arange(40) / 40 * 2 * np.pi)
    )
    radii = 0.2 * np.exp(0.6 * along + 0.2 * np.cos(2 * angles))
    normals = np.column_stack([np.sin(angles), 0 * along, np.cos(angles)])
    skin = radii[:, None] * normals + np.outer(along, (0, -2, 0))
    tube = Tube.through(np.array([[0, 0, 0.02], [0, -2, 0.02]]), skin)
    assert np.abs(tube.centres[:, 2]).max() < 0.005
    fin = (angles == 0) & (np.abs(along - 0.5) < 0.2)
    profile = tube.profile(skin + 0.6 * fin[:, None] * normals, normals)
    assert np.exp(tube.locate(skin).terms @ profile.ravel()) == pytest.approx(radii, rel=0.1)


def forearm(part, skeleton):
    """(2,): the width and depth of the left forearm."""
    own = (part.joints[:, 0] == skeleton.index["Forearm.L"]) & (part.weights[:, 0] > 0.9)
    return part.positions[own, :2].std(axis=0)


@cache
def stout_horse():
    """The horse with legs that are 1.6 times as wide, and as deep as they were."""
    horse = parent("horse").template
    body, positions = horse.body, horse.body.positions.copy()
    for leg in horse.anatomy.limbs_of("leg"):
        joints = [joint for joint in leg.members if joint not in leg.girdle]
        share = (body.weights * np.isin(body.joints, joints)).sum(axis=1)
        positions[:, 0] += 0.6 * share * (body.positions[:, 0] - horse.skeleton.heads[leg.joints[-1], 0])
    return replace(horse, parts={body.name: replace(body, positions=positions)})


@cache
def blended(shape):
    plans = plans_of(parent("horse").template, stout_horse(), traits=False)
    hybrid = crossed(plans, Design(dict.fromkeys(plans["a"].groups, "a"), proportions=0, shape=shape))
    (part,) = graft(hybrid, nearest_on_surface)[0].values()
    return part, hybrid.skeleton


def test_a_leg_takes_the_other_parents_cross_section_by_the_slider():
    own, half, whole = (forearm(*blended(shape)) for shape in (0, 0.5, 1))
    assert own[0] * 1.12 < half[0] < whole[0] / 1.1
    theirs = forearm(stout_horse().body, stout_horse().skeleton)
    assert whole == pytest.approx(theirs, rel=0.15)


def test_blending_keeps_the_mesh_its_symmetry_and_its_soles():
    (own, _), (part, _) = blended(0), blended(1)
    assert np.array_equal(part.corners, own.corners) and np.array_equal(part.weights, own.weights)
    assert lopsidedness(part) < lopsidedness(own) + 0.002
    assert part.positions[:, 2].min() == pytest.approx(0, abs=1e-3)


def test_a_key_takes_a_region_on_towards_the_other_parent_and_shape_0_has_none():
    (half, skeleton), (whole, _) = blended(0.5), blended(1)
    keyed = replace(half, positions=half.shaped({"leg_form": 1}))
    assert forearm(keyed, skeleton) == pytest.approx(forearm(whole, skeleton), rel=0.04)
    assert half.keys["leg_form"].value == 0 and not blended(0)[0].keys


def test_a_rump_tapers_into_a_fleshy_tail_as_one_surface():
    plans = plans_of(parent("horse").template, parent("dolphin").template, traits=False)
    hybrid = crossed(plans, Design(dict.fromkeys(plans["a"].groups, "a") | {"tail": "b"}, shape=0.5))
    (part,) = graft(hybrid, nearest_on_surface)[0].values()
    assert open_edges([part]) == 0
    tip = part.positions[:, 1].argmax()
    assert part.islands[tip] == np.bincount(part.islands).argmax()
    # The top line falls from the rump to the flukes with no notch.
    hips = hybrid.skeleton.heads[hybrid.anatomy.spine[0], 1]
    places = np.linspace(hips, hips + 0.55 * (part.positions[tip, 1] - hips), 12)
    start, end = (part.positions[part.corners[np.roll(part.triangles, turn, 1).ravel()]] for turn in (0, 1))
    tops = []
    for place in places:
        crossing = (start[:, 1] < place) & (end[:, 1] > place)
        low, high = start[crossing], end[crossing]
        tops.append((low[:, 2] + (place - low[:, 1]) / (high - low)[:, 1] * (high - low)[:, 2]).max())
    assert (np.maximum.accumulate(tops[::-1])[::-1] - tops)[2:].max() < 0.005
