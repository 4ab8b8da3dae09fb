"""Bakes what a material's nodes compute into a picture, with Cycles, on faces laid flat in UV space."""

from __future__ import annotations

from collections.abc import Callable

import bpy
import numpy as np
from bpy.types import Material, NodeSocket, Scene

from ...body.appearance.materials import UvLayout
from ...math3d.arrays import Floats
from .. import bulk
from ..scratch import quiet, scratch_scene
from . import shaders
from .texture_space import coordinates

_PROCEDURAL_SIZE = 512
_LARGEST = 2048
"""The most pixels along a side, for each unit of UV space."""
_LONGEST, _MOST_PIXELS = 8192, 4096**2
_MARGIN = 8
_TARGET = "Genetic bake"


def bake_size(socket: NodeSocket, layout: UvLayout) -> tuple[int, int]:
    """Return enough columns and rows for what feeds an input, or (1, 1) for a flat colour."""
    if not any(node.type.startswith("TEX_") for node in shaders.upstream(socket)):
        return 1, 1
    spans = np.linalg.norm(np.linalg.pinv(layout.matrix[:, :2]), axis=0)
    sizes = []
    for node in shaders.images(socket):
        read = coordinates(node)
        repeats = np.linalg.norm(read.matrix[:, :2], axis=0) if read else 1
        sizes.append(np.array(node.image.size) * repeats * spans)
    size = np.max(sizes, axis=0) if sizes else _PROCEDURAL_SIZE * spans
    # Where islands are moved from one map to another, their edges need pixels of their own.
    size = np.maximum(size, _PROCEDURAL_SIZE if layout.triangles else 2)
    size = np.minimum(size, np.clip(_LARGEST * spans, _LARGEST, _LONGEST))
    columns, rows = np.round(size * min(np.sqrt(_MOST_PIXELS / size.prod()), 1)).astype(int).tolist()
    return columns, rows


def bake(
    material: Material, pick: Callable[[Material], NodeSocket], size: tuple[int, int], layout: UvLayout
) -> Floats:
    """Bake to (rows, columns, 3) the input that `pick` finds, and may alter, in a copy of the material."""
    with scratch_scene() as scene:
        copy = material.copy()
        _own_groups(copy.node_tree)
        socket = pick(copy)
        for node in shaders.images(socket):
            _keep_alpha_in_use(node)
        _emit(copy, socket)
        return _baked(scene, copy, "EMIT", size, layout if size != (1, 1) else UvLayout())


def bake_normals(material: Material, size: tuple[int, int], layout: UvLayout) -> Floats:
    """Bake a (rows, columns, 3) normal map for the tangents of the layout."""
    with scratch_scene() as scene:
        return _baked(scene, material.copy(), "NORMAL", size, layout)


def _baked(scene: Scene, copy: Material, kind: str, size: tuple[int, int], layout: UvLayout) -> Floats:
    image = bpy.data.images.new(_TARGET, *size, float_buffer=True, is_data=kind == "NORMAL")
    target = copy.node_tree.nodes.new("ShaderNodeTexImage")
    target.image, target.select = image, True
    copy.node_tree.nodes.active = target
    flat = bpy.data.objects.new(_TARGET, _flat_mesh(copy, size, layout))
    scene.collection.objects.link(flat)
    scene.render.engine = "CYCLES"
    scene.cycles.samples, scene.cycles.device, scene.cycles.use_denoising = 1, "CPU", False
    layer = scene.view_layers[0]
    layer.objects.active = flat
    flat.select_set(True, view_layer=layer)
    with quiet(), bpy.context.temp_override(active_object=flat, object=flat, selected_objects=[flat]):
        margin = _MARGIN if layout.triangles else 0
        bpy.ops.object.bake(type=kind, margin=margin, margin_type="EXTEND", uv_layer=_TARGET)
    pixels = np.empty((size[1], size[0], 4), np.float32)
    image.pixels.foreach_get(pixels.ravel())
    return pixels[..., :3]


def _own_groups(tree: bpy.types.NodeTree) -> None:
    """Copy the tree's node groups, which the artist's material shares and `_emit` may rewire."""
    for node in tree.nodes:
        if node.type == "GROUP" and node.node_tree:
            node.node_tree = node.node_tree.copy()
            _own_groups(node.node_tree)


