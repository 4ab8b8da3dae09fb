"""Genomes and pedigree survive what artists do to a file."""

import bpy
import numpy as np
import pytest

from genetic_addon import ui
from genetic_addon.blender.spawn import character_objects
from genetic_addon.blender.storage import species_store
from genetic_addon.diagnostics import listening
from genetic_addon.scene.state import cache_of
from genetic_addon.ui import upkeep
from support.spawned import (
    assert_as_developed,
    choose,
    inventory,
    parts,
    shown,
    spawned_characters,
    species_block,
    state,
)
from support.toy import make_toy, save


def test_saving_renaming_and_reopening_lose_nothing(toy, addon, tmp_path):
    addon.spawn_family(generations=2)
    bpy.context.scene.genetic_sliders.nose_length = 0.25
    population, ids = state().population, sorted(character.id for character in spawned_characters())
    for number, block in enumerate([*bpy.data.objects, *bpy.data.materials, species_block()]):
        block.name = f"名前 {number}"
    bpy.ops.wm.open_mainfile(filepath=str(save(tmp_path / "family.blend")))
    assert state().population == population
    assert sorted(character.id for character in spawned_characters()) == ids
    addon.refresh()
    for character in spawned_characters():
        assert_as_developed(character)


@pytest.mark.parametrize("linked", [False, True])
def test_a_duplicate_is_a_twin_that_changes_on_its_own(toy, addon, linked):
    addon.breed(count=1)
    (original,) = spawned_characters()
    addon.set_expression(name="Smile", value=0)
    id, before, meshes = original.id, shown(parts(original)["Body"]), len(bpy.data.shape_keys)
    addon.select_relatives(relation="whole")
    bpy.ops.object.duplicate(linked=linked)
    upkeep.settle()
    twin = spawned_characters()[1]
    assert original.id == id != twin.id
    assert state().person(twin.id).genes == state().person(id).genes
    assert state().population.siblings(id) == (twin.id,)
    assert parts(twin)["Body"].data == toy.body.data
    assert len(bpy.data.shape_keys) <= 2 * meshes
    bpy.context.scene.genetic_sliders.leg_length = -1
    assert_as_developed(twin)
    twin.rig["face:Smile"] = 1.0
    twin.rig.update_tag()
    assert np.array_equal(shown(parts(original)["Body"]), before)
    assert_as_developed(original)


def test_children_keep_a_parent_who_is_deleted_or_removed(toy, addon):
    addon.spawn_family(generations=2)
    mother, father, child, _ = spawned_characters()
    parents = (mother.id, father.id)
    addon.select_relatives(relation="whole")
    bpy.ops.object.delete()
    settings = bpy.context.scene.genetic
    settings.parent_index = [row.id for row in settings.parents].index(father.id)
    addon.remove_parent()
    assert [row.id for row in settings.parents] == [parents[0]]
    assert len(spawned_characters()) == 2
    assert state().population.parents(child.id) == parents
    addon.refresh()
    assert_as_developed(child)


def test_appending_a_family_brings_its_species_and_it_breeds_on(toy, addon, tmp_path):
    addon.spawn_family(generations=2)
    population, name = state().population, spawned_characters()[0].rig.users_collection[0].name
    path = save(tmp_path / "family.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.wm.append(directory=f"{path}/Collection/", filename=name)
    assert state().population == population
    addon.breed(count=1)
    assert len(spawned_characters()) == 5
    for character in spawned_characters():
        assert_as_developed(character)


def test_a_template_linked_from_a_library_spawns_and_says_why_colours_are_missing(addon, tmp_path):
    make_toy()
    path = save(tmp_path / "library.blend")
    bpy.ops.wm.read_homefile(use_empty=True)
    with bpy.data.libraries.load(str(path), link=True) as (inside, wanted):
        wanted.objects = inside.objects
    for item in wanted.objects:
        bpy.context.scene.collection.objects.link(item)
    addon.make_species()
    addon.breed(count=1)
    assert_as_developed(spawned_characters()[0])
    heard = []
    with listening(heard.extend):
        cache_of(species_block()).colour_materials()
    assert "Make it local" in heard[0].reason


def test_a_species_from_a_newer_version_is_refused_and_left_alone(toy, addon):
    species_block()["genetic_species"]["format"] = species_store.FORMAT + 1
    before = inventory()
    with pytest.raises(RuntimeError, match="Update the add-on"):
        addon.spawn_family()
    assert inventory() == before


def test_parents_are_registered_updated_and_told_from_their_duplicates(toy, addon):
    keys, settings = toy.body.data.shape_keys.key_blocks, bpy.context.scene.genetic
    keys["nose-length-incr"].value = 0.5
    choose(toy.body)
    addon.register_parent(name="Ada", sex="female", age=40)
    (row,) = settings.parents
    assert (row.label, row.sex, row.age) == ("Ada", "female", 40)
    assert state().person(row.id).genes["nose_length"] == pytest.approx(0.5)
    keys["nose-length-incr"].value = 0.2
    row.group = "North"
    addon.update_parent()
    (row,) = settings.parents
    assert (row.label, row.group) == ("Ada", "North")
    assert state().person(row.id).genes["nose_length"] == pytest.approx(0.2)
    choose(toy.rig, toy.body, *toy.parts.values())
    bpy.ops.object.duplicate()
    addon.register_parent(name="Ben", sex="male")
    assert [row.label for row in settings.parents] == ["Ada", "Ben"]
    addon.breed(count=1)
    assert state().population.parents(spawned_characters()[0].id) == tuple(row.id for row in settings.parents)
    assert_as_developed(spawned_characters()[0])


def test_a_spawned_child_can_become_a_parent_and_stop_being_one(toy, addon):
    addon.breed(count=1)
    (child,) = spawned_characters()
    choose(parts(child)["Body"])
    addon.register_parent()
    assert state().population.row(child.id) in state().population.founders
    addon.remove_parent()
    assert state().person(child.id).generation == 1
    assert spawned_characters() == [child]


def test_disabling_leaves_nothing_registered(scene):
    def registered():
        handlers = [list(one) for one in bpy.app.handlers if isinstance(one, list)]
        menu = list(bpy.types.TOPBAR_MT_file_export._dyn_ui_initialize())
        kinds = bpy.types.PropertyGroup.__subclasses__()
        groups = [one for one in kinds if one.__name__.startswith("Genetic") and one.is_registered]
        return dir(bpy.types), bpy.types.Scene.bl_rna.properties.keys(), handlers, menu, groups

    before = registered()
    ui.register()
    make_toy()
    bpy.ops.genetic.make_species()
    bpy.ops.genetic.breed(count=1)
    upkeep.settle_later()
    ui.unregister()
    assert registered() == before
    assert not bpy.app.timers.is_registered(upkeep._catch_up)
    assert len(character_objects.all_characters()) == 1
