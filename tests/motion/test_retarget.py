from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.rig.game_rig import game_rig
from genetic_addon.diagnostics import GeneticError
from genetic_addon.math3d.rotations import about_z, from_vectors
from genetic_addon.motion.adaptation import PreparedClip, adapt, scaled_to
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.gait import Gait, gait_genes, gait_of
from genetic_addon.motion.retargeting.bone_map import bone_map
from genetic_addon.motion.retargeting.retarget import retarget
from support.motion import RIG, body, measures, walk
from support.skeletons import build, nameless, person, turned

WALK = analysed(walk())


def test_other_names_rolls_facing_and_an_a_pose_give_the_same_pose_in_the_world():
    rig = game_rig(turned(nameless(person(arm_drop=0.9)), 1.0))
    rig = replace(rig, rotations=rig.rotations @ from_vectors(np.arange(len(rig))[:, None] * (0, 1.0, 0)))
    clip = retarget(WALK, rig, find_anatomy(rig))
    # The fingers stand off the arm's line, so they show a twist too.
    assert np.allclose(clip.positions[:, 1:], WALK.positions[:, 1:] @ about_z(1.0).T, atol=1e-3)
    assert len(clip.contacts) == len(WALK.contacts)


def test_a_clip_in_centimetres_plays_on_a_rig_in_metres():
    giant = replace(RIG, heads=100 * RIG.heads, tails=100 * RIG.tails)
    clip = retarget(
        analysed(replace(walk(), skeleton=giant, translations=100 * WALK.translations)), RIG, WALK.anatomy
    )
    assert np.allclose(clip.positions[:, 1:], WALK.positions[:, 1:], atol=1e-6)


def test_the_artist_can_correct_the_bone_map():
    rig, anatomy = body(arm_drop=0.9)
    assert bone_map(WALK, rig, anatomy)["LeftForeArm"] == "LeftForeArm"
    clip = retarget(WALK, rig, anatomy, {"LeftForeArm": "", "Head": "LeftUpLeg"})
    assert np.allclose(clip.rotations[:, rig.index["LeftForeArm"]], np.eye(3))
    assert np.allclose(
        clip.world_rotations[:, rig.index["Head"]], WALK.world_rotations[:, RIG.index["LeftUpLeg"]]
    )
    with pytest.raises(GeneticError, match="Did you mean 'Head'"):
        retarget(WALK, rig, anatomy, {"Haed": "Neck"})


def test_a_character_with_no_rig_cannot_take_a_clip():
    lone = build(("Root", None, (0, 0, 0)))
    with pytest.raises(GeneticError, match="Rig it"):
        retarget(WALK, lone, find_anatomy(lone))


def with_shins(share):
    """Legs of another length, whose thighs and shins are in another proportion."""
    rig = body(legs=share)[0]
    heads = rig.heads.copy()
    heads[[rig.index["LeftLeg"], rig.index["RightLeg"]], 2] *= 0.75
    return replace(rig, heads=heads)


@pytest.mark.parametrize("legs", [0.5, 1.3])
def test_other_legs_neither_slide_nor_float_nor_change_their_lengths(legs):
    rig = with_shins(legs)
    clip = adapt(PreparedClip(WALK), rig).clip
    drift, sink, bend = measures(clip)
    assert measures(scaled_to(WALK, rig))[0] > 0.02
    assert drift < 0.01 and sink < 0.005 and bend > 0
    ankle = rig.index["LeftFoot"]
    assert np.allclose(clip.positions[2:17, ankle, 2], rig.heads[ankle, 2], atol=0.004)
    lengths = [
        np.linalg.norm(p[..., 2:, :] - p[..., rig.parents[2:], :], axis=-1)
        for p in (clip.positions, rig.heads)
    ]
    assert np.allclose(*lengths)


def test_gait_genes_change_stride_pace_and_posture_and_feet_still_hold():
    assert {gene.chromosome for gene in gait_genes()} == {"physiology"}
    plain, long, brisk, stooped = (
        adapt(PreparedClip(WALK), RIG, gait_of(genes)).clip
        for genes in ({}, {"gait_stride": 1.0}, {"gait_pace": 1.0}, {"gait_posture": -1.0})
    )
    assert long.velocity[1] == pytest.approx(1.12 * plain.velocity[1])
    assert brisk.duration == pytest.approx(26 / 30)
    assert (stooped.positions - plain.positions)[:, RIG.index["Head"], 1].max() < -0.04
    assert max(measures(clip)[0] for clip in (long, brisk, stooped)) < 0.01


def test_pace_leaves_the_timing_of_a_clip_that_plays_once():
    clip = analysed(walk(1.5))
    assert adapt(PreparedClip(clip), RIG, Gait(pace=1)).clip.duration == clip.duration
