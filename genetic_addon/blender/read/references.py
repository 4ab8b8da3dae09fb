"""Tells which other files the source files refer to, such as textures and libraries."""

from __future__ import annotations

import contextlib
import json
import struct
from collections.abc import Iterable, Iterator, Sequence
from contextvars import ContextVar
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import unquote

import bpy

from ...formats.gltf.chunks import split_glb
from ..scratch import all_blocks


@dataclass
class References:
    paths: set[Path] = field(default_factory=set)
    """The files that were read, and those that were looked for."""
    complete: bool = True
    """False if what was read may also depend on something else."""


_recorded: ContextVar[References] = ContextVar("references")


@contextlib.contextmanager
def recording() -> Iterator[References]:
    """Gather the references of each source file that is read inside."""
    # A library that is linked already shows what its file held then, and not what it holds now.
    token = _recorded.set(found := References(complete=not bpy.data.libraries))
    try:
        yield found
    finally:
        _recorded.reset(token)


def record(path: Path, blocks: Iterable[bpy.types.ID]) -> None:
    """Note a source file that is open, and that brought these data-blocks."""
    if (found := _recorded.get(None)) is None:
        return
    images = [block for block in blocks if isinstance(block, bpy.types.Image) and not block.packed_file]
    found.paths.add(path.resolve())
    if path.suffix.lower() == ".blend":
        found.paths.update(Path(one) for one in bpy.utils.blend_paths(absolute=True))
        # One path stands for all the tiles or frames of an image.
        found.complete &= not any(image.source in ("TILED", "SEQUENCE") for image in images)
    elif path.suffix.lower() == ".fbx":
        found.complete &= not images  # The importer searches folders for them.
    else:
        try:
            found.paths.update(_gltf_references(path.resolve()))
        except (OSError, ValueError, LookupError, TypeError, AttributeError, struct.error):
            found.complete = False


def surroundings(files: Sequence[Path]) -> list[str]:
    """Return what in this Blender bears on how files are imported: its importers, and the names in use."""
    if all(path.suffix.lower() == ".blend" for path in files):
        return []
    return [*dir(bpy.ops.import_scene), *(block.name for block in all_blocks())]


def _gltf_references(path: Path) -> list[Path]:
    data = path.read_bytes()
    document = split_glb(data)[0] if data.startswith(b"glTF") else json.loads(data)
    uris = [one.get("uri", "") for kind in ("buffers", "images") for one in document.get(kind, ())]
    return [path.parent / unquote(uri) for uri in uris if uri and not uri.startswith("data:")]
