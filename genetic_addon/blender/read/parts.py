"""Reads one mesh object into a part."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from itertools import chain

import bpy
import numpy as np
from bpy.types import Object

from ...body.mesh.parts import INFLUENCES, Key, Mask, Part
from ...body.mesh.surface import area_normals
from ...body.words import words
from ...diagnostics import Diagnostic, report
from ...math3d.arrays import Floats, Ints
from ...wording import listing
from .. import bulk
from ..discovery.attachment import carrying_bone, rest_matrix, rig_of, skinning_rigs
from ..discovery.characters import SourceCharacter
from ..discovery.secondary_rigs import stand_in_bones
from ..scratch import temporary_data
from .modifiers import apply_modifiers, report_lost_targets, shaped_mesh, shaping_modifiers
from .shape_keys import basis_positions, read_keys
from .vertex_colours import read_colours

NO_MATERIAL = "Default"
_HIDDEN_AREA = 0.2
"""A key that leaves less than this share of the faces that it moves is meant to hide them."""


def read_part(
    character: SourceCharacter, item: Object, bones: Mapping[str, int], deforming: Collection[str]
) -> Part:
    """Read a mesh in world space. Vertices with no weight keep a row of zeros, for the caller to fill."""
    if item.mode == "EDIT":
        item.update_from_editmode()
    report_lost_targets(item)
    with temporary_data():
        mesh, groups, keys = _shaped(item)
        joints, weights, rigid = _skin(item, groups, *_bones_for(character, item, bones, deforming))
        mesh.calc_loop_triangles()
        slots = _slots(character, item, mesh)
        materials = tuple(character.name_of(one) if one else NO_MATERIAL for one in slots) or (NO_MATERIAL,)
        face_sizes = bulk.read(mesh.polygons, "loop_total", dtype=np.int32)
        face_slots = bulk.read(mesh.polygons, "material_index", dtype=np.int32).clip(0, len(materials) - 1)
        part = Part(
            name=character.name_of(item),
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
            colours=read_colours(mesh, slots, face_slots.repeat(face_sizes)),
            keys=keys,
            masks=_masks(item, groups),
            rigid=rigid,
            regions=_prefixed(groups, "feature"),
            colour_groups=_prefixed(groups, "colour") | _prefixed(groups, "color"),
            hints=_hints(item),
            sex=str(item.get("genetic_sex", "")).lower(),
        )
    return _with_switches(part).transformed(rest_matrix(item))


def _prefixed(groups: _Groups, prefix: str) -> dict[str, Floats]:
    """Return the groups whose names begin with a word, by the rest of their names."""
    named = {name: words(name) for name in groups}
    return {"_".join(own[1:]): groups[name] for name, own in named.items() if own[:1] == (prefix,) != own}


def _shaped(item: Object) -> tuple[bpy.types.Mesh, _Groups, dict[str, Key]]:
    """Return the mesh with shaping modifiers applied, its groups and its keys. It needs `temporary_data`."""
    if item.type != "MESH":
        mesh = shaped_mesh(item)
        return mesh, _Groups(item, mesh), {}
    mesh = item.data
    if mesh.shape_keys and not mesh.shape_keys.use_relative:
        reason = "its shape keys are absolute; only relative keys can be mixed."
        report([Diagnostic("left out", item.name, reason)])
    groups = _Groups(item, mesh)
    keys = read_keys(item, groups)
    if shaping_modifiers(item):
        mesh, keys = apply_modifiers(item, keys)
        return mesh, _Groups(item, mesh), keys
    # In Edit mode, its UVs and colours can be read only from a copy.
    return mesh.copy() if mesh.is_editmode else mesh, groups, keys


def _slots(character: SourceCharacter, item: Object, mesh: bpy.types.Mesh) -> list[bpy.types.Material | None]:
    if item.type == "MESH":
        return [slot.material for slot in item.material_slots]
    known = character.materials.values()
    return [one.original if one and one.original in known else None for one in mesh.materials]


def _with_switches(part: Part) -> Part:
    """Mark the keys that hide something, on a mesh whose file says which keys are expressions."""
    if not any(key.expressions for key in part.keys.values()):
        return part
    triangles, keys = part.corners[part.triangles], dict(part.keys)
    for name, key in part.keys.items():
        moved = np.isin(triangles, key.vertices).all(axis=1)
        area = np.linalg.norm(area_normals(part.shaped({name: 1.0})[triangles[moved]]), axis=1).sum()
        keys[name] = replace(key, hides=bool(area < _HIDDEN_AREA * part.triangle_areas[moved].sum()))
    return replace(part, keys=keys)


def _bones_for(
    character: SourceCharacter, item: Object, bones: Mapping[str, int], deforming: Collection[str]
) -> tuple[Mapping[str, int], Collection[str]]:
    """Return the character's joint for each bone name that the object may use, and the names that deform."""
    for rig in dict.fromkeys([*skinning_rigs(item), rig_of(item)]):
        if rig and character.rig and bones and rig != character.rig:
            stand_ins = stand_in_bones(rig, character.rig)
            own = {name: bones[other] for name, other in stand_ins.items()}
            bones = {**own, **bones} if character.rig in skinning_rigs(item) else {**bones, **own}
            deforming = {*deforming, *(bone.name for bone in rig.data.bones if bone.use_deform)}
            followed = listing(dict.fromkeys(stand_ins.values()))
            reason = (
                f"it follows {followed}, and the bones of its own armature '{rig.name}' are not exported. "
                "Join the armatures to keep them."
            )
            report([Diagnostic("note", item.name, reason)])
    return bones, deforming


