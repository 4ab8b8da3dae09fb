"""Breeding a crowd and writing it for an engine."""

from __future__ import annotations

import contextlib
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from itertools import chain
from pathlib import Path

from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.crowd.digests import digest_of
from ...formats.crowd.folder import CrowdFolder
from ...formats.crowd.listing import MANIFEST, PREVIEW, SCENE, Identity, Listing, read_manifest
from ...formats.file_formats import FILE_FORMATS
from ...formats.files import make_folder
from ...formats.recipe import Recipe, checked_for_export, shard_of
from ...genetics import Population
from ..blas import on_one_thread
from ..breed import check_numbers, is_genome_file, population_for
from ..earlier_crowds import load_keeping_earlier
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps, computed, reporting
from ..source import opening_sources_once
from ..takes.loading import load_takes
from ..takes.pipeline import Takes, UnmetConstraints
from .cluster import connected, made_on_cluster
from .exporter import People, exporter_work
from .extra_files import GODOT_SCENE, extra_tasks, godot_tasks, overview_tasks
from .incremental import outdated_steps, write_last, write_steps
from .instanced import Direction, instanced_steps
from .manifest import Entries, manifest_pieces, mixed_placements, placements_of, reads_manifest, run_to_data
from .missing_textures import check_textures, missing_textures
from .tasks import made_here, tasks_of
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
    count: int = 0
    """How many characters were written. An instanced crowd has no `files` for them."""


