"""Whole populations."""

import hashlib
import subprocess
import sys
from dataclasses import replace
from itertools import combinations, product
from pathlib import Path

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.genetics import (
    Breeding,
    Gene,
    GeneSet,
    Names,
    Population,
    breed_population,
    diversity_report,
    founder,
)
from genetic_addon.genetics.breeding.mating import unrelated_pairs
from genetic_addon.genetics.pedigree import lineage
from support.genes import SKIN, couple, people_genes, plain_genes, shown

GENES = people_genes()


def crowd(count=100, generations=1, registered=(), genes=GENES, seed=1, **settings):
    return breed_population(
        genes, registered, Breeding(**settings), count=count, seed=seed, generations=generations
    )


def characters(population):
    return population.individuals(population.characters)


def test_a_seed_gives_the_same_genomes_on_every_platform_and_numpy():
    population = crowd(
        100,
        4,
        generation_size=50,
        skipping=True,
        rules=("hips = mean(sibling.hips) / 2",),
        min_difference=0.15,
    )
    assert hashlib.sha256(repr(list(population)).encode()).hexdigest()[:16] == "e72d3ae7a7d08d00"
    assert crowd(seed=2) != crowd(seed=1)


@pytest.mark.parametrize("generations", [1, 2, 3, 5])
@pytest.mark.parametrize("settings", [{}, {"min_difference": 0.17, "rules": ("hips = max(sibling.waist)",)}])
def test_a_larger_count_only_adds_characters(generations, settings):
    small, large = (crowd(count, generations, generation_size=16, **settings) for count in (23, 70))
    assert len(small.characters) == 23 and len(large.characters) == 70
    assert list(small) == list(large)[: len(small)]


def test_a_gene_added_to_a_feature_changes_no_other_value():
    more = crowd(generations=3, genes=GeneSet([Gene("nose_hook", "nose"), *GENES]))
    for before, after in zip(crowd(generations=3), more, strict=True):
        assert before.genes.items() < after.genes.items()


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_the_default_model_keeps_the_variance_for_20_generations(seed):
    genes = GeneSet(gene for gene in GENES if gene.name != "skin_colour")
    last = diversity_report(crowd(1500, 20, genes=genes, seed=seed)).generations[-1]
    assert (last.generation, last.count) == (20, 500)
    assert 0.8 < last.blended < 1.3 and 0.8 < last.unblended < 1.3


@pytest.mark.parametrize("width", [0.15, 0.7])
def test_blended_variance_is_that_of_the_registered_parents_and_not_the_genes_own(width):
    genes = GeneSet(Gene(f"size{n}", f"size{n}", blends=True) for n in range(8))
    values = np.random.RandomState(1).uniform(-width, width, (6, 8))
    parents = [
        founder(
            genes,
            f"P{n}",
            ("female", "male")[n % 2],
            {gene.name: v for gene, v in zip(genes, row, strict=True)},
        )
        for n, row in enumerate(values)
    ]
    assert 0.8 < diversity_report(crowd(1500, 4, parents, genes)).generations[-1].blended < 1.3


def test_the_average_model_collapses():
    kept = diversity_report(crowd(1500, 20, model="average")).generations
    assert kept[0].unblended == pytest.approx(0.5, abs=0.07)
    assert kept[-1].unblended < 0.05 and kept[-1].blended < 0.05


@pytest.mark.parametrize(("height", "skins"), [(0.0, (1, 2)), (1.0, (0, 3))])
def test_one_couples_children_differ_in_height_and_skin_colour(height, skins):
    parents = [
        founder(GENES, sex, sex, {"height": height, "skin_colour": SKIN[skin]})
        for sex, skin in zip(("female", "male"), skins, strict=True)
    ]
    population = crowd(30, registered=parents)
    assert len(population.founders) == 2
    assert np.ptp(shown(population, gene="height")) > 0.1
    assert np.ptp(shown(population, gene="skin_colour")[:, 0]) > 0.05


def descendants(couples, each, founders):
    """Parents of the founders, who have none, and of `each` child of every couple."""
    return np.array([(-1, -1)] * founders + [pair for pair in couples for _ in range(each)])


def test_ten_founders_give_850_descendants_of_unrelated_parents():
    parents = descendants(product(range(5), range(5, 10)), 2, 10)
    pairs = sum(map(len, unrelated_pairs(parents, range(10, 60, 2), range(11, 60, 2), 1)))
    assert 50 + 2 * pairs == 850


@pytest.mark.parametrize(("founders", "total"), [(10, 675), (100, 11_768_625)])
def test_without_sexes_they_give_the_thesiss_counts(founders, total):
    parents = descendants(combinations(range(founders), 2), 1, founders)
    children = range(founders, len(parents))
    assert len(children) + sum(map(len, unrelated_pairs(parents, children, children, 1))) // 2 == total


@pytest.mark.parametrize("depth", [1, 2, 3])
def test_mates_share_no_ancestor_within_the_depth(depth):
    parents = crowd(300, 6, ancestry_depth=depth, founders=40).columns.parents
    couples = np.unique(parents[40:], axis=0).tolist()
    assert all(lineage(parents, a, depth).isdisjoint(lineage(parents, b, depth)) for a, b in couples)


