"""Takes a parent's coat apart into its palette, its pattern, its countershading and its finish."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cache

import numpy as np

from ...body.appearance.regions.raster import rasterised
from ...body.mesh.parts import row_labels
from ...body.mesh.surface import squared_distances
from ...math3d.arrays import Bools, Floats, Ints, smoothstep
from ...math3d.colour import oklab, srgb_to_linear
from ...math3d.vectors import norms
from ..shape.regions import regions_of
from ..shape.tubes import Samples
from ..skeleton.selection import BodyPlan
from ..skin.mesh import COLOUR, UV, GraftMesh
from ..skin.paint import Palette
from .chart import ALONG, HEAD, LEG, REACH, UP, BodyChart, chart_of

MAP = (48, 384)
"""The rows, from belly to spine, and the columns, from tail to nose, of a coat laid flat."""
LEG_STEPS = 48
BELLY, MARKED, MARK = 0, 1, slice(2, 5)
"""A layer's columns: how much belly colour, how much marking, and the marking's colour times that."""
FOOT = 0.9
"""What lies further along a limb is a hoof or a claw, and is no marking."""
_METRIC = np.array([0.55, 1, 1], np.float32)
"""Lightness counts for less than hue, so that one fur in light and in shade is one colour."""
_ALIKE, _UNLIKE = 0.055, 0.1
_CREAM = np.array([0.95, 0, 0.02], np.float32)


@dataclass(frozen=True, eq=False)
class Hide:
    """The two main colours of a coat, in Oklab, as are all colours here."""

    ground: Floats
    belly: Floats
    """The same as `ground`, without countershading."""

    @property
    def is_countershaded(self) -> bool:
        return bool((self.belly != self.ground).any())

    @property
    def underside(self) -> Floats:
        """The belly's colour, or a paler ground if it has none of its own."""
        return self.belly if self.is_countershaded else self.ground + 0.45 * (_CREAM - self.ground)

    def split(self, colours: Floats) -> tuple[Floats, Floats]:
        """For (n, 3) colours: the (n, 5) layers that they show, and (n,) how much lighter than the hide."""
        way = (self.belly - self.ground) * _METRIC
        channels = np.ascontiguousarray(colours.T)
        arms = (channels - self.ground[:, None]) * _METRIC[:, None]
        belly = np.clip(way @ arms / max(float(way @ way), 1e-9), 0, 1)
        arms -= way[:, None] * belly
        marked = smoothstep((np.sqrt((arms * arms).sum(axis=0)) - _ALIKE) / (_UNLIKE - _ALIKE))
        return np.array([belly * (1 - marked), marked, *(marked * channels)]).T, arms[0] / _METRIC[0]


@dataclass(frozen=True, eq=False)
class Coat:
    hide: Hide
    accent: Floats
    """The main colour of its markings, or the ground if it has none."""
    stockings: float
    """The share of its skin that is legs in other colours than the hide."""
    patterned: float
    """The share of its trunk that markings cover."""
    body: Floats
    """(*MAP, 5): the layers on its tail, trunk, neck and head."""
    legs: Floats
    """(LEG_STEPS, 5): those down its legs."""
    borders: Floats
    """As in its chart."""


def shown_colours(palette: Palette, materials: Ints, corners: Floats) -> Floats:
    """(n, 3): the colours that (n,) materials show at points with (n, 6) UVs and vertex colours."""
    colours = palette.colours(materials, corners[:, UV])
    if len(corners) and corners[:, COLOUR].min() < 0.999:
        colours *= srgb_to_linear(corners[:, COLOUR][:, :3])
    return oklab(colours).astype(np.float32)


