"""Planting a leg that is one bone. It has no ankle, so it rocks over its sole from the heel to the toe."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Floats
from ..body.anatomy import Anatomy, Limb
from .clip import Clip
from .feet import Foot, Point
from .rotations import about_z, heading, rotate


def is_stiff(leg: Limb, anatomy: Anatomy) -> bool:
    """Whether it is a person's leg with neither knee nor ankle."""
    return anatomy.upright and len(leg.joints) == 1 and leg.end is None


def rockers(clip: Clip, foot: Foot, soles: Sequence[Point]) -> list[Point]:
    """The middles of the sole's back and front edges, or twice the leg's tip if its sole is not known."""
    tip, forward = foot.parts["heel"], clip.anatomy.forward
    ahead = [(sole.offset - tip.offset) @ forward for sole in soles if sole.joint == tip.joint] or [0.0]
    drop = -tip.rest(clip.skeleton)[2] * clip.anatomy.up
    return [Point(tip.joint, tip.offset + drop + reach * forward) for reach in (min(ahead), max(ahead))]


def footprint(clip: Clip, edges: Sequence[Point], frames: Floats, carried: Floats) -> tuple[Floats, Floats]:
    """For one contact: which of the two edges bears the weight in each frame, and the (2, 3) places of both.

    `carried` is (frames, 3): the travel to add to frames that belong to a loop's next lap.
    """
    tracks = np.array([edge.track(clip)[frames] + carried for edge in edges])
    bearing = tracks[..., 2].argmin(axis=0)
    left = (clip.turns[frames, edges[0].joint] @ clip.anatomy.left).mean(axis=0)
    flat = rotate(about_z(heading(left) - heading(clip.anatomy.left)), np.array([e.offset for e in edges]))
    places = flat + (tracks[bearing, np.arange(len(frames))] - flat[bearing]).mean(axis=0)
    return bearing, places * (1, 1, 0)
