"""Keeping coarse layers apart.

A coarse triangle cuts through the curve that it stands for, so cloth would sink into the skin, and a
waistcoat into the shirt. Each layer may use its share of the gap, and is pushed back where it takes more.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Protocol

import numpy as np

from ...math3d.arrays import Floats, Ints
from ..wardrobe.roles import CLOTHES, part_role
from .cuts import Cut
from .parts import Part
from .surface import Nearest, barycentric

_REACH = 0.025
"""Layers further apart than this share of the character's size never meet."""
_FURTHEST = 0.01
_SHARE = 0.3
"""Of the gap, for each of two layers. The rest is left for bodies that differ from the template."""
_ROUNDS = 3
_BURIED = 0.004
"""How much deeper cloth lies where other cloth hides it, which takes nothing from the look."""
_RIM = 1
"""Rings of faces under the edge of other cloth that still count as seen."""


class Rays(Protocol):
    def __call__(
        self, vertices: Floats, triangles: Ints, labels: Ints, rays: Floats, own: Ints, reach: float
    ) -> Floats:
        """(n,): how far (n, 2, 3) origins and directions go to a triangle whose label is not their `own`.

        Infinite beyond `reach`.
        """


def leeway(part: Part, under: Sequence[Part], over: Sequence[Part], size: float, rays: Rays) -> Floats:
    """(2, vertices): how far the surface may sink, and how far it may rise.

    The part's own loose pieces are layers too.
    """
    normals, triangles = _facing(part), part.corners[part.triangles]

    def gaps(way: int, others: Sequence[Part]) -> Floats:
        if not others:
            return np.full(len(normals), np.inf)
        starts = np.cumsum([0, *(len(other.positions) for other in others)])
        faces = np.concatenate([o.corners[o.triangles] + at for o, at in zip(others, starts, strict=False)])
        labels = part.islands[faces[:, 0]] if others[0] is part else np.full(len(faces), -1)
        points = np.concatenate([other.positions for other in others])
        cast = np.stack([part.positions, way * normals], axis=1)
        return rays(points, faces, labels, cast, part.islands, _REACH * size)

    own = [part] if part.islands.any() else []
    own_under, own_over = gaps(-1, own), gaps(1, own)
    below = np.minimum(own_under, gaps(-1, under))
    # Between two layers, the surface keeps off the nearer. Skin under an inner layer is hidden anyway.
    below[own_over < own_under] = np.inf
    room = _SHARE * np.stack(
        [below, np.minimum(np.where(own_under < own_over, np.inf, own_over), gaps(1, over))]
    )
    if part_role(part) in CLOTHES:
        hidden = np.isfinite(own_over)
        for _ in range(_RIM):
            hidden[triangles[~hidden[triangles].all(axis=1)]] = False
        room[0, hidden], room[1, hidden] = np.inf, -_BURIED * size
    return room


def pushes(
    shapes: Sequence[Part], full: Cut, coarse: Cut, room: Floats, size: float, nearest: Nearest
) -> Floats:
    """(coarse vertices, 3), which keep the coarse surface within the `leeway` of the full one.

    They do so for each of the part's `shapes`.
    """
    part = shapes[0]
    out, back = np.max([_needs(shape, full, coarse, room, size, nearest) for shape in shapes], axis=0)
    moves = _facing(part)[coarse.vertices] * np.clip(out - back, -_FURTHEST * size, _FURTHEST * size)[:, None]
    heights = part.positions[:, 2]
    # Soles stay on the ground.
    moves[:, 2] = np.maximum(moves[:, 2], heights.min() - heights[coarse.vertices])
    return moves.astype(np.float32)


def _needs(part: Part, full: Cut, coarse: Cut, room: Floats, size: float, nearest: Nearest) -> list[Floats]:
    """How far each coarse vertex must go out, and how far in."""
    chosen = full.vertices[np.isfinite(room[:, full.vertices]).any(axis=0)]
    start, triangles = part.positions[coarse.vertices], coarse.corners[coarse.triangles]
    facing = _facing(part)
    ways = facing[coarse.vertices]
    # With its pieces spread out, each point finds a triangle of its own layer.
    apart = np.column_stack(np.unravel_index(part.islands % 512, (8, 8, 8))) * size
    points = part.positions[chosen] + apart[chosen]
    found, places = nearest(start + apart[coarse.vertices], triangles, points)
    corners = triangles[found]
    shares = barycentric((start + apart[coarse.vertices])[corners], places)
    outward = face_normals(start[corners])
    # The nearest triangle may be of the other side of a thin sheet, and a small piece may be gone.
    alike = ((outward * facing[chosen]).sum(axis=1) > 0.3) & (
        np.linalg.norm(points - places, axis=1) < _REACH * size
    )
    sunk = ((points - places) * outward).sum(axis=1)
    effects = shares * np.maximum(np.einsum("nca,na->nc", ways[corners], outward), 0)
    lacks = (np.maximum(way * sunk - own[chosen], 0) * alike for way, own in zip((1, -1), room, strict=True))
    return [_amounts(lack, corners, effects, len(start)) for lack in lacks]


def _amounts(lack: Floats, corners: Ints, effects: Floats, count: int) -> Floats:
    """(count,): moves of vertices that make up the `lack` (n,) at points, each between three `corners`."""
    amounts, spread = np.zeros(count), effects / np.maximum((effects**2).sum(axis=1, keepdims=True), 0.3)
    for _ in range(_ROUNDS):
        left, steps = lack - (effects * amounts[corners]).sum(axis=1), np.zeros(count)
        np.maximum.at(steps, corners, 0.6 * spread * left[:, None])
        amounts += steps
    return amounts


def face_normals(corners: Floats) -> Floats:
    """(n, 3) of (n, 3, 3) triangles."""
    return _unit(np.cross(corners[:, 1] - corners[:, 0], corners[:, 2] - corners[:, 0]))


def _facing(part: Part) -> Floats:
    """(vertices, 3) normals."""
    sums, triangles = np.zeros(part.positions.shape), part.corners[part.triangles]
    np.add.at(sums, part.welded[triangles], face_normals(part.positions[triangles])[:, None])
    return _unit(sums)[part.welded]


def _unit(vectors: Floats) -> Floats:
    return vectors / np.maximum(np.linalg.norm(vectors, axis=1, keepdims=True), 1e-20)
