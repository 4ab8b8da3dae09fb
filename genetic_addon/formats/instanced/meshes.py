"""Each part's meshes at every level of detail. All of them read one list of the part's points."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...body.mesh.normals import Normals
from ...body.mesh.parts import Key, Part, row_labels
from ...body.mesh.proxies import vertex_normals
from ...body.mesh.submesh import SubMesh
from ...math3d.arrays import Floats, Ints
from ...math3d.colour import srgb_to_linear
from .binary import Y_UP, BinaryFile


@dataclass(frozen=True, eq=False)
class Points:
    """A point is a vertex of a part with one of its normals. A shape basis has a row for each."""

    part: Part
    normals: Normals
    corner_fans: Ints
    """(corners,): each corner's row of the normals."""
    vertices: Ints
    """(points,), ascending."""
    fans: Ints
    """(points,)"""

    @classmethod
    def of(cls, part: Part, chains: Sequence[Sequence[SubMesh]]) -> Points:
        """Gather the points of the part's chains of levels, each of which begins with a full one."""
        faces = np.zeros(len(part.face_sizes), bool)
        for chain in chains:
            faces[chain[0].faces(part)] = True
        normals, corner_fans = Normals.of(part, faces), np.zeros(len(part.corners), np.int64)
        corner_fans[faces[part.corner_faces]] = normals.fans
        codes = np.unique(np.concatenate([_codes(cut, corner_fans) for chain in chains for cut in chain]))
        return cls(part, normals, corner_fans, codes >> 32, codes & 0xFFFFFFFF)

    def of_corners(self, cut: SubMesh) -> Ints:
        """Return (corners,): the point at each corner of a submesh."""
        return np.searchsorted(self.vertices << 32 | self.fans, _codes(cut, self.corner_fans))


def _codes(cut: SubMesh, corner_fans: Ints) -> Ints:
    return cut.vertices[cut.corners].astype(np.int64) << 32 | corner_fans[cut.shading]


@dataclass(frozen=True, eq=False)
class MeanShape:
    """A part's points in a shape basis."""

    points: Points
    first: int
    """The basis's row for the first of them."""
    positions: Floats
    """(points, 3), in the template's space."""
    normals: Floats
    """(points, 3)"""


def encode_level(
    file: BinaryFile,
    mean: MeanShape,
    cut: SubMesh,
    materials: Mapping[str, tuple[int, int]],
    unit: float,
    expressions: Mapping[str, Key],
    is_proxy: bool,
) -> Iterator[dict[str, Any]]:
    """Yield a submesh's surfaces. `materials` has each material's number, and that of its shading."""
    part, points = mean.points.part, mean.points.of_corners(cut)
    slots = part.face_materials[part.corner_faces[cut.sources]]
    numbers, shadings = np.array([materials.get(name, (0, 0)) for name in part.materials])[slots].T
    uvs = np.nan_to_num(part.shown_uvs[cut.sources]) * (1, -1) + (0, 1)
    colours = np.zeros((len(points), 0)) if part.colours is None else part.colours[cut.sources]
    pushes = np.zeros((len(cut.vertices), 3)) if cut.pushes is None else cut.pushes
    normals = mean.normals[points]
    if is_proxy:
        normals = vertex_normals(cut.positions(part.positions), cut.corners[cut.triangles])[cut.corners]
    traits = [cut.corners, points, numbers, uvs * 1e5, colours * 255]
    labels = row_labels(np.column_stack(traits).round().astype(np.int64))
    for shading in np.unique(shadings[cut.triangles[:, 0]]).tolist():
        corners = cut.triangles[shadings[cut.triangles[:, 0]] == shading].ravel()
        _, first, triangles = np.unique(labels[corners], return_index=True, return_inverse=True)
        kept = corners[first]
        own, vertices = points[kept], mean.points.vertices[points[kept]]
        surface = {
            "shading": shading,
            "triangles": file.add(triangles.reshape(-1, 3), "int32"),
            "positions": file.add((mean.positions[own] + pushes[cut.corners[kept]]) @ Y_UP.T * unit),
            "normals": file.add(normals[kept] @ Y_UP.T),
            "uvs": file.add(uvs[kept]),
            "joints": file.add(part.joints[vertices]),
            "weights": file.add(part.weights[vertices]),
            "links": file.add(np.column_stack([own + mean.first, numbers[kept], vertices])),
        }
        if part.colours is not None:
            surface["colours"] = file.add(
                np.column_stack([srgb_to_linear(colours[kept, :3]), colours[kept, 3]])
            )
        if expressions:
            surface["expressions"] = dict(
                _expressions(file, expressions, vertices, len(part.positions), unit)
            )
        yield surface


def _expressions(
    file: BinaryFile, keys: Mapping[str, Key], vertices: Ints, count: int, unit: float
) -> Iterator[tuple[str, dict[str, Any]]]:
    for name, key in keys.items():
        moved, offsets = Key.sparse(key.dense(count)[vertices])
        if len(moved):
            yield name, {"vertices": file.add(moved, "int32"), "offsets": file.add(offsets @ Y_UP.T * unit)}
