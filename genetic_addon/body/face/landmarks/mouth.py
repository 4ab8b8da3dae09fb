"""Finds the mouth: as the crease between modelled lips, as a piece or paint, or where the jaw opens."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ....math3d.arrays import Floats
from .clues import Clues
from .portrait import Patch, Portrait
from .profile import Nose, Profile, hollow
from .view import blurred, peaks

_CREASE = 0.006
"""Lips meet in a crease at least this deep, as a share of the eye span."""
_FADED = 0.33
"""The crease ends where it has this share of its usual depth."""
_USUAL_HEIGHT = 0.68
"""Where a mouth lies, from the chin's bottom to the nose's base."""
_RED_LIPS = 0.015
"""Lips that are this much redder than the skin beside them, in Oklab, show their border by colour."""


@dataclass(frozen=True)
class Mouth:
    """Columns and rows in the portrait."""

    left: tuple[float, float]
    right: tuple[float, float]
    upper: float
    seam: float
    lower: float


def find_mouth(
    portrait: Portrait,
    profile: Profile,
    nose: Nose | None,
    rows: tuple[float, float],
    span: float,
    clues: Clues,
) -> Mouth | None:
    """Return the mouth between the rows of the chin's bottom and the eyes, if there is a sign of one."""
    (chin, eyes), column = rows, profile.column
    top = nose.base if nose else chin + 0.62 * (eyes - chin)
    opening = _opening(portrait, profile, clues, (chin, top), span)
    mouth = _modelled(portrait, profile, (chin, top), span, opening)
    if mouth and not nose and mouth.left[0] - mouth.right[0] > 0.9 * span:
        mouth = None  # It is a groove that runs round the head.
    mouth = mouth or _drawn(portrait, column, (chin, nose.base if nose else eyes), span)
    if not mouth and opening:
        return usual_mouth(column, chin + (opening - chin) / _USUAL_HEIGHT, chin, span)
    return mouth


def usual_mouth(column: float, nose: float, chin: float, span: float) -> Mouth:
    """Return a mouth of the usual proportions between the rows of the nose's base and the chin's bottom."""
    seam, lip = chin + _USUAL_HEIGHT * (nose - chin), 0.11 * (nose - chin)
    return Mouth((column + 0.25 * span, seam), (column - 0.25 * span, seam), seam + lip, seam, seam - lip)


def _opening(
    portrait: Portrait, profile: Profile, clues: Clues, rows: tuple[float, float], span: float
) -> float:
    """Return the highest row where the front of the face goes down with the jaw, or 0."""
    columns, heights = portrait.view.pixel(clues.jaw).T
    front = profile.depth[np.clip(heights.astype(int), 0, len(profile.depth) - 1)]
    shown = (np.abs(columns - profile.column) < 0.1 * span) & (
        portrait.in_pixels(clues.jaw[:, 1]) < front + 0.05 * span
    )
    top = float(heights[shown].max(initial=0))
    return top if 0.3 < (top - rows[0]) / max(rows[1] - rows[0], 1) < 0.9 else 0.0


