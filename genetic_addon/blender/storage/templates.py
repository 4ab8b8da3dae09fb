"""The artist's own characters in the open file, from which species are made."""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import replace

import bpy
from bpy.types import Object, Scene, Text

from ...diagnostics import GeneticError
from ..discovery.characters import SourceCharacter, characters_of, find_characters
from ..spawn import character_objects
from . import species_store


def scene() -> Scene:
    return bpy.context.scene


def chosen_figures(chosen: Iterable[Object]) -> list[SourceCharacter]:
    """The characters that the objects belong to; with none chosen, the scene's most elaborate one."""
    chosen, objects = (
        list(chosen),
        [item for item in scene().objects if not character_objects.is_spawned(item)],
    )
    found = characters_of(chosen, objects) if chosen else find_characters(objects)
    own = [
        figure for figure in found if not character_objects.is_spawned(figure.anchor)
    ]  # An instance may show one.
    return own if chosen else own[:1]


def figures(species_block: Text) -> tuple[SourceCharacter, ...]:
    """A species' figures, template first; none if those are gone."""
    try:
        return species_store.load_figures(species_block)
    except GeneticError:
        return ()


def anchors(species_block: Text) -> list[Object]:
    """The objects that stand for them."""
    return [figure.anchor for figure in figures(species_block)]


def bone_names(species_block: Text) -> list[str]:
    return [
        bone.name for rig in anchors(species_block)[:1] if rig.type == "ARMATURE" for bone in rig.data.bones
    ]


def outline(figures: Sequence[SourceCharacter]) -> Hashable:
    """Cheap to take, and different after any edit that would make an earlier reading useless."""
    return tuple(
        (
            len(item.data.vertices),
            len(item.data.shape_keys.key_blocks) if item.data.shape_keys else 0,
            len(item.material_slots),
            tuple(
                (m.type, m.show_viewport, getattr(m, "levels", 0)) for m in item.modifiers if m.type != "MASK"
            ),
        )
        for figure in figures
        for item in figure.meshes
        if item.type == "MESH"
    )


def as_it_is_now(figure: SourceCharacter) -> SourceCharacter:
    """With the meshes that have been put on its rig since, and without those deleted."""
    if not figure.anchor.users_collection:
        return figure
    kept = [item for item in figure.meshes if item.users_collection]
    now = chosen_figures([figure.rig]) if figure.rig else []
    added = [item for found in now if found.rig == figure.rig for item in found.meshes if item not in kept]
    return replace(figure, meshes=(*kept, *added)) if kept else figure
