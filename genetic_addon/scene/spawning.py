"""Breeds characters into the scene: a row, a litter, a family tree or a crowd, each in its own collection."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass, replace
from itertools import pairwise
from typing import Any, TypeAlias

import numpy as np

from ..blender.scratch import all_or_nothing
from ..blender.spawn import character_objects, linked, placement
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.placement import Collection, Scene, Text
from ..body.develop.character import develop
from ..body.wardrobe.neighbours import looks_of, mixed
from ..diagnostics import GeneticError
from ..formats.charts.pedigree import pedigree_layout
from ..genetics import Breeding, Individual, Population, breed_family, breed_litter, breed_population
from ..genetics.bodies import check_shown, sexes_shown
from ..genetics.breeding.founders import with_enough_founders
from ..genetics.breeding.groups import only_group
from ..genetics.genes import OF_AGE, Sex
from ..jobs.layouts import on_grid
from ..jobs.progress import Progress, Steps
from ..math3d.arrays import Floats
from .animation.playing import follow
from .state import at_age, cache_of, colour_steps, state_of, with_crowd

Layout: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""Takes (characters,) radii, and returns (characters, 3) places and (characters,) headings in radians."""

_LITTER = "genetic_litter"
"""The property of a litter's collection that holds how it was bred, and the number of the next child."""
MOST_WITH_SOLID_COLOURS = 200
"""If more are spawned at once, Solid mode shows one colour for each part, which saves memory."""
LIFE_STAGES = (4.0, 9.0, 15.0, 25.0, 45.0, 65.0, 85.0)
"""The ages at which one person is shown side by side."""
_AT_A_TIME = 50
_LABEL = 0.1
"""The height of a letter, as a share of the template's size."""


@dataclass(frozen=True)
class Spawned:
    """New characters, and the collection that they were built in."""

    collection: Collection
    characters: list[CharacterObject]
    radii: Floats
    """(characters,): how far each reaches from its root, seen from above."""
    heights: Floats


def row_steps(species_block: Text, scene: Scene, ids: Sequence[str], name: str) -> Steps[Spawned]:
    """Spawn members of the population side by side, with their names under them."""
    population = state_of(species_block).population
    people = [population.by_id(id) for id in ids]
    for person in people:
        check_shown(population.genes, person.sex, person.age)
    return _row(species_block, scene, population, people, name)


def ages_steps(species_block: Text, scene: Scene, id: str) -> Steps[Spawned]:
    """Spawn one member at each of the `LIFE_STAGES` that its body can show. All follow one genome."""
    population = state_of(species_block).population
    person = population.by_id(id)
    grows_up = person.sex in sexes_shown(population.genes, minor=True)
    stages = [at_age(person, population.genes, age) for age in LIFE_STAGES if grows_up or age >= OF_AGE]
    people = [replace(one, name=f"{person.name.partition(' ')[0]} at {one.age:g}") for one in stages]
    return _row(species_block, scene, population, people, f"Ages of {person.name}")


def litter_steps(
    species_block: Text,
    scene: Scene,
    parents: Sequence[str],
    *,
    count: int,
    seed: int,
    sex: Sex | None = None,
    age: float | None = None,
    takes_after: float = 0.0,
) -> Steps[Spawned]:
    """Spawn a row of children. A missing parent is the first founder of that sex, drawn if there is none.

    `takes_after` runs from -1, for the mother's looks alone, to 1, for the father's.
    """
    state = state_of(species_block)
    population = state.population
    if len(parents) < 2:
        population = with_enough_founders(population, state.breeding, seed)
        parents = _couple(population, parents)
    breeding = _leaning(state.breeding, takes_after)
    larger = breed_litter(population, parents, breeding, count=count, seed=seed, sex=sex, age=age)
    children = larger.individuals(range(len(population), len(larger)))
    drawn = [id for id in population.columns.ids[len(state.population) :] if id not in parents]
    names = " and ".join(population.by_id(id).name.partition(" ")[0] for id in parents)
    litter = yield from _row(species_block, scene, larger.without(drawn), children, f"Children of {names}")
    given = {key: value for key, value in (("sex", sex), ("age", age)) if value is not None}
    litter.collection[_LITTER] = {"seed": seed, "next": count, "takes_after": takes_after} | given
    return litter


def _leaning(breeding: Breeding, takes_after: float) -> Breeding:
    """Move the father's share from the species' own towards none, at -1, or all, at 1."""
    share = breeding.father_share
    share += takes_after * (1 - share if takes_after > 0 else share)
    return replace(breeding, father_share=share, leans=bool(takes_after))


