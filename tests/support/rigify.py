"""A rig from Blender's own Rigify."""

import bpy
import numpy as np

from genetic_addon.blender.scratch import quiet
from support.toy import flat


def generated_rig():
    """The basic human, in the open scene."""
    with quiet():
        bpy.ops.preferences.addon_enable(module="rigify")
        try:
            bpy.ops.object.armature_basic_human_metarig_add()
            bpy.ops.pose.rigify_generate()
        finally:
            bpy.ops.preferences.addon_disable(module="rigify")
    return bpy.context.object


def rigified_body():
    """A mesh with a piece on each deforming bone of that rig. Gives those bones' names."""
    rig = generated_rig()
    bones = [bone for bone in rig.data.bones if bone.use_deform]
    corners = np.array([(1, 1, 1), (1, -1, -1), (-1, 1, -1), (-1, -1, 1)]) * 0.03
    mesh = bpy.data.meshes.new("Body")
    faces = np.array([(0, 1, 2), (0, 3, 1), (0, 2, 3), (1, 3, 2)])
    mesh.from_pydata(
        np.concatenate([np.array(bone.tail_local) + corners for bone in bones]).tolist(),
        [],
        np.concatenate([faces + 4 * number for number in range(len(bones))]).tolist(),
    )
    mesh.materials.append(flat("Skin", (0.6, 0.4, 0.3)))
    body = bpy.data.objects.new("Body", mesh)
    bpy.context.scene.collection.objects.link(body)
    for number, bone in enumerate(bones):
        body.vertex_groups.new(name=bone.name).add(range(4 * number, 4 * number + 4), 1, "REPLACE")
    body.modifiers.new("Armature", "ARMATURE").object = rig
    return [bone.name for bone in bones]
