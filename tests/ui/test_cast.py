"""Casting from the panels: who is bred, and edits to several characters at once."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.spawn.character_objects import duplicates
from genetic_addon.scene.characters import person_of
from genetic_addon.ui.common.state import transient
from support.spawned import assert_as_developed, choose, parts, shown, spawned_characters, state
from support.toy import make_toy


@pytest.fixture
def plain(addon):
    make_toy(wardrobe=False)
    addon.make_species()


def people():
    return [person_of(one) for one in spawned_characters()]


def test_a_litter_has_the_sex_age_and_leaning_that_were_asked_for_also_when_rolled_again(plain, addon):
    addon.breed(count=3, sex="MALE", age=9, takes_after=-1, mutation=0)
    addon.roll_again()
    for child in people():
        mother = state().person(child.parents[0])
        assert (child.sex, child.age) == ("male", 9)
        assert child.genes["skin_colour"] == pytest.approx(mother.genes["skin_colour"], abs=1e-3)
        assert set(child.origins.values()) == {mother.id}
    assert state().breeding.father_share == 0.5


def test_a_crowd_has_the_ages_the_group_and_the_variety_that_were_asked_for(plain, addon):
    addon.add_group()
    addon.add_group()
    guards = state().breeding.groups[1].name
    addon.spawn_crowd(count=6, youngest=20, oldest=40, group=guards, variety=0.5)
    assert {(one.group, 20 <= one.age <= 40) for one in people()} == {(guards, True)}
    assert state().breeding.variety == 0.5
    with pytest.raises(RuntimeError, match="no group 'Elves'"):
        addon.spawn_crowd(count=1, group="Elves")


def test_an_edit_applies_to_all_selected_and_height_is_in_centimetres(plain, addon):
    addon.breed(count=3)
    *chosen, other = spawned_characters()
    before, settings = person_of(other), bpy.context.scene.genetic.character
    choose(*(one.rig for one in chosen))
    settings.sex, settings.age, bpy.context.scene.genetic_sliders.leg_length = "female", 33, 0.5
    settings.height = 163
    for one in chosen:
        assert (person_of(one).sex, person_of(one).age, person_of(one).genes["leg_length"]) == (
            "female",
            33,
            0.5,
        )
        assert shown(parts(one)["Body"], one.rig)[:, 2].max() == pytest.approx(1.63, abs=0.002)
    assert settings.height == pytest.approx(163, abs=0.2) and person_of(other) == before
    settings.height = 90
    assert f"at {settings.height:.0f} cm" in transient.problem[1] and 120 < settings.height < 163
    settings.height = 163
    assert transient.problem == ("", "")


def test_one_button_shows_one_person_at_several_ages(plain, addon):
    addon.breed(count=1)
    (first,) = spawned_characters()
    choose(first.rig)
    addon.show_ages()
    row = sorted((one for one in spawned_characters() if one != first), key=lambda one: one.rig.location.x)
    assert [person_of(one).age for one in row] == [4, 9, 15, 25, 45, 65, 85]
    assert {one.id for one in row} == {first.id} and not duplicates()
    assert (np.diff([shown(parts(one)["Body"])[:, 2].max() for one in row[:4]]) > 0.02).all()
    assert_as_developed(row[0])


def test_the_cast_can_be_corrected_and_the_fitting_room_keeps_to_it(plain, addon):
    for change in ("MALE", "ADULTS"):
        addon.correct_body(body="Toy", change=change)
    addon.spawn_crowd(count=5)
    assert {(one.sex, one.age >= 18) for one in people()} == {("male", True)}
    choose(spawned_characters()[0].rig)
    before, settings = people(), bpy.context.scene.genetic.character
    settings.age = 8
    assert "adults only" in transient.problem[1]
    settings.sex = "female"
    assert "no female body" in transient.problem[1] and people() == before
    addon.correct_body(body="Toy", change="CHILDREN")
    settings.age = 8
    assert people()[0].age == 8
