"""Lays a mesh out on one square texture, in islands that are each projected along an axis."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import units
from ..skin.mesh import GraftMesh, sums

_GUTTER = 2.0
"""The texels left free on each side of an island."""
_SIDES = np.array([[1, 0, 0], [0, 1, 0], [0, 0, 1], [-1, 0, 0], [0, -1, 0], [0, 0, -1]], np.float32)
_AXES = np.array([[1, 2], [2, 0], [0, 1], [2, 1], [0, 2], [1, 0]])
"""The two coordinates that each side shows, in the order that mirrors none."""
_SLANT = 0.35
"""A face may go with its neighbours' side while it still shows this share of its area."""
_LARGEST = 8192


def unwrapped(mesh: GraftMesh, groups: Ints, detail: Floats, side: int) -> tuple[Floats, int]:
    """Return (triangles, 3, 2) UVs, and the texture's side, which is doubled if the islands need it.

    No island spans two of the (triangles,) `groups`. `detail` scales each triangle's island.
    """
    faces = mesh.faces
    leaders = np.unique(faces, return_index=True)[1][faces]
    own = units(sums(faces, mesh.facings, faces.max() + 1))[faces] @ _SIDES.T
    around = sums(faces, mesh.normals[mesh.triangles].sum(axis=1), faces.max() + 1)[faces] @ _SIDES.T
    sides = np.where(own > _SLANT, around, own - 1e6).argmax(axis=1)
    islands = mesh.patches(groups[leaders] * len(_SIDES) + sides)
    count = islands.max() + 1

    flat: Floats = np.take_along_axis(mesh.positions[mesh.triangles], _AXES[sides][:, None], axis=2).astype(
        np.float64
    )
    flat *= (np.bincount(islands, detail) / np.bincount(islands))[islands, None, None]
    flat = _turned_level(flat, islands)
    low, high = np.full((count, 2), np.inf), np.full((count, 2), -np.inf)
    np.minimum.at(low, islands, flat.min(axis=1))
    np.maximum.at(high, islands, flat.max(axis=1))
    sizes = high - low
    while count * (4 * _GUTTER) ** 2 > side**2 and side < _LARGEST:
        side *= 2
    scale = side * min(np.sqrt(0.9 / (sizes.prod(axis=1).sum() + 1e-30)), 0.95 / (sizes.max() + 1e-30))
    while (starts := _shelved(np.ceil(sizes * scale + 2 * _GUTTER), side)) is None:
        scale *= 0.96
    return (((flat - low[islands, None]) * scale + starts[islands, None] + _GUTTER) / side).astype(
        np.float32
    ), side


def _turned_level(flat: Floats, islands: Ints) -> Floats:
    """Turn each island of (triangles, 3, 2) points so that its longest way is level."""
    points, labels = flat[..., 0] + 1j * flat[..., 1], np.repeat(islands, 3)

    def means(values: np.ndarray) -> np.ndarray:
        totals = np.bincount(labels, values.real.ravel()) + 1j * np.bincount(labels, values.imag.ravel())
        return (totals / np.bincount(labels))[islands, None]

    points -= means(points)
    points *= np.exp(-0.5j * np.angle(means(points**2)))
    return np.stack([points.real, points.imag], axis=2)


def _shelved(sizes: Floats, side: int) -> Floats | None:
    """(boxes, 2): where boxes start when set in rows, the tallest first; or None if they do not fit."""
    order = np.argsort(-sizes[:, 1], kind="stable")
    edges = np.cumsum([0, *sizes[order, 0]])
    starts, first, height = np.empty(sizes.shape), 0, 0.0
    while first < len(order):
        last = int(np.searchsorted(edges, edges[first] + side, side="right")) - 1
        if last == first or height + sizes[order[first], 1] > side:
            return None
        starts[order[first:last], 0], starts[order[first:last], 1] = edges[first:last] - edges[first], height
        first, height = last, height + sizes[order[first], 1]
    return starts
