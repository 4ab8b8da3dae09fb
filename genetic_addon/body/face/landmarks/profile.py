"""Reads the nose, the chin and the skull from the line where a head's mirror plane cuts it."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats
from .portrait import Portrait
from .view import blurred, peaks

_NOSE = 0.035
"""A nose stands out from the profile and from the cheeks by at least this share of the eye span."""


@dataclass(frozen=True, eq=False)
class Profile:
    """All is in the portrait's pixels."""

    column: float
    image: Floats
    """(rows, columns): the depth of the skin, with a separate nose if there is one."""
    outline: Floats
    """(n, 2) depths and rows, closely spaced all round the head."""

    @property
    def depth(self) -> Floats:
        """(rows,): the front of the head."""
        return self.image[:, int(np.clip(round(self.column), 0, self.image.shape[1] - 1))]


@dataclass(frozen=True)
class Nose:
    """Rows in the portrait."""

    root: float
    tip: float
    base: float


def profile_of(portrait: Portrait, pieces: Bools, column: float) -> Profile:
    """Cut the chosen (pieces,) along a column. A scalp that is joined to them completes the outline."""
    head, view = portrait.head, portrait.view
    image = portrait.in_pixels(view.depth(view.nearest(pieces)))
    islands = {head.pieces[piece].island for piece in np.flatnonzero(portrait.skin)}
    scalp = np.array([piece.island in islands for piece in head.pieces]) & head.with_role("hair")
    corners = head.corners[(pieces | scalp)[head.piece_of]]
    across = corners[..., 0] - view.point(column + 0.01, 0, 0)[0]
    rows, starts = np.nonzero((across > 0) != np.roll(across > 0, -1, axis=1))
    a, b = across[rows, starts, None], across[rows, (starts + 1) % 3, None]
    cuts = (corners[rows, starts] * b - corners[rows, (starts + 1) % 3] * a) / (b - a)
    ends = np.column_stack([(cuts[:, 1] - portrait.box[0, 1]) / view.step, view.pixel(cuts)[:, 1]])
    firsts, lasts = ends[::2], ends[1::2]
    counts = np.minimum(np.linalg.norm(lasts - firsts, axis=1), 1000).astype(int) * 2 + 3
    own = np.repeat(np.arange(len(counts)), counts)
    shares = (np.arange(len(own)) - (np.cumsum(counts) - counts)[own]) / (counts[own] - 1)
    return Profile(column, image, firsts[own] + shares[:, None] * (lasts - firsts)[own])


