"""Measures the gaps between two surfaces that lie one over the other.

Each vertex of either is paired once with the nearest triangle of the other. On a character, checking
those pairs is a little arithmetic, with no search.
"""

from __future__ import annotations

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import units
from ..mesh.normals import cross
from ..mesh.surface import Nearest, area_normals, barycentric, face_normals

_ALIGNED = 0.3
"""The least cosine between the normals of two layers."""


@dataclass(frozen=True, eq=False)
class Layer:
    positions: Floats
    """(vertices, 3) of a whole part."""
    triangles: Ints
    """(triangles, 3) vertex indices of the faces that count."""

    @cached_property
    def normals(self) -> Floats:
        """(vertices, 3)"""
        corners, normals = self.triangles.ravel(), area_normals(self.positions.take(self.triangles, axis=0))
        sums = [np.bincount(corners, axis.repeat(3), len(self.positions)) for axis in normals.T]
        return units(np.column_stack(sums).astype(np.float64))

    def near(self, other: Layer, reach: float) -> Layer:
        """Drop the triangles that are out of reach of the other layer's bounding box."""
        corners, within = np.ascontiguousarray(self.triangles.T), np.ones(len(self.triangles), bool)
        for ours, others in zip(self.positions.T, other.positions.T, strict=True):
            theirs, own = others[other.triangles.ravel()], ours[corners]
            within &= own.max(axis=0) > theirs.min(initial=np.inf) - reach
            within &= own.min(axis=0) < theirs.max(initial=-np.inf) + reach
        return Layer(self.positions, self.triangles[within])


@dataclass(frozen=True, eq=False)
class Gaps:
    """Pairs of a vertex and a triangle. The inner part's vertices are numbered first, then the outer's."""

    points: Ints
    """(pairs,)"""
    corners: Ints
    """(pairs, 3), wound so that the triangle faces away from the point while the layers are in order."""
    shares: Floats
    """(pairs, 3)"""
    under: Bools
    """(pairs,): whether the point is the inner layer's."""
    depths: Floats
    """(pairs,): as measured, or as it is to be kept. Negative where the inner layer is outside."""

    @classmethod
    def between(
        cls, inner: Layer, outer: Layer, reach: float, nearest: Nearest, *, any_side: bool = False
    ) -> Gaps:
        """Pair up two layers. They must face the same way, unless `any_side` lets the inner face any."""
        inner, outer = inner.near(outer, reach), outer.near(inner, reach)
        count, found = len(inner.positions), []
        for under, own, other in ((True, inner, outer), (False, outer, inner)):
            points = np.unique(own.triangles) if len(other.triangles) else np.zeros(0, np.int64)
            rows, places = nearest(other.positions, other.triangles, own.positions[points])
            corners, steps = other.triangles[rows], places - own.positions[points]
            normals = face_normals(other.positions[corners])
            facing = (normals * own.normals[points]).sum(axis=1)
            turned = (not under) & (facing > 0)
            corners[turned], normals[turned] = corners[turned, ::-1], -normals[turned]
            aligned = (under | (np.abs(facing) > _ALIGNED)) if any_side else facing > _ALIGNED
            depths, distances = (steps * normals).sum(axis=1), np.linalg.norm(steps, axis=1)
            # A vertex beside a hem is not under it, and parts that meet at a seam are not layers.
            kept = aligned & (np.abs(depths) > 0.5 * distances + 1e-4 * reach) & (distances < reach)
            shares = barycentric(other.positions[corners[kept]], places[kept]).astype(np.float32)
            numbered = points[kept] + count * (not under), corners[kept] + count * under
            found.append((*numbered, shares, np.full(kept.sum(), under), depths[kept].astype(np.float32)))
        return cls(*(np.concatenate(column) for column in zip(*found, strict=True)))

    def __len__(self) -> int:
        return len(self.points)

    def __getitem__(self, rows: Bools) -> Gaps:
        return Gaps(*(getattr(self, field.name)[rows] for field in fields(self)))

    @cached_property
    def inner(self) -> Ints:
        """(pairs, 3): the inner layer's vertices. A point stands three times."""
        return np.where(self.under[:, None], self.points[:, None], self.corners)

    @cached_property
    def outer(self) -> Ints:
        return np.where(self.under[:, None], self.corners, self.points[:, None])

    def measured(self, positions: Floats) -> tuple[Floats, Floats]:
        """Return the depths (pairs,) and triangle normals (3, pairs), given both parts' (vertices, 3)."""
        corners, shares = self._by_corner
        triangles = positions.T.take(corners, axis=1)  # By axis, corner and pair.
        normals = units(cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]).T).T
        steps = np.einsum("cn,acn->an", shares, triangles) - positions.take(self.points, axis=0).T
        return np.einsum("an,an->n", steps, normals), normals

    def shortfalls(self, positions: Floats) -> tuple[Ints, Floats]:
        """Return the pairs (n,) that are too shallow, and the outward step (n, 3) that each needs.

        The least come first, so that a vertex of several pairs is given the largest step last.
        """
        depths, normals = self.measured(positions)
        lack = self.depths - depths
        rows = np.flatnonzero(lack > 0)
        rows = rows[np.argsort(lack[rows], kind="stable")]
        return rows, (np.where(self.under[rows], lack[rows], -lack[rows]) * normals[:, rows]).T

    @cached_property
    def _by_corner(self) -> tuple[Ints, Floats]:
        return np.ascontiguousarray(self.corners.T), np.ascontiguousarray(self.shares.T)


def spread(vertices: Ints, steps: Floats, welded: Ints) -> Floats:
    """Return (vertices, 3) moves, given a step (n, 3) for each of (n, 3) vertices. A seam moves as one."""
    moves = np.zeros((len(welded), 3), np.float32)
    moves[welded[vertices].ravel()] = np.repeat(steps, 3, axis=0)
    return moves.take(welded, axis=0)
