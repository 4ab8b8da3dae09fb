"""Fits a coarse mesh's facets to another face. Moving only its vertices there would leave them short."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Floats, Ints
from ....math3d.vectors import norms
from ...mesh.surface import Nearest, barycentric, face_normals

_PASSES = 3
_INERTIA = 2.0
"""A vertex resists as so many of the chart's points would, so that one of a fine mesh hardly moves."""
_ON_SKIN = 0.015
"""A point of the chart that lies further from the skin than this, in eye spans, was matched to nothing."""


@dataclass(frozen=True, eq=False)
class Facets:
    """Where points of the chart lie on a mesh."""

    chosen: Ints
    """(n,) points of the chart."""
    corners: Ints
    """(n, 3) vertices."""
    shares: Floats
    """(n, 3): barycentric coordinates."""
    normals: Floats
    """(n, 3)"""

    @classmethod
    def of(cls, vertices: Floats, triangles: Ints, chart: Floats, chosen: Ints, nearest: Nearest) -> Facets:
        found, places = nearest(vertices, triangles, chart[chosen])
        on_skin = norms(places - chart[chosen]) < _ON_SKIN
        corners = triangles[found[on_skin]]
        shares = barycentric(vertices[corners], places[on_skin])
        return cls(chosen[on_skin], corners, shares, face_normals(vertices[corners]))

    def correction(self, shifts: Floats, offsets: Floats) -> Floats:
        """Return what to add to (vertices, 3) offsets, so that the facets rise by (chart, 3) shifts."""
        count, slots = len(offsets), self.corners.ravel()
        pulls = self.normals.T[:, :, None] * self.shares
        inertia = np.bincount(slots, self.shares.ravel(), count) + _INERTIA
        wanted, fitted = np.einsum("na,na->n", shifts[self.chosen], self.normals), offsets.T.astype(float)
        for _ in range(_PASSES):
            short = wanted - np.einsum("anc,anc->n", pulls, fitted.take(self.corners, axis=1))
            fitted += [np.bincount(slots, pull.ravel(), count) / inertia for pull in pulls * short[:, None]]
        return fitted.T - offsets
