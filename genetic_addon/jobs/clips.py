"""Finding and reading the clips that are asked for: in the character's own file, and in other files."""

from __future__ import annotations

import contextlib
from collections.abc import Mapping, Sequence
from dataclasses import replace
from pathlib import Path

import numpy as np

from ..arrays import Floats, transformed
from ..body.anatomy_hints import NO_HINTS, AnatomyHints
from ..errors import GeneticError, suggestion
from ..formats.bvh import read_bvh
from ..formats.recipe import Recipe
from ..motion.clip import Clip
from .source import known_as, named, source_path
from .stock import Stock


def read_clips(
    stock: Stock, recipe: Recipe, names: Sequence[str], hints: Mapping[str, AnatomyHints]
) -> dict[str, Clip]:
    """The named clips, and those of each clip file in which none is named. Clip files are searched first."""
    clips: dict[str, Clip] = {}
    offered: list[str] = []
    for path in dict.fromkeys(recipe.clips):
        wanted = [name for name in names if name not in clips]
        found, present = read_clip_file(path, wanted, hints)
        offered += present
        for name, clip in found.items():
            while name in clips:
                name += "_"
            clips[name] = replace(clip, name=name)
    if missing := [name for name in names if name not in clips]:
        clips |= _read_own(stock, recipe, missing, offered)
    return clips


def read_clip_file(
    path: Path, wanted: Sequence[str], hints: Mapping[str, AnatomyHints]
) -> tuple[dict[str, Clip], list[str]]:
    """The clips to take from one file, and the names of all that it has."""
    if path.suffix.lower() == ".bvh":
        return {path.stem: read_bvh(path, hints.get(path.stem, NO_HINTS))}, [path.stem]
    from ..blender import sources
    from ..blender.read_clips import OnlyAPose, clip_names, has_clip, read_clip

    if path.suffix.lower() not in sources.SUFFIXES:
        raise GeneticError(
            f"{path.name} is not a clip file. Give one of: .bvh, {', '.join(sources.SUFFIXES)}."
        )
    with sources.opened(path) as scene:
        rigs = [item for item in scene.objects if item.type == "ARMATURE" and clip_names(item)]
        if not rigs:
            raise GeneticError(
                f"{path.name} has no action that moves a rig. Export it again with its animation."
            )
        rig = max(
            rigs, key=lambda item: (sum(has_clip(item, name) for name in wanted), len(clip_names(item)))
        )
        present = clip_names(rig)
        chosen = {name: name for name in wanted if has_clip(rig, name)}
        if not chosen and len(present) == 1:  # Exporters call a lone action 'mixamo.com' or 'Take 001'.
            chosen = {path.stem: present[0]}
        clips = {}
        for name, action in (chosen or dict(zip(present, present, strict=True))).items():
            # A library holds poses too, which are an error only when asked for by name.
            with contextlib.nullcontext() if chosen else contextlib.suppress(OnlyAPose):
                clips[name] = read_clip(rig, action, scene, hints.get(name, NO_HINTS))
        return clips, present


def _read_own(stock: Stock, recipe: Recipe, names: Sequence[str], offered: Sequence[str]) -> dict[str, Clip]:
    from ..blender import sources
    from ..blender.read_clips import read_clip

    with sources.opened(source_path(recipe)) as scene:
        rig = known_as(scene, stock.template.name)
        if rig is None or rig.type != "ARMATURE":
            raise GeneticError(
                f"'{stock.template.name}' has no rig, so it has no action '{names[0]}'. Rig it first."
            )
        bones = stock.template.skeleton.names
        return {name: read_clip(rig, name, scene, stock.hints, bones, offered) for name in names}


def object_track(stock: Stock, recipe: Recipe, name: str, seconds: Floats) -> Floats:
    """(times, 3): where an object of the source is, in the template's space."""
    from ..blender import sources
    from ..blender.read_clips import read_track

    with sources.opened(source_path(recipe)) as scene:
        item = named(scene, name)
        if item is None:
            known = [item.name for item in scene.objects]
            raise GeneticError(f"A pin is at '{name}', which is not in the scene. {suggestion(name, known)}")
        places = read_track(item, seconds, scene)
    to_template = np.linalg.inv(stock.template.to_world)
    return transformed(places, to_template)
