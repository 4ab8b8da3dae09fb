"""What the buttons do."""

import json
import tomllib
from dataclasses import fields
from itertools import combinations
from xml.etree import ElementTree

import bpy
import numpy as np
import pytest

import genetic_addon
from genetic_addon import ui
from genetic_addon.blender.spawn import character_objects
from genetic_addon.body.bindings import BINDING_KINDS
from genetic_addon.scene import spawning, species
from genetic_addon.scene.genes import KEPT_FIELDS
from genetic_addon.ui.common.state import transient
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


def test_the_sample_loads_beside_what_is_there_with_six_parents(addon):
    bpy.ops.mesh.primitive_cube_add()
    addon.load_sample()
    assert len(bpy.context.scene.genetic.parents) == len(spawned_characters()) == 6
    assert not species.needs_refresh(species_block(), state())
    assert min(shown(parts(character)["Body"])[:, 0].min() for character in spawned_characters()) > 1
    assert not bpy.data.objects["Body"].visible_get()
    assert not bpy.data.libraries[:] or not any(item.library for item in bpy.data.objects)
    addon.show_template()
    assert bpy.data.objects["Body"].visible_get()
    assert not bpy.data.objects["Hair_bob"].visible_get()


def test_every_public_operator_runs_with_no_arguments(addon, tmp_path):
    make_toy()
    bpy.ops.wm.save_as_mainfile(filepath=str(tmp_path / "toy.blend"))
    choose(bpy.data.objects["Toy"])
    bpy.context.scene.genetic.crowd.count = 3
    for name in ("make_species", "register_parent", "breed", "spawn_family", "spawn_crowd", "export_crowd"):
        assert getattr(addon, name)() == {"FINISHED"}
    assert len(list(tmp_path.glob("crowd/*.fbx"))) == len(
        {character.id for character in spawned_characters()}
    )


def test_buttons_that_cannot_work_say_why(addon):
    for name, reason in (
        ("spawn_family", "no species"),
        ("make_species", "no character"),
        ("randomise", "Click"),
    ):
        with pytest.raises(RuntimeError, match=reason):
            getattr(addon, name)()


def test_everything_has_a_tooltip(addon):
    described = [getattr(addon, name).get_rna_type() for name in dir(addon)]
    groups = [one.bl_rna for one in ui._CLASSES if issubclass(one, bpy.types.PropertyGroup)]
    own = [field for owner in (*described, *groups) for field in owner.properties if field.is_runtime]
    shown = [field for field in own if not field.is_hidden and field.type not in ("POINTER", "COLLECTION")]
    assert [
        one.identifier for one in (*described, *shown) if not one.description and one.identifier != "name"
    ] == []


def test_the_binding_dialog_has_every_field_of_every_kind(addon):
    offered = addon.edit_binding.get_rna_type().properties
    assert offered["kind"].enum_items.keys() == list(BINDING_KINDS)
    wanted = {field.name for kind in BINDING_KINDS.values() for field in fields(kind)}
    assert wanted - set(offered.keys()) == {"keys", "curve", *KEPT_FIELDS}


def test_rolling_again_replaces_only_the_unselected_and_the_kept_breed_on(toy, addon):
    addon.breed(count=4)
    litter, first = spawned_characters(), [character.id for character in spawned_characters()]
    choose(parts(litter[1])["Body"])
    addon.roll_again()
    second = [character.id for character in litter]
    addon.roll_again()
    assert len({*first, *second, *(character.id for character in litter)}) == 1 + 3 * 3
    assert litter[1].id == first[1]
    assert len(state().population.characters) == 4
    assert litter[0].rig.name.startswith(state().person(litter[0].id).name)
    assert_as_developed(litter[0])
    choose(litter[0].rig, litter[1].rig)
    addon.use_selected()
    addon.breed(count=1, model="average", father_share=0.25)
    assert set(state().population.parents(spawned_characters()[-1].id)) == {litter[0].id, litter[1].id}
    assert (state().breeding.model, state().breeding.father_share) == ("average", 0.25)


def test_randomising_leaves_locked_features_alone(toy, addon):
    addon.breed(count=1)
    before = state().person(spawned_characters()[0].id).genes
    addon.lock_feature(feature="nose")
    addon.randomise(seed=3)
    after = state().person(spawned_characters()[0].id).genes
    assert after["nose_length"] == before["nose_length"]
    assert after["leg_length"] != before["leg_length"]


