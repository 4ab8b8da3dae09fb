"""Simulating in the open scene's set, with the crowd that is spawned there or with a new one."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path

import numpy as np

from ...blender.animation.adapted_actions import is_edited
from ...blender.animation.curves import scene_rate
from ...blender.discovery.attachment import rest_matrix
from ...blender.discovery.characters import metres_per_unit
from ...blender.simulation import baked_actions, marks, parts
from ...blender.simulation.read_set import read_set, standing_place
from ...blender.simulation.sample_set import append_set
from ...blender.simulation.scene_dressing import clear_stage
from ...blender.spawn import character_objects
from ...blender.spawn.character_objects import CharacterObject
from ...blender.spawn.placement import Scene, Text
from ...diagnostics import GeneticError
from ...formats.recipe import Recipe, checked_for_export
from ...formats.recipe.simulation import settings_of
from ...jobs.blas import on_one_thread
from ...jobs.breed import check_numbers
from ...jobs.progress import Progress, Steps
from ...jobs.simulate.folder import check_out, engine_steps
from ...jobs.simulate.minds import MindMaker, walks
from ...jobs.simulate.parts import with_directed
from ...jobs.simulate.performance import performance_steps
from ...jobs.simulate.run import run_steps
from ...jobs.simulate.sample import SQUARE, sample_village
from ...life.direction.zones import Part
from ...life.locomotion.movement import frame_times
from ...life.record import Record, Recording
from ...life.scenery import Scenery
from ...math3d.arrays import Floats
from ..exporting import with_ancestors
from ..spawning import bred_crowd
from ..state import cache_of, state_of
from .baking import bake_steps

_POST = np.array([[(-0.3, 0, 0), (0.3, 0, 0), (0, 0, 3)], [(0, -0.3, 0), (0, 0.3, 0), (0, 0, 3)]])
"""Two triangles that stand for a person, in metres."""


def load_village(scene: Scene, species_block: Text | None = None) -> Floats:
    """Append the sample village, and hide the species' parents.

    Return the (2, 3) corners of its square, in the scene's units.
    """
    append_set(sample_village(), scene)
    if species_block:
        clear_stage(species_block, scene)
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
    retake: tuple[Collection[str], Mapping[str, Recording]] | None = None,
) -> Steps[list[CharacterObject]]:
    """Bake these characters or, with None, a new crowd; with `recipe.out`, export them too.

    They begin where they stand if `in_place`, or if the set has no starts, no zones and no village.
    Other characters that stand in the scene are walked round, and pinned ones keep their animation.
    A `retake` gives the ids of the only ones to bake, and the recordings of all who keep their travel.
    """
    check_numbers(recipe)
    recipe, settings = checked_for_export(recipe), settings_of(recipe)
    if characters is not None and not characters:
        raise GeneticError("No spawned characters are selected. Select some, or simulate a new crowd.")
    yield Progress("Reading the set")
    scenery, notes = read_set(scene)
    cast = {one.id: one for one in parts.cast_in(scene) if one.species_block == species_block}
    own_parts = {id: part for id, part in scenery.parts.items() if id in cast}
    if retake:
        own_parts = {id: replace(own_parts.get(id, Part()), recording=retake[1].get(id)) for id in cast}
    scenery = replace(scenery, parts=own_parts)
    pinned = {id: part.recording for id, part in own_parts.items() if part.recording}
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
        missing = sorted(pinned.keys() - {person.id for person in people})
        people = with_directed(
            people, [population.by_id(id) for id in missing if id in population], own_parts
        )
    else:
        everyone = [*characters, *(cast[id] for id in pinned)]
        population = with_ancestors(species_block, everyone)
        people = population.individuals(sorted({population.row(character.id) for character in everyone}))
    scenery = _with_bystanders(scenery, scene, {person.id for person in people})
    stands = {character.id: standing_place(character.rig, scene) for character in characters or ()}
    village = not walks(settings.mind, scenery, recipe) and scenery.institution and not script
    shares = any(zone.activity.share for zone in scenery.zones.values())
    standing = {
        id: stand for id, stand in stands.items() if not (retake and baked_actions.BAKED in cast[id].rig)
    }
    if not in_place and (village or shares or any(place.start for place in scenery.places.values())):
        standing = {}
    result = yield from run_steps(loaded, recipe, settings, scenery, people, script, standing, notes)
    record, usual = result.record, result.locomotion
    kept = {id for id, recording in pinned.items() if _covers(cast[id], recording, record, scene)}
    if retake:
        kept = cast.keys() - retake[0]
    performance = yield from performance_steps(loaded, recipe, population, record, usual, own_parts)
    if recipe.out:
        files = result.log_files(loaded, recipe, settings)
        others = set(population.columns.ids) - {one.id for one in people}
        exported = replace(performance, population=population.without(others))
        yield from engine_steps(exported, result, files, recipe.out, nullcontext(scene))
    rigs = yield from bake_steps(performance, scene, None, result.properties(), species_block, kept)
    for character in characters or ():
        character.rig[marks.STOOD] = stands[character.id]
    return [CharacterObject(rig) for rig in rigs]


def _covers(character: CharacterObject, recording: Recording, record: Record, scene: Scene) -> bool:
    """Return whether a pinned character's action fits this bake, or else is the artist's own work by now."""
    times, action = frame_times(record, scene_rate(scene)), character.rig.animation_data.action
    same = np.allclose(recording.track[[0, -1], 0], (record.window or record.tracks).times[[0, -1]])
    frames = scene.frame_start, scene.frame_start + len(times) - 1
    return bool(same and np.allclose(action.frame_range, frames)) or is_edited(character.rig)


def _with_bystanders(scenery: Scenery, scene: Scene, simulated: set[str]) -> Scenery:
    """Add an obstacle for each visible character that is not simulated."""
    here, metres = set(scene.objects), metres_per_unit(scene)
    others = (one for one in character_objects.all_characters() if one.linked and one.id not in simulated)
    rigs = [one.rig for one in others if one.rig in here and one.rig.visible_get()]
    shown = [rig for rig in rigs if not (baked_actions.BAKED in rig or baked_actions.is_performing(rig))]
    posts = [_POST + rest_matrix(rig)[:3, 3] * metres for rig in shown]
    return replace(scenery, obstacles=np.concatenate([scenery.obstacles, *posts]))
