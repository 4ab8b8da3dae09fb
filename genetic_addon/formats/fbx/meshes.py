"""The FBX records of a mesh: geometry, skin and blend shapes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np

from ...body.mesh.parts import row_labels
from ...body.mesh.tangents import tangent_frames
from ...math3d.arrays import Floats, Ints
from ..surfaces import Form, Surface
from .binary import Encoded, FbxRecord, Long, Slot, array, fixed, record
from .document import Document, prop, properties
from .rig import FileRig

_FIRST_SWITCH = 500.0
"""The distance from the camera at which the first coarser level shows, in centimetres."""
_CLUSTER_HEAD = fixed("Version", 100), fixed("UserData", "", "")


@dataclass(frozen=True, eq=False)
class FileMesh:
    """A surface, with everything that is the same for all characters already encoded."""

    surface: Surface
    key: Hashable
    """The prefix that tells its slots from those of the file's other meshes."""
    geometry: tuple[FbxRecord, ...]
    clusters: Mapping[int, tuple[Encoded, Encoded]]
    """Vertices and weights, by joint of the game rig."""
    shapes: Mapping[str, tuple[Encoded, Encoded]]
    """For each shape key, its vertices and their (unused) normals."""

    @classmethod
    def of(cls, surface: Surface, rig: FileRig) -> FileMesh:
        part, fans, key = surface.part, surface.fans, (surface.part.name, surface.level)
        polygons = part.corners.astype(np.int32)
        polygons[np.cumsum(part.face_sizes) - 1] ^= -1
        edges, smooth = _edges(part.corners, part.face_sizes, fans)
        normals, fan_index = Slot((key, "normals"), 3 * (int(fans.max()) + 1)), array(fans.astype(np.int32))
        layers = [
            _layer("Normal", "", "ByPolygonVertex", Normals=normals, NormalsIndex=fan_index),
            _layer("Smoothing", "", "ByEdge", Smoothing=array(smooth)),
            _layer("Material", "", "ByPolygon", Materials=array(part.face_materials)),
        ]
        if part.colours is not None:
            colours, index = _indexed(part.colours)
            layers.append(_layer("Color", "Colour", "ByPolygonVertex", Colors=colours, ColorIndex=index))
        for number, (name, uvs) in enumerate(part.uvs.items()):
            values, index = _indexed(uvs)
            layers.append(_layer("UV", name, "ByPolygonVertex", number, UV=values, UVIndex=index))
        if rig.engine.needs_tangents and part.keys and part.uvs:
            for kind, vectors in zip(("Tangent", "Binormal"), tangent_frames(part, fans), strict=True):
                # They are the template's, which is near enough, and rounded so that they compress well.
                # No component is left at 0: Godot's Compatibility renderer draws such a tangent dark.
                values, index = _indexed((np.floor(rig.vectors(vectors, 128)) + 0.5) / 128)
                data = {f"{kind}s": values, f"{kind}sIndex": index}
                layers.append(_layer(kind, next(iter(part.uvs)), "ByPolygonVertex", 0, **data))
        geometry = (
            record("GeometryVersion", 124),
            record("Vertices", Slot((key, "positions"), part.positions.size)),
            record("PolygonVertexIndex", array(polygons)),
            record("Edges", array(edges)),
            *layers,
            *_layer_table(layers),
        )

        joints, weights = part.joints, part.weights.astype(np.float64)
        clusters = {}
        for joint in np.unique(joints[weights > 0]):
            share = (weights * (joints == joint)).sum(axis=1)
            clusters[int(joint)] = array(np.flatnonzero(share).astype(np.int32)), array(share[share > 0])
        shapes = {
            name: (array(moved.vertices.astype(np.int32)), array(np.zeros((len(moved.vertices), 3))))
            for name, moved in part.keys.items()
        }
        return cls(surface, key, geometry, clusters, shapes)

    def values(self, rig: FileRig, forms: Mapping[str, Form]) -> dict[Hashable, Floats]:
        """Return the values for the slots, for one character."""
        values: dict[Hashable, Floats] = {
            (self.key, "positions"): rig.vectors(self.surface.positions(forms)),
            (self.key, "normals"): rig.vectors(self.surface.normals(forms), 1.0),
        }
        for name in self.shapes:
            values[self.key, "key", name] = rig.vectors(self.surface.offsets(forms, name))
        return values


def add_lod_group(document: Document, name: str, parent: Long, levels: int) -> Long:
    """Add a node whose children, in the order that they are added, are one mesh's levels of detail."""
    group = document.model(name, "LodGroup", parent)
    settings = properties(
        *(prop(f"Thresholds|Level{n}", "distance", _FIRST_SWITCH * 2**n, "cm") for n in range(levels - 1)),
        *(prop(f"DisplayLevels|Level{n}", "enum", 0) for n in range(levels)),
    )
    document.add_attribute(group, name, "LodGroup", settings)
    return group


