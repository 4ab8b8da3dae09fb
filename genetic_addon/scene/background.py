"""Spawns a background crowd: a few bred bodies play a take, and each is instanced in many colours."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..blender.materials import colour_nodes
from ..blender.scratch import all_or_nothing
from ..blender.spawn import instances, placement
from ..blender.spawn.instances import Instances
from ..blender.spawn.placement import Collection, Object, Scene, Text
from ..blender.storage import species_store, take_store
from ..blender.storage.take_store import StoredTake
from ..body.bindings import TintBinding
from ..body.develop.character import looks, with_sex_and_age, worn
from ..body.develop.compiled_species import CompiledSpecies
from ..body.wardrobe.neighbours import looks_of, main_dye, mixed, rearranged
from ..diagnostics import Diagnostic, report
from ..genetics import Individual, Population
from ..genetics.keyed_random import label, numbered, uniform
from ..jobs.progress import Progress, Steps
from ..math3d.arrays import Floats, Ints
from ..math3d.colour import oklab
from .animation.playing import pipeline_of, play_steps
from .animation.takes import take_named
from .spawning import Layout, Spawned, bred_crowd, build_steps, laid_out, publish
from .state import cache_of, state_of

_COLOURINGS = 48
"""How many bred characters lend their colours to the instances."""
_SHOULDERS = 0.17
"""The room that a body takes with its arms down, as a radius in shares of its height."""
_SIZE_SPREAD, _SHADE_SPREAD, _HEADING_SPREAD = 0.04, 0.1, 0.35
_MOST_DRAWN = 2000
"""How many instances the viewport draws, until the artist asks for more."""


@dataclass(frozen=True, eq=False)
class Extras:
    """Those who are bred for a background crowd."""

    population: Population
    people: Sequence[Individual]
    """Those whose bodies the instances show."""
    lenders: Sequence[Individual]
    """Those whose colours the instances show, beginning with the `people`."""
    keys: np.ndarray
    """(instances,): the key of each one's random numbers."""

    def spread(self, purpose: str, most: float) -> Floats:
        """Return (instances,) random numbers from -`most` to `most`."""
        return most * (2 * uniform(self.keys, label(purpose)) - 1)

    @property
    def sizes(self) -> Floats:
        return 1 + self.spread("size", _SIZE_SPREAD)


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
    extras = yield from bred_extras(species_block, count, min(bodies, count), seed)
    compiled = cache_of(species_block).compiled()
    if played:
        pipeline_of(species_block).prepared(played.key)  # Refuse a broken take while nothing has changed.
    with all_or_nothing():
        name = f"{compiled.species.name} background"
        collection = placement.new_collection(name)
        made = yield from build_steps(species_block, extras.population, extras.people, f"{name} bodies")
        yield Progress("Placing")
        upright = bool(played) and compiled.template.anatomy.upright
        crowd = on_ground(extras, scene, layout, made, gap, focus, upright=upright)
        if played:
            yield from play_steps(species_block, played, made.characters, newcomers=extras.people)
        made = publish_instances(species_block, scene, collection, made, extras, crowd)
    if not played:
        advice = "it stands at rest. Add a take in the Motion panel, and spawn it again."
        report([Diagnostic("warning", name, advice)])
    return made


def bred_extras(species_block: Text, count: int, bodies: int, seed: int) -> Steps[Extras]:
    yield Progress("Breeding")
    population, crowd = bred_crowd(species_block, count=max(bodies, _COLOURINGS), generations=1, seed=seed)
    yield from cache_of(species_block).compile_steps()
    return Extras(population, crowd[:bodies], crowd, numbered(label("background", seed), np.arange(count)))


def on_ground(
    extras: Extras,
    scene: Scene,
    layout: Layout | None,
    made: Spawned,
    gap: float,
    focus: Floats | None,
    *,
    upright: bool,
) -> Instances:
    """Stand the instances where the layout says. `upright` bodies have their arms down, and stand closer."""
    picks = np.argsort(uniform(extras.keys, label("body"))) % len(extras.people)
    radii = (_SHOULDERS * made.heights if upright else made.radii)[picks] * extras.sizes
    places, headings = laid_out(scene, layout, radii + gap / 2)
    # Instances of one body are clones but for their colours, so they keep apart.
    order = mixed(places, (picks, np.zeros((len(picks), 3))), radii + gap / 2 if layout else None)
    picks, radii = picks[order], radii[order]
    if layout is None:
        slack = radii.max() - radii + gap / 2  # How far each may stand from the middle of its grid cell.
        places[:, :2] += np.column_stack([extras.spread("x", 1), extras.spread("y", 1)]) * slack[:, None]
    if focus is not None:
        headings = np.arctan2(focus[0] - places[:, 0], places[:, 1] - focus[1])
    return Instances(places, headings + extras.spread("turn", _HEADING_SPREAD), extras.sizes[order], picks)


def publish_instances(
    species_block: Text,
    scene: Scene,
    collection: Collection,
    made: Spawned,
    extras: Extras,
    crowd: Instances,
    parent: Object | None = None,
) -> Spawned:
    """Build the crowd's object in the collection, colour its instances, and show it in the scene."""
    cache = cache_of(species_block)
    lenders = _lenders(cache.compiled(), extras, crowd)
    shades = 1 + extras.spread("shade", _SHADE_SPREAD)[:, None]
    palettes = _palettes(species_store.key_of(species_block), cache.compiled(), extras.people, extras.lenders)
    colours = {name: palette[crowd.picks, lenders] * shades for name, palette in palettes.items()}
    instances.sort_bodies(made.collection, made.characters)
    shown = min(_MOST_DRAWN / len(crowd.places), 1)
    instances.add_instances(collection, made.collection, crowd, colours, shown, parent)
    known = state_of(species_block).base
    unused = [one.id for one in extras.lenders[len(extras.people) :] if one.id not in known]
    made = publish(
        species_block, scene, replace(made, collection=collection), extras.population.without(unused)
    )
    colour_nodes.follow_instances(cache.shared_meshes().materials.values())
    return made


def _lenders(compiled: CompiledSpecies, extras: Extras, crowd: Instances) -> Ints:
    """Return whose colours each instance shows: one of its own group, and unlike its neighbours'."""
    species, template, everyone = compiled.species, compiled.template, np.arange(len(extras.lenders))
    rows = np.array([extras.population.row(one.id) for one in extras.people])
    outfits, own = looks_of(species, template, extras.population, rows)
    allowed, colours = (
        np.zeros((len(rows), len(everyone)), np.intp),
        own[:, None].repeat(len(everyone), axis=1),
    )
    for row, person in enumerate(extras.people):
        allowed[row] = np.resize(
            [n for n in everyone if extras.lenders[int(n)].group == person.group], len(everyone)
        )
        parts = worn(compiled, with_sex_and_age(species, person.genes, person.sex, person.age))
        if dye := main_dye(species, template, parts):
            colours[row] = oklab(np.array([extras.lenders[n].genes[dye.gene] for n in allowed[row]]))
    picks, drawn = crowd.picks, (uniform(extras.keys, label("colours")) * len(everyone)).astype(np.intp)
    order = rearranged(crowd.places, lambda at, who: (outfits[picks[at]], colours[picks[at], drawn[who]]))
    return allowed[picks, drawn[order]]


def _stillest_take(species_block: Text) -> StoredTake | None:
    """Return the take that travels least. One that needs a seat is no way of standing about."""
    takes = [take for take in take_store.load(species_block) if not take.found.get("seated")]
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
