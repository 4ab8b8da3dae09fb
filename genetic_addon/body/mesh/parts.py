"""A part is one of the meshes that make up a character, as arrays."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints, transformed
from ...math3d.vectors import extent, units
from .surface import area_normals, connected, triangle_grid

INFLUENCES = 4
"""The most bones that move one vertex, which is a number that every engine accepts."""
ADDED = " (added)"
"""This follows the name of a part or a material that was added in the Wardrobe panel."""
UNDER = "generated: under "
"""Before an added part's name, this names the key and the masks that make room for it while it is worn."""
_SAMPLES = 30_000


@dataclass(frozen=True, eq=False)
class Driver:
    """A key's value as a function of other keys, sampled on a regular grid."""

    inputs: tuple[str, ...]
    ranges: tuple[tuple[float, float], ...]
    table: Floats
    """One axis for each input."""

    def value(self, keys: Mapping[str, float]) -> float:
        table = self.table
        for name, (low, high) in zip(self.inputs, self.ranges, strict=True):
            steps = len(table) - 1
            at = min(max((keys.get(name, 0.0) - low) / (high - low), 0.0), 1.0) * steps
            below = min(int(at), steps - 1)
            table = table[below] + (table[below + 1] - table[below]) * (at - below)
        return float(table)


@dataclass(frozen=True, eq=False)
class Key:
    """A shape key as Blender evaluates it: against its relative key, and through its vertex group."""

    vertices: Ints
    """(moved,), ascending."""
    offsets: Floats
    """(moved, 3), at a value of 1."""
    value: float = 0.0
    range: tuple[float, float] = (0.0, 1.0)
    muted: bool = False
    animated: bool = False
    """Whether it is keyframed or driven by a bone, and so part of a performance and not of the body."""
    driver: Driver | None = None
    expressions: Mapping[str, float] = field(default_factory=dict)
    """Its weight in each expression that the file itself defines, as a VRM does."""
    hides: bool = False
    """Whether it shrinks an accessory out of sight, which is how an avatar switches one off."""
    generated: bool = False
    """Whether the add-on made it. It shapes the body where a gene is bound to it, and is no expression."""

    @staticmethod
    def sparse(offsets: Floats, least: float = 0.0) -> tuple[Ints, Floats]:
        """Return the vertices that (vertices, 3) offsets move by more than `least`, and their offsets."""
        far = np.abs(offsets) > least
        moved = np.flatnonzero(far[:, 0] | far[:, 1] | far[:, 2]).astype(np.int32)
        return moved, offsets.take(moved, axis=0).astype(np.float32, copy=False)

    def dense(self, count: int) -> Floats:
        offsets = np.zeros((count, 3), np.float32)
        offsets[self.vertices] = self.offsets
        return offsets


@dataclass(frozen=True, eq=False)
class Mask:
    """A Mask modifier."""

    hidden: Bools
    """(vertices,)"""
    enabled: bool
    group: str = ""
    owner: str = ""


