"""Copies a file's data into the open file, where a job may change it."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import bpy
from bpy.types import ID, Object, Scene, Text

from ..read.sources import is_open_file, opened
from ..read.untrusted import without_python
from ..scratch import quiet
from . import species_store

_KINDS = ("scenes", "objects", "materials", "texts")


@dataclass(frozen=True)
class Appended:
    """A file's data, as data-blocks of the open file that nothing else uses."""

    scene: Scene
    names: dict[ID, str]
    """What each object and material is called in its own file."""
    species_blocks: list[Text]

    @property
    def objects(self) -> dict[str, Object]:
        return {name: block for block, name in self.names.items() if isinstance(block, Object)}


def appended(path: Path | None) -> Appended:
    """Append a copy of a file's data. None stands for the open file."""
    if path and path.suffix.lower() == ".blend" and not is_open_file(path):
        return _appended(path)
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "copy.blend"
        if path is None or is_open_file(path):
            _write(copy, {bpy.context.scene, *species_store.species_blocks()})
        else:
            with opened(path) as scene:  # What this imports is removed again at the end of the block.
                _write(copy, {scene})
        return _appended(copy)


def _write(path: Path, blocks: set[ID]) -> None:
    with quiet():
        bpy.data.libraries.write(str(path), blocks, path_remap="ABSOLUTE")


def _appended(path: Path) -> Appended:
    libraries = set(bpy.data.libraries)
    with without_python(), quiet(), bpy.data.libraries.load(str(path.resolve())) as (inside, wanted):
        names = {kind: list(getattr(inside, kind)) for kind in _KINDS}
        for kind in _KINDS:
            setattr(wanted, kind, list(names[kind]))
    known = {
        block: name
        for kind in ("objects", "materials")
        for block, name in zip(getattr(wanted, kind), names[kind], strict=True)
        if block
    }
    scene = max(filter(None, wanted.scenes), key=lambda scene: len(scene.objects), default=None)
    if scene is None:
        scene = bpy.data.scenes.new(path.stem)
        for item in filter(None, wanted.objects):
            scene.collection.objects.link(item)
    bpy.data.batch_remove([one for one in bpy.data.libraries if one not in libraries and not one.users_id])
    return Appended(scene, known, list(filter(species_store.is_species_block, wanted.texts)))


@contextlib.contextmanager
def packing() -> Iterator[None]:
    """Pack the images that are loaded inside, so that they resolve wherever the file goes."""
    before = set(bpy.data.images)
    yield
    for image in set(bpy.data.images) - before:
        if image.source == "FILE" and not image.packed_file and not image.library:
            with contextlib.suppress(RuntimeError), quiet():  # A missing one was noted when it was read.
                image.pack()
