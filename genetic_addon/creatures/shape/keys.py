"""Reshapes a parent's mesh, and gives it the shape keys from which a herd gets its shape genes."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...body.mesh.parts import Key
from ...math3d.arrays import Floats
from ..skin.mesh import GraftMesh
from .blending import SHAPE_GENES, Reshaping

_STEP = 0.5
"""How much further towards the other parent a key takes its region, at a value of 1."""


def shape_keys() -> dict[str, Key]:
    """The keys that `with_shape_keys` adds, in order and as yet without offsets."""
    empty = Key(np.zeros(0, np.int32), np.zeros((0, 3), np.float32), range=(-1.0, 1.0))
    return {f"{kind}_form": empty for kind in SHAPE_GENES}


def with_shape_keys(mesh: GraftMesh, reshaping: Reshaping) -> GraftMesh:
    """The mesh as the reshaping leaves it, with one more key for each kind of region."""

    def share(joints: Collection[int]) -> Floats:
        return mesh.weights[:, list(joints)].sum(axis=1)

    moves = reshaping.moves(mesh.positions, share, (0, -_STEP, _STEP))
    keys = [(moves[kind][2] - moves[kind][1]) / 2 for kind in SHAPE_GENES]
    points = np.column_stack([mesh.points, *keys]).astype(np.float32)
    points[:, :3] += sum(offsets[0] for offsets in moves.values())
    return replace(mesh, points=points)
