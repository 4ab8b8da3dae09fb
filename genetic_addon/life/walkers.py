"""The plain mind: households stroll from goal to goal and along paths, linger, and show how they feel."""

from __future__ import annotations

import math
from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field

from .messages import Command, Express, Face, GoTo, Log, Percept, Stop, Wander
from .navigation.journeys import chance
from .navigation.start_positions import Start
from .record import Agent
from .world import World

_WANDERING = 0.15
"""The share of a lone walker's outings that have no aim."""
_HURRYING = 0.06
_PATIENCE = 20.0
"""The seconds for which a household waits for its last member."""


@dataclass(eq=False)
class _Household:
    """The plans that a family shares. Outings are numbered, and each is chosen by who first needs it."""

    key: str
    targets: list[str]
    last: str
    paths: Container[str]
    members: list[str] = field(default_factory=list)
    outings: dict[int, str] = field(default_factory=dict)
    arrivals: dict[int, list[float]] = field(default_factory=dict)

    def outing(self, number: int) -> str:
        """Return the target of an outing, or '' for a wander."""
        if number not in self.outings:
            choices = [target for target in self.targets if target != self.last]
            aimless = number > 0 and len(self.members) == 1 and chance(self.key, number, "aim") < _WANDERING
            pick = int(chance(self.key, number) * len(choices))
            self.last = choices[pick] if choices and not aimless else ""
            self.outings[number] = self.last
        return self.outings[number]

    def departure(self, number: int) -> float:
        arrivals = self.arrivals[number]
        ready = max(arrivals) if len(arrivals) == len(self.members) else arrivals[0] + _PATIENCE
        if self.outings[number] in self.paths:  # The end of a path is too narrow to linger at.
            return ready
        return ready + 2 + 8 * chance(self.key, number, "linger")


class Walker:
    def __init__(self, agent: Agent, household: _Household) -> None:
        self.wake, self.watching = 0.0, False
        self._agent, self._household = agent, household
        self._outing, self._state = -1, "new"

    def _chance(self, what: str) -> float:
        return chance(self._household.key, self._agent.id, self._outing, what)

    def think(self, time: float, percepts: Sequence[Percept]) -> Iterator[Command]:
        household = self._household
        end = next((percept for percept in percepts if percept.kind not in ("agent", "place")), None)
        if self._state == "new":
            # Nobody sets off on the same beat.
            self._state = "ready"
            self.wake = time + 1.5 * chance(household.key, "off") + 0.4 * self._chance("off")
            yield self._mood()
        elif end or self._state == "wandering":
            household.arrivals.setdefault(self._outing, []).append(time)
            self._state, self.watching, self.wake = "lingering", True, time + 1
            yield from self._ended(end)
        elif self._state == "lingering" and time < household.departure(self._outing):
            self.wake = time + 0.7 + 0.6 * self._chance("beat")
            yield from self._greet(percepts)
        else:
            yield from self._set_out(time)

    def _ended(self, end: Percept | None) -> Iterator[Command]:
        if end is None:
            yield Stop()
        elif end.kind == "arrived":
            yield Log("arrived", {"target": end.subject})
            yield Express("content", 0.5 + 0.4 * self._chance("glad"))
        else:
            if end.kind == "unreachable" and end.subject in self._household.targets:
                self._household.targets.remove(end.subject)
            yield Express("frustrated" if end.kind == "stuck" else "sad", 0.8)

    def _greet(self, percepts: Sequence[Percept]) -> Iterator[Command]:
        """Greet a relative, or else anyone close, once in each stay."""
        seen = [p for p in percepts if p.kind == "agent" and p.distance != "far"]
        kin = [p for p in seen if p.subject in self._household.members]
        if chosen := kin or [p for p in seen if p.distance == "close"]:
            self.watching = False
            yield Face(chosen[0].subject)
            yield Express("happy" if kin or self._chance("greet") < 0.7 else "surprised", 0.9 if kin else 0.6)

    def _set_out(self, time: float) -> Iterator[Command]:
        self._outing += 1
        household, self.watching = self._household, False
        if target := household.outing(self._outing):
            late = len(household.members) == 1 and self._agent.age < 40 and self._chance("late") < _HURRYING
            self._state, self.wake = "going", math.inf
            yield Log("go", {"target": target})
            yield GoTo(target, hurry=2.2 if late else 0.95 + 0.1 * self._chance("pace"))
        else:
            self._state = "wandering"
            self.wake = time + 8 + 14 * chance(household.key, self._outing, "stroll")
            yield Log("wander")
            yield Wander()
        yield self._mood()

    def _mood(self) -> Express:
        moods = ("", "", "content", "happy", "tired" if self._agent.age > 55 else "happy", "sad")
        return Express(moods[int(self._chance("mood") * len(moods))], 0.3 + 0.4 * self._chance("depth"))


def spread_starts(world: World, agents: Sequence[Agent]) -> list[Start]:
    """Give the starts to the households in turn. If the set has none, they begin anywhere."""
    names = [name for name, place in world.scenery.places.items() if place.start]
    turns: dict[str, int] = {}
    numbers = [turns.setdefault(agent.family or agent.id, len(turns)) for agent in agents]
    return [(names[number % len(names)], None) if names else None for number in numbers]


def walkers(world: World, agents: Sequence[Agent], seed: int) -> tuple[list[Walker], list[Start]]:
    """Return a mind for each agent, and where each begins."""
    places, starts = world.scenery.places, spread_starts(world, agents)
    targets = [*(name for name, place in places.items() if place.goal), *world.scenery.paths]
    households: dict[str, _Household] = {}
    minds = []
    for agent, start in zip(agents, starts, strict=True):
        key = agent.family or agent.id
        if key not in households:
            home = _goal_at(world, str(start[0])) if start else ""
            households[key] = _Household(f"{seed} {key}", list(targets or places), home, world.scenery.paths)
        households[key].members.append(agent.id)
        minds.append(Walker(agent, households[key]))
    return minds, starts


def _goal_at(world: World, start: str) -> str:
    """Return the goal that a start lies at, if any. Going there would be no journey."""
    places = world.scenery.places
    goals, home = (place for place in places.values() if place.goal), places[start]
    gaps = {goal.name: math.dist(goal.centre, home.centre) - goal.radius - home.radius for goal in goals}
    return min((name for name in gaps if gaps[name] < 3), key=gaps.__getitem__, default="")
