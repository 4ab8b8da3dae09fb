"""Exporting characters of a loaded species, for tests that choose their genes."""

import io
from itertools import pairwise

import bpy
import numpy as np
import pytest
from PIL import Image

from genetic_addon.body.develop.character import develop
from genetic_addon.formats.fbx.writer import FbxWriter
from genetic_addon.formats.images.textures import TextureLibrary
from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import Individual
from genetic_addon.jobs.export.exporter import make_exporter
from genetic_addon.jobs.takes.pipeline import Takes
from genetic_addon.math3d.colour import srgb_to_linear
from support.toy import shader


def grown(loaded, sex="", age=30, **genes):
    """With no sex given, no sex shows."""
    return develop(loaded.compiled, genes, sex, age)


def written(loaded, character, folder, name="character.fbx"):
    (folder / "textures").mkdir(parents=True, exist_ok=True)
    textures = TextureLibrary(lambda path, data: (folder / path).write_bytes(data))
    finishes = {material: textures.finish(look) for material, look in character.looks.items()}
    (folder / name).write_bytes(FbxWriter(loaded.compiled).encode(character, finishes))
    return folder / name


def shown(loaded, character, part):
    """The vertices of a part that no mask hides."""
    return character.shapes[part][loaded.template.parts[part].shown(character.masks[part])]


def person(name, sex="female", age=30, **genes):
    return Individual(name, name, sex, age, genes=genes)


def exporter_of(loaded, people, folder=None, takes=None, **settings):
    """An exporter, with all its files written if there is a folder."""
    exporter = make_exporter(loaded, takes or Takes(), Recipe(**settings), people)
    for path, data in files_of(exporter).items() if folder else ():
        (folder / path).parent.mkdir(parents=True, exist_ok=True)
        (folder / path).write_bytes(data)
    return exporter


def files_of(exporter):
    own = {path: bytes(exporter.character(index).data) for index, path in enumerate(exporter.files)}
    return own | {path: exporter.shared_file(path) for path in exporter.shared}


def imported(path, importer="ufbx"):
    """The objects, by name, of an empty file into which Blender has read this one."""
    if importer == "ufbx" and bpy.app.version < (4, 5):
        pytest.skip("the ufbx importer came with Blender 4.5")
    bpy.ops.wm.read_homefile(use_empty=True)
    (bpy.ops.wm.fbx_import if importer == "ufbx" else bpy.ops.import_scene.fbx)(filepath=str(path))
    bpy.context.view_layer.update()
    return dict(bpy.data.objects.items())


def paint(material, pixels, path=None):
    """Give a material a texture of (rows, columns, 4) bytes: packed, or in a file."""
    image = bpy.data.images.new("painted", pixels.shape[1], pixels.shape[0], alpha=True)
    image.pixels = (pixels / 255).ravel().tolist()
    if path:
        image.filepath_raw, image.file_format = str(path), "PNG"
        image.save()
        image = bpy.data.images.load(str(path))
    else:
        image.pack()
    node = material.node_tree.nodes.new("ShaderNodeTexImage")
    node.image = image
    material.node_tree.links.new(node.outputs["Color"], shader(material).inputs["Base Color"])
    return node


def through_a_group(material, colour):
    """Shade a material by a node group that takes its colour as an input."""
    tree = material.node_tree
    inner = bpy.data.node_groups.new("Shader", "ShaderNodeTree")
    inner.interface.new_socket("Tone", in_out="INPUT", socket_type="NodeSocketColor")
    inner.interface.new_socket("Shader", in_out="OUTPUT", socket_type="NodeSocketShader")
    nodes = [
        inner.nodes.new(kind) for kind in ("NodeGroupInput", "ShaderNodeBsdfPrincipled", "NodeGroupOutput")
    ]
    for source, target in pairwise(nodes):
        inner.links.new(source.outputs[0], target.inputs[0])
    group = tree.nodes.new("ShaderNodeGroup")
    group.node_tree = inner
    group.inputs[0].default_value = (*colour, 1)
    tree.links.new(group.outputs[0], tree.get_output_node("ALL").inputs[0])


def plain(*colour):
    return np.tile(np.array([*colour, 255], np.uint8), (8, 8, 1))


def engine_colour(opened, material):
    """(rows, columns, 3): the base colour that the SDK gives an engine."""
    values = opened.material(material)["pbrMetallicRoughness"]
    factor = np.array(values.get("baseColorFactor", (1, 1, 1))[:3])
    if "baseColorTexture" not in values:
        return factor[None, None]
    pixels = np.array(Image.open(io.BytesIO(opened.image(values["baseColorTexture"]))).convert("RGB"))
    return factor * srgb_to_linear(pixels[::-1] / 255)
