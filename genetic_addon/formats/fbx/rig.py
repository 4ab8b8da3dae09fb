"""The skeleton in the file's space, and its records."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats
from ...body.skeleton import Skeleton
from .binary import Long, Record, Slot, record
from .document import SCENE, Document, prop, properties

TO_FILE = np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]])
"""From Z up and facing -Y, to Y up and facing +Z."""
ARMATURE = "Armature"
"""Unreal makes any other name for the skeleton's holder into one more root bone."""


@dataclass(frozen=True, eq=False)
class FileRig:
    """What all characters of a species share."""

    skeleton: Skeleton
    scale: float
    """Centimetres to a Blender unit."""
    rotations: Floats
    """(joints, 3, 3) in the file's world. The root's is the identity, whichever way its bone points."""

    @classmethod
    def of(cls, skeleton: Skeleton, metres_per_unit: float) -> FileRig:
        # Blender holds rotations in single precision, and the inverse bind matrices rely on transposing.
        left, _, right = np.linalg.svd(TO_FILE @ skeleton.rotations)
        rotations = left @ right
        rotations[0] = np.eye(3)
        return cls(skeleton, 100 * metres_per_unit, rotations)

    def vectors(self, values: Floats, scale: float | None = None) -> Floats:
        """(n, 3) in the file's space."""
        result = np.empty((len(values), 3))
        scale = self.scale if scale is None else scale
        for axis, (source, sign) in enumerate(((0, 1), (2, 1), (1, -1))):
            np.multiply(values[:, source], sign * scale, out=result[:, axis])
        return result

    def values(self, skeleton: Skeleton) -> dict[Hashable, Floats]:
        """What fills the slots, for one character's joints. Matrices are written column by column."""
        heads, parents = self.vectors(skeleton.heads), np.maximum(self.skeleton.parents, 0)
        local = np.einsum("jab,ja->jb", self.rotations[parents], heads - heads[parents])
        local[0] = heads[0]
        bind, inverse = np.tile(np.eye(4), (2, len(heads), 1, 1))
        bind[:, :3, :3], bind[:, 3, :3] = self.rotations.transpose(0, 2, 1), heads
        inverse[:, :3, :3], inverse[:, 3, :3] = (
            self.rotations,
            -np.einsum("jab,ja->jb", self.rotations, heads),
        )
        return {"translation": local, "bind": bind, "inverse bind": inverse}


def add_rig(document: Document, rig: FileRig) -> tuple[Long, list[Long]]:
    """Add the skeleton; return the id of its holder, and of each bone."""
    holder = document.model(ARMATURE, "Null", SCENE)
    null = document.add("NodeAttribute", ARMATURE, "NodeAttribute", "Null", record("TypeFlags", "Null"))
    document.connect(null, holder)
    skeleton = rig.skeleton
    angles = euler_degrees(rig.rotations[np.maximum(skeleton.parents, 0)].transpose(0, 2, 1) @ rig.rotations)
    bones: list[Long] = []
    for joint, (name, parent) in enumerate(zip(skeleton.names, skeleton.parents, strict=True)):
        bone = document.model(
            name,
            "LimbNode",
            bones[parent] if parent >= 0 else holder,
            prop("Lcl Translation", "Lcl Translation", Slot("translation", 3, "numbers", joint)),
            prop("Lcl Rotation", "Lcl Rotation", *angles[joint].tolist()),
        )
        flags = record("TypeFlags", "Skeleton"), properties(prop("Size", "double", 3.3))
        document.connect(document.add("NodeAttribute", name, "NodeAttribute", "LimbNode", *flags), bone)
        bones.append(bone)
    return holder, bones


def add_bind_pose(document: Document, at_origin: Sequence[Long], bones: Sequence[Long]) -> None:
    def node(identity: Long, matrix: Slot | Floats) -> Record:
        return record("PoseNode", record("Node", identity), record("Matrix", matrix))

    nodes = [node(identity, np.eye(4)) for identity in at_origin]
    nodes += [node(bone, Slot("bind", 16, row=joint)) for joint, bone in enumerate(bones)]
    head = record("Type", "BindPose"), record("Version", 100), record("NbPoseNodes", len(nodes))
    document.add("Pose", "BindPose", "Pose", "BindPose", *head, *nodes)


def euler_degrees(rotations: Floats) -> Floats:
    """(..., 3) angles about X, then Y, then Z, of (..., 3, 3) rotations."""
    z = np.arctan2(rotations[..., 1, 0], rotations[..., 0, 0])
    sine, cosine = np.sin(z), np.cos(z)
    # With Z taken out first, X stays exact even where the axes line up.
    y = np.arctan2(-rotations[..., 2, 0], cosine * rotations[..., 0, 0] + sine * rotations[..., 1, 0])
    x = np.arctan2(
        sine * rotations[..., 0, 2] - cosine * rotations[..., 1, 2],
        cosine * rotations[..., 1, 1] - sine * rotations[..., 0, 1],
    )
    return np.degrees(np.stack([x, y, z], axis=-1)) + 0.0
