"""Checking an institution against a set before the run, and giving each agent its mind."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace

from ...errors import GeneticError, suggestion
from ...notes import Note, listing
from ..record import Agent
from ..scenery import Place
from .commons import Commons
from .institution import Flaw, Institution, Need, Offer, Role
from .language import check_names, conditions, effects
from .mind import Villager
from .person import Person
from .planning import LONGEST_PLAN, MOST_NODES, Goal, Planner
from .repertoire import Offers, steps_of, with_offered
from .roles import deal, fits
from .stands import Stands


def check_offer(institution: Institution, offer: Offer) -> None:
    check_names((*conditions(offer.when), *effects(offer.then)), institution.goods, institution.needs)
    if offer.action in institution.actions:
        return
    mistyped = any(_letters(name) == _letters(offer.action) for name in institution.actions)
    if mistyped or not any(scene.open for scene in institution.scenes.values()):
        raise GeneticError(
            f"The institution has no action '{offer.action}'. "
            + suggestion(offer.action, institution.actions)
        )


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def check_goals(institution: Institution, offers: Offers) -> list[Note]:
    """A goal that nothing could satisfy is a flaw. One that fails only for want of objects is a note."""
    offered = {offer.action for each in offers.values() for offer in each}
    notes = [
        Note("note", name, "The institution lacks this action, so it is open to all. Check its spelling.")
        for name in sorted(offered - set(institution.actions))
    ]
    institution = with_offered(institution, offers)
    used = {name for scene in institution.scenes.values() for arc in scene.protocol for name in arc.actions}
    for name, action in institution.actions.items():
        if name in used and name not in offered and not action.anywhere:
            notes.append(Note("left out", name, "No object offers this action."))
        elif name in offered and name not in used:
            notes.append(Note("left out", name, "No protocol has a step for this action."))
    real, imagined = steps_of(institution, offers), steps_of(institution, offers, imagined=True)
    for role in institution.roles.values():
        planner, hopeful = Planner(institution, role, real), Planner(institution, role, imagined)
        for goal in _goals(institution, role):
            if _satisfiable(planner, role, goal):
                continue
            if not _satisfiable(hopeful, role, goal):
                raise Flaw(
                    f"Nothing satisfies the goal '{goal.name}' for the role '{role.name}', within "
                    f"{LONGEST_PLAN} steps and {MOST_NODES:,} tries. Open actions that do so to this role.",
                    *("needs" if isinstance(goal, Need) else "duties", goal.name),
                )
            if isinstance(goal, Need):
                notes.append(Note("warning", role.name, f"No object on this set helps with {goal.name}."))
    return notes


def _goals(institution: Institution, role: Role) -> Iterator[Goal]:
    if role.share or role.least or not any(other.share for other in institution.roles.values()):
        yield from institution.needs.values()
        yield from (duty for duty in institution.duties.values() if role.among(duty.roles))


def _satisfiable(planner: Planner, role: Role, goal: Goal) -> bool:
    poorest, richest = ({good: ends[end] for good, ends in role.owns.items()} for end in (0, 1))
    return any(planner.plans(goal, have) for have in (richest, poorest, {}))


def usable_offers(
    offers: Offers, places: Mapping[str, Place], travel: Callable[[str, str], float]
) -> tuple[Offers, list[Note]]:
    """Without the objects that lie apart from most others, and the stands that do not exist."""
    islands: list[list[str]] = []
    notes = []
    for name in offers:
        if not len(places[name].stands):
            notes.append(Note("left out", name, "There is nowhere to stand. Give it an empty as a child."))
        elif island := next((each for each in islands if math.isfinite(travel(each[0], name))), None):
            island.append(name)
        else:
            islands.append([name])
    islands.sort(key=len, reverse=True)
    notes += [
        Note("left out", n, "No path leads here. Clear a way to it.") for each in islands[1:] for n in each
    ]
    usable: dict[str, list[Offer]] = {name: [] for each in islands[:1] for name in each}
    for name, kept in usable.items():
        count = len(places[name].stands)
        for offer in offers[name]:
            stands = tuple(stand for stand in offer.stands if stand < count)
            if stands != offer.stands:
                notes.append(Note("left out", name, f"{offer.action} names a stand that the object lacks."))
            if stands or not offer.stands:
                kept.append(replace(offer, stands=stands))
    return usable, notes


def found(
    institution: Institution, offers: Offers, stands: Stands, agents: Sequence[Agent], seed: int, hour: float
) -> tuple[list[Villager], list[Note]]:
    institution = with_offered(institution, offers)
    steps = steps_of(institution, offers)
    planners = {name: Planner(institution, role, steps) for name, role in institution.roles.items()}
    commons = Commons(institution, planners, stands, len(agents), hour)
    roles, names = deal(institution.roles, agents, seed), list(offers) or [""]
    minds = []
    for agent, role in zip(agents, roles, strict=True):
        person = Person(agent, role, commons, seed)
        person.place = names[int(person.draw() * len(names))]
        minds.append(Villager(person))
    notes = []
    if left := [
        a.name for a, r in zip(agents, roles, strict=True) if not (fits(r, a) and (r.share or r.least))
    ]:
        notes.append(
            Note("note", listing(left), f"No role is vacant, so each is a {next(iter(institution.roles))}.")
        )
    dealt = [role.name for role in roles]
    notes += [
        Note("note", name, "Too few are of the sex and age for this role.")
        for name, role in institution.roles.items()
        if dealt.count(name) < role.least
    ]
    return minds, notes
