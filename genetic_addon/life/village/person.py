"""One villager's own state, and how it weighs goals and plans."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import count

import numpy as np

from ...genetics import keyed_random
from ..record import Agent
from .commons import Commons
from .drives import Drives
from .institution import Duty, Need, Role
from .language import STORE, Condition
from .personality import TRAITS, utility
from .planning import Goal, Plan, owns
from .repertoire import Step
from .stands import Claim

IMPATIENCE = 0.05
"""The worth that a plan loses for each hour that it takes, times the square of the need's level."""
_LIKING = 4.0
"""A duty's weight grows e-fold with each quarter of utility."""
_PUT_OFF = 240.0
"""The mean seconds before a goal with no plan is looked at again."""
_CALM = 0.05


@dataclass(frozen=True)
class Choice:
    goal: Goal
    plan: Plan
    why: str


def _draws(seed: int, id: str) -> Iterator[float]:
    key, purpose = keyed_random.label(seed, "villager", id), keyed_random.label("decision")
    for first in count(0, 64):
        keys = keyed_random.numbered(key, np.arange(first, first + 64))
        yield from keyed_random.uniform(keys, purpose).tolist()


def _gene(agent: Agent, name: str, default: float) -> float:
    value = agent.genes.get(name)
    return float(value) if isinstance(value, int | float) else default


class Person:
    def __init__(self, agent: Agent, role: Role, commons: Commons, seed: int) -> None:
        institution = commons.institution
        self.agent, self.role, self.commons = agent, role, commons
        self.planner = commons.planners[role.name]
        self.draw = _draws(seed, agent.id).__next__
        self.traits = {trait: _gene(agent, trait, 0.0) for trait in TRAITS}
        self.rates = {name: max(_gene(agent, need.gene, 1.0), 0) for name, need in institution.needs.items()}
        self.drives = Drives(institution.needs, self.rates, self.traits, commons.first_hour)
        self.goods = dict.fromkeys(institution.goods, 0)
        for good, (low, high) in role.owns.items():
            self.goods[good] = low + int(self.draw() * (high - low + 1))
        self.time = 0.0
        self.scene, self.place = institution.start, ""
        self.claim: Claim | None = None
        self.setbacks: set[str] = set()
        """The actions that have failed since it was last calm."""
        self.shunned: dict[str, float] = {}
        """The places that it could not get to, each with the time until which it avoids them."""
        self.put_off: dict[Goal | Step, float] = {}
        self._duties = [duty for duty in institution.duties.values() if role.among(duty.roles)]
        manners = institution.manners.items()
        self._likes = {name: utility(self.traits, each.facets) + each.esteem for name, each in manners}

    def holds(self, conditions: Iterable[Condition]) -> bool:
        return all(condition.holds(self._value(condition.name)) for condition in conditions)

    def _value(self, name: str) -> float:
        if name == "hour":
            return self.commons.hour(self.time)
        if name == "age":
            return self.agent.age
        for values in (self.goods, self.drives.levels, self.drives.emotions):
            if name in values:
                return values[name]
        return self.commons.store[name.removeprefix(STORE)]

    def may(self, step: Step) -> bool:
        return owns(self.goods, step.requires) and self.holds(step.circumstances)

    def vacancy(self, step: Step, draw: float = 0.0) -> list[Claim] | None:
        shunned = [place for place, until in self.shunned.items() if until > self.time]
        return self.commons.stands.vacancy(step, self.place, shunned, draw, self.claim)

    def urgent(self, level: float = 1.0) -> list[Need]:
        """Return the needs at this level or above, the worst first."""
        levels, needs = self.drives.levels, self.commons.institution.needs
        raised = [needs[name] for name in sorted(levels, key=lambda n: -levels[n]) if levels[name] >= level]
        return [need for need in raised if self.put_off.get(need, 0) <= self.time]

    def choose(self) -> Choice | None:
        if self.drives.emotions["frustration"] < _CALM:
            self.setbacks.clear()
        for need in self.urgent():
            if ranked := self.ranked(need):
                reason = f"{need.name} is at {self._value(need.name):.0%}"
                return Choice(need, ranked[0][1], self._why(reason, ranked))
            self.put_off[need] = self.time + _PUT_OFF * (0.5 + self.draw())
        due = [d for d in self._duties if self.put_off.get(d, 0) <= self.time and self.holds(d.when)]
        # Exponential races draw by weight without replacement, so only the winner needs a plan.
        for duty in sorted(due, key=lambda duty: -math.log(1 - self.draw()) / self._weight(duty)):
            if ranked := self.ranked(duty):
                unmet = " or ".join(name for name, level in self.drives.levels.items() if level >= 1)
                reason = f"nothing helps with {unmet} now" if unmet else "no need presses"
                reason += f", so the duty '{duty.name}' was drawn, out of {len(due)}"
                return Choice(duty, ranked[0][1], self._why(reason, ranked))
        return None

    def _weight(self, duty: Duty) -> float:
        manner = self.commons.institution.actions[duty.action].manner
        return duty.weight * math.exp(_LIKING * (self._likes.get(manner, 0.5) - 0.5))

    def ranked(self, goal: Goal) -> list[tuple[float, Plan]]:
        """Return the plans that can be followed now, each with its worth, the best first."""
        urgency = self.drives.levels[goal.name] if isinstance(goal, Need) else 1.0
        usable: dict[Step, bool] = {}
        ranked = []
        for plan in self.planner.plans(goal, self.goods):
            for step in plan:
                if step not in usable:
                    usable[step] = self._usable(step)
            if all(usable[step] for step in plan) and self._can_begin(plan[0]):
                ranked.append((self._worth(plan, urgency), plan))
        return sorted(ranked, key=lambda entry: -entry[0])

    def _usable(self, step: Step) -> bool:
        discouraged = self.put_off.get(step, 0) > self.time and not self.commons.awaited(step)
        if discouraged or not self.holds(step.circumstances):
            return False
        return self.vacancy(step) is not None if step.sites else not any(map(self._usable, step.better))

    def _can_begin(self, step: Step) -> bool:
        stays = step.scene.name == self.scene and step.scene.final == (step.scene.start,)
        return stays or self.planner.route(self.scene, step) is not None

    def _worth(self, plan: Plan, urgency: float) -> float:
        """Score a plan. It is liked as little as its least liked manner."""
        actions = [step.action for step in plan if step.action]
        liking = min((self._likes[action.manner] for action in actions if action.manner), default=1.0)
        hours = sum(step.minutes for step in plan) / 60
        soured = any(action.name in self.setbacks for action in actions)
        return liking - IMPATIENCE * hours * urgency**2 - soured * self.drives.emotions["frustration"] / 2

    def _why(self, reason: str, ranked: list[tuple[float, Plan]]) -> str:
        best: dict[str, float] = {}
        for worth, plan in ranked:
            manners = {step.action.manner for step in plan if step.action and step.action.manner}
            best.setdefault(min(sorted(manners), key=self._likes.__getitem__, default=plan[0].name), worth)
        if len(best) > 1:
            reason += "; worth: " + ", ".join(f"{name} {worth:.2f}" for name, worth in best.items())
        if self.setbacks:
            failed = ", ".join(sorted(self.setbacks))
            reason += f"; frustration {self.drives.emotions['frustration']:.0%} after {failed}"
        return reason
