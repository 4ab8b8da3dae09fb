"""A person who shares nothing with the toy: other mesh, bone names, rest pose, unit, facing and spine."""

import bpy
import numpy as np

from support.toy import Toy, add_key, bump, flat, tubes

_CENTRE = {
    "origin": (None, (0, 0, 0), (0, 0.2, 0), 0),
    "pelvis": ("origin", (0, 0, 1.02), (0, 0, 1.14), 0.15),
    "spine_01": ("pelvis", (0, 0, 1.14), (0, 0, 1.3), 0.15),
    "spine_02": ("spine_01", (0, 0, 1.3), (0, 0, 1.52), 0.17),
    "neck_01": ("spine_02", (0, 0, 1.52), (0, 0, 1.6), 0.06),
    "skull": ("neck_01", (0, 0, 1.6), (0, 0, 1.84), 0.1),
    "skirt": ("pelvis", (0, 0.15, 1.0), (0, 0.2, 0.8), 0.03),
}
_LEFT = {
    "upperarm": ("spine_02", (0.2, 0, 1.48), (0.36, 0.01, 1.24), 0.05),
    "lowerarm": ("upperarm", (0.36, 0.01, 1.24), (0.5, -0.04, 1.01), 0.04),
    "lowerarm_twist": ("lowerarm", (0.43, -0.015, 1.125), (0.47, -0.03, 1.06), 0.045),
    "hand": ("lowerarm", (0.5, -0.04, 1.01), (0.57, -0.06, 0.89), 0.03),
    "thigh": ("pelvis", (0.1, 0, 1.02), (0.11, -0.02, 0.56), 0.08),
    "calf": ("thigh", (0.11, -0.02, 0.56), (0.11, 0, 0.08), 0.055),
    "foot": ("calf", (0.11, 0, 0.08), (0.11, -0.19, 0.04), 0.04),
}
BONES = _CENTRE | {
    f"{name}_{side}": (
        f"{parent}_{side}" if parent in _LEFT else parent,
        (sign * head[0], *head[1:]),
        (sign * tail[0], *tail[1:]),
        radius,
    )
    for side, sign in (("l", 1), ("r", -1))
    for name, (parent, head, tail, radius) in _LEFT.items()
}


def make_stranger(name="Stranger", *, sex="male", scale=1.0):
    """In the open scene, 1.84 m tall times `scale`, long-legged, in an A-pose, to one side and facing +X."""
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(rig)
    bpy.context.view_layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    for bone, (parent, head, tail, _) in BONES.items():
        made = rig.data.edit_bones.new(bone)
        made.head, made.tail, made.parent = head, tail, rig.data.edit_bones.get(parent or "")
    bpy.ops.object.mode_set(mode="OBJECT")
    body = tubes(
        "Body", rig, list(BONES)[1:], flat("Skin", (0.6, 0.35, 0.22)), sides=7, rings=4, layout=BONES
    )
    if "origin" in body.vertex_groups:  # The ring that `tubes` shares with the pelvis's parent.
        ring = [v.index for v in body.data.vertices if len(v.groups) > 1 and v.index < 7]
        body.vertex_groups["origin"].remove(ring)
    add_key(body, "Joy", bump((0, -0.1, 1.68), 0.08, (0, 0, 0.01)))
    rig["sex"] = sex
    rig.location.x, rig.rotation_euler.z, rig.scale = 3 * scale, np.pi / 2, (scale,) * 3
    return Toy(rig, body, {})
