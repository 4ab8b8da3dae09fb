"""Planting a leg that has no foot bone. It rocks over its sole from the heel to the toe."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import product

import numpy as np

from ...body.anatomy.limbs import Limb
from ...body.anatomy.model import Anatomy
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import about_z, heading, rotate
from ...math3d.vectors import unit
from ..clip import Clip
from ..feet import Foot, Point, ground_level, leg_length


def is_footless(leg: Limb, anatomy: Anatomy) -> bool:
    """Whether this is a person's leg without an ankle."""
    return anatomy.upright and leg.end is None


def is_stiff(leg: Limb, anatomy: Anatomy) -> bool:
    """Whether this is a person's leg with neither knee nor ankle."""
    return is_footless(leg, anatomy) and len(leg.joints) == 1


def sole_corners(clip: Clip, foot: Foot, soles: Sequence[Point]) -> list[Point]:
    """The two ends of the sole's back edge, then those of its front edge. With no sole, all are the tip."""
    tip, skeleton, anatomy = foot.parts["heel"], clip.skeleton, clip.anatomy
    axes = np.array([anatomy.forward, anatomy.left])
    own = np.array([sole.offset for sole in soles if sole.joint == tip.joint] or [tip.offset])
    flat = own[own[:, 2] < own[:, 2].min() + 0.02 * leg_length(skeleton, anatomy)] @ axes.T
    drop = (ground_level(skeleton, anatomy) - skeleton.heads[tip.joint, 2]) * anatomy.up
    corners = product(*zip(flat.min(axis=0), flat.max(axis=0), strict=True))
    return [Point(tip.joint, drop + np.array(corner) @ axes) for corner in corners]


def footprint(clip: Clip, corners: Sequence[Point], frames: Ints, carried: Floats) -> tuple[Ints, Floats]:
    """For one contact: the (frames, 2) corners that bear the weight, and the (4, 3) places of all four.

    `carried` is (frames, 3): the travel to add to frames that belong to a loop's next lap.
    """
    tracks = np.stack([corner.track(clip)[frames] + carried for corner in corners], axis=1)
    on_toe = tracks[:, 2:, 2].sum(axis=1) < tracks[:, :2, 2].sum(axis=1)
    bearing = 2 * on_toe[:, None] + np.arange(2)
    # A leg with a knee keeps its own turn-out, while a stiff one faces as the hips do.
    stiff = all(is_stiff(leg, clip.anatomy) for leg in clip.anatomy.limbs_of("leg"))
    guide = clip.base if stiff else corners[0].joint
    left = (clip.world_rotations[frames, guide] @ clip.anatomy.left).mean(axis=0)
    flat = rotate(about_z(heading(left) - heading(clip.anatomy.left)), np.array([c.offset for c in corners]))
    middle = (tracks[np.arange(len(frames))[:, None], bearing] - flat[bearing]).mean(axis=(0, 1))
    # A leg whose edge is flat on the ground cannot lean sideways, so the foot has to be under its hip.
    hip, across = (clip.positions[frames, corners[0].joint] + carried).mean(axis=0), unit(left * (1, 1, 0))
    return bearing, (flat + middle + (hip - middle) @ across * across) * (1, 1, 0)
