"""Gathers all that lies on and around a head into one mesh, in pieces that can be told apart."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.colour import decode, oklab, srgb_to_linear
from ...appearance.materials import Material
from ...mesh.parts import Part
from ...mesh.surface import area_normals, connected
from ...template import Template
from ...wardrobe.roles import CLOTHES, part_role, role_on
from ...words import stems

WORN = CLOTHES | {"hair", "beard", "glasses"}
_CARDS = frozenset({"opacity", "transparent", "transparency", "alpha"})
"""What a material for the cards of hair and lashes is often called."""
_SOLID = 100
"""A texel of a cut-out with less alpha than this, of 255, is a hole."""
_SLICES = 96
_NECK = 0.85
"""Below a skull, a bust narrows to less than this share of its width."""


@dataclass(frozen=True, eq=False)
class Piece:
    """Connected triangles of one part and one material."""

    role: str
    """What its part or material is called, such as "hair" or "eyes"; often empty."""
    material: Material
    island: tuple[str, int]
    """Its part, and the island there."""


@dataclass(frozen=True, eq=False)
class Head:
    parts: tuple[Part, ...]
    positions: Floats
    """(vertices, 3) of all those parts, one after another."""
    triangles: Ints
    """(triangles, 3): those of the head and neck."""
    uvs: Floats
    """(triangles, 3, 2)"""
    tints: Floats
    """(triangles, 3): the mean vertex colour, in sRGB."""
    piece_of: Ints
    """(triangles,)"""
    pieces: tuple[Piece, ...]
    above_neck: Bools
    """(vertices,)"""

    @cached_property
    def corners(self) -> Floats:
        """(triangles, 3, 3)"""
        return self.positions[self.triangles]

    @cached_property
    def areas(self) -> Floats:
        """(triangles,)"""
        return np.linalg.norm(area_normals(self.corners), axis=1)

    @cached_property
    def boxes(self) -> Floats:
        """(pieces, 2, 3): the lowest and highest coordinates of each."""
        points = self.corners.reshape(-1, 3)
        starts = 3 * np.searchsorted(self.piece_of, np.arange(len(self.pieces)))
        return np.stack([np.minimum.reduceat(points, starts), np.maximum.reduceat(points, starts)], axis=1)

    def with_role(self, *roles: str) -> Bools:
        """Return (pieces,)."""
        return np.array([piece.role in roles for piece in self.pieces])

    def vertices(self, pieces: Bools) -> Bools:
        """Return (vertices,): those of the chosen (pieces,)."""
        chosen = np.zeros(len(self.positions), bool)
        chosen[self.triangles[pieces[self.piece_of]]] = True
        return chosen

    def points(self, piece: int) -> Floats:
        """Return the (n, 3) vertices of one piece."""
        first, end = np.searchsorted(self.piece_of, [piece, piece + 1])
        return self.positions[np.unique(self.triangles[first:end])]

    def box_above_neck(self, pieces: Bools) -> Floats | None:
        """Return the (2, 3) box around what the head carries of the chosen (pieces,), if it carries any."""
        points = self.positions[self.vertices(pieces) & self.above_neck]
        return np.array([points.min(axis=0), points.max(axis=0)]) if len(points) else None

    def only(self, *pieces: int) -> Bools:
        """Return (pieces,) with these chosen."""
        return np.isin(np.arange(len(self.pieces)), pieces)

    def by_part(self, vertices: Bools) -> dict[str, Bools]:
        """Split (vertices,) among the parts that have any of them."""
        ends = np.cumsum([len(part.positions) for part in self.parts])
        return {
            p.name: own for p, own in zip(self.parts, np.split(vertices, ends), strict=False) if own.any()
        }

    def colours(self, triangles: Ints, shares: Floats) -> Floats:
        """Return the (n, 3) Oklab colours at (n, 3) barycentric coordinates on (n,) triangles."""
        found = np.zeros((len(triangles), 3), np.float32)
        for material, rows, uvs in self._by_material(triangles, shares):
            found[rows] = decode(material.picture.at(uvs)[:, :3]) if material.picture else material.colour
        if any(part.colours is not None for part in self.parts):
            found *= srgb_to_linear(self.tints[triangles])
        return oklab(found)

    def is_solid(self, triangles: Ints, shares: Floats) -> Bools:
        """Return (n,): whether each place is more than a hole in a cut-out."""
        solid = np.ones(len(triangles), bool)
        for material, rows, uvs in self._by_material(triangles, shares, cutouts=True):
            if material.picture:
                solid[rows] = material.picture.at(uvs)[:, 3] >= _SOLID
        return solid

    def _by_material(
        self, triangles: Ints, shares: Floats, *, cutouts: bool = False
    ) -> list[tuple[Material, Ints, Floats]]:
        found: list[tuple[Material, Ints, Floats]] = []
        pieces = self.piece_of[triangles]
        for material in dict.fromkeys(piece.material for piece in self.pieces):
            if material.cutout or not cutouts:
                rows = np.flatnonzero(np.array([p.material is material for p in self.pieces])[pieces])
                found.append((material, rows, (shares[rows, None] @ self.uvs[triangles[rows]])[:, 0]))
        return found


def gather_head(template: Template, shapes: Mapping[str, Floats]) -> Head | None:
    """Return what the head and neck carry of the parts that have these shapes, or None if that is nothing."""
    parts = tuple(template.parts[name] for name in shapes)
    positions = np.concatenate(list(shapes.values())).astype(np.float32)
    above_neck, around = (
        _by_weight(template, parts) if template.head_joints else _top_of_bust(parts, positions)
    )
    pieces: list[Piece] = []
    rows, start = [], 0
    for part in parts:
        own = around[start : start + len(part.positions)]
        if own.any() and part.masks:
            own = own & part.without_helpers(part.enabled_masks)
        chosen = part.triangles[own[part.corners[part.triangles]].any(axis=1)]
        slots = part.face_materials[part.corner_faces[chosen[:, 0]]]
        for slot in np.unique(slots):
            corners, material = chosen[slots == slot], template.materials[part.materials[slot]]
            if material.one_sided and _is_inside_out(part.positions[part.corners[corners]]):
                continue
            triangles = part.corners[corners]
            labels = _connected(part, triangles)
            order = np.argsort(labels, kind="stable")
            corners, triangles, labels = corners[order], triangles[order], labels[order]
            tints = (
                np.ones((len(labels), 3)) if part.colours is None else part.colours[corners, :3].mean(axis=1)
            )
            rows.append((triangles + start, part.shown_uvs[corners], tints, labels + len(pieces)))
            role, firsts = _role(part, material), triangles[np.unique(labels, return_index=True)[1], 0]
            pieces += [Piece(role, material, (part.name, island)) for island in part.islands[firsts].tolist()]
        start += len(part.positions)
    if not rows or not above_neck.any():
        return None
    triangles, uvs, tints, piece_of = (np.concatenate(column) for column in zip(*rows, strict=True))
    return Head(parts, positions, triangles, uvs, tints, piece_of, tuple(pieces), above_neck)


def _role(part: Part, material: Material) -> str:
    """Trust a material's name before its part's, except that brows and beards often share the hair's."""
    own, cards = role_on(part, material.name), "cards" if stems(material.name) & _CARDS else ""
    return part_role(part) or own if own == "hair" else own or part_role(part) or cards


