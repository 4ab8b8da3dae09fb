"""Breeding a whole population.

The crowd is the last three generations at most; earlier ones are absent ancestors. Each generation is
bred in villages of a fixed size, whose members marry among themselves, and the crowd takes them in a
fixed order in which parents come first. So a larger count only adds characters.
"""

from __future__ import annotations

import math
from collections import deque
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, Ints
from ...wording import listing
from ..bodies import check_shown, sexes_shown, suits
from ..columns import Columns
from ..conform import check_same_species
from ..genes import BODY, OF_AGE, SEXES, GeneSet
from ..inheritance.reproduction import Reproduction
from ..keyed_random import Keys, as_ids, evenly, label, labels, mix, numbered, pick, uniform
from ..layout import GenomeLayout
from ..memory import available_memory
from ..names import name_rows
from ..pedigree import with_ancestors
from ..population import Individual, Population
from ..settings import Breeding
from . import ages
from .founders import with_enough_founders, with_measured_pairs
from .groups import group_shares
from .mating import alike_in_skin, all_couples, assign_births, matched_couples

MOST_CHARACTERS = 10_000_000
MOST_GENERATIONS = 1000
_MOST_ALLELES = 2_000_000_000
_ROW_BYTES = 300
"""What breeding takes for an individual beside its alleles and origins, as measured at the peak."""


def breed_population(
    genes: GeneSet,
    registered: Sequence[Individual] | Population,
    settings: Breeding,
    *,
    count: int,
    seed: int,
    generations: int = 1,
    spare: int = 0,
) -> Population:
    """`count` characters, with the founders and ancestors that they descend from.

    With no registered parents, founders are drawn. `spare` is the bytes of memory that the caller will
    need for each individual; a population that would not fit is refused before it is bred.
    """
    check_count("count", count, MOST_CHARACTERS)
    check_count("number of generations", generations, MOST_GENERATIONS)
    check_shown(genes, None, settings.ages[1])
    if not sexes_shown(genes, minor=True):
        settings = replace(settings, ages=_of_age(settings))
    shown = sexes_shown(genes)
    start, pool = _parents(genes, registered, settings, seed)
    shares = group_shares(settings, start.columns.groups[pool].tolist())
    with_minors = _groups_with_minors(settings, shares)
    if not with_minors:
        settings = replace(settings, ages=_of_age(settings))
    living = ages.living_generations(settings, generations)
    village = settings.generation_size
    villages = math.ceil(count / (village * (living if shown == SEXES else 1)))
    sizes = [village] * (generations - living) + ([count] if living == 1 else [villages * village] * living)
    if sum(sizes) * start.layout.width > _MOST_ALLELES:
        raise GeneticError(f"{sum(sizes):,} genomes of {len(genes)} genes need over 16 GB. Breed fewer.")
    need = sum(sizes) * (8 * start.layout.width + 4 * len(start.layout.features) + _ROW_BYTES + spare)
    if need > (available := available_memory()):
        raise GeneticError(
            f"{sum(sizes):,} genomes of {len(genes)} genes need about {need / 1e9:,.1f} GB of memory, and "
            f"{available / 1e9:,.1f} GB is available. Lower the count or the number of generations."
        )

    reproduction = Reproduction(start, settings)
    columns = start.columns.with_room(start.layout, sum(sizes), settings.parents)
    keys = np.concatenate([labels("id", start.columns.ids), np.zeros(sum(sizes), np.uint64)])
    first = len(start)
    for number, size in enumerate(sizes):
        rows = np.arange(first, first + size)
        key = label("generation", seed, number)
        below = generations - 1 - number
        has_living_parents = below < living - 1
        pools = np.split(pool, villages) if has_living_parents else [pool]
        for part, (mates, births) in enumerate(zip(pools, np.split(rows, len(pools)), strict=True)):
            own = key ^ label("village", part)
            couples = (matched_couples if number else all_couples)(columns, mates, settings, own)
            couples = couples if number else alike_in_skin(start.layout, columns, couples)
            parents, groups = assign_births(columns, couples, len(births), shares, settings.mixing, own)
            columns.parents[births, : settings.parents], columns.groups[births] = parents, groups
        parents = columns.parents[rows, : settings.parents]
        keys[rows] = numbered(key, np.arange(size))
        for parent in parents.T:
            keys[rows] = mix(keys[rows], keys[parent])
        columns.ids[rows] = as_ids(keys[rows])
        columns.generations[rows] = columns.generations[parents].max(axis=1) + 1
        columns.male[rows] = evenly(key ^ label("sex"), size, 0) < settings.male_share
        columns.absent[rows] = below >= living
        if shown != SEXES and below:  # The other sex is needed as mates, who have no body.
            columns.absent[rows] |= columns.male[rows] != (shown == ("male",))
        elif shown != SEXES:
            columns.male[rows] = shown == ("male",)
        columns.ages[rows] = _ages(settings, columns.ages[parents], below, living, key)
        if not below:
            _cast_minors(start.layout, columns, rows, settings, keys[rows], free=living == 1)
        _keep_groups_adult(columns, rows, settings, with_minors, keys, free=living == 1)
        reproduction.breed(columns, first, keys[rows])
        pool, first = rows, first + size

    if living > 1:
        eldest = len(columns) - living * villages * village
        crowd = _in_families(columns, eldest, living, villages, village)
        crowd = crowd[: np.flatnonzero(~columns.absent[crowd])[count - 1] + 1]
        columns.keep(np.concatenate([np.arange(eldest), crowd]))
    name_rows(columns, np.arange(len(start), len(columns)), settings, label("names", seed))
    return Population(genes, columns)


