"""Renders people's portraits as the preview does, for the tools that show or judge faces."""

from __future__ import annotations

import io
from collections.abc import Sequence
from dataclasses import replace

from PIL import Image

from genetic_addon.formats.preview.contact_sheet import portrait_box
from genetic_addon.genetics import Individual, Population
from genetic_addon.jobs.export.preview import contact_sheet
from genetic_addon.jobs.loaded_species import LoadedSpecies


def portraits(
    loaded: LoadedSpecies, population: Population, people: Sequence[Individual], turn: float = 0.0
) -> list[Image.Image]:
    """One square picture for each person."""
    columns = min(len(people), 6)
    png = contact_sheet(loaded.compiled, population, people, columns=columns, turn=turn)
    sheet = Image.open(io.BytesIO(png))
    return [sheet.crop(portrait_box(number, columns, sheet.width)) for number in range(len(people))]


def as_made(loaded: LoadedSpecies, person: Individual, age: float) -> Individual:
    """Someone of the crowd, with every gene put back to the source's own."""
    return replace(person, age=age, genes=dict(loaded.species.defaults))


def side_by_side(pictures: Sequence[Image.Image], columns: int) -> Image.Image:
    side = min(picture.width for picture in pictures)
    page = Image.new("RGB", (columns * side, -(-len(pictures) // columns) * side), "white")
    for number, picture in enumerate(pictures):
        page.paste(picture.resize((side, side)), (number % columns * side, number // columns * side))
    return page
