"""Steering behaviours, which a mind plugs into its body and out again. Points are (x, y) in metres."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Floats, Ints
from .bodies import Bodies
from .navigation.plane import TINY, Points, as_points, capped, unit

Batch: TypeAlias = Callable[[Points, Points, Floats], Points]
"""From many bodies' positions, velocities and walking speeds to the velocities that they wish for."""
FASTEST = 6.0
"""Metres a second."""


def arriving(offsets: Points, speeds: Floats) -> Points:
    """Velocities that come to rest at the offsets, braking gently."""
    distance = np.abs(offsets)
    return offsets * (np.minimum(speeds, np.sqrt(1.6 * distance + 0.16) - 0.4) / (distance + TINY))


class Behaviour:
    """Subclass it and write `velocity`. The wishes of all that are plugged in are added up."""

    def velocity(self, position: Floats, velocity: Floats, speed: float) -> Any:
        """The (x, y) velocity that a body wishes for, given its own and its walking speed."""
        raise NotImplementedError(f"{type(self).__name__} has no velocity method")

    @classmethod
    def batch(cls, plugged: Sequence[Any]) -> Batch:
        """All the plugged behaviours of this class at once. The built-in ones do it with arrays."""

        def each(positions: Points, velocities: Points, speeds: Floats) -> Points:
            states = zip(plugged, positions, velocities, speeds.tolist(), strict=True)
            return as_points(
                [
                    b.velocity(np.array([p.real, p.imag]), np.array([v.real, v.imag]), s)
                    for b, p, v, s in states
                ]
            )

        return each


@dataclass(frozen=True, eq=False)
class Seek(Behaviour):
    """Head for a point at walking speed."""

    point: Sequence[float]

    @classmethod
    def batch(cls, plugged: Sequence[Seek]) -> Batch:
        points = as_points([seek.point[:2] for seek in plugged])
        return lambda positions, _, speeds: unit(points - positions) * speeds


@dataclass(frozen=True, eq=False)
class Arrive(Behaviour):
    """Head for a point, and come to rest on it."""

    point: Sequence[float]

    @classmethod
    def batch(cls, plugged: Sequence[Arrive]) -> Batch:
        points = as_points([arrive.point[:2] for arrive in plugged])
        return lambda positions, _, speeds: arriving(points - positions, speeds)


@dataclass(frozen=True, eq=False)
class Walk(Behaviour):
    """Match a velocity, in metres a second."""

    match: Sequence[float]

    @classmethod
    def batch(cls, plugged: Sequence[Walk]) -> Batch:
        velocities = as_points([walk.match[:2] for walk in plugged])
        return lambda *_: velocities


@dataclass(eq=False)
class FollowPoints(Behaviour):
    """Seek each point in turn, and arrive at the last. Each agent needs one of its own."""

    points: Sequence[Sequence[float]]
    reach: float = 0.6
    """Metres within which a point counts as passed."""
    passed: int = field(default=0, init=False)

    @classmethod
    def batch(cls, plugged: Sequence[FollowPoints]) -> Batch:
        aims = as_points([follow.points[follow.passed][:2] for follow in plugged])
        last = np.array([follow.passed == len(follow.points) - 1 for follow in plugged])
        reach = np.array([follow.reach for follow in plugged])

        def following(positions: Points, _: Points, speeds: Floats) -> Points:
            for row in np.flatnonzero(~last & (np.abs(aims - positions) < reach)).tolist():
                follow = plugged[row]
                follow.passed += 1
                aims[row] = complex(*follow.points[follow.passed][:2])
                last[row] = follow.passed == len(follow.points) - 1
            return np.where(last, arriving(aims - positions, speeds), unit(aims - positions) * speeds)

        return following


class Sockets:
    """What is plugged into each body."""

    def __init__(self) -> None:
        self.plugged: dict[int, dict[Behaviour, float]] = {}
        self._batches: list[tuple[str, Ints, Floats, Batch]] | None = []

    def plug(self, agent: int, behaviour: Behaviour, weight: float) -> None:
        self.plugged.setdefault(agent, {})[behaviour] = weight
        self._batches = None

    def unplug(self, agent: int, behaviour: Behaviour | None = None) -> None:
        """Without a behaviour, all of them."""
        if agent in self.plugged:
            rest = {b: weight for b, weight in self.plugged.pop(agent).items() if behaviour not in (None, b)}
            self.plugged |= {agent: rest} if rest else {}
            self._batches = None

    def add_wishes(self, bodies: Bodies) -> None:
        if self._batches is None:
            kinds: dict[type[Behaviour], list[tuple[int, float, Behaviour]]] = {}
            for agent, behaviours in self.plugged.items():
                for behaviour, weight in behaviours.items():
                    kinds.setdefault(type(behaviour), []).append((agent, weight, behaviour))
            self._batches = []
            for kind, entries in kinds.items():
                agents, weights, plugged = zip(*entries, strict=True)
                self._batches.append(
                    (kind.__name__, np.array(agents), np.array(weights), kind.batch(plugged))
                )
        for name, rows, shares, batch in self._batches:
            wishes = shares * batch(bodies.position[rows], bodies.velocity[rows], bodies.speed[rows])
            if not np.isfinite(wishes).all():
                raise GeneticError(
                    f"The behaviour {name} gave a velocity that is not a number. Check its values."
                )
            np.add.at(bodies.wish, rows, wishes)
            bodies.wish[rows] = capped(bodies.wish[rows], FASTEST)
