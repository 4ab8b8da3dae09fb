"""The settings of a take, and reading them from a recipe's `[takes]` tables."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from ...body.anatomy.hints import NO_HINTS, AnatomyHints
from ...genetics.genes import is_number
from ...motion.clip import Clip, FootPart
from ..text.tables import Table
from .anatomy import hints_from_data

SHORTEST_PERIOD, LONGEST_PERIOD = 0.2, 600.0
_TIMING_KEYS = ("frames", "period", "loop", "travel")
_KEYS = (*_TIMING_KEYS, "export", "map", "anatomy", "contacts", "pins", "blend", "x", "parts")


@dataclass(frozen=True)
class Span:
    """A range within a clip, with both ends included. A "share" runs from 0 at its start to 1 at its end."""

    start: float
    stop: float
    unit: Literal["frame", "second", "share"] = "frame"

    def frames_in(self, clip: Clip) -> tuple[int, int]:
        """The nearest frames. Seconds stop at the clip's end, since it may have been shortened under them."""
        end = len(clip) - 1
        scale = {"frame": 1, "second": clip.rate, "share": end}[self.unit]
        first, last = round(self.start * scale), round(self.stop * scale)
        return (min(first, end), min(last, end)) if self.unit == "second" else (first, last)


@dataclass(frozen=True)
class PinSetting:
    bone: str
    span: Span
    target: str | tuple[float, ...]
    """An object's name, or a place beside a character that stands at the origin and faces -Y."""


@dataclass(frozen=True)
class TakeSettings:
    """What the artist asks of one take, in a recipe or in the Motion panel. None keeps what is found."""

    name: str
    span: Span | None = None
    """The part of the clip that is used. Contacts and pins count from its start, after any retiming."""
    loop: bool | None = None
    period: float | None = None
    """The seconds that a loop is made to last."""
    travel: bool | None = None
    export: bool = True
    bone_map: Mapping[str, str] = field(default_factory=dict)
    hints: AnatomyHints = NO_HINTS
    """Corrections to the anatomy of the rig in the clip's own file."""
    contacts: tuple[tuple[str, FootPart, Span], ...] | None = None
    keep_other_feet: bool = False
    """Whether a foot that `contacts` does not name keeps the contacts that were found for it."""
    pins: tuple[PinSetting, ...] = ()
    blend: tuple[str, ...] = ()
    """The two takes that this one mixes, or none."""
    x: float = 0.5
    parts: Mapping[str, float] = field(default_factory=dict)


def takes_from_data(data: Any) -> dict[str, TakeSettings]:
    entries = Table(data, "[takes]").items()
    return {name: _take(name, Table(entry, f"[takes.{name}]", _KEYS)) for name, entry in entries}


def _take(name: str, table: Table) -> TakeSettings:
    blend, bones, parts = table.texts("blend", ()), table.table("map"), table.table("parts")
    if len(blend) != 2 and any(key in table for key in ("blend", "x", "parts")):
        raise table.wrong("blend", 'the two clips to mix, such as ["Walk", "Run"]')
    contacts = tuple(_contact(entry, f"a contact in {table.where}") for entry in table.entries("contacts"))
    period = table.number("period", 1.0)
    if not SHORTEST_PERIOD <= period <= LONGEST_PERIOD:
        raise table.wrong("period", f"seconds from {SHORTEST_PERIOD} to {LONGEST_PERIOD:.0f}")
    return TakeSettings(
        name,
        span=_span(table) if "frames" in table else None,
        period=period if "period" in table else None,
        loop=table.boolean("loop", None),
        travel=table.boolean("travel", None),
        export=table.boolean("export", True),
        bone_map={bone: bones.text(bone, "") for bone, _ in bones.items()},
        hints=hints_from_data(table.raw("anatomy", {})),
        contacts=contacts if "contacts" in table else None,
        keep_other_feet=bool(contacts),
        pins=tuple(_pin(entry, f"a pin in {table.where}") for entry in table.entries("pins")),
        blend=blend,
        x=table.number("x", TakeSettings.x),
        parts={part: parts.number(part, 0.0) for part, _ in parts.items()},
    )


def _span(table: Table) -> Span:
    return Span(*table.pair("frames", (0.0, 0.0)))


def _contact(entry: Any, where: str) -> tuple[str, FootPart, Span]:
    table = Table(entry, where, ("foot", "part", "frames"))
    table.require("foot", "frames")
    return table.text("foot", ""), table.word("part", "heel", ("heel", "toe")), _span(table)


def _pin(entry: Any, where: str) -> PinSetting:
    table = Table(entry, where, ("bone", "frames", "at"))
    table.require("bone", "frames", "at")
    at = table.raw("at")
    is_place = isinstance(at, list | tuple) and len(at) == 3 and all(map(is_number, at))
    if not (is_place or isinstance(at, str)):
        raise table.wrong("at", "an object's name, or a place such as [0.3, -0.4, 1.2]")
    return PinSetting(table.text("bone", ""), _span(table), tuple(at) if is_place else at)
