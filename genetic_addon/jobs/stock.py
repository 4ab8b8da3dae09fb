"""Everything that breeding and development need, gathered from a source and a recipe."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..body.anatomy import AnatomyHints, hints_from_data, hints_to_data
from ..body.mapping import map_species
from ..body.mapping.colours import shown_colour
from ..body.mould import Mould, make_mould
from ..body.species import Species, check_species
from ..body.surface import Nearest
from ..body.template import Template
from ..errors import GeneticError, suggestion
from ..formats.recipe import Recipe
from ..formats.recipe_genetics import breeding_from_data, breeding_to_data
from ..formats.species_data import SPECIES_KEYS, species_from_data, species_to_data
from ..formats.tables import Table
from ..genetics import Breeding, Population
from ..notes import Note, listing

if TYPE_CHECKING:
    from ..blender.figures import Figure
    from ..blender.store import Stored


@dataclass(frozen=True, eq=False)
class Stock:
    """Holds no Blender data, so it outlives the file that it was read from."""

    template: Template
    species: Species
    hints: AnatomyHints
    breeding: Breeding
    population: Population
    """The registered parents, and whoever has been bred from them."""
    notes: tuple[Note, ...]
    clips: tuple[str, ...]
    """The names of the source's actions."""
    nearest: Nearest

    @cached_property
    def mould(self) -> Mould:
        return make_mould(self.template, self.species, self.nearest)

    def tables(self) -> dict[str, Any]:
        """The recipe's tables that give this stock again."""
        return (
            species_to_data(self.species)
            | breeding_to_data(self.breeding)
            | {"anatomy": hints_to_data(self.hints)}
        )


def sample_file() -> Path:
    """The wheel has the samples inside the package; the extension and a checkout have them beside it."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "sample_blend"
    return (inside if inside.exists() else package.parent / "sample_blend") / "villagers.blend"


def load_stock(recipe: Recipe) -> Stock:
    """From the recipe's source; without one, from the open file, or else from the sample villagers."""
    from ..blender import sources, store
    from ..blender.figures import find_figures

    source = recipe.source or (None if sources.open_file() or store.holders() else sample_file())
    with recipe.blamed():
        wanted = Table(recipe.tables.get("species", {}), "[species]", SPECIES_KEYS).text("character", "")
    with sources.opened(source) as scene:
        holders = store.holders(scene.library) if scene.library or sources.is_open(scene) else []
        kept = [store.load(holder) for holder in holders]
        stored = next((s for s in kept if wanted in ("", s.tables["species"]["name"])), None)
        if stored:
            return read_stock(stored.figures, scene, recipe, stored)
        figures = find_figures(scene.objects)
        if not figures:
            where = source or sources.open_file()
            raise GeneticError(f"{where} holds no character. Give a file with a mesh, rigged or not.")
        names = [figure.anchor.name for figure in figures]
        if wanted and wanted not in names:
            raise GeneticError(f"There is no character '{wanted}' in the source. {suggestion(wanted, names)}")
        chosen = figures[names.index(wanted) if wanted else 0]
        stock = read_stock([chosen], scene, recipe)
        others = [name for name in names if name != chosen.anchor.name]
        if others and not wanted:
            reason = f"another character than {chosen.anchor.name}. Choose with --set species.character=NAME."
            stock = replace(stock, notes=(*stock.notes, Note("warning", listing(others), reason)))
        return stock


def read_stock(figures: Sequence[Figure], scene: Any, recipe: Recipe, stored: Stored | None = None) -> Stock:
    """From characters in a scene. The recipe is laid over what was stored, or over automatic mapping."""
    from ..blender.geometry import nearest_on_surface
    from ..blender.read import read_template, with_responses
    from ..blender.sources import action_names

    kept: Mapping[str, Any] = stored.tables if stored else {}
    with recipe.blamed():
        hints = hints_from_data(
            {**kept.get("anatomy", {}), **dict(Table(recipe.tables.get("anatomy", {}), "[anatomy]").items())}
        )
    template = read_template(figures[0], scene, hints)
    notes = list(template.notes)

    def automatic() -> Species:
        species, left_out = map_species(template, nearest_on_surface)
        notes.extend(left_out)
        return species

    with recipe.blamed():
        base = (lambda: species_from_data(kept, automatic)) if stored else automatic
        species = species_from_data(recipe.tables, base, lambda material: shown_colour(template, material))
        check_species(species, template)
        breeding = breeding_from_data(recipe.tables, breeding_from_data(kept))
        template = with_responses(template, species, figures[0].materials)
    population = stored.population.conformed(species.genes) if stored else Population.of(species.genes)
    clips = action_names(scene, template.skeleton.index)
    return Stock(template, species, hints, breeding, population, tuple(notes), clips, nearest_on_surface)
