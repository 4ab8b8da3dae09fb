"""Takes written once for a whole crowd, each in a file with only a skeleton."""

from __future__ import annotations

from ..body.develop import develop
from ..body.mould import Mould
from ..formats.engines import Engine
from ..formats.files import FileNames
from ..motion.clip import Clip, moved, with_shifts
from .motion import Takes

FOLDER = "clips"
_GROWN = 30.0


def shared_clips(mould: Mould, takes: Takes, engine: Engine) -> dict[str, Clip]:
    """By path. They are fitted to an adult whose genes all have their defaults."""
    skeleton, names = develop(mould, {}, "", _GROWN).skeleton, FileNames()
    species, clips = FileNames().take(mould.species.name, "character"), {}
    for solution in takes.fitted(skeleton, {}):
        take = names.take(solution.clip.name, "take")
        stem = engine.clip_file.format(species=species, take=take)
        clips[f"{FOLDER}/{stem}.fbx"] = _for_any_body(solution.clip, engine)
    return clips


def _for_any_body(clip: Clip, engine: Engine) -> Clip:
    """A bone whose translation is keyed would get this body's length on every character."""
    keyed = clip.skeleton.lineage[clip.base if engine.scales_hips else 0]
    stripped = with_shifts(clip, clip.shifts * keyed[:, None])
    return moved(stripped, clip.positions[:, clip.base] - stripped.positions[:, clip.base])