def roll_again_steps(litter: Collection, discarded: Sequence[CharacterObject]) -> Steps[None]:
    """Replace characters of a litter by new siblings. One who has children stays in the pedigree."""
    species_block = discarded[0].species_block
    compiled = yield from cache_of(species_block).compile_steps()
    state, kept = state_of(species_block), litter[_LITTER]
    population, old = state.population, [character.id for character in discarded]
    # Numbers are never used twice, so that a child who was discarded does not return.
    seed, first = kept["seed"], kept["next"] + len(population)
    breeding = _leaning(state.breeding, kept.get("takes_after", 0.0))
    given = {key: kept.get(key) for key in ("sex", "age")}
    for number, id in enumerate(old, first):
        parents = population.parents(id)
        population = breed_litter(population, parents, breeding, count=1, seed=seed, first=number, **given)
    children = population.individuals(range(len(state.population), len(population)))
    elsewhere = {one.id for one in character_objects.spawned(species_block, old) if one not in discarded}
    bodies = [develop(compiled, child.genes, child.sex, child.age) for child in children]
    for character, child in zip(discarded, children, strict=True):
        character_objects.assign_individual(character.rig, species_block, child.id)
    pairs = list(zip(discarded, bodies, strict=True))
    linked.update_objects(cache_of(species_block).shared_meshes(), compiled, pairs)
    parts = character_objects.children_of(discarded)
    for character, child in zip(discarded, children, strict=True):
        character_objects.rename(character, child.name, parts[character])
    cache_of(species_block).save_population(population.without(set(old) - elsewhere))
    kept["next"] = first + len(old)
    follow(species_block, pairs)


def family_steps(species_block: Text, scene: Scene, couple: Sequence[str], **numbers: int) -> Steps[Spawned]:
    """Spawn the family that `breed_family` gives for the `numbers`, as a tree to be seen from the front."""
    state = state_of(species_block)
    family = breed_family(state.population, state.breeding, couple=couple, **numbers)
    compiled = yield from cache_of(species_block).compile_steps()
    chart, letter = pedigree_layout(family.members), _LABEL * compiled.template.size
    surname = family.members[-1].name.partition(" ")[2] or family.members[0].name
    with all_or_nothing():
        made = yield from build_steps(species_block, family.population, family.members, f"{surname} family")
        column, row = _column(made, letter), made.heights.max() + 5 * letter
        columns, rows = chart.size
        corner = placement.free_place(scene, (columns + 1) * column, 0, column) - (columns * column / 2, 0, 0)

        def at(point: tuple[float, float]) -> Floats:
            return corner + np.array([point[0] * column, 0, (rows - point[1]) * row])

        for character, member in zip(made.characters, family.members, strict=True):
            placement.stand(character, at(chart.places[member.id]))
            placement.add_label(character, member.name, letter, made.collection)
        tops = dict(zip((one.id for one in family.members), (made.heights + letter / 2) / row, strict=True))
        lines = [np.array(list(map(at, line))) for line in chart.lines(tops, 2 * letter / row)]
        placement.add_lines("Family lines", lines, letter / 7, made.collection)
        return publish(species_block, scene, made, family.population)


def crowd_steps(
    species_block: Text, scene: Scene, layout: Layout | None, *, gap: float, **numbers: Any
) -> Steps[Spawned]:
    """Spawn the crowd that `bred_crowd` gives for the `numbers`. With no layout it stands on a grid."""
    yield Progress("Breeding")
    population, members = bred_crowd(species_block, **numbers)
    compiled = yield from cache_of(species_block).compile_steps()
    with all_or_nothing():
        made = yield from build_steps(species_block, population, members, f"{compiled.species.name} crowd")
        yield Progress("Placing")
        places, headings = laid_out(scene, layout, made.radii + gap / 2)
        rows = np.array([population.row(one.id) for one in members])
        looks = looks_of(compiled.species, compiled.template, population, rows)
        order = mixed(places, looks, made.radii + gap / 2 if layout else None)
        for number, place, heading in zip(order.tolist(), places, headings, strict=True):
            placement.stand(made.characters[number], place, heading)
        return publish(species_block, scene, made, population)


