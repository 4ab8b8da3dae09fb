"""Compares a head with people at large, so that a nose which is long already does not grow as much again."""

from __future__ import annotations

import numpy as np

from ..model import Face
from .head import Frame, Head
from .life import MALE

_PULL = 0.45
"""How much an end of a gene weakens for each whole step that the head lies towards it already."""
_OWN_SEX = 0.6
"""The same for a difference between the sexes, so that a woman keeps a woman's face and a man a man's."""
_LEAST, _MOST = 0.5, 1.15
"""Bounds on the strength of either end of a gene."""


def strengths(face: Face, sex: str) -> dict[str, tuple[float, float]]:
    """Return how strong the lower and upper end of a gene should be on this face, where that is not 1."""
    head = Head(face, Frame.of(face), np.empty((3, 0)))
    # Each is the measurement, its usual value in an adult, and the share that the gene adds to it at 1.
    measured = {
        "face_length": (head.rise("chin_bottom", "eye_outer", 1), 113, 0.06),
        "eye_size": (head.eye_width, 14.7, 0.14),
        "eye_opening": (head.eye_height, 4.3, 0.22),
        "eye_spacing": (head["eye_inner"].out, 17, 0.2),
        "brow_height": (head.rise("eyelid_upper", "brow", 1), 13, 0.4),
        "nose_length": (head.rise("nose_base", "eye_outer", 1), 48, 0.12),
        "nose_width": (head["nostril"].out, 17, 0.23),
        "mouth_width": (head["mouth"].out, 25, 0.18),
        "upper_lip": (head.rise("lip_seam", "lip_upper", 1), 8, 0.38),
        "lower_lip": (head.rise("lip_lower", "lip_seam", 1), 11.5, 0.38),
        "chin_height": (head.rise("chin_bottom", "lip_lower", 1), 35, 0.19),
    }
    found = {}
    for gene, (own, usual, step) in measured.items():
        # A cartoon is its own norm.
        lead = _PULL * (own / usual - 1) / step * (1 - head.stylised)
        less, more = np.clip([1 + lead, 1 - lead], _LEAST, _MOST).tolist()
        found[gene] = less, more
    for gene, manly in MALE.genes.items() if sex else ():
        less, more = found.get(gene, (1.0, 1.0))
        kept = 1 - _OWN_SEX * abs(manly)
        found[gene] = (less, more * kept) if (manly > 0) == (sex == "female") else (less * kept, more)
    return found
