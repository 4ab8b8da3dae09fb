"""Time for each further character, beside Blender's own route, and memory against the count.

python tools/benchmark_export.py CHARACTER.blend
"""

from __future__ import annotations

import argparse
import os
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import bpy
import stock_route

import genetic_addon
from genetic_addon.blender.figures import find_figures
from genetic_addon.blender.scratch import quiet
from genetic_addon.body.develop import develop
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import bred
from genetic_addon.jobs.stock import load_stock


def stock_time(source: Path, folder: Path, count: int) -> float:
    bpy.ops.wm.open_mainfile(filepath=str(source))
    figure = find_figures(bpy.context.scene.objects)[0]
    recipe = Recipe(count=count + 1)
    stock = load_stock(recipe)
    population = bred(stock, recipe)
    times = []
    for person in population.individuals(population.characters):
        character = develop(stock.mould, person.genes, person.sex, person.age)
        start = time.perf_counter()
        built = stock_route.build(figure, character)
        stock_route.export(*built, folder / "stock.fbx")
        stock_route.remove(*built)
        times.append(time.perf_counter() - start)
    return sum(times[1:]) / count


def our_run(source: Path, folder: Path, count: int) -> None:
    """Print the time before the first character, the time from then to the end, and peak memory."""
    start, first = time.perf_counter(), []

    def watch(progress: genetic_addon.Progress) -> None:
        if progress.total and not first:
            first.append(time.perf_counter())

    genetic_addon.crowd(source, count=count, out=folder, shape_keys=False, progress=watch)
    print(
        first[0] - start,
        time.perf_counter() - first[0],
        resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1024,
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--counts", type=int, nargs=2, default=(100, 1000))
    parser.add_argument("--one", type=int, help=argparse.SUPPRESS)
    arguments = parser.parse_args()
    source = arguments.source.resolve()
    with tempfile.TemporaryDirectory() as scratch:
        if arguments.one:
            our_run(source, Path(scratch), arguments.one)
            return
    totals = []
    for count in arguments.counts:  # Each in a process of its own, so that peak memory is its own.
        output = subprocess.check_output([sys.executable, __file__, source, "--one", str(count)], text=True)
        setup, writing, peak = map(float, output.split()[-3:])
        totals.append(writing)
        print(
            f"{count} characters: {setup:.1f} s to read and fit, {writing:.1f} s to write, peak {peak:.0f} MB"
        )
    # The baseline comes last, because a new process inherits its parent's peak.
    with tempfile.TemporaryDirectory() as scratch, quiet():
        baseline = stock_time(source, Path(scratch), 20)
    print(f"Blender {bpy.app.version_string}; stock route: {baseline * 1000:.0f} ms a character")
    further = (totals[1] - totals[0]) / (arguments.counts[1] - arguments.counts[0])
    print(f"each further character: {further * 1000:.1f} ms, {baseline / further:.1f} times as fast")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