@dataclass(frozen=True, eq=False)
class Part:
    """One mesh in the rest pose, in the template's space, with its modifiers applied and masks set aside."""

    name: str
    positions: Floats
    """(vertices, 3), with every key at 0."""
    corners: Ints
    """(corners,): the vertex at each corner, face after face."""
    face_sizes: Ints
    """(faces,)"""
    triangles: Ints
    """(triangles, 3) corner indices."""
    face_materials: Ints
    """(faces,) indices into `materials`."""
    materials: tuple[str, ...]
    smooth: Bools
    """(faces,)"""
    normals: Floats
    """(corners, 3), as Blender shows them."""
    joints: Ints
    """(vertices, INFLUENCES)"""
    weights: Floats
    """(vertices, INFLUENCES), heaviest first; each row adds up to 1."""
    uvs: Mapping[str, Floats] = field(default_factory=dict)
    """(corners, 2) for each map; the one that renders comes first."""
    colours: Floats | None = None
    """(corners, 4), sRGB."""
    keys: Mapping[str, Key] = field(default_factory=dict)
    masks: Mapping[str, Mask] = field(default_factory=dict)
    visible: bool = True
    rigid: bool = False
    """Whether it is parented to a bone rather than skinned."""
    is_section: bool = False
    """Whether it is a section of the body itself, such as its head or its legs, whatever its name says."""
    hints: tuple[str, ...] = ()
    """What else the file calls it: its collections, and the type that a character tool gave it."""
    sex: str = ""
    """The sex that wears it, if the file says."""
    regions: Mapping[str, Floats] = field(default_factory=dict)
    """(vertices,) for each feature that the artist painted as a vertex group."""
    owner: str = ""
    """The parent that it came from, if not all parents have it."""
    bind_keys: Mapping[str, float] | None = None
    """The values of the body's keys that it was made for, where that is known."""
    label: str = ""
    """Its name without its owner's."""
    colour_groups: Mapping[str, Floats] = field(default_factory=dict)
    """(vertices,) for each colour region that the artist painted as a vertex group."""
    original: str = ""
    """If it is a copy that one body borrows from another, the name of the lender's part."""
    replaces: frozenset[str] = frozenset()
    """The parts that are taken off while it is worn."""

    @property
    def is_added(self) -> bool:
        """Whether it was added in the Wardrobe panel. Its one hint then says what it is."""
        return self.owner == ADDED

    @property
    def title(self) -> str:
        return self.label or self.name

    @cached_property
    def corner_faces(self) -> Ints:
        """(corners,): the face that each corner belongs to."""
        return np.repeat(np.arange(len(self.face_sizes), dtype=np.int32), self.face_sizes)

    @cached_property
    def triangle_areas(self) -> Floats:
        return np.linalg.norm(area_normals(self.positions[self.corners[self.triangles]]), axis=1)

    @cached_property
    def welded(self) -> Ints:
        """(vertices,): a label shared by vertices in one place, which glTF splits along every seam."""
        return row_labels(np.round(self.positions / (extent(self.positions) * 1e-6)).astype(np.int64))

    @cached_property
    def islands(self) -> Ints:
        """(vertices,): a label, counted from 0, shared by all vertices that faces connect."""
        a, b, c = self.welded[self.corners[self.triangles]].T
        count = int(self.welded.max()) + 1
        return connected(np.concatenate([a, b]), np.concatenate([b, c]), count)[self.welded]

    def faces_without(self, hidden: Bools) -> Bools:
        """Return (faces,): those that keep all their vertices when some are hidden."""
        return np.bincount(self.corner_faces, hidden[self.corners], len(self.face_sizes)) == 0

    @property
    def enabled_masks(self) -> frozenset[str]:
        return frozenset(name for name, mask in self.masks.items() if mask.enabled)

    def hidden_by(self, masks: frozenset[str]) -> Bools:
        """Return (vertices,): those that any of the named masks hides."""
        hidden = np.zeros(len(self.positions), bool)
        for name in masks & self.masks.keys():
            hidden |= self.masks[name].hidden
        return hidden

    def shown(self, masks: frozenset[str]) -> Bools:
        """Return (vertices,): those that still belong to a face under the named masks."""
        if masks not in self._shown:
            self._shown[masks] = shown = np.zeros(len(self.positions), bool)
            shown[self.corners[self.faces_without(self.hidden_by(masks))[self.corner_faces]]] = True
        return self._shown[masks]

    @cached_property
    def _shown(self) -> dict[frozenset[str], Bools]:
        return {}

    def without_helpers(self, masks: frozenset[str]) -> Bools:
        """Return (vertices,): all but the islands that the masks hide whole, such as MPFB's helpers."""
        kept = np.bincount(self.islands, ~self.hidden_by(masks))[self.islands] > 0
        return kept if kept.any() else ~kept

    def shaped(self, values: Mapping[str, float]) -> Floats:
        """Return the (vertices, 3) positions with keys at the given values."""
        positions = self.positions.copy()
        for name, value in values.items():
            if value and name in self.keys:
                positions[self.keys[name].vertices] += value * self.keys[name].offsets
        return positions

    def transformed(self, matrix: Floats) -> Part:
        """Transform it by a (4, 4) matrix. If that mirrors, faces are flipped to keep facing outward."""
        linear = matrix[:3, :3]
        normals = units(self.normals @ np.linalg.pinv(linear))
        order = np.arange(len(self.corners))
        triangles = self.triangles
        if np.linalg.det(linear) < 0:
            ends = np.cumsum(self.face_sizes)
            order = (2 * ends - self.face_sizes - 1)[self.corner_faces] - order
            triangles = order[triangles][:, ::-1]
        return replace(
            self,
            positions=transformed(self.positions, matrix).astype(np.float32),
            corners=self.corners[order],
            triangles=triangles,
            normals=normals[order].astype(np.float32),
            uvs={name: uvs[order] for name, uvs in self.uvs.items()},
            colours=None if self.colours is None else self.colours[order],
            keys={
                name: replace(key, offsets=(key.offsets @ linear.T).astype(np.float32))
                for name, key in self.keys.items()
            },
        )

    @property
    def shown_uvs(self) -> Floats:
        """(corners, 2) of the map that renders; zeros if there is none."""
        return next(iter(self.uvs.values()), np.zeros((len(self.corners), 2), np.float32))

    def triangles_with(self, material: str) -> Bools:
        """Return (triangles,): whether each has this material."""
        slots = [slot for slot, name in enumerate(self.materials) if name == material]
        return np.isin(self.face_materials[self.corner_faces[self.triangles[:, 0]]], slots)

    def surface_samples(self, material: str) -> tuple[Floats, Floats]:
        """Return the UVs (n, 2) and areas (n,) of points spread over the faces that have a material."""
        chosen = self.triangles_with(material)
        grid = triangle_grid(int(np.clip(np.sqrt(_SAMPLES / max(chosen.sum(), 1)), 2, 12)))
        points = grid @ self.shown_uvs[self.triangles[chosen]]
        return points.reshape(-1, 2), np.repeat(self.triangle_areas[chosen] / len(grid), len(grid))

    def dense_weights(self, joint_count: int) -> Floats:
        """Return the weights as (vertices, joints)."""
        dense = np.zeros((len(self.positions), joint_count), np.float32)
        rows = np.arange(len(dense))
        for column in range(self.joints.shape[1]):
            dense[rows, self.joints[:, column]] += self.weights[:, column]
        return dense


