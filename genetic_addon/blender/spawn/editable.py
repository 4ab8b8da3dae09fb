"""Turns a spawned character into an ordinary one, with meshes of its own and live shape keys."""

from __future__ import annotations

import bpy
import numpy as np
from bpy.types import Material, Object
from mathutils import Matrix

from ...body.develop.character import Character, expression_keys
from ...body.develop.compiled_species import CompiledSpecies
from ...math3d.arrays import Floats, transformed
from .. import bulk
from ..materials.colour_nodes import settled_material
from ..scratch import all_or_nothing
from . import character_objects, expressions, linked
from .character_objects import PART, CharacterObject
from .control_rig import adapted_rig, has_controls
from .shared_meshes import SharedMeshes, plain_mesh

_UNDER_CLOTHES = "Under clothes"
_WIDEST = 10.0
"""This is Blender's limit for a key's value."""


def make_editable(
    meshes: SharedMeshes, compiled: CompiledSpecies, character: CharacterObject, developed: Character
) -> CharacterObject:
    """Convert a character. It keeps its rig and animation, unless the template has a control rig for it."""
    old, children = character.rig, character_objects.children_of([character])[character]
    # The controls belong to the first body, whose skeleton the others were only skinned to.
    source = meshes.sources[0].rig if compiled.body(developed.body) is compiled.body("") else None
    compiled = compiled.body(developed.body)
    with all_or_nothing():
        rig = old
        to_character: Floats = np.eye(4)
        if source and has_controls(source):
            rig, to_character = adapted_rig(source, compiled.template, developed.skeleton)
            rig.parent, rig.matrix_parent_inverse = old.parent, old.matrix_parent_inverse
            rig.matrix_basis = old.matrix_basis @ Matrix(to_character.tolist())
        to_rig = np.linalg.inv(to_character)
        materials: dict[str, Material] = {}
        parts = {name: _part(meshes, compiled, developed, name, materials) for name in developed.shapes}
        _join_keys(list(parts.values()), old)
        for name, item in parts.items():
            _attach(item, rig, meshes[name].bone, developed, to_rig @ meshes[name].matrix)

    species_block, id = character.species_block, character.id
    name, collections = old.name, old.users_collection
    for expression in expressions.in_use(old):
        expressions.remove(old, expression)
    replaced = [item for item in children if PART in item]
    if rig != old:
        for item in [item for item in children if PART not in item]:
            _reparent(item, rig, to_rig)
        if old.animation_data and old.animation_data.action:
            old.animation_data.action.use_fake_user = True
        replaced.append(old)
    for item in [*parts.values(), *[rig] * (rig != old)]:
        for collection in collections:
            collection.objects.link(item)
    character_objects.remove_objects(replaced)
    rig.name = name
    for part, item in parts.items():
        item.name = item.data.name = character_objects.part_name(name, part)
    for label, material in materials.items():
        material.name = character_objects.part_name(name, label)
    return character_objects.assign_individual(rig, species_block, id, linked=False)


def _reparent(item: Object, rig: Object, to_rig: Floats) -> None:
    """Move a label or a prop to the control rig, leaving it where it is."""
    kind, bone, inverse = item.parent_type, item.parent_bone, item.matrix_parent_inverse.copy()
    item.parent = rig
    item.parent_type, item.parent_bone = kind, bone
    item.matrix_parent_inverse = inverse if kind == "BONE" else Matrix(to_rig.tolist()) @ inverse


def _part(
    meshes: SharedMeshes,
    compiled: CompiledSpecies,
    developed: Character,
    name: str,
    materials: dict[str, Material],
) -> Object:
    shared, piece = meshes[name], compiled.parts[name]
    part = piece.part
    item = bpy.data.objects.new(name, plain_mesh(shared.source, part, compiled.template.skeleton.names))
    for slot, label in enumerate(part.materials[: len(item.data.materials)]):
        if label not in materials and (original := meshes.materials.get(label)):
            materials[label] = settled_material(meshes.key, original, developed.looks[label])
            materials[label].diffuse_color[:3] = meshes.swatch(developed.looks[label])
        item.data.materials[slot] = materials.get(label)
    linked.paint(meshes, developed, item, part.materials)
    if not item.data.color_attributes:
        item.data.color_attributes.active_color_name = ""
    item.color = linked.main_colour(meshes, developed, part)

    stretch = piece.skinning.blended(developed.stretch)[:, :3]
    offsets, values, basis = {}, {}, developed.shapes[name].copy()
    for column, key in enumerate(compiled.keys):
        if (moved := piece.shape.offsets(column)).any():
            offsets[key], values[key] = np.einsum("abn,nb->na", stretch, moved), developed.keys[key]
            basis -= values[key] * offsets[key]
    offsets |= {key: one.dense(len(basis)) for key, one in expression_keys(compiled, developed, name).items()}
    inverse = shared.inverse
    basis = transformed(basis, inverse)
    bulk.write(item.data.vertices, "co", basis)
    if offsets:
        item.shape_key_add(name="Basis", from_mix=False)
    for key, moved in offsets.items():
        block, value = item.shape_key_add(name=key, from_mix=False), values.get(key, 0.0)
        bulk.write(block.data, "co", basis + moved @ inverse[:3, :3].T)
        low, high = compiled.template.keys[key].range
        block.slider_min, block.slider_max = -_WIDEST, max(high, value)
        block.slider_min, block.value = min(low, value), value

    if (hidden := np.flatnonzero(~part.shown(developed.masks[name]))).size:
        group = item.vertex_groups.new(name=_UNDER_CLOTHES)
        group.add(hidden.tolist(), 1, "REPLACE")
        mask = item.modifiers.new(_UNDER_CLOTHES, "MASK")
        mask.vertex_group, mask.invert_vertex_group = group.name, True
    return item


def _join_keys(parts: list[Object], old: Object) -> None:
    """Drive the keys of clothes and hair by the body's, and keep the expression that the face had."""
    leaders: dict[str, bpy.types.ShapeKey] = {}
    keyed = [item.data.shape_keys for item in parts if item.data.shape_keys]
    for keys in sorted(keyed, key=lambda keys: -len(keys.key_blocks)):
        for block in keys.key_blocks[1:]:
            if leader := leaders.get(block.name):
                expressions.drive(block, leader.id_data, leader.path_from_id("value"))
            else:
                leaders[block.name] = block
                block.value = old.get(expressions.property_name(block.name), block.value)


def _attach(item: Object, rig: Object, bone: int | None, developed: Character, matrix: Floats) -> None:
    """Parent a part to the rig or to one bone. `matrix` is (4, 4), from the mesh's space to the rig's."""
    item.parent = rig
    name = developed.skeleton.names[bone] if bone is not None else ""
    if held := rig.data.bones.get(name):
        item.parent_type, item.parent_bone = "BONE", name
        socket = held.matrix_local @ Matrix.Translation((0, held.length, 0))
        matrix = np.linalg.inv(np.array(socket)) @ matrix
    elif bone is None:
        item.modifiers.new("Armature", "ARMATURE").object = rig
        item.modifiers.move(len(item.modifiers) - 1, 0)
    item.matrix_parent_inverse = Matrix(matrix.tolist())
