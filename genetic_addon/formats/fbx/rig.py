"""The skeleton in the file's space, and its records."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.rig.bone_geometry import ancestors
from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...math3d.arrays import Floats
from ...math3d.rotations import to_euler
from ..engines import Engine
from ..export_rig import ExportRig
from .binary import FbxRecord, Long, Slot, record
from .document import SCENE, Document, prop, properties

_AXES = {"Y": np.array([[1.0, 0, 0], [0, 0, 1], [0, -1, 0]]), "Z": np.eye(3)}
"""For each up axis of a file, the rotation into its space from Blender's, which has Z up and faces -Y."""
_OFF_AXIS = 5e-4
"""Centimetres. Blender's importers connect a bone that lies exactly on its parent's axis, and a connected
bone ignores its translation keys, so those that may have some are set this far to the side."""


@dataclass(frozen=True, eq=False)
class FileRig:
    """The export rig in the file's axes and unit, which all characters of a species share."""

    export: ExportRig
    engine: Engine
    axes: Floats
    """The (3, 3) rotation from Blender's axes to the file's."""
    scale: float
    """Centimetres to a Blender unit."""
    rotations: Floats
    """(joints, 3, 3) in the file's world. The root's is the identity, whichever way its bone points."""
    carriers: Sequence[int]
    """The joints from the root down to the hips, without the root."""

    @classmethod
    def of(cls, template: Template, export: ExportRig, engine: Engine) -> FileRig:
        # Blender holds rotations in single precision, and the inverse bind matrices rely on transposing.
        left, _, right = np.linalg.svd(_AXES[engine.up] @ export.skeleton.rotations)
        rotations = left @ right
        rotations[: 1 + export.has_sway] = np.eye(3)
        carriers = ancestors(export.skeleton, int(export.places[template.anatomy.base or 0]))[:-1]
        return cls(export, engine, _AXES[engine.up], 100 * template.metres_per_unit, rotations, carriers)

    @property
    def skeleton(self) -> Skeleton:
        return self.export.skeleton

    @property
    def names(self) -> tuple[str, ...]:
        return self.skeleton.names

    def safe_node_name(self, name: str, suffix: str = "_Mesh") -> str:
        """Return a node name that the engine takes neither for a bone nor for an instruction."""
        fold = str.lower if self.engine.ignores_case else str
        if self.engine.misreads(name):
            return name.replace("$", "_") + suffix
        return name + suffix if fold(name) in map(fold, self.names) else name

    @cached_property
    def _sources(self) -> list[tuple[int, float]]:
        return [(int(np.abs(row).argmax()), float(row.sum())) for row in self.axes]

    def vectors(self, values: Floats, scale: float | None = None) -> Floats:
        """Convert (n, 3) vectors to the file's axes and unit."""
        result = np.empty((len(values), 3))
        scale = self.scale if scale is None else scale
        for axis, (source, sign) in enumerate(self._sources):
            np.multiply(values[:, source], sign * scale, out=result[:, axis])
        return result

    def values(
        self, game: Skeleton, world: Floats | None = None, moving: Iterable[int] = ()
    ) -> dict[Hashable, Floats]:
        """Return the values for the slots, for one character's game rig. Matrices are column-major.

        `world` is the (4, 4) matrix of the node that the character hangs from, and `moving` are the joints
        whose translation is keyed.
        """
        heads, parents = self.vectors(self.export.scaled_to(game).heads), np.maximum(self.skeleton.parents, 0)
        for joint in sorted({*self.carriers, *moving} - {0}):
            axes = self.rotations[parents[joint]]
            if np.abs((heads[joint] - heads[parents[joint]]) @ axes[:, ::2]).max() < _OFF_AXIS / 2:
                heads[joint] += _OFF_AXIS * axes[:, 0]
        local = np.einsum("jab,ja->jb", self.rotations[parents], heads - heads[parents])
        local[0] = heads[0]
        bind, inverse = np.tile(np.eye(4), (2, len(heads), 1, 1))
        bind[:, :3, :3], bind[:, 3, :3] = self.rotations.transpose(0, 2, 1), heads
        inverse[:, :3, :3] = self.rotations
        inverse[:, 3, :3] = -np.einsum("jab,ja->jb", self.rotations, heads)
        bind = bind if world is None else bind @ world.T
        return {"translation": local, "bind": bind, "inverse bind": inverse}


def add_null(document: Document, name: str, *transform: FbxRecord) -> Long:
    node = document.model(name, "Null", SCENE, *transform)
    document.add_attribute(node, name, "Null", record("TypeFlags", "Null"))
    return node


def add_rig(document: Document, rig: FileRig, top: Long) -> list[Long]:
    """Add the skeleton under the node `top`, and return the id of each bone."""
    skeleton = rig.skeleton
    angles = euler_degrees(rig.rotations[np.maximum(skeleton.parents, 0)].transpose(0, 2, 1) @ rig.rotations)
    bones: list[Long] = []
    for joint, (name, parent) in enumerate(zip(rig.names, skeleton.parents, strict=True)):
        bone = document.model(
            name,
            "LimbNode",
            bones[parent] if parent >= 0 else top,
            prop("Lcl Translation", "Lcl Translation", Slot("translation", 3, "numbers", joint)),
            prop("Lcl Rotation", "Lcl Rotation", *angles[joint].tolist()),
        )
        flags = record("TypeFlags", "Skeleton"), properties(prop("Size", "double", 3.3))
        document.add_attribute(bone, name, "LimbNode", *flags)
        bones.append(bone)
    return bones


def add_bind_pose(document: Document, others: Sequence[Long], bones: Sequence[Long], world: Floats) -> None:
    """Add the bind pose. The `others`, which are not bones, all have the (4, 4) matrix `world`."""

    def node(identity: Long, matrix: Slot | Floats) -> FbxRecord:
        return record("PoseNode", record("Node", identity), record("Matrix", matrix))

    nodes = [node(identity, world.T) for identity in others]
    nodes += [node(bone, Slot("bind", 16, row=joint)) for joint, bone in enumerate(bones)]
    head = record("Type", "BindPose"), record("Version", 100), record("NbPoseNodes", len(nodes))
    document.add("Pose", "BindPose", "Pose", "BindPose", *head, *nodes)


def euler_degrees(rotations: Floats) -> Floats:
    """Return the (..., 3) angles about X, then Y, then Z, of (..., 3, 3) rotations."""
    return np.degrees(to_euler(rotations)) + 0.0  # Adding 0.0 turns -0.0 into 0.0.
