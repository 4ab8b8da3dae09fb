"""Applying the modifiers that shape a mesh, on a copy, and carrying its keys through them."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Modifier, Object
from mathutils import Matrix

from ...body.mesh.parts import Key
from ...diagnostics import Diagnostic
from ...math3d.arrays import Floats
from ...wording import listing
from .. import bulk
from ..discovery.characters import mesh_of, rest_matrix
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
    """The modifiers whose effect is part of the template."""
    return [
        m for m in item.modifiers if m.show_viewport and m.type not in _NOT_SHAPING and not _lost_target(m)
    ]


def _lost_target(modifier: Modifier) -> bool:
    if getattr(modifier, "operand_type", "") == "COLLECTION" or modifier.type not in _TARGETS:
        return False
    return getattr(modifier, _TARGETS[modifier.type]) is None


def modifier_notes(item: Object) -> list[Diagnostic]:
    return [
        Diagnostic(
            "warning",
            item.name,
            f"modifier '{modifier.name}' has no target and is ignored. Set or remove it.",
        )
        for modifier in item.modifiers
        if _lost_target(modifier)
    ]


def shaped_mesh(item: Object) -> bpy.types.Mesh:
    """A new mesh of what an object of any type shows at rest. Call within `temporary_data`."""
    if item.type != "MESH":
        return _converted(item)
    return apply_modifiers(item, {}, [])[0] if shaping_modifiers(item) else mesh_of(item).copy()


def _converted(item: Object) -> bpy.types.Mesh:
    """The faces of a curve, a text, a metaball or a collection instance, in its own space."""
    graph = Graph("Genetic conversion", "GeometryNodeTree")
    # Metaballs melt into those of the same name, so a copy would lose its family.
    source = item if item.type == "META" else _resting_copy(item)
    shown = graph.node("GeometryNodeObjectInfo", source).outputs["Geometry"]
    holder = bpy.data.objects.new("Genetic conversion", bpy.data.meshes.new("Genetic conversion"))
    holder.modifiers.new("Convert", "NODES").node_group = graph.finish(
        "Geometry", "NodeSocketGeometry", graph("GeometryNodeRealizeInstances", shown)
    )
    family = item.name.partition(".")[0]
    balls = (
        [o for o in item.users_scene[0].objects if o.type == "META"]
        if source == item and item.users_scene
        else []
    )
    layer = layer_with([holder, *(ball for ball in balls if ball.name.partition(".")[0] == family)])
    layer.update()
    return bpy.data.meshes.new_from_object(
        holder.evaluated_get(layer.depsgraph), preserve_all_data_layers=True, depsgraph=layer.depsgraph
    )


def _resting_copy(item: Object) -> Object:
    """A copy that stands where the object rests, and has only its shaping modifiers."""
    wanted = {modifier.name for modifier in shaping_modifiers(item)}
    copy = item.copy()
    copy.animation_data_clear()
    copy.constraints.clear()
    copy.parent, copy.hide_viewport = None, False
    copy.matrix_basis = Matrix(rest_matrix(item).tolist())
    for modifier in [modifier for modifier in copy.modifiers if modifier.name not in wanted]:
        copy.modifiers.remove(modifier)
    return copy


def apply_modifiers(
    item: Object, keys: Mapping[str, Key], notes: list[Diagnostic]
) -> tuple[bpy.types.Mesh, dict[str, Key]]:
    """A new mesh with the shaping modifiers applied, and the keys on it. Call within `temporary_data`."""
    basis = basis_positions(mesh_of(item))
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

    mesh = bpy.data.meshes.new_from_object(
        evaluated(basis), preserve_all_data_layers=True, depsgraph=layer.depsgraph
    )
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
        notes.append(
            Diagnostic("warning", item.name, f"{reason} Apply or turn off the modifier that merges or cuts.")
        )
    return mesh, carried
