"""A tone is a colour in coordinates where one stuff in light and in shadow stays close together."""

from __future__ import annotations

import colorsys

import numpy as np

from ....math3d.arrays import Bools, Floats
from ....math3d.colour import Colour, as_colour, linear_to_srgb, oklab

LIGHTNESS = 0.35
"""How much Oklab's lightness counts beside hue and saturation."""
ALIKE = 0.05
"""Tones within this distance are one colour."""
_BLACK = 0.004
"""Added to every colour, because the hue of what is nearly black is noise."""
_DRAWN = 600


def tones_of(colours: Floats | Colour) -> Floats:
    """Return (3, ...) tones of (..., 3) colours: weighted lightness, redness and yellowness."""
    light, red, yellow = np.moveaxis(oklab(np.asarray(colours) + _BLACK).astype(np.float32), -1, 0)
    return np.array([LIGHTNESS * light, red / (light + 0.1), yellow / (light + 0.1)])


def distances(tones: Floats, colour: Colour) -> Floats:
    """Return how far each of (3, ...) tones is from a colour."""
    return np.sqrt(sum((own - other) ** 2 for own, other in zip(tones, tones_of(colour), strict=True)))


def apart(first: Colour, second: Colour) -> float:
    return float(distances(tones_of(first), second))


def dominant(colours: Floats, areas: Floats) -> tuple[Colour, float]:
    """Return the commonest of (n, 3) colours with (n,) areas, and the area that it covers."""
    if not (total := float(areas.sum())):
        return (0.0, 0.0, 0.0), 0.0
    ends = np.cumsum(areas, dtype=np.float64)
    drawn = colours[np.searchsorted(ends, (np.arange(_DRAWN) + 0.5) / _DRAWN * ends[-1])]
    tones = tones_of(drawn)
    near = np.linalg.norm(tones[:, ::10, None] - tones[:, None], axis=0) < ALIKE
    members = near[near.sum(axis=1).argmax()]
    members = distances(tones, as_colour(np.median(drawn[members], axis=0))) < ALIKE * 1.2
    return as_colour(np.median(drawn[members], axis=0)), total * float(members.mean())


def has_hue(tones: Floats, colour: Colour, slack: float = 1.0) -> Bools:
    """Return which of (3, ...) tones have a colour's hue and saturation, however light they are."""
    _, red, yellow = tones_of(colour)
    return np.hypot(tones[1] - red, tones[2] - yellow) < slack * (0.035 + 0.25 * np.hypot(red, yellow))


def is_bleached(tones: Floats, skin: Colour, share: float = 0.55) -> Bools:
    """Return which of (3, ...) tones lack the skin's hue. A white collar is near to pale skin, but grey."""
    _, red, yellow = tones_of(skin)
    return (tones[1] * red + tones[2] * yellow < share * (red**2 + yellow**2)) & (
        np.hypot(red, yellow) > 0.02
    )


def hsv(colour: Colour) -> tuple[float, float, float]:
    return colorsys.rgb_to_hsv(*linear_to_srgb(np.array(colour)))


def is_human_skin(colour: Colour) -> bool:
    hue, saturation, value = hsv(colour)
    return (hue < 0.115 or hue > 0.98) and 0.1 < saturation < 0.75 - 0.1 * value and value > 0.18


def is_human_hair(colour: Colour) -> bool:
    hue, saturation, value = hsv(colour)
    return saturation < 0.22 or value < 0.25 or 0.015 < hue < 0.17 or (not 0.17 < hue < 0.95 and value < 0.8)
