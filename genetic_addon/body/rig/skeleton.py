"""A skeleton is a rig's rest pose as arrays."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints, transformed


@dataclass(frozen=True, eq=False)
class Skeleton:
    """Bones in the rest pose, Z up, with object transforms applied. A parent precedes its children."""

    names: tuple[str, ...]
    parents: Ints
    """(joints,), -1 for a root."""
    heads: Floats
    """(joints, 3)"""
    tails: Floats
    """(joints, 3). Importers invent these, so trust a child's head before a tail."""
    rotations: Floats
    """(joints, 3, 3), right-handed and orthonormal; the columns are the bone's axes, Y along the bone."""
    deforms: Bools
    """(joints,). Whether the bone moves any vertex; for a rig with no mesh, its Deform setting."""
    sole_height: float | None = None
    """How far the soles are above the first joint, if the skin is known to stand on its feet."""

    def __len__(self) -> int:
        return len(self.names)

    @cached_property
    def index(self) -> dict[str, int]:
        return {name: joint for joint, name in enumerate(self.names)}

    @cached_property
    def children(self) -> tuple[tuple[int, ...], ...]:
        return tuple(tuple(np.flatnonzero(self.parents == joint).tolist()) for joint in range(len(self)))

    @cached_property
    def lineage(self) -> Floats:
        """(joints, joints): 1 where the column is the row's joint or one of its ancestors."""
        lineage = np.eye(len(self))
        for joint, parent in enumerate(self.parents):
            if parent >= 0:
                lineage[joint] += lineage[parent]
        return lineage

    def transformed(self, matrix: Floats) -> Skeleton:
        """Return the skeleton rotated, moved and evenly scaled by a (4, 4) matrix."""
        heads, tails = transformed(self.heads, matrix), transformed(self.tails, matrix)
        scale = float(f"{np.linalg.norm(matrix[:3, 0]):.6g}")  # Exactly 1 for a rigid matrix.
        rotations, sole = matrix[:3, :3] / scale @ self.rotations, self.sole_height
        return replace(self, heads=heads, tails=tails, rotations=rotations, sole_height=sole and sole * scale)

    def subtree(self, joint: int) -> list[int]:
        """Return the joint and all below it, parents first."""
        found = [joint]
        for member in found:
            found.extend(self.children[member])
        return found

    def matrices(self) -> Floats:
        """Return (joints, 4, 4): each bone's rest matrix in the world."""
        result = np.tile(np.eye(4), (len(self), 1, 1))
        result[:, :3, :3] = self.rotations
        result[:, :3, 3] = self.heads
        return result
