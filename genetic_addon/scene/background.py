"""Spawns a background crowd: a few bred bodies play a take, and each is instanced in many colours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..blender.materials import colour_nodes
from ..blender.scratch import all_or_nothing
from ..blender.spawn import instances, placement
from ..blender.spawn.placement import Scene, Text
from ..blender.storage import species_store, take_store
from ..blender.storage.take_store import StoredTake
from ..body.bindings import TintBinding
from ..body.develop.character import looks, with_sex_and_age, worn
from ..body.develop.compiled_species import CompiledSpecies
from ..diagnostics import Diagnostic, report
from ..genetics import Individual
from ..genetics.keyed_random import label, numbered, uniform
from ..jobs.progress import Progress, Steps, finish
from ..math3d.arrays import Floats
from .playing import pipeline_of, play_steps
from .spawning import Layout, Spawned, bred_crowd, build_steps, laid_out, publish
from .state import cache_of, state_of
from .takes import take_named

_COLOURINGS = 48
"""How many bred characters lend their colours to the instances."""
_SHOULDERS = 0.17
"""The room that a body takes with its arms down, as a radius in shares of its height."""
_SIZE_SPREAD, _SHADE_SPREAD, _HEADING_SPREAD = 0.04, 0.1, 0.35
_MOST_DRAWN = 2000
"""How many instances the viewport draws, until the artist asks for more."""


def background_steps(
    species_block: Text,
    scene: Scene,
    layout: Layout | None,
    *,
    count: int,
    bodies: int,
    seed: int,
    gap: float,
    take: str = "",
    focus: Floats | None = None,
) -> Steps[Spawned]:
    """Spawn `count` instances, facing the (3,) `focus` if any. The default take is the stillest one."""
    played = take_named(species_block, take) if take else _stillest_take(species_block)
    yield Progress("Breeding")
    bodies = min(bodies, count)
    population, crowd = bred_crowd(species_block, count=max(bodies, _COLOURINGS), generations=1, seed=seed)
    people = crowd[:bodies]
    compiled = yield from cache_of(species_block).compile_steps()
    if played:
        pipeline_of(species_block).prepared(played.key)  # Refuse a broken take while nothing has changed.
    keys = numbered(label("background", seed), np.arange(count))

    def spread(purpose: str, most: float) -> Floats:
        return most * (2 * uniform(keys, label(purpose)) - 1)

    picks = np.argsort(uniform(keys, label("body"))) % bodies
    sizes = 1 + spread("size", _SIZE_SPREAD)
    lenders = (uniform(keys, label("colours")) * len(crowd)).astype(np.intp)
    shades = 1 + spread("shade", _SHADE_SPREAD)[:, None]
    palettes = _palettes(species_store.key_of(species_block), compiled, people, crowd)
    with all_or_nothing():
        name = f"{compiled.species.name} background"
        collection = placement.new_collection(name)
        made = yield from build_steps(species_block, population, people, f"{name} bodies")
        yield Progress("Placing")
        upright = played and compiled.template.anatomy.upright
        radii = (_SHOULDERS * made.heights if upright else made.radii)[picks] * sizes
        places, headings = laid_out(scene, layout, radii + gap / 2)
        if layout is None:
            slack = radii.max() - radii + gap / 2  # How far each may stand from the middle of its grid cell.
            places[:, :2] += np.column_stack([spread("x", 1), spread("y", 1)]) * slack[:, None]
        if focus is not None:
            headings = np.arctan2(focus[0] - places[:, 0], places[:, 1] - focus[1])
        instances.sort_bodies(made.collection, made.characters)
        instances.add_instances(
            collection,
            made.collection,
            places=places,
            headings=headings + spread("turn", _HEADING_SPREAD),
            sizes=sizes,
            picks=picks,
            colours={name: palette[picks, lenders] * shades for name, palette in palettes.items()},
            shown=min(_MOST_DRAWN / count, 1),
        )
        unused = [one.id for one in crowd[bodies:] if one.id not in state_of(species_block).base]
        made = publish(species_block, scene, replace(made, collection=collection), population.without(unused))
    colour_nodes.follow_instances(cache_of(species_block).shared_meshes().materials.values())
    if played:
        finish(play_steps(species_block, played, made.characters))
    else:
        advice = "it stands at rest. Add a take in the Motion panel, and spawn it again."
        report([Diagnostic("warning", name, advice)])
    return made


def _stillest_take(species_block: Text) -> StoredTake | None:
    takes = take_store.load(species_block)
    return min(takes, key=lambda take: (not take.found["loops"], take.found["speed"]), default=None)


def _palettes(
    key: str, compiled: CompiledSpecies, people: Sequence[Individual], lenders: Sequence[Individual]
) -> dict[str, Floats]:
    """Return (people, lenders, 3) colours for each tint's property. Hair greys by the body's own age."""
    tinted = {binding.gene for binding in compiled.species.bound(TintBinding)}
    palettes: dict[str, Floats] = defaultdict(lambda: np.zeros((len(people), len(lenders), 3), np.float32))
    for row, person in enumerate(people):
        own = with_sex_and_age(compiled.species, person.genes, person.sex, person.age)
        parts = worn(compiled, own)
        for column, lender in enumerate(lenders):
            for look in looks(compiled, own | {gene: lender.genes[gene] for gene in tinted}, parts).values():
                tints = colour_nodes.look_properties(key, replace(look, inputs=(), mixes=()))
                for name, colour in tints.items():
                    palettes[name][row, column] = colour
    return palettes
