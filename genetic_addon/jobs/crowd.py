"""Breeding a crowd and writing it for an engine."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path

from ..errors import GeneticError
from ..formats.crowd_folder import CrowdFolder
from ..formats.crowd_listing import MANIFEST, PREVIEW, SCENE, Identity, read_manifest
from ..formats.digests import digest_of
from ..formats.files import make_folder
from ..formats.godot.scene import scripts
from ..formats.recipe import Recipe, checked_for_export, recipe_to_data, shard_of
from ..genetics import Population
from ..notes import Note
from .blas import on_one_thread
from .breed import bred, check_numbers, is_genome_file
from .cluster import connected, made_on_cluster
from .engine_scene import GODOT_SCENE, godot_scene, scene_digest_of
from .filling import fill_steps, wanted_steps
from .further_files import extra_orders, overview_orders
from .manifest import Entries, manifest_pieces, placements_of
from .motion import Shortfalls, Takes, load_takes
from .orders import Order, made_here, orders_of, pressed, staged
from .press import People, make_press
from .progress import Progress, Steps
from .stock import Stock, load_stock
from .workers import made_by_workers


@dataclass(frozen=True)
class Crowd:
    """What an export wrote."""

    manifest: Path
    files: tuple[Path, ...]
    """One for each character; until the crowd is complete, only for those of this shard."""
    preview: Path | None
    warnings: tuple[Note, ...]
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
    stock = load_stock(recipe)
    yield Progress("Breeding")
    population = bred(stock, recipe)
    # A crowd that is written again from its own crowd.json stands as it stood, founders included.
    placed = read_manifest(recipe.genomes).placements if recipe.genomes else {}
    rows = sorted({*population.characters, *(population.row(id) for id in placed if id in population)})
    entries = {} if recipe.spacing else {id: {"placement": place} for id, place in placed.items()}
    return (
        yield from export_steps(
            stock, population, rows or population.founders, recipe, recipe.out, entries=entries
        )
    )


@on_one_thread
def export_steps(
    stock: Stock,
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
    takes = takes or _takes_asked_for(stock, recipe)
    yield Progress("Fitting clothes and joints")
    press = make_press(stock, takes, recipe, People(population, rows))
    placements = placements_of(
        stock.template, population.columns.ids[list(rows)].tolist(), entries, recipe.spacing
    )
    orders = orders_of(press)
    orders += overview_orders(press, orders, population, rows, placements, recipe)
    godot = recipe.engine == "godot"
    orders += extra_orders({**extras, **(scripts() if godot else {})}, orders)
    # A simulation brings a scene of its own.
    scene_digest = godot and GODOT_SCENE not in extras and scene_digest_of(press, orders, placements)
    digests = {order.name: order.digest for order in orders}
    number, shards = shard_of(recipe)
    share, shortfalls = orders[number - 1 :: shards], Shortfalls()
    shortfalls.add("the reference body", press.shared_takes)

    identity, changes = Identity(stock.species.name, recipe.seed, bool(extras)), (0, 0)
    with contextlib.ExitStack() as stack:
        client = stack.enter_context(connected(recipe.scheduler)) if recipe.scheduler else None
        folder = CrowdFolder(
            out, identity, digest_of(repr(digests)), (number, shards), overwrite=recipe.overwrite
        )
        stack.enter_context(folder)
        have_made = partial(made_here, press, stage=folder.stage)
        if client:
            have_made = partial(made_on_cluster, press, stage=folder.stage, client=client)
        elif recipe.workers > 1:
            glb = recipe.file_format == "glb"
            have_made = partial(
                made_by_workers, press, stage=folder.stage, count=recipe.workers, need_blender=glb
            )
        if scene_digest and folder.survey(GODOT_SCENE, scene_digest) == "foreign":
            folder.check_replaceable(GODOT_SCENE, b"")
        wanted = yield from wanted_steps(folder, press, share)
        yield from fill_steps(folder, press, wanted, have_made, shortfalls)

        yield Progress("Listing")
        complete = stack.enter_context(folder.alone(digests))
        for order in orders:
            if complete and order.name not in folder.ready:
                yield Progress("Checking the other shards")
                complete = folder.survey(order.name, order.digest) == "ready"
        if complete:
            if scene_digest and GODOT_SCENE not in folder.ready:
                last = Order(
                    GODOT_SCENE, scene_digest, make=partial(godot_scene, press, placements, folder.ready)
                )
                folder.keep(staged(folder.stage, last, pressed(press, last)).receipt)
            top = {**press.preset(), "recipe": recipe_to_data(_with_source(recipe), out / MANIFEST)}
            top |= {"scene": SCENE} if recipe.scene else {}
            top |= {"extras": list(extras)} if extras else {}
            cast = dict(zip(rows, zip(placements, press.files, strict=True), strict=True))
            receipts = {name: folder.ready[name] for name in [*digests, *[GODOT_SCENE] * bool(scene_digest)]}
            changes = folder.publish(manifest_pieces(population, recipe.seed, top, cast, entries, receipts))

    files = tuple(out / order.name for order in (orders if complete else share) if order.index is not None)
    warnings = tuple(note for note in stock.notes if note.grade != "left out") + shortfalls.notes()
    if recipe.shared_clips and not takes.prepared:
        warnings += (Note("warning", "Shared clips", "there is no take to share. Give --action or --clip."),)
    if recipe.lods and recipe.engine == "unity" and recipe.file_format == "glb":
        reason = "Unity shows all the levels in a .glb at once. For a LOD Group, use --format fbx."
        warnings += (Note("warning", "Levels of detail", reason),)
    if any(changes):
        warnings += (
            Note("note", str(out), "{:,} earlier files were replaced, and {:,} removed.".format(*changes)),
        )
    return Crowd(
        manifest=out / MANIFEST,
        files=files,
        preview=out / PREVIEW if complete and recipe.preview else None,
        warnings=warnings,
        scene=out / SCENE if complete and recipe.scene else None,
        complete=complete,
        engine_scene=out / GODOT_SCENE if complete and godot else None,
        kept=sum(order.index is not None for order in share)
        - sum(order.index is not None for order in wanted),
    )


def _takes_asked_for(stock: Stock, recipe: Recipe) -> Takes:
    from .scene.take_clips import stored_takes

    return (stored_takes if recipe.panel_takes else load_takes)(stock, recipe)


def _with_source(recipe: Recipe) -> Recipe:
    """A recipe that names no source means the open file, which a later run will not have open."""
    from ..blender.sources import open_file

    return recipe.overridden(source=recipe.source or open_file())