def test_relatives_are_selected_whole(toy, addon):
    addon.spawn_family(generations=2)
    mother, father, child, sibling = spawned_characters()
    for relation, wanted in (("parents", [mother, father]), ("children", [child, sibling])):
        choose(child.rig if relation == "parents" else mother.rig)
        addon.select_relatives(relation=relation)
        assert set(bpy.context.selected_objects) == {i for a in wanted for i in (a.rig, *a.rig.children)}
    choose(child.rig)
    addon.select_relatives(relation="siblings")
    assert character_objects.characters_among(bpy.context.selected_objects) == [sibling]


def assert_apart():
    clouds = [
        np.concatenate([shown(item) for item in parts(character).values()])
        for character in spawned_characters()
    ]
    places = [np.array(character.rig.location) for character in spawned_characters()]
    radii = [
        np.linalg.norm((cloud - at)[:, :2], axis=1).max() for cloud, at in zip(clouds, places, strict=True)
    ]
    for a, b in combinations(range(len(places)), 2):
        assert np.linalg.norm((places[a] - places[b])[:2]) >= radii[a] + radii[b]
    np.testing.assert_allclose([cloud[:, 2].min() for cloud in clouds], np.array(places)[:, 2], atol=1e-4)
    return np.array(places)


def test_crowds_on_grids_overlap_neither_themselves_nor_each_other(toy, addon):
    addon.spawn_crowd(count=5)
    addon.spawn_crowd(count=5)
    assert_apart()
    assert len({character.id for character in spawned_characters()}) == 10
    assert not state().population.founders


def test_a_crowd_lines_a_curve(toy, addon):
    bpy.ops.curve.primitive_bezier_circle_add(radius=4, location=(10, 0, 2))
    bpy.context.object.data.bevel_depth = 0.5
    addon.spawn_crowd(count=8, arrangement="CURVE")
    np.testing.assert_allclose(np.linalg.norm(assert_apart() - (10, 0, 2), axis=1), 4, atol=0.02)


def test_a_crowd_is_scattered_where_a_slope_is_painted(toy, addon):
    bpy.ops.mesh.primitive_grid_add(size=20, rotation=(0.2, 0, 0))
    ground = bpy.context.object
    ground.vertex_groups.new(name="Lawn").add([v.index for v in ground.data.vertices if v.co.x > 1], 1, "ADD")
    addon.spawn_crowd(count=10, arrangement="SURFACE", ground=ground.name, density="Lawn")
    places = assert_apart()
    assert places[:, 0].min() > 0
    np.testing.assert_allclose(places[:, 2], places[:, 1] * np.tan(0.2), atol=1e-4)


def test_a_crowd_that_does_not_fit_or_is_stopped_leaves_nothing(toy, addon):
    bpy.ops.mesh.primitive_plane_add()
    before = inventory()
    with pytest.raises(RuntimeError, match="of 9 characters fit"):
        addon.spawn_crowd(count=9, arrangement="SURFACE")
    steps = spawning.crowd_steps(
        species_block(), bpy.context.scene, None, count=51, generations=1, seed=1, gap=0
    )
    assert next(progress for progress in steps if progress.done)
    steps.close()
    assert inventory() == before
    assert not len(state().population)


def test_a_new_crowd_is_the_one_that_the_command_writes(toy, addon, tmp_path):
    bpy.context.scene.render.fps = 30
    addon.export_crowd(scope="NEW", count=2, seed=7, directory=str(tmp_path / "panel"))
    genetic_addon.crowd(count=2, seed=7, out=tmp_path / "command")
    panel, command = (
        json.loads((tmp_path / name / "crowd.json").read_text()) for name in ("panel", "command")
    )
    assert panel == command


def test_a_relative_folder_needs_a_saved_file(toy, addon):
    with pytest.raises(RuntimeError, match="not saved"):
        addon.export_crowd(directory="//out")


def test_the_pedigree_names_everyone(toy, addon, tmp_path):
    addon.spawn_family()
    bpy.context.scene.genetic.character.label = "Zoë <&>"
    addon.export_pedigree(filepath=str(tmp_path / "tree"))
    texts = {node.text for node in ElementTree.parse(tmp_path / "tree.svg").iter()}
    assert texts >= {"Zoë <&>", *(person.name for person in state().population)}
    assert any(
        item.type == "FONT" and item.data.body == "Zoë <&>" for item in spawned_characters()[0].rig.children
    )


