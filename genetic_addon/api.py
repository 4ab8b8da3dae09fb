"""The commands as Python functions. Each argument that is given overrides the recipe."""

from __future__ import annotations

import os
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace
from functools import wraps
from inspect import Parameter, signature
from typing import Any, TypeAlias, TypeVar

from .diagnostics import Diagnostic, as_python_warnings, listening
from .formats.crowd.verification import Fault
from .formats.recipe import OPTIONS, Recipe, read_recipe, recipe_from_data
from .formats.recipe.simulation import with_entries
from .genetics import Population
from .jobs.arguments import as_path, as_tuple, with_arguments
from .jobs.breed import breed_genomes
from .jobs.export.crowd import Crowd, crowd_steps
from .jobs.hybrid.folder import Hybrid, hybrid_steps
from .jobs.hybrid.litter import HybridSettings
from .jobs.hybrid.parents import source_of
from .jobs.inspect import describe_species
from .jobs.loaded_species import load_species
from .jobs.progress import Arguments, Result, Steps, Watcher, finish
from .jobs.simulate.folder import Life
from .jobs.simulate.minds import MindMaker, with_mind
from .jobs.verify import verify_steps
from .scene.simulation.simulation_folder import simulate_steps

_Written = TypeVar("_Written", Crowd, Hybrid, Life)
PathLike: TypeAlias = str | os.PathLike[str]
Sources: TypeAlias = PathLike | Sequence[PathLike]
"""A character's file; or several, or a folder of them, whose characters are the parents."""
RecipeLike: TypeAlias = PathLike | Mapping[str, Any]
"""A TOML file, a crowd.json, or the same tables as a dictionary."""
_ANNOTATIONS = {
    "path": "PathLike",
    "paths": "Sequence[PathLike]",
    "text": "str",
    "texts": "Sequence[str]",
    "integer": "int",
    "number": "float",
    "boolean": "bool",
    "lods": "int | Sequence[float]",
}


