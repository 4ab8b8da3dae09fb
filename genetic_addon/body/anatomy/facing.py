"""Finds which way a skeleton faces. No single sign is sure, so several vote."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.vectors import UP, extent, unit
from ..rig.bone_geometry import path_between
from ..rig.bone_names import named_side, says
from ..rig.skeleton import Skeleton
from .branches import Branch
from .limbs import divide_limb
from .symmetry import Symmetry


def find_forward(
    skeleton: Skeleton, symmetry: Symmetry, branches: list[Branch], trunk: list[int], vertical: bool
) -> Floats:
    """Return the (3,) forward direction, which is level and lies in the plane of symmetry."""
    axis = np.cross(symmetry.across, UP)  # Forward, if `across` points to the character's left.
    sides = {"left": 1.0, "right": -1.0, "centre": 0.0}
    voters = [branch for branch in branches if symmetry.posed or branch.kind == "leg"]
    named = [
        sides[named_side(skeleton.names[b.chain[0]])] * np.sign(symmetry.offsets[b.chain[0]]) for b in voters
    ]
    # Names of sides count for less than toes, because a mirrored rig has them the wrong way round.
    vote = (0.8 if symmetry.posed else 10) * _mean(named) - 0.3 * axis[1] + 0.01 * axis[0]
    vote += _mean([_leg_vote(skeleton, leg, axis, vertical) for leg in branches if leg.kind == "leg"])
    size = extent(skeleton.heads)
    # A serpent may rear higher than it is long, but it has no toes to go by.
    if trunk and (not vertical or (not branches and np.ptp(skeleton.heads[trunk] @ axis) > 0.3 * size)):
        vote += _trunk_vote(skeleton, branches, trunk, axis)
    elif symmetry.posed:  # A long tail trails behind an upright body too, whichever way its knees bend.
        along = skeleton.heads @ axis
        tail = [along[j] - np.median(along) for j in trunk if says(skeleton.names[j], "tail")]
        if abs(trail := max(tail, key=abs, default=0.0)) > 0.25 * size:
            vote -= 3.0 * np.sign(trail)
    return (axis if vote >= 0 else -axis) + 0.0


def _mean(votes: list[float]) -> float:
    return float(np.mean(votes)) if votes else 0.0


def _leg_vote(skeleton: Skeleton, leg: Branch, axis: Floats, vertical: bool) -> float:
    """Vote on whether `axis` is forward: toes point forwards, and so does a person's knee."""
    heads = skeleton.heads
    limb = divide_limb(skeleton, leg.chain, "leg", "centre", np.ones(len(skeleton)), vertical)
    if limb.end is None:
        return 0.0
    hip, ankle = heads[limb.joints[0]], heads[limb.end]
    if limb.digits:
        vote = 2.0 * float(unit(heads[leg.chain[-1]] - ankle) @ axis)
    else:
        vote = float(skeleton.rotations[limb.end, :, 1] @ axis)
    if not vertical:
        return 0.4 * vote
    if limb.bend is not None:
        knee = float((heads[limb.bend] - (hip + ankle) / 2) @ axis) / extent(np.array([hip, ankle]))
        vote += float(np.clip(15 * knee, -0.8, 0.8))
    return vote


def _trunk_vote(skeleton: Skeleton, branches: list[Branch], trunk: list[int], axis: Floats) -> float:
    """Vote on whether `axis` is forward: a head is named so, is above the tail, and has more bones."""
    heads, size = skeleton.heads, extent(skeleton.heads)
    along = heads @ axis
    front, back = max(trunk, key=lambda j: along[j]), min(trunk, key=lambda j: along[j])
    middle = (along[front] + along[back]) / 2
    vote = 0.0
    for weight, said in ((3.0, ("head", "jaw", "neck")), (-2.0, ("tail",))):
        named = [along[joint] - middle for joint in trunk if says(skeleton.names[joint], *said)]
        vote += weight * float(np.sign(_mean(named)))
    vote += float(np.clip(4 * (heads[front, 2] - heads[back, 2]) / size, -0.7, 0.7))
    near_front, near_back = (
        np.sum(np.linalg.norm(heads - heads[j], axis=1) < 0.15 * size) for j in (front, back)
    )
    vote += 1.5 * float(near_front - near_back) / float(near_front + near_back)
    legs = [branch for branch in branches if branch.kind == "leg"]
    if len(legs) > 2:  # A rig grows from its hips, so the forelegs hang deeper in the hierarchy.
        legs.sort(key=lambda leg: along[leg.chain[0]])
        vote += 0.7 * float(np.sign(legs[-1].mount - legs[0].mount))
    elif branches:  # Wings and fins sweep back, and the tail is further from them than the nose is.
        vote -= 1.5 * _mean([float(unit(b.span) @ axis) for b in branches if b.kind != "leg"])
        mount = max(branches, key=lambda branch: branch.length).mount
        ahead, behind = (len(path_between(skeleton, mount, joint)) for joint in (front, back))
        vote += 3.0 * (behind - ahead) / (behind + ahead)
    others = [along[branch.chain[0]] for branch in branches if branch.kind != "leg"]
    if len(legs) == 2 and others:  # Wings and arms lie ahead of the legs, even if those trail in flight.
        vote += 2.5 * float(np.sign(_mean(others) - along[legs[0].chain[0]]))
    return vote
