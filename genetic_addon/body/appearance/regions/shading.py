"""Works out the light and shade in which a lighter colour is added to a region."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ....math3d.arrays import Floats, Ints
from ....math3d.colour import LUMINANCE, Colour, decode
from ..layers import PLAIN, Layer

_STYLES = {
    "skin": (0.004, 0.19, 1.15),
    "hair": (0.004, 0.4, 1.9),
    "eye": (0.002, 0.7, 1.7),
    "cloth": (0.011, 0.21, 1.3),
}
"""By kind: what is added to a colour to drown noise in the dark, the most deviation of the shading's
logarithm, and the brightest shading."""
_FAIREST = (0.82, 0.51, 0.36)
"""The fairest skin that a crowd has."""
_LIPS = 0.65
"""The flush of lips on fair skin."""
_FLUSH = np.array([0.3, -0.3, -0.14], np.float32)
"""How lips and cheeks differ from the skin around them, in the logarithms of red, green and blue."""


@dataclass(frozen=True)
class Shading:
    """Turns a region's texels into the light and shade in which a lighter colour is added to them."""

    kind: str
    colour: Colour
    """The colour whose shading is 1."""
    contrast: float
    level: float = 1.0
    lips: float = 0.0
    """How much redness the lips lack."""

    @classmethod
    def of(cls, kind: str, colours: Floats, areas: Floats, colour: Colour) -> Shading:
        """Measure (n, 3) colours. Highlights on black hair or dark skin would burn out at full contrast."""
        floor, deviation, _ = _STYLES[kind]
        logs = np.log((colours @ LUMINANCE + floor) / (np.dot(colour, LUMINANCE) + floor))
        spread = 1.25 * float(np.average(np.abs(logs), weights=areas + 1e-20))
        return cls(kind, colour, round(min(deviation / max(spread, 1e-6), 1.0), 3))

    def with_lips(self, lips: Colour) -> Shading:
        """Return it so that these lips are red on fair skin, though on dark skin they hardly were."""
        floor = _STYLES[self.kind][0]
        own = _flush(*np.log((np.array(lips) + floor) / (np.array(self.colour) + floor)))
        return replace(self, lips=round(float(np.clip(_LIPS - own, 0, _LIPS)), 2))

    def at(self, pixels: Ints, on_lips: Floats | float = 0.0) -> Floats:
        """Return the (3, ...) shading of (..., 3) sRGB bytes."""
        floor, _, brightest = _STYLES[self.kind]
        table = np.log((decode(np.arange(256)) + floor) / (np.array(self.colour)[:, None] + floor))
        red, green, blue = (table[n].astype(np.float32).take(pixels[..., n]) for n in range(3))
        weights = (np.array(self.colour) + floor) * LUMINANCE
        r, g, b = (weights / weights.sum()).tolist()
        light, top = r * red + g * green + b * blue, float(np.log(brightest))
        # What is far darker, such as a print or a nostril, keeps its full contrast.
        light = self.contrast * light + (1 - self.contrast) * np.minimum(light + 1.2, 0)
        light = np.where(light > 0, light / (1 + np.abs(light) / top), light)
        if self.kind != "skin":
            return np.broadcast_to(self.level * np.exp(light), (3, *light.shape))
        flush = np.clip(_flush(red, green, blue) + self.lips * on_lips, -0.08, 1.0)
        shading = np.exp(light - 0.3 * self.lips * on_lips + np.multiply.outer(_FLUSH, flush))
        # The texel's own light stays under what is added, and would burn out a palm or a highlight.
        for channel, (own, fairest) in enumerate(zip(self.colour, _FAIREST, strict=True)):
            excess = np.maximum(decode(pixels[..., channel]) - shading[channel] * own, 0)
            shading[channel] -= excess / max(fairest - own, 0.6 * fairest)
        return np.maximum(shading, 0)


def _flush(red: Floats, green: Floats, blue: Floats) -> Floats:
    """Measure redness in logarithms. It is 0 for a highlight, which has more green and yet more blue."""
    return 0.6 * red + 0.4 * blue - green


def flat_layer(kind: str, colour: Colour, typical: Colour) -> Layer:
    """Return the layer of a flat colour, which keeps its shade against the region's typical colour."""
    shading = (np.array(colour) + 0.004) / (np.array(typical) + 0.004)
    if kind != "skin":
        shading[:] = (np.dot(colour, LUMINANCE) + 0.004) / (np.dot(typical, LUMINANCE) + 0.004)
    return Layer.of(np.array([[[*np.minimum(shading * PLAIN, 255), 255]]]))
