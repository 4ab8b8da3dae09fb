"""Reads the nose, the chin and the skull from the line where a head's mirror plane cuts it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats
from .portrait import Portrait
from .view import blurred, peaks

_NOSE = 0.035
"""A nose stands out from the profile by at least this share of the eye span."""


@dataclass(frozen=True, eq=False)
class Profile:
    """All is in the portrait's pixels."""

    column: float
    depth: Floats
    """(rows,): the front of the head."""
    outline: Floats
    """(n, 2) depths and rows, closely spaced all round the head."""


def profile_of(portrait: Portrait, pieces: Bools, depth: Floats, column: float) -> Profile:
    """Cut the chosen pieces, whose (rows, columns) depth this is, along a column."""
    head, view = portrait.head, portrait.view
    corners = head.corners[pieces[head.piece_of]]
    across = corners[..., 0] - view.point(column + 0.01, 0, 0)[0]
    crossed = (across > 0) != np.roll(across > 0, -1, axis=1)
    rows, starts = np.nonzero(crossed)
    a, b = across[rows, starts, None], across[rows, (starts + 1) % 3, None]
    ends = (corners[rows, starts] * b - corners[rows, (starts + 1) % 3] * a) / (b - a)
    ends = np.column_stack([(ends[:, 1] - portrait.box[0, 1]) / view.step, view.pixel(ends)[:, 1]]).reshape(
        -1, 2, 2
    )
    counts = np.linalg.norm(ends[:, 1] - ends[:, 0], axis=1).astype(int) + 2
    own = np.repeat(np.arange(len(ends)), counts)
    shares = (np.arange(len(own)) - (np.cumsum(counts) - counts)[own]) / (counts[own] - 1)
    outline = ends[own, 0] + shares[:, None] * (ends[own, 1] - ends[own, 0])
    front = depth[:, int(np.clip(round(column), 0, depth.shape[1] - 1))]
    if not len(outline):
        outline = np.column_stack([front, np.arange(len(front))])
    return Profile(column, front, outline)


def bare_nose(portrait: Portrait) -> tuple[Floats, Floats] | None:
    """Return the column and row of a clear nose's tip and root, for a head whose eyes do not show."""
    half, depth = portrait.half_width, portrait.depth
    reach = max(round(0.35 * half), 1)
    bulge = np.minimum(peaks(-depth, reach, 1), peaks(-depth, 2 * reach, 0)) * portrait.inside
    rows, columns = np.indices(depth.shape)
    bulge *= (np.abs(columns - portrait.middle) < 0.2 * half) & (np.abs(rows / len(rows) - 0.42) < 0.22)
    row, column = np.unravel_index(blurred(bulge, 1, 1).argmax(), depth.shape)
    if not 0.1 * half < bulge[row, column] < 0.8 * half:
        return None
    above = depth[row : row + round(1.1 * half), column]
    root = row + int(np.argmax(above - np.linspace(above[0], above[-1], len(above))))
    return (np.array([column, row]), np.array([column, root])) if root - row > 0.25 * half else None


def chin_and_throat(profile: Profile, eyes: float, span: float) -> tuple[Floats, Floats]:
    """Return the depth and row of the chin's bottom and of the throat, for eyes at a row."""
    depth, outline = profile.depth, profile.outline
    start = int(np.clip(eyes - 0.3 * span, 1, len(depth) - 1))
    # Down from the nose, the face ends where the profile falls back for good.
    rows = np.arange(start)
    corner = int(np.argmin(np.where(rows > eyes - 2 * span, depth[:start] + 0.9 * rows, np.inf)))
    front = depth[corner]
    near = outline[(outline[:, 1] <= corner + 1) & (outline[:, 1] > corner - 0.5 * span)]
    near = near[near[:, 0] < front + 0.25 * span]
    if not len(near):
        return np.array([front, corner]), np.array([front + 0.3 * span, corner - 0.1 * span])
    bottom = near[np.argmin(near[:, 1] + 0.4 * near[:, 0] + 10 * (near[:, 1] < corner - 0.15 * span) * span)]
    under = outline[(np.abs(outline[:, 1] - bottom[1] + 0.12 * span) < 0.2 * span)]
    under = under[(under[:, 0] >= bottom[0]) & (under[:, 0] < bottom[0] + 0.8 * span)]
    lowest = np.array([under[np.abs(under[:, 0] - deep) < 1, 1].min() for deep in under[:, 0]])
    under = under[under[:, 1] < lowest + 0.15 * span]
    return bottom, under[np.argmax(under[:, 0] + 0.8 * under[:, 1])]


def nose_rows(profile: Profile, eyes: float, chin: float, span: float) -> tuple[float, float, float] | None:
    """Return the rows of the nose's root, tip and base, or None if no nose stands out."""
    depth, rows, length = blurred(profile.depth, 0.7), np.arange(len(profile.depth)), eyes - chin
    bulge = peaks(-depth, max(round(0.3 * length), 1))
    bulge = np.where((rows < eyes + 0.05 * length) & (rows > eyes - 0.62 * length), bulge, 0)
    if bulge.max() < _NOSE * span:
        return None
    tip = round(float(rows[bulge >= bulge.max() - 0.004 * span].mean()))
    base = hollow(depth, max(tip - round(0.2 * length), 0), tip)
    root = hollow(depth, tip, min(round(eyes + 0.25 * length), len(depth) - 1))
    return float(np.clip(root, eyes - 0.05 * length, eyes + 0.12 * length)), tip, base


def hollow(depth: Floats, low: int, high: int) -> int:
    """Return the row that lies deepest behind the chord between two rows of a profile."""
    part = depth[low : high + 1]
    return low + int(np.argmax(part - np.linspace(part[0], part[-1], len(part)))) if len(part) else low
