"""Works out the colour that a coat's genes give at any place on a hybrid."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, Ints, smoothstep
from ..skeleton.design import other
from .chart import ALONG, HEAD, LEG, LIMB, REACH, UP, BodyChart
from .genes import CoatGenes, share_of
from .reading import BELLY, FOOT, LEG_STEPS, MAP, MARK, MARKED, Coat, flat_places

_SHORTEST = 0.05
"""A tail or neck under this share of a body's length is too short to hold a pattern of its own."""
_RELIEF = 0.3
"""The share of its lightness that a marking keeps where it is not inherited, so a mane still shows."""
_SHARED_TINT = 0.12
"""How far each of two ground colours goes towards the other, so that they belong together."""


@dataclass(frozen=True, eq=False)
class Canvas:
    """Points on a hybrid, with what each parent's coat would show there. It serves any genes."""

    chart: BodyChart
    spots: Floats
    """(n, 6), as in the chart."""
    layers: Mapping[str, Floats]
    """(n, 5) for each parent."""
    shade: Floats
    """(n, 2): the skin's own light and shade, outside its markings and in them."""
    owners: Ints
    """(n,): 1 on parent b's skin, and 0 on a's."""
    features: Floats
    """(n, 4): how much stays as it is whatever the genes, and that colour."""


def canvas_of(
    chart: BodyChart, spots: Floats, colours: Floats, owners: Ints, inland: Floats, coats: Mapping[str, Coat]
) -> Canvas:
    """`colours` are the skin's own, and `inland` rises from 0 at a join to 1 away from all joins."""
    columns, rows = (flat_places(spots) * (np.array(MAP[::-1]) * 2 - 0.01)).astype(np.int32).T
    steps = (np.clip(spots[:, REACH], 0, 0.999) * LEG_STEPS).astype(np.int32)
    on_leg = np.flatnonzero(spots[:, LEG] > 0.5)
    # The body's markings run out a little way along a limb.
    fade = 1 - smoothstep(spots[:, REACH] / 0.45)
    is_feature = np.maximum(
        smoothstep(2 * spots[:, HEAD] - 0.3), spots[:, LEG] * smoothstep((spots[:, REACH] - FOOT) / 0.05 + 1)
    )
    shade, features, layers = np.zeros((len(spots), 2), np.float32), np.zeros((len(spots), 4), np.float32), {}
    features[:, 1:] = colours
    for parent, coat in coats.items():
        shown = _stretched(coat, chart).take(rows * 2 * MAP[1] + columns, axis=0)
        shown[:, MARKED:] *= fade[:, None]
        socks = coat.legs[steps[on_leg]]
        shown[on_leg] += socks - socks[:, MARKED, None] * shown[on_leg]
        shown[:, BELLY] *= 1 - smoothstep(2 * spots[:, LEG] - 0.5)
        # On its own skin a coat is as the artist painted it.
        own = np.flatnonzero(owners == (parent == "b"))
        painted, lighter = coat.hide.split(colours[own])
        marked, clear = painted[:, MARKED].copy(), inland[own]
        features[own, 0] = marked * is_feature[own] * smoothstep(4 * clear)
        shade[own] = (clear * lighter)[:, None] * np.column_stack([1 - marked, marked])
        painted[:, MARKED:] *= 1 - is_feature[own, None]
        shown[own] += clear[:, None] * (painted - shown[own])
        layers[parent] = shown
    return Canvas(chart, spots, layers, shade, owners, features)


def _stretched(coat: Coat, chart: BodyChart) -> Floats:
    """(texels, 5): a flat coat at twice its size, with its tail, trunk, neck and head on the hybrid's."""
    ours, theirs = chart.borders, coat.borders
    long = np.minimum(np.diff(ours), np.diff(theirs)) > _SHORTEST
    matched = np.array([True, long[0], long[2], long[3], True])
    along = np.interp((np.arange(2 * MAP[1]) + 0.5) / (2 * MAP[1]), ours[matched], theirs[matched])
    layers = coat.body
    for axis, places in ((1, along * MAP[1] - 0.5), (0, np.arange(2 * MAP[0]) / 2 - 0.25)):
        places = np.clip(places, 0, MAP[axis] - 1.001)
        below, shares = places.astype(int), (places % 1).astype(np.float32).reshape(-1, *[1] * (2 - axis))
        layers = layers.take(below, axis) * (1 - shares) + layers.take(below + 1, axis) * shares
    layers = layers.reshape(-1, 5)
    crisp = smoothstep((layers[:, :2] - 0.2) / 0.6)
    return np.column_stack([crisp, layers[:, MARK] * crisp[:, MARKED:] / (layers[:, MARKED, None] + 1e-6)])


