"""Normals of a developed part, weighted by corner angle as Blender's are."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ..arrays import Bools, Floats, Ints
from .parts import Part, row_labels


@dataclass(frozen=True, eq=False)
class Normals:
    """Corners that share a normal in the template form a fan, and share one on every character.

    That keeps sharp edges sharp, and seams that an importer split smooth.
    """

    fans: Ints
    """(corners,): each corner's fan."""
    groups: tuple[tuple[Ints, Ints], ...]
    """For faces of each size: their vertices and their corners' fans, both (size, faces)."""
    correction: Floats
    """(3, fans): from the computed normals of the template to its own, which may be custom."""

    @classmethod
    def of(cls, part: Part, faces: Bools) -> Normals:
        """For the chosen faces; `fans` lists their corners only."""
        kept = faces[part.corner_faces]
        corners, own, sizes = part.corners[kept], part.normals[kept], part.face_sizes[faces]
        flat = np.where(part.smooth, -1, np.arange(len(faces)))[part.corner_faces[kept]]
        fans = row_labels(np.column_stack([part.welded[corners], flat, np.round(own * 200).astype(np.int64)]))
        starts = np.cumsum(sizes) - sizes
        indices = [starts[sizes == size] + np.arange(size)[:, None] for size in np.unique(sizes)]
        wanted = np.zeros((fans.max() + 1, 3), np.float32)
        wanted[fans] = own
        plain = cls(fans, tuple((corners[i].astype(np.intp), fans[i].ravel()) for i in indices), 0 * wanted.T)
        return replace(plain, correction=np.ascontiguousarray((wanted - plain(part.positions)).T))

    def __call__(self, positions: Floats) -> Floats:
        """(fans, 3) for the part's (vertices, 3)."""
        axes = np.ascontiguousarray(positions.T)
        sums: Floats = np.zeros(self.correction.shape, np.float32)
        for vertices, fans in self.groups:
            points: Floats = axes.take(vertices, axis=1)
            edges: Floats = np.roll(points, -1, axis=1) - points
            face = _unit(_face_normals(points))
            edges = _unit(edges)
            cosines = np.einsum("asf,asf->sf", edges, np.roll(edges, 1, axis=1))
            angles = np.arccos(np.clip(-cosines, -1, 1))
            for axis in range(3):
                sums[axis] += np.bincount(fans, (angles * face[axis]).ravel(), sums.shape[1])
        return _unit(_unit(sums) + self.correction).T


def _face_normals(points: Floats) -> Floats:
    """(3, faces) from (3, size, faces), of any length."""
    if points.shape[1] <= 4:
        return _cross(points[:, 2] - points[:, 0], points[:, -1] - points[:, 1])
    arms = points - points[:, :1]
    return _cross(arms[:, 1:-1], arms[:, 2:]).sum(axis=1)


def _cross(a: Floats, b: Floats) -> Floats:
    return np.stack([a[1] * b[2] - a[2] * b[1], a[2] * b[0] - a[0] * b[2], a[0] * b[1] - a[1] * b[0]])


def _unit(vectors: Floats) -> Floats:
    """Along the first axis."""
    return vectors / np.sqrt(np.einsum("a...,a...->...", vectors, vectors) + np.float32(1e-36))
