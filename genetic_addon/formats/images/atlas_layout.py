"""Where each material lies in an atlas: swatches for flat colours, under a stack of tiles."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...body.appearance.materials import Material
from ...body.mesh.parts import Part
from ...body.mesh.submesh import charts_of
from ...body.mesh.surface import area_normals
from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, Ints

SWATCH = 16
"""Pixels along a flat colour's side: whole blocks for an engine's compression, even at a quarter size."""
_WIDTH, _FLAT_WIDTH, _TALLEST = 512, 128, 2048
_GUTTER = 4
_MOST_TILES = 100


@dataclass(frozen=True)
class Tile:
    """The stretch of UV space that a material's faces use, with a gutter around it."""

    rows: int
    columns: int
    low: tuple[float, float]
    span: tuple[float, float]

    def sampled(self, pixels: Floats | Ints) -> Floats:
        """Resample a repeating image to the tile's (rows, columns, channels), averaging over each pixel."""
        result = pixels
        for axis, count in enumerate((self.rows, self.columns)):
            size, low, span = pixels.shape[axis], self.low[1 - axis], self.span[1 - axis]
            taps = int(np.clip(np.ceil(size * span / count), 2, 8))
            inside = (np.arange(count * taps) + 0.5) / taps - _GUTTER
            cells = np.floor((low + span * inside / (count - 2 * _GUTTER)) * size).astype(np.int64) % size
            taken = [result.take(cells[tap::taps], axis) for tap in range(taps)]
            result = np.asarray(np.mean(taken, axis=0, dtype=np.float32))
        return np.asarray(result, np.float32)


@dataclass(frozen=True, eq=False)
class AtlasLayout:
    width: int
    height: int
    swatches: tuple[str, ...]
    swatch_rows: int
    tiles: Mapping[str, tuple[int, Tile]]
    """Each textured material's lowest row, counted from the bottom, and its tile."""
    areas: Mapping[str, float]
    """Each material's share of the surface."""

    @classmethod
    def of(cls, uses: Sequence[Mapping[str, MaterialUse]], materials: Mapping[str, Material]) -> AtlasLayout:
        """Lay out an atlas from the `material_uses` of each part that is worn."""
        names = dict.fromkeys(name for use in uses for name in use)
        own = {name: [use[name] for use in uses if name in use] for name in names}
        areas = {name: sum(use.area for use in own[name]) + 1e-12 for name in names}
        pictures = {name: p for name in names if (p := materials[name].picture or materials[name].normal_map)}
        if len(pictures) > _MOST_TILES:
            raise GeneticError(
                f"A character has {len(pictures)} textured materials, and an atlas holds {_MOST_TILES}. "
                "Merge some, or export without an atlas."
            )
        width, swatches = _WIDTH if pictures else _FLAT_WIDTH, tuple(n for n in names if n not in pictures)
        row = swatch_rows = -(-len(swatches) * SWATCH // width) * SWATCH
        sides = {}
        for name, picture in pictures.items():
            share = areas[name] / max(areas.values())
            worth = _WIDTH // (1 if share > 0.1 else 2 if share > 0.005 else 4)
            sides[name] = min(worth, max(_power_of_two(max(picture.pixels.shape[:2])), 4 * SWATCH))
        heights = dict(sides)
        while row + sum(heights.values()) > _TALLEST and max(heights.values(), default=0) > SWATCH:
            heights[max(heights, key=lambda name: (heights[name], -areas[name]))] //= 2
        tiles = {}
        for name, rows in heights.items():
            low = np.min([use.low for use in own[name]], axis=0)
            span = np.maximum(np.max([use.high for use in own[name]], axis=0) - low, 1e-3)
            tiles[name] = row, Tile(rows, sides[name], tuple(low.tolist()), tuple(span.tolist()))
            row += rows
        shares = {name: area / sum(areas.values()) for name, area in areas.items()}
        return cls(width, _power_of_two(row), swatches, swatch_rows, tiles, shares)

    def swatch(self, name: str) -> tuple[int, int]:
        """Return the lowest row and the first column of a flat colour's swatch."""
        row, column = divmod(self.swatches.index(name) * SWATCH, self.width)
        return row * SWATCH, column

    def uvs(self, part: Part) -> Floats:
        """Return the part's (corners, 2) coordinates in the atlas."""
        own, slots = _gathered_uvs(part), part.face_materials[part.corner_faces]
        # A swatch is mapped over some area too, or an engine could work out no tangents.
        spread = box_uvs(part)
        pixels = np.zeros(own.shape)
        for slot in np.unique(slots).tolist():
            name, chosen = part.materials[slot], slots == slot
            if name in self.tiles:
                row, tile = self.tiles[name]
                inside = np.array([tile.columns, tile.rows]) - 2 * _GUTTER
                pixels[chosen] = (own[chosen] - tile.low) / tile.span * inside + (_GUTTER, row + _GUTTER)
            else:
                pixels[chosen] = (spread[chosen] / 2 + 0.25) * SWATCH + self.swatch(name)[::-1]
        return (pixels / (self.width, self.height)).astype(np.float32)


@dataclass(frozen=True, eq=False)
class MaterialUse:
    """The area that one material covers on one part, and the bounds of its UVs there."""

    area: float
    low: Floats
    high: Floats


def box_uvs(part: Part) -> Floats:
    """Return (corners, 2) UVs from 0 to 1, projecting each face along the axis that it faces most."""
    normals = np.zeros((len(part.face_sizes), 3))
    triangles = part.positions[part.corners[part.triangles]]
    np.add.at(normals, part.corner_faces[part.triangles[:, 0]], area_normals(triangles))
    axes = np.abs(normals).argmax(axis=1)[part.corner_faces]
    points = (part.positions - part.positions.min(axis=0)) / max(np.ptp(part.positions, axis=0).max(), 1e-12)
    return np.take_along_axis(points[part.corners], (axes[:, None] + (1, 2)) % 3, axis=1).astype(np.float32)


def material_uses(part: Part) -> dict[str, MaterialUse]:
    names = np.array(part.materials, object)[part.face_materials[part.corner_faces]]
    uvs, uses = _gathered_uvs(part), {}
    for name in dict.fromkeys(names):
        chosen = names == name
        area = float(part.triangle_areas[chosen[part.triangles[:, 0]]].sum())
        uses[name] = MaterialUse(area, uvs[chosen].min(axis=0), uvs[chosen].max(axis=0))
    return uses


def _gathered_uvs(part: Part) -> Floats:
    """Return the UVs that render. Where a texture repeats, islands move by whole repeats to lie together."""
    uvs = np.nan_to_num(part.shown_uvs)
    if np.ptp(uvs, axis=0).max() <= 1.001:
        return uvs
    # Whole islands, because a coarse triangle takes its corners from several faces.
    _, charts = charts_of(part, part.triangles)
    islands = np.zeros(len(uvs), np.int64)
    islands[part.triangles] = charts
    lowest = np.full((islands.max() + 1, 2), np.inf)
    np.minimum.at(lowest, islands, uvs)
    return uvs - np.floor(lowest + 1e-3)[islands]


def _power_of_two(least: int) -> int:
    return 1 << (least - 1).bit_length()
