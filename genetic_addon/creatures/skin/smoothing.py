"""Laplacian smoothing of values, or of a mesh's shape, between vertices that are held fixed."""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from ...body.mesh.surface import squared_distances
from ...math3d.arrays import Bools, Floats, Ints
from .mesh import TILT, GraftMesh, sums

_MOST_STEPS = 400


@dataclass(frozen=True, eq=False)
class _Laplacian:
    starts: Ints
    ends: Ints
    pulls: Floats
    """(edges, 1), with every edge listed both ways."""

    @classmethod
    def of(cls, mesh: GraftMesh) -> _Laplacian:
        """Cotangent weights, kept positive and bounded so that slivers do no harm."""
        places = mesh.positions[mesh.triangles].astype(np.float64)
        ahead, behind = np.roll(places, -1, axis=1) - places, np.roll(places, 1, axis=1) - places
        doubled = 2 * np.linalg.norm(mesh.facings, axis=1, keepdims=True) + 1e-30
        pulls = np.clip((ahead * behind).sum(axis=2) / doubled, 0.02, 5).ravel()
        one, other = (np.roll(mesh.triangles, step, axis=1).ravel() for step in (-1, 1))
        return cls(np.concatenate([one, other]), np.concatenate([other, one]), np.tile(pulls, 2)[:, None])

    def __call__(self, values: Floats) -> Floats:
        return sums(self.starts, self.pulls * (values[self.starts] - values[self.ends]), len(values))

    def diagonal(self, count: int) -> Floats:
        return sums(self.starts, self.pulls, count) + 1e-30


def harmonic(mesh: GraftMesh, values: Floats, free: Bools) -> Floats:
    """(vertices,): the values, with the free ones spread evenly between the rest."""
    near, used = _around(mesh, free)
    laplacian, result = _Laplacian.of(near), values.astype(np.float64)
    result[used] = _solved(laplacian, laplacian.diagonal(len(used)), result[used, None], free[used])[:, 0]
    return result


def faired(mesh: GraftMesh, free: Bools) -> GraftMesh:
    """Move the free vertices to where the skin bends least, and remove the creases in their shading."""
    beside = np.zeros(len(free), bool)
    beside[mesh.touching(free).triangles] = True
    near, used = _around(mesh, beside)
    laplacian = _Laplacian.of(near)
    areas = near.vertex_areas[:, None] + 0.1 * near.vertex_areas.mean()
    diagonal = laplacian.diagonal(len(used)) ** 2 / areas
    points, corners = mesh.points.copy(), mesh.corners.copy()
    points[used, :3] = _solved(
        lambda values: laplacian(laplacian(values) / areas), diagonal, near.positions, free[used]
    )
    corners[free[mesh.triangles], TILT] = 0
    points[:, :3] += _island_moves(mesh, points[:, :3] - mesh.positions, free)
    return replace(mesh, points=points, corners=corners)


def _island_moves(mesh: GraftMesh, moves: Floats, free: Bools) -> Floats:
    """(vertices, 3): each island that was not faired, such as an eye, moves with the skin nearest to it."""
    islands, pieces = mesh.islands, np.full(len(free), -1)
    pieces[mesh.triangles] = mesh.pieces[:, None]
    middles = sums(islands, mesh.positions, islands.max() + 1) / np.bincount(islands)[:, None]
    skin, result = np.isin(islands, islands[free]), np.zeros(middles.shape)
    for piece in np.unique(mesh.pieces).tolist():
        own = pieces == piece
        bearers, riders = np.flatnonzero(skin & own), np.unique(islands[~skin & own])
        if len(bearers):
            nearest = squared_distances(middles[riders], mesh.positions[bearers]).argmin(1)
            result[riders] = moves[bearers[nearest]]
    return result[islands]


def _around(mesh: GraftMesh, chosen: Bools) -> tuple[GraftMesh, Ints]:
    """The triangles that touch the chosen vertices, and what their vertices' numbers were."""
    near = mesh.touching(chosen)
    return near.compact(), np.unique(near.triangles)


def _solved(apply: Callable[[Floats], Floats], diagonal: Floats, start: Floats, free: Bools) -> Floats:
    """Find the (n, columns) values for which `apply` gives zero at the free rows, by conjugate gradients."""
    values, scale = start.astype(np.float64), free[:, None] / diagonal
    residual = -apply(values)
    step = residual * scale
    first = error = float((residual * step).sum())
    for _ in range(_MOST_STEPS):
        if error <= 1e-10 * first:
            break
        response = apply(step)
        length = error / (step * response).sum()
        values += length * step
        residual -= length * response
        error, before = float((residual**2 * scale).sum()), error
        step = residual * scale + error / before * step
    return values