def coloured(canvas: Canvas, coats: Mapping[str, Coat], genes: CoatGenes) -> Floats:
    """(n, 3): the Oklab colours of the canvas's points."""
    colours = _ground(canvas, coats, genes.palette)
    borrowed = {p: 1 - _showing(p, genes.palette) if other(p) in coats else 0.0 for p in coats}
    for parent, coat in coats.items():
        rival = coats.get(other(parent), coat).hide
        belly = _mixed(
            coat.hide.belly,
            rival.belly if (rival.belly != rival.ground).any() else _paler(rival.ground),
            borrowed[parent],
        )
        colours += (_showing(parent, genes.countershading) * canvas.layers[parent][:, BELLY, None]) * (
            belly - colours
        )
    hidden = np.float32([1 - _showing(parent, genes.pattern) for parent in "ab"])
    colours[:, 0] += canvas.shade[:, 0] + _RELIEF * hidden[canvas.owners] * canvas.shade[:, 1]
    # The bolder pattern goes underneath, or it would hide the other.
    for parent in sorted(coats, key=lambda parent: -coats[parent].body[..., MARKED].mean()):
        layers, accent = canvas.layers[parent], coats.get(other(parent), coats[parent]).accent
        marked = layers[:, MARKED, None]
        marks = (
            _mixed(layers[:, MARK], marked * accent, borrowed[parent])
            if borrowed[parent]
            else layers[:, MARK]
        )
        colours += _showing(parent, genes.pattern) * (marks - marked * colours)
    return colours + canvas.features[:, :1] * (canvas.features[:, 1:] - colours)


def _showing(parent: str, gene: float) -> float:
    """How strongly a parent shows in a trait for which both can show at once."""
    return min(2 * share_of(parent, gene), 1.0)


def _mixed(first: Floats, second: Floats, share: float) -> Floats:
    return first + np.float32(share) * (second - first)


def _paler(colour: Floats) -> Floats:
    return _mixed(colour, np.float32([0.95, 0, 0.02]), 0.45)


def _ground(canvas: Canvas, coats: Mapping[str, Coat], gene: float) -> Floats:
    """(n, 3): the ground colour. Two unlike colours would mix to mud, so the darker lies as a saddle."""
    spots, chart = canvas.spots, canvas.chart
    upper, lower = (sorted(coats, key=lambda parent: coats[parent].hide.ground[0]) * 2)[:2]
    share, back, flank = share_of(upper, gene), coats[upper].hide.ground, coats[lower].hide.ground
    if upper == lower or share in (0, 1):
        return np.tile(back if share else flank, (len(spots), 1))
    evenness = 4 * share * (1 - share)
    back, flank = _mixed(back, flank, _SHARED_TINT * evenness), _mixed(flank, back, _SHARED_TINT * evenness)
    bands = spots[:, ALONG] * np.float32(chart.length / (0.75 * chart.girth))
    bands += 0.22 * np.sin(2.3 * bands) + 0.25 * spots[:, UP]
    tongues = np.abs(2 * (bands % 1) - 1) ** 1.5 * (0.8 + 0.25 * np.sin(1.7 * bands))
    tongues *= (1 - spots[:, HEAD]) * (1 - spots[:, LIMB])
    edge = np.interp(share, (0, 0.15, 0.5, 0.85, 1), (1.3, 0.98, 0.72, -0.2, -1.3)) - 0.6 * evenness * tongues
    cover = smoothstep((spots[:, UP] - edge.astype(np.float32)) / 0.2 + 0.5)
    return flank + cover[:, None] * (back - flank)