@on_one_thread
@opening_sources_once
def crowd_steps(recipe: Recipe) -> Steps[Crowd]:
    """Read the recipe's source, breed a crowd from it, and write that into `recipe.out`."""
    check_numbers(recipe)
    recipe = checked_for_export(recipe)
    if is_genome_file(recipe):
        raise GeneticError(
            f"{recipe.source} holds genomes but no body. Give the character's file, and this as --genomes."
        )
    if (out := recipe.out) is None:
        raise GeneticError("There is no output folder. Give one with --out.")
    make_folder(out, keep=False)
    yield Progress("Reading the character")
    recipe, loaded = load_keeping_earlier(recipe)
    yield Progress("Breeding")
    population = population_for(loaded, recipe)
    # A crowd that is written again from its own crowd.json stands as it stood, founders included.
    earlier = read_manifest(recipe.genomes) if recipe.genomes else Listing()
    placed = earlier.placements
    rows = sorted({*population.characters, *(population.row(id) for id in placed if id in population)})
    entries: Entries = {} if recipe.spacing else {id: {"placement": place} for id, place in placed.items()}
    rows = rows or list(population.founders)
    if not entries:
        entries = mixed_placements(loaded, population, rows, recipe, placed)
    direction = Direction.of(earlier.starts, seated=not recipe.spacing)
    steps = export_steps(loaded, population, rows, recipe, out, entries=entries, direction=direction)
    return (yield from steps)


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
    extra_notes: Sequence[Diagnostic] = (),
    direction: Direction | None = None,
) -> Steps[Crowd]:
    """Write the individuals in `rows`, as far as the folder lacks them. A stopped run keeps what it made.

    Without `takes`, they get those that the recipe asks for. `extras` are further files of the folder,
    by name, which are listed and protected like the rest. `extra_notes` is what was reported while they
    were made, which tells of the textures that they lack. `direction` is for an instanced crowd.
    """
    from ...blender.read import sources

    recipe, entries, extras = checked_for_export(recipe), entries or {}, extras or {}
    yield Progress("Reading the clips")
    takes = takes or load_takes(loaded, recipe)
    sources.close_kept()  # Nothing is read from here on, and a glb or a preview is made in the open file.
    yield (fitting := Progress("Fitting clothes and joints"))
    missing = missing_textures(chain(extra_notes, *(source.notes for source in loaded.sources)))
    if recipe.instanced:
        kept, changes = yield from instanced_steps(
            loaded,
            population,
            rows,
            recipe,
            out,
            takes,
            entries=entries,
            extras=extras,
            missing=missing,
            direction=direction or Direction(),
        )
        _report(loaded, out, changes)
        preview, scene = out / PREVIEW if recipe.preview else None, out / GODOT_SCENE
        engine_scene = scene if recipe.engine == "godot" else None
        return Crowd(
            out / MANIFEST, (), preview, kept=kept * len(rows), engine_scene=engine_scene, count=len(rows)
        )
    people = People(population, rows)
    exporter = yield from reporting(fitting, exporter_work(loaded, takes, recipe, people))
    if recipe.workers > 1 or recipe.scheduler:  # Others are sent every part, ready fitted.
        yield from reporting(fitting, exporter.compiled.fitting())
    if recipe.scene:
        yield from computed(fitting, exporter.check_scene_size)
    ids = population.columns.ids[list(rows)].tolist()
    placements = placements_of(loaded.template, ids, entries, recipe.spacing)
    tasks = yield from computed(fitting, partial(tasks_of, exporter))
    tasks += overview_tasks(exporter, tasks, population, rows, placements, recipe, loaded.population)
    tasks += extra_tasks(extras, tasks)
    if recipe.engine == "godot":
        tasks += godot_tasks(exporter, tasks, placements)
    if missing and not recipe.overwrite:
        check_textures(out, missing, exporter, tasks)
    divided = [task for task in tasks if not task.make_last]
    digests, (number, shards) = {task.name: task.digest for task in divided}, shard_of(recipe)
    share, unmet = divided[number - 1 :: shards], UnmetConstraints()
    unmet.add("the reference body", exporter.shared_takes)

    identity, changes = Identity(loaded.species.name, recipe.seed, bool(extras)), (0, 0)
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(connected(recipe.scheduler)) if recipe.scheduler else None
        job = digest_of(repr(digests))
        rereads = reads_manifest(recipe, out)
        folder = CrowdFolder(
            out, identity, job, (number, shards), overwrite=recipe.overwrite, rereads=rereads
        )
        stack.enter_context(folder)
        delegate = partial(made_here, exporter, staging=folder.staging)
        if client:
            delegate = partial(made_on_cluster, exporter, staging=folder.staging, client=client)
        elif recipe.workers > 1:
            delegate = partial(made_by_workers, exporter, staging=folder.staging, count=recipe.workers)
        last = yield from outdated_steps(folder, exporter, [task for task in tasks if task.make_last])
        wanted = yield from outdated_steps(folder, exporter, share)
        yield from write_steps(folder, exporter, wanted, delegate, unmet)

        yield Progress("Listing")
        complete = stack.enter_context(folder.alone(digests))
        for task in divided:
            if complete and task.name not in folder.ready:
                yield Progress("Checking the other shards")
                complete = folder.survey(task.name, task.digest) == "ready"
        if complete:
            write_last(folder, last)
            top = exporter.preset() | run_to_data(recipe, out, extras, missing)
            written = dict(zip(rows, zip(placements, exporter.files, strict=True), strict=True))
            records = {task.name: folder.ready[task.name] for task in tasks}
            changes = folder.publish(manifest_pieces(population, recipe.seed, top, written, entries, records))

    _report(loaded, out, changes, [*unmet.notes(), *_option_warnings(recipe, takes)])
    paths = {task.name: out / task.name for task in tasks} if complete else {}
    files = tuple(out / task.name for task in (tasks if complete else share) if task.index is not None)
    return Crowd(
        manifest=out / MANIFEST,
        files=files,
        count=len(files),
        preview=paths.get(PREVIEW),
        scene=paths.get(SCENE),
        complete=complete,
        engine_scene=paths.get(GODOT_SCENE),
        kept=sum(task.index is not None for task in share) - sum(task.index is not None for task in wanted),
    )


def _report(
    loaded: LoadedSpecies, out: Path, changes: tuple[int, int], notes: Sequence[Diagnostic] = ()
) -> None:
    report([*(note for note in loaded.notes if note.grade != "left out"), *notes])
    if any(changes):
        reason = "{:,} earlier files were replaced, and {:,} removed.".format(*changes)
        report([Diagnostic("note", str(out), reason)])


def _option_warnings(recipe: Recipe, takes: Takes) -> Iterator[Diagnostic]:
    if recipe.shared_clips and not takes.prepared:
        yield Diagnostic("warning", "Shared clips", "there is no take to share. Give --action or --clip.")
    if recipe.lods and recipe.engine == "unity" and FILE_FORMATS[recipe.file_format].self_contained:
        reason = f"Unity shows all the levels in a .{recipe.file_format} at once."
        yield Diagnostic("warning", "Levels of detail", f"{reason} For a LOD Group, use --format fbx.")
