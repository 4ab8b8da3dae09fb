"""Every wait, as a ratio beside its baseline, for one .blend or for a family of .glb files.

python tools/benchmarks/waiting.py WALK.bvh CHARACTER.blend [FOLDER] [--earlier CLONE] [--quick]

Each ratio is given by the clock, and then in brackets by processor time, which a busy machine disturbs less.
CLONE is a checkout of an earlier release, whose commands are timed too for the first character given.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import argparse
import resource
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from pathlib import Path

import bpy
import numpy as np

from benchmarks.export import Race, now
from benchmarks.stock_route import open_sources, run_and_leave
from benchmarks.stopping import stretches
from genetic_addon import ui
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.preview import preview
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.progress import finish
from genetic_addon.math3d.arrays import Floats

ROOT = Path(__file__).resolve().parents[2]
_SHOWN = 12
_OPEN = """import bpy, os, sys
for path in sys.argv[1:]:
    (bpy.ops.wm.open_mainfile if path.endswith(".blend") else bpy.ops.import_scene.gltf)(filepath=path)
os._exit(0)"""


def row(what: str, seconds: Floats, baseline: Floats | None = None, *, faster: bool = False) -> None:
    line = f"{what}: {seconds[0]:.3g} s ({seconds[1]:.3g})"
    if baseline is not None:
        ratio = baseline / seconds if faster else seconds / baseline
        line += f" against {baseline[0]:.3g} s ({baseline[1]:.3g}):"
        line += f" {ratio[0]:.2g} ({ratio[1]:.2g}) times" + " as fast" * faster
    print(f"  {line}", flush=True)


class Commands:
    """Times whole processes. Python keeps its compiled code, as it does for an installed add-on."""

    def __init__(self, folder: Path, sources: Sequence[Path], code: Path = ROOT) -> None:
        self._folder, self._sources, self._code = folder, sources, code

    def python(self, *arguments: object, cache: str = "unused") -> Floats:
        variables = {name: value for name, value in os.environ.items() if name != "PYTHONDONTWRITEBYTECODE"}
        variables |= {
            "PYTHONPATH": str(self._code),
            "PYTHONPYCACHEPREFIX": str(self._folder.parent / "compiled"),
            "GENETIC_SPECIES_CACHE": str(self._folder / cache),
        }
        start, busy = time.perf_counter(), sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
        command = [sys.executable, *map(str, arguments)]
        subprocess.run(command, env=variables, cwd=self._code, check=True, capture_output=True)
        return np.array(
            [time.perf_counter() - start, sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - busy]
        )

    def opening(self) -> Floats:
        return self.python("-c", _OPEN, *self._sources)

    def crowd(self, out: str, *options: object, count: int = 1) -> Floats:
        options = ("--count", count, "--out", self._folder / out, *options)
        return self.python("-m", "genetic_addon", "crowd", *self._sources, *options, cache="cache")

    def warm_up(self) -> None:
        self.python("-c", "import bpy, os, genetic_addon.cli, genetic_addon.ui; os._exit(0)")


def first_characters(commands: Commands, rounds: int) -> Floats:
    commands.warm_up()
    opening = np.median([commands.opening() for _ in range(rounds + 1)][1:], axis=0)
    row(
        "the first character, against starting Blender and opening the file", commands.crowd("first"), opening
    )
    again = np.median([commands.crowd("first") for _ in range(rounds)], axis=0)
    row("the same again, from the cache, with nothing to do", again, opening)
    row("the same from the cache, into a new folder", commands.crowd("second"), opening)
    return opening


def further_characters(sources: Sequence[Path], walk: Path, scale: float) -> Floats:
    """Print the rows of a crowd that is being written, and return the preview's time for each character."""
    open_sources(sources)
    loaded, counts = load_species(Recipe()), [round(scale * count) for count in (100, 500)]
    kept, removed = (Race(loaded, keep=keep).result(counts) for keep in (True, False))
    row("each further character, files kept, against the stock route", kept.ours, kept.stock, faster=True)
    row("the same, files removed, against the floor", removed.ours, removed.floor)
    walking = Race(loaded, walk=walk).result([count // 5 for count in counts])
    row("the same with a walk, against a still one", walking.ours, removed.ours)
    population, start = population_for(loaded, Recipe(count=_SHOWN)), now()
    finish(preview(loaded.compiled, population, population.characters, loaded.population))
    shown = (now() - start) / (_SHOWN + len(loaded.population.founders))
    row("the preview, for each character, against the stock route", shown, kept.stock)
    return shown


def earlier_release(commands: Commands, opening: Floats, shown: Floats) -> None:
    commands.warm_up()
    row("the earlier release's first character", commands.crowd("earlier"), opening)
    row("the same again", commands.crowd("earlier"), opening)
    plain = commands.crowd("plain", count=_SHOWN)
    theirs = (commands.crowd("shown", "--preview", count=_SHOWN) - plain) / _SHOWN
    row("our preview for each character, against the earlier release's", shown, theirs)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("walk", type=Path)
    parser.add_argument("characters", type=Path, nargs="+", help="a .blend, or a folder of .glb files")
    parser.add_argument("--earlier", type=Path, metavar="CLONE")
    parser.add_argument("--quick", action="store_true", help="fewer rounds: about a minute for a .blend")
    arguments = parser.parse_args()
    ui.register()
    with tempfile.TemporaryDirectory() as scratch:
        for number, given in enumerate(path.resolve() for path in arguments.characters):
            family = [path for path in sorted(given.glob("*.glb")) if ".meshopt" not in path.suffixes]
            sources, folder = family or [given], Path(scratch) / str(number)
            folder.mkdir()
            quick = arguments.quick or bool(family)
            print(f"{given.name}, in Blender {bpy.app.version_string}")
            opening = first_characters(Commands(folder, sources), 1 if quick else 3)
            os.environ["GENETIC_SPECIES_CACHE"] = str(folder / "session")
            found = list(stretches(sources, arguments.walk, folder, every=False))
            print(*(f"  the longest wait for Esc in {one}" for one in found), sep="\n")
            shown = further_characters(sources, arguments.walk, 0.25 if quick else 1)
            if arguments.earlier and not number:
                earlier_release(Commands(folder, sources, arguments.earlier.resolve()), opening, shown)


if __name__ == "__main__":
    run_and_leave(main)
