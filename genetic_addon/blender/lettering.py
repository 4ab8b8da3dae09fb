"""Turns text into triangles, in Blender's own font."""

from __future__ import annotations

from collections.abc import Sequence

import bpy

from ..math3d.arrays import Floats
from . import bulk
from .scratch import temporary_data


def lettering(texts: Sequence[str]) -> list[Floats]:
    """Return the (triangles, 3, 2) of each text at a size of 1, starting at the origin."""
    found = []
    with temporary_data():
        for text in texts:
            curve = bpy.data.curves.new("Label", "FONT")
            curve.body, curve.resolution_u = text, 3
            mesh = bpy.data.objects.new(curve.name, curve).to_mesh()
            mesh.calc_loop_triangles()
            corners = bulk.read(mesh.loop_triangles, "vertices", 3, "int32")
            found.append(bulk.read(mesh.vertices, "co", 3)[corners, :2])
    return found
