"""Lays a new automatic mapping under the artist's edits to genes and bindings."""

from __future__ import annotations

import zlib
from collections.abc import Mapping
from dataclasses import replace
from typing import TypeAlias

from ...diagnostics import GeneticError
from ...genetics.genes import Gene, GeneSet
from ..bindings import AGE, SEX, Binding, KeyBinding
from ..parents.extension import with_known_options
from ..species import Species, check_species
from ..template import Template

Fingerprints: TypeAlias = Mapping[str, int]
"""A checksum of each gene, and another of its bindings. One that differs from mapping's shows an edit."""


def fingerprints(species: Species) -> dict[str, int]:
    found: dict[str, object] = {f"gene {gene.name}": _described(gene) for gene in species.genes}
    for name, bindings in _by_gene(species).items():
        found[f"bindings {name}"] = sorted(map(repr, bindings))
    return {label: zlib.crc32(repr(value).encode(errors="replace")) for label, value in found.items()}


def _described(gene: Gene) -> object:
    """Add the settings that a gene's repr leaves out, which keeps stored checksums valid, if it has any."""
    shares = [option.share for option in gene.options]
    return (gene, shares, gene.stepped) if gene.stepped or set(shares) - {None} else gene


def edits(species: Species, mapped: Fingerprints) -> set[str]:
    """Return the labels of what was changed, added or removed since the species had these fingerprints."""
    now = fingerprints(species)
    return {label for label in now.keys() | mapped.keys() if now.get(label) != mapped.get(label)}


def with_edits(new: Species, old: Species, edited: set[str], template: Template) -> Species:
    """Return the new species with what is `edited` in the old one, as far as the template still allows."""
    genes = {gene.name: gene for gene in new.genes if f"gene {gene.name}" not in edited}
    for gene in old.genes:
        rebound = f"bindings {gene.name}" in edited
        if f"gene {gene.name}" in edited or rebound:
            remapped = not rebound and gene.name in new.genes and new.genes[gene.name].kind == gene.kind
            options = with_known_options(new.genes[gene.name], gene).options if remapped else gene.options
            genes[gene.name] = replace(gene, options=options)
    own = [binding for binding in old.bindings if f"bindings {binding.gene}" in edited]
    # A key that the artist has bound does not get a second gene.
    taken = {key for binding in own if isinstance(binding, KeyBinding) for key in binding.keys}
    for binding in new.bound(KeyBinding):
        if binding.gene not in old.genes and taken & set(binding.keys):
            genes.pop(binding.gene, None)
    found = [binding for binding in new.bindings if f"bindings {binding.gene}" not in edited]
    order = dict.fromkeys(gene.name for gene in (*old.genes, *new.genes) if gene.name in genes)
    kept = GeneSet(
        sorted(map(genes.__getitem__, order), key=lambda g: g.chromosome != "appearance"), old.name
    )
    return Species(kept, tuple(b for b in (*found, *own) if _holds(b, kept, template)), new.unworn)


def _by_gene(species: Species) -> dict[str, list[Binding]]:
    bindings: dict[str, list[Binding]] = {name: [] for name in (SEX, AGE, *species.defaults)}
    for binding in species.bindings:
        bindings[binding.gene].append(binding)
    return bindings


def _holds(binding: Binding, genes: GeneSet, template: Template) -> bool:
    try:
        check_species(Species(genes, (binding,)), template)
    except GeneticError:
        return False
    return True
