"""Checking an institution against a set before the run, and giving each agent its mind."""

from __future__ import annotations

import math
from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import replace
from difflib import get_close_matches

from ...diagnostics import Diagnostic, GeneticError
from ...wording import listing, suggestion
from ..record import Agent
from ..scenery import Place
from .commons import Commons
from .institution import Duty, Flaw, Institution, Need, Offer, Role, Transition
from .language import check_names, conditions, effects
from .meetings import Gate, Ticket
from .mind import Villager
from .person import Person
from .planning import LONGEST_PLAN, MOST_NODES, Goal, Planner, serves
from .repertoire import Offers, Step, steps_of, with_offered
from .roles import deal, fits
from .stands import Stands

_ALIKE = 0.8


def check_offer(institution: Institution, offer: Offer) -> None:
    """An unknown action passes unless it looks mistyped: the set may be meant for another institution."""
    if offer.action not in institution.actions:
        known = list(map(_letters, institution.actions))
        if get_close_matches(_letters(offer.action), known, cutoff=1 if institution.open else _ALIKE):
            raise GeneticError(
                f"The institution has no action '{offer.action}'. "
                + suggestion(offer.action, institution.actions)
            )
    if institution.takes(offer.action):
        check_names((*conditions(offer.when), *effects(offer.then)), institution.goods, institution.needs)


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def check_goals(institution: Institution, offers: Offers) -> list[Diagnostic]:
    """A goal that nothing could satisfy is a flaw. One that fails only for want of objects is a note."""
    offered = {offer.action for each in offers.values() for offer in each}
    notes = [
        Diagnostic(
            "note", name, "The institution lacks this action, so it is open to all. Check its spelling."
        )
        for name in sorted(offered - set(institution.actions))
    ]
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
                raise Flaw(
                    f"Nothing satisfies the goal '{goal.name}' for the role '{role.name}'"
                    + _lack(goal, hopeful, imagined),
                    *("needs" if isinstance(goal, Need) else "duties", goal.name),
                )
            if isinstance(goal, Need):
                notes.append(
                    Diagnostic("warning", role.name, f"No object on this set helps with {goal.name}.")
                )
    return notes


def _lack(goal: Goal, planner: Planner, steps: Sequence[Step]) -> str:
    """Why a goal has no plan, and the remedy."""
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
    """Without the objects that lie apart from most others, and the stands that do not exist."""
    islands: list[list[str]] = []
    notes = []
    for name in offers:
        if not len(places[name].stands):
            notes.append(
                Diagnostic("left out", name, "There is nowhere to stand. Give it an empty as a child.")
            )
        elif island := next((each for each in islands if math.isfinite(travel(each[0], name))), None):
            island.append(name)
        else:
            islands.append([name])
    islands.sort(key=len, reverse=True)
    notes += [
        Diagnostic("left out", n, "No path leads here. Clear a way to it.")
        for each in islands[1:]
        for n in each
    ]
    usable: dict[str, list[Offer]] = {name: [] for each in islands[:1] for name in each}
    for name, kept in usable.items():
        count = len(places[name].stands)
        for offer in offers[name]:
            stands = tuple(stand for stand in offer.stands if stand < count)
            if stands != offer.stands:
                notes.append(
                    Diagnostic("left out", name, f"{offer.action} names a stand that the object lacks.")
                )
            if stands or not offer.stands:
                kept.append(replace(offer, stands=stands))
    return usable, notes


def _can_gather(transition: Transition, roles: Sequence[Role]) -> bool:
    """Or else one who tried would spend the day waiting for a partner who does not exist."""
    seats = ({n: () for n, name in enumerate(transition.party) if name in role.lineage} for role in roles)
    tickets = [Ticket("", {}, each) for each in seats if each]
    return bool(tickets and Gate(transition, tickets).party_with(tickets[0]))


def _pastimes(steps: Sequence[Step], known: Collection[str]) -> dict[str, Duty]:
    """No duty can name an object's own action. One that brings no goods would seldom be done, or never."""
    own = [step for step in steps if step.action and step.name not in known]
    gainful = {step.name for step in own if max(step.changes.values(), default=0) > 0}
    return {step.name: Duty(step.name, step.name) for step in own if step.name not in gainful}


def found(
    institution: Institution, offers: Offers, stands: Stands, agents: Sequence[Agent], seed: int, hour: float
) -> tuple[list[Villager], list[Diagnostic]]:
    known, institution = institution.actions, with_offered(institution, offers)
    roles, names = deal(institution.roles, agents, seed), list(offers) or [""]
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
    notes = [
        Diagnostic("note", scene, "Too few have the roles for a party to this scene.") for scene in scenes
    ]
    left = [a.name for a, r in zip(agents, roles, strict=True) if not (fits(r, a) and (r.share or r.least))]
    if left and len(institution.roles) > 1:
        notes.append(
            Diagnostic(
                "note", listing(left), f"No role is vacant, so each is a {next(iter(institution.roles))}."
            )
        )
    dealt = [role.name for role in roles]
    notes += [
        Diagnostic("note", name, "Too few are of the sex and age for this role.")
        for name, role in institution.roles.items()
        if dealt.count(name) < role.least
    ]
    return minds, notes
