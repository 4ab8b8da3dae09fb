"""Key a cycle as an action of plain rotations, with the travel on the root."""

from collections.abc import Sequence

import bpy
import numpy as np
from mathutils import Vector

from samples.villagers.maths import Array
from samples.villagers.rig import Bone

from .posing import Cycle, Pose

_LINEAR = 1


def _key(action: bpy.types.Action, bone: str, channel: str, values: Array) -> None:
    """`values` is (frames, components), from frame 1."""
    for index, column in enumerate(np.round(values, 6).T + 0.0):
        keys = np.stack([np.arange(len(column)) + 1, column], axis=1)
        if bone == "Root" or np.ptp(column) == 0:
            keys = keys[[0, -1]]
        curve = action.fcurves.new(f'pose.bones["{bone}"].{channel}', index=index, action_group=bone)
        curve.keyframe_points.add(len(keys))
        # Linear keys have no use for handles, and ones that lie on their keys take no room in the file.
        for field in ("co", "handle_left", "handle_right"):
            curve.keyframe_points.foreach_set(field, keys.ravel())
        curve.keyframe_points.foreach_set("interpolation", [_LINEAR] * len(keys))


def add_action(armature: bpy.types.Object, bones: Sequence[Bone], cycle: Cycle) -> bpy.types.Action:
    action = bpy.data.actions.new(f"{armature.name}_{cycle.name}")
    action.use_fake_user = True
    period = (cycle.frames - 1) // cycle.repeats
    poses = [Pose(bones) for _ in range(period)]
    for frame, pose in enumerate(poses):
        cycle.animate(pose, frame / period)
    poses = [*poses * cycle.repeats, poses[0]]
    translations = {
        "Root": [Vector((0, -cycle.stride * frame / period, 0)) for frame in range(cycle.frames)],
        "Hips": [pose.shift for pose in poses],
    }
    for bone in armature.data.bones:
        rest = bone.matrix_local.to_quaternion()
        turns = np.array([rest.inverted() @ pose.world_rotations[bone.name] @ rest for pose in poses])
        _key(action, bone.name, "rotation_quaternion", turns * np.sign(turns[:, :1]))
        if bone.name in translations:
            _key(
                action,
                bone.name,
                "location",
                np.array([rest.inverted() @ v for v in translations[bone.name]]),
            )
    return action
