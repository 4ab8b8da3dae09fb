"""The files of a crowd beside the exporter's own: the placed scene, the preview, Godot's, and a caller's."""

from __future__ import annotations

import hashlib
import json
import math
from collections.abc import Container, Mapping, Sequence
from functools import partial
from pathlib import Path

from ...diagnostics import GeneticError
from ...formats.crowd.digests import digest_of
from ...formats.crowd.listing import MANIFEST, PREVIEW, SCENE, FileRecord, is_inside
from ...formats.files import checksum_of
from ...formats.godot.scene import PlacedCharacter, characters_scene, scripts
from ...formats.recipe import Recipe
from ...genetics import Population
from .exporter import CrowdExporter
from .manifest import Placement
from .preview import preview, preview_digest
from .tasks import ExportTask

GODOT_SCENE = "crowd.tscn"
"""The scene that plays a crowd. Only Godot gets one, as no other engine can be run in tests."""


def overview_tasks(
    exporter: CrowdExporter,
    tasks: Sequence[ExportTask],
    population: Population,
    rows: Sequence[int],
    placements: Sequence[Placement],
    recipe: Recipe,
    registered: Container[str] = (),
) -> list[ExportTask]:
    """The placed scene and the preview, which show everyone, if the recipe asks for them.

    `registered` has the ids of the artist's own parents.
    """
    digests, found = [task.digest for task in tasks], []
    if recipe.scene:
        placed = [(index, place, math.radians(heading)) for index, (place, heading) in enumerate(placements)]
        digest = digest_of(repr((digests, placed)))
        found.append(ExportTask(SCENE, digest, make=partial(exporter.scene, placed)))
    if recipe.preview:
        shown = exporter.compiled, population, rows, registered
        found.append(ExportTask(PREVIEW, preview_digest(*shown), make=partial(preview, *shown)))
    return found


def extra_tasks(extras: Mapping[str, bytes | Path], others: Sequence[ExportTask]) -> list[ExportTask]:
    """A task for each of these files, whose content is given as bytes or as a file to copy."""
    taken, tasks = {MANIFEST, *(task.name.lower() for task in others)}, []
    for name, content in extras.items():
        if name.lower() in taken or not is_inside(name):
            raise GeneticError(f"Two files of the crowd would be called {name}. Rename that character.")
        if isinstance(content, Path):
            tasks.append(ExportTask(name, checksum_of(content), make=content.read_bytes))
        else:
            tasks.append(ExportTask(name, hashlib.sha256(content).hexdigest(), make=partial(bytes, content)))
    return tasks


def godot_tasks(
    exporter: CrowdExporter, others: Sequence[ExportTask], placements: Sequence[Placement]
) -> list[ExportTask]:
    """Godot's scripts, and the scene unless it is among the `others`, as it is for a simulation."""
    tasks = extra_tasks(scripts(), others)
    if all(task.name != GODOT_SCENE for task in others):
        names = [person.name for person in exporter.people]
        digest = digest_of(repr(([task.digest for task in (*others, *tasks)], names, placements)))
        tasks.append(ExportTask(GODOT_SCENE, digest, make_last=partial(_godot_scene, exporter, placements)))
    return tasks


def _godot_scene(
    exporter: CrowdExporter, placements: Sequence[Placement], records: Mapping[str, FileRecord]
) -> bytes:
    """It is made last, because a character's speeds are known only from the record of its file."""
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
