"""Baking a performance into a scene: linked characters, their actions, and the props in their hands."""

from __future__ import annotations

from collections.abc import Container, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...blender.animation.adapted_actions import is_tweaked
from ...blender.animation.curves import scene_rate
from ...blender.discovery.characters import SourceCharacter, find_characters, metres_per_unit
from ...blender.read import sources
from ...blender.scratch import all_or_nothing, temporary_data
from ...blender.simulation import baked_actions, scene_dressing
from ...blender.spawn import character_objects, expressions, linked, placement
from ...blender.spawn.character_objects import CharacterObject
from ...blender.spawn.placement import Collection, Scene, Text
from ...blender.storage import species_store
from ...blender.storage.append import Appended, appended, packing
from ...blender.write.blend import write_blocks
from ...body.develop.character import Character, develop
from ...diagnostics import GeneticError, warn
from ...formats.recipe.animation import expressions_to_data
from ...jobs.progress import Progress, Steps
from ...jobs.simulate.performance import Performance, Properties, check_tables
from ...jobs.source import source_path
from ...jobs.source_files import Names
from ...life.locomotion.movement import acts_of, frame_times
from ...life.locomotion.props import grip, prop_sizes
from ...wording import listing
from ..animation.faces import give_keys
from ..characters import redevelop
from ..spawning import MOST_WITH_SOLID_COLOURS
from ..species import mark_developed, store_species
from ..state import cache_of, state_of, with_crowd

_AT_A_TIME = 25


@dataclass(frozen=True)
class _Baked:
    """An agent's action, which is written but not yet assigned. It is None if the agent keeps its own."""

    character: CharacterObject
    action: Any
    keys: tuple[str, ...]


def bake_steps(
    performance: Performance,
    scene: Scene,
    props: Mapping[str, Any] | None = None,
    properties: Properties | None = None,
    species_block: Text | None = None,
    kept: Container[str] = (),
) -> Steps[list[Any]]:
    """Replace any earlier bake, and return each agent's rig. Nothing changes before the last step.

    Agents who are spawned in the scene already are animated in place. `props` are objects by name, by default
    the scene's. `species_block` is by default the open file's species of that name, or else is appended.
    Those in the scene whose ids are `kept` keep the actions and props that they have.
    """
    with all_or_nothing():
        name = performance.loaded.species.name
        species_block = species_block or expressions.species_block_named(name, species_store.species_blocks())
        if species_block is None:
            yield Progress("Appending the character")
            species_block = _new_species(performance, *_appended_sources(performance, {})[:2], scene)
        yield from cache_of(species_block).compile_steps()
        collection, props = placement.new_collection("Simulation"), props or dict(scene.objects.items())
        parts = yield from _action_steps(performance, species_block, scene, props, collection, kept)

    # Nothing yields from here on, so that Esc leaves everyone as they were.
    cache, rigs = cache_of(species_block), [part.character.rig for part in parts]
    baked_actions.clear(scene, rigs, collection, [part.character.rig for part in parts if not part.action])
    parts = [part for part in parts if part.action]
    cache.save_population(with_crowd(state_of(species_block).population, performance.population))
    redevelop(species_block, [part.character for part in parts if give_keys(part.character, part.keys)])
    for part in parts:
        baked_actions.start(part.character.rig, part.action, _size(performance, scene))
        for name, value in (properties or {}).get(part.character.id, {}).items():
            part.character.rig[name] = value
    cache.colour_materials()
    baked_actions.link_to_scene(collection, scene, len(frame_times(performance.record, scene_rate(scene))))
    return rigs


def scene_blend_steps(
    performance: Performance, set_file: Path | None, path: Path, properties: Properties | None = None
) -> Steps[None]:
    """Write a .blend of the set with the crowd baked in. With no `set_file`, the open scene is copied."""
    with temporary_data():
        yield Progress("Appending the set")
        with packing():
            # The set comes first, so that its objects keep their names.
            own = None if sources.is_open_file(set_file) else appended(set_file)
            characters, stored, models = _appended_sources(performance, {set_file: own} if own else {})
        if own:
            scene, props = own.scene, own.objects
        else:
            scene, props = scene_dressing.beside_open_scene(models), None
        scene.name = "Simulation"
        species_block = _new_species(performance, characters, stored, scene)
        yield from bake_steps(performance, scene, props, properties, species_block)
        places = (performance.record.window or performance.record.tracks).positions.reshape(-1, 3)
        scene_dressing.furnish(scene, places / metres_per_unit(scene))
        scene.frame_current = scene.frame_start
        yield Progress("Saving the scene")
        write_blocks(path, [scene, species_block])


