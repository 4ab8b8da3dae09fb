"""Time for each further character on one core: Blender's own route, ours, and the floor.

python tools/benchmark_export.py CHARACTER.blend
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
from genetic_addon.jobs.progress import finish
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


def our_time(stock: Stock, count: int) -> tuple[float, int]:
    """Breeding, textures, checksums and crowd.json included; and the mean size of a character's file."""
    with tempfile.TemporaryDirectory() as scratch:
        recipe, start = Recipe(count=count, shape_keys=False), time.perf_counter()
        population = bred(stock, recipe)
        crowd = finish(export_steps(stock, population, population.characters, recipe, Path(scratch)))
        return time.perf_counter() - start, sum(path.stat().st_size for path in crowd.files) // count


def floor_time(mould: Mould, characters: list[Character], size: int, count: int) -> float:
    """The product of keys and offsets for the parts that each wears, and a write of as many bytes."""
    data, columns = os.urandom(size), [np.array([*one.keys.values()], np.float32) for one in characters]
    with tempfile.TemporaryDirectory() as scratch:
        start = time.perf_counter()
        for number in range(count):
            for name in characters[number % len(characters)].shapes:
                mould.pieces[name].shape(columns[number % len(characters)])
            Path(scratch, f"{number}.fbx").write_bytes(data)
        return (time.perf_counter() - start) / count


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--counts", type=int, nargs=2, default=(500, 2500))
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
        baseline = stock_time(characters, Path(scratch))
    print(f"the stock route: {baseline * 1000:.0f} ms a character")
    runs = [our_time(stock, count) for count in arguments.counts]
    for count, (seconds, _) in zip(arguments.counts, runs, strict=True):
        print(f"ours, all of {count}: {seconds:.1f} s, {baseline * count / seconds:.1f} times as fast")
    added = arguments.counts[1] - arguments.counts[0]
    further, floor = (runs[1][0] - runs[0][0]) / added, floor_time(mould, characters, runs[1][1], added)
    print(f"ours, each further character: {further * 1000:.1f} ms, {baseline / further:.1f} times as fast")
    print(f"the floor: {floor * 1000:.1f} ms, and ours is {further / floor:.1f} times that")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
