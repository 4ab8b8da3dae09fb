"""A stored species, decoded once and kept for as long as its stamps say that it is the same.

Panels draw from `peek`, which never decodes. Nothing here holds Blender data, so undo cannot spoil it.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..blender.storage import species_store
from ..blender.storage.species_store import Stamps, Text
from ..body.anatomy import AnatomyHints, hints_from_data, hints_to_data
from ..body.species import Species
from ..formats.recipe.genetics import breeding_from_data, breeding_to_data
from ..formats.recipe.species import species_from_data, species_to_data
from ..genetics import Breeding, GeneSet, Individual, Population, RuleError, check_rules, with_genes
from ..genetics.genes import ADULT_AGE
from ..genetics.individual import check_person


@dataclass(frozen=True, eq=False)
class SpeciesState:
    stamps: Stamps
    tables: Mapping[str, Any]
    species: Species
    breeding: Breeding
    hints: AnatomyHints
    packed: Population
    """As it is stored, perhaps with older genes: narrowing a range and widening it again loses nothing."""
    base: Population
    """The same with today's genes."""
    edits: Mapping[str, Individual]
    _people: dict[tuple[str, float | None], Individual] = field(default_factory=dict, init=False)

    @cached_property
    def population(self) -> Population:
        return species_store.with_edits(self.base, self.edits)

    @cached_property
    def rule_errors(self) -> dict[int, RuleError]:
        """By the line's number, from 0."""
        groups = {*(group.name for group in self.breeding.groups), *self.base.columns.groups.tolist()}
        return {
            error.line - 1: error for error in check_rules(self.breeding.rules, self.species.genes, groups)
        }

    @cached_property
    def appearance(self) -> str:
        """Changes with whatever would make a developed character look different."""
        ranges = [(gene.name, gene.range, gene.child_range, gene.options) for gene in self.species.genes]
        return species_store.short_key(repr((ranges, self.species.bindings, self.species.unworn, self.hints)))

    def person(self, id: str, age: float | None = None) -> Individual | None:
        """At its own age, or at another."""
        if (id, age) not in self._people and id in self.base:
            person = self.edits.get(id) or self.base.by_id(id)
            self._people[id, age] = person if age is None else at_age(person, self.species.genes, age)
        return self._people.get((id, age))


def at_age(person: Individual, genes: GeneSet, age: float) -> Individual:
    """Genes show differently only in childhood."""
    aged = replace(person, age=age)
    return with_genes(aged, genes, {}) if min(age, person.age) < ADULT_AGE else aged


_ledgers: dict[int, SpeciesState] = {}


def with_crowd(known: Population, crowd: Population) -> Population:
    """Founders who were drawn for this crowd alone must not count as registered parents of the next."""
    new = (one for one in crowd if one.id not in known)
    return known.extended([one if one.generation else replace(one, absent=True) for one in new])


def peek(species_block: Text) -> SpeciesState | None:
    known = _ledgers.get(species_block.session_uid)
    return known if known and known.stamps == species_store.stamps(species_block) else None


def state_of(species_block: Text) -> SpeciesState:
    return peek(species_block) or _decode(species_block)


def forget_ledgers() -> None:
    _ledgers.clear()


def _decode(species_block: Text, packed: Population | None = None) -> SpeciesState:
    stamps, old = species_store.stamps(species_block), _ledgers.get(species_block.session_uid)
    if packed is None:
        packed = (
            old.packed
            if old and old.stamps.population == stamps.population
            else species_store.load_population(species_block)
        )
    if old and old.stamps.tables == stamps.tables:
        tables, species, breeding, hints = old.tables, old.species, old.breeding, old.hints
    else:
        tables = species_store.load_tables(species_block)
        species = species_from_data(tables, lambda: Species(GeneSet([]), ()))
        breeding, hints = breeding_from_data(tables), hints_from_data(tables.get("anatomy", {}))
    same = (
        old
        and old.packed is packed
        and old.species.genes == species.genes
        and old.species.name == species.name
    )
    base = old.base if old and same else packed.conformed(species.genes)
    _ = "" in base, base.founders  # Builds the indices now, and not while a panel draws.
    state = SpeciesState(
        stamps, tables, species, breeding, hints, packed, base, species_store.load_edits(species_block)
    )
    _ledgers[species_block.session_uid] = state
    return state


def save_population(species_block: Text, population: Population) -> None:
    species_store.save_population(species_block, population)
    _decode(species_block, population)


def save_person(species_block: Text, person: Individual) -> None:
    state = state_of(species_block)
    check_person(person)
    if state.packed.genes != state.species.genes:
        save_population(species_block, state.population)
        state = state_of(species_block)
    species_store.save_edit(species_block, person)
    edits = {**state.edits, person.id: person}
    _ledgers[species_block.session_uid] = replace(
        state, stamps=species_store.stamps(species_block), edits=edits
    )


def save_settings(
    species_block: Text,
    *,
    species: Species | None = None,
    breeding: Breeding | None = None,
    hints: AnatomyHints | None = None,
) -> None:
    """What is not given stays as it is."""
    state = state_of(species_block)
    tables = {
        **state.tables,
        **species_to_data(species or state.species),
        **breeding_to_data(breeding or state.breeding),
        "anatomy": hints_to_data(hints or state.hints),
    }
    if json.dumps(tables) == json.dumps(state.tables):
        return
    # Nothing may be stored that cannot be read back.
    species_from_data(tables, lambda: state.species)
    breeding_from_data(tables)
    if state.edits and species and species.genes != state.species.genes:
        save_population(species_block, state.population)
    species_store.save_tables(species_block, tables)
    _decode(species_block)
