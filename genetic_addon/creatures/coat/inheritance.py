"""Works out the colour that a coat's genes give at any place on a hybrid.

Arrays here have a row for each channel and a column for each point, which numpy runs through fastest.
"""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, Ints, smoothstep
from ..skeleton.design import PARENTS, other
from .chart import ALONG, HEAD, LEG, LIMB, REACH, UP, BodyChart
from .genes import CoatGenes, share_of
from .reading import BELLY, LEG_STEPS, MAP, MARK, MARKED, Coat, flat_places

_SHORTEST = 0.05
"""A tail or neck under this share of a body's length is too short to hold a pattern of its own."""
_RELIEF = 0.3
"""The share of its lightness that a marking keeps where it is not inherited, so a mane still shows."""
_SHARED_TINT = 0.1
"""How far each of two ground colours goes towards the other, so that they belong together."""
_BOLD = 0.3
"""Coloured legs that are this share of a parent's skin give its main colour."""
_BUSY = 0.2
"""A trunk has a pattern of its own if markings cover this share of it."""
_SADDLE = ((0, 0.15, 0.5, 0.85, 1), (1.3, 0.95, 0.52, -0.2, -1.3))
"""By its parent's share in the palette, the height to which the saddle comes down."""


@dataclass(frozen=True, eq=False)
class Canvas:
    """Points on a hybrid, with what each parent's coat would show there. It serves any genes."""

    heights: Floats
    """(n,): the chart's UP."""
    tongues: Floats
    """(n,): how much further down the flank a saddle reaches here."""
    layers: Mapping[str, Floats]
    """(5, n) for each parent."""
    shade: Floats
    """(n,): the skin's own light and shade, outside its markings."""
    marked: Mapping[str, Floats]
    """(n,) for each parent: where its own skin has markings."""
    relief: Mapping[str, Floats]
    """(n,) for each parent: the light and shade of those."""
    features: Floats
    """(4, n): how much stays as it is whatever the genes, and that colour."""


def canvas_of(
    chart: BodyChart,
    spots: Floats,
    colours: Floats,
    owners: Ints,
    kept: Floats,
    coats: Mapping[str, Coat],
) -> Canvas:
    """Look both coats up at points with these (6, n) chart values.

    The (n, 3) `colours` are the skin's own, and `owners` is 1 on parent b's. `kept` (3, n) is as
    `kept_shares` gives.
    """
    inland, is_feature, stays = kept[0], kept[1], kept[2].copy()
    columns, rows = (flat_places(spots.T) * (2 * np.array(MAP[::-1], np.float32) - 0.01)).astype(np.int32).T
    steps = (np.clip(spots[REACH], 0, 0.999) * LEG_STEPS).astype(np.int32) * (spots[LEG] > 0.5)
    # The body's markings run out a little way along a limb.
    fade, off_leg = 1 - smoothstep(spots[REACH] / 0.45), 1 - smoothstep(2 * spots[LEG] - 0.5)
    on_wing = smoothstep(2 * (spots[LIMB] - spots[LEG]) - 0.5) * smoothstep(spots[REACH] / 0.1)
    shade, layers, marked, relief = np.zeros_like(inland), {}, {}, {}
    for parent, coat in coats.items():
        shown = _stretched(coat, chart).take(rows * 2 * MAP[1] + columns, axis=1)
        shown[MARKED:] *= fade
        shown[BELLY] = smoothstep((shown[BELLY] * off_leg - 0.3) / 0.4)
        if coat.legs.any():
            socks = coat.legs.T.take(steps, axis=1)
            shown += socks - socks[MARKED] * shown
        # On its own skin a coat is as the artist painted it.
        own = owners == (parent == "b")
        painted, lighter = coat.hide.split(colours)
        painted, clear = painted.T, inland * own
        # A wing's membrane often has the belly's colour, but is a marking, and stays its own.
        if (membrane := painted[BELLY] * on_wing * own).any():
            painted += membrane * np.array([-np.ones_like(membrane), np.ones_like(membrane), *colours.T])
        marked[parent] = clear * painted[MARKED]
        relief[parent] = lighter * marked[parent]
        shade += clear * lighter - relief[parent]
        stays += own * painted[MARKED] * is_feature
        painted[MARKED:] *= 1 - is_feature
        layers[parent] = shown + clear * (painted - shown)
    features = np.concatenate([np.minimum(stays, 1)[None], colours.T])
    return Canvas(spots[UP], _tongues(chart, spots), layers, shade, marked, relief, features)


def _tongues(chart: BodyChart, spots: Floats) -> Floats:
    """(n,): stripes of uneven width and length, which lean back and die out on the head and the limbs."""
    bands = spots[ALONG] * np.float32(chart.length / (0.62 * chart.girth))
    bands += 0.2 * np.sin(2.3 * bands) - 0.45 * spots[UP]
    waves = (0.5 + 0.5 * np.cos(np.float32(2 * np.pi) * bands)) * (0.8 + 0.22 * np.sin(1.7 * bands))
    return waves * waves * (1 - spots[HEAD]) * (1 - spots[LIMB])


