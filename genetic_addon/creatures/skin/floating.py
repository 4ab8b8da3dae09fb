"""Brings a graft's separate fins or feathers back to the body, if the skin that carried them was cut away."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...body.mesh.surface import Nearest
from ...math3d.vectors import extent
from .host_surface import HostSurface
from .mesh import GraftMesh

_TOUCHING = 0.02
"""The gap within which an island touches other skin, as a share of its piece's size."""
_DEEPEST = 0.25
"""How far it may be pushed into that skin, in the same measure."""
_LEAST_AREA = 0.25
"""Islands under this share of their piece's area may have been modelled to float, and are left."""


def without_gap(mesh: GraftMesh, piece: int, nearest: Nearest) -> GraftMesh:
    """Move those islands of a piece that no chain of touching skin links to the earlier pieces."""
    own = np.zeros(len(mesh.points), bool)
    own[mesh.triangles[mesh.pieces == piece]] = True
    islands, held = mesh.islands, mesh.pieces < piece
    free = own & ~np.isin(islands, islands[mesh.triangles[held]])
    while held.any() and mesh.vertex_areas[free].sum() > _LEAST_AREA * mesh.vertex_areas[own].sum():
        surface = HostSurface(mesh.only(held | (own & ~free)[mesh.triangles[:, 0]]), nearest)
        places, touching = mesh.positions[free], _TOUCHING * extent(mesh.positions[own])
        heights = surface.heights(places)
        # Far from a sheet or a sharp tip, inside cannot be told from outside.
        heights = np.where(heights < -_DEEPEST * extent(mesh.positions[own]), -heights, heights)
        if heights.min() > touching:
            closest = places[[heights.argmin()]]
            points = mesh.points.copy()
            points[free, :3] += (surface.under(closest).positions - closest) * (1 + touching / heights.min())
            return replace(mesh, points=points)
        free &= ~np.isin(islands, islands[free][heights <= touching])
    return mesh
