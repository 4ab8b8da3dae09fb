"""Keeping a species in the .blend: versioned plain data on a text data-block, which can be appended."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import bpy
from bpy.types import Text

from ..errors import GeneticError
from ..formats.genome_bytes import population_from_bytes, population_to_bytes
from ..genetics.population import Population
from .figures import Figure

FORMAT = 1
_PROPERTY = "genetic_species"
_ABOUT = "Genetic Characters keeps a species and its genomes on this data-block. Deleting it deletes them.\n"


@dataclass(frozen=True)
class Stored:
    tables: dict[str, Any]
    """A recipe's tables, complete."""
    population: Population
    figures: tuple[Figure, ...]
    """The template, then any parents that bring shapes or clothes of their own."""


def holders(library: bpy.types.Library | None = None) -> list[Text]:
    """The data-blocks that hold a species: those of one library, or all in the open file."""
    return [
        text for text in bpy.data.texts if _PROPERTY in text and (library is None or text.library == library)
    ]


def new_holder(name: str) -> Text:
    text = bpy.data.texts.new(f"{name} (species)")
    text.write(_ABOUT)
    return text


def save(holder: Text, tables: Mapping[str, Any], population: Population, figures: Sequence[Figure]) -> None:
    holder[_PROPERTY] = {
        "format": FORMAT,
        "tables": json.dumps(tables),
        "population": population_to_bytes(population),
        "figures": [_figure_data(figure) for figure in figures],
    }


def load(holder: Text) -> Stored:
    data = holder[_PROPERTY]
    if data["format"] > FORMAT:
        raise GeneticError(
            f"'{holder.name}' was saved by a newer Genetic Characters (format {data['format']}). "
            "Update the add-on."
        )
    figures = tuple(_figure(entry, holder) for entry in data["figures"])
    return Stored(json.loads(data["tables"]), population_from_bytes(bytes(data["population"])), figures)


def _figure_data(figure: Figure) -> dict[str, Any]:
    """Pointers survive renaming and appending; beside each stands the name that the species knows it by."""
    blocks = (*figure.objects, *figure.materials.values())
    return {"blocks": [{"name": figure.name_of(block), "block": block} for block in blocks]}


def _figure(data: Any, holder: Text) -> Figure:
    aliases = {entry["block"]: entry["name"] for entry in data["blocks"] if entry.get("block")}
    objects = [block for block in aliases if isinstance(block, bpy.types.Object)]
    meshes = tuple(item for item in objects if item.type == "MESH")
    if not meshes:
        raise GeneticError(
            f"The character that '{holder.name}' was made from is gone. Undo, or append it again."
        )
    return Figure(next((item for item in objects if item.type == "ARMATURE"), None), meshes, aliases)
