"""Finding the characters in a scene: which meshes belong with which rig."""

from __future__ import annotations

import math
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import cast

import numpy as np
from bpy.types import ID, Material, Mesh, Object, Scene
from mathutils import Matrix

from ..arrays import Floats, transformed
from . import bulk

_PLAIN_SHAPE = 8
"""A mesh with no rig, no keys and no more vertices than a box is scenery."""


@dataclass(frozen=True)
class Figure:
    """One character as the artist has it."""

    rig: Object | None
    meshes: tuple[Object, ...]
    aliases: Mapping[ID, str] = field(default_factory=dict)
    """The names that a species knows its objects and materials by, which renaming does not change."""

    def name_of(self, block: ID) -> str:
        return self.aliases.get(block, block.name)

    @property
    def materials(self) -> dict[str, Material]:
        slots = [slot for item in self.meshes for slot in item.material_slots]
        return {self.name_of(slot.material): slot.material for slot in slots if slot.material}

    @property
    def anchor(self) -> Object:
        """The object that stands for the character."""
        return self.rig or self.meshes[0]

    @property
    def vertex_counts(self) -> list[int]:
        return [len(mesh.data.vertices) for mesh in self.meshes]

    @property
    def objects(self) -> tuple[Object, ...]:
        return (self.rig, *self.meshes) if self.rig else self.meshes


def find_figures(objects: Iterable[Object]) -> list[Figure]:
    """The characters among the objects, most elaborate first. Beside a rig, loose meshes are scenery."""
    objects = sorted(objects, key=lambda item: item.name)
    rigs = [item for item in objects if item.type == "ARMATURE"]
    widgets = {bone.custom_shape for rig in rigs if rig.pose for bone in rig.pose.bones}
    meshes = [item for item in objects if item.type == "MESH" and item not in widgets and _has_faces(item)]
    meshes.sort(key=_elaborateness, reverse=True)
    by_rig: dict[Object | None, list[Object]] = {}
    for mesh in meshes:
        by_rig.setdefault(rig_of(mesh), []).append(mesh)
    loose = by_rig.pop(None, [])
    return [Figure(rig, tuple(members)) for rig, members in by_rig.items()] or _unrigged(loose)


def figures_of(chosen: Iterable[Object], objects: Iterable[Object]) -> list[Figure]:
    """The characters that the chosen objects are part of, rigged or not."""
    chosen, objects = set(chosen), list(objects)
    loose = [item for item in objects if item.type == "MESH" and rig_of(item) is None]
    rigged = [figure for figure in find_figures(objects) if figure.rig]
    return [
        figure
        for figure in (*rigged, *find_figures(loose))
        if any(member in chosen or not chosen.isdisjoint(ancestors(member)) for member in figure.objects)
    ]


def mesh_of(item: Object) -> Mesh:
    return cast(Mesh, item.data)


def rig_of(mesh: Object) -> Object | None:
    for item in (mesh, *ancestors(mesh)):
        if item.type == "ARMATURE":
            return item
        for modifier in item.modifiers:
            target = getattr(modifier, "object", None)
            if modifier.type == "ARMATURE" and target:
                return target
    return None


def ancestors(item: Object) -> Iterator[Object]:
    while item.parent:
        item = item.parent
        yield item


def metres_per_unit(scene: Scene) -> float:
    return scene.unit_settings.scale_length if scene.unit_settings.system != "NONE" else 1.0


def heading_in(matrix: Floats) -> float:
    """Radians about Z of what a (4, 4) matrix places. At 0 it faces -Y."""
    return math.atan2(-matrix[0, 1], matrix[1, 1])


def rest_matrix(item: Object) -> Floats:
    """(4, 4): where the object is with its rig at rest.

    `matrix_world` will not do: it follows the pose, and is stale for hidden and freshly linked objects.
    """
    local, parent = np.array(item.matrix_basis, np.float64), item.parent
    if parent is None:
        return local
    socket = Matrix.Identity(4)
    if item.parent_type == "BONE" and parent.type == "ARMATURE":
        bone = parent.data.bones.get(item.parent_bone)
        if bone and not bone.use_relative_parent:
            socket = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
    return rest_matrix(parent) @ np.array(socket @ item.matrix_parent_inverse, np.float64) @ local


def _has_faces(mesh: Object) -> bool:
    return bool(mesh.data.polygons) or any(modifier.type in {"SKIN", "NODES"} for modifier in mesh.modifiers)


def _elaborateness(mesh: Object) -> tuple[int, int]:
    keys = mesh.data.shape_keys
    return len(keys.key_blocks) if keys else 0, len(mesh.data.vertices)


def _unrigged(meshes: list[Object]) -> list[Figure]:
    """Each elaborate mesh, with the meshes that share its hierarchy or lie within its bounds."""
    bounds = {mesh: _bounds(mesh) for mesh in meshes}
    figures = []
    while meshes:
        body, *others = meshes
        if _elaborateness(body) <= (0, _PLAIN_SHAPE) and not body.modifiers:
            break
        low, high = bounds[body]
        margin = (high - low).max() * 0.25
        worn = [
            other
            for other in others
            if len(other.data.vertices) != len(body.data.vertices)
            and (
                body in ancestors(other)
                or (
                    (bounds[other][0] > low - margin).all()
                    and (bounds[other][1] < high + margin).all()
                    and (bounds[other][0] < high).all()
                    and (bounds[other][1] > low).all()
                )
            )
        ]
        figures.append(Figure(None, (body, *worn)))
        meshes = [other for other in others if other not in worn]
    return figures


def _bounds(mesh: Object) -> tuple[Floats, Floats]:
    world = transformed(bulk.read(mesh.data.vertices, "co", 3), rest_matrix(mesh))
    return world.min(axis=0), world.max(axis=0)
