"""A plan of Uruk and its people, for minds that live without bodies."""

import math
from dataclasses import replace
from pathlib import Path

import numpy as np

from genetic_addon.formats.recipe import Recipe
from genetic_addon.formats.simulation.smart_objects import offers_text, read_annotations
from genetic_addon.genetics import Breeding, GeneSet, breed_population
from genetic_addon.genetics.genes import temperament_genes
from genetic_addon.jobs.simulate.village import village_of
from genetic_addon.life.record import Agent
from genetic_addon.life.scenery import Place, Scenery

SAMPLES = Path(__file__).parents[2] / "sample_blend"
URUK = (SAMPLES / "uruk.toml").read_text(encoding="utf-8")
PLACES = (SAMPLES / "uruk_places.toml").read_text(encoding="utf-8")
KINDS = {
    **{"Well": (2, 6), "ClayPit": (1, 8), "PotteryWheel": (10, 1), "Workbench": (5, 2), "Market": (6, 4)},
    **{"Campfire": (6, 6), "Bed": (19, 9), "Bench": (8, 3), "Boat": (6, 2), "Temple": (1, 20)},
    **{"Altar": (1, 3), "Throne": (1, 1), "DatePalm": (8, 2)},
}
"""How many objects, and how many stands at each."""


def scenery(institution=URUK, annotations=PLACES, kinds=KINDS, room=1):
    """`room` multiplies the objects."""
    offers, places = read_annotations(annotations, "places"), {}
    spots = iter(np.random.default_rng(1).uniform(-30, 30, (10_000, 3)))
    for kind, (objects, stands) in kinds.items():
        for name in (f"{kind}.{n:03}" for n in range(objects * room)):
            centre = next(spots) * (1, 1, 0)
            row = np.array([(*(centre + np.array([n, 0, 0])), 0) for n in range(stands)]).reshape(-1, 4)
            places[name] = Place(name, centre, 1.0, row, annotation=offers_text(offers[kind]))
    return Scenery(np.zeros((0, 3, 3)), np.zeros((0, 3, 3)), places, institution=institution)


def agents(count, seed=1):
    population = breed_population(GeneSet(temperament_genes()), [], Breeding(), count=count, seed=seed)
    people = (population[id] for id in population.characters)
    return [Agent(p.id, p.name, p.sex, p.age, p.genes, 0.25, 0.9, 1.3) for p in people]


def with_genes(people, **genes):
    return [replace(agent, genes={**agent.genes, **genes}) for agent in people]


def village(where, people, seed=1, walled=(), **settings):
    def travel(a, b):
        apart = (a in walled) != (b in walled)
        return math.inf if apart else math.dist(where.places[a].centre, where.places[b].centre)

    return village_of(Recipe(seed=seed, tables={"village": settings}), where, people, travel)
