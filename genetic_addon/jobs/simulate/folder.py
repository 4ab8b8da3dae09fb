"""Simulating a bred crowd in a set, and writing the result into a folder."""

from __future__ import annotations

import contextlib
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import numpy as np

from ...body.develop.character import develop
from ...body.mesh.static_meshes import StaticMeshes
from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.crowd.listing import MANIFEST, check_folder
from ...formats.files import make_folder, write_atomic
from ...formats.godot.scene import skipping
from ...formats.recipe import Recipe, checked_for_export
from ...formats.recipe.simulation import Settings, settings_of, with_entries, with_whole_paths
from ...formats.simulation.life_json import LIFE, earlier_files
from ...life.agents import girth
from ...life.scenery import Scenery
from ..blas import on_one_thread
from ..breed import bred, check_numbers, is_genome_file
from ..export.crowd import Crowd, export_steps
from ..export.engine_scene import GODOT_SCENE
from ..export.manifest import placement_to_data
from ..loaded_species import LoadedSpecies, load_species
from ..progress import Progress, Steps
from ..source import sample_file
from .engine_recording import FBX, SET, read_statics, recording_files
from .minds import MindMaker
from .performance import Performance, check_tables, performance
from .run import Lived, living_steps, sample_village
from .village import CHART

BLEND = "scene.blend"
_HEIGHTS, _USUAL_HEIGHT, _WIDEST = (0.9, 2.3), 1.75, 0.27
"""Metres: the characters that the sample village was made for."""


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


@on_one_thread
def simulate_steps(recipe: Recipe, mind: Path | MindMaker | None = None) -> Steps[Life]:
    check_numbers(recipe)
    recipe, settings, out = checked_for_export(recipe), settings_of(recipe), recipe.out
    settings.check_size(1 if recipe.genomes else recipe.count)
    check_tables(recipe)
    if is_genome_file(recipe):
        raise GeneticError(
            f"{recipe.source} has no body to walk with. Give the character, and this as --genomes."
        )
    if recipe.shard:
        raise GeneticError(
            "A simulation cannot be shared out in shards, since everyone meets. Leave out shard."
        )
    if out is None:
        raise GeneticError("There is no output folder. Give one with --out.")
    make_folder(out, keep=False)
    yield Progress("Reading the set")
    recipe, set_file, scenery, notes = _setting(with_whole_paths(recipe), settings)
    yield Progress("Reading the character")
    loaded = _sized(load_species(recipe), settings.scale, set_file == sample_village(), notes)
    earlier = check_out(out, loaded, recipe, settings)
    yield Progress("Breeding")
    population = bred(loaded, recipe)
    rows = population.characters or population.founders
    lived = yield from living_steps(loaded, recipe, settings, scenery, population.individuals(rows), mind)
    lived = replace(lived, notes=(*notes, *lived.notes))

    if settings.chart and not lived.minds.village:
        lived = replace(
            lived, notes=(*lived.notes, Diagnostic("warning", CHART, "only a village has a chart."))
        )

    yield Progress("Writing the log")
    files = log_files(lived, loaded, recipe, settings)
    life = Life(out / LIFE, len(rows), chart=out / CHART if CHART in files else None)
    if not settings.bake:
        make_folder(out)
        for name, data in files.items():
            write_atomic(out / name, data)
        for stale in (path for path in earlier if path.name not in files):
            stale.unlink()
        report(lived.notes)
        return life
    from ...blender.read.sources import opened
    from ...scene.baking import scene_blend_steps

    show = yield from performance(loaded, recipe, population, lived.record)
    with tempfile.TemporaryDirectory(prefix="genetic_") as folder:
        yield from scene_blend_steps(show, set_file, Path(folder) / BLEND, lived.properties())
        whole: dict[str, bytes | Path] = {
            **files,
            BLEND: Path(folder) / BLEND,
            **(skipping(BLEND) if recipe.engine == "godot" else {}),
        }
        crowd = yield from engine_steps(show, lived, whole, out, earlier, opened(set_file))
    report((*lived.notes, *show.notes))
    return replace(life, scene=out / BLEND, fbx=out / FBX, crowd=crowd)


def log_files(lived: Lived, loaded: LoadedSpecies, recipe: Recipe, settings: Settings) -> dict[str, bytes]:
    """life.json, and a village's chart."""
    village = lived.minds.village if settings.bake or settings.chart else None
    files = village.files(lived.record) if village else {}
    return {LIFE: lived.as_json(loaded, recipe, settings, files), **files}


