"""Places what lies off the midline: nostrils, brows, cheekbones, the jaw and the ears."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Bools, Floats
from .eyes import Eye
from .portrait import Portrait
from .view import FROM_SIDE, blobs, blurred, draw, peaks, widened

_EAR_ROWS = 80
_EAR = 0.04
"""An ear stands off the skull by more than this share of the head's half width."""


def nostril(
    depth: Floats, column: float, tip: float, base: float, way: int, span: float
) -> tuple[float, float]:
    """Return the column and row of the wing of the nose, just inside the crease where it meets the cheek."""
    columns = np.clip(round(column) + way * np.arange(round(0.36 * span) + 2), 0, depth.shape[1] - 1)
    row = (tip + 2 * base) / 3 + 0.02 * span
    rows = np.clip(np.arange(round(row - 0.03 * span), round(row + 0.03 * span) + 1), 0, len(depth) - 1)
    across = depth[np.ix_(rows, columns)].mean(axis=0)
    crease = np.argmax(across - np.linspace(across[0], across[-1], len(across)))
    return float(columns[max(crease - 1, 1)]), row


def brow(portrait: Portrait, eye: Eye, span: float) -> tuple[float, float] | None:
    """Return the column and row of the brow above an eye's middle: a piece, or a dark band on the skin."""
    column, top = eye.centre[0], eye.opening[:, 1].max()
    found = []
    for patch in portrait.pieces:
        rows = patch.pixels[np.abs(patch.pixels[:, 0] - column) < 0.05 * span + 1, 1]
        role = portrait.head.pieces[patch.piece or 0].role
        if len(rows) and patch.piece not in eye.pieces and role not in ("lashes", "cards"):
            above = (rows.mean() - top) / span
            if 0 < above < 0.4 and patch.size[0] > max(patch.size[1], 0.15 * span):
                found.append((role == "brows", -abs(above - 0.15), float(rows.mean())))
    if found:
        return column, max(found)[2]
    near = np.abs(np.arange(portrait.hits.shape[1]) - column) < 0.08 * span + 1
    dark = peaks(-blurred(portrait.colour[:, near, 0].mean(axis=1), 0.015 * span), round(0.1 * span) + 1)
    above = (np.arange(len(dark)) - top) / span
    dark *= np.exp(-0.5 * ((above - 0.16) / 0.1) ** 2) * (above > 0.08)
    return (column, float(dark.argmax())) if dark.max() > 0.025 else None


def turning_point(
    portrait: Portrait, column: float, row: float, way: int, slope: float
) -> tuple[float, float]:
    """Return the column and row where the face turns to the side: where it falls back at this slope."""
    at = int(np.clip(round(row), 0, len(portrait.depth) - 1))
    out = way * (np.arange(portrait.depth.shape[1]) - column)
    reach = np.where((portrait.hits[at] >= 0) & (out > 0), slope * out - portrait.depth[at], -np.inf)
    weights = (
        np.exp(np.maximum((reach - reach.max()) / slope, -50)) if np.isfinite(reach.max()) else out * 0 + 1
    )
    return column + way * float(weights @ out / weights.sum()), row


def ear(portrait: Portrait, side: str, eye: Floats, nose_base: Floats) -> tuple[Floats, Floats, Bools] | None:
    """Return an ear's top and bottom, and its (pieces,): what stands off the side of the skull."""
    head, box, way = portrait.head, portrait.box, 1 if side == "l" else -1
    half, middle = portrait.half_width * portrait.view.step, portrait.view.point(portrait.middle, 0, 0)[0]
    beside = way * (head.boxes[:, :, 0].mean(axis=1) - middle) > 0.75 * half
    pieces = portrait.skin | (portrait.fleshy & beside)
    frame = box.copy()
    frame[:, 0] = middle + way * half * np.array([0.5, 3])
    view = draw(head, np.flatnonzero(pieces[head.piece_of]), frame, _EAR_ROWS, FROM_SIDE[side])
    hits = view.nearest(pieces)
    out = np.maximum(-view.depth(hits) - way * middle, 0.5 * half)
    reach = max(round(0.3 * half / view.step), 1)
    raised = peaks(out - blurred(out, 1.5 * reach, 1), reach, 1)
    raised = np.minimum(raised, peaks(out, reach, 1))
    apart = (hits >= 0) & ~np.append(portrait.skin[view.pieces], True)[hits]
    mask = apart if apart.sum() > 8 else raised > _EAR * half
    mask = ~widened(widened(~widened(widened(mask, 1), 1, 1), 1), 1, 1) & (hits >= 0)
    level = view.pixel((eye + nose_base) / 2)[1]
    best, found = 0.0, None
    for pixels in blobs(mask):
        columns, rows = pixels.T
        back, height = view.point(columns.mean(), 0, 0)[1] - eye[1], np.ptp(rows) * view.step / half
        score = raised[rows, columns].sum() * np.exp(
            -(((rows.mean() - level) * view.step / (0.5 * half)) ** 2)
        )
        if (
            score > best
            and back > 0.4 * half
            and 0.25 < height < 1.5
            and abs(rows.mean() - level) * view.step < 0.6 * half
        ):
            best, found = score, pixels
    if found is None:
        return None
    ends = []
    for row in (found[:, 1].max(), found[:, 1].min()):
        columns = found[found[:, 1] == row, 0]
        column = columns[len(columns) // 2]
        ends.append(view.point(column, row, view.depths[hits[row, column]]))
    return ends[0], ends[1], pieces & ~portrait.skin
