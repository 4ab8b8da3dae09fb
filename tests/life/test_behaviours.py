"""Steering behaviours are plugged in and out while the simulation runs."""

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.life import Arrive, Behaviour, Face, FollowPoints, GoTo, Plug, Seek, Unplug, Walk
from genetic_addon.life.simulation import run
from genetic_addon.life.walkers import walkers
from genetic_addon.life.world import World
from support.sets import Script, floor, gate_set, people, place, scenery


@pytest.fixture(scope="module")
def world():
    return World(scenery(floor(-12, -12, 12, 12), places=[place("North", 0, 1000)]))


def walked(world, mind, seconds):
    """Points at every tenth of a second, and headings."""
    window = run(world, people(1), [mind], seconds, (0, seconds), starts=[(0.0, 0.0, 0.0)]).window
    return window.positions[:, 0, :2] @ [1, 1j], window.headings[:, 0]


def test_arrive_rests_on_its_point_and_seek_passes_it_at_speed(world):
    arriving, seeking = (walked(world, Script(Plug(kind((4, 0)))), 9)[0] for kind in (Arrive, Seek))
    assert abs(arriving[-1] - 4) < 0.02 and arriving.real.max() < 4.1 < seeking.real.max()


def test_walk_matches_a_velocity_until_it_is_unplugged_while_facing_elsewhere(world):
    sideways = Walk((0.5, 0))
    points, headings = walked(
        world, Script(Plug(sideways), Face("North"), later={4.0: [Unplug(sideways)]}), 8
    )
    assert (points[40] - points[30]) == pytest.approx(0.5, abs=0.01) and points[-1] == points[-15]
    assert np.cos(headings[35]) == pytest.approx(-1, abs=0.01)


def test_follow_points_visits_each_in_turn(world):
    corners = [(3, 0), (3, 3), (0, 3)]
    points = walked(world, Script(Plug(FollowPoints(corners))), 14)[0]
    gaps = np.abs(points[:, None] - np.array(corners) @ [1, 1j])
    assert (gaps.min(axis=0) < 0.6).all() and (np.diff(gaps.argmin(axis=0)) > 0).all() and gaps[-1, -1] < 0.05


def test_a_behaviour_of_ones_own_adds_to_the_others_and_cannot_leave_the_ground(world):
    class Wind(Behaviour):
        def velocity(self, position, velocity, speed):
            return 0, 2 * speed

    points = walked(world, Script(Plug(Walk((5, 0))), Plug(Wind(), 0.5)), 6)[0]
    assert (points[-1] - points[-11]).imag == pytest.approx(1, abs=0.02) and 11.5 < points.real.max() < 11.9


def test_one_agent_walks_up_to_another_and_faces_it(world):
    minds = [Script(GoTo("a1")), Script(Plug(Arrive((5, 4))))]
    tracks = run(world, people(2), minds, 20, starts=[(-4.0, 0.0, 0.0), (5.0, 0.0, 0.0)]).tracks
    apart = np.diff(tracks.positions[-1, :, :2] @ [1, 1j])[0]
    assert minds[0].ends() == ["arrived"] and abs(apart) < 1.3
    assert abs(np.angle(1j * apart * np.exp(-1j * tracks.headings[-1, 0]))) < 0.1


@pytest.mark.parametrize("command", ["north", Plug(Walk((np.nan, 0))), GoTo("North", hurry=np.inf)])
def test_a_command_that_makes_no_sense_is_refused(world, command):
    with pytest.raises(GeneticError, match=r"no command|number"):
        walked(world, Script(command), 1)


def test_walkers_go_from_goal_to_goal_as_families_and_show_feeling():
    world, agents = World(gate_set()), people(6, family=3)
    minds, starts = walkers(world, agents, 1, under_way=False)
    record = run(world, agents, minds, 80, starts=starts)
    trips = [
        [event.details["target"] for event in events if event.action == "go"] for events in record.events
    ]
    assert trips == [["East", "West"]] * 3 + [["West", "East"]] * 3
    felt = [{feeling.expression for feeling in own} for own in record.feelings]
    assert all("content" in own for own in felt) and any("happy" in own for own in felt)
