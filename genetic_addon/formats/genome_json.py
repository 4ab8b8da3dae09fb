"""A population in the layout of crowd.json."""

from __future__ import annotations

import difflib
import json
from functools import lru_cache
from typing import Any

from ..errors import GeneticError
from ..genetics.genes import SEXES, GeneSet
from ..genetics.population import Individual, Population
from .gene_data import gene_from_data, gene_to_data, plain
from .genome_records import population_from_records
from .tables import Table, folded

FORMAT = 1
_KEYS = ("format", "seed", "species", "genes", "founders", "characters")
_ENTRY_KEYS = (
    "id",
    "name",
    "sex",
    "age",
    "likeness_age",
    "generation",
    "parents",
    "group",
    "absent",
    "genes",
    "active",
    "passive",
    "origins",
)
_NOT_SLIPS = ("generations", "generator", "parts", "groups", "formats")


def population_to_data(population: Population, *, seed: int) -> dict[str, Any]:
    """`characters` follows `population.characters`; `founders` holds everyone else, ancestors included."""
    data: dict[str, Any] = {
        "format": FORMAT,
        "seed": seed,
        "species": population.genes.species,
        "genes": genes_to_data(population.genes),
        "founders": [],
        "characters": [],
    }
    for individual in population:
        in_crowd = individual.generation > 0 and not individual.absent
        data["characters" if in_crowd else "founders"].append(_entry(individual, in_crowd))
    return data


def population_from_data(data: Any, genes: GeneSet | None = None) -> Population:
    """`genes` is for a file that does not define its own. Keys that an export adds are passed over."""
    table = _known_part(data, "the genome file", _KEYS)
    table.require("format")
    check_format(table.integer("format", FORMAT), FORMAT)
    if "genes" in table:
        genes = genes_from_data(table.raw("genes"), table.text("species", ""))
    records = [
        _individual(entry, f"entry {number} of '{key}'", key == "characters")
        for key in ("founders", "characters")
        for number, entry in enumerate(table.entries(key), 1)
    ]
    return population_from_records(records, genes)


def to_json(data: dict[str, Any]) -> str:
    """One line for each gene and each individual, which keeps a file both small and easy to compare."""

    def line(value: Any) -> str:
        return json.dumps(value, ensure_ascii=False)

    def block(value: Any) -> str:
        if isinstance(value, list) and value:
            return "[\n  " + ",\n  ".join(map(line, value)) + "\n ]"
        if isinstance(value, dict) and value:
            return (
                "{\n  " + ",\n  ".join(f"{line(key)}: {line(inner)}" for key, inner in value.items()) + "\n }"
            )
        return line(value)

    return "{\n " + ",\n ".join(f"{line(key)}: {block(value)}" for key, value in data.items()) + "\n}\n"


def from_json(text: str) -> Any:
    try:
        return json.loads(text, object_pairs_hook=_without_repeats)
    except json.JSONDecodeError as error:
        raise GeneticError(
            f"Line {error.lineno}, column {error.colno} is not JSON: {error.msg}. Correct it there."
        ) from error
    except (RecursionError, ValueError) as error:
        raise GeneticError("It is nested too deeply or holds a huge number. Give a genome file.") from error


def genes_to_data(genes: GeneSet) -> dict[str, Any]:
    return {gene.name: gene_to_data(gene) for gene in genes}


def genes_from_data(data: Any, species: str) -> GeneSet:
    return GeneSet((gene_from_data(name, table) for name, table in Table(data, "[genes]").items()), species)


def check_format(found: int, known: int) -> None:
    if found > known:
        raise GeneticError(
            f"These genomes are in format {found}, and this version reads up to {known}. "
            "Update Genetic Characters."
        )
    if found < 1:
        raise GeneticError(f"There is no genome format {found}. Give {known}.")


def _without_repeats(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    table = dict(pairs)
    if len(table) < len(pairs):
        keys = [key for key, _ in pairs]
        raise GeneticError(
            f"The key '{next(key for key in keys if keys.count(key) > 1)}' is given twice. Remove one."
        )
    return table


def _entry(individual: Individual, in_crowd: bool) -> dict[str, Any]:
    shown = individual.genes
    entry: dict[str, Any] = {"id": individual.id, "name": individual.name, "sex": individual.sex}
    # Whoever is outside the crowd has no age in it, only the age at which their likeness was taken.
    entry["age" if in_crowd else "likeness_age"] = (
        int(individual.age) if individual.age % 1 == 0 else individual.age
    )
    entry |= {
        "generation": individual.generation,
        "parents": list(individual.parents),
        "group": individual.group,
    }
    if individual.absent:
        entry["absent"] = True
    entry["genes"] = {name: plain(value) for name, value in shown.items()}
    entry["active"] = {
        name: plain(value) for name, value in individual.active.items() if value != shown[name]
    }
    entry["passive"] = {
        name: plain(value) for name, value in individual.passive.items() if value != individual.active[name]
    }
    entry["origins"] = individual.origins
    return entry


def _known_part(data: Any, where: str, keys: tuple[str, ...]) -> Table:
    """The table without keys that belong to an export. One that looks like a slip is still refused."""
    given = Table(data, where).items()
    return Table({key: value for key, value in given if _resembles(key, keys)}, where, keys)


@lru_cache(maxsize=256)
def _resembles(key: str, keys: tuple[str, ...]) -> bool:
    return bool(difflib.get_close_matches(folded(key), keys, n=1, cutoff=0.8)) and key not in _NOT_SLIPS


def _individual(entry: Any, where: str, in_crowd: bool) -> Individual:
    table = _known_part(entry, where, _ENTRY_KEYS)
    table.require("sex", "genes")
    name = table.text("name", table.text("id", where))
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
