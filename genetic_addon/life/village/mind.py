"""The villager's mind: choose a goal and a plan, follow it, and choose again when it ends or fails."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..messages import Command, Express, GoTo, Percept, Stop, Wander
from .commons import venue
from .conduct import Conduct, Routine
from .diary import Notebook
from .institution import Duty, Need
from .language import Effect
from .meetings import Ticket
from .person import Choice, Person
from .planning import Goal, Plan, serves
from .structure import Route

_SETBACK = (Effect("frustration", "add", 0.15),)
_IDLE = 120.0
_LOOK_ROUND = 8.0
"""The seconds between checks for a party."""
_DISCOURAGED = 1800.0
"""The seconds for which a party that nobody joined is not tried again."""
_OVERRIDING = 1.8
"""The level at which a need breaks into the plan for a lesser one."""


def _other_halves(goal: Goal, plan: Plan) -> list[Duty]:
    """Return the partner's sides of a joint duty, or two who came to push would wait for one to pull."""
    if not isinstance(goal, Duty):
        return []
    joint = (step.arc.actions for step in plan if step.scene is plan[0].scene and serves(step, goal))
    return [replace(goal, action=name) for name in next(joint, ()) if name and name != goal.action]


class Villager:
    watching = False

    def __init__(self, person: Person) -> None:
        self.person, self.wake = person, 0.0
        self.notebook = Notebook(person.drives, person.goods)
        self._conduct = Conduct(person)
        self._plan: Plan = ()
        self._step, self._why, self._face = 0, "", ("", 1.0)
        self._life = self._live()

    def begin(self) -> tuple[str, int | None]:
        """Make the first decision, and return where to start: most are at their task, and some on the way."""
        person, conduct = self.person, self._conduct
        conduct.under_way = person.draw() < 0.6
        origin, settled = person.place, conduct.under_way
        next(self._life)
        if settled and person.claim:
            return person.claim.place, person.claim.stand
        return origin, None

    def think(self, time: float, percepts: Sequence[Percept]) -> list[Command]:
        person, conduct = self.person, self._conduct
        person.time, conduct.percepts = time, percepts
        person.drives.advance(time)
        self.wake = next(self._life)
        if (face := person.drives.face()) != self._face:
            self._face = face
            conduct.commands.append(Express(*face))
        commands, conduct.commands = conduct.commands, []
        if commands:
            self.notebook.write(time, self._names(), self._step, conduct.doing, self._why)
        return commands

    def _names(self) -> tuple[str, ...]:
        return tuple(step.name for step in self._plan)

    def _live(self) -> Routine[None]:
        person, conduct = self.person, self._conduct
        while True:
            if not (choice := person.choose()):
                self._plan, self._why, conduct.doing = (), "there is nothing that it can do now", "Idling"
                yield from conduct.roam(_IDLE * (0.5 + person.draw()))
                continue
            self._plan, self._step, self._why = choice.plan, 0, choice.why
            conduct.log("plan", goal=choice.goal.name, steps=self._names(), why=choice.why)
            if problem := (yield from self._follow(choice)):
                failed = self._plan[self._step]
                conduct.log("fail", step=failed.name, reason=problem)
                person.setbacks.add(failed.name)
                person.drives.feel(_SETBACK)
                yield from conduct.wind_up()
                conduct.doing = f"Giving up: {problem}"
                conduct.commands.append(Stop())
                yield from conduct.until(person.time + 2 + 3 * person.draw())

    def _follow(self, choice: Choice) -> Routine[str]:
        """Carry out the plan. Return why it failed, or '' if it did not."""
        person, conduct = self.person, self._conduct
        while self._step < len(self._plan):
            step = self._plan[self._step]
            route = None if conduct.continues(step) else person.planner.route(person.scene, step)
            at_rest = conduct.meeting.state in conduct.meeting.scene.final
            if self._step and at_rest and self._overridden(choice):
                return ""
            if route and route.gate:
                if problem := (yield from self._gather(choice, route)):
                    return problem
                step, route = self._plan[self._step], None
            if len(step.deeds) == 1:
                if problem := (yield from conduct.approach(step)):
                    return problem
            elif step.sites and person.place not in (site.place for site in step.sites):
                return "it is not offered where the party met"
            if step.action and not person.may(step):
                return "its conditions do not hold"
            if route:
                conduct.enter(conduct.alone(step.scene), 0, route)
            turn = yield from conduct.turn(step)
            if turn.arc is not step.arc:
                return "time ran out" if turn.arc.after else "the other would not"
            if not turn.succeeded:
                return "no luck"
            self._step += 1
        return ""

    def _overridden(self, choice: Choice) -> bool:
        urgent = self.person.urgent(_OVERRIDING if isinstance(choice.goal, Need) else 1.0)
        return bool(urgent) and urgent[0] != choice.goal

    def _gather(self, choice: Choice, route: Route) -> Routine[str]:
        """Wait at an `and` transition for a party, as any member that serves the goal, and go to meet it."""
        person, conduct, commons, gate = self.person, self._conduct, self.person.commons, route.gate
        assert gate
        ticket = Ticket(person.agent.id, person.goods, self._seats(choice, route))
        commons.gates[gate].waiting.append(ticket)
        conduct.hold(None)
        rest = self._plan[self._step :]
        commons.admit(gate, ticket, person.place, person.time)
        if not ticket.meeting:
            conduct.log("wait", scene=rest[0].scene.name)
            conduct.doing = f"Waiting for company: {rest[0].scene.name}"
            room = person.vacancy(step) if (step := venue(rest)) else None
            conduct.commands.append(GoTo(room[0].place) if room else Wander())
            deadline = person.time + gate.wait * 60
            while not ticket.meeting and person.time < deadline:
                yield person.time + _LOOK_ROUND
                if room and any(percept.kind == "arrived" for percept in conduct.percepts):
                    person.place = room[0].place
                if not ticket.meeting and commons.gates[gate].waiting[0] is ticket:
                    commons.admit(gate, ticket, person.place, person.time)
        if not ticket.meeting:
            commons.gates[gate].waiting.remove(ticket)
            person.put_off |= {plan[0]: person.time + _DISCOURAGED for plan in ticket.plans.values()}
            return "no party came together"
        self._plan = (*self._plan[: self._step], *ticket.plans[ticket.member])
        person.claim = ticket.claim
        conduct.enter(ticket.meeting, gate.seat(ticket.member)[1], route)
        first = next(iter(ticket.meeting.members))
        target, stand = (ticket.claim.place, ticket.claim.stand) if ticket.claim else (first, None)
        if target != person.agent.id and not (yield from conduct.walk(target, stand)):
            return f"{target if ticket.claim else 'the partner'} cannot be reached"
        return ""

    def _seats(self, choice: Choice, route: Route) -> dict[int, Plan]:
        person, gate = self.person, route.gate
        assert gate
        members = [member for member, role in enumerate(gate.party) if role in person.role.lineage]
        seats: dict[int, Plan] = {}
        rest = self._plan[self._step :]
        goals = [choice.goal, *_other_halves(choice.goal, rest)] if len(members) > 1 else [choice.goal]
        for plan in (rest, *(plan for goal in goals for _, plan in person.ranked(goal))):
            first = plan[0]
            for member in members:
                if gate.seat(member) == (first.scene.name, first.part):
                    seats.setdefault(member, plan)
        return seats
