"""Places the landmarks around an eye: its corners, its lids and its brow."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Floats
from .eyes import Eye
from .portrait import Portrait
from .view import blurred, peaks

_TEAR_DUCT = 0.2
"""How much further than the eyeball shows the opening may run towards the nose, as a share of its width."""
_DARK_BROW = 0.025
"""A painted brow is darker than the skin above and below by this much, in Oklab."""


def eye_landmarks(portrait: Portrait, eye: Eye, side: str) -> dict[str, Floats]:
    """Return the corners and the middles of the lids, on the rim of the opening."""
    (columns, rows), depth, view = eye.opening.T, portrait.depth, portrait.view
    if eye.pieces:
        depth = np.minimum(
            depth, portrait.in_pixels(view.depth(view.nearest(portrait.head.only(*eye.pieces))))
        )
    outward, found = 1 if side == "l" else -1, {}
    for name, way in (("eye_outer", outward), ("eye_inner", -outward)):
        end = (columns * way).max()
        found[name] = (way * (end + 0.5), rows[columns * way >= end - 1].mean())
    if eye.ball:
        found["eye_inner"] = _past_tear_duct(portrait, *found["eye_inner"], -outward, int(np.ptp(columns)))
    middle = np.abs(columns - eye.centre[0]) <= np.abs(columns - eye.centre[0]).min() + 1
    found["eyelid_upper"] = (eye.centre[0], rows[middle].max() + 0.5)
    found["eyelid_lower"] = (eye.centre[0], rows[middle].min() - 0.5)
    return {f"{name}_{side}": portrait.point(*at, depth, reach=1) for name, at in found.items()}


def _past_tear_duct(
    portrait: Portrait, column: float, row: float, way: int, width: int
) -> tuple[float, float]:
    """Follow the groove between the lids from where the eyeball ends to where they meet."""
    groove = peaks(portrait.depth, max(round(0.1 * width), 1))
    for _ in range(round(_TEAR_DUCT * width)):
        rows = [portrait.row(row + step) for step in (0, -1, 1)]
        ahead = groove[rows, int(np.clip(round(column + way), 0, groove.shape[1] - 1))]
        if ahead.max() < 0.04 * width:
            break
        column, row = column + way, rows[int(ahead.argmax())]
    return column, row


def brow_row(portrait: Portrait, eye: Eye, span: float) -> float | None:
    """Return the row of the brow above an eye's middle: a piece, or a dark band on the skin."""
    column, top, found = eye.centre[0], eye.opening[:, 1].max(), []
    for patch in portrait.pieces:
        rows = patch.pixels[np.abs(patch.pixels[:, 0] - column) < 0.05 * span + 1, 1]
        role = portrait.head.pieces[patch.piece or 0].role
        if len(rows) and patch.piece not in eye.pieces and role not in ("lashes", "cards"):
            above = (rows.mean() - top) / span
            if -0.02 < above < 0.4 and patch.size[0] > max(1.3 * patch.size[1], 0.15 * span):
                found.append((role == "brows", -abs(above - 0.15), float(rows.mean())))
    if found:
        return max(found)[2]
    near = np.abs(np.arange(portrait.hits.shape[1]) - column) < 0.08 * span + 1
    above = (np.arange(len(portrait.hits)) - top) / span
    dark = -blurred(portrait.colour[:, near, 0].mean(axis=1), 0.015 * span)
    dark = np.where(above > 0.03, dark, dark[(above > 0) & (above < 0.4)].min(initial=0))
    dark = peaks(dark, round(0.1 * span) + 1) * np.exp(-0.5 * ((above - 0.16) / 0.1) ** 2) * (above > 0.06)
    return float(dark.argmax()) if dark.max() > _DARK_BROW else None
