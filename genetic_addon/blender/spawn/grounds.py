"""Reads the curve or the surface that a crowd is to stand on."""

from __future__ import annotations

import bpy
import numpy as np
from bpy.types import Object

from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, transformed
from ...wording import suggestion
from .. import bulk


def read_path(curve: Object) -> list[Floats]:
    """Return each spline as (points, 3) in world space, whatever bevel or fill the curve has."""
    if curve.type != "CURVE":
        raise GeneticError(f"'{curve.name}' is not a curve. Choose a curve object.")
    bare = curve.data.copy()
    bare.bevel_depth = bare.extrude = bare.offset = 0
    bare.bevel_object, bare.dimensions = None, "3D"
    item = bpy.data.objects.new("~", bare)
    try:
        mesh = item.to_mesh()
        points = _in_world(curve, bulk.read(mesh.vertices, "co", 3))
        edges = bulk.read(mesh.edges, "vertices", 2, np.int32)
    finally:
        bpy.data.batch_remove([item, bare])
    runs = np.split(edges, np.flatnonzero(edges[1:, 0] != edges[:-1, 1]) + 1)
    return [points[[*run[:, 0], run[-1, 1]]] for run in runs if len(run)]


def read_surface(ground: Object, group: str) -> tuple[Floats, Floats]:
    """Return the evaluated mesh's (triangles, 3, 3) corners in world space, and (triangles, 3) weights."""
    if ground.type != "MESH":
        raise GeneticError(f"'{ground.name}' is not a mesh. Choose the ground to stand on.")
    names = ground.vertex_groups.keys()
    if group and group not in names:
        raise GeneticError(f"'{ground.name}' has no vertex group '{group}'. {suggestion(group, names)}")
    shown = ground.evaluated_get(bpy.context.evaluated_depsgraph_get())
    mesh = shown.to_mesh()
    try:
        mesh.calc_loop_triangles()
        triangles = bulk.read(mesh.loop_triangles, "vertices", 3, np.int32)
        weights = np.full(len(mesh.vertices), 0.0 if group else 1.0)
        if group:
            index = ground.vertex_groups[group].index
            for vertex in mesh.vertices:
                weights[vertex.index] = sum(g.weight for g in vertex.groups if g.group == index)
        return _in_world(ground, bulk.read(mesh.vertices, "co", 3))[triangles], weights[triangles]
    finally:
        shown.to_mesh_clear()


def _in_world(item: Object, points: Floats) -> Floats:
    bpy.context.view_layer.update()
    return transformed(points, np.array(item.matrix_world))
