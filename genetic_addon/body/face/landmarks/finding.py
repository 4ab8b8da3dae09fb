"""Finds a template's face, from whichever evidence its head gives."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import replace

import numpy as np

from ....math3d.arrays import Floats
from ...template import Template
from ...words import stems, vocabulary
from ..model import LANDMARKS, Face
from .clues import Clues, clues_of
from .eyes import Eye, closed_eyes, find_eyes, slit
from .head import gather_head
from .measuring import measured_face
from .portrait import Portrait, portrait_of
from .profile import bare_nose
from .skin import face_pieces, piece_tones

_MUZZLE = 0.7
"""Lips that lie further in front of the eyes than this share of the eye span are an animal's."""
_MACHINES = vocabulary("robot bot droid android mech")


def find_face(template: Template) -> Face | None:
    """Return the face, or None unless a humanoid's head shows eyes with a nose or a mouth."""
    if template.anatomy.limbs_of("leg") and not template.anatomy.upright:
        return None
    for portrait, clues in _portraits(template):
        eyes = find_eyes(portrait, clues.eyes)
        hidden = not eyes or eyes[0].is_line
        if hidden and (root := bare_nose(portrait)) is not None:
            eyes = closed_eyes(portrait, root)
        elif not eyes:
            eyes = _eyes_at(portrait, clues.eyes)
        if eyes:
            face = measured_face(portrait, eyes, clues)
            shown = {"nose_tip", "lip_seam"} - face.guessed
            # A nose guard alone makes no face of a helmet, nor a slot of a robot's head.
            doubtful = (not eyes[0].pieces and np.ptp(eyes[0].opening[:, 1]) < 3) or stems(
                template.name
            ) & _MACHINES
            muzzle = face.landmarks["eye_inner_l"][1] - face.landmarks["lip_seam"][1]
            if len(shown) > bool(doubtful) and muzzle < _MUZZLE * face.eye_span:
                return face
    return None


def assumed_face(template: Template, known: Mapping[str, Floats]) -> Face | None:
    """Return a face of the usual proportions, all guessed, around any eye corners among the known landmarks.

    It is None if there is no head to put it on.
    """
    for portrait, clues in _portraits(template):
        corners = np.reshape([known[name] for name in known if name.startswith("eye_")], (-1, 3))
        half, row = portrait.half_width, 0.55 * len(portrait.hits)
        usual = (
            slit(portrait.middle + 0.42 * half, row, 0.18 * half),
            slit(portrait.middle - 0.42 * half, row, 0.18 * half),
        )
        face = measured_face(portrait, _eyes_at(portrait, corners) or usual, clues)
        return replace(face, guessed=frozenset(LANDMARKS))
    return None


def _portraits(template: Template) -> Iterator[tuple[Portrait, Clues]]:
    """Yield a portrait for each piece that may have the face, likeliest first."""
    if head := gather_head(template, {part.name: part.positions for part in template.visible_parts}):
        tones, clues = piece_tones(head), clues_of(template, head)
        for piece in face_pieces(head):
            if portrait := portrait_of(head, piece, tones):
                yield portrait, clues


def _eyes_at(portrait: Portrait, points: Floats) -> tuple[Eye, Eye] | None:
    """Return closed eyes at the middle of the (n, 3) points on each side, if both are on the head."""
    pixels, half = portrait.view.pixel(points), portrait.half_width
    across = (pixels[:, 0] - portrait.middle) / half
    on_head = (np.abs(across) < 0.9) & (np.abs(pixels[:, 1] / len(portrait.hits) - 0.55) < 0.35)
    left, right = pixels[on_head & (across > 0.1)], pixels[on_head & (across < -0.1)]
    if not len(left) or not len(right):
        return None
    first, second = (
        slit(column, row, 0.18 * half) for column, row in (left.mean(axis=0), right.mean(axis=0))
    )
    return first, second
