"""Registers the artist's characters as founders.

A parent that the species' genes explain only adds a genome. One with a shape, a skin or clothes of its
own becomes a source of the template, and the species gains genes for them.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from typing import Protocol, TypeVar

import numpy as np

from ...diagnostics import Diagnostic
from ...genetics import Individual, Population, founder
from ...genetics.genes import Colour, Sex, Value
from ..anatomy.hints import AnatomyHints
from ..bindings import InputBinding
from ..cast.limits import worn_by
from ..completion import completed
from ..develop.character import key_values, with_sex_and_age
from ..develop.compiled_species import CompiledSpecies, compile_species
from ..develop.growth import maturity
from ..mapping.species import map_species
from ..mesh.surface import Nearest, Rays
from ..pausing import Work
from ..species import Species
from ..template import Template
from ..wardrobe.mixing import with_shared_wardrobe
from . import reading
from .combine import combine
from .extension import conformed, extended, widened
from .genes import derived_genes, likenesses
from .matching import aligned, counterparts, same_pictures, shape_keys, shares_keys
from .sex import guessed_sexes, known_sex
from .shapes import ParentFit

_Value = TypeVar("_Value")


@dataclass(frozen=True)
class TemplateMakeup:
    """How a template is put together from its sources. All mappings go by a character's name."""

    ids: Mapping[str, str] = field(default_factory=dict)
    """The founder that each registered character became."""
    fits: Mapping[str, ParentFit] = field(default_factory=dict)
    averaged: bool = False
    bodies: Mapping[str, str] = field(default_factory=dict)
    """The sex of each source that is a body of its own, because its mesh is unlike the others'."""
    hints: Mapping[str, AnatomyHints] = field(default_factory=dict)
    """The artist's corrections that are for one parent only."""

    def template(self, sources: Sequence[Template]) -> Template:
        """Return the template, not yet completed, of sources that share a mesh."""
        if not self.fits:
            return sources[0]
        return combine([aligned(sources[0], source) for source in sources], self.fits, self.averaged)


class Memory(Protocol):
    def __call__(
        self, inputs: object, make: Callable[[], Work[_Value]], templates: Sequence[Template]
    ) -> Work[_Value]:
        """Return what `make` works out, or what it gave earlier for equal inputs and templates."""


def _made_anew(
    inputs: object, make: Callable[[], Work[_Value]], templates: Sequence[Template]
) -> Work[_Value]:
    return make()


@dataclass(frozen=True)
class Tools:
    """What completing a template takes."""

    hints: AnatomyHints
    nearest: Nearest
    rays: Rays
    remembered: Memory = _made_anew

    def completed(self, template: Template) -> Work[Template]:
        make = partial(completed, template, self.hints, self.nearest, self.rays)
        return self.remembered(("completed", self.hints), make, [template])


@dataclass(frozen=True, eq=False)
class Candidate:
    """A character that is to be registered. What is left empty is read from its template."""

    template: Template
    name: str = ""
    sex: str = ""
    age: float | None = None
    group: str = ""
    id: str | None = None
    socket: Callable[[str, InputBinding], float | Colour | None] = lambda material, binding: None
    """The value of a bound input, in one of the character's own materials."""

    @property
    def years(self) -> float:
        return self.age or 0.0


@dataclass(frozen=True, eq=False)
class SpeciesWithParents:
    sources: tuple[Template, ...]
    """As they were read."""
    lineage: TemplateMakeup
    template: Template
    species: Species
    population: Population
    notes: tuple[Diagnostic, ...] = ()


