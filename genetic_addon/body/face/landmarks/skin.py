"""Tells which pieces of a head are its skin."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Bools, Floats
from .head import WORN, Head
from .view import draw

SAME_TONE = 0.05
"""How much `unlike` may find between two stretches of one skin."""
_ROWS = 48
_TRIES = 3
_SEAM_VERTICES = 6
_TONE_SAMPLES = np.linspace(0.01, 0.99, 41)


def face_pieces(head: Head) -> list[int]:
    """Return the pieces that may have the face, likeliest first: those seen most, low and in the middle."""
    bare = ~head.with_role(*WORN, "cards", "teeth", "lashes", "brows", "eyes")
    if head.box_above_neck(bare) is None:
        # A character in one mesh may be named after its outfit.
        bare = ~head.with_role("hat", "hair", "teeth")
    if (box := head.box_above_neck(bare)) is None:
        return []
    view = draw(head, np.flatnonzero(bare[head.piece_of]), box, _ROWS)
    hits = view.nearest(bare)
    rows, columns = np.nonzero(view.depth(hits) < box[:, 1] @ (0.4, 0.6))
    if not len(rows):
        return []
    across = (columns - np.median(columns)) / max(columns.std(), 1)
    weights = np.exp(-2 * across**2 - 2 * (rows / view.shape[0]) ** 2)
    seen = np.bincount(view.pieces[hits[rows, columns]], weights, len(bare))
    # What a mask or a beard hides still counts, but for less.
    seen += 0.1 * np.bincount(view.pieces, minlength=len(bare)) * weights.mean()
    seen *= np.array([0.3 if piece.material.cutout else 1 for piece in head.pieces])
    likeliest = np.argsort(-seen, kind="stable")[:_TRIES]
    return [int(piece) for piece in likeliest if seen[piece] > 0.05 * seen.max()]


def piece_tones(head: Head) -> Floats:
    """Return (pieces, 3): the usual Oklab colour of each, which a painted mouth does not shift."""
    ends = np.searchsorted(head.piece_of, np.arange(len(head.pieces) + 1))
    sums = np.concatenate([[0], np.cumsum(head.areas, dtype=np.float64)])
    spread = sums[ends[:-1], None] + np.diff(sums[ends])[:, None] * _TONE_SAMPLES
    triangles = np.clip(np.searchsorted(sums, spread) - 1, ends[:-1, None], ends[1:, None] - 1).ravel()
    colours = head.colours(triangles, np.full((len(triangles), 3), 1 / 3, np.float32))
    return np.median(colours.reshape(len(head.pieces), -1, 3), axis=1)


def unlike(colours: Floats, tone: Floats) -> Floats:
    """Return how far (..., 3) Oklab colours are from a tone. Lightness counts half, for painted shade."""
    return np.linalg.norm((colours - tone) * np.array([0.5, 1, 1], np.float32), axis=-1)


def skin_pieces(head: Head, face: int, tones: Floats, box: Floats) -> Bools:
    """Return (pieces,): the face, which fills a (2, 3) box, and what continues it: lips, a scalp, a neck."""
    skin, own, width = head.only(face), head.pieces[face], float(box[1, 0] - box[0, 0])
    points, alike = head.positions[head.vertices(skin)], unlike(tones, tones[face])
    large = np.ptp(head.boxes, axis=1)[:, 0] > 0.3 * width
    within = (head.boxes[:, 0] >= box[0]).all(axis=1) & (head.boxes[:, 1] <= box[1]).all(axis=1)
    under = (head.boxes[:, 0, 2] < box[0, 2]) & (head.boxes[:, 1, 2] > box[0, 2])
    for number in np.flatnonzero(head.with_role("", own.role) & ~skin).tolist():
        piece, similar = head.pieces[number], large[number] and alike[number] < 2 * SAME_TONE
        if piece.island == own.island:
            skin[number] = similar or (within[number] and not piece.material.cutout)
        elif similar:
            theirs = head.vertices(head.only(number))
            is_neck = under[number] and alike[number] < SAME_TONE / 2 and head.above_neck[theirs].mean() < 0.5
            is_neck &= piece.material is own.material
            skin[number] = is_neck or _shared(points, head.positions[theirs], width) >= _SEAM_VERTICES
    return skin


def _shared(points: Floats, others: Floats, width: float) -> int:
    """Count the places that two sets of points have in common."""
    ours, theirs = (
        np.round(each / (1e-3 * width)).astype(np.int64) @ (1, 1 << 20, 1 << 40) for each in (points, others)
    )
    return len(np.intersect1d(ours, theirs))
