"""Where a seated body touches its seat, and fitting it to a seat of another height."""

from __future__ import annotations

import numpy as np

from ..math3d.arrays import Floats
from ..math3d.vectors import UP, norms
from .clip import Clip, moved
from .feet import leg_length
from .reaching import reaching
from .retargeting.retarget import hip_joints
from .solver.hull import Hull

_THIGH = 0.11
"""The distance from the hip joints down to the seat, in leg lengths, where no skin tells."""
_SQUASH = 0.025
"""How far flesh and clothes give under the body's weight, in leg lengths."""
_KNEE_AHEAD = 0.19
"""How far a knee is at least before the middle of a seat, as a share of a grown person's height."""
_MOST_RAISED, _MOST_LOWERED = 0.17, 0.15
"""How far a seat may be from the clip's, in leg lengths. On a higher one the feet dangle."""


def is_seated(clip: Clip) -> bool:
    """Return whether a person's thighs stay about level and off the ground, with the feet below the knees."""
    legs = [leg for leg in clip.anatomy.limbs_of("leg") if leg.bend is not None]
    if not (clip.anatomy.upright and legs):
        return False
    hips = clip.positions[:, [leg.joints[0] for leg in legs], 2]
    knees = clip.positions[:, [leg.bend or 0 for leg in legs], 2]
    size = leg_length(clip.skeleton, clip.anatomy)
    return bool((hips - knees).max() < 0.25 * size and knees.min() > 0.3 * size)


def seat_point(clip: Clip, hull: Hull | None) -> Floats:
    """Return (3,): the point of the seat that is under the hips."""
    size, tops = leg_length(clip.skeleton, clip.anatomy), hip_joints(clip.anatomy)
    hips = clip.positions[:, tops].mean(axis=(0, 1))
    if hull:
        skin = hull.only(np.isin(hull.owners, [*tops, *clip.anatomy.spine[:1]])).tracks(clip).mean(axis=0)
        under = skin[norms((skin - hips) * (1, 1, 0)) < 0.25 * size, 2]
        if len(under) and under.min() < hips[2] - _THIGH * size / 2:
            return np.append(hips[:2], max(under.min() + _SQUASH * size, hips[2] - 0.3 * size))
    return hips - _THIGH * size * UP


def calf_room(clip: Clip, sizes: Floats | float, height: float) -> Floats:
    """Return (..., 3): how far forward bodies of these sizes must sit, for their calves to clear the edge.

    The seat is made for a grown person of this `height`.
    """
    anatomy, pose = clip.anatomy, clip.positions[0]
    knees = pose[[leg.bend or leg.joints[-1] for leg in anatomy.limbs_of("leg")]]
    thigh = (knees.mean(axis=0) - pose[hip_joints(anatomy)].mean(axis=0)) @ anatomy.forward
    return np.maximum(_KNEE_AHEAD * height - thigh * np.asarray(sizes), 0)[..., None] * anatomy.forward


def on_seat(clip: Clip, hull: Hull | None, height: float) -> Clip:
    """Return a seated clip with the body on a seat of this height, and the feet where they were."""
    size, legs = leg_length(clip.skeleton, clip.anatomy), clip.anatomy.limbs_of("leg")
    if any(leg.bend is None for leg in legs):
        return clip
    rise = np.clip(height - seat_point(clip, hull)[2], -_MOST_LOWERED * size, _MOST_RAISED * size) * UP
    clip = moved(clip, rise)
    for leg in legs:
        clip = reaching(clip, leg, -rise)
    return clip
