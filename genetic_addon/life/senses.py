"""Sight: turning what is in a body's range and field of view, and is not hidden, into percepts."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ..math3d.arrays import Ints
from .bodies import Bodies
from .messages import Percept
from .navigation.plane import ahead, as_points, as_xy, direction, neighbours
from .record import Agent
from .world import World

_CLOSE, _NEAR = 1.5, 5.0
_AHEAD = np.radians(20)
_MOST_SEEN = 24
"""The most agents that one glance takes in, the nearest first."""
_WATCHERS = 128
"""How many watchers are handled at once, which bounds the memory."""


@dataclass(frozen=True)
class Sight:
    """`range` is in metres, `field_of_view` in degrees from side to side, and `interval` in seconds."""

    range: float = 15.0
    field_of_view: float = 160.0
    interval: float = 0.5


class Eyes:
    """Works out what each agent sees. Points on the ground are complex numbers, x + iy."""

    def __init__(self, world: World, agents: Sequence[Agent], sight: Sight) -> None:
        places = list(world.scenery.places.values())
        self._terrain, self._sight, self._count = world.terrain, sight, len(agents)
        self._names = [agent.id for agent in agents] + [place.name for place in places]
        self._places = as_points(np.reshape([place.centre for place in places], (-1, 3)))
        self._sizes = np.array([0.0] * len(agents) + [place.radius + 0.25 for place in places])
        self._eye_heights = np.array([1.8 * agent.leg for agent in agents] + [1.0] * len(places))

    def look(self, bodies: Bodies, watchers: Ints) -> Iterator[tuple[int, Percept]]:
        """Yield each watcher with each thing that it sees."""
        things = np.concatenate([bodies.position, self._places])
        levels = self._eye_heights + self._terrain.height(as_xy(things))
        for first in range(0, len(watchers), _WATCHERS):
            some = watchers[first : first + _WATCHERS]
            own, thing = neighbours(things[some], things, self._sight.range)
            own = some[own]
            offset = (things[thing] - things[own]) * ahead(bodies.heading[own]).conj()
            bearing, distance = np.angle(offset), np.abs(offset)
            in_view = np.abs(bearing) <= np.radians(self._sight.field_of_view) / 2
            seen = np.flatnonzero(in_view & (own != thing))
            seen = seen[np.lexsort((distance[seen], own[seen]))]
            # A place is seen by its near side: its middle may be inside it.
            short = np.minimum(self._sizes[thing[seen]], distance[seen])
            eyes, ends = things[own[seen]], things[thing[seen]]
            ends = ends - direction(ends - eyes) * short
            seen = seen[self._terrain.in_sight(eyes, levels[own[seen]], ends, levels[thing[seen]])]
            rank = np.arange(len(seen)) - np.searchsorted(own[seen], own[seen])
            seen = seen[(rank < _MOST_SEEN) | (thing[seen] >= self._count)]
            columns = (values[seen].tolist() for values in (own, thing, distance, bearing))
            for watcher, index, metres, angle in zip(*columns, strict=True):
                yield watcher, self._percept(index, metres, angle)

    def _percept(self, index: int, metres: float, angle: float) -> Percept:
        return Percept(
            "agent" if index < self._count else "place",
            self._names[index],
            "close" if metres < _CLOSE else "near" if metres < _NEAR else "far",
            "left" if angle > _AHEAD else "right" if angle < -_AHEAD else "ahead",
        )
