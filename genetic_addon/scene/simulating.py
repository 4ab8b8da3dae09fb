"""Simulating in the open scene: its own set, and its own crowd or a new one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ..blender.discovery.characters import metres_per_unit, rest_matrix
from ..blender.simulation import baked_actions, marks
from ..blender.simulation.read_set import read_set, standing_place
from ..blender.simulation.sample_set import append_set
from ..blender.spawn import character_objects
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.placement import Scene, Text
from ..diagnostics import Diagnostic, GeneticError, gathered
from ..formats.recipe import Recipe
from ..formats.recipe.simulation import settings_of
from ..jobs.blas import on_one_thread
from ..jobs.breed import check_numbers
from ..jobs.progress import Progress, Steps
from ..jobs.simulate.folder import check_out, engine_steps, log_files
from ..jobs.simulate.minds import MindMaker
from ..jobs.simulate.performance import performance
from ..jobs.simulate.run import living_steps, sample_village
from ..life.scenery import Scenery
from ..math3d.arrays import Floats
from .baking import bake_steps
from .exporting import with_ancestors
from .reading import loaded_of, preparing
from .spawning import bred_crowd
from .state import state_of

_POST = np.array([[(-0.3, 0, 0), (0.3, 0, 0), (0, 0, 3)], [(0, -0.3, 0), (0, 0.3, 0), (0, 0, 3)]])
"""Two triangles that stand for a person, in metres."""
_SQUARE = np.array([(-22, -16, 0), (22, 24, 4)])


def load_village(scene: Scene) -> Floats:
    """Returns (2, 3): the corners of a box round its square, in the scene's units."""
    append_set(sample_village(), scene)
    return _SQUARE / metres_per_unit(scene)


def own_crowd(species_block: Text, scene: Scene) -> list[CharacterObject]:
    """Whom the artist has spawned here as a crowd.

    Not the parents, not who stands over its name in a row or a family tree, and not who came with a bake.
    """
    here, state = set(scene.objects), state_of(species_block)
    crowd = here - {item.parent for item in here if _has(item, character_objects.LABEL)}
    actors = [
        one
        for one in character_objects.spawned(species_block)
        if one.rig in crowd and not _has(one.rig, baked_actions.BAKED)
    ]
    return [actor for actor in actors if (person := state.person(actor.id)) and person.generation]


@on_one_thread
def simulate_scene_steps(
    species_block: Text,
    scene: Scene,
    actors: Sequence[CharacterObject] | None,
    recipe: Recipe,
    script: Path | MindMaker | None = None,
    *,
    in_place: bool = False,
) -> Steps[tuple[list[CharacterObject], list[Diagnostic]]]:
    """Bake these characters or, with None, a new crowd; with `recipe.out`, export them too.

    They begin where they stand if `in_place`, or if the set has no starts and no village.
    Other characters that stand in the scene are walked round.
    """
    check_numbers(recipe)
    settings = settings_of(recipe)
    if actors is not None and not actors:
        raise GeneticError("No spawned characters are selected. Select some, or simulate a new crowd.")
    yield Progress("Reading the set")
    scenery, notes = read_set(scene)
    yield from preparing(species_block)
    loaded = loaded_of(species_block)
    earlier = check_out(recipe.out, loaded, recipe, settings) if recipe.out else []
    if actors is None:
        yield Progress("Breeding")
        population, people = bred_crowd(
            species_block, count=recipe.count, generations=recipe.generations, seed=recipe.seed
        )
    else:
        population = with_ancestors(species_block, actors)
        people = population.individuals(sorted({population.row(actor.id) for actor in actors}))
    scenery = _with_bystanders(scenery, scene, {person.id for person in people})
    stands = {actor.id: standing_place(actor.rig, scene) for actor in actors or ()}
    village = settings.mind != "walk" and scenery.institution and not script
    in_place = in_place or not (village or any(place.start for place in scenery.places.values()))
    lived = yield from living_steps(
        loaded, recipe, settings, scenery, people, script, stands if in_place else None
    )
    lived = replace(lived, notes=(*notes, *lived.notes))
    show = yield from performance(loaded, recipe, population, lived.record)
    if recipe.out:
        files = log_files(lived, loaded, recipe, settings)
        exported = replace(
            show, population=population.without(set(population.columns.ids) - {one.id for one in people})
        )
        yield from engine_steps(exported, lived, files, recipe.out, earlier, nullcontext(scene))
    rigs = yield from bake_steps(show, scene, properties=lived.properties(), species_block=species_block)
    for actor in actors or ():
        actor.rig[marks.STOOD] = stands[actor.id]
    return [CharacterObject(rig) for rig in rigs], gathered([*lived.notes, *show.notes])


def _has(item: Any, name: str) -> bool:
    return name in item


def _with_bystanders(scenery: Scenery, scene: Scene, simulated: set[str]) -> Scenery:
    here, metres = set(scene.objects), metres_per_unit(scene)
    rigs = [
        actor.rig
        for actor in character_objects.all_characters()
        if actor.linked and actor.rig in here and actor.id not in simulated
    ]
    shown = [
        rig
        for rig in rigs
        if rig.visible_get() and not (_has(rig, baked_actions.BAKED) or baked_actions.is_performing(rig))
    ]
    posts = [_POST + rest_matrix(rig)[:3, 3] * metres for rig in shown]
    return replace(scenery, obstacles=np.concatenate([scenery.obstacles, *posts]))
