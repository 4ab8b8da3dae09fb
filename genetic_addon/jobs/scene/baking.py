"""A performance baked into a scene: linked characters, their actions, and props in their hands."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...blender import cast, expressions, linked, performing, scene_dressing, sources, stage, store
from ...blender.bringing import Brought, brought, packing
from ...blender.cast import Actor
from ...blender.curves import scene_rate
from ...blender.figures import Figure, find_figures, metres_per_unit
from ...blender.fitted_actions import is_tweaked
from ...blender.scratch import all_or_nothing, temporary_data
from ...blender.stage import Collection, Scene, Text
from ...blender.write_blend import write_blocks
from ...body.develop import Character, develop
from ...doubts import doubt
from ...errors import GeneticError
from ...formats.recipe_animation import expressions_to_data
from ...life.locomotion import acts_of, frame_times
from ...life.props import grip, prop_sizes
from ...notes import listing
from ..performance import Performance, Properties, check_tables
from ..progress import Progress, Steps
from ..source import source_path
from .faces import give_keys
from .fitting import redevelop
from .ledger import ledger_of, save_person, save_population, with_crowd
from .reading import colour_materials, mould_of, preparing, wardrobe_of
from .spawning import MOST_WITH_SOLID_COLOURS
from .species import keep, mark_developed

_AT_A_TIME = 25


@dataclass(frozen=True)
class _Part:
    """An agent's action, written but not yet playing."""

    actor: Actor
    action: Any
    keys: tuple[str, ...]


def bake_steps(
    show: Performance,
    scene: Scene,
    props: Mapping[str, Any] | None = None,
    properties: Properties | None = None,
    holder: Text | None = None,
) -> Steps[list[Any]]:
    """In place of any earlier bake; until the end nothing changes. Returns each agent's rig.

    Agents who are already spawned in the scene play themselves. `props` are objects by name, and by default
    the scene's. `holder` is the species: by default the open file's of that name, or else brought in.
    """
    with all_or_nothing():
        holder = holder or expressions.holder_named(show.stock.species.name, store.holders())
        if holder is None:
            yield Progress("Bringing in the character")
            holder = _new_species(show, brought(source_path(show.recipe)), scene)
        yield from preparing(holder)
        collection = stage.new_collection("Simulation")
        parts = yield from _part_steps(show, holder, scene, props or dict(scene.objects.items()), collection)

    # From here on there is no stopping, so that Esc leaves everyone as they were.
    rigs = [part.actor.rig for part in parts]
    performing.clear(scene, rigs, collection)
    save_population(holder, with_crowd(ledger_of(holder).population, show.population))
    redevelop(holder, [part.actor for part in parts if give_keys(part.actor, part.keys)])
    for part in parts:
        performing.start(part.actor.rig, part.action, _size(show, scene))
        for name, value in (properties or {}).get(part.actor.id, {}).items():
            part.actor.rig[name] = value
    colour_materials(holder)
    performing.publish(collection, scene, len(frame_times(show.record, scene_rate(scene))))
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
            own = None if sources.is_open_file(set_file) else brought(set_file)
            source = own if own and set_file == source_file else brought(source_file)
        if own:
            scene, props = own.scene, own.objects
        else:
            models = [source.names[item] for figure in _figures(show, source) for item in figure.objects]
            scene, props = scene_dressing.beside_open_scene(models * sources.is_open_file(source_file)), None
        scene.name = "Simulation"
        holder = _new_species(show, source, scene)
        yield from bake_steps(show, scene, props, properties, holder)
        places = (show.record.window or show.record.tracks).positions.reshape(-1, 3)
        scene_dressing.furnish(scene, places / metres_per_unit(scene))
        scene.frame_current = scene.frame_start
        yield Progress("Saving the scene")
        write_blocks(path, [scene, holder])


