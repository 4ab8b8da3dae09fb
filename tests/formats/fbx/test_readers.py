"""Written files, as Autodesk's SDK and Blender's importers read them."""

import io
import shutil
from dataclasses import replace

import bpy
import numpy as np
import pytest
from PIL import Image

from genetic_addon.body.appearance.materials import Look
from genetic_addon.body.bindings import TintBinding
from genetic_addon.formats.fbx.rig import euler_degrees
from genetic_addon.formats.fbx.writer import FbxWriter
from genetic_addon.formats.images.textures import PALETTE, TONES, TextureLibrary
from genetic_addon.math3d.colour import srgb_to_linear
from support.export import engine_colour, grown, imported, paint, plain, shown, through_a_group, written
from support.sdk import farthest, open_in_sdk, rotation_matrix
from support.toy import BONES, evaluated, make_toy, shader, species_of_scene


def test_a_character_arrives_upright_in_true_scale_with_no_turned_or_scaled_node(scene, tmp_path):
    make_toy()
    loaded = species_of_scene()
    character = grown(loaded, "male", leg_length=0.7, height=0.5, outfit="full")
    opened = open_in_sdk(written(loaded, character, tmp_path))
    assert sorted(opened.bones) == sorted(BONES)
    for name, node in opened.nodes.items():
        np.testing.assert_allclose(node["scale"], 1, atol=1e-5)
        if name == "Root" or name not in BONES:
            np.testing.assert_allclose(rotation_matrix(node["rotation"]), np.eye(3), atol=1e-6)
    vertices, worlds = opened.vertices(), opened.worlds()
    assert vertices.keys() == character.shapes.keys()
    for name, points in vertices.items():
        assert farthest(points, shown(loaded, character, name)) < 1e-5
    np.testing.assert_allclose(
        [worlds[name][:3, 3] for name in character.skeleton.names], character.skeleton.heads, atol=1e-5
    )


def test_the_scenes_unit_scale_gives_the_real_height(scene, tmp_path):
    make_toy(wardrobe=False)
    scene.unit_settings.scale_length = 0.5
    loaded = species_of_scene()
    assert open_in_sdk(written(loaded, grown(loaded), tmp_path)).vertices()["Body"][
        :, 2
    ].max() == pytest.approx(0.86, abs=0.002)


def test_only_keys_that_are_not_genes_become_blend_shapes(scene, tmp_path):
    body = make_toy(wardrobe=False).body
    loaded = species_of_scene()
    character = grown(loaded, nose_length=0.5)
    opened = open_in_sdk(written(loaded, character, tmp_path))
    assert opened.key_names("Body") == ["Smile"]
    keys = body.data.shape_keys.key_blocks
    keys["Smile"].value, keys["nose-length-incr"].value = 1, 0.5
    assert (
        farthest(
            opened.vertices(keys={"Smile": 1})["Body"], evaluated(body) + np.array([0, 0, character.lift])
        )
        < 1e-5
    )


@pytest.mark.parametrize("importer", ["python", "ufbx"])
def test_blender_imports_rig_skin_uvs_normals_and_keys(scene, tmp_path, importer):
    make_toy().body.data.set_sharp_from_angle(angle=1.0)
    loaded = species_of_scene(
        {
            "bindings": [
                {"kind": "parts", "gene": "outfit", "option": "short", "parts": ["Outfit_short"], "masks": []}
            ],
            "species": {"unworn": ["Outfit_full"]},
        }
    )
    loaded.template.parts["Body"].masks.clear()
    character = grown(loaded)
    path = written(loaded, character, tmp_path)
    imported(path, importer)
    (rig,) = [item for item in bpy.data.objects if item.type == "ARMATURE"]
    body, part = bpy.data.objects["Body"], loaded.template.parts["Body"]
    assert sorted(rig.data.bones.keys()) == sorted(BONES) and body.modifiers[0].object == rig
    assert body.data.shape_keys.key_blocks.keys()[1:] == ["Smile"]
    np.testing.assert_allclose(evaluated(body), character.shapes["Body"], atol=1e-5)
    np.testing.assert_allclose(
        [uv.vector[:] for uv in body.data.uv_layers["UVMap"].uv], part.uvs["UVMap"], atol=1e-6
    )
    turn = body.matrix_world.to_quaternion()
    np.testing.assert_allclose(
        [(turn @ normal.vector)[:] for normal in body.data.corner_normals], part.normals, atol=0.01
    )


