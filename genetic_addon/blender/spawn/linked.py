"""Spawned characters: shared meshes and materials, with their own positions, armature and colours."""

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
from ..write.armatures import armature_of, fit_armatures
from . import character_objects, expressions
from .character_objects import PART, CharacterObject
from .shape_nodes import CUT, POSITIONS, SOLID, VERTICES, get_input, set_input, shape_group, shape_modifier
from .shared_meshes import Pattern, SharedMeshes, take_materials

_SHARED = "genetic_mesh"
"""On a part's positions: the shared mesh. Shift-D would redirect such a pointer on the part itself."""
_SHARED_VERTICES = "genetic_vertices"
"""On a part: how many the shared mesh had when its positions were made."""


def new_rig(name: str, collection: Collection) -> Object:
    armature = bpy.data.armatures.new(name)
    armature.display_type = "WIRE"  # Anything thicker pokes through the fingers.
    rig = bpy.data.objects.new(name, armature)
    collection.objects.link(rig)
    return rig


def embody(
    wardrobe: SharedMeshes,
    compiled: CompiledSpecies,
    pairs: Sequence[tuple[CharacterObject, Character]],
    *,
    into: Collection | None = None,
    rebuild: bool = False,
    solid: bool = True,
) -> None:
    """Make each actor look like its character. Its place, pose, animation and expressions stay.

    `into` is given for new actors, which are in no scene, and `solid` says whether those carry colours for
    Solid mode, which costs memory. `rebuild` also brings meshes and modifiers up to date with the template.
    """
    for actor, _ in pairs:
        if actor.rig.data.users > 1:  # After Alt-D.
            actor.rig.data = actor.rig.data.copy()
    skeletons = [(armature_of(actor.rig), character.skeleton) for actor, character in pairs]
    fit_armatures(skeletons, [actor.rig for actor, _ in pairs] if into else ())
    children = {} if into else character_objects.children_of([actor for actor, _ in pairs])
    group, unworn = shape_group(), []
    for actor, character in pairs:
        worn = [item for item in children.get(actor, ()) if PART in item]
        unworn += [item for item in worn if item[PART] not in character.shapes or not shape_modifier(item)]
        worn = [item for item in worn if item[PART] in character.shapes and shape_modifier(item)]
        paints = get_input(shape_modifier(worn[0]), SOLID) if worn else solid
        for item in worn if rebuild else ():
            _link(item, wardrobe[item[PART]])
        present = {item[PART] for item in worn}
        for name in [name for name in character.shapes if name not in present]:
            worn.append(_new_part(actor.rig, name, wardrobe[name], group))
            for collection in [into] if into else actor.rig.users_collection:
                collection.objects.link(worn[-1])
            set_input(shape_modifier(worn[-1]), SOLID, bool(paints))
        for item in worn:
            _shape(wardrobe, compiled, actor, character, item)
    layer = bpy.context.view_layer
    if layer.objects.active in unworn:  # The panels follow the active object.
        layer.objects.active = layer.objects.active.parent
    character_objects.remove_objects(unworn)


def is_outgrown(item: Object) -> bool:
    """Whether a part shows the template's shape, because the shared mesh has gained or lost vertices."""
    return PART in item and item.type == "MESH" and item.get(_SHARED_VERTICES) != len(item.data.vertices)


def detach(actor: CharacterObject, children: Sequence[Object]) -> None:
    """Give a duplicate its own positions, and take back the copy that Shift-D makes of each shared mesh."""
    for item in children:
        if PART in item and (shared := character_objects.positions_of(item)) and shared.users > 1:
            own = bpy.data.objects.new(shared.name, shared.data.copy())
            _point_at(item, POSITIONS, own)
            expressions.retarget(own, actor.rig)
            if (original := shared.get(_SHARED)) and original != item.data:
                copy, item.data = item.data, original
                if not copy.users:
                    bpy.data.meshes.remove(copy)
            own[_SHARED] = item.data


def _new_part(rig: Object, name: str, pattern: Pattern, group: bpy.types.NodeTree) -> Object:
    item = bpy.data.objects.new(character_objects.part_name(rig.name, name), pattern.mesh)
    item[PART] = name
    item.parent = rig
    # Or a click and a drag would pull the body out of its clothes.
    item.lock_location = item.lock_rotation = item.lock_scale = (True, True, True)
    item.modifiers.new("Genetic Shape", "NODES").node_group = group
    _link(item, pattern)
    return item


