"""Makes the two paints that show age on a textured face: the wrinkles of the old, and a child's smooth skin.

Lengths are in distances between the eyes' outer corners, which are about 9 cm.
"""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, Ints
from .layers import PLAIN, Layer
from .regions.places import FaceChart
from .regions.raster import rasterised

WRINKLES, SMOOTH = "wrinkles", "smooth"
_PIXEL, _WIDTH, _BOTTOM, _TOP = 1 / 260, 0.9, -2.2, 1.0
"""The drawing of half a face, from which the wrinkles are projected."""
_CREASE, _RIDGE, _SPOT = (0.36, 0.27, 0.24), (1.22, 1.22, 1.2), (0.58, 0.47, 0.36)
_OLD_LIPS, _YOUNG_LIPS, _YOUNG_CHEEKS = (0.8, 0.68, 0.7), (0.86, 0.55, 0.58), (1.0, 0.88, 0.9)
"""Colours are factors of the skin's own."""

_Line = tuple[Sequence[complex], float, float]
"""Three points that a curve passes through, each as x + z * 1j; its half-width and its depth."""


@dataclass(frozen=True, eq=False)
class FaceSurface:
    """The triangles of one material on the front of the head and neck."""

    landmarks: Mapping[str, Floats]
    uvs: Floats
    """(triangles, 3, 2)"""
    positions: Floats
    """(triangles, 3, 3)"""
    is_drawn: bool
    """Whether the face is painted in plain colours, as a cartoon's is. It then gets a few faint lines."""


def age_layers(surface: FaceSurface, skin: Layer, hair: Layer | None) -> dict[str, Layer]:
    """Return both paints. They lie on the skin, and the smooth one also hides a painted beard."""
    texels, positions = rasterised(surface.uvs, surface.positions, skin.size)
    chart, marks = FaceChart.of(surface.landmarks, positions), surface.landmarks
    span = float(np.linalg.norm(marks["eye_outer_l"] - marks["eye_outer_r"]))
    before_ears = _ramp((marks["ear_bottom_l"][1] - positions[:, 1]) / span, 0.0, 0.2)
    bare, hairy = _at(skin, 3, texels) / 255, np.zeros(len(texels), np.float32)
    if hair:  # Thin dark hair has little of a texel's light, but its shading tells how much it covers.
        hairy = np.minimum(np.maximum(_at(hair, 3, texels) / 255, _at(hair, 1, texels) * (2.5 / PLAIN)), 1)
    old, young = _Paint(len(texels)), _Paint(len(texels))
    _paint_old(old, chart, positions[:, 0] / span, surface.is_drawn)
    beard = _paint_young(young, chart)
    return {
        WRINKLES: old.layer(skin.size, texels, before_ears * bare * (1 - hairy) ** 2),
        SMOOTH: young.layer(
            skin.size, texels, before_ears * np.minimum(bare * (1 - hairy) ** 2 + beard * (bare + hairy), 1)
        ),
    }


def _at(layer: Layer, channel: int, texels: Ints) -> Floats:
    shares = np.zeros(layer.size[0] * layer.size[1], np.uint8)
    shares[layer.texels] = layer.values[channel]
    return shares[texels].astype(np.float32)


def _ramp(values: Floats, start: float, end: float) -> Floats:
    along = np.clip((values - start) / (end - start), 0, 1).astype(np.float32)
    return along * along * (3 - 2 * along)


class _Paint:
    """Coats of colour, one over the other."""

    def __init__(self, count: int) -> None:
        self._values = np.zeros((4, count), np.float32)

    def coat(self, colour: Sequence[float], opacity: Floats) -> None:
        for channel, value in zip(self._values, (*colour, 1.0), strict=True):
            channel += (value - channel) * opacity

    def layer(self, size: tuple[int, int], texels: Ints, where: Floats) -> Layer:
        values = (
            self._values * where * np.array([[PLAIN], [PLAIN], [PLAIN], [255]], np.float32) + 0.5
        ).astype(np.uint8)
        return Layer(size, texels[values[3] > 0], np.ascontiguousarray(values[:, values[3] > 0]))


