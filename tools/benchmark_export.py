"""Time for each further character on one core: Blender's own route, ours, and the floor.

python tools/benchmark_export.py CHARACTER.blend [--keep]

All three free each file's room for the next, outside the clock. With --keep, ours and the floor fill the disk
instead, which also times the system as it finds gigabytes of fresh cache.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import sys
import tempfile
import time
from pathlib import Path

import bpy
import numpy as np
import stock_route

from genetic_addon.blender.figures import find_figures
from genetic_addon.blender.scratch import quiet
from genetic_addon.body.develop import Character, develop
from genetic_addon.body.mould import Mould
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import bred
from genetic_addon.jobs.crowd import export_steps
from genetic_addon.jobs.stock import Stock, load_stock


def stock_time(characters: list[Character], folder: Path) -> float:
    figure, times = find_figures(bpy.context.scene.objects)[0], []
    for character in characters:
        start = time.perf_counter()
        with quiet():
            built = stock_route.build(figure, character)
            stock_route.export(*built, folder / "stock.fbx")
            stock_route.remove(*built)
        times.append(time.perf_counter() - start)
    return float(np.median(times))


def our_time(stock: Stock, count: int, keep: bool) -> tuple[float, int]:
    """Breeding, textures, checksums and crowd.json included; and the mean size of a character's file."""
    with tempfile.TemporaryDirectory() as scratch:
        folder, size, clearing = Path(scratch), 0, 0.0
        recipe, start = Recipe(count=count, shape_keys=False), time.perf_counter()
        population = bred(stock, recipe)
        for _ in export_steps(stock, population, population.characters, recipe, folder):
            if not keep:
                paused = time.perf_counter()
                size += cleared(folder)
                clearing += time.perf_counter() - paused
        return time.perf_counter() - start - clearing, (size + cleared(folder)) // count


def cleared(folder: Path) -> int:
    """Remove the characters' files, and give their size."""
    sizes = {path: path.stat().st_size for path in folder.glob("*.fbx")}
    for path in sizes:
        path.unlink()
    return sum(sizes.values())


def floor_time(mould: Mould, characters: list[Character], size: int, count: int, keep: bool) -> float:
    """The product of keys and offsets for the parts that each wears, and a write of as many bytes."""
    data, columns = os.urandom(size), [np.array([*one.keys.values()], np.float32) for one in characters]
    with tempfile.TemporaryDirectory() as scratch:
        seconds = 0.0
        for number in range(count):
            start = time.perf_counter()
            for name in characters[number % len(characters)].shapes:
                mould.pieces[name].shape(columns[number % len(characters)])
            Path(scratch, f"{number}.fbx").write_bytes(data)
            seconds += time.perf_counter() - start
            if not keep:
                cleared(Path(scratch))
        return seconds / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--counts", type=int, nargs=2, default=(500, 2500))
    parser.add_argument("--keep", action="store_true")
    arguments = parser.parse_args()
    with quiet():
        bpy.ops.wm.open_mainfile(filepath=str(arguments.source.resolve()))
    start, stock = time.perf_counter(), load_stock(Recipe())
    mould = stock.mould
    print(f"Blender {bpy.app.version_string}; reading and fitting, once: {time.perf_counter() - start:.1f} s")
    people = bred(stock, Recipe(count=20))
    characters = [
        develop(mould, one.genes, one.sex, one.age) for one in people.individuals(people.characters)
    ]
    with tempfile.TemporaryDirectory() as scratch:
        baselines, runs = [stock_time(characters, Path(scratch))], []
        for count in arguments.counts:
            runs.append(our_time(stock, count, arguments.keep))
            baselines.append(stock_time(characters, Path(scratch)))
    baseline = min(baselines)  # The cheapest, so that a busy moment does not flatter the ratio.
    print(f"the stock route: {baseline * 1000:.0f} ms a character, and at worst {max(baselines) * 1000:.0f}")
    for count, (seconds, _) in zip(arguments.counts, runs, strict=True):
        print(f"ours, all of {count}: {seconds:.1f} s, {baseline * count / seconds:.1f} times as fast")
    added = arguments.counts[1] - arguments.counts[0]
    further = (runs[1][0] - runs[0][0]) / added
    floor = floor_time(mould, characters, runs[1][1], added, arguments.keep)
    print(f"ours, each further character: {further * 1000:.1f} ms, {baseline / further:.1f} times as fast")
    print(f"the floor: {floor * 1000:.1f} ms, and ours is {further / floor:.1f} times that")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
