"""The instanced background crowd."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender import bulk
from genetic_addon.blender.animation.actions import write_action
from genetic_addon.blender.materials.colour_nodes import PREFIX
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.motion.retargeting.retarget import retarget
from genetic_addon.scene.background import background_steps
from support.motion import walk
from support.spawned import assert_as_developed, inventory, parts, spawned_characters, species_block, state


def points():
    return next(item for item in bpy.context.scene.objects if "background" in item.name)


def bodies_shown():
    """The place and the first vertices of each instance of the toy's body."""
    return [
        (np.array(one.matrix_world.translation), bulk.read(one.object.data.vertices, "co", 3)[:200])
        for one in bpy.context.evaluated_depsgraph_get().object_instances
        if one.is_instance and one.object.type == "MESH" and one.object.name.endswith("Body")
    ]


def test_a_few_bodies_play_a_take_on_every_place_and_outlast_a_refresh(toy, addon, scene):
    walking_species(toy, addon)
    addon.spawn_background(count=40, bodies=3)
    actions = {action.session_uid for action in bpy.data.actions}
    addon.refresh()
    assert {action.session_uid for action in bpy.data.actions} == actions
    assert len(spawned_characters()) == len(state().population.characters) == 3
    before = bodies_shown()
    places = np.array([place for place, _ in before])
    np.testing.assert_allclose(places, bulk.read(points().data.vertices, "co", 3), atol=1e-5)
    assert len({shape.tobytes() for _, shape in before}) == 3
    scene.frame_set(9)
    assert all(np.abs(a - b).max() > 0.01 for (_, a), (_, b) in zip(before, bodies_shown(), strict=True))


def walking_species(toy, addon):
    skeleton = read_skeleton(toy.rig)
    write_action(retarget(walk(), skeleton, find_anatomy(skeleton)), toy.rig, 24)
    addon.add_action(action="Walk")


def test_stopping_while_the_actions_are_written_leaves_nothing_behind(toy, addon, scene):
    walking_species(toy, addon)
    before, actions = inventory(), len(bpy.data.actions)
    steps = background_steps(species_block(), scene, None, count=4, bodies=2, seed=1, gap=0)
    assert next(one for one in steps if one.task == "Writing actions" and one.done)
    assert len(bpy.data.actions) == actions + 1
    steps.close()
    assert (inventory(), len(bpy.data.actions), len(state().population)) == (before, actions, 0)


def test_without_takes_the_bodies_stand_as_developed_and_face_what_is_named(toy, addon):
    addon.spawn_background(count=30, bodies=2, focus=toy.rig.name)
    for character in spawned_characters():
        assert_as_developed(character)
    mesh = points().data
    turns, away = bulk.read(mesh.attributes["turn"].data, "value"), bulk.read(mesh.vertices, "co", 3)[:, :2]
    facing = np.column_stack([np.sin(turns), -np.cos(turns)])
    assert ((facing * -away).sum(axis=1) / np.linalg.norm(away, axis=1)).min() > 0.9


def test_each_instance_renders_in_its_own_colour(toy, addon, scene, tmp_path):
    addon.spawn_background(count=4, bodies=1, gap=3)
    toy.body.hide_render = True
    body, mesh = parts(spawned_characters()[0])["Body"], points().data
    (name,) = [key for key in body.keys() if key.startswith(PREFIX) and "skin" in key]  # noqa: SIM118
    assert len(np.unique(bulk.read(mesh.attributes[name].data, "color", 4), axis=0)) == 4
    wanted = np.array([(1, 0, 0, 1), (0, 1, 0, 1), (0, 0, 1, 1), (1, 0, 0, 1)])
    bulk.write(mesh.attributes[name].data, "color", wanted)
    bulk.write(mesh.vertices, "co", np.array([(x, 0, 0) for x in (-3, -1, 1, 3)]))
    for item in [item for item in bpy.data.objects if item.type == "MESH" and item not in (body, points())]:
        item.hide_render = True
    scene.camera = camera = bpy.data.objects.new("Eye", bpy.data.cameras.new("Eye"))
    camera.data.type, camera.data.ortho_scale = "ORTHO", 8
    camera.location, camera.rotation_euler = (0, -5, 1), (np.pi / 2, 0, 0)
    scene.collection.objects.link(camera)
    scene.world = bpy.data.worlds.new("Sky")
    scene.render.engine, scene.render.resolution_x, scene.render.resolution_y = "CYCLES", 128, 32
    scene.cycles.samples, scene.cycles.use_denoising, scene.render.film_transparent = 2, False, True
    scene.render.image_settings.file_format, scene.render.filepath = "OPEN_EXR", str(tmp_path / "row.exr")
    bpy.ops.render.render(write_still=True)
    pixels = np.reshape(bpy.data.images.load(scene.render.filepath).pixels[:], (32, 4, 32, 4))
    assert pixels[..., :3].sum(axis=(0, 2)).argmax(axis=1).tolist() == [0, 1, 2, 0]


def test_a_surface_that_is_too_small_leaves_nothing_behind(toy, addon):
    bpy.ops.mesh.primitive_plane_add(size=1)
    addon.spawn_crowd(count=1)
    before, people = inventory(), len(state().population)
    with pytest.raises(RuntimeError, match="fit on the surface"):
        addon.spawn_background(count=50, bodies=2, arrangement="SURFACE", ground="Plane")
    assert (inventory(), len(state().population)) == (before, people)
