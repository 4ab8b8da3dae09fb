"""Breeding a crowd and writing it for an engine."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ..errors import GeneticError
from ..formats.crowd_folder import MANIFEST, PREVIEW, CrowdFolder
from ..formats.files import make_folder
from ..formats.genomes import population_to_data, to_json
from ..formats.recipe import Recipe, checked_for_export
from ..genetics import Population
from ..notes import Note
from .breed import bred, check_numbers, is_genome_file
from .motion import Shortfalls, Takes, load_takes
from .press import Press
from .preview import preview
from .progress import Progress, Steps
from .stock import Stock, load_stock


@dataclass(frozen=True)
class Crowd:
    """What an export wrote."""

    manifest: Path
    files: tuple[Path, ...]
    """One for each character."""
    preview: Path | None
    warnings: tuple[Note, ...]


def crowd_steps(recipe: Recipe) -> Steps[Crowd]:
    check_numbers(recipe)
    if is_genome_file(recipe):
        raise GeneticError(
            f"{recipe.source} holds genomes but no body. Give the character's file, and this as --genomes."
        )
    if recipe.out is None:
        raise GeneticError("There is no output folder. Give one with --out.")
    make_folder(recipe.out, keep=False)
    yield Progress("Reading the character")
    stock = load_stock(recipe)
    yield Progress("Breeding")
    population = bred(stock, recipe)
    rows = population.characters or population.founders
    return (yield from export_steps(stock, population, rows, recipe, recipe.out))


def export_steps(
    stock: Stock,
    population: Population,
    rows: Sequence[int],
    recipe: Recipe,
    out: Path,
    takes: Takes | None = None,
    *,
    entries: Mapping[str, Mapping[str, Any]] | None = None,
    extras: Mapping[str, bytes | Path] | None = None,
) -> Steps[Crowd]:
    """Write the individuals in `rows`. Until the last step the folder stays as it was.

    Without `takes`, they get those that the recipe asks for.
    """
    with CrowdFolder(out, species=stock.species.name, seed=recipe.seed, overwrite=recipe.overwrite) as folder:
        yield Progress("Reading the clips")
        takes, shortfalls, files, added = takes or load_takes(stock, recipe), Shortfalls(), {}, {}
        yield Progress("Fitting clothes and joints")
        people = population.individuals(rows)
        press = Press(stock.mould, takes, checked_for_export(recipe), people)
        for path in press.shared:
            folder.write(path, press.shared_file(path))
        for done, person in enumerate(people):
            yield Progress("Writing", done, len(rows))
            pressed = press.character(done)
            shortfalls.add(person.name, pressed.solutions)
            files[person.id] = press.files[done]
            added[person.id] = {**pressed.entry, **(entries or {}).get(person.id, {})}
            folder.write(press.files[done], pressed.data)
        for name, extra in (extras or {}).items():
            folder.write(name, extra.read_bytes() if isinstance(extra, Path) else extra)
        if recipe.preview:
            yield Progress("Rendering the preview")
            folder.write(PREVIEW, preview(stock.mould, population, rows))

        yield Progress("Listing")
        data = population_to_data(population, seed=recipe.seed)
        everyone = [*data["founders"], *data["characters"]]
        for entry in everyone:
            entry |= added.get(entry["id"], {})
        data["founders"] = [entry for entry in everyone if entry["generation"] == 0 or "file" not in entry]
        data["characters"] = [entry for entry in everyone if entry["generation"] > 0 and "file" in entry]
        data["checksums"] = folder.checksums
        folder.publish(to_json(data).encode())
    warnings = tuple(note for note in stock.notes if note.grade != "left out") + shortfalls.notes()
    paths = tuple(out / name for name in files.values())
    return Crowd(out / MANIFEST, paths, out / PREVIEW if recipe.preview else None, warnings)