def _with_options(*names: str) -> Callable[[Callable[Arguments, Result]], Callable[Arguments, Result]]:
    """Let a function's `**options` be just these options of a recipe, and show them in its signature."""

    def decorate(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
        source, *own, _ = signature(function).parameters.values()
        types = {name: f"{_ANNOTATIONS[OPTIONS[name].kind]} | None" for name in names}
        added = [Parameter(n, Parameter.KEYWORD_ONLY, default=None, annotation=types[n]) for n in names]
        whole = signature(function).replace(parameters=[source, *added, *own])

        @wraps(function)
        def checked(*arguments: Arguments.args, **keywords: Arguments.kwargs) -> Result:
            whole.bind(*arguments, **keywords)  # Raises the TypeError for an unknown keyword.
            return function(*arguments, **keywords)

        setattr(checked, "__signature__", whole)  # noqa: B010 - mypy knows no such attribute of a function.
        return checked

    return decorate


def inspect(source: Sources | None = None, *, recipe: RecipeLike | None = None) -> dict[str, Any]:
    """The genes, parts, anatomy, parents and clips of a character, and what was left out and why."""
    return describe_species(load_species(_recipe(recipe, source=source)))


@_with_options("count", "seed", "generations", "variety", "out", "founders", "overwrite")
def breed(source: Sources | None = None, *, recipe: RecipeLike | None = None, **options: Any) -> Population:
    """Breed genomes, with no bodies. The source may also be a genome file, which needs no Blender."""
    return breed_genomes(_recipe(recipe, source=source, **options))


@_with_options(*(name for name, option in OPTIONS.items() if option.flag))
def crowd(
    source: Sources | None = None,
    *,
    recipe: RecipeLike | None = None,
    progress: Watcher | None = None,
    **options: Any,
) -> Crowd:
    """Breed a crowd and write one file for each character. An exception from `progress` stops it."""
    return _run(crowd_steps(_recipe(recipe, source=source, **options)), progress)


def verify(folder: PathLike, *, progress: Watcher | None = None) -> tuple[Fault, ...]:
    """Each file of a crowd that is missing, damaged or altered: none if it is whole."""
    return finish(verify_steps(folder), progress)[1]


def hybrid(
    a: PathLike,
    b: PathLike,
    *,
    out: PathLike,
    action_a: str | Sequence[str] = (),
    action_b: str | Sequence[str] = (),
    all_actions: bool = False,
    traits: bool = True,
    clearance: bool = True,
    blend: float = HybridSettings.blend,
    proportions: float = HybridSettings.proportions,
    shape: float = HybridSettings.shape,
    coat: str = HybridSettings.coat,
    coat_shares: Mapping[str, float] | None = None,
    keep: str | Sequence[str] = (),
    drop: str | Sequence[str] = (),
    weights: Mapping[str, float] | None = None,
    marks: str | Sequence[str] = (),
    seed: int | None = None,
    mutations: int | None = None,
    litter: int = 1,
    plot: str | Sequence[str] = (),
    travel: bool = False,
    engine: str | None = None,
    overwrite: bool = False,
    progress: Watcher | None = None,
) -> Hybrid:
    """Cross two creatures: each a file, `FILE:RIG`, a rig of the open file, or a sample such as "horse"."""
    crossing = HybridSettings(
        a=source_of(a),
        b=source_of(b),
        actions_a=as_tuple(action_a),
        actions_b=as_tuple(action_b),
        all_actions=all_actions,
        traits=traits,
        clearance=clearance,
        blend=blend,
        proportions=proportions,
        shape=shape,
        coat=coat,
        coat_shares=coat_shares or {},
        keep=as_tuple(keep),
        drop=as_tuple(drop),
        weights=weights or {},
        marks=as_tuple(marks),
        seed=seed,
        mutations=mutations,
        litter=litter,
    )
    steps = hybrid_steps(
        crossing, as_path(out), plot=as_tuple(plot), travel=travel, engine=engine or "", overwrite=overwrite
    )
    return _run(steps, progress)


@_with_options(
    "count", "seed", "generations", "variety", "out", "clips", "actions", "engine", "instanced", "overwrite"
)
def simulate(
    source: Sources | None = None,
    *,
    minutes: float | None = None,
    scene: PathLike | None = None,
    mind: PathLike | MindMaker | None = None,
    institution: PathLike | None = None,
    bake: bool | None = None,
    bake_from: float | None = None,
    bake_minutes: float | None = None,
    recipe: RecipeLike | None = None,
    progress: Watcher | None = None,
    **options: Any,
) -> Life:
    """Breed a crowd, let it live in a set, and write life.json and, if it is baked, the scene and the crowd.

    `mind` is "walk", "village", a Python file, or a function of an agent and the scenery that returns a mind.
    """
    settings = _recipe(recipe, source=source, **options)
    baking = {"bake": bake, "bake_from": bake_from, "bake_minutes": bake_minutes}
    settings = with_entries(settings, "simulation", minutes=minutes, scene=as_path(scene), **baking)
    settings = with_entries(settings, "village", institution=as_path(institution))
    return _run(simulate_steps(*with_mind(settings, mind)), progress)


def _run(steps: Steps[_Written], progress: Watcher | None) -> _Written:
    """Run a job, and put all that it reported into its result."""
    heard: list[Diagnostic] = []

    def hear(diagnostics: Sequence[Diagnostic]) -> None:
        as_python_warnings(diagnostics)
        heard.extend(diagnostics)

    with listening(hear):
        result = finish(steps, progress)
    return replace(result, warnings=tuple(heard))


def _recipe(given: RecipeLike | None, **arguments: Any) -> Recipe:
    recipe = recipe_from_data(given) if isinstance(given, Mapping) else read_recipe(as_path(given))
    return with_arguments(recipe, **arguments)
