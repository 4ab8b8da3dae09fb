"""The colour genes' palettes: the natural colours of people, and those of the clothes that they wear."""

from __future__ import annotations

import colorsys
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ...genetics.genes import Colour, Gene
from ...math3d.colour import as_colour, from_hex, srgb_to_linear
from ..appearance.regions.tones import hsv, is_human_hair, is_human_skin

SKIN = from_hex("EABDA2", "DFAC8B", "D09872", "B97F58", "9C6341", "7E4B31", "5C3524")
HAIR = from_hex("16120F", "261A13", "3F291A", "5E3D22", "7E4724", "96703F", "BA9A66")
EYES = from_hex("2E190D", "4A2A12", "6B4620", "6E6634", "54734F", "5B7683", "5478A0")
_NATURAL = {
    "skin": (SKIN, ("light", "dark")),
    "hair": (HAIR, ("dark", "fair")),
    "eye": (EYES, ("brown", "blue")),
}

# Neighbours are near in hue, so that all between them is worn too. None is the colour of bare skin.
_TOPS = from_hex(
    "1B1B1E", "232F4B", "35568A", "86A5C8", "DEDEDC", "94969A", "2F6C70", "31533A", "6A7045", "C29A34",
    "A8482A", "9A2529", "5E1F2E", "5B4470", "45464C",
)  # fmt: skip
_WORN = {
    "bottom": from_hex(
        "4A3828", "746A52", "4C5038", "77787B", "38393D", "19191B", "1F2940", "324A6B", "5C7796"
    ),
    "outfit": from_hex("52202B", "46352A", "2C4030", "6C6E72", "38393D", "19191B", "1F2940", "2F4670"),
    "shoes": from_hex("D5D3CE", "6E6F72", "232A3A", "161617", "1D1917", "38251A", "6B4526"),
}
_DYES = from_hex("232F4B", "31533A", "7A2328", "A37B2C", "45464C")
_WHOLE = 0.3
"""The spread at which a crowd covers a whole palette."""


def natural_gene(kind: str, made: Colour, others: Mapping[str, Gene]) -> Gene:
    """Return the gene for skin, hair or eyes that were made in a colour. An orc stays green."""
    name, (palette, labels) = f"{kind}_colour", _NATURAL[kind]
    if not {"skin": is_human_skin(made), "hair": is_human_hair(made)}.get(kind, True):
        return replace(dye_gene(name, made, 0.05), spread=0.22, blends=kind == "skin")
    skin = others.get("skin_colour")
    return replace(
        _gene(name, made, palette, labels),
        blends=kind == "skin",
        darkens_with=skin.name if skin and skin.palette == SKIN else "",
    )


def garment_gene(name: str, garment: str, made: Colour) -> Gene:
    """Return a dye, which everyone draws anew."""
    return replace(_gene(name, made, _WORN.get(garment, _TOPS), ("one dye", "another")), inherited=False)


def item_dye(name: str, made: Colour) -> Gene:
    """Return a dye that the artist asked for: the colour as made, and a few others to start from."""
    return replace(_gene(name, made, (made, *_DYES), ("one dye", "another")), inherited=False, stepped=True)


def dye_gene(name: str, made: Colour, turn: float) -> Gene:
    """Return a gene from dark to light through a colour, whose hue turns by up to `turn` of a circle."""
    hue, saturation, value = hsv(made)
    ramp = []
    for step in np.linspace(-1, 1, 7):
        # A saturation that is rich in red is garish in green, so the further the hue turns, the duller.
        dull = 1 - min(0.2 * abs(step) + 2 * turn * abs(step) * saturation, 0.55)
        brightness = min(value * (1 + 0.25 * step), 1.0)
        ramp.append(colorsys.hsv_to_rgb((hue + turn * step) % 1, saturation * dull, brightness))
    return _gene(
        name, made, tuple(as_colour(srgb_to_linear(np.array(one))) for one in ramp), ("dark", "light")
    )


def _gene(name: str, default: Colour, palette: tuple[Colour, ...], labels: tuple[str, str]) -> Gene:
    return Gene(name, name, "colour", default=default, labels=labels, spread=_WHOLE, palette=palette)
