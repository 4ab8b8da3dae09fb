"""Colour genes as positions from 0 to 1 along their palettes. Colours are (..., 3), linear RGB."""

from __future__ import annotations

import re

import numpy as np

from ..math3d.arrays import Floats, Ints
from ..math3d.colour import Colour, from_hex
from .genes import Gene


def stops(gene: Gene) -> Floats:
    """(two or more, 3): the palette's colours. A single one runs from darker to lighter, unless stepped."""
    if gene.stepped and len(gene.palette) == 1:
        return np.array(gene.palette * 2)
    if len(gene.palette) > 1:
        return np.array(gene.palette)
    middle = np.array(gene.palette[0] if gene.palette else gene.default)
    return np.array([middle * 0.4, middle, middle * min(1.8, 1 / max(middle.max(), 1e-6))])


def colour_at(gene: Gene, positions: Floats) -> Floats:
    ramp = stops(gene)
    along = np.clip(positions, 0, 1) * (len(ramp) - 1)
    before = np.minimum(along.astype(np.intp), len(ramp) - 2)
    return np.asarray(ramp[before] + (ramp[before + 1] - ramp[before]) * (along - before)[..., None])


def position_of(gene: Gene, colours: Floats) -> Floats:
    """Where the palette comes nearest to each colour."""
    ramp = stops(gene)
    sides = ramp[1:] - ramp[:-1]
    offsets = colours[..., None, :] - ramp[:-1]
    along = np.clip(dot(offsets, sides) / np.maximum(dot(sides, sides), 1e-12), 0, 1)
    misses = offsets - along[..., None] * sides
    side = dot(misses, misses).argmin(axis=-1)
    return np.asarray((side + np.take_along_axis(along, side[..., None], -1)[..., 0]) / len(sides))


def moved(gene: Gene, colours: Floats, distances: Floats) -> Floats:
    """Colours shifted along the palette. One that lies off it keeps its own hue."""
    start = position_of(gene, colours)
    before, after = colour_at(gene, start), colour_at(gene, reflected(start + distances, 0, 1))
    dimming = np.minimum((after + 1e-6) / (before + 1e-6), 1)
    return np.clip(after + (colours - before) * dimming, 0, 1)


def with_natural_hue(gene: Gene, pair: Ints, parents: Ints, scale: Floats) -> Ints:
    """(2, n, 3) alleles, each as bright as it was, in the palette's hue for the brightness of their mean.

    In a plain mean the lighter colour decides the hue, and the children of pale and dark skin turn grey.
    What the (parents, n, 3) show off the palette, the child does too. Alleles of one hue stay as they are.
    """
    brightness = np.maximum(pair.max(axis=-1, keepdims=True), 1)
    alike = np.abs(pair[0] / brightness[0] - pair[1] / brightness[1]).max(axis=-1, keepdims=True) < 1e-3
    if alike.all():
        return pair
    shares = np.full(parents.shape[:2], 1 / len(parents))
    hue = natural_hue(gene, (brightness[0] + brightness[1]) / 2 / scale[0], parents / scale, shares)
    mixed = np.rint(hue * brightness).astype(pair.dtype)
    return np.where(alike, pair, mixed)


def natural_hue(gene: Gene, brightness: Floats, parents: Floats, shares: Floats) -> Floats:
    """(n, 3) hues whose brightest channel is 1: the palette's for an (n, 1) brightness, and as far off it
    as the (parents, n, 3) colours are, by their (parents, n) shares."""
    theirs = np.maximum(parents.max(axis=-1, keepdims=True), 1e-6)
    off = sum(shares[..., None] * (parents / theirs - _hue_at(gene, theirs)))
    hue = np.clip(_hue_at(gene, brightness) + off, 0, None)
    return np.asarray(hue / np.maximum(hue.max(axis=-1, keepdims=True), 1e-9))


def _hue_at(gene: Gene, brightness: Floats) -> Floats:
    """(..., 3): the palette's colour at a (..., 1) brightness, divided by its brightest channel."""
    ramp = stops(gene)
    ramp = ramp[np.argsort(ramp.max(axis=1), kind="stable")]
    levels, wanted = np.maximum(ramp.max(axis=1), 1e-9), brightness[..., 0]
    hues = ramp / levels[:, None]
    below = np.clip(np.searchsorted(levels, wanted) - 1, 0, len(ramp) - 2)
    along = np.clip((wanted - levels[below]) / np.maximum(levels[below + 1] - levels[below], 1e-9), 0, 1)
    return hues[below] + (hues[below + 1] - hues[below]) * along[..., None]


def reflected(values: Floats, low: Floats | float, high: Floats | float) -> Floats:
    """Values folded back at the ends of a range, where clipping would pile them up."""
    values = np.where(values < low, 2 * low - values, values)
    return np.clip(np.where(values > high, 2 * high - values, values), low, high)


def dot(a: Floats, b: Floats) -> Floats:
    """The dot product of colours, added in a fixed order, which a matrix product does not promise."""
    return a[..., 0] * b[..., 0] + a[..., 1] * b[..., 1] + a[..., 2] * b[..., 2]


def from_code(code: str) -> Colour | None:
    """The linear colour of an sRGB code such as '#c68642', or None if it is not one."""
    digits = code.strip().removeprefix("#")
    return from_hex(digits)[0] if re.fullmatch("[0-9a-fA-F]{6}", digits) else None
