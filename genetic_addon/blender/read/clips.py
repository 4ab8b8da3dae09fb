"""Reading clips as Blender plays them. A copy of the rig is played, so the artist's own is left alone."""

from __future__ import annotations

import contextlib
import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, FCurve, Object, Scene
from mathutils import Matrix

from ...body.anatomy.detection import find_anatomy
from ...body.anatomy.hints import NO_HINTS, AnatomyHints
from ...body.rig.bone_names import is_control, is_leaf_marker
from ...body.rig.game_rig import game_rig
from ...body.rig.soles import with_guessed_shins
from ...diagnostics import GeneticError
from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY, inverse
from ...motion.clip import Clip, from_world, moved
from ...motion.feet import foot_points, ground_level
from ...motion.retargeting.capture import from_joints
from ...motion.retargeting.reference_pose import is_person, rests_neutrally
from ...wording import listing, suggestion
from .. import bulk
from ..animation.curves import ADAPTED, action_curves, curves_by_slot, scene_rate
from ..discovery.attachment import rest_matrix
from ..scratch import SCRATCH, remove
from .rigs import bone_axes, read_skeleton

WHOLE_NLA = "NLA"
"""The name of the clip that a rig's NLA tracks and active action play together."""
_BONE_PATH = re.compile(r'pose\.bones\["((?:[^"\\]|\\.)*)"\]')


class OnlyAPose(GeneticError):
    """Raised for an action that has only one frame."""


def short_name(name: str) -> str:
    """An action's name without the `Armature|` prefixes that exporters add."""
    return name.rpartition("|")[2] or name


def has_clip(rig: Object, name: str) -> bool:
    tracks = [track.name for track in getattr(rig.animation_data, "nla_tracks", ()) if track.strips]
    return _find_action(rig, name) is not None or name in tracks or (name == WHOLE_NLA and bool(tracks))


def clip_names(rig: Object) -> list[str]:
    """The actions that move this rig's bones, but not those that suit another rig of its file better."""
    rigs = (item for item in bpy.data.objects if item.type == "ARMATURE" and item.library == rig.library)
    # One of each skeleton, since a crowd has thousands alike.
    unlike = {len(item.data.bones): item for item in rigs}.values()
    others = [item for item in unlike if not set(item.users_scene).isdisjoint(rig.users_scene)]
    return [
        name
        for name, action in _actions_of(rig).items()
        if all(1.25 * _best_slot(action, rig)[0] >= _best_slot(action, other)[0] for other in others)
    ]


def read_clip(
    rig: Object,
    name: str,
    scene: Scene,
    hints: AnatomyHints = NO_HINTS,
    bones: Collection[str] | None = None,
    others: Sequence[str] = (),
) -> Clip:
    """An action, an NLA track or `WHOLE_NLA`, with constraints and drivers applied, on the rig's game rig.

    `bones` are those that move vertices; by default, the deforming bones that are not named as controls.
    `others` are clips to be had elsewhere, which the message lists too if this one is not found.
    With no skin bound to it, a rig may rest in any pose, so a person's stance is then learnt from the motion.
    """
    meshes = (item for item in scene.objects if item.type == "MESH")
    unskinned = bones is None and not any(item.find_armature() == rig for item in meshes)
    if bones is None:
        real = [bone.name for bone in rig.data.bones if bone.use_deform]
        bones = [bone for bone in real if not (is_control(bone) or is_leaf_marker(bone))]
    with isolated_copies([rig], scene) as ((copy,), scratch):
        name, keys = _select_clip(copy, rig, name, others)
        frames, rate = sample_frames(name, keys, scene)
        worlds, poses = _play(copy, scratch, frames)
        index_of = {bone.name: place for place, bone in enumerate(copy.pose.bones)}
    # Where the action moves the object, its place on the current frame must not matter.
    world = worlds[0] if np.ptp(worlds, axis=0).max() > 1e-6 else rest_matrix(rig)
    rest = read_skeleton(rig, bones, world)
    skeleton, placed = game_rig(rest, hints), world @ np.linalg.inv(worlds[0]) @ worlds[:, None]
    own = [joint for joint, bone in enumerate(skeleton.names) if bone in index_of]
    matrices = placed @ poses[:, [index_of[skeleton.names[j]] for j in own]]
    if not np.isfinite(matrices).all():
        raise GeneticError(f"'{name}' poses a bone at a place that is not a number. Mend its curves.")
    turns = np.tile(IDENTITY, (len(frames), len(skeleton), 1, 1))
    positions = np.tile(skeleton.heads, (len(frames), 1, 1))
    turns[:, own] = bone_axes(matrices[..., :3, :3]) @ inverse(skeleton.rotations[own])
    positions[:, own] = matrices[..., :3, 3]
    anatomy = find_anatomy(skeleton, hints)
    clip = from_world(name, with_guessed_shins(skeleton, anatomy), anatomy, rate, turns, positions)
    if unskinned and not rests_neutrally(clip):
        # The game rig was worked out from that rest pose too, so this starts again from the bones.
        matrices = placed @ poses[:, [index_of[bone] for bone in rest.names]]
        axes, places = bone_axes(matrices[..., :3, :3]), matrices[..., :3, 3]
        capture = from_joints(name, rest.names, rest.parents, rate, axes, places, hints)
        if is_person(capture.anatomy):
            return capture
    return _on_its_ground(clip)


