"""Checking an institution against a set before the run, and giving each agent its role and its mind."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

import numpy as np

from ...diagnostics import Diagnostic, GeneticError
from ...genetics import keyed_random
from ...wording import listing, suggestion
from ..record import Agent
from ..scenery import Place
from .commons import Commons
from .institution import Duty, Institution, InstitutionError, Need, Offer, Role, Transition
from .language import check_names, conditions, effects
from .meetings import Gate, Ticket
from .mind import Villager
from .person import Person
from .planning import LONGEST_PLAN, MOST_NODES, Goal, Planner, serves
from .repertoire import Offers, Step, steps_of, with_offered
from .stands import Stands

_ALIKE = 0.8


def check_offer(institution: Institution, offer: Offer) -> None:
    """Check an offer. An unknown action may be for another institution, so only a likely typo fails."""
    if offer.action not in institution.actions:
        known = list(map(_letters, institution.actions))
        if get_close_matches(_letters(offer.action), known, cutoff=1 if institution.open else _ALIKE):
            hint = suggestion(offer.action, institution.actions)
            raise GeneticError(f"The institution has no action '{offer.action}'. {hint}")
    if institution.takes(offer.action):
        check_names((*conditions(offer.when), *effects(offer.then)), institution.goods, institution.needs)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def check_goals(institution: Institution, offers: Offers) -> list[Diagnostic]:
    """Refuse a goal that nothing could satisfy. Return notes on those that only lack objects."""
    offered = {offer.action for each in offers.values() for offer in each}
    reason = "The institution lacks this action, so it is open to all. Check its spelling."
    notes = [Diagnostic("note", name, reason) for name in sorted(offered - set(institution.actions))]
    institution = with_offered(institution, offers)
    used = {name for scene in institution.scenes.values() for arc in scene.protocol for name in arc.actions}
    for name, action in institution.actions.items():
        if name in used and name not in offered and not action.anywhere:
            notes.append(Diagnostic("left out", name, "No object offers this action."))
        elif name in offered and name not in used:
            notes.append(Diagnostic("left out", name, "No protocol has a step for this action."))
    real, imagined = steps_of(institution, offers), steps_of(institution, offers, imagined=True)
    for role in institution.roles.values():
        planner, hopeful = Planner(institution, role, real), Planner(institution, role, imagined)
        for goal in _goals(institution, role):
            if _satisfiable(planner, role, goal):
                continue
            if not _satisfiable(hopeful, role, goal):
                problem = f"Nothing satisfies the goal '{goal.name}' for the role '{role.name}'"
                section = "needs" if isinstance(goal, Need) else "duties"
                raise InstitutionError(problem + _lack(goal, hopeful, imagined), section, goal.name)
            if isinstance(goal, Need):
                reason = f"No object on this set helps with {goal.name}."
                notes.append(Diagnostic("warning", role.name, reason))
    return notes


def _lack(goal: Goal, planner: Planner, steps: Sequence[Step]) -> str:
    """Return the end of a message that says why a goal has no plan, and the remedy."""
    if serving := dict.fromkeys(step.name for step in planner.steps if serves(step, goal)):
        return (
            f": no plan of up to {LONGEST_PLAN} steps leads to {listing(serving)}, in {MOST_NODES:,} tries. "
            "Open to this role the actions that bring the goods and the states that are needed."
        )
    if serving := dict.fromkeys(step.name for step in steps if serves(step, goal)):
        return f". Open {' or '.join(list(serving)[:3])} to this role, in a scene that it can reach."
    action = f"an action with `{goal.name} = 0`" if isinstance(goal, Need) else f"the action {goal.action}"
    return f". Add a step for {action} to a protocol."


def _goals(institution: Institution, role: Role) -> Iterator[Goal]:
    if role.share or role.least or not any(other.share for other in institution.roles.values()):
        yield from institution.needs.values()
        yield from (duty for duty in institution.duties.values() if role.among(duty.roles))


def _satisfiable(planner: Planner, role: Role, goal: Goal) -> bool:
    poorest, richest = ({good: ends[end] for good, ends in role.owns.items()} for end in (0, 1))
    return any(planner.plans(goal, have) for have in (richest, poorest, {}))


def usable_offers(
    offers: Offers, places: Mapping[str, Place], travel: Callable[[str, str], float]
) -> tuple[Offers, list[Diagnostic]]:
    """Drop the objects that no path joins to most others, and the stands that do not exist."""
    islands: list[list[str]] = []
    notes = []
    for name in offers:
        if not len(places[name].stands):
            reason = "There is nowhere to stand. Give it an empty as a child."
            notes.append(Diagnostic("left out", name, reason))
        elif island := next((each for each in islands if math.isfinite(travel(each[0], name))), None):
            island.append(name)
        else:
            islands.append([name])
    islands.sort(key=len, reverse=True)
    reason = "No path leads here. Clear a way to it."
    notes += [Diagnostic("left out", name, reason) for each in islands[1:] for name in each]
    usable: dict[str, list[Offer]] = {name: [] for each in islands[:1] for name in each}
    for name, kept in usable.items():
        count = len(places[name].stands)
        for offer in offers[name]:
            stands = tuple(stand for stand in offer.stands if stand < count)
            if stands != offer.stands:
                reason = f"{offer.action} names a stand that the object lacks."
                notes.append(Diagnostic("left out", name, reason))
            if stands or not offer.stands:
                kept.append(replace(offer, stands=stands))
    return usable, notes


def _can_gather(transition: Transition, roles: Sequence[Role]) -> bool:
    """Return whether these roles can fill the party. If not, an agent would wait for a partner all day."""
    seats = ({n: () for n, name in enumerate(transition.party) if name in role.lineage} for role in roles)
    tickets = [Ticket("", {}, each) for each in seats if each]
    return bool(tickets and Gate(transition, tickets).party_with(tickets[0]))


def _pastimes(steps: Sequence[Step], known: Collection[str]) -> dict[str, Duty]:
    """Make a duty of each action that only objects know and that brings no goods, or nobody would do it."""
    own = [step for step in steps if step.action and step.name not in known]
    gainful = {step.name for step in own if max(step.changes.values(), default=0) > 0}
    return {step.name: Duty(step.name, step.name) for step in own if step.name not in gainful}


def _fits(role: Role, agent: Agent) -> bool:
    return role.sex in ("", agent.sex) and role.ages[0] <= int(agent.age) <= role.ages[1]


def _deal_roles(roles: Mapping[str, Role], agents: Sequence[Agent], seed: int) -> list[Role]:
    """In a keyed order, each agent takes a role that lacks its least, or the one furthest below its share.

    An agent whom no role fits gets the first, which is as a rule the root of the others.
    """
    keys = keyed_random.labels("agent", (agent.id for agent in agents))
    draws = keyed_random.uniform(keys, keyed_random.label(seed, "role"))
    counts: Counter[str] = Counter()
    dealt = [next(iter(roles.values()))] * len(agents)
    for index in np.argsort(draws, kind="stable").tolist():
        vacant = [r for r in roles.values() if counts[r.name] < r.most and _fits(r, agents[index])]
        owed = [role for role in vacant if counts[role.name] < role.least]
        shared = sorted((r for r in vacant if r.share), key=lambda r: (counts[r.name] + 0.5) / r.share)
        dealt[index] = (*owed, *shared, dealt[index])[0]
        counts[dealt[index].name] += 1
    return dealt


def found_village(
    institution: Institution, offers: Offers, stands: Stands, agents: Sequence[Agent], seed: int, hour: float
) -> tuple[list[Villager], list[Diagnostic]]:
    known, institution = institution.actions, with_offered(institution, offers)
    roles, names = _deal_roles(institution.roles, agents, seed), list(offers) or [""]
    vain = [each for each in institution.transitions if each.party and not _can_gather(each, roles)]
    transitions = tuple(each for each in institution.transitions if each not in vain)
    steps = steps_of(institution, offers)
    duties = {**_pastimes(steps, known), **institution.duties}
    institution = replace(institution, transitions=transitions, duties=duties)
    planners = {name: Planner(institution, role, steps) for name, role in institution.roles.items()}
    commons = Commons(institution, planners, stands, len(agents), hour)
    minds = []
    for agent, role in zip(agents, roles, strict=True):
        person = Person(agent, role, commons, seed)
        person.place = names[int(person.draw() * len(names))]
        minds.append(Villager(person))
    scenes = dict.fromkeys(scene for each in vain for scene in each.targets)
    reasons = [(scene, "Too few have the roles for a party to this scene.") for scene in scenes]
    left = [a.name for a, r in zip(agents, roles, strict=True) if not (_fits(r, a) and (r.share or r.least))]
    if left and len(institution.roles) > 1:
        reasons.append((listing(left), f"No role is vacant, so each is a {next(iter(institution.roles))}."))
    dealt = Counter(role.name for role in roles)
    unfilled = (name for name, role in institution.roles.items() if dealt[name] < role.least)
    reasons += [(name, "Too few are of the sex and age for this role.") for name in unfilled]
    return minds, [Diagnostic("note", *reason) for reason in reasons]
