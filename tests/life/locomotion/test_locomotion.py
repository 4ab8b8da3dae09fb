"""Bodies that follow a record: exact toy clips in, feet and hips measured."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe.animation import rules_from_data
from genetic_addon.life.locomotion.loops import act_loop, gait_loop, idle_loop, seated_loop
from genetic_addon.life.locomotion.movement import Repertoire, move
from genetic_addon.life.locomotion.rules import GaitRule, Rules
from genetic_addon.life.record import Act
from genetic_addon.math3d.vectors import norms
from genetic_addon.motion.adaptation import scaled_to
from genetic_addon.motion.clip import moved
from genetic_addon.motion.cycles import analysed
from genetic_addon.motion.feet import leg_length
from genetic_addon.motion.key_reduction import needed_keys
from support.motion import RIG, run, standing, walk
from support.records import drift, flat, scripted, slope, stays, steady

RATE = 30
STAND = analysed(standing())
CROUCH = moved(STAND, np.array([0, 0, -0.3]))
OWN = Repertoire(
    RIG,
    STAND.anatomy,
    idle_loop(STAND),
    [(0.0, gait_loop(analysed(walk()))), (1.6, gait_loop(analysed(run())))],
    {"Crouch": act_loop(CROUCH)},
)
LEG = leg_length(RIG, STAND.anatomy)
BALL = STAND.anatomy.limbs_of("leg")[0].digits[0]


def played(way, *, who="a", own=OWN, **more):
    """(frames, joints, 3) in the world."""
    person = SimpleNamespace(id=who, name=who, sex="female", age=30, genes={})
    record = scripted([person], 10, [way], speed=1.0, **more)
    return move(record, 0, own, Rules(), RATE, 1.0).travelling().positions


def footprints(joints, height=flat):
    return stays(joints[:, BALL], RIG.heads[BALL, 2], height, LEG)


def stairs(points):
    return 0.12 * np.floor(-points[..., 1] / 0.45)


@pytest.mark.parametrize("height", [flat, slope])
@pytest.mark.parametrize(
    "way",
    [
        steady(1.0),
        steady(0.3),
        steady(1.4),
        steady(0.9, 0, 0.6),
        steady(0, 0.3),
        steady(-0.4),
        steady(0, 0, 1.5),
    ],
    ids=["walk", "stroll", "hurry", "curve", "sidestep", "back", "turn"],
)
def test_a_planted_foot_stays_where_it_is(way, height):
    prints = footprints(played(way, height=height), height)
    assert len(prints) >= 6
    assert drift(prints, LEG) < 0.02


def test_a_slow_walker_takes_shorter_steps_and_not_slow_motion():
    usual, slow = (footprints(played(steady(speed))) for speed in (1.0, 0.3))
    assert len(slow) > 0.7 * len(usual)
    assert norms(slow[3][0] - slow[2][0]) < 0.45 * norms(usual[3][0] - usual[2][0])


def test_the_gait_is_chosen_by_speed():
    walking, running = (sum(map(len, footprints(played(steady(speed))))) / 300 for speed in (1.3, 2.4))
    assert walking > 0.5 > 0.4 > running


def test_someone_who_stands_or_is_barely_nudged_keeps_their_feet_still():
    joints = played(lambda times: (0.02 * np.sin(3 * times), 0, 0.1 * np.sin(times)))
    assert np.ptp(joints[:, BALL], axis=0).max() < 1e-3


def test_starting_running_and_stopping_jolt_no_more_than_running_does():
    def jolt(joints):
        return norms(np.diff(joints, 2, axis=0)).max()

    joints = played(lambda times: (np.interp(times, [1, 2, 3, 4, 6, 7.5], [0, 1, 1, 2.5, 2.5, 0]), 0, 0))
    assert jolt(joints) < 1.1 * jolt(joints[round(4.6 * RATE) : round(5.6 * RATE)])
    np.testing.assert_allclose(joints[-1] - joints[-1, 0], STAND.positions[0], atol=0.08)


def test_everyone_has_a_phase_of_their_own():
    landings = [footprints(played(steady(1.0), who=str(who)))[2][0, 1] for who in range(12)]
    assert abs(np.exp(2j * np.pi * np.array(landings)).mean()) < 0.6


def test_feet_stay_out_of_stairs():
    balls = played(steady(0.7), height=stairs)[:, BALL]
    assert (balls[:, 2] - stairs(balls[:, :2])).min() > 0


def test_an_act_blends_in_and_is_over_when_the_agent_leaves():
    hips = played(steady(), acts=[(Act(1, 4, "Crouch"), Act(4, 8, "Crouch"), Act(8, 9, "Unknown"))])[:, 1, 2]
    depth = hips[0] - hips
    assert depth[4 * RATE] == pytest.approx(0.3, abs=0.01)
    assert np.abs(depth[8 * RATE :]).max() < 0.01
    assert np.abs(np.diff(depth)).max() < 0.02


def test_a_child_sits_on_the_seat_and_not_in_it():
    child = scaled_to(CROUCH, replace(RIG, heads=RIG.heads / 2, tails=RIG.tails / 2))
    own = Repertoire(child.skeleton, child.anatomy, idle_loop(child), [], {"Sit": seated_loop(child, CROUCH)})
    hips = played(steady(), own=own, acts=[(Act(-9, np.inf, "Sit"),)])[:, 1, 2]
    assert hips == pytest.approx(CROUCH.positions[0, 1, 2], abs=0.06)


@pytest.mark.parametrize("frames", [2, 3, 256, 257, 700])
def test_thinned_curves_stay_within_their_tolerance(frames):
    times = np.arange(frames)
    curves = np.array([np.sin(times / 30), times / 50, 0 * times, times > 100])
    needed = needed_keys(curves, 0.01)
    for curve, keys in zip(curves, needed, strict=True):
        assert np.abs(np.interp(times, times[keys], curve[keys]) - curve).max() <= 0.0101
    assert needed[2].sum() == 1
    assert needed.sum() < 12 + frames / 4


def test_rules_are_data():
    rules = rules_from_data(
        {"gaits": [{"clip": "Limp"}, {"clip": "Dash", "above": 2}], "acts": {"Sit": "Perch"}}
    )
    assert rules.gaits == (GaitRule("Limp"), GaitRule("Dash", 2.0))
    assert rules.acts == {"Sit": "Perch"}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"blnd": 1}, "Did you mean 'blend'"),
        ({"blend": 0}, "0.05 to 5"),
        ({"gaits": [{"clip": "Run", "above": 2}, {"clip": "Walk"}]}, "each next with a higher"),
        ({"gaits": [{"above": 0}]}, "lacks the key 'clip'"),
    ],
)
def test_bad_rules_are_refused(table, message):
    with pytest.raises(GeneticError, match=message):
        rules_from_data(table)
