"""Several source files as one cast of characters, each named after its file and sharing no names."""

from __future__ import annotations

from collections.abc import Generator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..body.words import unused_name
from ..diagnostics import GeneticError, warn
from ..formats.recipe import Recipe
from .source import species_blocks_in

if TYPE_CHECKING:
    from ..blender.discovery.characters import SourceCharacter
    from ..blender.storage.species_store import Stored


def has_several_sources(recipe: Recipe) -> bool:
    return bool(recipe.other_sources or (recipe.source and recipe.source.is_dir()))


def source_files(recipe: Recipe) -> list[Path]:
    """The files that a recipe's sources stand for, each once, by name."""
    given = filter(None, (recipe.source, *recipe.other_sources))
    files = {file.resolve(): file for path in given for file in _files_of(path)}
    return [files[key] for key in sorted(files, key=lambda key: (files[key].name, key))]


def _files_of(path: Path) -> list[Path]:
    from ..blender.read.sources import SUFFIXES

    if not path.is_dir():
        return [path]
    inside = (file for file in path.iterdir() if file.is_file() and not file.name.startswith("."))
    if files := [file for file in inside if file.suffix.lower() in SUFFIXES]:
        return files
    raise GeneticError(f"{path} is a folder with no character file in it. Give files: {', '.join(SUFFIXES)}.")


@dataclass
class Names:
    """Gives the characters of one file after another names that no earlier one has."""

    objects: set[str] = field(default_factory=set)
    materials: set[str] = field(default_factory=set)

    def given(self, path: Path, characters: Sequence[SourceCharacter]) -> list[SourceCharacter]:
        """Return a file's characters under their new names. A lone one is named after the file."""
        aliases = {}
        # Model libraries give every download one name, in a folder that is named after it.
        name = path.resolve().parent.name if path.stem == "scene" else path.stem
        if len(characters) == 1:
            aliases[characters[0].anchor] = self._take(name, self.objects)
        for one in characters:
            for blocks, taken in ((one.objects, self.objects), (one.materials.values(), self.materials)):
                for block in blocks:
                    if block not in aliases:
                        aliases[block] = self._take(one.name_of(block), taken)
        return [replace(one, aliases=aliases) for one in characters]

    def keep(self, characters: Sequence[SourceCharacter]) -> None:
        """Reserve the names by which a stored species knows its characters."""
        self.objects.update(one.name_of(item) for one in characters for item in one.objects)
        self.materials.update(name for one in characters for name in one.materials)

    @staticmethod
    def _take(name: str, taken: set[str]) -> str:
        taken.add(name := unused_name(name, taken))
        return name


@dataclass(frozen=True, eq=False)
class OpenSource:
    """One of several files, while it is open."""

    path: Path
    scene: Any
    characters: Sequence[SourceCharacter]
    stored: Stored | None
    """The species that the others join, for the one file that brings it."""


def each_source(recipe: Recipe) -> Generator[OpenSource, None, None]:
    """Open several sources in turn, so that only one is in memory. A stored species comes first.

    A file that cannot be read is passed over, with a warning, if only its folder was asked for.
    """
    from ..blender.discovery.characters import find_characters
    from ..blender.read import sources

    paths, names = source_files(recipe), Names()
    home = next((path for path in paths if path.suffix.lower() == ".blend" and _has_species(path)), None)
    for path in sorted(paths, key=lambda path: path != home):
        sources.close_kept()  # Or their actions would pass for this file's.
        try:
            with sources.opened(path) as scene:
                stored = _stored_in(scene)
                found = stored.sources if stored else find_characters(scene.objects)
                if not found:
                    raise GeneticError(f"{path} holds no character. Give a file with a mesh, rigged or not.")
                if path == home:
                    names.keep(found)
                    yield OpenSource(path, scene, found, stored)
                else:
                    yield OpenSource(path, scene, names.given(path, found), None)
        except GeneticError as error:
            if path in (recipe.source, *recipe.other_sources):
                raise
            warn(f"{path.name} is left out. {error}")


def _has_species(path: Path) -> bool:
    from ..blender.read import sources

    # A file that cannot be opened is reported when its turn comes.
    with suppress(GeneticError), sources.opened(path) as scene:
        return bool(species_blocks_in(scene))
    return False


def _stored_in(scene: Any) -> Stored | None:
    from ..blender.storage import species_store

    return next(map(species_store.load, species_blocks_in(scene)), None)
