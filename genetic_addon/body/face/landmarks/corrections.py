"""Lays the artist's corrections over the face that is found, and says what came of it."""

from __future__ import annotations

from dataclasses import replace
from typing import Any

import numpy as np

from ....diagnostics import Diagnostic
from ....math3d.arrays import Floats
from ....math3d.vectors import length
from ...anatomy.hints import AnatomyHints, Point
from ...template import Template
from ..fitted import carried
from ..model import Face, feature_of, opposite
from .finding import assumed_face, find_face

_NO_FACE = (
    "no face was found on it, so it gets no face genes. If it has one, press Edit Markers in the Landmarks "
    "panel, or place its eyes and mouth under [anatomy.landmarks] in a recipe."
)
_ASTRAY = (
    "this landmark was placed far from the head of '{}', so that is ignored. Give metres from the head's "
    "bone, or press Reset in the Landmarks panel."
)


def with_face(template: Template, hints: AnatomyHints, fitted: Template) -> Template:
    """Return the template with its face, or with a note that it has none. It is sought on `fitted`."""
    if not hints.face:
        return template
    origin = _origin(template)
    given = {name: origin + np.array(point) / template.metres_per_unit for name, point in hints.landmarks}
    face = carried(find_face(fitted), fitted, template)
    if given and not face:
        face = assumed_face(template, _mirrored(given, origin[0]))
    astray = [name for name, point in given.items() if not face or _is_astray(face, point)]
    notes = [Diagnostic("warning", name, _ASTRAY.format(template.name)) for name in astray]
    given = {name: point for name, point in given.items() if name not in astray}
    if face and given:
        face = _corrected(face, given)
    elif not face or not face.landmarks.keys() - face.guessed:
        face, notes = None, [*notes, Diagnostic("note", template.name, _NO_FACE)]
    return replace(template, face=face, notes=(*template.notes, *notes))


def stored_point(template: Template, point: Floats) -> Point:
    """Return a point of the template as a correction gives it, to a tenth of a millimetre on a person."""
    digits = 4 - round(np.log10(template.size * template.metres_per_unit))
    x, y, z = (round(float(x), digits) + 0.0 for x in (point - _origin(template)) * template.metres_per_unit)
    return x, y, z


def _origin(template: Template) -> Floats:
    """Return the point that corrections are measured from, so that they stay with the head."""
    head = template.anatomy.head
    return np.zeros(3) if head is None else template.skeleton.heads[head]


def _is_astray(face: Face, point: Floats) -> bool:
    crown, chin = face.landmarks["crown"], face.landmarks["chin_bottom"]
    return length(point - (crown + chin) / 2) > 1.5 * length(crown - chin)


def _mirrored(given: dict[str, Floats], middle: float) -> dict[str, Floats]:
    """Add the other side of each landmark that is given on one side only."""
    return {opposite(name): np.array([2 * middle - x, y, z]) for name, (x, y, z) in given.items()} | given


def _corrected(face: Face, given: dict[str, Floats]) -> Face:
    given = _mirrored(given, given.get("nose_root", face.landmarks["nose_root"])[0])
    marks = {**face.landmarks, **given}
    # Whatever was taken for the eyes is not, if the artist has moved them elsewhere.
    moved = max(length(marks[name] - face.landmarks[name]) for name in ("eye_inner_l", "eye_inner_r"))
    if moved > 0.25 * face.eye_span:
        face = replace(face, eyeballs=(), eyes={})
    # To place one landmark of a nose, a mouth or an ear is to say that the head has one.
    shown = {feature_of(name) for name in given}
    guessed = frozenset(name for name in face.guessed if feature_of(name) not in shown)
    return replace(face, landmarks=marks, guessed=guessed, corrected=frozenset(given))


def describe_face(template: Template) -> dict[str, Any]:
    """Return one body's face as plain data. Its landmarks are as a recipe gives them, or none."""
    face = template.face
    points = face.landmarks if face else {}
    return {
        "body": template.name,
        "landmarks": {name: list(stored_point(template, point)) for name, point in points.items()},
        "guessed": [name for name in points if face and name in face.guessed],
        "corrected": [name for name in points if face and name in face.corrected],
        "eyeballs": bool(face and face.eyeballs),
        "teeth": bool(face and face.teeth),
    }
