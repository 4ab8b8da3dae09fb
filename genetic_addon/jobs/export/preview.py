"""Who is on a crowd's contact sheet, and what is written under them."""

from __future__ import annotations

from collections.abc import Container, Sequence
from typing import Any

from ...body.develop.character import develop, looks, with_sex_and_age, worn
from ...body.develop.compiled_species import CompiledSpecies
from ...body.pausing import Work
from ...diagnostics import Diagnostic
from ...formats.crowd.digests import digest_of
from ...formats.images.textures import Finish, TextureLibrary
from ...formats.preview.contact_sheet import SheetEntry, draw_contact_sheet
from ...genetics import Individual, Population
from ...genetics.bodies import sexes_shown
from ...version import VERSION
from ..progress import finish

_MOST_SHOWN = 100
_MOST_FOUNDERS = 12


def preview(
    compiled: CompiledSpecies, population: Population, rows: Sequence[int], registered: Container[str] = ()
) -> Work[bytes]:
    """Return a PNG of the crowd, after those of its parents whose ids are `registered`."""
    crowd = population.individuals(rows[:_MOST_SHOWN])
    return _sheet_work(compiled, population, _shown(population, crowd, registered), crowd)


def preview_digest(
    compiled: CompiledSpecies, population: Population, rows: Sequence[int], registered: Container[str] = ()
) -> str:
    """Changes whenever the preview would. It shows the founders' textures too, which the crowd may lack."""
    crowd = population.individuals(rows[:_MOST_SHOWN])
    people = _shown(population, crowd, registered)
    parents = [population.by_id(parent).name for person in people for parent in person.parents]
    order = [person.id for person in crowd]
    return digest_of(
        VERSION, compiled.template, compiled.species, repr((people, parents, order)), without=(Diagnostic,)
    )


def _shown(
    population: Population, crowd: Sequence[Individual], registered: Container[str]
) -> list[Individual]:
    """The registered parents and then the crowd, with brothers and sisters side by side.

    Drawn founders are in no file, and may be of a sex that no body shows.
    """
    parents = {parent for person in crowd for parent in person.parents} - {person.id for person in crowd}
    founders = [
        person
        for person in population.individuals(population.founders)
        if person.id in parents and person.id in registered and person.sex in sexes_shown(population.genes)
    ]
    siblings = sorted(crowd, key=lambda person: (person.generation, person.parents, -person.age))
    return founders[:_MOST_FOUNDERS] + siblings


def contact_sheet(
    compiled: CompiledSpecies, population: Population, people: Sequence[Individual], **layout: Any
) -> bytes:
    """Return a PNG of these people, each with textures of their own."""
    return finish(_sheet_work(compiled, population, people, (), **layout))


def _sheet_work(
    compiled: CompiledSpecies,
    population: Population,
    people: Sequence[Individual],
    crowd: Sequence[Individual],
    **layout: Any,
) -> Work[bytes]:
    """Return a PNG of these people. Those of them in `crowd` get the textures that its files have.

    Which texture a person gets depends on who came before, so `crowd` is in the files' order.
    `layout` is passed on to `draw_contact_sheet`.
    """
    from ...blender.lettering import lettering

    shared, entries = TextureLibrary(), []
    exported = {person.id: _finishes(compiled, person, shared) for person in crowd}
    for person in people:
        yield
        textures = shared if person.id in exported else TextureLibrary()
        finishes = exported.get(person.id) or _finishes(compiled, person, textures)
        character = develop(compiled, person.genes, person.sex, person.age)
        parents = " + ".join(population.by_id(parent).name.split(" ")[0] for parent in person.parents)
        child = f"{person.sex}, {person.age:.0f}", f"of {parents}"
        lines = child if parents else (person.sex, "founder")
        entries.append(SheetEntry(character, finishes, textures.sources, person.name, lines, not parents))
    return (yield from draw_contact_sheet(compiled, entries, lettering, **layout))


def _finishes(compiled: CompiledSpecies, person: Individual, textures: TextureLibrary) -> dict[str, Finish]:
    """Choose a person's materials as an export does."""
    values = with_sex_and_age(compiled.species, person.genes, person.sex, person.age)
    own = looks(compiled, values, worn(compiled, values))
    return {name: textures.finish(look) for name, look in own.items()}
