"""Time to read and fit a character against vertices x keys, and its peak memory.

python tools/benchmarks/reading.py
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import time

import bpy
import numpy as np

from genetic_addon.blender import bulk
from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.loaded_species import read_species

SIZES = ((25_000, 125), (50_000, 250), (100_000, 500))
BONES = 12


def column(name: str, vertices: int, radius: float, rig: bpy.types.Object) -> bpy.types.Object:
    """A tube 1.8 m tall, skinned to the rig."""
    side = round(vertices**0.5)
    turn, height = (
        axis.ravel() for axis in np.meshgrid(np.arange(side) * 2 * np.pi / side, np.linspace(0, 1.8, side))
    )
    grid = np.arange(side * side).reshape(side, side)
    turned = np.roll(grid, -1, axis=1)
    corners = np.stack([grid[:-1], turned[:-1], turned[1:], grid[1:]], axis=-1).ravel()
    points = np.column_stack([radius * np.cos(turn), radius * np.sin(turn), height])
    item = bpy.data.objects.new(name, bulk.new_mesh(name, points, corners, np.full(len(corners) // 4, 4)))
    bpy.context.scene.collection.objects.link(item)
    for number, bone in enumerate(rig.data.bones):
        own = np.minimum(height / 1.8 * BONES, BONES - 1).astype(int) == number
        item.vertex_groups.new(name=bone.name).add(np.flatnonzero(own).tolist(), 1, "REPLACE")
    item.modifiers.new("Armature", "ARMATURE").object = rig
    return item


def build(vertices: int, keys: int) -> None:
    """One key in ten moves the whole body, and each of the rest a twentieth of it."""
    bpy.ops.wm.read_homefile(use_empty=True)
    bpy.ops.object.armature_add(enter_editmode=True)
    rig = bpy.context.object
    rig.data.edit_bones[0].tail = (0, 0, 1.8)
    bpy.ops.armature.select_all(action="SELECT")
    bpy.ops.armature.subdivide(number_cuts=BONES - 1)
    bpy.ops.object.mode_set(mode="OBJECT")
    column("Outfit", vertices // 10, 0.21, rig)
    body = column("Body", vertices, 0.2, rig)
    rest = bulk.read(body.shape_key_add(name="Basis").data, "co", 3)
    for number in range(keys):
        reach = 9.0 if number % 10 == 0 else 0.045
        swell = np.clip(1 - np.abs(rest[:, 2:] - 1.8 * number / keys) / reach, 0, 1)
        block = body.shape_key_add(name=f"part{number // 5}_size{number % 5}", from_mix=False)
        bulk.write(block.data, "co", rest * (1 + swell * np.array([0.05, 0.05, 0])))
        block.value = 0


def measure(vertices: int, keys: int) -> None:
    build(vertices, keys)
    scene, start = bpy.context.scene, time.process_time()
    compiled = read_species(find_characters(scene.objects), scene, Recipe()).compiled
    seconds, peak = time.process_time() - start, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    each = seconds / (vertices * len(compiled.keys)) * 1e9
    size = f"{vertices:,} vertices, {len(compiled.keys)} keys"
    print(f"{size}: {seconds:.1f} s, {each:.0f} ns each, peak {peak:.2f} GB")


if __name__ == "__main__":
    if len(sys.argv) == 3:
        measure(int(sys.argv[1]), int(sys.argv[2]))
    else:  # Each in a process of its own, so that peak memory is its own.
        for size in SIZES:
            subprocess.run([sys.executable, __file__, *map(str, size)], check=True)
    sys.stdout.flush()
    os._exit(0)
