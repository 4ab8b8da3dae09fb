"""What crowd.json says of a crowd, and where its characters stand."""

from __future__ import annotations

import json
import math
import uuid
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from ...body.template import Template
from ...body.wardrobe.neighbours import looks_of, mixed
from ...diagnostics import GeneticError
from ...formats.checksums import with_checksum
from ...formats.crowd.listing import MANIFEST, SCENE, FileRecord
from ...formats.genomes.json_format import individual_to_data, population_to_data, to_json
from ...formats.recipe import Recipe, recipe_to_data
from ...formats.text.tables import Table
from ...genetics import Population
from ...genetics.genes import is_number
from ..layouts import on_grid
from ..loaded_species import LoadedSpecies
from .exporter import People

Entries: TypeAlias = Mapping[str, Mapping[str, Any]]
"""Further keys for characters in crowd.json, by id."""
Placement: TypeAlias = tuple[tuple[float, float, float], float]
"""Metres with Z up, and degrees about Z, where 0 faces -Y."""
_LARGEST = 1.3
"""How much further than the template a character is taken to reach."""


def placement_to_data(placement: Placement) -> dict[str, Any]:
    position, heading = placement
    return {"position": [round(float(x), 4) + 0.0 for x in position], "heading": round(heading, 3) + 0.0}


def placements_of(
    template: Template, ids: Sequence[str], entries: Entries, spacing: float
) -> list[Placement]:
    """Where each character stands: where its entry says, or else on a square grid."""
    reach = max(float(np.hypot(*part.positions[:, :2].T).max(initial=0)) for part in template.parts.values())
    radius = spacing / 2 or math.ceil(reach * template.metres_per_unit * _LARGEST * 20) / 20
    places, _ = on_grid(np.full(len(ids), radius), math.ceil(math.sqrt(len(ids))))
    return [
        _placement(entries[id]["placement"], id) if "placement" in entries.get(id, {}) else ((x, y, z), 0.0)
        for id, (x, y, z) in zip(ids, places.round(4).tolist(), strict=True)
    ]


def mixed_placements(
    loaded: LoadedSpecies,
    population: Population,
    rows: Sequence[int],
    recipe: Recipe,
    stored: Mapping[str, Any],
) -> Entries:
    """Entries that share out the grid's places so that neighbours are dressed unlike.

    Given genomes keep their order, unless their `stored` placements show that they were mixed in this way.
    """
    if recipe.genomes and not stored:
        return {}
    ids, columns = population.columns.ids[list(rows)], math.ceil(math.sqrt(len(rows)))
    looks = looks_of(loaded.species, loaded.template, population, np.array(rows))
    ids = ids[mixed(on_grid(np.ones(len(rows)), columns)[0], looks)].tolist()
    if recipe.genomes and sorted(stored, key=lambda id: _placement(stored[id], id)[0][1::-1]) != ids:
        return {}
    places = placements_of(loaded.template, ids, {}, recipe.spacing)
    return {id: {"placement": placement_to_data(place)} for id, place in zip(ids, places, strict=True)}


def _placement(data: Any, id: str) -> Placement:
    table = Table(data, f"the placement of {id}", ("position", "heading"))
    position = table.entries("position")
    if len(position) != 3 or not all(map(is_number, position)):
        raise GeneticError(f"The placement of {id} has no position. Give three numbers, in metres.")
    x, y, z = map(float, position)
    return (x, y, z), table.number("heading", 0.0)


def reads_manifest(recipe: Recipe, out: Path) -> bool:
    """Return whether the folder's own crowd.json gives this run its characters or its recipe."""
    given = (recipe.genomes, Path(recipe.origin))
    return (out / MANIFEST).resolve() in [path.resolve() for path in given if path]


def run_to_data(recipe: Recipe, out: Path, extras: Iterable[str], missing: Sequence[str]) -> dict[str, Any]:
    """What crowd.json says, at its top, of the run: its recipe, further files and missing textures."""
    from ...blender.read import sources

    # A recipe that names no source means the open file, which a later run will not have open.
    again = recipe.overridden(source=recipe.source or sources.open_file())
    lists = {"extras": list(extras), "missing_textures": list(missing)}
    top = {"recipe": recipe_to_data(again, out / MANIFEST), **({"scene": SCENE} if recipe.scene else {})}
    return top | {key: names for key, names in lists.items() if names}


def manifest_pieces(
    population: Population,
    seed: int,
    top: Mapping[str, Any],
    written: Mapping[int, tuple[Placement, str | int]],
    entries: Entries,
    records: Mapping[str, FileRecord],
) -> Iterator[bytes]:
    """The bytes of crowd.json, a line at a time.

    `written` has each exported row's placement, and its file or else its number in an instanced crowd.
    """

    def listed(rows: Sequence[int]) -> Iterator[dict[str, Any]]:
        for row, person in zip(rows, People(population, rows), strict=True):
            entry = individual_to_data(person, person.generation > 0 and not person.absent)
            if row in written:
                placement, file = written[row]
                entry |= {**entries.get(person.id, {}), "placement": placement_to_data(placement)}
                entry |= json.loads(records[file].entry) if isinstance(file, str) else {"instance": file}
            yield entry

    in_crowd = (population.columns.generations > 0) & np.isin(np.arange(len(population)), list(written))
    lists = {"founders": np.flatnonzero(~in_crowd).tolist(), "characters": np.flatnonzero(in_crowd).tolist()}
    # The lists would take as much memory as all the rest, so they are written into gaps left for them.
    gap = uuid.uuid4().hex
    data = population_to_data(Population.of(population.genes), seed=seed) | {
        **{key: [gap] for key, rows in lists.items() if rows},
        **top,
        "checksums": {name: record.checksum for name, record in records.items()},
        "made_from": {name: record.made_from for name, record in records.items()},
    }
    *befores, end = to_json(data).encode(errors="replace").split(f'"{gap}"'.encode())

    def pieces() -> Iterator[bytes]:
        for before, rows in zip(befores, filter(None, lists.values()), strict=True):
            for number, entry in enumerate(listed(rows)):
                line = json.dumps(entry, ensure_ascii=False).encode(errors="replace")
                yield (b",\n  " if number else before) + line
        yield end.removesuffix(b"\n}\n")

    return with_checksum(pieces())
