"""Finds the pixels that triangles cover, and how much of each pixel every layer shows."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints

_FAINTEST = 0.01
"""A fragment that gives less than this share of its pixel is left out."""


@dataclass(frozen=True, eq=False)
class Fragments:
    """Each is the middle of one pixel on one triangle."""

    triangles: Ints
    pixels: Ints
    """(n,) flat indices, bottom row first."""
    second: Floats
    third: Floats
    """(n,): the shares of the triangle's second and third corner."""

    def __getitem__(self, chosen: Bools | Ints | slice) -> Fragments:
        rows = np.flatnonzero(chosen) if isinstance(chosen, np.ndarray) and chosen.dtype == bool else chosen
        return Fragments(self.triangles[rows], self.pixels[rows], self.second[rows], self.third[rows])

    def interpolated(self, values: Floats) -> Floats:
        """Return the (..., n) values of the fragments, given (..., 3, triangles) at the corners."""
        first = values[..., 0, :]
        result: Floats = first.take(self.triangles, axis=-1)
        for corner, shares in ((1, self.second), (2, self.third)):
            result += (values[..., corner, :] - first).take(self.triangles, axis=-1) * shares
        return result


def rasterized(x: Floats, y: Floats, rows: int, columns: int) -> Fragments:
    """Return the fragments of triangles whose corners are (3, triangles) in pixels, triangle by triangle.

    Two triangles that share an edge work it out alike, so no pixel falls between them.
    """
    x, y = x - np.float32(0.5), y - np.float32(0.5)
    first, last = (np.ceil(end).clip(0, rows).astype(np.intp) for end in (y.min(axis=0), y.max(axis=0)))
    left, right = (np.ceil(end).clip(0, columns) for end in (x.min(axis=0), x.max(axis=0)))
    across, up = x[1:] - x[0], y[1:] - y[0]
    areas = across[0] * up[1] - across[1] * up[0]
    drawn = np.flatnonzero((first < last) & (left < right) & (np.abs(areas) > 1e-6))
    own, row = _runs(first[drawn], last[drawn])
    order = np.argsort(y.take(drawn, axis=1), axis=0, kind="stable")
    xs, ys = (np.take_along_axis(one.take(drawn, axis=1), order, 0).take(own, axis=1) for one in (x, y))
    level = row.astype(np.float32)

    def crossing(low: int, high: int) -> Floats:
        return xs[low] + (xs[high] - xs[low]) * (level - ys[low]) / np.maximum(ys[high] - ys[low], 1e-12)

    ends = crossing(0, 2), np.where(level < ys[1], crossing(0, 1), crossing(1, 2))
    start, stop = (np.ceil(one(*ends)).clip(0, columns).astype(np.intp) for one in (np.minimum, np.maximum))
    span, column = _runs(start, stop)
    own = drawn[own]
    along = (column - start[span]).astype(np.float32)
    dx, dy, scale = start.astype(np.float32) - x[0, own], level - y[0, own], 1 / areas[own]
    shares = []
    for other, sign in ((1, scale), (0, -scale)):
        slope = up[other, own] * sign
        shares.append(((dx * slope - dy * across[other, own] * sign)[span] + slope[span] * along).clip(0, 1))
    return Fragments(own[span], (row * columns)[span] + column, *shares)


def _runs(starts: Ints, stops: Ints) -> tuple[Ints, Ints]:
    """Return, for all the numbers in each range, the range's index and the number."""
    counts = stops - starts
    owners = np.repeat(np.arange(len(counts)), counts)
    return owners, np.arange(len(owners)) + (stops - np.cumsum(counts))[owners]


def nearest_depths(pixels: Ints, depths: Floats, count: int) -> Floats:
    """Return (count,): the least depth at each pixel, or infinity."""
    nearest = np.full(count, np.inf, np.float32)
    np.minimum.at(nearest, pixels, depths)
    return nearest


def visible_shares(pixels: Ints, depths: Floats, alphas: Floats, count: int) -> Floats:
    """Return (n,): the share of its pixel that each fragment gives, when all are laid over each other."""
    solid = np.flatnonzero(alphas >= 1 - _FAINTEST)
    nearest = nearest_depths(pixels[solid], depths[solid], count)
    front = np.full(count, -1)  # Of two solid fragments at one depth, only one may count.
    winners = solid[depths[solid] == nearest[pixels[solid]]]
    front[pixels[winners]] = winners
    shares, through = np.zeros(len(pixels), np.float32), np.ones(count, np.float32)
    clear = np.flatnonzero((alphas > _FAINTEST) & (depths < nearest[pixels]) & (alphas < 1 - _FAINTEST))
    if len(clear):
        ranks = (depths[clear] - depths[clear].min()) / (np.ptp(depths[clear]) + 1e-30)
        clear = clear[np.argsort(pixels[clear] + 0.5 * ranks.astype(np.float64), kind="stable")]
        logs = np.log1p(-alphas[clear].astype(np.float64))
        before, firsts = np.cumsum(logs) - logs, np.flatnonzero(np.diff(pixels[clear], prepend=-1))
        before -= np.repeat(before[firsts], np.diff(firsts, append=len(clear)))
        shares[clear] = alphas[clear] * np.exp(before)
        through[pixels[clear[firsts]]] = np.exp(np.add.reduceat(logs, firsts))
    shares[front[front >= 0]] = through[front >= 0]
    return shares * (shares > _FAINTEST / 4)
