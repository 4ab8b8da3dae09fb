"""Copies the template's own rig, with all its controls, and adapts it to another body."""

from __future__ import annotations

import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...body.mesh.surface import squared_distances
from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...math3d.arrays import Floats, transformed
from ...math3d.vectors import norms, units
from ..discovery.attachment import rest_matrix
from ..write.armatures import editing

_SAME_PLACE = 1e-4
"""Points count as one within this share of the character's size."""
_SAME_DIRECTION = np.cos(np.radians(0.5))
_AIMING = ("DAMPED_TRACK", "TRACK_TO")


def has_controls(rig: Object) -> bool:
    return any(bone.constraints for bone in rig.pose.bones)


def adapted_rig(source: Object, template: Template, skeleton: Skeleton) -> tuple[Object, Floats]:
    """Return the new rig, in no collection, and the (4, 4) matrix from its space to the character's."""
    to_character = np.linalg.inv(template.to_world) @ rest_matrix(source)
    rig = source.copy()
    rig.data = source.data.copy()
    rig.hide_viewport = rig.hide_render = False
    rig.constraints.clear()
    for block in (rig, rig.data):
        if block.animation_data:
            block.animation_data.action = None
            for track in list(block.animation_data.nla_tracks):
                block.animation_data.nla_tracks.remove(track)
            for curve in block.animation_data.drivers:
                for target in [target for variable in curve.driver.variables for target in variable.targets]:
                    if target.id in (source, source.data):
                        target.id = rig if target.id == source else rig.data

    before = {bone.name: bone.length for bone in source.data.bones}
    with editing([rig.data]):
        rig.data.use_mirror_x = False
        bones = list(rig.data.edit_bones)
        ends = np.array([(bone.head, bone.tail) for bone in bones])
        moved = _adapted_ends(transformed(ends, to_character), template, skeleton)
        moved = transformed(moved, np.linalg.inv(to_character))
        _keep_aims(source, [bone.name for bone in bones], ends, moved)
        rolls = [bone.z_axis.copy() for bone in bones]
        for bone, (head, tail) in zip(bones, moved, strict=True):
            bone.head, bone.tail = Vector(head), Vector(tail)
        for bone, roll in zip(bones, rolls, strict=True):
            bone.align_roll(roll)
        rig.data.use_mirror_x = source.data.use_mirror_x
    for bone in rig.pose.bones:
        bone.matrix_basis.identity()
        for constraint in bone.constraints:
            if constraint.type == "STRETCH_TO":
                constraint.rest_length *= rig.data.bones[bone.name].length / before[bone.name]
            elif constraint.type == "LIMIT_DISTANCE" and constraint.target == rig:
                old, new = (_apart(one, bone.name, constraint.subtarget) for one in (source, rig))
                constraint.distance *= new / old if old else 1.0
    return rig, to_character


def _apart(rig: Object, first: str, second: str) -> float:
    bones = rig.data.bones
    return (bones[first].head_local - bones[second].head_local).length if second in bones else 0.0


def _keep_aims(source: Object, names: list[str], ends: Floats, moved: Floats) -> None:
    """Put a control that floats straight ahead of a bone, as an eye's does, ahead of it in `moved` too."""
    rows = {name: row for row, name in enumerate(names)}
    for bone in source.pose.bones:
        for constraint in bone.constraints:
            if constraint.type in _AIMING and constraint.target == source and constraint.subtarget in rows:
                own, aim = rows[bone.name], rows[constraint.subtarget]
                direction, sight = ends[own, 1] - ends[own, 0], ends[aim, 0] - ends[own, 0]
                free = norms(ends[:, 1] - ends[aim, 0]).min() > 0.01 * norms(sight)
                if free and units(direction) @ units(sight) > _SAME_DIRECTION:
                    head, tail = moved[own]
                    moved[aim] += head + units(tail - head) * norms(moved[aim, 0] - head) - moved[aim, 0]


def _adapted_ends(ends: Floats, template: Template, skeleton: Skeleton) -> Floats:
    """Return where the (bones, 2, 3) heads and tails lie on the new body.

    A bone whose tail meets no other keeps its direction, or turns with a bone that it lies along. Bones
    that copy each other's rotation would otherwise rest at an angle, and bend the body as it stands.
    """
    moved = _warped(ends.reshape(-1, 3), template, skeleton).reshape(ends.shape)
    heads, tails, near = ends[:, 0], ends[:, 1], (_SAME_PLACE * template.size) ** 2
    meets = squared_distances(tails, np.concatenate([heads, template.skeleton.tails[1:]])).min(axis=1) < near
    directions, spans = units(tails - heads), moved[:, 1] - moved[:, 0]
    along = meets & (squared_distances(heads, heads) < near) & (directions @ directions.T > _SAME_DIRECTION)
    directions = np.where(along.any(axis=1)[:, None], units(spans)[along.argmax(axis=1)], directions)
    moved[~meets, 1] = (moved[:, 0] + directions * norms(spans)[:, None])[~meets]
    return moved


def _warped(points: Floats, template: Template, skeleton: Skeleton) -> Floats:
    """Move (n, 3) points by one smooth warp of space that takes each joint exactly to its new place.

    Bones that met still meet, which the mechanism of a rig such as Rigify's relies on.
    """
    rest = template.skeleton
    tips = [joint for joint, children in enumerate(rest.children) if joint and not children]
    old, new = (np.concatenate([one.heads, one.tails[tips]]) / template.size for one in (rest, skeleton))
    apart = np.linalg.norm(old[:, None] - old, axis=2)
    distinct = ~np.tril(apart < _SAME_PLACE, -1).any(axis=1)
    old, translations = old[distinct], (new - old)[distinct]

    def terms(at: Floats) -> Floats:
        return np.hstack([np.linalg.norm(at[:, None] - old, axis=2), np.ones((len(at), 1))])

    system = np.vstack([terms(old), np.append(np.ones(len(old)), 0)])
    weights = np.linalg.lstsq(system, np.vstack([translations, np.zeros(3)]), rcond=None)[0]
    return points + terms(points / template.size) @ weights * template.size
