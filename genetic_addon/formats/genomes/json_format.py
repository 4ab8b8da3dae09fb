"""A population in the layout of crowd.json."""

from __future__ import annotations

import difflib
import json
import re
from collections import Counter
from dataclasses import fields
from functools import lru_cache
from typing import Any

from ...diagnostics import GeneticError, warn
from ...genetics.genes import SEXES, GeneSet
from ...genetics.population import Individual, Population
from ...version import VERSION
from ...wording import listing
from ..text.tables import Table, check_nesting, check_version, composed, folded
from .gene_definitions import gene_from_data, gene_to_data, plain
from .records import population_from_records

FORMAT = 1
WRITTEN_BY = "written_by"
"""The key for the release that wrote a file. Those of 0.2.0 have none."""
_KEYS = ("format", "seed", "species", WRITTEN_BY, "genes", "founders", "characters")
_ENTRY_KEYS = (*(field.name for field in fields(Individual)), "likeness_age")
_ENGINE_KEYS = ("engine", "lods", "atlas", "clips", "reference", "instanced")
_FOLDER_KEYS = ("checksum", "checksums", "made_from", "missing_textures")
EXPORT_KEYS = ("recipe", "scene", "extras", *_FOLDER_KEYS, *_ENGINE_KEYS)
_VILLAGER_KEYS = ("role", "personality", "need_rates")
EXPORT_ENTRY_KEYS = (
    "file",
    "tints",
    "takes",
    "placement",
    "clip_scale",
    "lod_files",
    "instance",
    "start",
    *_VILLAGER_KEYS,
)
"""The keys that an export adds to crowd.json, at the top and to each character."""
_NOT_SLIPS = ("generations", "generator", "parts", "groups", "formats")
_HINTS = (
    (r"[“”‘’']", 'Put straight double quotes (") round text.'),
    (r"[\]}]", "Remove any comma after the last member."),
    (r"//|/\*|#|```", "Remove remarks, which JSON cannot hold."),
    (r"(?i:true|false|none|null)", "Write true, false or null in small letters."),
    (r"\\", "Write / or \\\\ for a backslash."),
    (r"\d", "Write decimals with a point, and put commas between values."),
    (r"$", "The file is empty or cut off. Copy it again."),
    (r"", "Check the quotes, commas and brackets there."),
)


def population_to_data(population: Population, *, seed: int) -> dict[str, Any]:
    """`characters` follows `population.characters`; `founders` holds everyone else, ancestors included."""
    data: dict[str, Any] = {
        "format": FORMAT,
        "seed": seed,
        "species": population.genes.species,
        WRITTEN_BY: VERSION,
        "genes": genes_to_data(population.genes),
        "founders": [],
        "characters": [],
    }
    for individual in population:
        in_crowd = individual.generation > 0 and not individual.absent
        data["characters" if in_crowd else "founders"].append(individual_to_data(individual, in_crowd))
    return data


def population_from_data(data: Any, genes: GeneSet | None = None) -> Population:
    """Read a population. `genes` is used only if the file does not define its own."""
    check_version(data, FORMAT, "the genome file")
    unknown: dict[str, str] = {}
    table = _known_part(data, "the genome file", _KEYS, EXPORT_KEYS, unknown)
    table.require("format")
    check_format(table.integer("format", FORMAT), FORMAT)
    if "genes" in table:
        genes = genes_from_data(table.raw("genes"), table.text("species", ""))
    records = [
        _individual(entry, f"entry {number} of '{key}'", key == "characters", unknown)
        for key in ("founders", "characters")
        for number, entry in enumerate(table.entries(key), 1)
    ]
    if unknown:
        keys = listing(f"'{key}' in {where}" for key, where in unknown.items())
        warn(f"Unknown keys were passed over: {keys}. Correct or remove them.")
    return population_from_records(records, genes)


