"""Checks of an adapted clip's skin, for faults that no constraint describes."""

from __future__ import annotations

from collections.abc import Iterator

import numpy as np

from ...body.rig.bone_names import says
from ...math3d.arrays import Floats
from ...math3d.rotations import inverse, rotate
from ...math3d.vectors import extent, norms
from ..clip import Clip
from ..feet import find_feet, leg_length
from .constraints import Unmet
from .floor import depths, is_grounded, within_reach
from .hull import Hull, carrying_bones

_STEPPING = 0.25
"""A foot that moves this share of a leg's length about the hips plainly moves."""
_STILL = 0.1
"""A leg that keeps less than this share of that movement is still."""
_SUNK, _BURIED = 0.05, 0.25
"""The depths in leg lengths that earn a warning, for a clip on the ground and for one that is not."""
_HOVERING = 0.05
"""A body that stays this share of a leg's length above the ground is seen to hover."""
_OFF_THE_GROUND = (
    *("swim", "swimming", "tread", "treading", "dive", "diving", "float", "floating", "fly", "flying"),
    *("fall", "falling", "hang", "hanging", "climb", "climbing"),
)


def has_still_legs(source: Clip, result: Clip, hull: Hull) -> bool:
    """Whether the source moves both legs, and the skin at the foot of either side of the result does not."""
    given = _leg_movement(source)
    anatomy, points = result.anatomy, hull.points
    if given < _STEPPING or not len(points):
        return False
    arms = [joint for arm in anatomy.limbs_of("arm") for joint in arm.members]
    low = (points[:, 2] < points[:, 2].min() + 0.15 * np.ptp(points[:, 2])) & ~np.isin(hull.owners, arms)
    feet = hull.only(low)
    moves = _movement(result, feet.tracks(result)) / leg_length(result.skeleton, anatomy)
    sides = feet.points @ anatomy.left > 0
    return any(side.any() and moves[side].max() < _STILL * given for side in (sides, ~sides))


def sunk_skin(clip: Clip, hull: Hull) -> Iterator[Unmet]:
    """The bone whose skin is deepest under the ground, if that is deep enough to be seen."""
    hull = within_reach(clip, hull)
    if not (clip.anatomy.upright and len(hull.points)):
        return
    deep = depths(clip, hull)
    worst = deep.max(axis=1)
    if is_grounded(clip):
        under = np.flatnonzero(worst > _SUNK)
    else:
        under = np.flatnonzero((worst > _BURIED) & (not says(clip.name, *_OFF_THE_GROUND)))
    if len(under):
        joint = carrying_bones(clip.skeleton, clip.anatomy)[hull.owners[deep.max(axis=0).argmax()]]
        yield Unmet("ground", clip.skeleton.names[joint], int(under[0]), int(under[-1]), float(worst.max()))


def hovering_skin(clip: Clip, hull: Hull) -> Iterator[Unmet]:
    """Report a body that never touches the ground, although its clip has planted feet."""
    if clip.contacts and len(hull.points):
        near = within_reach(clip, hull)
        lowest = float((near if len(near.points) else hull).heights(clip).min())
        if (gap := lowest / leg_length(clip.skeleton, clip.anatomy)) > _HOVERING:
            yield Unmet("hover", "", 0, len(clip) - 1, gap)


def _leg_movement(clip: Clip) -> float:
    """How far the stiller foot moves about the hips, in leg lengths. Names serve where no leg was found."""
    skeleton = clip.skeleton
    if feet := find_feet(skeleton, clip.anatomy):
        tracks = np.stack([foot.parts["heel"].track(clip) for foot in feet], axis=1)
        return float(_movement(clip, tracks).min()) / leg_length(skeleton, clip.anatomy)
    named = [joint for joint, name in enumerate(skeleton.names) if says(name, "leg", "foot", "ankle", "knee")]
    return float(_movement(clip, clip.positions[:, named]).max(initial=0)) / (extent(skeleton.heads) / 2)


def _movement(clip: Clip, tracks: Floats) -> Floats:
    """(points,): the size of the space that each of (frames, points, 3) sweeps, as the hips see it."""
    into_hips = inverse(clip.world_rotations[:, [clip.base]])
    return norms(np.ptp(rotate(into_hips, tracks - clip.positions[:, [clip.base]]), axis=0))
