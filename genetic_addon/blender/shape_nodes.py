"""The node group that gives a shared mesh one character's shape.

It reads an object that has only vertices: one for each vertex of the shared mesh, and after those one for
each material slot, whose place is that material's colour for Solid mode.
"""

from __future__ import annotations

from typing import Any

import bpy
from bpy.types import Modifier, NodeSocket, NodeTree, Object

from .graphs import Graph

HIDDEN = "genetic_hidden"
"""On the vertices: under clothes."""
SOLID_COLOUR = "genetic_colour"
POSITIONS, VERTICES, SOLID = "Positions", "Vertices", "Solid Colours"
_MARK = "genetic_shape"
_VERSION = 1


def shape_group() -> NodeTree:
    found = (tree for tree in bpy.data.node_groups if tree.get(_MARK) == _VERSION and not tree.library)
    return next(found, None) or _new_group()


def shape_modifier(item: Object) -> Modifier | None:
    return next((m for m in item.modifiers if m.type == "NODES" and _MARK in (m.node_group or ())), None)


def set_input(modifier: Modifier, name: str, value: Any) -> None:
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if hasattr(modifier, "properties"):  # From 5.2.
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


def get_input(modifier: Modifier, name: str) -> Any:
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier.get(identifier)


def _new_group() -> NodeTree:
    graph = Graph("Genetic Shape", "GeometryNodeTree")
    shared = graph.input("Geometry", "NodeSocketGeometry")
    source = graph.input(POSITIONS, "NodeSocketObject", "This character's own vertices")
    count = graph.input(VERTICES, "NodeSocketInt", "How many the shared mesh had at the last Refresh")
    solid = graph.input(SOLID, "NodeSocketBool", "Give Solid mode this character's colours as an attribute")
    own = graph.node("GeometryNodeObjectInfo", source).outputs["Geometry"]
    index, place = graph("GeometryNodeInputIndex"), graph("GeometryNodeInputPosition")

    def sampled(field: NodeSocket, data_type: str, at: NodeSocket) -> NodeSocket:
        return graph("GeometryNodeSampleIndex", own, field, at, data_type=data_type)

    def either(condition: NodeSocket, otherwise: NodeSocket, then: NodeSocket) -> NodeSocket:
        return graph("GeometryNodeSwitch", condition, otherwise, then, input_type="GEOMETRY")

    shaped = graph("GeometryNodeSetPosition", shared, None, sampled(place, "FLOAT_VECTOR", index))
    hidden = graph("GeometryNodeInputNamedAttribute", HIDDEN, data_type="BOOLEAN")
    dressed = graph("GeometryNodeDeleteGeometry", shaped, sampled(hidden, "BOOLEAN", index))
    swatch = graph.maths("ADD", count, graph("GeometryNodeInputMaterialIndex"))
    colour = sampled(place, "FLOAT_VECTOR", swatch)
    store = {"data_type": "BYTE_COLOR", "domain": "CORNER"}
    painted = graph("GeometryNodeStoreNamedAttribute", dressed, None, SOLID_COLOUR, colour, **store)
    paints = graph("FunctionNodeBooleanMath", solid, graph("GeometryNodeIsViewport"), operation="AND")
    # Once the artist adds or deletes a vertex, the positions no longer fit, and would make a tangle.
    fits = graph.maths("COMPARE", graph("GeometryNodeAttributeDomainSize", shared), count, 0.5)
    result = either(fits, shared, either(paints, dressed, painted))
    tree = graph.finish("Shaped", "NodeSocketGeometry", result)
    tree[_MARK] = _VERSION
    return tree
