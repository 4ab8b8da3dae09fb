"""An instanced crowd in real Godot, beside ordinary characters in the same run.

python tools/run.py python tools/benchmarks/instanced.py [SOURCE...] [--count N] [--only ROW...] [--keep DIR]

Times are processor times. Those of a frame are read from /proc, so it runs only on Linux.
"""

from __future__ import annotations

import argparse
import os
import resource
import shutil
import sys
import tempfile
import time
from dataclasses import replace
from pathlib import Path

import bpy  # noqa: F401 - It provides mathutils.
import numpy as np

from genetic_addon.body.develop.character import develop
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.crowd import export_steps
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from genetic_addon.jobs.source import sample_file
from genetic_addon.jobs.takes.loading import load_takes
from support.godot import Project
from support.instanced import RENDERERS, array_of, index_of, run_scenario
from support.instanced_measures import foot_drifts, posed_misses

ROWS = ("export", "costs", "view", "vertices", "feet")
_ORDINARY, _TIMED_FILES = 100, 200
_PATIENCE = 3600
"""The seconds that Godot may take, since it may have to draw in software."""
_STREET = """
var middle: Vector3 = people.get_character_transform(people.count / 2 + int(sqrt(people.count)) / 2).origin
look(middle + Vector3(1, 1.7, 1), middle + Vector3(-5, 1.5, -19), 70)
"""
_FRAMES = """
var clock = func():
    return int(FileAccess.open("/proc/self/schedstat", FileAccess.READ).get_line().get_slice(" ", 0))
var start = clock.call()
await open("crowd/crowd.tscn")
if people:
    people.speed = 1.0
{street}
await process_frame
await process_frame
seen.load = (clock.call() - start) / 1e9
for flying in [false, true]:
    start = clock.call()
    for frame in 240:
        if flying:
            camera.translate(Vector3(0, 0, -5.0 / 60))
            camera.rotate_y(1.0 / 60)
        await process_frame
    seen["flying" if flying else "still"] = (clock.call() - start) / 240e6
if people:
    start = clock.call()
    people.promote(0)
    seen.promote = (clock.call() - start) / 1e6
""".format(street=_STREET.replace("\n", "\n    "))
_VIEW = f"""
await open("crowd/crowd.tscn")
{_STREET}
await photograph(NAME)
for kind in [Viewport.RENDER_INFO_TYPE_VISIBLE, Viewport.RENDER_INFO_TYPE_SHADOW]:
    seen[kind] = [Viewport.RENDER_INFO_DRAW_CALLS_IN_FRAME, Viewport.RENDER_INFO_PRIMITIVES_IN_FRAME].map(
        func(what): return root.get_render_info(kind, what))
seen.levels = Array(people._batches.counts)
seen.batches = people._batches._batches.keys().map(func(key):
    var node = people._batches._batches[key]
    return [key, node.multimesh.visible_instance_count if node.visible else 0])
"""


