"""Pairs parents into couples, and shares out the births among them."""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...diagnostics import GeneticError
from ...math3d.arrays import Bools, Floats, Ints
from ..columns import Columns
from ..keyed_random import evenly, label, numbered, pick, uniform
from ..layout import GenomeLayout
from ..pedigree import lineage
from ..settings import Breeding

_MOST_PAIRS = 2500
_A_PEOPLE = 8
_ALIKE = 0.26
"""Mates differ in rank by at most this share, which leaves each of a few founders two or three."""


def unrelated_pairs(parents: Ints, first: Sequence[int], second: Sequence[int], depth: int) -> Iterator[Ints]:
    """For each row of `first`, those of `second` with whom it shares no ancestor within `depth`."""
    others = np.array(second, np.intp)
    descendants: dict[int, list[int]] = {}
    for number, row in enumerate(second):
        for ancestor in lineage(parents, row, depth):
            descendants.setdefault(ancestor, []).append(number)
    for row in first:
        free = np.ones(len(others), bool)
        for ancestor in lineage(parents, row, depth):
            free[descendants.get(ancestor, [])] = False
        yield others[free]


def all_couples(columns: Columns, pool: Ints, settings: Breeding, key: np.uint64) -> Ints:
    """(couples, parents) rows: every unrelated pair of a small pool, so that it gives all that it can."""
    women, men = _by_sex(columns, pool)
    if len(women) * len(men) > _MOST_PAIRS:
        return matched_couples(columns, pool, settings, key)
    women, men = (_shuffled(rows, key) for rows in (women, men))
    mates = unrelated_pairs(columns.parents, women, men, settings.ancestry_depth)
    # In rounds in which everyone has one mate, so that even a small crowd descends from them all.
    place = {man: number for number, man in enumerate(men)}
    pairs = sorted(
        ((place[man] - number) % len(men), number, woman, man)
        for number, (woman, hers) in enumerate(zip(women, mates, strict=True))
        for man in hers.tolist()
    )
    return _with_further_parents(columns, pool, [[woman, man] for _, _, woman, man in pairs], settings, key)


def alike_in_skin(layout: GenomeLayout, columns: Columns, couples: Ints) -> Ints:
    """The couples, without those of one drawn people who are far apart in skin tone.

    Children lie between their parents, so if all of them mated, most of the crowd would be the middle tone.
    """
    skin, mates = np.flatnonzero(layout.blends & ~layout.real), couples[:, :2]
    tones = columns.shown(layout, slice(int(mates.max()) + 1))[:, skin].sum(axis=1)
    kept, groups = np.ones(len(couples), bool), columns.groups[mates]
    for group in dict.fromkeys(groups[:, 0].tolist()) if len(skin) else ():
        within = (groups == group).all(axis=1)
        founders = np.unique(mates[within])
        # Only founders who were drawn as a whole people carry other tones than the one that they show.
        mixed = (columns.active[founders][:, skin] != columns.passive[founders][:, skin]).any(axis=1)
        if len(founders) >= _A_PEOPLE and mixed.all() and not columns.generations[founders].any():
            hers, his = (_ranks(rows, tones) for rows in mates[within].T)
            kept[within] = np.abs(hers - his) <= _ALIKE
    return couples[kept] if kept.any() else couples


def _ranks(rows: Ints, values: Ints) -> Floats:
    """For each row, where its value lies among those of the different rows, from 0 to 1."""
    different, which = np.unique(rows, return_inverse=True)
    ranks = np.argsort(np.argsort(values[different], kind="stable"), kind="stable")
    return np.asarray((ranks[which] + 0.5) / len(different))


