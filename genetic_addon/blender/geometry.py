"""Blender's spatial searches, for the layers that cannot import Blender."""

from __future__ import annotations

import contextlib
import gc
from collections.abc import Iterator
from itertools import chain

import bpy  # noqa: F401  In the pip module, mathutils exists only once bpy is loaded.
import numpy as np
from mathutils import Vector
from mathutils.bvhtree import BVHTree

from ..math3d.arrays import Floats, Ints


@contextlib.contextmanager
def _uncollected() -> Iterator[None]:
    """Hold off the garbage collector, which would spend longer on our many small lists than the search."""
    was_on = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_on:
            gc.enable()


def _tree(vertices: Floats, triangles: Ints) -> BVHTree:
    used = np.zeros(len(vertices), bool)
    used[triangles] = True
    numbers = np.cumsum(used) - 1
    return BVHTree.FromPolygons(vertices[used].tolist(), numbers[triangles].tolist(), all_triangles=True)


@_uncollected()
def nearest_on_surface(vertices: Floats, triangles: Ints, points: Floats) -> tuple[Ints, Floats]:
    """Implement `body.mesh.surface.Nearest`."""
    found = list(map(_tree(vertices, triangles).find_nearest, points.tolist())) if len(points) else []
    places = np.fromiter(chain.from_iterable([hit[0][:] for hit in found]), np.float32, 3 * len(found))
    return np.array([hit[2] for hit in found], np.int64), places.reshape(-1, 3)


@_uncollected()
def cast_rays(
    vertices: Floats, triangles: Ints, labels: Ints, rays: Floats, own: Ints, reach: float
) -> Floats:
    """Implement `body.mesh.surface.Rays`."""
    tree = _tree(vertices, triangles)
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
