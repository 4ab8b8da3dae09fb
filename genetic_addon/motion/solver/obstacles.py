"""Moving convex obstacles, which the solver keeps a chain's points out of."""

from __future__ import annotations

from dataclasses import dataclass, replace
from itertools import permutations, product

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import units

_SLANTS = [
    np.multiply(order, signs) for order in permutations((2, 1, 0)) for signs in product((1, -1), repeat=3)
]
_DIRECTIONS = np.unique([*(way for way in product((-1, 0, 1), repeat=3) if any(way)), *_SLANTS], axis=0)
"""The normals of a hull's 50 planes, for a round body."""
_FAR = 1e6


@dataclass(frozen=True, eq=False)
class Obstacles:
    """Convex hulls, each the space behind all of its planes."""

    normals: Floats
    """(frames, hulls, planes, 3)"""
    heights: Floats
    """(frames, hulls, planes): each plane's distance from the origin."""
    margins: Floats | None = None
    """(points, hulls): how far each point must stay from each hull. It may be negative."""

    def distances(self, points: Floats) -> Floats:
        """(frames, points, hulls): about how far (frames, points, 3) are outside each hull."""
        return self._beyond(points).max(axis=1).swapaxes(1, 2)

    def gaps(self, points: Floats) -> tuple[Floats, Floats]:
        """How far each point is clear of its margin at the worst hull, and the way out of that hull.

        The shapes are (frames, points) and (frames, points, 3).
        """
        beyond = self._beyond(points)
        gaps = beyond.max(axis=1) - (0 if self.margins is None else self.margins.T)
        frames, places = np.indices(points.shape[:2])
        hulls = gaps.argmin(axis=1)
        planes = beyond[frames, :, hulls, places].argmax(axis=2)
        return gaps[frames, hulls, places], self.normals[frames, hulls, planes]

    def _beyond(self, points: Floats) -> Floats:
        """(frames, planes, hulls, points)"""
        frames, hulls, planes = len(points), *self.heights.shape[1:]
        normals = self.normals[:frames].swapaxes(1, 2).reshape(frames, -1, 3).astype(np.float32)
        beyond = (normals @ points.astype(np.float32).swapaxes(1, 2)).reshape(frames, planes, hulls, -1)
        beyond -= self.heights[:frames].swapaxes(1, 2)[..., None].astype(np.float32)
        return beyond

    def only(self, hulls: Ints | Bools) -> Obstacles:
        margins = None if self.margins is None else self.margins[:, hulls]
        return Obstacles(self.normals[:, hulls], self.heights[:, hulls], margins)

    def open_towards(self, way: Floats, hulls: Bools | None = None) -> Obstacles:
        """Stretch some hulls, or all, without end along (frames, 3) directions. Nothing leaves that way."""
        facing = np.einsum("fhpa,fa->fhp", self.normals, way) > 0.3
        facing &= True if hulls is None else hulls[:, None]
        return replace(self, heights=np.where(facing, _FAR, self.heights))


def hull_planes(rest: Floats, posed: Floats, turns: Floats) -> tuple[Floats, Floats]:
    """The normals and heights of planes that enclose (frames, n, 3) points in each frame.

    The planes suit the shape of the (n, 3) points at `rest`, and turn by (frames, 3, 3) with their bone.
    """
    spreads, axes = np.linalg.eigh(np.cov(rest.T))
    spreads = np.sqrt(np.maximum(spreads, 0.02 * spreads.max()) + 1e-30)
    normals = units(_DIRECTIONS / spreads @ axes.T) @ turns.swapaxes(1, 2)
    return normals, (posed @ normals.swapaxes(1, 2)).max(axis=1)
