"""Lists the sets of parts that a species' genes choose between, and changes them as the artist says."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...diagnostics import GeneticError
from ...genetics.genes import GeneSet
from ...wording import listing, suggestion
from ..bindings import PartBinding
from ..species import Species
from ..template import Template
from .choices import PartSet


def sets_of(species: Species) -> dict[str, list[PartSet]]:
    """Return the options of each choice gene that puts on parts."""
    parts: dict[tuple[str, str], tuple[str, ...]] = {}
    for binding in species.bound(PartBinding):
        key = binding.gene, binding.option
        parts[key] = (*parts.get(key, ()), *binding.parts)
    return {
        name: [PartSet(option, parts.get((name, option.name), ())) for option in species.genes[name].options]
        for name in dict.fromkeys(gene for gene, _ in parts)
        if species.genes[name].kind == "choice"
    }


def can_join(species: Species, first: str, second: str) -> bool:
    """Return whether two genes choose among the same parents' parts, for the same body."""
    ours, theirs = species.genes[first], species.genes[second]
    shared = {option.name for option in ours.options} & {option.name for option in theirs.options}
    return first != second and ours.default == theirs.default and len(shared - {"none"}) > 1


def joined(species: Species, first: str, second: str) -> Species:
    """Return the species in which the first gene also puts on the second one's parts from the same parent."""
    if not can_join(species, first, second):
        raise GeneticError(
            f"'{first}' and '{second}' choose among different parents' parts, so they cannot be joined. "
            "Bind the parts to one gene instead."
        )
    gene, other = species.genes[first], species.genes[second]
    theirs = {option.name for option in other.options}
    moved = [
        replace(binding, gene=first, option=option.name)
        for option in gene.options
        for binding in species.bound(PartBinding)
        if (binding.gene, binding.option) == (second, option.name if option.name in theirs else other.default)
    ]
    genes = GeneSet([one for one in species.genes if one.name != second], species.name)
    return replace(
        species, genes=genes, bindings=(*(b for b in species.bindings if b.gene != second), *moved)
    )


def switched(species: Species, gene: str, option: str, on: bool) -> Species:
    """Return the species in which a set is drawn, or is drawn no more. A parent keeps what it wears."""
    old = species.genes[gene]
    options = tuple(replace(one, weight=float(on)) if one.name == option else one for one in old.options)
    if not any(one.weight for one in options):
        raise GeneticError(f"'{gene}' needs something to draw. Switch another of its sets on first.")
    genes = [replace(old, options=options) if one.name == gene else one for one in species.genes]
    return replace(species, genes=GeneSet(genes, species.name))


def worn_together(species: Species, template: Template, parts: Sequence[str]) -> Species:
    """Return the species with these parts in one set, on every body that has them all."""
    places = [_places(species, template, part) for part in parts]
    bodies = [genes for body in template.each_body if all(genes := [own.get(body.name) for own in places])]
    if not bodies:
        raise GeneticError(f"No body wears {listing(parts)}, so they cannot be a set.")
    for genes in bodies:
        first, *others = dict.fromkeys(place[0] for place in genes if place)
        for second in others:
            species = joined(species, first, second)
    return species


def never_drawn(species: Species, template: Template, part: str) -> Species:
    """Return the species in which no set with this part is drawn, on any body."""
    for gene, option in _places(species, template, part).values():
        species = switched(species, gene, option, False)
    return species


def _places(species: Species, template: Template, name: str) -> dict[str, tuple[str, str]]:
    """Return, by body, the gene and the option that put on a part or its copy."""
    chosen = {part: (b.gene, b.option) for b in species.bound(PartBinding) for part in b.parts}
    parts = [
        (body, part) for body in template.each_body for part in body.parts.values() if part.name in chosen
    ]
    found = {body.name: chosen[part.name] for body, part in parts if name in (part.name, part.original)}
    if not found:
        known = [part.name for _, part in parts if not part.original]
        raise GeneticError(f"No gene chooses a part '{name}'. {suggestion(name, known)}")
    return found
