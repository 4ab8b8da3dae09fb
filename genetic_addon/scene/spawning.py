"""Breeding into the scene: a row, a litter, a family tree or a crowd, each in a collection of its own."""

from __future__ import annotations

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import TypeAlias

import numpy as np

from ..blender.scratch import all_or_nothing
from ..blender.spawn import character_objects, linked, placement
from ..blender.spawn.character_objects import CharacterObject
from ..blender.spawn.placement import Collection, Scene, Text
from ..body.develop.character import develop
from ..body.develop.compiled_species import CompiledSpecies
from ..diagnostics import GeneticError
from ..formats.charts.pedigree import chart_of
from ..genetics import Individual, Population, breed_family, breed_litter, breed_population
from ..genetics.breeding.founders import with_enough_founders
from ..jobs.layouts import on_grid
from ..jobs.progress import Progress, Steps
from ..math3d.arrays import Floats
from .playing import follow
from .state import cache_of, state_of, with_crowd

Layout: TypeAlias = Callable[[Floats], tuple[Floats, Floats]]
"""From each character's radius to places and turns."""

LITTER = "genetic_litter"
MOST_WITH_SOLID_COLOURS = 200
"""Beyond this many at once, Solid mode shows one colour a part, which saves memory."""
_AT_A_TIME = 50
_LABEL = 0.1
"""The height of a letter, as a share of the template's size."""


@dataclass(frozen=True)
class Spawned:
    collection: Collection
    actors: tuple[CharacterObject, ...]


@dataclass(frozen=True)
class Built:
    actors: list[CharacterObject]
    radii: Floats
    """(characters,): how far each reaches from its root, seen from above."""
    heights: Floats


def row_steps(species_block: Text, scene: Scene, ids: Sequence[str], name: str) -> Steps[Spawned]:
    """Members of the population, side by side and named."""
    compiled = yield from cache_of(species_block).compile_steps()
    population = state_of(species_block).population
    return (
        yield from _row(
            species_block, scene, compiled, population, [population.by_id(id) for id in ids], name
        )
    )


def litter_steps(
    species_block: Text, scene: Scene, parents: Sequence[str], *, count: int, seed: int
) -> Steps[Spawned]:
    """With no parents given, those are the first mother and father, who are drawn if need be."""
    state = state_of(species_block)
    population = state.population
    if len(parents) < 2:
        population = with_enough_founders(population, state.breeding, seed)
        parents = _couple(population, parents)
    larger = breed_litter(population, parents, state.breeding, count=count, seed=seed)
    children = larger.individuals(range(len(population), len(larger)))
    drawn = [id for id in population.columns.ids[len(state.population) :] if id not in parents]
    compiled = yield from cache_of(species_block).compile_steps()
    names = " and ".join(population.by_id(id).name.partition(" ")[0] for id in parents)
    litter = yield from _row(
        species_block, scene, compiled, larger.without(drawn), children, f"Children of {names}"
    )
    litter.collection[LITTER] = {"seed": seed, "next": count}
    return litter


def roll_again_steps(
    species_block: Text, litter: Collection, discarded: Sequence[CharacterObject]
) -> Steps[list[CharacterObject]]:
    """Put new brothers and sisters in the place of these. Whoever has children stays in the pedigree."""
    compiled = yield from cache_of(species_block).compile_steps()
    state, kept = state_of(species_block), litter[LITTER]
    population, old = state.population, [actor.id for actor in discarded]
    # Numbers are never used twice, so that a child who was thrown back does not return.
    first = kept["next"] + len(population)
    for number, id in enumerate(old, first):
        parents = population.parents(id)
        population = breed_litter(
            population, parents, state.breeding, count=1, seed=kept["seed"], first=number
        )
    children = population.individuals(range(len(state.population), len(population)))
    elsewhere = {
        actor.id for actor in character_objects.spawned(species_block, old) if actor not in discarded
    }
    characters = [develop(compiled, child.genes, child.sex, child.age) for child in children]
    actors = [
        character_objects.cast_as(actor.rig, species_block, child.id)
        for actor, child in zip(discarded, children, strict=True)
    ]
    linked.embody(
        cache_of(species_block).shared_meshes(), compiled, list(zip(actors, characters, strict=True))
    )
    for (actor, members), child in zip(character_objects.children_of(actors).items(), children, strict=True):
        character_objects.rename(actor, child.name, members)
    cache_of(species_block).save_population(population.without(set(old) - elsewhere))
    kept["next"] = first + len(old)
    follow(species_block, list(zip(actors, characters, strict=True)))
    return actors


def family_steps(
    species_block: Text, scene: Scene, couple: Sequence[str], *, generations: int, children: int, seed: int
) -> Steps[Spawned]:
    """A family tree that stands upright, to be seen from the front."""
    state = state_of(species_block)
    family = breed_family(
        state.population,
        state.breeding,
        generations=generations,
        children=children,
        seed=seed,
        couple=couple,
    )
    compiled = yield from cache_of(species_block).compile_steps()
    chart, letter = chart_of(family.members), _LABEL * compiled.template.size
    surname = family.members[-1].name.partition(" ")[2] or family.members[0].name
    with all_or_nothing():
        collection = placement.new_collection(f"{surname} family")
        built = yield from build_steps(species_block, compiled, family.population, family.members, collection)
        column, row = _column(built, letter), built.heights.max() + 5 * letter
        columns, rows = chart.size
        corner = placement.free_place(scene, (columns + 1) * column, 0, column) - (columns * column / 2, 0, 0)

        def at(point: tuple[float, float]) -> Floats:
            return corner + np.array([point[0] * column, 0, (rows - point[1]) * row])

        for actor, member in zip(built.actors, family.members, strict=True):
            placement.stand(actor, at(chart.places[member.id]))
            placement.add_label(actor, member.name, letter, collection)
        tops = {
            one.id: (top + letter / 2) / row for one, top in zip(family.members, built.heights, strict=True)
        }
        lines = chart.lines(tops, 2 * letter / row)
        placement.add_lines(
            "Family lines", [np.array(list(map(at, line))) for line in lines], letter / 7, collection
        )
        return publish(species_block, scene, collection, built, family.population)


