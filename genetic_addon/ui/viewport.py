"""Showing the artist what was just spawned."""

from __future__ import annotations

import math
from collections.abc import Sequence

import numpy as np
from bpy.types import Context
from mathutils import Euler, Vector

from ..blender import stage
from ..blender.cast import Actor

_SENSOR = 72.0
"""The width, in millimetres, that a viewport's focal length refers to."""


def present(context: Context, actors: Sequence[Actor], *, tilt: float = 0.0) -> None:
    """Make the first active and look at them all from the front, or from `tilt` degrees above it."""
    stage.select(actors[:1], whole=False)
    area = context.area
    if area is None or area.type != "VIEW_3D" or not actors:
        return
    space = area.spaces.active
    view = space.region_3d
    if view.view_perspective == "CAMERA":
        return
    size = max(max(actor.rig.dimensions[:]) for actor in actors[:50]) or 1.0
    places = np.array([actor.rig.location for actor in actors])
    low, high = (
        places.min(axis=0) - (size / 2, 0, size / 6),
        places.max(axis=0) + size * np.array([0.5, 0, 1.1]),
    )
    width, depth, height = high - low
    angle = math.radians(tilt)
    covered = {region.type: region.width for region in area.regions}
    sidebar, tools = covered.get("UI", 0), covered.get("TOOLS", 0)
    tall = height * math.cos(angle) + depth * math.sin(angle)
    per_pixel = 1.08 * max(width / max(area.width - sidebar - tools, 100), tall / max(area.height - 110, 100))
    middle = (low + high) / 2 + ((sidebar - tools) / 2 * per_pixel, 0, 25 * per_pixel)
    view.view_location = Vector(middle)
    view.view_rotation = Euler((math.pi / 2 - angle, 0, 0)).to_quaternion()
    view.view_distance = per_pixel * max(area.width, area.height) * space.lens / _SENSOR + depth / 2


def lacks_colours(context: Context) -> bool:
    """Whether this viewport shows every character in the template's colours."""
    shading = getattr(context.space_data, "shading", None)
    return bool(shading and shading.type == "SOLID" and shading.color_type == "MATERIAL")


def show_colours(context: Context) -> None:
    if lacks_colours(context):
        context.space_data.shading.color_type = "VERTEX"
