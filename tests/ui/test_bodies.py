"""Unlike characters as parents in the open file."""

import bpy
import numpy as np
import pytest

from genetic_addon import inspect
from genetic_addon.body.develop.character import develop
from genetic_addon.genetics.genes import BODY
from genetic_addon.scene import characters
from genetic_addon.scene.state import cache_of, forget_all
from support.spawned import (
    assert_as_developed,
    choose,
    parts,
    shown,
    spawned_characters,
    species_block,
    state,
)
from support.toy import make_toy, save
from support.unlike import make_stranger

pytestmark = pytest.mark.slow


def spawned(addon, count=5):
    """One character of each body, by its name."""
    bpy.context.scene.genetic.crowd.count = count
    addon.spawn_crowd()
    return {state().person(one.id).genes[BODY]: one for one in spawned_characters()}


@pytest.fixture
def couple(addon):
    ann, bob = make_toy("Ann", wardrobe=False), make_stranger("Bob", scale=100)
    ann.rig["sex"] = "female"
    choose(bob.rig, ann.rig)
    addon.make_species()
    return ann, bob


def test_both_bodies_spawn_follow_the_crowds_rig_and_can_be_made_editable(couple, addon):
    ann, bob = couple
    crowd = spawned(addon)
    for character in crowd.values():
        assert_as_developed(character)
    (daughter,), (son,) = (parts(crowd[name]).values() for name in ("Ann", "Bob"))
    assert daughter.data == ann.body.data and "lowerarm_l" in bob.body.vertex_groups
    assert son.material_slots[0].material != daughter.material_slots[0].material

    rest = shown(son)
    crowd["Bob"].rig.pose.bones["LowerArm.L"].rotation_quaternion = (0.7, 0.7, 0, 0)
    bpy.context.view_layer.update()
    posed, part = shown(son), cache_of(species_block()).compiled().template.parts[bob.body.name]
    bones = np.array(cache_of(species_block()).compiled().template.skeleton.names)[part.joints[:, 0]]
    moves = np.linalg.norm(posed - rest, axis=1)
    assert moves[bones == "Hand.L"].min() > 0.1 and moves[bones == "Hand.R"].max() < 1e-5

    rig = crowd["Bob"].rig
    choose(rig)
    addon.make_editable()
    (own,) = rig.children
    assert "Joy" in own.data.shape_keys.key_blocks and "Smile" not in own.data.shape_keys.key_blocks
    np.testing.assert_allclose(shown(own), posed, atol=1e-4)


@pytest.mark.thorough
def test_the_species_opens_again_from_its_file_and_its_recipe(couple, addon, tmp_path):
    crowd, made = spawned(addon), inspect()
    before = {
        name: characters.developed_body(one, cache_of(species_block()).compiled())
        for name, one in crowd.items()
    }
    addon.save_recipe(filepath=str(tmp_path / "couple.toml"))
    forget_all()
    for name, one in crowd.items():
        after = characters.developed_body(one, cache_of(species_block()).compiled())
        np.testing.assert_array_equal(
            *(np.concatenate(list(body.shapes.values())) for body in (before[name], after))
        )
    stored = save(tmp_path / "couple.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    make_toy("Ann", wardrobe=False), make_stranger("Bob", sex="female", scale=100)
    bare = save(tmp_path / "bare.blend")
    for again in (inspect(stored), inspect(bare, recipe=tmp_path / "couple.toml")):
        assert (again["genes"], again["parents"]) == (made["genes"], made["parents"])


def test_an_unlike_parent_joins_a_species_and_changes_nobody_who_is_in_it(toy, addon):
    addon.breed(count=3)
    before = {one.id: shown(parts(one)["Body"]) for one in spawned_characters()}
    for name in ("Bob", "Cid"):
        choose(make_stranger(name, scale=1 + 0.1 * (name == "Cid")).rig)
        addon.register_parent()
    compiled = cache_of(species_block()).compiled()
    assert list(compiled.bodies) == ["Toy", "Bob", "Cid"] and "nose_length" in state().species.genes
    for one in spawned_characters():
        np.testing.assert_allclose(shown(parts(one)["Body"]), before[one.id], atol=1e-5)
    heights = {
        person.name: max(s[:, 2].max() for s in develop(compiled, person.genes, "male", 30).shapes.values())
        for person in state().population.individuals(state().population.founders)
    }
    assert heights["Cid"] == pytest.approx(1.1 * heights["Bob"], abs=1e-3)


def test_correcting_a_parents_sex_corrects_who_wears_its_body(couple, addon):
    (row,) = (row for row in bpy.context.scene.genetic.parents if row.label == "Bob")
    row.sex = "female"
    assert [option.sexes for option in state().species.genes[BODY].options] == [("female",), ("female",)]
    assert len(state().population.founders) == 2
