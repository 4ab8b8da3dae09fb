"""Keeps the items that were added to a species' wardrobe, each as a copy that is in no scene."""

from __future__ import annotations

from collections.abc import Collection, Sequence

import bpy
import numpy as np
from bpy.types import Mesh, Object, Text

from ...body.mesh.parts import ADDED
from ...body.rig.skeleton import Skeleton
from ...body.wardrobe.added.items import Kind, heaviest
from ...body.words import unused_name
from ...math3d.arrays import Floats
from .. import bulk
from ..discovery.characters import SourceCharacter
from ..materials.colour_nodes import unwire
from . import species_store

ITEM = "genetic_item"
"""This property of a copy holds its name, kind and body, and the artist's object. Materials hold a name."""


def new_copy(
    original: Object,
    mesh: Mesh,
    name: str,
    kind: Kind,
    body: str,
    skeleton: Skeleton,
    placed: tuple[Floats, Floats],
    taken: Collection[str],
) -> Object:
    """Make an object of a new mesh, with materials of its own whose names are not `taken`.

    `placed` has its (vertices, 3) positions in the template and its (vertices, joints) weights.
    """
    item, (joints, weights) = bpy.data.objects.new(name, mesh), heaviest(placed[1])
    mesh.name = name
    bulk.write(mesh.vertices, "co", placed[0].astype(np.float32))
    item.vertex_groups.clear()
    used = np.unique(joints[weights > 0]).tolist()
    for joint in used:
        group, own = item.vertex_groups.new(name=skeleton.names[joint]), (weights * (joints == joint)).sum(1)
        for vertex in np.flatnonzero(own).tolist():
            group.add([vertex], own[vertex], "REPLACE")
    _own_materials(original, mesh, name.removesuffix(ADDED), set(taken))
    heads = skeleton.heads[used].ravel().tolist()
    item[ITEM] = {"name": name, "kind": kind, "body": body, "heads": heads, "original": original}
    return item


def _own_materials(original: Object, mesh: Mesh, title: str, taken: set[str]) -> None:
    """Copy the materials, since dyes add nodes to them. An empty slot gets one, so that it can be dyed."""
    slots = [slot.material for slot in original.material_slots]
    slots += [one and one.original for one in mesh.materials[len(slots) :]]
    copies: dict[bpy.types.Material | None, bpy.types.Material] = {}
    for number, material in enumerate(slots or [None]):
        if material not in copies:
            copies[material] = copy = material.copy() if material else bpy.data.materials.new(title)
            unwire(copy)
            stems = {name.removesuffix(ADDED) for name in taken}
            stem = unused_name(material.name.removesuffix(ADDED) if material else title, stems)
            copy.name = copy[ITEM] = f"{stem}{ADDED}"
            taken.add(copy[ITEM])
        if number < len(mesh.materials):
            mesh.materials[number] = copies[material]
        else:
            mesh.materials.append(copies[material])


def as_character(copies: Sequence[Object]) -> SourceCharacter:
    """Return the copies as one character, under the names that the species knows them by."""
    names = {item: name_of(item) for item in copies}
    names |= {one: one.get(ITEM, one.name) for item in copies for one in item.data.materials if one}
    return SourceCharacter(None, tuple(copies), names)


def name_of(copy: Object) -> str:
    return copy[ITEM]["name"]


def kind_of(copy: Object) -> Kind:
    return copy[ITEM]["kind"]


def original_of(copy: Object) -> Object | None:
    """Return the artist's object that a copy was made from, unless that has been deleted."""
    original = copy[ITEM].get("original")
    return original if original and original.users_collection else None


def originals() -> set[Object | None]:
    """Return the artist's objects that any species has a copy of. They are no part of a character."""
    return {original_of(copy) for block in species_store.species_blocks() for copy in copies_in(block)}


def copies_in(species_block: Text) -> tuple[Object, ...]:
    return species_store.load_wardrobe(species_block)


def set_hidden(original: Object, hidden: bool) -> None:
    """Hide the artist's object, which would otherwise show beside its copy, or show it again."""
    if not original.library:
        original.hide_render = hidden
    if bpy.context.view_layer.objects.get(original.name) == original:
        original.hide_set(hidden)


def discard(copies: Sequence[Object]) -> None:
    """Delete copies that no species holds any more, with their meshes."""
    bpy.data.batch_remove([*copies, *(copy.data for copy in copies)])
