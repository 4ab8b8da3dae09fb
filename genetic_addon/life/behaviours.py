"""Steering behaviours, which a mind plugs into its body and out again. Points are (x, y) in metres."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Floats, Ints
from .bodies import Bodies
from .navigation.plane import TINY, Points, as_points, as_xy, capped, direction

Batch: TypeAlias = Callable[[Points, Points, Floats], Points]
"""A function from many bodies' positions, velocities and walking speeds to their desired velocities."""
FASTEST = 6.0
"""No body moves faster than this, in metres a second."""


def arriving(offsets: Points, speeds: Floats) -> Points:
    """Return velocities that come to rest at the offsets, braking gently."""
    distance = np.abs(offsets)
    return offsets * (np.minimum(speeds, np.sqrt(1.6 * distance + 0.16) - 0.4) / (distance + TINY))


class Behaviour:
    """Subclass it and write `velocity`. The desired velocities of all that are plugged in are added up."""

    def velocity(self, position: Floats, velocity: Floats, speed: float) -> Any:
        """Return the desired (x, y) velocity of a body, given its position, velocity and walking speed."""
        raise NotImplementedError(f"{type(self).__name__} has no velocity method")

    @classmethod
    def batch(cls, plugged: Sequence[Any]) -> Batch:
        """Return one function for all plugged behaviours of this class. The built-in ones use arrays."""

        def each(positions: Points, velocities: Points, speeds: Floats) -> Points:
            here, moving = as_xy(positions), as_xy(velocities)
            states = zip(plugged, here, moving, speeds.tolist(), strict=True)
            return as_points([behaviour.velocity(*state) for behaviour, *state in states])

        return each


@dataclass(frozen=True, eq=False)
class Seek(Behaviour):
    """Head for a point at walking speed."""

    point: Sequence[float]

    @classmethod
    def batch(cls, plugged: Sequence[Seek]) -> Batch:
        points = as_points([seek.point[:2] for seek in plugged])
        return lambda positions, _, speeds: direction(points - positions) * speeds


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
    """The metres within which a point counts as passed."""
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
            return np.where(last, arriving(aims - positions, speeds), direction(aims - positions) * speeds)

        return following


class PluggedBehaviours:
    """The steering behaviours that are plugged into each body, with their weights."""

    def __init__(self) -> None:
        self.plugged: dict[int, dict[Behaviour, float]] = {}
        self._batches: list[tuple[str, Ints, Floats, Batch]] | None = []

    def plug(self, agent: int, behaviour: Behaviour, weight: float) -> None:
        self.plugged.setdefault(agent, {})[behaviour] = weight
        self._batches = None

    def unplug(self, agent: int, behaviour: Behaviour | None = None) -> None:
        """Take one behaviour out or, with None, all of them."""
        if agent in self.plugged:
            rest = {b: weight for b, weight in self.plugged.pop(agent).items() if behaviour not in (None, b)}
            self.plugged |= {agent: rest} if rest else {}
            self._batches = None

    def add_desired(self, bodies: Bodies) -> None:
        if self._batches is None:
            kinds: dict[type[Behaviour], list[tuple[int, float, Behaviour]]] = {}
            for agent, behaviours in self.plugged.items():
                for behaviour, weight in behaviours.items():
                    kinds.setdefault(type(behaviour), []).append((agent, weight, behaviour))
            self._batches = []
            for kind, entries in kinds.items():
                agents, weights, plugged = zip(*entries, strict=True)
                rows, shares = np.array(agents), np.array(weights)
                self._batches.append((kind.__name__, rows, shares, kind.batch(plugged)))
        for name, rows, shares, batch in self._batches:
            desired = shares * batch(bodies.position[rows], bodies.velocity[rows], bodies.speed[rows])
            if not np.isfinite(desired).all():
                problem = f"The behaviour {name} gave a velocity that is not a number."
                raise GeneticError(f"{problem} Check its values.")
            np.add.at(bodies.desired, rows, desired)
            bodies.desired[rows] = capped(bodies.desired[rows], FASTEST)
