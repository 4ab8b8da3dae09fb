"""Finds the artist's own characters in the open file, from which species are made."""

from __future__ import annotations

from collections.abc import Hashable, Sequence
from dataclasses import replace

import bpy
from bpy.types import Object, Scene, Text

from ...diagnostics import GeneticError
from ..discovery.characters import SourceCharacter, characters_of, find_characters
from ..spawn.character_objects import is_spawned
from . import species_store, wardrobe_store


def scene() -> Scene:
    return bpy.context.scene


def chosen_characters(chosen: Sequence[Object]) -> list[SourceCharacter]:
    """Return the characters that the objects belong to or, given none, the scene's most elaborate one."""
    copied = wardrobe_store.originals()
    objects = [item for item in scene().objects if not (is_spawned(item) or item in copied)]
    found = characters_of(chosen, objects) if chosen else find_characters(objects)
    own = [source for source in found if not is_spawned(source.anchor)]  # An instance may show a spawned one.
    return own if chosen else own[:1]


def sources_of(species_block: Text) -> tuple[SourceCharacter, ...]:
    """Return the characters that a species was read from, template first, or none if they are gone."""
    try:
        return species_store.load_sources(species_block)
    except GeneticError:
        return ()


def anchors(species_block: Text) -> list[Object]:
    """Return the object that stands for each of those characters."""
    return [source.anchor for source in sources_of(species_block)]


def bone_names(species_block: Text) -> list[str]:
    return [bone.name for one in sources_of(species_block)[:1] if one.rig for bone in one.rig.data.bones]


def outline(sources: Sequence[SourceCharacter]) -> Hashable:
    """Return a cheap fingerprint that changes with any edit that would make an earlier reading useless."""
    return tuple(
        (
            len(item.data.vertices),
            len(item.data.shape_keys.key_blocks) if item.data.shape_keys else 0,
            len(item.material_slots),
            *((m.type, m.show_viewport, getattr(m, "levels", 0)) for m in item.modifiers if m.type != "MASK"),
        )
        for source in sources
        for item in source.meshes
        if item.type == "MESH"
    )


def as_it_is_now(source: SourceCharacter) -> SourceCharacter:
    """Return the character with the meshes that were since put on its rig, and without the deleted ones."""
    if not source.anchor.users_collection:
        return source
    kept = [item for item in source.meshes if item.users_collection]
    now = chosen_characters([source.rig]) if source.rig else []
    added = [item for found in now if found.rig == source.rig for item in found.meshes if item not in kept]
    return replace(source, meshes=(*kept, *added)) if kept else source
