"""A recipe's [locomotion] and [expressions] tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import asdict, fields
from typing import Any

from ...diagnostics import GeneticError
from ...genetics.genes import is_number
from ...life.faces.expressions import BonePose, Expression, Vector
from ...life.locomotion.rules import GaitRule, Rules
from ..text.tables import Table

MOST_GAITS = 8
MOST_EXPRESSIONS = 200


def rules_from_data(data: Any, usual: Rules | None = None) -> Rules:
    table, usual = Table(data, "[locomotion]", [entry.name for entry in fields(Rules)]), usual or Rules()
    gaits = []
    for entry in table.entries("gaits"):
        gait = Table(entry, "a gait of [locomotion]", ("clip", "above"))
        gait.require("clip")
        gaits.append(GaitRule(gait.text("clip", ""), gait.number("above", 0.0)))
    speeds = [gait.above for gait in gaits]
    rising = 0 < len(gaits) <= MOST_GAITS and speeds == sorted(set(speeds)) and not speeds[0]
    if "gaits" in table and not rising:
        expected = f"1 to {MOST_GAITS} gaits: the first with no `above`, each next with a higher"
        raise table.wrong("gaits", expected)
    acts = table.table("acts")
    return Rules(
        idle=table.text("idle", usual.idle),
        gaits=tuple(gaits) or usual.gaits,
        blend=table.within("blend", usual.blend, 0.05, 5),
        stride_share=table.within("stride_share", usual.stride_share, 0, 1),
        acts={act: acts.text(act, "") for act, _ in acts.items()},
        seated=table.texts("seated", usual.seated),
        eyes_shut=table.texts("eyes_shut", usual.eyes_shut),
    )


def expressions_from_data(data: Any) -> dict[str, Expression]:
    table, library = Table(data, "[expressions]"), {}
    if len(table.items()) > MOST_EXPRESSIONS:
        raise GeneticError(f"There are more than {MOST_EXPRESSIONS} expressions. Remove some.")
    for name, _ in table.items():
        entry = table.table(name, ("keys", "bones", "mix"))
        bones = entry.table("bones")
        tables = {bone: bones.table(bone, ("rotation", "location")) for bone, _ in bones.items()}
        keys = _amounts(entry.table("keys"))
        poses = {bone: BonePose(_vector(t, "rotation"), _vector(t, "location")) for bone, t in tables.items()}
        library[name] = Expression(keys, poses, _amounts(entry.table("mix")))
    return library


def expressions_to_data(library: Mapping[str, Expression]) -> dict[str, Any]:
    return {name: asdict(expression) for name, expression in library.items()}


def _amounts(table: Table) -> dict[str, float]:
    return {name: table.number(name, 0.0) for name, _ in table.items()}


def _vector(table: Table, key: str) -> Vector:
    values = table.entries(key) if key in table else [0, 0, 0]
    if len(values) != 3 or not all(map(is_number, values)):
        raise table.wrong(key, "three numbers, such as [10, 0, 0]")
    return float(values[0]), float(values[1]), float(values[2])