def _connected(part: Part, triangles: Ints) -> Ints:
    """Return (triangles,) labels, counted from 0."""
    if len(part.materials) == 1:
        labels = part.islands[triangles[:, 0]]
    else:
        a, b, c = part.welded[triangles].T
        labels = connected(np.concatenate([a, b]), np.concatenate([b, c]), len(part.positions))[a]
    return np.unique(labels, return_inverse=True)[1]


def _is_inside_out(corners: Floats) -> bool:
    """Tell whether (n, 3, 3) triangles face inward all round, as the hull of an outline does."""
    normals, arms = area_normals(corners), corners[:, 0] - corners.mean(axis=(0, 1))
    closed = np.linalg.norm(normals.sum(axis=0)) < 0.3 * np.linalg.norm(normals, axis=1).sum()
    return bool(closed and (normals * arms).sum() < 0)


def _by_weight(template: Template, parts: tuple[Part, ...]) -> tuple[Bools, Bools]:
    """Return (vertices,) twice: those that the head carries, and those that it or the neck carries."""
    joints, weights = np.concatenate([p.joints for p in parts]), np.concatenate([p.weights for p in parts])
    carries = np.zeros(len(template.skeleton), np.float32)
    carries[template.head_joints] = 1
    head = np.einsum("nk,nk->n", carries[joints], weights)
    carries[list(template.anatomy.neck)] = 1
    return head > 0.5, np.einsum("nk,nk->n", carries[joints], weights) > 0.25


def _top_of_bust(parts: tuple[Part, ...], positions: Floats) -> tuple[Bools, Bools]:
    """Return the same as `_by_weight` with no rig, where the neck is the narrows under the top."""
    bare = [part for part in parts if part_role(part) not in ("hair", "hat")] or parts
    corners = np.concatenate([part.positions[part.corners[part.triangles]] for part in bare])
    top = corners[..., 2].max(initial=positions[:, 2].min())
    below = top - positions[:, 2]
    step = max(float(below.max()), 1e-9) / _SLICES
    slices = np.clip((top - corners[..., 2]) / step, 0, _SLICES - 1).astype(np.int64)
    firsts, counts = slices.min(axis=1), np.ptp(slices, axis=1) + 1
    own = np.repeat(np.arange(len(counts)), counts)
    crossed = firsts[own] + np.arange(len(own)) - (np.cumsum(counts) - counts)[own]
    left, right = np.full(_SLICES, -np.inf), np.full(_SLICES, np.inf)
    np.maximum.at(left, crossed, corners[own, :, 0].mean(axis=1))
    np.minimum.at(right, crossed, corners[own, :, 0].mean(axis=1))
    widths = np.where(left > right, left - right, np.nan)
    widest = np.fmax.accumulate(widths)
    depths = (np.arange(_SLICES) + 0.5) * step
    # A head is about one to two times as high as it is wide.
    narrow = (widths < _NECK * widest) & (depths > 0.8 * widest) & (depths < 2 * widest)
    if not narrow.any():
        return np.ones(len(positions), bool), np.ones(len(positions), bool)
    neck = depths[np.argmin(np.where(narrow, widths, np.inf))]
    return below < 1.1 * neck, below < 1.35 * neck