class _Groups(Mapping[str, Floats]):
    """Each vertex group's weights, (vertices,), made dense on demand: a mesh may have hundreds."""

    def __init__(self, item: Object, mesh: bpy.types.Mesh) -> None:
        self.names = {group.name: group.index for group in item.vertex_groups}
        self.count = len(mesh.vertices)
        weighted = mesh.vertices if self.names else ()
        entries = chain.from_iterable(
            (n, g.group, g.weight) for n, v in enumerate(weighted) for g in v.groups
        )
        vertices, groups, self.weights = np.fromiter(entries, np.float64).reshape(-1, 3).T
        self.vertices, self.groups = vertices.astype(int), groups.astype(int)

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
    item: Object, groups: _Groups, bones: Mapping[str, int], deforming: Collection[str]
) -> tuple[Ints, Floats, bool]:
    joints = np.zeros((groups.count, INFLUENCES), np.int32)
    weights = np.zeros((groups.count, INFLUENCES), np.float32)
    joint_of = np.full(max(len(groups), int(groups.groups.max(initial=0)) + 1), -1)
    for name, index in groups.names.items():
        if name in deforming:
            joint_of[index] = bones[name]
    kept = (joint_of[groups.groups] >= 0) & (groups.weights > 0)
    carrier = carried[1] if (carried := carrying_bone(item)) else ""
    skinned = kept.any() and any(modifier.type == "ARMATURE" for modifier in item.modifiers)
    if carrier in bones and not skinned:
        joints[:, 0], weights[:, 0] = bones[carrier], 1
        return joints, weights, True

    # Several bones of a secondary armature may stand for one joint, so their weights are added up.
    count = max(int(joint_of.max()) + 1, 1)
    codes = groups.vertices[kept] * count + joint_of[groups.groups[kept]]
    pairs, first, pair_of = np.unique(codes, return_index=True, return_inverse=True)
    sums = np.bincount(pair_of, groups.weights[kept], len(pairs))
    order = np.lexsort((first, -sums, pairs // count))
    vertices = pairs[order] // count
    rank = np.arange(len(vertices)) - np.searchsorted(vertices, vertices)
    top = rank < INFLUENCES
    joints[vertices[top], rank[top]] = pairs[order][top] % count
    weights[vertices[top], rank[top]] = sums[order][top]
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    if not top.all():
        reason = f"some vertices have more than {INFLUENCES} bone weights; the heaviest are exported."
        report([Diagnostic("note", item.name, reason)])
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
    types = [str(value) for key, value in item.items() if key.lower().replace("_", "").endswith("objecttype")]
    return tuple(dict.fromkeys([*types, *(collection.name for collection in item.users_collection)]))
