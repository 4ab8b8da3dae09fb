"""What all villagers share: the clock, the store, the stands, the plans of each role, and the gates."""

from __future__ import annotations

import math
from collections.abc import Mapping

from .drives import HOUR
from .institution import Institution, Transition
from .meetings import Gate, Meeting, Ticket
from .planning import Plan, Planner
from .repertoire import Step
from .stands import Stands


def venue(plan: Plan) -> Step | None:
    """Return the step that decides where a party meets: the first in its scene that needs an object."""
    for step in plan:
        if step.scene is not plan[0].scene:
            break
        if step.sites:
            return step
    return None


class Commons:
    def __init__(
        self,
        institution: Institution,
        planners: Mapping[str, Planner],
        stands: Stands,
        count: int,
        hour: float,
    ) -> None:
        self.institution, self.planners, self.stands, self.first_hour = institution, planners, stands, hour
        self.store = {good: math.ceil(each * count) for good, each in institution.goods.items()}
        self.gates = {transition: Gate(transition) for transition in institution.transitions}

    def hour(self, time: float) -> float:
        return (self.first_hour + time / HOUR) % 24

    def awaited(self, step: Step) -> bool:
        """Return whether a partner waits for this step. Otherwise two could miss each other all day."""
        seat = step.scene.name, step.part
        return any(
            transition.seat(member) == seat and any(other != member for other in gate.waiting[0].plans)
            for transition, gate in self.gates.items()
            if gate.waiting
            for member in range(len(transition.party))
        )

    def admit(self, transition: Transition, ticket: Ticket, origin: str, time: float) -> None:
        """Let the ticket's party through the gate, if all its members wait and there is room for them."""
        gate, together = self.gates[transition], len(transition.targets) == 1
        if not (party := gate.party_with(ticket)):
            return
        if together and (step := venue(party[0].plans[0])):
            if not (claims := self.stands.vacancy(step, origin)):
                return
            for each, claim in zip(party, claims, strict=True):
                self.stands.take(claim)
                each.claim = claim
        scenes = self.institution.scenes
        shared = Meeting(scenes[transition.targets[0]], {each.id: each.goods for each in party}, time)
        for member, each in enumerate(party):
            gate.waiting.remove(each)
            own = Meeting(scenes[transition.seat(member)[0]], {each.id: each.goods}, time)
            each.member, each.meeting = member, shared if together else own
