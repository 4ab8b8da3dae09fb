"""Fits separate hair to another head.

Each head is measured once as a relief: how far it reaches, in every direction, from a line that runs from
between the ears down the neck. Hair is scaled to the other face, and then moved by the reliefs' difference.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints, smoothstep
from ...math3d.vectors import length, norms, units
from ..appearance.materials import colour_distance
from ..face.model import Face
from ..mesh.parts import Part, joined_surface
from ..mesh.surface import Nearest, Rays, barycentric
from ..template import Template
from .roles import part_role

# Lengths are in a head's own unit, which is half the distance between its ears: about 8 cm.
_COLUMNS, _DOME, _ROWS = 64, 16, 60
"""The relief has columns around the head, and rows from the crown over the dome of the skull and on down."""
_STEP = np.pi / 2 / _DOME
_OUTSIDE = 3.0
"""The relief is measured from this far out."""
_ROOM = 0.12
"""Hair that hangs further than this from its own head may come nearer to another."""
_BULGE = 0.35
"""Hair would lose its shape on a skull that differs by more from its own."""
_LUMP = 0.2
"""Modelled hair that stands further out of other hair is a bun or a quiff, and would show as a lump."""
_MOST_LIFT = 0.45
"""Hair sinks into a shoulder rather than stand further off."""
_COVERED = 0.9
"""The share of a head's modelled hair that other hair must hide."""
_BALD = 0.03
"""Hair that leaves more than this to its head's painted scalp needs a head with hair there too."""
_SAME_STYLE = 1.3
"""Faces whose proportions differ by a larger factor are of different styles."""
_WORN_OVER = ("hair", "hat", "glasses", "beard")


@dataclass(frozen=True, eq=False)
class Relief:
    centre: Floats
    """(3,): between the ears."""
    scale: Floats
    """(3,): the head's unit along each axis."""
    eyes: float
    """The eyes' span, in that unit."""
    reach: Floats
    """(rows, columns): how far out the head and shoulders are, or 0 where there is nothing."""
    hairy: Bools
    """(rows, columns): where the head shows hair that cannot be taken off."""
    has_wig: bool
    """Whether it has separate hair. Any on the head itself is then only a painted scalp, which suits any."""

    def local(self, points: Floats) -> Floats:
        return (points - self.centre) / self.scale

    def skull(self) -> Floats:
        """Return (cells, 3) local points on the head above the brows, or zeros where there is nothing."""
        rows = slice(_DOME - 3)
        return (self.reach[rows, :, None] * _grid()[1][rows]).reshape(-1, 3)


def relief_of(template: Template, face: Face, nearest: Nearest, rays: Rays) -> Relief:
    marks = face.landmarks
    left, right = ((marks[f"ear_top_{side}"] + marks[f"ear_bottom_{side}"]) / 2 for side in "lr")
    centre = np.array([0.5, 0.5, 0]) * (left + right) + np.array([0, 0, marks["nose_root"][2]])
    # A person's nose root is 1.15 units before the ears, and 1.45 above the chin.
    sizes = np.array([length(left - right) / 2, (centre - marks["nose_root"])[1] / 1.15, 0])
    sizes[2] = (centre - marks["chin_bottom"])[2] / 1.45
    unit = float(np.median(sizes))
    scale = np.clip((sizes + unit) / 2, 0.85 * unit, 1.15 * unit)

    parts = [part for part in template.visible_parts if part_role(part) not in _WORN_OVER]
    positions, triangles = joined_surface(parts)
    positions = (positions - centre) / scale
    near = np.flatnonzero((norms(positions - _foot(positions)) < _OUTSIDE)[triangles].any(axis=1))
    near = near[positions[triangles[near], 2].max(axis=1) > (_DOME - _ROWS) * _STEP]
    feet, ways = _grid()
    inward = _cast(positions, triangles[near], feet + _OUTSIDE * ways, -ways, rays)
    reach = np.where(np.isfinite(inward), _OUTSIDE - inward, 0)

    hairy, points = np.zeros(reach.shape, bool), feet + reach[..., None] * ways
    scalp = (points[..., 2] > 0.35) | ((points[..., 2] > -0.9) & (points[..., 1] > -0.3))
    found, places = nearest(positions, triangles[near], points[scalp])
    shares = barycentric(positions[triangles[near[found]]], places)
    hairy[scalp] = _is_hair(template, parts, near[found], shares)
    has_wig = any(part_role(part) == "hair" for part in template.visible_parts)
    return Relief(centre, scale, face.eye_span / unit, reach, hairy, has_wig)


