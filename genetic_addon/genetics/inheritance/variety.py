"""What founders pass on: their looks, as far from their mean as the Variety setting says."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math3d.arrays import Ints
from ..breeding.draws import Cohort, draw_values
from ..columns import Columns
from ..population import Population

_CARRIED = 0.55
"""How much of a people's variation in the face a founder carries unseen, as a share of the genes' spread."""


class FounderAlleles:
    """Gives parents' alleles as their children get them. Only those of founders differ from the stored."""

    def __init__(self, population: Population, variety: float) -> None:
        self._layout = layout = population.layout
        self._variety = variety
        looks = np.array([gene.chromosome == "appearance" and gene.inherited for gene in layout.genes], bool)
        # A colour that is pushed away from the mean is no longer a natural one.
        self._scaled = looks[layout.gene_of] & (layout.real if variety > 1 else ~layout.discrete)
        rows = np.array(population.founders or range(len(population)), np.intp)
        shown, groups = population.columns.shown(layout, rows), population.columns.groups[rows]
        self._centres = {group: _mean(shown[groups == group]) for group in dict.fromkeys(groups.tolist())}
        self._centre = _mean(shown)
        same = (self._scaled & (shown == shown[:1]).all(axis=0))[layout.first]
        # Generated face genes, which alone have factors, are 0 in every registered parent. Without what the
        # parents carry, brothers and sisters who drew the same features would be twins.
        faces = {gene.feature for gene in layout.genes if gene.factors}
        shares = [_CARRIED * variety if gene.feature in faces else variety - 1 for gene in layout.genes]
        self._shares = np.array(shares)[layout.gene_of]
        self._unvaried = [
            replace(gene, default=0.0, range=(-half, half))
            for gene, alike, share in zip(layout.genes, same, shares, strict=True)
            if alike and share > 0 and gene.kind == "real" and not gene.exclusive
            for half in [(gene.range[1] - gene.range[0]) / 2]
        ]

    def of(self, columns: Columns, parents: Ints, cohort: Cohort) -> tuple[Ints, Ints]:
        """The active and passive (parents, children, columns) alleles of the (parents, children) rows."""
        layout, active, passive = self._layout, columns.active[parents], columns.passive[parents]
        founders = (columns.generations[parents] == 0)[..., None]
        if (self._variety == 1 and not self._unvaried) or not founders.any():
            return active, passive
        groups = columns.groups[parents].tolist()
        centres = np.array([[self._centres.get(group, self._centre) for group in row] for row in groups])
        # Where the founders are all alike, there is nothing to exaggerate, so a difference is drawn.
        drawn = draw_values(layout, cohort, self._unvaried, np.zeros(layout.width, np.int32))

        def scaled(alleles: Ints) -> Ints:
            moved = np.rint(centres + (alleles - centres) * self._variety + drawn * self._shares)
            within = np.clip(moved, np.minimum(layout.low, alleles), np.maximum(layout.high, alleles))
            return np.where(founders & self._scaled, within, alleles).astype(np.int32)

        return scaled(active), scaled(passive)


def _mean(values: Ints) -> Ints:
    return np.asarray(values.sum(axis=0, dtype=np.int64) // max(len(values), 1))
