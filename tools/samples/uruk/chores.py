"""Every chore as an action on the villagers' rig."""

from collections.abc import Callable, Iterable

import bpy
import numpy as np

from genetic_addon.blender import bulk
from genetic_addon.blender.animation.actions import play_action, write_action
from genetic_addon.blender.animation.curves import action_curves
from genetic_addon.blender.read.rigs import read_skeleton
from genetic_addon.body.rig.skeleton import Skeleton
from genetic_addon.motion.clip import Clip
from samples.villagers.maths import Array
from samples.villagers.objects import add_armature, rounded
from samples.villagers.posing import RATE

from . import court, crafts, gathering, living, market
from .acting import performed

ACTS = living.ACTS | crafts.ACTS | gathering.ACTS | market.ACTS | court.ACTS


def _needed(keys: Array, tolerance: float) -> Array:
    """Which of the (frames, 2) keys must stay, for straight lines between them to pass near the rest."""
    kept = np.zeros(len(keys), bool)
    kept[[0, -1]] = True
    while (misses := np.abs(np.interp(keys[:, 0], *keys[kept].T) - keys[:, 1])).max() > tolerance:
        kept[misses.argmax()] = True
    return kept


def _thin(curve: bpy.types.FCurve) -> None:
    """Keep the file small. The legs are held closest, so that planted feet stay still."""
    points, bone = curve.keyframe_points, curve.group.name
    keys = rounded(bulk.read(points, "co", 2))
    finger, leg = bone[-3].isdigit(), bone.startswith(("Hips", "UpperLeg", "LowerLeg", "Foot"))
    kept = _needed(keys, 0.01 if finger else 0.0004 if leg else 0.001)
    for point in np.flatnonzero(~kept)[::-1]:
        points.remove(points[point], fast=True)
    for side in ("left", "right"):
        bulk.write(points, f"handle_{side}_type", np.zeros(len(points)), np.int32)
        bulk.write(points, f"handle_{side}", keys[kept])
    bulk.write(points, "co", keys[kept])


def build() -> None:
    add_actions(lambda skeleton: (performed(name, act(), skeleton) for name, act in ACTS.items()))


def add_actions(clips: Callable[[Skeleton], Iterable[Clip]]) -> None:
    """Build the rig into the current empty scene, with an action for each of the clips made for it."""
    armature, scene = add_armature(), bpy.context.scene
    skeleton = read_skeleton(armature, armature.data.bones.keys())
    for clip in clips(skeleton):
        action = write_action(clip, armature, RATE)
        for curve in action_curves(action):
            _thin(curve)
        action.use_fake_user = True
    play_action(armature, action)
    scene.render.fps, scene.frame_end = RATE, round(action.frame_end) - 1
