"""Keeps the features' keys from folding the mesh over, alone or in any mix."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.vectors import norms

_LEAST_AREA = 0.15
"""Seen along its old normal, a triangle keeps this share of its area. The margin is for other genes."""
_ROUNDS = 60
_SLIVER = 1e-5
"""A triangle thinner than this, in eye spans, has no side to speak of."""


@dataclass(frozen=True, eq=False)
class Folds:
    triangles: Ints
    """(triangles, 3) points."""
    slopes: Floats
    """(triangles, 2, 3): the gradients of the second and the third corner's barycentric coordinate."""
    steepness: Floats
    """(triangles, 2): their lengths."""
    blending: Floats
    """(triangles,): how fast the features' shares change across each."""

    @classmethod
    def of(cls, points: Floats, triangles: Ints, shares: Floats) -> Folds:
        """`shares` is (features, points)."""
        first, second = (points[triangles[:, corner]] - points[triangles[:, 0]] for corner in (1, 2))
        normals = np.cross(first, second)
        kept = norms(normals) > _SLIVER * np.maximum(norms(first), norms(second))
        slopes = np.stack([np.cross(second, normals), np.cross(normals, first)], axis=1)[kept]
        slopes = (slopes / norms(normals[kept])[:, None, None] ** 2).astype(np.float32)
        triangles = triangles[kept]
        changes = np.abs(shares[:, triangles[:, 1:]] - shares[:, triangles[:, :1]]).sum(axis=0)
        return cls(triangles, slopes, norms(slopes), (changes * norms(slopes)).sum(axis=1))

    def unfold(self, offsets: Floats, whole: Floats, free: Bools) -> None:
        """Even out (points, features, 3) offsets, in place, over each triangle that they would fold.

        `whole` (points, 3) is their sum, and only those that are `free` (points, features) are changed.
        """
        first, second, third = (whole.take(corner, axis=0) for corner in self.triangles.T)
        strain = norms(second - first) * self.steepness[:, 0] + norms(third - first) * self.steepness[:, 1]
        suspects = np.flatnonzero(strain + self.blending * norms(first) > 0.7)
        for turn in range(1, 4 * _ROUNDS):
            folded = suspects[self._least_areas(offsets, suspects) < _LEAST_AREA]
            if not len(folded):
                return
            corners = self.triangles[folded]
            touched, slots, counts = np.unique(corners.ravel(), return_inverse=True, return_counts=True)
            sums = np.zeros((len(touched), *offsets.shape[1:]), np.float32)
            np.add.at(sums, slots.reshape(-1, 3), offsets[corners].mean(axis=1, keepdims=True))
            offsets[touched] += (
                0.6 * free[touched, :, None] * (sums / counts[:, None, None] - offsets[touched])
            )
            near = np.zeros(len(offsets), bool)
            near[touched] = True
            suspects = np.flatnonzero(np.logical_or.reduce([near[corner] for corner in self.triangles.T]))
            if turn % _ROUNDS == 0:  # The two forms are too unlike for this mesh.
                offsets *= 0.7

    def _least_areas(self, offsets: Floats, chosen: Ints) -> Floats:
        """Return (chosen,): the share of its area that each triangle keeps under the worst mix."""
        corners = offsets[self.triangles[chosen]]
        # Each feature maps a triangle's plane to itself by a 2 x 2 matrix, and those of a mix add up.
        maps = np.einsum(
            "nefa,nsa->esnf", corners[:, 1:] - corners[:, :1], self.slopes[chosen], optimize=True
        )
        strongest = np.argsort(-np.abs(maps).sum(axis=(0, 1)), axis=1)[:, :3]
        leading = np.take_along_axis(maps, strongest[None, None], axis=3)
        choices = np.concatenate([leading, (maps.sum(axis=3) - leading.sum(axis=3))[..., None]], axis=3)
        (a, b), (c, d) = choices @ (np.arange(16) >> np.arange(4)[:, None] & 1).astype(np.float32)
        return ((1 + a) * (1 + d) - b * c).min(axis=1)
