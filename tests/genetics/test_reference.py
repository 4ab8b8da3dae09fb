"""The fast code agrees, allele for allele, with a plain per-gene reference."""

from dataclasses import replace

import pytest

from benchmarks import breeding_reference as reference
from genetic_addon.genetics import (
    Breeding,
    Gene,
    GeneSet,
    Mutation,
    Option,
    breed_population,
    temperament_genes,
)

GENES = GeneSet(
    [
        *(Gene(f"part{n // 2}_{n % 2}", f"part{n // 2}", blends=n % 5 == 4) for n in range(16)),
        Gene("weight", "weight", range=(40, 100), default=70),
        Gene("freckles", "freckles", "boolean", spread=0.5),
        Gene("iris", "iris", "choice", options=(Option("brown"), Option("blue"), Option("green"))),
        *temperament_genes(),
    ]
)
RULES = ('if sex == "female": part0_0 = mother.part0_0', "part1_0 = (part1_0 + part1_1) / 4")


def plain_rules(values, mother, father, sex):
    if sex == "female":
        values["part0_0"] = mother.active["part0_0"] / reference.UNIT
    values["part1_0"] = (values["part1_0"] + values["part1_1"]) / 4


@pytest.mark.parametrize(
    ("model", "kind"),
    [
        ("feature2", "step"),
        ("feature2", "outside"),
        ("feature1", "random"),
        ("exchange", "step"),
        ("split", "step"),
        ("fuzzy", "outside"),
        ("average", "step"),
        ("clone", "random"),
        ("random", "step"),
    ],
)
def test_children_are_those_of_the_reference(model, kind):
    parents = breed_population(GENES, [], Breeding(generation_size=12), count=12, seed=1, generations=4)
    settings = Breeding(
        model=model, father_share=0.3, skipping=True, mutation=Mutation(0.2, kind), rules=RULES
    )
    bred = breed_population(GENES, parents, replace(settings, breed_from="characters"), count=60, seed=2)
    genomes = reference.genomes_of(bred)
    elders = reference.elders(bred.individuals(bred.characters))
    assert len(bred.characters) == 60
    for child in bred.individuals(bred.characters):
        mother, father = (genomes[id] for id in child.parents)
        plain = reference.breed(
            GENES, settings, mother, father, child.id, child.sex, [plain_rules], elders.get(child.id)
        )
        assert (plain.active, plain.passive) == reference.alleles_of(child, GENES)