class Trial:
    def __init__(self, sources: list[Path], count: int, folder: Path) -> None:
        clips = {"clips": (sample_file(),)} if sources else {}
        recipe = Recipe(count=count, actions=("Walk",), engine="godot", overwrite=True, **clips)
        self.recipe, self.folder = recipe.overridden(source=tuple(sources) or sample_file()), folder
        start = time.process_time()
        self.loaded = load_species(self.recipe)
        self.population = population_for(self.loaded, self.recipe)
        self.takes, self.compiled = load_takes(self.loaded, self.recipe), self.loaded.compiled
        self.rows, self.preparing = list(self.population.characters), time.process_time() - start
        self.project, self.crowd = Project(folder / "instanced", _PATIENCE), folder / "instanced" / "crowd"
        self.exporting = self.write(self.rows, self.crowd, instanced=True)

    def write(self, rows: list[int], out: Path, **options: bool) -> float:
        start = time.process_time()
        finish(
            export_steps(self.loaded, self.population, rows, replace(self.recipe, **options), out, self.takes)
        )
        return time.process_time() - start

    def chosen(self, count: int) -> tuple[list[int], list]:
        """Characters from the youngest to the oldest, which the basis need not have learned from."""
        by_age = np.argsort(self.population.columns.ages[self.rows], kind="stable")
        numbers = sorted(set(by_age[np.linspace(0, len(by_age) - 1, count).astype(int)].tolist()))
        people = self.population.individuals([self.rows[number] for number in numbers])
        print(f"  of ages {sorted(round(one.age) for one in people)}")
        return numbers, [develop(self.compiled, one.genes, one.sex, one.age) for one in people]

    def export(self) -> None:
        few, more = (self.write(self.rows[:n], self.folder / f"files{n}") for n in (40, 40 + _TIMED_FILES))
        for folder in self.folder.glob("files*"):
            shutil.rmtree(folder)
        each = (more - few) / _TIMED_FILES
        ours, files = self.preparing + self.exporting, self.preparing + few + each * (len(self.rows) - 40)
        print(f"export: {ours:.1f} s, of which {self.preparing:.1f} s to read and breed")
        print(f"  FBX, from {_TIMED_FILES} files at {1000 * each:.1f} ms: {files:.0f} s, x{files / ours:.1f}")

    def costs(self) -> None:
        ordinary, empty = Project(self.folder / "ordinary", _PATIENCE), Project(self.folder / "empty")
        self.write(self.rows[:_ORDINARY], ordinary.folder / "crowd")
        empty.folder.mkdir(exist_ok=True)
        starting = _importing(empty)
        for name, project in (("instanced", self.project), (f"{_ORDINARY} ordinary", ordinary)):
            importing, seen = _importing(project) - starting, run_scenario(project, _FRAMES)
            print(
                f"{name}: {_megabytes(project.folder / 'crowd'):.0f} MB, import {importing:.1f} s;",
                _rounded(seen),
            )
        shutil.rmtree(ordinary.folder)

    def view(self) -> None:
        for renderer in RENDERERS:
            seen = run_scenario(self.project, _VIEW, renderer, "960x540", NAME=renderer)
            print(f"{renderer}: draw calls and triangles {seen['0']}, and for shadows {seen['1']}")
        index, vertices, reads = (
            index_of(self.crowd),
            np.zeros(len(seen["levels"])),
            np.zeros(len(seen["levels"])),
        )
        for batch, count in seen["batches"]:
            level, mesh = divmod(batch, len(index["meshes"]))
            for surface in index["meshes"][mesh]["levels"][level] if level < len(reads) else ():
                own = self._reads(index, index["meshes"][mesh]["basis"], level, surface)
                vertices[level], reads[level] = (
                    vertices[level] + count * len(own),
                    reads[level] + count * own.sum(),
                )
        print(
            f"  characters by level {seen['levels']}; {vertices.sum() / 1e6:.2f} million vertices in one pass"
        )
        print(
            f"  reads a vertex {(reads / np.maximum(vertices, 1)).round()}; {reads.sum() / 1e6:.0f} million"
        )

    def _reads(self, index: dict, basis: int, level: int, surface: dict) -> np.ndarray:
        """The texels that the vertex shader reads for each vertex, while one clip plays."""
        joints, weights = (array_of(self.crowd, surface[name]) for name in ("joints", "weights"))
        chains = (self.compiled.template.skeleton.lineage[joints.astype(int)] * weights[..., None]).any(
            axis=1
        )
        for_shape = index["bases"][basis]["components"][level] * (1.25 + (level < index["first_proxy"]))
        return 26 + for_shape + 3 * chains.sum(axis=1)

    def vertices(self) -> None:
        numbers, characters = self.chosen(6)
        self.write(
            [self.rows[number] for number in numbers], self.project.folder / "files", shared_clips=True
        )
        self.project.imported()
        for renderer in RENDERERS:
            scenes, unit = ("crowd/crowd.tscn", "files/crowd.tscn"), self.compiled.template.metres_per_unit
            misses = posed_misses(self.project, renderer, *scenes, numbers, characters, unit)
            millimetres, degrees = (
                np.percentile(one, (50, 99, 100)) for one in (1000 * misses.metres, misses.degrees)
            )
            print(
                f"{renderer}: 50%, 99% and all within {millimetres.round(2)} mm, {degrees.round(1)} degrees"
            )
        shutil.rmtree(self.project.folder / "files")

    def feet(self) -> None:
        clip, unit = self.takes.prepared[0].clip, self.compiled.template.metres_per_unit
        drifts = foot_drifts(self.project, "Compatibility", "crowd/crowd.tscn", *self.chosen(24), clip, unit)
        for way, own in zip(("over the ground", "up or down"), drifts.T, strict=True):
            print(f"planted feet, {way}: median {np.median(own):.2%}, worst {own.max():.2%} of a leg")


def _importing(project: Project) -> float:
    shutil.rmtree(project.folder / ".godot", ignore_errors=True)
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    project.imported()
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def _megabytes(folder: Path) -> float:
    return sum(path.stat().st_size for path in folder.rglob("*") if path.name != "crowd.json") / 1e6


def _rounded(seen: dict[str, float]) -> str:
    return ", ".join(f"{name} {value:.2f} {'s' if name == 'load' else 'ms'}" for name, value in seen.items())


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("sources", nargs="*", type=Path)
    parser.add_argument("--count", type=int, default=10_000)
    parser.add_argument("--only", nargs="+", choices=ROWS, default=ROWS)
    parser.add_argument("--keep", type=Path, help="write into this folder, and leave it there")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        trial = Trial(given.sources, given.count, (given.keep or Path(folder)).absolute())
        seconds = trial.preparing + trial.exporting
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e3
        print(f"{given.count:,}: {_megabytes(trial.crowd):.0f} MB, {seconds:.1f} s, {peak:.0f} MB of memory")
        for row in given.only:
            getattr(trial, row)()
            sys.stdout.flush()


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