def joined_surface(parts: Sequence[Part]) -> tuple[Floats, Ints]:
    """Return the positions (vertices, 3) and the triangles (n, 3) of several parts as those of one mesh."""
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    triangles = [part.corners[part.triangles] + at for part, at in zip(parts, starts, strict=False)]
    return np.concatenate([part.positions for part in parts]), np.concatenate(triangles)


def row_labels(rows: Ints) -> Ints:
    """Return (n,) labels, counted from 0, that are equal where the rows of (n, columns) are equal."""
    columns = np.ascontiguousarray(rows.T)
    if len(rows) and rows.dtype.kind in "iu":
        low = columns.min(axis=1, keepdims=True)
        spans = [
            int(high) - int(first) + 1 for first, high in zip(low[:, 0], columns.max(axis=1), strict=True)
        ]
        if math.prod(spans) < 2**62:  # Then a row fits into one number, and one sort does.
            steps = np.cumprod([1, *spans[:-1]], dtype=np.int64)
            packed = ((columns.astype(np.int64) - low.astype(np.int64)) * steps[:, None]).sum(axis=0)
            return np.unique(packed, return_inverse=True)[1].astype(np.int64, copy=False)
    order = np.lexsort(columns)
    changes = np.concatenate([[False], (rows[order[1:]] != rows[order[:-1]]).any(axis=1)])
    labels = np.empty(len(rows), np.int64)
    labels[order] = np.cumsum(changes)[: len(rows)]
    return labels
