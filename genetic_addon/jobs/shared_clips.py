"""Takes written once for a whole crowd, each in a file with only a skeleton, and the body that they fit."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

from ..body.colour import as_colour
from ..body.develop import Character, develop
from ..body.mould import Mould
from ..formats.engines import Engine
from ..formats.export_rig import ExportRig
from ..formats.fbx.writer import FbxWriter
from ..formats.files import FileNames
from ..formats.textures import Finish
from ..motion.clip import Clip, moved, with_shifts
from ..motion.constraints import Solution
from .motion import Takes

FOLDER = "clips"
_GROWN = 30.0


def on_reference_body(mould: Mould, takes: Takes) -> list[Solution]:
    return takes.fitted(_reference_body(mould), {})


def shared_clips(mould: Mould, solutions: Sequence[Solution], engine: Engine) -> dict[str, Clip]:
    """The takes on the reference body as clips that any body can play, by path."""
    names, clips = FileNames(), {}
    for solution in solutions:
        stem = engine.clip_file.format(species=_species(mould), take=names.take(solution.clip.name, "take"))
        clips[f"{FOLDER}/{stem}.fbx"] = _for_any_body(solution.clip, engine)
    return clips


def reference_path(mould: Mould, engine: Engine) -> str:
    return f"{FOLDER}/{engine.reference_file.format(species=_species(mould))}.fbx"


def reference_fbx(mould: Mould, engine: Engine, rig: ExportRig, rate: float) -> bytes:
    """The reference body in flat colours. Engines measure a character against it to scale the clips."""
    body, finishes = _reference_body(mould), {}
    for name, look in body.looks.items():
        colour = as_colour(look.base_colour().mean(axis=(0, 1)))
        finishes[name] = Finish(f"{name}_Reference", replace(look.settled(), colour=colour, cutout=False))
    return bytes(FbxWriter(mould, shape_keys=False, rate=rate, engine=engine, rig=rig).encode(body, finishes))


def _reference_body(mould: Mould) -> Character:
    """An adult whose genes all have their defaults."""
    return develop(mould, {}, "", _GROWN)


def _species(mould: Mould) -> str:
    return FileNames().take(mould.species.name, "character")


def _for_any_body(clip: Clip, engine: Engine) -> Clip:
    """A bone whose translation is keyed would get this body's length on every character."""
    keyed = clip.skeleton.lineage[0 if engine.sway == "root" else clip.base]
    stripped = with_shifts(clip, clip.shifts * keyed[:, None])
    return moved(stripped, clip.positions[:, clip.base] - stripped.positions[:, clip.base])
