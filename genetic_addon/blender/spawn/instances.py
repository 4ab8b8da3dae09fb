"""Builds a crowd of instances: one vertex for each, and a node group that stands a body on it.

Blender deforms each body once a frame, however many instances show it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import bpy
import numpy as np
from bpy.types import Collection, NodeTree, Object

from ...math3d.arrays import Floats, Ints
from .. import bulk
from . import character_objects
from .character_objects import CharacterObject
from .node_graph import Graph
from .shape_nodes import get_input, set_input

_BODY, _HEADING, _SIZE = "body", "turn", "size"
_BODIES, _SHARE = "Bodies", "Viewport Share"


def sort_bodies(collection: Collection, characters: Sequence[CharacterObject]) -> None:
    """Move each character of the collection into one of its own, in the order that the nodes count them."""
    for number, (character, parts) in enumerate(character_objects.children_of(characters).items()):
        own = bpy.data.collections.new(f"Body {number:03} {character.rig.name}")
        collection.children.link(own)
        for item in (character.rig, *parts):
            own.objects.link(item)
            collection.objects.unlink(item)
        character.rig.hide_viewport = True  # Or every instance would draw its bones.


def add_instances(
    collection: Collection,
    bodies: Collection,
    *,
    places: Floats,
    headings: Floats,
    sizes: Floats,
    picks: Ints,
    colours: Mapping[str, Floats],
    shown: float,
) -> Object:
    """Add the crowd's object. `places` and `colours` are (instances, 3); `shown` is the viewport's share."""
    mesh = bpy.data.meshes.new(collection.name)
    mesh.vertices.add(len(places))
    bulk.write(mesh.vertices, "co", places)
    bulk.write(mesh.attributes.new(_BODY, "INT", "POINT").data, "value", picks, np.int32)
    for name, values in ((_HEADING, headings), (_SIZE, sizes)):
        bulk.write(mesh.attributes.new(name, "FLOAT", "POINT").data, "value", values)
    for name, values in colours.items():
        opaque = np.pad(values, ((0, 0), (0, 1)), constant_values=1)
        bulk.write(mesh.attributes.new(name, "FLOAT_COLOR", "POINT").data, "color", opaque)
    item = bpy.data.objects.new(collection.name, mesh)
    modifier = item.modifiers.new("Genetic Instances", "NODES")
    modifier.node_group = _group()
    set_input(modifier, _BODIES, bodies)
    set_input(modifier, _SHARE, shown)
    collection.objects.link(item)
    return item


def _group() -> NodeTree:
    graph = Graph("Genetic Instances", "GeometryNodeTree")
    points = graph.input("Geometry", "NodeSocketGeometry")
    bodies = graph.input(_BODIES, "NodeSocketCollection", "Holds one collection for each body")
    share = graph.input(
        _SHARE, "NodeSocketFloat", "How much of the crowd the viewport draws. A render has all"
    )
    socket = graph.tree.interface.items_tree[_SHARE]
    socket.min_value, socket.max_value = 0, 1

    def attribute(name: str, kind: str = "FLOAT") -> bpy.types.NodeSocket:
        return graph("GeometryNodeInputNamedAttribute", name, data_type=kind)

    left_out = graph.maths("GREATER_THAN", graph("FunctionNodeRandomValue", data_type="FLOAT"), share)
    drawn = graph.maths("SUBTRACT", 1, graph.maths("MULTIPLY", left_out, graph("GeometryNodeIsViewport")))
    each = graph("GeometryNodeCollectionInfo", bodies, True, True)
    rotation = graph("ShaderNodeCombineXYZ", 0, 0, attribute(_HEADING))
    body, size = attribute(_BODY, "INT"), attribute(_SIZE)
    crowd = graph("GeometryNodeInstanceOnPoints", points, drawn, each, True, body, rotation, size)
    return graph.finish("Result", "NodeSocketGeometry", crowd)


def backgrounds_among(
    objects: Iterable[Object], species_block: object
) -> dict[Object, list[CharacterObject]]:
    """Return the background crowds of a species among these objects, each with the bodies that it shows."""
    found = {}
    for item in (item for item in objects if item.type == "MESH" and _HEADING in item.data.attributes):
        groups = (one for one in item.modifiers if one.type == "NODES" and one.node_group)
        modifier = next((one for one in groups if _BODIES in one.node_group.interface.items_tree), None)
        if modifier and (bodies := get_input(modifier, _BODIES)):
            shown = character_objects.characters_among(bodies.all_objects)
            if own := [one for one in shown if one.species_block == species_block]:
                found[item] = own
    return found


def read_instances(item: Object) -> tuple[Floats, Floats]:
    """Return the (instances, 3) places and the (instances,) headings of a crowd, in its object's space."""
    headings = bulk.read(item.data.attributes[_HEADING].data, "value")
    return bulk.read(item.data.vertices, "co", 3), headings.ravel()
