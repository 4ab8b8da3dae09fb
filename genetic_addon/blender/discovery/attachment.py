"""Finds what an object is attached to, and where that puts it while every rig is at rest."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from typing import Any

import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...math3d.arrays import Floats, transformed
from .. import bulk

_FOLLOWING = {"CHILD_OF", "COPY_TRANSFORMS", "COPY_LOCATION", "ARMATURE"}
"""The constraints that riggers use in place of a parent."""
_BINDING = {"SURFACE_DEFORM": "target", "MESH_DEFORM": "object"}


def ancestors(item: Object) -> Iterator[Object]:
    while item.parent:
        item = item.parent
        yield item


def followed_bone(owner: Any) -> tuple[Any, Object, str] | None:
    """Return the constraint, rig and bone by which an object or pose bone follows another rig, if it does."""
    for constraint in owner.constraints:
        if constraint.type in _FOLLOWING and constraint.enabled and constraint.influence > 0.5:
            for link in getattr(constraint, "targets", [constraint]):
                rig = link.target
                if rig and rig != owner.id_data and link.subtarget in getattr(rig.data, "bones", ()):
                    return constraint, rig, link.subtarget
    return None


def carrying_bone(item: Object) -> tuple[Object, str] | None:
    """Return the rig and the bone that move an object whole, through its parents or a constraint."""
    for each in (item, *ancestors(item)):
        if followed := followed_bone(each):
            return followed[1:]
        if each.parent and each.parent_type == "BONE":
            return each.parent, each.parent_bone
    return None


def skinning_rigs(item: Object) -> list[Object]:
    """Return the targets of an object's Armature modifiers, the one with most bones first."""
    rigs = [m.object for m in item.modifiers if m.type == "ARMATURE" and m.object]
    return sorted(rigs, key=lambda rig: -len(rig.data.bones))


def rig_of(mesh: Object) -> Object | None:
    """Return the armature that moves an object: by skinning, parenting, a constraint, or through a mesh."""
    pending = [mesh]
    for item in pending:
        if item.type == "ARMATURE":
            return item
        if rigs := skinning_rigs(item):
            return rigs[0]
        if followed := followed_bone(item):
            return followed[1]
        bound = [getattr(m, _BINDING[m.type]) for m in item.modifiers if m.type in _BINDING]
        pending.extend(other for other in (item.parent, *bound) if other and other not in pending)
    return None


def rest_matrix(item: Object, _within: tuple[Object, ...] = ()) -> Floats:
    """Return the object's (4, 4) world matrix with its rig at rest.

    `matrix_world` will not do: it follows the pose, and is stale for hidden and freshly linked objects.
    """
    matrix, parent, within = np.array(item.matrix_basis, np.float64), item.parent, (*_within, item)
    if parent:
        socket = Matrix.Identity(4)
        if item.parent_type == "BONE" and parent.type == "ARMATURE":
            bone = parent.data.bones.get(item.parent_bone)
            if bone and not bone.use_relative_parent:
                socket = bone.matrix_local @ Matrix.Translation((0, bone.length, 0))
        offset = np.array(socket @ item.matrix_parent_inverse, np.float64)
        matrix = rest_matrix(parent, within) @ offset @ matrix
    followed = followed_bone(item)
    if followed is None or item in _within:  # Constraints, unlike parents, can form a loop.
        return matrix
    constraint, rig, name = followed
    target = rest_matrix(rig, within) @ np.array(rig.data.bones[name].matrix_local)
    if constraint.type == "CHILD_OF":
        return target @ np.array(constraint.inverse_matrix) @ matrix
    if constraint.type == "COPY_LOCATION":
        matrix[:3, 3] = target[:3, 3] + constraint.use_offset * matrix[:3, 3]
    return target if constraint.type == "COPY_TRANSFORMS" else matrix


def rest_bounds(meshes: Iterable[Object]) -> Floats:
    """Return the (2, 3) bounding box of mesh objects at rest, without their modifiers."""
    local = [(bulk.read(mesh.data.vertices, "co", 3), rest_matrix(mesh)) for mesh in meshes]
    world = np.concatenate([transformed(co if len(co) else np.zeros((1, 3)), matrix) for co, matrix in local])
    return np.array([world.min(axis=0), world.max(axis=0)])
