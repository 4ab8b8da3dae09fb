"""Simulating in the open scene's set, with the crowd that is spawned there or with a new one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..blender.discovery.attachment import rest_matrix
from ..blender.discovery.characters import metres_per_unit
from ..blender.simulation import baked_actions, marks
from ..blender.simulation.read_set import read_set, standing_place
from ..blender.simulation.sample_set import append_set
from ..blender.spawn import character_objects
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.placement import Scene, Text
from ..diagnostics import GeneticError
from ..formats.recipe import Recipe
from ..formats.recipe.simulation import settings_of
from ..jobs.blas import on_one_thread
from ..jobs.breed import check_numbers
from ..jobs.progress import Progress, Steps
from ..jobs.simulate.folder import check_out, engine_steps
from ..jobs.simulate.minds import MindMaker
from ..jobs.simulate.performance import performance_steps
from ..jobs.simulate.run import run_steps
from ..jobs.simulate.sample import SQUARE, sample_village
from ..life.scenery import Scenery
from ..math3d.arrays import Floats
from .baking import bake_steps
from .exporting import with_ancestors
from .spawning import bred_crowd
from .state import cache_of, state_of

_POST = np.array([[(-0.3, 0, 0), (0.3, 0, 0), (0, 0, 3)], [(0, -0.3, 0), (0, 0.3, 0), (0, 0, 3)]])
"""Two triangles that stand for a person, in metres."""


def load_village(scene: Scene) -> Floats:
    """Append the sample village. Return the (2, 3) corners of its square, in the scene's units."""
    append_set(sample_village(), scene)
    return np.array(SQUARE) / metres_per_unit(scene)


def own_crowd(species_block: Text, scene: Scene) -> list[CharacterObject]:
    """Return the characters that the artist has spawned in this scene as a crowd.

    This leaves out the parents, those labelled in a row or a family tree, and those spawned by a bake.
    """
    here, state = set(scene.objects), state_of(species_block)
    crowd = here - {item.parent for item in here if character_objects.LABEL in item}
    crowd = {item for item in crowd if baked_actions.BAKED not in item}
    spawned = (one for one in character_objects.spawned(species_block) if one.rig in crowd)
    return [one for one in spawned if (person := state.person(one.id)) and person.generation]


@on_one_thread
def simulate_scene_steps(
    species_block: Text,
    scene: Scene,
    characters: Sequence[CharacterObject] | None,
    recipe: Recipe,
    script: Path | MindMaker | None = None,
    *,
    in_place: bool = False,
) -> Steps[list[CharacterObject]]:
    """Bake these characters or, with None, a new crowd; with `recipe.out`, export them too.

    They begin where they stand if `in_place`, or if the set has no starts and no village.
    Other characters that stand in the scene are walked round.
    """
    check_numbers(recipe)
    settings = settings_of(recipe)
    if characters is not None and not characters:
        raise GeneticError("No spawned characters are selected. Select some, or simulate a new crowd.")
    yield Progress("Reading the set")
    scenery, notes = read_set(scene)
    cache = cache_of(species_block)
    yield from cache.up_to_date_steps() if recipe.out else cache.compile_steps()
    loaded = cache.loaded()
    if recipe.out:
        check_out(recipe.out, loaded, recipe, settings)
    if characters is None:
        yield Progress("Breeding")
        population, people = bred_crowd(
            species_block, count=recipe.count, generations=recipe.generations, seed=recipe.seed
        )
    else:
        population = with_ancestors(species_block, characters)
        people = population.individuals(sorted({population.row(character.id) for character in characters}))
    scenery = _with_bystanders(scenery, scene, {person.id for person in people})
    stands = {character.id: standing_place(character.rig, scene) for character in characters or ()}
    village = settings.mind != "walk" and scenery.institution and not script
    in_place = in_place or not (village or any(place.start for place in scenery.places.values()))
    standing = stands if in_place else None
    result = yield from run_steps(loaded, recipe, settings, scenery, people, script, standing, notes)
    performance = yield from performance_steps(loaded, recipe, population, result.record, result.locomotion)
    if recipe.out:
        files = result.log_files(loaded, recipe, settings)
        others = set(population.columns.ids) - {one.id for one in people}
        exported = replace(performance, population=population.without(others))
        yield from engine_steps(exported, result, files, recipe.out, nullcontext(scene))
    rigs = yield from bake_steps(performance, scene, None, result.properties(), species_block)
    for character in characters or ():
        character.rig[marks.STOOD] = stands[character.id]
    return [CharacterObject(rig) for rig in rigs]


def _with_bystanders(scenery: Scenery, scene: Scene, simulated: set[str]) -> Scenery:
    """Add an obstacle for each visible character that is not simulated."""
    here, metres = set(scene.objects), metres_per_unit(scene)
    others = (one for one in character_objects.all_characters() if one.linked and one.id not in simulated)
    rigs = [one.rig for one in others if one.rig in here and one.rig.visible_get()]
    shown = [rig for rig in rigs if not (baked_actions.BAKED in rig or baked_actions.is_performing(rig))]
    posts = [_POST + rest_matrix(rig)[:3, 3] * metres for rig in shown]
    return replace(scenery, obstacles=np.concatenate([scenery.obstacles, *posts]))
