"""Blender's spatial searches, for the layers that cannot import Blender."""

from __future__ import annotations

import numpy as np
from mathutils.bvhtree import BVHTree

from ..math3d.arrays import Floats, Ints


def nearest_on_surface(vertices: Floats, triangles: Ints, points: Floats) -> tuple[Ints, Floats]:
    """For each of (n, 3) points, the nearest triangle (n,) and the nearest place on it (n, 3)."""
    tree = BVHTree.FromPolygons(vertices.tolist(), triangles.tolist(), all_triangles=True)
    found = [tree.find_nearest(point) for point in points.tolist()]
    places = np.array([hit[0][:] for hit in found], np.float32).reshape(-1, 3)
    return np.array([hit[2] for hit in found], np.int64), places
