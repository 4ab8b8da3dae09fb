"""Tells a toon outline, which is an inverted hull, from other surfaces that hide their back faces."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ...math3d.arrays import Bools
from ..mesh.parts import Part
from ..mesh.surface import Nearest, Rays, face_normals
from .materials import Material

_SAMPLES = 300
_THICKEST = 0.03
"""The greatest thickness of an outline, as a share of the character's size."""


def is_hull(material: str, parts: Sequence[Part], nearest: Nearest, rays: Rays) -> bool:
    """Return whether a material's faces lie just outside of the others, and look back at them.

    A mouth's inside lies behind the skin instead, and a coat's lining is covered by the coat.
    """
    corners = np.concatenate([part.positions[part.corners[part.triangles]] for part in parts])
    own = np.concatenate([part.triangles_with(material) for part in parts])
    if own.all() or not own.any():
        return False
    hull, others = corners[own][:: own.sum() // _SAMPLES + 1], corners[~own]
    size = float(np.ptp(corners.reshape(-1, 3), axis=0).max())
    vertices, triangles = others.reshape(-1, 3), np.arange(3 * len(others)).reshape(-1, 3)
    points, normals = hull.mean(axis=1), face_normals(hull)
    found, places = nearest(vertices, triangles, points)
    outward = face_normals(others[found])
    heights = ((points - places) * outward).sum(axis=1)
    around = ((normals * outward).sum(axis=1) < -0.5) & (heights > 0) & (heights < _THICKEST * size)
    if around.mean() < 0.4:
        return False
    away = np.stack([points, -normals], axis=1)[around]
    labels = np.zeros(len(triangles), np.int64)
    return bool(np.isinf(rays(vertices, triangles, labels, away, np.full(len(away), -1), size)).mean() > 0.1)


def outline_faces(part: Part, materials: Mapping[str, Material]) -> Bools:
    """Return (faces,): whether each belongs to an outline."""
    return np.array([materials[name].one_sided for name in part.materials])[part.face_materials]
