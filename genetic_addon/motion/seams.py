"""Where a walk or a run that is no loop can start again without a visible jump."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ..math3d.arrays import Bools
from .clip import Clip
from .contacts import planted_frames
from .cycles import find_period, goes_somewhere
from .feet import find_feet

_SETTLING = 0.25
"""Seconds in which a player hides the difference between the two poses."""
_MOST_FRAMES = 600
"""Of a long capture, only so many are compared."""
_SHORTNESS = 0.5
"""How much worse a seam counts that repeats almost nothing of the clip than one that repeats it all."""


def find_seam(clip: Clip) -> tuple[int, int] | None:
    """Two frames: on reaching the second, a player goes on from the first. One foot is planted at both.

    None for a loop, and for a clip that goes nowhere or does not repeat a cycle.
    """
    period = None if clip.loops or not goes_somewhere(clip) else find_period(clip)
    if period is None:
        return None
    count = min(len(clip), _MOST_FRAMES)
    joints = [*clip.anatomy.spine, *(joint for limb in clip.anatomy.limbs for joint in limb.chain)]
    # In the world's axes, so that a capture which bends round a corner is not joined across it.
    under_hips = clip.positions[:count, [clip.base]] * (1, 1, 0)
    poses = (clip.positions[:count, joints] - under_hips).reshape(count, -1)
    poses = np.hstack([poses, 0.1 * clip.rate * np.array(np.gradient(poses, axis=0))])
    squares = np.sum(poses**2, axis=1)
    gaps = np.sqrt(np.maximum(squares[:, None] + squares - 2 * poses @ poses.T, 0))
    spans = np.arange(count) - np.arange(count)[:, None]
    costs = np.where(spans > 0.7 * period * clip.rate, gaps * (1 + _SHORTNESS * (1 - spans / count)), np.inf)

    planted, candidates = planted_frames(clip), []
    # A runner's foot is down for less time than the settling takes.
    for frames in (round(_SETTLING * clip.rate) + 1, 1):
        for foot in find_feet(clip.skeleton, clip.anatomy):
            down = [planted[foot.name, part][:count] for part in foot.parts]
            # While only this foot is down, no other has to be held still as well.
            others = sum(own[:count] for (name, _), own in planted.items() if name != foot.name)
            alone: Bools = np.pad(down[-1] & (others == 0), (0, frames - 1))
            steady = np.asarray(sliding_window_view(alone, frames).all(axis=1))
            allowed = np.where(steady[:, None] & down[-1], costs, np.inf)
            first, last = np.unravel_index(allowed.argmin(), allowed.shape)
            candidates.append((allowed[first, last], int(first), int(last)))
        if candidates and np.isfinite(min(candidates)[0]):
            return min(candidates)[1:]
    return None
