"""A sheet of characters at 6, 30 and 75: `python tools/run.py python tools/pictures/ages.py OUT.png FILE...`.

Each source is shown with the genes that it was made with. One that gives adults only is left out at 6.
"""

from __future__ import annotations

import io
import os
import sys
from dataclasses import replace
from pathlib import Path

from PIL import Image

from genetic_addon.formats.recipe import Recipe
from genetic_addon.genetics.genes import OF_AGE
from genetic_addon.jobs.breed import population_for
from genetic_addon.jobs.export.preview import contact_sheet
from genetic_addon.jobs.loaded_species import load_species
from pictures.portraits import as_made

AGES = (6, 30, 75)
CARD = (275, 220)
SOURCES_IN_A_ROW = 2


def strip(source: Path) -> Image.Image:
    recipe = Recipe(source=source, count=1)
    loaded = load_species(recipe)
    population = population_for(loaded, recipe)
    person, body = population[population.characters[0]], loaded.species.genes.body
    adults_only = body is not None and body.options[0].adults_only
    ages = [age for age in AGES if age >= OF_AGE or not adults_only]
    people = [replace(as_made(loaded, person, age), name=source.stem) for age in ages]
    return Image.open(io.BytesIO(contact_sheet(loaded.compiled, population, people, pixels=CARD[1])))


def main(out: str, *sources: str) -> None:
    width, rows = len(AGES) * CARD[0], -(-len(sources) // SOURCES_IN_A_ROW)
    page = Image.new("RGB", (SOURCES_IN_A_ROW * width, rows * CARD[1]), "white")
    for number, source in enumerate(sources):
        row, column = divmod(number, SOURCES_IN_A_ROW)
        cards = strip(Path(source))
        page.paste(cards, ((column + 1) * width - cards.width, row * CARD[1]))
        page.save(out)


if __name__ == "__main__":
    main(*sys.argv[1:])
    os._exit(0)