def _paint_young(paint: _Paint, chart: FaceChart) -> Floats:
    """Cover stubble, lines and make-up, but not nostrils, lashes or mouth. Return where it covers hair."""
    x, z, level = chart.x, chart.z, chart.level
    centre, width, height = chart.eye
    lips, nostril = chart.lips, chart.marks["nostril"]
    on_neck = _ramp(z, level("chin_bottom") - 0.7, level("chin_bottom") - 0.15)
    beard = (
        _ramp(z - 0.5 * np.maximum(x - 0.25, 0), level("nose_base") + 0.06, level("nose_base") - 0.03)
        * on_neck
    )
    lids = _ramp(chart.radius(centre, 1.6 * width, height + 0.14), 1.2, 0.8)
    lashes = _ramp(chart.radius(centre, 1.1 * width, height + 0.02), 0.9, 1.25)
    nose = _ramp(chart.radius((0, level("nose_base") + 0.06), float(nostril[0]) + 0.03, 0.09), 0.8, 1.25)
    seam = _ramp(chart.radius((0, level("lip_seam")), 1.05 * float(chart.marks["mouth"][0]), 0.035), 0.5, 1.3)
    under_brow = centre[1] + 0.75 * (level("brow") - centre[1])
    lids *= _ramp(z, under_brow + 0.015, under_brow - 0.015)
    brows = _ramp(chart.radius((centre[0], level("brow")), 2 * width, 0.07), 0.7, 1.4)
    shown = lashes * nose * seam * np.maximum(brows, lids)
    paint.coat(
        (1.0, 1.0, 1.0), np.maximum(0.5 * on_neck + 0.42 * lids, 0.92 * beard * _ramp(lips, 0.9, 1.2)) * shown
    )
    paint.coat(_YOUNG_CHEEKS, 0.6 * _ramp(chart.radius((0.42, level("nose_tip")), 0.26, 0.22), 1.0, 0.0))
    paint.coat(_YOUNG_LIPS, 0.55 * _ramp(lips, 1.05, 0.75) * seam)
    return np.maximum(beard * _ramp(lips, 0.9, 1.2), lids * _ramp(z, centre[1] - 0.1, centre[1]))


def _paint_old(paint: _Paint, chart: FaceChart, across: Floats, is_drawn: bool) -> None:
    """`across` is signed, and makes the two halves of the face differ a little."""
    rows, columns = round((_TOP - _BOTTOM) / _PIXEL), round(_WIDTH / _PIXEL)
    dark, spots = np.zeros((2, rows, columns), np.float32)
    for line in (_drawn_lines if is_drawn else _lines)(chart):
        _draw(dark, line)
    # Steps of irrational size scatter the spots evenly over the temples and cheeks.
    for number in range(0 if is_drawn else 46):
        x, z, size = (
            0.25 + 0.5 * (number * 0.7549 % 1),
            1.3 * (number * 0.5698 % 1) - 0.65,
            number * 0.618 % 1,
        )
        _draw(
            spots,
            (
                [complex(x, z) + step for step in (0, 0.01 + 0.008j, 0.012 + 0.03j * size)],
                0.006 + 0.012 * size**3,
                0.3,
            ),
        )
    # Light from above catches the skin below a crease.
    light = np.maximum(np.roll(dark, -round(0.02 / _PIXEL), axis=0) - dark, 0)
    wavy = (
        chart.z + 0.006 * np.sin(9 * across + 14 * chart.z + 1) + 0.003 * np.sin(31 * across + 23 * chart.z)
    )
    row = np.clip((wavy - _BOTTOM) / _PIXEL, 0, rows - 1).astype(np.intp)
    pixels = row * columns + np.minimum(chart.x / _PIXEL, columns - 1).astype(np.intp)
    uneven = 0.85 + 0.15 * np.sin(17 * across + 41 * chart.z) * np.sin(7 * across - 29 * chart.z)
    paint.coat(
        _OLD_LIPS,
        0.6 * _ramp(chart.lips, 1.15, 0.8) * _ramp(np.abs(chart.z - chart.level("lip_seam")), 0.005, 0.03),
    )
    paint.coat(_SPOT, spots.take(pixels) * (np.sin(23 * across + 5) > -0.3))
    paint.coat(_RIDGE, 0.8 * light.take(pixels) * (not is_drawn))
    paint.coat(_CREASE, np.minimum(1.3 * dark.take(pixels) * uneven, 0.85).astype(np.float32))


def _drawn_lines(chart: FaceChart) -> Iterator[_Line]:
    """The strokes with which a cartoonist ages a face: under the eyes, and beside the mouth."""
    at = {name: complex(*place) for name, place in chart.marks.items()}
    under = (at["eye_inner"] + at["eye_outer"]).real / 2 + (at["eyelid_lower"].imag - 0.05) * 1j
    yield (under - 0.08 + 0.005j, under + 0.01 - 0.01j, under + 0.11 + 0.025j), 0.007, 0.3
    mouth = at["mouth"]
    yield (mouth + 0.01 + 0.11j, mouth + 0.055 + 0.04j, mouth + 0.065 - 0.05j), 0.007, 0.3


