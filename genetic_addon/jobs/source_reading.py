"""What is read from each character while its file is open."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from ..body.anatomy.hints import NO_HINTS, AnatomyHints
from ..body.parents.adoption import Candidate
from ..body.species import Species
from ..body.template import Template
from ..body.wardrobe.added.items import Item
from .progress import Progress, Steps, reporting

if TYPE_CHECKING:
    from ..blender.discovery.characters import SourceCharacter

READING = Progress("Reading the character")


@dataclass(frozen=True, eq=False)
class ClipOwner:
    """The character that an action was made for."""

    parent: Template
    rig: str
    """What its rig is called in its file."""
    file: Path | None = None
    """None where the job has only one source."""


@dataclass(frozen=True, eq=False)
class Reading:
    candidate: Candidate
    clips: Mapping[str, ClipOwner]
    items: tuple[Item, ...] = ()
    """What was added to the wardrobe of the species that it is the first source of."""

    @property
    def template(self) -> Template:
        return self.candidate.template


def character_steps(
    character: SourceCharacter, scene: Any, hints: AnatomyHints, file: Path | None = None
) -> Steps[Reading]:
    """Read a character. One from a `file` that will be closed keeps nothing of Blender's."""
    from ..blender.materials.shaders import socket_value
    from ..blender.read.added import read_items
    from ..blender.read.clips import clip_names
    from ..blender.read.jointed_clips import jointed_clip_names
    from ..blender.read.template import template_steps

    candidate = Candidate((yield from reporting(READING, template_steps(character, scene, hints))))
    if file is None:
        candidate = replace(
            candidate, socket=lambda name, one: socket_value(character.materials.get(name), one)
        )
    clips = clip_names(character.rig) if character.rig else jointed_clip_names(character.meshes)
    owners = dict.fromkeys(clips, ClipOwner(candidate.template, character.anchor.name, file))
    return Reading(candidate, owners, read_items(character.wardrobe))


def hints_for(
    character: SourceCharacter, common: AnatomyHints, own: Mapping[str, AnatomyHints]
) -> AnatomyHints:
    """The corrections for one of several characters: its own, or the common ones if it has their bones."""
    bones = character.rig.data.bones if character.rig else ()
    suits = all(name in bones for name in (*common.marked(), *common.ignore))
    return own.get(character.name_of(character.anchor), common if suits else NO_HINTS)


def clips_of(readings: Iterable[Reading]) -> dict[str, ClipOwner]:
    """Each action with the first character that has one of its name."""
    clips: dict[str, ClipOwner] = {}
    for reading in readings:
        clips |= {name: owner for name, owner in reading.clips.items() if name not in clips}
    return clips


def with_measured_inputs(
    template: Template, species: Species, characters: Sequence[SourceCharacter]
) -> Template:
    """Measure how the base colours of these characters follow the node inputs that the species binds."""
    from ..blender.read.template import with_responses

    found = {name: one for character in characters[::-1] for name, one in character.materials.items()}
    measured = with_responses(template, species, found)
    bodies = {
        name: replace(body, materials={label: measured.materials[label] for label in body.materials})
        for name, body in template.bodies.items()
    }
    return replace(measured, bodies=bodies)
