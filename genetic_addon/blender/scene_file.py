"""Putting a scene together beside the artist's own, and writing it as a .blend that stands alone."""

from __future__ import annotations

import contextlib
import math
import os
import subprocess
import sys
import tempfile
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from bpy.types import ID, Collection, Object, Scene, Text
from mathutils import Vector

from ..arrays import Floats
from ..formats.files import unwritable
from . import stage, store
from .figures import metres_per_unit
from .marks import MARK
from .performing import BAKED
from .program import blender_command
from .scratch import quiet
from .sources import is_open_file, opened
from .untrusted import without_python

_KINDS = ("scenes", "objects", "materials", "texts")
_PITCH = math.radians(35)
_PATIENCE = 600
"""Seconds."""
_RESAVE = """import os, bpy
bpy.ops.wm.open_mainfile(filepath=os.environ['GENETIC_FROM'], load_ui=False, use_scripts=False)
for area in (area for screen in bpy.data.screens for area in screen.areas if area.type == 'VIEW_3D'):
    view = area.spaces[0].region_3d
    view.view_perspective, view.view_camera_zoom = 'CAMERA', 26
bpy.ops.wm.save_as_mainfile(filepath=os.environ['GENETIC_TO'], compress=True, relative_remap=False, copy=True)
os._exit(0)"""


@dataclass(frozen=True)
class Brought:
    """A file's data, as data-blocks of the open file that nothing else uses."""

    scene: Scene
    names: dict[ID, str]
    """What each object and material is called in its own file."""
    holders: list[Text]

    @property
    def objects(self) -> dict[str, Object]:
        return {name: block for block, name in self.names.items() if isinstance(block, Object)}


def brought(path: Path | None) -> Brought:
    """None is the open file, of which this makes a copy."""
    if path is None or is_open_file(path):
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder) / "open.blend"
            with quiet():
                bpy.data.libraries.write(
                    str(copy), {bpy.context.scene, *store.holders()}, path_remap="ABSOLUTE"
                )
            return _appended(copy)
    return _appended(path) if path.suffix.lower() == ".blend" else _imported(path)


def _appended(path: Path) -> Brought:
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
    return Brought(scene, known, list(filter(store.is_holder, wanted.texts)))


def _imported(path: Path) -> Brought:
    """By way of a .blend, since what `opened` imports goes on leaving."""
    with tempfile.TemporaryDirectory() as folder:
        copy = Path(folder) / "imported.blend"
        with opened(path) as scene, quiet():
            bpy.data.libraries.write(str(copy), {scene}, path_remap="ABSOLUTE")
        return _appended(copy)


def shelve(holder: Text, scene: Scene) -> None:
    """Put the characters that a species is made of into the scene, hidden. It need not be the open scene."""
    objects = [item for figure in store.load_figures(holder) for item in figure.objects]
    shelf = stage.template_collection(holder) or stage.new_collection(f"{objects[0].name} template")
    for item in objects:
        for other in item.users_collection:
            other.objects.unlink(item)
        shelf.objects.link(item)
    holder["genetic_template"], shelf[MARK] = shelf, "none"
    shelf.hide_viewport = shelf.hide_render = True
    if shelf not in scene.collection.children_recursive:
        scene.collection.children.link(shelf)


def furnish(scene: Any, places: Floats) -> None:
    """Give it what it lacks of a camera on (points, 3), a sun and a sky."""
    kinds = {item.type: item for item in scene.objects if not item.hide_render}
    scene.camera = scene.camera or kinds.get("CAMERA") or _camera(scene, places)
    if "LIGHT" not in kinds:
        sun: Any = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
        sun.data.energy, sun.rotation_euler = 3.0, (0.8, 0, 0.6)
        scene.collection.objects.link(sun)
    if scene.world is None:
        scene.world = bpy.data.worlds.new("Sky")
        scene.world.color = (0.35, 0.42, 0.5)


def _camera(scene: Scene, places: Floats) -> Object:
    low, high = np.percentile(places, (3, 97), axis=0)
    distance = 1.6 * float(np.linalg.norm(high - low)) + 6 / metres_per_unit(scene)
    camera: Any = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    camera.data.lens, camera.data.clip_end = 40, 20 * distance
    camera.location = Vector((low + high) / 2) + distance * Vector((0, -math.cos(_PITCH), math.sin(_PITCH)))
    camera.rotation_euler = (math.pi / 2 - _PITCH, 0, 0)
    scene.collection.objects.link(camera)
    return camera


@contextlib.contextmanager
def packing() -> Iterator[None]:
    """Pack the images that are loaded inside, so that they resolve wherever the file goes."""
    before = set(bpy.data.images)
    yield
    for image in set(bpy.data.images) - before:
        if image.source == "FILE" and not image.packed_file and not image.library:
            with contextlib.suppress(RuntimeError), quiet():  # A missing one was noted when it was read.
                image.pack()


def write(path: Path, blocks: Sequence[ID], *, all_packed: bool = False) -> None:
    """With all that they use. Blender writes under another name first, and then renames.

    Paths are made absolute, unless everything is packed: then they only say where to unpack.
    """
    remap: Any = "NONE" if all_packed else "ABSOLUTE"
    try:
        with quiet():
            # Without a fake user, an action that nothing plays is lost when the file is next saved.
            bpy.data.libraries.write(
                str(path.resolve()), set(blocks), path_remap=remap, fake_user=True, compress=True
            )
    except (OSError, RuntimeError) as error:
        raise unwritable(path, OSError(str(error))) from error
    _give_interface(path.resolve())


def _give_interface(path: Path) -> None:
    """A file of chosen data-blocks opens with a warning, and only a Blender that has it open can mend that.

    If none can be started, the file stays as it is: it opens on the same scene.
    """
    with (
        contextlib.suppress(OSError, subprocess.SubprocessError),
        tempfile.TemporaryDirectory(dir=path.parent) as folder,
    ):
        whole = Path(folder) / path.name
        subprocess.run(
            blender_command(_RESAVE) or [sys.executable, "-P", "-c", _RESAVE],
            env={**os.environ, "GENETIC_FROM": str(path), "GENETIC_TO": str(whole)},
            stdin=subprocess.DEVNULL,
            capture_output=True,
            check=True,
            timeout=_PATIENCE,
            creationflags=getattr(subprocess, "CREATE_NO_WINDOW", 0),
        )
        whole.replace(path)


def beside_open_scene(without: Sequence[str]) -> Scene:
    """A new scene that shares the open one's set, but for earlier bakes and the objects of these names."""
    unwanted = {item for item in bpy.context.scene.objects if item.name in without}

    def prune(collection: Collection) -> None:
        for item in unwanted.intersection(collection.objects):
            collection.objects.unlink(item)
        for child in list(collection.children):
            if BAKED in child:
                collection.children.unlink(child)
            elif unwanted.intersection(child.all_objects) or any(
                BAKED in one for one in child.children_recursive
            ):
                collection.children.unlink(child)
                collection.children.link(copy := child.copy())
                prune(copy)

    scene = bpy.context.scene.copy()
    prune(scene.collection)
    return scene
