"""A marked scene is read as it renders, whatever is hidden, instanced or scaled, and is left as it was."""

import math

import bpy
import numpy as np
import pytest

from genetic_addon.blender.simulation.read_set import read_set
from genetic_addon.diagnostics import GeneticError
from support.spawned import inventory


def collection(name, parent=None):
    made = bpy.data.collections.new(name)
    (parent or bpy.context.scene.collection).children.link(made)
    return made


def moved(item, into):
    item.users_collection[0].objects.unlink(item)
    into.objects.link(item)
    return item


def cube(into, *location):
    bpy.ops.mesh.primitive_cube_add(size=2, location=location)
    return moved(bpy.context.object, into)


def empty(name, into, *location):
    item = bpy.data.objects.new(name, None)
    item.location = location
    into.objects.link(item)
    return item


def bounds(triangles):
    points = triangles.reshape(-1, 3)
    return [*points.min(axis=0), *points.max(axis=0)]


@pytest.fixture
def walls(scene):
    bpy.ops.mesh.primitive_plane_add(size=40)
    bpy.context.object["genetic_mark"] = "Ground"
    return collection("Obstacles")


def test_hidden_objects_count_with_their_modifiers_in_metres(scene, walls):
    wall = cube(walls, 4, 0, 1)
    wall.modifiers.new("Row", "ARRAY").count = 3
    wall.hide_viewport = walls.hide_viewport = True
    scene.unit_settings.scale_length, before = 0.5, inventory()
    scenery, notes = read_set(scene)
    assert bounds(scenery.obstacles) == pytest.approx([1.5, -0.5, 0, 4.5, 0.5, 1])
    assert bounds(scenery.ground) == pytest.approx([-10, -10, 0, 10, 10, 0])
    assert not notes and wall.hide_viewport and inventory() == before and bpy.context.scene == scene


def test_cutters_ignored_objects_and_unticked_collections_are_left_out(scene, walls):
    wall, doorway = cube(walls, 0, 0, 1), cube(walls, 1, 0, 1)
    doorway.scale = (1, 2, 2)
    wall.modifiers.new("Door", "BOOLEAN").object = doorway
    cube(walls, 9, 9, 1)["genetic_mark"] = "none"
    cube(collection("Old", walls), -9, 9, 1)
    bpy.context.view_layer.layer_collection.children["Obstacles"].children["Old"].exclude = True
    assert bounds(read_set(scene)[0].obstacles) == pytest.approx([-1, -1, 0, 0, 1, 2])


def test_each_instance_of_a_collection_has_its_own_walls_and_stands(scene, walls):
    kit = bpy.data.collections.new("Kit")
    kit.instance_offset = (5, 0, 0)
    bench = cube(kit, 5, 0, 1)
    bench.name, bench["genetic_offers"] = "Bench", "sit"
    empty("Stand", kit, 2, 0, -1).parent = bench
    for name, y, turn in (("A", 0, 0), ("B", 10, math.pi / 2)):
        item = empty(name, walls, 0, y, 0)
        item.instance_type, item.instance_collection, item.rotation_euler.z = "COLLECTION", kit, turn
    scenery = read_set(scene)[0]
    assert bounds(scenery.obstacles) == pytest.approx([-1, -1, 0, 1, 11, 2], abs=1e-5)
    assert scenery.places["A/Bench"].stands == pytest.approx(np.array([[2, 0, 0, 0]]), abs=1e-5)
    assert scenery.places["B/Bench"].stands == pytest.approx(np.array([[0, 12, 0, math.pi / 2]]), abs=1e-5)


def test_curves_are_paths_or_walls_and_a_goals_children_are_its_stands(scene, walls):
    for into, radius in ((collection("Paths"), 5), (walls, 2)):
        bpy.ops.curve.primitive_bezier_circle_add(radius=radius)
        moved(bpy.context.object, into).data.extrude = 1
    goal = empty("Door", goals := collection("Goals"), 3, 4, 0)
    goal.empty_display_size = 2
    empty("Step", goals, 0, 1, 0).parent = goal
    scenery = read_set(scene)[0]
    (path,), (door,) = scenery.paths.values(), scenery.places.values()
    assert np.linalg.norm(path, axis=1) == pytest.approx(5, abs=0.02)
    assert bounds(scenery.obstacles) == pytest.approx([-2, -2, -1, 2, 2, 1], abs=0.02)
    assert (door.goal, door.radius, door.stands[0, :2].tolist()) == (True, 2, [3, 5])


def test_a_set_without_ground_gets_a_floor_and_a_wrong_mark_is_named(scene):
    with pytest.raises(GeneticError, match="no ground"):
        read_set(scene)
    wall = cube(collection("Obstacles"), 0, 0, 3)
    scenery, (note,) = read_set(scene)
    assert "no ground" in note.reason and (scenery.ground[..., 2] == 2).all()
    wall["genetic_mark"] = "obstacel"
    with pytest.raises(GeneticError, match=r"'Cube' has .* Did you mean 'obstacle'"):
        read_set(scene)
    for newer in ("water", {"format": 2, "mark": "obstacle"}):
        wall["genetic_mark"] = newer
        with pytest.raises(GeneticError, match=r"'Cube' has [^<]* update the add-on"):
            read_set(scene)
