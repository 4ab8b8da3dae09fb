"""Modular parents swap their parts, in sets that leave no gap."""

from itertools import product

import bpy
import numpy as np
import pytest

from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.body.develop.character import develop
from genetic_addon.body.wardrobe.borders import tucked
from genetic_addon.body.wardrobe.corrections import sets_of
from genetic_addon.body.wardrobe.mixing import without_borrowed_sets
from genetic_addon.diagnostics import GeneticError
from genetic_addon.formats.recipe.sets import sets_from_data
from genetic_addon.jobs.inspect import describe_species, report_lines
from support.figures import tube
from support.heads import part_of
from support.modular import bones_covered, make_modular
from support.toy import BONES, species_of_scene


def loaded_with(**parents):
    bpy.ops.wm.read_homefile(use_empty=True)
    for name, options in parents.items():
        make_modular(name, **options)
    return species_of_scene()


@pytest.fixture(scope="module")
def unlike():
    return loaded_with(Ann={"extras": [("Hat", "Head")]}, Eve={"sides": 9, "boots": True})


@pytest.fixture(scope="module")
def one_head():
    return loaded_with(Ann={}, Eve={"sides": 9, "head_sides": 8, "boots": True})


def titles(species):
    return {gene: [one.titles for one in sets] for gene, sets in sets_of(species).items()}


def founders(loaded):
    return loaded.population.individuals(loaded.population.founders)


def test_tops_swap_alone_and_trousers_that_end_in_boots_go_with_them(unlike):
    found = titles(unlike.species)
    assert found["ann_top"] == [["Ann_Body"], ["Eve_Body"]]
    assert found["ann_bottom_and_shoes"] == [["Ann_Feet", "Ann_Legs"], ["Eve_Feet", "Eve_Legs"]]
    assert found["ann_hat"] == [["Ann_Hat"], []]
    assert "Ann_Feet + Ann_Legs | Eve_Feet + Eve_Legs" in "\n".join(report_lines(describe_species(unlike)))


def test_parents_who_share_a_head_get_the_same_sets(one_head):
    assert titles(one_head.species) == {
        "top": [["Ann_Body"], ["Eve_Body"]],
        "bottom_and_shoes": [["Ann_Feet", "Ann_Legs"], ["Eve_Feet", "Eve_Legs"]],
    }


@pytest.mark.parametrize("family", ["unlike", "one_head"])
def test_every_mix_has_all_its_limbs_and_each_parent_its_own(family, request):
    loaded = request.getfixturevalue(family)
    sets = sets_of(loaded.species)
    for parent in founders(loaded):
        own = develop(loaded.compiled, parent.genes, parent.sex, parent.age)
        assert {f"{parent.name}_{part}" for part in ("Body", "Legs", "Feet")} <= own.shapes.keys()
        assert len(own.shapes) == 4 + (family == "unlike" and parent.name == "Ann")
        for mix in product(*([one.option.name for one in own] for own in sets.values())):
            child = develop(
                loaded.compiled, {**parent.genes, **dict(zip(sets, mix, strict=True))}, "female", 30
            )
            assert bones_covered(loaded.template, child) >= BONES.keys() - {"Root"}


def test_a_borrowed_top_has_the_wearers_build(unlike):
    ann = founders(unlike)[0]

    def depths(top):
        genes = [{**ann.genes, "ann_top": top, "weight": weight} for weight in (0.0, 1.0)]
        worn = [develop(unlike.compiled, own, "female", 30).shapes for own in genes]
        return [np.ptp(shape[:, 1]) for shapes in worn for name, shape in shapes.items() if "_Body" in name]

    (slim, stout), (own_slim, own_stout) = depths("eve"), depths("ann")
    assert stout - slim == pytest.approx(own_stout - own_slim, rel=0.25) and stout - slim > 0.01


def test_a_recipe_ties_parts_together_and_keeps_one_from_being_drawn(unlike):
    tables = {"sets": {"together": [["Ann_Body", "Ann_Legs"]], "never": ["Ann_Hat"]}}
    species = sets_from_data(tables, unlike.species, unlike.template)
    assert titles(species)["eve_top"][1] == ["Ann_Body", "Ann_Feet", "Ann_Legs"]
    assert "ann_bottom_and_shoes" not in species.genes
    assert [option.weight > 0 for option in species.genes["ann_hat"].options] == [False, True]


@pytest.mark.parametrize(
    ("table", "message"),
    [
        ({"never": ["Ann_Hut"]}, "No gene chooses a part 'Ann_Hut'.*Ann_Hat"),
        ({"together": ["Ann_Body", "Ann_Legs"]}, "lists of two or more parts"),
        ({"together": [["Ann_Body", "Ann_Hat"]]}, "cannot be joined"),
        ({"never": ["Ann_Body", "Eve_Body"]}, "needs something to draw"),
    ],
)
def test_a_correction_that_cannot_hold_is_refused(unlike, table, message):
    with pytest.raises(GeneticError, match=message):
        sets_from_data({"sets": table}, unlike.species, unlike.template)


def test_a_set_goes_whole_when_one_of_its_borrowed_parts_no_longer_fits(unlike):
    kept = [name for name in unlike.template.parts if not name.startswith("Eve_Feet ")]
    found = titles(without_borrowed_sets(unlike.species, kept))
    assert found["ann_bottom_and_shoes"] == [["Ann_Feet", "Ann_Legs"]] and len(found["ann_top"]) == 2


def test_a_border_that_nearly_meets_is_tucked_in_and_one_that_meets_is_left():
    def sleeve(low, high, radius):
        points, quads = tube(np.array([0, 0, low]), np.array([0, 0, high]), [(radius, radius)] * 3)
        return part_of("Sleeve", [(points, quads)], "Cloth")

    above = sleeve(1.0, 1.3, 0.1)
    top = tucked(sleeve(0.7, 0.997, 0.104), [above], 1.8, nearest_on_surface).positions[-16:]
    assert top[:, 2].min() > 1 and np.linalg.norm(top[:, :2], axis=1).max() < 0.1
    exact = sleeve(0.7, 1.0, 0.1)
    assert tucked(exact, [above], 1.8, nearest_on_surface) is exact
