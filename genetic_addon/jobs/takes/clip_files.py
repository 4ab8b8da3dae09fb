"""Finding and reading the clips that are asked for: in the character's own file, and in other files."""

from __future__ import annotations

import contextlib
import difflib
import tempfile
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import replace
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np

from ...body.anatomy.hints import NO_HINTS, AnatomyHints
from ...diagnostics import Diagnostic, GeneticError, report
from ...formats.bvh import read_bvh
from ...formats.files import write_atomic
from ...formats.gltf.joints import with_skins
from ...formats.recipe import Recipe
from ...math3d.arrays import Floats, transformed
from ...motion.clip import Clip
from ...wording import suggestion
from ..loaded_species import LoadedSpecies
from ..source import known_as, named, sample_file, source_path
from ..source_files import has_several_sources
from .library import LIBRARY, folded, in_library, library_clip

Found = tuple[dict[str, Clip], list[str]]
"""The clips to take from one file, and the names of all that it has."""
_Hints = Mapping[str, AnatomyHints]
"""Corrections to the anatomy of a clip's rig, by the take's name."""
_Reader = Callable[[str, AnatomyHints], Clip]


def read_clips(loaded: LoadedSpecies, recipe: Recipe, names: Sequence[str], hints: _Hints) -> dict[str, Clip]:
    """The named clips, and those of each clip file in which none is named.

    Clip files are searched first, then the character's own actions, and last the library.
    """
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
        lent = _left_to_library(loaded, recipe, missing, offered)
        found = read_library(lent)
        report(Diagnostic("note", name, "it is taken from the add-on's clip library.") for name in lent)
        if own := [name for name in missing if name not in lent]:
            offered += [name for name in LIBRARY if loaded.template.anatomy.upright and _is_near(name, own)]
            several = loaded.template.bodies or has_several_sources(recipe)
            found |= (_read_from_parents if several else _read_own)(loaded, recipe, own, offered)
        clips |= {name: found[name] for name in missing}
    return clips


def _left_to_library(
    loaded: LoadedSpecies, recipe: Recipe, names: Sequence[str], offered: Sequence[str]
) -> list[str]:
    """The library's clips among the names, but for any that may mean one of the artist's own."""
    from ...blender.read import sources
    from ...blender.read.clips import has_clip, short_name

    theirs = {folded(short_name(name)) for name in (*loaded.clips, *offered)}
    lent = [name for name in names if in_library(name) and folded(name) not in theirs]
    if not (lent and loaded.template.anatomy.upright):
        return []
    if loaded.template.bodies or has_several_sources(recipe):
        return lent
    with sources.opened(source_path(recipe)) as scene:  # An NLA track may have the name too.
        rig = known_as(scene, loaded.template.name)
        return [name for name in lent if not (rig and rig.type == "ARMATURE" and has_clip(rig, name))]


def _is_near(name: str, asked: Sequence[str]) -> bool:
    return bool(difflib.get_close_matches(folded(name), list(map(folded, asked)), cutoff=0.75))


def read_library(names: Iterable[str]) -> dict[str, Clip]:
    """Read clips of the library, on the sample's rig. Each is called as it was asked for."""
    entries = {name: library_clip(name) for name in names}
    read: dict[str, Clip] = {}
    for stem in dict.fromkeys(entry.file for entry in entries.values()):
        path = sample_file().with_stem(stem)
        if not path.is_file():
            raise GeneticError(f"The clip library's {path.name} is missing. Install the add-on again.")
        read |= read_clip_file(path, [one.name for one in entries.values() if one.file == stem], {})[0]
    return {name: replace(read[one.name], name=name, claps=one.claps) for name, one in entries.items()}


def read_clip_file(path: Path, wanted: Sequence[str], hints: _Hints) -> Found:
    """The wanted clips of a file, or all if it has none of them."""
    if path.suffix.lower() == ".bvh":
        return {path.stem: read_bvh(path, hints.get(path.stem, NO_HINTS))}, [path.stem]
    from ...blender.read import sources

    if path.suffix.lower() not in sources.SUFFIXES:
        raise GeneticError(
            f"{path.name} is not a clip file. Give one of: .bvh, {', '.join(sources.SUFFIXES)}."
        )
    is_gltf = path.suffix.lower() not in (".blend", ".fbx")
    with sources.opened(path) as scene:
        found = _read_rig(scene, path.stem, wanted, hints)
        if not (found or is_gltf):
            found = _read_nodes(scene, path.stem, wanted, hints)
    if not found and is_gltf:
        # Imported as objects, the nodes would lose their rest pose to the animation.
        with tempfile.TemporaryDirectory() as folder:
            write_atomic(Path(folder) / path.name, with_skins(path))
            with sources.opened(Path(folder) / path.name) as scene:
                found = _read_rig(scene, path.stem, wanted, hints)
    if not found:
        raise GeneticError(f"{path.name} has no action that moves a rig. Export it again with its animation.")
    return found


