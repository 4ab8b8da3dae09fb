"""Materials as shared images and a few numbers for each character, from which a shader makes its `Look`."""

from __future__ import annotations

from array import array
from typing import Any

import numpy as np

from ...body.appearance.layers import PLAIN, fade_and_add
from ...body.appearance.materials import Look, Material, Picture, tinted
from ...body.bindings import TintBinding
from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, Ints
from ...math3d.colour import encode
from ..images.png import encode_png
from .binary import BinaryFile, Records, View

MOST_TINTS = 16
_MOST_MIXES = 6
"""A character keeps so many of the images that it mixes, those with the greatest shares."""
_LARGEST_LAYER = 1024
"""Layers and mixed images are halved until they are no larger, since a material may have ten or more."""


class CrowdMaterial:
    """One material, which gathers the looks of those who wear it. All its looks have the same bindings."""

    def __init__(self, look: Look) -> None:
        self._look, self.material = look, look.material
        self._tints = [tint for tint, _ in look.tints] + [paint for paint, _, _ in look.paints]
        self._mixes = self.material.picture is not None and bool(look.mixes or look.responding())
        self._settles = bool(look.inputs or (look.mixes and not self._mixes))
        self._wearers, self._colours, self._values, self._shares = (
            array("i"),
            array("f"),
            array("f"),
            array("f"),
        )
        if self.material.picture and len(self._tints) > MOST_TINTS:
            raise GeneticError(
                f"The material {self.material.name} has {len(self._tints)} tints, and an instanced crowd can "
                f"show {MOST_TINTS}. Remove some of its bindings."
            )

    def add(self, wearer: int, look: Look) -> None:
        self._wearers.append(wearer)
        for _, colour in look.tints:
            self._colours.extend((*colour, 1.0))
        for _, colour, opacity in look.paints:
            self._colours.extend((*colour, opacity))
        if self._settles:
            self._values.extend(_values(look.settled()))
        if self._mixes:
            self._shares.extend(share for _, _, share in look.mixes for _ in range(3))
            for response, value in look.responding():
                for row in np.eye(len(response.inputs)):
                    self._shares.extend(np.interp(np.broadcast_to(value, 3), response.inputs, row))

    @property
    def shading_key(self) -> tuple[object, ...]:
        """Materials with equal keys are drawn together, which all plain ones can be."""
        own = self.material
        return own.name if own.picture or own.normal_map else "", self._blends, own.one_sided

    @property
    def _blends(self) -> bool:
        return self.material.alpha < 1 or any(binding.input == "Alpha" for binding, _ in self._look.inputs)

    def encode(self, records: Records) -> dict[str, Any]:
        """Enter the wearers' own values in their records, and return the material's entry."""
        count, material = len(self._wearers), self.material
        own = np.array(self._values).reshape(count, -1, 4) if self._settles else np.zeros((count, 0, 4))
        if self._tints and not (self._settles or material.picture):
            own = np.column_stack([self._flat_colours(), np.full(count, material.alpha)])[:, None]
        entry = {"name": material.name, "values": _values(material), "own_values": own.shape[1]}
        return entry | {"record": records.add(np.array(self._wearers), own)}

    def encode_shading(self, file: BinaryFile, records: Records) -> dict[str, Any]:
        """Return how the material is drawn, with its images. Its tints and mixes go into the records."""
        material, wearers = self.material, np.array(self._wearers)
        alpha = "blend" if self._blends else "cutout" if material.cutout and material.picture else "opaque"
        shading: dict[str, Any] = {"alpha": alpha, "one_sided": material.one_sided}
        if material.normal_map:
            shading["normal_map"] = _add_picture(file, material.normal_map)
        if not material.picture:
            return shading
        shading["picture"] = _add_picture(file, material.picture)
        if self._mixes:
            images = [file.add_bytes(encode_png(encode(image))) for image in self._mixed_images()]
            own = self._greatest_shares()
            shading["mixes"] = {"images": images, "count": own.shape[1], "record": records.add(wearers, own)}
        if self._tints:
            regions = list(dict.fromkeys(t.region for t in self._tints if t.region in material.layers))
            is_large = regions and max(material.picture.pixels.shape[:2]) > _LARGEST_LAYER
            layers = (material.resampled(_shrunk) if is_large else material).layers
            shading["tints"] = {
                "layers": [file.add_bytes(encode_png(layers[name].pixels())) for name in regions],
                "steps": [_step(tint, regions) for tint in self._tints],
                "record": records.add(wearers, self._tint_values()),
            }
        return shading

    def _tint_values(self) -> Floats:
        """Return (wearers, tints, 4): a tint's colour; or for a layer, what it adds and how much it fades."""
        values = np.array(self._colours).reshape(len(self._wearers), -1, 4)
        for tint, own in zip(self._tints, values.swapaxes(0, 1), strict=True):
            if tint.mode == "paint":
                own[:, :3] *= own[:, 3:]
            elif tint.region:
                fade, add = fade_and_add(tint.reference, own[:, :3])
                own[:] = np.column_stack([add, fade[:, 0]])
        return values

    def _flat_colours(self) -> Floats:
        """Return (wearers, 3): what `Look.base_colour` gives each, for all at once."""
        values = self._tint_values().swapaxes(0, 1)
        own, layers = np.tile(self.material.colour, (len(self._wearers), 1)), self.material.layers
        steps: list[tuple[TintBinding, Any]] = list(zip(self._tints, values, strict=True))
        result = tinted(own, [(t, value[:, :3]) for t, value in steps if not t.region and t.mode != "paint"])
        for tint, value in (step for step in steps if step[0].region in layers):
            *shade, share = layers[tint.region].pixels()[0, 0] / (PLAIN, PLAIN, PLAIN, 255)
            result = (
                result
                + value[:, :3] * shade
                - value[:, 3:] * share * (result if tint.mode == "paint" else own)
            )
        return np.maximum(result, 0)

    def _mixed_images(self) -> list[Floats]:
        """Return the linear colours toward which the shares lead."""
        own = self.material.base_colour()
        images = [
            other.base_colour(own.shape[:2]) * np.array(mix.gain, np.float32)
            for mix, other, _ in self._look.mixes
        ]
        images += [own + change for response, _ in self._look.responding() for change in response.changes]
        return [_shrunk(np.broadcast_to(image, own.shape)) for image in images]

    def _greatest_shares(self) -> Floats:
        """Return (wearers, mixes, 4): the shares in red, green and blue, and the number of the image."""
        shares = np.array(self._shares).reshape(len(self._wearers), -1, 3)
        amounts = np.abs(shares).max(axis=2)
        count = int(np.clip((amounts > 0).sum(axis=1).max(), 1, _MOST_MIXES))
        images = np.argsort(-amounts, axis=1, kind="stable")[:, :count, None]
        kept = np.take_along_axis(shares, images, axis=1)
        total = kept.sum(axis=1, keepdims=True)
        gain = np.divide(
            shares.sum(axis=1, keepdims=True), total, out=np.ones_like(total), where=total > 1e-6
        )
        return np.concatenate([kept * gain, images], axis=2)


