"""A recipe's `[parents]` table: what the artist says of each character, and how its shape was matched."""

from __future__ import annotations

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any

from ...body.anatomy.hints import AnatomyHints
from ...body.parents.adoption import TemplateMakeup
from ...body.parents.shapes import ParentFit
from ...diagnostics import GeneticError
from ...genetics.genes import SEXES
from ...wording import suggestion
from ..text.tables import Table
from .anatomy import hints_from_data, hints_to_data

_KEYS = ("name", "sex", "age", "group", "id", "fit", "body", "anatomy")


def details_from_data(data: Mapping[str, Any], characters: Iterable[str]) -> dict[str, dict[str, Any]]:
    """Return the name, sex, age, group and id that a recipe gives for each character."""
    details, known = {}, list(characters)
    for character, entry in Table(data.get("parents", {}), "[parents]").items():
        if character not in known:
            raise GeneticError(f"[parents.{character}] names no character. {suggestion(character, known)}")
        table = Table(entry, f"[parents.{character}]", _KEYS)
        given: dict[str, Any] = {key: table.text(key, None) for key in ("name", "group", "id")}
        given |= {
            "sex": table.word("sex", table.word("body", None, SEXES), SEXES),
            "age": table.number("age", None),
        }
        details[character] = {key: value for key, value in given.items() if value is not None}
    return details


def parents_hints(data: Mapping[str, Any]) -> dict[str, AnatomyHints]:
    """Return the corrections in each `[parents.NAME.anatomy]`."""
    entries = Table(data.get("parents", {}), "[parents]").items()
    tables = {name: Table(entry, f"[parents.{name}]", _KEYS) for name, entry in entries}
    return {
        name: hints_from_data(table.raw("anatomy")) for name, table in tables.items() if "anatomy" in table
    }


def lineage_to_data(lineage: TemplateMakeup) -> dict[str, Any]:
    parents: dict[str, Any] = {name: {"id": id} for name, id in lineage.ids.items()}
    for name, fit in lineage.fits.items():
        parents.setdefault(name, {})["fit"] = asdict(fit) | {"averaged": lineage.averaged}
    for name, sex in lineage.bodies.items():
        parents.setdefault(name, {})["body"] = sex
    for name, hints in lineage.hints.items():
        parents.setdefault(name, {})["anatomy"] = hints_to_data(hints)
    return {"parents": parents}


def lineage_from_data(data: Mapping[str, Any]) -> TemplateMakeup:
    """Read tables that the add-on stored itself, which therefore need no checks."""
    parents = data.get("parents", {})
    fits = {name: entry["fit"] for name, entry in parents.items() if "fit" in entry}
    return TemplateMakeup(
        {name: entry["id"] for name, entry in parents.items() if "id" in entry},
        {name: ParentFit(fit["sex"], fit["scale"], fit["keys"]) for name, fit in fits.items()},
        any(fit["averaged"] for fit in fits.values()),
        {name: entry["body"] for name, entry in parents.items() if "body" in entry},
        parents_hints(data),
    )
