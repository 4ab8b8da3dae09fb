"""Measures a surface of triangles. `Nearest` and `Rays` are searches that blender/geometry.py provides."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import units


class Nearest(Protocol):
    def __call__(self, vertices: Floats, triangles: Ints, points: Floats) -> tuple[Ints, Floats]:
        """Return, for (n, 3) points, the nearest triangle (n,) and the nearest place on it (n, 3)."""


class Rays(Protocol):
    def __call__(
        self, vertices: Floats, triangles: Ints, labels: Ints, rays: Floats, own: Ints, reach: float
    ) -> Floats:
        """Return (n,): how far (n, 2, 3) origins and directions go to a triangle not labelled `own`.

        Infinite beyond `reach`.
        """


def barycentric(triangles: Floats, places: Floats) -> Floats:
    """Return the (n, 3) barycentric coordinates of (n, 3) places on (n, 3, 3) triangles."""
    arms = (triangles - places[:, None]).astype(np.float64)
    areas = np.linalg.norm(np.cross(np.roll(arms, -1, axis=1), np.roll(arms, -2, axis=1)), axis=2) + 1e-30
    return areas / areas.sum(axis=1, keepdims=True)


def squared_distances(points: Floats, others: Floats) -> Floats:
    """Return the (n, m) squared distances between (n, 3) and (m, 3) points."""
    points, others = points.astype(np.float64), others.astype(np.float64)
    return np.maximum((points**2).sum(1)[:, None] - 2 * points @ others.T + (others**2).sum(1), 0)


def area_normals(triangles: Floats) -> Floats:
    """Return (n, 3): the normal of each of (n, 3, 3) triangles, times its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def face_normals(triangles: Floats) -> Floats:
    """Return the (n, 3) unit normals of (n, 3, 3) triangles."""
    return units(area_normals(triangles))


def triangle_grid(side: int) -> Floats:
    """Return (n, 3) barycentric coordinates spread evenly over a triangle, with `side` along each edge."""
    return (np.array([(i, j, side - 1 - i - j) for i in range(side) for j in range(side - i)]) + 1 / 3) / side


def vertex_areas(positions: Floats, triangles: Ints) -> Floats:
    """Return (vertices,): the area that each stands for, which is a third of the triangles around it."""
    thirds = np.repeat(np.linalg.norm(area_normals(positions[triangles]), axis=1) / 3, 3)
    return np.bincount(triangles.ravel(), thirds, len(positions)).astype(np.float64)


def connected(starts: Ints, ends: Ints, count: int) -> Ints:
    """Label the connected components of `count` vertices, from 0. Edges run from `starts` to `ends`."""
    labels = np.arange(count)
    while not ((first := labels[starts]) == (second := labels[ends])).all():
        np.minimum.at(labels, np.maximum(first, second), np.minimum(first, second))
        while not (labels == labels[labels]).all():
            labels = labels[labels]
    return np.unique(labels, return_inverse=True)[1]