def bare_nose(portrait: Portrait) -> Floats | None:
    """Return the column and row of a clear nose's root, found with no help from the eyes."""
    half, depth = portrait.half_width, portrait.depth
    reach = max(round(0.35 * half), 1)
    bulge = np.minimum(peaks(-depth, reach, 1), peaks(-depth, 2 * reach, 0)) * portrait.inside
    rows, columns = np.indices(depth.shape)
    bulge *= (np.abs(columns - portrait.middle) < 0.2 * half) & (np.abs(rows / len(depth) - 0.42) < 0.22)
    row, column = (int(at) for at in np.unravel_index(blurred(bulge, 1, 1).argmax(), depth.shape))
    if not 0.1 * half < bulge[row, column] < 0.8 * half:
        return None
    column = int(np.argmin(blurred(depth[row : row + reach // 2 + 1].mean(axis=0), 0.03 * half)))
    root = hollow(depth[:, column], row, row + round(0.95 * half))
    return np.array([column, root]) if root - row > 0.25 * half else None


def chin_and_throat(profile: Profile, eyes: float, span: float) -> tuple[Floats, Floats]:
    """Return the depth and row of the chin's bottom and of the throat, for eyes at a row."""
    depth, outline = _without_slits(profile.depth, span), profile.outline
    rows = np.arange(int(np.clip(eyes - 0.2 * span, 1, len(depth))))
    rows = rows[rows >= min(eyes - 1.8 * span, rows[-1])]
    neck = rows[np.argmax(np.where(depth[rows] < profile.image.max(), depth[rows], 0))]
    if depth[neck] > depth[rows[-1]] + 0.25 * span:
        rows = rows[rows >= neck]
    # The chin's corner is what a plane meets first when it comes from in front and below.
    row = rows[np.argmin(depth[rows] + 0.9 * rows)]
    corner = np.array([depth[row], row])
    # Only what can be seen from there counts, and not the inside of the mouth.
    along = np.round(outline @ (1, -1)).astype(int)
    order = np.lexsort((outline @ (1, 1), along))
    seen = outline[order[np.unique(along[order], return_index=True)[1]]]
    behind, below = ((seen - corner) * (1, -1) / span).T
    near = seen[(below > -0.02) & (below < 0.12) & (behind < 0.18)]
    bottom = near[np.argmin(near @ (0.4, 1))] if len(near) else corner
    under = seen[(seen[:, 0] > bottom[0]) & (behind < 0.8) & (np.abs(below - 0.12) < 0.35)]
    return bottom, under[np.argmax(under @ (1, 0.8))] if len(under) else bottom + np.array([0.3 * span, 0])


def _without_slits(depth: Floats, span: float) -> Floats:
    """Close the gap between parted lips in a row of depths."""
    return depth - peaks(depth, round(0.06 * span) + 1)


def skull_ends(profile: Profile, eyes: float, span: float) -> tuple[Floats, Floats]:
    """Return the depth and row of the crown and of the back of the skull, without a bun or a ponytail."""
    skull = profile.outline[profile.outline[:, 1] > eyes - 0.3 * span]
    if not len(skull):
        return np.array([span, eyes + span]), np.array([2 * span, eyes])
    crown = skull[skull[:, 1] > skull[:, 1].max() - 0.01 * span].mean(axis=0)
    rear = skull[skull[:, 0] >= crown[0] - 1]
    rows, first = np.unique(np.round(rear[np.argsort(rear[:, 0]), 1]), return_index=True)
    back = np.sort(rear[:, 0])[first]
    back -= peaks(back, round(0.35 * span))
    return crown, np.array([back.max(), rows[back > back.max() - 0.01 * span].mean()])


def find_nose(profile: Profile, eyes: float, chin: float, span: float) -> Nose | None:
    """Return the nose between the rows of the eyes and the chin, if one stands out."""
    depth, rows, length = blurred(profile.depth, 0.7), np.arange(len(profile.depth)), eyes - chin
    bulge = peaks(-_without_slits(depth, span), max(round(0.3 * length), 1))
    bulge = np.where((rows < eyes + 0.05 * length) & (rows > eyes - 0.65 * length), bulge, 0)
    tip = round(float(rows[bulge >= bulge.max() - 0.004 * span].mean()))
    columns = np.round(profile.column + np.array([[-0.22, 0.22], [-0.44, 0.44]]) * span).astype(int)
    near, far = profile.image[tip].take(columns, mode="clip").min(axis=1) - depth[tip]
    # A round head with no nose falls back four times as much at twice the distance.
    if min(bulge.max(), near - min(far, 0.4 * span) / 4) < _NOSE * span:
        return None
    base = hollow(depth, max(tip - round(0.2 * length), 0), tip)
    root = hollow(depth, tip, round(eyes + 0.25 * length))
    return Nose(float(np.clip(root, max(eyes - 0.05 * length, tip + 1), eyes + 0.12 * length)), tip, base)


def nose_wing(profile: Profile, nose: Nose, way: int, span: float) -> tuple[float, float]:
    """Return the column and row of the nose's wing, just inside the crease where it meets the cheek."""
    image, row = profile.image, (nose.tip + 2 * nose.base) / 3 + 0.02 * span
    columns = np.clip(round(profile.column) + way * np.arange(round(0.36 * span) + 2), 0, image.shape[1] - 1)
    rows = np.clip(np.arange(round(row - 0.03 * span), round(row + 0.03 * span) + 1), 0, len(image) - 1)
    return float(columns[max(hollow(image[np.ix_(rows, columns)].mean(axis=0), 0, len(columns)) - 1, 1)]), row


def hollow(depth: Floats, low: int, high: int) -> int:
    """Return the index that lies deepest behind the chord between two places of a row of depths."""
    part = depth[low : high + 1]
    return low + int(np.argmax(part - np.linspace(part[0], part[-1], len(part)))) if len(part) else low
