"""Skin tone is the sum of many genes."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import (
    Breeding,
    Gene,
    GeneSet,
    Population,
    breed_litter,
    breed_population,
    founder,
)
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.math3d.colour import oklab
from support.data import real
from support.genes import SKIN, couple, litter, plain_genes, shown

GENES = GeneSet([Gene("skin_colour", "skin", "colour", palette=SKIN, blends=True, spread=0.3)])
PALE_AND_DARK = Population.of(
    GENES,
    [
        founder(GENES, "Mum", "female", {"skin_colour": SKIN[3]}, id="mum"),
        founder(GENES, "Dad", "male", {"skin_colour": SKIN[0]}, id="dad"),
    ],
)


def lightness(population, rows):
    return oklab(shown(population, rows, "skin_colour"))[..., 0]


def between(population, rows=None, parents=(0, 1)):
    """Where each one's lightness lies, from the mother's at 0 to the father's at 1."""
    mother, father = lightness(population, parents)
    return (lightness(population, rows) - mother) / (father - mother)


def test_children_lie_near_the_middle_and_grandchildren_spread_out_again():
    first = litter(PALE_AND_DARK)
    assert 0.25 < between(first).min() < between(first).max() < 0.7
    assert between(first).mean() == pytest.approx(0.5, abs=0.07)
    second = litter(first, parents=first.columns.ids[[2, 3]])
    places = between(second, range(len(first), len(second)))
    assert (
        places.std() > 3 * between(first).std() and -0.15 < places.min() < 0.1 and 0.8 < places.max() < 1.15
    )


def test_the_wide_pairs_that_founders_were_stored_with_do_not_show_in_their_children():
    pale = [
        founder(GENES, id, sex, {"skin_colour": SKIN[2]}, id=id)
        for id, sex in (("mum", "female"), ("dad", "male"))
    ]
    active, passive = ({"skin_colour": tuple(np.multiply(SKIN[2], by))} for by in (1.8, 0.2))
    stored = Population.of(GENES, (replace(one, active=active, passive=passive) for one in pale))
    np.testing.assert_allclose(shown(litter(stored, 50)), np.tile(SKIN[2], (50, 1)), atol=1e-3)


@pytest.mark.parametrize("share", [0, 0.25, 1])
def test_the_fathers_share_moves_skin_height_and_features(share):
    assert between(litter(PALE_AND_DARK, 200, father_share=share)).mean() == pytest.approx(share, abs=0.06)
    genes = GeneSet([*plain_genes(20), Gene("height", "size", blends=True)])
    values = shown(litter(couple(genes), 300, father_share=share, leans=True)) + 0.5
    assert (values[:, :-1].mean(), values[:, -1].mean()) == pytest.approx((share, share), abs=0.03)


@pytest.mark.parametrize(("count", "generations", "least"), [(24, 1, 0.85), (600, 10, 0.65)])
def test_a_drawn_people_keeps_most_of_its_tones(count, generations, least):
    settings = Breeding(generation_size=200)
    bred = breed_population(GENES, [], settings, count=count, seed=1, generations=generations)
    assert lightness(bred, bred.characters).std() > least * lightness(bred, bred.founders).std()


@pytest.mark.slow
@pytest.mark.thorough
def test_two_pale_parents_have_no_brown_child_and_a_pale_and_a_dark_one_none_like_either():
    loaded = load_species(Recipe(source=real("makehuman/parents.blend")))
    rows = {person.name: row for row, person in enumerate(loaded.population)}

    def children(*names):
        couple = [rows[name] for name in names]
        ids = loaded.population.columns.ids[couple]
        return breed_litter(loaded.population, ids, loaded.breeding, count=500, seed=1), couple

    bred, couple = children("Elin", "Ben")
    assert lightness(bred, None).min() > lightness(bred, couple).min() - 0.015
    bred, couple = children("Chie", "Dayo")
    assert 0.22 < between(bred, None, couple).min() < between(bred, None, couple).max() < 0.75
