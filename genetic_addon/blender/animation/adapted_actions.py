"""The action that a spawned character plays: an ordinary one that records which take it came from."""

from __future__ import annotations

import hashlib
from dataclasses import asdict, dataclass
from typing import Any

import bpy
import numpy as np
from bpy.types import Action, Object, Scene
from mathutils import Matrix

from ...motion.clip import Clip, moved
from .. import bulk
from .actions import play_action, write_action
from .curves import ADAPTED, action_curves, scene_rate


@dataclass(frozen=True)
class Playback:
    """How a character plays a take. The field names are stored on the action."""

    take: str
    """The take's key."""
    phase: float
    """The share of a loop that has passed at the scene's first frame."""
    inputs: str = ""
    """A digest of all that the adaptation depended on."""
    seat: float = 0.0
    """The height of the seat that a seated take is fitted to, or 0 for the clip's own."""


def playback_of(rig: Object) -> Playback | None:
    action = _action_of(rig)
    stored = action.get(ADAPTED) if action else None
    if not stored:
        return None
    return Playback(stored["take"], stored["phase"], stored["inputs"], stored.get("seat", 0.0))


def is_edited(rig: Object) -> bool:
    """Whether the artist has changed the keys of the rig's action, which makes it theirs."""
    action = _action_of(rig)
    return bool(action) and (ADAPTED not in action or action[ADAPTED]["keys"] != digest(action))


def digest(action: Action) -> str:
    keys = hashlib.sha256(repr(action.frame_range[:]).encode())
    for curve in action_curves(action):
        keys.update(bulk.read(curve.keyframe_points, "co", 2).tobytes())
    return keys.hexdigest()[:16]


def assign(rig: Object, clip: Clip, playback: Playback, scene: Scene, *, pinned: bool) -> None:
    """Makes the clip the rig's action. At the scene's first frame the character is at its own place.

    A loop is shifted by its phase. A clip that plays once, or is `pinned`, keeps the timeline's frames.
    """
    rate, passed = scene_rate(scene), (clip.loops and not pinned) * playback.phase * clip.duration
    travel = clip.velocity - clip.treadmill
    action: Any = write_action(moved(clip, -passed * travel), rig, rate, scene.frame_start - passed * rate)
    for curve in action_curves(action) if clip.loops else ():
        if len(curve.keyframe_points) > 1:
            cycles: Any = curve.modifiers.new("CYCLES")
            if curve.data_path.endswith("location") and np.abs(travel).max() > 1e-6:
                cycles.mode_before = cycles.mode_after = "REPEAT_OFFSET"
    action[ADAPTED] = asdict(playback) | {"keys": digest(action)}
    _unassign(rig)
    action.name = f"{rig.name} {clip.name}"
    play_action(rig, action)


def rest(rig: Object) -> None:
    _unassign(rig)
    for bone in rig.pose.bones:
        bone.matrix_basis = Matrix.Identity(4)


def _unassign(rig: Object) -> None:
    """Takes the action off the rig. One with any of the artist's work in it stays in the file."""
    if action := _action_of(rig):
        theirs = is_edited(rig)
        rig.animation_data.action = None
        if theirs:
            action.pop(ADAPTED, None)
            action.use_fake_user = True
        elif not action.users:
            bpy.data.actions.remove(action)


def _action_of(rig: Object) -> Any:
    return rig.animation_data.action if rig.animation_data else None


def is_tweaked(rig: Object) -> bool:
    """While an NLA strip is being edited, Blender lets nobody change the action."""
    return bool(rig.animation_data and rig.animation_data.use_tweak_mode)
