"""Groups: the traits that their founders share, and the profiles that founders are drawn from."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import combinations, compress
from typing import Any, NamedTuple

import numpy as np

from ...diagnostics import GeneticError, warn
from ...math3d.arrays import Bools, Ints
from ...wording import is_slip, suggestion
from ..genes import Gene, GeneSet, checked_value, is_number
from ..layout import GenomeLayout
from ..palettes import from_code
from ..population import Population
from ..settings import Breeding, Group
from .draws import limits

LEAST_FOUNDERS = 3
_MOST_COMPARED = 200
TOLERANCE = 0.05
"""Values count as shared when they lie within this share of the range."""


def group_traits(population: Population) -> dict[str, tuple[str, ...]]:
    """By group ('' for founders in none), the genes that its founders share at other than the default.

    What all founders share is a trait of every group, however small.
    """
    columns, layout = population.columns, population.layout
    founders = np.flatnonzero(columns.generations == 0)
    values, groups = columns.shown(layout, founders), columns.groups[founders]
    common = _shared(layout, values)
    return {
        group: tuple(compress(layout.names, common | _shared(layout, values[groups == group])))
        for group in dict.fromkeys(groups.tolist())
    }


def _shared(layout: GenomeLayout, values: Ints) -> Bools:
    """(genes,): whether all of the (founders, columns) values are alike, and unlike the default."""
    if len(values) < LEAST_FOUNDERS or not layout.genes:
        return np.zeros(len(layout.genes), bool)
    levels = np.concatenate([values, layout.default[None]]) / np.maximum(layout.high - layout.low, 1)
    # The eye tells dark colours apart far better than their linear values suggest.
    colours = ~layout.real & ~layout.discrete
    levels[:, colours] = np.sqrt(levels[:, colours])
    tolerance = np.where(layout.discrete, 0, TOLERANCE)
    lowest, highest, default = levels[:-1].min(axis=0), levels[:-1].max(axis=0), levels[-1]
    alike = np.logical_and.reduceat(highest - lowest <= tolerance, layout.first)
    unusual = np.logical_or.reduceat(np.abs((lowest + highest) / 2 - default) > tolerance, layout.first)
    return alike & unusual & (layout.feature_of >= 0)


def profiled(genes: GeneSet, group: Group) -> list[Gene]:
    """The genes narrowed to a group's profile, which its founders are drawn from."""
    try:
        narrowed = {name: _narrowed(genes[name], limit) for name, limit in group.profile.items()}
    except GeneticError as error:
        raise GeneticError(f"In the profile of the group '{group.name}': {error}") from error
    return [narrowed.get(gene.name, gene) for gene in genes]


def _narrowed(gene: Gene, limit: Any) -> Gene:
    several = isinstance(limit, tuple | list) and len(limit) > 0
    if gene.kind == "colour":
        given = limit if several and not is_number(limit[0]) else [limit]
        palette: Any = tuple(
            checked_value(gene, (from_code(colour) or colour) if isinstance(colour, str) else colour)
            for colour in given
        )
        ramp = palette * 2 if len(palette) == 1 else palette
        return replace(gene, palette=ramp, default=palette[0], spread=1, darkens_with="")
    values: Any = [checked_value(gene, value) for value in (limit if several else [limit])]
    if gene.kind == "choice":
        options = (option if option.name in values else replace(option, weight=0) for option in gene.options)
        return replace(gene, options=tuple(options))
    if gene.kind == "boolean":
        return replace(gene, default=values[0], spread=0.5 * (len(set(values)) - 1))
    low, high = values[0], values[-1]
    if len(values) > 2 or not gene.range[0] <= low <= high <= gene.range[1]:
        raise GeneticError(
            f"'{gene.name}' cannot be {limit!r}. Give a value, or [low, high], "
            f"from {gene.range[0]:g} to {gene.range[1]:g}."
        )
    return replace(gene, range=(low, high), default=(low + high) / 2, spread=0.25, exclusive="")


class GroupConstraints(NamedTuple):
    """The traits and limits that a group's children keep."""

    traits: Bools
    """(genes,): whether each is handed on as the parents show it."""
    locked: Bools
    """(genes,): whether each is free of mutation."""
    low: Ints
    """(columns,): the least that a child shows, unless a parent shows less. `high` is the most."""
    high: Ints


