"""The files of a simulation's folder: checking that there is room for them, and writing them."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from ...body.mesh.static_meshes import StaticMeshes
from ...diagnostics import Diagnostic, listening, report
from ...formats.crowd.folder import CrowdFolder
from ...formats.crowd.listing import MANIFEST, Identity
from ...formats.crowd.results import ResultFolder
from ...formats.instanced.index import PATHS
from ...formats.recipe import Recipe
from ...formats.recipe.simulation import Settings
from ...formats.simulation.life_json import LIFE, earlier_files
from ..export.crowd import Crowd, export_steps
from ..export.extra_files import GODOT_SCENE
from ..export.instanced import Direction
from ..export.manifest import placement_to_data, reads_manifest
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps
from .engine_recording import FBX, PROPS, SET, instanced_files, playback_of, read_statics, recording_files
from .performance import Performance
from .run import RunResult
from .village import CHART

BLEND = "scene.blend"


@dataclass(frozen=True)
class Life:
    """What a simulation wrote. Without baking there is no crowd, and an instanced one has no scene or fbx."""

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
    set_scene: contextlib.AbstractContextManager[Any],
) -> Steps[Crowd]:
    """Write the crowd and the animated scene, with `files` beside them.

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
    statics, notes = StaticMeshes(), list[Diagnostic]()
    if recipe.engine:
        with set_scene as scene, listening(notes.extend):
            statics = read_statics(performance, scene)
        report(notes)
    extras = {**files, **(instanced_files if recipe.instanced else recording_files)(performance, statics)}
    takes, playback = playback_of(performance, list(statics.props)) if recipe.instanced else (None, None)
    rows = [population.row(agent.id) for agent in record.agents]
    steps = export_steps(
        performance.loaded,
        population,
        rows,
        recipe,
        out,
        takes,
        entries=entries,
        extras=extras,
        extra_notes=notes,
        direction=Direction(playback=playback),
    )
    return (yield from steps)


def unbaked_folder(out: Path, loaded: LoadedSpecies, recipe: Recipe) -> ResultFolder:
    def earlier() -> dict[str, str]:
        if (out / MANIFEST).exists() and not recipe.overwrite:  # A baked run's log belongs to its crowd.
            return {}
        return earlier_files(out, loaded.species.name, recipe.seed, of_any_run=bool(recipe.overwrite))

    return ResultFolder(out / LIFE, earlier, overwrite=recipe.overwrite)


def check_out(out: Path, loaded: LoadedSpecies, recipe: Recipe, settings: Settings) -> None:
    """Refuse now what would be refused after the run."""
    if not settings.bake:
        unbaked_folder(out, loaded, recipe).check([LIFE, *[CHART] * settings.chart])
        return
    identity, rereads = Identity(loaded.species.name, recipe.seed, True), reads_manifest(recipe, out)
    folder = CrowdFolder(out, identity, "", (1, 1), overwrite=recipe.overwrite, rereads=rereads)
    baked = [*PATHS, PROPS] if recipe.instanced else [BLEND, FBX]
    folder.check(
        [LIFE, CHART, *baked, *[SET] * bool(recipe.engine), *[GODOT_SCENE] * (recipe.engine == "godot")]
    )
