"""Breeding by hand: a litter, a sibling, parents for someone who has none, and a family tree.

Each function returns the population with the newcomers in its last rows.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...diagnostics import GeneticError
from ...math3d.arrays import Floats
from ..bodies import check_shown, in_own_body, sexes_shown
from ..columns import NOBODY
from ..genes import BODY, OF_AGE, SEXES, Sex
from ..individual import OLDEST, with_genes
from ..inheritance.reproduction import Reproduction
from ..keyed_random import as_ids, evenly, label, labels, mix, numbered, uniform
from ..names import name_rows
from ..pedigree import lineage
from ..population import MOST_PARENTS, Individual, Population
from ..settings import Breeding
from .crowds import check_count
from .founders import with_drawn

MOST_IN_A_LITTER = 1_000_000
MOST_IN_A_FAMILY = 1000
_LITTER_AGE = 25.0
_YOUNGEST_IN_A_PORTRAIT = 5.0


@dataclass(frozen=True)
class Family:
    population: Population
    members: tuple[Individual, ...]
    """The members by generation, the first couple first, each at its age in the family portrait.

    A founder's own record in the population keeps the age that its model shows. Those of a sex that the
    species has no body for are left out.
    """


def breed_litter(
    population: Population,
    parents: Sequence[str],
    settings: Breeding,
    *,
    count: int,
    seed: int,
    first: int = 0,
    sex: Sex | None = None,
    age: float | None = None,
) -> Population:
    """Add `count` children of these parents, numbered from `first` and skipping any already here.

    They are young adults, so that they can be compared and bred from, and younger than any parent
    who is not a founder.
    """
    check_count("number of children", count, MOST_IN_A_LITTER)
    if sex is not None and sex not in SEXES:
        raise GeneticError(f"There is no sex {sex!r}. Give female or male.")
    if age is not None and not 0 <= age <= OLDEST:
        raise GeneticError(f"The age is {age}. Give years, 0 or more.")
    check_shown(population.genes, sex, _LITTER_AGE if age is None else age)
    rows = [population.row(id) for id in parents]
    columns = population.columns
    limits = [
        float(columns.ages[row]) for row in rows if columns.generations[row] and not columns.absent[row]
    ]
    oldest = min((limit - min(1, limit / 2) for limit in limits), default=OLDEST)
    if not set(sexes_shown(population.genes, minor=True)) & set([sex] if sex else SEXES):
        oldest = max(oldest, OF_AGE)
    ages = np.full(count, min(_LITTER_AGE if age is None else age, oldest))
    return _with_children(population, rows, settings, ages, seed, first, sex)


def make_sibling(population: Population, id: str, settings: Breeding, *, seed: int) -> Population:
    """Add a sibling of about the same age. Someone with no parents is first given some."""
    if len(population.parents(id)) < 2:
        population = make_parents(population, id, settings, seed=seed)
    gap = int(label("sibling", seed, id, len(population.siblings(id)))) % 7 - 3
    age = min(max(population.by_id(id).age + (gap or 4), _youngest(population, 1)), OLDEST)
    return breed_litter(population, population.parents(id), settings, count=1, seed=seed, age=age)


def make_parents(population: Population, id: str, settings: Breeding, *, seed: int) -> Population:
    """Add a mother and a father, as founders, who could have had this child. The child is unchanged.

    Each shows about half of its features, and carries the child's passive allele of the rest.
    """
    row, layout, child = population.row(id), population.layout, population.by_id(id)
    if child.parents:
        raise GeneticError(f"{child.name} already has parents. Choose someone who has none.")
    key = label("parents", seed, id)
    larger = with_drawn(population, settings, key, child.group, [False, True], [row])
    columns = larger.columns.with_room(layout, 0)
    pair = np.arange(len(population), len(larger))
    order = np.argsort(uniform(labels("lead", layout.features), key), kind="stable")
    leads = np.append(np.argsort(order) % 2, NOBODY)
    lead = leads[layout.feature_of[layout.gene_of]]
    own_active, own_passive = columns.active[row], columns.passive[row]
    for slot, parent in enumerate(pair.tolist()):
        drawn = columns.shown(layout, [parent])[0]
        shows, carries = lead == slot, lead == 1 - slot
        given = np.where(shows, own_active, own_passive)
        # The other allele of a blended gene puts the parent halfway between the child and a stranger.
        partner = (drawn.astype(np.int64) + columns.shown(layout, [row])[0]) - given
        partner = np.where(layout.real, partner, np.clip(partner, 0, layout.high))
        active = np.where(shows | layout.blends, given, drawn)
        passive = np.where(layout.blends, partner, np.where(carries, given, drawn))
        # A founder's children lie between it and its mate, so both have the child's skin.
        skin, tone = layout.blends & ~layout.real, columns.shown(layout, [row])[0]
        active, passive = np.where(skin, tone, active), np.where(skin, tone, passive)
        if layout.body:
            own = in_own_body(layout, SEXES[slot], own_active, own_passive)[0][layout.columns[BODY]]
            active[layout.columns[BODY]] = passive[layout.columns[BODY]] = own
        tidy = layout.without_excess(layout.shown(active, passive)[None])[0]
        columns.active[parent], columns.passive[parent] = layout.show(active, passive, tidy)
    columns.parents[row, :2], columns.origins[row] = pair, pair[leads[:-1]]
    columns.ages[pair] = min(child.age + sum(settings.parent_ages) // 2, OLDEST)
    family = child.name.partition(" ")[2]
    if family:
        columns.names[pair] = [f"{name.partition(' ')[0]} {family}" for name in columns.names[pair]]
    return Population(population.genes, columns)


def breed_family(
    population: Population,
    settings: Breeding,
    *,
    generations: int = 3,
    children: int = 2,
    seed: int = 0,
    couple: Sequence[str] = (),
) -> Family:
    """Breed a couple, their children with their spouses, and so on. `generations` counts the couple too.

    The couple and the spouses are founders, unrelated to the family, and are drawn where none is left.
    """
    check_count("number of generations", generations, 8)
    check_count("number of children", children, MOST_IN_A_FAMILY)
    if 2 * sum(children**level for level in range(generations)) > MOST_IN_A_FAMILY:
        raise GeneticError(f"That family would have over {MOST_IN_A_FAMILY:,} members. Ask for fewer.")
    if len(couple) > 2:
        raise GeneticError(f"A family starts from a couple, not from {len(couple)}. Choose two.")
    tree = _FamilyTree(population, settings, seed)
    spacing = min(3.0, 9 / max(children - 1, 1))
    span = spacing * (children - 1)
    # Each is born when the parents are at least 24, and the youngest of all is a small child.
    gap = max(24.0, settings.parent_ages[0] + 2)
    first = population.row(couple[0]) if couple else tree.outsider(False, None)
    male = bool(tree.population.columns.male[first])
    youngest = _youngest(population, _YOUNGEST_IN_A_PORTRAIT)
    tree.join(first, youngest + (generations - 1) * (gap + span) + 25 * (generations == 1))
    second = population.row(couple[1]) if len(couple) == 2 else tree.outsider(not male, first)
    tree.join(second, tree.ages[first] + (-1 if male else 2))
    couples = [(first, second)]
    for level in range(1, generations):
        parents, couples = couples, []
        for pair in parents:
            ages = np.rint(tree.ages[pair[0]] - gap - spacing * np.arange(children))
            start = len(tree.population)
            # The first couple's family name goes down through daughters too, so that the tree has one name.
            after = pair[0] if level > 1 else None
            tree.population = _with_children(
                tree.population, list(pair), settings, ages, seed, 0, None, after
            )
            for child, age in enumerate(ages.tolist(), start):
                tree.join(child, age)
                if level < generations - 1:
                    male = bool(tree.population.columns.male[child])
                    spouse = tree.outsider(not male, child)
                    tree.join(spouse, age + (-1 if male else 2))
                    couples.append((child, spouse))
    everyone = [replace(tree.population[row], age=age) for row, age in tree.ages.items()]
    members = [one for one in everyone if one.sex in sexes_shown(population.genes)]
    return Family(tree.population, tuple(with_genes(member, population.genes, {}) for member in members))


def _youngest(population: Population, wanted: float) -> float:
    """The age that is wanted, or the least that the species can show."""
    return wanted if sexes_shown(population.genes, minor=True) else max(wanted, OF_AGE)


class _FamilyTree:
    def __init__(self, population: Population, settings: Breeding, seed: int) -> None:
        self.population, self._settings, self._seed = population, settings, seed
        self.ages: dict[int, float] = {}
        founders = np.array(population.founders, np.intp)
        draws = uniform(labels("id", population.columns.ids[founders]), label("family", seed))
        self._founders: list[int] = founders[np.argsort(draws, kind="stable")].tolist()
        self._kin: set[int] = set()

    def join(self, row: int, age: float) -> None:
        self.ages[row] = age
        self._kin |= lineage(self.population.columns.parents, row, 2)

    def outsider(self, male: bool, partner: int | None) -> int:
        columns = self.population.columns
        for row in self._founders:
            if columns.male[row] == male and self._kin.isdisjoint(lineage(columns.parents, row, 2)):
                return row
        groups = self._settings.groups
        group = columns.groups[partner] if partner is not None else groups[0].name if groups else ""
        key = label("spouse", self._seed, len(self.ages))
        self.population = with_drawn(self.population, self._settings, key, group, [male], self._founders)
        return len(self.population) - 1


def _with_children(
    population: Population,
    parents: list[int],
    settings: Breeding,
    ages: Floats,
    seed: int,
    first: int,
    sex: Sex | None,
    named_after: int | None = None,
) -> Population:
    if not 2 <= len(set(parents)) == len(parents) <= MOST_PARENTS:
        raise GeneticError(
            f"A child needs 2 to {MOST_PARENTS} different parents. Choose a mother and a father."
        )
    if first < 0:
        raise GeneticError(f"The first child's number is {first}. Give 0 or more.")
    reproduction = Reproduction(population, settings)
    count, start = len(ages), len(population)
    columns = population.columns.with_room(population.layout, count, len(parents))
    if columns.male[parents[0]] and not columns.male[parents[1]]:
        parents = [parents[1], parents[0], *parents[2:]]
    key = label("litter", seed, *columns.ids[parents])
    candidates = np.arange(first, first + count + len(population.children(columns.ids[parents[0]])))
    keys = mix(numbered(key, candidates), label("child"))
    new = np.flatnonzero([id not in population for id in as_ids(keys)])[:count]
    numbers, keys, rows = candidates[new], keys[new], np.arange(start, start + count)
    columns.ids[rows], columns.ages[rows] = as_ids(keys), ages
    columns.parents[rows, : len(parents)] = parents
    columns.generations[rows] = columns.generations[parents].max() + 1
    sons = evenly(key, int(numbers[-1]) + 1, 0)[numbers] < settings.male_share
    columns.male[rows] = sons if sex is None else sex == "male"
    for minor in (False, True):
        if len(shown := sexes_shown(population.genes, minor=minor)) == 1:
            columns.male[rows[(ages < OF_AGE) == minor]] = shown == ("male",)
    columns.groups[rows] = columns.groups[parents][(uniform(keys, label("group")) * 2).astype(np.intp)]
    reproduction.breed(columns, start, keys, mix(numbered(key, numbers - numbers % 2), label("child")))
    name_rows(columns, rows, settings, key, named_after)
    return Population(population.genes, columns)
