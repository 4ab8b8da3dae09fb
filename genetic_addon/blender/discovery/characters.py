"""Finds the characters in a scene: which meshes belong with which rig."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field

from bpy.types import ID, Material, Object, Scene

from ...math3d.arrays import Floats
from .attachment import ancestors, rig_of
from .lods import coarser_levels, repeated_meshes
from .secondary_rigs import main_rigs
from .unrigged import unrigged_groups

_CONVERTIBLE = {"CURVE", "SURFACE", "FONT", "META", "CURVES"}


@dataclass(frozen=True)
class SourceCharacter:
    """One character as the artist has it."""

    rig: Object | None
    meshes: tuple[Object, ...]
    """The mesh objects, most elaborate first, and then curves and the like, which are read as meshes."""
    aliases: Mapping[ID, str] = field(default_factory=dict)
    """The names that a species knows its objects and materials by, which renaming does not change."""
    wardrobe: tuple[Object, ...] = ()
    """On the first source of a stored species: the copies of the items that were added to its wardrobe."""

    def name_of(self, block: ID) -> str:
        return self.aliases.get(block, block.name)

    @property
    def materials(self) -> dict[str, Material]:
        return {self.name_of(one): one for item in self.meshes for one in materials_of(item)}

    @property
    def anchor(self) -> Object:
        """The object that stands for the character."""
        return self.rig or self.meshes[0]

    @property
    def vertex_counts(self) -> list[int]:
        return [len(mesh.data.vertices) for mesh in self.meshes if mesh.type == "MESH"]

    @property
    def objects(self) -> tuple[Object, ...]:
        return (self.rig, *self.meshes) if self.rig else self.meshes


def find_characters(objects: Iterable[Object]) -> list[SourceCharacter]:
    """Return the characters among the objects, most elaborate first. Beside a rig, loose meshes are scenery.

    Where no mesh is rigged, the characters in instanced collections count, as their own file has them.
    """
    objects = list(objects)
    if rigged := _rigged(objects):
        return rigged
    inside = instanced(objects)
    return _rigged(inside) or _unrigged(objects) or _unrigged(inside)


def characters_of(chosen: Iterable[Object], objects: Iterable[Object]) -> list[SourceCharacter]:
    """Return the characters that the chosen objects are part of or are instances of, rigged or not."""
    chosen, objects = set(chosen), list(objects)
    found = (*_rigged(objects), *_unrigged([item for item in objects if rig_of(item) is None]))
    return [
        character
        for character in found
        if any(chosen & {item, rig_of(item), *ancestors(item)} for item in character.objects)
    ] or find_characters(instanced(chosen))


def instanced(objects: Iterable[Object]) -> list[Object]:
    """Return what the collection instances among the objects show, at any depth."""
    found: dict[Object, None] = {}
    pending = list(objects)
    for item in pending:
        if item.instance_type == "COLLECTION" and item.instance_collection:
            new = [inner for inner in item.instance_collection.all_objects if inner not in found]
            found |= dict.fromkeys(new)
            pending += new
    return list(found)


def bone_shapes(objects: Iterable[Object]) -> set[Object]:
    """Return the objects that the rigs among these use as the custom shapes of their bones."""
    rigs = [item for item in objects if item.type == "ARMATURE" and item.pose]
    return {bone.custom_shape for rig in rigs for bone in rig.pose.bones}


def materials_of(item: Object) -> list[Material]:
    """Return the materials in an object's slots, and in the slots of what it instances."""
    slots = [slot for each in (item, *instanced([item])) for slot in each.material_slots]
    return [slot.material for slot in slots if slot.material]


def metres_per_unit(scene: Scene) -> float:
    return scene.unit_settings.scale_length if scene.unit_settings.system != "NONE" else 1.0


def heading_in(matrix: Floats) -> float:
    """Return the rotation of a (4, 4) matrix about Z, in radians. At 0 a character faces -Y."""
    return math.atan2(-matrix[0, 1], matrix[1, 1])


def _rigged(objects: Sequence[Object]) -> list[SourceCharacter]:
    meshes, others = _candidates(objects)
    by_rig: dict[Object, list[Object]] = {}
    for mesh in meshes:
        if rig := rig_of(mesh):
            by_rig.setdefault(rig, []).append(mesh)
    # Some exporters give each level of detail an armature of its own.
    repeated = repeated_meshes(meshes) if len(by_rig) > 1 else set()
    main = main_rigs({rig: own for rig, own in by_rig.items() if not repeated.issuperset(own)})
    members: dict[Object, list[Object]] = {}
    for item in (*meshes, *others):
        if (rig := rig_of(item)) in main:
            members.setdefault(main[rig], []).append(item)
    return [_at_finest_level(rig, own) for rig, own in members.items()]


def _unrigged(objects: Sequence[Object]) -> list[SourceCharacter]:
    meshes, others = _candidates(objects)
    return [
        _at_finest_level(
            None, [*group, *(item for item in others if not set(group).isdisjoint(ancestors(item)))]
        )
        for group in unrigged_groups(meshes)
    ]


def _at_finest_level(rig: Object | None, members: Sequence[Object]) -> SourceCharacter:
    coarser = coarser_levels([item for item in members if item.type == "MESH"])
    return SourceCharacter(rig, tuple(item for item in members if item not in coarser))


def _candidates(objects: Sequence[Object]) -> tuple[list[Object], list[Object]]:
    """Return the meshes, most elaborate first, and other objects that may have faces, but no bone shapes."""
    widgets = bone_shapes(objects)
    objects = sorted((item for item in objects if item not in widgets), key=lambda item: item.name)
    meshes = [item for item in objects if item.type == "MESH" and _has_faces(item)]
    others = [item for item in objects if item.type in _CONVERTIBLE or (not item.data and instanced([item]))]
    return sorted(meshes, key=_elaborateness, reverse=True), others


def _has_faces(mesh: Object) -> bool:
    return bool(mesh.data.polygons) or any(modifier.type in {"SKIN", "NODES"} for modifier in mesh.modifiers)


def _elaborateness(mesh: Object) -> tuple[int, int]:
    keys = mesh.data.shape_keys
    return len(keys.key_blocks) if keys else 0, len(mesh.data.vertices)
