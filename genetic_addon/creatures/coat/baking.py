"""Lays a hybrid's skin out on a new texture, and finds what its old materials show at each texel."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.appearance.materials import Material, Picture
from ...body.appearance.regions.raster import rasterised
from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import norms, units
from ..skin.mesh import UV, GraftMesh
from ..skin.paint import Palette
from .reading import shown_colours

SMALLEST, _LARGEST = 512, 2048
"""The limits of the texture's side."""
_INSET = 0.15
_DETAILED = 0.05
"""A picture is more than a palette of swatches if this share of its neighbouring texels differ."""


def side_for(skin: GraftMesh, palette: Palette) -> int:
    """The side of a texture that holds about as many texels as the parents' own show on this skin."""
    areas = np.abs(np.linalg.det(np.diff(skin.corners[:, :, UV], axis=1))) / 2
    texels = 0.0
    for number in np.unique(skin.materials).tolist():
        material = palette.materials[number]
        pictures = [one for one in (material.picture, material.normal_map) if one and _is_detailed(one)]
        texels += (
            max((one.pixels[..., 0].size for one in pictures), default=0)
            * areas[skin.materials == number].sum()
        )
    return int(np.clip(2 ** np.round(np.log2(2 * texels + 1) / 2), SMALLEST, _LARGEST))


def _is_swatches(material: Material) -> bool:
    return not (
        material.picture is None or material.normal_map or material.cutout or _is_detailed(material.picture)
    )


def _is_detailed(picture: Picture) -> bool:
    steps = np.abs(np.diff(picture.pixels[::8, :, 1].astype(np.int16), axis=1))
    return bool((steps > 1).sum() > _DETAILED * steps.size)


@dataclass(frozen=True, eq=False)
class Bake:
    """The texels that a skin covers in its new layout."""

    skin: GraftMesh
    palette: Palette
    uvs: Floats
    """(triangles, 3, 2)"""
    side: int
    texels: Ints
    """(n,) flat indices."""
    triangles: Ints
    """(n,)"""
    shares: Floats
    """(n, 3) barycentric coordinates."""

    @classmethod
    def of(cls, skin: GraftMesh, palette: Palette, uvs: Floats, side: int) -> Bake:
        values = np.empty((len(uvs), 3, 4), np.float32)
        values[:, :, 0], values[:, :, 1:] = np.arange(len(uvs))[:, None], np.eye(3)
        texels, found = rasterised(uvs, values, (side, side))
        return cls(skin, palette, uvs, side, texels, found[:, 0].round().astype(np.intp), found[:, 1:])

    def spread(self, corners: Floats) -> Floats:
        """Interpolate (triangles, 3, columns) values at every texel."""
        return np.einsum("nk,nkc->nc", self.shares, corners.astype(np.float32).take(self.triangles, axis=0))

    @cached_property
    def _materials(self) -> Ints:
        return self.skin.materials[self.triangles]

    @cached_property
    def _corners(self) -> Floats:
        corners, materials = self.skin.corners[:, :, :6].copy(), self.palette.materials
        swatched = [n for n in np.unique(self.skin.materials).tolist() if _is_swatches(materials[n])]
        # A face's very edge may lie on the next swatch.
        uvs = corners[:, :, UV]
        uvs += (
            _INSET
            * np.isin(self.skin.materials, swatched)[:, None, None]
            * (uvs.mean(axis=1, keepdims=True) - uvs)
        )
        return self.spread(corners)

    def colours(self) -> Floats:
        """(n, 3), in Oklab."""
        return shown_colours(self.palette, self._materials, self._corners)

    @cached_property
    def alpha(self) -> Ints:
        """(n,) bytes."""
        alpha = np.full(len(self.texels), 255, np.uint8)
        for number in np.unique(self.skin.materials).tolist():
            if (source := self.palette.materials[number]).cutout and source.picture:
                chosen = self._materials == number
                alpha[chosen] = source.picture.at(self._corners[chosen, UV])[:, 3]
        return alpha

    def normal_map(self, name: str, strengths: Floats) -> Picture | None:
        """The parents' normal maps at (n,) strengths, turned to suit the new layout; or None without any."""
        maps = {
            n: one
            for n in np.unique(self.skin.materials).tolist()
            if (one := self.palette.materials[n].normal_map)
        }
        if not maps:
            return None
        slopes, turns = np.zeros((len(self.texels), 2)), self._turns()
        for number, picture in maps.items():
            chosen = self._materials == number
            own = picture.at(self._corners[chosen, UV])[:, :2] / 127.5 - 1
            slopes[chosen] = (
                np.einsum("nab,nb->na", turns[self.triangles[chosen]], own) * strengths[chosen, None]
            )
        normals = np.column_stack([slopes, np.sqrt(np.maximum(1 - norms(slopes) ** 2, 0))])
        return self.picture(name, np.round(127.5 * (np.clip(normals, -1, 1) + 1)).astype(np.uint8))

    def _turns(self) -> Floats:
        """(triangles, 2, 2): what turns a slope from the old UVs' directions to the new ones'."""
        edges = np.diff(self.skin.positions[self.skin.triangles], axis=1)
        normals, frames = units(self.skin.facings), []
        for steps in (np.diff(one, axis=1) for one in (self.uvs, self.skin.corners[:, :, UV])):
            handed = np.where(np.linalg.det(steps) < 0, -1.0, 1.0)[:, None]
            tangents = units(handed * (steps[:, 1, 1:] * edges[:, 0] - steps[:, 0, 1:] * edges[:, 1]))
            frames.append(np.stack([tangents, handed * np.cross(normals, tangents)], axis=1))
        return frames[0] @ frames[1].transpose(0, 2, 1)

    @cached_property
    def _sources(self) -> Ints:
        """(side, side): the covered texel that each shows. A gap takes one nearby, so mipmaps stay clean."""
        sources = np.full((self.side, self.side), -1, np.int32)
        sources.ravel()[self.texels] = np.arange(len(self.texels))
        step = 1
        while step < self.side and (sources < 0).any():
            for axis, shift in ((0, step), (1, step), (0, -step), (1, -step)):
                sources = np.where(sources < 0, np.roll(sources, shift, axis), sources)
            step *= 2
        return sources

    def picture(self, name: str, colours: Ints) -> Picture:
        """The picture of (n, 3) bytes."""
        packed = np.empty((len(colours), 4), np.uint8)
        packed[:, :3], packed[:, 3] = colours, self.alpha
        return Picture(
            name, packed.view("<u4").take(self._sources).view(np.uint8).reshape(self.side, self.side, 4)
        )
