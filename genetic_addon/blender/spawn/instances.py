"""Builds a crowd of instances: one vertex for each, and a node group that stands a body on it.

Blender deforms each body once a frame, however many instances show it.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Collection, NodeTree, Object, Scene

from ...math3d.arrays import Bools, Floats, Ints, transformed
from ...math3d.rotations import about_z, rotate
from .. import bulk
from ..discovery.attachment import rest_matrix
from . import character_objects
from .character_objects import CharacterObject
from .node_graph import Graph
from .shape_nodes import get_input, quick_shape_group, set_input, shape_modifier

_BODY, _HEADING, _SIZE, _MIRRORED, _SEAT = "body", "turn", "size", "mirrored", "seat"
_BODIES, _SHARE = "Bodies", "Viewport Share"


@dataclass(frozen=True, eq=False)
class Instances:
    """Where each instance is, and which body it shows."""

    places: Floats
    """(instances, 3)"""
    headings: Floats
    sizes: Floats
    picks: Ints
    mirrored: Bools | None = None
    """Which have left and right exchanged, so that one body makes two sets of gestures."""
    seats: Floats | None = None
    """(instances, 3): the way from each place to its seat, before the heading turns it."""


def sort_bodies(collection: Collection, characters: Sequence[CharacterObject]) -> None:
    """Move each character of the collection into one of its own, in the order that the nodes count them."""
    quick = quick_shape_group()
    for number, (character, parts) in enumerate(character_objects.children_of(characters).items()):
        own = bpy.data.collections.new(f"Body {number:03} {character.rig.name}")
        collection.children.link(own)
        for item in (character.rig, *parts):
            own.objects.link(item)
            collection.objects.unlink(item)
        for modifier in filter(None, map(shape_modifier, parts)):
            modifier.node_group = quick
        character.rig.hide_viewport = True  # Or every instance would draw its bones.


def add_instances(
    collection: Collection,
    bodies: Collection,
    crowd: Instances,
    colours: Mapping[str, Floats],
    shown: float,
    parent: Object | None = None,
) -> Object:
    """Add the crowd's object. `colours` are (instances, 3), and `shown` is the viewport's share."""
    mesh = bpy.data.meshes.new(collection.name)
    mesh.vertices.add(len(crowd.places))
    bulk.write(mesh.vertices, "co", crowd.places)
    bulk.write(mesh.attributes.new(_BODY, "INT", "POINT").data, "value", crowd.picks, np.int32)
    for name, values in ((_HEADING, crowd.headings), (_SIZE, crowd.sizes)):
        bulk.write(mesh.attributes.new(name, "FLOAT", "POINT").data, "value", values)
    if crowd.mirrored is not None:
        bulk.write(mesh.attributes.new(_MIRRORED, "BOOLEAN", "POINT").data, "value", crowd.mirrored, np.bool_)
    if crowd.seats is not None:
        bulk.write(mesh.attributes.new(_SEAT, "FLOAT_VECTOR", "POINT").data, "vector", crowd.seats)
    for name, values in colours.items():
        opaque = np.pad(values, ((0, 0), (0, 1)), constant_values=1)
        bulk.write(mesh.attributes.new(name, "FLOAT_COLOR", "POINT").data, "color", opaque)
    item = bpy.data.objects.new(collection.name, mesh)
    if parent:
        item.parent, item.matrix_parent_inverse = parent, parent.matrix_basis.inverted()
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
    side = graph.maths("SUBTRACT", 1, graph.maths("MULTIPLY", attribute(_MIRRORED), 2))
    scale = graph("ShaderNodeCombineXYZ", graph.maths("MULTIPLY", size, side), size, size)
    crowd = graph("GeometryNodeInstanceOnPoints", points, drawn, each, True, body, rotation, scale)
    return graph.finish("Result", "NodeSocketGeometry", crowd)


def is_background(item: Object) -> bool:
    return item.type == "MESH" and _HEADING in item.data.attributes and not item.data.polygons


def backgrounds_among(
    objects: Iterable[Object], species_block: object
) -> dict[Object, list[CharacterObject]]:
    """Return the background crowds of a species among these objects, each with the bodies that it shows."""
    found = {}
    for item in filter(is_background, objects):
        groups = (one for one in item.modifiers if one.type == "NODES" and one.node_group)
        modifier = next((one for one in groups if _BODIES in one.node_group.interface.items_tree), None)
        if modifier and (bodies := get_input(modifier, _BODIES)):
            shown = character_objects.characters_among(bodies.all_objects)
            if own := [one for one in shown if one.species_block == species_block]:
                found[item] = own
    return found


def read_instances(item: Object) -> Instances:
    """Return a crowd as it is now, in its object's space."""
    attributes, places = item.data.attributes, bulk.read(item.data.vertices, "co", 3)

    def values(name: str) -> Floats:
        return (
            bulk.read(attributes[name].data, "value").ravel() if name in attributes else np.zeros(len(places))
        )

    seats = bulk.read(attributes[_SEAT].data, "vector", 3) if _SEAT in attributes else None
    return Instances(places, values(_HEADING), values(_SIZE), values(_BODY).astype(np.intp), seats=seats)


def shown_bodies(item: Object, bodies: Sequence[CharacterObject]) -> list[CharacterObject]:
    """Return the character that each instance shows. The nodes count the bodies' collections by name."""
    ordered = sorted(bodies, key=lambda one: one.rig.users_collection[0].name)
    return [ordered[pick % len(ordered)] for pick in read_instances(item).picks.tolist()]


def taken_seats(scene: Scene) -> Floats:
    """Return the (seats, 3) places in the world that the scene's audiences have."""
    taken: list[Floats] = [np.zeros((0, 3))]
    for item in filter(is_background, scene.objects):
        if (crowd := read_instances(item)).seats is not None:
            seats = crowd.places + rotate(about_z(crowd.headings), crowd.seats)
            taken.append(transformed(seats, rest_matrix(item)))
    return np.concatenate(taken)
