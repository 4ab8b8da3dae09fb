"""Says who wears the items of a species in the open file and in which colours, and dresses its characters."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from ...blender.spawn import character_objects
from ...blender.spawn.character_objects import CharacterObject
from ...blender.storage import species_store
from ...blender.storage.species_store import Text
from ...body.wardrobe.added.options import with_dye
from ...diagnostics import GeneticError, warn
from ...genetics import Breeding, Dominance, Group, Population, dressing
from ...genetics.breeding.draws import WHOLE_PALETTE
from ...genetics.breeding.groups import group_names, with_groups_filling
from ...genetics.genes import Colour
from ...genetics.inheritance.dominance import dominant_value
from ...math3d.arrays import Ints
from ...wording import listing
from ..characters import redevelop
from ..genes import change_breeding, change_gene
from ..species import mark_developed, needs_refresh
from ..state import cache_of, state_of

_FOUNDERS = 8
"""A group that is made for an item has no registered parents, so this many are drawn for it."""


def set_wearers(species_block: Text, gene: str, option: str, **changes: Any) -> None:
    """Change an option's share, sexes, ages or groups for those to come. `share_out` applies it to all."""
    state = state_of(species_block)
    if changes.get("ages") and changes["ages"][0] > changes["ages"][1]:
        raise GeneticError("The youngest is older than the oldest. Change the other first.")
    changes |= (
        {"weight": 1.0} if changes.get("share") and not _option(species_block, gene, option).weight else {}
    )
    options = tuple(
        replace(o, **changes) if o.name == option else o for o in state.species.genes[gene].options
    )
    current = not needs_refresh(species_block, state)
    change_gene(species_block, gene, options=options)
    breeding = with_groups(state.breeding, state.base, changes.get("groups", ()))
    was, now = state.species.genes[gene], state_of(species_block).species.genes[gene]
    if dressing.is_all_taken(now) and not dressing.is_all_taken(was) and breeding.group("").share is None:
        breeding = with_groups_filling(breeding, True)  # Anyone else would have to wear a group's clothes.
    change_breeding(species_block, groups=breeding.groups)
    if current:  # Nobody's looks have changed, so there is nothing to refresh.
        mark_developed(species_block)


def _option(species_block: Text, gene: str, option: str) -> Any:
    for one in state_of(species_block).species.genes[gene].options:
        if one.name == option:
            return one
    raise GeneticError(f"'{option}' is no longer in the wardrobe. Choose an item from the list.")


def fill_crowds_with_groups(species_block: Text, fill: bool) -> None:
    """Say whether the groups make up a whole crowd, or leave room for people in no group."""
    change_breeding(species_block, groups=with_groups_filling(state_of(species_block).breeding, fill).groups)


def with_groups(
    breeding: Breeding, population: Population, names: Sequence[str], *, adults: bool = False
) -> Breeding:
    """Return the settings with a group for each of these names that is new."""
    known = group_names(population, breeding)
    missing = [name for name in dict.fromkeys(names) if name not in known]
    new = [Group(name, founders=_FOUNDERS, adults_only=adults or None) for name in missing]
    return replace(breeding, groups=(*breeding.groups, *new))


def everyone(species_block: Text, population: Population) -> tuple[Ints, Ints]:
    """Return the rows of those who are spawned, and of those who were bred but are not."""
    shown = _rows(population, character_objects.spawned(species_block))
    return shown, np.setdiff1d(np.array(population.characters, np.intp), shown)


def shared_with_everyone(
    species_block: Text, population: Population, breeding: Breeding, gene: str, option: str, model: str = ""
) -> Population:
    for rows in everyone(species_block, population):
        population = dressing.shared_out(population, breeding, gene, option, rows, model)
    return population


def share_out(species_block: Text, gene: str, option: str) -> None:
    """Give an item to exactly its share of those who exist and may wear it, and take it from the rest."""
    state = state_of(species_block)
    _show(species_block, shared_with_everyone(species_block, state.population, state.breeding, gene, option))


def dress(characters: Sequence[CharacterObject], gene: str, option: str, *, on: bool = True) -> None:
    """Put an item on characters of one species, whoever it is meant for, or take it off them."""
    species_block = characters[0].species_block
    state = state_of(species_block)
    rows = _rows(state.population, characters)
    if not on:
        _show(species_block, dressing.taken_off(state.population, state.breeding, gene, option, rows))
        return
    population = dressing.put_on(state.population, gene, option, rows)
    if len(minors := rows[~dressing.wearers(population, gene, option, rows)]):
        warn(f"Only adults wear '{option}', so it is not on {listing(population.columns.names[minors])}.")
    _show(species_block, population)