def engine_steps(
    show: Performance,
    lived: Lived,
    files: Mapping[str, bytes | Path],
    out: Path,
    earlier: Sequence[Path],
    set_scene: contextlib.AbstractContextManager[Any],
) -> Steps[Crowd]:
    """Write the crowd and the animated scene, with `files` in place of the `earlier` ones.

    `set_scene` gives the Blender scene from which an engine gets the set and the props.
    """
    record = lived.record
    window = record.window or record.tracks
    places = zip(window.positions[0].tolist(), (np.degrees(window.headings[0]) % 360).tolist(), strict=True)
    entries = {
        agent.id: {**lived.traits(agent.id), "placement": placement_to_data(place)}
        for agent, place in zip(record.agents, places, strict=True)
    }
    yield Progress("Writing the scene for an engine")
    statics, notes = StaticMeshes(), list[Diagnostic]()
    if show.recipe.engine:
        with set_scene as scene:
            statics = read_statics(show, scene, notes)
    extras = {**files, **recording_files(show, statics)}
    rows = [show.population.row(agent.id) for agent in record.agents]
    steps = export_steps(show.loaded, show.population, rows, show.recipe, out, entries=entries, extras=extras)
    with _set_aside(earlier):
        crowd = yield from steps
    report(notes)
    return crowd


@contextlib.contextmanager
def _set_aside(paths: Sequence[Path]) -> Iterator[None]:
    """The files make way, and come back if the run fails before it has replaced them."""
    kept = {path: path.read_bytes() for path in paths if path.exists()}
    try:
        for path in kept:
            path.unlink()
        yield
    except BaseException:
        for path in (path for path in kept if not path.exists()):
            write_atomic(path, kept[path])
        raise


def _setting(recipe: Recipe, settings: Settings) -> tuple[Recipe, Path | None, Scenery, list[Diagnostic]]:
    """The set that is named, or else the source if anything in it is marked, or else the sample village.

    A source that is only a set gets the sample villagers. None stands for the open file.
    """
    from ...blender.read import sources
    from ...blender.simulation.marks import has_character, is_set
    from ...blender.simulation.read_set import read_set

    set_file = settings.scene
    if set_file is None and (recipe.source is None or recipe.source.suffix.lower() == ".blend"):
        with sources.opened(recipe.source) as scene:
            if is_set(scene):
                scenery, notes = read_set(scene)
                if has_character(scene):
                    return recipe, recipe.source, scenery, notes
                notes.append(
                    Diagnostic("note", scene.name, "it has no character, so the sample villagers live in it.")
                )
                recipe, set_file = with_entries(recipe, "simulation", scene=recipe.source), recipe.source
                return replace(recipe, source=sample_file()), set_file, scenery, notes
    set_file = set_file or sample_village()
    if set_file.suffix.lower() != ".blend":
        raise GeneticError(f"The set {set_file} is not a .blend. Import it in Blender, mark it, and save it.")
    with sources.opened(set_file) as scene:
        return recipe, set_file, *read_set(scene)


def _sized(
    loaded: LoadedSpecies, scale: float | None, in_sample: bool, notes: list[Diagnostic]
) -> LoadedSpecies:
    """A character that the sample village has no room for is brought to a villager's size."""
    template = loaded.template
    if scale is None and in_sample:
        shapes = develop(loaded.compiled, {}, "male", 30).shapes
        height = template.metres_per_unit * max(float(points[:, 2].max()) for points in shapes.values())
        radius = template.metres_per_unit * girth(template, shapes)
        if radius > 1.15 * _WIDEST or not _HEIGHTS[0] <= height <= _HEIGHTS[1]:
            scale = float(f"{min(_USUAL_HEIGHT / max(height, 1e-6), _WIDEST / radius):.2g}")
            reason = (
                f"it is {height:.2g} m tall and {2 * radius:.2g} m wide, and is scaled by {scale:g} to fit."
            )
            notes.append(Diagnostic("note", template.name, f"{reason} To keep its size, use --scale 1."))
    if scale in (None, 1):
        return loaded
    return replace(
        loaded, template=replace(template, metres_per_unit=template.metres_per_unit * (scale or 1))
    )


def check_out(out: Path, loaded: LoadedSpecies, recipe: Recipe, settings: Settings) -> list[Path]:
    """Refuse before the run what would be refused after it. Returns what an unbaked run left there."""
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
            raise GeneticError(
                f"{path} exists, and is not this run's. Choose another folder, or use --overwrite."
            )
    return earlier
