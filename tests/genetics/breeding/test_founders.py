"""Registered and drawn founders."""

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.genetics import Breeding, Gene, GeneSet, Mutation, breed_population, founder, randomise
from genetic_addon.genetics.palettes import position_of
from support.genes import people_genes, shown

GENES = people_genes()


def drawn(count=None, registered=()):
    return breed_population(GENES, registered, Breeding(founders=count), count=1, seed=1)


@pytest.mark.parametrize("age", [30, 8])
def test_a_registered_parent_shows_exactly_what_was_given(age):
    values = {
        "height": 0.123457,
        "skin_colour": (0.3, 0.9, 0.0),
        "nose_width": 1.5,
        "muscle": 0.2,
        "outfit": "dress",
    }
    ann = founder(GENES, "Ann", "male", values, age=age)
    assert values.items() <= ann.genes.items() and ann.genes["waist"] == 0
    assert (
        ann.active["height"] != ann.passive["height"]
        and ann.active["nose_width"] == ann.passive["nose_width"]
    )
    assert ann.genes["openness"] != founder(GENES, "Bo", "male", values).genes["openness"]
    assert drawn(8, [ann]).by_id(ann.id).genes == ann.genes


def test_drawn_founders_are_plausible():
    population = drawn(1000)

    def values(gene):
        return shown(population, population.founders, gene)

    assert (values("nose_width").mean(), values("nose_width").std()) == pytest.approx((0, 0.4), abs=0.04)
    assert np.corrcoef(values("waist"), values("hips"))[0, 1] == pytest.approx(0.64, abs=0.06)
    heads = np.sort([values(f"head_{shape}") for shape in ("oval", "round", "square")], axis=0)
    assert heads[-1].min() > 0.5 and heads[-2].max() <= 0.1 and heads.sum(axis=0).max() <= 1


def test_twelve_founders_cover_a_wide_palette():
    population = drawn()
    positions = position_of(GENES["skin_colour"], shown(population, population.founders, "skin_colour"))
    assert sorted((positions * 12).astype(int)) == list(range(12))


def test_missing_mates_are_drawn_around_the_parents():
    population = drawn(
        registered=[founder(GENES, f"Ann{n}", "female", {"ears_length": 0.7}) for n in range(8)]
    )
    mates = population.individuals(population.founders[8:])
    assert {one.sex for one in mates} == {"male"}
    assert np.mean([one.genes["ears_length"] for one in mates]) > 0.35


def test_randomising_keeps_what_is_locked():
    ann = founder(GENES, "Ann", "female", {"nose_width": 0.5})
    new = randomise(ann, GENES, 1, ["nose", "personality"])
    changed = {name for name in ann.genes if new.genes[name] != ann.genes[name]}
    assert {"height", "mouth_width", "skin_colour"} <= changed and not {"nose_width", "openness"} & changed
    assert (
        new
        == randomise(ann, GENES, 1, ["nose", "personality"])
        != randomise(ann, GENES, 2, ["nose", "personality"])
    )


@pytest.mark.parametrize(
    ("values", "message"),
    [
        ({"nose_widht": 0}, "Did you mean 'nose_width'"),
        ({"height": float("nan")}, "Give a number"),
        ({"height": 1e9}, "-1 to 1"),
        ({"iris": "red"}, "no option"),
    ],
)
def test_wrong_values_are_refused(values, message):
    with pytest.raises(GeneticError, match=message):
        founder(GENES, "Ann", "female", values)


@pytest.mark.parametrize(
    "genes",
    [
        [Gene("a", "a"), Gene("a", "b")],
        [Gene("a", "a", range=(1, 0))],
        [Gene("a", "a", "choice")],
        [Gene("age", "a")],
        [Gene("a", "a", "boolean", blends=True)],
    ],
)
def test_impossible_genes_are_refused_by_name(genes):
    with pytest.raises(GeneticError, match=f"'{genes[0].name}'"):
        GeneSet(genes)


@pytest.mark.parametrize("ends", [(0, 0.0001), (1000, 12_000), (5, 5), (-1e8, 1e8)])
def test_ranges_of_any_size_work(ends):
    genes = GeneSet(
        [Gene(name, name, range=ends, default=sum(ends) / 2, blends=name == "b") for name in "ab"]
    )
    values = shown(breed_population(genes, [], Breeding(), count=50, seed=1))
    assert ends[0] <= values.min() and values.max() <= ends[1]
    assert np.ptp(values) >= 0.3 * (ends[1] - ends[0])


def test_the_children_of_pale_and_dark_skin_are_not_grey():
    palette = ((0.85, 0.62, 0.5), (0.5, 0.24, 0.11), (0.09, 0.04, 0.02))
    genes = GeneSet([Gene("skin", "skin", "colour", default=palette[1], palette=palette, blends=True)])
    parents = [
        founder(genes, "Ann", "female", {"skin": palette[0]}),
        founder(genes, "Bo", "male", {"skin": palette[2]}),
    ]
    people = breed_population(genes, parents, Breeding(mutation=Mutation(level=0)), count=40, seed=1)
    colours = np.array([child.genes["skin"] for child in people.individuals(people.characters)])
    assert np.ptp(colours[:, 0]) > 0.05
    assert (colours[:, 2] / colours[:, 0] < 0.35).all(), "the plain mean has 0.55"
