"""The scene that plays a crowd in its engine. Only Godot gets one, as no other can be run in tests."""

from __future__ import annotations

import json
from collections.abc import Mapping, Sequence

from ...formats.crowd.digests import digest_of
from ...formats.crowd.listing import FileRecord
from ...formats.godot.scene import PlacedCharacter, characters_scene
from .exporter import CrowdExporter
from .manifest import Placement
from .tasks import ExportTask

GODOT_SCENE = "crowd.tscn"


def scene_digest_of(
    exporter: CrowdExporter, tasks: Sequence[ExportTask], placements: Sequence[Placement]
) -> str:
    """Changes whenever the scene would."""
    names = [person.name for person in exporter.people]
    return digest_of(repr(([task.digest for task in tasks], names, placements)))


def godot_scene(
    exporter: CrowdExporter, placements: Sequence[Placement], records: Mapping[str, FileRecord]
) -> bytes:
    """It is made last, because a character's speeds are known only from the receipt of its file."""
    shared, characters = exporter.preset().get("clips", []), []
    for person, file, (position, heading) in zip(exporter.people, exporter.files, placements, strict=True):
        entry = json.loads(records[file].entry)
        scale = entry.get("clip_scale", 1.0)
        speeds = {
            take["name"]: take["speed"] * scale for take in entry.get("takes", shared) if take["in_place"]
        }
        characters.append(
            PlacedCharacter(person.name, file, position, heading, speeds, scale, entry.get("lod_files", ()))
        )
    return characters_scene(
        characters,
        (finish for index in range(len(exporter.files)) for finish in exporter.finishes(index).values()),
        [take.clip for take in exporter.takes.prepared],
        exporter.compiled.template,
        exporter.rig,
        clip_files=list(exporter.clips),
    )
