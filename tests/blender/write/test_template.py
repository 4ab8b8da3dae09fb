"""A template becomes ordinary Blender objects, and a file of its own."""

from dataclasses import replace

import bpy
import numpy as np
import pytest

from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.read.template import read_template
from genetic_addon.blender.write.template import build_template, write_blend
from genetic_addon.body.appearance.materials import Picture
from genetic_addon.diagnostics import GeneticError
from genetic_addon.motion.retargeting.retarget import retarget
from support import motion
from support.toy import make_toy


@pytest.fixture
def template(scene):
    """The toy, with a texture, vertex colours and normals of its own."""
    make_toy()
    toy = read_template(find_characters(scene.objects)[0], scene)
    bpy.ops.wm.read_homefile(use_empty=True)
    rng, body = np.random.default_rng(0), toy.body
    normals = body.normals + 0.2 * np.sin(9 * body.positions[body.corners])
    body = replace(
        body,
        normals=normals / np.linalg.norm(normals, axis=1, keepdims=True),
        uvs={"Map": rng.random((len(body.corners), 2), np.float32)},
        colours=rng.random((len(body.corners), 4), np.float32),
    )
    pixels = rng.integers(0, 256, (4, 8, 4), np.uint8) | np.array([0, 0, 0, 255], np.uint8)
    skin = replace(toy.materials[body.materials[0]], picture=Picture("Spots", pixels), roughness=0.25)
    return replace(toy, parts={**toy.parts, body.name: body}, materials={**toy.materials, skin.name: skin})


def assert_reads_as(template):
    scene = bpy.context.scene
    read = read_template(find_characters(scene.objects)[0], scene)
    assert set(read.skeleton.names) == set(template.skeleton.names)
    order = [read.skeleton.index[name] for name in template.skeleton.names]
    assert read.skeleton.matrices()[order] == pytest.approx(template.skeleton.matrices(), abs=1e-4)
    assert read.parts.keys() == template.parts.keys()
    for name, part in template.parts.items():
        got = read.parts[name]
        assert (got.visible, got.materials, got.enabled_masks) == (
            part.visible,
            part.materials,
            part.enabled_masks,
        )
        assert np.allclose(
            got.shaped(dict.fromkeys(part.keys, 1)), part.shaped(dict.fromkeys(part.keys, 1)), atol=1e-5
        )
        assert np.allclose(got.dense_weights(len(order))[:, order], part.dense_weights(len(order)), atol=1e-5)
        assert (got.colours is None) == (part.colours is None)
        assert np.allclose(got.normals, part.normals, atol=0.03)
    body = template.body
    assert np.array_equal(read.body.uvs["Map"], body.uvs["Map"])
    assert np.allclose(read.body.colours[:, :3], body.colours[:, :3], atol=0.005)
    skin = read.materials[body.materials[0]]
    assert np.array_equal(skin.picture.pixels, template.materials[skin.name].picture.pixels)
    assert skin.roughness == 0.25


def test_what_is_built_reads_back_as_the_template(template):
    build_template(template, bpy.context.scene.collection)
    assert_reads_as(template)


def test_solid_mode_shows_its_colours(template):
    built = build_template(template, bpy.context.scene.collection)
    item = next(item for item in built.meshes if template.parts[item.name].colours is None)
    colour = template.materials[template.parts[item.name].materials[0]].colour
    assert item.data.color_attributes.active_color.data[0].color[:3] == pytest.approx(colour, abs=0.01)


def test_a_written_file_opens_on_the_creature_playing_and_the_open_file_is_untouched(template, tmp_path):
    walk = retarget(motion.walk(), template.skeleton, template.anatomy)
    write_blend(tmp_path / "toy.blend", template, [walk, replace(walk, name="Stroll")])
    assert not [*bpy.data.objects, *bpy.data.materials, *bpy.data.images, *bpy.data.actions]
    assert (len(bpy.data.scenes), bpy.data.filepath) == (1, "")

    bpy.ops.wm.open_mainfile(filepath=str(tmp_path / "toy.blend"))
    assert_reads_as(template)
    scene = bpy.context.scene
    assert sorted(bpy.data.actions.keys()) == ["Stroll", "Walk"]
    assert scene.camera
    assert all(image.filepath.startswith("//textures") for image in bpy.data.images if image.packed_file)
    # Only a file that was saved whole has a view of its own, and opens without a warning.
    views = [area.spaces[0] for area in bpy.data.screens["Layout"].areas if area.type == "VIEW_3D"]
    assert [view.region_3d.view_perspective for view in views] == ["CAMERA"]
    scene.frame_set(11)
    bones = scene.objects[template.name].pose.bones
    heads = [bones[name].head[:] for name in template.skeleton.names]
    assert np.allclose(heads, walk.positions[10], atol=1e-3)


def test_a_file_that_cannot_be_written_is_named(template, tmp_path):
    with pytest.raises(GeneticError, match=r"Cannot write .*toy\.blend"):
        write_blend(tmp_path / "missing" / "toy.blend", template)
    assert not bpy.data.objects
