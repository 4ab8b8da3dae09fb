"""Laying out a family tree."""

from itertools import combinations

import pytest

from genetic_addon.formats.charts.pedigree import pedigree_layout
from genetic_addon.genetics import Breeding, Gene, GeneSet, Population, breed_family, breed_population

GENES = GeneSet([Gene("nose", "nose")])


def family(children):
    return breed_family(Population.of(GENES), Breeding(), generations=4, children=children).members


@pytest.mark.parametrize(
    "people",
    [family(1), family(3), list(breed_population(GENES, [], Breeding(), count=40, seed=1, generations=3))],
)
def test_nobody_overlaps_and_children_stand_below_their_parents(people):
    places = pedigree_layout(people).places
    assert all(a[1] != b[1] or abs(a[0] - b[0]) >= 1 for a, b in combinations(places.values(), 2))
    assert all(places[parent][1] < places[person.id][1] for person in people for parent in person.parents)


def test_a_couple_stands_together_over_its_children():
    chart = pedigree_layout(family(3))
    for group in chart.families:
        (left, row), (right, other_row) = sorted(chart.places[id] for id in group.parents)
        columns = [chart.places[id][0] for id in group.children]
        assert (right - left, row) == (1, other_row)
        assert (left + right) / 2 == (min(columns) + max(columns)) / 2
