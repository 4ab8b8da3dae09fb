"""Draws genomes that have no parents. Arrays are (individuals, columns), as in a `GenomeLayout`."""

from __future__ import annotations

import math
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...math3d.arrays import Bools, Floats, Ints
from .. import palettes
from ..genes import BODY, OF_AGE, Gene
from ..keyed_random import Keys, bell, label, labels, pick, uniform
from ..layout import GenomeLayout

WHOLE_PALETTE = 0.3
"""From this spread on, colours cover their whole palette evenly."""
_LEAST_ROOM = 0.08
_BEYOND_THE_PALETTE = 0.2


@dataclass(frozen=True)
class Cohort:
    """The random keys, sexes, ages and groups of those whom values are drawn for, each (individuals,)."""

    keys: Keys
    male: Bools
    ages: Floats
    groups: NDArray[Any]

    def only(self, rows: Ints | Bools) -> Cohort:
        return Cohort(self.keys[rows], self.male[rows], self.ages[rows], self.groups[rows])


def draw_values(
    layout: GenomeLayout, cohort: Cohort, genes: Iterable[Gene], base: Ints, *, as_a_set: bool = False
) -> Ints:
    """Draw plausible values for these genes, over `base`, which has a row for each or one for all.

    The genes may be variants of the layout's, with another default, range or palette. Drawn `as_a_set`,
    the cohort shares out a wide palette and the members of an exclusive set, so that none is missed.
    """
    values = np.broadcast_to(base, (len(cohort.keys), layout.width)).copy()
    sets: dict[str, list[Gene]] = {}
    for gene in sorted(genes, key=lambda gene: bool(gene.darkens_with)):
        columns, purpose = layout.columns[gene.name], label("draw", gene.name)
        if gene.kind == "choice":
            values[:, columns.start] = pick(option_weights(gene, cohort), uniform(cohort.keys, purpose))
        elif gene.kind == "boolean":
            flipped = uniform(cohort.keys, purpose) < min(gene.spread, 0.5)
            values[:, columns.start] = flipped ^ bool(gene.default)
        elif gene.kind == "colour":
            colours = _draw_colours(gene, cohort, as_a_set, palette_reach(layout, gene, values))
            values[:, columns] = layout.rounded(colours * layout.scale[columns], columns)
        elif gene.exclusive and len(layout.exclusive[gene.exclusive]) > 1:
            sets.setdefault(gene.exclusive, []).append(gene)
        else:
            low, high = gene.range
            drawn = np.array(gene.default) + _scores(gene, cohort.keys) * (gene.spread * (high - low))
            values[:, columns.start] = _as_alleles(layout, gene, palettes.reflected(drawn, low, high))
    for name, members in sets.items():
        leader = (_shared_out(cohort.keys, label("leader", name), as_a_set) * len(members)).astype(np.intp)
        for number, gene in enumerate(members):
            draws = uniform(cohort.keys, label("draw", gene.name))
            share = np.where(leader == number, 0.55 + 0.45 * draws, 0.3 * draws / len(members))
            rest = min(max(0.0, gene.range[0]), gene.range[1])
            drawn = rest + share * (gene.range[1] - rest)
            values[:, layout.columns[gene.name].start] = _as_alleles(layout, gene, drawn)
    return layout.without_excess(values) if sets else values


def palette_reach(layout: GenomeLayout, gene: Gene, values: Ints) -> Floats:
    """(individuals,): how far along its palette a colour goes, given the one that it darkens with."""
    if gene.darkens_with not in layout.columns or layout.gene(gene.darkens_with).kind != "colour":
        return np.ones(len(values))
    where = layout.columns[gene.darkens_with]
    darkness = palettes.position_of(layout.gene(gene.darkens_with), values[:, where] / layout.scale[where])
    # The fairest quarter may have any colour. From the middle on, only the darkest two fifths are left.
    return np.maximum(np.minimum(1 - 2.4 * (darkness - 0.25), 1), 0.55 - 0.3 * darkness)


def _scores(gene: Gene, keys: Keys) -> Floats:
    """(individuals,) draws with a variance of 1, of which the gene's factors decide their share."""
    left = max(1 - sum(loading * loading for _, loading in gene.loadings), 0)
    scores = math.sqrt(left) * bell(keys, label("draw", gene.name))
    for factor, loading in gene.loadings:
        scores += loading * bell(keys, label(factor))
    return scores


