"""The Simulate panel's operators."""

import json

import bpy
import pytest

from genetic_addon.blender.simulation.marks import marked
from genetic_addon.blender.simulation.read_set import read_set
from genetic_addon.formats.recipe import Recipe
from genetic_addon.scene.simulation.simulating import _with_bystanders, own_crowd, simulate_scene_steps
from support.spawned import choose, inventory, spawned_characters, species_block


@pytest.fixture
def yard(addon, toy):
    bpy.ops.mesh.primitive_plane_add(size=20)
    addon.mark_set(mark="ground")
    bpy.ops.object.empty_add(location=(7, 7, 0))
    addon.mark_set(mark="goal")


def test_only_a_curve_can_be_a_path(addon, scene):
    bpy.ops.mesh.primitive_cube_add()
    choose(bpy.context.object)
    with pytest.raises(RuntimeError, match="not a curve"):
        addon.mark_set(mark="path")
    assert not marked(scene)


def test_the_sample_village_comes_once_in_the_scenes_units_with_its_institution(addon, scene):
    scene.unit_settings.scale_length = 0.01
    addon.load_village()
    scenery, notes = read_set(scene)
    assert scenery.places["West goal"].centre[0] == pytest.approx(-14) and scenery.institution and not notes
    assert len(bpy.data.scenes) == 1 and scene.camera
    assert all(mesh.color_attributes.active_color for mesh in bpy.data.meshes if mesh.materials)
    with pytest.raises(RuntimeError, match="already"):
        addon.load_village()


@pytest.mark.slow
def test_the_sample_parents_do_not_stand_in_the_village_square(addon):
    addon.load_sample()
    addon.load_village()
    bpy.context.view_layer.update()
    parents = [character.rig for character in spawned_characters()]
    assert len(parents) == 6
    assert all(rig.users_collection[0].hide_render and not rig.visible_get() for rig in parents)


def test_stopping_a_simulation_changes_nothing(yard, scene):
    steps = simulate_scene_steps(species_block(), scene, None, Recipe(count=2))
    next(progress for progress in steps if progress.task == "Breeding")
    before = inventory()
    next(progress for progress in steps if progress.task == "Simulating")
    steps.close()
    assert inventory() == before and not spawned_characters()


@pytest.mark.slow
def test_a_spawned_crowd_sets_off_from_where_it_stands_at_any_frame(yard, addon, scene, tmp_path):
    addon.spawn_crowd(count=2)
    rigs = [character.rig for character in spawned_characters()]
    for rig, x in zip(rigs, (-5, 3), strict=True):
        rig.location = (x, -4, 0)
    # Left from a village that was baked before, in a scene whose units were then turned off.
    rigs[0]["genetic_life"], rigs[0]["genetic_stood"] = "{}", (0.0, 0.0, 0.0)
    rigs[0].keyframe_insert("scale")
    scene.unit_settings.system, scene.unit_settings.scale_length = "NONE", 0.01
    for directory in ("", str(tmp_path)):
        addon.simulate(minutes=0.1, directory=directory)
        scene.frame_set(scene.frame_start)
        assert [rig.location.x for rig in rigs] == pytest.approx([-5, 3], abs=0.02)
        scene.frame_set(scene.frame_end)
        assert all(rig.location.y > -3 for rig in rigs) and len(spawned_characters()) == 2
        assert "genetic_life" not in rigs[0]
    assert (
        len(json.loads((tmp_path / "life.json").read_text())["agents"]) == 2
        and (tmp_path / "scene.fbx").exists()
    )


@pytest.mark.slow
def test_a_new_crowd_replaces_the_one_that_was_simulated_before(yard, addon, tmp_path):
    addon.simulate(count=3, minutes=0.03)
    addon.simulate(count=2, seed=2, directory=str(tmp_path))
    assert (
        len(spawned_characters()) == len(json.loads((tmp_path / "crowd.json").read_text())["characters"]) == 2
    )


def test_characters_that_are_not_simulated_become_obstacles(yard, addon, scene):
    addon.spawn_crowd(count=2)
    walker, bystander = spawned_characters()
    bystander.rig.location = (3, 4, 0)
    posts = _with_bystanders(read_set(scene)[0], scene, {walker.id}).obstacles
    assert posts[..., :2].mean(axis=(0, 1)) == pytest.approx([3, 4])


def test_a_family_tree_is_not_taken_for_the_crowd(yard, addon, scene):
    addon.spawn_crowd(count=2)
    crowd = spawned_characters()
    choose()
    addon.spawn_family(generations=2, children=1)
    assert set(own_crowd(species_block(), scene)) == set(crowd) < set(spawned_characters())