def _part_steps(
    show: Performance, holder: Text, scene: Scene, props: Mapping[str, Any], collection: Collection
) -> Steps[list[_Part]]:
    """New characters and props go into the collection."""
    mould, ledger, here = mould_of(holder), ledger_of(holder), set(scene.objects)
    ids = [person.id for person in show.people]
    present = {actor.id: actor for actor in cast.spawned(holder, ids) if actor.rig in here}
    for actor in present.values():
        if is_tweaked(actor.rig):
            raise GeneticError(f"An NLA strip of '{actor.rig.name}' is being edited. Leave tweak mode first.")
    # The species knows of the artist's edits, and a character in the scene may show another age.
    people = [
        ledger.person(one.id, present[one.id].age if one.id in present else None) or one
        for one in show.people
    ]
    show = show if people == list(show.people) else replace(show, people=people)

    rate, parts, lacking = scene_rate(scene), dict[int, _Part](), set[str]()
    times = frame_times(show.record, rate)
    frames = scene.frame_start + np.arange(len(times), dtype=float)
    order = sorted(range(len(people)), key=lambda agent: people[agent].name.lower())
    for first in range(0, len(order), _AT_A_TIME):
        batch = {agent: people[agent] for agent in order[first : first + _AT_A_TIME]}
        bodies = {agent: develop(mould, one.genes, one.sex, one.age) for agent, one in batch.items()}
        absent = {agent: body for agent, body in bodies.items() if ids[agent] not in present}
        spawned = _spawn(show, holder, absent, collection, rate)
        for agent, body in bodies.items():
            yield Progress("Baking", len(parts), len(people))
            actor, hand = (
                spawned.get(agent) or present[ids[agent]],
                grip(body.skeleton, mould.template.anatomy),
            )
            movement, keys = show.movement(agent, body, rate)
            action = performing.new_action(actor.rig, movement, keys, frames, _size(show, scene))
            parts[agent] = _Part(actor, action, tuple(keys))
            for name, sizes in prop_sizes(acts_of(show.record, agent), times).items():
                if hand and name in props:
                    shown = sizes / _size(show, scene)
                    performing.hand_prop(
                        props[name], actor.rig, body.skeleton, hand, shown, frames, collection
                    )
                else:
                    lacking.add(name)
    if lacking:
        doubt(f"Nobody holds {listing(sorted(lacking))}. A prop needs an object of its name, and an arm.")
    return [parts[agent] for agent in range(len(people))]


def _size(show: Performance, scene: Scene) -> float:
    """The length in the scene of one of the character's units."""
    return show.stock.template.metres_per_unit / metres_per_unit(scene)


def _figures(show: Performance, source: Brought) -> tuple[Figure, ...]:
    """The characters that the performance's species was read from."""
    stock = show.stock
    if holder := expressions.holder_named(stock.species.name, source.holders):
        return store.load_figures(holder)
    found = {source.names[figure.anchor]: figure for figure in find_figures(source.scene.objects)}
    if not found.keys() >= {template.name for template in stock.sources}:
        raise GeneticError(f"'{stock.template.name}' is no longer in its file. Simulate again.")
    return tuple(replace(found[template.name], aliases=source.names) for template in stock.sources)


def _new_species(show: Performance, source: Brought, scene: Scene) -> Text:
    """The performance's species, on characters that were just brought in and are hidden in the scene."""
    stock, figures = show.stock, _figures(show, source)
    holder = expressions.holder_named(stock.species.name, source.holders) or store.new_holder(
        stock.species.name
    )
    holder.use_fake_user = True
    keep(holder, stock, figures)
    for person in (one for one in show.people if one.id in stock.population):
        save_person(holder, person)  # The source's own may have been bred with other settings.
    mark_developed(holder)
    given = expressions_to_data(check_tables(show.recipe)[1])
    expressions.save_library(holder, expressions.load_library(holder) | given)
    scene_dressing.shelve(holder, scene)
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
    pairs = list(zip(actors.values(), bodies.values(), strict=True))
    solid = len(show.people) <= MOST_WITH_SOLID_COLOURS
    linked.embody(wardrobe_of(holder), mould_of(holder), pairs, into=collection, solid=solid)
    return actors
