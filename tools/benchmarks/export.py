"""Time for each further character on one core: Blender's own route, ours, and the floor.

python tools/benchmarks/export.py CHARACTER.blend [--keep]

The three take turns, so that a busy moment falls on all. Each frees a file's room for the next, outside the
clock. With --keep they fill the disk instead, which also times the system as it finds fresh cache.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import itertools
import sys
import tempfile
import time
import uuid
from pathlib import Path

import bpy
import numpy as np

from benchmarks import stock_route
from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.scratch import quiet
from genetic_addon.body.develop.character import Character, develop
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.loaded_species import LoadedSpecies, load_species

_TURN = 100
"""Our characters between two of the stock route."""


class Race:
    def __init__(self, stock: LoadedSpecies, folder: Path, keep: bool) -> None:
        self._loaded, self._folder, self._keep = stock, folder, keep
        people = population_for(stock, Recipe(count=20))
        grown = people.individuals(people.characters)
        self._characters = itertools.cycle(
            [develop(stock.compiled, one.genes, one.sex, one.age) for one in grown]
        )
        self._figure, self._sizes = find_characters(bpy.context.scene.objects)[0], list[int]()
        self.stock_times: list[float] = []
        self.floor_times: list[float] = []

    def ours(self, count: int) -> float:
        """Seconds for all, with breeding, textures, checksums and crowd.json."""
        out, recipe = self._folder / str(count), Recipe(count=count, shape_keys=False)
        start, paused = time.perf_counter(), 0.0
        population = population_for(self._loaded, recipe)
        for progress in export_steps(self._loaded, population, population.characters, recipe, out):
            pause = time.perf_counter()
            turn = progress.task == "Writing" and progress.done % _TURN == 0
            if turn or not self._keep:
                self._clear(out)
            if turn and self._sizes:
                self._others()
            paused += time.perf_counter() - pause
        return time.perf_counter() - start - paused

    def _clear(self, folder: Path) -> None:
        for path in folder.glob("*.fbx"):
            self._sizes.append(path.stat().st_size)
            if not self._keep:
                path.unlink()

    def _others(self) -> None:
        start = time.perf_counter()
        with quiet():
            built = stock_route.build(self._figure, next(self._characters))
            stock_route.export(*built, self._folder / "stock.fbx")
            stock_route.remove(*built)
        self.stock_times.append(time.perf_counter() - start)
        data = bytes(int(np.mean(self._sizes)))
        self.floor_times += [self._floor(next(self._characters), data) for _ in range(_TURN // 5)]

    def _floor(self, character: Character, data: bytes) -> float:
        """The product of keys and offsets for the parts that it wears, and a write of as many bytes."""
        column = np.array([*character.keys.values()], np.float32)
        path, start = self._folder / f"{uuid.uuid4()}.fbx", time.perf_counter()
        for name in character.shapes:
            self._loaded.compiled.parts[name].shape(column)
        path.write_bytes(data)
        seconds = time.perf_counter() - start
        if not self._keep:
            path.unlink()
        return seconds


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("source", type=Path)
    parser.add_argument("--counts", type=int, nargs=2, default=(500, 2500))
    parser.add_argument("--keep", action="store_true")
    arguments = parser.parse_args()
    with quiet():
        bpy.ops.wm.open_mainfile(filepath=str(arguments.source.resolve()))
    start, stock = time.perf_counter(), load_species(Recipe())
    parts, reading = len(stock.compiled.parts), time.perf_counter() - start
    print(f"Blender {bpy.app.version_string}; reading and fitting {parts} parts, once: {reading:.1f} s")
    with tempfile.TemporaryDirectory() as scratch:
        race = Race(stock, Path(scratch), arguments.keep)
        runs = [race.ours(count) for count in arguments.counts]
    baseline, floor = np.median(race.stock_times), np.mean(race.floor_times)
    print(f"the stock route: {baseline * 1000:.0f} ms a character, the median of {len(race.stock_times)}")
    for count, seconds in zip(arguments.counts, runs, strict=True):
        print(f"ours, all of {count}: {seconds:.1f} s, {baseline * count / seconds:.1f} times as fast")
    further = (runs[1] - runs[0]) / (arguments.counts[1] - arguments.counts[0])
    print(f"ours, each further character: {further * 1000:.1f} ms, {baseline / further:.1f} times as fast")
    print(f"the floor: {floor * 1000:.1f} ms, and ours is {further / floor:.1f} times that")


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