def option_weights(gene: Gene, cohort: Cohort) -> Floats:
    """(individuals, options): the options' weights, which are zero for those whom an option excludes.

    Whoever no option admits ignores the limits on group, then on age, then on sex: nobody goes without.
    A body is chosen for life, and `GenomeLayout.at_age` replaces one that a child cannot wear.
    """
    admitted = np.ones((len(cohort.keys), len(gene.options)), bool)
    limits = np.ones((5, *admitted.shape), bool)
    for number, option in enumerate(gene.options):
        if option.adults_only and gene.name != BODY:
            limits[0, :, number] = cohort.ages >= OF_AGE
        limits[1, :, number] = option.weight > 0 and option.share != 0
        if option.sexes:
            limits[2, :, number] = np.where(cohort.male, "male" in option.sexes, "female" in option.sexes)
        if option.ages:
            limits[3, :, number] = (cohort.ages >= option.ages[0]) & (cohort.ages <= option.ages[1])
        if option.groups:
            limits[4, :, number] = [group in option.groups for group in cohort.groups]
    for limit in limits:
        narrower = admitted & limit
        admitted = np.where(narrower.any(axis=1, keepdims=True), narrower, admitted)
    weights = admitted * np.array([option.weight or 1.0 for option in gene.options])
    if not (fixed := np.array([option.share or 0.0 for option in gene.options])).any():
        return weights
    # A share is of those whom the option itself admits, and not of those who fall back on it.
    shares = fixed * np.asarray(limits.all(axis=0))
    # A uniform goes before lesser shares, and a group's before everyone's.
    for first in (fixed == 1, (fixed == 1) & [bool(option.groups) for option in gene.options]):
        shares = np.where((shares * first).any(axis=1, keepdims=True), shares * first, shares)
    rest = weights * (shares == 0)
    left = np.maximum(1 - shares.sum(axis=1, keepdims=True), 0)
    return np.asarray(shares + left * rest / np.maximum(rest.sum(axis=1, keepdims=True), 1e-300))


def allele_pairs(layout: GenomeLayout, genes: Iterable[Gene], values: Ints, keys: Keys) -> tuple[Ints, Ints]:
    """Founders' two alleles: equal, or for a blended real gene a drawn gap either side of its value."""
    half = np.zeros(values.shape, np.int32)
    blended = [gene for gene in genes if gene.blends and gene.inherited and gene.kind == "real"]
    draws = 2 * uniform(keys[:, None], labels("pair", (gene.name for gene in blended))) - 1
    # Sizes have a mean square of 1 and are never near 0, so that every couple's children differ.
    sizes = np.sign(draws) * (0.6 + 0.75 * np.abs(draws))
    for gene, size in zip(blended, sizes.T, strict=True):
        columns = layout.columns[gene.name]
        gaps = (size * (gene.spread * (gene.range[1] - gene.range[0])))[:, None]
        half[:, columns] = limited_gaps(layout, gene, values[:, columns], gaps * layout.scale[columns])
    return values + half, values - half


def limited_gaps(layout: GenomeLayout, gene: Gene, values: Ints, gaps: Floats) -> Ints:
    """Half the distance between a blended gene's alleles, shortened so that both stay near its range.

    Alleles far outside would be pulled back in the children, and the population would lose variance.
    """
    columns = layout.columns[gene.name]
    low, high = limits(layout, gene)
    room = np.maximum(np.minimum(values - low, high - values), _LEAST_ROOM * (high - low))
    return layout.rounded(np.clip(gaps, -room, room), columns)


def limits(layout: GenomeLayout, gene: Gene) -> tuple[Floats, Floats]:
    """The least and the greatest alleles in each of a gene's columns: its range, or a little beyond its
    palette, which leaves room for the darkest and the lightest children."""
    ends = palettes.stops(gene) if gene.kind == "colour" else np.array(gene.range)[:, None]
    columns = layout.columns[gene.name]
    ends = np.rint(ends * layout.scale[columns])
    low, high = ends.min(axis=0), ends.max(axis=0)
    if gene.kind != "colour":
        return low, high
    margin = _BEYOND_THE_PALETTE * (high - low)
    return np.maximum(low - margin, low / 2), np.minimum(high + margin, layout.high[columns])


def _as_alleles(layout: GenomeLayout, gene: Gene, drawn: Floats) -> Ints:
    column = layout.columns[gene.name].start
    alleles = layout.rounded(drawn * layout.scale[column], column)
    return np.clip(alleles, *limits(layout, gene)).astype(np.int32)


def _draw_colours(gene: Gene, cohort: Cohort, as_a_set: bool, reach: Floats) -> Floats:
    keys, purpose = cohort.keys, label("draw", gene.name)
    if gene.stepped:
        steps = _shared_out(keys, purpose, as_a_set) * reach * len(gene.palette)
        return np.array(gene.palette)[steps.astype(np.intp)]
    if gene.spread >= WHOLE_PALETTE:
        # The sexes take turns along the skin tones, so that everyone finds a mate of a like tone.
        positions = _shared_out(keys, purpose, as_a_set, cohort.male if gene.blends else None)
        colours = palettes.colour_at(gene, positions * reach)
    else:
        colours = palettes.moved(gene, np.array(gene.default), bell(keys, purpose) * gene.spread)
    if len(gene.palette) < 2:
        hues = bell(keys[:, None], labels("hue", (gene.name + channel for channel in "rgb")))
        colours = np.clip(colours * (1 + hues * (min(gene.spread, 0.5) / 2)), 0, 1)
    return colours


def _shared_out(keys: Keys, purpose: np.uint64, as_a_set: bool, halves: Bools | None = None) -> Floats:
    draws = uniform(keys, purpose)
    if not as_a_set:
        return draws
    for half in () if halves is None else (halves, ~halves):
        draws[half] = _shared_out(keys[half], purpose, as_a_set)
    ranks = np.argsort(np.argsort(draws, kind="stable"), kind="stable")
    return np.asarray((ranks + uniform(keys, purpose ^ label("within"))) / len(keys))
