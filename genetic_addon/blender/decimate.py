"""Runs Blender's Decimate modifier, for the layers that cannot import Blender."""

from __future__ import annotations

import bpy
import numpy as np

from ..math3d.arrays import Floats, Ints
from . import bulk
from .scratch import scratch_scene


def decimate(
    positions: Floats, triangles: Ints, mobility: Floats, share: float, edge_penalty: float
) -> tuple[Floats, Ints, Ints]:
    """Implement `body.mesh.lods.Decimate`."""
    with scratch_scene() as scene:
        mesh = bulk.new_mesh("Detail", positions, triangles.ravel(), np.full(len(triangles), 3))
        numbers = mesh.attributes.new("number", "INT", "FACE")
        bulk.write(numbers.data, "value", np.arange(len(triangles)), np.int32)
        item = bpy.data.objects.new("Detail", mesh)
        scene.collection.objects.link(item)
        group = item.vertex_groups.new(name="mobility")
        for weight in np.unique(mobility).tolist():
            group.add(np.flatnonzero(mobility == weight).tolist(), weight, "REPLACE")
        modifier = item.modifiers.new("Decimate", "DECIMATE")
        modifier.ratio, modifier.use_collapse_triangulate = share, True
        modifier.vertex_group, modifier.vertex_group_factor = group.name, edge_penalty
        layer = scene.view_layers[0]
        layer.update()
        result = item.evaluated_get(layer.depsgraph).data
        return (
            bulk.read(result.vertices, "co", 3),
            bulk.read(result.loops, "vertex_index", dtype=np.int32).reshape(-1, 3),
            bulk.read(result.attributes["number"].data, "value", dtype=np.int32),
        )
