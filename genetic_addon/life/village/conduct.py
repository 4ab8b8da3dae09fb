"""A villager's part in scenes: walking, entering, and taking the turns of a protocol.

The methods are generators. Each yields the time at which it wants to go on.
"""

from __future__ import annotations

from collections.abc import Generator, Sequence
from typing import Any, TypeAlias, TypeVar

from ..messages import Command, GoTo, Log, Percept, Perform, Stop, Wander
from .drives import HOUR
from .institution import Scene, VillageAction
from .meetings import Meeting, Turn
from .person import Person
from .repertoire import Step
from .stands import Claim
from .structure import Route

T = TypeVar("T")
Routine: TypeAlias = Generator[float, None, T]
_GLANCE = 1.0
"""The seconds between checks of whether a partner has spoken. One mind cannot wake another."""
_SLOWEST = 0.3
"""A walk is given up if it is slower than this, in metres a second."""
_SHUN = 900.0
_STEP_ASIDE = 4.0
_FIRST_MOMENT = 0.1
"""The first decision is made before the run, when no goods may change yet."""


class Conduct:
    def __init__(self, person: Person) -> None:
        self.person = person
        self.commands: list[Command] = []
        self.percepts: Sequence[Percept] = ()
        self.meeting = self.alone(person.commons.institution.scenes[person.scene])
        self.part = 0
        self.doing = ""
        self.under_way = False
        """Whether the first action began before the run did."""
        self._seen = 0

    def alone(self, scene: Scene) -> Meeting:
        return Meeting(scene, {self.person.agent.id: self.person.goods}, self.person.time)

    def log(self, event: str, **details: Any) -> None:
        self.commands.append(Log(event, details))

    def until(self, time: float) -> Routine[None]:
        while self.person.time < time:
            yield time

    def hold(self, claim: Claim | None) -> None:
        """Swap the claimed stand. It is kept until the agent moves on, or the next would walk into it."""
        person = self.person
        if person.claim:
            person.commons.stands.release(person.claim)
        if claim:
            person.commons.stands.take(claim)
        person.claim = claim

    def roam(self, seconds: float, hurry: float = Wander.hurry) -> Routine[None]:
        self.hold(None)
        self.commands.append(Wander(hurry))
        yield from self.until(self.person.time + seconds)

    def walk(self, target: str, stand: int | None) -> Routine[bool]:
        person = self.person
        partner = target in self._others()
        self.doing = f"Walking to {'a partner' if partner else target}"
        worst = max(person.drives.levels.values(), default=0)
        self.commands.append(GoTo(target, stand, 1.25 if worst > 1.5 else 1.0))
        metres = 100 if partner else person.commons.stands.metres(person.place, target)
        limit = person.time + 120 + min(metres, 10_000) / _SLOWEST
        while person.time < limit:
            yield limit
            ends = [p.kind for p in self.percepts if p.subject == target and p.kind not in ("agent", "place")]
            if "arrived" in ends:
                person.place = person.place if partner else target
                return True
            if ends:
                break
        person.shunned[target] = person.time + _SHUN
        return False

    def _others(self) -> list[str]:
        return [id for id in self.meeting.members if id != self.person.agent.id]

    def approach(self, step: Step) -> Routine[str]:
        """Walk to where the step can be done alone. Return what went wrong, or '' if nothing did."""
        person, held = self.person, self.person.claim
        if not step.sites:
            yield from self.until(_FIRST_MOMENT)
            if held and step.action and not step.action.roam and step.action.minutes > 1:
                yield from self.roam(_STEP_ASIDE)
            return ""
        if not (claims := person.vacancy(step, person.draw())):
            return "there is no room"
        self.hold(claim := claims[0])
        if held and (held.place, held.stand) == (claim.place, claim.stand):
            return ""
        return "" if (yield from self.walk(claim.place, claim.stand)) else f"{claim.place} cannot be reached"

    def continues(self, step: Step) -> bool:
        meeting = self.meeting
        return (meeting.scene, meeting.state, self.part) == (step.scene, step.arc.source, step.part)

    def enter(self, meeting: Meeting, part: int, route: Route) -> None:
        self.meeting, self.part, self._seen = meeting, part, 0
        self.person.scene = meeting.scene.name
        party = {"part": meeting.scene.parts[part], "with": self._others()} if self._others() else {}
        self.log("enter", scene=meeting.scene.name, through=route.through, **party)

    def turn(self, step: Step | None) -> Routine[Turn]:
        """Do or await the step, and live through whichever turn the protocol really takes next."""
        person, meeting = self.person, self.meeting
        waiting = False
        while True:
            if len(meeting.turns) == self._seen:
                meeting.expire(person.time)
            if len(meeting.turns) == self._seen:
                meeting.ready[self.part] = step
                if step and step.action and meeting.agreed(step):
                    end = person.time + max(self._seconds(action) for action in step.deeds if action)
                    meeting.perform(step, person.commons.store, person.time, end, person.draw())
            if len(meeting.turns) > self._seen:
                break
            if not waiting:
                waiting, self.doing = True, "Waiting"
                self.commands.append(Stop())
            yield min(person.time + _GLANCE, meeting.deadline) if self._others() else meeting.deadline
        turn = meeting.turns[self._seen]
        self._seen += 1
        where: dict[str, Any] = {"scene": meeting.scene.name, "state": turn.arc.target}
        if turn.arc.after is not None:
            self.log("time-out", **where)
            return turn
        goods = {"made": turn.made, "moved": turn.moved}
        for key, parts in goods.items():
            if parts and parts[self.part]:
                where[key] = dict(parts[self.part])
        if step and step.action and step.arc is turn.arc:
            yield from self._act(step, step.action, turn, where)
        else:
            self.log("hear", message=next(filter(None, turn.arc.actions)), **where)
            self.doing = "Listening"
            self.commands.append(Stop())
            yield from self.until(turn.end)
        return turn

    def _seconds(self, action: VillageAction) -> float:
        person = self.person
        if action.until is not None:
            hours = (action.until - person.commons.hour(person.time)) % 24
            return max(hours * HOUR + action.minutes * 60 * person.draw(), 1.0)
        share = 0.05 + 0.95 * person.draw() if self.under_way else 0.8 + 0.4 * person.draw()
        self.under_way = False
        return action.minutes * 60 * share

    def _act(self, step: Step, action: VillageAction, turn: Turn, details: dict[str, Any]) -> Routine[None]:
        person, seconds = self.person, max(turn.end - self.person.time, 0.01)
        if step.sites and person.claim:
            details |= {"place": person.claim.place, "stand": person.claim.stand}
        self.log(action.name, seconds=round(seconds, 2), succeeded=turn.succeeded, **details)
        self.doing = action.name
        person.drives.during(action.then if turn.succeeded else (), seconds, action.pace)
        if action.roam:
            yield from self.roam(seconds, action.roam)
        else:
            self.commands.append(Perform(action.clip, action.prop) if action.clip else Stop())
            yield from self.until(turn.end)
        person.drives.during()
        person.drives.feel(action.then if turn.succeeded else action.otherwise)

    def wind_up(self) -> Routine[None]:
        """Bring the scene to a final state, where alone it can be left: take a last step, or wait it out."""
        meeting = self.meeting
        while meeting.state not in meeting.scene.final or self._seen < len(meeting.turns):
            steps = (step for step in self.person.planner.steps if self.continues(step) and step.action)
            endings = (step for step in steps if step.arc.target in step.scene.final and not step.sites)
            yield from self.turn(next(filter(self.person.may, endings), None))