def crowd_steps(
    species_block: Text,
    scene: Scene,
    layout: Layout | None,
    *,
    count: int,
    generations: int,
    seed: int,
    gap: float,
) -> Steps[Spawned]:
    """The crowd that `genetic crowd` would breed. With no layout it stands on a grid."""
    yield Progress("Breeding")
    population, members = bred_crowd(species_block, count=count, generations=generations, seed=seed)
    compiled = yield from cache_of(species_block).compile_steps()
    with all_or_nothing():
        collection = placement.new_collection(f"{compiled.species.name} crowd")
        built = yield from build_steps(species_block, compiled, population, members, collection)
        places, turns = laid_out(scene, layout, built.radii + gap / 2)
        for actor, place, turn in zip(built.actors, places, turns, strict=True):
            placement.stand(actor, place, turn)
        return publish(species_block, scene, collection, built, population)


def bred_crowd(
    species_block: Text, *, count: int, generations: int, seed: int
) -> tuple[Population, list[Individual]]:
    """The species' population with a new crowd in it, and that crowd. Nothing is stored yet."""
    state = state_of(species_block)
    known = state.population
    crowd = breed_population(
        known.genes, known, state.breeding, count=count, seed=seed, generations=generations
    )
    population = with_crowd(known, crowd)
    return population, [population.by_id(id) for id in crowd.columns.ids[list(crowd.characters)]]


def laid_out(scene: Scene, layout: Layout | None, radii: Floats) -> tuple[Floats, Floats]:
    """With no layout, on a grid where the scene has room."""
    if layout:
        return layout(radii)
    places, turns = on_grid(radii, math.ceil(math.sqrt(len(radii))))
    width, depth, _ = np.ptp(places, axis=0) + 2 * radii.max()
    return places + placement.free_place(scene, width, depth, 2 * radii.max()), turns


def _couple(population: Population, given: Sequence[str]) -> list[str]:
    """Whoever is given, and the first founder of each sex that is missing."""
    couple = [population.by_id(id) for id in given]
    for person in population.individuals(population.founders):
        if len(couple) < 2 and all(person.sex != other.sex for other in couple):
            couple.append(person)
    if len(couple) < 2:
        raise GeneticError("There is nobody to breed with. Register a mother and a father.")
    return [person.id for person in sorted(couple, key=lambda person: person.sex)]


def _row(
    species_block: Text,
    scene: Scene,
    compiled: CompiledSpecies,
    population: Population,
    people: Sequence[Individual],
    name: str,
) -> Steps[Spawned]:
    letter = _LABEL * compiled.template.size
    with all_or_nothing():
        collection = placement.new_collection(name)
        built = yield from build_steps(species_block, compiled, population, people, collection)
        column = _column(built, letter)
        places = on_grid(np.full(len(people), column / 2), len(people))[0]
        places += placement.free_place(scene, len(people) * column, 0, column)
        for actor, person, place in zip(built.actors, people, places, strict=True):
            placement.stand(actor, place)
            placement.add_label(actor, person.name, letter, collection)
        return publish(species_block, scene, collection, built, population)


def _column(built: Built, letter: float) -> float:
    """Wide enough for the body and for the name."""
    return max(2 * float(built.radii.max()), 6.5 * letter) + letter


def build_steps(
    species_block: Text,
    compiled: CompiledSpecies,
    population: Population,
    people: Sequence[Individual],
    collection: Collection,
) -> Steps[Built]:
    wardrobe, actors, radii, heights = cache_of(species_block).shared_meshes(), [], [], []
    ages = population.columns.ages
    # Blender keeps its data-blocks sorted by name and searches from the end, so any other order is quadratic.
    order = sorted(range(len(people)), key=lambda number: people[number].name.lower())
    for start in range(0, len(people), _AT_A_TIME):
        yield Progress("Spawning", start, len(people))
        pairs = []
        for person in (people[number] for number in order[start : start + _AT_A_TIME]):
            age = None if person.age == ages[population.row(person.id)] else person.age
            character = develop(compiled, person.genes, person.sex, person.age)
            actors.append(
                character_objects.cast_as(
                    linked.new_rig(person.name, collection), species_block, person.id, age=age
                )
            )
            pairs.append((actors[-1], character))
            points = np.concatenate(list(character.shapes.values()))
            radii.append(math.sqrt((points[:, 0] ** 2 + points[:, 1] ** 2).max()))
            heights.append(points[:, 2].max())
        linked.embody(
            wardrobe, compiled, pairs, into=collection, solid=len(people) <= MOST_WITH_SOLID_COLOURS
        )
    back = np.argsort(order)
    return Built([actors[number] for number in back], np.array(radii)[back], np.array(heights)[back])


def publish(
    species_block: Text, scene: Scene, collection: Collection, built: Built, population: Population
) -> Spawned:
    """Until this last step the scene and the species are as they were."""
    cache_of(species_block).colour_materials()
    cache_of(species_block).save_population(population)
    scene.collection.children.link(collection)
    return Spawned(collection, tuple(built.actors))
