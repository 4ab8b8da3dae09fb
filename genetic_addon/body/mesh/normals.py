"""Computes the normals of a developed part, weighted by corner angle as Blender's are."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import units
from .parts import Part, row_labels

_KNOTS = (1 - np.cos((np.arange(4) + 0.5) * np.pi / 4)) / 2
_CUBIC = np.polyfit(_KNOTS, np.arccos(_KNOTS) / np.sqrt(1 - _KNOTS), 3).round(6).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Normals:
    """Corners that share a normal in the template form a fan, and share one on every character.

    That keeps sharp edges sharp, and seams that an importer split smooth.
    """

    fans: Ints
    """(corners,): each corner's fan."""
    groups: tuple[Ints, ...]
    """For faces of each size: their vertices (size + 1, faces), with the first again at the end."""
    fan_sums: _Sums
    """Adds up the corners of each fan, which it takes in the order of `groups`."""
    correction: Floats
    """(3, fans): from the computed normals of the template to its own, which may be custom."""

    @classmethod
    def of(cls, part: Part, faces: Bools) -> Normals:
        """Prepare the normals of the chosen faces. `fans` lists only their corners."""
        kept = faces[part.corner_faces]
        corners, own, sizes = part.corners[kept], part.normals[kept], part.face_sizes[faces]
        flat = np.where(part.smooth, -1, np.arange(len(faces)))[part.corner_faces[kept]]
        fans = row_labels(np.column_stack([part.welded[corners], flat, np.round(own * 200).astype(np.int64)]))
        starts = np.cumsum(sizes) - sizes
        indices = [starts[sizes == size] + np.arange(size)[:, None] for size in np.unique(sizes)]
        wanted = np.zeros((fans.max() + 1, 3), np.float32)
        wanted[fans] = own
        groups = tuple(corners[np.vstack([i, i[:1]])].astype(np.intp) for i in indices)
        plain = cls(fans, groups, _Sums.of(np.concatenate([fans[i].ravel() for i in indices])), 0 * wanted.T)
        return replace(plain, correction=np.ascontiguousarray((wanted - plain(part.positions)).T))

    def __call__(self, positions: Floats) -> Floats:
        """Return the (fans, 3) normals for the part's (vertices, 3)."""
        axes, start = np.ascontiguousarray(positions.T), 0
        weighted = np.empty((3, len(self.fans) + 1), np.float32)
        weighted[:, -1] = 0
        for vertices in self.groups:
            points: Floats = axes.take(vertices, axis=1, mode="wrap")  # The fastest mode.
            angles, face = _corner_angles(points), units(_face_normals(points[:, :-1]).T).T
            for axis in range(3):
                room = weighted[axis, start : start + angles.size].reshape(angles.shape)
                np.multiply(angles, face[axis], out=room)
            start += angles.size
        return units(units(self.fan_sums(weighted).T) + self.correction.T)


@dataclass(frozen=True, eq=False)
class _Sums:
    """Adds up columns by label. Gathering them from a table is faster than `bincount`."""

    table: Ints
    """(width, labels): each label's first columns, or else the last, which holds zeros."""
    further: Ints
    """The few columns for which the table has no room."""
    further_labels: Ints

    @classmethod
    def of(cls, labels: Ints) -> _Sums:
        order, counts = np.argsort(labels, kind="stable"), np.bincount(labels)
        ranks = np.arange(len(labels)) - (np.cumsum(counts) - counts)[labels[order]]
        table = np.full((int(np.percentile(counts, 90)), len(counts)), len(labels))
        fits = ranks < len(table)
        table[ranks[fits], labels[order[fits]]] = order[fits]
        return cls(table, order[~fits], labels[order[~fits]])

    def __call__(self, values: Floats) -> Floats:
        """Return the (3, labels) sums of (3, columns + 1) values."""
        sums: Floats = values.take(self.table, axis=1, mode="wrap").sum(axis=1)
        for axis in range(3) if len(self.further) else ():
            np.add.at(sums[axis], self.further_labels, values[axis].take(self.further))
        return sums


def _corner_angles(points: Floats) -> Floats:
    """Return the (size, faces) angles of faces that are given as closed rings, (3, size + 1, faces)."""
    edges = np.empty_like(points)
    np.subtract(points[:, 1:], points[:, :-1], out=edges[:, 1:])
    edges[:, 0] = edges[:, -1]
    lengths = np.sqrt(np.einsum("asf,asf->sf", edges, edges) + np.float32(1e-36))
    cosines = np.einsum("asf,asf->sf", edges[:, 1:], edges[:, :-1])
    cosines /= -(lengths[1:] * lengths[:-1])
    return _arccos(cosines)


def _arccos(cosines: Floats) -> Floats:
    """Return the angles to within 1e-4, in a third of numpy's time: a cubic times the root of 1 - |x|."""
    sizes = np.minimum(np.abs(cosines), 1)
    angles: Floats = sizes * _CUBIC[0]
    for factor in _CUBIC[1:-1]:
        angles += factor
        angles *= sizes
    angles += _CUBIC[-1]
    angles *= np.sqrt(np.subtract(1, sizes, out=sizes), out=sizes)
    right = np.float32(np.pi / 2)
    np.copysign(np.subtract(right, angles, out=angles), cosines, out=angles)
    return np.subtract(right, angles, out=angles)


def _face_normals(points: Floats) -> Floats:
    """Return (3, faces) normals, of any length, of faces that are given as (3, size, faces)."""
    if points.shape[1] <= 4:
        return cross(points[:, 2] - points[:, 0], points[:, -1] - points[:, 1])
    arms = points - points[:, :1]
    return cross(arms[:, 1:-1], arms[:, 2:]).sum(axis=1)


def cross(a: Floats, b: Floats) -> Floats:
    """Return the cross products of vectors that lie along the first axis, which is the faster layout."""
    result = np.empty_like(a)
    for axis in range(3):
        np.subtract(a[axis - 2] * b[axis - 1], a[axis - 1] * b[axis - 2], out=result[axis])
    return result
