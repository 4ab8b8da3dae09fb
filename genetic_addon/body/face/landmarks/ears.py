"""Finds an ear, as what stands off the side of the skull."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from .portrait import Portrait
from .view import FROM_SIDE, blobs, blurred, closed, draw, peaks

_ROWS = 96
_RAISED = 0.04
"""An ear stands off the skull by more than this share of the head's half width."""
_RIM = 0.36
"""An ear ends where its height, or the step down from its rim, falls to this share of the usual."""


@dataclass(frozen=True, eq=False)
class Ear:
    top: Floats
    bottom: Floats
    pieces: Bools
    """(pieces,), if it is not joined to the skin."""


def find_ear(portrait: Portrait, side: str, beside: Floats) -> Ear | None:
    """Return the ear behind a point between the eye's outer corner and the nose's base."""
    head, way = portrait.head, 1 if side == "l" else -1
    half, middle = portrait.half_width * portrait.view.step, portrait.view.point(portrait.middle, 0, 0)[0]
    centres = head.boxes.mean(axis=1)
    apart = portrait.fleshy & (way * (centres[:, 0] - middle) > 0.75 * half)
    apart &= (centres[:, 1] > beside[1] + 0.3 * half) & (np.abs(centres[:, 2] - beside[2]) < 0.6 * half)
    frame = np.array([middle, *beside[1:]]) + half * np.array([[0.5 * way, 0.1, -1], [3 * way, 2.3, 1]])
    pieces = apart if apart.any() else portrait.skin
    view = draw(head, np.flatnonzero(pieces[head.piece_of]), frame, _ROWS, FROM_SIDE[side])
    hits = view.nearest(pieces)
    out = np.maximum((-view.depth(hits) - way * middle) / half, 0.5)
    found = np.argwhere(hits >= 0)[:, ::-1] if apart.any() else _flap(out, hits >= 0, half / view.step)
    if not len(found):
        return None
    ends = []
    for row in (found[:, 1].max(), found[:, 1].min()):
        columns = found[found[:, 1] == row, 0]
        column = columns[np.argmin(np.abs(columns - np.median(found[:, 0])))]
        ends.append(view.point(column, row, view.depths[hits[row, column]]))
    return Ear(ends[0], ends[1], apart)


def _flap(out: Floats, seen: Bools, half: float) -> Ints:
    """Return the (n, 2) columns and rows of the ear, in an image of how far the head stands out."""
    reach = round(0.3 * half)
    raised = np.minimum(peaks(out - blurred(out, 1.5 * reach, 1), reach, 1), peaks(out, reach, 1))
    slope = out[:, :-2] - out[:, 2:]
    step = np.pad(peaks(slope, 3, 1) * seen[:, 2:], ((0, 0), (1, 1)))
    step = np.maximum(step, np.roll(step, -1, axis=1))
    likely = np.exp(-(((np.arange(len(out)) - len(out) / 2) / (0.5 * half)) ** 2))
    best, found = 0.0, np.zeros((0, 2), np.int64)
    for pixels in blobs(closed(raised > _RAISED) & seen):
        columns, rows = pixels.T
        signs = np.zeros((len(out), 2))
        np.maximum.at(signs, rows, np.column_stack([step[rows, columns], raised[rows, columns]]))
        shares = (signs / np.maximum(np.percentile(signs[rows], 70, axis=0), 1e-6)).min(axis=1)
        gains = np.concatenate([[0], np.cumsum(np.minimum(shares, 1.5 * _RIM) - _RIM)])
        end = int(np.argmax(gains - np.minimum.accumulate(gains)))
        start = int(np.argmin(gains[: end + 1]))
        kept = pixels[(rows >= start - 1) & (rows <= end)]
        score = float(raised[kept[:, 1], kept[:, 0]] @ likely[kept[:, 1]])
        if score > best and 0.25 * half < end - start < 1.5 * half and likely[(start + end) // 2] > 0.25:
            best, found = score, kept
    return found
