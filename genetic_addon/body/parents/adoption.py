"""Registering characters as founders.

A parent that the species' genes explain only adds a genome. One with a shape, a skin or clothes of its
own becomes a source of the template, and the species gains genes for what it brought.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from ...diagnostics import Diagnostic
from ...genetics import Individual, Population, founder
from ...genetics.genes import Colour, Sex, Value
from ..bindings import InputBinding
from ..develop.character import key_values, with_sex_and_age
from ..develop.compiled_species import CompiledSpecies, compile_species
from ..develop.growth import maturity
from ..mapping import map_species
from ..mesh.surface import Nearest
from ..species import Species
from ..template import Template
from . import reading
from .combine import combine
from .genes import derived_genes, likenesses
from .growing import conformed, extended, widened
from .matching import aligned, counterparts, same_picture, shape_keys, shares_keys
from .sexing import guessed_sexes, stated_sex
from .shapes import Fit


@dataclass(frozen=True)
class Lineage:
    """How a template is put together from its sources. Both mappings go by a character's name."""

    ids: Mapping[str, str] = field(default_factory=dict)
    """The founder that each registered character became."""
    fits: Mapping[str, Fit] = field(default_factory=dict)
    averaged: bool = False

    def template(self, sources: Sequence[Template]) -> Template:
        if not self.fits:
            return sources[0]
        return combine([aligned(sources[0], source) for source in sources], self.fits, self.averaged)


@dataclass(frozen=True, eq=False)
class Candidate:
    """What is left empty is read from the character."""

    template: Template
    name: str = ""
    sex: str = ""
    age: float | None = None
    group: str = ""
    id: str | None = None
    socket: Callable[[str, InputBinding], float | Colour | None] = lambda material, binding: None
    """The value of a bound input, in one of the character's own materials."""


@dataclass(frozen=True, eq=False)
class Household:
    sources: tuple[Template, ...]
    lineage: Lineage
    template: Template
    species: Species
    population: Population
    notes: tuple[Diagnostic, ...] = ()


def adopt(home: Household, candidates: Sequence[Candidate], nearest: Nearest) -> Household:
    candidates = [replace(own, template=aligned(home.sources[0], own.template)) for own in candidates]
    candidates, notes = _completed(home, candidates)
    base = home.sources[0]
    strangers = bool(shape_keys(base)) and not all(shares_keys(base, c.template) for c in candidates)
    registered = {*home.lineage.ids, *(candidate.template.name for candidate in candidates)}
    may_average = base.name in registered and len(registered) > 1
    if home.lineage.averaged or (may_average and strangers and not home.population.characters):
        return _with_sources(home, candidates, {}, None, nearest, notes)

    compiled = compile_species(home.template, home.species, nearest)
    values = {c.template.name: _explained(compiled, c) for c in candidates}
    unexplained = [c for c in candidates if _brings_its_own(compiled, c, values[c.template.name])]
    if not unexplained:
        return _with_founders(replace(home, notes=notes), candidates, values)
    if may_average and not shape_keys(base):
        return _with_sources(home, candidates, {}, None, nearest, notes)
    fits = {}
    for candidate in unexplained:
        name, sex, age = candidate.template.name, candidate.sex, candidate.age or 0.0
        scale = reading.overall_scale(compiled.species, values[name], sex, age)
        values[name] = reading.read_keys(compiled.species, candidate.template) | reading.read_height(
            compiled.species, scale, sex, age
        )
        keys = key_values(compiled, with_sex_and_age(compiled.species, values[name], sex, age))
        fits[name] = Fit(_sex_value(candidate), scale, {key: value for key, value in keys.items() if value})
    return _with_sources(home, candidates, values, fits, nearest, notes)


def _completed(
    home: Household, candidates: Sequence[Candidate]
) -> tuple[list[Candidate], tuple[Diagnostic, ...]]:
    stated = [candidate.sex or stated_sex(candidate.template) for candidate in candidates]
    sexes = guessed_sexes([candidate.template for candidate in candidates], stated)
    notes = tuple(
        Diagnostic(
            "warning",
            candidate.template.name,
            f"taken to be {sex}, by build alone. Set the sex if it is wrong.",
        )
        for candidate, known, sex in zip(candidates, stated, sexes, strict=True)
        if not known
    )
    if len(set(sexes)) == 1 < len(sexes) and not home.population.founders:
        reason = (
            f"all parents are {sexes[0]}, so their mates are drawn around them. Add one of the other sex."
        )
        notes += (Diagnostic("warning", home.species.name, reason),)
    return [
        replace(
            candidate,
            name=candidate.name or candidate.template.name,
            sex=sex,
            age=reading.read_age(home.species, candidate.template)
            if candidate.age is None
            else candidate.age,
        )
        for candidate, sex in zip(candidates, sexes, strict=True)
    ], notes


def _sex_value(candidate: Candidate) -> float:
    return maturity(candidate.age or 0.0) * (1 if candidate.sex == "male" else -1)


