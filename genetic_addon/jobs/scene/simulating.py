"""Simulating in the open scene: its own set, and its own crowd or a new one."""

from __future__ import annotations

from collections.abc import Sequence
from contextlib import nullcontext
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np

from ...arrays import Floats
from ...blender import cast, marks, performing
from ...blender.cast import Actor
from ...blender.figures import metres_per_unit, rest_matrix
from ...blender.read_set import read_set, standing_place
from ...blender.sample_set import append_set
from ...blender.stage import Scene, Text
from ...errors import GeneticError
from ...formats.recipe import Recipe
from ...formats.recipe_simulation import settings_of
from ...life.scenery import Scenery
from ...notes import Note, gathered
from ..blas import on_one_thread
from ..breed import check_numbers
from ..living import living_steps, sample_village
from ..minds import MindMaker
from ..performance import performance
from ..progress import Progress, Steps
from ..simulate import check_out, engine_steps, log_files
from .baking import bake_steps
from .exporting import with_ancestors
from .ledger import ledger_of
from .reading import preparing, stock_of
from .spawning import bred_crowd

_POST = np.array([[(-0.3, 0, 0), (0.3, 0, 0), (0, 0, 3)], [(0, -0.3, 0), (0, 0.3, 0), (0, 0, 3)]])
"""Two triangles that stand for a person, in metres."""
_SQUARE = np.array([(-22, -16, 0), (22, 24, 4)])


def load_village(scene: Scene) -> Floats:
    """Returns (2, 3): the corners of a box round its square, in the scene's units."""
    append_set(sample_village(), scene)
    return _SQUARE / metres_per_unit(scene)


def own_crowd(holder: Text, scene: Scene) -> list[Actor]:
    """Whom the artist has spawned here as a crowd.

    Not the parents, not who stands over its name in a row or a family tree, and not who came with a bake.
    """
    here, ledger = set(scene.objects), ledger_of(holder)
    crowd = here - {item.parent for item in here if _has(item, cast.LABEL)}
    actors = [one for one in cast.spawned(holder) if one.rig in crowd and not _has(one.rig, performing.BAKED)]
    return [actor for actor in actors if (person := ledger.person(actor.id)) and person.generation]


@on_one_thread
def simulate_scene_steps(
    holder: Text,
    scene: Scene,
    actors: Sequence[Actor] | None,
    recipe: Recipe,
    script: Path | MindMaker | None = None,
    *,
    in_place: bool = False,
) -> Steps[tuple[list[Actor], list[Note]]]:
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
    yield from preparing(holder)
    stock = stock_of(holder)
    earlier = check_out(recipe.out, stock, recipe, settings) if recipe.out else []
    if actors is None:
        yield Progress("Breeding")
        population, people = bred_crowd(
            holder, count=recipe.count, generations=recipe.generations, seed=recipe.seed
        )
    else:
        population = with_ancestors(holder, actors)
        people = population.individuals(sorted({population.row(actor.id) for actor in actors}))
    scenery = _with_bystanders(scenery, scene, {person.id for person in people})
    stands = {actor.id: standing_place(actor.rig, scene) for actor in actors or ()}
    village = settings.mind != "walk" and scenery.institution and not script
    in_place = in_place or not (village or any(place.start for place in scenery.places.values()))
    lived = yield from living_steps(
        stock, recipe, settings, scenery, people, script, stands if in_place else None
    )
    lived = replace(lived, notes=(*notes, *lived.notes))
    show = yield from performance(stock, recipe, population, lived.record)
    if recipe.out:
        files = log_files(lived, stock, recipe, settings)
        exported = replace(
            show, population=population.without(set(population.columns.ids) - {one.id for one in people})
        )
        yield from engine_steps(exported, lived, files, recipe.out, earlier, nullcontext(scene))
    rigs = yield from bake_steps(show, scene, properties=lived.properties(), holder=holder)
    for actor in actors or ():
        actor.rig[marks.STOOD] = stands[actor.id]
    return [Actor(rig) for rig in rigs], gathered([*lived.notes, *show.notes])


def _has(item: Any, name: str) -> bool:
    return name in item


def _with_bystanders(scenery: Scenery, scene: Scene, simulated: set[str]) -> Scenery:
    here, metres = set(scene.objects), metres_per_unit(scene)
    rigs = [
        actor.rig
        for actor in cast.all_actors()
        if actor.linked and actor.rig in here and actor.id not in simulated
    ]
    shown = [
        rig
        for rig in rigs
        if rig.visible_get() and not (_has(rig, performing.BAKED) or performing.is_performing(rig))
    ]
    posts = [_POST + rest_matrix(rig)[:3, 3] * metres for rig in shown]
    return replace(scenery, obstacles=np.concatenate([scenery.obstacles, *posts]))