def sample_frames(name: str, keys: Floats, scene: Scene) -> tuple[Floats, float]:
    """The evenly spaced frames at which to read a clip with keys on these, and how many make a second."""
    if not len(keys) or np.ptp(keys) < 0.1:
        raise OnlyAPose(f"'{name}' has only one frame, which is a pose. Key at least two frames.")
    first, last, usual = keys.min(), keys.max(), scene_rate(scene)
    rate = _keyed_rate((keys - first) / usual, usual)
    return np.linspace(first, last, max(round((last - first) * rate / usual), 1) + 1), rate


def key_frames(curves: Iterable[FCurve]) -> list[Floats]:
    return [bulk.read(curve.keyframe_points or curve.sampled_points, "co", 2)[:, 0] for curve in curves]


def read_track(item: Object, seconds: Floats, scene: Scene) -> Floats:
    """(times, 3): where an object is in the world, so many seconds after the scene's first frame."""
    frames = scene.frame_start + seconds * scene_rate(scene)
    with isolated_copies([item], scene) as ((copy,), scratch):
        return _play(copy, scratch, frames)[0][:, :3, 3]


def _keyed_rate(seconds: Floats, usual: float) -> float:
    """The frame rate on which keys at these times lie. An imported file's may not be the scene's."""
    rates = (r for r in (usual, 30, 25, 24, 60) if np.abs(seconds * r - np.round(seconds * r)).max() < 0.02)
    return next(rates, usual)


def _on_its_ground(clip: Clip) -> Clip:
    """Moves the clip to height 0 if its rig rests above or below that, and its action stays there too."""
    level, points = ground_level(clip.skeleton, clip.anatomy), foot_points(clip.skeleton, clip.anatomy)
    if not level:
        return clip
    lift = float(np.median(np.min([p.track(clip)[:, 2] - p.rest(clip.skeleton)[2] for p in points], axis=0)))
    return clip if abs(lift + level) < abs(lift) else moved(clip, np.array([0, 0, -level]))


def _best_slot(action: Action, rig: Object) -> tuple[int, Any, Any]:
    """How many of the rig's bones the action moves, in which slot, and by which curves."""
    options = []
    for slot, curves in curves_by_slot(action):
        paths = (_BONE_PATH.match(curve.data_path) for curve in curves)
        keyed = {bpy.utils.unescape_identifier(path[1]) for path in paths if path}
        moved_bones = keyed.intersection(rig.data.bones.keys())
        mine = slot is not None and (rig in slot.users() or slot.name_display == rig.name)
        options.append((bool(moved_bones), mine, len(moved_bones), slot, curves))
    return max(options, key=lambda option: option[:3], default=(False, False, 0, None, ()))[2:]


def own_actions(rig: Object) -> dict[Action, str]:
    """The actions of the rig's own file, with their names there. An import may have had to add a number."""
    imported = [scene.session_uid for scene in rig.users_scene if scene.name.startswith(SCRATCH)]
    libraries = rig.library, (rig.data or rig).library
    actions = [action for action in bpy.data.actions if action.library in libraries]
    actions = [action for action in actions if ADAPTED not in action]
    if not imported:
        return {action: action.name for action in actions}
    older = {action.name for action in actions if action.session_uid < imported[0]}
    names = {action: action.name for action in actions if action.name not in older}
    return {action: name[:-4] if name[:-4] in older else name for action, name in names.items()}


def _actions_of(rig: Object) -> dict[str, Action]:
    """The actions that move the rig, by their short names unless two would then have the same."""
    names = {action: name for action, name in own_actions(rig).items() if _best_slot(action, rig)[0]}
    # Before Blender 4.4, glTF import names an action after its animation and its rig.
    shorts = {action: short_name(name).removesuffix(f"_{rig.name}") for action, name in names.items()}
    counts = Counter(shorts.values())
    return {short if counts[short] == 1 else action.name: action for action, short in shorts.items()}


def _find_action(rig: Object, name: str) -> tuple[str, Action] | None:
    actions = _actions_of(rig)
    exact = [(known, action) for known, action in actions.items() if name in (known, action.name)]
    loose = [(known, action) for known, action in actions.items() if known.casefold() == name.casefold()]
    return next(iter(exact + loose), None)