def adopt(
    state: SpeciesWithParents, candidates: Sequence[Candidate], tools: Tools
) -> Work[SpeciesWithParents]:
    """Return the species with these founders, and with new genes for what the old ones cannot explain."""
    candidates = [replace(own, template=aligned(state.sources[0], own.template)) for own in candidates]
    candidates, notes = with_defaults(state, candidates)
    base = state.sources[0]
    other_keys = bool(shape_keys(base)) and not all(shares_keys(base, c.template) for c in candidates)
    registered = {*state.lineage.ids, *(candidate.template.name for candidate in candidates)}
    may_average = base.name in registered and len(registered) > 1
    if state.lineage.averaged or (may_average and other_keys and not state.population.characters):
        return (yield from _with_sources(state, candidates, {}, None, tools, notes))

    compiled = compile_species(state.template, state.species, tools.nearest)
    values = {}
    for candidate in candidates:
        yield
        values[candidate.template.name] = _shape_values(compiled, candidate)
    unexplained = [c for c in candidates if _needs_new_genes(compiled, c, values[c.template.name])]
    if not unexplained:
        return _with_founders(replace(state, notes=notes), candidates, values)
    if may_average and not shape_keys(base):
        return (yield from _with_sources(state, candidates, {}, None, tools, notes))
    fits = {}
    for candidate in unexplained:
        name, sex, age = candidate.template.name, candidate.sex, candidate.years
        scale = reading.overall_scale(compiled.species, values[name], sex, age)
        values[name] = reading.read_keys(compiled.species, candidate.template)
        values[name] |= reading.read_height(compiled.species, scale, sex, age)
        keys = key_values(compiled, with_sex_and_age(compiled.species, values[name], sex, age))
        fits[name] = ParentFit(
            sex_value(candidate), scale, {key: value for key, value in keys.items() if value}
        )
    return (yield from _with_sources(state, candidates, values, fits, tools, notes))


def with_defaults(
    state: SpeciesWithParents, candidates: Sequence[Candidate]
) -> tuple[list[Candidate], tuple[Diagnostic, ...]]:
    """Fill in each missing name, sex and age."""
    stated = [candidate.sex or known_sex(candidate.template) for candidate in candidates]
    sexes = guessed_sexes([candidate.template for candidate in candidates], stated)
    filled, notes = [], []
    for candidate, known, sex in zip(candidates, stated, sexes, strict=True):
        parent = candidate.template
        if not known:
            reason = f"taken to be {sex}, by build alone. Set the sex if it is wrong."
            notes.append(Diagnostic("warning", parent.name, reason))
        age = reading.read_age(state.species, parent) if candidate.age is None else candidate.age
        filled.append(replace(candidate, name=candidate.name or parent.name, sex=sex, age=age))
    if len(set(sexes)) == 1 < len(sexes) and not state.population.founders:
        reason = f"all parents are {sexes[0]}, so their mates are drawn around them."
        notes.append(Diagnostic("warning", state.species.name, f"{reason} Add one of the other sex."))
    return filled, tuple(notes)


def sex_value(candidate: Candidate) -> float:
    return maturity(candidate.years) * (1 if candidate.sex == "male" else -1)


def _shape_values(compiled: CompiledSpecies, candidate: Candidate) -> dict[str, Value]:
    values = reading.read_keys(compiled.species, candidate.template)
    return values | reading.read_bones(compiled, candidate.template, values, candidate.sex, candidate.years)


def _needs_new_genes(compiled: CompiledSpecies, candidate: Candidate, values: Mapping[str, Value]) -> bool:
    template, parent = compiled.template, candidate.template
    twins = counterparts(template, parent)
    known = {part.name for part in twins.values()}
    return (
        any(part.visible and part.name not in known for part in parent.parts.values())
        or not same_pictures(template, template.body, parent, twins[template.body.name])
        or not reading.reproduces(compiled, parent, values, candidate.sex, candidate.years)
    )


def _with_sources(
    state: SpeciesWithParents,
    candidates: Sequence[Candidate],
    values: Mapping[str, Mapping[str, Value]],
    new_fits: Mapping[str, ParentFit] | None,
    tools: Tools,
    notes: tuple[Diagnostic, ...],
) -> Work[SpeciesWithParents]:
    """Add the parents in `new_fits` to the template or, if that is None, make it the mean of all parents."""
    averaged = new_fits is None
    templates = {candidate.template.name: candidate.template for candidate in candidates}
    fresh = templates if new_fits is None else {name: templates[name] for name in new_fits}
    sources = tuple(({source.name: source for source in state.sources} | fresh).values())
    if new_fits is None:
        # A newcomer moves the mean, so everyone is read again.
        earlier = [as_registered(state, aligned(sources[0], s)) for s in sources if s.name not in fresh]
        candidates = [*earlier, *candidates]
        heights = np.array([reading.skin_height(candidate.template) for candidate in candidates])
        scales = (heights / heights.mean()).tolist()
        fits = {c.template.name: ParentFit(sex_value(c), s) for c, s in zip(candidates, scales, strict=True)}
    else:
        fits = {**state.lineage.fits, **new_fits}
    lineage = replace(state.lineage, fits=fits, averaged=averaged)
    yield
    template = yield from tools.completed(lineage.template(sources))
    yield
    derived = derived_genes(template, sources, fits, averaged)
    mapped, left_out = map_species(template, tools.nearest, derived)
    yield
    mapped = with_shared_wardrobe(mapped, template, derived.parents, tools.rays)
    species = extended(
        state.species, mapped, state.template, template, averaged and not state.lineage.averaged
    )

    own = {}
    for candidate in candidates:
        name = candidate.template.name
        own[name] = {**values.get(name, {}), **(likenesses(species, name) if name in fits else {})}
        if averaged:
            own[name] |= reading.read_height(species, fits[name].scale, candidate.sex, candidate.years)
    before = likenesses(species, sources[0].name) if averaged and not state.lineage.averaged else {}
    population = conformed(state.population, species.genes, before)
    state = SpeciesWithParents(sources, lineage, template, species, population, (*left_out, *notes))
    return _with_founders(state, candidates, own)


