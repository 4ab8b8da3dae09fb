"""Baking one agent's part in a simulation: an ordinary action for its rig, and one for each prop."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import bpy
import numpy as np
from bpy.types import Action, Collection, Object, Scene
from mathutils import Matrix

from ...body.rig.skeleton import Skeleton
from ...formats.simulation.recording import RECORDING
from ...life.locomotion.movement import Movement
from ...life.village.diary import DIARY
from ...math3d.arrays import Floats, transformed
from ...math3d.rotations import about_z
from ...motion.feet import leg_length
from ...motion.key_reduction import needed_keys
from .. import bulk
from ..animation import adapted_actions
from ..animation.actions import bone_bases, new_curves, play_action, rotation_channel
from ..animation.curves import ADAPTED
from ..discovery.attachment import ancestors, rest_matrix
from ..spawn import character_objects, expressions
from .marks import MARK

BAKED = "genetic_baked"
"""This custom property marks a bake's collection and props, and the rigs that were spawned for it."""
_TAKE = "simulation"
_LINEAR = 1
_EXACT, _CLOSE, _LOOSE = 4e-4, 1e-3, 4e-3
"""How far a curve may stray where keys are left out, as a quaternion or in leg lengths: for all that
carries the feet, for the rest of the body, and for fingers and the face."""


@dataclass(frozen=True, eq=False)
class Channel:
    path: str
    group: str
    values: Floats
    """(frames, indices)"""
    tolerance: float
    rest: Floats | None = None
    """(indices,): the values that need no curve."""


def new_action(
    rig: Object, movement: Movement, keys: Mapping[str, Floats], frames: Floats, size: float
) -> Action:
    """Write an agent's action, unassigned. `size` is scene units for each template unit."""
    face = (Channel(expressions.path_of(key), "Face", row[:, None], _LOOSE) for key, row in keys.items())
    channels = (*_object_channels(rig, movement, size), *_bone_channels(rig, movement), *face)
    return _written(rig, channels, frames)


def start(rig: Object, action: Action, size: float) -> None:
    """Play the action in place of the rig's own, which stays in the file if the artist has worked on it."""
    _release(rig)
    action.name = f"{rig.name} life"
    play_action(rig, action)
    rig.scale = (size / float(np.cbrt(np.linalg.det(_parent_matrix(rig)))),) * 3


def is_performing(item: Object) -> bool:
    """Return whether a bake's action moves the object."""
    return bool((playback := adapted_actions.playback_of(item)) and playback.take == _TAKE)


def _release(rig: Object) -> None:
    adapted_actions.rest(rig)
    rig.pop(DIARY, None)
    rig.pop(RECORDING, None)


def _parent_matrix(item: Object) -> Floats:
    return rest_matrix(item) @ np.linalg.pinv(np.array(item.matrix_basis)) if item.parent else np.eye(4)


def _object_channels(rig: Object, movement: Movement, size: float) -> Iterator[Channel]:
    inward = np.linalg.inv(_parent_matrix(rig))
    scale = np.cbrt(np.linalg.det(inward))
    leg = leg_length(movement.clip.skeleton, movement.clip.anatomy) * size * scale
    yield Channel("location", "Travel", transformed(movement.places * size, inward), _EXACT * leg)
    path, values = rotation_channel(rig.rotation_mode, inward[:3, :3] / scale @ about_z(movement.headings))
    yield Channel(path, "Travel", values, 2 * _EXACT)


def _bone_channels(rig: Object, movement: Movement) -> Iterator[Channel]:
    clip = movement.clip
    skeleton, leg = clip.skeleton, leg_length(clip.skeleton, clip.anatomy)
    tolerances = np.full(len(skeleton), _CLOSE)
    tolerances[[joint for arm in clip.anatomy.limbs_of("arm") for joint in arm.digits]] = _LOOSE
    for limb in clip.anatomy.limbs_of("leg"):
        tolerances[skeleton.lineage[limb.chain[-1]] > 0] = _EXACT
    bones = [bone for bone in rig.pose.bones if bone.name in skeleton.index]
    for bone, rotations, locations in bone_bases(clip, rig, bones):
        tolerance, path = tolerances[skeleton.index[bone.name]], bone.path_from_id("location")
        yield Channel(path, bone.name, locations, min(tolerance, _EXACT) * leg, np.zeros(3))
        path, values = rotation_channel(bone.rotation_mode, rotations)
        yield Channel(bone.path_from_id(path), bone.name, values, tolerance)


