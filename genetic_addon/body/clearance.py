"""Keeping coarse layers apart.

A coarse triangle cuts through the curve that it stands for, so cloth would sink into the skin. Coarse cloth is
therefore pushed out to hold the fine cloth, and coarse skin is pushed in to lie within the fine skin. Whatever
was covered then stays covered, in any outfit.
"""

from __future__ import annotations

import numpy as np

from ..arrays import Floats, Ints
from .cuts import Cut
from .surface import Nearest, barycentric

_ROUNDS = 3
_FURTHEST = 0.008
"""As a share of the character's size."""


def pushes_past(full: Cut, coarse: Cut, shape: Floats, sides: Ints, size: float, nearest: Nearest) -> Floats:
    """(coarse vertices, 3). `sides` has, for each vertex of `shape`, 1 for outward, -1 for inward or 0."""
    chosen = np.flatnonzero(sides[full.vertices])
    points, start = shape[full.vertices[chosen]], shape[coarse.vertices]
    facing = _vertex_normals(shape[full.vertices], full.corners[full.triangles])[chosen]
    triangles = coarse.corners[coarse.triangles]
    ways = _vertex_normals(start, triangles) * sides[coarse.vertices, None]
    found, places = nearest(start, triangles, points)
    corners = triangles[found]
    shares, outward = barycentric(start[corners], places), _unit(_face_normals(start[corners]))
    # The nearest triangle may be of the other side of a thin sheet.
    alike = (outward * facing).sum(axis=1) > 0.3
    outward *= sides[full.vertices[chosen], None]
    lack = ((points - places) * outward).sum(axis=1) * alike
    effects = shares * np.maximum(np.einsum("nca,na->nc", ways[corners], outward), 0)
    amounts = np.zeros(len(start))
    for _ in range(_ROUNDS):
        left = lack - (effects * amounts[corners]).sum(axis=1)
        steps = np.zeros(len(start))
        np.maximum.at(steps, corners, effects * (left / np.maximum((effects**2).sum(axis=1), 0.2))[:, None])
        amounts = np.minimum(amounts + steps, _FURTHEST * size)
    return (ways * amounts[:, None]).astype(np.float32)


def _face_normals(corners: Floats) -> Floats:
    return np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0])


def _vertex_normals(points: Floats, triangles: Ints) -> Floats:
    sums = np.zeros(points.shape)
    np.add.at(sums, triangles, _unit(_face_normals(points[triangles]))[:, None])
    return _unit(sums)


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)
