"""Finds and aims arms and legs that are a single bone each, as on toy-like characters.

Such a bone has no child to show where it ends, and its tail is often an importer's invention.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import UP, extent, length, unit
from .bone_names import is_accessory, is_helper, is_leaf_marker, named_side, says
from .skeleton import Skeleton

_LOWER_BONES = {
    "leg": ("foot", "ankle", "shin", "calf", "knee", "lowerleg", "lowleg"),
    "arm": ("hand", "wrist", "forearm", "elbow", "lowerarm"),
}
_WELL_AIMED = np.cos(np.radians(20))


def named_limbs(skeleton: Skeleton) -> dict[int, str]:
    """Return the bones that are named as a whole arm or leg and carry no other, each with "arm" or "leg"."""
    names = skeleton.names
    real = [name for name, deforms in zip(names, skeleton.deforms, strict=True) if deforms]
    return {
        joint: kind
        for kind, lower in _LOWER_BONES.items()
        if not any(says(name, *lower) for name in real)
        for joint in _side_leaves(skeleton)
        if says(names[joint], kind) and named_side(names[joint]) != "centre"
    }


def standing_legs(skeleton: Skeleton) -> list[int]:
    """Return the single bones that reach from the trunk down to the ground, below every other joint."""
    heads, tails = skeleton.heads, skeleton.tails
    lowest = heads[skeleton.deforms & (skeleton.parents >= 0), 2].min(initial=np.inf)
    return [
        joint
        for joint in _side_leaves(skeleton)
        if unit(heads[joint] - tails[joint])[2] > 0.8
        and heads[joint, 2] - lowest < 0.3 * (heads[joint, 2] - tails[joint, 2])
    ]


def aimed_by_names(skeleton: Skeleton) -> Skeleton:
    """Aim limbs that point up or forward at where they are likely to end, when there is no mesh to tell.

    A leg then goes down to the ground, and an arm straight out to its side. Only tails move: the bones' axes
    stay, as a clip's poses are read against them.
    """
    heads, tips = skeleton.heads, skeleton.tails.copy()
    limbs = named_limbs(skeleton)
    for joint, kind in limbs.items():
        way = unit(skeleton.tails[joint] - heads[joint])
        outwards = unit((heads[joint] - heads[list(limbs)].mean(axis=0)) * (1, 1, 0))
        if kind == "leg" and way[2] > -0.5 and heads[joint, 2] > 0:
            tips[joint] = heads[joint] * (1, 1, 0)
        elif kind == "arm" and way[2] > -0.5 and way @ outwards < 0.5:
            tips[joint] = heads[joint] + 0.6 * extent(heads) * outwards
    return replace(skeleton, tails=tips)


def aimed_by_skin(skeleton: Skeleton, vertices: Floats, owners: Ints) -> Skeleton:
    """Make each one-bone limb end where its skin does.

    `owners` gives the joint that has most of the weight of each of the (vertices, 3).
    """
    heads, ground, height = skeleton.heads, vertices[:, 2].min(), np.ptp(vertices[:, 2])
    skins = {joint: vertices[owners == joint] for joint in _side_leaves(skeleton) if joint in owners}
    limbs = {joint: kind for joint, kind in named_limbs(skeleton).items() if joint in skins}
    if heads[skeleton.deforms & (skeleton.parents >= 0), 2].min(initial=np.inf) > ground + 0.15 * height:
        # No joint is low enough to be an ankle, so whatever stands on the ground is a whole leg.
        legs = [joint for joint, skin in skins.items() if skin[:, 2].min() < ground + 0.02 * height]
        arms = [joint for joint, skin in skins.items() if extent(skin) > 0.2 * height and len(legs) == 2]
        limbs = dict.fromkeys(arms, "arm") | dict.fromkeys(legs, "leg") | limbs
    tips = {}
    for joint, kind in limbs.items():
        reach = skins[joint] - heads[joint]
        way = -UP if kind == "leg" else unit(reach.min(axis=0) + reach.max(axis=0))
        tips[joint] = heads[joint] + way * (reach @ way).max()
    return aimed_at(skeleton, tips)


def _side_leaves(skeleton: Skeleton) -> list[int]:
    """Return the deforming bones that carry no other, and hang from the trunk beside another like them."""
    names, heads = skeleton.names, skeleton.heads
    leaves = [
        joint
        for joint, parent in enumerate(skeleton.parents.tolist())
        if skeleton.deforms[joint]
        and all(is_leaf_marker(names[child]) for child in skeleton.children[joint])
        and (parent < 0 or named_side(names[parent]) == "centre")
        and not (is_accessory(names[joint]) or is_helper(names[joint]))
    ]
    leaves = [joint for joint in leaves if not _is_under_a_shin(skeleton, joint)]
    near = 0.02 * extent(heads)
    return [
        joint
        for joint in leaves
        if any(
            skeleton.parents[other] == skeleton.parents[joint]
            and abs(heads[other, 2] - heads[joint, 2]) < near < length(heads[other] - heads[joint])
            for other in leaves
        )
    ]


def _is_under_a_shin(skeleton: Skeleton, joint: int) -> bool:
    """Return whether the bone starts where a hanging chain would end, as a foot that IK moves does."""
    heads, parents = skeleton.heads, skeleton.parents
    for shin in np.flatnonzero(skeleton.deforms & (parents >= 0)).tolist():
        thigh, gap = heads[shin] - heads[parents[shin]], heads[joint] - heads[shin]
        in_line = unit(thigh)[2] < -0.7 and unit(gap) @ unit(thigh) > 0.85
        ends = all(is_leaf_marker(skeleton.names[child]) for child in skeleton.children[shin])
        if in_line and ends and parents[shin] != parents[joint] and length(gap) < 2 * length(thigh):
            return True
    return False


def aimed_at(skeleton: Skeleton, tips: dict[int, Floats]) -> Skeleton:
    """Give the bones in `tips` new tails. One that already points along its limb keeps its axes."""
    tails, rotations = skeleton.tails.copy(), skeleton.rotations.copy()
    for joint, tip in tips.items():
        reach = tip - skeleton.heads[joint]
        along = unit(reach)
        if along.any() and along @ rotations[joint, :, 1] < _WELL_AIMED:
            across = max((np.cross(along, axis) for axis in rotations[joint].T[::-1]), key=length)
            rotations[joint] = np.column_stack([unit(across), along, np.cross(unit(across), along)])
        if along.any():
            way = rotations[joint, :, 1]
            tails[joint] = skeleton.heads[joint] + way * length(reach) / (way @ along)
    return replace(skeleton, tails=tails, rotations=rotations)
