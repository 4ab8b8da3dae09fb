"""Recipes: every setting of a job, as TOML."""

from __future__ import annotations

import contextlib
import json
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ..errors import GeneticError
from .recipe_genetics import BREEDING_TABLES, breeding_from_data
from .recipe_motion import takes_from_data
from .species_data import SPECIES_TABLES
from .tables import Table
from .text import read_text

FORMAT = 1
LIFE_TABLES = ("simulation", "locomotion", "expressions", "village")
TABLES = (*SPECIES_TABLES, "anatomy", "parents", "takes", *BREEDING_TABLES, *LIFE_TABLES)


@dataclass(frozen=True)
class Recipe:
    source: Path | None = None
    count: int = 24
    seed: int = 1
    generations: int = 1
    out: Path | None = None
    founders: Path | None = None
    """A genome file to breed from, in place of the source's parents."""
    genomes: Path | None = None
    """A genome file whose characters are exported as they are."""
    clips: tuple[Path, ...] = ()
    """Files whose motion each character gets as takes."""
    actions: tuple[str, ...] = ()
    """Takes by name, from those files or from the source."""
    shape_keys: bool = True
    engine: str = ""
    """The preset for axes, units and names; without one, a file that suits most."""
    file_format: str = "fbx"
    lods: tuple[float, ...] = ()
    """For each further level of detail, the share of the triangles that it keeps."""
    atlas: bool = False
    shared_clips: bool = False
    """Whether takes are written once for all, instead of fitted inside each file."""
    preview: bool = False
    overwrite: bool = False
    tables: Mapping[str, Any] = field(default_factory=dict)
    """Those of TABLES. They are laid over a species, so they can be read only once that is known."""
    origin: str = "The recipe"

    def overridden(self, **settings: Any) -> Recipe:
        """With the settings that are not None."""
        return replace(self, **{name: value for name, value in settings.items() if value is not None})

    @contextlib.contextmanager
    def blamed(self) -> Iterator[None]:
        """Name the recipe in any error raised inside."""
        try:
            yield
        except GeneticError as error:
            if not self.tables or str(error).startswith(self.origin):
                raise
            raise GeneticError(f"{self.origin}: {error}") from error


SETTINGS = tuple(entry.name for entry in fields(Recipe) if entry.name not in {"tables", "origin"})


def read_recipe(path: Path | None, changes: Iterable[str] = ()) -> Recipe:
    """`changes` are lines of TOML, such as `mutation.level = 0.1`, that override the file."""
    data: dict[str, Any] = {}
    if path:
        text = read_text(path)
        try:
            data = tomllib.loads(text)
        except (tomllib.TOMLDecodeError, RecursionError) as error:
            backslash = "Unescaped" in str(error) or "hex" in str(error)
            hint = "Write paths with / or in 'single quotes'." if backslash else "Correct it there."
            raise GeneticError(f"{path} is not valid TOML: {error}. {hint}") from error
    for change in changes:
        data = _merged(data, _parsed(change))
    return recipe_from_data(data, path.parent if path else Path(), str(path or "--set"))


def _parsed(change: str) -> dict[str, Any]:
    key, _, value = change.partition("=")
    # A shell takes the quotes off, so what is no other TOML value is text.
    for written in (value, json.dumps(value.strip(), ensure_ascii=False)) if value else ():
        with contextlib.suppress(tomllib.TOMLDecodeError):
            return tomllib.loads(f"{key} = {written}")
    raise GeneticError(f"Cannot read the setting '{change}'. Write it like mutation.level=0.1.")


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = _merged(result[key], value) if both else value
    return result


def recipe_from_data(data: Mapping[str, Any], folder: Path = Path(), origin: str = "The recipe") -> Recipe:
    """Relative paths start from `folder`."""
    with Recipe(tables=data, origin=origin).blamed():
        version = Table(data, "the top level").integer("format", FORMAT)
        if version > FORMAT:
            raise GeneticError(
                f"it is in format {version}, and this version reads up to {FORMAT}. "
                "Update Genetic Characters."
            )
        table = Table(data, "the top level", ("format", *SETTINGS, *TABLES))
        tables = {key: value for key, value in table.items() if key in TABLES}
        breeding_from_data(tables)  # Refuse slips now, before a source takes seconds to read.
        takes_from_data(tables.get("takes", {}))

        def located(text: str) -> Path:
            return folder / Path(text.replace("\\", "/")).expanduser()

        def path(key: str) -> Path | None:
            return located(text) if (text := table.text(key, "")) else None

        return Recipe(
            source=path("source"),
            count=table.integer("count", Recipe.count),
            seed=table.integer("seed", Recipe.seed),
            generations=table.integer("generations", Recipe.generations),
            out=path("out"),
            founders=path("founders"),
            genomes=path("genomes"),
            clips=tuple(map(located, table.texts("clips", ()))),
            actions=table.texts("actions", ()),
            shape_keys=table.boolean("shape_keys", Recipe.shape_keys),
            preview=table.boolean("preview", Recipe.preview),
            overwrite=table.boolean("overwrite", Recipe.overwrite),
            tables=tables,
            origin=origin,
        )
