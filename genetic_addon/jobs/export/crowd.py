"""Breeding a crowd and writing it for an engine."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.crowd.digests import digest_of
from ...formats.crowd.folder import CrowdFolder
from ...formats.crowd.listing import MANIFEST, PREVIEW, SCENE, Identity, read_manifest
from ...formats.files import make_folder
from ...formats.godot.scene import scripts
from ...formats.recipe import Recipe, checked_for_export, recipe_to_data, shard_of
from ...genetics import Population
from ..blas import on_one_thread
from ..breed import bred, check_numbers, is_genome_file
from ..loaded_species import LoadedSpecies, load_species
from ..progress import Progress, Steps
from ..takes.pipeline import Takes, UnmetConstraints, load_takes
from .cluster import connected, made_on_cluster
from .engine_scene import GODOT_SCENE, godot_scene, scene_digest_of
from .exporter import People, make_exporter
from .extra_files import extra_tasks, overview_tasks
from .incremental import fill_steps, wanted_steps
from .manifest import Entries, manifest_pieces, placements_of
from .tasks import ExportTask, made_here, pressed, staged, tasks_of
from .workers import made_by_workers


@dataclass(frozen=True)
class Crowd:
    """What an export wrote."""

    manifest: Path
    files: tuple[Path, ...]
    """One for each character; until the crowd is complete, only for those of this shard."""
    preview: Path | None
    warnings: tuple[Diagnostic, ...] = ()
    """What the export reported. The API functions fill it in."""
    scene: Path | None = None
    complete: bool = True
    """False for a shard that did not finish last: the manifest is then still to be written."""
    kept: int = 0
    """How many of `files` were up to date already."""
    engine_scene: Path | None = None
    """The scene to open in the engine, where one is written: crowd.tscn for Godot."""


@on_one_thread
def crowd_steps(recipe: Recipe) -> Steps[Crowd]:
    check_numbers(recipe)
    recipe = checked_for_export(recipe)
    if is_genome_file(recipe):
        raise GeneticError(
            f"{recipe.source} holds genomes but no body. Give the character's file, and this as --genomes."
        )
    if recipe.out is None:
        raise GeneticError("There is no output folder. Give one with --out.")
    make_folder(recipe.out, keep=False)
    yield Progress("Reading the character")
    loaded = load_species(recipe)
    yield Progress("Breeding")
    population = bred(loaded, recipe)
    # A crowd that is written again from its own crowd.json stands as it stood, founders included.
    placed = read_manifest(recipe.genomes).placements if recipe.genomes else {}
    rows = sorted({*population.characters, *(population.row(id) for id in placed if id in population)})
    entries = {} if recipe.spacing else {id: {"placement": place} for id, place in placed.items()}
    return (
        yield from export_steps(
            loaded, population, rows or population.founders, recipe, recipe.out, entries=entries
        )
    )


@on_one_thread
def export_steps(
    loaded: LoadedSpecies,
    population: Population,
    rows: Sequence[int],
    recipe: Recipe,
    out: Path,
    takes: Takes | None = None,
    *,
    entries: Entries | None = None,
    extras: Mapping[str, bytes | Path] | None = None,
) -> Steps[Crowd]:
    """Write the individuals in `rows`, as far as the folder lacks them. A stopped run keeps what it made.

    Without `takes`, they get those that the recipe asks for. `extras` are further files of the folder,
    by name, which are listed and protected like the rest.
    """
    recipe, entries, extras = checked_for_export(recipe), entries or {}, extras or {}
    yield Progress("Reading the clips")
    takes = takes or _takes_asked_for(loaded, recipe)
    yield Progress("Fitting clothes and joints")
    exporter = make_exporter(loaded, takes, recipe, People(population, rows))
    placements = placements_of(
        loaded.template, population.columns.ids[list(rows)].tolist(), entries, recipe.spacing
    )
    tasks = tasks_of(exporter)
    tasks += overview_tasks(exporter, tasks, population, rows, placements, recipe)
    godot = recipe.engine == "godot"
    tasks += extra_tasks({**extras, **(scripts() if godot else {})}, tasks)
    # A simulation brings a scene of its own.
    scene_digest = godot and GODOT_SCENE not in extras and scene_digest_of(exporter, tasks, placements)
    digests = {task.name: task.digest for task in tasks}
    number, shards = shard_of(recipe)
    share, shortfalls = tasks[number - 1 :: shards], UnmetConstraints()
    shortfalls.add("the reference body", exporter.shared_takes)

    identity, changes = Identity(loaded.species.name, recipe.seed, bool(extras)), (0, 0)
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(connected(recipe.scheduler)) if recipe.scheduler else None
        folder = CrowdFolder(
            out, identity, digest_of(repr(digests)), (number, shards), overwrite=recipe.overwrite
        )
        stack.enter_context(folder)
        have_made = partial(made_here, exporter, staging=folder.staging)
        if client:
            have_made = partial(made_on_cluster, exporter, staging=folder.staging, client=client)
        elif recipe.workers > 1:
            glb = recipe.file_format == "glb"
            have_made = partial(
                made_by_workers, exporter, staging=folder.staging, count=recipe.workers, need_blender=glb
            )
        if scene_digest and folder.survey(GODOT_SCENE, scene_digest) == "foreign":
            folder.check_replaceable(GODOT_SCENE, b"")
        wanted = yield from wanted_steps(folder, exporter, share)
        yield from fill_steps(folder, exporter, wanted, have_made, shortfalls)

        yield Progress("Listing")
        complete = stack.enter_context(folder.alone(digests))
        for task in tasks:
            if complete and task.name not in folder.ready:
                yield Progress("Checking the other shards")
                complete = folder.survey(task.name, task.digest) == "ready"
        if complete:
            if scene_digest and GODOT_SCENE not in folder.ready:
                last = ExportTask(
                    GODOT_SCENE, scene_digest, make=partial(godot_scene, exporter, placements, folder.ready)
                )
                folder.keep(staged(folder.staging, last, pressed(exporter, last)).record)
            top = {**exporter.preset(), "recipe": recipe_to_data(_with_source(recipe), out / MANIFEST)}
            top |= {"scene": SCENE} if recipe.scene else {}
            top |= {"extras": list(extras)} if extras else {}
            cast = dict(zip(rows, zip(placements, exporter.files, strict=True), strict=True))
            records = {name: folder.ready[name] for name in [*digests, *[GODOT_SCENE] * bool(scene_digest)]}
            changes = folder.publish(manifest_pieces(population, recipe.seed, top, cast, entries, records))

    files = tuple(out / task.name for task in (tasks if complete else share) if task.index is not None)
    warnings = tuple(note for note in loaded.notes if note.grade != "left out") + shortfalls.notes()
    if recipe.shared_clips and not takes.prepared:
        warnings += (
            Diagnostic("warning", "Shared clips", "there is no take to share. Give --action or --clip."),
        )
    if recipe.lods and recipe.engine == "unity" and recipe.file_format == "glb":
        reason = "Unity shows all the levels in a .glb at once. For a LOD Group, use --format fbx."
        warnings += (Diagnostic("warning", "Levels of detail", reason),)
    if any(changes):
        warnings += (
            Diagnostic(
                "note", str(out), "{:,} earlier files were replaced, and {:,} removed.".format(*changes)
            ),
        )
    report(warnings)
    return Crowd(
        manifest=out / MANIFEST,
        files=files,
        preview=out / PREVIEW if complete and recipe.preview else None,
        scene=out / SCENE if complete and recipe.scene else None,
        complete=complete,
        engine_scene=out / GODOT_SCENE if complete and godot else None,
        kept=sum(task.index is not None for task in share) - sum(task.index is not None for task in wanted),
    )


def _takes_asked_for(loaded: LoadedSpecies, recipe: Recipe) -> Takes:
    from ...scene.take_clips import stored_takes

    return (stored_takes if recipe.panel_takes else load_takes)(loaded, recipe)


def _with_source(recipe: Recipe) -> Recipe:
    """A recipe that names no source means the open file, which a later run will not have open."""
    from ...blender.read.sources import open_file

    return recipe.overridden(source=recipe.source or open_file())
