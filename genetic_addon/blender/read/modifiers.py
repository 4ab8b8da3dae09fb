"""Applies the modifiers that shape a mesh, on a copy, and carries its keys through them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Modifier, Object
from mathutils import Matrix

from ...body.mesh.parts import Key
from ...diagnostics import Diagnostic, report
from ...math3d.arrays import Floats
from ...wording import listing
from .. import bulk
from ..discovery.attachment import rest_matrix
from ..scratch import layer_with
from ..spawn.node_graph import Graph
from .shape_keys import basis_positions

_NOT_SHAPING = {
    "ARMATURE", "MASK", "CLOTH", "SOFT_BODY", "COLLISION", "PARTICLE_SYSTEM", "DYNAMIC_PAINT", "FLUID",
    "SURFACE_DEFORM", "MESH_DEFORM", "CORRECTIVE_SMOOTH", "HOOK", "MESH_CACHE", "MESH_SEQUENCE_CACHE",
    "WAVE", "BUILD", "EXPLODE",
}  # fmt: skip
"""These depend on the pose or the frame, or are handled as skin and masks."""
_TARGETS = {
    "ARMATURE": "object", "LATTICE": "object", "CURVE": "object", "HOOK": "object", "MESH_DEFORM": "object",
    "DATA_TRANSFER": "object", "BOOLEAN": "object", "SHRINKWRAP": "target", "SURFACE_DEFORM": "target",
    "NODES": "node_group",
}  # fmt: skip


def shaping_modifiers(item: Object) -> list[Modifier]:
    """Return the modifiers whose effect is part of the template."""
    shown = [modifier for modifier in item.modifiers if modifier.show_viewport]
    return [one for one in shown if one.type not in _NOT_SHAPING and not _lost_target(one)]


def _lost_target(modifier: Modifier) -> bool:
    if getattr(modifier, "operand_type", "") == "COLLECTION" or modifier.type not in _TARGETS:
        return False
    return getattr(modifier, _TARGETS[modifier.type]) is None


def report_lost_targets(item: Object) -> None:
    for modifier in filter(_lost_target, item.modifiers):
        reason = f"modifier '{modifier.name}' has no target and is ignored. Set or remove it."
        report([Diagnostic("warning", item.name, reason)])


def shaped_mesh(item: Object) -> bpy.types.Mesh:
    """Return a new mesh of what an object of any type shows at rest. Call it within `temporary_data`."""
    if item.type != "MESH":
        return _converted(item)
    return apply_modifiers(item, {})[0] if shaping_modifiers(item) else item.data.copy()


def _converted(item: Object) -> bpy.types.Mesh:
    """Return the faces of a curve, a text, a metaball or a collection instance, in its own space."""
    graph = Graph("Genetic conversion", "GeometryNodeTree")
    # Metaballs melt into those of the same name, so a copy would lose its family.
    source = item if item.type == "META" else _resting_copy(item)
    shown = graph.node("GeometryNodeObjectInfo", source).outputs["Geometry"]
    converter = bpy.data.objects.new("Genetic conversion", bpy.data.meshes.new("Genetic conversion"))
    converter.modifiers.new("Convert", "NODES").node_group = graph.finish(
        "Geometry", "NodeSocketGeometry", graph("GeometryNodeRealizeInstances", shown)
    )
    family = item.name.partition(".")[0]
    beside = item.users_scene[0].objects if item.type == "META" and item.users_scene else ()
    balls = [other for other in beside if other.type == "META" and other.name.partition(".")[0] == family]
    layer = layer_with([converter, *balls])
    layer.update()
    return _new_mesh(converter.evaluated_get(layer.depsgraph), layer)


def _new_mesh(evaluated: Object, layer: bpy.types.ViewLayer) -> bpy.types.Mesh:
    graph = layer.depsgraph
    return bpy.data.meshes.new_from_object(evaluated, preserve_all_data_layers=True, depsgraph=graph)


def _resting_copy(item: Object) -> Object:
    """Return a copy that stands where the object rests, and has only its shaping modifiers."""
    wanted = {modifier.name for modifier in shaping_modifiers(item)}
    copy = item.copy()
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.hide_viewport = None, False
    copy.matrix_basis = Matrix(rest_matrix(item).tolist())
    for modifier in [modifier for modifier in copy.modifiers if modifier.name not in wanted]:
        copy.modifiers.remove(modifier)
    return copy


def apply_modifiers(item: Object, keys: Mapping[str, Key]) -> tuple[bpy.types.Mesh, dict[str, Key]]:
    """Return a new mesh with the shaping modifiers applied, and its keys. Call it within `temporary_data`."""
    basis = basis_positions(item.data)
    copy = _resting_copy(item)
    copy.data = item.data.copy()
    # Clearing the keys instead would leave a data-block behind that makes the next save fail.
    keys_block = copy.data.shape_keys
    points = keys_block.reference_key.data if keys_block else copy.data.vertices
    copy.show_only_shape_key, copy.active_shape_key_index = True, 0
    layer = layer_with([copy])

    def evaluated(positions: Floats) -> Object:
        bulk.write(points, "co", positions)
        copy.data.update()
        layer.update()
        return copy.evaluated_get(layer.depsgraph)

    mesh = _new_mesh(evaluated(basis), layer)
    rest = bulk.read(mesh.vertices, "co", 3)
    if np.array_equal(rest, basis):
        return mesh, dict(keys)
    carried, lost = {}, []
    for name, key in keys.items():
        # A key that pulls a mirror's seam apart changes the vertex count; a small step of it may not.
        for step in (1.0, 0.01):
            shape = bulk.read(evaluated(basis + step * key.dense(len(basis))).data.vertices, "co", 3)
            if shape.shape == rest.shape:
                vertices, offsets = Key.sparse((shape - rest) / step)
                carried[name] = replace(key, vertices=vertices, offsets=offsets)
                break
        else:
            lost.append(name)
    if lost:
        reason = f"its modifiers give another vertex count with keys {listing(lost)}, which are left out."
        remedy = "Apply or turn off the modifier that merges or cuts."
        report([Diagnostic("warning", item.name, f"{reason} {remedy}")])
    return mesh, carried
