import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.motion.blending import blend
from genetic_addon.motion.cycles import analysed, cut
from genetic_addon.motion.solver.constraints import solve
from genetic_addon.motion.time_warping import align, warp
from support.motion import RIG, measures, peak_acceleration, run, standing, walk

WALK = analysed(walk())
RUN = cut(analysed(run()), 7, 25)
"""Starts in the middle of a stride, so that a blend without alignment would cancel the legs' swing."""


def test_time_warping_finds_a_known_warp():
    even = np.linspace(0, 1, 100)
    warped = even + 0.08 * np.sin(2 * np.pi * even)
    path = warp(*(10 * np.column_stack([np.sin(9 * t), np.cos(9 * t)]) for t in (warped, even))).astype(int)
    assert np.abs(warped[path[:, 0]] - even[path[:, 1]]).max() < 0.015


def test_the_ends_of_a_blend_are_its_sources_and_are_reached_gradually():
    assert blend(WALK, RUN, 0) is WALK and blend(WALK, RUN, 1) is RUN
    assert np.abs(blend(WALK, RUN, 0.001).positions - WALK.positions).max() < 0.01
    assert np.abs(blend(WALK, RUN, 0.999).positions[:, 1:] - RUN.positions[:, 1:]).max() < 0.01


def test_a_clip_blended_with_itself_is_itself():
    assert np.allclose(blend(WALK, WALK, 0.4).positions, WALK.positions, atol=1e-6)


@pytest.mark.parametrize(("first", "second"), [(WALK, RUN), (analysed(walk(2.4)), analysed(run(2.7)))])
def test_half_walk_half_run_lies_between_and_meets_the_limits(first, second):
    solution = solve(blend(first, second, 0.5, alignment=align(first, second)))
    clip = solution.clip
    drift, sink, bend = measures(clip)
    assert drift < 0.01 and sink < 0.005 and bend > 0 and not solution.unmet
    assert clip.loops == first.loops and len({contact.foot for contact in clip.contacts}) == 2
    assert 1.4 < -clip.velocity[1] < 1.8
    assert np.ptp((clip.positions[:, RIG.index["LeftFoot"]] - clip.positions[:, 1])[:, 1]) > 0.5
    assert peak_acceleration(clip) < 1.5 * peak_acceleration(second)


def test_a_part_can_have_its_own_share():
    still = analysed(standing(1))
    clip = blend(WALK, still, 0, {"arms": 1, "left arm": 0})
    right, left, leg = (RIG.index[name] for name in ("RightArm", "LeftArm", "LeftLeg"))
    assert np.allclose(clip.rotations[:, right], still.rotations[0, right])
    assert np.allclose(clip.rotations[:, [left, leg]], WALK.rotations[:, [left, leg]], atol=1e-6)
    assert clip.contacts == WALK.contacts


def test_a_mistaken_share_is_explained():
    with pytest.raises(GeneticError, match="from 0 to 1"):
        blend(WALK, RUN, 1.5)
    with pytest.raises(GeneticError, match="Did you mean 'arms'"):
        blend(WALK, RUN, 0.5, {"armz": 1})


def test_a_blend_of_a_short_and_a_long_walk_grows_from_one_length_to_the_other():
    short, long = analysed(walk(1.7)), analysed(walk(4.3, stride=0.8))
    lengths = [blend(short, long, x).duration for x in (0.01, 0.5, 0.99)]
    assert np.allclose(lengths, (1.7, 3.0, 4.3), atol=0.15)
    assert peak_acceleration(blend(short, long, 0.5)) < 1.1 * peak_acceleration(short)
