"""Reads an armature's rest pose."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np
from bpy.types import Bone, Object

from ...body.rig.skeleton import Skeleton
from ...math3d.arrays import Floats, transformed
from ..discovery.attachment import rest_matrix


def read_skeleton(
    armature: Object, weighted: Collection[str] | None = None, world: Floats | None = None
) -> Skeleton:
    """Read all bones in the rest pose, in world space, whatever the mode and the pose.

    `weighted` names the bones that really move vertices; without it the Deform settings are believed.
    `world` is a (4, 4) matrix to use in place of the object's own.
    """
    if armature.mode == "EDIT":
        armature.update_from_editmode()
    bones = _parents_first(armature)
    index = {bone.name: joint for joint, bone in enumerate(bones)}
    world = rest_matrix(armature) if world is None else world
    matrices = world @ np.array([bone.matrix_local for bone in bones], dtype=np.float64).reshape(-1, 4, 4)
    tails = np.array([bone.tail_local for bone in bones], dtype=np.float64).reshape(-1, 3)
    return Skeleton(
        names=tuple(index),
        parents=np.array([index[bone.parent.name] if bone.parent else -1 for bone in bones], dtype=np.int64),
        heads=matrices[:, :3, 3].copy(),
        tails=transformed(tails, world),
        rotations=bone_axes(matrices[:, :3, :3]),
        deforms=np.array([b.use_deform if weighted is None else b.name in weighted for b in bones], bool),
    )


def bone_axes(linear: Floats) -> Floats:
    """Return (..., 3, 3) right-handed axes for scaled, sheared or mirrored bones. Y stays along the bone."""
    along = _direction_or_axis(linear[..., 1], 1)
    across = _direction_or_axis(np.cross(along, linear[..., 2]), 0)
    return np.stack([across, along, np.cross(across, along)], axis=-1)


def _direction_or_axis(vectors: Floats, axis_if_zero: int) -> Floats:
    lengths = np.linalg.norm(vectors, axis=-1, keepdims=True)
    return np.where(lengths > 1e-30, vectors / np.maximum(lengths, 1e-30), np.eye(3)[axis_if_zero])


def _parents_first(armature: Object) -> list[Bone]:
    ordered = []
    pending = [bone for bone in armature.data.bones if bone.parent is None][::-1]
    while pending:
        bone = pending.pop()
        ordered.append(bone)
        pending.extend(list(bone.children)[::-1])
    return ordered
