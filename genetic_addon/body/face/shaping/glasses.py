"""Finds a head's glasses, which must not bend with the lids and brows behind them."""

from __future__ import annotations

import numpy as np

from ....math3d.arrays import Bools
from ...mesh.parts import joined_surface
from ...mesh.surface import Nearest
from ...template import Template
from ...wardrobe.roles import part_role
from ..model import Face
from .head import Frame

_BAND = 48.0
"""Glasses lie within this height of the eyes, in the head's units."""
_BRIDGE = 20.0
"""Their bridge lies within this height of the nose's root."""
_CLEAR = 5.0
"""Most of a lens or an arm is further from the skin than this. Lashes and brows are nearer."""


def find_glasses(template: Template, face: Face, frame: Frame, nearest: Nearest) -> dict[str, Bools]:
    """Return (vertices,) by part: parts named as glasses, and unnamed pieces that bridge the nose."""
    root = frame.local(face.landmarks["nose_root"][None])[:, 0]
    found = {}
    for name, part in template.parts.items():
        role = part_role(part)
        if role == "glasses":
            found[name] = np.ones(len(part.positions), bool)
        if role:
            continue
        side, forward, up = frame.local(part.positions)
        loose = ~face.skin.get(name, np.zeros(len(up), bool)) & ~face.teeth.get(name, np.zeros(len(up), bool))
        for ball in face.eyeballs:
            loose[ball.vertices.get(name, [])] = False
        ahead = (np.abs(side) < 10) & (forward > root[1] + 1)
        bridging = loose & ahead & (np.abs(up - root[2]) < _BRIDGE)
        if not bridging.any():
            continue
        # A fringe hangs in front of the nose too, but it comes from higher up.
        misfits = ~loose | (np.abs(up) > _BAND) | (ahead & ~bridging)
        pieces = np.bincount(part.islands, misfits)[part.islands] == 0
        if not (pieces & bridging).any():
            continue
        skin = [template.parts[owner] for owner in face.skin]
        positions, triangles = joined_surface(skin)
        triangles = triangles[np.concatenate(list(face.skin.values()))[triangles].all(axis=1)]
        points = part.positions[pieces]
        clear = (
            np.linalg.norm(points - nearest(positions, triangles, points)[1], axis=1) > _CLEAR * frame.unit
        )
        votes = np.bincount(part.islands[pieces], clear - 0.5, len(up))
        glasses = votes[part.islands] > 0
        if glasses.any() and np.ptp(side[glasses]) * frame.unit > face.eye_span:
            found[name] = glasses | (
                pieces & np.isin(part.islands, part.islands[bridging]) & (forward > root[1])
            )
    return found
