"""Whether a clip takes place on the ground, and which of the skin has to be held above it."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import norms
from ..clip import Clip
from ..contacts import planted_frames
from ..feet import Point, find_feet, leg_length
from .hull import Hull, carrying_bones

SINKING = 0.01
"""The share of a leg's length by which skin may sink, as flesh does where it bears weight."""
_NEAR = 0.02
_LEEWAY = 0.15
"""About the furthest that solving lowers a bone, in leg lengths."""
_POINTS_A_BONE = 3


def is_grounded(clip: Clip) -> bool:
    """Whether the body stands, kneels, sits or lies. In a swim, flight or fall the game sets its height."""
    feet, size = find_feet(clip.skeleton, clip.anatomy), leg_length(clip.skeleton, clip.anatomy)
    if not feet or clip.contacts:
        return bool(feet)
    hips = np.median(clip.positions[:, clip.base, 2])
    if not clip.anatomy.upright:
        return bool(0 < hips < 0.3 * size and clip.positions[..., 2].min() > -0.2 * size)
    # Legs keep their proportion to the clip's, whereas long arms or a large head may be far under.
    knees = [joint for foot in feet for joint in foot.leg.joints]
    heights = [*clip.positions[:, knees, 2].T, *(foot.parts["heel"].track(clip)[:, 2] for foot in feet)]
    lowest, pelvis = np.min(heights, axis=0) / size, clip.positions[:, clip.base, 2] / size
    topples = abs(lowest[0]) < 0.1 and pelvis[0] > 0.6 and pelvis.min() > -0.25
    return bool(topples or (hips > 0 and abs(np.quantile(lowest, 0.25)) < 0.25))


def depths(clip: Clip, hull: Hull) -> Floats:
    """(frames, points): how far under the ground the skin is, in leg lengths."""
    return (np.minimum(hull.points[:, 2], 0) - hull.heights(clip)) / leg_length(clip.skeleton, clip.anatomy)


def within_reach(clip: Clip, hull: Hull) -> Hull:
    """The hull without the points whose bones never come near the ground: in a walk, most of them."""
    lowest = clip.positions[..., 2].min(axis=0) - _LEEWAY * leg_length(clip.skeleton, clip.anatomy)
    return hull.only(lowest[hull.owners] < norms(hull.points - clip.skeleton.heads[hull.owners]))


class SkinFloor:
    """The points of a hull that the solver holds above the ground. They are added as they are found low."""

    def __init__(self, clip: Clip, hull: Hull) -> None:
        hull = within_reach(clip, hull)
        self._hull, self._bones = hull, carrying_bones(clip.skeleton, clip.anatomy)[hull.owners]
        self._chosen: list[int] = []
        self._of_feet = np.zeros(len(hull.points), bool)
        self._free: Bools = np.ones((len(clip), len(hull.points)), bool)
        """A foot that is planted flat is placed by its contact and its sole."""
        planted, size = planted_frames(clip), leg_length(clip.skeleton, clip.anatomy)
        for foot in find_feet(clip.skeleton, clip.anatomy):
            heel = foot.parts["heel"]
            low = hull.points[:, 2] < heel.rest(clip.skeleton)[2] + 0.05 * size
            own = np.isin(self._bones, foot.leg.chain) & (low | (self._bones == foot.leg.end))
            down = np.any([planted[foot.name, part] for part in foot.parts], axis=0)
            level = clip.world_rotations[:, foot.toe.joint, 2, 2] > 0.6
            self._free[np.ix_(down & level, own)] = False
            self._of_feet |= own

    def watch(self, clip: Clip) -> bool:
        """Adds the points that are lowest in this motion. Returns whether any skin sinks in it."""
        # Feet are near the ground in every walk, and their soles are held already.
        deep = np.where(self._free, depths(clip, self._hull) - SINKING * self._of_feet, -np.inf)
        urgency = deep - np.where(self._of_feet, SINKING, -_NEAR)
        for bone in np.unique(self._bones[(urgency > 0).any(axis=0)]):
            own = np.flatnonzero(self._bones == bone)
            held = np.intersect1d(own, self._chosen).astype(int)
            covered = np.maximum(urgency[:, held].max(axis=1, initial=0) + SINKING / 2 * len(held[:1]), 0)
            for _ in range(_POINTS_A_BONE):
                gains = np.maximum(urgency[:, own] - covered[:, None], 0).sum(axis=0)
                if not gains.any():
                    break
                self._chosen.append(int(own[gains.argmax()]))
                covered = np.maximum(covered, urgency[:, self._chosen[-1]] + SINKING / 2)
        return bool((deep > SINKING).any())

    def points(self, clip: Clip) -> dict[Point, Floats]:
        """The chosen points as they move on their bones, with the (frames,) heights to stay above."""
        chosen: Ints = np.array(self._chosen, int)
        hull, joints = self._hull.only(chosen), self._bones[chosen]
        offsets = hull.offsets(clip, joints).swapaxes(0, 1)
        floors = np.where(self._free[:, chosen], np.minimum(hull.points[:, 2], 0), -np.inf).T
        return {Point(int(j), path): floor for j, path, floor in zip(joints, offsets, floors, strict=True)}
