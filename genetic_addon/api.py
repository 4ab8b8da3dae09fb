"""The commands as Python functions. Each argument that is given overrides the recipe."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, TypeAlias, TypeVar

from .diagnostics import Diagnostic, as_python_warnings, listening
from .formats.crowd.verification import Fault
from .formats.recipe import Recipe, lods_from, read_recipe, recipe_from_data
from .formats.recipe.simulation import with_entries
from .genetics import Population
from .jobs.breed import breed_genomes
from .jobs.export.crowd import Crowd, crowd_steps
from .jobs.hybrid.folder import Hybrid, hybrid_steps
from .jobs.hybrid.litter import Crossing
from .jobs.hybrid.parents import source_of
from .jobs.inspect import report
from .jobs.loaded_species import load_species
from .jobs.paths import as_path
from .jobs.progress import Steps, Watcher, finish
from .jobs.simulate.folder import Life, simulate_steps
from .jobs.simulate.minds import MindMaker, with_mind
from .jobs.verify import verify_steps

_Result = TypeVar("_Result", Crowd, Hybrid, Life)
PathLike: TypeAlias = str | os.PathLike[str]
RecipeLike: TypeAlias = PathLike | Mapping[str, Any]
"""A TOML file, a crowd.json, or the same tables as a dictionary."""


def inspect(source: PathLike | None = None, *, recipe: RecipeLike | None = None) -> dict[str, Any]:
    """The genes, parts, anatomy, parents and clips of a character, and what was left out and why."""
    return report(load_species(as_recipe(recipe).overridden(source=as_path(source))))


def breed(
    source: PathLike | None = None,
    *,
    count: int | None = None,
    seed: int | None = None,
    generations: int | None = None,
    out: PathLike | None = None,
    founders: PathLike | None = None,
    overwrite: bool | None = None,
    recipe: RecipeLike | None = None,
) -> Population:
    """Genomes only. The source may also be a genome file, which needs no Blender."""
    paths = {"source": as_path(source), "out": as_path(out), "founders": as_path(founders)}
    return breed_genomes(
        as_recipe(recipe).overridden(
            count=count, seed=seed, generations=generations, overwrite=overwrite, **paths
        )
    )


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
    engine: str | None = None,
    file_format: str | None = None,
    lods: int | Sequence[float] | None = None,
    atlas: bool | None = None,
    shared_clips: bool | None = None,
    keep_bones: bool | None = None,
    bone_names: str | None = None,
    spacing: float | None = None,
    scene: bool | None = None,
    preview: bool | None = None,
    overwrite: bool | None = None,
    workers: int | None = None,
    shard: str | None = None,
    scheduler: str | None = None,
    recipe: RecipeLike | None = None,
    progress: Watcher | None = None,
) -> Crowd:
    """Breed a crowd and write one file for each character. An exception from `progress` stops it."""
    settings = as_recipe(recipe).overridden(
        source=as_path(source),
        count=count,
        seed=seed,
        generations=generations,
        out=as_path(out),
        founders=as_path(founders),
        genomes=as_path(genomes),
        clips=None if clips is None else tuple(map(as_path, as_tuple(clips))),
        actions=None if actions is None else as_tuple(actions),
        shape_keys=shape_keys,
        engine=engine,
        file_format=file_format,
        lods=None if lods is None else lods_from(lods),
        atlas=atlas,
        shared_clips=shared_clips,
        keep_bones=keep_bones,
        bone_names=bone_names,
        spacing=spacing,
        scene=scene,
        preview=preview,
        overwrite=overwrite,
        workers=workers,
        shard=shard,
        scheduler=scheduler,
    )
    return _run(crowd_steps(settings), progress)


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
    blend: float = Crossing.blend,
    proportions: float = Crossing.proportions,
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
    crossing = Crossing(
        a=source_of(a),
        b=source_of(b),
        actions_a=as_tuple(action_a),
        actions_b=as_tuple(action_b),
        blend=blend,
        proportions=proportions,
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


def simulate(
    source: PathLike | None = None,
    *,
    count: int | None = None,
    seed: int | None = None,
    generations: int | None = None,
    minutes: float | None = None,
    out: PathLike | None = None,
    scene: PathLike | None = None,
    mind: PathLike | MindMaker | None = None,
    institution: PathLike | None = None,
    bake: bool | None = None,
    bake_from: float | None = None,
    bake_minutes: float | None = None,
    clips: Sequence[PathLike] | None = None,
    actions: Sequence[str] | None = None,
    engine: str | None = None,
    overwrite: bool | None = None,
    recipe: RecipeLike | None = None,
    progress: Watcher | None = None,
) -> Life:
    """Breed a crowd, let it live in a set, and write life.json and, if it is baked, the scene and the crowd.

    `mind` is "walk", "village", a Python file, or a function of an agent and the scenery that returns a mind.
    """
    settings = as_recipe(recipe).overridden(
        source=as_path(source),
        count=count,
        seed=seed,
        generations=generations,
        out=as_path(out),
        clips=None if clips is None else tuple(map(as_path, as_tuple(clips))),
        actions=None if actions is None else as_tuple(actions),
        engine=engine,
        overwrite=overwrite,
    )
    baking = {"bake": bake, "bake_from": bake_from, "bake_minutes": bake_minutes}
    settings = with_entries(settings, "simulation", minutes=minutes, scene=as_path(scene), **baking)
    settings = with_entries(settings, "village", institution=as_path(institution))
    return _run(simulate_steps(*with_mind(settings, mind)), progress)


def _run(steps: Steps[_Result], progress: Watcher | None) -> _Result:
    """Run a job, and put all that it reported into its result."""
    heard: list[Diagnostic] = []

    def hear(diagnostics: Sequence[Diagnostic]) -> None:
        as_python_warnings(diagnostics)
        heard.extend(diagnostics)

    with listening(hear):
        result = finish(steps, progress)
    return replace(result, warnings=tuple(heard))


def as_tuple(given: Any) -> tuple[Any, ...]:
    """A lone name would otherwise be taken letter by letter."""
    return (given,) if isinstance(given, str | os.PathLike) else tuple(given)


def as_recipe(recipe: RecipeLike | None) -> Recipe:
    return recipe_from_data(recipe) if isinstance(recipe, Mapping) else read_recipe(as_path(recipe))
