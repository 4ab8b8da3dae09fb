"""Measuring a village: an audit of its events against its institution, and the paper's two experiments."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise

import numpy as np

from genetic_addon.genetics import Breeding, GeneSet, Individual, Mutation, Population, breed_litter, founder
from genetic_addon.genetics.genes import temperament_genes
from genetic_addon.jobs.simulate.village import Village
from genetic_addon.life.record import Event
from genetic_addon.life.village.drives import DIRE
from genetic_addon.life.village.institution import Institution, Role
from genetic_addon.life.village.personality import TRAITS, utility

Lives = Sequence[Sequence[Event]]
WAYS = ("beg", "work", "search", "steal")
LONGEST_PAUSE = 3600
# The paper gives its parents only as pictures. These follow its words, in the order O, C, E, A, N.
DIVERSE = {"mother": (-0.3, 0.6, -0.8, 0.7, 0.5), "father": (0.4, -0.7, 0.9, -0.9, 0.7), "mutation": 0.05}
SIMILAR = {"mother": (0.0, 0.1, -0.1, 0.1, 0.0), "father": (0.0, -0.1, 0.2, -0.1, 0.1), "mutation": 0.25}


def preference(institution: Institution, genes: Mapping[str, float]) -> str:
    return max(WAYS, key=lambda way: utility(genes, institution.manners[way].facets))


def litter(setup: Mapping, seed: int) -> tuple[list[Individual], list[Individual]]:
    """The mother and the father, and their 100 children."""
    genes = GeneSet(temperament_genes())
    parents = [
        founder(genes, name, sex, dict(zip(TRAITS, setup[name], strict=True)))
        for name, sex in (("mother", "female"), ("father", "male"))
    ]
    settings = Breeding(model="fuzzy", father_share=0.3, mutation=Mutation(setup["mutation"], "outside"))
    ids = [parent.id for parent in parents]
    family = breed_litter(Population.of(genes, parents), ids, settings, count=100, seed=seed)
    return parents, [family[id] for id in family.characters]


def experiment(institution: Institution, setup: Mapping, seed: int) -> tuple[str, str, Counter[str]]:
    """What the mother, the father and their 100 children prefer, by personality alone."""
    parents, children = litter(setup, seed)
    mother, father = (preference(institution, parent.genes) for parent in parents)
    return mother, father, Counter(preference(institution, child.genes) for child in children)


def ways_used(institution: Institution, events: Sequence[Event]) -> list[str]:
    """For each plan against hunger, the way in which one really set about it, if it was one of the four."""
    plans: list[tuple[str, list[str]]] = []
    for event in events:
        if event.action == "plan":
            plans.append((event.details["goal"], []))
        elif "seconds" in event.details and (manner := institution.actions[event.action].manner) in WAYS:
            plans[-1][1].append(manner)
    return [ways[0] for goal, ways in plans if goal == "hunger" and ways]


def holdings(village: Village) -> list[dict[str, int]]:
    """Each one's goods, and then the store's."""
    people = [mind.person for mind in village.minds]
    return [dict(goods) for goods in (*(person.goods for person in people), people[0].commons.store)]


def worst_needs(village: Village) -> dict[str, float]:
    worst: dict[str, float] = {}
    for entry in (entry for mind in village.minds for entry in mind.notebook.entries()):
        worst = {name: max(level, worst.get(name, 0)) for name, level in entry.needs.items()}
    return worst


def breaches(
    village: Village, before: Sequence[Mapping[str, int]], lives: Lives, seconds: float
) -> list[str]:
    """All that should never happen, found by replaying the events. `before` is `holdings` at the start."""
    institution = village.minds[0].person.commons.institution
    found = [f"{need} reached {level:.1f}" for need, level in worst_needs(village).items() if level >= DIRE]
    for mind, events in zip(village.minds, lives, strict=True):
        person = mind.person
        problems = (*_misconduct(institution, person.role, events), *_pauses(events, seconds))
        found += [f"{person.agent.name}, {person.role.name}: {problem}" for problem in problems]
    return [*found, *_bookkeeping(institution, before, holdings(village), lives), *_crowding(lives)]


def _misconduct(institution: Institution, role: Role, events: Sequence[Event]) -> Iterator[str]:
    def open_to(roles: Sequence[str]) -> bool:
        return not roles or bool(set(roles) & set(role.lineage))

    scene = institution.scenes[institution.start]
    state, part = scene.start, 0
    for event in events:
        details = event.details
        if event.action == "enter":
            if state not in scene.final:
                yield f"left {scene.name} in the state {state}"
            for here, there in pairwise([scene.name, *details["through"], details["scene"]]):
                ways = [t for t in institution.transitions if here in t.sources and there in t.targets]
                if not (any(open_to(t.roles) for t in ways) and open_to(institution.scenes[there].roles)):
                    yield f"went from {here} to {there}"
            scene = institution.scenes[details["scene"]]
            state, part = scene.start, scene.parts.index(details.get("part", scene.parts[0]))
            if len(details.get("with", ())) != len(scene.parts) - 1:
                yield f"entered {scene.name} without a party"
        elif "state" in details:
            arcs = [arc for arc in scene.protocol if (arc.source, arc.target) == (state, details["state"])]
            if event.action == "time-out":
                allowed = any(arc.after for arc in arcs)
            elif event.action == "hear":
                allowed = any(details["message"] in arc.actions for arc in arcs)
            else:
                allowed = any(arc.actions[part] == event.action and open_to(arc.roles) for arc in arcs)
            if not allowed or details["scene"] != scene.name:
                yield f"{event.action} in the state {state} of {scene.name}"
            state = details["state"]


def _actions(events: Sequence[Event]) -> list[Event]:
    return [event for event in events if "seconds" in event.details]


def _pauses(events: Sequence[Event], seconds: float) -> Iterator[str]:
    actions = _actions(events)
    ends = [0.0, *(event.time + event.details["seconds"] for event in actions)]
    for end, start in zip(ends, [*(event.time for event in actions), seconds], strict=True):
        if start - end > LONGEST_PAUSE:
            yield f"did nothing from {end:.0f} s to {start:.0f} s"


def _bookkeeping(
    institution: Institution,
    before: Sequence[Mapping[str, int]],
    after: Sequence[Mapping[str, int]],
    lives: Lives,
) -> Iterator[str]:
    """Goods are made only as the institution says, and what one gains by trade another loses."""
    store = Counter(before[-1])
    for index, events in enumerate(lives):
        goods = Counter(before[index])
        for event in events:
            made, moved = event.details.get("made", {}), event.details.get("moved", {})
            if made:
                effects = institution.actions[event.action].then
                if made != {e.name: e.amount for e in effects if e.verb == "add" and e.name in store}:
                    yield f"{event.action} made {made}"
            goods.update(made)
            goods.update(moved)
            store.subtract(moved)
            if (made or moved) and min(goods.values()) < 0:
                yield f"{event.action} used what agent {index} did not have"
        if dict(goods) != after[index]:
            yield f"agent {index} owns {after[index]}, but its events give {dict(goods)}"
    if dict(store) != after[-1] or min(store.values(), default=0) < 0:
        yield f"the store holds {after[-1]}, but the events give {dict(store)}"


def _crowding(lives: Lives) -> Iterator[str]:
    uses = defaultdict(list)
    for event in (event for events in lives for event in events if "stand" in event.details):
        uses[event.details["place"], event.details["stand"]].append((event.time, event.details["seconds"]))
    for stand, spans in uses.items():
        if any(start + seconds > later + 0.01 for (start, seconds), (later, _) in pairwise(sorted(spans))):
            yield f"two use {stand} at once"


def busiest_meal(lives: Lives) -> float:
    """The largest share of the village that begins a meal within one hour."""
    times = np.sort([event.time for events in lives for event in events if event.action == "Eat"])
    return float((np.searchsorted(times, times + 3600) - np.arange(len(times))).max(initial=0) / len(lives))


def night_share(lives: Lives, first_hour: float) -> float:
    """Of all sleep and naps, the share between 20:00 and 07:00."""
    rests = [event for events in lives for event in events if event.action in ("Sleep", "Nap")]
    minutes = np.concatenate([e.time + np.arange(0, e.details["seconds"], 60) for e in rests])
    hours = (first_hour + minutes / 3600) % 24
    return float(((hours >= 20) | (hours < 7)).mean())
