"""Blender's Decimate modifier and ray casting, for the layers that cannot import Blender."""

from __future__ import annotations

import bpy
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..math3d.arrays import Floats, Ints
from . import bulk
from .scratch import scratch_scene


def decimate(
    positions: Floats, triangles: Ints, freedom: Floats, share: float, reluctance: float
) -> tuple[Floats, Ints, Ints]:
    """As `body.detail.Decimate` describes."""
    with scratch_scene() as scene:
        mesh = bulk.new_mesh("Detail", positions, triangles.ravel(), np.full(len(triangles), 3))
        numbers = mesh.attributes.new("number", "INT", "FACE")
        bulk.write(numbers.data, "value", np.arange(len(triangles)), np.int32)
        item = bpy.data.objects.new("Detail", mesh)
        scene.collection.objects.link(item)
        group = item.vertex_groups.new(name="freedom")
        for weight in np.unique(freedom).tolist():
            group.add(np.flatnonzero(freedom == weight).tolist(), weight, "REPLACE")
        modifier = item.modifiers.new("Decimate", "DECIMATE")
        modifier.ratio, modifier.use_collapse_triangulate = share, True
        modifier.vertex_group, modifier.vertex_group_factor = group.name, reluctance
        layer = scene.view_layers[0]
        layer.update()
        result = item.evaluated_get(layer.depsgraph).data
        return (
            bulk.read(result.vertices, "co", 3),
            bulk.read(result.loops, "vertex_index", dtype=np.int32).reshape(-1, 3),
            bulk.read(result.attributes["number"].data, "value", dtype=np.int32),
        )


def cast_rays(
    vertices: Floats, triangles: Ints, labels: Ints, rays: Floats, own: Ints, reach: float
) -> Floats:
    """As `body.clearance.Rays` describes."""
    tree = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist(), all_triangles=True)
    distances, step = np.full(len(rays), np.inf), reach * 1e-3
    for number, (origin, direction) in enumerate(rays.tolist()):
        gone, start, way = step, Vector(origin), Vector(direction)
        while gone < reach:
            _, _, triangle, distance = tree.ray_cast(start + way * gone, way, reach - gone)
            if triangle is None:
                break
            if labels[triangle] != own[number]:
                distances[number] = gone + distance
                break
            gone += distance + step
    return distances
