"""The README's picture of the sample families: `python tools/run.py python tools/pictures/families.py`."""

from __future__ import annotations

import io
import os
from dataclasses import replace
from pathlib import Path

from PIL import Image

from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import breed_litter
from genetic_addon.jobs.export.preview import contact_sheet
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.source import sample_file

AGES = (24, 8)


def main() -> None:
    loaded = load_species(Recipe(source=sample_file()))
    population, people = loaded.population, []
    founders = population.individuals(population.founders)
    for mother, father in zip(
        *([p for p in founders if p.sex == sex] for sex in ("female", "male")), strict=True
    ):
        population = breed_litter(
            population, (mother.id, father.id), loaded.breeding, count=len(AGES), seed=1
        )
        children = [population[row] for row in range(len(population) - len(AGES), len(population))]
        people += [
            mother,
            father,
            *(replace(child, age=age) for child, age in zip(children, AGES, strict=True)),
        ]
    sheet = Image.open(io.BytesIO(contact_sheet(loaded.compiled, population, people)))
    sheet.save(Path(__file__).resolve().parents[2] / "docs/images/families.jpg", quality=88)


if __name__ == "__main__":
    main()
    os._exit(0)
