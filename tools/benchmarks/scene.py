"""Time the panels' work beside Blender's own route.

    python tools/run.py python tools/benchmarks/scene.py CHARACTER.blend

Each part runs in a process of its own, so that memory is counted fairly. Times are processor time over all
threads, which other work on the machine disturbs least. With --window, panels are also timed
in Blender's real window, which needs what `tools/pictures/screenshots.py` needs. Needs Linux, for /proc.
"""

import argparse
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Generator
from pathlib import Path
from typing import Any

import bpy

ROOT = Path(__file__).resolve().parents[2]
_REPEATS = 15


def median_ms(work: Callable[[int], object]) -> float:
    times = []
    for turn in range(_REPEATS):
        start = time.process_time()
        work(turn)
        times.append(time.process_time() - start)
    return 1000 * statistics.median(times)


def memory_mb() -> float:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE") / 1e6


def file_mb() -> float:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "crowd.blend"
        bpy.ops.wm.save_as_mainfile(filepath=str(path), compress=False, copy=True)
        return path.stat().st_size / 1e6


def prepare(source: str) -> None:
    from genetic_addon import ui

    bpy.ops.wm.open_mainfile(filepath=source)
    ui.register()
    bpy.ops.genetic.make_species()
    bpy.ops.genetic.breed(count=1)


def sliders(source: str) -> dict[str, float]:
    """Each time is until Blender has evaluated the scene."""
    from benchmarks import stock_route
    from genetic_addon.blender.spawn import character_objects
    from genetic_addon.blender.storage import species_store
    from genetic_addon.scene import characters
    from genetic_addon.scene.state import cache_of

    prepare(source)
    layer, actor = (
        bpy.context.view_layer,
        character_objects.owning_character(bpy.context.view_layer.objects.active),
    )
    compiled, figure = (
        cache_of(actor.species_block).compiled(),
        species_store.load_sources(actor.species_block)[0],
    )
    character = characters.developed_body(actor, compiled)

    def rebuild(_: int) -> None:
        built = stock_route.build(figure, character)
        layer.update()
        stock_route.remove(*built)

    def slide(feature: str) -> float:
        gene = compiled.species.genes.named(feature)[0]

        def work(turn: int) -> None:
            value = gene.range[0] + (gene.range[1] - gene.range[0]) * turn / _REPEATS
            setattr(bpy.context.scene.genetic_sliders, gene.name, value)
            layer.update()

        return median_ms(work)

    times = {"stock rebuild": median_ms(rebuild)}
    layer.objects.active = actor.rig
    times |= {"face slider": slide("nose"), "height slider": slide("size")}
    bpy.ops.genetic.spawn_family()
    return times | {"face slider, in a family": slide("nose"), "height slider, in a family": slide("size")}


def crowd(source: str, count: int) -> dict[str, float]:
    prepare(source)
    size, memory, start = file_mb(), memory_mb(), time.process_time()
    bpy.ops.genetic.spawn_crowd(count=count)
    bpy.context.view_layer.update()
    return {
        "ms each": 1000 * (time.process_time() - start) / count,
        "MB of memory added": memory_mb() - memory,
        "MB of memory in all": memory_mb(),
        "MB of .blend each": (file_mb() - size) / count,
    }


def play(hands: Any) -> Generator[None, None, dict[str, float]]:
    """In the window: the time in the Python of all panels, open, for one redraw."""
    states, genetics = hands.module("scene.state"), hands.module("genetics")
    spent, result = [0.0], {}

    def timed(panel: Any) -> None:
        draw = panel.draw

        def watched(self: Any, context: Any) -> None:
            start = time.thread_time()
            draw(self, context)
            spent[0] += time.thread_time() - start

        panel.draw = watched

    yield from hands.open_tab()
    bpy.ops.genetic.load_sample()
    for panel in hands.panels():
        timed(panel)
    yield from hands.show_only(*(panel.__name__.removeprefix("GENETIC_PT_") for panel in hands.panels()))
    species_block = bpy.context.scene.genetic.species
    for count in (10, 10_000):
        known = states.state_of(species_block)
        bred = genetics.breed_population(
            known.species.genes, known.population, known.breeding, count=count - 6, seed=1
        )
        states.cache_of(species_block).save_population(bred)
        times = []
        for _ in range(3 * _REPEATS):
            spent[0] = 0.0
            hands.sidebar.tag_redraw()
            yield from hands.until(lambda: spent[0])
            times.append(spent[0])
        result[f"ms with {count:,} individuals"] = 1000 * statistics.median(times)
    return result


def in_own_process(source: str, part: str) -> dict[str, float]:
    output = subprocess.run(
        [sys.executable, __file__, source, "--part", part], capture_output=True, text=True
    )
    if output.returncode:
        raise SystemExit(output.stderr)
    return json.loads(output.stdout.splitlines()[-1])


def show(heading: str, figures: dict[str, float], baseline: float, *ratios: str) -> None:
    print(heading)
    for name, value in figures.items():
        print(
            f"  {name:30}{value:9.2f}" + (f"  x{value / baseline:.2f}" if name in ratios else ""), flush=True
        )


def main() -> None:
    parser = argparse.ArgumentParser(description="Time sliders, spawning and panels.")
    parser.add_argument("source", help="a .blend with one rigged character, at the origin")
    parser.add_argument("--window", action="store_true", help="also time the panels in a real window")
    parser.add_argument("--part", help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    sys.path[:0] = [str(ROOT), str(ROOT / "tests")]
    source, part = arguments.source, arguments.part
    if part:
        print(json.dumps(sliders(source) if part == "sliders" else crowd(source, int(part))))
        return
    times = in_own_process(source, "sliders")
    show("One update, ms", times, times["stock rebuild"], *times)
    few, many = (in_own_process(source, count) for count in ("100", "1000"))
    show("Spawning 100", few, few["ms each"])
    show("Spawning 1,000", many, few["ms each"], "ms each")
    if arguments.window:
        from support.real_blender import installed
        from support.window import run_in_window

        with tempfile.TemporaryDirectory() as folder:
            drawn = run_in_window(installed(Path(folder)), Path(__file__))[0]
        show("Drawing every panel", drawn, next(iter(drawn.values())), *drawn)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)  # The bpy 4.x wheels can hang on an ordinary exit.
