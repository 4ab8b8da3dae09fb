"""What generated faces, figures and colours add to reading a character, and to each further one.

python tools/benchmarks/faces.py CHARACTER

The baseline is the same code with nothing generated. The two take turns, and the best CPU time counts.
A further character is its materials' choice, its development and its FBX, without the shared textures.
"""

from __future__ import annotations

import os

os.environ["OPENBLAS_NUM_THREADS"] = "1"

import contextlib
import sys
import time
from pathlib import Path
from unittest import mock

from genetic_addon.formats.recipe import Recipe
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.exporter import make_exporter
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.takes.pipeline import Takes

ROUNDS, COUNT = 3, 60


def seconds(source: Path, *, generated: bool) -> tuple[float, ...]:
    """The time to read and compile, and for each further character without and with expressions."""
    plain = mock.patch("genetic_addon.body.parents.adoption.completed", lambda template, *_: template)
    start = time.process_time()
    with contextlib.nullcontext() if generated else plain:
        loaded = load_species(Recipe(source=source))
    assert loaded.compiled and (loaded.template.face is not None) == generated
    times = [time.process_time() - start]
    population = population_for(loaded, Recipe(count=COUNT))
    people = population.individuals(population.characters)
    for shape_keys in (False, True):
        spent = []
        for some in (people[: COUNT // 6], people):
            start = time.process_time()
            exporter = make_exporter(loaded, Takes(), Recipe(shape_keys=shape_keys), some)
            for index in range(len(some)):
                exporter.character(index)
            spent.append(time.process_time() - start)
        times.append((spent[1] - spent[0]) / (COUNT - COUNT // 6))
    return tuple(times)


def main(source: Path) -> None:
    runs = [[seconds(source, generated=generated) for generated in (False, True)] for _ in range(ROUNDS)]
    before, after = ([min(times) for times in zip(*side, strict=True)] for side in zip(*runs, strict=True))
    print(f"Reading: {before[0]:.2f} s, and {after[0]:.2f} s: {after[0] / before[0]:.2f} times")
    for column, label in ((1, "without expressions"), (2, "with expressions")):
        plain, full = 1000 * before[column], 1000 * after[column]
        print(f"Each further character, {label}: {plain:.1f} ms, and {full:.1f} ms: {full - plain:+.1f} ms")


if __name__ == "__main__":
    main(Path(sys.argv[1]))
    sys.stdout.flush()
    os._exit(0)
