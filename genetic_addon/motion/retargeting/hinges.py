"""The axes about which knees and elbows bend."""

from __future__ import annotations

import numpy as np

from ...body.anatomy.limbs import Limb
from ...body.anatomy.model import Anatomy
from ...body.rig.skeleton import Skeleton
from ...math3d.arrays import Floats
from ...math3d.rotations import inverse, rotate
from ...math3d.vectors import UP, length, norms, unit, units
from ..clip import Clip

_PLAINLY_BENT = np.sin(np.radians(18))


def bones_at(skeleton: Skeleton, limb: Limb, joint: int) -> tuple[Floats, Floats]:
    """At rest: the vectors along the limb's bone that ends at this joint, and the one that starts there."""
    heads, after = skeleton.heads, limb.chain[limb.chain.index(joint) + 1 :]
    tip = heads[after[0]] if after else skeleton.tails[joint]
    if not after and limb.digits:
        tip = heads[list(skeleton.children[joint])].mean(axis=0)
    return heads[joint] - heads[skeleton.parents[joint]], tip - heads[joint]


def rest_hinge(skeleton: Skeleton, anatomy: Anatomy, limb: Limb, joint: int) -> Floats:
    """(3,): turning about it bends the joint further. A straight knee bends back, and an elbow forward."""
    upper, lower = (unit(bone) for bone in bones_at(skeleton, limb, joint))
    bend = np.cross(upper, lower)
    if length(bend) > _PLAINLY_BENT:
        return unit(bend)
    usual = np.cross(upper, anatomy.forward if limb.kind == "arm" else -anatomy.forward)
    return unit(usual if length(usual) > 0.2 else np.cross(upper, UP))


def moving_hinge(clip: Clip, limb: Limb, joint: int) -> tuple[Floats, Floats]:
    """The hinge as the clip uses it, in the rest axes of the bone above the joint and of the one below."""
    upper, lower = (unit(bone) for bone in bones_at(clip.skeleton, limb, joint))
    rotations = clip.rotations[:, joint]
    bends = np.cross(upper, rotate(rotations, lower))
    plain = norms(bends) > _PLAINLY_BENT
    if not plain.any():
        axis = rest_hinge(clip.skeleton, clip.anatomy, limb, joint)
        return axis, axis
    return units(bends[plain].sum(axis=0)), units(rotate(inverse(rotations), bends)[plain].sum(axis=0))


def bend_angles(skeleton: Skeleton, rotations: Floats, limb: Limb, joint: int, axis: Floats) -> Floats:
    """(frames,) radians from straight, about an axis fixed in the lower bone; negative is the wrong way."""
    upper, lower = bones_at(skeleton, limb, joint)
    above = upper @ rotations[:, joint]
    return np.arctan2(above @ np.cross(lower, axis), above @ (lower - (lower @ axis) * axis))
