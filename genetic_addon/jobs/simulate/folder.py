"""The files of a simulation's folder: checking that there is room for them, and writing them."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...body.mesh.static_meshes import StaticMeshes
from ...diagnostics import Diagnostic, GeneticError
from ...formats.crowd.listing import MANIFEST, check_folder
from ...formats.files import write_atomic
from ...formats.recipe import Recipe
from ...formats.recipe.simulation import Settings
from ...formats.simulation.life_json import LIFE, earlier_files
from ..export.crowd import Crowd, export_steps
from ..export.extra_files import GODOT_SCENE
from ..export.manifest import placement_to_data
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps
from .engine_recording import FBX, SET, read_statics, recording_files
from .performance import Performance
from .run import RunResult
from .village import CHART

BLEND = "scene.blend"


@dataclass(frozen=True)
class Life:
    """What a simulation wrote. Without baking there is no scene and no crowd."""

    log: Path
    """life.json"""
    agents: int
    warnings: tuple[Diagnostic, ...] = ()
    scene: Path | None = None
    fbx: Path | None = None
    crowd: Crowd | None = None
    chart: Path | None = None


def engine_steps(
    performance: Performance,
    result: RunResult,
    files: Mapping[str, bytes | Path],
    out: Path,
    earlier: Sequence[Path],
    set_scene: contextlib.AbstractContextManager[Any],
) -> Steps[Crowd]:
    """Write the crowd and the animated scene, with `files` in place of the `earlier` ones.

    `set_scene` gives the Blender scene from which an engine gets the set and the props.
    """
    record, recipe, population = result.record, performance.recipe, performance.population
    window = record.window or record.tracks
    places = zip(window.positions[0].tolist(), (np.degrees(window.headings[0]) % 360).tolist(), strict=True)
    entries = {
        agent.id: {**result.traits(agent.id), "placement": placement_to_data(place)}
        for agent, place in zip(record.agents, places, strict=True)
    }
    yield Progress("Writing the scene for an engine")
    statics = StaticMeshes()
    if recipe.engine:
        with set_scene as scene:
            statics = read_statics(performance, scene)
    extras = {**files, **recording_files(performance, statics)}
    rows = [population.row(agent.id) for agent in record.agents]
    steps = export_steps(performance.loaded, population, rows, recipe, out, entries=entries, extras=extras)
    with _set_aside(earlier):
        return (yield from steps)


@contextlib.contextmanager
def _set_aside(paths: Sequence[Path]) -> Iterator[None]:
    """Remove the files, and put them back if the block fails before it has replaced them."""
    kept = {path: path.read_bytes() for path in paths if path.exists()}
    try:
        for path in kept:
            path.unlink()
        yield
    except BaseException:
        for path in (path for path in kept if not path.exists()):
            write_atomic(path, kept[path])
        raise


def check_out(out: Path, loaded: LoadedSpecies, recipe: Recipe, settings: Settings) -> list[Path]:
    """Refuse now what would be refused after the run. Return the files that an unbaked run left there."""
    species, names = loaded.species.name, [LIFE, *[CHART] * (settings.bake or settings.chart)]
    listed = set()
    if settings.bake:
        listings = check_folder(
            out, species=species, seed=recipe.seed, overwrite=recipe.overwrite, extras=True
        )
        listed, names = {record.name for one in listings for record in one.records}, [*names, BLEND, FBX]
        names += [SET] * bool(recipe.engine) + [GODOT_SCENE] * (recipe.engine == "godot")
    earlier = earlier_files(out, species, recipe.seed)
    earlier = [path for path in earlier if path.name in (LIFE, CHART) and not (out / MANIFEST).exists()]
    for path in () if recipe.overwrite else (out / name for name in names if name not in listed):
        if path.exists() and path not in earlier:
            remedy = "Choose another folder, or use --overwrite."
            raise GeneticError(f"{path} exists, and is not this run's. {remedy}")
    return earlier
