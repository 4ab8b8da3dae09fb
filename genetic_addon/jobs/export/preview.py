"""Who is on a crowd's contact sheet, and what is written under them."""

from __future__ import annotations

import tempfile
from collections.abc import Sequence
from pathlib import Path

from ...body.develop.character import develop
from ...body.develop.compiled_species import CompiledSpecies
from ...diagnostics import Diagnostic
from ...formats.crowd.digests import digest_of
from ...formats.images.png import without_text
from ...formats.images.textures import FOLDER, TextureLibrary
from ...genetics import Individual, Population
from ...version import VERSION

_MOST_SHOWN = 100
_MOST_FOUNDERS = 12


def preview(compiled: CompiledSpecies, population: Population, rows: Sequence[int]) -> bytes:
    return without_text(contact_sheet(compiled, population, _shown(population, rows)))


def preview_digest(compiled: CompiledSpecies, population: Population, rows: Sequence[int]) -> str:
    """Changes whenever the preview would. It shows the founders' textures too, which the crowd may lack."""
    people = _shown(population, rows)
    parents = [population.by_id(parent).name for person in people for parent in person.parents]
    return digest_of(VERSION, compiled, repr((people, parents)), without=(Diagnostic,))


def _shown(population: Population, rows: Sequence[int]) -> list[Individual]:
    """The founders and then the first of the crowd, with brothers and sisters side by side."""
    crowd = population.individuals(rows[:_MOST_SHOWN])
    ids = {person.id for person in crowd}
    parents = {parent for person in crowd for parent in person.parents} - ids
    founders = [person for person in population.individuals(population.founders) if person.id in parents]
    crowd = sorted(crowd, key=lambda person: (person.generation, person.parents, -person.age))
    return founders[:_MOST_FOUNDERS] + crowd


def contact_sheet(compiled: CompiledSpecies, population: Population, people: Sequence[Individual]) -> bytes:
    from ...blender.write.contact_sheet import SheetEntry, render_contact_sheet

    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        (folder / FOLDER).mkdir()
        textures = TextureLibrary(lambda name, data: (folder / name).write_bytes(data))
        sitters = []
        for person in people:
            character = develop(compiled, person.genes, person.sex, person.age)
            finishes = {name: textures.finish(look) for name, look in character.looks.items()}
            parents = " + ".join(population.by_id(parent).name.split(" ")[0] for parent in person.parents)
            child = f"{person.sex}, {person.age:.0f}", f"of {parents}"
            lines = child if parents else (person.sex, "founder")
            sitters.append(SheetEntry(character, finishes, person.name, lines, is_founder=not parents))
        render_contact_sheet(compiled, sitters, folder, folder / "sheet.png")
        return (folder / "sheet.png").read_bytes()
