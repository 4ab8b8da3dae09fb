"""Mutation, which gives a child values that neither parent carries."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats, Ints
from .. import palettes
from ..breeding.draws import Cohort, option_weights
from ..genes import Gene, GeneSet
from ..keyed_random import labels, pick, uniform
from ..layout import GenomeLayout
from ..settings import Mutation

_ONE_LOCUS = 0.25
"""A blended colour is the sum of several genes, so a step in one of them moves it only this much."""


def mutation_levels(genes: GeneSet, mutation: Mutation) -> Floats:
    """(genes,): the chance that each mutates. The narrowest level counts, and a lock overrides all."""
    levels = {gene.name: mutation.level for gene in genes}
    named = [(genes.named(name), level) for name, level in mutation.levels.items()]
    named.sort(key=lambda entry: -len(entry[0]))
    for members, level in named + [(genes.named(name), 0.0) for name in mutation.locked]:
        levels.update((gene.name, level) for gene in members)
    return np.array([levels[gene.name] * gene.inherited for gene in genes], np.float64)


def mutated(
    layout: GenomeLayout, mutation: Mutation, levels: Floats, cohort: Cohort, values: Ints, parents: Ints
) -> Ints:
    """Mutate the shown `values` (children, columns), each gene at its level (children, genes).

    `parents` is the values that the parents show, (parents, children, columns).
    """
    values = values.copy()
    children, genes = np.nonzero(uniform(cohort.keys[:, None], labels("mutate", layout.names)) < levels)
    draws = uniform(cohort.keys[children], labels("mutation", layout.names)[genes])
    real = layout.real[layout.first[genes]]

    rows, columns = children[real], layout.first[genes[real]]
    old, low, high = values[rows, columns], layout.low[columns], layout.high[columns]
    if mutation.kind == "step":
        stepped = old + (2 * draws[real] - 1) * (mutation.step * (high - low))
        # A parent may lie outside the range, and its child then does not jump back in.
        low, high = np.minimum(low, old), np.maximum(high, old)
        new = palettes.reflected(stepped, low.astype(np.float64), high.astype(np.float64))
    elif mutation.kind == "random":
        new = low + draws[real] * (high - low)
    else:
        margin = layout.step[columns]
        between = parents[:, rows, columns]
        new = _outside(draws[real], low, high, between.min(0) - margin, between.max(0) + margin, old)
    values[rows, columns] = np.clip(layout.rounded(new, columns), low, high)

    for number in np.unique(genes[~real]).tolist():
        gene, chosen = layout.genes[number], genes == number
        rows, where = children[chosen], layout.columns[gene.name]
        old, theirs = values[rows, where], parents[:, rows, where]
        if gene.kind == "colour":
            scale = layout.scale[where]
            colours = _mutated_colours(gene, mutation, draws[chosen], old / scale, theirs / scale)
            values[rows, where] = layout.rounded(colours * scale, where)
        else:
            avoided = {"step": old[None], "random": theirs[:0], "outside": theirs}[mutation.kind]
            values[rows, where.start] = _other_options(
                gene, cohort.only(rows), draws[chosen], old[:, 0], avoided
            )
    return values


def random_values(layout: GenomeLayout, draws: Floats) -> Ints:
    """Turn uniform (individuals, genes) draws into (individuals, columns) values anywhere in range."""
    by_column, span = draws[:, layout.gene_of], layout.high - layout.low
    drawn = np.clip(layout.rounded(layout.low + by_column * span), layout.low, layout.high)
    values = np.where(layout.discrete, by_column * (span + 1), drawn).astype(np.int32)
    for number, gene in enumerate(layout.genes):
        if gene.kind == "colour":
            where = layout.columns[gene.name]
            colours = palettes.colour_at(gene, draws[:, number])
            values[:, where] = layout.rounded(colours * layout.scale[where], where)
    return values


def _outside(
    draws: Floats, low: Ints | int, high: Ints | int, start: Floats, end: Floats, otherwise: Floats | Ints
) -> Floats:
    """Spread draws over low to high, leaving out start to end. If nothing is left, give `otherwise`."""
    below, above = np.clip(start, low, high) - low, high - np.clip(end, low, high)
    along = draws * (below + above)
    drawn = np.where(along < below, low + along, high - (along - below))
    return np.where(below + above > 0, drawn, otherwise)


def _mutated_colours(gene: Gene, mutation: Mutation, draws: Floats, old: Floats, parents: Floats) -> Floats:
    if mutation.kind == "step":
        step = mutation.step * (_ONE_LOCUS if gene.blends else 1)
        return palettes.moved(gene, old, (2 * draws - 1) * step)
    if mutation.kind == "outside":
        between = palettes.position_of(gene, parents)
        draws = _outside(draws, 0, 1, between.min(0), between.max(0), palettes.position_of(gene, old))
    return palettes.colour_at(gene, draws)


def _other_options(gene: Gene, cohort: Cohort, draws: Floats, old: Ints, avoided: Ints) -> Ints:
    """Draw options, or truth values, other than those in `avoided` (any number, children, 1)."""
    weights = option_weights(gene, cohort) if gene.kind == "choice" else np.ones((len(old), 2))
    weights = weights * (avoided != np.arange(weights.shape[1])).all(axis=0)
    return np.where(weights.any(axis=1), pick(weights, draws), old)