def _action_steps(
    performance: Performance,
    species_block: Text,
    scene: Scene,
    props: Mapping[str, Any],
    into: Collection,
    kept: Container[str],
) -> Steps[list[_Baked]]:
    """Write each agent's action. The characters and props that this creates are linked `into`."""
    compiled, state, here = cache_of(species_block).compiled(), state_of(species_block), set(scene.objects)
    ids = [person.id for person in performance.people]
    present = {one.id: one for one in character_objects.spawned(species_block, ids) if one.rig in here}
    for rig in (character.rig for character in present.values()):
        if is_tweaked(rig):
            raise GeneticError(f"An NLA strip of '{rig.name}' is being edited. Leave tweak mode first.")
    # The species knows of the artist's edits, and a character in the scene may show another age.
    ages = {id: character.age for id, character in present.items()}
    people = [state.person(one.id, ages.get(one.id)) or one for one in performance.people]
    performance = performance if people == list(performance.people) else replace(performance, people=people)

    rate, size, parts, lacking = scene_rate(scene), _size(performance, scene), dict[int, _Baked](), set[str]()
    times = frame_times(performance.record, rate)
    frames = scene.frame_start + np.arange(len(times), dtype=float)
    parts |= {
        agent: _Baked(present[id], None, ()) for agent, id in enumerate(ids) if id in kept and id in present
    }
    by_name = sorted(
        set(range(len(people))) - set(parts), key=lambda agent: (people[agent].name.lower(), agent)
    )
    for first in range(0, len(by_name), _AT_A_TIME):
        batch = {agent: people[agent] for agent in by_name[first : first + _AT_A_TIME]}
        bodies = {agent: develop(compiled, one.genes, one.sex, one.age) for agent, one in batch.items()}
        absent = {agent: body for agent, body in bodies.items() if ids[agent] not in present}
        spawned = _spawn(performance, species_block, absent, into, rate)
        for agent, body in bodies.items():
            yield Progress("Baking", len(parts), len(people))
            character = spawned.get(agent) or present[ids[agent]]
            rig, hand = character.rig, grip(body.skeleton, compiled.template.anatomy)
            movement, keys = performance.movement(agent, body, rate)
            action = baked_actions.new_action(rig, movement, keys, frames, size)
            parts[agent] = _Baked(character, action, tuple(keys))
            for name, sizes in prop_sizes(acts_of(performance.record, agent), times).items():
                if hand and name in props:
                    shown = sizes / size
                    baked_actions.put_in_hand(props[name], rig, body.skeleton, hand, shown, frames, into)
                else:
                    lacking.add(name)
    if lacking:
        warn(f"Nobody holds {listing(sorted(lacking))}. A prop needs an object of its name, and an arm.")
    return [parts[agent] for agent in range(len(people))]


def _size(performance: Performance, scene: Scene) -> float:
    """Return the length in the scene of one of the character's units."""
    return performance.loaded.template.metres_per_unit / metres_per_unit(scene)


def _appended_sources(
    performance: Performance, at_hand: Mapping[Path | None, Appended]
) -> tuple[list[SourceCharacter], Text | None, list[str]]:
    """Append the characters that the performance's species was read from, unless their file is `at_hand`.

    Also return the species' data-block, if it came with them, and their objects' names in the open file.
    """
    loaded, names = performance.loaded, Names()
    characters, stored, in_open_file = [], None, []
    for number, path in enumerate(loaded.files or [source_path(performance.recipe)]):
        source = at_hand.get(path) or appended(path)
        if not number:
            stored = expressions.species_block_named(loaded.species.name, source.species_blocks)
        found = [replace(one, aliases=source.names) for one in find_characters(source.scene.objects)]
        if stored and not number:
            names.keep(found := list(species_store.load_sources(stored)))
        elif loaded.files and path:
            kept = [species_store.load_sources(block) for block in source.species_blocks[:1]]
            found = names.given(path, kept[0] if kept else found)
        found = [one for one in found if any(one.name_of(one.anchor) == t.name for t in loaded.sources)]
        if sources.is_open_file(path):
            in_open_file += [source.names[item] for one in found for item in one.objects]
        characters += found
    by_name = {one.name_of(one.anchor): one for one in characters}
    for missing in (template for template in loaded.sources if template.name not in by_name):
        raise GeneticError(f"'{missing.name}' is no longer in its file. Simulate again.")
    return [by_name[template.name] for template in loaded.sources], stored, in_open_file


def _new_species(
    performance: Performance, characters: Sequence[SourceCharacter], stored: Text | None, scene: Scene
) -> Text:
    """Store the performance's species on the characters that were just appended, and hide them."""
    loaded = performance.loaded
    species_block = stored or species_store.new_species_block(loaded.species.name)
    species_block.use_fake_user = True
    store_species(species_block, loaded, characters)
    for person in (one for one in performance.people if one.id in loaded.population):
        cache_of(species_block).save_person(person)  # The source's may have been bred with other settings.
    mark_developed(species_block)
    given = expressions_to_data(check_tables(performance.recipe)[1])
    expressions.save_library(species_block, expressions.load_library(species_block) | given)
    scene_dressing.hide_sources(species_block, scene)
    return species_block


def _spawn(
    performance: Performance,
    species_block: Text,
    bodies: Mapping[int, Character],
    into: Collection,
    rate: float,
) -> dict[int, CharacterObject]:
    characters = {}
    for agent in bodies:
        rig = linked.new_rig(performance.people[agent].name, into)
        characters[agent] = character_objects.assign_individual(
            rig, species_block, performance.people[agent].id
        )
        rig[baked_actions.BAKED] = True
        give_keys(characters[agent], performance.face(agent, rate).keys)
    pairs = list(zip(characters.values(), bodies.values(), strict=True))
    cache, solid = cache_of(species_block), len(performance.people) <= MOST_WITH_SOLID_COLOURS
    linked.update_objects(cache.shared_meshes(), cache.compiled(), pairs, into=into, solid=solid)
    return characters
