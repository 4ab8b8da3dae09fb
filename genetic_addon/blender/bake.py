"""What a material's nodes compute, as a picture. Cycles does the work, on a square that fills UV space."""

from __future__ import annotations

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Material, NodeSocket

from ..arrays import Floats
from . import bulk, shaders
from .scratch import quiet, scratch_scene

_PROCEDURAL_SIZE = 512
_LARGEST = 2048


def bake_size(socket: NodeSocket) -> tuple[int, int]:
    """Columns and rows enough for what feeds an input; (1, 1) for a flat colour."""
    textures = [node for node in shaders.upstream(socket) if node.type.startswith("TEX_")]
    sizes = [tuple(node.image.size) for node in textures if getattr(node, "image", None)]
    columns, rows = max(sizes, default=(_PROCEDURAL_SIZE,) * 2 if textures else (1, 1))
    return min(max(columns, 1), _LARGEST), min(max(rows, 1), _LARGEST)


def bake(material: Material, pick: Callable[[Material], NodeSocket], size: tuple[int, int]) -> Floats:
    """(rows, columns, 3): the input that `pick` finds in a copy of the material, which it may also alter."""
    with scratch_scene() as scene:
        copy = material.copy()
        _own_groups(copy.node_tree)
        _emit(copy, pick(copy))
        image = bpy.data.images.new("Genetic bake", *size, float_buffer=True)
        target = copy.node_tree.nodes.new("ShaderNodeTexImage")
        target.image, target.select = image, True
        copy.node_tree.nodes.active = target
        square = bpy.data.objects.new("Genetic bake", _square(copy))
        scene.collection.objects.link(square)
        scene.render.engine = "CYCLES"  # type: ignore[assignment]
        scene.cycles.samples, scene.cycles.device, scene.cycles.use_denoising = 1, "CPU", False
        layer = scene.view_layers[0]
        layer.objects.active = square
        square.select_set(True, view_layer=layer)
        with (
            quiet(),
            bpy.context.temp_override(active_object=square, object=square, selected_objects=[square]),
        ):
            bpy.ops.object.bake(type="EMIT", margin=0)
        pixels = np.empty((size[1], size[0], 4), np.float32)
        image.pixels.foreach_get(pixels.ravel())
        return pixels[..., :3]


def _own_groups(tree: bpy.types.NodeTree) -> None:
    """Groups are shared with the artist's material, and `_emit` may rewire them."""
    for node in tree.nodes:
        if node.type == "GROUP" and node.node_tree:
            node.node_tree = node.node_tree.copy()
            _own_groups(node.node_tree)


def _emit(material: Material, socket: NodeSocket) -> None:
    """Make the material glow with the value of one input, and nothing else."""
    tree = socket.id_data
    glow = tree.nodes.new("ShaderNodeEmission")
    if socket.is_linked:
        tree.links.new(socket.links[0].from_socket, glow.inputs[0])
    else:
        glow.inputs[0].default_value = socket.default_value
    output = glow.outputs[0]
    groups = [node for node in shaders.upstream(shaders.surface(material)) if node.type == "GROUP"]
    while tree != material.node_tree:
        tree.interface.new_socket("Genetic bake", in_out="OUTPUT", socket_type="NodeSocketShader")
        for node in tree.nodes:
            if node.type == "GROUP_OUTPUT":
                tree.links.new(output, node.inputs["Genetic bake"])
        group = next(node for node in groups if node.node_tree == tree)
        tree, output = group.id_data, group.outputs["Genetic bake"]
    tree.links.new(output, shaders.surface(material))


def _square(material: Material) -> bpy.types.Mesh:
    corners = np.array([(0, 0), (1, 0), (1, 1), (0, 1)], np.float32)
    mesh = bulk.new_mesh("Genetic bake", np.pad(corners, ((0, 0), (0, 1))), np.arange(4), np.array([4]))
    mesh.materials.append(material)
    nodes = list(shaders.upstream(shaders.surface(material)))
    for name in {"UVMap"} | {getattr(node, "uv_map", "") or "UVMap" for node in nodes}:
        bulk.write(mesh.uv_layers.new(name=name).uv, "vector", corners)
    # Vertex colours are exported as they are, so here they must count for nothing.
    for name in {node.layer_name or "Color" for node in nodes if node.type == "VERTEX_COLOR"}:
        bulk.write(mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT").data, "color", np.ones((4, 4)))
        mesh.color_attributes.default_color_name = name
    return mesh
