"""Gives a species of several parents the genes that mix their parts."""

from __future__ import annotations

from collections.abc import Collection, Mapping, Sequence
from dataclasses import replace

from ...genetics.genes import GeneSet
from ..bindings import PartBinding
from ..cast.limits import BARE, bodies_of
from ..mesh.surface import Rays
from ..parents.extension import with_known_options
from ..species import Species
from ..template import Template
from .accessories import optional_accessories
from .choices import BORROWED, Choice, with_choices, with_further_sets
from .lending import Loans
from .sets import with_parents_sets


def with_shared_wardrobe(species: Species, template: Template, parents: Sequence[str], rays: Rays) -> Species:
    """Return the species of parents who share a mesh, with their sets and with accessories optional."""
    return with_accessories(with_parents_sets(species, template, parents, rays), template, rays)


def with_accessories(species: Species, template: Template, rays: Rays) -> Species:
    for choice in optional_accessories(template, rays):
        species = with_further_sets(species, choice)
    return species


def with_borrowed_sets(
    species: Species, template: Template, loans: Mapping[str, Loans], old: Species
) -> Species:
    """Return a species of several bodies in which each can wear what it has borrowed.

    The sets that the `old` species had keep the artist's settings.
    """
    bare = {body.name for body in bodies_of(species) if body.adults_only == BARE}

    def covering(choice: Choice) -> Choice:
        """Keep from children what a lender wears who shows much skin."""
        sets = [
            replace(one, option=replace(one.option, adults_only=BARE))
            if any(template.parts[name].owner in bare for name in one.parts)
            else one
            for one in choice.sets
        ]
        return replace(choice, sets=tuple(sets))

    for body, own in loans.items():
        if own.outfits:
            species = with_choices(species, [covering(choice) for choice in own.outfits], body)
        if own.hair:
            species = with_further_sets(species, own.hair, body)
    chosen = {binding.gene for binding in species.bound(PartBinding) if binding.gene in old.genes}
    genes = [with_known_options(g, old.genes[g.name]) if g.name in chosen else g for g in species.genes]
    return replace(species, genes=GeneSet(genes, species.name))


def without_borrowed_sets(species: Species, kept: Collection[str] = ()) -> Species:
    """Return the species without the options that put on any borrowed part but those that are `kept`.

    A gene that is left with nothing to put on goes too.
    """
    bindings = species.bound(PartBinding)
    gone = {(b.gene, b.option) for b in bindings for p in b.parts if BORROWED in p and p not in kept}
    if not gone:
        return species
    emptied = {gene for gene, _ in gone} - {
        b.gene for b in bindings if b.parts and (b.gene, b.option) not in gone
    }
    genes = [
        replace(gene, options=tuple(one for one in gene.options if (gene.name, one.name) not in gone))
        for gene in species.genes
        if gene.name not in emptied
    ]
    dropped = {b for b in bindings if b.gene in emptied or (b.gene, b.option) in gone}
    left = tuple(binding for binding in species.bindings if binding not in dropped)
    return replace(species, genes=GeneSet(genes, species.name), bindings=left)
