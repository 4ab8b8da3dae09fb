"""The state of each species in the open file, and the one cache that owns all that is derived from it.

The species' data-block is the truth. Each write gives the written part a new stamp, and undo and redo take
the stamps back and forth with the data, so the cache compares stamps and need not be told of either.
"""

from __future__ import annotations

import json
from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any

from ..blender.discovery.characters import SourceCharacter
from ..blender.materials.colour_nodes import wire
from ..blender.materials.layer_nodes import layer_work
from ..blender.spawn.shared_meshes import SharedMeshes
from ..blender.storage import species_store, templates
from ..blender.storage.species_store import Stamps, Stored, Text
from ..body.anatomy.hints import AnatomyHints
from ..body.bindings import InputBinding, KeyBinding, MixBinding, TintBinding
from ..body.develop.compiled_species import CompiledSpecies
from ..body.species import Species, check_species
from ..diagnostics import report
from ..formats.crowd.digests import digest_of
from ..formats.recipe import Recipe
from ..formats.recipe.anatomy import hints_from_data, hints_to_data
from ..formats.recipe.genetics import breeding_from_data, breeding_to_data
from ..formats.recipe.species import species_from_data, species_to_data
from ..genetics import Breeding, GeneSet, Individual, Population, RuleError, check_rules, with_genes
from ..genetics.genes import OF_AGE
from ..genetics.individual import check_person
from ..jobs.loaded_species import LoadedSpecies, species_steps
from ..jobs.progress import Progress, Steps, computed, finish, reporting
from ..jobs.source_reading import READING

_KEPT_READINGS = 2
"""A cache keeps the present reading of the template, and one to undo to."""


@dataclass(frozen=True, eq=False)
class SpeciesState:
    """What a species' data-block held at one moment, decoded. Panels draw from it."""

    stamps: Stamps
    tables: Mapping[str, Any]
    species: Species
    breeding: Breeding
    hints: AnatomyHints
    packed: Population
    """The population as stored, perhaps with older genes, so that narrowing a range loses no values."""
    base: Population
    """The stored population with the present genes, but without `edits`."""
    edits: Mapping[str, Individual]
    """The members that were changed since the population was last saved whole, by id."""
    _people: dict[tuple[str, float | None], Individual] = field(default_factory=dict, init=False)

    @cached_property
    def population(self) -> Population:
        return species_store.with_edits(self.base, self.edits)

    @cached_property
    def rule_errors(self) -> dict[int, RuleError]:
        """The mistakes in the rules, by line number from 0."""
        groups = {*(group.name for group in self.breeding.groups), *self.base.columns.groups.tolist()}
        errors = check_rules(self.breeding.rules, self.species.genes, groups)
        return {error.line - 1: error for error in errors}

    @cached_property
    def appearance(self) -> str:
        """A digest of all the settings that decide how a developed character looks."""
        ranges = [(gene.name, gene.range, gene.child_range, gene.options) for gene in self.species.genes]
        return species_store.short_key(repr((ranges, self.species.bindings, self.species.unworn, self.hints)))

    def person(self, id: str, age: float | None = None) -> Individual | None:
        """Return the member with this id, at its own age unless another is given."""
        if (id, age) not in self._people and id in self.base:
            person = self.edits.get(id) or self.base.by_id(id)
            self._people[id, age] = person if age is None else at_age(person, self.species.genes, age)
        return self._people.get((id, age))


@dataclass(eq=False)
class _Reading:
    """One reading of the template, which takes seconds, and all that was computed from it."""

    loaded: LoadedSpecies
    compiled: CompiledSpecies | None
    take_results: dict[Hashable, Any]
    mesh_facts: dict[str, Any] = field(default_factory=dict)


