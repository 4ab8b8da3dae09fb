"""Scales the length and girth of bones in the rest pose, and skins the parts to them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...math3d.arrays import Floats, Ints
from ..anatomy.model import Anatomy
from ..bindings import BoneBinding
from ..mesh.parts import Part
from ..rig.skeleton import Skeleton


def bone_directions(skeleton: Skeleton, anatomy: Anatomy) -> Floats:
    """Return each bone's (joints, 3) length axis: toward the next joint, as imported bones point anywhere."""
    following = {joint: children[0] for joint, children in enumerate(skeleton.children) if len(children) == 1}
    following.pop(0, None)
    chains = [(*anatomy.spine, *anatomy.neck, anatomy.head), anatomy.tail]
    for chain in chains + [(*limb.girdle, *limb.joints, limb.end) for limb in anatomy.limbs]:
        following.update(pairwise(joint for joint in chain if joint is not None))
    directions = skeleton.rotations[:, :, 1].copy()
    for joint, child in following.items():
        step = skeleton.heads[child] - skeleton.heads[joint]
        if (length := np.linalg.norm(step)) > 1e-9:
            directions[joint] = step / length
    return directions


def stretch_matrices(
    skeleton: Skeleton, directions: Floats, heads: Floats, lengths: Floats, girths: Floats
) -> Floats:
    """Return (joints, 3, 4) matrices that scale each bone about its head and move it with its parent.

    `heads` are the joints before stretching; `lengths` and `girths` are (joints,) factors.
    """
    along = directions[:, :, None] * directions[:, None, :]
    linear = girths[:, None, None] * np.eye(3) + (lengths - girths)[:, None, None] * along
    parents = np.maximum(skeleton.parents, 0)
    steps = np.einsum("jab,jb->ja", linear[parents], heads - heads[parents])
    moved = heads[0] + skeleton.lineage @ steps
    shift = moved - np.einsum("jab,jb->ja", linear, heads)
    return np.concatenate([linear, shift[:, :, None]], axis=2)


def stretched_points(stretch: Floats, points: Floats) -> Floats:
    """Move one point of each bone, (joints, 3), by the bones' (joints, 3, 4) matrices."""
    return np.einsum("jab,jb->ja", stretch[:, :, :3], points) + stretch[:, :, 3]


def stretch_leaders(skeleton: Skeleton, stretched: Sequence[tuple[BoneBinding, Ints]]) -> Ints:
    """Return (joints,): the topmost joint whose matrix each always shares, as a finger shares its hand's."""
    bound = [[binding for binding, joints in stretched if joint in joints] for joint in range(len(skeleton))]
    leaders = np.arange(len(skeleton))
    for joint, parent in enumerate(skeleton.parents):
        if parent >= 0 and bound[joint] == bound[parent] and all(b.axis == "size" for b in bound[joint]):
            leaders[joint] = leaders[parent]
    return leaders


@dataclass(frozen=True, eq=False)
class Skinning:
    """A part's weights, laid out for one matrix product."""

    joints: Ints
    """(used,)"""
    weights: Floats
    """(used, vertices)"""

    @classmethod
    def of(cls, part: Part, leaders: Ints) -> Skinning:
        """Lay out the weights. `leaders` (joints,) is what `stretch_leaders` returns."""
        weights = replace(part, joints=leaders[part.joints]).dense_weights(len(leaders))
        used = np.flatnonzero(weights.any(axis=0))
        return cls(used, np.ascontiguousarray(weights[:, used].T))

    def blended(self, matrices: Floats) -> Floats:
        """Return (3, 4, vertices): each vertex's weighted mix of (joints, 3, 4) matrices."""
        return (matrices[self.joints].reshape(-1, 12).T.astype(np.float32) @ self.weights).reshape(3, 4, -1)

    def __call__(self, matrices: Floats, positions: Floats) -> Floats:
        mix = self.blended(matrices)
        x, y, z = np.ascontiguousarray(positions.T)
        return (mix[:, 0] * x + mix[:, 1] * y + mix[:, 2] * z + mix[:, 3]).T
