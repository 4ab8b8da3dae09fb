"""Exports what stands in the scene: characters for an engine, and their pedigree as a picture."""

from __future__ import annotations

import math
from collections.abc import Container, Mapping, Sequence
from dataclasses import replace
from pathlib import Path
from typing import TypeAlias

import numpy as np

from ..blender.animation.adapted_actions import playback_of
from ..blender.discovery.attachment import rest_matrix
from ..blender.discovery.characters import heading_in
from ..blender.simulation.parts import has_recording
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.instances import Object, read_instances, shown_bodies
from ..blender.storage.species_store import Text, species_blocks
from ..diagnostics import GeneticError, warn
from ..formats.charts.pedigree import pedigree_svg
from ..formats.crowd.listing import MANIFEST
from ..formats.files import make_folder, write_atomic
from ..formats.recipe import Recipe, checked_for_export
from ..genetics import Population
from ..jobs.blas import on_one_thread
from ..jobs.breed import check_numbers, population_for
from ..jobs.export.crowd import Crowd, export_steps
from ..jobs.export.instanced import Direction
from ..jobs.export.manifest import placement_to_data
from ..jobs.progress import Progress, Steps
from ..math3d.arrays import Floats
from ..math3d.rotations import about_z
from .animation.playing import pipeline_of
from .characters import person_of
from .spawning import bred_crowd
from .state import cache_of, state_of

Backgrounds: TypeAlias = Mapping[Object, Sequence[CharacterObject]]
"""The objects of background crowds, each with the bodies that it shows."""


@on_one_thread
def export_scene_steps(
    species_block: Text,
    characters: Sequence[CharacterObject] | None,
    recipe: Recipe,
    out: Path,
    backgrounds: Backgrounds | None = None,
) -> Steps[Crowd]:
    """Export these characters as they look and where they stand or, given None, the recipe's new crowd.

    Each place in one of the `backgrounds` gets a character of its own, who is bred for it.
    """
    check_numbers(recipe)
    recipe = checked_for_export(recipe)
    make_folder(out, keep=False)
    if characters is not None and not (characters or backgrounds):
        raise GeneticError("There are no spawned characters to export. Select some, or export a new crowd.")
    if any(has_recording(one.rig) for one in characters or ()):
        warn(
            "What these characters do in the simulation is not exported here, only the ticked takes. "
            "To export the shot, set Export To under Animate > Direct > Bake and Export."
        )
    yield from cache_of(species_block).up_to_date_steps()
    loaded = cache_of(species_block).loaded()
    if len(species_blocks()) > 1:  # The recipe in crowd.json must then say which species it means.
        recipe = replace(recipe, tables={"species": {"character": loaded.species.name}})
    spots = _spots(characters or (), backgrounds or {})
    if characters is None:
        yield Progress("Breeding")
        population = population_for(loaded, recipe)
        rows: Sequence[int] = population.characters
        placed = {}
    else:
        yield Progress("Breeding")
        population, ids = _with_extras(species_block, characters, len(spots) - len(characters), recipe.seed)
        # If someone stands in the scene twice, the first place counts.
        placed = dict(zip(reversed(ids), reversed(spots), strict=True))
        rows = sorted(map(population.row, placed))
        recipe = replace(recipe, genomes=out / MANIFEST)
    entries = {id: _placement(matrix, loaded.template.metres_per_unit) for id, (matrix, *_) in placed.items()}
    yield Progress("Reading the clips")
    pipeline = pipeline_of(species_block)
    takes = pipeline.exported(pipeline.takes)
    recipe = replace(recipe, panel_takes=bool(takes.prepared))
    names = {key: pipeline.prepared(key).clip.name for key in pipeline.takes if pipeline.settings(key).export}
    first_takes = {id: names[take] for id, (_, take, _) in placed.items() if take in names}
    unit = loaded.template.metres_per_unit
    direction = Direction(
        first_takes, seats={id: seat * unit for id, (*_, seat) in placed.items() if seat.any()}
    )
    for key in {take for _, take, seat in spots if seat.any()} & pipeline.takes.keys() - names.keys():
        warn(f"The audience plays '{pipeline.takes[key].name}', which is not exported. Tick it under Takes.")
    steps = export_steps(loaded, population, rows, recipe, out, takes, entries=entries, direction=direction)
    return (yield from steps)


def _spots(
    characters: Sequence[CharacterObject], backgrounds: Backgrounds
) -> list[tuple[Floats, str, Floats]]:
    """Return the (4, 4) matrix, the take's key and the (3,) way to its seat, or 0, for each character.

    The background crowds' instances follow.
    """

    def take_of(character: CharacterObject) -> str:
        playback = playback_of(character.rig)
        return playback.take if playback else ""

    spots: list[tuple[Floats, str, Floats]]
    spots = [(rest_matrix(one.rig), take_of(one), np.zeros(3)) for one in characters]
    for item, bodies in backgrounds.items():
        crowd, takes = read_instances(item), {one: take_of(one) for one in bodies}
        matrices = np.tile(np.eye(4), (len(crowd.places), 1, 1))
        matrices[:, :3, :3], matrices[:, :3, 3] = about_z(crowd.headings), crowd.places
        played = (takes[one] for one in shown_bodies(item, bodies))
        seats = 0 * crowd.places if crowd.seats is None else crowd.seats
        spots += zip(rest_matrix(item) @ matrices, played, seats, strict=True)
    return spots


def _with_extras(
    species_block: Text, characters: Sequence[CharacterObject], count: int, seed: int
) -> tuple[Population, list[str]]:
    """Return the characters and `count` newly bred ones, as a population with their ancestors and as ids."""
    ids, population = [one.id for one in characters], state_of(species_block).population
    if count:
        # The same seed may have bred some of the characters too.
        shown = set(ids)
        population, crowd = bred_crowd(species_block, count=count + len(shown), generations=1, seed=seed)
        ids += [one.id for one in crowd if one.id not in shown][:count]
    return _only(population, characters, set(ids)), ids


def _placement(matrix: Floats, metres_per_unit: float) -> dict[str, object]:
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
    return _only(state_of(species_block).population, characters, {character.id for character in characters})


def _only(population: Population, characters: Sequence[CharacterObject], shown: Container[str]) -> Population:
    for character in {character.id: character for character in characters}.values():
        if character.age is not None or character.id not in population:
            population = population.replaced(person_of(character))
    return population.without(id for id in population.columns.ids if id not in shown)
