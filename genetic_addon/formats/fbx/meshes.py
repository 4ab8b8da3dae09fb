"""A part's records: geometry, skin and blend shapes."""

from __future__ import annotations

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...arrays import Floats, Ints
from ...body.normals import Normals
from ...body.parts import Key, Part, row_labels
from .binary import Encoded, Long, Record, Slot, array, record
from .document import SCENE, Document
from .rig import FileRig

_IDENTITY = array(np.eye(4))


@dataclass(frozen=True, eq=False)
class FileMesh:
    """A part without its masked faces, with all that is the same for every character encoded."""

    name: str
    title: str
    vertices: Ints
    """The part's vertices that are written."""
    normals: Normals
    materials: tuple[str, ...]
    geometry: tuple[Record, ...]
    clusters: Mapping[int, tuple[Encoded, Encoded]]
    """Vertices and weights, by joint."""
    shapes: Mapping[str, tuple[Ints, Encoded, Encoded]]
    """By key: which of its rows are written, their vertices, and their (unused) normals."""

    @classmethod
    def of(cls, part: Part, masks: frozenset[str], keys: Mapping[str, Key]) -> FileMesh | None:
        """None if the masks leave nothing."""
        faces = part.faces_without(part.hidden_by(masks))
        if not faces.any():
            return None
        kept = faces[part.corner_faces]
        vertices, corners = np.unique(part.corners[kept], return_inverse=True)
        normals = Normals.of(part, faces)
        names = np.array(part.materials, object)[part.face_materials[faces]]
        materials = tuple(dict.fromkeys(names))
        slots = np.array([materials.index(name) for name in names], np.int32)

        polygons = corners.astype(np.int32)
        polygons[np.cumsum(part.face_sizes[faces]) - 1] ^= -1
        edges, smooth = _edges(corners, part.face_sizes[faces], normals.fans)
        directions = Slot((part.name, "normals"), normals.correction.size)
        layers = [
            _layer(
                "Normal",
                "",
                "ByPolygonVertex",
                Normals=directions,
                NormalsIndex=array(normals.fans.astype(np.int32)),
            ),
            _layer("Smoothing", "", "ByEdge", Smoothing=array(smooth)),
            _layer("Material", "", "ByPolygon", Materials=array(slots)),
        ]
        if part.colours is not None:
            colours, index = _indexed(part.colours[kept])
            layers.append(_layer("Color", "Colour", "ByPolygonVertex", Colors=colours, ColorIndex=index))
        for number, (name, uvs) in enumerate(part.uvs.items()):
            values, index = _indexed(uvs[kept])
            layers.append(_layer("UV", name, "ByPolygonVertex", number, UV=values, UVIndex=index))
        geometry = (
            record("GeometryVersion", 124),
            record("Vertices", Slot((part.name, "positions"), 3 * len(vertices))),
            record("PolygonVertexIndex", array(polygons)),
            record("Edges", array(edges)),
            *layers,
            *_layer_table(layers),
        )

        joints, weights = part.joints[vertices], part.weights[vertices].astype(np.float64)
        clusters = {}
        for joint in np.unique(joints[weights > 0]):
            share = (weights * (joints == joint)).sum(axis=1)
            clusters[int(joint)] = array(np.flatnonzero(share).astype(np.int32)), array(share[share > 0])
        shapes = {}
        for name, key in keys.items():
            if len(rows := np.flatnonzero(np.isin(key.vertices, vertices))):
                moved = np.searchsorted(vertices, key.vertices[rows]).astype(np.int32)
                shapes[name] = rows, array(moved), array(np.zeros((len(rows), 3)))
        return cls(part.name, part.title, vertices, normals, materials, geometry, clusters, shapes)

    def values(self, rig: FileRig, positions: Floats, keys: Mapping[str, Key]) -> dict[Hashable, Floats]:
        """What fills the slots, for one character's shape and expression keys."""
        values: dict[Hashable, Floats] = {
            (self.name, "positions"): rig.vectors(positions.T.take(self.vertices, axis=1).T),
            (self.name, "normals"): rig.vectors(self.normals(positions), 1.0),
        }
        for name, (rows, _, _) in self.shapes.items():
            values[self.name, "key", name] = rig.vectors(keys[name].offsets[rows])
        return values


def add_mesh(document: Document, mesh: FileMesh, rig: FileRig, bones: Sequence[Long]) -> Long:
    """Add the mesh, skinned to the bones; return the id of its model."""
    # Engines find bones by name, and would take a mesh for the bone that it is named after.
    name = f"{mesh.title}_Mesh" if mesh.title in rig.skeleton.index else mesh.title
    model = document.model(name, "Mesh", SCENE)
    geometry = document.add("Geometry", name, "Geometry", "Mesh", *mesh.geometry)
    document.connect(geometry, model)

    skin = document.add(
        "Deformer", name, "Deformer", "Skin", record("Version", 101), record("Link_DeformAcuracy", 50.0)
    )
    document.connect(skin, geometry)
    for joint, bone in enumerate(bones):
        members = zip(("Indexes", "Weights"), mesh.clusters.get(joint, ()), strict=False)
        cluster = document.add(
            "Deformer",
            rig.skeleton.names[joint],
            "SubDeformer",
            "Cluster",
            record("Version", 100),
            record("UserData", "", ""),
            *(record(label, values) for label, values in members),
            record("Transform", Slot("inverse bind", 16, row=joint)),
            record("TransformLink", Slot("bind", 16, row=joint)),
            record("TransformAssociateModel", _IDENTITY),
        )
        document.connect(cluster, skin)
        document.connect(bone, cluster)

    if mesh.shapes:
        blend = document.add("Deformer", name, "Deformer", "BlendShape", record("Version", 100))
        document.connect(blend, geometry)
        for key, (rows, vertices, normals) in mesh.shapes.items():
            full = record("DeformPercent", 0.0), record("FullWeights", np.array([100.0]))
            channel = document.add(
                "Deformer", key, "SubDeformer", "BlendShapeChannel", record("Version", 100), *full
            )
            offsets = record("Vertices", Slot((mesh.name, "key", key), 3 * len(rows)))
            data = record("Version", 100), record("Indexes", vertices), offsets, record("Normals", normals)
            document.connect(channel, blend)
            document.connect(document.add("Geometry", key, "Geometry", "Shape", *data), channel)
    return model


def _edges(corners: Ints, sizes: Ints, fans: Ints) -> tuple[Ints, Ints]:
    """Each edge as the first corner that starts it, and whether it is smooth."""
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


def _layer(kind: str, name: str, mapping: str, number: int = 0, **data: Slot | Encoded) -> Record:
    return record(
        f"LayerElement{kind}",
        number,
        record("Version", 102 if kind == "Smoothing" else 101),
        record("Name", name),
        record("MappingInformationType", mapping),
        record("ReferenceInformationType", "Direct" if kind == "Smoothing" else "IndexToDirect"),
        *(record(label, values) for label, values in data.items()),
    )


def _layer_table(layers: Sequence[Record]) -> list[Record]:
    table: dict[object, Record] = {}
    for layer in layers:
        number = layer.values[0]
        entry = record("LayerElement", record("Type", layer.name), record("TypedIndex", number))
        table.setdefault(number, record("Layer", number, record("Version", 100))).children.append(entry)
    return list(table.values())
