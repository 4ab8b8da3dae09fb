"""Passes on a blended colour, such as skin tone, as the sum of many small genes.

A pair of alleles stands for all of them: its mean is the colour that shows, and its gap says how mixed the
ancestry is. Colours are mixed as square roots, in which halfway also looks halfway.
"""

from __future__ import annotations

import math

import numpy as np

from ...math3d.arrays import Bools, Floats
from ..genes import Gene
from ..palettes import natural_hue

AROUND_THE_MIDDLE = 0.06
"""The standard deviation of a child's place between its parents, who are at 0 and 1."""
SEGREGATION = 0.55
"""The standard deviation of what a parent passes on, as a share of half its gap. About three loci give it."""
_UNCLIPPED = 0.88
"""The share of that variance which is left when nobody passes on more than an ancestor had."""
_WIDEST_GAP = 0.85


def polygenic(gene: Gene, pairs: Floats, founders: Bools, shares: Floats, draws: Floats) -> Floats:
    """The children's (2, children, 3) alleles, from their parents' (2, parents, children, 3) linear colours.

    `founders` (parents, children) pass on the tone that they show, so that their children lie between them.
    `shares` is (parents,), and `draws` holds (parents + 1, children) normal draws.
    """
    shown, (one, other) = (pairs[0] + pairs[1]) / 2, pairs.max(axis=-1)
    gaps = np.abs(one - other) / np.maximum(one + other, 1e-9)
    segregation = np.where(founders, 0, SEGREGATION)
    tones = np.sqrt(shown.max(axis=-1)) * (1 + gaps * np.clip(segregation * draws[1:], -1, 1))

    weights = np.repeat(shares[:, None], tones.shape[1], axis=1)
    lean = AROUND_THE_MIDDLE * draws[0] * 2 * min(shares[0], shares[1])
    weights[0], weights[1] = weights[0] - lean, weights[1] + lean
    tone = np.minimum(sum(weights * tones), 1)
    brightness = np.maximum(tone * tone, 1e-12)
    colours = natural_hue(gene, brightness[:, None], shown, weights) * brightness[:, None]
    apart = sum(weights * (tones - tone) * (tones - tone)) / brightness
    # What did not segregate in this generation stays hidden in the gap, for the next.
    hidden = sum(weights * gaps * gaps * (1 - _UNCLIPPED * segregation * segregation))
    half = _half_gaps(colours, np.sqrt(apart + hidden))
    return np.array([colours + half, colours - half])


def mixed_ancestry(colours: Floats) -> Floats:
    """(founders, 3): half the gaps at which the descendants of these colours go on varying as they do."""
    tones = np.sqrt(colours.max(axis=-1)).tolist()
    mean = max(math.fsum(tones) / len(tones), 1e-9)
    variance = math.fsum((tone - mean) * (tone - mean) for tone in tones) / len(tones)
    return _half_gaps(colours, np.full(len(tones), math.sqrt(variance) / mean / SEGREGATION))


def _half_gaps(colours: Floats, shares: Floats) -> Floats:
    """These shares of the colours, or less where an allele would leave the colours that exist."""
    room = np.minimum(1 / np.maximum(colours.max(axis=-1), 1e-9) - 1, _WIDEST_GAP)
    return np.asarray(colours * np.minimum(shares, room)[:, None])
