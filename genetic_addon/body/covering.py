"""Keeping clothes over the skin.

Cloth follows the skin at its own vertices. Between them, finer skin can still bulge through, so the skin
that a garment covered as it was made is checked on every character.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..arrays import Bools, Floats, Ints
from .normals import cross, unit
from .parts import Part
from .surface import Nearest, barycentric, facings

_REACH = 0.015
"""Skin further under the cloth than this share of the character's size is safe."""
_MARGIN = 0.001


@dataclass(frozen=True, eq=False)
class Cover:
    """Pairs of a skin vertex and the triangle of cloth over it."""

    skin: Ints
    """(pairs,)"""
    corners: Ints
    """(pairs, 3) vertices of the cloth."""
    shares: Floats
    """(pairs, 3)"""
    least: Floats
    """(pairs,): the depth to keep, which is less than it was."""
    body: str
    """The part that the skin is of."""
    welded: Ints
    """(cloth vertices,), so that a seam moves as one."""

    @classmethod
    def of(cls, cloth: Part, body: Part, skin: Floats, size: float, nearest: Nearest) -> Cover:
        """`skin` is the body's (vertices, 3) that the cloth was made for."""
        low, high = cloth.positions.min(axis=0), cloth.positions.max(axis=0)
        within = np.flatnonzero(((skin >= low) & (skin <= high)).all(axis=1))
        triangles = cloth.corners[cloth.triangles]
        found, places = nearest(cloth.positions, triangles, skin[within])
        corners, gaps = triangles[found], places - skin[within]
        outward = _normals(cloth.positions[corners])
        depths, distances = (gaps * outward).sum(axis=1), np.linalg.norm(gaps, axis=1)
        own, faces = np.zeros_like(skin), body.corners[body.triangles]
        own[faces] = _normals(skin[faces])[:, None]
        facing = (outward * own[within]).sum(axis=1)
        kept = (depths > 0.5 * distances) & (distances < _REACH * size) & (facing > 0.3)
        shares = barycentric(cloth.positions[corners[kept]], places[kept]).astype(np.float32)
        return cls(
            within[kept],
            corners[kept],
            shares,
            np.minimum(depths[kept] / 2, _MARGIN * size),
            body.name,
            cloth.welded,
        )

    def lifted(self, cloth: Floats, skin: Floats, shown: Bools) -> Floats:
        """The cloth's (vertices, 3), raised where skin that no mask hides would come through."""
        rows = np.flatnonzero(shown[self.skin])
        corners = self.corners.take(rows, axis=0)
        triangles = cloth.T.take(corners.T, axis=1)  # By axis, corner and pair.
        outward = unit(cross(triangles[:, 1] - triangles[:, 0], triangles[:, 2] - triangles[:, 0]))
        gaps = np.einsum("cn,acn->an", self.shares.T.take(rows, axis=1), triangles)
        gaps -= skin.take(self.skin[rows], axis=0).T
        lack = self.least[rows] - np.einsum("an,an->n", gaps, outward)
        if not len(short := np.flatnonzero(lack > 0)):
            return cloth
        # Least first, so that a vertex shared by several triangles ends with the largest push.
        order = short[np.argsort(lack[short], kind="stable")]
        pushes = np.zeros((len(cloth), 3), np.float32)
        pushes[self.welded[corners[order]].ravel()] = np.repeat(
            (lack[order] * outward[:, order]).T, 3, axis=0
        )
        return cloth + pushes.take(self.welded, axis=0)


def _normals(triangles: Floats) -> Floats:
    return unit(facings(triangles).T).T
