"""Drafts a species from a template: genes from its keys, then its bones, its wardrobe and its colours."""

from __future__ import annotations

from ...diagnostics import Diagnostic
from ...genetics.genes import GeneSet, temperament_genes
from ..mesh.surface import Nearest
from ..species import Species
from ..template import Template
from .bones import map_bones
from .coats import map_coats
from .colours import map_colours
from .draft import NO_PARENTS, Derived, Draft
from .face import map_face
from .figure import map_figure
from .keys import map_keys
from .wardrobe import map_wardrobe


def map_species(
    template: Template, nearest: Nearest, derived: Derived = NO_PARENTS
) -> tuple[Species, tuple[Diagnostic, ...]]:
    """Return the species, and notes on what was left out and why. `derived` has the genes from parents."""
    draft = Draft(template, bindings=list(derived.bindings))
    map_keys(draft, derived.keys)
    map_bones(draft)
    map_face(draft)
    map_figure(draft)
    draft.genes |= {gene.name: gene for gene in derived.genes}
    map_wardrobe(draft, derived.parents, nearest)
    map_colours(draft)
    map_coats(draft)
    unseen = [gene for gene in temperament_genes() if gene.name not in draft.genes]
    genes = GeneSet([*draft.genes.values(), *unseen], template.name)
    return Species(genes, tuple(draft.bindings), tuple(draft.unworn)), tuple(draft.notes)
