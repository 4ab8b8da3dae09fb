"""Small gene sets and parents for the tests of the genetics."""

from dataclasses import replace

import numpy as np

from genetic_addon.genetics import (
    Breeding,
    Gene,
    GeneSet,
    Mutation,
    Option,
    Population,
    breed_litter,
    founder,
    temperament_genes,
)

SKIN = ((0.05, 0.02, 0.01), (0.2, 0.09, 0.04), (0.5, 0.28, 0.15), (0.85, 0.62, 0.5))
HAIR = ((0.01, 0.01, 0.01), (0.1, 0.04, 0.02), (0.4, 0.1, 0.02), (0.7, 0.5, 0.2))
FACE = ("nose", "mouth", "eyes", "brows", "chin", "jaw", "ears", "cheeks")
UNMUTATED = Breeding(mutation=Mutation(level=0))


def people_genes():
    """One of every kind of gene."""
    outfits = (Option("tunic"), Option("dress", sexes=("female",)), Option("smock", 5, ages=(0, 12)))
    return GeneSet(
        [
            *(Gene(f"{part}_{axis}", part) for part in FACE for axis in ("width", "length")),
            Gene("height", "size", blends=True, labels=("short", "tall")),
            Gene("waist", "body", build=0.8),
            Gene("hips", "body", build=0.8),
            Gene("muscle", "body", range=(0, 1), default=0.5, child_range=(0, 0.25)),
            *(
                Gene(f"head_{shape}", "head", range=(0, 1), exclusive="head")
                for shape in ("oval", "round", "square")
            ),
            Gene("skin_colour", "skin", "colour", palette=SKIN, blends=True, spread=0.3),
            Gene("hair_colour", "hair", "colour", palette=HAIR, spread=0.3),
            Gene("iris", "iris", "choice", options=(Option("brown"), Option("blue"), Option("green"))),
            Gene("freckles", "freckles", "boolean"),
            Gene("outfit", "outfit", "choice", inherited=False, options=outfits),
            *temperament_genes(),
        ],
        "people",
    )


def plain_genes(features, each=1):
    return GeneSet(Gene(f"f{feature}_{n}", f"f{feature}") for feature in range(features) for n in range(each))


def parent(genes, id, sex, active, passive=None):
    """A founder with one value for all its active alleles, and another for the passive."""
    person = founder(genes, id, sex, {gene.name: active for gene in genes}, id=id)
    return person if passive is None else replace(person, passive={gene.name: passive for gene in genes})


def couple(genes, mother=(-0.5,), father=(0.5,)):
    return Population.of(
        genes, [parent(genes, "mum", "female", *mother), parent(genes, "dad", "male", *father)]
    )


def litter(population, count=2000, settings=UNMUTATED, parents=("mum", "dad"), **changes):
    return breed_litter(population, parents, replace(settings, **changes), count=count, seed=1)


def shown(population, rows=None, gene=None):
    """Adult values as floats, (rows, columns), of the characters unless rows are given."""
    layout = population.layout
    values = (
        population.columns.shown(layout, list(population.characters if rows is None else rows)) / layout.scale
    )
    return values if gene is None else np.squeeze(values[:, layout.columns[gene]])
