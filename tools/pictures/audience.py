"""Render a stand of 2,000 sample villagers: `python tools/run.py python tools/pictures/audience.py`."""

import os
import sys
from pathlib import Path

import bpy
from mathutils import Vector

from genetic_addon import ui
from genetic_addon.blender.scratch import quiet

PICTURE = Path(__file__).resolve().parents[2] / "docs" / "images" / "audience.jpg"


def main() -> None:
    ui.register()
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.genetic.load_sample()
    bpy.ops.genetic.spawn_audience(count=2000)
    scene = bpy.context.scene
    bpy.data.collections["Parents"].hide_render = True
    corner = scene.objects["Stand"].matrix_world @ Vector(scene.objects["Stand"].bound_box[0])
    bpy.ops.mesh.primitive_plane_add(size=400)
    turf = bpy.data.materials.new("Turf")
    turf.diffuse_color, turf.roughness = (0.06, 0.16, 0.04, 1), 1
    bpy.context.object.data.materials.append(turf)
    bpy.ops.object.camera_add(location=corner + Vector((3, -4.6, 1.9)), rotation=(1.6, 0, -0.75))
    scene.camera = bpy.context.object
    scene.camera.data.lens = 38
    bpy.ops.object.light_add(type="SUN", rotation=(1, 0, -0.2))
    bpy.context.object.data.energy = 4.5
    scene.world = bpy.data.worlds.new("Sky")
    scene.world.color = (0.5, 0.6, 0.8)
    scene.render.engine, scene.cycles.samples, scene.cycles.max_bounces = "CYCLES", 6, 1
    scene.render.resolution_x, scene.render.resolution_y = 1200, 520
    scene.render.image_settings.file_format, scene.render.image_settings.quality = "JPEG", 82
    scene.render.filepath = str(PICTURE)
    scene.frame_set(30)
    with quiet():
        bpy.ops.render.render(write_still=True)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # The bpy 4.2 wheel can hang on an ordinary exit.