def count_wearers(species_block: Text, gene: str, option: str) -> tuple[int, int]:
    """Return how many of those who are spawned wear an item, and how many are spawned."""
    population = state_of(species_block).population
    rows = everyone(species_block, population)[0]
    return int(dressing.wearers(population, gene, option, rows).sum()), len(rows)


def join_group(characters: Sequence[CharacterObject], group: str) -> None:
    """Move characters of one species into a group. They change where it has clothes or dyes of its own."""
    species_block = characters[0].species_block
    state = state_of(species_block)
    population, profile = state.population, state.breeding.group(group).profile
    rows, columns = _rows(population, characters), population.columns.with_room(population.layout, 0)
    named = {group, *columns.groups[rows]}
    columns.groups[rows] = group
    genes = [
        gene.name
        for gene in population.genes
        if not gene.inherited and (gene.name in profile or any(named & set(o.groups) for o in gene.options))
    ]
    _show(species_block, dressing.redrawn(Population(population.genes, columns), state.breeding, genes, rows))


def add_dye(species_block: Text, material: str) -> str:
    """Give a material a dye with a few colours, which everyone draws. Return the gene's name."""
    cache, state = cache_of(species_block), state_of(species_block)
    species, gene = with_dye(state.species, cache.compiled().template, material)
    population = state.population.conformed(species.genes, neutral=True)
    for rows in everyone(species_block, population):
        population = dressing.redrawn(population, state.breeding, [gene], rows)
    current = not needs_refresh(species_block, state)
    cache.save_settings(species=species)
    cache.save_population(population)
    redevelop(species_block, character_objects.spawned(species_block))
    cache.colour_materials()
    if current:
        mark_developed(species_block)
    return gene


def set_palette(species_block: Text, gene: str, palette: Sequence[Colour]) -> None:
    """Change the colours that a gene draws from. `recolour` applies them to those who exist."""
    if not palette:
        raise GeneticError(f"'{gene}' needs a colour. Change the last one instead of removing it.")
    was = state_of(species_block).species.genes[gene]
    # A small spread keeps to the colour as made, and the new ones would never show.
    spread = was.spread if was.inherited and was.palette else max(was.spread, WHOLE_PALETTE)
    stepped = was.stepped or len(palette) == 1  # Or a single swatch would vary in shade and hue.
    change_gene(species_block, gene, palette=tuple(palette), spread=spread, stepped=stepped)


def recolour(species_block: Text, gene: str, characters: Sequence[CharacterObject] = ()) -> None:
    """Draw a colour gene anew for these characters, or else for all who are spawned or were bred."""
    state = state_of(species_block)
    population = state.population
    for rows in [_rows(population, characters)] if characters else everyone(species_block, population):
        population = dressing.redrawn(population, state.breeding, [gene], rows)
    _show(species_block, population)


def set_dominance(species_block: Text, index: int | None, entry: Dominance | None) -> None:
    """Replace or, with no entry, remove the dominant value at an index. With no index, add one."""
    state = state_of(species_block)
    entries = list(state.breeding.dominance)
    if index is not None and not 0 <= index < len(entries):
        raise GeneticError("That dominant value is gone. Choose one from the list.")
    if entry:
        dominant_value(state.population.layout, entry)
    start = len(entries) if index is None else index
    entries[start : start + 1] = [entry] if entry else []
    change_breeding(species_block, dominance=tuple({(one.gene, one.value): one for one in entries}.values()))


def _rows(population: Population, characters: Sequence[CharacterObject]) -> Ints:
    return np.unique(
        np.array([population.row(one.id) for one in characters if one.id in population], np.intp)
    )


def _show(species_block: Text, population: Population) -> None:
    """Store a population of the same people, and redevelop those whose genes have changed."""
    species_store.check_writable(species_block)
    cache, old = cache_of(species_block), state_of(species_block).population
    changed = (population.columns.active != old.columns.active).any(axis=1)
    characters = character_objects.spawned(species_block, population.columns.ids[changed])
    if characters:
        cache.compiled()  # If this fails, nothing must have changed.
    cache.save_population(population)
    redevelop(species_block, characters)
