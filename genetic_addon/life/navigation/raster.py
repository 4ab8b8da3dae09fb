"""Rasterising triangles onto a square lattice. Lengths across are in cells, with a node at each integer."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...body.mesh.surface import area_normals, connected
from ...math3d.arrays import Floats, Ints

_BATCH = 400_000
"""How many cells are handled at once, which bounds the memory that a large mesh takes."""


def runs(counts: Ints) -> tuple[Ints, Ints]:
    """For runs of these lengths laid end to end, return each member's run and its place in the run."""
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)


def covered(triangles: Floats, shape: tuple[int, int]) -> Iterator[tuple[Ints, Floats, Floats]]:
    """Yield in batches the flat nodes under the triangles, the height above each, and the normal there."""
    for batch in _batches(triangles, shape):
        owners, ends = _cuts(batch, 0, shape[0])
        low, high = ends[:, 0], ends[:, 1]
        cuts, ys = _whole_numbers(low[:, 1], high[:, 1], shape[1])
        share = np.clip((ys - low[cuts, 1]) / np.maximum(high[cuts, 1] - low[cuts, 1], 1e-9), 0, 1)
        heights = low[cuts, 2] + share * (high[cuts, 2] - low[cuts, 2])
        normals = area_normals(batch)
        yield np.rint(low[cuts, 0]).astype(np.int64) * shape[1] + ys, heights, normals[owners[cuts]]


def pieces(triangles: Floats, shape: tuple[int, int]) -> Iterator[tuple[Floats, Floats, Floats]]:
    """Yield in batches (pieces, 2) points at most a cell apart all over the triangles, with the lowest and
    highest height at each. Upright and very thin triangles, which cover no node, are caught too."""
    for batch in _batches(triangles, shape):
        edges = np.stack([batch, np.roll(batch, 1, axis=1)], axis=2).reshape(-1, 2, 3)
        lines = np.concatenate([edges, _cuts(batch, 0, shape[0])[1], _cuts(batch, 1, shape[1])[1]])
        spans = lines[:, 1] - lines[:, 0]
        counts = np.ceil(np.hypot(spans[:, 0], spans[:, 1])).astype(np.int64) + 1
        owners, places = runs(counts)
        steps = (spans / np.maximum(counts - 1, 1)[:, None])[owners]
        points = lines[owners, 0] + steps * places[:, None]
        reach = np.abs(steps[:, 2]) * np.where(counts[owners] > 1, 0.5, 1)
        low = np.maximum(points[:, 2] - reach, lines[:, :, 2].min(axis=1)[owners])
        high = np.minimum(points[:, 2] + reach, lines[:, :, 2].max(axis=1)[owners])
        inside = ((points[:, :2] >= 0) & (points[:, :2] <= np.array(shape) - 1)).all(axis=1)
        yield points[inside, :2], low[inside], high[inside]


def _batches(triangles: Floats, shape: tuple[int, int]) -> Iterator[Floats]:
    low, high = triangles[:, :, :2].min(axis=1), triangles[:, :, :2].max(axis=1)
    near = ((high >= 0) & (low <= np.array(shape))).all(axis=1)
    work = np.cumsum((np.minimum(high - low, shape)[near] + 3).prod(axis=1))
    yield from np.split(triangles[near], np.flatnonzero(np.diff(work // _BATCH)) + 1)


def _whole_numbers(low: Floats, high: Floats, count: int) -> tuple[Ints, Ints]:
    """List the whole numbers from 0 to below `count` in each interval, as the intervals and the numbers."""
    first = np.maximum(np.ceil(low - 1e-6), 0).astype(np.int64)
    last = np.minimum(np.floor(high + 1e-6), count - 1).astype(np.int64)
    owners, places = runs(np.maximum(last - first + 1, 0))
    return owners, first[owners] + places


def _cuts(triangles: Floats, axis: int, count: int) -> tuple[Ints, Floats]:
    """Cut the triangles along lattice lines. Return each cut's triangle, and its (cuts, 2, 3) sorted ends."""
    order = np.argsort(triangles[:, :, axis], axis=1)
    corners = np.take_along_axis(triangles, order[:, :, None], axis=1)
    owners, lines = _whole_numbers(corners[:, 0, axis], corners[:, 2, axis], count)
    first, middle, last = corners[owners].transpose(1, 0, 2)

    def along(start: Floats, end: Floats) -> Floats:
        share = (lines - start[:, axis]) / np.maximum(end[:, axis] - start[:, axis], 1e-9)
        return start + np.clip(share, 0, 1)[:, None] * (end - start)

    long = along(first, last)
    short = np.where((lines < middle[:, axis])[:, None], along(first, middle), along(middle, last))
    swapped = (long[:, 1 - axis] > short[:, 1 - axis])[:, None]
    return owners, np.stack([np.where(swapped, short, long), np.where(swapped, long, short)], axis=1)


def shifted(grid: np.ndarray, x: int, y: int, fill: complex) -> np.ndarray:
    """Return, for each node, the value that lies `x` and `y` nodes further on."""
    moved = np.full_like(grid, fill)
    width, depth = grid.shape
    if abs(x) < width and abs(y) < depth:
        moved[max(-x, 0) : width - max(x, 0), max(-y, 0) : depth - max(y, 0)] = grid[
            max(x, 0) : width - max(-x, 0), max(y, 0) : depth - max(-y, 0)
        ]
    return moved


SIDES = ((1, 0), (-1, 0), (0, 1), (0, -1))
AROUND = (*SIDES, (1, 1), (1, -1), (-1, 1), (-1, -1))


def regions(free: np.ndarray) -> Ints:
    """Label each connected region of a grid of booleans, with -1 outside them. The rim is not free."""
    flat, depth = free.ravel(), free.shape[1]
    strips = np.cumsum(flat & ~np.roll(flat, 1))
    joined = np.flatnonzero(flat[:-depth] & flat[depth:])
    labels = connected(strips[joined], strips[joined + depth], strips[-1] + 1)
    return np.where(flat, labels[strips], -1).reshape(free.shape)
