"""Writing what stands in the scene: characters for an engine, and their pedigree as a picture."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path

from ..blender.discovery.characters import heading_in, rest_matrix
from ..blender.spawn.character_objects import CharacterObject
from ..blender.storage.species_store import Text, species_blocks
from ..diagnostics import GeneticError
from ..formats.charts.pedigree import pedigree_svg
from ..formats.crowd.listing import MANIFEST
from ..formats.files import make_folder, write_atomic
from ..formats.recipe import Recipe, checked_for_export
from ..genetics import Population
from ..jobs.blas import on_one_thread
from ..jobs.breed import bred, check_numbers
from ..jobs.export.crowd import Crowd, export_steps
from ..jobs.export.manifest import Placement, placement_to_data
from ..jobs.progress import Progress, Steps
from .characters import person_of
from .state import cache_of, state_of
from .take_clips import TakeCache, exported_takes


@on_one_thread
def export_scene_steps(
    species_block: Text, actors: Sequence[CharacterObject] | None, recipe: Recipe, out: Path
) -> Steps[Crowd]:
    """These characters as and where they stand or, with None, a new crowd as the recipe says."""
    check_numbers(recipe)
    recipe = checked_for_export(recipe)
    make_folder(out, keep=False)
    if actors is not None and not actors:
        raise GeneticError("There are no spawned characters to export. Select some, or export a new crowd.")
    yield from cache_of(species_block).compile_steps()
    loaded = cache_of(species_block).loaded()
    if len(species_blocks()) > 1:  # For crowd.json's recipe.
        recipe = replace(recipe, tables={"species": {"character": loaded.species.name}})
    if actors is None:
        yield Progress("Breeding")
        population = bred(loaded, recipe)
        rows: Sequence[int] = population.characters
    else:
        population = with_ancestors(species_block, actors)
        rows = sorted({population.row(actor.id) for actor in actors})
        recipe = replace(recipe, genomes=out / MANIFEST)
    entries = {
        actor.id: {"placement": placement_to_data(_standing(actor, loaded.template.metres_per_unit))}
        for actor in reversed(actors or ())  # Of someone who stands there twice, the first.
    }
    yield Progress("Reading the clips")
    takes = exported_takes(TakeCache(species_block))
    recipe = replace(recipe, panel_takes=bool(takes.prepared))
    return (yield from export_steps(loaded, population, rows, recipe, out, takes, entries=entries))


def _standing(actor: CharacterObject, metres_per_unit: float) -> Placement:
    matrix = rest_matrix(actor.rig)
    x, y, z = matrix[:3, 3] * metres_per_unit
    return (x, y, z), math.degrees(heading_in(matrix))


def export_pedigree(species_block: Text, actors: Sequence[CharacterObject], path: Path) -> int:
    """These characters and all their ancestors. Returns how many that makes."""
    if not actors:
        raise GeneticError("There are no characters to draw. Spawn a family first.")
    population, everyone = with_ancestors(species_block, actors), state_of(species_block).base.columns
    gone = set(everyone.ids[everyone.absent])
    people = [replace(person, absent=person.id in gone) for person in population]
    make_folder(path.parent)
    write_atomic(path, pedigree_svg(people, population.genes.species).encode())
    return len(people)


def with_ancestors(species_block: Text, actors: Sequence[CharacterObject]) -> Population:
    """Each at the age at which it is shown. Everyone else is left out, or absent if an ancestor."""
    population = state_of(species_block).population
    shown = {actor.id: actor for actor in actors}
    for actor in shown.values():
        if actor.age is not None or actor.id not in population:
            population = population.replaced(person_of(actor))
    return population.without(id for id in population.columns.ids if id not in shown)
