"""Textures on other UV maps and tiles, unlit and clear materials, and toon outlines."""

import bpy
import numpy as np
import pytest
from PIL import Image

from genetic_addon.blender import bulk
from genetic_addon.blender.materials import shaders
from genetic_addon.blender.materials.colour_nodes import look_properties, settled_material, wire
from genetic_addon.blender.write.template import build_template
from genetic_addon.body.bindings import TintBinding
from genetic_addon.formats.images.atlas import Atlas
from genetic_addon.formats.surfaces import SurfaceBuilder
from genetic_addon.jobs.export.preview import contact_sheet
from genetic_addon.math3d.colour import decode
from support.export import grown, person
from support.toy import flat, make_toy, shader, species_of_scene, tubes

RED, BLUE, WHITE, GREY = (255, 0, 0, 255), (0, 0, 255, 255), (255,) * 4, (128, 128, 128, 255)


@pytest.fixture
def body(scene):
    return make_toy(keys=False, wardrobe=False).body


def image(*columns, data=False):
    """Upright stripes of 8-bit colours."""
    pixels = np.tile(np.repeat(np.array(columns, np.float32) / 255, 32 // len(columns), axis=0), (32, 1, 1))
    made = bpy.data.images.new("Stripes", 32, 32, alpha=True, is_data=data)
    made.pixels.foreach_set(pixels.ravel())
    made.pack()
    return made


def node(body, kind, *inputs, **settings):
    """The first output of a new node in the body's material."""
    tree = body.data.materials[0].node_tree
    made = tree.nodes.new(f"ShaderNode{kind}")
    for name, value in settings.items():
        setattr(made, name, value)
    for socket, value in zip(made.inputs, inputs, strict=False):
        if isinstance(value, bpy.types.NodeSocket):
            tree.links.new(value, socket)
        elif value is not None:
            socket.default_value = value
    return made.outputs[0]


def feed(body, name, source):
    material = body.data.materials[0]
    target = shaders.surface(material) if name == "Surface" else shader(material).inputs[name]
    material.node_tree.links.new(source, target)


def face_by_face(body, name="Second"):
    """A UV map that gives each face a square: the even ones on the left, and the odd ones on the right."""
    uvs = body.data.uv_layers.new(name=name).uv
    for face in body.data.polygons:
        row, column = divmod(face.index // 2, 14)
        for number, corner in enumerate(face.loop_indices):
            turn = 2 * np.pi * (number + 0.5) / face.loop_total
            u = face.index % 2 / 2 + (column + 1.5 + 0.4 * np.cos(turn)) / 32
            uvs[corner].vector = u, (row + 1.5 + 0.4 * np.sin(turn)) / 32
    return node(body, "UVMap", uv_map=name), np.arange(len(body.data.polygons)) % 2 == 1


def middles(part):
    starts = np.cumsum(part.face_sizes) - part.face_sizes
    return np.add.reduceat(part.shown_uvs, starts) / part.face_sizes[:, None]


def seen(kind="picture"):
    """The pixel at the middle of each face, read through the first UV map."""
    template = species_of_scene().template
    return getattr(template.materials["Skin"], kind).at(middles(template.body)).astype(int)


def heights(body):
    return bulk.read(body.data.polygons, "center", 3)[:, 2]


def test_a_texture_on_a_second_map_keeps_its_file_and_both_maps(body):
    second, odd = face_by_face(body)
    feed(body, "Base Color", node(body, "TexImage", second, image=image(RED, BLUE)))
    assert np.array_equal(seen(), np.where(odd[:, None], BLUE, RED))
    template = species_of_scene().template
    assert list(template.body.uvs) == ["Second", "UVMap"]
    assert template.materials["Skin"].picture.file
    assert body.data.uv_layers.keys() == ["UVMap", "Second"]


@pytest.mark.parametrize(("kind", "scale"), [("POINT", 1.3), ("TEXTURE", 0.4)])
@pytest.mark.parametrize("extension", ["REPEAT", "EXTEND"])
def test_a_mapping_node_places_the_texture(body, kind, scale, extension):
    turn = -np.pi / 2 if kind == "POINT" else np.pi / 2
    uvs = node(
        body, "Mapping", node(body, "UVMap"), (0.2, 0.2, 0), (0, 0, turn), (scale,) * 3, vector_type=kind
    )
    feed(body, "Base Color", node(body, "TexImage", uvs, image=image(RED, BLUE), extension=extension))
    v = heights(body) / 1.8
    u = v * scale + 0.2 if kind == "POINT" else (v - 0.2) / scale
    clear = np.abs((u + 0.25) % 0.5 - 0.25) > 0.07
    blue = (u % 1 if extension == "REPEAT" else u) > 0.5
    assert np.array_equal(seen()[clear, 2] > 128, blue[clear])


def test_colour_alpha_and_normals_on_different_maps_are_merged(body):
    second, odd = face_by_face(body)
    by_height = node(body, "Mapping", node(body, "UVMap"), None, (0, 0, -np.pi / 2))
    feed(body, "Base Color", node(body, "TexImage", by_height, image=image(RED, BLUE)))
    feed(body, "Alpha", node(body, "TexImage", second, image=image(WHITE, GREY, data=True)))
    leaning = node(
        body, "TexImage", by_height, image=image((128, 128, 255, 255), (204, 128, 230, 255), data=True)
    )
    feed(body, "Normal", node(body, "NormalMap", None, leaning, uv_map="Second"))
    clear, upper = np.abs(heights(body) % 0.9 - 0.45) < 0.35, heights(body) > 0.9
    pixels = seen()
    assert np.array_equal(pixels[clear, 2] > 128, upper[clear])
    np.testing.assert_allclose(pixels[:, 3], np.where(odd, 128, 255), atol=2)
    expected = np.where(upper[:, None], (204, 128, 230), (128, 128, 255))
    np.testing.assert_allclose(seen("normal_map")[clear, :3], expected[clear], atol=3)
    assert not [note for note in species_of_scene().notes if note.subject == "Skin"]


def test_maps_that_all_overlap_give_a_warning(body):
    second = body.data.uv_layers.new(name="Second").uv
    for loop in body.data.loops:
        _, y, z = body.data.vertices[loop.vertex_index].co
        second[loop.index].vector = (3 * y + 0.6, z / 1.8)
    feed(body, "Base Color", node(body, "TexImage", image=image(RED, BLUE)))
    feed(
        body, "Alpha", node(body, "TexImage", node(body, "UVMap", uv_map="Second"), image=image(WHITE, GREY))
    )
    assert any("several UV maps" in note.reason for note in species_of_scene().notes)


def test_all_udim_tiles_arrive(body, tmp_path):
    colours = {1001: RED, 1002: BLUE, 1012: (0, 255, 0, 100)}
    for number, colour in colours.items():
        Image.new("RGBA", (16, 16), colour).save(tmp_path / f"skin.{number}.png")
    bpy.ops.image.open(filepath=str(tmp_path / "skin.1001.png"), use_udim_detecting=True)
    texture = node(body, "TexImage", image=bpy.data.images[0])
    feed(body, "Base Color", texture)
    feed(body, "Alpha", texture.node.outputs["Alpha"])
    for face in body.data.polygons:
        for corner in face.loop_indices:
            uv = body.data.uv_layers[0].uv[corner]
            uv.vector = np.array(uv.vector) * 0.8 + 0.1 + [(0, 0), (1, 0), (1, 1)][face.index % 3]
    pixels = seen()
    np.testing.assert_allclose(pixels, np.array([*colours.values()])[np.arange(len(pixels)) % 3], atol=2)


@pytest.mark.parametrize("inverted", [False, True])
def test_an_unlit_material_gives_its_texture_and_alpha(body, inverted):
    second, odd = face_by_face(body)
    texture = node(body, "TexImage", second, image=image(RED, (0, 0, 255, 51)))
    pair = node(body, "BsdfTransparent"), node(body, "Emission", texture)
    lit = node(body, "MixShader", node(body, "LightPath"), *pair)
    both = (lit, pair[0]) if inverted else (pair[0], lit)
    feed(body, "Surface", node(body, "MixShader", texture.node.outputs["Alpha"], *both))
    alphas = np.where(odd, 51, 255)
    pixels, material = seen(), species_of_scene().template.materials["Skin"]
    assert np.array_equal(pixels[:, 2] > 128, odd)
    np.testing.assert_allclose(pixels[:, 3], 255 - alphas if inverted else alphas, atol=1)
    assert material.cutout
    assert material.emission == (0, 0, 0)


def test_a_texture_that_glows_on_black_is_the_base_colour(body):
    inputs = shader(body.data.materials[0]).inputs
    inputs["Base Color"].default_value, inputs["Emission Strength"].default_value = (0, 0, 0, 1), 1
    feed(body, "Emission Color", node(body, "TexImage", image=image(BLUE)))
    assert (seen() == BLUE).all()


def test_an_alpha_of_zero_hides_neither_files_nor_spawned_characters(body):
    material = body.data.materials[0]
    alpha = shader(material).inputs["Alpha"]
    alpha.default_value = 0
    loaded = species_of_scene()
    look = grown(loaded).looks["Skin"]
    assert look.settled().alpha == 1
    wire("key", loaded.species, loaded.template, {"Skin": material})
    group = alpha.links[0].from_node
    (name,) = (n.attribute_name for n in group.node_tree.nodes if n.type == "ATTRIBUTE")
    assert look_properties("key", look)[name] == (1, 1, 1)
    assert group.inputs[0].default_value == 0
    own = shader(settled_material("key", material, look)).inputs["Alpha"]
    assert shaders.origin(own).default_value == 1


def outlined(item, thickness=0.012):
    ink = flat("Body ink", (0.02, 0.01, 0.01))
    ink.use_backface_culling = item.data.materials[0].use_backface_culling = True
    item.data.materials.append(ink)
    hull = item.modifiers.new("Outline", "SOLIDIFY")
    hull.thickness, hull.offset, hull.material_offset = abs(thickness), np.sign(thickness), 1
    hull.use_flip_normals, hull.use_rim = thickness > 0, False


def test_an_outline_is_one_sided_untinted_and_not_in_an_atlas(body, scene):
    faces = len(body.data.polygons)
    outlined(body)
    loaded = species_of_scene()
    assert {name: m.one_sided for name, m in loaded.template.materials.items()} == {
        "Skin": False,
        "Body ink": True,
    }
    assert {binding.material for binding in loaded.species.bound(TintBinding)} == {"Skin"}
    (apart,) = SurfaceBuilder(loaded.compiled).surfaces(grown(loaded))
    cutter = SurfaceBuilder(loaded.compiled, atlas=Atlas(loaded.compiled, {}))
    joined = cutter.surfaces(grown(loaded))[0].developed(cutter.forms(grown(loaded)))
    assert (len(apart.part.face_sizes), len(joined.face_sizes)) == (2 * faces, faces)
    np.testing.assert_allclose(joined.normals, apart.part.normals[: len(joined.normals)], atol=1e-3)
    built = build_template(loaded.template, scene.collection).meshes[0]
    assert [material.use_backface_culling for material in built.data.materials] == [False, True]


def test_the_preview_sees_through_an_outline(body, tmp_path):
    outlined(body)
    loaded = species_of_scene()
    (tmp_path / "sheet.png").write_bytes(
        contact_sheet(loaded.compiled, loaded.population, [person("A", skin_colour=(0.6, 0.35, 0.22))])
    )
    pixels = np.array(Image.open(tmp_path / "sheet.png"))
    red, _, blue = decode(pixels[int(0.385 * len(pixels)), int(0.895 * len(pixels))])
    assert red > 0.3
    assert blue < 0.6 * red


def test_a_lining_is_no_outline(body):
    coat = tubes("Coat", body.parent, ["Hips", "Chest"], flat("Wool", (0.2, 0.1, 0.1)), 0.015)
    outlined(coat, -0.01)
    assert not any(material.one_sided for material in species_of_scene().template.materials.values())


@pytest.mark.parametrize("atlas", [False, True])
def test_flat_faces_have_uv_area_for_tangents(scene, atlas):
    toy = make_toy(wardrobe=False)
    toy.body.data.uv_layers.remove(toy.body.data.uv_layers[0])
    loaded = species_of_scene()
    (surface,) = SurfaceBuilder(
        loaded.compiled, atlas=Atlas(loaded.compiled, {}) if atlas else None
    ).surfaces(grown(loaded))
    a, b, c = surface.part.shown_uvs[surface.part.triangles].astype(float).transpose(1, 0, 2)
    stretch = np.abs(np.linalg.det(np.stack([b - a, c - a], axis=1))) / surface.part.triangle_areas
    assert stretch.min() > 0.5 * stretch.max() > 0
