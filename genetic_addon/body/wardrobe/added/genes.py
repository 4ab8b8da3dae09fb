"""The options and dyes of added items: takes them out of a species, and puts them back."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ....genetics import Population
from ....genetics.genes import Gene, GeneSet, Option
from ...bindings import Binding, PartBinding, TintBinding
from ...mesh.parts import ADDED, UNDER
from ...species import Species
from ...template import Template

NONE = "none"
"""The option of those who wear no item of a gene, and so keep what their body has there."""


def item_of(binding: Binding) -> str:
    """Return the name of the added item that a binding puts on, or ""."""
    parts = binding.parts if isinstance(binding, PartBinding) else ()
    return next((name.partition(ADDED)[0] + ADDED for name in parts if ADDED in name), "")


def binding_for(item: str, gene: str, option: str, template: Template) -> PartBinding:
    """Return the binding that puts on each body's copy of an item, and hides the skin under it."""
    parts = tuple(name for name, part in template.parts.items() if part.is_added and part.original == item)
    masked = any(f"{UNDER}{item}" in part.masks for part in template.parts.values())
    return PartBinding(gene, parts, option, (f"{UNDER}{item}",) * masked)


def _is_for_item(binding: Binding) -> bool:
    return bool(item_of(binding)) or (isinstance(binding, TintBinding) and ADDED in binding.material)


def without_item_genes(species: Species) -> Species:
    return without_bindings(species, [binding for binding in species.bindings if _is_for_item(binding)])


def without_bindings(species: Species, gone: Collection[Binding]) -> Species:
    """Return the species without these bindings, their options, and the genes that then drive nothing."""
    if not gone:
        return species
    bindings = tuple(binding for binding in species.bindings if binding not in gone)
    idle = {binding.gene for binding in gone} - {binding.gene for binding in bindings}
    options = {(b.gene, b.option) for b in gone if isinstance(b, PartBinding)}
    genes = []
    for gene in (gene for gene in species.genes if gene.name not in idle):
        left = tuple(option for option in gene.options if (gene.name, option.name) not in options)
        genes.append(gene if left == gene.options else _with_options(gene, left))
    return replace(species, genes=GeneSet(genes, species.name), bindings=bindings)


def with_item_genes(species: Species, old: Species, template: Template) -> Species:
    """Return a species that has no items with those of the `old` one, as far as the template has them."""
    genes, bindings = {gene.name: gene for gene in species.genes}, list(species.bindings)
    for binding in filter(_is_for_item, old.bindings):
        was = old.genes[binding.gene]
        if genes.get(was.name, was).kind != was.kind:
            continue
        if isinstance(binding, PartBinding) and item_of(binding) in template.parts:
            gene = genes.get(was.name) or replace(was, options=_bare_options(was, old))
            known = {option.name for option in gene.options}
            options = [*gene.options, *(o for o in was.options if o.name in {binding.option} - known)]
            order = [option.name for option in was.options]
            if {option.name for option in options} <= set(order):
                options.sort(key=lambda option: order.index(option.name))
            genes[was.name] = _with_options(gene, tuple(options))
            bindings.append(binding_for(item_of(binding), was.name, binding.option, template))
        elif isinstance(binding, TintBinding) and binding.material in template.materials:
            genes.setdefault(was.name, was)
            bindings.append(binding)
    if len(bindings) == len(species.bindings):
        return species
    names = [gene.name for gene in old.genes] if set(genes) == old.defaults.keys() else list(genes)
    ordered = sorted(map(genes.__getitem__, names), key=lambda gene: gene.chromosome != "appearance")
    return replace(species, genes=GeneSet(ordered, species.name), bindings=tuple(bindings))


def _bare_options(gene: Gene, species: Species) -> tuple[Option, ...]:
    bound = {binding.option for binding in species.bound(PartBinding) if binding.gene == gene.name}
    return tuple(option for option in gene.options if option.name not in bound) or (Option(NONE),)


def _with_options(gene: Gene, options: tuple[Option, ...]) -> Gene:
    names = [option.name for option in options]
    return replace(gene, options=options, default=gene.default if gene.default in names else 0.0)


def wearing_as_before(population: Population, species: Species, old: Population) -> Population:
    """Return the population with the species' genes, and all in the items and dyes that they had in `old`."""
    result = population.conformed(species.genes, neutral=True)
    if not (bindings := list(filter(_is_for_item, species.bindings))):
        return result
    layout, columns = result.layout, result.columns.with_room(result.layout, 0)
    rows = np.array([row for row, id in enumerate(columns.ids) if id in old], np.intp)
    before = np.array([old.row(id) for id in columns.ids[rows]], np.intp)
    for name in dict.fromkeys(binding.gene for binding in bindings):
        gene, where = species.genes[name], layout.columns[name]
        if name in population.genes and gene.inherited:  # A parent's hair colour may have been read anew.
            continue
        if name not in population.genes:
            columns.active[:, where] = columns.passive[:, where] = layout.default[where]
        if name not in old.genes or old.genes[name].kind != gene.kind:
            continue
        numbers = {option.name: number for number, option in enumerate(gene.options)}
        renumbered = np.array([numbers.get(option.name, -1) for option in old.genes[name].options])
        for now, then in ((columns.active, old.columns.active), (columns.passive, old.columns.passive)):
            values = then[before, old.layout.columns[name]]
            values = renumbered[values] if gene.kind == "choice" else values
            now[rows, where] = np.where(values < 0, now[rows, where], values)
    return Population(species.genes, columns)