def add_mesh(
    document: Document,
    mesh: FileMesh,
    name: str,
    parent: Long,
    rig: FileRig,
    bones: Sequence[Long],
    world: Floats,
) -> tuple[Long, dict[str, Long]]:
    """Add the mesh, skinned to the bones; return the id of its model, and of each blend shape's channel.

    `world` is the (4, 4) matrix of the mesh, and of what the root bone hangs from.
    """
    model, channels = document.model(name, "Mesh", parent), {}
    model_matrix = fixed("TransformAssociateModel", array(world.T))
    geometry = document.add("Geometry", name, "Geometry", "Mesh", *mesh.geometry)
    document.connect(geometry, model)

    skin = document.add(
        "Deformer", name, "Deformer", "Skin", record("Version", 101), record("Link_DeformAcuracy", 50.0)
    )
    document.connect(skin, geometry)
    clusters = {int(rig.export.places[joint]): cluster for joint, cluster in mesh.clusters.items()}
    for joint, bone in enumerate(bones):
        members = zip(("Indexes", "Weights"), clusters.get(joint, ()), strict=False)
        cluster = document.add(
            "Deformer",
            rig.names[joint],
            "SubDeformer",
            "Cluster",
            *_CLUSTER_HEAD,
            *(record(label, values) for label, values in members),
            *_bind_matrices(joint),
            model_matrix,
        )
        document.connect(cluster, skin)
        document.connect(bone, cluster)

    if mesh.shapes:
        blend = document.add("Deformer", name, "Deformer", "BlendShape", record("Version", 100))
        document.connect(blend, geometry)
        for key, (vertices, normals) in mesh.shapes.items():
            full = record("DeformPercent", 0.0), record("FullWeights", np.array([100.0]))
            channels[key] = channel = document.add(
                "Deformer", key, "SubDeformer", "BlendShapeChannel", record("Version", 100), *full
            )
            size = 3 * len(mesh.surface.part.keys[key].vertices)
            offsets = record("Vertices", Slot((mesh.key, "key", key), size))
            data = record("Version", 100), record("Indexes", vertices), offsets, record("Normals", normals)
            document.connect(channel, blend)
            document.connect(document.add("Geometry", key, "Geometry", "Shape", *data), channel)
    return model, channels


@cache
def _bind_matrices(joint: int) -> tuple[FbxRecord, FbxRecord]:
    inverse, bind = (Slot(key, 16, row=joint) for key in ("inverse bind", "bind"))
    return record("Transform", inverse), record("TransformLink", bind)


def _edges(corners: Ints, sizes: Ints, fans: Ints) -> tuple[Ints, Ints]:
    """Return each edge as the first corner that starts it, and whether it is smooth."""
    following = np.arange(len(corners)) + 1
    ends = np.cumsum(sizes)
    following[ends - 1] = ends - sizes
    pairs = np.stack([corners, corners[following]], axis=1)
    _, first, edge = np.unique(row_labels(np.sort(pairs, axis=1)), return_index=True, return_inverse=True)
    sides = np.sort(np.stack([fans, fans[following]], axis=1), axis=1)
    sharp = np.bincount(edge, (sides != sides[first][edge]).any(axis=1)) > 0
    order = np.argsort(first)
    return first[order].astype(np.int32), (~sharp[order]).astype(np.int32)


def _indexed(values: Floats) -> tuple[Encoded, Encoded]:
    labels = row_labels(np.ascontiguousarray(values, np.float32).view(np.int32))
    distinct = np.empty((labels.max() + 1, values.shape[1]))
    distinct[labels] = values
    return array(distinct), array(labels.astype(np.int32))


def _layer(kind: str, name: str, mapping: str, number: int = 0, **data: Slot | Encoded) -> FbxRecord:
    return record(
        f"LayerElement{kind}",
        number,
        record("Version", 102 if kind == "Smoothing" else 101),
        record("Name", name),
        record("MappingInformationType", mapping),
        record("ReferenceInformationType", "Direct" if kind == "Smoothing" else "IndexToDirect"),
        *(record(label, values) for label, values in data.items()),
    )


def _layer_table(layers: Sequence[FbxRecord]) -> list[FbxRecord]:
    table: dict[object, FbxRecord] = {}
    for layer in layers:
        number = layer.values[0]
        entry = record("LayerElement", record("Type", layer.name), record("TypedIndex", number))
        table.setdefault(number, record("Layer", number, record("Version", 100))).children.append(entry)
    return list(table.values())
