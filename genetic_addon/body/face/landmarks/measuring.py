"""Places every landmark on a portrait whose eyes are known."""

from __future__ import annotations

from dataclasses import dataclass, field

import numpy as np

from ....math3d.arrays import Bools, Floats
from ..model import LANDMARKS, PAIRED, Eyeball, Face
from .clues import Clues
from .ears import find_ear
from .eyes import Eye
from .lids import brow_row, eye_landmarks
from .mouth import Mouth, find_mouth, usual_mouth
from .portrait import Patch, Portrait
from .profile import Nose, Profile, chin_and_throat, find_nose, nose_wing, profile_of, skull_ends

_SIDES = {"l": 1, "r": -1}
_NOSE = ("nose_root", "nose_tip", "nose_base", "nostril_l", "nostril_r")
_MOUTH = ("lip_upper", "lip_seam", "lip_lower", "mouth_l", "mouth_r")
_SYMMETRIC = 0.006
"""A face whose halves differ by less than this share of the eye span gets mirrored landmarks."""
_CHEEK_SLOPE = 1.5
"""At the outside of the cheekbone, the face falls back by this much for each step sideways."""
_JAW_DEPTH = 0.6
"""How far the jaw's angle lies behind the chin, as a share of the head's half width."""


@dataclass
class _Marks:
    """The landmarks so far. Rows, columns and the span are in the portrait's pixels."""

    portrait: Portrait
    profile: Profile
    level: float
    """The row of the eyes."""
    span: float
    points: dict[str, Floats] = field(default_factory=dict)
    guessed: set[str] = field(default_factory=set)

    def on_skin(self, name: str, column: float, row: float, reach: int = 0) -> None:
        self.points[name] = self.portrait.point(column, row, self.profile.image, reach)

    def in_section(self, name: str, depth: float, row: float) -> None:
        view = self.portrait.view
        self.points[name] = view.point(self.profile.column, row, self.portrait.box[0, 1] + depth * view.step)


def measured_face(portrait: Portrait, eyes: tuple[Eye, Eye], clues: Clues) -> Face:
    """Return the face with these left and right eyes. What it does not show is placed by proportion."""
    span = float(eyes[0].opening[:, 0].max() - eyes[1].opening[:, 0].min() + 1)
    column, level = (eyes[0].centre + eyes[1].centre) / 2
    # Pixels are too coarse for the mirror plane of a head that has one.
    plane = portrait.view.pixel(portrait.box.mean(axis=0))[0]
    column = plane if abs(plane - column) < 1 else column
    stuck_on = _separate_nose(portrait, column, level, span)
    skin = portrait.skin | portrait.head.only(*(patch.piece or 0 for patch in stuck_on))
    profile = profile_of(portrait, skin, column)
    marks = _Marks(portrait, profile, level, span)
    bottom, throat = chin_and_throat(profile, level, span)
    marks.in_section("chin_bottom", *bottom)
    marks.in_section("throat", *throat)
    nose, mouth = _nose_and_mouth(marks, bottom[1], stuck_on, clues)
    _midline(marks, nose, mouth, bottom[1])
    for (side, way), eye, corner in zip(_SIDES.items(), eyes, (mouth.left, mouth.right), strict=True):
        marks.points |= eye_landmarks(portrait, eye, side)
        brow = brow_row(portrait, eye, span)
        marks.guessed |= set() if brow else {f"brow_{side}"}
        marks.on_skin(f"brow_{side}", eye.centre[0], brow or eye.opening[:, 1].max() + 0.14 * span)
        wing = (column + way * 0.1 * span, nose.base) if "nose_tip" in marks.guessed else None
        marks.on_skin(f"nostril_{side}", *(wing or nose_wing(profile, nose, way, span)))
        marks.on_skin(f"mouth_{side}", *corner, reach=1)
        _outline(marks, side, bottom, mouth.seam)
        skin = skin | _ear(marks, side, nose)
    _mirror(marks)
    head = portrait.head
    of_eyes = head.only(*eyes[0].pieces, *eyes[1].pieces)
    teeth = _teeth(marks) & ~skin & ~of_eyes
    on_face = head.only(
        *(patch.piece or 0 for patch in portrait.pieces if patch.box[1, 1] < level + 0.6 * span)
    )
    return Face(
        landmarks={name: marks.points[name] for name in LANDMARKS},
        skin=head.by_part(head.vertices(skin)),
        guessed=frozenset(marks.guessed),
        eyeballs=_eyeballs(portrait, eyes),
        teeth=head.by_part(head.vertices(teeth)),
        eyes=head.by_part(head.vertices(of_eyes)),
        decals=head.by_part(head.vertices(on_face & ~skin & ~of_eyes & ~teeth)),
    )


