"""Takes written once for a whole crowd, each in a file with only a skeleton, and their reference body."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ...body.develop.character import Character, develop
from ...body.develop.compiled_species import CompiledSpecies
from ...formats.engines import Engine
from ...formats.export_rig import ExportRig
from ...formats.fbx.writer import FbxWriter
from ...formats.files import FileNames
from ...formats.images.textures import Finish
from ...math3d.colour import as_colour
from ...motion.clip import Clip, moved, with_translations
from ...motion.solver.constraints import Solution
from ..takes.pipeline import Takes

FOLDER = "clips"
_ADULT_AGE = 30.0


def on_reference_body(compiled: CompiledSpecies, takes: Takes) -> list[Solution]:
    return takes.adapted(reference_body(compiled), {})


def shared_clips(compiled: CompiledSpecies, solutions: Sequence[Solution], engine: Engine) -> dict[str, Clip]:
    """The takes on the reference body as clips that any body can play, by path."""
    names, clips = FileNames(), {}
    for solution in solutions:
        take = names.take(solution.clip.name, "take")
        stem = engine.clip_file.format(species=_species(compiled), take=take)
        clips[f"{FOLDER}/{stem}.fbx"] = _for_any_body(solution.clip, engine)
    return clips


def reference_path(compiled: CompiledSpecies, engine: Engine) -> str:
    return f"{FOLDER}/{engine.reference_file.format(species=_species(compiled))}.fbx"


def reference_fbx(compiled: CompiledSpecies, engine: Engine, rig: ExportRig, rate: float) -> bytes:
    """The reference body in flat colours. Engines measure a character against it to scale the clips."""
    body, finishes = reference_body(compiled), {}
    for name, look in body.looks.items():
        colour = as_colour(look.base_colour().mean(axis=(0, 1)))
        finishes[name] = Finish(f"{name}_Reference", replace(look.settled(), colour=colour, cutout=False))
    writer = FbxWriter(compiled, shape_keys=False, rate=rate, engine=engine, rig=rig)
    return bytes(writer.encode(body, finishes))


def reference_body(compiled: CompiledSpecies) -> Character:
    """An adult whose genes all have their defaults."""
    return develop(compiled, {}, "", _ADULT_AGE)


def _species(compiled: CompiledSpecies) -> str:
    return FileNames().take(compiled.species.name, "character")


def _for_any_body(clip: Clip, engine: Engine) -> Clip:
    """Drop the bones' translations, which would give every character this body's lengths, but the root's."""
    keyed = clip.skeleton.lineage[0 if engine.sway == "root" else clip.base]
    stripped = with_translations(clip, clip.translations * keyed[:, None])
    return moved(stripped, clip.positions[:, clip.base] - stripped.positions[:, clip.base])