def read_coat(plan: BodyPlan, mesh: GraftMesh, palette: Palette) -> Coat:
    """Read a parent's coat from the whole of its skin."""
    samples = Samples.on(mesh.positions, mesh.triangles)
    chart = chart_of(mesh, regions_of(plan), samples)
    spots = samples.of(chart.values[mesh.triangles[samples.triangles]])
    colours = shown_colours(
        palette, mesh.materials[samples.triangles], samples.of(mesh.corners[samples.triangles])
    )
    on_wall = samples.of(chart.walls[mesh.triangles[samples.triangles], None])[:, 0] > 0.7
    on_trunk = on_wall & (spots[:, ALONG] > chart.borders[1]) & (spots[:, ALONG] < chart.borders[2])
    on_trunk = on_trunk if on_trunk.sum() > 20 else np.ones(len(spots), bool)
    hide = _hide(colours[on_trunk], spots[on_trunk, UP])
    layers = hide.split(colours)[0]
    marked, on_body = layers[:, MARKED] > 0.5, on_wall & (spots[:, HEAD] < 0.5)
    marks = colours[marked & (spots[:, HEAD] < 0.5)]
    accent = _commonest(marks) if len(marks) > 0.02 * len(colours) else hide.ground
    own, strays = colours[marked & on_body], colours[marked & ~on_body]
    body = _laid_flat(mesh, chart, hide, palette, own, strays)
    body[..., BELLY] = _underside(spots[on_wall], layers[on_wall, BELLY])
    stockings, patterned = (
        float((marked & (spots[:, LEG] > 0.5)).mean()),
        float((marked[on_trunk] & _belongs(colours[on_trunk], own, strays)).mean()),
    )
    return Coat(hide, accent, stockings, patterned, body, _down_legs(spots, layers), chart.borders)


def _underside(spots: Floats, belly: Floats) -> Floats:
    """MAP: the belly's colour up to one smooth line, which is as high as (n,) samples of it say."""
    heights, along = ((np.arange(count) + 0.5) / count for count in MAP)
    stations = np.linspace(0, 1, 33)
    near = np.exp(-0.5 * ((stations[:, None] - spots[:, ALONG]) / 0.045) ** 2)
    share = near @ (belly * (spots[:, UP] < 0.5)) / (near.sum(axis=1) + 1)
    return smoothstep((np.interp(along, stations, 1.2 * share - 0.06) - heights[:, None]) / 0.07 + 0.5)


