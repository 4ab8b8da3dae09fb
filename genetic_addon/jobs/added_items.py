"""Lays the artist's added items over a species whose template or genes were made anew."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..body.parents.adoption import SpeciesWithParents, Tools
from ..body.species import Species
from ..body.wardrobe.added.fitting import with_items, without_items
from ..body.wardrobe.added.genes import wearing_as_before, with_item_genes, without_item_genes
from ..body.wardrobe.added.items import Item
from ..genetics import Population


def undressed(state: SpeciesWithParents) -> SpeciesWithParents:
    return replace(state, template=without_items(state.template), species=without_item_genes(state.species))


def dressed(
    state: SpeciesWithParents, items: Sequence[Item], old: Species, people: Population, tools: Tools
) -> SpeciesWithParents:
    """Return an `undressed` species with the items, set as in the `old` one and worn as by its `people`."""
    if not items:
        return state
    template = with_items(state.template, items, tools.nearest, tools.rays)
    species = with_item_genes(state.species, old, template)
    population = wearing_as_before(state.population, species, people)
    return replace(state, template=template, species=species, population=population)
