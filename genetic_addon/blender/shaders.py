"""Finding the way through a material's nodes, by type and never by name."""

from __future__ import annotations

from collections.abc import Iterator

import bpy
from bpy.types import Node, NodeSocket

from ..body.bindings import InputBinding
from ..errors import GeneticError, suggestion
from ..genetics.genes import Colour

OURS = "genetic_passes"
"""Marks a node that the add-on put in. Without a spawned character's properties it passes its first input."""


def node_tree(material: bpy.types.Material) -> bpy.types.NodeTree | None:
    # From 5.0 every material has nodes, and reading the switch is deprecated.
    return material.node_tree if bpy.app.version >= (5, 0, 0) or material.use_nodes else None


def new_material(name: str) -> bpy.types.Material:
    material = bpy.data.materials.new(name)
    if material.node_tree is None:
        material.use_nodes = True
    return material


def origin(socket: NodeSocket) -> NodeSocket:
    """The output that feeds an input, past reroutes and our own nodes; if none does, the last input."""
    while True:
        link = next((link for link in socket.links if link.is_valid and not link.is_muted), None)
        if link is None:
            return socket
        if link.from_node.type != "REROUTE" and OURS not in link.from_node:
            return link.from_socket
        socket = link.from_node.inputs[0]


def upstream(socket: NodeSocket) -> Iterator[Node]:
    """Every node that feeds an input, nearest first, with all that is inside groups."""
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
    """The Principled BSDF, or else the first shader that has a colour. It may lie inside a group."""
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
    return next(socket for socket in shader.inputs if socket.type == "RGBA")


def named_input(node: Node, name: str) -> NodeSocket | None:
    usable = [socket for socket in node.inputs if socket.enabled]
    return next((s for s in usable if name == s.identifier), None) or next(
        (s for s in usable if name == s.name), None
    )


def bound_socket(material: bpy.types.Material, binding: InputBinding) -> NodeSocket:
    """The socket that a binding sets. For an RGB or a Value node, that is its output."""
    tree = node_tree(material)
    nodes = (
        {**{node.label: node for node in tree.nodes if node.label}, **dict(tree.nodes.items())}
        if tree
        else {}
    )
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
    """What a bound socket is set to in a material; None if it has no such socket."""
    try:
        socket = bound_socket(material, binding) if material else None
    except GeneticError:
        return None
    if socket is None:
        return None
    value = (socket if socket.is_output else origin(socket)).default_value
    return float(value) if socket.type == "VALUE" else (value[0], value[1], value[2])
