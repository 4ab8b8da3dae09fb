"""A background crowd: a few bred bodies that play a take, each shown many times in other colours."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...arrays import Floats
from ...blender import colour_nodes, instances, stage, store, take_store
from ...blender.scratch import all_or_nothing
from ...blender.stage import Scene, Text
from ...blender.take_store import Take
from ...body.bindings import TintBinding
from ...body.develop import looks, with_sex_and_age, worn
from ...body.mould import Mould
from ...genetics import Individual
from ...genetics.keyed import label, numbered, uniform
from ...notes import Note
from ..progress import Progress, Steps, finish
from .ledger import ledger_of
from .playing import play_steps
from .reading import preparing, wardrobe_of
from .spawning import Layout, Spawned, bred_crowd, build_steps, laid_out, publish
from .take_clips import Workshop
from .takes import take_named

_COLOURINGS = 48
"""How many bred characters lend their colours to the instances."""
_SHOULDERS = 0.17
"""The room that a body takes with its arms down, as a radius in shares of its height."""
_SIZE_SPREAD, _SHADE_SPREAD, _TURN_SPREAD = 0.04, 0.1, 0.35
_MOST_DRAWN = 2000
"""In the viewport, until the artist asks for more."""


def background_steps(
    holder: Text,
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
    """With no take named, the bodies play one that stays on the spot. All face the (3,) `focus`, if any."""
    played = take_named(holder, take) if take else _calmest(holder)
    yield Progress("Breeding")
    bodies = min(bodies, count)
    population, crowd = bred_crowd(holder, count=max(bodies, _COLOURINGS), generations=1, seed=seed)
    people = crowd[:bodies]
    mould = yield from preparing(holder)
    if played:
        Workshop(holder).prepared(played)  # Refuse a broken take while nothing has changed.
    keys = numbered(label("background", seed), np.arange(count))

    def spread(purpose: str, most: float) -> Floats:
        return most * (2 * uniform(keys, label(purpose)) - 1)

    picks = np.argsort(uniform(keys, label("body"))) % bodies
    sizes = 1 + spread("size", _SIZE_SPREAD)
    lenders = (uniform(keys, label("colours")) * len(crowd)).astype(np.intp)
    shades = 1 + spread("shade", _SHADE_SPREAD)[:, None]
    palettes = _palettes(store.key_of(holder), mould, people, crowd)
    with all_or_nothing():
        name = f"{mould.species.name} background"
        collection, models = stage.new_collection(name), stage.new_collection(f"{name} bodies")
        built = yield from build_steps(holder, mould, population, people, models)
        yield Progress("Placing")
        upright = played and mould.template.anatomy.upright
        radii = (_SHOULDERS * built.heights if upright else built.radii)[picks] * sizes
        places, turns = laid_out(scene, layout, radii + gap / 2)
        if layout is None:
            places[:, :2] += np.column_stack([spread("x", 1), spread("y", 1)]) * _play(radii, gap)[:, None]
        if focus is not None:
            turns = np.arctan2(focus[0] - places[:, 0], places[:, 1] - focus[1])
        instances.sort_bodies(models, built.actors)
        instances.add_instances(
            collection,
            models,
            places=places,
            turns=turns + spread("turn", _TURN_SPREAD),
            sizes=sizes,
            picks=picks,
            colours={name: palette[picks, lenders] * shades for name, palette in palettes.items()},
            shown=min(_MOST_DRAWN / count, 1),
        )
        unused = [one.id for one in crowd[bodies:] if one.id not in ledger_of(holder).base]
        made = publish(holder, scene, collection, built, population.without(unused))
    colour_nodes.follow_instances(wardrobe_of(holder).materials.values())
    if played is None:
        note = Note("warning", name, "it stands at rest. Add a take in the Motion panel, and spawn it again.")
        return replace(made, warnings=(*made.warnings, note))
    return replace(made, warnings=(*made.warnings, *finish(play_steps(holder, played, made.actors))))


def _calmest(holder: Text) -> Take | None:
    return min(take_store.load(holder), key=lambda t: (not t.found["loops"], t.found["speed"]), default=None)


def _play(radii: Floats, gap: float) -> Floats:
    """How far each may stand from the middle of its cell of the grid, along each axis."""
    return radii.max() - radii + gap / 2


def _palettes(
    key: str, mould: Mould, people: Sequence[Individual], lenders: Sequence[Individual]
) -> dict[str, Floats]:
    """(people, lenders, 3) for each tint's property. Hair greys by the age of the body that shows it."""
    tinted = {binding.gene for binding in mould.species.bound(TintBinding)}
    palettes: dict[str, Floats] = {}
    for row, person in enumerate(people):
        own = with_sex_and_age(mould.species, person.genes, person.sex, person.age)
        parts = worn(mould, own)
        for column, lender in enumerate(lenders):
            for look in looks(mould, own | {gene: lender.genes[gene] for gene in tinted}, parts).values():
                for name, colour in colour_nodes.look_properties(
                    key, replace(look, inputs=(), mixes=())
                ).items():
                    if name not in palettes:
                        palettes[name] = np.zeros((len(people), len(lenders), 3), np.float32)
                    palettes[name][row, column] = colour
    return palettes
