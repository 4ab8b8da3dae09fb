"""Storing the part of one agent on its rig: where it is sent, the clips that it plays, and its pin."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

from bpy.types import Object, Scene

from ...diagnostics import GeneticError
from ...formats.simulation.recording import RECORDING, recording_from_data
from ...life.direction.zones import Part
from ...life.record import Recording
from ..spawn.character_objects import CHARACTER, CharacterObject
from .baked_actions import is_performing

KEYS = {
    "place": "genetic_sent_to",
    "clip": "genetic_plays",
    "walk": "genetic_walks",
    "pinned": "genetic_pinned",
}


def cast_in(scene: Scene) -> list[CharacterObject]:
    """Return the spawned characters of a scene, which may be linked from another file."""
    rigs = sorted((item for item in scene.objects if CHARACTER in item), key=lambda item: item.name)
    return [CharacterObject(rig) for rig in rigs]


def shown_part(rig: Object) -> dict[str, Any]:
    """Return what the artist has set, with the place by name."""
    given = {name: rig[key] for name, key in KEYS.items() if rig.get(key)}
    return {name: value.name if isinstance(value, Object) else value for name, value in given.items()}


def is_pinned(rig: Object) -> bool:
    return bool(rig.get(KEYS["pinned"])) and has_recording(rig)


def has_recording(rig: Object) -> bool:
    return RECORDING in rig and is_performing(rig)


def recording_of(rig: Object) -> Recording:
    return recording_from_data(rig[RECORDING], rig.name)


def read_parts(scene: Scene) -> dict[str, Part]:
    """Return, by id, the part of each character in the scene that has one."""
    parts = {}
    for character in cast_in(scene):
        if given := shown_part(rig := character.rig):
            place, clip, walk = (str(given.get(name, "")) for name in ("place", "clip", "walk"))
            parts[character.id] = Part(place, clip, walk, recording_of(rig) if is_pinned(rig) else None)
    return parts


def set_part(rigs: Sequence[Object], changes: Mapping[str, Any]) -> None:
    """Change entries of the rigs' parts. An empty value takes the entry away."""
    for rig in (rig for rig in rigs if rig.library):
        raise GeneticError(f"'{rig.name}' is linked from a library. Direct it there, or make it local.")
    for rig in rigs:
        for name, value in changes.items():
            rig.pop(KEYS[name], None)
            if value:
                rig[KEYS[name]] = value
