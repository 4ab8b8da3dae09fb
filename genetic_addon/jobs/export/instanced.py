"""Writing a crowd in the instanced format: the meshes once, and a short record for each character."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...body.develop.compiled_species import CompiledSpecies
from ...diagnostics import Diagnostic, report, warn
from ...formats.crowd.digests import digest_of
from ...formats.crowd.folder import CrowdFolder
from ...formats.crowd.listing import PREVIEW, Identity
from ...formats.engines import ENGINES, engine_named
from ...formats.export_rig import export_rig
from ...formats.godot.scene import instanced_scene, scripts
from ...formats.instanced.development import DevelopedCrowd
from ...formats.instanced.index import INDEX_PATH, PATHS, Staging, encode_crowd
from ...formats.instanced.levels import make_levels
from ...formats.instanced.meshes import Points
from ...formats.instanced.outfits import Outfits
from ...formats.instanced.tracks import Playback
from ...formats.recipe import Recipe
from ...formats.text.tables import Table, are_numbers
from ...genetics import Population
from ...life.record import Record
from ...math3d.arrays import Floats
from ...motion.clip import Clip
from ...version import VERSION
from ..loaded_species import LoadedSpecies
from ..progress import Progress, Steps, computed, reporting
from ..takes.pipeline import Takes, UnmetConstraints
from .exporter import EncodedFile, named_for
from .extra_files import GODOT_SCENE, extra_tasks
from .incremental import manifest_bytes
from .manifest import Entries, Placement, manifest_pieces, placements_of, reads_manifest, run_to_data
from .missing_textures import check_textures
from .preview import preview, preview_digest
from .shared_clips import on_reference_body, reference_body, shared_clips
from .tasks import ExportTask, own_bytes, write_staged

_LEVELS = "Making the levels of detail"
_VISIBLE_ERROR = 0.006
"""The artist is warned if a vertex is further off than this share of the character's size."""


@dataclass(frozen=True, eq=False)
class Direction:
    """What an instanced crowd does, where not everyone plays the first take."""

    first_takes: Mapping[str, str] = field(default_factory=dict)
    """By id, the take with which a character begins."""
    playback: Playback | None = None
    seats: Mapping[str, Floats] = field(default_factory=dict)
    """By id, the (3,) metres from a character's place to its seat, before its heading turns them."""

    @classmethod
    def of(cls, starts: Mapping[str, Any], *, seated: bool) -> Direction:
        """Read the `start` of characters in crowd.json. Without `seated`, they leave their seats."""
        takes, seats = {}, {}
        for id, data in starts.items():
            table = Table(data, f"the start of {id}", ("take", "seat"))
            if "take" in table:
                takes[id] = table.text("take", "")
            if seated and "seat" in table:
                if not are_numbers(table.raw("seat"), 3):
                    raise table.wrong("seat", "three numbers, in metres")
                seats[id] = np.array(table.raw("seat"), float)
        return cls(takes, seats=seats)

    def start(self, id: str) -> dict[str, Any]:
        """Return a character's `start` for crowd.json, which may be empty."""
        take = {"take": self.first_takes[id]} if id in self.first_takes else {}
        return take | ({"seat": (self.seats[id].round(4) + 0.0).tolist()} if id in self.seats else {})


def instanced_steps(
    loaded: LoadedSpecies,
    population: Population,
    rows: Sequence[int],
    recipe: Recipe,
    out: Path,
    takes: Takes,
    *,
    entries: Entries,
    extras: Mapping[str, bytes | Path],
    missing: Sequence[str],
    direction: Direction,
) -> Steps[tuple[bool, tuple[int, int]]]:
    """Return whether the crowd was up to date, and how many earlier files were replaced and removed."""
    compiled, ids = loaded.compiled, population.columns.ids[list(rows)].tolist()
    placements = placements_of(loaded.template, ids, entries, recipe.spacing)
    staging = _staging(placements, ids, takes, direction)
    starts = {id: start for id in ids if (start := direction.start(id))}
    entries = {**entries, **{id: {**entries.get(id, {}), "start": start} for id, start in starts.items()}}
    digest = _digest(compiled, population, rows, recipe, takes, staging)
    files: dict[str, bytes] = {}
    tasks = [ExportTask(path, digest, make=partial(files.__getitem__, path)) for path in PATHS]
    if recipe.preview:
        shown = compiled, population, rows, loaded.population
        tasks.append(ExportTask(PREVIEW, preview_digest(*shown), make=partial(preview, *shown)))
    godot = {GODOT_SCENE: instanced_scene(), **scripts(instanced=True)} if recipe.engine == "godot" else {}
    tasks += extra_tasks({**godot, **extras}, tasks)
    if missing and not recipe.overwrite:
        check_textures(out, missing)

    identity = Identity(loaded.species.name, recipe.seed, bool(extras))
    rereads = reads_manifest(recipe, out)
    with CrowdFolder(out, identity, digest, (1, 1), overwrite=recipe.overwrite, rereads=rereads) as folder:
        yield Progress("Checking the folder")
        folder.check(task.name for task in tasks)
        states = {task.name: folder.survey(task.name, task.digest) for task in tasks}
        if not (kept := all(states[path] == "ready" for path in PATHS)):
            files |= yield from _encode_steps(loaded, population, rows, recipe, takes, staging)
        # Another machine may learn another basis, so no file of the crowd is kept unless all are.
        wanted = [task for task in tasks if task.name in files or states[task.name] != "ready"]
        made = {}
        for task in wanted:
            if task.make:
                yield (encoding := Progress("Encoding"))
                made[task] = yield from reporting(encoding, own_bytes(task.make))
        for task in (task for task in made if states[task.name] == "foreign"):
            folder.check_replaceable(task.name, made[task])
        if made:
            folder.check_room(sum(map(len, made.values())) + manifest_bytes(len(rows), len(population.genes)))
        for done, (task, data) in enumerate(made.items()):
            yield Progress("Writing", done, len(made))
            folder.keep(write_staged(folder.staging, task, EncodedFile(data)).record)
        yield Progress("Listing")
        top: dict[str, Any] = {"engine": {"name": recipe.engine}} if recipe.engine else {}
        top |= {"instanced": INDEX_PATH, **run_to_data(recipe, out, extras, missing)}
        written = {row: (placements[number], number) for number, row in enumerate(rows)}
        records = {task.name: folder.ready[task.name] for task in tasks}
        with folder.alone({}):
            return kept, folder.publish(
                manifest_pieces(population, recipe.seed, top, written, entries, records)
            )


