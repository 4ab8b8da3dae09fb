"""Finds the place on a surface that each texel shows."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Floats, Ints

_MARGIN = 1.5
"""Texels this near to a triangle count as on it, so that filtering shows no seam."""


def rasterised(uvs: Floats, values: Floats, size: tuple[int, ...]) -> tuple[Ints, Floats]:
    """Return the flat indices (n,) of the texels under triangles, and their (n, channels) values.

    `uvs` is (triangles, 3, 2), `values` (triangles, 3, channels), and `size` the rows and columns.
    """
    rows, columns = size[:2]
    points = (np.nan_to_num(uvs) * (columns, rows) - 0.5).astype(np.float32)
    edges = np.roll(points, -2, axis=1) - np.roll(points, -1, axis=1)
    twice = edges[:, 0, 0] * edges[:, 1, 1] - edges[:, 0, 1] * edges[:, 1, 0]
    low = np.ceil(points.min(axis=1) - _MARGIN).astype(np.int32)
    extent = np.floor(points.max(axis=1) + _MARGIN).astype(np.int32) - low + 1
    counts = extent.prod(axis=1) * (np.abs(twice) > 1e-6) * (extent <= (2 * columns, 2 * rows)).all(axis=1)
    owners = np.repeat(np.arange(len(counts)), counts)
    within = (np.arange(len(owners)) - np.repeat(np.cumsum(counts) - counts, counts)).astype(np.int32)
    down, across = np.divmod(within, np.repeat(extent[:, 0], counts))
    # Each edge's equation gives a corner's barycentric weight, and, scaled, the distance from that edge.
    slopes = edges[..., ::-1] * np.array([-1, 1], np.float32) / np.where(twice, twice, 1)[:, None, None]
    starts = ((low[:, None] - np.roll(points, -1, axis=1)) * slopes).sum(axis=2).astype(np.float32)
    heights = 1 / np.maximum(np.linalg.norm(slopes, axis=2), 1e-20)
    x, y = across.astype(np.float32), down.astype(np.float32)
    weights, inside = [], np.full(len(owners), np.inf, np.float32)
    for corner in range(3):
        a, b, c, height = (
            np.repeat(one, counts) for one in (*slopes[:, corner].T, starts[:, corner], heights[:, corner])
        )
        weights.append(a * x + b * y + c)
        np.minimum(inside, weights[-1] * height, out=inside)
    chosen = np.concatenate([np.flatnonzero((inside < 0) & (inside > -_MARGIN)), np.flatnonzero(inside >= 0)])
    texels = (low[owners[chosen], 1] + down[chosen]) % rows * columns + (
        low[owners[chosen], 0] + across[chosen]
    ) % columns
    winners = np.full(rows * columns, -1, np.int32)
    winners[texels] = chosen  # The last one stays, so a texel inside a triangle is that triangle's.
    texels = np.flatnonzero(winners >= 0)
    chosen = winners[texels]
    shares = np.maximum(np.column_stack([weight[chosen] for weight in weights]), 0)
    shares /= shares.sum(axis=1, keepdims=True)
    return texels.astype(np.int32), np.einsum("nk,nkc->nc", shares, values.take(owners[chosen], axis=0))
