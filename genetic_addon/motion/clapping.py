"""Making the palms meet in a clap, whatever the body's shoulders, arms and hands."""

from __future__ import annotations

import numpy as np

from ..body.anatomy.limbs import Limb, fingers
from ..math3d.arrays import Floats
from ..math3d.rotations import inverse, rotate
from ..math3d.vectors import length, norms, units
from .clip import Clip
from .reaching import reaching
from .solver.hull import Hull

_PALM = 0.24
"""How far the middle of a palm is beyond the wrist, in forearms, where no skin tells."""
_THICKNESS = 0.07
"""The distance from a palm's middle to its skin, in forearms, where no skin tells."""
_GIVE = 0.7
"""The share of the hands' thickness that is kept between their middles. Palms are hollow and soft."""
_ACROSS = np.array([0.88, 0.22, -0.4])
"""From the right palm to the left one as they meet: to the chest's left, forward and up."""


def with_palms_meeting(clip: Clip, hull: Hull | None) -> Clip:
    """Return the clip with both arms moved so that the palms touch each time that they are nearest.

    The hands keep their rotations. If the arms are too short, they come as near as they can.
    """
    anatomy = clip.anatomy
    arms = [arm for arm in anatomy.limbs_of("arm")[:2] if arm.bend is not None]
    if [arm.side for arm in arms] != ["left", "right"] or not anatomy.spine:
        return clip
    chest = clip.world_rotations[:, anatomy.spine[-1]]
    across = units(_ACROSS @ [anatomy.left, anatomy.forward, anatomy.up])
    for _ in range(2):  # A hand that has no bone of its own turns with its forearm.
        (left, left_depth), (right, right_depth) = (_palm(clip, arm, hull, chest @ across) for arm in arms)
        apart = rotate(inverse(chest), left - right)
        if not len(claps := _nearest_frames(apart @ across, clip.loops)):
            return clip
        misses = _GIVE * (left_depth + right_depth)[claps, None] * across - apart[claps]
        frames, period = np.arange(len(clip)), len(clip) - 1 if clip.loops else None
        move = rotate(chest, np.column_stack([np.interp(frames, claps, m, period=period) for m in misses.T]))
        clip = reaching(reaching(clip, arms[0], move / 2), arms[1], -move / 2)
    return clip


def _nearest_frames(gaps: Floats, loops: bool) -> np.ndarray:
    """Return the frames in which the hands stop closing, and are nearer than they usually are."""
    gaps = gaps[:-1] if loops else gaps
    around = np.pad(gaps, 1, "wrap" if loops else "edge")
    return np.flatnonzero((gaps <= around[:-2]) & (gaps < around[2:]) & (gaps < np.median(gaps)))


def _palm(clip: Clip, arm: Limb, hull: Hull | None, across: Floats) -> tuple[Floats, Floats]:
    """Return the (frames, 3) middle of a hand, and half its (frames,) thickness along `across`."""
    assert arm.bend is not None
    heads, hand = clip.skeleton.heads, arm.chain[-1]
    wrist = clip.skeleton.tails[hand] if arm.end is None else heads[hand]
    forearm, turns = wrist - heads[arm.bend], clip.world_rotations[:, hand]
    middle = wrist + (0 if arm.end is None else _PALM) * forearm
    depth = np.full(len(clip), _THICKNESS * length(forearm))
    # A hand without fingers may have a second bone. What reaches further than a forearm is a prop.
    bones = [hand, *(() if fingers(clip.skeleton, arm) else clip.skeleton.children[hand])]
    skin = hull.points[np.isin(hull.owners, bones)] if hull and arm.end is not None else np.zeros((0, 3))
    if len(skin := skin[norms(skin - wrist) < length(forearm)]) > 8:
        middle = skin.mean(axis=0)
        depth = np.ptp(np.quantile(rotate(inverse(turns), across) @ skin.T, (0.1, 0.9), axis=1), axis=0) / 2
    return clip.positions[:, hand] + turns @ (middle - heads[hand]), depth