def _select_clip(copy: Object, rig: Object, name: str, others: Sequence[str]) -> tuple[str, Floats]:
    """Sets the copy to play what is named. Returns the clip's name, and its key frames, ends included."""
    playing: Any = copy.animation_data_create()
    playing.use_tweak_mode = False
    tracks = [track for track in playing.nla_tracks if track.strips]
    ranges: list[Any]
    if found := _find_action(rig, name):
        name, action = found
        _, slot, curves = _best_slot(action, rig)
        playing.use_nla, playing.action = False, action
        playing.action_blend_type, playing.action_influence = "REPLACE", 1.0
        if slot is not None:
            playing.action_slot = slot
        ranges = key_frames(curves)
        if action.use_frame_range:
            ranges = [action.frame_range]
    elif name in (track.name for track in tracks):
        playing.use_nla, playing.action = True, None
        for track in tracks:
            track.is_solo, track.mute = False, track.name != name
        ranges = [(strip.frame_start, strip.frame_end) for strip in playing.nla_tracks[name].strips]
    elif name == WHOLE_NLA and tracks:
        ranges = [(s.frame_start, s.frame_end) for track in tracks if not track.mute for s in track.strips]
        ranges += [playing.action.frame_range] if playing.action else []
    else:
        raise GeneticError(_why_not(rig, name, others))
    return name, np.concatenate([np.zeros(0), *(np.array(span[:]) for span in ranges)])


def _why_not(rig: Object, name: str, others: Sequence[str]) -> str:
    names = [*clip_names(rig), *others]
    offer = f"Choose from: {listing(names, 100)}." if names else "Animate the rig, or give a clip file."
    if any(name in (action.name, short_name(action.name)) for action in own_actions(rig)):
        return f"The action '{name}' moves none of the bones of '{rig.name}'. {offer}"
    nearest = suggestion(name, names)
    return f"There is no action '{name}'. {nearest + ' ' if nearest.startswith('Did') else ''}{offer}"


@contextlib.contextmanager
def isolated_copies(items: Sequence[Object], scene: Scene) -> Iterator[tuple[list[Object], Scene]]:
    """Gives copies at rest in a scene of their own, so that a frame costs nothing for meshes or scenery."""
    scratch, copies = bpy.data.scenes.new("Genetic playback"), {item: item.copy() for item in items}
    made: list[Any] = [scratch, *copies.values()]
    try:
        scratch.render.fps, scratch.render.fps_base = scene.render.fps, scene.render.fps_base
        for item, copy in copies.items():
            scratch.collection.objects.link(copy)
            copy.hide_viewport = False
            if item.parent in copies:
                copy.parent = copies[item.parent]
                copy.matrix_parent_inverse = item.matrix_parent_inverse
            if item.type == "ARMATURE":
                armature: Any = item.data.copy()
                made.append(armature)
                copy.data, armature.pose_position = armature, "POSE"
                scratch.view_layers[0].update()
                _clear_pose(copy, imported=scene.name.startswith(SCRATCH))
        yield list(copies.values()), scratch
    finally:
        remove(made)


def _clear_pose(rig: Object, imported: bool) -> None:
    """Puts the bones where they are when an action does not key them.

    In a .blend that is at rest. In a glTF or an FBX it is at the node's own transform, which the importer
    leaves in every channel that the active action does not key.
    """
    active = rig.animation_data and rig.animation_data.action
    keyed = {curve.data_path for curve in action_curves(active)} if active else set()
    for bone in rig.pose.bones:
        channels = ("location", "rotation_quaternion", "scale") if imported and active else ()
        kept = {name: getattr(bone, name)[:] for name in channels if bone.path_from_id(name) not in keyed}
        bone.matrix_basis = Matrix.Identity(4)
        for name, value in kept.items():
            setattr(bone, name, value)


def _play(item: Object, scratch: Scene, frames: Floats) -> tuple[Floats, Floats]:
    """The object's matrix (frames, 4, 4), and its bones' (frames, bones, 4, 4) within it."""
    worlds, poses = [], []
    for (played,) in evaluated([item], scratch, frames):
        worlds.append(np.array(played.matrix_world))
        poses.append(bulk.read(played.pose.bones, "matrix", 16) if played.pose else np.zeros((0, 16)))
    return np.array(worlds), np.array(poses, np.float64).reshape(len(frames), -1, 4, 4).swapaxes(2, 3)


def evaluated(items: Sequence[Object], scene: Scene, frames: Floats) -> Iterator[list[Object]]:
    """Steps a scene through the frames, and yields the objects as they are evaluated at each."""
    scene.view_layers[0].update()
    for frame in frames.tolist():
        scene.frame_set(int(frame // 1), subframe=frame % 1)
        yield [item.evaluated_get(scene.view_layers[0].depsgraph) for item in items]
