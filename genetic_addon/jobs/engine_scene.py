"""The scene that plays a crowd in its engine. Only Godot gets one, as no other can be run in tests."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from ..formats.crowd_listing import Receipt
from ..formats.digests import digest_of
from ..formats.godot.scene import PlacedCharacter, characters_scene
from .manifest import Placement
from .orders import Order
from .press import Press

GODOT_SCENE = "crowd.tscn"


def scene_digest_of(press: Press, orders: Sequence[Order], placements: Sequence[Placement]) -> str:
    """Changes whenever the scene would."""
    names = [person.name for person in press.people]
    return digest_of(repr(([order.digest for order in orders], names, placements)))


def godot_scene(press: Press, placements: Sequence[Placement], receipts: Mapping[str, Receipt]) -> bytes:
    """It is made last, because a character's speeds are known only from the receipt of its file."""
    shared, characters = press.preset().get("clips", []), []
    for person, file, (position, heading) in zip(press.people, press.files, placements, strict=True):
        entry = json.loads(receipts[file].entry)
        scale = entry.get("clip_scale", 1.0)
        speeds = {
            take["name"]: take["speed"] * scale for take in entry.get("takes", shared) if take["in_place"]
        }
        characters.append(
            PlacedCharacter(person.name, file, position, heading, speeds, scale, entry.get("lod_files", ()))
        )
    return characters_scene(
        characters,
        (finish for index in range(len(press.files)) for finish in press.finishes(index).values()),
        [take.clip for take in press.takes.prepared],
        press.mould.template,
        press.rig,
        clip_files=list(press.clips),
    )
