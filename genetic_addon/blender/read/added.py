"""Reads the items that were added to a species' wardrobe, and the characters that they are modelled on."""

from __future__ import annotations

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object

from ...body.wardrobe.added.items import Item
from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, Ints, transformed
from .. import bulk
from ..discovery.attachment import carrying_bone, rest_matrix, skinning_rigs
from ..materials.reading import read_materials
from ..storage.wardrobe_store import ITEM, as_character
from .parts import read_part


def read_items(objects: Sequence[Object]) -> tuple[Item, ...]:
    """Read the copies that `wardrobe_store.new_copy` made."""
    character, items = as_character(objects), []
    for item in objects:
        data, bones = item[ITEM], {group.name: group.index for group in item.vertex_groups}
        (part,), materials = read_materials(character.materials, [read_part(character, item, bones, bones)])
        heads = np.array(data["heads"]).reshape(-1, 3)
        items.append(Item(part, materials, data["kind"], data["body"], tuple(bones), heads))
    return tuple(items)


def shown_mesh(item: Object) -> tuple[bpy.types.Mesh, tuple[Floats, Ints]]:
    """Return a new mesh of an object as the viewport shows it, with its world positions and triangles."""
    if item.mode == "EDIT":
        item.update_from_editmode()
    graph = bpy.context.evaluated_depsgraph_get()
    shown, mesh = item.evaluated_get(graph), None
    if item.type in {"MESH", "CURVE", "SURFACE", "FONT", "META"}:
        mesh = bpy.data.meshes.new_from_object(shown, preserve_all_data_layers=True, depsgraph=graph)
    if mesh is None or not mesh.polygons:
        raise GeneticError(f"'{item.name}' has no faces. Select a mesh, or convert it to one.")
    matrix = np.array(shown.matrix_world)
    points = transformed(bulk.read(mesh.vertices, "co", 3).astype(np.float64), matrix)
    if not np.isfinite(points).all() or not np.ptp(points, axis=0).any():
        raise GeneticError(f"'{item.name}' has no size, or vertices that are nowhere. Correct its scale.")
    if np.linalg.det(matrix[:3, :3]) < 0:
        mesh.flip_normals()
    mesh.calc_loop_triangles()
    return mesh, (points, bulk.read(mesh.loop_triangles, "vertices", 3, np.int32))


def painted_weights(item: Object, mesh: bpy.types.Mesh, bones: Sequence[str]) -> Floats:
    """Return (vertices, bones): the weights of an object's `shown_mesh`, or the bone that carries it."""
    weights = np.zeros((len(mesh.vertices), len(bones)), np.float32)
    columns = {group.index: bones.index(group.name) for group in item.vertex_groups if group.name in bones}
    for vertex in mesh.vertices if columns else ():
        for entry in vertex.groups:
            if entry.group in columns:
                weights[vertex.index, columns[entry.group]] = entry.weight
    carried = carrying_bone(item)
    if carried and carried[1] in bones and not (skinning_rigs(item) and weights.any()):
        weights[:] = np.arange(len(bones)) == bones.index(carried[1])
    return weights


def pose_matrices(anchor: Object, bones: Sequence[str], to_world: Floats | None) -> Floats:
    """Return (bones, 4, 4): from a character's template to the world, as each bone is posed now.

    `to_world` takes the template to the world at rest. For a spawned character, whose rig's space is the
    template's, it is None.
    """
    shown = anchor.evaluated_get(bpy.context.evaluated_depsgraph_get())
    to_rig = np.eye(4) if to_world is None else np.linalg.pinv(rest_matrix(anchor)) @ to_world
    posed = shown.pose.bones if shown.pose else {}
    moves = [
        np.array(posed[name].matrix @ posed[name].bone.matrix_local.inverted())
        if name in posed
        else np.eye(4)
        for name in bones
    ]
    return np.asarray(np.array(shown.matrix_world) @ np.array(moves) @ to_rig)


def distances(anchors: Sequence[Object], points: Floats) -> Floats:
    """Return (anchors,): how far from some points each character's nearest bone is."""
    graph, points, result = bpy.context.evaluated_depsgraph_get(), points[::10], []
    for anchor in anchors:
        shown = anchor.evaluated_get(graph)
        ends = [bone.head for bone in shown.pose.bones] if shown.pose else shown.bound_box
        places = transformed(np.array([tuple(end) for end in ends]), np.array(shown.matrix_world))
        result.append(np.linalg.norm(places[:, None] - points, axis=2).min())
    return np.array(result)


def is_shown(objects: Sequence[Object]) -> bool:
    layer = bpy.context.view_layer
    return any(layer.objects.get(item.name) == item and item.visible_get() for item in objects)
