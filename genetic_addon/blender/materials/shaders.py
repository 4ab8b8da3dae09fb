"""Finds nodes and sockets in a material, by their type and never by their name."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
from bpy.types import Node, NodeSocket

from ...body.bindings import InputBinding
from ...diagnostics import GeneticError
from ...genetics.genes import Colour
from ...wording import suggestion

OURS = "genetic_passes"
"""Marks a node that the add-on put in. Without a spawned character's properties it passes its first input."""
_VIEW_DEPENDENT = {"LIGHT_PATH", "NEW_GEOMETRY", "FRESNEL", "LAYER_WEIGHT"}


def node_tree(material: bpy.types.Material) -> bpy.types.NodeTree | None:
    # From 5.0 every material has nodes, and reading the switch is deprecated.
    return material.node_tree if bpy.app.version >= (5, 0, 0) or material.use_nodes else None


def new_material(name: str) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    return material


def origin(socket: NodeSocket) -> NodeSocket:
    """Return the output that feeds an input, past reroutes and our own nodes, or else the last input."""
    while True:
        link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
        if link is None:
            return socket
        if link.from_node.type != "REROUTE" and OURS not in link.from_node:
            return link.from_socket
        socket = link.from_node.inputs[0]


def upstream(socket: NodeSocket) -> Iterator[Node]:
    """Yield every node that feeds an input, nearest first, with all that is inside groups."""
    pending, seen = [socket], set()
    for current in pending:
        source = origin(current)
        if not source.is_output or source.node in seen:
            continue
        seen.add(source.node)
        yield source.node
        pending.extend(source.node.inputs)
        if inner := getattr(source.node, "node_tree", None):
            pending.extend(put for node in inner.nodes if node.type == "GROUP_OUTPUT" for put in node.inputs)


def surface(material: bpy.types.Material) -> NodeSocket | None:
    tree = node_tree(material)
    output = (tree.get_output_node("CYCLES") or tree.get_output_node("EEVEE")) if tree else None
    return output.inputs[0] if output else None


def main_shader(material: bpy.types.Material) -> Node | None:
    """Return the Principled BSDF, or else the first shader that has a colour. It may lie inside a group."""
    socket = surface(material)
    nodes = list(upstream(socket)) if socket else []
    shaders = [node for node in nodes if node.type == "BSDF_PRINCIPLED"] or [
        node
        for node in nodes
        if node.type != "BSDF_TRANSPARENT"
        and (node.type.startswith("BSDF") or node.type in {"EMISSION", "SUBSURFACE_SCATTERING"})
    ]
    return shaders[0] if shaders else None


def colour_input(shader: Node) -> NodeSocket:
    """Return a shader's colour input. A texture that glows on black is an unlit material's colour."""
    base = next(socket for socket in shader.inputs if socket.type == "RGBA")
    if shader.type == "BSDF_PRINCIPLED" and not (source := origin(base)).is_output:
        glow, strength = named_input(shader, "Emission Color"), named_input(shader, "Emission Strength")
        painted = any(node.type == "TEX_IMAGE" for node in upstream(glow))
        if painted and strength and strength.default_value and not any(source.default_value[:3]):
            return glow
    return base


def alpha_input(material: bpy.types.Material) -> tuple[NodeSocket | None, bool]:
    """Return the input that sets the opacity, and whether it counts the other way, with 1 for clear."""
    for factor, inverted in _transparent_mixes(material):
        if not any(node.type in _VIEW_DEPENDENT for node in upstream(factor)):
            return factor, inverted
    shader = main_shader(material)
    return named_input(shader, "Alpha") if shader else None, False


def hides_back_faces(material: bpy.types.Material) -> bool:
    """Return whether a material culls back faces, by its setting or by nodes that do the same in Cycles."""
    return material.use_backface_culling or any(
        node.type == "NEW_GEOMETRY" and node.outputs["Backfacing"].is_linked
        for factor, _ in _transparent_mixes(material)
        for node in upstream(factor)
    )


def seen_from_front(tree: bpy.types.NodeTree, shader: NodeSocket) -> NodeSocket:
    """Wrap a shader so that in Cycles only the camera sees it, on front faces, and it casts no shadow."""
    kinds = ("NewGeometry", "LightPath", "Math", "BsdfTransparent", "MixShader")
    geometry, path, seen, clear, mix = nodes = [tree.nodes.new(f"ShaderNode{kind}") for kind in kinds]
    for column, node in enumerate(nodes):
        node.location = (200 * column - 500, 700)
    seen.operation = "GREATER_THAN"
    tree.links.new(path.outputs["Is Camera Ray"], seen.inputs[0])
    tree.links.new(geometry.outputs["Backfacing"], seen.inputs[1])
    for source, target in zip((seen.outputs[0], clear.outputs[0], shader), mix.inputs, strict=True):
        tree.links.new(source, target)
    return mix.outputs[0]


def _transparent_mixes(material: bpy.types.Material) -> Iterator[tuple[NodeSocket, bool]]:
    """Yield the factor of each mix with a Transparent BSDF, and whether that is the second shader."""
    socket = surface(material)
    for node in upstream(socket) if socket else ():
        if node.type == "MIX_SHADER":
            first, second = (origin(put).node.type == "BSDF_TRANSPARENT" for put in node.inputs[1:])
            if first != second:
                yield node.inputs[0], second


def images(socket: NodeSocket | None) -> list[Node]:
    """Return the Image Texture nodes that feed an input and have an image."""
    return [node for node in (upstream(socket) if socket else ()) if node.type == "TEX_IMAGE" and node.image]


def named_input(node: Node, name: str) -> NodeSocket | None:
    usable = [socket for socket in node.inputs if socket.enabled]
    found = [s for s in usable if name == s.identifier] or [s for s in usable if name == s.name]
    return found[0] if found else None


def bound_socket(material: bpy.types.Material, binding: InputBinding) -> NodeSocket:
    """Return the socket that a binding sets. For an RGB or a Value node, that is its output."""
    tree = node_tree(material)
    nodes = {node.label: node for node in tree.nodes if node.label} | dict(tree.nodes.items()) if tree else {}
    node = nodes.get(binding.node) if binding.node else main_shader(material)
    where = f"Gene '{binding.gene}' is bound to material '{material.name}'"
    if node is None:
        raise GeneticError(f"{where}, which has no node '{binding.node}'. {suggestion(binding.node, nodes)}")
    socket = node.outputs[0] if node.type in {"RGB", "VALUE"} else named_input(node, binding.input)
    if socket is None or socket.type not in {"RGBA", "VALUE"}:
        names = [put.name for put in node.inputs if put.enabled and put.type in {"RGBA", "VALUE"}]
        raise GeneticError(
            f"{where}, whose node '{node.name}' has no colour or number input '{binding.input}'. "
            f"{suggestion(binding.input, names)}"
        )
    return socket


def socket_value(material: bpy.types.Material | None, binding: InputBinding) -> float | Colour | None:
    """Return what a bound socket is set to in a material; None if it has no such socket."""
    if material is None:
        return None
    try:
        socket = bound_socket(material, binding)
    except GeneticError:
        return None
    value = (socket if socket.is_output else origin(socket)).default_value
    return float(value) if socket.type == "VALUE" else (value[0], value[1], value[2])
