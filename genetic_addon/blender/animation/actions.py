"""Writing a clip as an ordinary action, a whole curve at a time."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object, PoseBone

from ...diagnostics import GeneticError
from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY, axis_angle, euler_curves, inverse, quaternion_curves, rotate
from ...math3d.vectors import extent
from ...motion.clip import Clip
from .. import bulk
from ..discovery.attachment import rest_matrix

_LINEAR = 1
"""The number of a keyframe's 'LINEAR' interpolation."""


def write_action(clip: Clip, rig: Object, rate: float, start: float = 1.0) -> Action:
    """A new, unassigned action for a rig with the clip's bones, in a scene of `rate` frames a second.

    Each bone is keyed in the rotation mode that it has.
    """
    bones = [bone for bone in rig.pose.bones if bone.name in clip.skeleton.index]
    if not bones:
        raise GeneticError(
            f"'{rig.name}' has none of the bones of '{clip.name}'. Retarget the clip to it first."
        )
    frames = start + clip.times * rate
    action: Any = bpy.data.actions.new(clip.name)
    curves, linear = new_curves(action, rig), np.full(len(frames), _LINEAR, np.int32)
    for bone, rotations, locations in bone_bases(clip, rig, bones):
        group = curves.groups.new(bone.name)
        for channel, values in (("location", locations), rotation_channel(bone.rotation_mode, rotations)):
            columns, path = np.ascontiguousarray(values.T), bone.path_from_id(channel)
            count = 1 if np.ptp(columns, axis=1).max() < 1e-7 else len(frames)
            keys = np.empty((len(columns), count, 2), np.float32)
            keys[..., 0], keys[..., 1] = frames[:count], columns[:, :count]
            for index, own in enumerate(keys):
                curve = curves.fcurves.new(path, index=index)
                curve.group, points = group, curve.keyframe_points
                points.add(count)
                bulk.write(points, "co", own)
                bulk.write(points, "interpolation", linear[:count], np.int32)
                curve.update()
    action.use_frame_range, action.use_cyclic = True, clip.loops
    action.frame_start, action.frame_end = frames[0], frames[-1]
    return action


def play_action(rig: Object, action: Any) -> None:
    """Makes it the rig's action. From Blender 4.4 nothing plays until a slot is chosen too."""
    playing: Any = rig.animation_data_create()
    playing.action = action
    if getattr(action, "slots", None) and playing.action_slot is None:
        playing.action_slot = action.slots[0]


def new_curves(action: Any, rig: Object) -> Any:
    """Returns what holds a new action's curves and groups: a channel bag or, before 4.4, the action."""
    if bpy.app.version < (4, 4):
        action.id_root = "OBJECT"
        return action
    strip = action.layers.new("Layer").strips.new(type="KEYFRAME")
    return strip.channelbags.new(action.slots.new("OBJECT", rig.name))


def bone_bases(clip: Clip, rig: Object, bones: list[PoseBone]) -> Iterator[tuple[PoseBone, Floats, Floats]]:
    """Each bone's rotations and locations, under its parent in this rig, which may not be the clip's."""
    skeleton = clip.skeleton
    world = rest_matrix(rig)[:3, :3]
    joints = [skeleton.index[bone.name] for bone in bones]
    heads = np.array([bone.bone.head_local for bone in bones])
    scale = extent(skeleton.heads[joints]) / extent(heads @ world.T) if len(bones) > 1 else 1.0
    scale *= np.cbrt(abs(np.linalg.det(world)))
    handed = np.diag([np.sign(np.linalg.det(world)), 1, 1])
    for bone, joint in zip(bones, joints, strict=True):
        above = (skeleton.index[one.name] for one in bone.parent_recursive if one.name in skeleton.index)
        turn, step = clip.world_rotations[:, joint], clip.positions[:, joint] - skeleton.heads[joint]
        if (parent := next(above, None)) is not None:
            back = inverse(clip.world_rotations[:, parent])
            turn = back @ turn
            step = rotate(back, clip.positions[:, joint] - clip.positions[:, parent])
            step -= skeleton.heads[joint] - skeleton.heads[parent]
        axes = skeleton.rotations[joint] @ handed
        along = axes if bone.bone.use_local_location else _parent_axes(bone, axes)
        yield bone, axes.T @ turn @ axes, step @ along / scale


def _parent_axes(bone: PoseBone, axes: Floats) -> Floats:
    """Without Local Location, a bone moves along its parent's axes."""
    within = np.array(bone.bone.matrix_local)[:3, :3]
    return axes @ within.T @ (np.array(bone.parent.bone.matrix_local)[:3, :3] if bone.parent else IDENTITY)


def rotation_channel(mode: str, rotations: Floats) -> tuple[str, Floats]:
    if mode == "QUATERNION":
        return "rotation_quaternion", quaternion_curves(rotations)
    if mode == "AXIS_ANGLE":
        axes, angles = axis_angle(quaternion_curves(rotations))
        return "rotation_axis_angle", np.column_stack([angles, axes])
    return "rotation_euler", euler_curves(rotations, mode)