def _stretched(coat: Coat, chart: BodyChart) -> Floats:
    """(5, texels): a flat coat at twice its size, with its tail, trunk, neck and head on the hybrid's."""
    ours, theirs = chart.borders, coat.borders
    long = np.minimum(np.diff(ours), np.diff(theirs)) > _SHORTEST
    matched = np.array([True, long[0], long[2], long[3], True])
    along = np.interp((np.arange(2 * MAP[1]) + 0.5) / (2 * MAP[1]), ours[matched], theirs[matched])
    layers = coat.body.transpose(2, 0, 1)
    for axis, places in ((2, along * MAP[1] - 0.5), (1, np.arange(2 * MAP[0]) / 2 - 0.25)):
        places = np.clip(places, 0, MAP[axis - 1] - 1.001)
        below, shares = places.astype(int), (places % 1).astype(np.float32).reshape(-1, *[1] * (2 - axis))
        layers = layers.take(below, axis) * (1 - shares) + layers.take(below + 1, axis) * shares
    layers = layers.reshape(5, -1)
    crisp = smoothstep((layers[MARKED] - 0.2) / 0.6)
    layers[MARK] *= crisp / (layers[MARKED] + 1e-6)
    layers[MARKED] = crisp
    return layers


def coloured(canvas: Canvas, coats: Mapping[str, Coat], genes: CoatGenes) -> Floats:
    """(3, n): the Oklab colours of the canvas's points."""
    colours = _ground(canvas, coats, genes)
    first, second = (canvas.layers[p][BELLY] * _showing(p, genes.countershading) for p in PARENTS)
    colours += np.maximum(first, second) * (_belly(coats, genes.palette)[:, None] - colours)
    colours[0] += canvas.shade
    for parent in PARENTS:
        showing, rival = _showing(parent, genes.pattern), other(parent)
        if showing < 1:
            colours[0] += _RELIEF * (1 - showing) * canvas.relief[parent]
        if showing:
            marked, marks = canvas.layers[parent][MARKED], canvas.layers[parent][MARK]
            # Where a parent's palette is not inherited, its markings take the other's colours.
            if borrowed := 1 - _showing(parent, genes.palette):
                marks = _mixed(marks, _dyed(marks, marked, coats[rival].accent), borrowed)
            # A skin's own markings lie over those that are carried onto it.
            colours += (
                showing
                * (1 - _showing(rival, genes.pattern) * canvas.marked[rival])
                * (marks - marked * colours)
            )
    return colours + canvas.features[0] * (canvas.features[1:] - colours)


def _dyed(marks: Floats, marked: Floats, dye: Floats) -> Floats:
    """(3, n): markings in another hue. They stay as light as they were, and white or black stays so."""
    strength = np.minimum(np.hypot(marks[1], marks[2]) / (np.hypot(dye[1], dye[2]) + 1e-6), marked)
    return np.array([marks[0], strength * dye[1], strength * dye[2]])


def _belly(coats: Mapping[str, Coat], gene: float) -> Floats:
    """The underside's one colour. The paler prevails, and a parent without countershading hardly counts."""
    hides = [coats[parent].hide for parent in PARENTS]
    weights = [
        share_of(parent, gene) * (hide.underside[0] + 0.05) ** 4 * (1 if hide.is_countershaded else 0.02)
        for parent, hide in zip(PARENTS, hides, strict=True)
    ]
    return _mixed(hides[0].underside, hides[1].underside, weights[1] / sum(weights))


def _showing(parent: str, gene: float) -> float:
    """How strongly a parent shows in a trait for which both can show at once."""
    return min(2 * share_of(parent, gene), 1.0)


def _mixed(first: Floats, second: Floats, share: float) -> Floats:
    return first + np.float32(share) * (second - first)


def _ground(canvas: Canvas, coats: Mapping[str, Coat], genes: CoatGenes) -> Floats:
    """(3, n): the ground colour. Two unlike colours would mix to mud, so the darker lies as a saddle."""
    upper, lower = sorted(coats, key=lambda parent: coats[parent].hide.ground[0])
    share, back, flank = share_of(upper, genes.palette), coats[upper].hide.ground, coats[lower].hide.ground
    if share in (0, 1):
        return np.repeat((back if share else flank)[:, None], len(canvas.heights), axis=1)
    evenness = 4 * share * (1 - share)
    # A spider is known by the colour of its legs, which belong to the body once that takes it up.
    back, flank = (
        _mixed(coat.hide.ground, coat.accent, evenness * (coat.stockings > _BOLD))
        for coat in (coats[upper], coats[lower])
    )
    back, flank = _mixed(back, flank, _SHARED_TINT * evenness), _mixed(flank, back, _SHARED_TINT * evenness)
    # Among a parent's own stripes or spots, the saddle has a plain edge.
    busy = sum(_showing(p, genes.pattern) * min(coat.patterned / _BUSY, 1) ** 2 for p, coat in coats.items())
    edge = float(np.interp(share, *_SADDLE)) - evenness * (
        0.2 * min(busy, 1) + 0.8 * max(1 - busy, 0) * canvas.tongues
    )
    return flank[:, None] + smoothstep((canvas.heights - edge) / 0.22 + 0.5) * (back - flank)[:, None]
