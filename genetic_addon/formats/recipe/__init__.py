"""Recipes: every setting of a job, as TOML."""

from __future__ import annotations

import contextlib
import json
import re
import tomllib
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Any

from ...diagnostics import GeneticError
from ...genetics.genes import is_number
from ..crowd.listing import read_manifest
from ..engines import ENGINES, LEAST_SHARE, MOST_LODS, check_options
from ..export_rig import BONE_NAMES
from ..text.decoding import read_text
from ..text.tables import Table, check_version, typed_path
from ..text.toml_text import from_toml
from .genetics import BREEDING_TABLES, breeding_from_data
from .species import SPECIES_TABLES
from .takes import takes_from_data

FORMAT = 1
LIFE_TABLES = ("simulation", "locomotion", "expressions", "village")
TABLES = (*SPECIES_TABLES, "anatomy", "parents", "takes", *BREEDING_TABLES, *LIFE_TABLES)
FILE_FORMATS = ("fbx", "glb")
USUAL_LODS = (0.5, 0.25, 0.125)
MOST_WORKERS = 256
MOST_SHARDS = 10_000
_OF_ONE_RUN = ("out", "overwrite", "workers", "shard", "scheduler")
"""Settings that say where and how a crowd is written, and change none of its bytes."""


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
    panel_takes: bool = False
    """Whether the takes are those that the Motion panel has stored in the source."""
    shape_keys: bool = True
    engine: str = ""
    """The preset for axes, units and names; without one, a file that suits most."""
    file_format: str = "fbx"
    lods: tuple[float, ...] = ()
    """For each further level of detail, the share of the triangles that it keeps."""
    atlas: bool = False
    shared_clips: bool = False
    """Whether takes are written once for all, instead of fitted inside each file."""
    keep_bones: bool | None = None
    """Whether unweighted bones, such as IK targets and sockets, are written. None leaves it to the engine."""
    bone_names: str = ""
    """One of BONE_NAMES, or empty for the artist's own."""
    spacing: float = 0.0
    """Metres between placements; 0 leaves room for everyone's arms."""
    scene: bool = False
    """Whether everyone is also written into one FBX, each at their placement."""
    preview: bool = False
    overwrite: bool = False
    workers: int = 1
    shard: str = ""
    """`I/N`: write only the Ith of N shares of the files, counting from 1."""
    scheduler: str = ""
    """The address of a Dask scheduler, whose workers make the files."""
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


def shard_of(recipe: Recipe) -> tuple[int, int]:
    """I and N. A whole crowd is shard 1 of 1."""
    match = re.fullmatch(r"\s*(\d{1,9})\s*/\s*(\d{1,9})\s*", str(recipe.shard or "1/1"))
    if not (match and 1 <= int(match[1]) <= int(match[2]) <= MOST_SHARDS):
        raise GeneticError(
            f"The shard is '{recipe.shard}'. Give I/N, such as 1/4: I counts from 1 to N, "
            f"and N is at most {MOST_SHARDS:,}."
        )
    return int(match[1]), int(match[2])


def lods_from(given: Any) -> tuple[Any, ...]:
    """Shares from a list, from text such as `0.5,0.25`, or from a number of levels that each keep half."""
    if isinstance(given, bool):
        return USUAL_LODS if given else ()
    if isinstance(given, str):
        try:
            shares = [float(word) for word in given.replace(",", " ").split()]
        except ValueError:
            return (given,)
        given = shares[0] if len(shares) == 1 else shares
    if is_number(given) and given in range(MOST_LODS + 1):
        return tuple(max(0.5**level, LEAST_SHARE) for level in range(1, int(given) + 1))
    return tuple(given) if isinstance(given, Iterable) else (given,)


