"""Meshes without a skin: a set as a file of its own, and props in a character's hand."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np

from ...body.mesh.parts import Part, row_labels
from ...body.mesh.static_meshes import Instance, StaticMeshes
from ...math3d.arrays import Floats
from ..files import FileNames
from ..images.textures import Finish
from ..surfaces import Surface
from .binary import FbxRecord, FileLayout, Long
from .document import SCENE, Document, prop
from .materials import add_material, material_values
from .meshes import FileMesh
from .rig import FileRig, euler_degrees

_CENTIMETRES = 100.0


class StaticWriter:
    """Adds instances to one document, which gets each mesh and material once."""

    def __init__(
        self, document: Document, rig: FileRig, statics: StaticMeshes, finishes: Mapping[str, Finish]
    ) -> None:
        self.values: dict[Hashable, Any] = {}
        """What fills the slots of all that was added."""
        self._document, self.rig, self.statics, self._finishes = document, rig, statics, finishes
        self._geometries: dict[int, Long] = {}
        self._materials: dict[str, Long] = {}
        self._names = FileNames()

    def node(self, name: str, subtype: str, parent: Long, *transform: FbxRecord) -> Long:
        """Add a node under a name that no other has, and that the engine does not take for an instruction."""
        name = self.rig.safe_node_name(self._names.take(name, "mesh"))
        return self._document.model(name, subtype, parent, *transform)

    def add(self, instances: Iterable[Instance], parent: Long) -> None:
        axes = self.rig.axes
        for instance in instances:
            part, linear = self.statics.meshes[instance.mesh], instance.matrix[:3, :3]
            scales = np.linalg.norm(linear, axis=0)
            rotation = linear / np.maximum(scales, 1e-12)
            if np.linalg.det(rotation) > 0.9999:
                if instance.mesh not in self._geometries:
                    self._geometries[instance.mesh] = self._geometry(part)
                geometry = self._geometries[instance.mesh]
            elif abs(np.linalg.det(linear)) > 1e-18:
                # A node cannot shear, and engines differ on one that mirrors.
                matrix = np.eye(4)
                matrix[:3, :3], rotation, scales = linear, np.eye(3), np.ones(3)
                part = part.transformed(matrix)
                geometry = self._geometry(part)
            else:
                continue
            place = self.rig.vectors(instance.matrix[None, :3, 3], _CENTIMETRES)[0]
            transform = local_transform(place, axes @ rotation @ axes.T, np.abs(axes) @ scales)
            model = self.node(instance.name, "Mesh", parent, *transform)
            self._document.connect(geometry, model)
            for name in dict.fromkeys(part.materials):
                self._document.connect(self._material(name), model)

    def _geometry(self, part: Part) -> Long:
        materials = list(dict.fromkeys(part.materials))
        slots = np.array([materials.index(name) for name in part.materials], np.int32)
        own = replace(part, name=f"static {len(self.values)}", face_materials=slots[part.face_materials])
        fans = row_labels(np.column_stack([part.corners, np.round(part.normals * 200).astype(np.int64)]))
        mesh, normals = FileMesh.of(Surface(own, 0, fans, ()), self.rig), np.empty((fans.max() + 1, 3))
        normals[fans] = part.normals
        self.values[mesh.key, "positions"] = self.rig.vectors(part.positions, _CENTIMETRES)
        self.values[mesh.key, "normals"] = self.rig.vectors(normals, 1.0)
        return self._document.add("Geometry", part.name, "Geometry", "Mesh", *mesh.geometry)

    def _material(self, name: str) -> Long:
        if name not in self._materials:
            self._materials[name] = add_material(self._document, f"static {name}", self._finishes[name])
            self.values |= material_values(f"static {name}", self._finishes[name])
        return self._materials[name]


def local_transform(place: Floats, rotation: Floats, scales: Floats) -> tuple[FbxRecord, ...]:
    values = {"Lcl Translation": place, "Lcl Rotation": euler_degrees(rotation), "Lcl Scaling": scales}
    return tuple(prop(name, name, *numbers.tolist()) for name, numbers in values.items())


def encode_set(
    document: Document, rig: FileRig, statics: StaticMeshes, finishes: Mapping[str, Finish]
) -> bytes:
    """Encode the scenery in the axes and the unit of the characters' files. Instances share their mesh."""
    writer = StaticWriter(document, rig, statics, finishes)
    writer.add(statics.scenery, SCENE)
    return bytes(FileLayout(document.records()).fill(writer.values))


def encode_props(
    document: Document, rig: FileRig, statics: StaticMeshes, finishes: Mapping[str, Finish]
) -> bytes:
    """Encode the props about the points at which they are held, under nodes named Prop0, Prop1 and so on."""
    writer = StaticWriter(document, rig, statics, finishes)
    holders = [writer.node(f"Prop{number}", "Null", SCENE) for number in range(len(statics.props))]
    for holder, pieces in zip(holders, statics.props.values(), strict=True):
        writer.add(pieces, holder)
    return bytes(FileLayout(document.records()).fill(writer.values))