def check_count(what: str, number: int, most: int) -> None:
    if not isinstance(number, int | np.integer) or not 1 <= number <= most:
        raise GeneticError(f"The {what} is {number}. Give a whole number from 1 to {most:,}.")


def _parents(
    genes: GeneSet, registered: Sequence[Individual] | Population, settings: Breeding, seed: int
) -> tuple[Population, Ints]:
    """The population of those who breed and their ancestors, and the rows of those who breed."""
    if isinstance(registered, Population):
        check_same_species(registered.genes, genes)
        given = registered.conformed(genes, seed)
    else:
        ids = {individual.id for individual in registered}
        known = [one if ids.issuperset(one.parents) else replace(one, parents=()) for one in registered]
        given = Population.of(genes, (replace(one, generation=0) for one in known))
    from_characters = settings.breed_from == "characters" and bool(given.characters)
    breeds = np.zeros(len(given), bool)
    breeds[list(given.characters if from_characters else given.founders)] = True
    kept = np.flatnonzero(with_ancestors(given.columns.parents, breeds))
    absent = given.columns.absent | (given.columns.generations > 0)
    start = Population(genes, replace(given.columns, absent=absent).keep(kept))
    if from_characters:
        return start, np.flatnonzero(breeds[kept])
    start = with_measured_pairs(with_enough_founders(start, settings, seed), settings)
    return start, np.array(start.founders)


def _ages(settings: Breeding, parents: Floats, below: int, living: int, key: np.uint64) -> Floats:
    """The ages of one generation, from (births, parents) ages. `below` counts the generations to come."""
    draws = evenly(key ^ label("age"), len(parents), 2)
    if below >= living:
        # The absent are remembered as adults, as founders are.
        return np.full(len(parents), 30.0)
    if living == 1:
        return ages.free_ages(settings, draws)
    if below == living - 1:
        return ages.eldest_ages(settings, below, draws)
    # Siblings are a fixed number of births apart, which in an even sequence could make them all twins.
    draws = uniform(numbered(key, np.arange(len(parents))), label("age"))
    return ages.children_ages(settings, parents.min(axis=1), below, draws)


def _of_age(settings: Breeding) -> tuple[float, float]:
    return max(settings.ages[0], OF_AGE), settings.ages[1]


