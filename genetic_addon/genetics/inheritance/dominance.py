"""Decides which of a child's two alleles shows, where some values dominate others."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, Ints
from ...wording import suggestion
from ..layout import GenomeLayout
from ..palettes import from_code
from ..settings import Dominance

# Complete dominance, as odds that no draw overcomes and that can still cancel out.
_CERTAIN = 2.0**60


def odds_of_showing(
    layout: GenomeLayout, dominance: Iterable[Dominance], these: Ints, those: Ints, unit_of: Ints
) -> Floats:
    """(children, genes): how many times as likely `these` alleles are to show as `those`.

    Genes of one unit (a feature, where features stay whole) show together, and so share their odds.
    """
    odds = np.ones((len(these), len(layout.genes)))
    for entry in dominance:
        target = dominant_value(layout, entry)
        columns = layout.columns[entry.gene]
        misses = [alleles[:, columns].astype(np.int64) - target for alleles in (these, those)]
        if layout.discrete[columns.start]:
            misses = [np.sign(miss) for miss in misses]
        ours, theirs = ((miss * miss).sum(axis=1) for miss in misses)
        weight = min(entry.weight, _CERTAIN)
        factor = np.where(ours < theirs, weight, np.where(ours > theirs, 1 / weight, 1.0))
        odds[:, unit_of == unit_of[layout.gene_of[columns.start]]] *= factor[:, None]
    return odds


def dominant_value(layout: GenomeLayout, entry: Dominance) -> Ints:
    """The alleles, in its gene's columns, that an entry favours."""
    gene, value = layout.gene(entry.gene), entry.value
    if gene.blends or not gene.inherited:
        reason = "blends" if gene.inherited else "is not inherited"
        raise GeneticError(
            f"The gene '{gene.name}' {reason}, so no value can dominate. Remove its dominance."
        )
    if isinstance(value, str) and gene.kind == "real":
        ends = dict(zip(("low", "high", *gene.labels), gene.range * 2, strict=True))
        if value not in ends:
            raise GeneticError(f"The gene '{gene.name}' has no end '{value}'. {suggestion(value, ends)}")
        value = float(ends[value])
    elif isinstance(value, str) and gene.kind == "colour":
        colour = {"dark": (0.0, 0.0, 0.0), "light": (1.0, 1.0, 1.0)}.get(value) or from_code(value)
        if colour is None:
            raise GeneticError(
                f"'{value}' cannot dominate in '{gene.name}'. Give dark, light, or a code such as '#4a2a12'."
            )
        value = colour
    return layout.encode({gene.name: value}, layout.default)[layout.columns[gene.name]]
