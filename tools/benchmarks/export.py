"""Time for each further character: Blender's own route, ours, and the floor.

python tools/benchmarks/export.py CHARACTER... [--keep] [--walk WALK.bvh]

The three take turns, so that a busy moment falls on all. Each frees a file's room for the next, outside the
clock. With --keep they fill the disk instead, which also times the system as it finds fresh cache.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import itertools
import tempfile
import time
import uuid
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from unittest import mock

import bpy
import numpy as np

from benchmarks import stock_route
from genetic_addon.blender.discovery.characters import find_characters
from genetic_addon.blender.scratch import quiet
from genetic_addon.body.develop.character import Character, develop
from genetic_addon.formats.images.textures import TextureLibrary
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.loaded_species import LoadedSpecies, load_species
from genetic_addon.math3d.arrays import Floats

_TURN = 100
"""Our characters between two of the stock route."""


def now() -> Floats:
    """Return the clock's time and the processor time of all threads. Every figure here is such a pair."""
    return np.array([time.perf_counter(), time.process_time()])


@dataclass(frozen=True)
class Result:
    """Seconds for each further character."""

    ours: Floats
    stock: Floats
    floor: Floats


class Race:
    """It needs the sources of the species in the open file."""

    def __init__(self, loaded: LoadedSpecies, *, keep: bool = False, walk: Path | None = None) -> None:
        self._loaded, self._keep, self._clips = loaded, keep, (walk,) if walk else ()
        loaded.compiled.fit()
        people = population_for(loaded, Recipe(count=20))
        grown = people.individuals(people.characters)
        self._characters = itertools.cycle(
            [develop(loaded.compiled, one.genes, one.sex, one.age) for one in grown]
        )
        self._sources, self._sizes = find_characters(bpy.context.scene.objects), list[int]()
        self._stock_times: list[Floats] = []
        self._floor_times: list[Floats] = []

    def result(self, counts: Sequence[int]) -> Result:
        """Export a small crowd and a large one. What is done once for a crowd falls out of the difference."""
        # A crowd has a limited number of images, which a short run would still be adding to.
        with tempfile.TemporaryDirectory() as scratch, mock.patch.object(TextureLibrary, "image", _no_image):
            self._folder = Path(scratch)
            _, few, many = (self._ours(count) for count in (8, *counts))
            self._others()
        further = (many - few) / (counts[1] - counts[0])
        return Result(further, np.median(self._stock_times, axis=0), np.mean(self._floor_times, axis=0))

    def _ours(self, count: int) -> Floats:
        """Seconds for all, with breeding, checksums and crowd.json."""
        out, recipe = self._folder / str(count), Recipe(count=count, shape_keys=False, clips=self._clips)
        start, paused = now(), np.zeros(2)
        population = population_for(self._loaded, recipe)
        for progress in export_steps(self._loaded, population, population.characters, recipe, out):
            if progress.task == "Writing" and progress.done % (_TURN if self._keep else _TURN // 5) == 0:
                pause = now()
                self._clear(out)
                if self._sizes and progress.done % _TURN == 0 and not self._clips:
                    self._others()
                paused += now() - pause
        seconds = now() - start - paused
        self._clear(out)
        return seconds

    def _clear(self, folder: Path) -> None:
        for path in folder.glob("*.fbx"):
            self._sizes.append(path.stat().st_size)
            if not self._keep:
                path.unlink()

    def _others(self) -> None:
        character = next(self._characters)
        source = max(self._sources, key=lambda one: sum(mesh.name in character.shapes for mesh in one.meshes))
        start = now()
        with quiet():
            built = stock_route.build(source, character)
            stock_route.export(*built, self._folder / "stock.fbx")
            stock_route.remove(*built)
        self._stock_times.append(now() - start)
        data = bytes(int(np.mean(self._sizes)))
        self._floor_times += [self._floor(next(self._characters), data) for _ in range(_TURN // 5)]

    def _floor(self, character: Character, data: bytes) -> Floats:
        """The product of keys and offsets for the parts that it wears, and a write of as many bytes."""
        column = np.array([*character.keys.values()], np.float32)
        path, start = self._folder / f"{uuid.uuid4()}.fbx", now()
        for name in character.shapes:
            self._loaded.compiled.parts[name].shape(column)
        path.write_bytes(data)
        seconds = now() - start
        if not self._keep:
            path.unlink()
        return seconds


def _no_image(library: TextureLibrary, path: str) -> bytes:
    return b"left out"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", type=Path, nargs="+")
    parser.add_argument("--counts", type=int, nargs=2, default=(500, 2500))
    parser.add_argument("--keep", action="store_true")
    parser.add_argument("--walk", type=Path, help="a clip that ours has as a take")
    arguments = parser.parse_args()
    stock_route.open_sources(arguments.sources)
    race = Race(load_species(Recipe()), keep=arguments.keep, walk=arguments.walk)
    found = race.result(arguments.counts)
    for name, ours, stock, floor in zip(
        ("the clock", "processor time"), found.ours, found.stock, found.floor, strict=True
    ):
        print(
            f"Blender {bpy.app.version_string}, by {name}: each further character takes {ours * 1000:.1f} ms"
        )
        print(f"  the stock route: {stock * 1000:.0f} ms, so ours is {stock / ours:.1f} times as fast")
        print(f"  the floor: {floor * 1000:.1f} ms, and ours is {ours / floor:.1f} times that")


if __name__ == "__main__":
    stock_route.run_and_leave(main)
