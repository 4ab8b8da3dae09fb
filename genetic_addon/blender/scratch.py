"""Lets code work in Blender without leaving a trace in the artist's file."""

from __future__ import annotations

import contextlib
import itertools
import os
import sys
from collections.abc import Iterable, Iterator, Sequence

import bpy

SCRATCH = "Genetic scratch"
_NUMBERS = itertools.count()
_KINDS = (
    "scenes", "collections", "objects", "meshes", "armatures", "curves", "lattices", "cameras", "lights",
    "materials", "node_groups", "textures", "images", "actions", "worlds", "texts", "fonts", "particles",
    "linestyles", "hair_curves", "metaballs", "pointclouds", "volumes", "libraries",
)  # fmt: skip


def all_blocks() -> list[bpy.types.ID]:
    return [block for kind in _KINDS for block in getattr(bpy.data, kind)]


@contextlib.contextmanager
def temporary_data() -> Iterator[list[bpy.types.ID]]:
    """Remove, on leaving, every data-block that was made or loaded inside and not put in the list."""
    before = {block.session_uid for block in all_blocks()}
    kept: list[bpy.types.ID] = []
    try:
        yield kept
    finally:
        _remove_all_but(before | {block.session_uid for block in kept})


@contextlib.contextmanager
def all_or_nothing() -> Iterator[None]:
    """Remove every data-block that was made inside, if the work fails or is cancelled."""
    before = {block.session_uid for block in all_blocks()}
    try:
        yield
    except BaseException:
        _remove_all_but(before)
        raise


def _remove_all_but(kept: set[int]) -> None:
    remove([block for block in all_blocks() if block.session_uid not in kept])


def remove(blocks: Sequence[bpy.types.ID]) -> None:
    """Remove data-blocks. Scenes go first and singly, so that no evaluated copy outlives its original."""
    scenes = [block for block in blocks if isinstance(block, bpy.types.Scene)]
    others = [block for block in blocks if not isinstance(block, bpy.types.Scene)]
    for scene in scenes:
        bpy.data.scenes.remove(scene)
    bpy.data.batch_remove(others)


@contextlib.contextmanager
def scratch_scene() -> Iterator[bpy.types.Scene]:
    """Give an empty scene that operators act on. It is removed on leaving, with all that was made inside."""
    with temporary_data(), acting_on(new_scratch_scene()) as scene:
        yield scene


def new_scratch_scene() -> bpy.types.Scene:
    # Blender finds a render by its scene's name, and would hand a new scene a removed one's.
    return bpy.data.scenes.new(f"{SCRATCH} {next(_NUMBERS)}")


@contextlib.contextmanager
def acting_on(scene: bpy.types.Scene) -> Iterator[bpy.types.Scene]:
    """Make operators act on this scene, and go back to the artist's on leaving."""
    renew_context()
    window = bpy.context.window or next(iter(bpy.context.window_manager.windows), None)
    with contextlib.ExitStack() as stack:
        stack.callback(renew_context)
        if window is None:
            stack.enter_context(bpy.context.temp_override(scene=scene, view_layer=scene.view_layers[0]))
        else:
            stack.callback(setattr, window, "view_layer", window.view_layer)
            stack.callback(setattr, window, "scene", window.scene)
            window.scene = scene
            if bpy.context.window is None:
                stack.enter_context(bpy.context.temp_override(window=window))
        yield scene


def layer_with(objects: Iterable[bpy.types.Object]) -> bpy.types.ViewLayer:
    """Return the view layer of a new scene with only these objects. Call it within `temporary_data`."""
    scene = bpy.data.scenes.new("Genetic evaluation")
    for item in objects:
        scene.collection.objects.link(item)
    return scene.view_layers[0]


def renew_context() -> object:
    """Keep Blender 4.2 from writing to a removed scene.

    There `context.window` counts as part of the scene whose `context.tool_settings` was read last.
    If that scene is gone, setting the window's scene, as we and the glTF importer do, writes to freed memory.
    """
    return bpy.context.tool_settings


@contextlib.contextmanager
def quiet() -> Iterator[None]:
    """Silence what Blender's importers and renderers print: standard output is for results."""
    sys.stdout.flush()
    try:
        kept = os.dup(1)
    except OSError:  # A window started without a console.
        yield
        return
    with open(os.devnull, "w", encoding="utf-8") as nowhere:  # noqa: PTH123
        os.dup2(nowhere.fileno(), 1)
        try:
            with contextlib.redirect_stdout(nowhere):
                yield
        finally:
            sys.stdout.flush()
            _flush_c_output()
            os.dup2(kept, 1)
            os.close(kept)


def _flush_c_output() -> None:
    """Blender's C code buffers what it prints, which would otherwise come out after the silence."""
    import ctypes

    with contextlib.suppress(OSError, AttributeError):
        ctypes.CDLL("ucrtbase" if sys.platform == "win32" else None).fflush(None)
