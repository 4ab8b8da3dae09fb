"""A zone or a goal during a run: who holds which of its spots, who queues, and whose turn it is to speak."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from ...math3d.arrays import Ints
from ..navigation.journeys import chance
from ..navigation.plane import Points
from .spots import Spot
from .zones import Activity, Zone

_USUAL_STAY = {"browse": 12.0, "queue": 9.0}
"""The seconds of a stay, where the zone gives none. At any other activity people stay all along."""


@dataclass(eq=False)
class Conversation:
    """People who take turns to speak. They are named by their rows in the bodies."""

    key: str
    present: list[int] = field(default_factory=list)
    speaker: int = -1
    until: float = 0.0
    turns: int = 0

    def at(self, time: float) -> int:
        """Return who speaks now, or -1 if there is nobody to speak to. The turn lasts `until` then."""
        if len(self.present) < 2:
            self.speaker, self.until = -1, time + 1
        elif time >= self.until - 1e-6 or self.speaker not in self.present:
            others = [row for row in self.present if row != self.speaker]
            self.speaker = others[int(chance(self.key, self.turns, "who") * len(others))]
            self.until = round(time + 2.5 + 4.5 * chance(self.key, self.turns, "long"), 1)
            self.turns += 1
        return self.speaker


@dataclass(eq=False)
class Venue:
    name: str
    activity: Activity
    nodes: Ints
    """The open nodes that it covers."""
    zone: Zone | None = None
    """A plain goal or path has none. Anyone may head for it, and passes by if it is full."""
    spots: list[Spot] = field(default_factory=list)
    line: Points | None = None
    """The points of a path, about a metre apart."""
    wanted: int = 0
    """How many should be here, or on their way here."""
    booked: int = 0
    taken: set[int] = field(default_factory=set)
    queue: list[int] = field(default_factory=list)
    conversations: dict[int, Conversation] = field(default_factory=dict)

    @property
    def stay(self) -> float:
        return self.activity.stay or _USUAL_STAY.get(self.activity.kind, np.inf)

    @cached_property
    def _arrays(self) -> tuple[Points, Ints]:
        """The spots' points and circles."""
        return np.array([spot.point for spot in self.spots]), np.array([spot.circle for spot in self.spots])

    def has_room(self, size: int) -> bool:
        """Return whether a party of this size may come. A queue takes only single people."""
        return self.booked + size <= self.wanted and (size == 1 or self.activity.kind != "queue")

    def conversation(self, circle: int) -> Conversation:
        return self.conversations.setdefault(circle, Conversation(f"{self.name} {circle}"))

    def claim(
        self, size: int, draw: float, near: complex | None = None, but: Sequence[int] = ()
    ) -> list[int]:
        """Take neighbouring spots for a party and return their numbers, or none if too few are free.

        A talking group that has someone waiting in it comes first, and then whatever is `near`.
        """
        vacant = np.ones(len(self.spots), bool)
        vacant[[*self.taken, *but]] = False
        if len(free := np.flatnonzero(vacant)) < size:
            return []
        points, circles = (values[free] for values in self._arrays)
        scores = (draw + free * 0.618034) % 1
        if near is not None:
            scores += np.abs(points - near) / 4
        if circles.max() >= 0:
            _, which, empty = np.unique(circles, return_inverse=True, return_counts=True)
            held, company = np.unique(self._arrays[1][list(self.taken)], return_counts=True)
            scores += 9.0 * (empty[which] < size) - 2.0 * np.isin(circles, held[company == 1])
            scores -= np.isin(circles, held)
        first = int(scores.argmin())
        distances = np.abs(points - points[first]) + 5.0 * (circles != circles[first])
        chosen: list[int] = free[np.argsort(distances, kind="stable")[:size]].tolist()
        self.taken.update(chosen)
        return chosen
