"""Frames a character's head for a portrait."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ....math3d.arrays import Floats
from ....math3d.vectors import length
from ...template import Template
from ...wardrobe.roles import part_role
from .expressions import landmark_vertex

_MARGIN = 1.3
"""The frame's side over the head's, which leaves room for hair and a little of the neck."""
_ANCHORS = ("eye_outer_l", "eye_outer_r", "chin_bottom")


def portrait_frame(template: Template, shapes: Mapping[str, Floats]) -> tuple[Floats, float]:
    """Return the middle (3,) and the side of a square around the head. `shapes` may be turned about Z."""
    points = _by_landmarks(template, shapes)
    if points is None:
        points = _by_weights(template, shapes)
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, _MARGIN * max(high[0] - low[0], high[2] - low[2], 1e-6)


def _by_landmarks(template: Template, shapes: Mapping[str, Floats]) -> Floats | None:
    """Return the chin, the crown and the ears, so that long hair and hats do not make the face small."""
    face = template.face
    anchors = [landmark_vertex(template, face, name) for name in _ANCHORS] if face else []
    if not face or any(part.name not in shapes for part, _ in anchors):
        return None
    left, right, chin = (shapes[part.name][vertex] for part, vertex in anchors)
    made = [part.positions[vertex] for part, vertex in anchors]
    scale = length(left - right) / max(length(made[0] - made[1]), 1e-9)
    outline = np.array([face.landmarks[name] for name in ("crown", "ear_top_l", "ear_top_r")])
    outline = (outline - (made[0] + made[1]) / 2) * (scale, 0, scale)
    # Seen from a little to one side, the skull lies off the line through the eyes.
    back = (face.landmarks["ear_top_l"][1] - made[0][1]) * scale
    across = (left - right) / max(length(left - right), 1e-9)
    behind = 0.6 * back * np.array([-across[1], across[0], 0])
    return np.vstack([chin, (left + right) / 2 + behind + outline])


def _by_weights(template: Template, shapes: Mapping[str, Floats]) -> Floats:
    heads = [
        shape[np.isin(part.joints[:, 0], template.head_joints)]
        for name, shape in shapes.items()
        if (part := template.parts[name]) and part_role(part) not in {"hair", "hat"}
    ]
    points = np.concatenate([np.empty((0, 3)), *heads])
    return points if len(points) else np.concatenate([*shapes.values()])
