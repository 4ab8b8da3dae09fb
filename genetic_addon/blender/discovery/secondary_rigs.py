"""Handles hair, clothes and props that have an armature of their own, beside the character's."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np
from bpy.types import Bone, Object

from ...body.wardrobe.roles import material_role
from ...math3d.arrays import transformed
from ...math3d.boxes import gap, lies_within, longest_side
from .attachment import carrying_bone, followed_bone, rest_bounds, rest_matrix, rig_of

_SMALLER = 0.7
"""An armature whose meshes span less than this share of the character is no second character."""
_SAME_PLACE = 0.05
"""Namesakes in two rigs are one bone if their heads lie within this share of the character's size."""


def main_rigs(meshes: Mapping[Object, Sequence[Object]]) -> dict[Object, Object]:
    """Map each armature, given with its meshes, to the armature of the character that it is part of."""
    if len(meshes) == 1:
        return {rig: rig for rig in meshes}
    boxes = {rig: rest_bounds(own) for rig, own in meshes.items()}

    def is_part(rig: Object, host: Object, *, linked: bool) -> bool:
        own, theirs = longest_side(boxes[rig]), longest_side(boxes[host])
        worn = all(material_role(mesh.name) for mesh in meshes[rig])
        if not linked:
            return worn and own < _SMALLER * theirs and lies_within(boxes[rig], boxes[host])
        related = len(meshes[rig][0].data.vertices) == len(meshes[host][0].data.vertices)
        # A game rig may follow a control rig that carries only a prop.
        limit = 2.0 if worn or carrying_bone(rig) else _SMALLER
        return own < limit * theirs and gap(boxes[rig], boxes[host]) < theirs / 4 and (worn or not related)

    main = {rig: rig for rig in meshes}
    for rig in meshes:
        leader = _leader(rig)
        hosts = [leader] if leader in meshes else [other for other in meshes if other != rig]
        host = next((main[one] for one in hosts if one and is_part(rig, one, linked=one == leader)), rig)
        main = {each: host if top == rig else top for each, top in main.items()}
    return main


def _leader(rig: Object) -> Object | None:
    """Return the armature that this one hangs from, or that its bones follow."""
    if carried := carrying_bone(rig):
        return carried[0]
    followed = (found[1] for bone in (rig.pose.bones if rig.pose else ()) if (found := followed_bone(bone)))
    return (rig_of(rig.parent) if rig.parent else None) or next(followed, None)


def stand_in_bones(rig: Object, main: Object) -> dict[str, str]:
    """Map each bone of a secondary armature to the bone of the main one that it moves with."""
    names = main.data.bones.keys()
    heads = transformed(np.array([bone.head_local for bone in main.data.bones]), rest_matrix(main))
    tails = transformed(np.array([bone.tail_local for bone in main.data.bones]), rest_matrix(main))
    near, world = _SAME_PLACE * np.ptp([*heads, *tails], axis=0).max(), rest_matrix(rig)
    carried = carrying_bone(rig)

    def stand_in(bone: Bone) -> str:
        followed = followed_bone(rig.pose.bones[bone.name]) if rig.pose else None
        if followed and followed[1] == main:
            return followed[2]
        head = transformed(np.array([bone.head_local]), world)
        if bone.name in names and np.linalg.norm(heads[names.index(bone.name)] - head) < near:
            return bone.name
        if bone.parent:
            return stand_in(bone.parent)
        if carried and carried[0] == main and carried[1] in names:
            return carried[1]
        return names[int(np.linalg.norm((heads + tails) / 2 - head, axis=1).argmin())]

    return {bone.name: stand_in(bone) for bone in rig.data.bones}