def test_a_mesh_named_as_a_bone_is_told_apart(scene, tmp_path):
    make_toy(wardrobe=False).body.name = "Head"
    loaded = species_of_scene()
    assert list(open_in_sdk(written(loaded, grown(loaded), tmp_path)).meshes) == ["Head_Mesh"]


def test_euler_angles_are_exact_where_the_axes_line_up():
    from mathutils import Euler

    for angles in ((0.3, np.pi / 2, -1.1), (2.0, -np.pi / 2, 0.4), (0.1, 0.2, 3.0)):
        matrix = np.array(Euler(angles).to_matrix())
        np.testing.assert_allclose(Euler(np.radians(euler_degrees(matrix))).to_matrix(), matrix, atol=1e-6)


@pytest.mark.parametrize("wiring", ["flat", "texture", "mix", "group", "texture through a mix"])
def test_each_characters_colour_reaches_the_engine(scene, tmp_path, wiring):
    material = make_toy(wardrobe=False).body.data.materials[0]
    tree, base = material.node_tree, shader(material).inputs["Base Color"]
    shader(material).name = "Principled in another language"
    texture = paint(material, plain(230, 180, 150)) if "texture" in wiring else None
    if "mix" in wiring:
        mix = tree.nodes.new("ShaderNodeMixRGB")
        mix.inputs[1].default_value, mix.inputs[2].default_value = (0.8, 0.5, 0.3, 1), (0.4, 0.2, 0.1, 1)
        tree.links.new(mix.outputs[0], base)
        if texture:
            tree.links.new(texture.outputs[0], mix.inputs[1])
    elif wiring == "group":
        through_a_group(material, (0.6, 0.35, 0.2))
    loaded = species_of_scene()
    if wiring in ("mix", "group"):
        assert loaded.template.materials["Skin"].colour == pytest.approx((0.6, 0.35, 0.2), abs=1e-3)
    names = set()
    for colour in ((0.2, 0.1, 0.05), (0.7, 0.45, 0.35)):
        opened = open_in_sdk(written(loaded, grown(loaded, skin_colour=colour), tmp_path))
        np.testing.assert_allclose(engine_colour(opened, "Skin").mean(axis=(0, 1)), colour, atol=0.008)
        names.add(opened.material("Skin")["name"])
    assert len(names) == 2 or "texture" in wiring, "an engine would reuse the first material"


def test_any_number_or_colour_input_can_be_a_gene(scene, tmp_path):
    material = make_toy(wardrobe=False).body.data.materials[0]
    mix = material.node_tree.nodes.new("ShaderNodeMixRGB")
    mix.label = "Tan"
    mix.inputs[1].default_value, mix.inputs[2].default_value = (0.8, 0.6, 0.4, 1), (0.2, 0.1, 0.0, 1)
    material.node_tree.links.new(mix.outputs[0], shader(material).inputs["Base Color"])
    recipe = {
        "species": {"without": ["skin_colour"]},
        "genes": {"tan": {"range": [0, 1]}, "glow": {"kind": "colour", "default": "#000000"}},
        "bindings": [
            {"kind": "input", "gene": "tan", "material": "Skin", "node": "Tan", "input": "Fac"},
            {
                "kind": "input",
                "gene": "tan",
                "material": "Skin",
                "input": "Roughness",
                "curve": [[0, 0.2], [1, 0.6]],
            },
            {"kind": "input", "gene": "glow", "material": "Skin", "input": "Emission Color"},
        ],
    }
    loaded = species_of_scene(recipe)
    path = written(loaded, grown(loaded, tan=0.25, glow=(0.1, 0.2, 0.3)), tmp_path)
    opened = open_in_sdk(path)
    np.testing.assert_allclose(engine_colour(opened, "Skin")[0, 0], (0.65, 0.475, 0.3), atol=2e-3)
    np.testing.assert_allclose(opened.material("Skin")["emissiveFactor"], (0.1, 0.2, 0.3), atol=1e-6)
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.import_scene.fbx(filepath=str(path))
    assert shader(bpy.data.materials[0]).inputs["Roughness"].default_value == pytest.approx(0.3, abs=1e-5)


