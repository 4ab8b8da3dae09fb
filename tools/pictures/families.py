"""The README's picture of two unlike parents and their children.

python tools/run.py python tools/pictures/families.py
"""

from __future__ import annotations

import io
import os
from pathlib import Path

from PIL import Image

from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics import breed_litter
from genetic_addon.jobs.export.preview import contact_sheet
from genetic_addon.jobs.loaded_species import load_species
from genetic_addon.jobs.source import sample_file

CHILDREN = (("female", 24), ("male", 21), ("female", 13), ("male", 9))
CARD = (525, 420)


def main() -> None:
    loaded = load_species(Recipe(source=sample_file().with_name("parents")))
    population = loaded.population
    couple = [one.id for one in population]
    for number, (sex, age) in enumerate(CHILDREN):
        population = breed_litter(
            population, couple, loaded.breeding, count=1, seed=1, first=number, sex=sex, age=age
        )
    people, page = list(population), Image.new("RGB", (3 * CARD[0], 2 * CARD[1]))
    for row in range(2):  # The mother and her daughters, above the father and his sons.
        sheet = contact_sheet(loaded.compiled, population, people[row::2], pixels=CARD[1])
        page.paste(Image.open(io.BytesIO(sheet)), (0, row * CARD[1]))
    page.save(Path(__file__).resolve().parents[2] / "docs/images/families.jpg", quality=88)


if __name__ == "__main__":
    main()
    os._exit(0)
