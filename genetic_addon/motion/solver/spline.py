"""Uniform cubic B-splines over a clip's frames, and least squares on their banded normal equations."""

from __future__ import annotations

from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ...math3d.arrays import Floats, Ints

_CUBIC = np.array([[1, 4, 1, 0], [-3, 0, 3, 0], [3, -6, 3, 0], [-1, 3, -3, 1]]) / 6
_REACH = 3
"""How many later control points share a frame with any one."""


@dataclass(frozen=True, eq=False)
class Spline:
    """A B-spline basis. A periodic one wraps round, so whatever it displaces still loops."""

    count: int
    """The number of control points."""
    periodic: bool
    spacing: float
    """Frames between knots."""
    controls: Ints
    """(spans, 4): the control points that shape each span."""
    frames: Ints
    """(spans, slots): each span's frames. A spare slot has no weight."""
    weights: Floats
    """(spans, slots, 4)"""
    slots: Ints
    """(frames,): each frame's place in `frames`, flattened."""

    def evaluate(self, values: Floats) -> Floats:
        """The curve, (frames, channels), that has these (count, channels) control values."""
        return (self.weights @ values[self.controls]).reshape(-1, values.shape[1])[self.slots]

    def gather(self, forces: Floats) -> Floats:
        """The transpose of `evaluate`."""
        shares = self.weights.swapaxes(1, 2) @ forces[self.frames]
        result = np.zeros((self.count, forces.shape[1]))
        for corner in range(4):
            result[self.controls[:, corner]] += shares[:, corner]
        return result

    def band(self, matrices: Floats) -> Floats:
        """From a (channels, channels) matrix a frame to the blocks that join control points i and i + k.

        The result is (count, 4, channels, channels).
        """
        size = matrices.shape[1]
        by_span = matrices.reshape(len(matrices), -1)[self.frames]
        result = np.zeros((self.count, 4, size * size))
        for corner in range(4):
            products = self.weights[:, :, corner, None] * self.weights[:, :, corner:]
            result[self.controls[:, corner], : 4 - corner] += products.swapaxes(1, 2) @ by_span
        return result.reshape(self.count, 4, size, size)

    def bends(self) -> Ints:
        """(n, 3): the runs of control points whose second differences measure the curve's acceleration."""
        starts = np.arange(self.count if self.periodic else self.count - 2)
        return (starts[:, None] + np.arange(3)) % self.count


@lru_cache(maxsize=32)
def make_spline(frames: int, spacing: float, periodic: bool) -> Spline:
    """A basis with knots about `spacing` frames apart. A loop's repeated last frame is not counted."""
    length = frames if periodic else frames - 1
    spans = max(round(length / spacing), 4 if periodic else 1)
    places = np.arange(frames) * spans / length
    span = np.minimum(places.astype(int), spans - 1)
    slot = np.arange(frames) - np.searchsorted(span, span)
    table = np.zeros((spans, slot.max() + 1), int)
    weights = np.zeros((*table.shape, 4))
    table[span, slot] = np.arange(frames)
    weights[span, slot] = (places - span)[:, None] ** np.arange(4) @ _CUBIC
    count = spans if periodic else spans + 3
    controls = (np.arange(spans)[:, None] + np.arange(4)) % count
    return Spline(count, periodic, length / spans, controls, table, weights, span * table.shape[1] + slot)


def solve_banded(band: Floats, right: Floats, periodic: bool) -> Floats:
    """Solves the symmetric system given by `Spline.band` for a (count, n) right side, in linear time.

    Control points are grouped so that each group touches only the next. A ring is folded in half first,
    which keeps its two ends side by side.
    """
    count, size = right.shape
    every = np.arange(count)
    place = np.minimum(2 * every, 2 * (count - 1 - every) + 1) if periodic else every
    width = 2 * _REACH if periodic else _REACH
    groups = -(-count // width)
    # Each group's own block, and beside it the block that joins it to the next group.
    blocks = np.zeros((groups, width, size, 2 * width, size))
    for offset in range(_REACH + 1):
        first = every if periodic else every[: count - offset]
        rows, columns, values = place[first], place[(first + offset) % count], band[first, offset]
        sides = ((rows, columns, values), (columns, rows, values.swapaxes(1, 2)))
        for row, column, value in sides[: 2 if offset else 1]:
            group = row // width
            kept = column // width >= group
            blocks[group[kept], row[kept] % width, :, (column - group * width)[kept]] += value[kept]
    for spare in range(count, groups * width):
        blocks[-1, spare % width, :, spare % width] = np.eye(size)
    matrices = blocks.reshape(groups, width * size, 2 * width * size)
    known = np.zeros((groups * width, size))
    known[place] = right
    return _solve_tridiagonal(matrices, known.reshape(groups, -1)).reshape(-1, size)[place]


def _solve_tridiagonal(matrices: Floats, right: Floats) -> Floats:
    size = right.shape[1]
    own, onward = matrices[:, :, :size], matrices[:, :, size:]
    solved = []
    for group in range(len(right) - 1):
        solved.append(np.linalg.solve(own[group], np.column_stack([onward[group], right[group]])))
        carried = onward[group].T @ solved[-1]
        own[group + 1] -= carried[:, :-1]
        right[group + 1] -= carried[:, -1]
    right[-1] = np.linalg.solve(own[-1], right[-1])
    for group in reversed(range(len(solved))):
        right[group] = solved[group][:, -1] - solved[group][:, :-1] @ right[group + 1]
    return right
