"""A performance baked into a scene: linked characters, their actions, and props in their hands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ..blender.animation.curves import scene_rate
from ..blender.animation.fitted_actions import is_tweaked
from ..blender.discovery.characters import SourceCharacter, find_characters, metres_per_unit
from ..blender.read import sources
from ..blender.scratch import all_or_nothing, temporary_data
from ..blender.simulation import baked_actions, scene_dressing
from ..blender.spawn import character_objects, expressions, linked, placement
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.placement import Collection, Scene, Text
from ..blender.storage import species_store
from ..blender.storage.append import Appended, appended, packing
from ..blender.write.blend import write_blocks
from ..body.develop.character import Character, develop
from ..diagnostics import GeneticError, warn
from ..formats.recipe.animation import expressions_to_data
from ..jobs.progress import Progress, Steps
from ..jobs.simulate.performance import Performance, Properties, check_tables
from ..jobs.source import source_path
from ..life.locomotion.movement import acts_of, frame_times
from ..life.locomotion.props import grip, prop_sizes
from ..wording import listing
from .characters import redevelop
from .faces import give_keys
from .reading import colour_materials, compiled_of, preparing, shared_meshes_of
from .spawning import MOST_WITH_SOLID_COLOURS
from .species import keep, mark_developed
from .state import save_person, save_population, state_of, with_crowd

_AT_A_TIME = 25


@dataclass(frozen=True)
class _Part:
    """An agent's action, written but not yet playing."""

    actor: CharacterObject
    action: Any
    keys: tuple[str, ...]


def bake_steps(
    show: Performance,
    scene: Scene,
    props: Mapping[str, Any] | None = None,
    properties: Properties | None = None,
    species_block: Text | None = None,
) -> Steps[list[Any]]:
    """In place of any earlier bake; until the end nothing changes. Returns each agent's rig.

    Agents who are already spawned in the scene play themselves. `props` are objects by name, and by default
    the scene's. `species_block` is the species: by default the open file's of that name, or else brought in.
    """
    with all_or_nothing():
        species_block = species_block or expressions.species_block_named(
            show.loaded.species.name, species_store.species_blocks()
        )
        if species_block is None:
            yield Progress("Bringing in the character")
            species_block = _new_species(show, appended(source_path(show.recipe)), scene)
        yield from preparing(species_block)
        collection = placement.new_collection("Simulation")
        parts = yield from _part_steps(
            show, species_block, scene, props or dict(scene.objects.items()), collection
        )

    # From here on there is no stopping, so that Esc leaves everyone as they were.
    rigs = [part.actor.rig for part in parts]
    baked_actions.clear(scene, rigs, collection)
    save_population(species_block, with_crowd(state_of(species_block).population, show.population))
    redevelop(species_block, [part.actor for part in parts if give_keys(part.actor, part.keys)])
    for part in parts:
        baked_actions.start(part.actor.rig, part.action, _size(show, scene))
        for name, value in (properties or {}).get(part.actor.id, {}).items():
            part.actor.rig[name] = value
    colour_materials(species_block)
    baked_actions.publish(collection, scene, len(frame_times(show.record, scene_rate(scene))))
    return rigs


def scene_blend_steps(
    show: Performance, set_file: Path | None, path: Path, properties: Properties | None = None
) -> Steps[None]:
    """Write the set with the crowd baked into it. None is the open file's scene, which stays as it is."""
    source_file = source_path(show.recipe)
    with temporary_data():
        yield Progress("Bringing in the set")
        with packing():
            # The set comes first, so that its objects keep their names.
            own = None if sources.is_open_file(set_file) else appended(set_file)
            source = own if own and set_file == source_file else appended(source_file)
        if own:
            scene, props = own.scene, own.objects
        else:
            models = [source.names[item] for figure in _figures(show, source) for item in figure.objects]
            scene, props = scene_dressing.beside_open_scene(models * sources.is_open_file(source_file)), None
        scene.name = "Simulation"
        species_block = _new_species(show, source, scene)
        yield from bake_steps(show, scene, props, properties, species_block)
        places = (show.record.window or show.record.tracks).positions.reshape(-1, 3)
        scene_dressing.furnish(scene, places / metres_per_unit(scene))
        scene.frame_current = scene.frame_start
        yield Progress("Saving the scene")
        write_blocks(path, [scene, species_block])