def as_registered(state: SpeciesWithParents, source: Template) -> Candidate:
    """Make an earlier source a candidate again. If its founder was removed, it still gives its shape."""
    id = state.lineage.ids.get(source.name, "")
    if id in state.population and not (person := state.population.by_id(id)).absent:
        return Candidate(source, person.name, person.sex, person.age, person.group, id)
    fit = state.lineage.fits.get(source.name, ParentFit(-1.0))
    sex = state.lineage.bodies.get(source.name, "male" if fit.sex > 0 else "female")
    return Candidate(source, sex=sex, age=reading.ADULT)


def _with_founders(
    state: SpeciesWithParents, candidates: Sequence[Candidate], shapes: Mapping[str, Mapping[str, Value]]
) -> SpeciesWithParents:
    """Add a founder for each candidate that has a name. Those without one are only sources."""
    candidates = [candidate for candidate in candidates if candidate.name]
    founders = state.population.individuals(state.population.founders)
    sexes = [*(person.sex for person in founders), *(candidate.sex for candidate in candidates)]
    state = replace(state, species=worn_by(state.species, sexes))
    values = {c.template.name: {**shapes[c.template.name], **_surface_values(state, c)} for c in candidates}
    return with_founder_values(state, candidates, values)


def with_founder_values(
    state: SpeciesWithParents, candidates: Sequence[Candidate], genes: Mapping[str, Mapping[str, Value]]
) -> SpeciesWithParents:
    """Add or update the founder of each candidate that has a name. `genes` go by its template's name."""
    candidates = [candidate for candidate in candidates if candidate.name]
    values = [genes[candidate.template.name] for candidate in candidates]
    species = widened(state.species, values)
    population, ids = state.population.conformed(species.genes), dict(state.lineage.ids)
    for candidate, own in zip(candidates, values, strict=True):
        person = _founder(species, population, candidate, own)
        population = population.replaced(person) if person.id in population else population.extended([person])
        ids[candidate.template.name] = person.id
    return replace(state, lineage=replace(state.lineage, ids=ids), species=species, population=population)


def _surface_values(state: SpeciesWithParents, candidate: Candidate) -> dict[str, Value]:
    parts = reading.own_parts(state.template, candidate.template)
    values = reading.read_parts(state.species, parts)
    values |= reading.read_tints(state.template, state.species, candidate.template, parts)
    materials = reading.own_materials(state.template, parts)
    for binding in state.species.bound(InputBinding):
        material = materials.get(binding.material)
        if material is not None and (value := candidate.socket(material, binding)) is not None:
            values[binding.gene] = reading.read_input(state.species, binding, value)
    return values


def _founder(
    species: Species, population: Population, candidate: Candidate, values: Mapping[str, Value]
) -> Individual:
    sex: Sex = "male" if candidate.sex == "male" else "female"

    def made(id: str | None) -> Individual:
        return founder(
            species.genes, candidate.name, sex, values, age=candidate.years, group=candidate.group, id=id
        )

    person = made(candidate.id)
    if candidate.id is None and person.id in population:  # A namesake.
        return made(f"{person.id}-{len(population)}")
    if person.id not in population:
        return person
    # An update reads the looks again, and keeps the temperament and the pedigree.
    was = population.by_id(person.id)
    unseen = [gene.name for gene in species.genes if gene.chromosome != "appearance"]
    kept = {
        side: getattr(person, side) | {name: getattr(was, side)[name] for name in unseen}
        for side in ("genes", "active", "passive")
    }
    return replace(person, generation=was.generation, parents=was.parents, **kept)
