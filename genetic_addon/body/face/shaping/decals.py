"""Keeps eyes, brows and mouths that are laid on a coarse face from sinking into it.

A large facet stays flat where a deformation curves, so what lies on it must follow the facet in depth.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.vectors import norms
from ...mesh.surface import Nearest, barycentric, face_normals
from .head import Field, Head, ramp

_COARSE = 9.0
"""A face whose edges are shorter than this on average, in the head's units, follows every field itself."""
_BLOCKY = 40.0
"""On a face of facets this large, the slightest tilt would bury a decal that slides along it."""
_ON_SKIN, _CLEAR = 6.0, 16.0
"""Between these distances from the skin, a point follows its facet less and less."""


@dataclass(frozen=True, eq=False)
class Decals:
    points: Ints
    facets: Ints
    """(points, 3): the corners of the triangle under each."""
    shares: Floats
    """(3, points, 3): each corner's share of each axis. It is negative sideways across the midline."""
    normals: Floats
    """(3, points), folded as the head is, and shortened where a point is far from the skin."""
    blocky: bool

    @classmethod
    def find(cls, head: Head, local: Floats, skin: Ints, loose: Bools, nearest: Nearest) -> Decals | None:
        """Bind the `loose` ones of (3, n) points to the `skin`'s triangles, if those are coarse."""
        facial = (
            (head.front > 0.5) & (head.up > head["chin_bottom"].up) & (head.up < head["forehead"].up + 20)
        )
        positions, skin = np.ascontiguousarray(local.T), skin[facial[skin].any(axis=1)]
        points = np.flatnonzero(loose & facial)
        if not (len(points) and len(skin)):
            return None
        corners = positions[skin]
        edge = float(norms(corners - np.roll(corners, 1, axis=1)).mean())
        if edge < _COARSE:
            return None
        under, places = nearest(positions, skin, positions[points])
        facets, sides = skin[under], np.sign(local[0])
        shares = np.array([barycentric(corners[under], places)] * 3)
        shares[0] *= sides[facets] * sides[points, None]
        normals = face_normals(corners[under]).T
        normals[0] *= sides[points]
        near = ramp(norms(positions[points] - places), _CLEAR, _ON_SKIN)
        return cls(points, facets, shares, normals * np.sqrt(near), edge > _BLOCKY)

    def keep_on_skin(self, field: Field) -> None:
        """Change the field so that the points slide along their facets, at the same height above them."""
        if self.blocky:
            field[1] = 0
        lag = (field[:, self.facets] * self.shares).sum(axis=2) - field[:, self.points]
        field[:, self.points] += self.normals * (lag * self.normals).sum(axis=0)
