"""Groups, their traits and their profiles."""

from collections import Counter

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.genetics import (
    Breeding,
    Group,
    Mutation,
    Names,
    Population,
    breed_population,
    founder,
    group_traits,
    randomise,
    with_genes,
)
from support.genes import SKIN, people_genes, shown

GENES = people_genes()
WHITE = (0.9, 0.9, 0.9)


def parents(count, group="", **shared):
    """Unlike in everything but the shared values, and a waist that is left at its default."""
    people = [founder(GENES, f"{group}{n}", ("female", "male")[n % 2], {}, group=group) for n in range(count)]
    return [with_genes(randomise(one, GENES, 1, ["waist"]), GENES, shared) for one in people]


def test_white_hair_is_kept_through_3000_descendants_at_10_percent_mutation():
    founders = parents(6, hair_colour=WHITE)
    assert group_traits(Population.of(GENES, founders)) == {"": ("hair_colour",)}

    def white(*groups):
        settings = Breeding("fuzzy", skipping=True, mutation=Mutation(0.1, "random"), groups=groups)
        bred = breed_population(GENES, founders, settings, count=3000, seed=1, generations=3)
        return (shown(bred, gene="hair_colour") == WHITE).all(axis=1).sum()

    assert white() == 3000
    assert white(Group("", traits=())) < 2500


def test_traits_take_three_founders_and_belong_to_their_group():
    founders = [*parents(5, "elf", ears_length=0.9), *parents(2, "orc", jaw_width=0.9)]
    assert group_traits(Population.of(GENES, founders)) == {"elf": ("ears_length",), "orc": ()}


def test_a_shared_blended_trait_does_not_spread_out():
    bred = breed_population(
        GENES, parents(4, skin_colour=SKIN[1]), Breeding(), count=200, seed=1, generations=2
    )
    assert (shown(bred, gene="skin_colour") == SKIN[1]).all()


def test_groups_are_drawn_from_profiles_and_mix_in_their_shares():
    north = Group(
        "north",
        0.7,
        profile={"height": (0.4, 0.9), "iris": "blue", "hair_colour": ("#c0a060", "#e0d090")},
        names=Names(family=("Frost",)),
    )
    south = Group("south", profile={"height": (-0.8, -0.2), "freckles": True})

    def people(mixing):
        settings = Breeding(groups=(north, south), mixing=mixing, mutation=Mutation(0.3))
        bred = breed_population(GENES, [], settings, count=600, seed=1, generations=1 + (not mixing))
        return bred, bred.individuals(bred.characters)

    _, apart = people(0)
    northern = [one for one in apart if one.group == "north"]
    assert len(northern) / 600 == pytest.approx(0.7, abs=0.1)
    assert all(0.4 <= one.genes["height"] <= 0.9 and one.genes["iris"] == "blue" for one in northern)
    assert all(one.name.endswith("Frost") and one.genes["hair_colour"][0] > 0.5 for one in northern)
    assert all(one.genes["freckles"] for one in apart if one.group == "south")
    assert np.std([one.genes["height"] for one in northern]) > 0.05

    bred, mixed = people(0.25)
    assert Counter(one.group for one in mixed)["north"] == pytest.approx(420, abs=3)
    groups = bred.columns.groups[bred.columns.parents[list(bred.characters)]]
    assert np.mean(groups[:, 0] != groups[:, 1]) == pytest.approx(0.25, abs=0.01)


@pytest.mark.parametrize(
    ("profile", "message"),
    [
        ({"hieght": 0.5}, "Did you mean 'height'"),
        ({"height": (0, 2)}, "from -1 to 1"),
        ({"iris": "blu"}, "'blue'"),
    ],
)
def test_a_wrong_profile_names_its_group(profile, message):
    with pytest.raises(GeneticError, match=f"group 'north'.*{message}"):
        breed_population(GENES, [], Breeding(groups=(Group("north", profile=profile),)), count=1, seed=1)