def _link(item: Object, pattern: Pattern) -> None:
    """Set the mesh and the Armature modifier. Modifiers that the artist has added stay."""
    if item.data != pattern.mesh:
        item.data = pattern.mesh
    take_materials(item, pattern.source)
    modifiers = item.modifiers
    skin = next((modifier for modifier in modifiers if modifier.type == "ARMATURE"), None)
    if pattern.bone is None and skin is None:
        skin = modifiers.new("Armature", "ARMATURE")
        skin.object = item.parent
        skins = [modifier for modifier in pattern.source.modifiers if modifier.type == "ARMATURE"]
        skin.use_deform_preserve_volume = any(modifier.use_deform_preserve_volume for modifier in skins)
    elif pattern.bone is not None and skin:
        modifiers.remove(skin)


def _shape(
    wardrobe: SharedMeshes,
    compiled: CompiledSpecies,
    actor: CharacterObject,
    character: Character,
    item: Object,
) -> None:
    """Only what differs is written, so that Blender evaluates no part that a slider did not move."""
    name = item[PART]
    pattern, part = wardrobe[name], compiled.template.parts[name]
    _attach(item, pattern.bone, character, pattern.matrix)
    swatches = np.array(
        [wardrobe.swatch(character.looks[material]) for material in part.materials], np.float32
    )
    linear, shift = pattern.inverse[:3, :3].T, pattern.inverse[:3, 3]
    shown = np.flatnonzero(part.shown(character.masks[name]))
    points = np.concatenate([character.shapes[name].take(shown, axis=0) @ linear + shift, swatches])
    own = _positions(item, len(points))
    mesh, in_use = own.data, expressions.in_use(actor.rig)
    places = mesh.attributes["position"].data
    changed = not np.array_equal(bulk.read(places, "vector", 3), points)
    bulk.write(places, "vector", points)
    changed |= _point_at(item, CUT, wardrobe.cut(name, character.masks[name]))
    if in_use or mesh.shape_keys:
        keys = expression_keys(compiled, character, name)
        moves = {key: keys[key].dense(len(part.positions))[shown] for key in in_use if key in keys}
        offsets = {key: np.concatenate([moved @ linear, 0 * swatches]) for key, moved in moves.items()}
        changed |= bool(offsets or mesh.shape_keys)
        expressions.write_keys(own, actor.rig, points, offsets)
    own[_SHARED], item[_SHARED_VERTICES] = pattern.mesh, len(pattern.mesh.vertices)
    set_input(shape_modifier(item), VERTICES, len(shown))
    if paint(wardrobe, character, item, part.materials) or changed:
        mesh.update()
        item.color = main_colour(wardrobe, character, part)
        # A plain tag would reach the shared mesh, and through it everyone.
        item.update_tag(refresh={"OBJECT"})


def main_colour(wardrobe: SharedMeshes, character: Character, part: Part) -> tuple[float, ...]:
    """That of the material on most faces: what Solid mode shows where there is no colour attribute."""
    material = part.materials[int(np.bincount(part.face_materials).argmax())]
    return (*wardrobe.swatch(character.looks[material]), 1.0)


def _attach(item: Object, bone: int | None, character: Character, matrix: Floats) -> None:
    """Hang a part from its rig, or from one bone of it, so that at rest it has this (4, 4) matrix."""
    if bone is not None:
        skeleton = character.skeleton
        socket = skeleton.matrices()[bone]
        socket[:3, 3] = skeleton.tails[bone]
        matrix = np.linalg.inv(socket) @ matrix
        if item.parent_type != "BONE" or item.parent_bone != skeleton.names[bone]:
            item.parent_type, item.parent_bone = "BONE", skeleton.names[bone]
    elif item.parent_type != "OBJECT":
        item.parent_type = "OBJECT"
    if (inverse := Matrix(matrix.tolist())) != item.matrix_parent_inverse:
        item.matrix_parent_inverse = inverse


def paint(wardrobe: SharedMeshes, character: Character, item: Object, materials: Sequence[str]) -> bool:
    """Set the properties that the materials read. Returns whether any changed."""
    values: dict[str, Colour] = {}
    for material in materials:
        values |= look_properties(wardrobe.key, character.looks[material])
    there = {name: tuple(value) for name, value in item.items() if name.startswith(PREFIX)}
    for name in there.keys() - values.keys():
        del item[name]
    for name, value in values.items():
        item[name] = [float(channel) for channel in value]
    return there != values


def _point_at(item: Object, name: str, target: Object | None) -> bool:
    """Set one of the shape group's objects. Returns whether it was another."""
    modifier = shape_modifier(item)
    if get_input(modifier, name) == target:
        return False
    set_input(modifier, name, target)
    if get_input(modifier, VERTICES):  # A new part is in no scene yet.
        modifier.node_group = modifier.node_group  # Tells Blender that the part depends on another object.
    return True


def _positions(item: Object, count: int) -> Object:
    """The part's own vertices-only object, which belongs to no scene."""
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
