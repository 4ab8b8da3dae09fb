"""How long Esc may have to wait: the longest stretch between two yields of each button's job.

python tools/benchmarks/stopping.py CHARACTER... [--walk WALK.bvh] [--all]

The buttons are pressed as in the window. The processor time is what Esc would wait on a quiet machine.
"""

from __future__ import annotations

import argparse
import os
import tempfile
import time
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import bpy

from benchmarks.stock_route import open_sources, run_and_leave
from genetic_addon import ui
from genetic_addon.blender.scratch import quiet
from genetic_addon.blender.spawn.character_objects import spawned
from genetic_addon.jobs.progress import Steps
from genetic_addon.ui.common import operators


@dataclass
class Stretch:
    """The longest of one job."""

    job: str
    seconds: float = 0.0
    busy: float = 0.0
    """In processor time, which other programs hardly disturb."""
    task: str = ""
    whole: float = 0.0
    """The processor time of the whole job."""

    def measure(self, steps: Steps[None]) -> None:
        task, running, first = "its start", True, time.process_time()
        while running:
            start, busy = time.perf_counter(), time.thread_time()
            progress = next(steps, None)
            self.seconds = max(self.seconds, time.perf_counter() - start)
            if time.thread_time() - busy > self.busy:
                self.busy, self.task = time.thread_time() - busy, task
            task, running = progress.task if progress else "", bool(progress)
        self.whole = time.process_time() - first

    def __str__(self) -> str:
        longest = f"{self.seconds:.2f} s ({self.busy:.2f} s of processor time, in '{self.task}')"
        return f"{self.job}: {longest}, of {self.whole:.1f} s"


def stretches(sources: Sequence[Path], walk: Path | None, folder: Path, *, every: bool) -> Iterator[Stretch]:
    """Press the buttons. The open file is left with a species of the sources."""

    def pressed(name: str, button: Callable[[], object]) -> Stretch:
        stretch, finish = Stretch(name), operators.finish
        operators.finish = stretch.measure  # type: ignore[assignment]
        try:
            with quiet():
                button()
        finally:
            operators.finish = finish
        return stretch

    def export(name: str, **options: object) -> Stretch:
        return pressed(name, partial(addon.export_crowd, directory=str(folder / name), **options))

    addon = bpy.ops.genetic
    open_sources(sources)
    for item in bpy.context.view_layer.objects:
        item.select_set(item.type == "ARMATURE")
    yield pressed("Make Species", addon.make_species)
    yield pressed("Spawn Crowd", partial(addon.spawn_crowd, count=12 if every else 2))
    with quiet():
        bpy.ops.wm.save_as_mainfile(filepath=str(folder / "species.blend"))
        bpy.ops.wm.open_mainfile(filepath=str(folder / "species.blend"))
    first = spawned(bpy.context.scene.genetic.species)[-1].rig
    bpy.context.view_layer.objects.active = first
    yield pressed("Start Fitting, after reopening", addon.start_fitting)
    if walk:
        yield pressed("Add Clip", partial(addon.add_clip_file, filepath=str(walk)))
        yield pressed("Play", addon.play_take)
    yield export("Export with a preview", preview=True)
    if every:
        yield export("Export with levels of detail and an atlas", preview=False, lods=True, atlas=True)
        yield export("Export as glb", atlas=False, lods=False, file_format="GLB")
        yield export("Export instanced", file_format="FBX", engine="GODOT", instanced=True)
        yield pressed("Spawn Background", partial(addon.spawn_background, count=200))
        yield pressed("Map Again", addon.map_again)
        yield pressed("Refresh", addon.refresh)
        addon.load_village()
        yield pressed("Simulate", partial(addon.simulate, count=4, minutes=0.1))
        yield pressed("Cross Creatures", partial(addon.cross_creatures, litter=2))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--walk", type=Path)
    parser.add_argument("--all", action="store_true", help="also the jobs that take minutes")
    arguments = parser.parse_args()
    ui.register()
    with tempfile.TemporaryDirectory() as scratch:
        os.environ["GENETIC_SPECIES_CACHE"] = str(Path(scratch) / "cache")
        for stretch in stretches(arguments.sources, arguments.walk, Path(scratch), every=arguments.all):
            print(stretch)


if __name__ == "__main__":
    run_and_leave(main)
