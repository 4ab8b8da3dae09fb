"""Which file a job reads, and which of the characters in it."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..diagnostics import Diagnostic, GeneticError
from ..formats.recipe import Recipe
from ..wording import suggestion

if TYPE_CHECKING:
    from ..blender.discovery.characters import SourceCharacter


def sample_file() -> Path:
    """The wheel has the samples inside the package; the extension and a checkout have them beside it."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "sample_blend"
    return (inside if inside.exists() else package.parent / "sample_blend") / "villagers.blend"


def source_path(recipe: Recipe) -> Path | None:
    """The recipe's source; without one, None for the open file, or else the sample villagers."""
    from ..blender.read import sources
    from ..blender.storage import species_store

    return recipe.source or (None if sources.open_file() or species_store.species_blocks() else sample_file())


def species_blocks_in(scene: Any) -> list[Any]:
    """The data-blocks that hold a species in the file whose scene `sources.opened` gave."""
    from ..blender.read import sources
    from ..blender.storage import species_store

    return species_store.species_blocks(scene.library) if scene.library or sources.is_open(scene) else []


def known_as(scene: Any, name: str) -> Any:
    """The object that a species knows by this name, whatever it is called now; or else the one called so."""
    from ..blender.storage import templates

    renamed = (
        figure.anchor
        for species_block in species_blocks_in(scene)
        for figure in templates.figures(species_block)[:1]
        if figure.name_of(figure.anchor) == name
    )
    return next(renamed, None) or named(scene, name)


def named(scene: Any, name: str) -> Any:
    from ..blender.discovery.characters import instanced

    return next((item for item in (*scene.objects, *instanced(scene.objects)) if item.name == name), None)


def relatives(
    figures: Sequence[SourceCharacter], wanted: str
) -> tuple[list[SourceCharacter], list[Diagnostic]]:
    """The character that is wanted; or else all, so long as at least two have the first one's topology."""
    names = [figure.anchor.name for figure in figures]
    if wanted:
        if wanted not in names:
            raise GeneticError(f"There is no character '{wanted}' in the source. {suggestion(wanted, names)}")
        return [figures[names.index(wanted)]], []
    size = figures[0].vertex_counts[0]
    alike = [figure for figure in figures if size in figure.vertex_counts]
    reason = f"its topology is not {names[0]}'s. To breed it instead, use --set species.character=NAME."
    others = [Diagnostic("warning", figure.anchor.name, reason) for figure in figures if figure not in alike]
    # Two unlike characters were probably meant as a couple, and registering them says why they cannot be.
    return sorted(alike if len(alike) > 1 else figures, key=lambda figure: figure.anchor.name), others
