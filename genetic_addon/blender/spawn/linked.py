"""Gives spawned characters shared meshes and materials, and their own positions, armature and colours."""

from __future__ import annotations

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Collection, Object
from mathutils import Matrix

from ...body.develop.character import Character, expression_keys
from ...body.develop.compiled_species import CompiledSpecies
from ...body.mesh.parts import Part
from ...genetics.genes import Colour
from ...math3d.arrays import Floats
from .. import bulk
from ..materials.colour_nodes import PREFIX, look_properties
from ..write.armatures import set_rest_poses
from . import character_objects, expressions
from .character_objects import PART, CharacterObject
from .shape_nodes import CUT, POSITIONS, SOLID, VERTICES, get_input, set_input, shape_group, shape_modifier
from .shared_meshes import SharedMeshes, SharedPart, take_materials

_SHARED = "genetic_mesh"
"""This property of a part's positions points at the shared mesh. On the part, Shift-D would redirect it."""
_SHARED_VERTICES = "genetic_vertices"
"""This property of a part says how many vertices the shared mesh had when the positions were made."""


def new_rig(name: str, collection: Collection) -> Object:
    armature = bpy.data.armatures.new(name)
    armature.display_type = "WIRE"  # Anything thicker pokes through the fingers.
    rig = bpy.data.objects.new(name, armature)
    collection.objects.link(rig)
    return rig


def update_objects(
    meshes: SharedMeshes,
    compiled: CompiledSpecies,
    pairs: Sequence[tuple[CharacterObject, Character]],
    *,
    into: Collection | None = None,
    rebuild: bool = False,
    solid: bool = True,
) -> None:
    """Give each character its developed body. Its place, pose, animation and expressions stay.

    `into` is given for new characters, which are in no scene. `solid` says whether those carry colours for
    Solid mode, which costs memory. `rebuild` also brings meshes and modifiers up to date with the template.
    """
    for character, _ in pairs:
        if character.rig.data.users > 1:  # After Alt-D.
            character.rig.data = character.rig.data.copy()
    skeletons = [(character.rig.data, developed.skeleton) for character, developed in pairs]
    set_rest_poses(skeletons, [character.rig for character, _ in pairs] if into else ())
    children = {} if into else character_objects.children_of([character for character, _ in pairs])
    group, unworn = shape_group(), []
    for character, developed in pairs:
        worn = [item for item in children.get(character, ()) if PART in item]
        unworn += [item for item in worn if item[PART] not in developed.shapes or not shape_modifier(item)]
        worn = [item for item in worn if item[PART] in developed.shapes and shape_modifier(item)]
        paints = get_input(shape_modifier(worn[0]), SOLID) if worn else solid
        for item in worn if rebuild else ():
            _link(item, meshes[item[PART]])
        present = {item[PART] for item in worn}
        for name in [name for name in developed.shapes if name not in present]:
            worn.append(_new_part(character.rig, name, meshes[name], group))
            for collection in [into] if into else character.rig.users_collection:
                collection.objects.link(worn[-1])
            set_input(shape_modifier(worn[-1]), SOLID, bool(paints))
        for item in worn:
            _shape(meshes, compiled, character, developed, item)
    layer = bpy.context.view_layer
    if layer.objects.active in unworn:  # The panels follow the active object.
        layer.objects.active = layer.objects.active.parent
    character_objects.remove_objects(unworn)


def is_outgrown(item: Object) -> bool:
    """Whether a part shows the template's shape, because the shared mesh has gained or lost vertices."""
    return PART in item and item.type == "MESH" and item.get(_SHARED_VERTICES) != len(item.data.vertices)


def detach(character: CharacterObject, children: Sequence[Object]) -> None:
    """Give a duplicate its own positions, and take back the copy that Shift-D makes of each shared mesh."""
    for item in children:
        if PART in item and (common := character_objects.positions_of(item)) and common.users > 1:
            own = bpy.data.objects.new(common.name, common.data.copy())
            _point_at(item, POSITIONS, own)
            expressions.retarget(own, character.rig)
            if (original := common.get(_SHARED)) and original != item.data:
                copy, item.data = item.data, original
                if not copy.users:
                    bpy.data.meshes.remove(copy)
            own[_SHARED] = item.data


def _new_part(rig: Object, name: str, shared: SharedPart, group: bpy.types.NodeTree) -> Object:
    item = bpy.data.objects.new(character_objects.part_name(rig.name, name), shared.mesh)
    item[PART] = name
    item.parent = rig
    # Or a click and a drag would pull the body out of its clothes.
    item.lock_location = item.lock_rotation = item.lock_scale = (True, True, True)
    item.modifiers.new("Genetic Shape", "NODES").node_group = group
    _link(item, shared)
    return item


