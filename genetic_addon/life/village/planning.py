"""Bounded backward search: from a goal, through the protocols and transitions, to what the agent has."""

from __future__ import annotations

from collections import deque
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import TypeAlias

from .institution import Duty, Institution, Need, Role
from .repertoire import ANY, Bounds, Step
from .structure import Route, routes, scenes_of

Goal: TypeAlias = Need | Duty
Plan: TypeAlias = tuple[Step, ...]
LONGEST_PLAN = 12
MOST_NODES = 2000
MOST_PLANS = 32


@dataclass(frozen=True)
class _Node:
    plan: Plan
    wanted: Bounds
    """What must be owned before the plan."""
    served: bool
    useful: bool
    """Whether the first visit to a scene has helped yet. A protocol may ask for steps that do not."""
    later: tuple[Bounds, ...]
    """What was wanted further on in the plan."""


def serves(step: Step, goal: Goal) -> bool:
    if step.action is None:
        return False
    if isinstance(goal, Duty):
        return step.action.name == goal.action
    effects = (effect for effect in step.action.then if effect.name == goal.name)
    return any(effect.amount < (1 if effect.verb == "set" else 0) for effect in effects)


def owns(have: Mapping[str, int], wanted: Bounds) -> bool:
    return all(low <= have.get(good, 0) <= high for good, (low, high) in wanted.items())


class Planner:
    """Finds plans for one role. All agents of the role share it, so that each search is made once."""

    def __init__(self, institution: Institution, role: Role, steps: Iterable[Step]) -> None:
        allowed = scenes_of(institution, role, institution.start)
        reachable = (step for step in steps if step.scene.name in allowed)
        self.steps = [step for step in reachable if step.action is None or role.among(step.arc.roles)]
        self.expanded = 0
        """How many nodes the last search looked at."""
        self._start = institution.start
        self._routes = cache(lambda origin: routes(institution, role, origin))
        self._before = cache(self._leading_to)
        self._known = lru_cache(4096)(self._search)

    def route(self, origin: str, step: Step) -> Route | None:
        return self._routes(origin).get((step.scene.name, step.part))

    def plans(self, goal: Goal, have: Mapping[str, int]) -> tuple[Plan, ...]:
        """Return the different ways to the goal, the shortest first."""
        return self._known(goal, tuple(have.items()))

    def _leading_to(self, head: Step | None) -> list[Step]:
        def leads(step: Step) -> bool:
            ends = step.arc.target in step.scene.final
            if head is None:
                return ends
            if (step.scene, step.part, step.arc.target) == (head.scene, head.part, head.arc.source):
                return True
            return ends and head.arc.source == head.scene.start and bool(self.route(step.scene.name, head))

        return list(filter(leads, self.steps))

    def _search(self, goal: Goal, belongings: tuple[tuple[str, int], ...]) -> tuple[Plan, ...]:
        have = dict(belongings)
        found: list[Plan] = []
        seen = set()
        queue = deque([_Node((), {}, False, True, ())])
        self.expanded = 0
        while queue and self.expanded < MOST_NODES and len(found) < MOST_PLANS:
            node = queue.popleft()
            self.expanded += 1
            head = node.plan[0] if node.plan else None
            opens = head is None or head.arc.source == head.scene.start
            # Some scenes lie behind another, whose protocol must be gone through first.
            away = head and opens and head.scene.name != self._start
            guarded = bool(head and away and not self.route(self._start, head))
            if opens and node.served and owns(have, node.wanted):
                found.append(node.plan)
                if not guarded:
                    continue
            for step in self._before(head) if len(node.plan) < LONGEST_PLAN else ():
                if earlier := _regressed(node, step, goal, have, opens, guarded):
                    key = (step, frozenset(earlier.plan), frozenset(earlier.wanted.items()))
                    if key not in seen:
                        seen.add(key)
                        queue.append(earlier)
        return tuple(found)


def _regressed(
    node: _Node, step: Step, goal: Goal, have: Mapping[str, int], opens: bool, guarded: bool
) -> _Node | None:
    """Return the node with the step put in front, unless that is impossible or pointless."""
    helps = _supplies(step, node.wanted, have) if node.served else serves(step, goal)
    admits = guarded and step.scene is not node.plan[0].scene and step not in node.plan
    useful = helps or admits or (node.useful and not opens)
    if not (helps or admits) and (step in node.plan or step.arc.source == step.arc.target):
        return None
    if not useful and step.arc.source == step.scene.start:
        return None
    wanted: Bounds = {}
    for good in node.wanted | step.requires:
        (low, high), (least, most) = node.wanted.get(good, ANY), step.requires.get(good, ANY)
        change = step.changes.get(good, 0)
        bounds = max(low - change, least), min(high - change, most)
        if bounds[0] > bounds[1]:
            return None
        if bounds != ANY:
            wanted[good] = bounds
    later = (*node.later, node.wanted) if node.served and opens and not guarded else node.later
    if helps and any(_harder(wanted, before) for before in later):
        return None  # A circle: fish for a spear, for which one needs fish.
    return _Node((step, *node.plan), wanted, node.served or helps, useful, later)


def _supplies(step: Step, wanted: Bounds, have: Mapping[str, int]) -> bool:
    for good, change in step.changes.items():
        low, high = wanted.get(good, ANY)
        if have.get(good, 0) < low if change > 0 else have.get(good, 0) > high:
            return True
    return False


def _harder(wanted: Bounds, than: Bounds) -> bool:
    pairs = ((wanted.get(good, ANY), bounds) for good, bounds in than.items())
    return all(least >= low and most <= high for (least, most), (low, high) in pairs)