class SpeciesCache:
    """Reads and writes one species of the open file, and recomputes only what has become stale.

    Get it from `cache_of` in each job, because undo replaces the data-block. It holds no other Blender data.
    """

    def __init__(self, species_block: Text) -> None:
        self.block = species_block
        self._state: SpeciesState | None = None
        self._readings: dict[Hashable, _Reading] = {}

    def peek(self) -> SpeciesState | None:
        """Return the state if it is decoded and current. This is fast enough for a panel that is drawing."""
        return self._state if self._state and self._state.stamps == species_store.stamps(self.block) else None

    def state(self) -> SpeciesState:
        return self.peek() or self._decode()

    def is_ready(self) -> bool:
        """Whether a character can be developed without reading or compiling anything first."""
        reading, species = self._readings.get(self._reading_key()), self.state().species
        return bool(reading and reading.compiled and _compile_alike(reading.compiled.species, species))

    def loaded(self) -> LoadedSpecies:
        """Return the template as it was last read, with the present genes, settings and population."""
        state, read = self.state(), self._reading().loaded
        loaded = replace(read, species=state.species, breeding=state.breeding, population=state.population)
        return loaded.with_compiled(self.compiled() if self.is_ready() else None)

    def compiled(self) -> CompiledSpecies:
        species, reading = self.state().species, self._reading()
        if reading.compiled is None or not _compile_alike(reading.compiled.species, species):
            reading.compiled = replace(reading.loaded, species=species).compiled
        elif reading.compiled.species is not species:
            check_species(species, reading.loaded.template)
            reading.compiled = reading.compiled.with_species(species)
        return reading.compiled

    def compile_steps(self) -> Steps[CompiledSpecies]:
        """Do what `compiled` does, with progress. A species that cannot be changed is refused first."""
        species_store.check_writable(self.block)
        if not self.is_ready():
            yield from self.read_steps()
            reading = self._reading()
            reading.compiled = yield from replace(
                reading.loaded, species=self.state().species
            ).compile_steps()
        return self.compiled()

    def read_steps(self) -> Steps[None]:
        """Read the template, with progress, unless it has been read."""
        yield READING
        if self._reading_key() not in self._readings:
            loaded = yield from self._fresh_steps()
            species_store.stand_ins(self.block).clear()
            self._keep_reading(loaded)

    def up_to_date_steps(self) -> Steps[CompiledSpecies]:
        """Do what `compile_steps` does, and also notice repainted textures and edited materials or weights.

        Spawned characters show those at once, so nothing else tells that the last reading is outdated.
        """
        species_store.check_writable(self.block)
        yield READING
        if reading := self._readings.get(self._reading_key()):
            fresh = yield from self._fresh_steps()
            both = fresh.template, reading.loaded.template
            if (yield from computed(READING, lambda: digest_of(both[0]) != digest_of(both[1]))):
                self._keep_reading(fresh)
        return (yield from self.compile_steps())

    def shared_meshes(self) -> SharedMeshes:
        reading = self._reading()
        return SharedMeshes(self.block, reading.loaded.template, reading.mesh_facts)

    def take_results(self) -> dict[Hashable, Any]:
        """Return the dict in which takes keep their clips. It lasts until the template is read again."""
        return self._reading().take_results

    def colour_materials(self) -> None:
        """Give the template's materials the nodes that show each character's own colours."""
        meshes = self.shared_meshes()
        report(wire(meshes.key, self.state().species, meshes.template, meshes.materials))

    def save_loaded(self, loaded: LoadedSpecies, sources: Sequence[SourceCharacter]) -> None:
        """Store a species that was just read from these characters, and keep that reading."""
        species_store.save(self.block, loaded.tables(), loaded.population, sources)
        self._keep_reading(loaded)

    def save_population(self, population: Population) -> None:
        species_store.save_population(self.block, population)
        self._decode(population)

    def save_person(self, person: Individual) -> None:
        state = self.state()
        check_person(person)
        if state.packed.genes != state.species.genes:
            self.save_population(state.population)
            state = self.state()
        species_store.save_edit(self.block, person)
        edits = {**state.edits, person.id: person}
        self._state = replace(state, stamps=species_store.stamps(self.block), edits=edits)

    def save_settings(
        self,
        species: Species | None = None,
        breeding: Breeding | None = None,
        hints: AnatomyHints | None = None,
    ) -> None:
        """Store the settings that are given. The others stay as they are."""
        state = self.state()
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
            self.save_population(state.population)
        species_store.save_tables(self.block, tables)
        self._decode()

    def _decode(self, packed: Population | None = None) -> SpeciesState:
        """Decode the parts whose stamps have changed. `packed` is the stored population, if it is at hand."""
        block, stamps, old = self.block, species_store.stamps(self.block), self._state
        if packed is None:
            unchanged = old and old.stamps.population == stamps.population
            packed = old.packed if old and unchanged else species_store.load_population(block)
        if old and old.stamps.tables == stamps.tables:
            tables, species, breeding, hints = old.tables, old.species, old.breeding, old.hints
        else:
            tables = species_store.load_tables(block)
            species = species_from_data(tables, lambda: Species(GeneSet([]), ()))
            breeding, hints = breeding_from_data(tables), hints_from_data(tables.get("anatomy", {}))
        same_genes = old and old.species.genes == species.genes and old.species.name == species.name
        base = old.base if old and same_genes and old.packed is packed else packed.conformed(species.genes)
        _ = "" in base, base.founders  # Builds the indices now, and not while a panel draws.
        edits = species_store.load_edits(block)
        self._state = SpeciesState(stamps, tables, species, breeding, hints, packed, base, edits)
        return self._state

    def _reading_key(self) -> Hashable:
        """Return a value that changes whenever the template must be read again."""
        state, outline = self.state(), templates.outline(species_store.load_sources(self.block))
        return state.stamps.figures, state.hints, tuple(state.species.bound(InputBinding)), outline

    def _reading(self) -> _Reading:
        if reading := self._readings.get(self._reading_key()):
            return reading
        finish(self.read_steps())
        return self._readings[self._reading_key()]

    def _fresh_steps(self) -> Steps[LoadedSpecies]:
        state, sources = self.state(), species_store.load_sources(self.block)
        return species_steps(
            sources, templates.scene(), Recipe(), Stored(dict(state.tables), state.base, sources)
        )

    def _keep_reading(self, loaded: LoadedSpecies) -> _Reading:
        # Registering a parent often leaves the template as it is, and then the takes' clips still hold.
        same = (old.take_results for old in self._readings.values() if old.loaded.template is loaded.template)
        reading = _Reading(loaded, loaded.compiled_if_ready, next(same, {}))
        self._readings[self._reading_key()] = reading
        self._readings = dict(list(self._readings.items())[-_KEPT_READINGS:])
        return reading


