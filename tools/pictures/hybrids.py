"""The manual's picture of three hybrids: `python tools/run.py python tools/pictures/hybrids.py`."""

from __future__ import annotations

import math
import os
import tempfile
from pathlib import Path
from typing import Any

import bpy
import numpy as np
from PIL import Image

import genetic_addon
from genetic_addon.blender.scratch import quiet
from pictures.film_strip import set_stage

_CROSSES: tuple[dict[str, Any], ...] = (
    {"b": "pterodactyl"},
    {"b": "human"},
    {"b": "dolphin", "keep": "b:lower_spine", "drop": "hind_legs"},
)
_TURNS = (-90, -45, -90, -130)
"""Degrees from the front, for each frame."""
_SIZE = (340, 260)


def frames(blend: Path, folder: Path) -> list[Image.Image]:
    bpy.ops.wm.open_mainfile(filepath=str(blend))
    scene: Any = bpy.context.scene
    rig = next(item for item in scene.objects if item.type == "ARMATURE")
    set_stage(scene)
    scene.render.resolution_x, scene.render.resolution_y = _SIZE
    scene.cycles.samples, scene.render.filepath = 48, str(folder / "frame.png")
    first, last = rig.animation_data.action.frame_range

    def posed(number: int) -> Any:
        """All vertices (n, 3), in the world."""
        rig.rotation_mode, rig.rotation_euler = "XYZ", (0, 0, math.radians(_TURNS[number]))
        scene.frame_set(round(first + (last - first) * number / len(_TURNS)))
        graph = bpy.context.evaluated_depsgraph_get()
        meshes = [item.evaluated_get(graph) for item in scene.objects if item.type == "MESH"]
        return np.array([item.matrix_world @ vertex.co for item in meshes for vertex in item.data.vertices])

    shapes = [posed(number) for number in range(len(_TURNS))]
    heights = np.concatenate(shapes)[:, 2]
    widest = max(np.ptp(shape[:, 0]) for shape in shapes)
    scene.camera.data.ortho_scale = 1.06 * max(widest, np.ptp(heights) * _SIZE[0] / _SIZE[1])
    pictures = []
    for number in range(len(_TURNS)):
        across = posed(number)[:, 0]
        scene.camera.location = ((across.min() + across.max()) / 2, -20, (heights.min() + heights.max()) / 2)
        bpy.ops.render.render(write_still=True)
        pictures.append(Image.open(scene.render.filepath).copy())
    return pictures


def main() -> None:
    sheet = Image.new("RGB", (len(_TURNS) * _SIZE[0], len(_CROSSES) * _SIZE[1]), "#CDD5DB")
    for row, options in enumerate(_CROSSES):
        with tempfile.TemporaryDirectory() as scratch, quiet():
            hybrid = genetic_addon.hybrid("horse", out=scratch, **options)
            for column, picture in enumerate(frames(hybrid.blend, Path(scratch))):
                sheet.paste(picture, (column * _SIZE[0], row * _SIZE[1]), picture)
    sheet.save(Path(__file__).resolve().parents[2] / "docs/images/hybrids.jpg", quality=88)


if __name__ == "__main__":
    main()
    os._exit(0)