def _values(material: Material) -> list[float]:
    colour = (1.0, 1.0, 1.0) if material.picture else material.colour
    numbers = (*colour, material.alpha, *material.emission, material.roughness, material.metallic, 0, 0, 0)
    return [round(float(number), 6) for number in numbers]


def _step(tint: TintBinding, regions: list[str]) -> dict[str, Any]:
    step: dict[str, Any] = {"reference": [round(float(value), 6) for value in tint.reference]}
    if tint.region or tint.mode == "paint":
        layer = regions.index(tint.region) if tint.region in regions else -1
        return step | {"mode": "paint" if tint.mode == "paint" else "region", "layer": layer}
    return step | {"mode": tint.mode, "contrast": float(tint.contrast), "tolerance": float(tint.tolerance)}


def _add_picture(file: BinaryFile, picture: Picture) -> View:
    return file.add_bytes(picture.file[1] if picture.file else encode_png(picture.pixels))


def _shrunk(pixels: Floats | Ints) -> Floats:
    result: Floats = np.asarray(pixels, np.float32)
    while max(result.shape[:2]) > _LARGEST_LAYER and min(result.shape[:2]) > 1:
        rows, columns = (size // 2 * 2 for size in result.shape[:2])
        pairs = result[0:rows:2, :columns] + result[1:rows:2, :columns]
        result = (pairs[:, 0::2] + pairs[:, 1::2]) / 4
    return result
