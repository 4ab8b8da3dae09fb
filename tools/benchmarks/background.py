"""A frame of an instanced crowd and of an audience, beside a crowd of few instances, in processor time.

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
from genetic_addon.blender.spawn.instances import is_background
from genetic_addon.blender.spawn.shape_nodes import set_input


def measure(spawn: str, count: int) -> str:
    bpy.ops.wm.read_homefile(use_empty=True)
    scene, calls = bpy.context.scene, 0
    with quiet():
        bpy.ops.genetic.load_sample()
        start = time.process_time()
        getattr(bpy.ops.genetic, spawn)(count=count)
    spawning = time.process_time() - start
    crowd = next(item for item in scene.objects if is_background(item))
    set_input(crowd.modifiers[0], "Viewport Share", 1.0)
    crowd.update_tag()
    scene.frame_set(1)

    def counted(frame: Any, event: str, argument: Any) -> None:
        nonlocal calls
        calls += event == "call"

    start = time.process_time()
    sys.setprofile(counted)
    for frame in range(2, 22):
        scene.frame_set(frame)
    sys.setprofile(None)
    frame_ms = (time.process_time() - start) / 20 * 1000
    return f"{count:,}: spawned in {spawning:.1f} s; a frame is {frame_ms:.0f} ms, {calls // 20} Python calls"


if __name__ == "__main__":
    ui.register()
    for operator, instances in (
        ("spawn_background", 100),
        ("spawn_background", 100_000),
        ("spawn_audience", 2000),
    ):
        print(operator, measure(operator, instances), flush=True)
    os._exit(0)