def _staging(
    placements: Sequence[Placement], ids: Sequence[str], takes: Takes, direction: Direction
) -> Staging:
    numbers = {take.clip.name: number for number, take in enumerate(takes.prepared)}
    if lacking := sorted(set(direction.first_takes.values()) - numbers.keys()):
        names = ", ".join(lacking)
        warn(f"Some characters begin with a take that is not exported: {names}. Export that too.")
    clips = np.array([numbers.get(direction.first_takes.get(id, ""), 0) for id in ids])
    places, headings = zip(*placements, strict=True)
    seats = (
        np.array([direction.start(id).get("seat", np.zeros(3)) for id in ids]) if direction.seats else None
    )
    return Staging(np.array(places), np.radians(headings), clips, direction.playback, seats)


def _digest(
    compiled: CompiledSpecies,
    population: Population,
    rows: Sequence[int],
    recipe: Recipe,
    takes: Takes,
    staging: Staging,
) -> str:
    """The basis is learned from the crowd, so every file depends on everyone."""
    columns = population.columns.arrays().values()
    genomes = [repr(column.tolist()) if column.dtype == object else column for column in columns]
    options = recipe.engine, recipe.lods, recipe.shape_keys, recipe.bone_names
    record = staging.playback.record if staging.playback else None
    lives = record and (record.window, record.tracks.times, record.acts, [one.speed for one in record.agents])
    inputs = options, compiled.template, compiled.species, takes, genomes, np.array(rows), staging, lives
    return digest_of(VERSION, inputs, without=(Diagnostic, Record))


def _encode_steps(
    loaded: LoadedSpecies,
    population: Population,
    rows: Sequence[int],
    recipe: Recipe,
    takes: Takes,
    staging: Staging,
) -> Steps[dict[str, bytes]]:
    from ...blender.decimate import decimate
    from ...blender.geometry import cast_rays

    compiled, engine = loaded.compiled, engine_named(recipe.engine)
    outfits = yield from computed(_LEVELS, partial(Outfits.of, compiled, population, rows))
    tools = decimate, loaded.nearest, cast_rays
    levels = yield from reporting(Progress(_LEVELS), make_levels(compiled, outfits, recipe.lods, *tools))
    points = {}
    for name in dict.fromkeys(name for name, _ in levels.cuts):
        chains = [[cut for cut in cuts if cut] for (own, _), cuts in levels.cuts.items() if own == name]
        points[name] = Points.of(compiled.parts[name].part, chains)
    crowd = DevelopedCrowd(compiled, population, rows, outfits, points, levels.distances[1:])
    for done in crowd.steps():
        yield Progress("Developing", done, len(rows))
    report(_inexact_shapes(compiled, crowd))

    encoding = Progress("Encoding")
    rig = export_rig(compiled.template, engine, bone_names=recipe.bone_names)
    if not recipe.shape_keys:
        parts = {name: replace(piece, expressions={}) for name, piece in compiled.parts.items()}
        compiled = replace(compiled, parts=parts)
    clips = yield from computed(encoding, partial(_clips, loaded.compiled, named_for(engine, takes)))
    inputs = compiled, population, rows, outfits, levels, crowd, clips, rig.skeleton.names, staging
    return (yield from computed(encoding, partial(encode_crowd, *inputs)))


def _clips(compiled: CompiledSpecies, takes: Takes) -> list[Clip]:
    """Return the takes as an ordinary crowd's shared clips have them, or without any, the rest pose."""
    solutions, unmet = on_reference_body(compiled, takes), UnmetConstraints()
    unmet.add("the reference body", solutions)
    report(unmet.notes())
    if solutions:
        return list(shared_clips(compiled, solutions, ENGINES["godot"]).values())
    skeleton = reference_body(compiled).skeleton
    still = np.tile(np.eye(3), (2, len(skeleton), 1, 1)), np.zeros((2, len(skeleton), 3))
    return [Clip("Rest", skeleton, compiled.template.anatomy, 1.0, *still, loops=True)]


def _inexact_shapes(compiled: CompiledSpecies, crowd: DevelopedCrowd) -> Iterator[Diagnostic]:
    template = compiled.template
    for names, group in crowd.groups.items():
        if group.basis and (error := group.basis.error[1]) > _VISIBLE_ERROR * template.size:
            reason = (
                f"instanced, some vertices are up to {1000 * error * template.metres_per_unit:.0f} mm from"
            )
            yield Diagnostic("warning", names[0], f"{reason} their place. For close-ups, export files.")
