"""Steering beside a plain per-agent reference, beside real time, and against the number of agents.

python tools/benchmarks/steering.py
"""

from __future__ import annotations

import copy
import math
import sys
import time
from collections.abc import Callable

import numpy as np

from benchmarks import steering_reference
from genetic_addon.life.navigation import steering
from genetic_addon.life.record import Agent
from genetic_addon.life.scenery import Place, Scenery
from genetic_addon.life.simulation import Simulation
from genetic_addon.life.walkers import walkers
from genetic_addon.life.world import World

DENSITY = 0.3
"""Agents a square metre, whatever their number."""


def crowd(count: int) -> Simulation:
    """Walkers who cross a square with pillars to four goals, five seconds after setting off."""
    half = math.sqrt(count / DENSITY) / 2
    corners = np.array([(-1, -1, 0), (1, -1, 0), (1, 1, 0), (-1, 1, 0)], float)
    ground = half * corners[[[0, 1, 2], [0, 2, 3]]]
    pillar = np.array([[corners[n - 1], corners[n], corners[n] + (0, 0, 6)] for n in range(4)]) / 2
    pillar = np.concatenate([pillar, pillar[:, ::-1] * (1, 1, -1) + (0, 0, 3)])
    spots = np.arange(8 - half, half - 8, 12.0)
    obstacles = np.concatenate([pillar + np.array([x, y, 0]) for x in spots for y in spots])
    goals = {
        f"Goal {n}": Place(f"Goal {n}", (half - 4) * corner, 3, np.zeros((0, 4)), goal=True)
        for n, corner in enumerate(corners)
    }
    world = World(Scenery(ground, obstacles, goals))
    agents = [Agent(str(n), str(n), "female", 45, {}, 0.23, 0.85, 1 + n * 0.618 % 0.4) for n in range(count)]
    simulation = Simulation(world, agents, walkers(world, agents, 1)[0], 60)
    simulation.advance(50)
    return simulation


def timed(work: Callable[[], object], repeats: int) -> float:
    """The median of processor seconds."""
    times = []
    for _ in range(repeats):
        start = time.process_time()
        work()
        times.append(time.process_time() - start)
    return float(np.median(times))


def main() -> bool:
    small = crowd(1000)
    terrain, bodies, seconds = small.world.terrain, copy.deepcopy(small.bodies), small.step
    plain, squared = (steering_reference.from_arrays(bodies) for _ in range(2))
    movers = np.flatnonzero(bodies.awake)
    fast = timed(lambda: steering.step(bodies, movers, terrain, seconds), 9)
    slow = timed(lambda: steering_reference.step(plain, terrain, seconds), 9)
    gridded = timed(lambda: steering_reference.step(squared, terrain, seconds, grid=True), 9)
    second = timed(lambda: small.advance(10), 7)
    large = crowd(10_000)
    growth = timed(lambda: large.advance(10), 7) / second
    print(f"One step of {len(movers):,} agents: {1000 * fast:.1f} ms")
    print(f"  the reference: {slow / fast:.0f} times as long (target 20); with a grid, {gridded / fast:.0f}")
    print(f"The whole loop, with minds and routes: {1 / second:.0f} times real time (target 1)")
    print(f"10,000 agents cost {growth:.1f} times as much as 1,000 (target at most 15)")
    return slow / fast >= 20 and second < 1 and growth <= 15


if __name__ == "__main__":
    sys.exit(0 if main() else 1)