def test_it_says_when_no_unrelated_pair_is_left_and_the_remedies_work():
    genes = plain_genes(4)
    with pytest.raises(GeneticError, match="No unrelated pair is left in generation 1"):
        crowd(20, 2, couple(genes), genes)
    assert len(crowd(20, 2, couple(genes), genes, founders=12).founders) == 12
    assert len(crowd(20, 2, couple(genes), genes, ancestry_depth=0).characters) == 20


@pytest.mark.parametrize("generations", [1, 2, 3, 4])
def test_ages_run_from_small_children_to_the_old_and_parents_are_older(generations):
    population = crowd(300, generations)
    ages = np.array([one.age for one in characters(population)])
    assert ages.min() <= 5 and ages.max() >= 75
    assert 0.13 < np.mean(ages < 16) < 0.27
    for one in characters(population):
        mother, father = map(population.by_id, one.parents)
        assert (mother.sex, father.sex) == ("female", "male")
        assert all(up.age >= one.age + 18 for up in (mother, father) if up.generation and not up.absent)


def test_a_small_crowd_has_every_generation():
    assert {one.generation for one in characters(crowd(8, 3))} == {1, 2, 3}


def test_sex_ratio_ages_and_names_are_as_set():
    people = characters(crowd(male_share=0.8, ages=(20, 30), names=Names(("Eve",), ("Adam",), ("Eden",))))
    assert sum(one.name == "Adam Eden" and one.sex == "male" for one in people) in (79, 80, 81)
    assert {one.age for one in people} == set(range(20, 31))


def test_children_have_their_fathers_family_name_and_a_name_of_their_own():
    population = crowd(150, 3)
    assert len({one.name for one in population}) == len(population)
    for one in characters(population):
        assert one.name.split()[1] == population.by_id(one.parents[1]).name.split()[1]


def test_outfits_are_drawn_within_their_limits_and_children_show_their_own_range():
    people = characters(crowd(300))
    assert {one.sex for one in people if one.genes["outfit"] == "dress"} == {"female"}
    assert max(one.age for one in people if one.genes["outfit"] == "smock") <= 12
    assert all(
        one.genes["muscle"] == pytest.approx(one.active["muscle"] / (4 if one.age < 16 else 1), abs=1e-6)
        for one in people
    )


def test_children_are_nearer_to_their_parents_than_to_strangers():
    report = diversity_report(crowd())
    assert report.from_parents < 0.8 * report.from_strangers


def test_look_alikes_are_found_and_can_be_rejected():
    population = crowd(80, founders=4)
    twin = replace(population[-1], id="twin", name="Twin")
    report = diversity_report(population.extended([twin]))
    assert (report.look_alikes, report.least_difference) == ((population[-1].id, "twin"), 0)
    assert f"{population[-1].name} and Twin" in report.lines(population.extended([twin]))[-1]
    assert diversity_report(population).least_difference < 0.12
    assert diversity_report(crowd(80, founders=4, min_difference=0.12)).least_difference >= 0.12
    with pytest.raises(GeneticError, match="Lower min_difference"):
        crowd(5, min_difference=0.9)


def test_three_parents_each_can_make_a_population():
    assert {len(one.parents) for one in characters(crowd(20, 2, model="split", parents=3))} == {3}


def test_a_crowd_can_be_bred_on_from():
    first = crowd(30)
    second = crowd(20, registered=first, breed_from="characters")
    assert {one.generation for one in characters(second)} == {2}
    assert {id for one in characters(second) for id in one.parents} <= {one.id for one in characters(first)}
    assert crowd(30, registered=first) == first


def test_parents_of_two_species_are_refused():
    wolves = plain_genes(5)
    with pytest.raises(GeneticError, match="Wolf seems to be of another species"):
        crowd(registered=[founder(GENES, "Ann", "female", {}), founder(wolves, "Wolf", "male", {})])
    with pytest.raises(GeneticError, match="two species"):
        crowd(registered=couple(wolves))


@pytest.mark.parametrize(
    "bad",
    [
        {"count": 0},
        {"count": 10**9},
        {"generations": 0},
        {"male_share": 1, "generations": 2},
        {"father_share": 30},
    ],
)
def test_impossible_settings_get_one_line(bad):
    with pytest.raises(GeneticError, match=r"^[^\n]+\.$"):
        crowd(**bad)


def test_a_species_with_no_genes_still_has_a_crowd():
    population = crowd(5, 2, genes=GeneSet([]), skipping=True)
    assert len(population.characters) == 5
    assert diversity_report(population).generations[0].blended is None
    assert len(Population.of(GeneSet([]))) == 0


def test_the_genetics_and_its_files_need_no_blender():
    script = "import sys, genetic_addon.formats.genomes; sys.exit('bpy' in sys.modules)"
    assert (
        subprocess.run([sys.executable, "-c", script], cwd=Path(__file__).parents[3], check=False).returncode
        == 0
    )
