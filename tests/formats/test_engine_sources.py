"""Each preset on mirrored objects, node colours, custom normals, a lost texture and Rigify."""

import shutil

import bpy
import numpy as np
import pytest
from mathutils import Matrix

from genetic_addon.formats.engines import ENGINES
from support.export import engine_colour, exporter_of, imported, paint, person, plain, shown, through_a_group
from support.rigify import rigified_body
from support.sdk import farthest, open_in_sdk
from support.toy import evaluated, flat, make_toy, shader, species_of_scene, tubes

pytestmark = pytest.mark.parametrize("engine", ENGINES, scope="module")
SKIN, GROUPED, LOST = (0.2, 0.1, 0.05), (0.1, 0.3, 0.6), (0.5, 0.1, 0.4)
LEANING = np.array([0.36, -0.48, 0.8])
"""The custom normal of the whole belt, in the world."""


@pytest.fixture(scope="module")
def mirrored(tmp_path_factory):
    """Return the loaded species, and where Blender showed each part, above the soles."""
    bpy.ops.wm.read_homefile(use_empty=True)
    toy = make_toy(keys=False, wardrobe=False)
    belt = tubes("Belt", toy.rig, ["Hips"], flat("Grouped", (1, 1, 1)), 0.01)
    band = tubes("Band", toy.rig, ["LowerArm.L"], flat("Lost", LOST), 0.01)
    skin = toy.body.data.materials[0]
    mix = skin.node_tree.nodes.new("ShaderNodeMixRGB")
    mix.inputs[1].default_value, mix.inputs[2].default_value = (0.8, 0.5, 0.3, 1), (0.4, 0.2, 0.1, 1)
    skin.node_tree.links.new(mix.outputs[0], shader(skin).inputs["Base Color"])
    through_a_group(belt.data.materials[0], GROUPED)
    gone = tmp_path_factory.mktemp("source") / "gone.png"
    paint(band.data.materials[0], plain(0, 255, 0), gone)
    gone.unlink()
    mirror = Matrix.Scale(-1, 4, (1, 0, 0))
    toy.rig.data.transform(mirror)
    for item in (toy.body, belt, band):
        item.data.transform(mirror)
        item.data.flip_normals()
    belt.data.normals_split_custom_set_from_vertices([LEANING * (-1, 1, 1)] * len(belt.data.vertices))
    toy.rig.matrix_world = mirror
    ground = 0, 0, evaluated(toy.body)[:, 2].min()
    return species_of_scene(), {item.name: evaluated(item) - ground for item in (toy.body, belt, band)}


@pytest.fixture(scope="module")
def rigify():
    """Return the loaded species, and its deforming bones."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bones = rigified_body()
    return species_of_scene(), bones


@pytest.fixture(scope="module")
def file(mirrored, engine, tmp_path_factory):
    folder = tmp_path_factory.mktemp(engine)
    exporter_of(mirrored[0], [person("Ada", "", skin_colour=SKIN)], folder / "first", engine=engine)
    return shutil.move(folder / "first", folder / "moved") / "Ada.fbx"


@pytest.fixture(scope="module")
def opened(file):
    return open_in_sdk(file)


def volume(corners):
    """Return the volume inside (triangles, 3, 3), which is negative if they face inward."""
    return np.linalg.det(corners).sum() / 6


def test_the_sdk_finds_a_mirrored_source_as_blender_showed_it(mirrored, opened):
    for node in opened.nodes.values():
        np.testing.assert_allclose(node["scale"], 1, atol=1e-5)
    for name, points in opened.vertices().items():
        assert farthest(points, mirrored[1][name]) < 1e-4
    (body,) = opened.meshes["Body"]["primitives"]
    assert volume(opened.vertices()["Body"][opened.array(body["indices"]).reshape(-1, 3)]) > 0
    assert opened.worlds()["Hand.L"][0, 3] > 0.6


def test_the_sdk_finds_custom_normals(opened):
    (belt,) = opened.meshes["Belt"]["primitives"]
    normals = opened.array(belt["attributes"]["NORMAL"]) @ opened.worlds()["Belt"][:3, :3].T
    np.testing.assert_allclose(normals - LEANING, 0, atol=0.02)


def test_the_sdk_finds_colours_from_nodes_and_a_lost_texture_is_named(mirrored, opened):
    for material, colour in (("Skin", SKIN), ("Grouped", GROUPED), ("Lost", LOST)):
        np.testing.assert_allclose(engine_colour(opened, material).mean(axis=(0, 1)), colour, atol=0.008)
    assert any(note.grade == "warning" and "gone.png" in note.reason for note in mirrored[0].notes)
    assert "baseColorTexture" not in opened.material("Lost")["pbrMetallicRoughness"]


def test_ufbx_finds_the_same_shape_normals_and_colours(mirrored, file):
    objects = imported(file)
    for name, colour in (("Body", SKIN), ("Belt", GROUPED), ("Band", LOST)):
        item = objects[name]
        assert farthest(evaluated(item), mirrored[1][name]) < 1e-4 and item.matrix_world.determinant() > 0
        base = shader(item.data.materials[0]).inputs["Base Color"]
        assert not base.is_linked and base.default_value[:3] == pytest.approx(colour, abs=0.008)
    body, belt = objects["Body"], objects["Belt"]
    assert volume(evaluated(body)[[one.vertices[:] for one in body.data.loop_triangles]]) > 0
    normals = [belt.matrix_world.to_quaternion() @ normal.vector for normal in belt.data.corner_normals]
    np.testing.assert_allclose(np.array(normals) - LEANING, 0, atol=0.02)


@pytest.mark.slow
def test_both_readers_find_one_root_over_rigifys_deforming_bones(rigify, engine, tmp_path):
    loaded, bones = rigify
    exporter = exporter_of(loaded, [person("Ada", leg_length=1)], tmp_path, engine=engine)
    wanted = shown(loaded, exporter.scene_character(0).character, "Body")
    opened = open_in_sdk(tmp_path / "Ada.fbx")
    assert sorted(opened.bones) == sorted([*bones, "root"])
    assert farthest(opened.vertices()["Body"], wanted) < 1e-5
    objects = imported(tmp_path / "Ada.fbx")
    found = objects["Armature"].data.bones
    assert sorted(found.keys()) == sorted(opened.bones)
    assert [bone.name for bone in found if not bone.parent] == ["root"]
    assert farthest(evaluated(objects["Body"]), wanted) < 1e-5
