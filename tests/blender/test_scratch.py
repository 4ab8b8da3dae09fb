"""Scratch scenes leave nothing behind."""

import bpy

from genetic_addon.blender.scratch import scratch_scene


def test_the_context_does_not_go_on_pointing_at_a_scratch_scene(scene):
    with scratch_scene() as scratch:
        assert bpy.context.tool_settings == scratch.tool_settings  # As importers do.
    assert bpy.context.scene == scene
    assert bpy.context.window.id_data in (scene, bpy.context.window_manager)
