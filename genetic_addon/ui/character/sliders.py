"""Registers `scene.genetic_sliders`, which has one property for each gene of the active character.

Blender fixes a property's range and options when its class is registered, so the class is made anew for
each set of genes.
"""

from __future__ import annotations

import re
from dataclasses import dataclass, field
from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, FloatVectorProperty, PointerProperty
from bpy.types import Context, PropertyGroup, Text

from ...blender.spawn.character_objects import CharacterObject
from ...genetics import Gene, GeneSet
from ...scene import casting
from ...scene.state import SpeciesState
from ..common.state import active_character, required_character, selected_characters, stored, title


@dataclass
class _Registered:
    genes: GeneSet | None = None
    group: Any = None
    names: dict[str, str] = field(default_factory=dict)


_registered = _Registered()


def active_species_block(context: Context) -> Text | None:
    character = active_character(context)
    return character.species_block if character else None


def edited(context: Context) -> list[CharacterObject]:
    """Return those whom an edit applies to: the active character, and the selected ones of its species."""
    active = required_character(context)
    others = [one for one in selected_characters(context, active.species_block) if one.linked]
    return [active, *(one for one in others if one != active)]


def are_for(genes: GeneSet) -> bool:
    return _registered.genes is genes


def property_of(gene: str) -> str:
    return _registered.names[gene]


def register_for(genes: GeneSet) -> None:
    if not are_for(genes) and _registered.genes != genes:
        unregister()
        for number, gene in enumerate(genes):
            usable = re.fullmatch(r"[a-z][a-z0-9_]{0,50}", gene.name) and not gene.name.startswith("gene_")
            taken = hasattr(PropertyGroup, gene.name) or gene.name in PropertyGroup.bl_rna.properties
            _registered.names[gene.name] = gene.name if usable and not taken else f"gene_{number}"
        properties = {_registered.names[gene.name]: _slider(gene) for gene in genes}
        _registered.group = type("GeneticSliders", (PropertyGroup,), {"__annotations__": properties})
        bpy.utils.register_class(_registered.group)
        bpy.types.Scene.genetic_sliders = PointerProperty(type=_registered.group)
    _registered.genes = genes


def unregister() -> None:
    if _registered.group:
        del bpy.types.Scene.genetic_sliders
        bpy.utils.unregister_class(_registered.group)
    _registered.genes, _registered.group, _registered.names = None, None, {}


def _slider(gene: Gene) -> Any:
    options = [option.name for option in gene.options]

    def read(_: Any, state: SpeciesState) -> Any:
        character = required_character(bpy.context)
        person = state.person(character.id, character.age)
        value = person.genes.get(gene.name) if person else None
        if gene.kind == "choice":
            return options.index(value) if value in options else None
        return value

    def write(_: Any, species_block: Text, value: Any) -> None:
        casting.edit_genes(edited(bpy.context), {gene.name: options[value] if options else value})

    low, high = gene.range
    kinds: dict[str, tuple[Any, dict[str, Any]]] = {
        "real": (FloatProperty, {"soft_min": low, "soft_max": high, "step": min(max(high - low, 1), 100)}),
        "boolean": (BoolProperty, {}),
        "colour": (FloatVectorProperty, {"subtype": "COLOR", "min": 0, "max": 1}),
        "choice": (EnumProperty, {"items": [(name, title(name), f"Choose {name}") for name in options]}),
    }
    kind, settings = kinds[gene.kind]
    if gene.kind == "real":
        settings["default"] = gene.default
        about = f"From {gene.labels[0]} to {gene.labels[1]}"
    else:
        about = "Inherited from the parents" if gene.inherited else "Drawn for each character, not inherited"
    settings |= {"name": title(gene.name), "description": about}
    return stored(kind, "fitting", read, write, active_species_block, **settings)
