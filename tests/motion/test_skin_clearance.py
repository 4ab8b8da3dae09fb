"""The skin stays above the floor and the arms outside the body; what cannot be mended is told."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.anatomy.hints import AnatomyHints
from genetic_addon.body.develop.character import Character
from genetic_addon.jobs.takes.pipeline import UnmetConstraints
from genetic_addon.math3d.rotations import from_vectors
from genetic_addon.motion.adaptation import adapt, prepare_clip, retargeted
from genetic_addon.motion.clip import Clip, local_rotations, moved
from genetic_addon.motion.cycles import analysed, as_loop
from genetic_addon.motion.feet import leg_length
from genetic_addon.motion.gait import Gait
from support.box_figures import around, boxed, skin_tracks
from support.motion import RIG, pitch, standing, walk
from support.skeletons import person

WALK = analysed(walk(2))
PLAIN = boxed(person(), around(person()))


def posed(name, hips_height, trunk, thighs, shins, arms):
    """A second of motion that travels, with each part pitched forward by so many right angles."""
    time = np.linspace(0, 1, 16)
    turns = np.tile(pitch(trunk * np.pi / 2), (len(time), len(RIG), 1, 1))
    turns[:, 0] = np.eye(3)
    for side, out in (("Left", 1), ("Right", -1)):
        sway = 0.15 * out * np.sin(2 * np.pi * time)
        lowered = from_vectors(np.array([0, out * np.pi / 2, 0]))
        for bone, turn in (
            ("UpLeg", pitch(thighs * np.pi / 2 + sway)),
            ("Leg", pitch(shins * np.pi / 2 + 0 * sway)),
            ("Arm", pitch(arms * np.pi / 2 - sway) @ lowered),
        ):
            turns[:, RIG.subtree(RIG.index[side + bone])] = turn[:, None]
    translations = np.zeros((len(time), len(RIG), 3))
    translations[:, 1, 1], translations[:, 1, 2] = -0.5 * time, hips_height - RIG.heads[1, 2]
    return analysed(Clip(name, RIG, find_anatomy(RIG), 15.0, local_rotations(turns, RIG), translations))


LOW_CLIPS = {
    "crawl": posed("Crawl", 0.49, 0.9, 0, 1.05, 0),
    "sit": posed("Sit", 0.14, 0, -1.1, -0.95, 0),
    "lie": posed("Lie", 0.1, -1, -1.1, -0.95, -1),
}


def warnings_of(clip, template, corrections=None):
    shortfalls = UnmetConstraints()
    prepared = prepare_clip(retargeted(clip, template, corrections), template)
    shortfalls.add("Ann", [adapt(prepared, template.skeleton)])
    return [str(note) for note in shortfalls.notes()]


@pytest.mark.parametrize("name", LOW_CLIPS)
@pytest.mark.parametrize(("legs", "head"), [(1.0, 0.05), (0.55, 0.2)], ids=["adult", "toddler"])
def test_the_skin_rests_on_the_floor(name, legs, head):
    rig = person(legs=legs)
    template = boxed(rig, around(rig, Head=head, Hips=0.13, Spine=0.13))
    solution = adapt(prepare_clip(LOW_CLIPS[name], template), template.skeleton)
    lowest = skin_tracks(solution.clip, template.body)[..., 2].min(axis=1)
    assert -0.025 < lowest.min() / leg_length(template.skeleton, template.anatomy) < 0.02
    assert not solution.unmet


def test_a_character_is_judged_by_its_own_skin():
    stout = boxed(person(), around(person(), Hips=0.2, Spine=0.2, Spine1=0.2)).body.positions
    character = Character(PLAIN.skeleton, {"Body": stout}, {}, {}, {}, np.zeros(0), 0.0)
    prepared = prepare_clip(LOW_CLIPS["lie"], PLAIN)
    guessed, measured = (
        skin_tracks(adapt(prepared, body).clip, PLAIN.body, stout)[..., 2].min()
        for body in (PLAIN.skeleton, character)
    )
    assert guessed < -0.05 and measured > -0.01


def test_arms_pass_outside_wide_hips_and_stay_as_they_were_beside_narrow_ones():
    rig = person(legs=0.98)
    narrow, wide = (boxed(rig, around(rig, Hips=(width, 0.12, 0.1))) for width in (0.15, 0.36))
    hand = PLAIN.skeleton.index["LeftHand"]
    assert retargeted(WALK, wide).positions[:, hand, 0].min() > 0.36
    np.testing.assert_allclose(
        retargeted(WALK, narrow).positions[:, hand, 0], WALK.positions[:, hand, 0], atol=0.01
    )


def test_legs_that_the_clip_does_not_reach_are_told_of_with_the_take():
    rig = person(arm_drop=0.5)
    template = boxed(rig, around(rig), AnatomyHints(ignore=("LeftUpLeg", "RightUpLeg")))
    assert any(line.startswith("Walk on Ann: the legs stay still") for line in warnings_of(WALK, template))


def test_leg_bones_that_move_without_their_skin_are_told_of():
    boxes = around(person())
    rig = person(("Boots", "Hips", (0, 0, 0.8)))
    boxes = {name: box for name, box in boxes.items() if box[0][2] > 0.3}
    template = boxed(rig, boxes | {"Boots": ((-0.15, -0.1, 0), (0.15, 0.1, 0.5))})
    assert any("the legs stay still" in line for line in warnings_of(WALK, template))


def test_a_body_under_the_floor_is_told_of_unless_it_swims():
    sunk = replace(moved(WALK, np.array([0, 0, -0.9])), contacts=())
    (line,) = warnings_of(sunk, PLAIN)
    assert line.startswith("Walk on Ann:") and "is under the ground by 10" in line
    assert not warnings_of(replace(sunk, name="Tread_Water"), PLAIN)


def test_sound_clips_and_legs_that_were_unmapped_on_purpose_raise_no_alarm():
    assert not warnings_of(WALK, PLAIN) and not warnings_of(analysed(standing()), PLAIN)
    unmapped = {side + bone: "" for side in ("Left", "Right") for bone in ("UpLeg", "Leg", "Foot", "ToeBase")}
    assert not retargeted(WALK, PLAIN, unmapped).lost_steps


def test_a_quicker_pace_keeps_the_keys_on_whole_frames():
    prepared = prepare_clip(as_loop(WALK), PLAIN)
    clip = adapt(prepared, PLAIN.skeleton, Gait(pace=1.0)).clip
    assert clip.rate == prepared.clip.rate
    assert clip.duration == pytest.approx(prepared.clip.duration / 1.15, abs=0.02)
