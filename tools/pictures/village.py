"""The manual's picture of the sample village: `python tools/run.py python tools/pictures/village.py`."""

from __future__ import annotations

import os
import tempfile
from pathlib import Path

import bpy
from mathutils import Vector
from PIL import Image

from genetic_addon import simulate

PICTURE = Path(__file__).resolve().parents[2] / "docs/images/village.jpg"
SIZE = (1200, 640)
MINUTE = 1.5
EYE, TARGET, LENS = (-9.3, -12.9, 3.1), (-2.6, 0, 0.7), 23


def render(path: Path) -> None:
    """The open scene, from the town wall across the market to the temple."""
    scene, camera = bpy.context.scene, bpy.context.scene.camera
    camera.location, camera.data.lens, camera.data.clip_start = EYE, LENS, 0.1
    camera.rotation_euler = (Vector(TARGET) - camera.location).to_track_quat("-Z", "Y").to_euler()
    scene.render.engine, scene.render.filepath = "CYCLES", str(path)
    scene.cycles.samples, scene.cycles.max_bounces = 16, 3
    scene.render.resolution_x, scene.render.resolution_y, scene.render.resolution_percentage = *SIZE, 100
    bpy.ops.render.render(write_still=True)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        life = simulate(
            count=100, generations=2, minutes=MINUTE + 0.02, bake_from=MINUTE, out=Path(folder, "life")
        )
        bpy.ops.wm.open_mainfile(filepath=str(life.scene))
        render(still := Path(folder, "village.png"))
        Image.open(still).convert("RGB").save(PICTURE, quality=82, optimize=True)


if __name__ == "__main__":
    main()
    os._exit(0)