def _separate_nose(portrait: Portrait, column: float, level: float, span: float) -> list[Patch]:
    """Return the pieces in the middle, just under the eyes, that are upright or look like skin."""
    return [
        patch
        for patch in portrait.pieces
        if abs(patch.centre[0] - column) < 0.05 * span
        and patch.size[0] < min(0.7 * span, (2.5 if portrait.fleshy[patch.piece] else 1.5) * patch.size[1])
        and patch.centre[1] < level < patch.box[1, 1] + 0.3 * span
    ]


def _nose_and_mouth(marks: _Marks, chin: float, stuck_on: list[Patch], clues: Clues) -> tuple[Nose, Mouth]:
    level, span = marks.level, marks.span
    nose = find_nose(marks.profile, level, chin, span)
    if stuck_on:
        base, top = max(stuck_on, key=lambda patch: len(patch.pixels)).box[:, 1]
        tip = np.clip(nose.tip if nose else base, base + 0.1 * (top - base), base + 0.6 * (top - base))
        nose = Nose(max(top, level), tip, base)
    mouth = find_mouth(marks.portrait, marks.profile, nose, (chin, level), span, clues)
    if not nose:
        marks.guessed.update(_NOSE)
        under = mouth.upper if mouth else chin + 0.45 * (level - chin)
        nose = Nose(level + 0.03 * span, level - 0.55 * (level - under), level - 0.75 * (level - under))
    if not mouth:
        marks.guessed.update(_MOUTH)
    return nose, mouth or usual_mouth(marks.profile.column, nose.base, chin, span)


def _midline(marks: _Marks, nose: Nose, mouth: Mouth, chin: float) -> None:
    profile, level = marks.profile, marks.level
    crown, back = skull_ends(profile, level, marks.span)
    marks.in_section("crown", *crown)
    marks.in_section("skull_back", *back)
    front = np.clip(
        np.round(chin + np.linspace(0.22, 0.42, 9) * (mouth.seam - chin)), 0, len(profile.depth) - 1
    )
    rows = {
        "forehead": level + min(0.45 * (crown[1] - level), 0.55 * marks.span),
        "nose_root": nose.root,
        "nose_tip": nose.tip,
        "nose_base": nose.base,
        "lip_upper": mouth.upper,
        "lip_lower": mouth.lower,
        "chin": front[np.argmin(profile.depth[front.astype(int)] + 0.3 * front)],
    }
    for name, row in rows.items():
        marks.on_skin(name, profile.column, row)
    marks.on_skin("lip_seam", profile.column, mouth.seam, reach=1)


def _outline(marks: _Marks, side: str, chin: Floats, seam: float) -> None:
    """Place the cheekbone, where the face turns to the side, and the jaw's angle."""
    portrait, column, way = marks.portrait, marks.profile.column, _SIDES[side]
    out = way * (np.arange(portrait.depth.shape[1]) - column)
    cheek, jaw = marks.level - 0.15 * (marks.level - chin[1]), chin[1] + 0.75 * (seam - chin[1])
    across = portrait.depth[portrait.row(cheek)]
    turning = np.where((out > 0) & (out < 1.15 * portrait.half_width), out - across / _CHEEK_SLOPE, -1e6)
    weights = np.exp(np.maximum(turning - turning.max(), -50))
    marks.on_skin(f"cheek_{side}", column + way * float(weights @ out / weights.sum()), cheek)
    across, limit = portrait.depth[portrait.row(jaw)], chin[0] + _JAW_DEPTH * portrait.half_width
    marks.on_skin(
        f"jaw_{side}",
        column + way * out[(across < limit) & (out < 1.15 * portrait.half_width)].max(initial=1),
        jaw,
    )


