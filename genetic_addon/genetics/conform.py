"""Carrying genomes over when the artist adds, removes or changes genes."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..diagnostics import GeneticError
from .breeding.draws import allele_pairs, draw_values
from .columns import NOBODY, Columns
from .genes import Gene, GeneSet
from .keyed_random import Keys, label, labels, mix, uniform
from .layout import LARGEST_ALLELE, GenomeLayout, layout_of


def check_same_species(theirs: GeneSet, ours: GeneSet) -> None:
    """Refuse genomes that have too little in common with a species to be an older version of it."""
    looks = [gene.name for gene in theirs if gene.chromosome == "appearance"]
    shared = sum(name in ours for name in looks)
    renamed = bool(theirs.species and ours.species and theirs.species != ours.species)
    if 2 * shared < len(looks) or (renamed and shared < len(looks)):
        which = f" ('{theirs.species}' and '{ours.species}')" if renamed else ""
        raise GeneticError(
            f"These are two species{which}: only {shared} of the parents' {len(looks)} appearance genes "
            "exist in this one. Breed parents of one species."
        )


def conform(columns: Columns, old_genes: GeneSet, genes: GeneSet, seed: int, neutral: bool) -> Columns:
    old, new = layout_of(old_genes), layout_of(genes)
    keys = mix(labels("id", columns.ids), label("conform", seed))
    # Drawn for every gene that changed, to stand in for whatever cannot be carried over.
    changed = [gene for gene in genes if gene.name not in old_genes or gene != old_genes[gene.name]]
    if neutral:
        changed = [gene for gene in changed if gene.name in old_genes or not _has_neutral(gene)]
    drawn = draw_values(new, columns.cohort(slice(None), keys), changed, new.default)
    active, passive = allele_pairs(new, changed, drawn, keys)
    origins = np.full((len(columns), len(new.features)), NOBODY, np.int32)
    for number, feature in enumerate(new.features):
        if feature in old.features:
            origins[:, number] = columns.origins[:, old.features.index(feature)]
    result = replace(columns, active=active, passive=passive, origins=origins)
    added, fresh = [], {gene.name for gene in changed}
    for gene in genes:
        if gene.name in old_genes and old_genes[gene.name].kind == gene.kind:
            _carry_over(columns, old, result, new, gene)
        elif gene.inherited and gene.name in fresh and gene is not genes.body:
            added.append(gene)
    if added:
        _hand_down(result, new, added, keys)
    return result


def _has_neutral(gene: Gene) -> bool:
    """Whether the default leaves everyone looking as they did. An option may not suit their sex or age."""
    return gene.chromosome == "appearance" and gene.kind != "choice"


def _carry_over(source: Columns, old: GenomeLayout, target: Columns, new: GenomeLayout, gene: Gene) -> None:
    was, before, after = old.gene(gene.name), old.columns[gene.name], new.columns[gene.name]
    pair = np.array([source.active[:, before], source.passive[:, before]], np.int64)
    if gene.kind == "choice":
        index = {option.name: number for number, option in enumerate(gene.options)}
        pair = np.array([index.get(option.name, NOBODY) for option in was.options])[pair]
        pair = np.where(pair == NOBODY, target.active[:, after], pair)
    else:
        blended, blends = old.blends[before.start], new.blends[after.start]
        ratio = new.scale[after] / old.scale[before]
        pair = np.rint(np.clip(pair * ratio, 1 - LARGEST_ALLELE, LARGEST_ALLELE - 1)).astype(np.int64)
        if blended != blends:
            pair[:] = (pair[0] + pair[1]) >> 1 if blended else pair[0]
        if gene.kind == "real" and gene.range != was.range:
            low, high = new.low[after], new.high[after]
            mean = (pair[0] + pair[1]) >> 1
            pair = pair + (np.clip(mean, low, high) - mean) if blends else np.clip(pair, low, high)
    target.active[:, after], target.passive[:, after] = pair


def _hand_down(columns: Columns, layout: GenomeLayout, genes: list[Gene], keys: Keys) -> None:
    """Give children the new genes of their parents, from whoever gave them the rest of the feature."""
    mothers, fathers = columns.parents[:, 0], columns.parents[:, 1]
    fathers = np.where(fathers == NOBODY, mothers, fathers)
    done = mothers == NOBODY
    while not done.all():
        rows = np.flatnonzero(~done & done[mothers] & done[fathers])
        for gene in genes:
            where = layout.columns[gene.name]
            origin = columns.origins[rows, layout.features.index(gene.feature)]
            toss = uniform(keys[rows], label("lead", gene.feature)) < 0.5
            paternal = np.where(origin == NOBODY, toss, origin == fathers[rows])
            lead = np.where(paternal, fathers[rows], mothers[rows])
            other = np.where(paternal, mothers[rows], fathers[rows])
            for alleles, donors, role in ((columns.active, lead, "lead"), (columns.passive, other, "other")):
                draws = uniform(mix(keys[rows], label(role)), label("passive", gene.feature))
                hidden = draws[:, None] < (0.5 if gene.blends else 0.25)
                pair = columns.passive[donors, where], columns.active[donors, where]
                alleles[rows, where] = np.where(hidden, *pair)
            if gene.blends and gene.kind == "real":
                mean = (columns.active[rows, where] + columns.passive[rows, where]) >> 1
                excess = mean - np.clip(mean, layout.low[where], layout.high[where])
                columns.active[rows, where] -= excess
                columns.passive[rows, where] -= excess
        done[rows] = True
