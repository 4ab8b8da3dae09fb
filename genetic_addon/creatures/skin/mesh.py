"""A welded triangle mesh that can be cut and added to, and remembers the polygons that it came from."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from ...body.mesh.surface import area_normals, connected, vertex_areas
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import units

UV, COLOUR, TILT, PLACE = slice(0, 2), slice(2, 6), slice(6, 9), 9
"""A corner's columns: its UV, its colour, its normal less its vertex's, and its place in its polygon."""
CORNER_COLUMNS = 10
UNCUT = -1
_CLEARANCE = 0.12
"""A cut keeps this share of an edge's length away from its ends, or it would leave slivers."""
_SCRAP = 0.1
_PER_TRIANGLE = ("triangles", "corners", "materials", "smooth", "polygons", "pieces")


@dataclass(frozen=True, eq=False)
class GraftMesh:
    """The mesh that grafting works on. Cutting and patching only add vertices, so indices stay valid."""

    points: Floats
    """(vertices, 3 + joints + 3 * keys): position, weights and key offsets, so that one mix blends all."""
    joint_count: int
    beyond: Ints
    """(vertices,): on a cut, the joint whose skin was on the other side; elsewhere UNCUT."""
    triangles: Ints
    """(triangles, 3)"""
    corners: Floats
    """(triangles, 3, CORNER_COLUMNS)"""
    materials: Ints
    """(triangles,), as are the fields below."""
    smooth: Bools
    polygons: Ints
    """The polygon that each triangle is part of, or -1 for a triangle on its own."""
    pieces: Ints

    @property
    def positions(self) -> Floats:
        return self.points[:, :3]

    @property
    def weights(self) -> Floats:
        return self.points[:, 3 : 3 + self.joint_count]

    @property
    def offsets(self) -> Floats:
        """(vertices, keys, 3)"""
        keys = (self.points.shape[1] - self.joint_count) // 3 - 1
        return self.points[:, 3 + self.joint_count :].reshape(len(self.points), keys, 3)

    @cached_property
    def facings(self) -> Floats:
        """(triangles, 3): each one's normal times its area."""
        return area_normals(self.positions[self.triangles])

    @cached_property
    def faces(self) -> Ints:
        """(triangles,): a number from 0 for each polygon, and for each triangle that is on its own."""
        alone = self.polygons.max(initial=0) + 1 + np.arange(len(self.polygons))
        return np.unique(np.where(self.polygons < 0, alone, self.polygons), return_inverse=True)[1]

    @cached_property
    def vertex_areas(self) -> Floats:
        return vertex_areas(self.positions, self.triangles)

    @cached_property
    def normals(self) -> Floats:
        """(vertices, 3), weighted by corner angle, so that they do not depend on how quads were divided."""
        places = self.positions[self.triangles]
        edges = units(np.roll(places, -1, axis=1) - places)
        angles = np.arccos(np.clip(-(edges * np.roll(edges, 1, axis=1)).sum(axis=2), -1, 1))
        shares = (angles[:, :, None] * units(self.facings)[:, None]).reshape(-1, 3)
        return units(sums(self.triangles.ravel(), shares, len(self.points)))

    def only(self, chosen: Bools) -> GraftMesh:
        """The mesh with only the chosen (triangles,), but with every vertex."""
        return replace(self, **{name: getattr(self, name)[chosen] for name in _PER_TRIANGLE})

    def touching(self, chosen: Bools) -> GraftMesh:
        """The mesh with only the triangles that have any of the chosen (vertices,)."""
        return self.only(chosen[self.triangles].sum(axis=1) > 0)

    def compact(self) -> GraftMesh:
        """The mesh without the vertices that no triangle uses. The rest are renumbered."""
        used, triangles = np.unique(self.triangles.ravel(), return_inverse=True)
        return replace(
            self, points=self.points[used], beyond=self.beyond[used], triangles=triangles.reshape(-1, 3)
        )

    def regions(self, labels: Ints | Bools) -> Ints:
        """(vertices,): a number from 0 for each connected set of vertices that have the same label."""
        starts, ends = self.triangles.ravel(), np.roll(self.triangles, -1, axis=1).ravel()
        alike = labels[starts] == labels[ends]
        return connected(starts[alike], ends[alike], len(self.points))

    def patches(self, labels: Ints) -> Ints:
        """(triangles,): a number from 0 for each connected set of triangles that have the same label."""
        pairs = self.triangles.ravel().astype(np.int64) * (labels.max() + 1) + np.repeat(labels, 3)
        nodes = np.unique(pairs, return_inverse=True)[1].reshape(-1, 3)
        return connected(nodes[:, :2].ravel(), nodes[:, 1:].ravel(), nodes.max() + 1)[nodes[:, 0]]

    @cached_property
    def islands(self) -> Ints:
        return self.regions(np.zeros(len(self.points), bool))