def _read_rig(scene: Any, stem: str, wanted: Sequence[str], hints: _Hints) -> Found | None:
    """The clips of the armature that suits best, if any has clips."""
    from ...blender.read.clips import clip_names, has_clip, read_clip

    rigs = [item for item in scene.objects if item.type == "ARMATURE" and clip_names(item)]
    if not rigs:
        return None
    rig = max(rigs, key=lambda item: (sum(has_clip(item, name) for name in wanted), len(clip_names(item))))
    found = [name for name in wanted if has_clip(rig, name)]
    return _read_chosen(stem, found, clip_names(rig), hints, lambda name, h: read_clip(rig, name, scene, h))


def _read_nodes(scene: Any, stem: str, wanted: Sequence[str], hints: _Hints) -> Found | None:
    """The clips of a skeleton whose joints are objects, if there is one."""
    from ...blender.read.node_clips import animated_joints, node_takes, read_node_clip

    if not (joints := animated_joints(scene)):
        return None
    takes = node_takes(joints)
    found = [name for name in wanted if name in takes]
    return _read_chosen(stem, found, list(takes), hints, partial(read_node_clip, joints, takes, scene))


def _read_chosen(stem: str, named: list[str], present: list[str], hints: _Hints, read: _Reader) -> Found:
    """Reads the named clips, or else all."""
    from ...blender.read.clips import OnlyAPose

    if not named and len(present) == 1:  # Exporters call a lone action 'mixamo.com' or 'Take 001'.
        return {stem: read(present[0], hints.get(stem, NO_HINTS))}, present
    clips = {}
    for name in named or present:
        # A library holds poses too, which are an error only when asked for by name.
        with contextlib.nullcontext() if named else contextlib.suppress(OnlyAPose):
            clips[name] = read(name, hints.get(name, NO_HINTS))
    return clips, present


def _read_own(
    loaded: LoadedSpecies, recipe: Recipe, names: Sequence[str], offered: Sequence[str]
) -> dict[str, Clip]:
    from ...blender.read import sources
    from ...blender.read.clips import read_clip
    from ...blender.read.jointed_clips import read_jointed_clip

    with sources.opened(source_path(recipe)) as scene:
        rig = known_as(scene, loaded.template.name)
        if (rig is None or rig.type != "ARMATURE") and len(loaded.template.skeleton) > 1:
            return {name: read_jointed_clip(loaded.template, name, scene) for name in names}
        if rig is None or rig.type != "ARMATURE":
            raise GeneticError(
                f"'{loaded.template.name}' has no rig, so it has no action '{names[0]}'. Rig it first."
            )
        bones = loaded.template.skeleton.names
        return {name: read_clip(rig, name, scene, loaded.hints, bones, offered) for name in names}


def _read_from_parents(
    loaded: LoadedSpecies, recipe: Recipe, names: Sequence[str], offered: Sequence[str]
) -> dict[str, Clip]:
    """Reads each action from the rig of the first parent that has it."""
    from ...blender.read import sources
    from ...blender.read.clips import read_clip, short_name
    from ...blender.read.jointed_clips import read_jointed_clip

    owners = {short_name(name): owner for name, owner in reversed([*loaded.clip_owners.items()])}
    owners, clips = owners | dict(loaded.clip_owners), {}
    for name in (name for name in names if name not in owners):
        raise GeneticError(f"No parent has an action '{name}'. {suggestion(name, [*owners, *offered])}")
    for owner in dict.fromkeys(owners[name] for name in names):
        parent = owner.parent
        hints = loaded.lineage.hints.get(
            parent.name, loaded.hints if parent is loaded.sources[0] else NO_HINTS
        )
        if owner.file:
            sources.close_kept()
        with sources.opened(owner.file or source_path(recipe)) as scene:
            rig = named(scene, owner.rig)
            for name in (name for name in names if owners[name] == owner):
                if rig.type == "ARMATURE":
                    clips[name] = read_clip(rig, name, scene, hints, parent.skeleton.names, offered)
                else:
                    clips[name] = read_jointed_clip(parent, name, scene)
    return {name: clips[name] for name in names}


def object_track(loaded: LoadedSpecies, recipe: Recipe, name: str, seconds: Floats) -> Floats:
    """(times, 3): where an object of the source is, in the template's space."""
    from ...blender.read import sources
    from ...blender.read.clips import read_track

    with sources.opened(source_path(recipe)) as scene:
        item = named(scene, name)
        if item is None:
            known = [item.name for item in scene.objects]
            raise GeneticError(f"A pin is at '{name}', which is not in the scene. {suggestion(name, known)}")
        places = read_track(item, seconds, scene)
    return transformed(places, np.linalg.inv(loaded.template.to_world))
