"""A species' takes, kept beside it in the .blend. Pointers survive renaming, and are appended with it."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import lru_cache
from typing import Any

import bpy
from bpy.types import Action, Object, Text

from ...diagnostics import GeneticError
from . import species_store

FORMAT = 1
_PROPERTY = "genetic_takes"
_POINTERS = ("action", "rig", "pins")


@dataclass(frozen=True)
class StoredPin:
    """A pin. Every character reaches for the place that `target` has relative to the rig `beside`."""

    bone: str
    start: float
    stop: float
    """Both are in seconds from the take's start."""
    target: Object | None = None
    beside: Object | None = None
    """None stands for the template."""


@dataclass(frozen=True)
class StoredTake:
    """An action, a clip of a file or the library, or a blend, and what the artist has made of it."""

    key: str
    name: str
    action: Action | None = None
    rig: Object | None = None
    """The armature that plays the action, if not the template's."""
    rate: float = 0.0
    """The frames a second that the action was made for."""
    file: str = ""
    clip: str = ""
    """The clip's name in the file or, without a file, in the add-on's library."""
    blend: Sequence[str] = ()
    """The keys of the two takes that it mixes."""
    x: float = 0.5
    parts: Mapping[str, float] = field(default_factory=dict)
    bone_map: Mapping[str, str] = field(default_factory=dict)
    span: Sequence[float] | None = None
    """The seconds of the clip that are used. Here and below, None leaves it as it is found."""
    loop: bool | None = None
    period: float | None = None
    travel: bool | None = None
    contacts: Sequence[Sequence[Any]] | None = None
    """Foot, part, start and stop, the last two as shares of the take, so that they outlast retiming."""
    pins: Sequence[StoredPin] = ()
    export: bool = True
    found: Mapping[str, Any] = field(default_factory=dict)
    """What the panel shows without reading the clip."""

    @property
    def from_library(self) -> bool:
        return bool(self.clip) and not self.file


def load(species_block: Text) -> list[StoredTake]:
    with species_store.undamaged(species_block):
        data = _data(species_block)
        return [_take(entry) for entry in data["takes"]] if data else []


def save(species_block: Text, takes: Sequence[StoredTake]) -> None:
    species_store.check_writable(species_block)
    _data(species_block)
    entries = [_entry(take) for take in takes]
    species_block.pop(_PROPERTY, None)
    species_block[_PROPERTY] = {"format": FORMAT, "takes": entries}


def file_of(species_block: Text, take: StoredTake) -> str:
    """The take's clip file. A linked species' relative paths start from its own .blend."""
    return bpy.path.abspath(take.file, library=species_block.library) if species_block.library else take.file


def _data(species_block: Text) -> Any:
    data = species_block.get(_PROPERTY)
    if data and data["format"] > FORMAT:
        raise GeneticError(
            f"The takes of '{species_block.name}' were saved by a newer Genetic Characters. "
            "Update the add-on."
        )
    return data


def _entry(take: StoredTake) -> dict[str, Any]:
    plain = {one.name: getattr(take, one.name) for one in fields(take) if one.name not in _POINTERS}
    pins = [_present(vars(pin)) for pin in take.pins]
    return _present({"settings": json.dumps(plain), "action": take.action, "rig": take.rig, "pins": pins})


def _present(values: Mapping[str, Any]) -> dict[str, Any]:
    return {name: value for name, value in values.items() if value is not None}


def _take(entry: Any) -> StoredTake:
    pins = tuple(StoredPin(**pin) for pin in entry["pins"])
    return StoredTake(
        **_parsed(entry["settings"]), action=entry.get("action"), rig=entry.get("rig"), pins=pins
    )


@lru_cache(maxsize=256)
def _parsed(text: str) -> Mapping[str, Any]:
    """The result is cached, because a panel loads the takes for every field that it draws."""
    return json.loads(text)
