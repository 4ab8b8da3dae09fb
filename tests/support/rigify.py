"""A rig from Blender's own Rigify."""

import bpy

from genetic_addon.blender.scratch import quiet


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
