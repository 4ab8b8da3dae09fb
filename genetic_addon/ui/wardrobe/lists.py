"""Works out the rows of the Wardrobe's lists from a species, without reading its template."""

from __future__ import annotations

from typing import Any

from bpy.types import Text

from ...blender.discovery.characters import materials_of
from ...blender.storage import templates, wardrobe_store
from ...body.bindings import TintBinding
from ...body.mesh.parts import ADDED
from ...body.species import Species
from ...body.wardrobe.corrections import sets_of
from ...body.wardrobe.roles import material_role
from ..common.state import title


def item_rows(species_block: Text, species: Species) -> list[dict[str, Any]]:
    """Return a row for each option that puts something on."""
    copies = wardrobe_store.copies_in(species_block)
    kinds = {wardrobe_store.name_of(copy): wardrobe_store.kind_of(copy) for copy in copies}
    materials = {
        owner.name_of(item): [owner.name_of(material) for material in materials_of(item)]
        for owner in (*templates.sources_of(species_block), wardrobe_store.as_character(copies))
        for item in owner.meshes
    }
    rows, several = [], len(species.genes.body.options) > 1 if species.genes.body else False
    for gene, sets in sets_of(species).items():
        for one in (one for one in sets if one.parts):
            item = next((name for name in one.parts if name in kinds), "")
            own = f"{title(gene)}: {one.option.name}" if several else title(one.option.name)
            names = dict.fromkeys(name for part in one.titles for name in materials.get(part, ()))
            kind = kinds.get(item) or ("prop" if "prop_" in gene else material_role(gene))
            row = {"gene": gene, "option": one.option.name, "kind": kind, "materials": "\n".join(names)}
            rows.append({"name": item.removesuffix(ADDED) or own, **row})
    return rows


def dyes_of(row: Any, species: Species) -> list[str]:
    """Return the genes that colour an item's materials. The colours of skin, hair and eyes are no dyes."""
    materials = row.materials.split("\n")
    genes = [tint.gene for tint in species.bound(TintBinding) if tint.material in materials]
    return [name for name in dict.fromkeys(genes) if name not in ("skin_colour", "hair_colour", "eye_colour")]


def palette_rows(species: Species) -> list[dict[str, Any]]:
    return [{"name": gene.name} for gene in species.genes if gene.kind == "colour"]