_caches: dict[int, SpeciesCache] = {}
"""Each species' cache, by its data-block's `session_uid`, which survives undo and renaming."""


def cache_of(species_block: Text) -> SpeciesCache:
    cache = _caches.setdefault(species_block.session_uid, SpeciesCache(species_block))
    cache.block = species_block
    return cache


def colour_steps(loaded: LoadedSpecies) -> Steps[None]:
    """Work out ahead what showing the species' colours takes, so that Esc can stop that too."""
    tinted = {binding.material for binding in loaded.species.bound(TintBinding) if binding.region}
    materials = [material for name, material in loaded.template.materials.items() if name in tinted]
    yield from reporting(Progress("Preparing the colours"), layer_work(materials))


def forget_all() -> None:
    """Drop every species' cache, as when another file is loaded."""
    _caches.clear()


def state_of(species_block: Text) -> SpeciesState:
    return cache_of(species_block).state()


def peek(species_block: Text) -> SpeciesState | None:
    return cache_of(species_block).peek()


def at_age(person: Individual, genes: GeneSet, age: float) -> Individual:
    """Return the person at another age. Genes are expressed anew only if either age is a minor's."""
    aged = replace(person, age=age)
    return with_genes(aged, genes, {}) if min(age, person.age) < OF_AGE else aged


def with_crowd(known: Population, crowd: Population) -> Population:
    """Add a crowd. Founders drawn for it are marked absent, or they would be parents of the next one."""
    new = (one for one in crowd if one.id not in known)
    return known.extended([one if one.generation else replace(one, absent=True) for one in new])


def _compile_alike(one: Species, other: Species) -> bool:
    """Whether two species agree in all that goes into a compiled species' matrices."""

    def inputs(species: Species) -> Hashable:
        keys = frozenset((key, b.bodies) for b in species.bound(KeyBinding) for key in b.keys)
        ignored = KeyBinding | TintBinding | MixBinding | InputBinding
        return keys, tuple(b for b in species.bindings if not isinstance(b, ignored)), species.unworn

    return one is other or inputs(one) == inputs(other)
