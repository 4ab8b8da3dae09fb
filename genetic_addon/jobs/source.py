"""Which file a job reads, and which of the characters in it."""

from __future__ import annotations

import contextlib
from collections.abc import Callable, Sequence
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..diagnostics import GeneticError
from ..formats.recipe import Recipe
from ..wording import suggestion
from .progress import Arguments, Result, Steps

if TYPE_CHECKING:
    from ..blender.discovery.characters import SourceCharacter


def sample_file() -> Path:
    """The sample villagers: inside the package in a wheel, and beside it in the extension or a checkout."""
    package = Path(__file__).resolve().parents[1]
    inside = package / "sample_blend"
    return (inside if inside.exists() else package.parent / "sample_blend") / "villagers.blend"


def source_path(recipe: Recipe) -> Path | None:
    """The recipe's source; without one, None for the open file, or else the sample villagers."""
    from ..blender.read import sources
    from ..blender.storage import species_store

    if recipe.source or sources.open_file():
        return recipe.source
    return None if set(species_store.species_blocks()) - sources.kept_blocks() else sample_file()


def opening_sources_once(job: Callable[Arguments, Steps[Result]]) -> Callable[Arguments, Steps[Result]]:
    """Make a job reuse the files that it opens, until it ends, fails or is cancelled.

    Only its own steps reuse them, so whatever runs between two steps opens its files as usual.
    """

    @wraps(job)
    def steps(*arguments: Arguments.args, **options: Arguments.kwargs) -> Steps[Result]:
        from ..blender.read import sources

        files: dict[Path, sources.SourceFile] = {}
        try:
            with contextlib.closing(job(*arguments, **options)) as running:
                while True:
                    with sources.keeping(files):
                        progress = next(running)
                    yield progress
        except StopIteration as end:
            return end.value
        finally:
            for file in files.values():
                file.close()

    return steps


def species_blocks_in(scene: Any) -> list[Any]:
    """The data-blocks that hold a species in the file whose scene `sources.opened` gave."""
    from ..blender.read import sources
    from ..blender.storage import species_store

    return species_store.species_blocks(scene.library) if scene.library or sources.is_open(scene) else []


def known_as(scene: Any, name: str) -> Any:
    """The object that a species knows by this name, whatever it is called now; or else the one called so."""
    from ..blender.storage import templates

    renamed = (
        character.anchor
        for species_block in species_blocks_in(scene)
        for character in templates.sources_of(species_block)[:1]
        if character.name_of(character.anchor) == name
    )
    return next(renamed, None) or named(scene, name)


def named(scene: Any, name: str) -> Any:
    """The object of this name in the scene or in a collection that it instances, or None."""
    from ..blender.discovery.characters import instanced

    return next((item for item in (*scene.objects, *instanced(scene.objects)) if item.name == name), None)


def chosen_characters(characters: Sequence[SourceCharacter], wanted: str) -> list[SourceCharacter]:
    """The character that is wanted, or else all, by name."""
    by_name = {character.anchor.name: character for character in characters}
    if wanted and wanted not in by_name:
        raise GeneticError(f"There is no character '{wanted}' in the source. {suggestion(wanted, by_name)}")
    return [by_name[name] for name in ([wanted] if wanted else sorted(by_name))]
