"""Finds the mouth: as the crease between modelled lips, or as a piece or paint on the skin."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Floats
from .portrait import Portrait
from .profile import Profile, hollow
from .view import blurred, peaks

_CREASE = 0.006
"""Lips meet in a crease at least this deep, as a share of the eye span."""
_FADED = 0.25
"""The crease ends where it has this share of its usual depth."""
USUAL_HEIGHT = 0.68
"""Where a mouth lies, from the chin's bottom to the nose's base."""


@dataclass(frozen=True)
class Mouth:
    """Columns and rows in the portrait."""

    left: tuple[float, float]
    right: tuple[float, float]
    upper: float
    seam: float
    lower: float


def modelled_mouth(
    portrait: Portrait, profile: Profile, nose: float, chin: float, span: float
) -> Mouth | None:
    """Return the lips between the rows of the nose's base and the chin's bottom."""
    reach, rows, length = max(round(0.03 * span), 1), np.arange(len(profile.depth)), nose - chin
    crease = np.minimum(peaks(_level(portrait.depth, reach), reach), 0.04 * span)
    dark = np.minimum(peaks(-portrait.colour[..., 0], reach), 0.2)
    near = np.abs(np.arange(crease.shape[1]) - profile.column) < 0.08 * span + 1
    height = (rows - chin) / max(length, 1)
    likely = np.exp(-0.5 * ((height - USUAL_HEIGHT) / 0.15) ** 2) * (height < 0.88) * (height > 0.3)
    strength = crease + 0.1 * span * dark
    seam = int(np.argmax(blurred(strength[:, near].mean(axis=1), 0.7) * likely))
    if not likely[seam] or crease[max(seam - 1, 0) : seam + 2, near].max(axis=0).mean() < _CREASE * span:
        return None
    left, right = (_corner(strength, round(profile.column), seam, way, span) for way in (1, -1))
    depth = blurred(profile.depth, 0.7)
    top = min(round(seam + 0.75 * (nose - seam)), len(depth) - 1)
    upper = hollow(-depth, seam, top)
    fullest = hollow(-depth, max(round(seam - 0.3 * length), 0), seam)
    fold = hollow(depth, max(round(seam - 0.5 * length), 0), fullest)
    return Mouth(
        left, right, max(upper + 1, seam + 0.05 * span), seam, min((fullest + fold) / 2, seam - 0.05 * span)
    )


def _level(depth: Floats, reach: int) -> Floats:
    """Take the face's slope out of a depth image, so that a crease on a receding jaw is still a crease."""
    return depth - blurred(depth, 3 * reach)


def _corner(strength: Floats, column: int, row: int, way: int, span: float) -> tuple[float, float]:
    """Follow the crease sideways from a pixel, along the path that is strongest in all, until it fades."""
    columns = column + way * np.arange(round(0.5 * span) + 1)
    columns = columns[(columns >= 0) & (columns < strength.shape[1])]
    rows = np.arange(max(row - round(0.12 * span), 0), min(row + round(0.12 * span) + 1, len(strength)))
    band = strength[np.ix_(rows, columns)]
    bend = np.abs(rows[:, None] - rows) ** 2 * 0.15 * band[:, 0].max()
    total, steps = np.where(np.abs(rows - row) <= 1, 0.0, -np.inf), []
    for values in band.T:
        steps.append(np.argmax(total - bend, axis=1))
        total = (total - bend).max(axis=1) + values
    path = [int(total.argmax())]
    for step in steps[:0:-1]:
        path.append(step[path[-1]])
    along = band[path[::-1], np.arange(len(columns))]
    usual = np.median(along[: round(0.18 * span) + 1])
    end = int(np.argmax(np.cumsum(np.minimum(along, usual * 0.6) - _FADED * usual)))
    return float(columns[end]), float(rows[path[::-1][end]])


def drawn_mouth(portrait: Portrait, column: float, nose: float, chin: float, span: float) -> Mouth | None:
    """Return the patch that lies across the middle of the face, under the nose."""
    for source in ("pieces", "paint"):
        patches = [
            patch
            for patch in getattr(portrait, source)
            if abs(patch.centre[0] - column) < 0.08 * span
            and chin + 0.15 * (nose - chin) < patch.centre[1] < nose
            and max(0.1 * span, 0.9 * patch.size[1]) < patch.size[0] < span
        ]
        if patches:
            columns, rows = max(patches, key=lambda patch: (patch.contrast + 0.02) * patch.size[0]).pixels.T
            middle = rows[np.abs(columns - column) <= np.abs(columns - column).min() + 1]
            left, right = ((end, rows[columns == end].mean()) for end in (columns.max(), columns.min()))
            seam, least = (middle.min() + middle.max()) / 2, 0.02 * span
            return Mouth(
                left,
                right,
                max(middle.max() + 0.5, seam + least),
                seam,
                min(middle.min() - 0.5, seam - least),
            )
    return None
