"""Running a scene's protocol, alone or with others. Goods change hands nowhere else."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass, field

from .institution import Arc, Scene, Transition
from .planning import Plan
from .repertoire import Step, flows
from .stands import Claim


@dataclass(frozen=True)
class Turn:
    arc: Arc
    start: float
    end: float
    succeeded: bool = True
    made: tuple[Mapping[str, int], ...] = ()
    moved: tuple[Mapping[str, int], ...] = ()
    """`made` and `moved` have an entry for each part, and are empty if nothing was done."""


class Meeting:
    def __init__(self, scene: Scene, members: Mapping[str, dict[str, int]], time: float) -> None:
        """`members` holds each one's goods by its id, in the order of the parts."""
        self.scene, self.members = scene, members
        self.state = scene.start
        self.turns: list[Turn] = []
        self.ready: dict[int, Step | None] = {}
        """The step that each part means to take, once it is there and has seen every turn."""
        self._since = time

    @property
    def deadline(self) -> float:
        arc = self.scene.timeout(self.state)
        return self._since + arc.after * 60 if arc and arc.after else math.inf

    def expire(self, time: float) -> None:
        if time >= (deadline := self.deadline) and (arc := self.scene.timeout(self.state)):
            self._record(Turn(arc, deadline, deadline))

    def agreed(self, step: Step) -> bool:
        """Return whether all are there, and all who act in the step mean to take it."""
        if len(self.ready) < len(self.members) or step.arc.source != self.state or not step.action:
            return False
        meant = (self.ready[part] for part, action in enumerate(step.deeds) if action)
        return all(other and other.arc is step.arc for other in meant)

    def perform(self, step: Step, store: dict[str, int], start: float, end: float, draw: float) -> None:
        made, moved = flows(step.deeds, store)
        purses = [*self.members.values(), store][: len(moved)]
        changes = [Counter(each) for each in moved]
        for change, own in zip(changes, made, strict=False):
            change.update(own)
        affordable = all(
            purse[g] + n >= 0 for purse, each in zip(purses, changes, strict=True) for g, n in each.items()
        )
        if not affordable or draw >= math.prod(action.chance for action in step.deeds if action):
            self._record(Turn(step.arc, start, end, succeeded=False))
            return
        for purse, change in zip(purses, changes, strict=True):
            for good, count in change.items():
                purse[good] += count
        self._record(Turn(step.arc, start, end, True, tuple(made), tuple(moved)))

    def _record(self, turn: Turn) -> None:
        self.turns.append(turn)
        self.state, self._since = turn.arc.target, turn.end
        self.ready.clear()


@dataclass(eq=False)
class Ticket:
    """An agent that waits at an `and` transition."""

    id: str
    goods: dict[str, int]
    plans: Mapping[int, Plan]
    """The plan that it would follow as each member of the party that it could be."""
    member: int = 0
    meeting: Meeting | None = None
    claim: Claim | None = None


@dataclass(eq=False)
class Gate:
    transition: Transition
    waiting: list[Ticket] = field(default_factory=list)

    def party_with(self, ticket: Ticket) -> list[Ticket] | None:
        """Return a ticket for each member, preferring those that have waited longest, or None."""
        members, party = range(len(self.transition.party)), dict[int, Ticket]()
        for each in (ticket, *(other for other in self.waiting if other is not ticket)):
            if self._seat(each, party, set()) and len(party) == len(members):
                return [party[member] for member in members]
        return None

    def _seat(self, ticket: Ticket, party: dict[int, Ticket], tried: set[int]) -> bool:
        """Seat the ticket by bipartite matching: a seated one moves over for one with fewer choices."""
        for member in ticket.plans:
            if member not in tried:
                tried.add(member)
                if member not in party or self._seat(party[member], party, tried):
                    party[member] = ticket
                    return True
        return False
