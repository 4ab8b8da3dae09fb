"""Getting colour to the engine: flat colours in the material, tinted textures as a palette of images."""

from __future__ import annotations

import zlib
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from typing import cast

import numpy as np

from ...body.appearance.materials import Look, Material, Picture, tinted
from ...body.bindings import TintBinding
from ...math3d.arrays import Floats, Ints
from ...math3d.colour import Colour, decode, encode, oklab
from ..files import FileNames
from .png import encode_png

FOLDER = "textures"
PALETTE = 24
"""The most images that one material gets, however large the crowd, unless it holds a person's skin."""
TONES = 16
"""The most skin tones. Skin gets an image for each tone and stage of life that the crowd has, and up to
twice PALETTE in all so that painted hair stays near its colour."""
_ONE_TONE = 0.028
_OTHER_HAIR = 0.07
_WEIGHTS = {"cloth": 0.1, "eye": 0.2, "hair": 0.5}
"""How much a wrong colour matters in each kind of region, once a character has to share an image."""
_PAINT_WEIGHT = 0.15
_ALIKE = 0.02
"""Looks this near in Oklab share an image. It grows as the palette fills, to leave room for outliers."""
_MIX_WEIGHT = 0.06
"""Swapping one skin's detail for another's shows about as much as this difference in colour."""


@dataclass(frozen=True, eq=False)
class Finish:
    """A material as one character has it in the engine."""

    name: str
    """A name that differs wherever the look does, since engines reuse a material of the same name."""
    material: Material
    texture: str = ""
    normal_map: str = ""
    """The path from the crowd's folder, as for `texture`."""


def finish_of(look: Look, texture: str, normal_map: str) -> Finish:
    """Return the look's exported material, with the images that a TextureLibrary chose for it."""
    material = look.settled()
    name = material.name
    if look.tints or look.paints or look.mixes or look.inputs:
        colours = (texture, material.colour, material.emission)
        numbers = (material.alpha, material.roughness, material.metallic)
        name += f"_{zlib.crc32(repr(colours + numbers).encode()):08x}"
    return Finish(name, material, texture, normal_map)


@dataclass
class _Palette:
    stem: str
    points: Floats
    """(images, values, 3)"""
    paths: list[str] = field(default_factory=list)
    groups: dict[tuple[object, ...], list[int]] = field(default_factory=dict)
    """The images of each skin tone and stage of life. A look never gets one from another group."""