def _ear(marks: _Marks, side: str, nose: Nose) -> Bools:
    """Place an ear, and return its (pieces,)."""
    portrait, points, names = marks.portrait, marks.points, (f"ear_top_{side}", f"ear_bottom_{side}")
    eye = points[f"eye_outer_{side}"]
    if ear := find_ear(portrait, side, np.array([*eye[:2], (eye[2] + points["nose_base"][2]) / 2])):
        points.update(zip(names, (ear.top, ear.bottom), strict=True))
        return ear.pieces
    marks.guessed.update(names)
    back = (points["forehead"][1] + points["skull_back"][1]) / 2
    for name, row in zip(names, (marks.level + 0.1 * marks.span, nose.base), strict=True):
        half = min(portrait.inside[portrait.row(row)].sum() / 2, 1.1 * portrait.half_width)
        points[name] = portrait.view.point(marks.profile.column + _SIDES[side] * half, row, back)
    return portrait.head.only()


def _mirror(marks: _Marks) -> None:
    """Copy what was found on one side only, and even out the two sides of a symmetric face."""
    portrait, points, column = marks.portrait, marks.points, marks.profile.column
    rows, columns = np.nonzero(portrait.hits[::3] >= 0)
    opposite = np.clip(2 * column - columns, 0, portrait.depth.shape[1] - 1.001)
    depth, left, share = portrait.depth[::3], opposite.astype(int), opposite % 1
    mirrored = depth[rows, left] * (1 - share) + depth[rows, left + 1] * share
    is_symmetric = np.median(np.abs(depth[rows, columns] - mirrored)) < _SYMMETRIC * marks.span
    flip, shift = np.array([-1, 1, 1]), np.array([2 * portrait.view.point(column, 0, 0)[0], 0, 0])
    for name in PAIRED:
        names = [f"{name}_l", f"{name}_r"]
        found = np.array([each not in marks.guessed for each in names])
        if found.sum() == 1 or is_symmetric:
            both = np.array([points[names[0]], points[names[1]] * flip + shift])
            points[names[0]] = both[found if found.any() else ~found].mean(axis=0)
            points[names[1]] = points[names[0]] * flip + shift
            marks.guessed -= set(names) if found.any() else set()


def _teeth(marks: _Marks) -> Bools:
    """Return (pieces,): those that are named so, or that lie wholly behind the lips."""
    head, span = marks.portrait.head, marks.span * marks.portrait.view.step
    boxes = (head.boxes - marks.points["lip_seam"]) / span
    behind = (boxes[:, 0] > (-0.5, 0, -0.45)).all(axis=1) & (boxes[:, 1] < (0.5, 1.1, 0.35)).all(axis=1)
    shown = [p.piece for p in marks.portrait.pieces if p.piece is not None and p.size[1] > 0.05 * marks.span]
    return head.with_role("teeth") | (behind & head.with_role("") & ~head.only(*shown))


def _eyeballs(portrait: Portrait, eyes: tuple[Eye, Eye]) -> tuple[Eyeball, ...]:
    head, found = portrait.head, []
    for side, eye in zip(_SIDES, eyes, strict=True):
        if eye.ball:
            parts = head.by_part(head.vertices(head.only(*eye.pieces)))
            vertices = {name: np.flatnonzero(own) for name, own in parts.items()}
            found.append(Eyeball(side, vertices, eye.ball.centre, eye.ball.radius))
    return tuple(found) if len(found) == len(eyes) else ()
