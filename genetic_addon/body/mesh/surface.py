"""Measuring and searching a surface of triangles. The search is borrowed from Blender."""

from __future__ import annotations

from typing import Protocol

import numpy as np

from ...math3d.arrays import Floats, Ints


class Nearest(Protocol):
    def __call__(self, vertices: Floats, triangles: Ints, points: Floats) -> tuple[Ints, Floats]:
        """For each of (n, 3) points, the nearest triangle (n,) and the nearest place on it (n, 3)."""


def barycentric(triangles: Floats, places: Floats) -> Floats:
    """(n, 3) shares of the corners of (n, 3, 3) triangles that give (n, 3) places on them."""
    arms = (triangles - places[:, None]).astype(np.float64)
    areas = np.linalg.norm(np.cross(np.roll(arms, -1, axis=1), np.roll(arms, -2, axis=1)), axis=2) + 1e-30
    return areas / areas.sum(axis=1, keepdims=True)


def squared_distances(points: Floats, others: Floats) -> Floats:
    """(n, m) between (n, 3) and (m, 3)."""
    points, others = points.astype(np.float64), others.astype(np.float64)
    return np.maximum((points**2).sum(1)[:, None] - 2 * points @ others.T + (others**2).sum(1), 0)


def facings(triangles: Floats) -> Floats:
    """(n, 3): the normal of each of (n, 3, 3) triangles, times its area."""
    return np.cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]) / 2


def vertex_areas(positions: Floats, triangles: Ints) -> Floats:
    """(vertices,): the surface that each stands for, which is a third of the triangles around it."""
    thirds = np.repeat(np.linalg.norm(facings(positions[triangles]), axis=1) / 3, 3)
    return np.bincount(triangles.ravel(), thirds, len(positions)).astype(np.float64)


def connected(starts: Ints, ends: Ints, count: int) -> Ints:
    """(count,): a label, counted from 0, shared by the vertices that edges from `starts` to `ends` join."""
    labels = np.arange(count)
    while not ((first := labels[starts]) == (second := labels[ends])).all():
        np.minimum.at(labels, np.maximum(first, second), np.minimum(first, second))
        while not (labels == labels[labels]).all():
            labels = labels[labels]
    return np.unique(labels, return_inverse=True)[1]
