"""A frame of an instanced crowd, beside the same bodies with few instances.

python tools/benchmarks/background.py
"""

from __future__ import annotations

import os
import sys
import time
from typing import Any

import bpy

from genetic_addon import ui
from genetic_addon.blender.scratch import quiet
from genetic_addon.blender.spawn.shape_nodes import set_input


def measure(count: int) -> str:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene, calls = bpy.context.scene, 0
    with quiet():
        bpy.ops.genetic.load_sample()
        start = time.perf_counter()
        bpy.ops.genetic.spawn_background(count=count)
    spawning = time.perf_counter() - start
    crowd = next(item for item in scene.objects if "background" in item.name)
    set_input(crowd.modifiers[0], "Viewport Share", 1.0)
    crowd.update_tag()
    scene.frame_set(1)

    def counted(frame: Any, event: str, argument: Any) -> None:
        nonlocal calls
        calls += event == "call"

    start = time.perf_counter()
    sys.setprofile(counted)
    for frame in range(2, 22):
        scene.frame_set(frame)
    sys.setprofile(None)
    frame_ms = (time.perf_counter() - start) / 20 * 1000
    return f"{count:,}: spawned in {spawning:.1f} s; a frame is {frame_ms:.0f} ms, {calls // 20} Python calls"


if __name__ == "__main__":
    ui.register()
    for instances in (100, 100_000):
        print(measure(instances), flush=True)
    os._exit(0)