def _groups_with_minors(settings: Breeding, shares: dict[str, float]) -> dict[str, float]:
    """The shares of the groups that a child in the crowd may belong to."""
    present = {name: share for name, share in shares.items() if share}
    found = {name: share for name, share in present.items() if not settings.group(name).adults_only}
    if not found and settings.ages[1] < OF_AGE:
        raise GeneticError(
            f"Only adults belong to {listing(list(present))}, and the oldest in the crowd is "
            f"{settings.ages[1]:g}. Raise that age, or let the group have children."
        )
    return found


def _keep_groups_adult(
    columns: Columns, rows: Ints, settings: Breeding, with_minors: dict[str, float], keys: Keys, *, free: bool
) -> None:
    """Where a minor is planned in a group of adults, plan an adult if ages are `free`, or else a child of
    another group. `keys` are those of all rows, and change with the plan."""
    closed = [group.name for group in settings.groups if group.adults_only]
    rows = rows[np.isin(columns.groups[rows], closed) & (columns.ages[rows] < OF_AGE)]
    if not len(rows):
        return
    # This is another person than the child, whom an earlier crowd of the same seed may hold.
    keys[rows] = mix(keys[rows], label("adults only"))
    columns.ids[rows], draws = as_ids(keys[rows]), uniform(keys[rows], label("instead"))
    if not with_minors or (free and settings.ages[1] >= OF_AGE):
        columns.ages[rows] = ages.free_ages(replace(settings, ages=_of_age(settings)), draws)
    else:
        chosen = pick(np.array(list(with_minors.values())), draws)
        columns.groups[rows] = np.array(list(with_minors), object)[chosen]


def _cast_minors(
    layout: GenomeLayout, columns: Columns, rows: Ints, settings: Breeding, keys: Keys, *, free: bool
) -> None:
    """Where the parents have no body for a child of its sex, plan an adult if ages are `free`, or else a
    child of the other sex."""
    if layout.body is None:
        return
    fits, column = suits(layout.body, minor=True), layout.columns[BODY].start
    parents = columns.parents[rows, : settings.parents]
    # A parent without a body holds one of the other sex, which is not its own to give.
    embodied = np.asarray(suits(layout.body).any(axis=1))[columns.male[parents].astype(np.intp)]
    offered = (
        fits[:, columns.active[parents, column]] | fits[:, columns.passive[parents, column]]
    ) & embodied
    girls, boys = np.asarray(offered.any(axis=2))
    male = columns.male[rows]
    stuck = (columns.ages[rows] < OF_AGE) & ~np.where(male, boys, girls)
    if free and settings.ages[1] >= OF_AGE:
        grown = replace(settings, ages=_of_age(settings))
        columns.ages[rows[stuck]] = ages.free_ages(grown, uniform(keys[stuck], label("age")))
    else:
        impossible = ~np.asarray(fits.any(axis=1))[male.astype(np.intp)]
        columns.male[rows] ^= stuck & (np.where(male, girls, boys) | impossible)


def _in_families(columns: Columns, eldest: int, living: int, villages: int, size: int) -> Ints:
    """The rows from `eldest` on, village by village, so that any first few are whole, linked families."""
    order: list[int] = []
    for village in range(villages):
        starts = [eldest + (level * villages + village) * size for level in range(living)]
        rows = [row for start in reversed(starts) for row in range(start, start + size)]
        parents = {
            row: [parent for parent in theirs if parent >= eldest]
            for row, theirs in zip(rows, columns.parents[rows].tolist(), strict=True)
        }
        order += _walk(parents)
    return np.array(order)


def _walk(parents: dict[int, list[int]]) -> list[int]:
    """Order rows from the first outwards through its relatives, with parents before their children."""
    children: dict[int, list[int]] = {row: [] for row in parents}
    for row, theirs in parents.items():
        for parent in theirs:
            children[parent].append(row)
    listed: dict[int, None] = {}
    waiting: deque[int] = deque()

    def add(row: int) -> None:
        if row not in listed:
            for parent in parents[row]:
                add(parent)
            listed[row] = None
            waiting.extendleft(child for child in children[row] if not children[child])
            waiting.extend(child for child in children[row] if children[child])

    for row in parents:
        waiting.append(row)
        while waiting:
            add(waiting.popleft())
    return list(listed)
