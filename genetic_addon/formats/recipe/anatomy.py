"""A recipe's `[anatomy]` table: the artist's corrections to the anatomy that is found automatically."""

from __future__ import annotations

from dataclasses import asdict, fields
from typing import Any, get_args

from ...body.anatomy.hints import FACINGS, AnatomyHints, LimbHint, LimbKind, Point
from ...body.face.model import LANDMARKS
from ...body.rig.bone_names import Side
from ...diagnostics import GeneticError
from ..text.tables import Table

ANATOMY_KEYS = tuple(field.name for field in fields(AnatomyHints))
_FARTHEST = 1e9
"""This keeps out infinity, and what is not a number."""


def hints_from_data(data: Any) -> AnatomyHints:
    """Read the table. Its bone names are checked later, when the rig is known."""
    table = Table(data, "[anatomy]", ANATOMY_KEYS)
    # `Table.word` ignores hyphens, so it would take X for -X.
    facing = table.text("facing", "").strip().upper()
    facing = f"+{facing}" if facing in ("X", "Y") else facing
    if facing and facing not in FACINGS:
        raise table.wrong("facing", f"one of {', '.join(FACINGS)}")
    return AnatomyHints(
        facing=facing,
        hips=table.text("hips", ""),
        head=table.text("head", ""),
        tail=table.text("tail", ""),
        limbs=tuple(map(_limb, table.entries("limbs"))),
        ignore=table.texts("ignore", ()),
        face=table.boolean("face", True),
        landmarks=_landmarks(table.raw("landmarks", {})),
    )


def hints_to_data(hints: AnatomyHints) -> dict[str, Any]:
    """Return the table that gives these hints, without its empty values."""
    limbs = [{key: value for key, value in asdict(limb).items() if value} for limb in hints.limbs]
    landmarks = {name: list(point) for name, point in hints.landmarks}
    data = asdict(hints) | {"limbs": limbs, "ignore": list(hints.ignore), "landmarks": landmarks}
    return {key: value for key, value in data.items() if (not value if key == "face" else value)}


def _landmarks(data: Any) -> tuple[tuple[str, Point], ...]:
    table, found = Table(data, "[anatomy.landmarks]", LANDMARKS), []
    for name, point in table.items():
        numbers = isinstance(point, list | tuple) and all(type(x) in (int, float) for x in point)
        if not numbers or len(point) != 3 or not all(abs(x) < _FARTHEST for x in point):
            raise table.wrong(name, "X, Y and Z in metres from the head's bone, as `inspect` lists them")
        found.append((name, (float(point[0]), float(point[1]), float(point[2]))))
    return tuple(sorted(found))


def _limb(entry: Any) -> LimbHint:
    table = Table(entry, "a limb of [anatomy]", ("bone", "kind", "side"))
    if not table.text("bone", "") or "kind" not in table:
        raise GeneticError(
            'Each limb in [anatomy] needs a bone and a kind, as in {bone = "Bone.007", kind = "wing"}.'
        )
    kind, side = table.word("kind", None, get_args(LimbKind)), table.word("side", None, get_args(Side))
    return LimbHint(table.text("bone", ""), kind, side)
