"""Changes whom a species' bodies may play, when the artist corrects a reading or adds parents."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

from ...diagnostics import GeneticError
from ...genetics.genes import BODY, SEXES, GeneSet, Option, Sex, body_gene
from ..species import Species

BEARD, FIGURE, BARE, ASKED = "a beard", "a grown figure", "much bare skin", "as asked"
"""The reasons for which a body or an outfit is for adults only."""


def bodies_of(species: Species) -> tuple[Option, ...]:
    """Return who may wear each body. A species without the gene has one body, for everyone."""
    return species.genes.body.options if species.genes.body else (Option(species.name or "body"),)


def corrected(
    body: Option,
    sexes: tuple[Sex, ...] | None = None,
    children: bool | None = None,
    clothed: bool | None = None,
) -> Option:
    """Return a body with the artist's corrections. None leaves a reading as it is."""
    reason = body.adults_only
    if clothed is not None:
        reason = BARE if not clothed else "" if reason == BARE else reason
    if children and reason == BARE:
        raise GeneticError(
            f"'{body.name}' shows much bare skin, so it gives no children. Add an outfit that covers it or, "
            "if its clothes were taken for skin, mark it as clothed."
        )
    if children is not None:
        reason = "" if children else reason or ASKED
    return replace(body, sexes=body.sexes if sexes is None else sexes, adults_only=reason)


def cast_of(body: Option) -> str:
    """Return whom a body plays, in words."""
    sex = body.sexes[0] if len(body.sexes) == 1 else ""
    adults = {"female": "women", "male": "men"}.get(sex, "adults")
    children = {"female": "women and girls", "male": "men and boys"}.get(sex, "both sexes")
    return (
        f"{adults} only, no children: {body.adults_only}" if body.adults_only else f"{children}, at every age"
    )


def with_bodies(species: Species, bodies: Iterable[Option]) -> Species:
    """Return the species with these limits on its bodies. One body for everyone needs no gene."""
    bodies, gene = tuple(bodies), species.genes.body
    if bodies == bodies_of(species):
        return species
    if BODY in species.genes and not gene:
        raise GeneticError(f"The gene '{BODY}' has the name that is kept for the body. Rename it.")
    genes = {one.name: one for one in species.genes}
    genes[BODY] = replace(gene, options=bodies) if gene else body_gene(bodies)
    if len(bodies) == 1 and bodies[0] == Option(bodies[0].name):
        del genes[BODY]
    return replace(species, genes=GeneSet(genes.values(), species.name))


def worn_by(species: Species, sexes: Iterable[str]) -> Species:
    """Return a species of one body, changed so that parents of these sexes can wear it."""
    first, *others = bodies_of(species)
    if others or set(sexes) <= set(first.sexes or SEXES):
        return species
    return with_bodies(species, [replace(first, sexes=())])
