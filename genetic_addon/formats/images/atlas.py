"""A texture atlas, which gives a whole character one image and one material.

A tile shows one of the TextureLibrary's images, so it is tinted and compressed once for the whole crowd.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import replace
from functools import lru_cache

import numpy as np

from ...body.appearance.materials import Look, Material, Picture
from ...body.develop.compiled_species import CompiledSpecies
from ...math3d.arrays import Floats, Ints
from ...math3d.colour import encode
from ..crowd.digests import digest_of
from .atlas_layout import SWATCH, AtlasLayout, MaterialUse, Tile, material_uses
from .png import Strip, stacked_png
from .textures import FOLDER, Finish

ATLAS = "Atlas"
"""The name of the atlas's one material."""
_FLAT_NORMAL = (128, 128, 255)


class Atlas:
    def __init__(self, compiled: CompiledSpecies, sources: Mapping[str, Picture | Look]) -> None:
        """`sources` is `TextureLibrary.sources`."""
        self._compiled, self._sources = compiled, sources
        self._uses: dict[str, dict[str, MaterialUse]] = {}
        self._sheets: dict[tuple[str, ...], AtlasLayout] = {}
        self._small: dict[tuple[str, Tile], Material] = {}
        self._strips: dict[tuple[str, str, Tile, int], Strip] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_small": {}, "_strips": {}}

    def sheet(self, worn: Iterable[str]) -> AtlasLayout:
        """Return the layout for a character who wears the parts of these names."""
        parts = tuple(worn)
        if parts not in self._sheets:
            for name in set(parts) - self._uses.keys():
                self._uses[name] = material_uses(self._compiled.parts[name].part)
            uses = [self._uses[name] for name in parts]
            self._sheets[parts] = AtlasLayout.of(uses, self._compiled.template.materials)
        return self._sheets[parts]

    def finish(self, worn: Iterable[str], finishes: Mapping[str, Finish]) -> Finish:
        """Return a character's one material. Characters who look alike get the same name and image."""
        parts = tuple(worn)
        shares = self.sheet(parts).areas
        materials = [finishes[name].material for name in shares]
        means = np.array(list(shares.values())) @ [(m.roughness, m.metallic) for m in materials]
        roughness, metallic = means.round(2).tolist()
        cutout = any(material.cutout or material.alpha < 1 for material in materials)
        shown = [(finishes[m.name].texture, m.colour, m.alpha) for m in materials]
        code = digest_of(repr((self._compiled.species.name, parts, shown, roughness, metallic)))[:12]
        bumpy = any(material.normal_map for material in materials)
        return Finish(
            f"{ATLAS}_{code}",
            Material(ATLAS, cutout=cutout, roughness=roughness, metallic=metallic),
            f"{FOLDER}/atlas.{code}.png",
            f"{FOLDER}/normals.{digest_of(parts)[:12]}.png" if bumpy else "",
        )

    def colours(self, worn: Iterable[str], finishes: Mapping[str, Finish]) -> bytes:
        """Return the PNG of the base colour, with alpha if any material has some."""
        sheet = self.sheet(worn)
        swatches = np.full((sheet.swatch_rows, sheet.width, 4), 255, np.uint8)
        for name in sheet.swatches:
            row, column = sheet.swatch(name)
            swatches[row : row + SWATCH, column : column + SWATCH] = _pixels(Look(finishes[name].material))
        channels = 4 if self.finish(worn, finishes).material.cutout else 3
        strips = [Strip.of(swatches[..., :channels])] if sheet.swatches else []
        strips += [
            self._strip(finishes[name], tile, sheet.width, channels)
            for name, (_, tile) in sheet.tiles.items()
        ]
        if spare := sheet.height - sum(strip.shape[0] for strip in strips):
            strips.append(_blank(spare, sheet.width, channels))
        return stacked_png(strips)

    def normals(self, worn: Iterable[str]) -> bytes:
        """Return the PNG of the normal map, which all who wear these parts share."""
        sheet = self.sheet(worn)
        pixels = np.full((sheet.height, sheet.width, 3), _FLAT_NORMAL, np.uint8)
        for name, (row, tile) in sheet.tiles.items():
            if picture := self._compiled.template.materials[name].normal_map:
                pixels[row : row + tile.rows, : tile.columns] = tile.sampled(picture.pixels[..., :3]).round()
        return stacked_png([Strip.of(pixels)])

    def _strip(self, finish: Finish, tile: Tile, width: int, channels: int) -> Strip:
        material = finish.material
        key = material.name, finish.texture, tile, channels
        # Only textured strips are cached: a flat colour or an alpha may be a character's own.
        shared = finish.texture and material.alpha == self._compiled.template.materials[material.name].alpha
        if shared and key in self._strips:
            return self._strips[key]
        look, source = Look(material), self._sources.get(finish.texture)
        if source:
            look = source if isinstance(source, Look) else look
            mixes = tuple((binding, self._shrunk(other, tile), share) for binding, other, share in look.mixes)
            small = replace(self._shrunk(look.material, tile), alpha=material.alpha)
            look = replace(look, material=small, mixes=mixes)
        pixels = np.broadcast_to(_pixels(look), (tile.rows, tile.columns, 4))[..., :channels]
        strip = Strip.of(np.pad(pixels, ((0, 0), (0, width - tile.columns), (0, 0)), "edge"))
        if shared:
            self._strips[key] = strip
        return strip

    def _shrunk(self, material: Material, tile: Tile) -> Material:
        if (material.name, tile) not in self._small:
            self._small[material.name, tile] = material.resampled(tile.sampled)
        return self._small[material.name, tile]


def _pixels(look: Look) -> Ints:
    """Return a look as (rows, columns, 4) bytes. A flat colour is one pixel."""
    material, colours = look.material, encode(look.base_colour())
    alpha: Floats = np.full((*colours.shape[:2], 1), 255 * min(max(material.alpha, 0.0), 1.0))
    if material.cutout and material.picture:
        alpha *= material.picture.pixels[..., 3:] / 255
    return np.concatenate([colours, alpha.round().astype(np.uint8)], axis=2)


@lru_cache(maxsize=64)
def _blank(rows: int, columns: int, channels: int) -> Strip:
    return Strip.of(np.full((rows, columns, channels), (128, 128, 128, 255)[:channels], np.uint8))
