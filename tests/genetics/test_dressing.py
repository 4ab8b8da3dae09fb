"""Shares of options, stepped palettes, and dressing those who exist."""

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.genomes.gene_definitions import gene_from_data, gene_to_data
from genetic_addon.genetics import Breeding, Gene, GeneSet, Group, Option, breed_population, dressing

RED, BLUE = (0.5, 0.0, 0.0), (0.0, 0.0, 0.5)
DYE = Gene("dye", "dye", "colour", palette=(RED, BLUE), stepped=True, inherited=False)
GROUPS = Breeding(groups=(Group("Guards"), Group("Peasants")), mixing=0.0)


def choice(*options):
    return Gene("outfit", "outfit", "choice", options=options, inherited=False)


def crowd(*options, count=2000):
    genes = GeneSet([choice(*options), DYE])
    population = breed_population(genes, [], GROUPS, count=count, seed=1)
    return population, np.array(population.characters)


def outfits(population, rows):
    return np.array([one.genes["outfit"] for one in population.individuals(rows)])


def test_a_share_is_of_those_who_may_wear_it_and_weights_divide_the_rest():
    hat = Option("hat", sexes=("male",), ages=(18, 120), share=1 / 3)
    population, rows = crowd(Option("a", 3), Option("b"), hat, Option("never", share=0))
    worn, men = (
        outfits(population, rows),
        population.columns.male[rows] & (population.columns.ages[rows] >= 18),
    )
    assert (worn[men] == "hat").mean() == pytest.approx(1 / 3, abs=0.05)
    assert set(worn[~men]) == {"a", "b"} and "never" not in worn
    assert (worn[men] == "a").mean() == pytest.approx(0.5, abs=0.05)
    assert dressing.usual_share(population.genes["outfit"], 0) == pytest.approx((0.75 + 0.5) / 2)


def test_a_whole_share_is_a_uniform_and_a_stepped_palette_gives_only_its_own_colours():
    uniform, rags = (
        Option("uniform", groups=("Guards",), share=1),
        Option("rags", groups=("Peasants",), share=1),
    )
    population, rows = crowd(Option("half", share=0.5), Option("all", share=1), uniform, rags, count=60)
    people = population.individuals(rows)
    assert {(one.group, one.genes["outfit"]) for one in people} == {
        ("Guards", "uniform"),
        ("Peasants", "rags"),
    }
    assert {one.genes["dye"] for one in people} == {RED, BLUE}


def test_sharing_out_is_exact_keeps_wearers_and_gives_the_others_their_old_clothes_back():
    plain = Option("a"), Option("b")
    population, rows = crowd(*plain, count=60)
    before, men = outfits(population, rows), population.columns.male[rows]

    def with_share(population, share):
        genes = GeneSet([choice(*plain, Option("new", sexes=("male",), share=share)), DYE])
        return dressing.shared_out(population.conformed(genes), GROUPS, "outfit", "new", rows)

    third = with_share(population, 1 / 3)
    wear = outfits(third, rows) == "new"
    assert wear.sum() == round(men.sum() / 3) and men[wear].all()
    assert (outfits(third, rows)[~wear] == before[~wear]).all()
    half = with_share(third, 0.5)
    assert (outfits(half, rows)[wear] == "new").all()
    assert (outfits(with_share(half, 0), rows) == before).all()


def test_shares_and_steps_are_written_read_and_checked():
    for gene in GeneSet([choice(Option("a"), Option("b", share=0.0), Option("c", share=0.25)), DYE]):
        assert gene_from_data(gene.name, gene_to_data(gene)) == gene
    with pytest.raises(GeneticError, match="impossible share"):
        gene_from_data("hat", {"options": [{"name": "cap", "share": 33}]})
    with pytest.raises(GeneticError, match="has no palette"):
        gene_from_data("dye", {"kind": "colour", "stepped": True})