def _lines(chart: FaceChart) -> Iterator[_Line]:
    at = {name: complex(*place) for name, place in chart.marks.items()}
    outer, inner, mouth, nostril = at["eye_outer"], at["eye_inner"], at["mouth"], at["nostril"]
    brow, eye = at["brow"].imag * 1j, (inner + outer).real / 2
    upper, lower = (eye + at[lid].imag * 1j for lid in ("eyelid_upper", "eyelid_lower"))
    for rise, length, depth in (
        (0.15j, 0.44, 0.4),
        (0.235j, 0.5, 0.5),
        (0.32j, 0.46, 0.45),
        (0.4j, 0.36, 0.3),
    ):
        middle = brow + rise
        yield _across(middle, length - 0.02j), 0.009, 0.7 * depth
        yield (
            (middle + 0.05 + 0.005j, middle + 0.3 + 0.012j, middle + length + 0.1 - 0.045j),
            0.007,
            0.5 * depth,
        )
    yield (brow + 0.04 - 0.13j, brow + 0.05 - 0.02j, brow + 0.065 + 0.13j), 0.009, 0.45
    yield _across(at["nose_root"], 0.08 - 0.01j), 0.007, 0.3
    for slope in (0.5j, 0j, -0.55j, -1.2j):  # Crow's feet.
        yield [outer + 0.02 + t + slope * (t + 0.015) - 2j * t * t for t in (0, 0.06, 0.12)], 0.006, 0.45
    for drop, width, depth in (
        (0.045j, 0.006, 0.35),
        (0.085j, 0.006, 0.25),
        (0.14j, 0.011, 0.45),
        (0.09j, 0.04, 0.16),
    ):
        yield (inner - 0.03j, lower + 0.02 - drop, outer + 0.06 - 0.03j - drop / 2), width, depth
    yield (inner + 0.05j, upper + 0.05j, outer + 0.07), 0.014, 0.3
    yield (inner + 0.03 - 0.12j, lower + 0.02 - 0.24j, lower + 0.16 - 0.33j), 0.02, 0.18
    nasolabial = nostril + 0.09j, mouth + 0.06 + (nostril - mouth).imag * 0.5j, mouth + 0.11 - 0.12j
    yield nasolabial, 0.013, 0.55
    yield nasolabial, 0.04, 0.16
    yield (
        (mouth - 0.01 + 0.02j, mouth + 0.035 - 0.1j, at["chin_bottom"] + mouth.real + 0.03 + 0.1j),
        0.012,
        0.42,
    )
    yield (mouth + 0.17 + 0.2j, mouth + 0.21 + 0.02j, mouth + 0.17 - 0.2j), 0.009, 0.28
    yield (mouth + 0.3 + 0.3j, mouth + 0.28 + 0.1j, mouth + 0.24 - 0.1j), 0.06, 0.14
    yield _across(at["lip_lower"] - 0.08j, 0.17 - 0.05j), 0.011, 0.32
    for share in (0.18, 0.38, 0.58, 0.78):  # The fine lines around the lips.
        for lip, way in ((at["lip_upper"], 1j - 0.2 * share), (at["lip_lower"], -0.7j)):
            edge = lip + (mouth - lip).real * share + (mouth - lip).imag * share**2 * 1j
            yield [edge + way * t for t in (-0.02, 0.03, 0.085)], 0.005, 0.3
    for drop in (0.12j, 0.25j, 0.38j, 0.52j):  # The neck.
        yield _across(at["chin_bottom"] - drop, 0.7 + 0.2j), 0.012, 0.24


def _across(middle: complex, reach: complex) -> tuple[complex, ...]:
    """Return the points of a curve that is the same on both sides of the midline."""
    return middle - reach.conjugate(), middle, middle + reach


def _draw(drawing: Floats, line: _Line) -> None:
    """Add a soft stroke that tapers to both ends."""
    (start, middle, end), width, depth = np.array([(one.real, one.imag) for one in line[0]]), *line[1:]
    length = np.linalg.norm(middle - start) + np.linalg.norm(end - middle)
    t = np.linspace(0, 1, int(np.clip(length / width, 6, 200)))[:, None]
    points = start * (1 - t) * (1 - 2 * t) + middle * 4 * t * (1 - t) + end * t * (2 * t - 1)
    strengths = np.sin(np.pi * t[:, 0]).clip(0) ** 0.7 * depth * min(length / len(t) / width / np.pi**0.5, 1)
    # A round stamp is the product of a column and a row, so all stamps together are one matrix product.
    stamps, box = [], []
    for axis, origin in ((1, _BOTTOM), (0, 0.0)):
        ends = (points[:, axis].min() - 3 * width, points[:, axis].max() + 3 * width)
        low, high = np.clip((np.array(ends) - origin) / _PIXEL, 0, drawing.shape[1 - axis]).astype(int)
        at = origin + (np.arange(low, high) + 0.5) * _PIXEL
        stamps.append(np.exp(-(((at[:, None] - points[:, axis]) / width) ** 2)))
        box.append(slice(low, high))
    drawing[tuple(box)] += (stamps[0] * strengths) @ stamps[1].T