def _written(item: Object, channels: Iterable[Channel], frames: Floats) -> Action:
    action = bpy.data.actions.new(_TAKE)
    curves = new_curves(action, item)
    for channel in channels:
        if channel.rest is not None and np.abs(channel.values - channel.rest).max() <= channel.tolerance:
            continue
        group = curves.groups.get(channel.group) or curves.groups.new(channel.group)
        rows = channel.values.T
        for index, (row, needed) in enumerate(zip(rows, needed_keys(rows, channel.tolerance), strict=True)):
            curve = curves.fcurves.new(channel.path, index=index)
            curve.group, points = group, curve.keyframe_points
            keys = np.column_stack([frames[needed], row[needed]])
            points.add(len(keys))
            bulk.write(points, "co", keys)
            bulk.write(points, "interpolation", np.full(len(keys), _LINEAR), np.int32)
            curve.update()
    action[ADAPTED] = {"take": _TAKE, "phase": 0.0, "inputs": "", "keys": adapted_actions.digest(action)}
    return action


def put_in_hand(
    prop: Object,
    rig: Object,
    skeleton: Skeleton,
    grip: tuple[int, Floats],
    sizes: Floats,
    frames: Floats,
    collection: Collection,
) -> None:
    """Put a copy of the prop and its children into the hand, and key its scale to the (frames,) `sizes`.

    `grip` is the hand's joint, and the prop's matrix in the rest pose.
    """
    joint, matrix = grip
    socket = skeleton.matrices()[joint]
    socket[:3, 3] = skeleton.tails[joint]
    copies = {item: item.copy() for item in (prop, *prop.children_recursive)}
    for item, copy in copies.items():
        copy.name = character_objects.part_name(rig.name, item.name)
        copy.parent = copies.get(item.parent, rig)
        copy.matrix_parent_inverse = item.matrix_parent_inverse
        copy.animation_data_clear()
        for name in [name for name in copy.keys() if name.startswith("genetic_")]:  # noqa: SIM118
            del copy[name]
        copy[BAKED], copy[MARK] = True, "none"
        copy.hide_viewport = copy.hide_render = False
        collection.objects.link(copy)
    held = copies[prop]
    held.parent_type, held.parent_bone = "BONE", skeleton.names[joint]
    held.matrix_parent_inverse = Matrix((np.linalg.inv(socket) @ matrix).tolist())
    held.location = (0, 0, 0)
    scale = np.maximum(sizes, 1e-4)[:, None] * np.array(prop.scale)
    action = _written(held, [Channel("scale", "Shown", scale, 1e-3 * abs(scale).max())], frames)
    play_action(held, action)


def link_to_scene(collection: Collection, scene: Scene, frames: int) -> None:
    """Link the finished bake into the scene, and set the last frame."""
    collection[BAKED], collection[MARK], collection.name = True, "none", "Simulation"
    scene.collection.children.link(collection)
    # The props were made while those of the earlier bake still had their names.
    for prop in [
        one for one in collection.objects if BAKED in one and character_objects.CHARACTER not in one
    ]:
        prop.name = re.sub(r"\.\d+$", "", prop.name)
        if is_performing(prop):
            prop.animation_data.action.name = prop.name
    scene.frame_end = scene.frame_start + frames - 1


def clear(scene: Scene, staying: Sequence[Object], into: Collection, kept: Sequence[Object] = ()) -> None:
    """Remove earlier bakes. Rigs that stay, and what the artist put beside them, move `into` the new.

    The `kept` rigs also keep their props.
    """
    earlier = [collection for collection in scene.collection.children_recursive if BAKED in collection]
    others = set(scene.objects).difference(staying)
    others = {item for item in others if not any(parent in kept for parent in ancestors(item))}
    for character in character_objects.all_characters():
        if character.rig in others and is_performing(character.rig):
            _release(character.rig)
    leaving = [item for one in earlier for item in one.objects if BAKED in item and item in others]
    props = [item for item in leaving if character_objects.CHARACTER not in item]
    ours = [
        item for item in props if adapted_actions.playback_of(item) and not adapted_actions.is_edited(item)
    ]
    character_objects.remove_characters(character_objects.characters_among(set(leaving).difference(props)))
    bpy.data.batch_remove([*props, *(item.animation_data.action for item in ours)])
    for collection in earlier:
        for item in set(collection.objects).difference(into.objects):
            into.objects.link(item)
        for child in collection.children:
            into.children.link(child)
        bpy.data.collections.remove(collection)