def to_json(data: dict[str, Any]) -> str:
    """Write one line for each gene and each individual, which keeps a file small and easy to compare."""

    line = json.JSONEncoder(ensure_ascii=False).encode

    def block(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(line, value)) + "\n ]"
        if isinstance(value, dict) and value:
            entries = (f"{line(key)}: {line(inner)}" for key, inner in value.items())
            return "{\n  " + ",\n  ".join(entries) + "\n }"
        return line(value)

    return "{\n " + ",\n ".join(f"{line(key)}: {block(value)}" for key, value in data.items()) + "\n}\n"


def from_json(text: str) -> Any:
    try:
        data = json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        rest = text[error.pos : error.pos + 40].lstrip(", \n")
        hint = next(hint for pattern, hint in _HINTS if re.match(pattern, rest))
        raise GeneticError(
            f"Line {error.lineno}, column {error.colno} is not JSON: {error.msg}. {hint}"
        ) from error
    except (RecursionError, ValueError) as error:
        raise GeneticError("It is nested too deeply or holds a huge number. Correct it.") from error
    check_nesting(data, "It")
    return data


def genes_to_data(genes: GeneSet) -> dict[str, Any]:
    return {gene.name: gene_to_data(gene) for gene in genes}


def genes_from_data(data: Any, species: str) -> GeneSet:
    return GeneSet((gene_from_data(name, table) for name, table in Table(data, "[genes]").items()), species)


def check_format(found: int, known: int) -> None:
    check_version({"format": found}, known, "the genome file")
    if found < 1:
        raise GeneticError(f"There is no genome format {found}. Give {known}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        ((key, _),) = Counter(key for key, _ in pairs).most_common(1)
        raise GeneticError(f"The key '{key}' is given twice. Remove one.")
    return table


def individual_to_data(individual: Individual, in_crowd: bool) -> dict[str, Any]:
    shown, active, passive, age = individual.genes, individual.active, individual.passive, individual.age
    return {
        "id": individual.id,
        "name": individual.name,
        "sex": individual.sex,
        # Whoever is outside the crowd has no age in it, only the age at which their likeness was taken.
        "age" if in_crowd else "likeness_age": int(age) if age % 1 == 0 else age,
        "generation": individual.generation,
        "parents": list(individual.parents),
        "group": individual.group,
        **({"absent": True} if individual.absent else {}),
        "genes": {name: plain(value) for name, value in shown.items()},
        "active": {name: plain(value) for name, value in active.items() if value != shown[name]},
        "passive": {name: plain(value) for name, value in passive.items() if value != active[name]},
        "origins": individual.origins,
    }


def _known_part(
    data: Any, where: str, keys: tuple[str, ...], exported: tuple[str, ...], unknown: dict[str, str]
) -> Table:
    """Return a table of the known keys. A likely typo is refused; other keys are noted in `unknown`."""
    given = {key: value for key, value in Table(data, where).items() if key not in exported}
    for key in [key for key in given if not _resembles(key, keys)]:
        unknown.setdefault(key, where)
        del given[key]
    return Table(given, where, keys)


@lru_cache(maxsize=256)
def _resembles(key: str, keys: tuple[str, ...]) -> bool:
    return bool(difflib.get_close_matches(folded(key), keys, n=1, cutoff=0.8)) and key not in _NOT_SLIPS


def _individual(entry: Any, where: str, in_crowd: bool, unknown: dict[str, str]) -> Individual:
    table = _known_part(entry, where, _ENTRY_KEYS, EXPORT_ENTRY_KEYS, unknown)
    table.require("sex", "genes")
    name = composed(table.text("name", table.text("id", where)))
    origins = table.table("origins")
    return Individual(
        id=table.text("id", name),
        name=name,
        sex=table.word("sex", None, SEXES),
        age=table.number("age", table.number("likeness_age", 30.0)),
        generation=table.integer("generation", int(in_crowd)),
        parents=table.texts("parents", ()),
        group=table.text("group", ""),
        genes=dict(table.table("genes").items()),
        active=dict(table.table("active").items()),
        passive=dict(table.table("passive").items()),
        origins={feature: origins.text(feature, "") for feature, _ in origins.items()},
        absent=table.boolean("absent", False),
    )
