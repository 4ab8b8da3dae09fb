"""How different a crowd's faces are to an outside judge, beside real different people.

python tools/benchmarks/face_variety.py JUDGE_PYTHON CHARACTER [--people FILE...] [--sheet PICTURE]

JUDGE_PYTHON is a Python with mediapipe==0.10.14. Each face's 18 points are centred and scaled to a norm of 1.
The spread is the root mean square distance of the faces from their mean.
"""

from __future__ import annotations

import argparse
import json
import os
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

import numpy as np
from PIL import Image

from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import Individual, Population
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.loaded_species import LoadedSpecies, load_species
from pictures.portraits import as_made, portraits, side_by_side

COUNT = 24


def crowd_of(source: Path, seed: int = 0) -> tuple[LoadedSpecies, Population, list[Individual]]:
    recipe = Recipe(source=source, count=COUNT, seed=seed)
    loaded = load_species(recipe)
    population = population_for(loaded, recipe)
    return loaded, population, list(population.individuals(population.characters))


def judge(python: str, label: str, pictures: Sequence[Image.Image]) -> None:
    with tempfile.TemporaryDirectory() as folder:
        paths = [f"{folder}/{number}.png" for number in range(len(pictures))]
        for picture, path in zip(pictures, paths, strict=True):
            picture.save(path)
        command = [python, str(Path(__file__).with_name("face_judge.py")), *paths]
        found = json.loads(subprocess.run(command, capture_output=True, check=True).stdout)
    faces = np.array([face for face in found if face])
    faces -= faces.mean(axis=1, keepdims=True)
    faces /= np.linalg.norm(faces, axis=(1, 2), keepdims=True)
    spread = np.sqrt(((faces - faces.mean(axis=0)) ** 2).sum(axis=(1, 2)).mean())
    print(f"{label}: spread {spread:.3f}, {len(faces)} of {len(pictures)} seen as faces", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("judge")
    parser.add_argument("character", type=Path)
    parser.add_argument("--people", type=Path, nargs="*", default=[], help="different people, as a baseline")
    parser.add_argument("--seed", type=int, default=Recipe().seed)
    parser.add_argument("--sheet", type=Path, help="also save the crowd's portraits")
    options = parser.parse_args()

    loaded, population, crowd = crowd_of(options.character, options.seed)
    pictures = portraits(loaded, population, crowd)
    judge(options.judge, "The crowd", pictures)
    adults = [picture for picture, person in zip(pictures, crowd, strict=True) if person.age >= 18]
    judge(options.judge, "Its adults", adults)
    if options.sheet:
        side_by_side(pictures, 6).save(options.sheet)
    real = []
    for source in options.people:
        loaded, population, crowd = crowd_of(source)
        real += portraits(loaded, population, [as_made(loaded, crowd[0], 30)])
    if real:
        judge(options.judge, "Different people", real)


if __name__ == "__main__":
    main()
    sys.stdout.flush()
    os._exit(0)
