"""Computes the directions in which a mesh's UV map runs, which an engine needs to read a normal map."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import units
from .parts import Part, row_labels


def tangent_frames(part: Part, fans: Ints) -> tuple[Floats, Floats]:
    """Return the unit tangents (along U) and bitangents (along V) of the first UV map, (corners, 3) each.

    Corners that share a normal in `fans`, a UV and a handedness share them, so shading is smooth there.
    """
    uvs, triangles = part.shown_uvs.astype(np.float64), part.triangles
    edges = np.diff(part.positions[part.corners[triangles]], axis=1)
    steps = np.diff(uvs[triangles], axis=1)
    handed = np.where(np.linalg.det(steps) < 0, -1.0, 1.0)
    along_u = handed[:, None] * (steps[:, 1, 1:] * edges[:, 0] - steps[:, 0, 1:] * edges[:, 1])

    signs = np.ones(len(uvs))
    signs[triangles] = handed[:, None]
    groups = row_labels(np.column_stack([fans, np.round(uvs * 1e5), signs]).astype(np.int64))
    sums = np.zeros((groups.max() + 1, 3))
    np.add.at(sums, groups[triangles], units(along_u)[:, None])
    # Where the UVs have no area, any direction in the surface serves.
    tangents, normals = sums[groups] + 1e-6 * np.array([0.8, 0.5, 0.33]), part.normals
    tangents = units(tangents - normals * np.sum(tangents * normals, axis=1, keepdims=True))
    return tangents, signs[:, None] * np.cross(normals, tangents)
