"""Closes the slit between two modular parts whose borders nearly meet, by tucking one into the other."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...math3d.vectors import norms, units
from ..mesh.parts import Part, joined_surface
from ..mesh.surface import Nearest, connected, face_normals

# These are shares of the character's size.
_MEETS = 1e-4
"""A border this near to its neighbour all round was made for it."""
_NEARLY = 0.005
_LONGER = 0.004
_DEEPER = 0.001
"""A border goes this far in, so that two surfaces never lie in one plane and flicker."""


def tucked(part: Part, neighbours: Sequence[Part], size: float, nearest: Nearest) -> Part:
    """Return the part with each open border lengthened that lies close to its neighbours, but not on them."""
    corners = part.corners[part.triangles]
    starts, ends = corners.ravel(), np.roll(corners, -1, axis=1).ravel()
    first, second, count = part.welded[starts], part.welded[ends], int(part.welded.max()) + 1
    pairs = np.minimum(first, second) * count + np.maximum(first, second)
    _, which, uses = np.unique(pairs, return_inverse=True, return_counts=True)
    edges = np.flatnonzero((uses[which] == 1) & (first != second))
    if not (len(edges) and neighbours):
        return part
    start, end = part.positions[starts[edges]], part.positions[ends[edges]]
    probes, surface = np.concatenate([start, (start + end) / 2]), joined_surface(neighbours)
    gaps = norms(probes - nearest(*surface, probes)[1]).reshape(2, -1).max(axis=0) / size
    loops = connected(first[edges], second[edges], count)[first[edges]]
    near = [
        n
        for n in np.unique(loops)
        if gaps[loops == n].max() > _MEETS and np.median(gaps[loops == n]) < _NEARLY
    ]

    edges = edges[np.isin(loops, near)]
    if not len(edges):
        return part

    # Each point goes on along the part, then onto the neighbour, and then just under it.
    normals = face_normals(part.positions[corners[edges // 3]])
    onward = units(np.cross(part.positions[ends[edges]] - part.positions[starts[edges]], normals))
    ways = np.zeros((count, 2, 3))
    for labels in (first[edges], second[edges]):
        np.add.at(ways, labels, np.stack([onward, -normals], axis=1))
    border = np.flatnonzero(ways[part.welded].any(axis=(1, 2)))
    along, inward = (units(ways[part.welded[border], column]) for column in range(2))
    longer = part.positions[border] + _LONGER * size * along
    across = ((nearest(*surface, longer)[1] - longer) * inward).sum(axis=1, keepdims=True)
    positions = part.positions.copy()
    positions[border] = longer + (np.clip(across, 0, 2 * _NEARLY * size) + _DEEPER * size) * inward
    return replace(part, positions=positions)
