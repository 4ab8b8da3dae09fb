"""Reading clips whose joints are animated objects, as they are in a file that has no armature."""

from __future__ import annotations

import re
from typing import Any

import bpy
import numpy as np
from bpy.types import Object, Scene

from ...body.anatomy.hints import AnatomyHints
from ...math3d.arrays import Floats
from ...motion.clip import Clip
from ...motion.retargeting.capture import from_joints
from ..animation.curves import curves_by_slot
from .clips import evaluated, isolated_copies, key_frames, own_actions, sample_frames
from .rigs import bone_axes

_Takes = dict[str, dict[Object, tuple[Any, Any]]]
_FEWEST_ANIMATED = 3
"""Fewer animated objects are a camera or a prop, and not a skeleton."""


def animated_joints(scene: Scene) -> list[Object]:
    """The tree of objects with the most animation, parents first. It is empty if there is none."""
    trees = [[item] for item in scene.objects if item.parent is None]
    for tree in trees:
        for item in tree:
            tree += [c for c in item.children if c.type == "EMPTY" or c.animation_data or c.children]
    counts = [sum(bool(_playing(item)) for item in tree) for tree in trees]
    return trees[counts.index(max(counts))] if max(counts, default=0) >= _FEWEST_ANIMATED else []


def node_takes(joints: list[Object]) -> _Takes:
    """For each take, the action and slot that each object plays in it.

    The FBX importer names an action `Object|Take|Layer`. If the actions are named otherwise, or their names
    were cut short, the one take is what the objects are playing now.
    """
    named = {item.name: item for item in joints}
    takes: _Takes = {}
    for action, name in own_actions(joints[0]).items():
        owner, _, take = name.partition("|")
        for slot, _ in curves_by_slot(action):
            if take and owner in named:
                takes.setdefault(take.rpartition("|")[0] or take, {})[named[owner]] = action, slot
    tracked: _Takes = {}  # The glTF importer puts each take on an NLA track of its name.
    for item in joints:
        for track in item.animation_data.nla_tracks if item.animation_data else ():
            for strip in (strip for strip in track.strips[:1] if strip.action):
                tracked.setdefault(track.name, {})[item] = strip.action, getattr(strip, "action_slot", None)
    if tracked:
        return tracked
    now = {item: playing for item in joints if (playing := _playing(item))}
    return takes if any(now.items() <= take.items() for take in takes.values()) else {"Scene": now}


def read_node_clip(joints: list[Object], takes: _Takes, scene: Scene, name: str, hints: AnatomyHints) -> Clip:
    """Reads one of the `node_takes` as Blender plays it."""
    matrices, rate = played_matrices(joints, takes, scene, name)
    parents = np.array([-1, *(joints.index(item.parent) for item in joints[1:])])
    axes, places = bone_axes(matrices[..., :3, :3]), matrices[..., :3, 3]
    return from_joints(name, _names_in_file(joints), parents, rate, axes, places, hints)


def played_matrices(joints: list[Object], takes: _Takes, scene: Scene, name: str) -> tuple[Floats, float]:
    """Returns the (frames, objects, 4, 4) world matrices of one of the `node_takes`, and its frame rate."""
    take = takes[name]
    bags = [bag for action, own in take.values() for slot, bag in curves_by_slot(action) if slot == own]
    curves = [curve for bag in bags for curve in bag]
    frames, rate = sample_frames(name, np.concatenate([np.zeros(0), *key_frames(curves)]), scene)
    with isolated_copies(joints, scene) as (copies, scratch):
        for item, copy in zip(joints, copies, strict=True):
            if item in take:
                playing: Any = copy.animation_data_create()
                playing.use_nla, playing.action = False, take[item][0]
                if take[item][1] is not None:
                    playing.action_slot = take[item][1]
        played = [[np.array(one.matrix_world) for one in now] for now in evaluated(copies, scratch, frames)]
    return np.array(played, dtype=np.float64), rate


def _names_in_file(joints: list[Object]) -> list[str]:
    """The joints' names, without the number that an import adds where the open file has a name already."""
    names = [item.name for item in joints]
    others = set(bpy.data.objects.keys()) - set(names)
    plain = [name[:-4] if re.search(r"\.\d{3}$", name) and name[:-4] in others else name for name in names]
    return plain if len(set(plain)) == len(plain) else names


def _playing(item: Object) -> tuple[Any, Any] | None:
    playing = item.animation_data
    return (playing.action, getattr(playing, "action_slot", None)) if playing and playing.action else None
