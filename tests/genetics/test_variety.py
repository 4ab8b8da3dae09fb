"""How much drawn people differ, and which of their genes go together."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.genomes.gene_definitions import gene_from_data, gene_to_data
from genetic_addon.genetics import Breeding, Gene, GeneSet, Population, breed_population, founder
from genetic_addon.genetics.balance import rebalanced
from genetic_addon.genetics.palettes import position_of
from support.genes import HAIR, SKIN, UNMUTATED, couple, litter, plain_genes, shown

BROAD = Gene("jaw", "jaw", spread=0.1, build=0.5, factors=(("breadth", 0.7),))


def crowd(genes, count=300, **settings):
    return breed_population(genes, [], replace(UNMUTATED, **settings), count=count, seed=1)


def test_drawn_founders_have_the_correlations_and_the_spread_that_the_loadings_give():
    others = [
        Gene("nose", "nose", spread=0.1, factors=(("breadth", -0.8),)),
        Gene("waist", "waist", build=0.8),
    ]
    bred = crowd(GeneSet([BROAD, *others]), 1, founders=1500)
    values = shown(bred, bred.founders)
    np.testing.assert_allclose(np.corrcoef(values.T)[[0, 0, 1], [1, 2, 2]], (-0.56, 0.4, 0), atol=0.06)
    np.testing.assert_allclose(values.std(axis=0)[:2], 0.2, rtol=0.06)


def test_factors_are_stored_and_checked():
    assert gene_from_data("jaw", gene_to_data(BROAD)) == BROAD
    with pytest.raises(GeneticError, match="follows its factors too strongly"):
        gene_from_data("jaw", {"factors": {"breadth": 0.9}}, BROAD)


def test_variety_makes_the_same_people_more_or_less_pronounced():
    genes = GeneSet(replace(gene, spread=0.08) for gene in plain_genes(30))
    usual, siblings, caricatures = (shown(crowd(genes, variety=variety)) for variety in (1, 0.4, 2))
    assert usual.std(axis=0).mean() > 0.9 * 0.16
    for values, factor in ((siblings, 0.4), (caricatures, 2)):
        np.testing.assert_allclose(values - values.mean(0), factor * (usual - usual.mean(0)), atol=0.04)
    assert np.abs(shown(crowd(plain_genes(30), variety=3))).max() == 1
    with pytest.raises(GeneticError, match="variety is -1"):
        Breeding(variety=-1)


def test_above_1_variety_also_varies_what_the_parents_have_alike():
    alike = couple(plain_genes(8), (0.2,), (0.2,))
    assert np.ptp(shown(litter(alike, 200))) == 0
    values = shown(litter(alike, 200, variety=1.5))
    assert values.mean() == pytest.approx(0.2, abs=0.03) and values.std() == pytest.approx(0.2, abs=0.03)


def test_brothers_and_sisters_differ_in_the_face_genes_that_their_parents_have_alike():
    genes = GeneSet([replace(BROAD, spread=0.2), Gene("chin", "jaw"), Gene("tail", "tail")])
    values = shown(litter(couple(genes, (0.0,), (0.0,)), 400))
    np.testing.assert_allclose(values.mean(axis=0), 0, atol=0.04)
    np.testing.assert_allclose(values.std(axis=0), (0.22, 0.22, 0), atol=0.03)


def test_a_default_crowd_runs_from_small_children_to_the_very_old():
    bred = crowd(plain_genes(2), 24)
    ages = bred.columns.ages[list(bred.characters)]
    assert ages.min() <= 6 and ages.max() >= 80 and len(set(ages // 10)) >= 8


def test_dark_skin_goes_with_dark_hair():
    skin = Gene("skin", "skin", "colour", palette=SKIN[::-1], blends=True, spread=0.3)
    hair = Gene("hair", "hair", "colour", palette=HAIR, spread=0.3, darkens_with="skin")
    bred = crowd(GeneSet([hair, skin]), 600, founders=60)
    for rows, most in ((bred.founders, 0), (bred.characters, 0.03)):
        dark = position_of(skin, shown(bred, rows, "skin")) > 0.6
        fair = position_of(hair, shown(bred, rows, "hair")) > 0.5
        assert fair[dark].mean() <= most and fair.mean() > 0.1


@pytest.mark.parametrize(
    ("founders", "edit", "wanted"),
    [("abc", 0.8, (0.8, 0.15, 0.05)), ("abc", 0.2, (0.2, 0.6, 0.2)), ("ab-", 0.2, (0.2, 0.3, 0.1))],
)
def test_likenesses_make_room_for_each_other_and_share_out_a_whole(founders, edit, wanted):
    genes = GeneSet(Gene(name, "nose", range=(0, 1), exclusive="nose_likeness") for name in "abc")
    people = [founder(genes, name, "male", {own: float(own == name) for own in "abc"}) for name in founders]
    child = founder(genes, "Kid", "male", {"a": 0.6, "b": 0.3, "c": 0.1})
    values = child.genes | rebalanced(Population.of(genes, people), child, {"a": edit})
    assert tuple(values.values()) == pytest.approx(wanted)
