"""Opening a character file beside the artist's own work, without disturbing it."""

from __future__ import annotations

import contextlib
import io
import logging
import re
import tempfile
from collections.abc import Iterator
from contextvars import ContextVar
from pathlib import Path
from typing import Any

import bpy

from ...diagnostics import GeneticError, warn
from ...formats.gltf import vrm
from ..scratch import (
    SCRATCH,
    acting_on,
    all_blocks,
    all_or_nothing,
    new_scratch_scene,
    quiet,
    remove,
    temporary_data,
)
from . import references
from .untrusted import without_python

SUFFIXES = (".blend", ".glb", ".gltf", ".vrm", ".fbx")
_DECOMPRESS = "decompress it with `gltf-transform copy IN.glb OUT.glb`, or export it without compression."
_COMPRESSIONS = {
    r"_meshopt_|Meshopt decoder": (
        "meshopt compression",
        f"Use Blender 5.2 or later from blender.org, {_DECOMPRESS}",
    ),
    r"_draco|Draco decoder": ("Draco compression", f"Use a Blender from blender.org, {_DECOMPRESS}"),
    r"_basisu": ("KTX2 (Basis Universal) texture compression", "Export it with PNG or JPEG textures."),
}
"""Each compression and its remedy, by what the importer says when it lacks the extension or decoder."""


def open_file() -> Path | None:
    """The .blend that is open, if it has been saved."""
    return Path(bpy.data.filepath) if bpy.data.filepath else None


def is_open_file(path: Path | None) -> bool:
    """Whether the path is that of the open .blend, for which None stands too."""
    current = open_file()
    return path is None or bool(current and path.exists() and current.exists() and path.samefile(current))


def is_open(scene: bpy.types.Scene) -> bool:
    """Whether `opened` gave the artist's own scene."""
    return scene == bpy.context.scene and not scene.name.startswith(SCRATCH)


def is_imported(scene: bpy.types.Scene) -> bool:
    """Whether `opened` made the scene from a file that is no .blend."""
    return scene.name.startswith(SCRATCH)


def resolve(path: str) -> Path:
    """The full path of one that starts with `//`, and so lies beside the open .blend."""
    if not bpy.data.filepath:
        raise GeneticError(
            f"{path} is relative to the .blend, which is not saved. Save it, or give a full path."
        )
    return Path(bpy.path.abspath(path))


class SourceFile:
    """A file that is linked or imported when it is first read, and stays until it is closed."""

    def __init__(self, path: Path) -> None:
        self.path, self.is_linked = path, path.suffix.lower() == ".blend"
        self._names: dict[int, str] = {}
        """The name of each data-block that it brought, by `session_uid`."""
        self._in_use = False

    def blocks(self) -> list[bpy.types.ID]:
        return [block for block in all_blocks() if block.session_uid in self._names]

    @contextlib.contextmanager
    def reading(self) -> Iterator[bpy.types.Scene]:
        """Give its scene. Whatever the reader makes is removed on leaving."""
        if not self.blocks():
            before = {block.session_uid for block in all_blocks()}
            with all_or_nothing():
                self._scene = _link(self.path) if self.is_linked else _imported(self.path)
            self._names = {b.session_uid: b.name for b in all_blocks() if b.session_uid not in before}
        references.record(self.path, self.blocks())
        with temporary_data(), contextlib.nullcontext() if self.is_linked or self._in_use else self._active():
            yield self._scene

    def close(self) -> None:
        remove(self.blocks())

    @contextlib.contextmanager
    def _active(self) -> Iterator[None]:
        """An import has its own names only while it is read, so that other files can have the same."""
        blocks, self._in_use = self.blocks(), True
        for block in blocks:
            block.name = self._names[block.session_uid]
        try:
            with acting_on(self._scene):
                yield
        finally:
            self._in_use = False
            for block in blocks:
                block.name = f"{SCRATCH} block {block.session_uid}"


_kept: ContextVar[dict[Path, SourceFile]] = ContextVar("kept_sources")


@contextlib.contextmanager
def keeping(files: dict[Path, SourceFile]) -> Iterator[None]:
    """Make `opened` reuse these files and add to them. The caller closes them, and must not yield inside."""
    token = _kept.set(files)
    try:
        yield
    finally:
        _kept.reset(token)


def close_kept(*, linked: bool = True, imported: bool = True) -> None:
    """Remove the data of the running job's files. One that is read again is opened again."""
    for file in _kept.get({}).values():
        if linked if file.is_linked else imported:
            file.close()


def kept_blocks() -> set[bpy.types.ID]:
    """The data-blocks that are in the open file only because the running job has read them."""
    return {block for file in _kept.get({}).values() for block in file.blocks()}


