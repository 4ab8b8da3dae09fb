"""Colour spaces. Colours are linear RGB wherever nothing else is said."""

from __future__ import annotations

from typing import TypeAlias

import numpy as np

from .arrays import Floats, Ints

Colour: TypeAlias = tuple[float, float, float]
LUMINANCE = np.array([0.2126, 0.7152, 0.0722], np.float32)
_RGB_TO_LMS = np.array(
    [[0.4122215, 0.5363325, 0.0514460], [0.2119035, 0.6806995, 0.1073970], [0.0883025, 0.2817188, 0.6299787]]
)
_LMS_TO_OKLAB = np.array(
    [
        [0.2104543, 0.7936178, -0.0040720],
        [1.9779985, -2.4285922, 0.4505937],
        [0.0259040, 0.7827718, -0.8086758],
    ]
)


def srgb_to_linear(values: Floats) -> Floats:
    return np.where(values <= 0.04045, values / 12.92, ((np.maximum(values, 0) + 0.055) / 1.055) ** 2.4)


def linear_to_srgb(values: Floats) -> Floats:
    return np.where(values <= 0.0031308, values * 12.92, 1.055 * np.maximum(values, 0) ** (1 / 2.4) - 0.055)


_RUN = 1 << 16
"""An image is converted about so many values at a time, which keeps them in the processor's cache."""
_STEPS = 16383
_DECODED = srgb_to_linear(np.arange(256) / 255).astype(np.float32)
_ENCODED = np.round(linear_to_srgb(np.arange(_STEPS + 1) / _STEPS) * 255).astype(np.uint8)


def decode(pixels: Ints) -> Floats:
    """Convert 8-bit sRGB to linear colours."""
    if np.size(pixels) <= _RUN:
        return _DECODED[pixels]
    colours = np.empty(pixels.shape, np.float32)
    for rows in _runs(pixels):
        _DECODED.take(pixels[rows], out=colours[rows], mode="clip")
    return colours


def encode(colours: Floats) -> Ints:
    """Convert linear colours to 8-bit sRGB."""
    if np.size(colours) <= _RUN:
        return _ENCODED[(np.clip(colours, 0, 1) * _STEPS + 0.5).astype(np.uint16)]
    pixels = np.empty(colours.shape, np.uint8)
    for rows in _runs(colours):
        steps = (np.clip(colours[rows], 0, 1) * _STEPS + 0.5).astype(np.int32)
        _ENCODED.take(steps, out=pixels[rows], mode="clip")
    return pixels


def _runs(values: Floats | Ints) -> list[slice]:
    step = max(_RUN * len(values) // values.size, 1)
    return [slice(start, start + step) for start in range(0, len(values), step)]


def oklab(colours: Floats) -> Floats:
    """Convert (..., 3) colours to Oklab, where distance is perceived difference: 0.02 can just be seen."""
    return np.cbrt(colours @ _RGB_TO_LMS.T) @ _LMS_TO_OKLAB.T


def from_oklab(colours: Floats) -> Floats:
    """Convert (..., 3) Oklab colours to linear ones."""
    cones = colours @ np.linalg.inv(_LMS_TO_OKLAB).T.astype(colours.dtype)
    return cones * cones * cones @ np.linalg.inv(_RGB_TO_LMS).T.astype(colours.dtype)


def perceptual_mean(colours: Floats, weights: Floats) -> Floats:
    """Average (n, 3) linear colours in sRGB, where a few highlights do not turn black hair grey."""
    return srgb_to_linear(np.average(linear_to_srgb(colours), axis=0, weights=weights))


def as_colour(values: Floats) -> Colour:
    red, green, blue = (round(min(max(float(value), 0.0), 1.0), 5) for value in values[:3])
    return red, green, blue


def from_hex(*codes: str) -> tuple[Colour, ...]:
    """Convert sRGB codes of six hexadecimal digits, without a '#', to linear colours."""
    return tuple(as_colour(decode(np.frombuffer(bytes.fromhex(code), np.uint8))) for code in codes)
