"""Exports what stands in the scene: characters for an engine, and their pedigree as a picture."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..blender.discovery.attachment import rest_matrix
from ..blender.discovery.characters import heading_in
from ..blender.spawn.character_objects import CharacterObject
from ..blender.storage.species_store import Text, species_blocks
from ..diagnostics import GeneticError
from ..formats.charts.pedigree import pedigree_svg
from ..formats.crowd.listing import MANIFEST
from ..formats.files import make_folder, write_atomic
from ..formats.recipe import Recipe, checked_for_export
from ..genetics import Population
from ..jobs.blas import on_one_thread
from ..jobs.breed import check_numbers, population_for
from ..jobs.export.crowd import Crowd, export_steps
from ..jobs.export.manifest import placement_to_data
from ..jobs.progress import Progress, Steps
from .characters import person_of
from .playing import pipeline_of
from .state import cache_of, state_of


@on_one_thread
def export_scene_steps(
    species_block: Text, characters: Sequence[CharacterObject] | None, recipe: Recipe, out: Path
) -> Steps[Crowd]:
    """Export these characters as they look and where they stand or, given None, the recipe's new crowd."""
    check_numbers(recipe)
    recipe = checked_for_export(recipe)
    make_folder(out, keep=False)
    if characters is not None and not characters:
        raise GeneticError("There are no spawned characters to export. Select some, or export a new crowd.")
    yield from cache_of(species_block).up_to_date_steps()
    loaded = cache_of(species_block).loaded()
    if len(species_blocks()) > 1:  # The recipe in crowd.json must then say which species it means.
        recipe = replace(recipe, tables={"species": {"character": loaded.species.name}})
    if characters is None:
        yield Progress("Breeding")
        population = population_for(loaded, recipe)
        rows: Sequence[int] = population.characters
    else:
        population = with_ancestors(species_block, characters)
        rows = sorted({population.row(character.id) for character in characters})
        recipe = replace(recipe, genomes=out / MANIFEST)
    # If someone stands in the scene twice, the first place counts.
    entries = {one.id: _placement(one, loaded.template.metres_per_unit) for one in reversed(characters or ())}
    yield Progress("Reading the clips")
    pipeline = pipeline_of(species_block)
    takes = pipeline.exported(pipeline.takes)
    recipe = replace(recipe, panel_takes=bool(takes.prepared))
    return (yield from export_steps(loaded, population, rows, recipe, out, takes, entries=entries))


def _placement(character: CharacterObject, metres_per_unit: float) -> dict[str, object]:
    matrix = rest_matrix(character.rig)
    x, y, z = matrix[:3, 3] * metres_per_unit
    return {"placement": placement_to_data(((x, y, z), math.degrees(heading_in(matrix))))}


def export_pedigree(species_block: Text, characters: Sequence[CharacterObject], path: Path) -> int:
    """Draw these characters and all their ancestors as an SVG file, and return how many were drawn."""
    if not characters:
        raise GeneticError("There are no characters to draw. Spawn a family first.")
    population, everyone = with_ancestors(species_block, characters), state_of(species_block).base.columns
    gone = set(everyone.ids[everyone.absent])
    people = [replace(person, absent=person.id in gone) for person in population]
    make_folder(path.parent)
    write_atomic(path, pedigree_svg(people, population.genes.species).encode())
    return len(people)


def with_ancestors(species_block: Text, characters: Sequence[CharacterObject]) -> Population:
    """Return these characters at the ages at which they are shown, with their ancestors marked absent."""
    population = state_of(species_block).population
    shown = {character.id: character for character in characters}
    for character in shown.values():
        if character.age is not None or character.id not in population:
            population = population.replaced(person_of(character))
    return population.without(id for id in population.columns.ids if id not in shown)
