"""Editing a population, and breeding by hand."""

from dataclasses import replace

import numpy as np
import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.genetics import (
    Breeding,
    Gene,
    GeneSet,
    Option,
    Population,
    breed_family,
    breed_litter,
    breed_population,
    founder,
    make_parents,
    make_sibling,
    randomise,
    with_genes,
)
from support.genes import UNMUTATED, people_genes

GENES = people_genes()
CROWD = breed_population(GENES, [], UNMUTATED, count=30, seed=1, generations=3)
CHILD = next(one for one in CROWD if one.generation == 3)
ANN = randomise(founder(GENES, "Ann Oak", "female", {}, id="ann"), GENES, 1)
PAIR = Population.of(GENES, [ANN, randomise(founder(GENES, "Bo Elm", "male", {}, id="bo"), GENES, 1)])


def test_relatives_can_be_looked_up():
    mother = CHILD.parents[0]
    assert CROWD.parents(CHILD.id) == CHILD.parents
    assert {CHILD.id, *CROWD.siblings(CHILD.id)} == set(CROWD.children(mother))
    elder = CROWD[CROWD.characters[0]].id
    assert set(CROWD.siblings(elder)) < set(CROWD.siblings(elder, half=True))


def test_editing_one_child_changes_nobody_else_and_keeps_what_is_hidden():
    values = {"nose_width": 0.9, "height": -0.3, "skin_colour": (0.0, 0.0, 1.0), "muscle": 0.1}
    edited = CROWD.replaced(with_genes(CHILD, GENES, values))
    new = edited.by_id(CHILD.id)
    assert new.genes == CHILD.genes | values and new.passive["nose_width"] == CHILD.passive["nose_width"]
    assert [one for one in edited if one.id != CHILD.id] == [one for one in CROWD if one.id != CHILD.id]
    assert CROWD.by_id(CHILD.id) == CHILD


def test_growing_up_changes_what_shows_and_no_allele():
    young, old = (CROWD.replaced(replace(CHILD, age=age)).by_id(CHILD.id) for age in (5, 40))
    assert young.active == old.active == CHILD.active
    assert young.genes["muscle"] == pytest.approx(old.genes["muscle"] / 4, abs=1e-6)


def test_a_deleted_parent_stays_in_the_pedigree_until_its_descendants_go():
    family = breed_litter(PAIR, ("ann", "bo"), Breeding(), count=1, seed=1)
    orphaned = family.without(["ann"])
    assert orphaned.by_id("ann").absent and orphaned[2] == family[2] and orphaned.founders == (1,)
    assert [one.id for one in orphaned.without([family[2].id])] == ["bo"]


def test_a_cycle_in_a_pedigree_is_named():
    with pytest.raises(GeneticError, match="cycle: Ann Oak is a child of Bo Elm, a child of Ann Oak"):
        Population.of(GENES, [replace(PAIR[0], parents=("bo",)), replace(PAIR[1], parents=("ann",))])
    with pytest.raises(GeneticError, match="parent 'cy', who is not listed"):
        PAIR.replaced(replace(ANN, parents=("cy",)))


def test_genomes_follow_a_change_of_genes():
    iris = replace(GENES["iris"], options=(Option("grey"), Option("brown")), default="grey")
    changed = {"iris": iris, "chin_width": replace(GENES["chin_width"], range=(0, 0.2))}
    genes = GeneSet([Gene("nose_hook", "nose"), *(changed.get(g.name, g) for g in GENES if g.name != "hips")])
    conformed = CROWD.conformed(genes, 1)
    for old, new in zip(CROWD, conformed, strict=True):
        assert new.genes["chin_width"] == min(max(old.genes["chin_width"], 0), 0.2)
        assert new.genes["iris"] == "brown" or old.genes["iris"] != "brown"
        assert (new.genes["height"], new.origins, "hips" in new.genes) == (
            old.genes["height"],
            old.origins,
            False,
        )
        if new.parents:
            source = conformed.by_id(new.origins["nose"])
            assert new.genes["nose_hook"] in (source.active["nose_hook"], source.passive["nose_hook"])
    assert len({one.genes["nose_hook"] for one in conformed}) >= 12


def test_a_litter_can_be_rolled_again_and_bred_on_from():
    six = breed_litter(PAIR, ("bo", "ann"), Breeding(), count=6, seed=1)
    assert six[-1].parents == ("ann", "bo") and six[-1].name.endswith(" Elm")
    assert breed_litter(PAIR, ("ann", "bo"), Breeding(), count=1, seed=1, first=5)[-1].genes == six[-1].genes
    more = breed_litter(six, ("ann", "bo"), Breeding(), count=6, seed=1)
    assert len({one.name for one in more}) == len({one.id for one in more}) == 14
    grandchild = breed_litter(six, (six[2].id, six[3].id), Breeding(), count=1, seed=1, sex="male")[-1]
    assert (grandchild.generation, grandchild.sex) == (2, "male") and 16 < grandchild.age < six[2].age


def test_made_parents_could_have_had_the_child():
    population = make_parents(PAIR, "ann", Breeding(), seed=1)
    ann, mother, father = population.by_id("ann"), population[-2], population[-1]
    assert ann.genes == ANN.genes and ann.parents == (mother.id, father.id)
    assert (mother.sex, father.sex) == ("female", "male") and father.name.endswith(" Oak")
    assert abs(2 * list(ann.origins.values()).count(mother.id) - len(ann.origins)) <= 1
    for gene in GENES:
        if gene.inherited and not gene.exclusive:
            assert any(
                ann.active[gene.name] in (one.active[gene.name], one.passive[gene.name])
                and ann.passive[gene.name] in (other.active[gene.name], other.passive[gene.name])
                for one, other in ((mother, father), (father, mother))
            )
    assert mother.genes != ann.genes and Population.of(GENES, population) == population


def test_a_sibling_is_alike_but_not_the_same():
    population = make_sibling(PAIR, "ann", UNMUTATED, seed=1)
    sibling = population[-1]
    assert population.siblings("ann") == (sibling.id,)
    assert 0.3 < np.mean([sibling.genes[name] == value for name, value in ANN.genes.items()]) < 0.9


def test_a_family_has_unrelated_spouses_and_ages_for_a_portrait():
    family = breed_family(PAIR, Breeding(), generations=3, children=2, seed=1)
    members = {one.id: one for one in family.members}
    assert len(members) == 2 + 4 + 4 and set(list(members)[:2]) == {"ann", "bo"}
    assert members["ann"].age > 55 and family.population.by_id("ann") == ANN
    for one in members.values():
        assert all(members[id].age >= one.age + 18 for id in one.parents)
        assert (one.age < 16) == (one.generation == 2)
        if one.generation == 2:
            assert sorted(members[id].generation for id in one.parents) == [0, 1]
    assert len(breed_family(Population.of(GENES), Breeding(), generations=2, children=3).members) == 5
