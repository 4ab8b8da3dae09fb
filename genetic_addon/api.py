"""The commands as Python functions. Each argument that is given overrides the recipe."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from typing import Any, TypeAlias

from .formats.recipe import Recipe, read_recipe, recipe_from_data
from .genetics import Population
from .jobs.breed import breed_genomes
from .jobs.crowd import Crowd, crowd_steps
from .jobs.inspect import report
from .jobs.paths import as_path
from .jobs.progress import Watcher, finish
from .jobs.stock import load_stock

PathLike: TypeAlias = str | os.PathLike[str]
RecipeLike: TypeAlias = PathLike | Mapping[str, Any]
"""A TOML file, or the same tables as a dictionary."""


def inspect(source: PathLike | None = None, *, recipe: RecipeLike | None = None) -> dict[str, Any]:
    """The genes, parts, anatomy, parents and clips of a character, and what was left out and why."""
    return report(load_stock(_recipe(recipe).overridden(source=as_path(source))))


def breed(
    source: PathLike | None = None,
    *,
    count: int | None = None,
    seed: int | None = None,
    generations: int | None = None,
    out: PathLike | None = None,
    founders: PathLike | None = None,
    recipe: RecipeLike | None = None,
) -> Population:
    """Genomes only. The source may also be a genome file, which needs no Blender."""
    paths = {"source": as_path(source), "out": as_path(out), "founders": as_path(founders)}
    return breed_genomes(_recipe(recipe).overridden(count=count, seed=seed, generations=generations, **paths))


def crowd(
    source: PathLike | None = None,
    *,
    count: int | None = None,
    seed: int | None = None,
    generations: int | None = None,
    out: PathLike | None = None,
    founders: PathLike | None = None,
    genomes: PathLike | None = None,
    clips: Sequence[PathLike] | None = None,
    actions: Sequence[str] | None = None,
    shape_keys: bool | None = None,
    preview: bool | None = None,
    overwrite: bool | None = None,
    recipe: RecipeLike | None = None,
    progress: Watcher | None = None,
) -> Crowd:
    """Breed a crowd and write one FBX for each character. An exception from `progress` cancels it."""
    settings = _recipe(recipe).overridden(
        source=as_path(source),
        count=count,
        seed=seed,
        generations=generations,
        out=as_path(out),
        founders=as_path(founders),
        genomes=as_path(genomes),
        clips=None if clips is None else tuple(map(as_path, _several(clips))),
        actions=None if actions is None else _several(actions),
        shape_keys=shape_keys,
        preview=preview,
        overwrite=overwrite,
    )
    return finish(crowd_steps(settings), progress)


def _several(given: Any) -> tuple[Any, ...]:
    """A lone name would otherwise be taken letter by letter."""
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given)


def _recipe(recipe: RecipeLike | None) -> Recipe:
    return recipe_from_data(recipe) if isinstance(recipe, Mapping) else read_recipe(as_path(recipe))
