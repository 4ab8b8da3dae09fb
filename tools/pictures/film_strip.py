"""Render the sample villagers in motion.

    python tools/run.py python tools/pictures/film_strip.py [--out FILE] [ROW ...]

A row is a parent's first name, an age, a take and the degrees from the front, such as `Rosa,30,Walk,90`.
"""

import argparse
import math
import os
import sys
import tempfile
from pathlib import Path
from typing import Any

import bpy
from PIL import Image

from genetic_addon.blender.scratch import quiet
from genetic_addon.blender.spawn import character_objects
from genetic_addon.blender.storage import species_store
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.source import sample_file
from genetic_addon.scene.animation.playing import play_steps
from genetic_addon.scene.animation.takes import take_named
from genetic_addon.scene.characters import set_age

_PICTURE = Path(__file__).resolve().parents[2] / "docs" / "images" / "film_strip.png"
_ROWS = ("Rosa,30,Walk,90", "Idris,35,Walk,35", "Finn,5,Walk,90", "Bram,40,Run,90")
_POSES = 8
_SIZE = (200, 300)


def set_stage(scene: Any) -> None:
    scene.camera = bpy.data.objects.new("Camera", bpy.data.cameras.new("Camera"))
    scene.collection.objects.link(scene.camera)
    scene.camera.data.type, scene.camera.data.ortho_scale = "ORTHO", 2.0
    scene.camera.location, scene.camera.rotation_euler = (0, -10, 1.0), (math.pi / 2, 0, 0)
    scene.render.engine, scene.render.film_transparent = "CYCLES", True
    scene.render.resolution_x, scene.render.resolution_y = _SIZE
    scene.cycles.samples, scene.cycles.max_bounces, scene.cycles.use_denoising = 24, 1, False
    scene.view_settings.view_transform = "Standard"
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.5, 0.5, 0.5)
    sun: Any = bpy.data.objects.new("Sun", bpy.data.lights.new("Sun", "SUN"))
    sun.data.energy, sun.rotation_euler = 2.5, (1.0, 0, 0.6)
    scene.collection.objects.link(sun)


def film(scene: Any, row: str, folder: Path) -> list[Image.Image]:
    name, age, take, angle = row.split(",")
    species_block = species_store.species_blocks()[0]
    actor = next(one for one in character_objects.spawned(species_block) if one.rig.name.startswith(name))
    set_age(actor, float(age))
    finish(play_steps(species_block, take_named(species_block, take), [actor], in_step=True))
    actor.rig.location, actor.rig.rotation_euler = (0, 0, 0), (0, 0, math.radians(float(angle)))
    for item in scene.objects:
        item.hide_render = item.type != "LIGHT" and (
            item.parent != actor.rig or character_objects.PART not in item
        )
    first, last = actor.rig.animation_data.action.frame_range
    pictures = []
    for pose in range(_POSES):
        frame = first + (last - first) * pose / _POSES
        scene.frame_set(int(frame), subframe=frame % 1)
        scene.render.filepath = str(folder / "pose.png")
        with quiet():
            bpy.ops.render.render(write_still=True)
        pictures.append(Image.open(scene.render.filepath).copy())
    return pictures


def main() -> None:
    parser = argparse.ArgumentParser(description="Render the sample villagers in motion.")
    parser.add_argument("rows", nargs="*", default=_ROWS)
    parser.add_argument("--source", type=Path, default=sample_file())
    parser.add_argument("--out", type=Path, default=_PICTURE)
    options = parser.parse_args()
    bpy.ops.wm.open_mainfile(filepath=str(options.source))
    set_stage(bpy.context.scene)
    width, height = _SIZE
    sheet = Image.new("RGB", (_POSES * width, len(options.rows) * (height + 4)), "#8C8478")
    with tempfile.TemporaryDirectory() as folder:
        for line, row in enumerate(options.rows):
            top = line * (height + 4)
            sheet.paste("#E4E6E8", (0, top, sheet.width, top + height))
            for column, picture in enumerate(film(bpy.context.scene, row, Path(folder))):
                sheet.paste(picture, (column * width, top), picture)
    options.out.parent.mkdir(parents=True, exist_ok=True)
    sheet.save(options.out, optimize=True)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # The bpy 4.2 wheel can hang on an ordinary exit.
