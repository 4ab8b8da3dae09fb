"""Keeps a crowd's images from being replaced or removed because the source has lost a texture."""

from __future__ import annotations

import hashlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from ...body.template import MissingTexture
from ...diagnostics import Diagnostic, GeneticError
from ...formats.crowd.listing import MANIFEST, FileRecord, is_inside, read_manifest
from ...formats.images.textures import FOLDER
from ...formats.instanced.index import INDEX_PATH
from ...wording import listing
from .exporter import CrowdExporter
from .tasks import ExportTask, encode_task


def missing_textures(notes: Iterable[Diagnostic]) -> list[str]:
    """Name each texture that the files would have had, with its material, as crowd.json lists it."""
    return sorted({note.texture for note in notes if isinstance(note, MissingTexture)})


def check_textures(
    out: Path, missing: Sequence[str], exporter: CrowdExporter | None = None, tasks: Sequence[ExportTask] = ()
) -> None:
    """Refuse to write over a crowd that has images, if a texture is missing that was not missing then.

    Images that the `exporter` would write again as they are do not count.
    """
    earlier, named = read_manifest(out / MANIFEST), {task.name: task for task in tasks}
    lost = [texture for texture in missing if texture not in earlier.missing_textures]
    # Version 0.2.0 did not list what was missing, so a crowd that would lose no image is let through.
    if lost and any(_loses_image(out, record, exporter, named) for record in earlier.records):
        raise GeneticError(
            f"The source is missing {listing(lost)}, so the crowd in {out} would lose textures. Restore "
            "what is missing or unreadable, or use Find Missing Files. To export without it, choose another "
            "folder or use --overwrite."
        )


def _loses_image(
    out: Path, record: FileRecord, exporter: CrowdExporter | None, tasks: Mapping[str, ExportTask]
) -> bool:
    path = out / record.name
    if not (is_inside(record.name) and path.is_file()):
        return False
    if path.suffix == ".glb":
        return b'"images":' in path.read_bytes()
    if record.name == INDEX_PATH:
        return any(key in path.read_bytes() for key in (b'"picture":', b'"normal_map":'))
    return f"{FOLDER}/" in record.name and (  # A simulation's set has a folder of its own.
        exporter is None
        or record.name not in tasks
        or hashlib.sha256(encode_task(exporter, tasks[record.name]).data).hexdigest() != record.checksum
    )
