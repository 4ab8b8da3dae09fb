"""The sun, the sky, the cameras and how the file opens."""

import math

import bpy
from mathutils import Vector

from .placing import add

_CAMERAS = {"Overview": ((19, -65, 41), (0, -2.6, 0), 34.5), "Street": ((-1, -9, 2.4), (0.3, 6, 2), 22)}
"""Where each stands, what it looks at, and its lens."""


def _aim(item: bpy.types.Object, target: tuple[float, float, float]) -> None:
    item.rotation_euler = (Vector(target) - item.location).to_track_quat("-Z", "Y").to_euler()


def _sky() -> bpy.types.World:
    """Pale at the horizon and blue above, which cools the shadows."""
    world = bpy.data.worlds.new("Sky")
    world.color, world.use_nodes = (0.45, 0.62, 0.85), True
    nodes, links = world.node_tree.nodes, world.node_tree.links
    view, axes, blend = (nodes.new(f"ShaderNode{kind}") for kind in ("TexCoord", "SeparateXYZ", "ValToRGB"))
    for column, node in enumerate((view, axes, blend)):
        node.location = (220 * column - 760, 300)
    low, high = blend.color_ramp.elements
    low.color, high.color, high.position = (0.8, 0.78, 0.7, 1), (0.24, 0.42, 0.75, 1), 0.35
    links.new(view.outputs["Generated"], axes.inputs[0])
    links.new(axes.outputs["Z"], blend.inputs[0])
    links.new(blend.outputs[0], nodes["Background"].inputs["Color"])
    return world


def light(scene: bpy.types.Scene) -> None:
    sun = add("Sun", bpy.data.lights.new("Sun", "SUN"), "none", (-28, -24, 32))
    sun.data.energy, sun.data.color, sun.data.angle = 3.4, (1, 0.88, 0.7), math.radians(2)
    _aim(sun, (0, 0, 0))
    for name, (at, target, lens) in _CAMERAS.items():
        camera = add(name, bpy.data.cameras.new(name), "none", at)
        camera.data.lens, camera.data.clip_end = lens, 1000
        camera.data.clip_start = 0.1 * at[2]  # Any nearer, and the paving would flicker on the ground.
        _aim(camera, target)
    scene.camera, scene.world = bpy.data.objects["Overview"], _sky()
    scene.view_settings.view_transform = "Standard"
    solid = scene.display.shading
    solid.show_shadows = solid.show_cavity = True
    solid.studio_light, solid.shadow_intensity = "paint.sl", 0.35
    scene.display.light_direction = (-0.57, 0.65, 0.5)
    for screen in bpy.data.screens:
        for space in [space for area in screen.areas for space in area.spaces if space.type == "VIEW_3D"]:
            space.region_3d.view_perspective, space.clip_start = "CAMERA", 0.2
            space.overlay.show_relationship_lines = space.overlay.show_floor = False
