"""Joins bodies, each mapped alone, into one template and one species."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

from ...genetics.genes import BODY, Gene, GeneSet, Option, body_gene
from ..bindings import AGE, SEX, Binding, BoneBinding, KeyBinding, PartBinding, along
from ..species import Species
from ..template import Template
from ..words import identifier, words


def joined_template(bodies: Sequence[Template]) -> Template:
    """Return the template that holds these bodies. They are on the first one's bones, and share no names."""
    lead, deforms = bodies[0], bodies[0].skeleton.deforms
    for body in bodies:
        deforms = deforms | body.skeleton.deforms
    return replace(
        lead,
        skeleton=replace(lead.skeleton, deforms=deforms),
        parts={name: part for body in bodies for name, part in body.parts.items()},
        materials={name: material for body in bodies for name, material in body.materials.items()},
        notes=tuple(note for body in bodies for note in body.notes),
        sex="",
        face=None,
        bodies={body.name: body for body in bodies},
    )


def joined_species(
    old: Species, bodies: Mapping[str, tuple[Template, Species]], options: list[Option]
) -> Species:
    """Return the species in which genes of one name are shared, and a gene with `options` picks the body.

    It keeps the name of the `old` species, and its genes for what no body shows.
    """
    genes: dict[str, Gene] = {BODY: body_gene(options)}
    users: dict[Binding, list[str]] = {}
    for body, (_, species) in bodies.items():
        for gene in species.genes:
            known = genes.setdefault(gene.name, gene)
            # A green witch has only shades of her own skin, which would not do for the others.
            if gene.palette and known.palette and gene.spread > known.spread:
                genes[gene.name] = gene
        for binding in dict.fromkeys(species.bindings):
            users.setdefault(binding, []).append(body)

    def shared(binding: Binding) -> Binding:
        if not isinstance(binding, KeyBinding | BoneBinding):
            return binding
        keys = binding.keys if isinstance(binding, KeyBinding) else None
        reached = [body for body, (own, _) in bodies.items() if keys is None or own.keys.keys() & set(keys)]
        return binding if reached == users[binding] else replace(binding, bodies=tuple(users[binding]))

    genes |= {gene.name: gene for gene in old.genes if gene.chromosome != "appearance"}
    ordered = sorted(genes.values(), key=lambda gene: gene.chromosome != "appearance")
    unworn = tuple(part for _, species in bodies.values() for part in species.unworn)
    return Species(GeneSet(ordered, old.name), tuple(map(shared, users)), unworn)


def as_made_at(species: Species, values: Mapping[str, float], sex: float, age: float) -> Species:
    """Return a body's species, changed so that it is as the artist made it at these values, sex and age.

    `values` are the parent's measurements, and `sex` runs from -1 to 1.
    """

    def centred(binding: Binding) -> Binding:
        if not isinstance(binding, KeyBinding | BoneBinding):
            return binding
        if binding.gene in (SEX, AGE):
            own = along(binding.curve, sex if binding.gene == SEX else age)
            scales = isinstance(binding, BoneBinding)
            curve = tuple((x, round(y / own if scales else y - own, 6)) for x, y in binding.curve)
        else:
            curve = tuple((round(x + values.get(binding.gene, 0.0), 6), y) for x, y in binding.curve)
        return replace(binding, curve=curve)

    return replace(species, bindings=tuple(map(centred, species.bindings)))


def with_own_wardrobe(species: Species, body: str) -> Species:
    """Name a body's wardrobe genes after it, since no other body has their options."""
    names = {b.gene: identifier((*words(body), b.gene)) for b in species.bound(PartBinding)}
    genes = [
        replace(g, name=names[g.name], feature=names[g.name]) if g.name in names else g for g in species.genes
    ]
    bindings = tuple(replace(b, gene=names.get(b.gene, b.gene)) for b in species.bindings)
    return replace(species, genes=GeneSet(genes, species.name), bindings=bindings)
