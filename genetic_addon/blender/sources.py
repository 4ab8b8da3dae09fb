"""Opening a character file beside the artist's own work, without disturbing it."""

from __future__ import annotations

import contextlib
import io
import logging
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import bpy

from ..errors import GeneticError
from .scratch import SCRATCH, quiet, scratch_scene, temporary_data
from .untrusted import without_python

SUFFIXES = (".blend", ".glb", ".gltf", ".vrm", ".fbx")


def open_file() -> Path | None:
    """The .blend that is open, if it has been saved."""
    return Path(bpy.data.filepath) if bpy.data.filepath else None


def is_open_file(path: Path | None) -> bool:
    """None stands for the open file."""
    current = open_file()
    return path is None or bool(current and path.exists() and current.exists() and path.samefile(current))


def is_open(scene: bpy.types.Scene) -> bool:
    """Whether `opened` gave the artist's own scene."""
    return scene == bpy.context.scene and not scene.name.startswith(SCRATCH)


def resolve(path: str) -> Path:
    """A path that starts with `//` lies beside the open .blend."""
    if not bpy.data.filepath:
        raise GeneticError(
            f"{path} is relative to the .blend, which is not saved. Save it, or give a full path."
        )
    return Path(bpy.path.abspath(path))


@contextlib.contextmanager
def opened(path: Path | None) -> Iterator[bpy.types.Scene]:
    """The scene that a file holds, for reading; None is the open file. What was loaded goes on leaving."""
    if path is None or is_open_file(path):
        yield bpy.context.scene
        return
    if path.is_dir():
        raise GeneticError(f"{path} is a folder. Give a character file in it: {', '.join(SUFFIXES)}.")
    if not path.is_file():
        raise GeneticError(f"There is no file {path}. Check the path.")
    suffix = path.suffix.lower()
    if suffix not in SUFFIXES:
        raise GeneticError(f"{path.name} is not a character file. Give one of: {', '.join(SUFFIXES)}.")
    if suffix == ".blend":
        with temporary_data():
            yield _link(path)
    else:
        with scratch_scene() as scene:
            _import(path, suffix)
            if suffix == ".fbx" or not _rigid_on_scaled_rig(scene):
                yield scene
                return
        # By default the glTF importer divides bone lengths by the rig's scale, which moves rigid meshes.
        with scratch_scene() as scene:
            _import(path, suffix, bone_heuristic="TEMPERANCE")
            yield scene


def _rigid_on_scaled_rig(scene: bpy.types.Scene) -> bool:
    hung = [item for item in scene.objects if item.type == "MESH" and item.parent_type == "BONE"]
    return any(abs(max(item.parent.scale[:]) - 1) > 1e-3 for item in hung)


def _link(path: Path) -> bpy.types.Scene:
    """Linking, unlike appending, keeps every name as it is, and unlike opening runs no script."""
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
    scenes = [scene for scene in wanted.scenes if scene]
    if scenes:
        return max(scenes, key=lambda scene: sum(item.type in {"MESH", "ARMATURE"} for item in scene.objects))
    scene = bpy.data.scenes.new(path.stem)
    for item in filter(None, wanted.objects):
        scene.collection.objects.link(item)
    return scene


def _import(path: Path, suffix: str, **options: Any) -> None:
    logging.disable(logging.CRITICAL)
    try:
        # A failing importer prints its traceback before raising.
        with quiet(), contextlib.redirect_stderr(io.StringIO()):
            if suffix == ".fbx":
                bpy.ops.import_scene.fbx(filepath=str(path.resolve()))
            else:
                bpy.ops.import_scene.gltf(filepath=str(path.resolve()), **options)
    except RuntimeError as error:
        lines = [line for line in str(error).splitlines() if line.strip() and not line.startswith("Location")]
        reason = lines[-1].removeprefix("Error: ").rstrip(".") if lines else "no reason given"
        raise GeneticError(f"Blender cannot import {path} ({reason}). Export the file again.") from error
    finally:
        logging.disable(logging.NOTSET)
