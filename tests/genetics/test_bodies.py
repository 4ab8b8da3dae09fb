"""A character wears a body of its own sex from its ancestry, and nobody is bred whom no body can show."""

from dataclasses import replace

import pytest

from genetic_addon.diagnostics import GeneticError
from genetic_addon.genetics import (
    Breeding,
    Gene,
    GeneSet,
    Group,
    Mutation,
    Option,
    Population,
    breed_family,
    breed_litter,
    breed_population,
    founder,
    make_parents,
    randomise,
    with_genes,
)
from genetic_addon.genetics.genes import BODY, body_gene
from genetic_addon.genetics.pedigree import lineage

WOMEN = [Option(name, sexes=("female",)) for name in ("Ann", "Bea", "Cleo", "Dot")]
MEN = [Option(name, sexes=("male",)) for name in ("Ed", "Flo", "Gus")]
BEARDED = Option("Hal", sexes=("male",), adults_only="a beard")
OUTFIT = Gene(
    "outfit",
    "outfit",
    "choice",
    inherited=False,
    options=(Option("trunks", 9, adults_only="much bare skin"), Option("tunic"), Option("waistcoat")),
)


def species(*bodies):
    return GeneSet([body_gene(bodies), Gene("nose", "nose"), OUTFIT])


def parents(*bodies):
    genes = species(*bodies)
    return Population.of(
        genes, (founder(genes, b.name, b.sexes[0], {BODY: b.name}, id=b.name) for b in bodies)
    )


def crowd(start, count=120, generations=1, **settings):
    breeding = Breeding(generation_size=40, **settings)
    bred = breed_population(start.genes, start, breeding, count=count, seed=1, generations=generations)
    return bred, bred.individuals(bred.characters)


@pytest.mark.parametrize("generations", [1, 2, 5])
@pytest.mark.parametrize("model", ["feature2", "average", "random"])
def test_everyone_wears_the_body_of_an_ancestor_of_their_sex(generations, model):
    bred, people = crowd(parents(*WOMEN, *MEN), 120, generations, model=model, mutation=Mutation(0.5))
    for person in people:
        ancestors = bred.columns.ids[list(lineage(bred.columns.parents, bred.row(person.id), 8))]
        assert person.genes[BODY] in ancestors and bred.by_id(person.genes[BODY]).sex == person.sex
    assert len({person.genes[BODY] for person in people}) > 5


def test_a_grandson_may_wear_the_body_of_his_mothers_father():
    bred, people = crowd(parents(*WOMEN, *MEN), 200, 2)
    sons = [one for one in people if one.generation == 2 and one.sex == "male"]
    as_father = sum(one.genes[BODY] == bred.by_id(one.parents[1]).genes[BODY] for one in sons)
    assert 0.6 < as_father / len(sons) < 0.95


@pytest.mark.parametrize("generations", [1, 2, 4])
def test_one_bearded_man_gives_grown_men_and_one_woman_gives_women_and_girls(generations):
    bred, men = crowd(Population.of(species(BEARDED)), 50, generations)
    assert len(men) == 50 and {one.sex for one in men} == {"male"} and min(one.age for one in men) >= 18
    mothers = [bred.by_id(one.parents[0]) for one in men]
    assert all(one.sex == "female" and (one.absent or not one.generation) for one in mothers)
    assert crowd(Population.of(species(BEARDED)), 20, generations)[1] == men[:20]
    women = crowd(Population.of(species(WOMEN[0])), 50, generations)[1]
    assert {one.sex for one in women} == {"female"} and min(one.age for one in women) < 12


def test_a_bearded_father_has_grown_sons_and_daughters_of_any_age():
    people = crowd(parents(WOMEN[0], MEN[0], BEARDED))[1]
    his = [one for one in people if one.parents[1] == "Hal"]
    assert min(one.age for one in his if one.sex == "male") >= 18 > min(one.age for one in his)
    assert {one.genes[BODY] for one in his} == {"Ann", "Hal"}


def test_a_change_of_sex_or_age_changes_the_body_and_can_be_taken_back():
    start = parents(*WOMEN, MEN[0], BEARDED)
    son = breed_litter(start, ["Cleo", "Hal"], Breeding(), count=1, seed=1, sex="male")[-1]
    son = with_genes(son, start.genes, {"outfit": "trunks"})
    woman, boy = (
        with_genes(replace(son, **edit), start.genes, {}) for edit in ({"sex": "female"}, {"age": 17})
    )
    assert (woman.genes[BODY], boy.genes[BODY], boy.genes["outfit"]) == ("Cleo", "Ed", "tunic")
    for edited in (woman, boy):
        assert with_genes(replace(edited, sex="male", age=son.age), start.genes, {}).genes == son.genes
    assert randomise(woman, start.genes, 3).genes[BODY] == "Cleo"
    with pytest.raises(GeneticError, match="'Ann' is not a male body"):
        with_genes(son, start.genes, {BODY: "Ann"})


def test_litters_families_and_made_parents_keep_to_the_bodies():
    start = parents(BEARDED)
    family = breed_family(start, Breeding(), seed=1)
    assert {(one.sex, one.age >= 18) for one in family.members} == {("male", True)}
    assert len({one.generation for one in family.members}) == 3
    couple = family.members[-1].parents
    for asked, message in (({"sex": "female"}, "no female body"), ({"age": 8}, r"adults only \(a beard\)")):
        with pytest.raises(GeneticError, match=message):
            breed_litter(family.population, couple, Breeding(), count=1, seed=1, **asked)
    with pytest.raises(GeneticError, match="adults only"):
        crowd(start, ages=(3, 12))
    *_, mother, father = make_parents(parents(*WOMEN, *MEN), "Gus", Breeding(), seed=1)
    assert father.genes[BODY] == "Gus" and mother.genes[BODY] in [body.name for body in WOMEN]


def test_only_adults_draw_an_outfit_that_bares_much_skin_whatever_their_group_wears():
    people = crowd(parents(WOMEN[0], MEN[0]))[1]
    assert min(one.age for one in people if one.active["outfit"] == "trunks") >= 18
    bathers = crowd(
        Population.of(species(WOMEN[0])), groups=(Group("Bathers", profile={"outfit": "trunks"}),)
    )[1]
    assert {(one.age >= 18, one.genes["outfit"] == "trunks") for one in bathers} == {
        (True, True),
        (False, False),
    }


def test_a_group_wears_only_the_outfits_of_its_profile():
    groups = (
        Group("Guards", profile={"outfit": ("waistcoat",)}),
        Group("Peasants", profile={"outfit": "tunic"}),
    )
    people = crowd(Population.of(GeneSet([OUTFIT, Gene("nose", "nose")])), 30, groups=groups, mixing=0)[1]
    assert {(one.group, one.genes["outfit"]) for one in people} == {
        ("Guards", "waistcoat"),
        ("Peasants", "tunic"),
    }


@pytest.mark.parametrize("seed", range(3))
def test_all_who_are_born_into_a_family_have_its_name(seed):
    members = breed_family(parents(*WOMEN, *MEN), Breeding(), seed=seed).members
    assert len({one.name.partition(" ")[2] for one in members if one.generation}) == 1