def test_only_the_iris_of_a_painted_eye_changes(scene, tmp_path):
    eyes = make_toy().parts["Eyes"]
    eyes.data.materials[0].name = "Eye"
    pixels = plain(235, 230, 225)
    pixels[:, :4, :3] = (90, 50, 20)
    paint(eyes.data.materials[0], pixels)
    loaded = species_of_scene()
    colours = engine_colour(
        open_in_sdk(written(loaded, grown(loaded, eye_colour=(0.05, 0.2, 0.5)), tmp_path)), "Eye"
    )
    np.testing.assert_allclose(colours[0, 0], (0.05, 0.2, 0.5), atol=0.01)
    np.testing.assert_allclose(colours[0, 7], srgb_to_linear(pixels[0, 7, :3] / 255), atol=0.01)


def test_tinted_textures_are_a_bounded_palette_that_stays_near_each_colour(scene):
    paint(make_toy(wardrobe=False).body.data.materials[0], plain(230, 180, 150))
    loaded, images = species_of_scene(), {}
    look, textures = grown(loaded).looks["Skin"], TextureLibrary(images.__setitem__)
    natural = np.array(loaded.species.genes["skin_colour"].palette)
    for place in np.random.default_rng(1).uniform(0, len(natural) - 1, 300):
        colour = tuple(np.interp(place, range(len(natural)), channel) for channel in natural.T)
        finish = textures.finish(Look(look.material, ((look.tints[0][0], colour),)))
        pixel = srgb_to_linear(np.array(Image.open(io.BytesIO(images[finish.texture])))[0, 0] / 255)
        np.testing.assert_allclose(np.cbrt(pixel), np.cbrt(colour), atol=0.06)
    for colour in np.random.default_rng(1).uniform(0, 1, (300, 3)):
        textures.finish(Look(look.material, ((look.tints[0][0], tuple(colour)),)))
    assert len(images) == TONES
    images.clear()
    cloth = replace(look.material, name="Cloth", regions={})
    dye = TintBinding("dye", "Cloth", look.tints[0][0].reference)
    for colour in np.random.default_rng(1).uniform(0, 1, (300, 3)):
        textures.finish(Look(cloth, ((dye, tuple(colour)),)))
    assert len(images) == PALETTE


def test_textures_resolve_after_the_folder_moves_and_a_missing_one_is_named(scene, tmp_path):
    toy = make_toy()
    for part, name in (("Outfit_short", "cloth.png"), ("Hair_crop", "lost.png")):
        paint(toy.parts[part].data.materials[0], plain(20, 90, 200), tmp_path / name)
    (tmp_path / "lost.png").unlink()
    loaded = species_of_scene()
    assert [note.subject for note in loaded.notes if "lost.png" in note.reason] == ["Hair"]
    written(loaded, grown(loaded), tmp_path / "first")
    shutil.move(tmp_path / "first", tmp_path / "second")
    opened = open_in_sdk(tmp_path / "second/character.fbx")
    texture = opened.material("Cloth_short")["pbrMetallicRoughness"]["baseColorTexture"]
    assert opened.image(texture) == (tmp_path / "cloth.png").read_bytes()


def test_characters_whose_textures_have_names_of_other_lengths_each_get_their_own(scene):
    paint(make_toy().body.data.materials[0], plain(230, 180, 150))
    loaded = species_of_scene()
    character, library, writer = grown(loaded), TextureLibrary(), FbxWriter(loaded.compiled)
    finishes = {name: library.finish(look) for name, look in character.looks.items()}
    for path in ("textures/Skin.01.png", "textures/skin as it was painted.png", "textures/é.png"):
        own = finishes | {"Skin": replace(finishes["Skin"], texture=path)}
        assert writer.encode(character, own) == FbxWriter(loaded.compiled).encode(character, own)
        assert path.encode() in writer.encode(character, own)