def bred_crowd(
    species_block: Text,
    *,
    count: int,
    generations: int,
    seed: int,
    ages: tuple[float, float] | None = None,
    group: str = "",
) -> tuple[Population, list[Individual]]:
    """Breed as `genetic crowd` does, storing nothing. Return the enlarged population and the new crowd.

    `ages` replaces the species' range of ages, and with a `group` all are of that one.
    """
    state = state_of(species_block)
    known = state.population
    breeding = replace(state.breeding, ages=ages or state.breeding.ages)
    if group:
        breeding = only_group(known, breeding, group)
    crowd = breed_population(known.genes, known, breeding, count=count, seed=seed, generations=generations)
    population = with_crowd(known, crowd)
    members = population.individuals([population.row(id) for id in crowd.columns.ids[list(crowd.characters)]])
    if ages:  # An earlier crowd of this seed may hold the same people at other ages.
        bred = crowd.columns.ages[list(crowd.characters)].tolist()
        members = [at_age(one, known.genes, age) for one, age in zip(members, bred, strict=True)]
    return population, members


def laid_out(scene: Scene, layout: Layout | None, radii: Floats) -> tuple[Floats, Floats]:
    """Return places and headings from the layout or, without one, on a grid where the scene has room."""
    if layout:
        return layout(radii)
    places, headings = on_grid(radii, math.ceil(math.sqrt(len(radii))))
    width, depth, _ = np.ptp(places, axis=0) + 2 * radii.max()
    return places + placement.free_place(scene, width, depth, 2 * radii.max()), headings


def _couple(population: Population, given: Sequence[str]) -> list[str]:
    """Return the ids of a couple: those given, and the first founder of each sex that is missing."""
    couple = [population.by_id(id) for id in given]
    for person in population.individuals(population.founders):
        if len(couple) < 2 and all(person.sex != other.sex for other in couple):
            couple.append(person)
    if len(couple) < 2:
        raise GeneticError("There is nobody to breed with. Register a mother and a father.")
    return [person.id for person in sorted(couple, key=lambda person: person.sex)]


def _row(
    species_block: Text, scene: Scene, population: Population, people: Sequence[Individual], name: str
) -> Steps[Spawned]:
    compiled = yield from cache_of(species_block).compile_steps()
    letter = _LABEL * compiled.template.size
    with all_or_nothing():
        made = yield from build_steps(species_block, population, people, name)
        column = _column(made, letter)
        places = on_grid(np.full(len(people), column / 2), len(people))[0]
        places += placement.free_place(scene, len(people) * column, 0, column)
        for character, person, place in zip(made.characters, people, places, strict=True):
            placement.stand(character, place)
            placement.add_label(character, person.name, letter, made.collection)
        return publish(species_block, scene, made, population)


def _column(made: Spawned, letter: float) -> float:
    """Return a column width that has room for the widest body and for a name."""
    return max(2 * float(made.radii.max()), 6.5 * letter) + letter


def build_steps(
    species_block: Text, population: Population, people: Sequence[Individual], name: str
) -> Steps[Spawned]:
    """Develop the people and build their objects at the origin, in a new collection that is in no scene."""
    cache, collection = cache_of(species_block), placement.new_collection(name)
    compiled, meshes, solid = cache.compiled(), cache.shared_meshes(), len(people) <= MOST_WITH_SOLID_COLOURS
    characters, radii, heights = {}, np.zeros(len(people)), np.zeros(len(people), np.float32)
    # Blender keeps its data-blocks sorted by name and searches from the end, so any other order is quadratic.
    by_name = sorted(enumerate(people), key=lambda entry: entry[1].name.lower())
    yield from colour_steps(cache.loaded())
    # The first to wear each part take longest, since all that its wearers share is made for them.
    starts = [
        start for start in (0, 1, 2, 4, 8, 16, *range(32, len(people), _AT_A_TIME)) if start < len(people)
    ]
    for start, stop in pairwise([*starts, len(people)]):
        yield Progress("Spawning", start, len(people))
        pairs = []
        for number, person in by_name[start:stop]:
            age = None if person.age == population.columns.ages[population.row(person.id)] else person.age
            developed = develop(compiled, person.genes, person.sex, person.age)
            rig = linked.new_rig(person.name, collection)
            characters[number] = character_objects.assign_individual(rig, species_block, person.id, age=age)
            pairs.append((characters[number], developed))
            x, y, z = np.concatenate(list(developed.shapes.values())).T
            radii[number], heights[number] = math.sqrt((x**2 + y**2).max()), z.max()
        linked.update_objects(meshes, compiled, pairs, into=collection, solid=solid)
    return Spawned(collection, [characters[number] for number in range(len(people))], radii, heights)


def publish(species_block: Text, scene: Scene, made: Spawned, population: Population) -> Spawned:
    """Store the population and show the collection. Until this step the scene and species are unchanged."""
    cache_of(species_block).colour_materials()
    cache_of(species_block).save_population(population)
    scene.collection.children.link(made.collection)
    placement.update_labels(scene, made.collection)
    return made
