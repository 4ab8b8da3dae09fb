"""The `[takes]` tables of a recipe: how each clip is to be treated, and which are blends of others."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from ...body.anatomy.hints import NO_HINTS, AnatomyHints, hints_from_data
from ...genetics.genes import is_number
from ...motion.clip import Contact
from ..text.tables import Table

SHORTEST_PERIOD, LONGEST_PERIOD = 0.2, 600.0
_KEYS = (
    "frames",
    "period",
    "loop",
    "travel",
    "export",
    "map",
    "anatomy",
    "contacts",
    "pins",
    "blend",
    "x",
    "parts",
)


@dataclass(frozen=True)
class PinSetting:
    bone: str
    first: int
    last: int
    target: str | tuple[float, ...]
    """An object of the source, or a place beside a character that stands at the origin and faces -Y."""


@dataclass(frozen=True)
class TakeSettings:
    loop: bool | None = None
    """None leaves it as it is found."""
    travel: bool | None = None
    export: bool = True
    bone_map: Mapping[str, str] = field(default_factory=dict)
    hints: AnatomyHints = NO_HINTS
    """For the rig of the clip's own file."""
    contacts: tuple[Contact, ...] | None = None
    pins: tuple[PinSetting, ...] = ()
    blend: tuple[str, ...] = ()
    """The two clips that this one mixes, or none."""
    x: float = 0.5
    parts: Mapping[str, float] = field(default_factory=dict)
    frames: tuple[int, int] | None = None
    """The stretch of the clip that is used."""
    period: float | None = None
    """The seconds that a loop is made to last."""


def takes_from_data(data: Any) -> dict[str, TakeSettings]:
    return {
        name: _take(Table(entry, f"[takes.{name}]", _KEYS)) for name, entry in Table(data, "[takes]").items()
    }


def _take(table: Table) -> TakeSettings:
    blend, bones, parts = table.texts("blend", ()), table.table("map"), table.table("parts")
    if len(blend) != 2 and any(key in table for key in ("blend", "x", "parts")):
        raise table.wrong("blend", 'the two clips to mix, such as ["Walk", "Run"]')
    contacts = tuple(_contact(entry, f"a contact in {table.where}") for entry in table.entries("contacts"))
    period = table.number("period", 1.0)
    if not SHORTEST_PERIOD <= period <= LONGEST_PERIOD:
        raise table.wrong("period", f"seconds from {SHORTEST_PERIOD} to {LONGEST_PERIOD:.0f}")
    return TakeSettings(
        frames=_frames(table) if "frames" in table else None,
        period=period if "period" in table else None,
        loop=table.boolean("loop", None),
        travel=table.boolean("travel", None),
        export=table.boolean("export", True),
        bone_map={name: bones.text(name, "") for name, _ in bones.items()},
        hints=hints_from_data(table.raw("anatomy", {})),
        contacts=contacts if "contacts" in table else None,
        pins=tuple(_pin(entry, f"a pin in {table.where}") for entry in table.entries("pins")),
        blend=blend,
        x=table.number("x", TakeSettings.x),
        parts={name: parts.number(name, 0.0) for name, _ in parts.items()},
    )


def _frames(table: Table) -> tuple[int, int]:
    first, last = table.pair("frames", (0.0, 0.0))
    return round(first), round(last)


def _contact(entry: Any, where: str) -> Contact:
    table = Table(entry, where, ("foot", "part", "frames"))
    table.require("foot", "frames")
    return Contact(table.text("foot", ""), table.word("part", "heel", ("heel", "toe")), *_frames(table))


def _pin(entry: Any, where: str) -> PinSetting:
    table = Table(entry, where, ("bone", "frames", "at"))
    table.require("bone", "frames", "at")
    at = table.raw("at")
    if not (
        isinstance(at, str) or (isinstance(at, list | tuple) and len(at) == 3 and all(map(is_number, at)))
    ):
        raise table.wrong("at", "an object's name, or a place such as [0.3, -0.4, 1.2]")
    return PinSetting(table.text("bone", ""), *_frames(table), at if isinstance(at, str) else tuple(at))
