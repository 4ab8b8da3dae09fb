"""Scales expressions with the features that make them, so that a blink closes an eye of any size."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Floats
from ....math3d.vectors import length, norms
from ...mesh.parts import Part
from ...template import Template
from ..model import Face
from .head import Frame, Head

_MEASURES = (
    ("eye_outer_l", "eye_inner_l", "eyelid_upper_l", "eyelid_lower_l"),
    ("eye_outer_r", "eye_inner_r", "eyelid_upper_r", "eyelid_lower_r"),
    ("mouth_l", "mouth_r", "nose_base", "chin_bottom"),
)
"""The ends of a width and of a height, for each eye and for the rest of the face."""
_COARSE = 0.02
"""A measure that is shorter than this share of the eyes' span says little, as on a closed eye."""


@dataclass(frozen=True, eq=False)
class ExpressionScale:
    """How a part's expression offsets change with the generated keys."""

    keys: tuple[str, ...]
    strains: Floats
    """(keys, 9, regions): each key's addition to the identity in each eye's lids, the rest, each eyeball."""
    shares: Floats
    """(regions, vertices)"""

    def applied(self, stretch: Floats, values: Mapping[str, float]) -> Floats:
        """Return (3, 3, vertices): these key values' matrices, followed by those of `stretch`."""
        strain = np.tensordot(np.array([values[key] for key in self.keys], np.float32), self.strains, 1)
        return stretch + np.einsum("abn,bcn->acn", stretch, (strain @ self.shares).reshape(3, 3, -1))


def expression_scale(template: Template, part: Part, baked: Collection[str]) -> ExpressionScale | None:
    """Return the scale for a part that has expressions, or None if no generated key is baked in."""
    face = template.face
    keys = tuple(name for name in baked if template.keys[name].generated)
    if face is None or not keys or not any(skin.any() for skin in face.skin.values()):
        return None
    measured = [_strains(template, face, names, keys) for names in _MEASURES]
    frame = Frame.of(face)
    points = frame.local(part.positions)
    lids, ball = Head(face, frame, points).near_eye, np.zeros(len(part.positions))
    for eyeball in face.eyeballs:
        ball[eyeball.vertices.get(part.name, [])] = 1
    # An eyeball that turns must stay round, so it grows by its width along every axis.
    even = [strain[:, :1] * np.eye(3).ravel() for strain in measured[:2]]
    left, soft = points[0] > 0, 1 - ball
    shares = [soft * lids * left, soft * lids * ~left, soft * (1 - lids), ball * left, ball * ~left]
    return ExpressionScale(
        keys, np.stack([*measured, *even], axis=2).astype(np.float32), np.array(shares, np.float32)
    )


def _strains(template: Template, face: Face, names: tuple[str, ...], keys: tuple[str, ...]) -> Floats:
    """Return (keys, 9): the matrices that change a width and a height as each key does."""
    tracks = np.array([_track(template, face, name, keys) for name in names])
    spans = (tracks[::2] - tracks[1::2]).transpose(1, 0, 2)
    rest, changes = spans[0], spans[1:]
    # No landmarks measure depth, so it grows with the width.
    depth = np.cross(rest[0], rest[1])
    depth *= face.eye_span / max(length(depth), 1e-30)
    growth = changes[:, 0] @ rest[0] / max(float(rest[0] @ rest[0]), 1e-30)
    rest = np.vstack([rest, depth])
    changes = np.concatenate([changes, growth[:, None, None] * depth], axis=1)
    inverse = np.linalg.solve(rest.T @ rest + (_COARSE * face.eye_span) ** 2 * np.eye(3), rest.T)
    return (inverse @ changes).transpose(0, 2, 1).reshape(-1, 9)


def landmark_vertex(template: Template, face: Face, landmark: str) -> tuple[Part, int]:
    """Return the skin's vertex that is nearest to a landmark, by which it can be followed on a character."""
    gaps = {
        name: np.where(skin, norms(template.parts[name].positions - face.landmarks[landmark]), np.inf)
        for name, skin in face.skin.items()
    }
    nearest = min(gaps, key=lambda name: gaps[name].min())
    return template.parts[nearest], int(gaps[nearest].argmin())


def _track(template: Template, face: Face, landmark: str, keys: tuple[str, ...]) -> Floats:
    """Return (1 + keys, 3): the landmark's vertex, and its offset in each key."""
    part, vertex = landmark_vertex(template, face, landmark)
    track = np.zeros((1 + len(keys), 3))
    track[0] = part.positions[vertex]
    for row, name in enumerate(keys, 1):
        if (key := part.keys.get(name)) and len(key.vertices):
            at = key.vertices[:-1].searchsorted(key.vertices.dtype.type(vertex))
            track[row] = key.offsets[at] * (key.vertices[at] == vertex)
    return track
