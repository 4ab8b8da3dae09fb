"""A choice is a place on a body with the sets of parts that can be worn there. Each becomes a gene."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

from ...genetics.genes import Gene, GeneSet, Option
from ..bindings import Binding, PartBinding
from ..species import Species
from ..words import identifier, words

BORROWED = " worn by "
"""It stands between a part's name and a body's in the name of that body's copy."""


@dataclass(frozen=True)
class PartSet:
    """Parts that are worn together, and who may wear them. One without parts leaves its place bare."""

    option: Option
    parts: tuple[str, ...] = ()

    @property
    def titles(self) -> list[str]:
        """Its parts, with a borrowed copy called as its original is."""
        return sorted(name.partition(BORROWED)[0] for name in self.parts)


@dataclass(frozen=True)
class Choice:
    place: str
    sets: tuple[PartSet, ...]
    """The first is the body's own."""


def set_of(parent: str, parts: Sequence[str]) -> PartSet:
    """Return a set that is named after the parent it comes from."""
    return PartSet(Option(identifier(words(parent) or ["own"])), tuple(parts))


def with_choices(species: Species, choices: Sequence[Choice], prefix: str = "") -> Species:
    """Return the species with a gene for each choice, whose parts no other gene then puts on.

    A part keeps its masks, and the limits on who wears it.
    """
    taken = {part for choice in choices for one in choice.sets for part in one.parts}
    old = [binding for binding in species.bound(PartBinding) if taken & set(binding.parts)]
    rest: dict[Binding, Binding] = {
        b: replace(b, parts=tuple(p for p in b.parts if p not in taken), masks=()) for b in old
    }
    bindings = [rest.get(binding, binding) for binding in species.bindings]
    gone = {b.gene for b in old} - {b.gene for b in bindings if isinstance(b, PartBinding) and b.parts}
    bindings = [binding for binding in bindings if binding.gene not in gone]
    genes = {gene.name: gene for gene in species.genes if gene.name not in gone}
    for choice in choices:
        name, options = identifier([*words(prefix), choice.place], genes), []
        for one in choice.sets:
            before = [binding for binding in old if set(binding.parts) & set(one.parts)]
            masks = tuple(dict.fromkeys(mask for binding in before for mask in binding.masks))
            limits = [o for b in before for o in species.genes[b.gene].options if o.name == b.option]
            options.append(_limited(one.option, limits))
            bindings.append(PartBinding(name, one.parts, one.option.name, masks))
        genes[name] = Gene(
            name, name, "choice", default=options[0].name, options=(*options,), inherited=False
        )
    ordered = sorted(genes.values(), key=lambda gene: gene.chromosome != "appearance")
    return replace(species, genes=GeneSet(ordered, species.name), bindings=tuple(bindings))


def with_further_sets(species: Species, choice: Choice, prefix: str = "") -> Species:
    """Add a choice's other sets to the gene that puts on its first, which is made if there is none."""
    own, *others = choice.sets
    name = next((b.gene for b in species.bound(PartBinding) if set(b.parts) & set(own.parts)), "")
    if not name:
        return with_choices(species, [choice], prefix)
    gene = species.genes[name]
    if gene.kind != "choice":
        return species
    bound = {binding.option for binding in species.bound(PartBinding) if binding.gene == name}
    known = {option.name for option in gene.options}
    new = [one for one in others if one.option.name not in bound]
    gene = replace(gene, options=(*gene.options, *(o.option for o in new if o.option.name not in known)))
    return replace(
        species,
        genes=GeneSet([gene if one.name == name else one for one in species.genes], species.name),
        bindings=(*species.bindings, *(PartBinding(name, one.parts, one.option.name) for one in new)),
    )


def _limited(option: Option, limits: Sequence[Option]) -> Option:
    if same := [limit for limit in limits if limit.name == option.name]:
        return same[0]
    return replace(
        option,
        sexes=next((limit.sexes for limit in (option, *limits) if limit.sexes), ()),
        adults_only=next((limit.adults_only for limit in (option, *limits) if limit.adults_only), ""),
    )
