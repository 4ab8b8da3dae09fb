"""The models of inheritance, against the papers and against theory."""

from dataclasses import replace
from math import comb

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.genetics import (
    Dominance,
    Gene,
    GeneSet,
    Offspring,
    Option,
    Population,
    founder,
    register_model,
)
from support.genes import HAIR, couple, litter, parent, plain_genes, shown

TEN = plain_genes(10)
CARRIERS = {"mother": (-0.5, -0.25), "father": (0.5, 0.25)}


def test_a_passive_allele_is_passed_on_one_time_in_four():
    children = shown(litter(couple(TEN, **CARRIERS), 10_000))
    assert np.mean(np.abs(children) == 0.25) == pytest.approx(0.25, abs=0.005)


def test_model_2_allows_933_888_children_of_ten_features():
    children = shown(litter(couple(TEN, **CARRIERS), 60_000))
    from_father, hidden = np.unique(children > 0, axis=0), np.unique(np.abs(children) == 0.25, axis=0)
    assert set(from_father.sum(axis=1)) == {3, 4, 5, 6, 7}
    assert len(from_father) == sum(comb(10, n) for n in range(3, 8)) == 912
    # The rarest patterns of passive alleles need millions of births, unless both are equally likely.
    assert len(hidden) > 950
    even = shown(litter(couple(TEN, **CARRIERS), 20_000, passive_rate=0.5))
    assert len(from_father) * len(np.unique(np.abs(even) == 0.25, axis=0)) == 933_888


def test_model_1_allows_1024_children_and_any_number_of_features_from_the_father():
    children = shown(litter(couple(TEN, **CARRIERS), 40_000, model="feature1"))
    assert len(np.unique(children, axis=0)) == 1024
    assert np.bincount((children > 0).sum(axis=1)) / 40_000 == pytest.approx([1 / 11] * 11, abs=0.006)


@pytest.mark.parametrize("model", ["feature1", "feature2"])
def test_features_stay_whole_and_say_whom_they_came_from(model):
    bred = litter(couple(plain_genes(4, each=3)), 50, model=model)
    for child in bred.individuals(bred.characters):
        for feature, source in child.origins.items():
            assert {child.genes[f"{feature}_{n}"] for n in range(3)} == {-0.5 if source == "mum" else 0.5}
        assert len(child.origins) == 4


@pytest.mark.parametrize("model", ["clone", "split", "exchange", "fuzzy", "feature1", "feature2"])
def test_the_father_gives_his_share(model):
    children = shown(litter(couple(plain_genes(40)), 3000, model=model, father_share=0.3))
    assert np.mean(children > 0) == pytest.approx(0.3, abs=0.02)


def test_a_clone_has_both_alleles_of_one_parent():
    bred = litter(couple(TEN, **CARRIERS), 20, model="clone")
    parents = [(one.active, one.passive) for one in bred.individuals(bred.founders)]
    assert all((one.active, one.passive) in parents for one in bred.individuals(bred.characters))


def test_split_cuts_the_genomic_order_once_for_each_further_parent():
    genes = plain_genes(9)
    three = couple(genes).extended([parent(genes, "aunt", "female", 0.1)])
    bred = litter(three, 5, parents=("mum", "dad", "aunt"), model="split")
    assert (shown(bred) == [-0.5] * 3 + [0.5] * 3 + [0.1] * 3).all()
    assert bred[-1].parents == ("mum", "dad", "aunt")
    with pytest.raises(GeneticError, match="takes two parents"):
        litter(three, 5, parents=("mum", "dad", "aunt"))


def test_fuzzy_values_are_uniform_between_a_parent_and_the_midpoint():
    children = shown(litter(couple(TEN), 4000, model="fuzzy", father_share=0.3))
    counts = np.histogram(children, bins=4, range=(-0.5, 0.5))[0]
    assert counts / children.size == pytest.approx([0.35, 0.35, 0.15, 0.15], abs=0.01)


def test_average_siblings_are_identical_and_random_ones_fill_the_range():
    assert (shown(litter(couple(TEN), 5, model="average", father_share=0.75)) == 0.25).all()
    counts = np.histogram(shown(litter(couple(TEN), 2000, model="random")), bins=4, range=(-1, 1))[0]
    assert counts / 20_000 == pytest.approx([0.25] * 4, abs=0.01)


def test_a_trait_skips_a_generation():
    family = litter(couple(TEN), 1).extended([parent(TEN, "spouse", "male", 0.0)])
    child = family[2]
    hidden = [name for name, value in child.genes.items() if value != 0.5]
    grandchildren = litter(family, 8000, parents=(child.id, "spouse"))
    rows = grandchildren.characters[1:]
    # The grandfather's feature needs this parent to lead (1/2) and its passive allele (1/4).
    assert np.mean([shown(grandchildren, rows, name) == 0.5 for name in hidden]) == pytest.approx(
        1 / 8, abs=0.01
    )


def heterozygous(gene, dominant, recessive):
    genes = GeneSet([gene, *plain_genes(6)])
    pair = [
        founder(genes, id, sex, {gene.name: dominant}, id=id)
        for id, sex in (("mum", "female"), ("dad", "male"))
    ]
    return Population.of(genes, [replace(one, passive=one.passive | {gene.name: recessive}) for one in pair])


@pytest.mark.parametrize(("passive_rate", "ratio"), [(0.5, 3), (0.25, 15)])
def test_brown_eyes_beat_blue_at_mendels_ratio(passive_rate, ratio):
    iris = Gene("iris", "iris", "choice", options=(Option("brown"), Option("blue")))
    dominance = (Dominance("iris", "brown"),)
    bred = litter(heterozygous(iris, "brown", "blue"), 20_000, passive_rate=passive_rate, dominance=dominance)
    blue = shown(bred, gene="iris").mean()
    assert (1 - blue) / blue == pytest.approx(ratio, rel=0.06)


@pytest.mark.parametrize(
    ("gene", "strong", "weak", "value"),
    [
        (Gene("x", "x", "colour", palette=HAIR), HAIR[0], HAIR[3], "dark"),
        (Gene("x", "x", labels=("snub", "hooked")), 0.5, -0.5, "hooked"),
        (Gene("x", "x", "boolean"), True, False, True),
    ],
)
def test_a_weight_of_three_shows_three_times_in_four(gene, strong, weak, value):
    genes = GeneSet([gene, *plain_genes(6)])
    pair = [
        founder(genes, "A", "female", {"x": weak}, id="mum"),
        founder(genes, "B", "male", {"x": strong}, id="dad"),
    ]
    bred = litter(Population.of(genes, pair), 8000, dominance=(Dominance("x", value, 3),))
    origins = bred.columns.origins[list(bred.characters), 0]
    assert np.mean(origins == bred.row("dad")) == pytest.approx(0.75, abs=0.015)


def test_a_script_can_add_a_model():
    def larger(mating):
        return Offspring(mating.shown.max(axis=0), mating.shown.min(axis=0))

    register_model("larger", larger)
    child = litter(couple(TEN), 1, model="larger")[-1]
    assert (set(child.genes.values()), set(child.passive.values())) == ({0.5}, {-0.5})
    with pytest.raises(GeneticError, match="built-in"):
        register_model("fuzzy", larger)
    with pytest.raises(GeneticError, match="Did you mean 'fuzzy'"):
        litter(couple(TEN), 1, model="fuzy")