def fitted_hair(hair: Sequence[Part], own: Relief, other: Relief, rays: Rays) -> list[Part] | None:
    """Return hair as it sits on another head, or None if it does not suit that head or hide its hair."""
    if max(own.eyes / other.eyes, other.eyes / own.eyes) > _SAME_STYLE:
        return None
    positions, triangles = joined_surface(hair)
    feet, ways = _grid()
    gaps = _cast(own.local(positions), triangles, feet + own.reach[..., None] * ways, ways, rays)
    under = np.isfinite(gaps) & (own.reach > 0) & (other.reach > 0)
    skull, wider = feet[..., 2] > -0.5, other.reach - own.reach
    seat = under & skull
    if not (seat.any() and _scalps_agree(own, other, under) and _is_seated(wider[seat], gaps[seat], other)):
        return None
    # It follows the skull in and out. Below that it hangs, and only gives way.
    lift = _blurred(wider * seat, 6) / (_blurred(1.0 * seat, 6) + 1e-3) * smoothstep(feet[..., 2] / 1.5 + 1)
    least = np.where(under, wider - np.maximum(np.where(under, gaps, 0) - _ROOM, 0), -np.inf)
    least = np.minimum(_around(least).max(axis=0), _MOST_LIFT)
    for _ in range(8):
        lift = _blurred(np.maximum(lift, least), 1)
    lift = np.maximum(lift, least)
    return [replace(part, positions=_moved(part.positions, own, other, lift)) for part in hair]


def _scalps_agree(own: Relief, other: Relief, under: Bools) -> bool:
    """Return whether hair over these cells hides the other head's own, and leaves no bald patch on it."""
    areas = norms(_grid()[1][..., :2])
    hidden = other.has_wig or areas[other.hairy & under].sum() >= _COVERED * areas[other.hairy].sum()
    return bool(hidden and areas[own.hairy & ~under & ~other.hairy].sum() <= _BALD * areas[:_DOME].sum())


def _is_seated(wider: Floats, gaps: Floats, other: Relief) -> bool:
    """Return whether hair keeps its shape on a skull that is (n,) wider, where it had (n,) gaps below it."""
    if np.percentile(np.abs(wider), 97) > _BULGE:
        return False
    return other.has_wig or bool(np.percentile(wider - gaps, 99) < _LUMP)


def _moved(positions: Floats, own: Relief, other: Relief, lift: Floats) -> Floats:
    points = own.local(positions)
    ways = units(points - _foot(points))
    rows = np.arccos(np.clip(ways[:, 2], -1, 1)) - np.minimum(points[:, 2], 0)
    rows = np.clip(rows / _STEP - 0.5, 0, _ROWS - 1.001)
    columns = np.arctan2(ways[:, 1], ways[:, 0]) / (2 * np.pi) * _COLUMNS % _COLUMNS
    row, column, down, along = rows.astype(int), columns.astype(int), rows % 1, columns % 1
    above, below = (
        lift[at, column % _COLUMNS] * (1 - along) + lift[at, (column + 1) % _COLUMNS] * along
        for at in (row, row + 1)
    )
    points += (above + (below - above) * down)[:, None] * ways
    return np.asarray(points * other.scale + other.centre, np.float32)


def _foot(points: Floats) -> Floats:
    """Return the nearest places on the line from which a relief is measured."""
    return np.minimum(points, 0) * (0, 0, 1)


def _grid() -> tuple[Floats, Floats]:
    """Return where each cell's ray leaves the line, and its direction: (rows, columns, 3) each."""
    down, turn = np.meshgrid((np.arange(_ROWS) + 0.5) * _STEP, np.arange(_COLUMNS), indexing="ij")
    tilt, turn = np.minimum(down, np.pi / 2), turn * 2 * np.pi / _COLUMNS
    ways = np.stack([np.sin(tilt) * np.cos(turn), np.sin(tilt) * np.sin(turn), np.cos(tilt)], axis=2)
    return (tilt - down)[..., None] * (0, 0, 1), ways


def _cast(positions: Floats, triangles: Ints, starts: Floats, ways: Floats, rays: Rays) -> Floats:
    lines = np.stack([starts, ways], axis=2).reshape(-1, 2, 3)
    labels, own = np.zeros(len(triangles), np.int64), np.ones(len(lines), np.int64)
    return rays(positions, triangles, labels, lines, own, _OUTSIDE).reshape(_ROWS, _COLUMNS)


def _around(cells: Floats) -> Floats:
    """Return (5, rows, columns): each cell and its four neighbours."""
    padded = np.pad(cells, ((1, 1), (0, 0)), "edge")
    return np.array([cells, padded[:-2], padded[2:], np.roll(cells, 1, axis=1), np.roll(cells, -1, axis=1)])


def _blurred(cells: Floats, times: int) -> Floats:
    for _ in range(times):
        cells = _around(cells).mean(axis=0)
    return cells


def _is_hair(template: Template, parts: Sequence[Part], triangles: Ints, shares: Floats) -> Bools:
    """Return (n,): whether places on the parts' joined triangles have their material's hair colour."""
    hair, start = np.zeros(len(triangles), bool), 0
    for part in parts:
        for name in part.materials:
            material = template.materials[name]
            kinds = {region.kind: region.colour for region in material.regions.values()}
            own = np.isin(triangles, start + np.flatnonzero(part.triangles_with(name)))
            if "hair" in kinds and own.any():
                corners = part.shown_uvs[part.triangles[triangles[own] - start]]
                colours = material.colours_at(np.einsum("nk,nkc->nc", shares[own], corners))
                away = {kind: colour_distance(colours, np.array(one)) for kind, one in kinds.items()}
                hair[own] = away["hair"] <= away.get("skin", np.inf)
        start += len(part.triangles)
    return hair
