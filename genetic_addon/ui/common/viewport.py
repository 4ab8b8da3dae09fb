"""Points the viewport at what was just spawned."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from bpy.types import Context
from mathutils import Euler, Vector

from ...blender.spawn import placement
from ...blender.spawn.character_objects import CharacterObject
from ...math3d.arrays import Floats

_SENSOR = 72.0
"""The width, in millimetres, that a viewport's focal length refers to."""


def present(context: Context, characters: Sequence[CharacterObject], *, tilt: float = 0.0) -> None:
    """Make the first character active and look at all from the front, or from `tilt` degrees above."""
    placement.select(characters[:1], whole=False)
    if characters:
        size = max(max(character.rig.dimensions[:]) for character in characters[:50]) or 1.0
        places = np.array([character.rig.location for character in characters])
        low = places.min(axis=0) - (size / 2, 0, size / 6)
        look_at(context, low, places.max(axis=0) + size * np.array([0.5, 0, 1.1]), tilt=tilt)


def look_at(context: Context, low: Floats, high: Floats, *, tilt: float = 0.0, turn: float = 0.0) -> None:
    """Frame a box in the part of the view that the sidebar leaves. `turn` is degrees to the box's right."""
    area = context.area
    if area is None or area.type != "VIEW_3D":
        return
    space = area.spaces.active
    view = space.region_3d
    if view.view_perspective == "CAMERA":
        return
    rotation = Euler((math.radians(90 - tilt), 0, math.radians(turn)))
    axes = np.array(rotation.to_matrix())
    width, tall, depth = (high - low) @ np.abs(axes)
    covered = {region.type: region.width for region in area.regions}
    sidebar, tools = covered.get("UI", 0), covered.get("TOOLS", 0)
    per_pixel = 1.08 * max(width / max(area.width - sidebar - tools, 100), tall / max(area.height - 110, 100))
    view.view_location = Vector((low + high) / 2 + axes @ ((sidebar - tools) / 2, 25, 0) * per_pixel)
    view.view_rotation = rotation.to_quaternion()
    view.view_distance = per_pixel * max(area.width, area.height) * space.lens / _SENSOR + depth / 2


def show_rigs(context: Context, names: Sequence[str]) -> None:
    """Look at these rigs' meshes from the side and above, as an animal is best seen."""
    context.view_layer.update()
    meshes = [item for name in names for item in context.scene.objects[name].children]
    corners = np.array([item.matrix_world @ Vector(corner) for item in meshes for corner in item.bound_box])
    look_at(context, corners.min(axis=0), corners.max(axis=0), tilt=15, turn=50)


def lacks_colours(context: Context) -> bool:
    """Whether this viewport shows every character in the template's colours."""
    shading = getattr(context.space_data, "shading", None)
    return bool(shading and shading.type == "SOLID" and shading.color_type == "MATERIAL")


def show_colours(context: Context) -> None:
    if lacks_colours(context):
        context.space_data.shading.color_type = "VERTEX"