def sums(labels: Ints, rows: Floats, count: int) -> Floats:
    """(count, columns): the total of the (n, columns) rows that have each label."""
    return np.column_stack([np.bincount(labels, column, count) for column in rows.T])


def extended(mesh: GraftMesh, extras: Sequence[GraftMesh]) -> GraftMesh:
    """Append meshes whose vertex indices already count the vertices before them."""
    polygons = [mesh.polygons]
    for extra in extras:
        used = max(int(earlier.max(initial=-1)) for earlier in polygons) + 1
        polygons.append(np.where(extra.polygons < 0, -1, extra.polygons + used))
    columns: dict[str, Any] = {
        name: np.concatenate([getattr(one, name) for one in (mesh, *extras)])
        for name in ("points", "beyond", *_PER_TRIANGLE)
    }
    return replace(mesh, **{**columns, "polygons": np.concatenate(polygons)})


def joined(meshes: Sequence[GraftMesh]) -> GraftMesh:
    starts = np.cumsum([len(mesh.points) for mesh in meshes])
    shifted = [replace(m, triangles=m.triangles + at) for m, at in zip(meshes[1:], starts, strict=False)]
    return extended(meshes[0], shifted)


def cut(mesh: GraftMesh, field: Floats, beyond: Ints) -> GraftMesh:
    """Keep what lies where a (vertices,) field is positive. New vertices take `beyond` from the lost side."""
    inside = field[mesh.triangles] > 0
    counts = inside.sum(axis=1)
    crossed = (counts == 1) | (counts == 2)
    # Each crossed triangle is turned so that the corner that is alone on its side comes first.
    tips = counts[crossed] == 1
    turns = ((inside[crossed] == tips[:, None]).argmax(axis=1)[:, None] + np.arange(3)) % 3
    split = mesh.only(crossed)
    vertices = np.take_along_axis(split.triangles, turns, axis=1)
    corners = np.take_along_axis(split.corners, turns[:, :, None], axis=1)

    lone, others = vertices[:, [0, 0]], vertices[:, 1:]
    kept, lost = np.where(tips[:, None], lone, others), np.where(tips[:, None], others, lone)
    codes, made = np.unique((kept.astype(np.int64) * len(field) + lost).ravel(), return_inverse=True)
    kept, lost, made = codes // len(field), codes % len(field), made.reshape(-1, 2)
    shares = np.clip(field[kept] / (field[kept] - field[lost]), _CLEARANCE, 1 - _CLEARANCE)
    points = mesh.points[kept] + shares[:, None] * (mesh.points[lost] - mesh.points[kept])
    along = np.where(tips[:, None], shares[made], 1 - shares[made])[:, :, None]
    vertices = np.concatenate([vertices, made + len(field)], axis=1)
    corners = np.concatenate([corners, corners[:, :1] + along * (corners[:, 1:] - corners[:, :1])], axis=1)

    remains = [
        replace(
            split.only(chosen),
            points=mesh.points[:0],
            beyond=mesh.beyond[:0],
            triangles=vertices[chosen][:, order],
            corners=corners[chosen][:, order].astype(mesh.corners.dtype),
            polygons=np.full(chosen.sum(), -1),
        )
        for chosen, order in ((tips, [0, 3, 4]), (~tips, [3, 1, 2]), (~tips, [3, 2, 4]))
    ]
    remains[0] = replace(remains[0], points=points.astype(mesh.points.dtype), beyond=beyond[lost])
    whole = mesh.only(counts == 3)
    broken = np.isin(whole.polygons, mesh.polygons[counts < 3])
    return extended(replace(whole, polygons=np.where(broken, -1, whole.polygons)), remains)


def without_scraps(mesh: GraftMesh, piece: int = 0) -> GraftMesh:
    """Remove the scraps that a cut has severed from the far larger remains of a piece."""
    islands, own = mesh.islands[mesh.triangles[:, 0]], mesh.pieces == piece
    areas = np.bincount(islands, np.linalg.norm(mesh.facings, axis=1) * own)[islands]
    severed = own & (np.bincount(mesh.islands, mesh.beyond != UNCUT)[islands] > 0)
    return mesh.only(~severed | (areas > _SCRAP * areas[severed].max(initial=0)))