def _link(item: Object, shared: SharedPart) -> None:
    """Set the mesh and the Armature modifier. Modifiers that the artist has added stay."""
    if item.data != shared.mesh:
        item.data = shared.mesh
    take_materials(item, shared.source)
    for slot, material in shared.copies.items():
        item.material_slots[slot].link = "OBJECT"
        item.material_slots[slot].material = material
    modifiers = item.modifiers
    skin = next((modifier for modifier in modifiers if modifier.type == "ARMATURE"), None)
    if shared.bone is None and skin is None:
        skin = modifiers.new("Armature", "ARMATURE")
        skin.object = item.parent
        skins = [modifier for modifier in shared.source.modifiers if modifier.type == "ARMATURE"]
        skin.use_deform_preserve_volume = any(modifier.use_deform_preserve_volume for modifier in skins)
    elif shared.bone is not None and skin:
        modifiers.remove(skin)


def _shape(
    meshes: SharedMeshes,
    compiled: CompiledSpecies,
    character: CharacterObject,
    developed: Character,
    item: Object,
) -> None:
    """Update one part. Only what differs is written, so that Blender evaluates no part that did not move."""
    name = item[PART]
    shared, part = meshes[name], compiled.template.parts[name]
    _attach(item, shared.bone, developed, shared.matrix)
    swatches = np.array([meshes.swatch(developed.looks[one]) for one in part.materials], np.float32)
    linear, shift = shared.inverse[:3, :3].T, shared.inverse[:3, 3]
    shown = np.flatnonzero(part.shown(developed.masks[name]))
    points = np.concatenate([developed.shapes[name].take(shown, axis=0) @ linear + shift, swatches])
    own = _positions(item, len(points))
    mesh, in_use = own.data, expressions.in_use(character.rig)
    places = mesh.attributes["position"].data
    changed = not np.array_equal(bulk.read(places, "vector", 3), points)
    bulk.write(places, "vector", points)
    changed |= _point_at(item, CUT, meshes.cut(name, developed.masks[name]))
    if in_use or mesh.shape_keys:
        keys = expression_keys(compiled, developed, name)
        moves = {key: keys[key].dense(len(part.positions))[shown] for key in in_use if key in keys}
        offsets = {key: np.concatenate([moved @ linear, 0 * swatches]) for key, moved in moves.items()}
        changed |= bool(offsets or mesh.shape_keys)
        expressions.write_keys(own, character.rig, points, offsets)
    own[_SHARED], item[_SHARED_VERTICES] = shared.mesh, len(shared.mesh.vertices)
    set_input(shape_modifier(item), VERTICES, len(shown))
    if paint(meshes, developed, item, part.materials) or changed:
        mesh.update()
        item.color = main_colour(meshes, developed, part)
        # A plain tag would reach the shared mesh, and through it everyone.
        item.update_tag(refresh={"OBJECT"})


def main_colour(meshes: SharedMeshes, developed: Character, part: Part) -> tuple[float, ...]:
    """Return the colour of the part's main material, which Solid mode shows without a colour attribute."""
    material = part.materials[int(np.bincount(part.face_materials).argmax())]
    return (*meshes.swatch(developed.looks[material]), 1.0)


def _attach(item: Object, bone: int | None, developed: Character, matrix: Floats) -> None:
    """Parent a part to its rig, or to one bone, so that at rest it has this (4, 4) matrix."""
    if bone is not None:
        skeleton = developed.skeleton
        socket = skeleton.matrices()[bone]
        socket[:3, 3] = skeleton.tails[bone]
        matrix = np.linalg.inv(socket) @ matrix
        if item.parent_type != "BONE" or item.parent_bone != skeleton.names[bone]:
            item.parent_type, item.parent_bone = "BONE", skeleton.names[bone]
    elif item.parent_type != "OBJECT":
        item.parent_type = "OBJECT"
    if (inverse := Matrix(matrix.tolist())) != item.matrix_parent_inverse:
        item.matrix_parent_inverse = inverse


def paint(meshes: SharedMeshes, developed: Character, item: Object, materials: Sequence[str]) -> bool:
    """Set the properties that the materials read. Returns whether any changed."""
    values: dict[str, Colour] = {}
    for material in materials:
        values |= look_properties(meshes.key, developed.looks[material])
    there = {name: tuple(value) for name, value in item.items() if name.startswith(PREFIX)}
    for name in there.keys() - values.keys():
        del item[name]
    for name, value in values.items():
        item[name] = [float(channel) for channel in value]
    return there != values


def _point_at(item: Object, name: str, target: Object | None) -> bool:
    """Set one of the shape group's object inputs, and return whether it changed."""
    modifier = shape_modifier(item)
    if modifier is None or get_input(modifier, name) == target:
        return False
    set_input(modifier, name, target)
    if get_input(modifier, VERTICES):  # A new part is in no scene yet.
        modifier.node_group = modifier.node_group  # Tells Blender that the part depends on another object.
    return True


def _positions(item: Object, count: int) -> Object:
    """Return the part's own vertices-only object, which is in no scene, with this many vertices."""
    own = character_objects.positions_of(item)
    if own is None or own.users > 1:
        own = bpy.data.objects.new(f"{item.name} shape", bpy.data.meshes.new(f"{item.name} shape"))
        _point_at(item, POSITIONS, own)
    if len(own.data.vertices) != count:
        if own.data.vertices:
            expressions.remove_keys(own)
            own.data.clear_geometry()
        own.data.vertices.add(count)
    return own
