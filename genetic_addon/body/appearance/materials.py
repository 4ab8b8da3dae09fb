"""Holds a material in the form that an engine takes, and computes the colour that genes give it."""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...genetics.genes import Colour
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.colour import LUMINANCE, as_colour, decode
from ..bindings import InputBinding, MixBinding, TintBinding
from .layers import DARKEST, Layer, fade_and_add

BRIGHTNESS_WEIGHT = 0.5
"""How much brightness counts beside hue, when a tint picks out one colour of a texture."""


@dataclass(frozen=True, eq=False)
class Picture:
    name: str
    pixels: Ints
    """(rows, columns, 4), 8 bits, bottom row first; sRGB unless it holds normals."""
    file: tuple[str, bytes] | None = None
    """The suffix and bytes of the artist's own PNG or JPEG, which is copied where no tint changes it."""

    def at(self, uvs: Floats) -> Ints:
        """Return the (n, 4) pixels nearest to (n, 2) UVs."""
        rows, columns = self.pixels.shape[:2]
        cells = np.floor(np.nan_to_num(uvs) * (columns, rows)).astype(np.int64)
        texels = cells[:, 1] % rows * columns + cells[:, 0] % columns
        return self.pixels.reshape(rows * columns, -1).take(texels, axis=0)


@dataclass(frozen=True, eq=False)
class Response:
    """What the base colour becomes as one node input changes, measured by baking."""

    inputs: Floats
    """(samples,) ascending; a colour input is sampled at these greys, and read channel by channel."""
    changes: Floats
    """(samples, rows, columns, 3): the base colour less that of the material as it is."""

    def change(self, value: float | Colour) -> Floats:
        shares = [np.interp(np.broadcast_to(value, 3), self.inputs, row) for row in np.eye(len(self.inputs))]
        return np.einsum("sc,shwc->hwc", np.array(shares, np.float32), self.changes)


@dataclass(frozen=True, eq=False)
class UvLayout:
    """Says where a material's pictures lie in the artist's UV maps."""

    uv_map: str = ""
    """The map that the pictures follow; empty for the one that renders."""
    matrix: Floats = field(default_factory=lambda: np.eye(2, 3))
    """(2, 3): from that map to the pictures' unit square."""
    triangles: Mapping[str, Floats] = field(default_factory=dict)
    """(triangles, 3, 2) in each map, by name as `uv_map` is, where the nodes read several maps."""
    by_colour: bool = False
    """Whether the picture is a palette made of vertex colours, in which a place follows from its colour."""

    def placed(self, uvs: Floats) -> Floats:
        """Convert (..., 2) UVs of the map to UVs of the pictures."""
        if (self.matrix == np.eye(2, 3)).all() and np.isfinite(uvs).all():
            return (uvs + 0).astype(np.float32, copy=False)
        return (uvs @ self.matrix[:, :2].T + self.matrix[:, 2]).astype(np.float32)


@dataclass(frozen=True)
class Region:
    """What one stretch of a material was taken for."""

    kind: str
    """It is "skin", "hair", "eye", "cloth", or "paint" for what age lays over the skin."""
    colour: Colour
    """Its typical colour, as made."""
    area: float
    """Its share of the character's surface."""


