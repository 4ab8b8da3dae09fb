"""A layer says how each texel of one region, such as the skin in an atlas, answers to a gene's colour.

The texel fades until the region's colour is nowhere lighter than the gene's, which keeps all its detail.
What then lacks is added in the layer's own shading, so that black takes any colour and nothing burns out.
Both steps are linear in the layer, which can therefore be filtered like any texture.
"""

from __future__ import annotations

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.colour import Colour

DARKEST = 0.002
"""Added to both sides of a ratio of colours, so that black can be tinted."""
TINY = 1e-6
"""The same for a layer, which adds what is lacking. More would leave dark colours too light."""
PLAIN = 128
"""The byte that stands for a shading of 1."""
_CHUNK = 1 << 15
"""So many texels are changed at a time, which keeps the arrays in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Layer:
    """An RGBA image that is zero outside its region, and is stored without those zeros."""

    size: tuple[int, int]
    """The rows and columns of the material's picture, or (1, 1) for a flat colour."""
    texels: Ints
    """(n,) flat indices."""
    values: Ints
    """(4, n) bytes: the shading in red, green and blue, and the region's share of the texel's colour."""

    @classmethod
    def of(cls, pixels: Floats | Ints) -> Layer:
        """Return the layer of (rows, columns, 4) values from 0 to 255."""
        values = np.round(pixels).astype(np.uint8).reshape(-1, 4)
        texels = np.flatnonzero(values.any(axis=1)).astype(np.int32)
        return cls((pixels.shape[0], pixels.shape[1]), texels, np.ascontiguousarray(values[texels].T))

    def pixels(self) -> Ints:
        """Return (rows, columns, 4) bytes, bottom row first."""
        packed = np.zeros(self.size[0] * self.size[1], "<u4")
        packed[self.texels] = np.ascontiguousarray(self.values.T).view("<u4")[:, 0]
        return packed.view(np.uint8).reshape(*self.size, 4)

    def resampled(self, sample: Callable[[Floats | Ints], Floats], light: Floats) -> Layer:
        """Shrink it. A share is one of light, so it is averaged by the picture's (rows, columns, 1) light."""
        pixels = self.pixels()
        shares = sample(pixels[..., 3:] * light) / sample(light)
        return Layer.of(np.concatenate([sample(pixels[..., :3]), shares], axis=2))

    def apply(self, result: Floats, own: Floats, fade: Floats, add: Floats) -> None:
        """Change (texels, 3) `result` in place: take the layer's share of `own` times `fade`, add `add`."""
        for start in range(0, len(self.texels), _CHUNK):
            texels = self.texels[start : start + _CHUNK].astype(np.intp) * 3
            values = self.values[:, start : start + _CHUNK]
            for channel in range(3):
                target, source = result.reshape(-1)[channel:], own.reshape(-1)[channel:]
                change = values[channel] * np.float32(add[channel] / PLAIN)
                if fade[channel]:
                    change -= source.take(texels) * values[3] * np.float32(fade[channel] / 255)
                target[texels] = target.take(texels) + change


def fade_and_add(reference: Colour, target: Colour | Floats) -> tuple[Floats, Floats]:
    """Return the two (..., 3) factors with which a layer turns the reference colour into the target.

    All channels fade alike, or the pale highlights of brown hair would turn blue as it is made black.
    """
    before, after = np.array(reference), np.array(target)
    kept = np.minimum(((after + TINY) / (before + TINY)).min(axis=-1, keepdims=True), 1.0)
    return np.broadcast_to(1 - kept, after.shape), np.maximum(after - kept * before, 0)