def _explained(compiled: CompiledSpecies, candidate: Candidate) -> dict[str, Value]:
    values = reading.read_keys(compiled.species, candidate.template)
    return values | reading.read_bones(
        compiled, candidate.template, values, candidate.sex, candidate.age or 0.0
    )


def _brings_its_own(compiled: CompiledSpecies, candidate: Candidate, values: Mapping[str, Value]) -> bool:
    template, parent = compiled.template, candidate.template
    twins = counterparts(template, parent)
    known = {part.name for part in twins.values()}
    skins = zip(template.body.materials, twins[template.body.name].materials, strict=False)
    return (
        any(part.visible and part.name not in known for part in parent.parts.values())
        or not all(same_picture(template.materials[ours], parent.materials[theirs]) for ours, theirs in skins)
        or not reading.gives_back(compiled, parent, values, candidate.sex, candidate.age or 0.0)
    )


def _with_sources(
    home: Household,
    candidates: Sequence[Candidate],
    values: Mapping[str, Mapping[str, Value]],
    new_fits: Mapping[str, Fit] | None,
    nearest: Nearest,
    notes: tuple[Diagnostic, ...],
) -> Household:
    """With `new_fits`, those parents are added to the template. Without, it becomes the mean of all."""
    averaged = new_fits is None
    fresh = {
        c.template.name: c.template for c in candidates if new_fits is None or c.template.name in new_fits
    }
    sources = tuple(({source.name: source for source in home.sources} | fresh).values())
    if new_fits is None:
        # A newcomer moves the mean, so everyone is read again.
        earlier = [_as_registered(home, aligned(sources[0], s)) for s in sources if s.name not in fresh]
        candidates = [*earlier, *candidates]
        heights = np.array([reading.skin_height(candidate.template) for candidate in candidates])
        scales = (heights / heights.mean()).tolist()
        fits = {c.template.name: Fit(_sex_value(c), s) for c, s in zip(candidates, scales, strict=True)}
    else:
        fits = {**home.lineage.fits, **new_fits}
    lineage = Lineage(home.lineage.ids, fits, averaged)
    template = lineage.template(sources)
    mapped, left_out = map_species(template, nearest, derived_genes(template, sources, fits, averaged))
    species = extended(home.species, mapped, home.template, template, averaged and not home.lineage.averaged)

    own = {name: dict(values.get(name, {})) for name in (c.template.name for c in candidates)}
    for candidate in candidates:
        name = candidate.template.name
        if name in fits:
            own[name] |= likenesses(species, name)
        if averaged:
            own[name] |= reading.read_height(species, fits[name].scale, candidate.sex, candidate.age or 0.0)
    before = likenesses(species, sources[0].name) if averaged and not home.lineage.averaged else {}
    population = conformed(home.population, species.genes, before)
    return _with_founders(
        Household(sources, lineage, template, species, population, (*left_out, *notes)), candidates, own
    )


def _as_registered(home: Household, source: Template) -> Candidate:
    """A source whose founder was removed stays a parent in shape: its descendants have its features."""
    id = home.lineage.ids.get(source.name, "")
    if id in home.population and not (person := home.population.by_id(id)).absent:
        return Candidate(source, person.name, person.sex, person.age, person.group, id)
    fit = home.lineage.fits.get(source.name, Fit(-1.0))
    return Candidate(source, sex="male" if fit.sex > 0 else "female", age=reading.ADULT)


def _with_founders(
    home: Household, candidates: Sequence[Candidate], shapes: Mapping[str, Mapping[str, Value]]
) -> Household:
    """Candidates with no name are only sources, and become no founders."""
    candidates = [candidate for candidate in candidates if candidate.name]
    values = [{**shapes[c.template.name], **_surface_values(home, c)} for c in candidates]
    species = widened(home.species, values)
    population, ids = home.population.conformed(species.genes), dict(home.lineage.ids)
    for candidate, own in zip(candidates, values, strict=True):
        person = _founder(species, population, candidate, own)
        population = population.replaced(person) if person.id in population else population.extended([person])
        ids[candidate.template.name] = person.id
    return replace(home, lineage=replace(home.lineage, ids=ids), species=species, population=population)


def _surface_values(home: Household, candidate: Candidate) -> dict[str, Value]:
    parts = reading.own_parts(home.template, candidate.template)
    values = reading.read_parts(home.species, parts)
    values |= reading.read_tints(home.template, home.species, candidate.template, parts)
    materials = reading.own_materials(home.template, parts)
    for binding in home.species.bound(InputBinding):
        if (
            binding.material in materials
            and (value := candidate.socket(materials[binding.material], binding)) is not None
        ):
            values[binding.gene] = reading.read_input(home.species, binding, value)
    return values


def _founder(
    species: Species, population: Population, candidate: Candidate, values: Mapping[str, Value]
) -> Individual:
    sex: Sex = "male" if candidate.sex == "male" else "female"

    def made(id: str | None) -> Individual:
        return founder(
            species.genes, candidate.name, sex, values, age=candidate.age or 0.0, group=candidate.group, id=id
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
