"""One mesh and one material for a character."""

import io
import zlib

import bpy
import numpy as np
import pytest
from PIL import Image

from genetic_addon.formats.images.png import Strip, stacked_png
from genetic_addon.math3d.colour import encode
from support.export import exporter_of, imported, paint, person, plain
from support.sdk import farthest, open_in_sdk
from support.toy import make_toy, shader, species_of_scene

PEOPLE = [
    person("Ada", skin_colour=(0.2, 0.1, 0.05), eye_colour=(0.1, 0.4, 0.1)),
    person("Bo", "male", skin_colour=(0.7, 0.45, 0.35), eye_colour=(0.1, 0.1, 0.5), outfit="full"),
]


def ramps(alpha=False):
    """Return an image that is smooth, and the same at opposite edges, so that it can repeat."""
    wave = 140 + 70 * np.cos(np.linspace(0, 2 * np.pi, 64))
    pixels = np.full((64, 64, 4), 255.0)
    pixels[..., 0], pixels[..., 1], pixels[..., 2] = wave[:, None], wave, 90
    pixels[..., 3] = wave[:, None] if alpha else 255
    return pixels.astype(np.uint8)


@pytest.fixture(scope="module")
def loaded():
    bpy.ops.wm.read_homefile(use_empty=True)
    toy = make_toy()
    paint(toy.body.data.materials[0], ramps())
    hair, cloth = (toy.parts[name] for name in ("Hair_crop", "Outfit_short"))
    material = hair.data.materials[0]
    material.node_tree.links.new(
        paint(material, ramps(True)).outputs["Alpha"], shader(material).inputs["Alpha"]
    )
    material = cloth.data.materials[0]
    bumps, normal = paint(material, plain(100, 150, 240)), material.node_tree.nodes.new("ShaderNodeNormalMap")
    material.node_tree.links.new(bumps.outputs["Color"], normal.inputs["Color"])
    material.node_tree.links.new(normal.outputs[0], shader(material).inputs["Normal"])
    paint(material, ramps())
    for uv in cloth.data.uv_layers[0].uv:
        uv.vector = uv.vector * 4 - type(uv.vector)((2.5, 1))
    return species_of_scene()


def samples(opened, texture="baseColorTexture"):
    """Each vertex that the SDK gives as its position, and the pixel that it shows."""
    rows = []
    for mesh in opened.meshes.values():
        for primitive in mesh["primitives"]:
            material = opened.gltf["materials"][primitive["material"]]
            values = material | material["pbrMetallicRoughness"]
            points, uvs = (opened.array(primitive["attributes"][name]) for name in ("POSITION", "TEXCOORD_0"))
            if texture in values:
                pixels = np.array(Image.open(io.BytesIO(opened.image(values[texture]))).convert("RGBA"))
                column, row = (np.floor(uvs * pixels.shape[1::-1]).astype(int) % pixels.shape[1::-1]).T
                shown = pixels[row, column]
            elif texture == "baseColorTexture":
                shown = np.tile([*encode(np.array(values["baseColorFactor"][:3])), 255], (len(uvs), 1))
            else:
                shown = np.tile([128, 128, 255, 255], (len(uvs), 1))
            rows.append(np.column_stack([points, shown]))
    return np.concatenate(rows)


def test_one_mesh_and_material_show_what_the_parts_did(loaded, tmp_path):
    plain_press = exporter_of(loaded, PEOPLE, tmp_path / "plain")
    exporter = exporter_of(loaded, PEOPLE, tmp_path / "atlas", atlas=True)
    assert not set(exporter.shared) & set(plain_press.shared)
    for name in exporter.files:
        apart, joined = (open_in_sdk(tmp_path / folder / name) for folder in ("plain", "atlas"))
        assert list(joined.meshes) == ["Body"] and len(joined.gltf["materials"]) == 1
        for texture in ("baseColorTexture", "normalTexture"):
            wanted, found = samples(apart, texture), samples(joined, texture)
            same_place = np.abs(found[:, None, :3] - wanted[:, :3]).max(axis=2) < 1e-5
            misses = np.abs(found[:, None, 3:] - wanted[:, 3:]).max(axis=2)
            assert np.where(same_place, misses, np.inf).min(axis=1).max() <= 10
        assert samples(joined)[:, 6].min() < 250, "hair has lost its alpha"
        turns = {"UpperArm.L": np.array([[0.0, 0, 1], [0, 1, 0], [-1, 0, 0]])}
        posed = [
            np.concatenate([*o.vertices(o.worlds(turns), {"Smile": 1}).values()]) for o in (apart, joined)
        ]
        assert joined.key_names("Body") == ["Smile"] and farthest(*posed) < 1e-5


def test_ufbx_takes_the_atlas_for_colour_and_alpha_and_not_for_glass(loaded, tmp_path):
    exporter = exporter_of(loaded, PEOPLE[:1], tmp_path, atlas=True)
    (material,) = imported(tmp_path / exporter.files[0])["Body"].data.materials
    inputs = shader(material).inputs
    assert inputs["Base Color"].links[0].from_node.image.colorspace_settings.name == "sRGB"
    assert inputs["Alpha"].is_linked and not inputs["Transmission Weight"].is_linked


def test_those_who_look_alike_share_an_image(loaded):
    twins = [person(name, leg_length=length) for name, length in (("Ada", -1.0), ("Eva", 1.0))]
    assert sum("atlas" in path for path in exporter_of(loaded, [*twins, PEOPLE[1]], atlas=True).shared) == 2


@pytest.mark.parametrize("channels", [3, 4])
def test_strips_stack_into_a_png_with_a_true_checksum(channels):
    pixels = np.random.default_rng(1).integers(0, 256, (300, 200, channels), np.uint8)
    data = stacked_png([Strip.of(rows) for rows in np.split(pixels, [7, 180])])
    np.testing.assert_array_equal(np.array(Image.open(io.BytesIO(data)))[::-1], pixels)
    stream = b"".join(chunk[:-8] for chunk in data.split(b"IEND")[0].split(b"IDAT")[1:])
    assert len(zlib.decompress(stream)) == 300 * (1 + 200 * channels)
