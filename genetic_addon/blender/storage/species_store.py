"""Keeps a species in the .blend, as versioned plain data on a text data-block that can be appended."""

from __future__ import annotations

import contextlib
import hashlib
import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import bpy
from bpy.types import Object, Text

from ...diagnostics import GeneticError
from ...formats.genomes.binary import population_from_bytes, population_to_bytes
from ...genetics.population import Individual, Population
from ..discovery.characters import SourceCharacter

FORMAT = 1
_PROPERTY = "genetic_species"
_ABOUT = "Genetic Characters keeps a species and its genomes on this data-block. Deleting it deletes them.\n"


@dataclass(frozen=True)
class Stored:
    """All that a species' data-block holds."""

    tables: dict[str, Any]
    """The complete tables of a recipe."""
    population: Population
    sources: tuple[SourceCharacter, ...]
    """The template, then any parents that bring shapes or clothes of their own."""


class Stamps(NamedTuple):
    """A token for each stored part, new whenever it is written. The fields' names are stored keys."""

    tables: str
    population: str
    edits: str
    figures: str


def species_blocks(library: bpy.types.Library | None = None) -> list[Text]:
    """Return the data-blocks that hold a species: those of one library, or all in the open file."""
    return [text for text in bpy.data.texts if is_species_block(text) and library in (None, text.library)]


def is_species_block(text: Text | None) -> bool:
    return text is not None and _PROPERTY in text


def new_species_block(name: str) -> Text:
    text = bpy.data.texts.new(f"{name} (species)")
    text.write(_ABOUT)
    return text


def save(
    species_block: Text, tables: Mapping[str, Any], population: Population, sources: Sequence[SourceCharacter]
) -> None:
    if not is_species_block(species_block):
        species_block[_PROPERTY] = {"format": FORMAT, "key": new_token(), "stamps": {}, "remarks": {}}
    save_tables(species_block, tables)
    save_population(species_block, population)
    # The new stamp tells caches to read the template again, and the old stand-ins no longer match it.
    _write(species_block, "figures", [_source_data(source) for source in sources])
    _data(species_block)["stand_ins"] = {}


def load(species_block: Text) -> Stored:
    population = with_edits(load_population(species_block), load_edits(species_block))
    return Stored(load_tables(species_block), population, load_sources(species_block))


def save_tables(species_block: Text, tables: Mapping[str, Any]) -> None:
    _write(species_block, "tables", json.dumps(tables))


def load_tables(species_block: Text) -> dict[str, Any]:
    with undamaged(species_block):
        return dict(json.loads(_data(species_block)["tables"]))


def save_population(species_block: Text, population: Population) -> None:
    _write(species_block, "population", population_to_bytes(population))
    _write(species_block, "edits", {})


def load_population(species_block: Text) -> Population:
    """Return the population as it was last saved whole, without the edits."""
    with undamaged(species_block):
        return population_from_bytes(bytes(_data(species_block)["population"]))


def save_edit(species_block: Text, individual: Individual) -> None:
    """Store a change to one member, since a slider cannot wait for thousands to be packed again."""
    data = _writable(species_block)
    data["edits"][short_key(individual.id)] = json.dumps(vars(individual))
    data["stamps"]["edits"] = new_token()


def load_edits(species_block: Text) -> dict[str, Individual]:
    """Return the members that `save_edit` has stored, by id."""
    with undamaged(species_block):
        edited = [_individual(json.loads(text)) for text in _data(species_block)["edits"].values()]
    return {individual.id: individual for individual in edited}


def with_edits(population: Population, edits: Mapping[str, Individual]) -> Population:
    for individual in edits.values():
        population = population.replaced(individual)
    return population


def load_sources(species_block: Text) -> tuple[SourceCharacter, ...]:
    sources = [_source(entry, species_block) for entry in _data(species_block)["figures"]]
    return (*(replace(first, wardrobe=load_wardrobe(species_block)) for first in sources[:1]), *sources[1:])


def save_wardrobe(species_block: Text, copies: Sequence[Object]) -> None:
    """Store the added items. They count once the species is saved again, which stamps its sources."""
    data = _writable(species_block)
    data.pop("wardrobe", None)
    data["wardrobe"] = {str(number): copy for number, copy in enumerate(copies)}


def load_wardrobe(species_block: Text) -> tuple[Object, ...]:
    stored = species_block[_PROPERTY].get("wardrobe", {})
    return tuple(stored[key] for key in sorted(stored.keys(), key=int) if stored[key])


def stand_ins(species_block: Text) -> Any:
    """Return the stored group of meshes and objects that were made for characters to share, by short key."""
    return _data(species_block)["stand_ins"]


def remarks(species_block: Text) -> Any:
    """Return the stored group of named texts that the panels show without reading the template."""
    return _data(species_block)["remarks"]


def stamps(species_block: Text) -> Stamps:
    stored = _data(species_block)["stamps"]
    return Stamps(*(stored[name] for name in Stamps._fields))


def key_of(species_block: Text) -> str:
    """Return the token that identifies a species, whatever it is renamed to."""
    return _data(species_block)["key"]


def new_token() -> str:
    return uuid.uuid4().hex[:16]


def short_key(name: str) -> str:
    """Return a 16-letter digest of a name, because Blender cuts the names of properties at 63 bytes."""
    return hashlib.sha256(name.encode(errors="replace")).hexdigest()[:16]


def check_writable(species_block: Text) -> None:
    if species_block.library:
        raise GeneticError(
            f"'{species_block.name}' is linked from {species_block.library.name}. "
            "Append it instead, or edit that file."
        )


@contextlib.contextmanager
def undamaged(species_block: Text) -> Iterator[None]:
    """Turn a failure to decode into a GeneticError: anyone can edit custom properties by hand."""
    try:
        yield
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError) as error:
        raise GeneticError(
            f"What is stored on '{species_block.name}' is damaged. Go back to an earlier save of the file."
        ) from error


def _data(species_block: Text) -> Any:
    data = species_block[_PROPERTY]
    if data["format"] > FORMAT:
        raise GeneticError(
            f"'{species_block.name}' was saved by a newer Genetic Characters (format {data['format']}). "
            "Update the add-on."
        )
    return data


def _writable(species_block: Text) -> Any:
    check_writable(species_block)
    return _data(species_block)


def _write(species_block: Text, name: str, value: Any) -> None:
    data = _writable(species_block)
    data.pop(name, None)  # Or Blender would try to fit the new value into the old one's type.
    data[name] = value
    data["stamps"][name] = new_token()


def _individual(data: dict[str, Any]) -> Individual:
    for side in ("genes", "active", "passive"):
        data[side] = {name: tuple(v) if isinstance(v, list) else v for name, v in data[side].items()}
    data["parents"] = tuple(data["parents"])
    return Individual(**data)


def _source_data(source: SourceCharacter) -> dict[str, Any]:
    """Store pointers, which survive renaming and appending, each with the name that the species uses."""
    blocks = (*source.objects, *source.materials.values())
    return {"blocks": [{"name": source.name_of(block), "block": block} for block in blocks]}


def _source(data: Any, species_block: Text) -> SourceCharacter:
    aliases = {entry["block"]: entry["name"] for entry in data["blocks"] if entry.get("block")}
    objects = [block for block in aliases if isinstance(block, bpy.types.Object)]
    meshes = tuple(item for item in objects if item.type != "ARMATURE")
    if not any(item.type == "MESH" for item in meshes):
        raise GeneticError(
            f"The character that '{species_block.name}' was made from is gone. Undo, or append it again."
        )
    return SourceCharacter(next((item for item in objects if item.type == "ARMATURE"), None), meshes, aliases)