class TextureLibrary:
    """Chooses the images of each look. Entries depend only on the looks that came before.

    With `write`, each image is encoded and written as it is first needed; without, only when asked for.
    """

    def __init__(self, write: Callable[[str, bytes], object] | None = None) -> None:
        self.sources: dict[str, Picture | Look] = {}
        """What each image is made of, by its path."""
        self._write = write
        self._names = FileNames()
        self._palettes: dict[str, _Palette] = {}
        self._tones: list[Colour] = []
        self._plain: dict[tuple[str, int], str] = {}
        self._paths: dict[Picture, str] = {}
        self._distinct: dict[Picture, tuple[Floats, Ints]] = {}

    def __getstate__(self) -> dict[str, object]:
        return vars(self) | {"_distinct": {}}

    def finish(self, look: Look) -> Finish:
        return finish_of(look, *self.choose(look))

    def choose(self, look: Look) -> tuple[str, str]:
        """Return the paths of the look's base colour and normal map, each empty if it has none."""
        material, texture = look.material, ""
        if material.picture:
            changed = _is_tinted(look) or look.paints or look.mixes or look.responding()
            texture = self._tinted(look) if changed else self._unchanged(material.picture)
        return texture, self._unchanged(material.normal_map) if material.normal_map else ""

    def image(self, path: str) -> bytes:
        source = self.sources[path]
        if isinstance(source, Picture):
            return source.file[1] if source.file else encode_png(source.pixels)
        picture = cast(Picture, source.material.picture)
        if source.mixes or source.responding() or source.is_layered:
            pixels = encode(source.base_colour())
        else:
            if picture not in self._distinct:
                self._distinct[picture] = _distinct(picture)
            colours, index = self._distinct[picture]
            pixels = encode(tinted(colours, source.tints)).take(index, axis=0)
        if source.material.cutout:
            pixels = np.concatenate([pixels, picture.pixels[..., 3:]], axis=2)
        return encode_png(pixels)

    def _add(self, path: str, source: Picture | Look) -> str:
        self.sources[path] = source
        if self._write:
            self._write(path, self.image(path))
        return path

    def _unchanged(self, picture: Picture) -> str:
        if picture not in self._paths:
            suffix, data = picture.file or (".png", picture.pixels.tobytes())
            same = (picture.name, zlib.crc32(data))
            if same not in self._plain:
                path = f"{FOLDER}/{self._names.take(picture.name, 'texture')}{suffix}"
                self._plain[same] = self._add(path, picture)
            self._paths[picture] = self._plain[same]
        return self._paths[picture]

    def _tinted(self, look: Look) -> str:
        look, tone = self._with_shared_tone(look)
        name, point = look.material.name, _palette_point(look)
        if name not in self._palettes:
            self._palettes[name] = _Palette(self._names.take(name, "material"), np.empty((0, *point.shape)))
        palette = self._palettes[name]
        group = (tone, *(round(opacity) for _, _, opacity in look.paints))
        if members := palette.groups.setdefault(group, []):
            differences, count = np.linalg.norm(palette.points[members] - point, axis=-1), len(palette.paths)
            kinds = [_kind(look, tint) for tint, _ in look.tints]
            distances = differences * [
                *(_WEIGHTS.get(kind, 1) for kind in kinds),
                *[1] * (len(point) - len(kinds)),
            ]
            if count < PALETTE:
                is_new = differences.max(axis=1).min() >= _ALIKE * (1 + count / 8)
            else:
                is_new = (
                    tone is not None and count < 2 * PALETTE and distances.max(axis=1).min() > _OTHER_HAIR
                )
            if not is_new:
                return palette.paths[members[int(distances.max(axis=1).argmin())]]
        members.append(len(palette.paths))
        palette.points = np.concatenate([palette.points, point[None]])
        palette.paths.append(self._add(f"{FOLDER}/{palette.stem}.{len(palette.points):02}.png", look))
        return palette.paths[-1]

    def _with_shared_tone(self, look: Look) -> tuple[Look, Colour | None]:
        """Round a look's skin to a tone that all materials share, so that face and hands always match."""
        own = next((colour for tint, colour in look.tints if _kind(look, tint) == "skin"), None)
        if own is None:
            return look, None
        distances = np.linalg.norm(oklab(np.array([*self._tones, own])) - oklab(np.array(own)), axis=1)[:-1]
        if distances.min(initial=1) > _ONE_TONE and len(self._tones) < TONES:
            self._tones.append(tone := own)
        else:
            tone = self._tones[int(distances.argmin())]
        tints = tuple((tint, tone if colour == own else colour) for tint, colour in look.tints)
        paints = tuple(
            (paint, tone if colour == own else colour, opacity) for paint, colour, opacity in look.paints
        )
        return replace(look, tints=tints, paints=paints), tone


def _is_tinted(look: Look) -> bool:
    """Return whether a tint may change the picture. Skin always may, since it is rounded to a shared tone."""
    return any(colour != tint.reference or _kind(look, tint) in ("", "skin") for tint, colour in look.tints)


def _kind(look: Look, tint: TintBinding) -> str:
    """Return the kind of region that a tint colours, if that is known. Only skin fades with age."""
    region = look.material.regions.get(tint.region)
    return region.kind if region else "skin" if tint.fading else ""


def _palette_point(look: Look) -> Floats:
    """Return (values, 3) coordinates in which distance says how different two looks of a material are."""
    colours = [value for _, value in look.tints]
    for response, value in look.responding():
        low, high = response.inputs[[0, -1]]
        colours.append((np.broadcast_to(value, 3) - low) / ((high - low) or 1))
    amounts = [share * _MIX_WEIGHT for _, _, share in look.mixes]
    amounts += [opacity * _PAINT_WEIGHT for _, _, opacity in look.paints]
    shares = np.array([(amount, 0, 0) for amount in amounts]).reshape(-1, 3)
    return np.concatenate([oklab(np.array(colours).reshape(-1, 3)), shares])


def _distinct(picture: Picture) -> tuple[Floats, Ints]:
    """Return the distinct colours, which are far fewer to tint than pixels, and each pixel's index."""
    packed = np.ascontiguousarray(picture.pixels).view("<u4")[..., 0] & 0xFFFFFF
    present = np.zeros(1 << 24, bool)
    present[packed] = True
    values = np.flatnonzero(present).astype("<u4")
    index = np.zeros(1 << 24, np.int32)
    index[values] = np.arange(len(values))
    return decode(values.view(np.uint8).reshape(-1, 4)[:, :3]), index[packed]
