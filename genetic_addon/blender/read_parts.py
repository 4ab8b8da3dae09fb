"""Reading one mesh object into a part."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import bpy
import numpy as np
from bpy.types import Object

from ..arrays import Floats, Ints
from ..body.parts import INFLUENCES, Mask, Part
from ..body.words import words
from ..notes import Note
from . import bulk
from .figures import Figure, ancestors, mesh_of, rest_matrix
from .modifiers import apply_modifiers, modifier_notes, shaping_modifiers
from .read_keys import basis_positions, read_keys
from .scratch import temporary_data
from .vertex_colours import read_colours

NO_MATERIAL = "Default"


def read_part(
    figure: Figure, item: Object, bones: Mapping[str, int], deforming: Collection[str], notes: list[Note]
) -> Part:
    """The mesh in the world's space. Vertices with no weight keep a row of zeros, for the caller to fill."""
    if item.mode == "EDIT":
        item.update_from_editmode()
    notes.extend(modifier_notes(item))
    mesh = mesh_of(item)
    if mesh.shape_keys and not mesh.shape_keys.use_relative:
        notes.append(
            Note("left out", item.name, "its shape keys are absolute; only relative keys can be mixed.")
        )
    groups = _Groups(item, mesh)
    keys = read_keys(item, groups)
    with temporary_data():
        if shaping_modifiers(item):
            mesh, keys = apply_modifiers(item, keys, notes)
            groups = _Groups(item, mesh)
        elif mesh.is_editmode:  # Its UVs and colours can be read only from a copy.
            mesh = mesh.copy()
        joints, weights, rigid = _skin(item, groups, bones, deforming, notes)
        mesh.calc_loop_triangles()
        slots = tuple(
            figure.name_of(slot.material) if slot.material else NO_MATERIAL for slot in item.material_slots
        )
        materials = slots or (NO_MATERIAL,)
        face_sizes = bulk.read(mesh.polygons, "loop_total", dtype=np.int32)
        face_slots = bulk.read(mesh.polygons, "material_index", dtype=np.int32).clip(0, len(materials) - 1)
        part = Part(
            name=figure.name_of(item),
            positions=basis_positions(mesh),
            corners=bulk.read(mesh.loops, "vertex_index", dtype=np.int32),
            face_sizes=face_sizes,
            triangles=bulk.read(mesh.loop_triangles, "loops", 3, np.int32),
            face_materials=face_slots,
            materials=materials,
            smooth=bulk.read(mesh.polygons, "use_smooth", dtype=bool),
            normals=bulk.read(mesh.corner_normals, "vector", 3),
            joints=joints,
            weights=weights,
            uvs={
                layer.name: bulk.read(layer.uv, "vector", 2)
                for layer in sorted(mesh.uv_layers, key=lambda layer: not layer.active_render)
            },
            colours=read_colours(
                mesh, [slot.material for slot in item.material_slots], face_slots.repeat(face_sizes)
            ),
            keys=keys,
            masks=_masks(item, groups),
            rigid=rigid,
            regions={
                "_".join(words(name)[1:]): groups[name]
                for name in groups
                if words(name)[:1] == ("feature",) != words(name)
            },
            hints=_hints(item),
            sex=str(item.get("genetic_sex", "")).lower(),
        )
    return part.transformed(rest_matrix(item))


class _Groups(Mapping[str, Floats]):
    """Each vertex group's weights, (vertices,), made dense on demand: a mesh may have hundreds."""

    def __init__(self, item: Object, mesh: bpy.types.Mesh) -> None:
        self.names = {group.name: group.index for group in item.vertex_groups}
        self.count = len(mesh.vertices)
        entries = (
            [(v.index, g.group, g.weight) for v in mesh.vertices for g in v.groups] if self.names else []
        )
        table = np.array(entries, np.float64).reshape(-1, 3)
        self.vertices, self.groups, self.weights = (
            table[:, 0].astype(int),
            table[:, 1].astype(int),
            table[:, 2],
        )

    def __getitem__(self, name: str) -> Floats:
        chosen = self.groups == self.names[name]
        dense = np.zeros(self.count, np.float32)
        dense[self.vertices[chosen]] = self.weights[chosen]
        return dense

    def __iter__(self) -> Iterator[str]:
        return iter(self.names)

    def __len__(self) -> int:
        return len(self.names)


def _skin(
    item: Object, groups: _Groups, bones: Mapping[str, int], deforming: Collection[str], notes: list[Note]
) -> tuple[Ints, Floats, bool]:
    joints = np.zeros((groups.count, INFLUENCES), np.int32)
    weights = np.zeros((groups.count, INFLUENCES), np.float32)
    joint_of = np.full(max(len(groups), int(groups.groups.max(initial=0)) + 1), -1)
    for name, index in groups.names.items():
        if name in deforming:
            joint_of[index] = bones[name]
    kept = (joint_of[groups.groups] >= 0) & (groups.weights > 0)
    holder = next((o.parent_bone for o in (item, *ancestors(item)) if o.parent_type == "BONE"), "")
    skinned = kept.any() and any(modifier.type == "ARMATURE" for modifier in item.modifiers)
    if holder in bones and not skinned:
        joints[:, 0], weights[:, 0] = bones[holder], 1
        return joints, weights, True

    order = np.lexsort((-groups.weights[kept], groups.vertices[kept]))
    vertices = groups.vertices[kept][order]
    rank = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
    top = rank < INFLUENCES
    joints[vertices[top], rank[top]] = joint_of[groups.groups[kept][order]][top]
    weights[vertices[top], rank[top]] = groups.weights[kept][order][top]
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    if not top.all():
        reason = f"some vertices have more than {INFLUENCES} bone weights; the heaviest are exported."
        notes.append(Note("note", item.name, reason))
    return joints, weights, False


def _masks(item: Object, groups: _Groups) -> dict[str, Mask]:
    return {
        modifier.name: Mask(
            hidden=(groups[modifier.vertex_group] > modifier.threshold) == modifier.invert_vertex_group,
            enabled=modifier.show_viewport,
            group=modifier.vertex_group,
        )
        for modifier in item.modifiers
        if modifier.type == "MASK"
        and modifier.mode == "VERTEX_GROUP"
        and modifier.vertex_group in groups.names
    }


def _hints(item: Object) -> tuple[str, ...]:
    types = [
        str(value) for name, value in item.items() if name.lower().replace("_", "").endswith("objecttype")
    ]
    return tuple(dict.fromkeys([*types, *(collection.name for collection in item.users_collection)]))