def _keep_alpha_in_use(node: bpy.types.Node) -> None:
    """Keep an image's alpha linked, or Cycles multiplies its colour by it, which would darken hair."""
    tree, (colour, alpha) = node.id_data, node.outputs
    if alpha.is_linked:
        targets, both = [link.to_socket for link in colour.links], tree.nodes.new("ShaderNodeVectorMath")
        both.operation, both.inputs[1].default_value = "MULTIPLY_ADD", (1e-9,) * 3
        tree.links.new(alpha, both.inputs[0])
        tree.links.new(colour, both.inputs[2])
        for target in targets:
            tree.links.new(both.outputs[0], target)


def _emit(material: Material, socket: NodeSocket) -> None:
    """Make the material glow with the value of one input, and nothing else."""
    tree = socket.id_data
    glow = tree.nodes.new("ShaderNodeEmission")
    if socket.is_linked:
        tree.links.new(socket.links[0].from_socket, glow.inputs[0])
    else:
        value = socket.default_value
        glow.inputs[0].default_value = (value, value, value, 1.0) if socket.type == "VALUE" else value
    output = glow.outputs[0]
    groups = [node for node in shaders.upstream(shaders.surface(material)) if node.type == "GROUP"]
    while tree != material.node_tree:
        tree.interface.new_socket(_TARGET, in_out="OUTPUT", socket_type="NodeSocketShader")
        for node in tree.nodes:
            if node.type == "GROUP_OUTPUT":
                tree.links.new(output, node.inputs[_TARGET])
        group = next(node for node in groups if node.node_tree == tree)
        tree, output = group.id_data, group.outputs[_TARGET]
    tree.links.new(output, shaders.surface(material))


def _flat_mesh(material: Material, size: tuple[int, int], layout: UvLayout) -> bpy.types.Mesh:
    """Return a mesh whose faces lie where the layout puts them, with the UVs that the nodes read there."""
    nodes = list(shaders.upstream(shaders.surface(material)))
    if maps := layout.triangles:
        faces = layout.placed(maps[layout.uv_map])
        # A face that is smaller than a pixel would colour none.
        small = (np.ptp(faces, axis=1) * size < 1).any(axis=1)
        faces[small] += np.array([(-1, -1), (2, -1), (-1, 2)]) / size
    else:
        faces = np.array([[(0, 0), (1, 0), (1, 1), (0, 1)]], np.float32)
        own = (faces - layout.matrix[:, 2]) @ np.linalg.pinv(layout.matrix[:, :2]).T
        named = [read.uv_map for node in nodes if node.type == "TEX_IMAGE" and (read := coordinates(node))]
        maps = dict.fromkeys(["", *named, *(getattr(node, "uv_map", "") for node in nodes)], own)
    corners = faces.reshape(-1, 2)
    sizes = np.full(len(faces), faces.shape[1])
    mesh = bulk.new_mesh(_TARGET, np.pad(corners, ((0, 0), (0, 1))), np.arange(len(corners)), sizes)
    mesh.materials.append(material)
    for name, uvs in {"": maps[""], _TARGET: corners, **maps}.items():
        if layer := mesh.uv_layers.new(name=name or "Genetic render"):  # A mesh holds only eight.
            bulk.write(layer.uv, "vector", uvs.reshape(-1, 2))
    mesh.uv_layers.active = mesh.uv_layers[_TARGET]  # A baked normal map is for this one's tangents.
    # Vertex colours are exported as they are, so here they must count for nothing.
    painted = {node.layer_name or "Color" for node in nodes if node.type == "VERTEX_COLOR"}
    painted |= {n.attribute_name for n in nodes if n.type == "ATTRIBUTE" and n.attribute_type == "GEOMETRY"}
    for name in sorted(painted - maps.keys()):
        white = np.ones((len(corners), 4))
        bulk.write(mesh.color_attributes.new(name, "FLOAT_COLOR", "POINT").data, "color", white)
        mesh.color_attributes.default_color_name = name
    return mesh