def _modelled(
    portrait: Portrait, profile: Profile, between: tuple[float, float], span: float, opening: float
) -> Mouth | None:
    (chin, nose), reach, rows = between, max(round(0.03 * span), 1), np.arange(len(profile.depth))
    # Without the face's slope, a crease on a receding jaw is still a crease.
    near = np.minimum(portrait.depth, -peaks(portrait.depth, reach) + portrait.depth + 0.04 * span)
    slope = np.clip(np.gradient(blurred(near, 2 * reach), axis=0), -1.5, 1.5)
    crease = np.minimum(peaks(portrait.depth - np.cumsum(slope, axis=0), reach), 0.04 * span)
    strength = crease * (1 + 5 * np.minimum(peaks(-portrait.colour[..., 0], reach), 0.2))
    middle = np.abs(np.arange(crease.shape[1]) - profile.column) < 0.08 * span + 1
    length = max(nose - chin, 1)
    height, usual = (rows - chin) / length, (opening - chin) / length if opening else _USUAL_HEIGHT
    likely = np.exp(-0.5 * ((height - usual) / 0.15) ** 2) * (height < 0.88) * (height > 0.3)
    seam = int(np.argmax(blurred(strength[:, middle].mean(axis=1), 0.7) * likely))
    if not likely[seam] or crease[max(seam - 1, 0) : seam + 2, middle].max(axis=0).mean() < _CREASE * span:
        return None
    strength *= portrait.depth < profile.depth[max(seam - reach, 0) : seam + reach + 1].min() + 0.35 * span
    left, right = (_corner(strength, round(profile.column), seam, way, span) for way in (1, -1))
    depth = blurred(profile.depth, 0.7)
    upper = hollow(-depth, seam, round(seam + 0.75 * (nose - seam)))
    fullest = hollow(-depth, max(round(seam - 0.3 * length), 0), seam)
    fold = hollow(depth, max(round(seam - 0.5 * length), 0), fullest)
    lower = fullest + 0.45 * (fold - fullest)
    mouth = Mouth(left, right, max(upper + 1, seam + 0.04 * span), seam, min(lower, seam - 0.05 * span))
    redness = portrait.colour[:, middle, 1].mean(axis=1)
    return replace(
        mouth, upper=_border(redness, seam, mouth.upper), lower=_border(redness, seam, mouth.lower)
    )


def _border(redness: Floats, seam: float, border: float) -> float:
    """Move a lip's border to the row where its colour ends, if that shows."""
    rows = seam + (border - seam) * np.linspace(0.4, 1.5, 23)
    along = np.interp(rows, np.arange(len(redness)), redness)
    lip, skin = along[:4].mean(), along[-4:].mean()
    return float(rows[np.argmax(np.cumsum(along - (lip + skin) / 2))]) if lip - skin > _RED_LIPS else border


def _corner(strength: Floats, column: int, row: int, way: int, span: float) -> tuple[float, float]:
    """Follow the crease sideways from a pixel, along the path that is strongest in all, until it fades."""
    columns = np.clip(column + way * np.arange(round(0.5 * span) + 1), 0, strength.shape[1] - 1)
    rows = np.arange(max(row - round(0.12 * span), 0), min(row + round(0.12 * span) + 1, len(strength)))
    band = strength[np.ix_(rows, columns)]
    bend = (rows[:, None] - rows) ** 2 * 0.15 * band[:, 0].max()
    total, steps = np.where(np.abs(rows - row) <= 1, 0.0, -np.inf), []
    for values in band.T:
        steps.append(np.argmax(total - bend, axis=1))
        total = (total - bend).max(axis=1) + values
    path = [int(total.argmax())]
    for step in steps[:0:-1]:
        path.insert(0, step[path[0]])
    along = band[path, np.arange(len(columns))]
    usual = np.median(along[: round(0.15 * span) + 1])
    end = max(int(np.argmax(np.cumsum(np.minimum(along, 0.6 * usual) - _FADED * usual))), round(0.06 * span))
    return float(columns[end]), float(rows[path[end]])


def _drawn(portrait: Portrait, column: float, between: tuple[float, float], span: float) -> Mouth | None:
    """Return the piece or paint that lies across the middle of the face."""
    chin, nose = between

    def fits(patch: Patch) -> bool:
        placed = (
            abs(patch.centre[0] - column) < 0.08 * span
            and 0.15 < (patch.centre[1] - chin) / max(nose - chin, 1) < 1
        )
        return bool(placed and max(0.08 * span, 0.9 * patch.size[1]) < patch.size[0] < span)

    patches = [*filter(fits, portrait.pieces)] or [*filter(fits, portrait.paint)]
    if not patches:
        return None
    columns, rows = max(patches, key=lambda patch: (patch.contrast + 0.02) * patch.size[0]).pixels.T
    middle = rows[np.abs(columns - column) <= np.abs(columns - column).min() + 1]
    left, right = ((end, rows[columns == end].mean()) for end in (columns.max(), columns.min()))
    seam, lip = (middle.min() + middle.max()) / 2, max((np.ptp(middle) + 1) / 2, 0.02 * span)
    return Mouth(left, right, seam + lip, seam, seam - lip)
