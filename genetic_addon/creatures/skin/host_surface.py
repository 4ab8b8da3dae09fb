"""Nearest-point queries on the skin that a graft is seated on."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...body.mesh.surface import Nearest, barycentric
from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import units
from .mesh import UV, GraftMesh


@dataclass(frozen=True, eq=False)
class SurfacePoints:
    """Points on a mesh, with the mesh's values interpolated at each."""

    points: Floats
    """(n, columns), as in the mesh."""
    normals: Floats
    uvs: Floats
    materials: Ints
    slack: Floats
    """(n, 1): how far a vertex here could stray from its flat face, per radian that the joints bend."""

    @property
    def positions(self) -> Floats:
        return self.points[:, :3]


@dataclass(frozen=True, eq=False)
class HostSurface:
    mesh: GraftMesh
    nearest: Nearest

    def under(self, positions: Floats) -> SurfacePoints:
        """The point of the surface that is nearest to each of the (n, 3) positions."""
        mesh = self.mesh
        faces, places = self.nearest(mesh.positions, mesh.triangles, positions)
        vertices = mesh.triangles[faces]
        shares = barycentric(mesh.positions[vertices], places)[:, :, None]
        points = (shares * mesh.points[vertices]).sum(axis=1)
        spread = mesh.points[vertices] - points[:, None]
        unlike = np.abs(spread[:, :, 3 : 3 + mesh.joint_count]).sum(axis=2, keepdims=True) / 2
        return SurfacePoints(
            points=points,
            slack=(shares * unlike * np.linalg.norm(spread[:, :, :3], axis=2, keepdims=True)).sum(axis=1),
            normals=units((shares * mesh.normals[vertices]).sum(axis=1)),
            # Drawn a little in from the face's edge, where the texel may belong to something else.
            uvs=((0.85 * shares + 0.05) * mesh.corners[faces][:, :, UV]).sum(axis=1),
            materials=mesh.materials[faces],
        )

    def heights(self, positions: Floats) -> Floats:
        """(n,): the distance from the surface, negative inside it."""
        mesh = self.mesh
        faces, places = self.nearest(mesh.positions, mesh.triangles, positions)
        shares = barycentric(mesh.positions[mesh.triangles[faces]], places)[:, :, None]
        away, outward = positions - places, (shares * mesh.normals[mesh.triangles[faces]]).sum(axis=1)
        return np.copysign(np.linalg.norm(away, axis=1), (away * outward).sum(axis=1))
