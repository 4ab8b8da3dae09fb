"""The rule language."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from genetic_addon.diagnostics import GeneticError
from genetic_addon.genetics import Breeding, Gene, GeneSet, breed_population, check_rules
from support.genes import people_genes, shown

GENES = people_genes()


def bred(*rules, count=60, genes=GENES, generations=1):
    breeding = Breeding(rules=rules, founders=4, ancestry_depth=0, generation_size=20)
    return breed_population(genes, [], breeding, count=count, seed=1, generations=generations)


def children(population):
    return population.individuals(population.characters)


def test_the_papers_rules_give_women_of_90_60_90():
    genes = GeneSet(Gene(name, name, range=(0, 100), default=60) for name in ("breasts", "waist", "hip"))
    total = "(breasts + waist + hip)"
    rules = ('sex = "female"', f"breasts = 3/8 * {total}", f"waist = 2/8 * {total}", f"hip = 3/8 * {total}")
    population = bred(*rules, count=500, genes=genes)
    values = shown(population)
    assert np.abs(values / values.sum(axis=1, keepdims=True) * 240 - [90, 60, 90]).max() < 0.001
    assert values[:, 0].std() > 3
    assert values.max() <= 100
    assert {one.sex for one in children(population)} == {"female"}


def test_daughters_take_a_feature_from_the_mother():
    population = bred('if sex == "female": nose from mother')
    same = {"female": set(), "male": set()}
    for one in children(population):
        mother = population.by_id(one.parents[0])
        alike = all(one.genes[name] == mother.genes[name] for name in ("nose_width", "nose_length"))
        same[one.sex].add(alike and one.origins["nose"] == mother.id)
    assert same == {"female": {True}, "male": {True, False}}


def test_a_filter_finds_my_brothers_who_are_taller_than_me():
    population = bred('hips = count(sibling[sex == "male" and height > self.height]) / 100')
    counts = []
    for one in children(population):
        elder = [
            population.by_id(id)
            for id in population.siblings(one.id)
            if population.row(id) < population.row(one.id)
        ]
        counts.append(
            sum(other.sex == "male" and other.genes["height"] > one.genes["height"] for other in elder)
        )
        assert one.genes["hips"] == counts[-1] / 100
    assert max(counts) > 2


def test_paths_reach_grandparents_and_half_siblings():
    population = bred(
        "hips = max(parent.parent.height)", "waist = count(father.child) / 100", generations=2, count=40
    )
    for one in children(population):
        if one.generation == 2:
            heights = [
                population.by_id(id).genes["height"] for up in one.parents for id in population.parents(up)
            ]
            assert one.genes["hips"] == max(heights)
    population = bred("waist = count(father.child) / 100")
    for one in children(population):
        assert one.genes["waist"] == population.children(one.parents[1]).index(one.id) / 100


def test_a_rule_about_someone_who_does_not_exist_does_nothing():
    assert bred("hips = mother.mother.hips", "waist = 1 / 0", "if child: height = 0") == bred()


@pytest.mark.parametrize(
    ("rule", "gene", "value"),
    [
        ("hips = -(1 + 2 * 3) / 10 + 50%  # a comment", "hips", -0.2),
        ("`hips` = min(0.5, sqrt(abs(-0.04)), mean(1, .5))", "hips", 0.2),
        ("hips = 7", "hips", 1),
        ("hips in 0.25..0.25", "hips", 0.25),
        ("if not (age < 0 or height in 5..6) and generation >= 1: freckles = true", "freckles", True),
        ("iris = 'green'", "iris", "green"),
        ('hair_colour = "#ffffff" * 0.5', "hair_colour", (0.5, 0.5, 0.5)),
        ("skin_colour = rgb(0, 1, 0.5)", "skin_colour", (0, 1, 0.5)),
        ("hips = 0\nhips = 0.5", "hips", 0.5),
        ("hips = waist\nwaist = 0.5", "hips", 0.5),
    ],
)
def test_rules_compute(rule, gene, value):
    assert {one.genes[gene] for one in children(bred(rule, count=10))} == {value}


def test_a_random_value_holds_still_while_the_rules_repeat():
    values = shown(bred("hips = random(0.2, 0.4)"), gene="hips")
    assert 0.2 <= values.min() < 0.25 and 0.35 < values.max() <= 0.4


def test_whoever_a_rule_makes_a_man_is_dressed_as_one():
    assert "dress" not in {one.genes["outfit"] for one in children(bred('sex = "male"'))}


@pytest.mark.parametrize(
    "rules",
    [
        ("hips = waist + 0.1", "waist = hips + 0.1"),
        ("hips = -waist", "waist = hips"),
        ("hips = waist * 1e9", "waist = hips"),
    ],
)
def test_rules_that_never_settle_are_named(rules):
    with pytest.raises(GeneticError, match="never settle") as error:
        bred("height = 0", *rules, count=5)
    assert f"rule 2 ({rules[0]}), rule 3 ({rules[1]})" in str(error.value)
    assert "height" not in str(error.value)


@pytest.mark.parametrize(
    ("rule", "column", "message"),
    [
        ("hieght = 1", 1, "Did you mean 'height'?"),
        ("height = mother.hihgt", 17, "Did you mean 'height'?"),
        ("height = (1 + ", 14, "Expected a value, but the rule ends"),
        ("height = 0,5", 11, "decimals with a point"),
        ('if sex = "male": hips = 0', 8, "Compare with '=='"),
        ('if sex == "mael": hips = 0', 11, "Did you mean 'male'?"),
        ("if sex == male: hips = 0", 11, "in quotes"),
        ('iris = "blue', 8, "never closed"),
        ("height = iris", 10, "Expected a number"),
        ("nose = 1", 1, "is a feature"),
        ("height = uncle.height", 10, "no relative"),
        ("age = 3", 1, "cannot set"),
        ("height = __import__('os')", 10, "no function"),
        ("height = " + "(" * 50 + "1" + ")" * 50, 30, "too deeply"),
    ],
)
def test_a_mistake_is_shown_where_it_is(rule, column, message):
    (error,) = check_rules(f"# first\nhips = 0\n{rule}", GENES)
    assert (error.line, error.column) == (3, column)
    assert message in error.message
    with pytest.raises(GeneticError, match=f"Rule 1, column {column}"):
        bred(rule, count=1)


PIECES = (
    "height hips iris freckles hair_colour sex age group mother. sibling parent. self. child brother "
    "[ ] ( ) , . + - * / "
    '== < in .. and or not true 1 0 "blue" "#102030" max( mean( count( sum( rgb( random( sqrt('
)


@settings(max_examples=100, derandomize=True, deadline=None, database=None)
@given(
    st.sampled_from(
        ["hips = {}", "hair_colour = {}", "iris = {}", "freckles = {}", "if {}: hips = 0", "nose from {}"]
    ),
    st.lists(st.sampled_from(PIECES.split()), min_size=1, max_size=5).map(" ".join)
    | st.text("aé1e.%`'\"#:=[( \t\0", max_size=8),
)
def test_any_rule_is_refused_by_the_check_or_runs(form, words):
    rule = form.format(words)
    errors = check_rules(rule, GENES)
    assert all(error.column >= 1 and "\n" not in str(error) for error in errors)
    if not errors:
        try:
            assert len(breed_population(GENES, [], Breeding(founders=2, rules=(rule,)), count=3, seed=1)) == 5
        except GeneticError as error:
            assert "never settle" in str(error)
