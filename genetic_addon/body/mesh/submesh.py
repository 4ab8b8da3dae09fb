"""A submesh is the faces of a part that are written, in full or at a lower level of detail."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from .parts import Part, row_labels

Worn: TypeAlias = tuple[str, frozenset[str]]
"""A part's name, and its masks that are on."""


@dataclass(frozen=True, eq=False)
class SubMesh:
    """It is made of the part's own vertices and corners, so it has their weights, keys, UVs and normals."""

    vertices: Ints
    """(n,) indices of the part's vertices, ascending except in a proxy."""
    corners: Ints
    """(corners,) indices into `vertices`, face after face."""
    face_sizes: Ints
    """(faces,)"""
    triangles: Ints
    """(triangles, 3) indices into `corners`."""
    sources: Ints
    """(corners,): the part's corner whose UVs, colour and material each has."""
    shading: Ints
    """(corners,): the part's corner whose normal each has."""
    pushes: Floats | None = None
    """(n, 3): added to the vertices on every character, to keep coarse layers apart."""

    @classmethod
    def of(cls, part: Part, masks: frozenset[str]) -> SubMesh:
        """Return the submesh of all faces that the masks leave."""
        vertices, corners = np.arange(len(part.positions), dtype=np.int32), np.arange(len(part.corners))
        whole = cls(vertices, part.corners, part.face_sizes, part.triangles, corners, corners)
        return whole.only(part.faces_without(part.hidden_by(masks)))

    def only(self, faces: Bools) -> SubMesh:
        """Return the submesh of only the chosen (faces,)."""
        kept = np.repeat(faces, self.face_sizes)
        rows, corners = np.unique(self.corners[kept], return_inverse=True)
        triangles = (np.cumsum(kept) - 1)[self.triangles[kept[self.triangles[:, 0]]]]
        pushes = None if self.pushes is None else self.pushes[rows]
        sizes, sources, shading = self.face_sizes[faces], self.sources[kept], self.shading[kept]
        return SubMesh(self.vertices[rows], corners, sizes, triangles, sources, shading, pushes)

    def faces(self, part: Part) -> Ints:
        """Return (faces,): the part's face whose material each has."""
        return part.corner_faces[self.sources[np.cumsum(self.face_sizes) - 1]]

    def positions(self, shape: Floats) -> Floats:
        """Return the submesh's (n, 3) positions, given the part's (vertices, 3)."""
        own = shape.T.take(self.vertices, axis=1).T
        return own if self.pushes is None else own + self.pushes


LodChains: TypeAlias = Mapping[Worn, tuple[SubMesh, ...]]
"""The lower levels of detail of each part, as it is worn."""


def charts_of(part: Part, triangles: Ints) -> tuple[Ints, Ints]:
    """Label the corners of (n, 3) triangles by wedge and by UV chart.

    A wedge is the corners at one place that share a material and a UV. A chart is wedges that faces join.
    """
    corners = triangles.ravel()
    cells = np.round(np.nan_to_num(part.shown_uvs[corners]) * 1e5).astype(np.int64)
    slots = part.face_materials[part.corner_faces[corners]]
    wedges = row_labels(np.column_stack([part.welded[part.corners[corners]], slots, cells]))
    # Charts are the islands of a mesh that has a vertex, each in a place of its own, for each wedge.
    apart = np.column_stack([*np.divmod(np.arange(wedges.max() + 1.0), 1024), np.zeros(wedges.max() + 1)])
    torn = replace(part, positions=apart, corners=wedges, triangles=np.arange(len(wedges)).reshape(-1, 3))
    return wedges.reshape(-1, 3), torn.islands[wedges].reshape(-1, 3)
