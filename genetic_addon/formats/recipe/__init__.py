"""Reading and writing recipes, which hold every setting of a job as TOML."""

from __future__ import annotations

import json
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from ...diagnostics import GeneticError, warn
from ..crowd.listing import read_manifest
from ..file_formats import FILE_FORMATS
from ..text.decoding import read_text
from ..text.tables import Table, check_version, folded, typed_path
from ..text.toml_text import from_setting, from_toml
from .genetics import BREEDING_TABLES, breeding_from_data
from .options import OPTIONS, Recipe, checked_for_export, lods_from, shard_of
from .species import SPECIES_TABLES
from .takes import takes_from_data

__all__ = ["OPTIONS", "Recipe", "checked_for_export", "lods_from", "shard_of"]

FORMAT = 1
LIFE_TABLES = ("simulation", "locomotion", "expressions", "village")
TABLES = (*SPECIES_TABLES, "anatomy", "cast", "sets", "parents", "takes", *BREEDING_TABLES, *LIFE_TABLES)
_NOT_IN_A_MANIFEST = tuple(name for name, option in OPTIONS.items() if option.group.changes == "nothing")


def recipe_to_data(recipe: Recipe, manifest: Path) -> dict[str, Any]:
    """What decides a crowd's bytes, as plain data. Paths are absolute, except the manifest's own."""

    def plain(value: Any) -> Any:
        if isinstance(value, Path):
            return manifest.name if value.resolve() == manifest.resolve() else value.resolve().as_posix()
        if isinstance(value, Mapping):
            return dict(value)
        return value.tolist() if hasattr(value, "tolist") else str(value)

    settings = {name: getattr(recipe, name) for name in OPTIONS if name not in _NOT_IN_A_MANIFEST}
    settings["panel_takes"] = recipe.panel_takes or None
    given = {name: value for name, value in settings.items() if value not in (None, "", ())}
    return json.loads(json.dumps({"format": FORMAT, **given, **recipe.tables}, default=plain))


def read_recipe(path: Path | None, changes: Iterable[str] = ()) -> Recipe:
    """Read a TOML file, or the recipe that a crowd.json holds.

    `changes` are lines of TOML, such as `mutation.level = 0.1`, that override the file.
    """
    data: dict[str, Any] = {}
    if path and path.suffix.lower() == ".json":
        data = _recipe_of_crowd(path)
    elif path:
        data = from_toml(read_text(path), str(path))
    from_file = frozenset(map(folded, data)).intersection(OPTIONS)
    for change in map(from_setting, changes):
        data, from_file = _merged(data, change), from_file.difference(map(folded, change))
    recipe = recipe_from_data(data, path.parent if path else Path(), str(path or "--set"))
    return replace(recipe, from_file=from_file).overridden()


def _recipe_of_crowd(path: Path) -> dict[str, Any]:
    recipe = read_manifest(path).recipe
    if not recipe:
        read_text(path)  # If it cannot be read, say why.
        raise GeneticError(f"{path} holds no recipe. Give a .toml file, or the crowd.json of a newer export.")
    if ignored := [key for key in recipe if folded(key) in _NOT_IN_A_MANIFEST]:
        warn(
            f"{path} says only what a crowd is, so these settings in it were passed over: "
            f"{', '.join(ignored)}. If you want them, give them as options."
        )
    return {key: value for key, value in recipe.items() if key not in ignored}


def _merged(base: Mapping[str, Any], over: Mapping[str, Any]) -> dict[str, Any]:
    result = dict(base)
    for key, value in over.items():
        both = isinstance(value, Mapping) and isinstance(result.get(key), Mapping)
        result[key] = _merged(result[key], value) if both else value
    return result


def recipe_from_data(data: Mapping[str, Any], folder: Path = Path(), origin: str = "The recipe") -> Recipe:
    """The recipe that these tables give. Relative paths start from `folder`."""
    with Recipe(tables=data, origin=origin).blamed():
        if data.get("format") in tuple(FILE_FORMATS):  # It may be a list, which has no hash.
            raise GeneticError(
                f'format is the version of the recipe. Write file_format = "{data["format"]}".'
            )
        check_version(data, FORMAT)
        table = Table(data, "the top level", ("format", *OPTIONS, *TABLES))
        tables = {key: value for key, value in table.items() if key in TABLES}
        breeding_from_data(tables)  # Refuse slips now, before a source takes seconds to read.
        takes_from_data(tables.get("takes", {}))
        options = {name: _read_option(table, name, folder) for name in OPTIONS if name in table}
        return Recipe(tables=tables, origin=origin).overridden(**options)


def _read_option(table: Table, name: str, folder: Path) -> Any:
    match "paths" if name == "source" and isinstance(table.raw(name), list | tuple) else OPTIONS[name].kind:
        case "path":
            return folder / typed_path(text) if (text := table.text(name, "")) else None
        case "paths":
            return tuple(folder / typed_path(text) for text in table.texts(name, ()))
        case "lods":
            return lods_from(table.raw(name))
        case kind:  # The other kinds are named after the methods of Table that read them.
            return getattr(table, kind)(name, None)
