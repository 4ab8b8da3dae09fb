"""Tells which pieces of a head are its skin, and which its teeth."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Bools, Floats
from .head import WORN, Head
from .view import draw

_ROWS = 48
_TRIES = 3
_SAME_TONE = 0.05
"""In Oklab, with lightness counted by half, since textures often have shading painted in."""
_SEAM_VERTICES = 6


def face_pieces(head: Head) -> list[int]:
    """Return the pieces that may have the face, likeliest first: those seen most, low and in the middle."""
    named = head.with_role(*WORN, "cards", "teeth", "lashes", "brows")
    bare = ~named & ~head.with_role("eyes")
    if not (head.vertices(bare) & head.above_neck).any():
        # A character in one mesh may be named after its outfit.
        bare = ~head.with_role("hat", "hair", "teeth")
    points = head.positions[head.vertices(bare) & head.above_neck]
    if not len(points):
        return []
    box = np.array([points.min(axis=0), points.max(axis=0)])
    view = draw(head, np.flatnonzero(bare[head.piece_of]), box, _ROWS)
    hits = view.nearest(bare)
    rows, columns = np.nonzero(hits >= 0)
    if not len(rows):
        return []
    across = (columns - np.median(columns)) / max(columns.std(), 1)
    weights = np.exp(-2 * across**2 - 2 * (rows / view.shape[0]) ** 2)
    seen = np.bincount(view.pieces[hits[rows, columns]], weights, len(bare))
    return [
        int(piece) for piece in np.argsort(-seen, kind="stable")[:_TRIES] if seen[piece] > 0.1 * seen.max()
    ]


def piece_tones(head: Head) -> Floats:
    """Return (pieces, 3): the usual Oklab colour of each, which a painted mouth or hair does not shift."""
    tones = np.zeros((len(head.pieces), 3))
    ends = np.searchsorted(head.piece_of, np.arange(len(tones) + 1))
    sums = np.concatenate([[0], np.cumsum(head.areas, dtype=np.float64)])
    spread = sums[ends[:-1], None] + np.diff(sums[ends])[:, None] * np.linspace(0.01, 0.99, 41)
    triangles = np.clip(np.searchsorted(sums, spread) - 1, ends[:-1, None], ends[1:, None] - 1).ravel()
    colours = head.colours(triangles, np.full((len(triangles), 3), 1 / 3, np.float32))
    return np.median(colours.reshape(len(tones), -1, 3), axis=1)


def unlike(colours: Floats, tone: Floats) -> Floats:
    """Return how far (..., 3) Oklab colours are from a skin's tone."""
    return np.linalg.norm((colours - tone) * np.array([0.5, 1, 1], np.float32), axis=-1)


def skin_pieces(head: Head, face: int, tones: Floats) -> Bools:
    """Return (pieces,): the face and the large pieces that continue it, such as a scalp or a neck."""
    skin, own = head.only(face), head.pieces[face]
    points = head.positions[head.vertices(skin)]
    width = float(np.ptp(points[head.above_neck[head.vertices(skin)], 0]))
    large = np.ptp(head.boxes, axis=1)[:, 0] > 0.4 * width
    alike = unlike(tones, tones[face])
    for piece in np.flatnonzero(large & head.with_role("", own.role) & ~skin):
        joined = head.pieces[piece].island == own.island
        if alike[piece] < 3 * _SAME_TONE and not joined:
            joined = _shared(points, head.positions[head.vertices(head.only(piece))], width) >= _SEAM_VERTICES
        skin[piece] = joined and alike[piece] < 3 * _SAME_TONE
    return skin


def fleshy_pieces(head: Head, skin: Bools, face: int, tones: Floats) -> Bools:
    """Return (pieces,): others of the same stuff as the face, as separate ears and noses are."""
    material = head.pieces[face].material
    same = np.array([piece.material is material for piece in head.pieces])
    return (
        ~skin & same & (unlike(tones, tones[face]) < _SAME_TONE) & head.with_role("", head.pieces[face].role)
    )


def _shared(points: Floats, others: Floats, width: float) -> int:
    """Count the places that two sets of points have in common."""
    cells = [
        np.round(each / (1e-3 * width)).astype(np.int64) @ (1, 1 << 20, 1 << 40) for each in (points, others)
    ]
    return len(np.intersect1d(*cells))
