"""Spreads values that are known at scattered points smoothly through the space around them."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Floats, Ints
from ...mesh.parts import row_labels

_CELLS_IN_REACH = 3.2
"""With fewer cells across a kernel, the grid would show as bumps."""
_EMPTY = 0.3
"""The weight of empty space, beside about 8 on a surface. It makes a value fade with distance."""
_BLOCK = 96


def cell_labels(points: Floats, size: float | Floats) -> Ints:
    """Return (n,) labels that are equal for the (n, 3) points in one cell of a grid."""
    return row_labels(np.floor(points / size).astype(np.int64))


def neighbourhoods(points: Floats, others: Floats, reach: float) -> Iterator[tuple[Ints, Ints]]:
    """Yield compact blocks of (n, 3) points, each with the (m, 3) others that may lie within reach of it."""
    ours, theirs = (np.ascontiguousarray(each.T, np.float32) for each in (points, others))
    pending = [(np.arange(len(points)), np.arange(len(others)), theirs)] if len(points) else []
    while pending:
        rows, columns, near = pending.pop()
        own = ours.take(rows, axis=1)
        low, high = own.min(axis=1, keepdims=True), own.max(axis=1, keepdims=True)
        inside = (near > low - reach) & (near < high + reach)
        kept = np.flatnonzero(inside[0] & inside[1] & inside[2])
        columns = columns.take(kept)
        if len(rows) > _BLOCK and len(rows) * len(columns) > 4 * _BLOCK**2:
            order = rows[np.argsort(own[np.argmax(high - low)], kind="stable")]
            near = near.take(kept, axis=1)
            pending += [(order[: len(rows) // 2], columns, near), (order[len(rows) // 2 :], columns, near)]
        elif len(columns):
            yield rows, columns


def squares_between(points: Floats, others: Floats) -> Floats:
    """Return (n, m) squared distances in single precision, between points of any dimension near 0."""
    ours, theirs = _lifted(points, others)
    return ours @ theirs.T


def _lifted(points: Floats, others: Floats) -> tuple[Floats, Floats]:
    """Add two columns to each, so that the product of two rows is the squared distance."""
    ours = np.column_stack([points, (points**2).sum(axis=1), np.ones(len(points))])
    theirs = np.column_stack([-2 * others, np.ones(len(others)), (others**2).sum(axis=1)])
    return ours.astype(np.float32), theirs.astype(np.float32)


def closest(points: Floats, others: Floats, reach: float) -> tuple[Ints, Floats]:
    """Return each point's closest other (n,) and its distance (n,), which is `reach` at most.

    The first three columns are a position. Any further ones count towards the distance too.
    """
    found, squares = np.zeros(len(points), np.int64), np.full(len(points), reach**2)
    ours, theirs = _lifted(points, others)
    for rows, columns in neighbourhoods(points[:, :3], others[:, :3], reach):
        block = ours.take(rows, axis=0) @ theirs.take(columns, axis=0).T
        best = block.argmin(axis=1)
        found[rows], squares[rows] = columns[best], block[np.arange(len(rows)), best]
    return found, np.sqrt(squares.clip(0, reach**2))


@dataclass(frozen=True, eq=False)
class Cells:
    """Points gathered into the cells of a grid that is fine enough for a kernel of a given reach."""

    reach: float
    centres: Floats
    """(cells, 3)"""
    members: Ints
    """The points, cell after cell."""
    counts: Ints
    """(cells,)"""

    @classmethod
    def of(cls, points: Floats, spacing: Floats, reach: float) -> Cells:
        """Gather those of (n, 3) points whose (n,) spacing lets them show detail of this size."""
        size = reach / _CELLS_IN_REACH
        fine = np.flatnonzero(spacing <= max(size, spacing.min()))
        labels = cell_labels(points[fine], size)
        members, counts = fine[np.argsort(labels, kind="stable")], np.bincount(labels)
        return cls(reach, cls(reach, points, members, counts).means(points), members, counts)

    def means(self, values: Floats) -> Floats:
        """Return the (cells, k) means of (n, k) values."""
        sums = np.add.reduceat(values[self.members], np.cumsum(self.counts) - self.counts)
        return (sums / self.counts[:, None]).astype(np.float32)


@dataclass(frozen=True, eq=False)
class Kernel:
    """A sparse matrix that gives each of some points a weighted mean of the cells within its reach."""

    count: int
    blocks: tuple[tuple[Ints, Ints, Floats], ...]

    @classmethod
    def of(cls, points: Floats, cells: Cells) -> Kernel:
        ours, theirs = _lifted(points / cells.reach, cells.centres / cells.reach)
        blocks = []
        for rows, columns in neighbourhoods(points, cells.centres, cells.reach):
            weights = np.maximum(1 - ours[rows] @ theirs[columns].T, 0)
            weights *= weights
            weights *= weights
            blocks.append((rows, columns, weights / (weights.sum(axis=1, keepdims=True) + _EMPTY)))
        return cls(len(points), tuple(blocks))

    def __call__(self, values: Floats) -> Floats:
        """Return (points, k) for (cells, k) values."""
        spread = np.zeros((self.count, values.shape[1]), np.float32)
        for rows, columns, weights in self.blocks:
            spread[rows] = weights @ values.take(columns, axis=0)
        return spread
