"""The node groups that give a shared mesh one character's shape.

The shape group reads an object that has only vertices: one for each vertex that shows, and after those one
for each material slot, whose place is that material's colour for Solid mode.

Where a part has shaping modifiers, or skin hidden under clothes, that work is done once for everyone, on a
*cut*: an object in no scene, with the shared mesh, those modifiers and the cut group. Characters then share
its faces in memory, where each would otherwise hold a megabyte of its own.
"""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import bpy
from bpy.types import Modifier, NodeSocket, NodeTree, Object

from .node_graph import Graph

HIDDEN = "genetic_hidden"
"""The attribute that tells the cut group which vertices are under clothes."""
SOLID_COLOUR = "genetic_colour"
CUT, POSITIONS, VERTICES, SOLID = "Cut", "Positions", "Vertices", "Solid Colours"
_SHAPE_MARK, _CUT_MARK, _QUICK_MARK = "genetic_shape", "genetic_cut", "genetic_quick_shape"
_VERSION = 1


def shape_group() -> NodeTree:
    return _group(_SHAPE_MARK, _new_shape_group)


def quick_shape_group() -> NodeTree:
    """Return a shape group that plays twice as fast, and whose Solid colours take four times the memory."""
    tree = _group(_QUICK_MARK, lambda: _new_shape_group("Genetic Quick Shape", "FLOAT_COLOR"))
    tree[_SHAPE_MARK] = 0  # It is a shape group, but not the one that `shape_group` gives.
    return tree


def cut_group() -> NodeTree:
    return _group(_CUT_MARK, _new_cut_group)


def _group(mark: str, make: Callable[[], NodeTree]) -> NodeTree:
    found = (tree for tree in bpy.data.node_groups if tree.get(mark) == _VERSION and not tree.library)
    tree = next(found, None) or make()
    tree[mark] = _VERSION
    return tree


def shape_modifier(item: Object) -> Modifier | None:
    found = (one for one in item.modifiers if one.type == "NODES" and _SHAPE_MARK in (one.node_group or ()))
    return next(found, None)


def set_input(modifier: Modifier, name: str, value: Any) -> None:
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if hasattr(modifier, "properties"):  # Blender 5.2 and later.
        getattr(modifier.properties.inputs, identifier).value = value
    else:
        modifier[identifier] = value


def get_input(modifier: Modifier, name: str) -> Any:
    identifier = modifier.node_group.interface.items_tree[name].identifier
    if hasattr(modifier, "properties"):
        return getattr(modifier.properties.inputs, identifier).value
    return modifier.get(identifier)


def _new_shape_group(name: str = "Genetic Shape", colours: str = "BYTE_COLOR") -> NodeTree:
    graph = Graph(name, "GeometryNodeTree")
    mesh = graph.input("Geometry", "NodeSocketGeometry")
    cut = _geometry(graph, graph.input(CUT, "NodeSocketObject", "The shared mesh without what clothes hide"))
    own = _geometry(graph, graph.input(POSITIONS, "NodeSocketObject", "This character's own vertices"))
    count = graph.input(VERTICES, "NodeSocketInt", "How many showed at the last Refresh")
    solid = graph.input(SOLID, "NodeSocketBool", "Give Solid mode this character's colours as an attribute")
    shared = _either(graph, graph("GeometryNodeAttributeDomainSize", cut), mesh, cut)

    def place(index: NodeSocket) -> NodeSocket:
        field = graph("GeometryNodeInputPosition")
        return graph("GeometryNodeSampleIndex", own, field, index, data_type="FLOAT_VECTOR")

    shaped = graph("GeometryNodeSetPosition", shared, None, place(graph("GeometryNodeInputIndex")))
    colour = place(graph.maths("ADD", count, graph("GeometryNodeInputMaterialIndex")))
    store = {"data_type": colours, "domain": "CORNER"}
    painted = graph("GeometryNodeStoreNamedAttribute", shaped, None, SOLID_COLOUR, colour, **store)
    paints = graph("FunctionNodeBooleanMath", solid, graph("GeometryNodeIsViewport"), operation="AND")
    return _finish(graph, shared, count, _either(graph, paints, shaped, painted))


def _new_cut_group() -> NodeTree:
    graph = Graph("Genetic Cut", "GeometryNodeTree")
    shared = graph.input("Geometry", "NodeSocketGeometry")
    marks = _geometry(graph, graph.input(POSITIONS, "NodeSocketObject", "Vertices that say which are hidden"))
    field = graph("GeometryNodeInputNamedAttribute", HIDDEN, data_type="BOOLEAN")
    index = graph("GeometryNodeInputIndex")
    hidden = graph("GeometryNodeSampleIndex", marks, field, index, data_type="BOOLEAN")
    count = graph("GeometryNodeAttributeDomainSize", marks)
    return _finish(graph, shared, count, graph("GeometryNodeDeleteGeometry", shared, hidden))


def _geometry(graph: Graph, item: NodeSocket) -> NodeSocket:
    return graph.node("GeometryNodeObjectInfo", item).outputs["Geometry"]


def _either(graph: Graph, condition: NodeSocket, otherwise: NodeSocket, then: NodeSocket) -> NodeSocket:
    return graph("GeometryNodeSwitch", condition, otherwise, then, input_type="GEOMETRY")


def _finish(graph: Graph, shared: NodeSocket, count: NodeSocket, result: NodeSocket) -> NodeTree:
    """Output `result`, or the shared mesh unchanged if the artist has since added or deleted a vertex."""
    fits = graph.maths("COMPARE", graph("GeometryNodeAttributeDomainSize", shared), count, 0.5)
    return graph.finish("Result", "NodeSocketGeometry", _either(graph, fits, shared, result))
