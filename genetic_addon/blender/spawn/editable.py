"""Turning a spawned character into an ordinary one, with meshes of its own and live shape keys."""

from __future__ import annotations

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Matrix

from ...body.develop.character import Character, expression_keys
from ...body.develop.compiled_species import CompiledSpecies
from ...math3d.arrays import Floats, transformed
from .. import bulk
from ..materials.colour_nodes import settled_material
from ..scratch import all_or_nothing
from . import character_objects, expressions, linked
from .character_objects import PART, CharacterObject
from .control_rig import has_controls, refitted
from .shared_meshes import SharedMeshes, plain_mesh

_UNDER_CLOTHES = "Under clothes"
_WIDEST = 10.0
"""Blender's limit for a key's value."""


def make_editable(
    wardrobe: SharedMeshes, compiled: CompiledSpecies, actor: CharacterObject, character: Character
) -> CharacterObject:
    """It keeps its rig and its animation, unless the template has a control rig to give it."""
    old, children = actor.rig, character_objects.children_of([actor])[actor]
    source = wardrobe.figures[0].rig
    with all_or_nothing():
        rig = old
        stance: Floats = np.eye(4)
        if source and has_controls(source):
            rig, stance = refitted(source, compiled.template, character.skeleton)
            rig.parent, rig.matrix_parent_inverse = old.parent, old.matrix_parent_inverse
            rig.matrix_basis = old.matrix_basis @ Matrix(stance.tolist())
        materials: dict[str, bpy.types.Material] = {}
        parts = {name: _part(wardrobe, compiled, character, name, materials) for name in character.shapes}
        _join_keys(list(parts.values()), old)
        for name, item in parts.items():
            _hang(item, rig, wardrobe[name].bone, character, np.linalg.inv(stance) @ wardrobe[name].matrix)

    name, species_block, id, collections = old.name, actor.species_block, actor.id, old.users_collection
    for expression in expressions.in_use(old):
        expressions.remove(old, expression)
    doomed = [item for item in children if PART in item]
    if rig != old:
        for item in [item for item in children if PART not in item]:
            _hand_over(item, rig, stance)
        if old.animation_data and old.animation_data.action:
            old.animation_data.action.use_fake_user = True
        doomed.append(old)
    for item in [*parts.values(), *[rig] * (rig != old)]:
        for collection in collections:
            collection.objects.link(item)
    character_objects.remove_objects(doomed)
    rig.name = name
    for part, item in parts.items():
        item.name = item.data.name = character_objects.part_name(name, part)
    for label, material in materials.items():
        material.name = character_objects.part_name(name, label)
    return character_objects.cast_as(rig, species_block, id, linked=False)


def _hand_over(item: Object, rig: Object, stance: Floats) -> None:
    """Move a label or a prop to the control rig, leaving it where it is."""
    kind, bone, inverse = item.parent_type, item.parent_bone, item.matrix_parent_inverse.copy()
    item.parent = rig
    item.parent_type, item.parent_bone = kind, bone
    item.matrix_parent_inverse = inverse if kind == "BONE" else Matrix(stance.tolist()).inverted() @ inverse


def _part(
    wardrobe: SharedMeshes,
    compiled: CompiledSpecies,
    character: Character,
    name: str,
    materials: dict[str, bpy.types.Material],
) -> Object:
    pattern, piece = wardrobe[name], compiled.parts[name]
    part = piece.part
    item = bpy.data.objects.new(name, plain_mesh(pattern.source, part, compiled.template.skeleton.names))
    for slot, label in enumerate(part.materials[: len(item.data.materials)]):
        if label not in materials and (shared := wardrobe.materials.get(label)):
            materials[label] = settled_material(wardrobe.key, shared, character.looks[label])
            materials[label].diffuse_color[:3] = wardrobe.swatch(character.looks[label])
        item.data.materials[slot] = materials.get(label)
    linked.paint(wardrobe, character, item, part.materials)
    if not item.data.color_attributes:
        item.data.color_attributes.active_color_name = ""
    item.color = linked.main_colour(wardrobe, character, part)

    stretch = piece.skinning.blended(character.stretch)[:, :3]
    offsets, values, basis = {}, {}, character.shapes[name].copy()
    for column, key in enumerate(compiled.keys):
        if (moved := piece.shape.offsets(column)).any():
            offsets[key], values[key] = np.einsum("abn,nb->na", stretch, moved), character.keys[key]
            basis -= values[key] * offsets[key]
    offsets |= {key: one.dense(len(basis)) for key, one in expression_keys(compiled, character, name).items()}
    inverse = pattern.inverse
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

    if (hidden := np.flatnonzero(~part.shown(character.masks[name]))).size:
        group = item.vertex_groups.new(name=_UNDER_CLOTHES)
        group.add(hidden.tolist(), 1, "REPLACE")
        mask = item.modifiers.new(_UNDER_CLOTHES, "MASK")
        mask.vertex_group, mask.invert_vertex_group = group.name, True
    return item


def _join_keys(parts: list[Object], old: Object) -> None:
    """Clothes and hair follow the body's keys, and the face keeps the expression that it had."""
    leaders: dict[str, bpy.types.ShapeKey] = {}
    keyed = [item.data.shape_keys for item in parts if item.data.shape_keys]
    for keys in sorted(keyed, key=lambda keys: -len(keys.key_blocks)):
        for block in keys.key_blocks[1:]:
            if leader := leaders.get(block.name):
                expressions.drive(block, leader.id_data, leader.path_from_id("value"))
            else:
                leaders[block.name] = block
                block.value = old.get(expressions.property_name(block.name), block.value)


def _hang(item: Object, rig: Object, bone: int | None, character: Character, matrix: Floats) -> None:
    """`matrix` is from the mesh's space to the rig's."""
    item.parent = rig
    name = character.skeleton.names[bone] if bone is not None else ""
    if held := rig.data.bones.get(name):
        item.parent_type, item.parent_bone = "BONE", name
        socket = held.matrix_local @ Matrix.Translation((0, held.length, 0))
        matrix = np.linalg.inv(np.array(socket)) @ matrix
    elif bone is None:
        item.modifiers.new("Armature", "ARMATURE").object = rig
        item.modifiers.move(len(item.modifiers) - 1, 0)
    item.matrix_parent_inverse = Matrix(matrix.tolist())
