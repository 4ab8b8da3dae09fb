"""The simulation's main loop: minds think when they are due, and bodies move in between."""

from __future__ import annotations

import heapq
import math
from collections.abc import Sequence

import numpy as np

from ..diagnostics import gathered
from ..math3d.arrays import Ints
from .bodies import Bodies
from .commands import Commands
from .messages import EmbodiedMind, Mind, Percept
from .navigation import steering, stuck_recovery
from .navigation.path_following import PathFollower
from .navigation.plane import ahead, as_xy, heading_of
from .navigation.start_positions import Start, place_agents
from .navigation.terrain import Terrain
from .pinned import Pinned
from .record import Agent, Record, Tracks
from .senses import Eyes, Sight
from .world import World

_TRACK_POINTS = 500_000
"""The most points in all the tracks together, unless an interval is asked for."""
_INTERVALS = (0.2, 0.4, 1, 2, 5, 10, 20, 30, 60, 120, 300, 600)
_REVIEW = 1.0


class _Recorder:
    """Samples the position and heading of every body, once in so many steps."""

    def __init__(self, first: int, last: int, every: int, count: int) -> None:
        self._ticks = np.arange(first, last + 1, every)
        self._first, self._every, self._taken = first, every, 0
        self._positions = np.zeros((len(self._ticks), count), complex)
        self._headings = np.zeros((len(self._ticks), count))

    def fill(self, tick: int, bodies: Bodies) -> None:
        """Store the bodies' present state in every sample that is due up to this tick."""
        due = (tick - self._first) // self._every + 1
        if due > self._taken:
            self._positions[self._taken : due] = bodies.position
            self._headings[self._taken : due] = bodies.heading
            self._taken = due

    def tracks(self, step: float, terrain: Terrain) -> Tracks:
        flat = as_xy(self._positions)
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
        own = {row: mind for row, mind in enumerate(minds) if isinstance(mind, EmbodiedMind)}
        self._pinned = Pinned({row: mind.recording for row, mind in own.items() if mind.recording}, self.step)
        starts = self._pinned.starts(starts or [None] * count)
        positions, headings, self._notes = place_agents(world, agents, starts, seed, self._pinned.recordings)
        self.bodies = Bodies(agents, positions, headings)
        for row, mind in own.items():
            mind.embody(self.bodies, row)
        self._under_way = [row for row, mind in own.items() if mind.under_way]
        self._follower = PathFollower(world, self.bodies, agents, seed)
        self._commands = Commands(self._follower)
        sight = sight or Sight()
        self._eyes, self._glance = Eyes(world, agents, sight), self._ticks(sight.interval)
        self._buffers: list[dict[tuple[str, str], Percept]] = [{} for _ in agents]
        self._watching = np.array([bool(mind.watching) for mind in minds])
        self._glanced = np.zeros(count, bool)
        self._due, self._queue = [0] * count, [(0, agent) for agent in range(count)]
        possible = (each for each in _INTERVALS if seconds / each * count <= _TRACK_POINTS)
        every = min(self._ticks(interval or next(possible, _INTERVALS[-1])), self._last)
        self._recorders = [_Recorder(0, self._last, every, count)]
        if window:
            first, last = (min(round(end / self.step), self._last) for end in window)
            self._recorders.append(_Recorder(first, last, 1, count))

    def _ticks(self, seconds: float) -> int:
        return max(round(seconds / self.step), 1)

    @property
    def done(self) -> bool:
        return self.tick >= self._last

    def advance(self, steps: int) -> None:
        """Go on by so many steps. A stretch in which nobody moves counts as one."""
        bodies, follower, review = self.bodies, self._follower, self._ticks(_REVIEW)
        for _ in range(steps):
            if self.done:
                return
            follower.time = round(self.tick * self.step, 6)
            self._think()
            follower.resume()
            movers = self._pinned.place(follower, self.tick)
            if not self.tick:
                self._set_off()
            following = self.tick + 1
            if not len(movers) and not follower.ended:
                ends = [math.ceil(time / self.step) for time, _ in follower.pauses[:1]]
                ends += self._pinned.next_move(self.tick)
                following = max(min([self._last, *ends, *(tick for tick, _ in self._queue[:1])]), following)
            for recorder in self._recorders:
                recorder.fill(following - 1, bodies)
            if len(movers):
                self._move(movers)
                if self.tick % review == 0:
                    stuck_recovery.review(follower)
                if self.tick % self._glance == 0:
                    self._look(self._watching)
            self.tick = following

    def _set_off(self) -> None:
        """Bring those who are under way at the start to their pace, facing where they go."""
        bodies, follower = self.bodies, self._follower
        rows = np.array([row for row in self._under_way if row in follower.journeys], np.int64)
        if len(rows):
            follower.set_desired(rows)
            bodies.heading[rows] = heading_of(follower.way[rows])
            bodies.velocity[rows] = follower.way[rows] * follower.pace[rows]

    def _move(self, movers: Ints) -> None:
        bodies, behaviours = self.bodies, self._commands.behaviours
        self._follower.set_desired(movers)
        behaviours.add_desired(bodies)
        steering.step(bodies, movers, self.world.terrain, self.step)
        still = movers[(np.abs(bodies.velocity[movers]) < 0.02) & (np.abs(bodies.spin[movers]) < 0.05)]
        for agent in still.tolist():
            gaze = bodies.gaze[agent]
            busy = agent in self._follower.journeys or agent in behaviours.plugged
            if not busy and (not gaze or abs(gaze - ahead(bodies.heading[agent])) < 0.03):
                bodies.awake[agent] = False
                bodies.velocity[agent] = bodies.desired[agent] = bodies.spin[agent] = bodies.gaze[agent] = 0

    def _look(self, watching: np.ndarray) -> None:
        if watching.any():
            self._glanced |= watching
            for agent, percept in self._eyes.look(self.bodies, np.flatnonzero(watching)):
                self._buffers[agent][percept.kind, percept.subject] = percept

    def _think(self) -> None:
        thinkers, queue = set(), self._queue
        for agent, outcome, target in self._follower.ended:
            self._buffers[agent][outcome, target] = Percept(outcome, target)
            self._commands.note_end(agent, outcome, target)
            thinkers.add(agent)
        self._follower.ended.clear()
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
            for command in mind.think(self._follower.time, percepts) or ():
                self._commands.obey(agent, command)
            self._watching[agent], self._glanced[agent], self._due[agent] = mind.watching, False, -1
            if mind.wake < self._last * self.step:
                self._due[agent] = max(math.ceil(max(mind.wake, 0) / self.step - 1e-6), self.tick + 1)
                heapq.heappush(queue, (self._due[agent], agent))

    def record(self) -> Record:
        """Return the record of the run, which must be `done`."""
        self._pinned.place(self._follower, self._last)
        for recorder in self._recorders:
            recorder.fill(self._last, self.bodies)
        terrain, commands = self.world.terrain, self._commands
        whole, *window = (recorder.tracks(self.step, terrain) for recorder in self._recorders)
        record = Record(
            self.agents,
            whole,
            window[0] if window else None,
            tuple(map(tuple, commands.events)),
            commands.acts_until(self._last * self.step),
            tuple(map(tuple, commands.feelings)),
            terrain.height,
            tuple(gathered([*self.world.notes, *self._notes, *commands.notes])),
            {agent: tuple(glances) for agent, glances in commands.glances.items()},
        )
        return self._pinned.laid_over(record)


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
    simulation = Simulation(world, agents, minds, seconds, window, starts=starts, seed=seed)
    while not simulation.done:
        simulation.advance(1000)
    return simulation.record()