def group_constraints(
    population: Population, group: Group, shared: Mapping[str, Sequence[str]]
) -> GroupConstraints:
    """The constraints of one group. `shared` is the result of `group_traits`."""
    layout, genes = population.layout, population.genes
    named = [gene.name for name in group.traits or () for gene in genes.named(name)]
    found = shared.get(group.name, ()) if group.traits is None else named
    traits = np.array([name in found for name in layout.names], bool)
    locked, low, high = traits.copy(), layout.low.copy(), layout.high.copy()
    for number, gene in enumerate(profiled(genes, group)):
        where = layout.columns[gene.name]
        locked[number] |= gene.name in group.profile and gene.kind != "real"
        if gene.kind == "real" or layout.blends[where.start]:
            low[where], high[where] = limits(layout, gene)
    return GroupConstraints(traits, locked, low, high)


def warn_of_unknown_groups(population: Population, settings: Breeding) -> None:
    """Warn of group names that look mistyped, since each would quietly be another group."""
    lived = [name for name in dict.fromkeys(population.columns.groups.tolist()) if name]
    declared = [group.name for group in settings.groups]
    for group in settings.groups:
        is_new = lived and group.name not in (*lived, "") and group.founders is None
        if is_new and (not group.profile or any(is_slip(group.name, name) for name in lived)):
            warn(
                f"No parent is in the group '{group.name}', so its founders are drawn. "
                f"{suggestion(group.name, lived)} If it is meant to be new, set its number of founders."
            )
    for one, other in combinations(lived[:_MOST_COMPARED], 2):
        if is_slip(one, other) and not (one in declared and other in declared):
            warn(f"'{one}' and '{other}' are two groups. If they are one, spell them alike.")
    known = [*lived, *declared, ""]
    for gene in population.genes:
        for name in (name for option in gene.options for name in option.groups if name not in known):
            warn(
                f"An option of '{gene.name}' is for the group '{name}', which does not exist. "
                f"{suggestion(name, known)}"
            )


def group_names(population: Population, settings: Breeding) -> list[str]:
    """The groups that are declared, and then those that only founders name."""
    lived = population.columns.groups[list(population.founders)].tolist()
    return list(dict.fromkeys([*(group.name for group in settings.groups), *lived]))


def only_group(population: Population, settings: Breeding, name: str) -> Breeding:
    """The settings for a crowd in which everyone belongs to this group."""
    names = group_names(population, settings)
    if name not in names:
        raise GeneticError(f"There is no group '{name}'. {suggestion(name, names)}")
    groups = tuple(replace(settings.group(one), share=float(one == name)) for one in names)
    return replace(settings, groups=groups, mixing=0.0)


def groups_fill_crowds(settings: Breeding) -> bool:
    """Whether a crowd has nobody who is in no group."""
    return settings.group("").share == 0


def with_groups_filling(settings: Breeding, fill: bool) -> Breeding:
    """The settings for crowds of the groups alone, or for crowds that also have people in no group."""
    if fill == groups_fill_crowds(settings):
        return settings
    named, rest = tuple(group for group in settings.groups if group.name), settings.group("")
    # No founders are drawn for it, even when every parent has a group.
    founders = (rest.founders or 0) if fill else (rest.founders or None)
    rest = replace(rest, share=0.0 if fill else None, founders=founders)
    return replace(settings, groups=named if rest == Group("") else (*named, rest))


def group_shares(settings: Breeding, groups: Sequence[str]) -> dict[str, float]:
    """The share of the crowd of each group, given the group of each parent."""
    names = list(dict.fromkeys(groups))
    given = {name: share for name in names if (share := settings.group(name).share) is not None}
    others = [name for name in groups if name not in given]
    left = max(1 - float(np.cumsum([0.0, *given.values()])[-1]), 0)
    shares = {
        name: given[name] if name in given else left * others.count(name) / len(others) for name in names
    }
    if not any(shares.values()):
        raise GeneticError("Every group has a share of 0. Give one of them more.")
    return shares
