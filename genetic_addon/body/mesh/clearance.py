"""Keeps the layers of a coarse level of detail from cutting through each other.

A coarse triangle cuts through the curve that it stands for, so cloth would sink into the skin, and a
waistcoat into the shirt. Each layer may use its share of the gap, and is pushed back where it takes more.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import units
from ..wardrobe.roles import CLOTHES, part_role
from .parts import Part, joined_surface
from .submesh import SubMesh
from .surface import Nearest, Rays, barycentric, face_normals

_REACH = 0.025
"""Layers further apart than this share of the character's size never meet."""
_FURTHEST = 0.01
_SHARE = 0.3
"""The share of a gap that each layer may use. The rest is for bodies that differ from the template."""
_ROUNDS = 3
_BURIED = 0.004
"""How much deeper cloth lies where other cloth hides it, which takes nothing from the look."""


def leeway(part: Part, under: Sequence[Part], over: Sequence[Part], size: float, rays: Rays) -> Floats:
    """Return (2, vertices): how far the surface may sink, and how far it may rise.

    The part's own loose pieces are layers too.
    """
    normals, triangles = _vertex_normals(part), part.corners[part.triangles]

    def gaps(way: int, others: Sequence[Part]) -> Floats:
        if not others:
            return np.full(len(normals), np.inf)
        points, faces = joined_surface(others)
        labels = part.islands[faces[:, 0]] if others[0] is part else np.full(len(faces), -1)
        probes = np.stack([part.positions, way * normals], axis=1)
        return rays(points, faces, labels, probes, part.islands, _REACH * size)

    own = [part] if part.islands.any() else []
    own_under, own_over = gaps(-1, own), gaps(1, own)
    below = np.minimum(own_under, gaps(-1, under))
    # Between two layers, the surface keeps off the nearer. Skin under an inner layer is hidden anyway.
    below[own_over < own_under] = np.inf
    above = np.minimum(np.where(own_under < own_over, np.inf, own_over), gaps(1, over))
    room = _SHARE * np.stack([below, above])
    if part_role(part) in CLOTHES:
        hidden = np.isfinite(own_over)
        # The first ring of faces under the edge of other cloth still counts as seen.
        hidden[triangles[~hidden[triangles].all(axis=1)]] = False
        room[0, hidden], room[1, hidden] = np.inf, -_BURIED * size
    return room


def pushes(
    shapes: Sequence[Part], full: SubMesh, coarse: SubMesh, room: Floats, size: float, nearest: Nearest
) -> Floats:
    """Return (coarse vertices, 3) offsets that keep the coarse surface within the full one's `leeway`.

    They do so for each of the part's `shapes`.
    """
    part = shapes[0]
    out, back = np.max([_needed_moves(shape, full, coarse, room, size, nearest) for shape in shapes], axis=0)
    moves = (
        _vertex_normals(part)[coarse.vertices]
        * np.clip(out - back, -_FURTHEST * size, _FURTHEST * size)[:, None]
    )
    heights = part.positions[:, 2]
    # Soles stay on the ground.
    moves[:, 2] = np.maximum(moves[:, 2], heights.min() - heights[coarse.vertices])
    return moves.astype(np.float32)


def _needed_moves(
    part: Part, full: SubMesh, coarse: SubMesh, room: Floats, size: float, nearest: Nearest
) -> list[Floats]:
    """Return how far each coarse vertex must go out, and how far in."""
    chosen = full.vertices[np.isfinite(room[:, full.vertices]).any(axis=0)]
    start, triangles = part.positions[coarse.vertices], coarse.corners[coarse.triangles]
    facing = _vertex_normals(part)
    ways = facing[coarse.vertices]
    # With its pieces spread out, each point finds a triangle of its own layer.
    apart = np.column_stack(np.unravel_index(part.islands % 512, (8, 8, 8))) * size
    points = part.positions[chosen] + apart[chosen]
    found, places = nearest(start + apart[coarse.vertices], triangles, points)
    corners = triangles[found]
    shares = barycentric((start + apart[coarse.vertices])[corners], places)
    outward = face_normals(start[corners])
    # The nearest triangle may be of the other side of a thin sheet, and a small piece may be gone.
    near = np.linalg.norm(points - places, axis=1) < _REACH * size
    alike = near & ((outward * facing[chosen]).sum(axis=1) > 0.3)
    sunk = ((points - places) * outward).sum(axis=1)
    effects = shares * np.maximum(np.einsum("nca,na->nc", ways[corners], outward), 0)
    lacks = (np.maximum(way * sunk - own[chosen], 0) * alike for way, own in zip((1, -1), room, strict=True))
    return [_amounts(lack, corners, effects, len(start)) for lack in lacks]


def _amounts(lack: Floats, corners: Ints, effects: Floats, count: int) -> Floats:
    """Return (count,) vertex moves that make up the `lack` (n,) at points between three `corners` each."""
    amounts, spread = np.zeros(count), effects / np.maximum((effects**2).sum(axis=1, keepdims=True), 0.3)
    for _ in range(_ROUNDS):
        left, steps = lack - (effects * amounts[corners]).sum(axis=1), np.zeros(count)
        np.maximum.at(steps, corners, 0.6 * spread * left[:, None])
        amounts += steps
    return amounts


def _vertex_normals(part: Part) -> Floats:
    triangles = part.corners[part.triangles]
    labels, normals = (
        part.welded[triangles].ravel(),
        face_normals(part.positions[triangles]).repeat(3, axis=0),
    )
    sums = np.column_stack([np.bincount(labels, axis, len(part.positions)) for axis in normals.T])
    return units(sums.astype(np.float64, copy=False))[part.welded]
