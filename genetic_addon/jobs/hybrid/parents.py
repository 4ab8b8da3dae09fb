"""Finding and reading the two parents of a hybrid."""

from __future__ import annotations

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ...body.anatomy.hints import AnatomyHints
from ...body.template import Template
from ...creatures.motion.actions import likely_cycles
from ...creatures.motion.kinds import by_kind
from ...creatures.skeleton.design import PARENTS
from ...creatures.skeleton.overrides import split
from ...diagnostics import Diagnostic, GeneticError
from ...formats.recipe.anatomy import hints_from_data
from ...motion.clip import Clip
from ...wording import listing, suggestion
from ..arguments import as_path
from ..source import sample_file

if TYPE_CHECKING:
    from ...blender.discovery.characters import SourceCharacter

SAMPLES = ("horse", "pterodactyl", "human", "dolphin")
_LIMBS = ("arm", "leg", "wing", "fin")
_MARKS = ("hips", "head", "tail", "facing", "ignore", *_LIMBS)


@dataclass(frozen=True)
class ParentSource:
    path: Path | None
    """The parent's file, or None for the open file."""
    character: str = ""

    def __str__(self) -> str:
        return ":".join(filter(None, (self.path.name if self.path else "", self.character)))


@dataclass(frozen=True, eq=False)
class Parent:
    """One creature as it was read. It holds no Blender data."""

    source: ParentSource
    template: Template
    clips: Mapping[str, Clip]
    """The actions that were asked for, or else its likely cycles."""


def sample_source(name: str) -> ParentSource:
    return ParentSource(sample_file().with_name("creatures.blend"), name.capitalize())


def source_of(given: str | os.PathLike[str]) -> ParentSource:
    """Find a parent that is given as a file, `FILE:CHARACTER`, a rig of the open file or a sample's name."""
    from ...blender.read import sources
    from ...blender.storage import templates

    text = os.fspath(given)
    # Not by `Path.suffix`: on Windows, `//beasts/horse.blend` is a server and a share, and has none.
    file, _, character = text.rpartition(":")
    if not text.lower().endswith(sources.SUFFIXES) and file.lower().endswith(sources.SUFFIXES):
        return ParentSource(as_path(file), character)
    if isinstance(given, str) and not Path(text).is_file() and Path(text).name == text:
        rigs = [item.name for item in templates.scene().objects if item.type == "ARMATURE"]
        if text in rigs:
            return ParentSource(None, text)
        if text.lower() in SAMPLES:
            return sample_source(text)
        if not Path(text).suffix:
            offer = suggestion(text, [*rigs, *SAMPLES])
            raise GeneticError(f"'{text}' is no file, rig or sample creature. {offer}")
    return ParentSource(as_path(given))


def marked_hints(marks: Sequence[str]) -> dict[str, AnatomyHints]:
    """Each parent's corrections, from marks such as `a:hips=Bone.002` and `b:wing=Bone.007`."""
    tables: dict[str, dict[str, Any]] = {parent: {"limbs": [], "ignore": []} for parent in PARENTS}
    for mark in marks:
        parents, rest = split(mark)
        role, _, bone = rest.partition("=")
        if len(parents) > 1 or role not in _MARKS or not bone:
            raise GeneticError(
                f"Cannot read the mark '{mark}'. Write it as a:hips=BONE, with one of {', '.join(_MARKS)}."
            )
        table = tables[parents[0]]
        if role in _LIMBS:
            table["limbs"].append({"bone": bone, "kind": role})
        else:
            table[role] = [*table[role], bone] if role == "ignore" else bone
    return {parent: hints_from_data(table) for parent, table in tables.items()}


def read_parent(
    source: ParentSource, actions: Sequence[str], hints: AnatomyHints, every_kind: bool = False
) -> Parent:
    """Read a parent with these actions, or else its likely cycles. `every_kind` adds one of each kind."""
    from ...blender.discovery.characters import find_characters
    from ...blender.read import sources
    from ...blender.read.clips import OnlyAPose, clip_names, read_clip
    from ...blender.read.template import read_template

    with sources.opened(source.path) as scene:
        character, notes = _chosen(find_characters(scene.objects), source)
        template = read_template(character, scene, hints)
        rig, clips = character.anchor, {}
        own = _own_first(clip_names(rig), rig.name)
        kinds = by_kind(own).values() if every_kind else ()
        for name in dict.fromkeys((*(actions or likely_cycles(own)), *kinds)):
            try:
                clips[name] = read_clip(rig, name, scene, hints, template.skeleton.names)
            except OnlyAPose:
                if name in actions:
                    raise
    # A rig with a generic name, such as Armature, is named after its file.
    plain = source.path and template.name.lower().split(".")[0] in ("armature", "root", "rig", "skeleton")
    name = source.path.stem if source.path and plain else template.name
    return Parent(source, replace(template, name=name, notes=(*template.notes, *notes)), clips)


def _own_first(names: Sequence[str], rig: str) -> list[str]:
    """The actions named after the rig, or else all. Rigs that share bone names accept each other's."""
    return [name for name in names if rig.casefold() in name.casefold()] or list(names)


def _chosen(
    characters: Sequence[SourceCharacter], source: ParentSource
) -> tuple[SourceCharacter, list[Diagnostic]]:
    rigged = {character.anchor.name: character for character in characters if character.rig}
    where = source.path.name if source.path else "The open file"
    if not rigged:
        raise GeneticError(f"{where} has no armature with a mesh. Rig and skin the creature first.")
    if not source.character:
        first, *others = rigged
        reason = f"'{first}' is used, not {listing(others)}. To choose, write {where}:NAME."
        return rigged[first], [Diagnostic("warning", where, reason)] if others else []
    alike = [name for name in rigged if name.casefold() == source.character.casefold()]
    if not alike:
        offer = suggestion(source.character, rigged)
        raise GeneticError(f"{where} has no armature '{source.character}' with a mesh. {offer}")
    return rigged[source.character if source.character in rigged else alike[0]], []
