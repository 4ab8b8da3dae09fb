"""Time and memory against the number of unlike parents, and what a further child of several bodies costs.

python tools/benchmarks/parents.py FOLDER [COUNT ...]

The characters in FOLDER are repeated under new names to make up each count. Each count runs in a process of
its own, so that peak memory is its own. A child is timed from its genome to its FBX, by turns with a child of
the first file alone.
"""

from __future__ import annotations

import os
import resource
import subprocess
import sys
import tempfile
import time
from itertools import cycle
from pathlib import Path
from statistics import median

import bpy  # noqa: F401 (It provides mathutils.)

from genetic_addon.blender.read.sources import SUFFIXES
from genetic_addon.diagnostics import listening
from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.exporter import CrowdExporter, People
from genetic_addon.jobs.loaded_species import LoadedSpecies, load_species
from genetic_addon.jobs.takes.pipeline import Takes

COUNTS = (2, 6, 30)
CHILDREN = 40


def exporter_of(loaded: LoadedSpecies) -> CrowdExporter:
    recipe = Recipe(count=CHILDREN)
    population = population_for(loaded, recipe)
    return CrowdExporter(loaded.compiled, Takes(()), recipe, People(population, population.characters))


def child_times(exporters: list[CrowdExporter]) -> list[float]:
    """Return each crowd's median seconds for a child, once every body has been written before."""
    times: list[list[float]] = [[] for _ in exporters]
    for index in [*range(CHILDREN)] * 2:
        for exporter, own in zip(exporters, times, strict=True):
            start = time.process_time()
            exporter.character(index)
            own.append(time.process_time() - start)
    return [median(own[CHILDREN:]) for own in times]


def measure(folder: Path, count: int) -> None:
    files = sorted(f for f in folder.iterdir() if f.suffix in SUFFIXES and "meshopt" not in f.name)
    with tempfile.TemporaryDirectory() as copies:
        for number, file in zip(range(count), cycle(files)):
            (Path(copies) / f"{file.stem}_{number}{file.suffix}").write_bytes(file.read_bytes())
        start = time.process_time()
        loaded = load_species(Recipe(source=Path(copies)))
    bodies = len(loaded.compiled.each_body)
    seconds = time.process_time() - start
    several, one = child_times([exporter_of(loaded), exporter_of(load_species(Recipe(source=files[0])))])
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20
    print(
        f"{bodies} bodies: {seconds:.1f} s, {seconds / count:.2f} s each, peak {peak:.2f} GB; "
        f"a child {several * 1000:.1f} ms, {several / one:.2f} times one body's"
    )


if __name__ == "__main__":
    if len(sys.argv) == 3:
        with listening(lambda diagnostics: None):
            measure(Path(sys.argv[1]), int(sys.argv[2]))
    else:
        for number in sys.argv[2:] or COUNTS:
            subprocess.run([sys.executable, __file__, sys.argv[1], str(number)], check=True)
    sys.stdout.flush()
    os._exit(0)
