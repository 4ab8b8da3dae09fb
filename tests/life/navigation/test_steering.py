"""Crowds keep clear of walls and of each other, arrive, and move smoothly."""

import numpy as np
import pytest

from benchmarks import steering_reference
from genetic_addon.life import GoTo, Perform, Wander
from genetic_addon.life.navigation import steering
from genetic_addon.life.navigation.plane import neighbours
from genetic_addon.life.simulation import Simulation, run
from genetic_addon.life.walkers import walkers
from genetic_addon.life.world import World
from support import sets
from support.sets import Script, floor, people, place, scenery


@pytest.fixture(scope="module")
def gate():
    return World(sets.gate_set())


@pytest.fixture(scope="module")
def crossing(gate):
    minds, starts = sets.streams(200)
    return minds, run(gate, people(200), minds, 130, (0, 130), starts=starts)


def flat(tracks):
    return tracks.positions[..., 0] + 1j * tracks.positions[..., 1]


def test_opposing_streams_arrive_through_a_gate(crossing):
    minds, record = crossing
    goals = np.where(np.arange(200) % 2, -20, 20)
    there = np.abs(flat(record.tracks)[-1] - goals) < 6
    assert np.mean(there & [mind.ends() == ["arrived"] for mind in minds]) >= 0.98


def test_nobody_enters_a_wall_or_another_body(crossing):
    record = crossing[1]
    radii = [agent.radius for agent in record.agents]
    assert (sets.wall_distances(record.window, sets.gate_walls()) / radii).min() > 0.9
    assert sets.worst_overlap(record.window, record.agents) <= 0.1


def test_nobody_jitters_spins_or_walks_backwards(crossing):
    window = crossing[1].window
    velocity = np.diff(flat(window), axis=0) / 0.1
    pushes = np.diff(velocity, axis=0) / 0.1
    moving = np.abs(velocity[2:]) > 0.03
    assert np.percentile(np.abs(pushes[1:])[moving], 99) < 2.5 and np.abs(pushes).max() < 6
    assert ((pushes[1:] * pushes[:-1].conj()).real < -0.5)[moving].mean() < 0.01
    assert np.ptp(window.headings, axis=0).max() < 2 * np.pi
    askew = np.abs(np.angle(1j * velocity * np.exp(-1j * window.headings[1:])))[np.abs(velocity) > 0.4]
    assert np.percentile(askew, 99) < np.radians(35)


@pytest.mark.parametrize(
    ("width", "count"), [(0.9, 2), (1.0, 10), pytest.param(1.5, 200, marks=pytest.mark.slow)]
)
def test_streams_take_turns_in_a_narrow_door(width, count):
    minds, starts = sets.streams(count)
    record = run(World(sets.gate_set(width)), people(count), minds, 300, starts=starts)
    assert all(mind.ends() == ["arrived"] for mind in minds)
    assert sets.worst_overlap(record.tracks, record.agents) <= 0.1


def test_the_same_seed_gives_the_same_run_whatever_is_baked(gate):
    def tracks(seed, window):
        agents = people(12, family=2)
        minds, starts = walkers(gate, agents, seed)
        return run(gate, agents, minds, 12, window, starts=starts, seed=seed).tracks.positions

    first = tracks(1, None)
    assert np.array_equal(first, tracks(1, (3, 5))) and not np.array_equal(first, tracks(2, None))


def test_the_plain_reference_takes_the_same_steps(gate):
    minds, starts = sets.streams(80)
    simulation = Simulation(gate, people(80, family=2), minds, 60, starts=starts)
    simulation.advance(190)
    bodies = simulation.bodies
    bodies.awake[:4], bodies.velocity[:4], bodies.desired[:4] = False, 0, 0
    plain, before = steering_reference.from_arrays(bodies), bodies.position.copy()
    for number in range(8):
        steering.step(bodies, np.flatnonzero(bodies.awake), gate.terrain, 0.1)
        steering_reference.step(plain, gate.terrain, 0.1, grid=bool(number % 2))
    assert np.abs(bodies.position - before).max() > 0.5
    assert [body.position for body in plain] == pytest.approx(bodies.position.tolist(), abs=1e-6)
    assert [body.heading for body in plain] == pytest.approx(bodies.heading.tolist(), abs=1e-6)


def test_the_grid_finds_every_pair():
    points = np.random.default_rng(1).uniform(-20, 20, (500, 2)) @ [1, 1j]
    wanted = np.argwhere(np.abs(points[:100, None] - points) < 3).tolist()
    assert sorted(np.column_stack(neighbours(points[:100], points, 3)).tolist()) == wanted