def _part_steps(
    show: Performance, species_block: Text, scene: Scene, props: Mapping[str, Any], collection: Collection
) -> Steps[list[_Part]]:
    """New characters and props go into the collection."""
    compiled, state, here = compiled_of(species_block), state_of(species_block), set(scene.objects)
    ids = [person.id for person in show.people]
    present = {
        actor.id: actor for actor in character_objects.spawned(species_block, ids) if actor.rig in here
    }
    for actor in present.values():
        if is_tweaked(actor.rig):
            raise GeneticError(f"An NLA strip of '{actor.rig.name}' is being edited. Leave tweak mode first.")
    # The species knows of the artist's edits, and a character in the scene may show another age.
    people = [
        state.person(one.id, present[one.id].age if one.id in present else None) or one for one in show.people
    ]
    show = show if people == list(show.people) else replace(show, people=people)

    rate, parts, lacking = scene_rate(scene), dict[int, _Part](), set[str]()
    times = frame_times(show.record, rate)
    frames = scene.frame_start + np.arange(len(times), dtype=float)
    order = sorted(range(len(people)), key=lambda agent: people[agent].name.lower())
    for first in range(0, len(order), _AT_A_TIME):
        batch = {agent: people[agent] for agent in order[first : first + _AT_A_TIME]}
        bodies = {agent: develop(compiled, one.genes, one.sex, one.age) for agent, one in batch.items()}
        absent = {agent: body for agent, body in bodies.items() if ids[agent] not in present}
        spawned = _spawn(show, species_block, absent, collection, rate)
        for agent, body in bodies.items():
            yield Progress("Baking", len(parts), len(people))
            actor, hand = (
                spawned.get(agent) or present[ids[agent]],
                grip(body.skeleton, compiled.template.anatomy),
            )
            movement, keys = show.movement(agent, body, rate)
            action = baked_actions.new_action(actor.rig, movement, keys, frames, _size(show, scene))
            parts[agent] = _Part(actor, action, tuple(keys))
            for name, sizes in prop_sizes(acts_of(show.record, agent), times).items():
                if hand and name in props:
                    shown = sizes / _size(show, scene)
                    baked_actions.hand_prop(
                        props[name], actor.rig, body.skeleton, hand, shown, frames, collection
                    )
                else:
                    lacking.add(name)
    if lacking:
        warn(f"Nobody holds {listing(sorted(lacking))}. A prop needs an object of its name, and an arm.")
    return [parts[agent] for agent in range(len(people))]


def _size(show: Performance, scene: Scene) -> float:
    """The length in the scene of one of the character's units."""
    return show.loaded.template.metres_per_unit / metres_per_unit(scene)


def _figures(show: Performance, source: Appended) -> tuple[SourceCharacter, ...]:
    """The characters that the performance's species was read from."""
    loaded = show.loaded
    if species_block := expressions.species_block_named(loaded.species.name, source.species_blocks):
        return species_store.load_figures(species_block)
    found = {source.names[figure.anchor]: figure for figure in find_characters(source.scene.objects)}
    if not found.keys() >= {template.name for template in loaded.sources}:
        raise GeneticError(f"'{loaded.template.name}' is no longer in its file. Simulate again.")
    return tuple(replace(found[template.name], aliases=source.names) for template in loaded.sources)


def _new_species(show: Performance, source: Appended, scene: Scene) -> Text:
    """The performance's species, on characters that were just brought in and are hidden in the scene."""
    loaded, figures = show.loaded, _figures(show, source)
    species_block = expressions.species_block_named(
        loaded.species.name, source.species_blocks
    ) or species_store.new_species_block(loaded.species.name)
    species_block.use_fake_user = True
    keep(species_block, loaded, figures)
    for person in (one for one in show.people if one.id in loaded.population):
        save_person(species_block, person)  # The source's own may have been bred with other settings.
    mark_developed(species_block)
    given = expressions_to_data(check_tables(show.recipe)[1])
    expressions.save_library(species_block, expressions.load_library(species_block) | given)
    scene_dressing.shelve(species_block, scene)
    return species_block


def _spawn(
    show: Performance,
    species_block: Text,
    bodies: Mapping[int, Character],
    collection: Collection,
    rate: float,
) -> dict[int, CharacterObject]:
    actors = {}
    for agent in bodies:
        person = show.people[agent]
        actors[agent] = character_objects.cast_as(
            linked.new_rig(person.name, collection), species_block, person.id
        )
        actors[agent].rig[baked_actions.BAKED] = True
        give_keys(actors[agent], show.face(agent, rate).keys)
    pairs = list(zip(actors.values(), bodies.values(), strict=True))
    solid = len(show.people) <= MOST_WITH_SOLID_COLOURS
    linked.embody(
        shared_meshes_of(species_block), compiled_of(species_block), pairs, into=collection, solid=solid
    )
    return actors