def checked_for_export(recipe: Recipe) -> Recipe:
    """With its words as they are spelt here. Flags and arguments get the same checks as a file."""
    table = Table({name: getattr(recipe, name) for name in SETTINGS}, "the settings")
    lods = table.entries("lods")
    if not all(map(is_number, lods)) or (len(lods) == 1 and lods[0] > 1):
        raise GeneticError(
            f"In the settings, lods is '{', '.join(map(str, lods))}'. Give a number of levels up to "
            f"{MOST_LODS}, or the share that each keeps, such as 0.5,0.2. A source goes before --lods."
        )
    if not 0 <= table.number("spacing", 0.0) <= 1000:
        raise table.wrong("spacing", "metres, from 0 to 1000")
    if not 1 <= table.integer("workers", 1) <= MOST_WORKERS:
        raise table.wrong("workers", f"a whole number from 1 to {MOST_WORKERS}")
    if table.text("scheduler", "") and recipe.workers > 1:
        raise GeneticError("A cluster has its own workers. Give either --workers or --scheduler.")
    file_format = table.word("file_format", "", FILE_FORMATS)
    if recipe.scheduler and file_format == "glb":
        raise GeneticError("glb needs Blender, which cannot run in Dask's threads. Use --workers or --shard.")
    if recipe.scene and file_format == "glb":
        raise GeneticError(
            "The placed scene is an FBX, and needs the textures of an FBX crowd. Use --format fbx."
        )
    if recipe.panel_takes and (recipe.clips or recipe.actions or recipe.tables.get("takes")):
        raise GeneticError(
            "The recipe has the Motion panel's takes, and others too. "
            "Add those in the panel, or leave the panel's out with --set panel_takes=false."
        )
    shard_of(recipe)
    recipe = replace(
        recipe,
        engine=recipe.engine and table.word("engine", "", ENGINES),
        file_format=file_format,
        bone_names=recipe.bone_names and table.word("bone_names", "", BONE_NAMES),
        lods=tuple(map(float, lods)),
        spacing=float(recipe.spacing),
        workers=int(recipe.workers),
    )
    check_options(recipe)
    return recipe


def recipe_to_data(recipe: Recipe, holder: Path) -> dict[str, Any]:
    """What decides a crowd's bytes, as plain data. Paths are full, but for the file that will hold it."""

    def plain(value: Any) -> Any:
        if isinstance(value, Path):
            return holder.name if value.resolve() == holder.resolve() else value.resolve().as_posix()
        if isinstance(value, Mapping):
            return dict(value)
        return value.tolist() if hasattr(value, "tolist") else str(value)

    settings = {name: getattr(recipe, name) for name in SETTINGS if name not in _OF_ONE_RUN}
    settings["panel_takes"] = recipe.panel_takes or None
    given = {name: value for name, value in settings.items() if value not in (None, "", ())}
    return json.loads(json.dumps({"format": FORMAT, **given, **recipe.tables}, default=plain))


def read_recipe(path: Path | None, changes: Iterable[str] = ()) -> Recipe:
    """From TOML, or from a crowd.json.

    `changes` are lines of TOML, such as `mutation.level = 0.1`, that override the file.
    """
    data: dict[str, Any] = {}
    if path and path.suffix.lower() == ".json":
        data = _recipe_of_crowd(path)
    elif path:
        data = from_toml(read_text(path), str(path))
    for change in changes:
        data = _merged(data, _parsed(change))
    return recipe_from_data(data, path.parent if path else Path(), str(path or "--set"))


def _recipe_of_crowd(path: Path) -> dict[str, Any]:
    recipe = read_manifest(path).recipe
    if not recipe:
        read_text(path)  # If it cannot be read, say why.
        raise GeneticError(f"{path} holds no recipe. Give a .toml file, or the crowd.json of a newer export.")
    return recipe


def _parsed(change: str) -> dict[str, Any]:
    key, _, value = change.partition("=")
    # A shell takes the quotes off, so what is no other TOML value is text.
    for written in (value, json.dumps(value.strip(), ensure_ascii=False)) if value else ():
        with contextlib.suppress(ValueError, RecursionError):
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
        if data.get("format") in FILE_FORMATS:
            raise GeneticError(
                f'format is the version of the recipe. Write file_format = "{data["format"]}".'
            )
        check_version(data, FORMAT)
        table = Table(data, "the top level", ("format", *SETTINGS, *TABLES))
        tables = {key: value for key, value in table.items() if key in TABLES}
        breeding_from_data(tables)  # Refuse slips now, before a source takes seconds to read.
        takes_from_data(tables.get("takes", {}))

        def located(text: str) -> Path:
            return folder / typed_path(text)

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
            panel_takes=table.boolean("panel_takes", Recipe.panel_takes),
            shape_keys=table.boolean("shape_keys", Recipe.shape_keys),
            engine=table.text("engine", Recipe.engine),
            file_format=table.text("file_format", Recipe.file_format),
            lods=lods_from(table.raw("lods", ())),
            atlas=table.boolean("atlas", Recipe.atlas),
            shared_clips=table.boolean("shared_clips", Recipe.shared_clips),
            keep_bones=table.boolean("keep_bones", False) if "keep_bones" in table else None,
            bone_names=table.text("bone_names", Recipe.bone_names),
            spacing=table.number("spacing", Recipe.spacing),
            scene=table.boolean("scene", Recipe.scene),
            workers=table.integer("workers", Recipe.workers),
            shard=table.text("shard", Recipe.shard),
            scheduler=table.text("scheduler", Recipe.scheduler),
            preview=table.boolean("preview", Recipe.preview),
            overwrite=table.boolean("overwrite", Recipe.overwrite),
            tables=tables,
            origin=origin,
        )
