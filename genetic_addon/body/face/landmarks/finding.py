"""Finds a template's face, from whichever evidence its head gives."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Floats
from ...template import Template
from ...words import stems
from ..model import LANDMARKS, Eyeball, Face
from .eyes import Eye, closed_eyes, eye_landmarks, find_eyes
from .head import gather_head
from .mouth import USUAL_HEIGHT, Mouth, drawn_mouth, modelled_mouth
from .portrait import Portrait, portrait_of
from .profile import bare_nose, chin_and_throat, nose_rows, profile_of
from .sides import brow, ear, nostril, turning_point
from .skin import face_pieces, piece_tones

_SIDES = {"l": 1, "r": -1}


def find_face(template: Template) -> Face | None:
    """Return the face, or None if the head shows no eyes with a nose or a mouth."""
    if template.anatomy.limbs and not template.anatomy.upright:
        return None
    head = gather_head(template, {part.name: part.positions for part in template.visible_parts})
    if head is None:
        return None
    tones = piece_tones(head)
    names = template.skeleton.names
    clues = template.skeleton.heads[
        [j for j in template.head_joints if any("eye" in w[:4] and len(w) < 5 for w in stems(names[j]))]
    ]
    for piece in face_pieces(head):
        if portrait := portrait_of(head, piece, tones):
            eyes = find_eyes(portrait, clues)
            if not eyes and (nose := bare_nose(portrait)):
                eyes = closed_eyes(portrait, nose[1])
            if eyes and (face := _measured(portrait, eyes)):
                return face
    return None


def _measured(portrait: Portrait, eyes: tuple[Eye, Eye]) -> Face | None:
    view, head = portrait.view, portrait.head
    marks = {**eye_landmarks(portrait, eyes[0], "l"), **eye_landmarks(portrait, eyes[1], "r")}
    guessed: set[str] = set()
    span = float(eyes[0].opening[:, 0].max() - eyes[1].opening[:, 0].min() + 1)
    column, level = (eyes[0].centre + eyes[1].centre) / 2
    skin = portrait.skin.copy()
    for patch in portrait.pieces:
        if (
            abs(patch.centre[0] - column) < 0.05 * span
            and patch.size[0] < min(0.6 * span, 1.6 * patch.size[1])
            and level - 0.6 * span < patch.centre[1] < level
            and patch.box[1, 1] > level - 0.35 * span
        ):
            skin[patch.piece] = True
    depth = portrait.in_pixels(view.depth(view.nearest(skin)))
    profile = profile_of(portrait, skin, depth, column)

    def on_midline(row: float, reach: int = 0) -> Floats:
        return portrait.point(column, row, depth, reach)

    def in_section(at: Floats) -> Floats:
        return view.point(column, at[1], portrait.box[0, 1] + at[0] * view.step)

    bottom, throat = chin_and_throat(profile, level, span)
    chin = bottom[1]
    rows = nose_rows(profile, level, chin, span)
    root, tip, base = rows or (
        level + 0.05 * (level - chin),
        level - 0.3 * (level - chin),
        level - 0.4 * (level - chin),
    )
    mouth = modelled_mouth(portrait, profile, base, chin, span) or drawn_mouth(
        portrait, column, base, chin, span
    )
    if not rows and not mouth:
        return None
    if not rows:
        guessed |= {"nose_root", "nose_tip", "nose_base", "nostril_l", "nostril_r"}
    if not mouth:
        guessed |= {"lip_upper", "lip_seam", "lip_lower", "mouth_l", "mouth_r"}
        seam = chin + USUAL_HEIGHT * (base - chin)
        mouth = Mouth(
            (column + 0.25 * span, seam),
            (column - 0.25 * span, seam),
            seam + 0.06 * span,
            seam,
            seam - 0.08 * span,
        )
    outline = profile.outline
    skull = outline[outline[:, 1] > level] if (outline[:, 1] > level).any() else outline
    crown = skull[skull[:, 1] > skull[:, 1].max() - 0.01 * span].mean(axis=0)
    marks |= {
        "crown": in_section(crown),
        "skull_back": in_section(skull[skull[:, 0] > skull[:, 0].max() - 0.01 * span].mean(axis=0)),
        "forehead": on_midline(min(level + 0.45 * (crown[1] - level), level + 0.55 * span)),
        "nose_root": on_midline(root),
        "nose_tip": on_midline(tip),
        "nose_base": on_midline(base),
        "lip_upper": on_midline(mouth.upper),
        "lip_seam": on_midline(mouth.seam, 1),
        "lip_lower": on_midline(mouth.lower),
        "chin": on_midline(chin + 0.33 * (mouth.seam - chin)),
        "chin_bottom": in_section(bottom),
        "throat": in_section(throat),
    }
    for (side, way), eye, corner in zip(_SIDES.items(), eyes, (mouth.left, mouth.right), strict=True):
        wing = nostril(depth, column, tip, base, way, span) if rows else (column + way * 0.12 * span, base)
        if not (arch := brow(portrait, eye, span)):
            guessed.add(f"brow_{side}")
            arch = eye.centre[0], eye.opening[:, 1].max() + 0.15 * span
        marks[f"nostril_{side}"] = portrait.point(*wing, depth)
        marks[f"mouth_{side}"] = portrait.point(*corner, reach=1)
        marks[f"brow_{side}"] = portrait.point(*arch)
        marks[f"cheek_{side}"] = portrait.point(
            *turning_point(portrait, column, level - 0.15 * (level - chin), way, 1.5)
        )
        marks[f"jaw_{side}"] = portrait.point(
            *turning_point(portrait, column, chin + 0.75 * (mouth.seam - chin), way, 2)
        )
        if found := ear(portrait, side, marks[f"eye_outer_{side}"], marks["nose_base"]):
            marks[f"ear_top_{side}"], marks[f"ear_bottom_{side}"], pieces = found
            skin |= pieces
        else:
            guessed |= {f"ear_top_{side}", f"ear_bottom_{side}"}
            back = (marks["forehead"][1] + marks["skull_back"][1]) / 2
            for name, row in (("top", level + 0.1 * span), ("bottom", base)):
                marks[f"ear_{name}_{side}"] = view.point(column + way * portrait.half_width, row, back)
    balls = tuple(
        Eyeball(
            side,
            {n: np.flatnonzero(v) for n, v in head.by_part(head.vertices(eye.ball.pieces)).items()},
            eye.ball.centre,
            eye.ball.radius,
        )
        for side, eye in zip(_SIDES, eyes, strict=True)
        if eye.ball
    )
    teeth = head.with_role("teeth")
    return Face(
        {name: marks[name] for name in LANDMARKS},
        head.by_part(head.vertices(skin)),
        frozenset(guessed),
        balls,
        head.by_part(head.vertices(teeth)),
    )