def matched_couples(columns: Columns, pool: Ints, settings: Breeding, key: np.uint64) -> Ints:
    """(couples, parents) rows: each woman with an unrelated man near her age, single if there is one."""
    women, men = (
        sorted(_shuffled(rows, key), key=lambda row: columns.ages[row]) for rows in _by_sex(columns, pool)
    )
    lineages = {row: lineage(columns.parents, row, settings.ancestry_depth) for row in (*women, *men)}
    abroad = (evenly(key, len(women), 0) < settings.mixing).tolist()
    groups, single, couples = columns.groups, dict.fromkeys(men), []
    for woman, outside in zip(women, abroad, strict=True):
        searches = itertools.chain(
            (man for man in single if (groups[man] != groups[woman]) == outside),
            (man for man in reversed(men) if (groups[man] != groups[woman]) == outside),
            single,
            men,
        )
        man = next((man for man in searches if lineages[woman].isdisjoint(lineages[man])), None)
        if man is not None:
            single.pop(man, None)
            couples.append([woman, man])
    order = _shuffled(list(range(len(couples))), key)
    return _with_further_parents(columns, pool, [couples[number] for number in order], settings, key)


def assign_births(
    columns: Columns, couples: Ints, count: int, shares: dict[str, float], mixing: float, key: np.uint64
) -> tuple[Ints, NDArray[Any]]:
    """The parents (count, parents) and the group (count,) of each birth. Couples take turns."""
    names = list(shares)
    wanted = pick(np.array(list(shares.values())), evenly(key ^ label("group"), count, 1))
    mixed = evenly(key ^ label("mixed"), count, 3) < mixing
    theirs = columns.groups[couples[:, :2]]
    chosen, groups = np.zeros(count, np.intp), np.array(names, object)[wanted]
    for number, name in enumerate(names):
        members = (theirs == name).sum(axis=1)
        pure, half = np.flatnonzero(members == 2), np.flatnonzero(members == 1)
        births = wanted == number
        if len(pure) and len(half):
            _take_turns(chosen, births & ~mixed, pure)
            _take_turns(chosen, births & mixed, half)
        elif len(pure) or len(half):
            _take_turns(chosen, births, np.flatnonzero(members))
        else:
            _take_turns(chosen, births, np.arange(len(couples)))
            groups[births] = theirs[chosen[births], 0]
    return couples[chosen], groups


def _take_turns(chosen: Ints, births: Bools, couples: Ints) -> None:
    chosen[births] = couples[np.arange(births.sum()) % len(couples)]


def _by_sex(columns: Columns, pool: Ints) -> tuple[list[int], list[int]]:
    male = columns.male[pool]
    if male.all() or not male.any():
        raise GeneticError(
            f"Generation {columns.generations[pool].max()} has no {'women' if male.all() else 'men'}, so it "
            "can have no children. Change male_share or the rule that sets the sex, or breed one generation."
        )
    return pool[~male].tolist(), pool[male].tolist()


def _shuffled(rows: list[int], key: np.uint64) -> list[int]:
    draws = uniform(numbered(key, np.arange(len(rows))), label("shuffle"))
    return [rows[number] for number in np.argsort(draws, kind="stable")]


def _with_further_parents(
    columns: Columns, pool: Ints, couples: list[list[int]], settings: Breeding, key: np.uint64
) -> Ints:
    """The couples as an array, each joined by further unrelated parents where a child has more than two."""
    depth = settings.ancestry_depth
    if settings.parents > 2:
        others = _shuffled(pool.tolist(), key)
        lineages = {row: lineage(columns.parents, row, depth) for row in others}
        for number, family in enumerate(couples):
            for step in range(len(others)):
                other = others[(number + step) % len(others)]
                if all(lineages[other].isdisjoint(lineages[parent]) for parent in family):
                    family.append(other)
                if len(family) == settings.parents:
                    break
        couples = [family for family in couples if len(family) == settings.parents]
    if not couples:
        who = "pair" if settings.parents == 2 else f"set of {settings.parents} parents"
        raise GeneticError(
            f"No unrelated {who} is left in generation {columns.generations[pool].max()} with ancestry_depth "
            f"= {depth}. Register more parents, have some drawn (founders = 12), lower ancestry_depth, "
            "or breed fewer generations."
        )
    return np.array(couples, np.int32)