def _commonest(colours: Floats) -> Floats:
    """The mean of the largest cluster of (n, 3) colours."""
    scaled = colours * _METRIC
    near = squared_distances(scaled[:: len(scaled) // 60 + 1], scaled) < (0.7 * _ALIKE) ** 2
    return np.median(colours[near[near.sum(axis=1).argmax()]], axis=0)


def _hide(colours: Floats, heights: Floats) -> Hide:
    above, below = heights > -0.3, heights < -0.6
    ground = _commonest(colours[above] if above.any() else colours)
    unlike = colours[below & (norms((colours - ground) * _METRIC) > 0.6 * _ALIKE)]
    if len(unlike) <= 0.15 * below.sum():
        return Hide(ground, ground)
    belly = _commonest(unlike)
    alike = norms((colours - belly) * _METRIC) < 0.5 * _ALIKE
    # A stripe that goes all round the body is a marking.
    on_back = alike[heights > 0.3].sum() / max((heights > 0.3).sum(), 1)
    return Hide(ground, belly if alike[below].mean() > 2 * on_back else ground)


def flat_places(values: Floats) -> Floats:
    """(..., 2): where (..., 6) chart values lie on a coat that is laid flat, from 0 to 1."""
    around = 0.5 + np.arcsin(np.clip(values[..., UP], -1, 1)) / np.pi
    return np.stack([np.clip(values[..., ALONG], 0, 1), around], axis=-1)


def _laid_flat(
    mesh: GraftMesh, chart: BodyChart, hide: Hide, palette: Palette, marks: Floats, strays: Floats
) -> Floats:
    """(*MAP, 5): the layers on one side of the body.

    `marks` are (n, 3) samples of the markings on it, and `strays` those of the colours of its head and limbs.
    """
    corners, borders = chart.values[mesh.triangles], chart.borders
    middle = np.average(mesh.positions[:, 0], weights=mesh.vertex_areas)
    left = mesh.positions[mesh.triangles, 0].mean(axis=1) >= middle
    chosen = np.flatnonzero(left & (chart.walls[mesh.triangles].mean(axis=1) > 0.6))
    # The larger faces are drawn last, and so cover the inside of a mouth or an ear.
    chosen = chosen[np.argsort(norms(mesh.facings[chosen]), kind="stable")]
    numbers = np.broadcast_to(mesh.materials[chosen, None, None], (len(chosen), 3, 1))
    margin = 3
    size = np.array(MAP) + 2 * margin
    uvs = (flat_places(corners[chosen]) * MAP[::-1] + margin) / size[::-1]
    texels, found = rasterised(
        uvs, np.concatenate([mesh.corners[chosen, :, :6], numbers], axis=2), tuple(size)
    )
    flat = np.zeros((size.prod(), 6), np.float32)
    colours = shown_colours(palette, found[:, 6].round().astype(int), found)
    flat[texels, :5] = hide.split(colours)[0] * _belongs(colours, marks, strays)[:, None]
    flat[texels, 5] = 1
    flat = flat.reshape(*size, 6)[margin:-margin, margin:-margin]
    # Where a limb grew there is a hole, which a wide blur fills.
    flat = _blurred(flat, 1.3, 0.8) + 0.01 * _blurred(flat, 3, 16)
    layers = flat[..., :5] / (flat[..., 5:] + 1e-5)

    along = (np.arange(MAP[1]) + 0.5) / MAP[1]
    # A face's colours are its eyes and mouth, and a tail of another colour throughout is hair.
    shown = 1 - smoothstep((along - borders[3]) / 0.03 + 1)
    tail, trunk = (
        layers[:, (along >= low) & (along < high), MARKED] for low, high in (borders[:2], borders[1:3])
    )
    if tail.size and trunk.size and tail.mean() > 0.6 and trunk.mean() < 0.15:
        shown *= 1 - smoothstep((along / borders[1] - 0.25) / 0.15) * (
            1 - smoothstep((along - borders[1]) / 0.05 - 1)
        )
    layers[..., MARKED:] *= shown[:, None]
    return layers


def _belongs(colours: Floats, marks: Floats, strays: Floats) -> Bools:
    """(n,): whether each colour is the body's, and has not just run over from a mouth or a wing."""
    labels = row_labels(np.round(colours * 25).astype(np.int64))
    distinct = colours[np.unique(labels, return_index=True)[1]] * _METRIC
    own, others = (
        (squared_distances(distinct, one[::2] * _METRIC) < _ALIKE**2).sum(axis=1) for one in (marks, strays)
    )
    return (own > 0.4 * others)[labels]


def _blurred(image: Floats, rows: float, columns: float) -> Floats:
    """Blur a (rows, columns, channels) image by a Gaussian of these widths."""
    down, across = _gaussian(image.shape[0], rows), _gaussian(image.shape[1], columns)
    return (down @ np.ascontiguousarray(image.transpose(2, 0, 1)) @ across).transpose(1, 2, 0)


@cache
def _gaussian(count: int, width: float) -> Floats:
    steps = np.subtract.outer(np.arange(count), np.arange(count)) / width
    return (np.exp(-0.5 * steps**2) * (np.abs(steps) < 4) / (2.5 * width)).astype(np.float32)


def _down_legs(spots: Floats, layers: Floats) -> Floats:
    """(LEG_STEPS, 5): the markings down the legs, which end as stockings if the whole leg has them."""
    own = (spots[:, LEG] > 0.5) & (spots[:, REACH] < FOOT)
    steps = (np.arange(LEG_STEPS) + 0.5) / LEG_STEPS
    near = np.exp(-0.5 * ((np.minimum(steps, FOOT - 0.05)[:, None] - spots[own, REACH]) / 0.03) ** 2)
    result = near @ layers[own] / (near.sum(axis=1, keepdims=True) + 1e-6)
    marked = result[:, MARKED].copy()
    result *= (smoothstep((marked - 0.4) / 0.3) / (marked + 1e-6) * smoothstep((steps - 0.3) / 0.25))[:, None]
    result[:, BELLY] = result[0] = 0
    return result.astype(np.float32)
