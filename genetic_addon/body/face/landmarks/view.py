"""Draws a head from the front or the side into small images, and filters them."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ...mesh.surface import connected
from .head import Head

FRONT = np.array([[1, 0, 0], [0, 0, 1], [0, 1, 0]], np.float32)
"""Its rows are the directions of an image's columns, of its rows, and of depth."""
FROM_SIDE = {
    "l": np.array([[0, 1, 0], [0, 0, 1], [-1, 0, 0]], np.float32),
    "r": np.array([[0, 1, 0], [0, 0, 1], [1, 0, 0]], np.float32),
}


@dataclass(frozen=True, eq=False)
class View:
    """Every place where a pixel's line of sight meets a triangle, hidden ones too. Rows run upward."""

    head: Head
    axes: Floats
    origin: Floats
    """(2,): the middle of the first pixel."""
    step: float
    shape: tuple[int, int]
    pixels: Ints
    """(hits,), each a row times the width plus a column."""
    triangles: Ints
    shares: Floats
    """(hits, 3) barycentric coordinates."""
    depths: Floats
    pieces: Ints

    def nearest(self, pieces: Bools) -> Ints:
        """Return (rows, columns): the nearest hit on any of the chosen (pieces,), or -1."""
        hits = np.flatnonzero(pieces[self.pieces])
        depth = np.full(self.shape[0] * self.shape[1], np.inf, np.float32)
        np.minimum.at(depth, self.pixels[hits], self.depths[hits])
        hits = hits[self.depths[hits] == depth[self.pixels[hits]]]
        found = np.full(len(depth), -1)
        found[self.pixels[hits]] = hits
        return found.reshape(self.shape)

    def depth(self, hits: Ints) -> Floats:
        """Return the depth of hits, which is infinite for -1."""
        return np.append(self.depths, np.float32(np.inf))[hits]

    def colour(self, hits: Ints) -> Floats:
        """Return the (..., 3) Oklab colours of hits, which are 0 for -1."""
        found, seen = np.zeros((*hits.shape, 3), np.float32), hits[hits >= 0]
        found[hits >= 0] = self.head.colours(self.triangles[seen], self.shares[seen])
        return found

    def point(self, column: float, row: float, depth: float) -> Floats:
        return np.array([*(self.origin + self.step * np.array([column, row])), depth]) @ self.axes

    def pixel(self, point: Floats) -> Floats:
        """Return the column and the row of a point, as fractions."""
        return (point @ self.axes[:2].T - self.origin) / self.step


def draw(head: Head, triangles: Ints, box: Floats, rows: int, axes: Floats = FRONT) -> View:
    """Draw some of a head's triangles, as far as they lie in a (2, 3) box."""
    low, high = np.sort(box @ axes.T, axis=0)
    step = max(float((high - low)[:2].max()), 1e-9) / rows
    # An uneven start keeps the pixels off the edges of a symmetric mesh.
    origin = low[:2] + 0.37 * step
    size = np.maximum(np.ceil((high[:2] - origin) / step), 1).astype(np.int32)
    turned = head.positions @ axes.T
    turned[:, :2] = (turned[:, :2] - origin) / step
    a, b, c = turned[head.triangles[triangles].T]
    least, most = np.minimum(np.minimum(a, b), c), np.maximum(np.maximum(a, b), c)
    first = np.clip(np.ceil(least[:, :2]), 0, size).astype(np.int32)
    spans = np.maximum(np.clip(np.floor(most[:, :2]), -1, size - 1).astype(np.int32) - first + 1, 0)
    b, c = b - a, c - a
    area = b[:, 0] * c[:, 1] - b[:, 1] * c[:, 0]
    counts = spans[:, 0] * spans[:, 1] * (np.abs(area) > 1e-6) * (least[:, 2] <= high[2])
    own = np.repeat(np.arange(len(counts)), counts)
    row, column = np.divmod(np.arange(len(own)) - (np.cumsum(counts) - counts)[own], spans[:, 0][own])
    row, column = row + first[:, 1][own], column + first[:, 0][own]
    x, y, scale = column - a[:, 0][own], row - a[:, 1][own], 1 / area[own]
    u = (x * c[:, 1][own] - y * c[:, 0][own]) * scale
    v = (y * b[:, 0][own] - x * b[:, 1][own]) * scale
    kept = np.flatnonzero((u >= 0) & (v >= 0) & (u + v <= 1))
    shares = np.stack([1 - u[kept] - v[kept], u[kept], v[kept]], axis=1).astype(np.float32)
    solid = head.is_solid(triangles[own[kept]], shares)
    kept, shares = kept[solid], shares[solid]
    own = own[kept]
    depths = a[:, 2][own] + shares[:, 1] * b[:, 2][own] + shares[:, 2] * c[:, 2][own]
    pixels, shape = row[kept] * size[0] + column[kept], (int(size[1]), int(size[0]))
    return View(
        head, axes, origin, step, shape, pixels, triangles[own], shares, depths, head.piece_of[triangles[own]]
    )


def blurred(image: Floats, spread: float, axis: int = 0) -> Floats:
    """Blur an image, or a row of values, along one axis by a Gaussian of this deviation in pixels."""
    steps = np.arange(image.shape[axis], dtype=np.float32)
    weights = np.exp(-0.5 * np.minimum(((steps[:, None] - steps) / max(spread, 0.1)) ** 2, 60))
    weights /= weights.sum(axis=1, keepdims=True)
    return np.moveaxis(np.tensordot(weights, image, (1, axis)), 0, axis)


def widened(image: Floats, reach: int, axis: int = 0) -> Floats:
    """Give each pixel the greatest value within reach along one axis."""
    steps, last, done = np.arange(image.shape[axis]), image.shape[axis] - 1, 0
    while done < reach:
        by = min(done + 1, reach - done)
        ahead, behind = (
            image.take(np.minimum(steps + by, last), axis),
            image.take(np.maximum(steps - by, 0), axis),
        )
        image, done = np.maximum(image, np.maximum(ahead, behind)), done + by
    return image


def peaks(image: Floats, reach: int, axis: int = 0) -> Floats:
    """Return how far each pixel rises above its surroundings along one axis: a top-hat filter."""
    return image - widened(-widened(-image, reach, axis), reach, axis)


def closed(mask: Bools) -> Bools:
    """Fill the gaps of one or two pixels in a (rows, columns) mask."""
    grown = widened(widened(mask.astype(np.float32), 1), 1, 1)
    return widened(widened(-grown, 1), 1, 1) < 0


def blobs(mask: Bools) -> list[Ints]:
    """Return the (n, 2) columns and rows of each connected patch of a (rows, columns) mask."""
    if not mask.any():
        return []
    numbers = np.cumsum(mask).reshape(mask.shape) - 1
    across, up = mask[:, 1:] & mask[:, :-1], mask[1:] & mask[:-1]
    starts = np.concatenate([numbers[:, 1:][across], numbers[1:][up]])
    ends = np.concatenate([numbers[:, :-1][across], numbers[:-1][up]])
    return grouped(np.argwhere(mask)[:, ::-1], connected(starts, ends, int(mask.sum())))


def grouped(rows: Ints, labels: Ints) -> list[Ints]:
    """Split rows by their (n,) labels, in the labels' order."""
    order = np.argsort(labels, kind="stable")
    return np.split(rows[order], np.flatnonzero(np.diff(labels[order])) + 1) if len(rows) else []
