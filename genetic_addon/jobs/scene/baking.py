"""A performance baked into a scene: linked characters, their actions, and props in their hands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...blender import cast, expressions, linked, performing, scene_file, sources, stage, store
from ...blender.cast import Actor
from ...blender.figures import Figure, find_figures
from ...blender.fitted_actions import is_tweaked, scene_rate
from ...blender.scene_file import Brought
from ...blender.scratch import all_or_nothing, temporary_data
from ...blender.stage import Collection, Scene, Text
from ...body.develop import Character, develop
from ...errors import GeneticError
from ...formats.recipe_animation import expressions_to_data
from ...life.locomotion import frame_times
from ...life.props import grip, prop_sizes
from ..performance import Performance, Properties, check_tables
from ..progress import Progress, Steps
from ..stock import sample_file
from .faces import give_keys
from .fitting import redevelop
from .ledger import ledger_of, save_population
from .reading import colour_materials, mould_of, preparing, wardrobe_of
from .spawning import MOST_WITH_SOLID_COLOURS
from .species import keep, mark_developed

_AT_A_TIME = 25


def bake_steps(
    show: Performance,
    scene: Scene,
    props: Mapping[str, Any] | None,
    properties: Properties,
    holder: Text | None,
) -> Steps[list[Any]]:
    """Agents who are already spawned in the scene play themselves. Until the end nothing changes."""
    with all_or_nothing():
        holder = holder or expressions.holder_named(show.stock.species.name, store.holders())
        if holder is None:
            yield Progress("Bringing in the character")
            holder = _new_species(show, scene_file.brought(_source(show)), scene)
        mould = yield from preparing(holder)
        known, here = ledger_of(holder).population, set(scene.objects)
        present = {actor.id: actor for actor in cast.spawned(holder) if actor.rig in here}
        for actor in present.values():
            if is_tweaked(actor.rig):
                raise GeneticError(
                    f"An NLA strip of '{actor.rig.name}' is being edited. Leave tweak mode first."
                )
        # Founders who were drawn for this crowd alone must not count as registered parents of the next.
        new = [
            replace(one, absent=one.absent or not one.generation)
            for one in show.population
            if one.id not in known
        ]
        ages = {id: actor.age for id, actor in present.items()}
        people = [ledger_of(holder).person(one.id, ages.get(one.id)) or one for one in show.people]
        show = show if people == list(show.people) else replace(show, people=people)

        collection = stage.new_collection("Simulation")
        rate, size = scene_rate(scene), _size(show, scene)
        frames = scene.frame_start + np.arange(len(frame_times(show.record, rate)), dtype=float)
        order = sorted(range(len(people)), key=lambda agent: people[agent].name.lower())
        parts: dict[int, tuple[Actor, Any, list[str]]] = {}
        for first in range(0, len(order), _AT_A_TIME):
            batch = order[first : first + _AT_A_TIME]
            bodies = {
                agent: develop(mould, people[agent].genes, people[agent].sex, people[agent].age)
                for agent in batch
            }
            absent = {agent: body for agent, body in bodies.items() if people[agent].id not in present}
            spawned = _spawn(show, holder, absent, collection, rate)
            for agent, body in bodies.items():
                yield Progress("Baking", len(parts), len(people))
                actor = spawned.get(agent) or present[people[agent].id]
                movement, keys = show.movement(agent, body.skeleton, rate)
                parts[agent] = (
                    actor,
                    performing.new_action(actor.rig, movement, keys, frames, size),
                    list(keys),
                )
                _hand_props(show, agent, actor, body, props or scene.objects, frames, rate, collection)

    # From here on there is no stopping, so that Esc leaves everyone as they were.
    rigs = [parts[agent][0].rig for agent in range(len(people))]
    performing.clear(scene, performing.earlier_bakes(scene), rigs, collection)
    save_population(holder, known.extended(new))
    faceless = []
    for actor, action, keys in parts.values():
        if give_keys(actor, keys):
            faceless.append(actor)
        performing.start(actor.rig, action, size)
        for name, value in properties.get(actor.id, {}).items():
            actor.rig[name] = value
    redevelop(holder, faceless)
    colour_materials(holder)
    collection[performing.BAKED], collection["genetic_mark"], collection.name = True, "none", "Simulation"
    scene.collection.children.link(collection)
    scene.frame_end = int(frames[-1])
    return rigs


def scene_blend_steps(
    show: Performance, set_file: Path | None, path: Path, properties: Properties
) -> Steps[None]:
    with temporary_data():
        yield Progress("Bringing in the set")
        with scene_file.packing():
            # The set comes first, so that its objects keep their names.
            own = None if scene_file.is_open_file(set_file) else scene_file.brought(set_file)
            source = own if own and set_file == _source(show) else scene_file.brought(_source(show))
        scene, props = (own.scene, own.objects) if own else (scene_file.beside_open_scene(), None)
        scene.name = "Simulation"
        holder = _new_species(show, source, scene)
        yield from bake_steps(show, scene, props, properties, holder)
        places = (show.record.window or show.record.tracks).positions.reshape(-1, 3)
        scene_file.furnish(scene, places / scene.unit_settings.scale_length)
        scene.frame_current = scene.frame_start
        yield Progress("Saving the scene")
        scene_file.write(path, [scene, holder])


def _source(show: Performance) -> Path | None:
    return show.recipe.source or (None if sources.open_file() or store.holders() else sample_file())


def _size(show: Performance, scene: Scene) -> float:
    return show.stock.template.metres_per_unit / scene.unit_settings.scale_length


def _new_species(show: Performance, source: Brought, scene: Scene) -> Text:
    """The performance's species, on characters that were just brought in and are hidden in the scene."""
    stock = show.stock
    holder = expressions.holder_named(stock.species.name, source.holders)
    if holder:
        figures = store.load_figures(holder)
    else:
        found = {source.names[figure.anchor]: figure for figure in find_figures(source.scene.objects)}
        if not found.keys() >= {template.name for template in stock.sources}:
            raise GeneticError(f"'{stock.template.name}' is no longer in its file. Simulate again.")
        figures = tuple(
            Figure(found[one.name].rig, found[one.name].meshes, source.names) for one in stock.sources
        )
        holder = store.new_holder(stock.species.name)
    holder.use_fake_user = True
    keep(holder, stock, figures)
    mark_developed(holder)
    given = expressions_to_data(check_tables(show.recipe)[1])
    expressions.save_library(holder, expressions.load_library(holder) | given)
    scene_file.shelve(holder, scene)
    return holder


def _spawn(
    show: Performance, holder: Text, bodies: Mapping[int, Character], collection: Collection, rate: float
) -> dict[int, Actor]:
    actors = {}
    for agent in bodies:
        person = show.people[agent]
        actors[agent] = cast.cast_as(linked.new_rig(person.name, collection), holder, person.id)
        actors[agent].rig[performing.BAKED] = True
        give_keys(actors[agent], show.face(agent, rate).keys)
    pairs, solid = (
        list(zip(actors.values(), bodies.values(), strict=True)),
        len(show.people) <= MOST_WITH_SOLID_COLOURS,
    )
    linked.embody(wardrobe_of(holder), mould_of(holder), pairs, into=collection, solid=solid)
    return actors


def _hand_props(
    show: Performance,
    agent: int,
    actor: Actor,
    body: Character,
    props: Any,
    frames: Any,
    rate: float,
    collection: Collection,
) -> None:
    hand = grip(body.skeleton, show.stock.template.anatomy)
    for name, sizes in prop_sizes(show.record.acts[agent], frame_times(show.record, rate)).items():
        if hand and name in props:
            performing.hand_prop(props[name], actor.rig, body.skeleton, hand, sizes, frames, collection)
