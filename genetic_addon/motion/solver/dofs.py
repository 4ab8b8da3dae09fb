"""Which joints the solver may turn, how readily, and how far."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence

import numpy as np

from ...body.anatomy.limbs import Limb, long_bones
from ...body.rig.bone_geometry import ancestors
from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY, inverse, rotate, to_vectors
from ..clip import Clip
from ..retargeting.bone_map import has_two_long_bones
from ..retargeting.hinges import bend_angles, moving_hinge, rest_hinge
from .kinematic_chain import Dof

# Stiffness, ease in seconds, and the range in degrees either way from rest about each axis.
_BALLS = {
    "hip": (1.0, 0.08, 120),
    "ankle": (1.0, 0.07, 55),
    "toe": (0.3, 0.04, 70),
    "shoulder": (1.0, 0.1, 170),
    "wrist": (1.0, 0.1, 70),
    "girdle": (12.0, 0.08, 25),
    "trunk": (15.0, 0.12, 35),
}
_STRAIGHTEST = np.radians((3.0, 7.0))
"""A knee keeps at least the first angle, and is never straightened to less than the second: it would snap."""
_MOST_BENT = np.radians(155)


def find_dofs(
    clip: Clip, feet: Iterable[int], others: Iterable[int], tilts: Sequence[Floats] = ()
) -> list[Dof]:
    """The degrees of dof that move these joints. Legs alone place feet; other joints may bend the trunk.

    `tilts` are the axes about which the body may also turn as a whole.
    """
    skeleton, anatomy = clip.skeleton, clip.anatomy
    limb_of = {joint: limb for limb in anatomy.limbs for joint in limb.members}
    feet = set(feet)
    joints = {above for joint in feet for above in ancestors(skeleton, joint) if above in limb_of}
    joints |= {above for joint in others for above in ancestors(skeleton, joint)}
    joints -= set(ancestors(skeleton, clip.base))
    turned = sorted(joints | ({clip.base} if len(tilts) else set()))
    vectors = dict(zip(turned, to_vectors(clip.rotations[:, turned]).swapaxes(0, 1), strict=True))
    dofs = []
    for joint in turned:
        limb = limb_of.get(joint)
        if joint == clip.base:
            dofs += _ball(joint, "trunk", {joint: np.zeros((len(clip), 3))}, np.array(tilts))
        elif limb is None:
            dofs += _ball(joint, "trunk", vectors)
        elif joint in limb.girdle:
            dofs += _ball(joint, "girdle", vectors) if limb.kind != "leg" else []
        elif joint == limb.joints[0]:
            dofs += _ball(joint, "hip" if limb.kind == "leg" else "shoulder", vectors)
        elif joint in limb.joints:
            if not has_two_long_bones(limb, anatomy) or joint == long_bones(limb)[1][0]:
                dofs.append(_hinge(clip, limb, joint))
        elif joint == limb.end:
            dofs += _ball(joint, "ankle" if limb.kind == "leg" else "wrist", vectors)
        elif joint in feet:
            dofs += _ball(joint, "toe", vectors, anatomy.left[None])
    return dofs


def _ball(joint: int, kind: str, vectors: Mapping[int, Floats], axes: Floats = IDENTITY) -> list[Dof]:
    """A ball joint's degrees of dof. Its limits widen to admit the clip's own poses, but no more."""
    stiffness, ease, degrees = _BALLS[kind]
    reach, angles = np.radians(degrees), vectors[joint] @ axes.T
    lowest, highest = np.minimum(-reach - angles, -0.15), np.maximum(reach - angles, 0.15)
    return [Dof(joint, axis, stiffness, ease, lowest[:, n], highest[:, n]) for n, axis in enumerate(axes)]


def _hinge(clip: Clip, limb: Limb, joint: int) -> Dof:
    upper, lower = moving_hinge(clip, limb, joint)
    # A forearm twists under its hinge, which therefore cannot be fixed in it if it twists much.
    steady = rotate(inverse(clip.rotations[:, joint]), upper) @ lower
    axis = lower if steady.mean() > 0.5 else rest_hinge(clip.skeleton, clip.anatomy, limb, joint)
    angles = bend_angles(clip.skeleton, clip.rotations, limb, joint, axis)
    straightest = np.clip(angles, *_STRAIGHTEST)
    if not has_two_long_bones(limb, clip.anatomy) and angles.min() < _STRAIGHTEST[0]:
        straightest = np.full(len(clip), angles.min() - 0.1)  # An animal's wrist bends both ways.
    return Dof(joint, axis, 0.7, 0.08, straightest - angles, np.maximum(_MOST_BENT - angles, 0))