@contextlib.contextmanager
def opened(path: Path | None) -> Iterator[bpy.types.Scene]:
    """The scene that a file holds, for reading; None is the open file.

    What was loaded is removed on leaving or, inside `keeping`, when the job closes it.
    """
    if path is None or is_open_file(path):
        close_kept(linked=False)  # An import's actions would pass for the open file's own.
        yield bpy.context.scene
        return
    if path.is_dir():
        raise GeneticError(f"{path} is a folder. Give a character file in it: {', '.join(SUFFIXES)}.")
    if not path.is_file():
        raise GeneticError(f"There is no file {path}. Check the path.")
    if path.suffix.lower() not in SUFFIXES:
        raise GeneticError(f"{path.name} is not a character file. Give one of: {', '.join(SUFFIXES)}.")
    file, kept, key = SourceFile(path), _kept.get(None), path.resolve()
    with contextlib.ExitStack() as stack:
        # Only the first import is kept, since the actions of a later one would pass for its own.
        if kept is not None and (key in kept or file.is_linked or all(f.is_linked for f in kept.values())):
            file = kept.setdefault(key, file)
        else:
            stack.callback(file.close)
        yield stack.enter_context(file.reading())


def _imported(path: Path, **options: Any) -> bpy.types.Scene:
    """A new scene, into which the file has been imported."""
    with temporary_data() as wanted, acting_on(new_scratch_scene()) as scene:
        _import(path, **options)
        if options or path.suffix.lower() == ".fbx" or not _rigid_on_scaled_rig(scene):
            wanted += all_blocks()
            return scene
    # By default the glTF importer divides bone lengths by the rig's scale, which moves rigid meshes.
    return _imported(path, bone_heuristic="TEMPERANCE")


def _rigid_on_scaled_rig(scene: bpy.types.Scene) -> bool:
    hung = [item for item in scene.objects if item.type == "MESH" and item.parent_type == "BONE"]
    return any(abs(max(item.parent.scale[:]) - 1) > 1e-3 for item in hung)


def _link(path: Path) -> bpy.types.Scene:
    """Link a .blend's main scene. Unlike appending, this keeps names; unlike opening, it runs nothing."""
    known = set(bpy.data.libraries)
    try:
        with (
            without_python(),
            quiet(),
            bpy.data.libraries.load(str(path.resolve()), link=True) as (inside, wanted),
        ):
            wanted.scenes = list(inside.scenes)
            wanted.actions = list(inside.actions)
            wanted.texts = list(inside.texts)
            wanted.objects = [] if inside.scenes else list(inside.objects)
    except OSError as error:
        raise GeneticError(
            f"Blender {bpy.app.version_string} cannot read {path}: it is damaged, or was saved by a much "
            "newer Blender. Open it in Blender and save it again."
        ) from error
    for library in {
        block.library for block in (*bpy.data.collections, *bpy.data.objects) if block.is_missing
    }:
        if library not in known:
            warn(
                f"{path.name} links data that is not in {library.filepath}, or that file is missing. "
                "Restore it, or use File > External Data > Find Missing Files."
            )
    scenes = [scene for scene in wanted.scenes if scene]
    if scenes:
        return max(scenes, key=lambda scene: sum(item.type in {"MESH", "ARMATURE"} for item in scene.objects))
    scene = bpy.data.scenes.new(path.stem)
    for item in filter(None, wanted.objects):
        scene.collection.objects.link(item)
    return scene


def _import(path: Path, **options: Any) -> None:
    operator, add_on = ("fbx", "FBX format") if path.suffix.lower() == ".fbx" else ("gltf", "glTF 2.0 format")
    if operator not in dir(bpy.ops.import_scene):
        raise GeneticError(
            f"{path.name} needs Blender's importer '{add_on}', which is disabled. "
            "Enable it in Preferences > Add-ons, and save the preferences."
        )
    logging.disable(logging.CRITICAL)
    try:
        # A failing importer prints its traceback before raising.
        with _importable(path) as file, quiet(), contextlib.redirect_stderr(io.StringIO()):
            getattr(bpy.ops.import_scene, operator)(filepath=str(file), **options)
    except RuntimeError as error:
        raise GeneticError(_import_failure(path, str(error))) from error
    finally:
        logging.disable(logging.NOTSET)


@contextlib.contextmanager
def _importable(path: Path) -> Iterator[Path]:
    """The file itself; or for a VRM, a copy from which the importer takes its bone and expression maps."""
    try:
        data = vrm.annotated(path)
    except OSError as error:
        raise GeneticError(f"{path} cannot be read ({error.strerror}). Check its permissions.") from error
    if data is None:
        yield path.resolve()
        return
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / path.name
        copy.write_bytes(data)
        yield copy


def _import_failure(path: Path, report: str) -> str:
    """The message for what an importer reported."""
    lines = [line for line in report.splitlines() if line.strip() and not line.startswith("Location")]
    reason = lines[-1].removeprefix("Error: ").rstrip(".") if lines else "no reason given"
    for sign, (compression, remedy) in _COMPRESSIONS.items():
        if re.search(sign, reason):
            return f"{path} uses {compression}, which this Blender cannot decode. {remedy}"
    if extension := re.search(r"Extension (\w+) is not available", reason):
        return (
            f"{path} requires the glTF extension {extension[1]}, which Blender {bpy.app.version_string} "
            "lacks. Export the file again without it, or use a newer Blender."
        )
    return f"Blender cannot import {path} ({reason}). Export the file again."