def test_a_family_keeps_together_although_its_speeds_differ(gate):
    def spread(family):
        starts = [(-24.0, y, 1.57) for y in (-0.7, 0, 0.7)]
        record = run(gate, people(3, family), [Script(GoTo("East")) for _ in starts], 28, starts=starts)
        return np.ptp(record.tracks.positions[-1, :, 0])

    assert spread(3) < 2.5 and spread(0) > 6


@pytest.mark.parametrize("mind", ["script", "walk"])
def test_families_keep_together_while_they_wander(mind):
    world = World(scenery(floor(-28, -15, 28, 15), sets.gate_walls()))

    def strayed(family):
        """Metres from the middle of each four to the furthest of them, and the fewest that anyone walked."""
        agents, starts = people(16, family), [(-20.0 + n % 4, n // 4 * 7 - 11.0, 0.0) for n in range(16)]
        minds = walkers(world, agents, 1)[0] if mind == "walk" else [Script(Wander()) for _ in agents]
        points = flat(run(world, agents, minds, 90, starts=starts).tracks).reshape(-1, 4, 4)
        apart = np.abs(points - points.mean(axis=2, keepdims=True)).max(axis=2)
        return apart, np.abs(np.diff(points, axis=0)).sum(axis=0).min()

    (kin, walked), (strangers, _) = strayed(4), strayed(0)
    assert np.median(kin) < 1 and kin.max() < 5 and walked > 20
    assert np.median(strangers) > 5


def test_a_ring_of_stands_fills_exactly_and_performers_hold_their_places():
    angles = np.arange(10) * 2 * np.pi / 10
    stands = [(1.15 * np.cos(a), 1.15 * np.sin(a), a - np.pi / 2) for a in angles]
    well = place("Well", 0, 0, 0.5, stands, annotation="drink")
    world = World(scenery(floor(-12, -12, 12, 12), [(-0.5, -0.5, 0.5, 0.5, 1)], [well]))
    minds = [Script(Perform("Drink")) if n % 2 else Script(GoTo("Well", n)) for n in range(10)]
    starts = [("Well", n) if n % 2 else (-8.0, n - 4.0, 0.0) for n in range(10)]
    record = run(world, people(10), minds, 45, starts=starts)
    assert np.abs(record.tracks.positions[-1, :, :2] - well.stands[:, :2]).max() < 0.05
    assert np.abs(np.angle(np.exp(1j * (record.tracks.headings[-1] - well.stands[:, 3])))).max() < 0.06
    assert not np.ptp(record.tracks.positions[:, 1::2], axis=0).any()
    assert sets.worst_overlap(record.tracks, record.agents) <= 0.1


@pytest.mark.parametrize(
    ("row", "command", "end"),
    [(5, Perform("Sit"), "arrived"), (9, Perform("Sit"), "stuck"), (9, None, "arrived")],
)
def test_a_row_in_the_way_is_walked_round_or_steps_aside_or_is_reported(row, command, end):
    world = World(scenery(floor(-8, -2.7, 8, 2.7), places=[place("End", 6, 0, goal=True)]))
    minds = [Script(GoTo("End")), *(Script(*[command] * bool(command)) for _ in range(row))]
    starts = [(-5.0, 0.0, 1.57), *((0.0, 0.58 * (n - row // 2), 0.0) for n in range(row))]
    run(world, people(row + 1), minds, 45, starts=starts)
    assert minds[0].ends() == [end]


def test_wanderers_roam_without_straying_or_hitting_anything(gate):
    starts = [(-6.0, n - 3.0, 0.0) for n in range(6)]
    record = run(gate, people(6), [Script(Wander()) for _ in starts], 60, starts=starts)
    points = flat(record.tracks)
    assert np.abs(np.diff(points, axis=0)).sum(axis=0).min() > 15 and np.abs(points - points[0]).max() < 15
    assert sets.wall_distances(record.tracks, sets.gate_walls()).min() > 0.18


def test_time_in_which_nobody_moves_is_skipped(gate):
    mind = Script(Perform("Sleep"), later={80_000.0: [GoTo("East")]})
    simulation = Simulation(gate, people(1), [mind], 86_400, starts=[("West", None)])
    simulation.advance(400)
    assert simulation.done and mind.ends() == ["arrived"]
    assert [(act.start, act.end) for act in simulation.record().acts[0]] == [(0, 80_000)]
