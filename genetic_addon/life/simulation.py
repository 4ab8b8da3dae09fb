"""The loop that joins the two layers: minds think when they are due, and bodies move in between."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence

import numpy as np

from ..diagnostics import gathered
from ..math3d.arrays import Ints
from .bodies import Bodies
from .commands import Commands
from .messages import Mind, Percept
from .navigation import steering, stuck_recovery
from .navigation.path_following import PathFollower
from .navigation.plane import ahead
from .navigation.start_positions import Start, place_agents
from .navigation.terrain import Terrain
from .record import Agent, Record, Tracks
from .senses import Eyes, Sight
from .world import World

_TRACK_POINTS = 500_000
"""In all the tracks together, unless an interval is asked for."""
_INTERVALS = (0.2, 0.4, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600)
_REVIEW = 1.0


class _Tape:
    """Samples of every body, each so many steps."""

    def __init__(self, first: int, last: int, every: int, count: int) -> None:
        self._ticks = np.arange(first, last + 1, every)
        self._first, self._every, self._taken = first, every, 0
        self._positions = np.zeros((len(self._ticks), count), complex)
        self._headings = np.zeros((len(self._ticks), count))

    def fill(self, tick: int, bodies: Bodies) -> None:
        """The bodies are as they are now at every sample up to this tick."""
        due = (tick - self._first) // self._every + 1
        if due > self._taken:
            self._positions[self._taken : due], self._headings[self._taken : due] = (
                bodies.position,
                bodies.heading,
            )
            self._taken = due

    def tracks(self, step: float, terrain: Terrain) -> Tracks:
        flat = np.stack([self._positions.real, self._positions.imag], axis=-1)
        positions = np.concatenate([flat, terrain.height(flat)[..., None]], axis=-1)
        return Tracks(np.round(self._ticks * step, 6), positions, self._headings)


class Simulation:
    """A run of `seconds`, of which `window` is kept at every step. `interval` is the seconds between the
    samples of the whole run. Both it and `step` are by default chosen to suit the run's length."""

    def __init__(
        self,
        world: World,
        agents: Sequence[Agent],
        minds: Sequence[Mind],
        seconds: float,
        window: tuple[float, float] | None = None,
        *,
        starts: Sequence[Start] | None = None,
        seed: int = 0,
        sight: Sight | None = None,
        step: float | None = None,
        interval: float | None = None,
    ) -> None:
        count = len(agents)
        self.world, self.agents, self.minds = world, tuple(agents), minds
        self.step, self.tick = step or (0.1 if seconds <= 3600 else 0.2), 0
        self._last = max(round(seconds / self.step), 1)
        positions, headings, self._notes = place_agents(world, agents, starts or [None] * count, seed)
        self.bodies = Bodies(agents, positions, headings)
        self._pilot = PathFollower(world, self.bodies, agents, seed)
        self._orders = Commands(self._pilot)
        sight = sight or Sight()
        self._eyes, self._glance = Eyes(world, agents, sight), self._ticks(sight.interval)
        self._buffers: list[dict[tuple[str, str], Percept]] = [{} for _ in agents]
        self._watching, self._glanced = (
            np.array([bool(mind.watching) for mind in minds]),
            np.zeros(count, bool),
        )
        self._due, self._queue = [0] * count, [(0, agent) for agent in range(count)]
        fitting = (each for each in _INTERVALS if seconds / each * count <= _TRACK_POINTS)
        every = min(self._ticks(interval or next(fitting, _INTERVALS[-1])), self._last)
        self._tapes = [_Tape(0, self._last, every, count)]
        if window:
            first, last = (min(round(end / self.step), self._last) for end in window)
            self._tapes.append(_Tape(first, last, 1, count))

    def _ticks(self, seconds: float) -> int:
        return max(round(seconds / self.step), 1)

    @property
    def done(self) -> bool:
        return self.tick >= self._last

    def advance(self, steps: int) -> None:
        """Go on by so many steps. A stretch in which nobody moves counts as one."""
        bodies, pilot, review = self.bodies, self._pilot, self._ticks(_REVIEW)
        for _ in range(steps):
            if self.done:
                return
            pilot.time = round(self.tick * self.step, 6)
            self._think()
            pilot.resume()
            movers = np.flatnonzero(bodies.awake)
            following = self.tick + 1
            if not len(movers) and not pilot.ended:
                ends = [math.ceil(time / self.step) for time, _ in pilot.pauses[:1]]
                following = max(min([self._last, *ends, *(tick for tick, _ in self._queue[:1])]), following)
            for tape in self._tapes:
                tape.fill(following - 1, bodies)
            if len(movers):
                self._move(movers)
                if self.tick % review == 0:
                    stuck_recovery.review(pilot)
                if self.tick % self._glance == 0:
                    self._look(self._watching)
            self.tick = following

    def _move(self, movers: Ints) -> None:
        bodies, sockets = self.bodies, self._orders.sockets
        self._pilot.set_wishes(movers)
        sockets.add_wishes(bodies)
        steering.step(bodies, movers, self.world.terrain, self.step)
        still = movers[(np.abs(bodies.velocity[movers]) < 0.02) & (np.abs(bodies.spin[movers]) < 0.05)]
        for agent in still.tolist():
            gaze = bodies.gaze[agent]
            busy = agent in self._pilot.journeys or agent in sockets.plugged
            if not busy and (not gaze or abs(gaze - ahead(bodies.heading[agent])) < 0.03):
                bodies.awake[agent] = False
                bodies.velocity[agent] = bodies.wish[agent] = bodies.spin[agent] = bodies.gaze[agent] = 0

    def _look(self, watching: np.ndarray) -> None:
        if watching.any():
            self._glanced |= watching
            for agent, percept in self._eyes.look(self.bodies, np.flatnonzero(watching)):
                self._buffers[agent][percept.kind, percept.subject] = percept

    def _think(self) -> None:
        thinkers, queue = set(), self._queue
        for agent, outcome, target in self._pilot.ended:
            self._buffers[agent][outcome, target] = Percept(outcome, target)
            self._orders.note_end(agent, outcome, target)
            thinkers.add(agent)
        self._pilot.ended.clear()
        while queue and queue[0][0] <= self.tick:
            tick, agent = heapq.heappop(queue)
            if self._due[agent] == tick:
                thinkers.add(agent)
        if not thinkers:
            return
        blind = np.zeros(len(self.agents), bool)
        blind[list(thinkers)] = True
        self._look(blind & self._watching & ~self._glanced)
        for agent in sorted(thinkers):
            mind, percepts = self.minds[agent], list(self._buffers[agent].values())
            self._buffers[agent].clear()
            for command in mind.think(self._pilot.time, percepts) or ():
                self._orders.obey(agent, command)
            self._watching[agent], self._glanced[agent], self._due[agent] = mind.watching, False, -1
            if mind.wake < self._last * self.step:
                self._due[agent] = max(math.ceil(max(mind.wake, 0) / self.step - 1e-6), self.tick + 1)
                heapq.heappush(queue, (self._due[agent], agent))

    def record(self) -> Record:
        """Once it is `done`."""
        for tape in self._tapes:
            tape.fill(self._last, self.bodies)
        terrain, orders = self.world.terrain, self._orders
        whole, *window = (tape.tracks(self.step, terrain) for tape in self._tapes)
        return Record(
            self.agents,
            whole,
            window[0] if window else None,
            tuple(map(tuple, orders.events)),
            orders.acts_until(self._last * self.step),
            tuple(map(tuple, orders.feelings)),
            terrain.height,
            tuple(gathered([*self.world.notes, *self._notes, *orders.notes])),
        )


def run(
    world: World,
    agents: Sequence[Agent],
    minds: Sequence[Mind],
    seconds: float,
    window: tuple[float, float] | None = None,
    *,
    starts: Sequence[Start] | None = None,
    seed: int = 0,
) -> Record:
    """A whole simulation in one call."""
    simulation = Simulation(world, agents, minds, seconds, window, starts=starts, seed=seed)
    while not simulation.done:
        simulation.advance(1000)
    return simulation.record()
