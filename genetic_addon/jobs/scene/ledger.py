"""A stored species, decoded once and kept for as long as its stamps say that it is the same.

Panels draw from `peek`, which never decodes. Nothing here holds Blender data, so undo cannot spoil it.
"""

from __future__ import annotations

import json
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ...blender import store
from ...blender.store import Stamps, Text
from ...body.anatomy import AnatomyHints, hints_from_data, hints_to_data
from ...body.species import Species
from ...formats.recipe_genetics import breeding_from_data, breeding_to_data
from ...formats.species_data import species_from_data, species_to_data
from ...genetics import Breeding, GeneSet, Individual, Population, RuleError, check_rules, with_genes
from ...genetics.genes import ADULT_AGE
from ...genetics.individual import check_person


@dataclass(frozen=True, eq=False)
class Ledger:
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
        return store.with_edits(self.base, self.edits)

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
        return store.short_key(repr((ranges, self.species.bindings, self.species.unworn, self.hints)))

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


_ledgers: dict[int, Ledger] = {}


def with_crowd(known: Population, crowd: Population) -> Population:
    """Founders who were drawn for this crowd alone must not count as registered parents of the next."""
    new = (one for one in crowd if one.id not in known)
    return known.extended([one if one.generation else replace(one, absent=True) for one in new])


def peek(holder: Text) -> Ledger | None:
    known = _ledgers.get(holder.session_uid)
    return known if known and known.stamps == store.stamps(holder) else None


def ledger_of(holder: Text) -> Ledger:
    return peek(holder) or _decode(holder)


def forget_ledgers() -> None:
    _ledgers.clear()


def _decode(holder: Text, packed: Population | None = None) -> Ledger:
    stamps, old = store.stamps(holder), _ledgers.get(holder.session_uid)
    if packed is None:
        packed = (
            old.packed
            if old and old.stamps.population == stamps.population
            else store.load_population(holder)
        )
    if old and old.stamps.tables == stamps.tables:
        tables, species, breeding, hints = old.tables, old.species, old.breeding, old.hints
    else:
        tables = store.load_tables(holder)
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
    ledger = Ledger(stamps, tables, species, breeding, hints, packed, base, store.load_edits(holder))
    _ledgers[holder.session_uid] = ledger
    return ledger


def save_population(holder: Text, population: Population) -> None:
    store.save_population(holder, population)
    _decode(holder, population)


def save_person(holder: Text, person: Individual) -> None:
    ledger = ledger_of(holder)
    check_person(person)
    if ledger.packed.genes != ledger.species.genes:
        save_population(holder, ledger.population)
        ledger = ledger_of(holder)
    store.save_edit(holder, person)
    edits = {**ledger.edits, person.id: person}
    _ledgers[holder.session_uid] = replace(ledger, stamps=store.stamps(holder), edits=edits)


def save_settings(
    holder: Text,
    *,
    species: Species | None = None,
    breeding: Breeding | None = None,
    hints: AnatomyHints | None = None,
) -> None:
    """What is not given stays as it is."""
    ledger = ledger_of(holder)
    tables = {
        **ledger.tables,
        **species_to_data(species or ledger.species),
        **breeding_to_data(breeding or ledger.breeding),
        "anatomy": hints_to_data(hints or ledger.hints),
    }
    if json.dumps(tables) == json.dumps(ledger.tables):
        return
    # Nothing may be stored that cannot be read back.
    species_from_data(tables, lambda: ledger.species)
    breeding_from_data(tables)
    if ledger.edits and species and species.genes != ledger.species.genes:
        save_population(holder, ledger.population)
    store.save_tables(holder, tables)
    _decode(holder)
