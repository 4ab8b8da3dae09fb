"""Ground, routes and sight, and what is said when a set is faulty."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.life import Arrive, GoTo, Plug, Unplug
from genetic_addon.life.simulation import run
from genetic_addon.life.world import World
from support import sets
from support.sets import Script, floor, people, place, quad, scenery

YARD = floor(-10, -10, 10, 10)
ENDS = [place("A", -6, 0, 0.3), place("B", 6, 0, 0.3)]


def test_feet_follow_a_ramp_and_nobody_climbs_the_ledge_beside_it():
    ground = np.concatenate([YARD, floor(-2, 4, 2, 7, 0, 1.5), floor(2, -10, 10, 10, 1.5, 1.5)])
    mind = Script(GoTo("B"))
    tracks = run(World(scenery(ground, places=ENDS)), people(1), [mind], 30, starts=[("A", None)]).tracks
    x, y, z = tracks.positions[:, 0].T
    on_ramp = (np.abs(x) < 1.8) & (z > 0)
    assert mind.ends() == ["arrived"] and z[-1] == pytest.approx(1.5) and (y[on_ramp] > 4).all()
    assert z[on_ramp] == pytest.approx((x[on_ramp] + 2) * 1.5 / 4, abs=0.005)


def test_a_wall_without_thickness_blocks_but_a_kerb_and_a_lintel_do_not():
    def metres(low, high):
        sheet = quad((0.03, -10, low), (0.03, 6, low), (0.03, 6, high), (0.03, -10, high))
        return World(replace(scenery(YARD, places=ENDS), obstacles=sheet)).travel("A", "B")

    assert metres(0, 0.2) == metres(2, 3) == pytest.approx(11.5, abs=0.3)
    assert metres(0, 3) == pytest.approx(2 * np.hypot(6, 6.5), rel=0.08)


def test_one_behind_a_wall_behind_the_back_or_out_of_range_is_not_seen():
    world = World(scenery(floor(-20, -20, 20, 20), [(2, -0.1, 2.02, 3), (2, -3, 2.2, -0.5, 0.9)]))
    spots = {
        "hidden": (4, 2),
        "over the low wall": (4, -2),
        "behind": (-3, 0),
        "far": (17, -1),
        "left": (0.8, 1),
    }
    watcher = Script(watching=True)
    agents = [replace(agent, id=id) for agent, id in zip(people(6), ("self", *spots), strict=True)]
    starts = [(0.0, 0.0, np.pi / 2), *((x, y, 0.0) for x, y in spots.values())]
    run(world, agents, [watcher, *(Script() for _ in spots)], 1, starts=starts)
    seen = {(percept.subject, percept.distance, percept.side) for _, percept in watcher.told}
    assert seen == {("over the low wall", "near", "right"), ("left", "close", "left")}


def test_a_mind_is_told_later_of_one_who_has_passed_by():
    watcher = Script(watching=True, later={20.0: []})
    world = World(scenery(YARD, [(1, -3, 10, -2.8)], [place("End", 8, -5)]))
    run(world, people(2), [watcher, Script(GoTo("End"))], 21, starts=[(0.0, 0.0, 0.0), (-8.0, 4.0, 0.0)])
    assert [(time, percept.subject) for time, percept in watcher.told] == [(20, "a1")]


def test_a_path_is_followed_and_left_only_where_it_runs_through_a_house():
    walls = [(-1, 5, 1, 7)]
    world, mind = (
        World(scenery(YARD, walls, paths={"Way": [(-6, 0), (-6, 6), (6, 6), (6, 0)]})),
        Script(GoTo("Way")),
    )
    tracks = run(world, people(1), [mind], 45, starts=[(-6.0, -3.0, 3.14)]).tracks
    x, y, _ = tracks.positions[:, 0].T
    assert mind.ends() == ["arrived"] and np.hypot(x[-1] - 6, y[-1]) < 1.6 and y[np.abs(x) < 4].min() > 4
    assert sets.wall_distances(tracks, walls).min() > 0.17


def test_a_crowd_that_turns_back_at_the_end_of_a_path_neither_clots_nor_spins():
    world = World(scenery(YARD, paths={"Way": [(-6, 0), (6, 0)]}, places=[place("Home", -6, -5, 3)]))

    class Returning(Script):
        def think(self, time, percepts):
            yield from super().think(time, percepts)
            if percepts and len(self.ends()) == 1:
                yield GoTo("Home")

    minds = [Returning(GoTo("Way")) for _ in range(70)]
    tracks = run(world, people(70), minds, 70, starts=[("Home", None)] * 70).tracks
    assert all(mind.ends()[:1] == ["arrived"] for mind in minds)
    points, headings = tracks.positions[..., :2] @ [1, 1j], tracks.headings
    assert not ((np.abs(headings[20:] - headings[:-20]) > 5) & (np.abs(points[20:] - points[:-20]) < 1)).any()


def test_stands_are_found_round_a_place_that_has_none():
    world = World(scenery(YARD, [(-0.6, -0.6, 0.6, 0.6, 1)], [place("Well", 0, 0, 0.6)]))
    x, y, _, heading = world.scenery.places["Well"].stands.T
    assert len(x) >= 4 and np.hypot(x - np.clip(x, -0.6, 0.6), y - np.clip(y, -0.6, 0.6)).min() > 0.33
    assert np.sin(heading) == pytest.approx(-x / np.hypot(x, y))


@pytest.mark.parametrize("home", [(-5, 6), (-2.5, 6)], ids=["deep inside", "just inside"])
def test_unreachable_goals_and_a_start_in_a_wall_are_named_and_the_others_carry_on(home):
    walls = [(-8, 4, -2, 9), (4, -10, 4.2, 10)]
    places = [
        place("Sealed", -5, 6.5, 0.3),
        place("Beyond", 8, 0),
        place("Open", -7, -7),
        place("Home", *home, 0.2, start=True),
    ]
    minds = [Script(GoTo(name)) for name in ("Sealed", "Beyond", "Opne", "Open", "Open")]
    starts = [(0.0, n, 0.0) for n in range(4)] + [("Home", None)]
    record = run(World(scenery(YARD, walls, places)), people(5), minds, 30, starts=starts)
    assert [mind.ends() for mind in minds] == [["unreachable"]] * 3 + [["arrived"]] * 2
    said = {note.subject: note.reason for note in record.notes}
    assert said.keys() == {"Sealed", "Beyond", "Opne", "Agent 4"}
    assert "inside a wall" in said["Agent 4"] and "Did you mean 'Open'" in said["Opne"]
    assert sets.wall_distances(record.tracks, walls).min() > 0.17


@pytest.mark.parametrize(
    ("ground", "count", "cause"),
    [
        (np.zeros((0, 3, 3)), 1, "no ground"),
        (floor(0, 0, 0.4, 0.4), 1, "no room"),
        (floor(0, 0, 2, 2), 40, "40 agents"),
    ],
)
def test_ground_that_cannot_hold_the_crowd_is_refused(ground, count, cause):
    with pytest.raises(GeneticError, match=cause):
        run(World(scenery(ground)), people(count), [Script() for _ in range(count)], 1)


def test_a_vast_plain_is_cut_down_to_what_is_marked_and_a_vast_set_is_refused():
    plain = floor(-5000, -5000, 5000, 5000)
    assert World(scenery(plain, places=ENDS)).travel("A", "B") == pytest.approx(11.5, abs=0.3)
    with pytest.raises(GeneticError, match="the most is 500 by 500 m"):
        World(scenery(plain, places=[*ENDS, place("Far", 900, 900)]))


def test_a_child_finds_its_way_out_of_a_nook_that_is_too_tight_for_the_widest():
    walls = [(-3, 0.24, 3, 3), (-3, -3, 3, -0.24), (-4, -3, -3, 3)]
    mind = Script(Plug(Arrive((0, 0))), later={8.0: [Unplug(), GoTo("A")]})
    child = replace(people(1)[0], radius=0.15)
    tracks = run(World(scenery(YARD, walls, ENDS)), [child], [mind], 45, starts=[(4.0, 0.0, -1.57)]).tracks
    assert abs(tracks.positions[40, 0, 0]) < 0.2 and mind.ends() == ["arrived"]
