"""Automatic mapping: the genes that a character offers, with no work by the artist."""

from __future__ import annotations

from ...diagnostics import Diagnostic
from ...genetics.genes import GeneSet, temperament_genes
from ..mesh.surface import Nearest
from ..species import Species
from ..template import Template
from .bones import map_bones
from .colours import map_colours
from .draft import Derived, Draft
from .keys import map_keys
from .wardrobe import map_wardrobe


def map_species(
    template: Template, nearest: Nearest, derived: Derived | None = None
) -> tuple[Species, tuple[Diagnostic, ...]]:
    """The species, and notes on what was left out of it and why. `derived` holds what parents gave."""
    draft = Draft(template)
    if derived:
        draft.inherited_keys, draft.parents = derived.keys, derived.parents
        draft.bindings.extend(derived.bindings)
    map_keys(draft)
    map_bones(draft)
    draft.genes |= {gene.name: gene for gene in derived.genes} if derived else {}
    map_wardrobe(draft, nearest)
    map_colours(draft)
    unseen = [gene for gene in temperament_genes() if gene.name not in draft.genes]
    genes = GeneSet([*draft.genes.values(), *unseen], template.name)
    return Species(genes, tuple(draft.bindings), tuple(draft.unworn)), tuple(draft.notes)
