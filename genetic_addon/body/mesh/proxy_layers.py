"""Keeps proxies in the order of their parts: hair over the scalp, and clear of the face.

A few dozen triangles stray further from a part than its layers are apart. Which part covers which is
measured on the full meshes, so no name matters.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import norms, units
from ..wardrobe.roles import part_role
from .parts import Part
from .proxies import vertex_normals
from .submesh import SubMesh
from .surface import Nearest, Rays, barycentric, face_normals, triangle_grid

_REACH = 0.03
"""A part covers what lies within this share of the character's size under it."""
_FURTHEST = 0.022
"""No vertex moves further than this share of that size, or hair would grow peaks."""
_GAP = 0.007
"""The share of that size by which one proxy clears another, which allows for bodies that differ."""
_ROUNDS, _GROWING = 10, 2


@dataclass(frozen=True, eq=False)
class ProxiedPart:
    part: Part
    shown: Ints
    """(triangles, 3) vertices of the full mesh, without what is cut out."""
    proxy: SubMesh

    @cached_property
    def points(self) -> Floats:
        return self.proxy.positions(self.part.positions)

    @cached_property
    def faces(self) -> Ints:
        return self.proxy.corners[self.proxy.triangles]


def probes_of(own: ProxiedPart, nearest: Nearest) -> Floats:
    """Return (n, 3, 3): points all over a proxy, the places on the full mesh for them, and the ways out."""
    grid = 0.97 * triangle_grid(3) + 0.01
    points = (grid @ own.points[own.faces]).reshape(-1, 3)
    ways = units((grid @ vertex_normals(own.points, own.faces)[own.faces]).reshape(-1, 3))
    found, places = nearest(own.part.positions, own.shown, points)
    # A proxy also has an inside and lids, which the part has not.
    return np.stack([points, places, ways], axis=1)[_faces_along(own, found, ways)]


def layered(own: ProxiedPart, others: Sequence[Floats], size: float, nearest: Nearest, rays: Rays) -> SubMesh:
    """Return the proxy, grown around those `probes_of` others that its part covers, and clear of the rest."""
    points, faces, reach = own.points, own.faces, _REACH * size
    probes = np.concatenate([np.zeros((0, 3, 3)), *others])
    in_box = (probes[:, 0] > points.min(axis=0) - reach) & (probes[:, 0] < points.max(axis=0) + reach)
    probes = probes[in_box.all(axis=1)]
    probes = probes[norms(nearest(points, faces, probes[:, 0])[1] - probes[:, 0]) < reach]
    gaps = _distances(own.part.positions, own.shown, probes[:, 1], probes[:, 2], size, rays)
    near = probes[gaps < reach]
    hits = nearest(own.part.positions, own.shown, near[:, 1] + gaps[gaps < reach, None] * near[:, 2])[0]
    if not len(covered := near[_faces_along(own, hits, near[:, 2])]):
        return own.proxy
    # What lies over this part is seen anyway, and grows in its turn.
    inward = _distances(own.part.positions, own.shown, probes[:, 1], -probes[:, 2], reach, rays)
    seen = probes[np.isinf(gaps) & np.isinf(inward)]
    gap = _GAP * size * (0.3 if part_role(own.part) else 1)  # A part with a role is swollen already.
    targets, moves = covered[:, 0] + gap * covered[:, 2], np.zeros(points.shape)
    for turn in range(_ROUNDS):
        now = points + moves
        bare = targets[np.isinf(_distances(now, faces, targets, covered[:, 2], size, rays))]
        depths = _distances(now, faces, seen[:, 0], seen[:, 2], reach, rays)
        # A bare patch shows more than a low hairline, so the last rounds only grow.
        hidden = (depths < reach) & (turn < _ROUNDS - _GROWING)
        buried, depths = seen[hidden], depths[hidden, None]
        found, places = nearest(now, faces, np.concatenate([bare, buried[:, 0] + depths * buried[:, 2]]))
        if not len(found):
            break
        moves += _step(now, faces[found], places, np.concatenate([bare, buried[:, 0]]))
        moves *= _FURTHEST * size / np.maximum(norms(moves), _FURTHEST * size)[:, None]
    # Soles stay on the ground.
    moves[:, 2] = np.maximum(moves[:, 2], points[:, 2].min() - points[:, 2])
    pushes = points + moves - own.part.positions[own.proxy.vertices]
    return replace(own.proxy, pushes=pushes.astype(np.float32))


def _faces_along(own: ProxiedPart, triangles: Ints, ways: Floats) -> Bools:
    return np.asarray((face_normals(own.part.positions[own.shown[triangles]]) * ways).sum(axis=1) > 0)


def _distances(points: Floats, faces: Ints, starts: Floats, ways: Floats, reach: float, rays: Rays) -> Floats:
    """Return (n,): how far each ray goes to the surface, or infinity."""
    labels, own = np.zeros(len(faces), np.int64), np.ones(len(starts), np.int64)
    return rays(points, faces, labels, np.stack([starts, ways], axis=1), own, reach)


def _step(points: Floats, corners: Ints, places: Floats, targets: Floats) -> Floats:
    """Return (points, 3) moves that bring (n, 3) places, each between three corners, toward their targets."""
    shares = np.clip(barycentric(points[corners], places), 0, 1)
    sums, totals = np.zeros(points.shape), np.zeros(len(points))
    np.add.at(sums, corners, shares[..., None] * (targets - places)[:, None])
    np.add.at(totals, corners, shares)
    return sums / np.maximum(totals, 1)[:, None]
