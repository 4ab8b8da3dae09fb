"""Gives a new item its place among a species' choices, and gives a garment a dye."""

from __future__ import annotations

from dataclasses import replace

from ....genetics.genes import Gene, GeneSet, Option
from ...bindings import PartBinding, TintBinding
from ...cast.limits import BARE
from ...develop.growth import GREYING
from ...mapping.colours import shown_colour
from ...mapping.palettes import item_dye
from ...mesh.parts import ADDED, Part
from ...mesh.surface import Nearest
from ...parents.sex import SourceReading
from ...species import Species
from ...template import Template
from ...words import identifier, words
from ..roles import part_role
from .genes import NONE, binding_for, item_of
from .items import bare_parts

_GENE_NAMES = {"hair": "hair_style"}
_HAIR = "hair_colour"


def with_option(
    species: Species, template: Template, item: str, option: Option
) -> tuple[Species, PartBinding]:
    """Return the species with an option for an item of the template, and the binding that puts it on."""
    gene = _gene_for(species, template, template.parts[item])
    name = identifier(
        words(item.removesuffix(ADDED)) or ["item"], [NONE, *(one.name for one in gene.options)]
    )
    gene = replace(gene, options=(*gene.options, replace(option, name=name)))
    binding = binding_for(item, gene.name, name, template)
    return _with_gene(replace(species, bindings=(*species.bindings, binding)), gene), binding


def _gene_for(species: Species, template: Template, part: Part) -> Gene:
    """Return the gene of the items that are worn in this one's place, or a new one. A prop's is its bone."""

    def place(one: Part) -> object:
        return part_role(one) or int(one.joints[0, 0])

    (kind,), name = part.hints, _GENE_NAMES.get(part.hints[0], part.hints[0])
    for binding in species.bound(PartBinding):
        other, gene = template.parts.get(item_of(binding)), species.genes[binding.gene]
        if gene.kind == "choice" and (place(other) == place(part) if other else gene.name == name):
            return gene
    bone = words(template.skeleton.names[int(part.joints[0, 0])]) if kind == "prop" else ()
    name = identifier([name, *bone], species.defaults)
    return Gene(name, name, "choice", options=(Option(NONE),), inherited=False)


def age_limit(template: Template, item: str, nearest: Nearest) -> str:
    """Return BARE if an item is an outfit that leaves much skin bare on any body, or else ""."""
    for body in template.each_body:
        for part in (
            one for one in body.added.values() if one.original == item and part_role(one) == "outfit"
        ):
            shoes = [one for one in body.visible_parts if part_role(one) == "shoes"]
            worn = dict.fromkeys([*bare_parts(body, body.visible_parts, nearest), *shoes, part])
            if SourceReading(body).bares_much(list(worn)):
                return BARE
    return ""


def with_dye(species: Species, template: Template, material: str) -> tuple[Species, str]:
    """Return the species with a gene that dyes a whole material, and the gene's name."""
    name = identifier([*words(material.removesuffix(ADDED)), "colour"], species.defaults)
    made = shown_colour(template, material)
    bindings = (*species.bindings, TintBinding(name, material, made))
    return _with_gene(replace(species, bindings=bindings), item_dye(name, made)), name


def with_hair_colour(species: Species, template: Template, material: str) -> Species | None:
    """Return the species in which a material takes the wearer's hair colour, or None if it has none."""
    if _HAIR not in species.genes or species.genes[_HAIR].kind != "colour":
        return None
    tint = TintBinding(_HAIR, material, shown_colour(template, material), contrast=0.6, greying=GREYING)
    return replace(species, bindings=(*species.bindings, tint))


def main_material(part: Part) -> str:
    return max(part.materials, key=lambda name: float(part.triangle_areas[part.triangles_with(name)].sum()))


def _with_gene(species: Species, gene: Gene) -> Species:
    genes = ({one.name: one for one in species.genes} | {gene.name: gene}).values()
    ordered = sorted(genes, key=lambda one: one.chromosome != "appearance")
    return replace(species, genes=GeneSet(ordered, species.name))
