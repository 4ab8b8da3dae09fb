"""Legs without feet, in tall boots, with loose feet or spread out flat are found, and walk on the ground."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.model import describe
from genetic_addon.body.develop.character import develop
from genetic_addon.body.develop.compiled_species import compile_species
from genetic_addon.body.mapping.species import map_species
from genetic_addon.body.rig.game_rig import game_rig
from genetic_addon.body.rig.soles import with_guessed_shins
from genetic_addon.math3d.rotations import from_vectors
from genetic_addon.motion.adaptation import adapt, prepare_clip
from genetic_addon.motion.clip import Clip, moved
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.solver.hull import hull_of
from genetic_addon.motion.solver.skin_checks import hovering_skin
from support.box_figures import around, boxed, skin_tracks
from support.motion import walk
from support.skeletons import build, nameless, person

WALK = analysed(walk(2))


def robot(shin_tail, foot=None):
    """Return a rig with its hips at 0.4 and its knees at 0.25, and the boxes of its skin."""
    rig = build(
        ("root", None, (0, 0, 0)),
        ("body", "root", (0, 0, 0.45), (0, 0, 0.7)),
        ("head", "body", (0, 0, 0.7), (0, 0, 1)),
        ("{}UpperArm", "body", (0.15, 0, 0.65)),
        ("{}LowerArm", "{}UpperArm", (0.3, 0, 0.65), (0.45, 0, 0.65)),
        ("{}Thigh", "body", (0.1, 0, 0.4)),
        ("{}Shin", "{}Thigh", (0.1, -0.005, 0.25), shin_tail),
        *([foot] if foot else []),
        unweighted=("root",),
    )
    boxes = around(rig)
    for side, x in (("Left", 0.1), ("Right", -0.1)):
        boxes[side + "Shin"] = (x - 0.03, -0.03, 0.14 if foot else 0), (x + 0.03, 0.03, 0.25)
        if foot:
            boxes[side + "Foot"] = (x - 0.05, -0.12, 0), (x + 0.05, 0.06, 0.14)
    return rig, boxes


def assert_walks_on_the_ground(template):
    solution = adapt(prepare_clip(WALK, template), template.skeleton)
    lowest = skin_tracks(solution.clip, template.body)[..., 2].min(axis=1)
    assert not solution.unmet
    assert lowest.min() > -0.01 and abs(np.median(lowest)) < 0.004


@pytest.mark.parametrize("tail", [(0.1, 0, -0.3), (0.1, 0, 0.2), (0.1, 0, 0.5), (0.1, 0.3, 0.25)])
def test_a_shin_without_a_foot_ends_at_the_ground_wherever_its_tail_was(tail):
    rig, boxes = robot(tail)
    template, bare = boxed(rig, boxes), game_rig(rig)
    for skeleton in (template.skeleton, with_guessed_shins(bare, find_anatomy(bare))):
        assert skeleton.tails[skeleton.index["LeftShin"], 2] == pytest.approx(0, abs=1e-6)
    assert_walks_on_the_ground(template)


@pytest.mark.parametrize("parent", ["{}Shin", "root", None])
@pytest.mark.parametrize("named", [True, False])
def test_a_tall_boot_is_the_foot_of_its_leg_and_stands_on_its_sole(parent, named):
    rig, boxes = robot((0.1, 0, 0.16), ("{}Foot", parent, (0.1, 0, 0.13), (0.1, -0.1, 0.1)))
    boxes["head"] = (-0.1, -0.1, 0.7), (0.1, 0.1, 0.8 if parent else 1.7)
    names = dict(zip(rig.names, (rig if named else nameless(rig)).names, strict=True))
    template = boxed(rig if named else nameless(rig), {names[name]: box for name, box in boxes.items()})
    leg = describe(template.anatomy, template.skeleton)["limbs"][2]
    assert [*leg["joints"], leg["end"]] == [names["Left" + bone] for bone in ("Thigh", "Shin", "Foot")]
    assert_walks_on_the_ground(template)


@pytest.mark.parametrize("legs", [-1, 0, 1])
def test_children_in_tall_boots_stand_on_their_soles_wherever_their_parent_stood(legs):
    rig, boxes = robot((0.1, 0, 0.13), ("{}Foot", "{}Shin", (0.1, 0, 0.13), (0.1, -0.1, 0.1)))
    template = boxed(rig, {name: np.add(box, (0, 0, 0.005)) for name, box in boxes.items()})
    compiled = compile_species(template, map_species(template, None)[0], None)
    child = develop(compiled, {"leg_length": legs}, "male", 30)
    solution = adapt(prepare_clip(WALK, template), child)
    lowest = skin_tracks(solution.clip, template.body, child.shapes["Body"])[..., 2].min(axis=1)
    assert not solution.unmet and np.abs(lowest).max() < 0.004


def test_a_body_that_hovers_is_told_of_unless_its_clip_never_stands():
    template = boxed(person(), around(person()))
    clip, hull = prepare_clip(WALK, template).clip, hull_of(template)
    raised = moved(clip, np.array([0, 0, 0.21]))
    (unmet,) = hovering_skin(raised, hull)
    assert unmet.miss == pytest.approx(0.25, abs=0.01) and "above the ground" in str(unmet)
    assert not [*hovering_skin(clip, hull), *hovering_skin(replace(raised, contacts=()), hull)]


def test_an_insect_modelled_with_its_legs_spread_flat_walks_at_the_speed_of_its_steps():
    bones = [("body", None, (0, 0, 0.35)), ("head", "body", (0, -0.3, 0.37))]
    for pair, y in (("front", -0.25), ("middle", 0), ("rear", 0.25)):
        bones.append((pair + "_upper_leg_{}", "body", (0.05, y, 0.1)))
        bones.append((pair + "_lower_leg_{}", pair + "_upper_leg_{}", (0.3, y, 0.1), (0.55, y, 0.1)))
    rig = game_rig(build(*bones))
    anatomy = find_anatomy(rig)
    assert [limb.kind for limb in anatomy.limbs] == ["leg"] * 6 and not anatomy.upright

    # Each leg dips to the ground, and sweeps back by 0.4 radians in half a second.
    rotations = np.tile(np.eye(3), (31, len(rig), 1, 1))
    for number, leg in enumerate(anatomy.limbs):
        phase, out = (np.arange(31) / 30 + number / 2) % 1, 1 if leg.side == "left" else -1
        sweep, dip = 0.2 - 0.8 * np.abs(phase - 0.5), np.where(phase <= 0.5, 0.2, 0.1)
        turns = from_vectors(out * sweep[:, None] * (0, 0, 1)) @ from_vectors(out * dip[:, None] * (0, 1, 0))
        rotations[:, leg.joints[0]] = turns
    clip = analysed(Clip("Walk", rig, anatomy, 30.0, rotations, np.zeros((31, len(rig), 3))))
    np.testing.assert_allclose(clip.velocity, (0, -0.39, 0), atol=0.01)