def test_a_new_gene_with_a_binding_reaches_everyone_on_refresh(toy, addon):
    addon.breed(count=2)
    addon.add_gene(name="neck_girth")
    addon.edit_binding(kind="bones", bones="Neck; Head", axis="girth")
    assert species.needs_refresh(species_block(), state())
    addon.refresh()
    assert not species.needs_refresh(species_block(), state())
    widths = []
    for value in (-1, 1):
        bpy.context.scene.genetic_sliders.neck_girth = value
        widths.append(np.ptp(shown(parts(spawned_characters()[0])["Eyes"])[:, 0]))
    assert widths[1] / widths[0] == pytest.approx(1.1 / 0.9, rel=0.01)
    with pytest.raises(RuntimeError, match="Did you mean 'Neck'"):
        addon.edit_binding(kind="bones", bones="Nek")
    addon.remove_binding(index=len(state().species.bindings) - 1)
    addon.map_again(keep_edits=False)
    assert "neck_girth" not in state().species.genes


def test_narrowing_a_range_and_widening_it_again_loses_no_genome(toy, addon):
    addon.breed(count=2)
    bpy.context.scene.genetic_sliders.nose_length = -0.3
    row, before = bpy.context.scene.genetic.genes["nose_length"], state().population
    low, row.low = row.low, 0.1
    assert state().person(spawned_characters()[0].id).genes["nose_length"] == 0.1
    row.low = low
    assert list(state().population) == list(before)


def test_mistakes_in_fields_are_shown_and_change_nothing(toy, addon):
    settings = bpy.context.scene.genetic
    settings.anatomy.head = "Hed"
    assert transient.problem[0] == "anatomy"
    assert "Did you mean 'Head'" in transient.problem[1]
    assert not state().hints.head
    addon.add_rule()
    addon.add_rule(text="nose_lenght = 1")
    assert list(state().rule_errors) == [1]
    settings.rules[1].text = "nose_length = 0.125"
    addon.breed(count=1)
    assert state().person(spawned_characters()[0].id).genes["nose_length"] == 0.125


def test_a_recipe_carries_every_edit_to_another_file(addon, tmp_path):
    make_toy()
    source, settings = save(tmp_path / "toy.blend"), bpy.context.scene.genetic
    addon.make_species()
    settings.genes["nose_length"].high_label = 'long "ish"'
    addon.add_group(name="Hill folk")
    addon.limit_group(gene="leg_length", low=-0.2, high=0)
    settings.groups[0].label, settings.features["nose"].level = "Hügel", 0.5
    settings.anatomy.facing = "-Y"
    addon.mark_limb(bone="UpperArm.L", kind="wing")
    addon.inheritance_preset(preset="WILD")
    tables = state().tables
    addon.save_recipe(filepath=str(tmp_path / "toy.toml"))
    assert tomllib.loads((tmp_path / "toy.toml").read_text(encoding="utf-8")) == {"format": 1, **tables}
    bpy.ops.wm.open_mainfile(filepath=str(source))
    addon.load_recipe(filepath=str(tmp_path / "toy.toml"))
    assert state().tables == tables
    assert state().breeding.group("Hügel").profile == {"leg_length": (-0.2, 0)}


def test_names_and_family_lines_render_only_when_asked_for(toy, addon):
    def rendered():
        return {not item.hide_render for item in bpy.context.scene.objects if item.type in ("FONT", "CURVE")}

    addon.spawn_family(generations=2, children=1)
    assert rendered() == {False}
    bpy.context.scene.genetic.family.render_names = True
    addon.breed(count=1)
    assert rendered() == {True}
    bpy.context.scene.genetic.family.render_names = False
    assert rendered() == {False}


def test_the_tab_shows_a_stage_only_when_it_can_be_used(addon):
    def stages():
        panels = [one for one in ui._CLASSES if issubclass(one, bpy.types.Panel)]
        tops = [one for one in panels if not hasattr(one, "bl_parent_id")]
        return [one.bl_label for one in tops if not hasattr(one, "poll") or one.poll(bpy.context)]

    assert stages() == ["Species", "Creatures"]
    make_toy()
    choose(bpy.data.objects["Toy"])
    addon.make_species()
    assert stages() == ["Species", "Wardrobe", "Breed", "Animate", "Export", "Creatures"]
    addon.spawn_crowd(count=1)
    assert "Fitting Room" in stages()
