"""Getting colour to the engine: flat colours in the material, tinted textures as a palette of images."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np

from ..arrays import Floats, Ints
from ..body.colour import decode, encode, oklab
from ..body.materials import Look, Material, Picture, tinted
from .files import FileNames
from .png import encode_png

FOLDER = "textures"
PALETTE = 24
"""Images of one material at most, however large the crowd."""
_ALIKE = 0.02
"""Looks this near in Oklab share an image. It grows as the palette fills, to leave room for outliers."""
_MIX_WEIGHT = 0.06
"""Swapping one skin's detail for another's shows about as much as this difference in colour."""


@dataclass(frozen=True, eq=False)
class Finish:
    """A material as one character has it in the engine."""

    name: str
    """Differs wherever the look does: engines reuse a material that they already have by that name."""
    material: Material
    texture: str = ""
    normal_map: str = ""
    """Paths from the crowd's folder."""


@dataclass
class _Palette:
    stem: str
    places: list[Floats] = field(default_factory=list)
    paths: list[str] = field(default_factory=list)
    distinct: tuple[Floats, Ints] | None = None
    """The picture's distinct colours and each pixel's index among them: far fewer to tint than pixels."""


class TextureShelf:
    """Hands out finishes, and writes each image once. Entries depend only on the looks that came before."""

    def __init__(self, write: Callable[[str, bytes], object]) -> None:
        self._write = write
        self._names = FileNames()
        self._palettes: dict[str, _Palette] = {}
        self._plain: dict[tuple[str, int], str] = {}
        self._paths: dict[Picture, str] = {}

    def finish(self, look: Look) -> Finish:
        material = look.settled()
        texture = ""
        if material.picture:
            changed = look.tints or look.mixes or look.responding()
            texture = self._tinted(look, material.picture) if changed else self._unchanged(material.picture)
        name = material.name
        if look.tints or look.mixes or look.inputs:
            shown = (
                texture,
                material.colour,
                material.emission,
                material.alpha,
                material.roughness,
                material.metallic,
            )
            name += f"_{zlib.crc32(repr(shown).encode()):08x}"
        return Finish(
            name, material, texture, self._unchanged(material.normal_map) if material.normal_map else ""
        )

    def _unchanged(self, picture: Picture) -> str:
        if picture not in self._paths:
            suffix, data = picture.file or (".png", encode_png(picture.pixels))
            same = (picture.name, zlib.crc32(data))
            if same not in self._plain:
                self._plain[same] = f"{FOLDER}/{self._names.take(picture.name, 'texture')}{suffix}"
                self._write(self._plain[same], data)
            self._paths[picture] = self._plain[same]
        return self._paths[picture]

    def _tinted(self, look: Look, picture: Picture) -> str:
        name = look.material.name
        if name not in self._palettes:
            self._palettes[name] = _Palette(self._names.take(name, "material"))
        palette, place = self._palettes[name], _place(look)
        if palette.places:
            distances = np.linalg.norm(np.array(palette.places) - place, axis=-1).max(axis=1)
            if len(distances) == PALETTE or distances.min() < _ALIKE * (1 + len(distances) / 8):
                return palette.paths[int(distances.argmin())]
        palette.places.append(place)
        palette.paths.append(f"{FOLDER}/{palette.stem}.{len(palette.places):02}.png")
        if look.mixes or look.responding():
            pixels = encode(look.base_colour())
        else:
            palette.distinct = palette.distinct or _distinct(picture)
            pixels = encode(tinted(palette.distinct[0], look.tints)).take(palette.distinct[1], axis=0)
        if look.material.cutout:
            pixels = np.concatenate([pixels, picture.pixels[..., 3:]], axis=2)
        self._write(palette.paths[-1], encode_png(pixels))
        return palette.paths[-1]


def _place(look: Look) -> Floats:
    """(values, 3): where a look lies among the others of its material."""
    colours = [value for _, value in look.tints]
    for response, value in look.responding():
        low, high = response.inputs[[0, -1]]
        colours.append((np.broadcast_to(value, 3) - low) / ((high - low) or 1))
    shares = np.array([(share * _MIX_WEIGHT, 0, 0) for _, _, share in look.mixes]).reshape(-1, 3)
    return np.concatenate([oklab(np.array(colours).reshape(-1, 3)), shares])


def _distinct(picture: Picture) -> tuple[Floats, Ints]:
    packed = np.ascontiguousarray(picture.pixels).view("<u4")[..., 0] & 0xFFFFFF
    present = np.zeros(1 << 24, bool)
    present[packed] = True
    values = np.flatnonzero(present).astype("<u4")
    index = np.zeros(1 << 24, np.int32)
    index[values] = np.arange(len(values))
    return decode(values.view(np.uint8).reshape(-1, 4)[:, :3]), index[packed]
