"""Where a prop sits in the right hand, and when it is there."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ...body.anatomy.model import Anatomy
from ...body.rig.skeleton import Skeleton
from ...math3d.arrays import Floats, smoothstep
from ...math3d.rotations import swing
from ...math3d.vectors import UP, length
from ..record import Act
from .movement import joined, presence

_GROWS = 0.25
"""The seconds in which a prop appears."""


def grip(skeleton: Skeleton, anatomy: Anatomy) -> tuple[int, Floats] | None:
    """Return the hand's joint and the (4, 4) rest matrix of a prop in it, or None if there is no arm.

    With the arm hanging and the palm toward the thigh, the prop's axes are the world's.
    """
    arms = sorted(anatomy.limbs_of("arm"), key=lambda arm: arm.side != "right")
    if not arms:
        return None
    arm, heads = arms[0], skeleton.heads
    hand, forearm = arm.chain[-1], heads[arm.chain[-1]] - heads[arm.bend or arm.joints[0]]
    knuckles = heads[list(skeleton.children[hand])]
    if arm.end is None:  # Fingers, if any, grow from the forearm.
        palm = knuckles.mean(axis=0) if len(knuckles) else skeleton.tails[hand]
        along = palm - heads[hand]
    else:
        along = max(knuckles - heads[hand], key=length) if len(knuckles) > 2 else 0.35 * forearm
        palm = heads[hand] + 0.9 * along
    matrix = np.eye(4)
    matrix[:3, :3] = swing(-UP, along)
    matrix[:3, 3] = palm + 0.1 * length(forearm) * matrix[:3, 0]
    return hand, matrix


def prop_sizes(acts: Sequence[Act], times: Floats) -> dict[str, Floats]:
    """Return the (frames,) size of each prop that shows: 1 while it is held, and 0 while it is not."""
    sizes: dict[str, Floats] = {}
    for act in joined(acts):
        if act.prop:
            frames = slice(*np.searchsorted(times, (act.start, act.end)))
            size = sizes.setdefault(act.prop, np.zeros(len(times)))
            size[frames] = smoothstep(presence(act, times[frames], _GROWS))
    return sizes
