"""Blender's spatial searches, for the layers that cannot import Blender."""

from __future__ import annotations

import bpy  # noqa: F401  In the pip module, mathutils exists only once bpy is loaded.
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..math3d.arrays import Floats, Ints


def nearest_on_surface(vertices: Floats, triangles: Ints, points: Floats) -> tuple[Ints, Floats]:
    """Implement `body.mesh.surface.Nearest`."""
    tree = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist(), all_triangles=True)
    found = [tree.find_nearest(point) for point in points.tolist()]
    places = np.array([hit[0][:] for hit in found], np.float32).reshape(-1, 3)
    return np.array([hit[2] for hit in found], np.int64), places


def cast_rays(
    vertices: Floats, triangles: Ints, labels: Ints, rays: Floats, own: Ints, reach: float
) -> Floats:
    """Implement `body.mesh.surface.Rays`."""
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