@dataclass(frozen=True, eq=False)
class Material:
    name: str
    colour: Colour = (0.8, 0.8, 0.8)
    picture: Picture | None = None
    """Stands in place of `colour`. Its alpha is the material's where `cutout` is set."""
    cutout: bool = False
    normal_map: Picture | None = None
    alpha: float = 1.0
    roughness: float = 0.5
    metallic: float = 0.0
    emission: Colour = (0.0, 0.0, 0.0)
    shader: str = ""
    """The name of the node that these were read from."""
    responses: Mapping[tuple[str, str], Response] = field(default_factory=dict)
    """By node and input, for bound inputs that feed the base colour."""
    one_sided: bool = False
    """Whether its back faces must stay hidden, as those of an outline's hull must."""
    layout: UvLayout = field(default_factory=UvLayout)
    zero_alpha: bool = False
    """Whether the artist's material has an alpha of 0, which is taken for an importer's mistake."""
    missing: bool = False
    """Whether the texture of its base colour is missing. Any `picture` is then a stand-in."""
    regions: Mapping[str, Region] = field(default_factory=dict)
    layers: Mapping[str, Layer] = field(default_factory=dict)
    """One for each region. Those of a picture are worked out when they are first used."""
    layers_key: str = ""
    """A checksum of what the layers are made from."""

    def colours_at(self, uvs: Floats) -> Floats:
        """Return the (n, 3) base colours at (n, 2) UVs."""
        return decode(self.picture.at(uvs)[:, :3]) if self.picture else np.tile(self.colour, (len(uvs), 1))

    def shares_at(self, region: str, uvs: Floats) -> Floats:
        """Return (n,): how much of the colour at (n, 2) UVs is a region's. All of it is that of no region."""
        if region not in self.layers:
            return np.ones(len(uvs))
        return Picture(region, self.layers[region].pixels()).at(uvs)[:, 3] / 255

    def averaged_layers(self, uvs: Floats, weights: Floats) -> dict[str, Layer]:
        """Return each layer as one pixel: its mean at (n, 2) UVs with (n,) weights."""
        weights = weights / max(float(weights.sum()), 1e-30)
        means = {name: weights @ Picture(name, layer.pixels()).at(uvs) for name, layer in self.layers.items()}
        return {name: Layer.of(mean[None, None]) for name, mean in means.items()}

    def resampled(self, sample: Callable[[Floats | Ints], Floats]) -> Material:
        """Return the material with `sample` applied to its picture, its responses and its layers."""
        picture, layers = self.picture, self.layers
        if picture:
            light = (self.base_colour() @ LUMINANCE + DARKEST)[..., None] if layers else np.ones(())
            layers = {name: layer.resampled(sample, light) for name, layer in layers.items()}
            picture = Picture(picture.name, sample(picture.pixels).round().astype(np.uint8))
        responses = {
            key: replace(response, changes=np.array([sample(change) for change in response.changes]))
            for key, response in self.responses.items()
        }
        return replace(self, picture=picture, responses=responses, layers=layers)

    def at_texels(self, chosen: Bools) -> Material:
        """Return a material whose picture is one row: the texels that a (rows, columns) grid chooses."""
        used = np.flatnonzero(chosen)

        def taken(values: NDArray[Any]) -> NDArray[Any]:
            """Take them from (..., rows, columns, channels), which may have another size than the grid."""
            (rows, columns), texels = values.shape[-3:-1], used
            if (rows, columns) != chosen.shape:
                row, column = np.divmod(used, chosen.shape[1])
                texels = (2 * row + 1) * rows // (2 * chosen.shape[0]) * columns
                texels += (2 * column + 1) * columns // (2 * chosen.shape[1])
            return values.reshape(*values.shape[:-3], 1, rows * columns, -1).take(texels, axis=-2)

        picture = self.picture and Picture(self.picture.name, taken(self.picture.pixels))
        responses = {key: replace(one, changes=taken(one.changes)) for key, one in self.responses.items()}
        return replace(self, picture=picture, responses=responses, layers={})

    def base_colour(self, size: tuple[int, ...] | None = None) -> Floats:
        """Return (rows, columns, 3), at its own size or the one given. A flat colour is one pixel."""
        if self.picture is None:
            return np.array([[self.colour]], np.float32)
        pixels = self.picture.pixels
        for axis, count in enumerate(size or ()):
            if count != pixels.shape[axis]:
                pixels = pixels.take((2 * np.arange(count) + 1) * pixels.shape[axis] // (2 * count), axis)
        return decode(pixels[..., :3])


@dataclass(frozen=True, eq=False)
class Look:
    """A material with the values that one character's genes give it."""

    material: Material
    tints: tuple[tuple[TintBinding, Colour], ...] = ()
    inputs: tuple[tuple[InputBinding, float | Colour], ...] = ()
    mixes: tuple[tuple[MixBinding, Material, float], ...] = ()
    """Each with the other material and its share."""
    paints: tuple[tuple[TintBinding, Colour, float], ...] = ()
    """Each with its colour and its opacity."""

    @property
    def is_layered(self) -> bool:
        """Whether a texel's colour depends on where it is, and not only on the colour that it had."""
        return bool(self.paints) or any(binding.region for binding, _ in self.tints)

    def responding(self) -> list[tuple[Response, float | Colour]]:
        known = self.material.responses
        return [(known[b.node, b.input], value) for b, value in self.inputs if (b.node, b.input) in known]

    def base_colour(self) -> Floats:
        """Return (rows, columns, 3) with mixes, inputs and tints applied. A flat colour is one pixel."""
        own = colours = self.material.base_colour()
        for binding, other, share in self.mixes:
            if share:
                theirs = other.base_colour(own.shape[:2]) * np.array(binding.gain, np.float32)
                colours = colours + share * (theirs - own)
        for response, value in self.responding():
            colours = np.maximum(colours + response.change(value), 0)
        result = tinted(colours, [tint for tint in self.tints if not tint[0].region])
        if not self.is_layered:
            return result
        result, layers = np.array(result, np.float32), self.material.layers
        for tint, colour in self.tints:
            if tint.region in layers and colour != tint.reference:
                layers[tint.region].apply(result, colours, *fade_and_add(tint.reference, colour))
        for paint, colour, opacity in self.paints:
            if paint.region in layers and opacity:
                layers[paint.region].apply(result, result, np.full(3, opacity), opacity * np.array(colour))
        return np.maximum(result, 0, out=result)

    def at_texels(self, chosen: Bools) -> Look:
        """Return the look of only the texels that (rows, columns) of its picture choose, as one row."""
        used, places = np.flatnonzero(chosen), np.empty(chosen.size, np.int32)
        places[used] = np.arange(len(used))
        regions = [tint.region for tint, _ in self.tints] + [
            one.region for one, _, share in self.paints if share
        ]
        layers = {}
        for name in (name for name in dict.fromkeys(regions) if name in self.material.layers):
            layer = self.material.layers[name]
            kept = np.flatnonzero(chosen.reshape(-1).take(layer.texels))
            layers[name] = Layer((1, len(used)), places[layer.texels[kept]], layer.values.take(kept, axis=1))
        mixes = tuple(
            (binding, other.at_texels(chosen), share) for binding, other, share in self.mixes if share
        )
        return replace(self, material=replace(self.material.at_texels(chosen), layers=layers), mixes=mixes)

    def settled(self) -> Material:
        """Return the material with every value that is not a picture filled in."""
        material = self.material
        if material.picture is None:
            material = replace(material, colour=as_colour(self.base_colour()[0, 0]))
        for binding, value in self.inputs:
            if binding.node in ("", material.shader) and binding.input in _FIELDS:
                material = replace(material, **{_FIELDS[binding.input]: value})  # type: ignore[arg-type]
        return material


_FIELDS = {"Roughness": "roughness", "Metallic": "metallic", "Alpha": "alpha", "Emission Color": "emission"}


def tinted(colours: Floats, tints: Sequence[tuple[TintBinding, Colour]]) -> Floats:
    """Apply tints to (..., 3) colours. The shader nodes of a spawned character compute the same."""
    result = colours
    for binding, value in tints:
        target, reference = np.array(value, np.float32), np.array(binding.reference, np.float32)
        if binding.mode == "multiply":
            changed = (colours + DARKEST) * (target / (reference + DARKEST))
        else:
            shade = (colours @ LUMINANCE + DARKEST) / (reference @ LUMINANCE + DARKEST)
            changed = (shade**binding.contrast)[..., None] * target
        if binding.tolerance:
            share = np.clip(2 - 2 * colour_distance(colours, reference) / binding.tolerance, 0, 1)
            changed = result + (changed - result) * share[..., None]
        result = changed
    return result


def colour_distance(colours: Floats, reference: Floats) -> Floats:
    """Measure mostly hue and saturation, so that one cloth in light and in shadow counts as one colour."""
    colours, reference = colours + DARKEST, reference + DARKEST
    lengths, length = np.linalg.norm(colours, axis=-1), np.linalg.norm(reference)
    hue = np.linalg.norm(colours / lengths[..., None] - reference / length, axis=-1)
    return hue + BRIGHTNESS_WEIGHT * np.abs(np.sqrt(lengths) - np.sqrt(length))
