"""Extends a species and its population when a parent adds parts, materials or keys."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import assert_never, cast

from ...genetics import Gene, GeneSet, Population, with_genes
from ...genetics.genes import BODY, Value
from ..bindings import (
    AGE,
    SEX,
    Binding,
    BoneBinding,
    InputBinding,
    KeyBinding,
    MixBinding,
    PartBinding,
    TintBinding,
)
from ..species import Species
from ..template import Template
from .genes import is_likeness


def extended(old: Species, mapped: Species, before: Template, after: Template, afresh: bool) -> Species:
    """Return the artist's species, with what mapping finds in the parts, materials and keys that are new.

    `afresh` is for a template that has just become its parents' mean, so that its own keys are gone.
    """
    lost = {b.gene for b in old.bound(KeyBinding) if not set(b.keys) <= after.keys.keys()} - {SEX, AGE}
    if afresh:  # With a wardrobe to give variety, the first parent's clothes keep their colours.
        dyes = {gene.name for gene in old.genes if gene.kind == "colour" and not gene.inherited}
        # Nor does a limit on who may wear the first parent's outfit hold for the whole wardrobe.
        lost |= {name for name in (*dyes, BODY) if name not in mapped.genes}

    # Colour regions are found anew on the combined template, where a first parent's may be gone.
    tints = old.bound(TintBinding)
    moved = {b.gene for b in tints if b.region and (afresh or not _has_place(after, b))} - {SEX, AGE}
    lost |= {name for name in moved if name not in mapped.genes}

    def is_new(binding: Binding) -> bool:
        match binding:
            case KeyBinding():
                likeness = binding.gene in mapped.genes and is_likeness(mapped.genes[binding.gene])
                return likeness or not set(binding.keys) <= before.keys.keys()
            case TintBinding():
                return not _has_place(before, binding)
            case MixBinding() | PartBinding():
                return True
            case BoneBinding() | InputBinding():
                return False
            case _:
                assert_never(binding)

    worn = {b.gene for b in mapped.bound(PartBinding)}
    # A newcomer may tie parts into a set, whose gene then replaces those that chose them.
    chosen = {name for binding in mapped.bound(PartBinding) for name in binding.parts}
    tied = {b.gene for b in old.bound(PartBinding) if chosen & set(b.parts)} - worn
    lost |= tied & {"top", "bottom", "shoes", "outfit", "bottom_and_shoes", "accessory"}
    redone = lost | moved | worn | ({SEX, AGE} if afresh else set())
    kept = [binding for binding in old.bindings if binding.gene not in redone]
    kept = [b for b in kept if not isinstance(b, TintBinding) or _has_place(after, b)]
    genes = {gene.name: gene for gene in old.genes if gene.name not in lost}
    added = [
        binding
        for binding in mapped.bindings
        if binding not in kept
        and (is_new(binding) or binding.gene in redone or (afresh and binding.gene not in genes))
    ]
    for name in dict.fromkeys(binding.gene for binding in added if binding.gene not in (SEX, AGE)):
        if name not in genes or name in worn:
            genes[name] = with_known_options(mapped.genes[name], genes.get(name))
    order = sorted(genes.values(), key=lambda gene: gene.chromosome != "appearance")
    unworn = tuple(dict.fromkeys((*old.unworn, *mapped.unworn)))
    return Species(GeneSet(order, old.name), (*kept, *added), unworn)


def _has_place(template: Template, tint: TintBinding) -> bool:
    material = template.materials.get(tint.material)
    return material is not None and tint.region in ("", *material.regions)


def with_known_options(gene: Gene, old: Gene | None) -> Gene:
    """Return a gene with the artist's settings for those of its options that the old one had."""
    known = {option.name: option for option in old.options} if old else {}
    return replace(gene, options=tuple(known.get(option.name, option) for option in gene.options))


def conformed(population: Population, genes: GeneSet, shown: Mapping[str, Value]) -> Population:
    """Fit the population to new genes, which change nobody's looks, and set the values in `shown`."""
    if not len(population):
        return Population.of(genes)
    population = population.conformed(genes, neutral=True)
    if not shown:
        return population
    return Population.of(genes, (with_genes(person, genes, shown) for person in population))


def widened(species: Species, parents: Sequence[Mapping[str, Value]]) -> Species:
    """Widen the genes' ranges to hold every parent, and drop any exclusion that one of them breaks."""
    broken = set()
    for values in parents:
        for label in {gene.exclusive for gene in species.genes} - {""}:
            total = sum(cast(float, values.get(g.name, 0.0)) for g in species.genes if g.exclusive == label)
            broken |= {label} if total > 1 + 1e-5 else set()
    genes = []
    for gene in species.genes:
        own = [value for values in parents if isinstance(value := values.get(gene.name), float)]
        if gene.kind == "real" and own and not gene.range[0] <= min(own) <= max(own) <= gene.range[1]:
            low = min(gene.range[0], math.floor(min(own) * 1000) / 1000)
            high = max(gene.range[1], math.ceil(max(own) * 1000) / 1000)
            spread = round(gene.spread * (gene.range[1] - gene.range[0]) / (high - low), 4)
            gene = replace(gene, range=(low, high), spread=spread)
        genes.append(replace(gene, exclusive="") if gene.exclusive in broken else gene)
    return replace(species, genes=GeneSet(genes, species.name))
