"""Making motion capture usable: its rest pose may be no pose at all, and its floor anywhere."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...body.anatomy.detection import find_anatomy
from ...body.anatomy.hints import AnatomyHints, check_hints
from ...body.anatomy.symmetry import find_symmetry
from ...body.rig.bone_names import says
from ...diagnostics import GeneticError, warn
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.rotations import (
    IDENTITY,
    about_mean,
    about_z,
    frame_of,
    from_vectors,
    heading,
    inverse,
    mean_rotation,
    rotate,
    swing,
    to_vectors,
)
from ...math3d.vectors import UP, norms, units
from ..clip import Clip, from_world, with_rest
from ..feet import find_feet, foot_points, leg_length
from .reference_pose import (
    LEG_WORDS,
    is_person,
    joint_skeleton,
    rests_as_figure,
    rests_neutrally,
    stood_up,
    with_rest_from_motion,
)

_FORWARD = np.array([0.0, -1.0, 0.0])
_MOST_ASKEW = 0.04
"""A steeper floor is a real slope or a stair, and is kept."""


def without_calibration_pose(clip: Clip) -> Clip:
    """Drops the T-pose that a converter put in the first frame, and any frames that fade out of it."""
    most = max(round(0.06 * clip.rate), 2)
    start = clip.rotations[: 3 * most + 1]
    steps = norms(to_vectors(inverse(start[:-1]) @ start[1:])).mean(axis=1)
    usual = float(np.median(steps[min(most, len(steps) - 1) :]))
    if steps[:2].max() < max(5 * usual, 0.04):
        return clip
    first = int(np.flatnonzero(steps[:most] > 2 * usual)[-1]) + 1
    return replace(clip, rotations=clip.rotations[first:], translations=clip.translations[first:])


def normalised_capture(readings: Sequence[Clip], hints: AnatomyHints) -> Clip:
    """The capture with a standing rest pose, on the ground, starting at the origin and facing forward.

    `readings` are the same capture with each axis that may be up, the usual one first.
    """
    plausible = [clip for clip in readings if rests_as_figure(clip)]
    clip = max(plausible or readings, key=lambda one: (one.anatomy.upright, len(one.anatomy.limbs_of("leg"))))
    if plausible and rests_neutrally(clip):
        return _facing_forward(_standing(stood_up(clip) if clip.anatomy.upright else clip, posed=True))
    moving = with_rest_from_motion(stood_up(clip if plausible else readings[0]), hints)
    legs, found = (len(one.anatomy.limbs_of("leg")) for one in (clip, moving))
    if found > legs or (found and is_person(moving.anatomy)):
        return _facing_forward(_standing(moving, posed=False))
    if not legs and any(says(name, *LEG_WORDS) for name in clip.skeleton.names):
        warn(f"No legs were made out in '{clip.name}', so they may not move. Mark them, or give a bone map.")
    return _facing_forward(_standing(clip, find_symmetry(clip.skeleton).posed))


def from_joints(
    name: str,
    names: Sequence[str],
    parents: Ints,
    rate: float,
    axes: Floats,
    places: Floats,
    hints: AnatomyHints,
) -> Clip:
    """The clip of joints that have no rest pose, from their (frames, joints, 3, 3) axes and their places.

    A person who starts at the origin and faces about forward was put there on purpose, and stays as made.
    """
    if not (np.isfinite(axes).all() and np.isfinite(places).all()):
        raise GeneticError(f"'{name}' puts a joint at a place that is not a number. Mend its curves.")
    check_hints(hints, names)
    root = "Root"
    while root in names:
        root += "_"
    turns = np.insert(axes @ inverse(axes[0]), 0, IDENTITY, axis=1)
    places = np.insert(places, 0, 0.0, axis=1)
    skeleton = joint_skeleton((root, *names), np.append(-1, parents + 1), places[0], np.zeros_like(places[0]))
    clip = from_world(name, skeleton, find_anatomy(skeleton, hints), rate, turns, places)
    clip = _standing(with_rest_from_motion(without_calibration_pose(clip), hints), posed=False)
    if not is_person(clip.anatomy):
        return _facing_forward(clip)
    clip = _untwisted(clip, inverse(clip.world_rotations[-1]) @ np.insert(axes[-1], 0, IDENTITY, axis=0))
    near = norms(clip.positions[0, clip.base, :2]) < 0.5 * leg_length(clip.skeleton, clip.anatomy)
    # One who steps sideways may turn the hips that way, and keep only the head forward.
    ahead = (clip.world_rotations[0, [clip.base, clip.anatomy.head or 0]] @ _FORWARD @ _FORWARD).max() > 0.5
    return clip if near and ahead else _facing_forward(clip)


def _untwisted(clip: Clip, axes: Floats) -> Clip:
    """Takes out of a learnt stance any turn or tilt of the trunk that lasts through the whole clip.

    `axes` (joints, 3, 3) are the joints' own at rest. In most rigs one points left all along the trunk.
    That is relied on only if the legs and the arms are both set apart along it.
    """
    skeleton, anatomy = clip.skeleton, clip.anatomy
    pairs = [[limb.chain[0] for limb in anatomy.limbs_of(kind)] for kind in ("leg", "arm")]
    if len(pairs[1]) != 2:
        return clip
    hips, shoulders = (
        units(skeleton.heads[left] - skeleton.heads[right]) @ axes[skeleton.parents[left]]
        for left, right in pairs
    )
    trunk, across = {*anatomy.spine, *anatomy.neck, anatomy.head or 0}, axes @ np.round(hips)
    if min(np.abs(hips).max(), hips @ shoulders) < 0.998 or (across[list(trunk)] @ anatomy.left).min() < 0.2:
        return clip
    turns = np.tile(IDENTITY, (len(skeleton), 1, 1))
    for joint in sorted(trunk - {clip.base}):
        turns[skeleton.subtree(joint)] = swing(across[joint], anatomy.left)
    return with_rest(clip, turns)


def _standing(clip: Clip, posed: bool) -> Clip:
    """Stands the clip on the ground. Unless the rest pose is `posed` neutrally, a person's is learnt."""
    if is_person(clip.anatomy) and clip.anatomy.limbs_of("leg"):
        clip = with_rest(clip, _standing_turns(clip, posed))
        if not posed:
            clip = replace(clip, anatomy=replace(clip.anatomy, forward=_FORWARD))
    return _on_the_ground(clip)


def _trunk_frames(clip: Clip) -> Floats:
    """(frames, 3, 3), whose first axis is up the trunk and second towards its left."""
    anatomy, positions = clip.anatomy, clip.positions
    left, right = (positions[:, leg.joints[0]] for leg in anatomy.limbs_of("leg"))
    return frame_of(positions[:, (*anatomy.neck, anatomy.head)[0]] - (left + right) / 2, left - right)


def _standing_turns(clip: Clip, posed: bool) -> Floats:
    """(joints, 3, 3): a neutral stance, learnt from the frames in which the figure is most upright."""
    anatomy, skeleton = clip.anatomy, clip.skeleton
    forward = anatomy.forward if posed else _FORWARD
    left, trunk = np.cross(UP, forward), _trunk_frames(clip)
    rise = trunk[:, 2, 0]
    upright, stands = np.flatnonzero(rise >= min(rise.max() - 0.015, 0.97)), rise.max() > 0.7
    level = about_z(heading(left) - heading(trunk[..., 1]))[:, None] @ clip.world_rotations

    result: Floats = np.tile(IDENTITY, (len(skeleton), 1, 1))
    if not posed:
        # Measured against the trunk, since a runner's lean is not to be taken for standing straight.
        erect = frame_of(UP, left) @ inverse(trunk[upright])
        result = mean_rotation(erect[:, None] @ clip.world_rotations[upright])
        result[: clip.base] = IDENTITY
        for joint in skeleton.subtree((*anatomy.neck, anatomy.head or 0)[0]):
            straightened = swing(result[joint] @ (skeleton.tails - skeleton.heads)[joint], UP) @ result[joint]
            result[joint] = mean_rotation(level[upright, joint]) if stands else straightened
    for foot in find_feet(skeleton, anatomy):
        ankle = foot.parts["heel"].joint
        for joint, below in pairwise((*foot.leg.joints, ankle)):
            bone = skeleton.heads[below] - skeleton.heads[joint]
            result[joint] = swing(result[joint] @ bone, -UP) @ result[joint]
        members, toe = [ankle, *foot.leg.digits], foot.parts["toe"].rest(skeleton) - skeleton.heads[ankle]
        if stands:
            stance = mean_rotation(level[_flattest(clip, ankle, upright)][:, members])
            result[members] = about_z(heading(forward) - heading(stance[0] @ toe)) @ stance
        elif not posed:
            result[members] = swing(result[ankle] @ toe, forward - 0.4 * UP) @ result[members]
        for toe_joint in () if posed else sorted(foot.leg.digits):
            # A sprinter's toes are bent whenever they are down, so their usual bend is the neutral one.
            bends = clip.rotations[:, toe_joint]
            usual = from_vectors(np.median(about_mean(bends), axis=0)) @ mean_rotation(bends)
            result[toe_joint] = result[skeleton.parents[toe_joint]] @ usual
    return result


def _flattest(clip: Clip, ankle: int, frames: Ints) -> Ints:
    """The frames, among these, in which the foot most surely stands flat: its ankle is low and still."""
    track = clip.positions[:, ankle]
    unrest = (track[:, 2] + 0.1 * clip.rate * norms(np.gradient(track, axis=0)))[frames]
    return frames[unrest <= np.quantile(unrest, 0.1)]


def _on_the_ground(clip: Clip) -> Clip:
    """Moves the rest pose, and the motion, so that in both the lowest foot touches height 0."""
    skeleton = clip.skeleton
    points = foot_points(skeleton, clip.anatomy)
    if not points:
        return clip
    size = leg_length(skeleton, clip.anatomy)
    sole = min(point.rest(skeleton)[2] for point in points) - 0.02 * size
    move = np.append(-skeleton.heads[clip.base, :2], -sole)
    heads, tails = skeleton.heads + move, skeleton.tails + move
    heads[: clip.base], tails[: clip.base] = 0, (skeleton.tails - skeleton.heads)[: clip.base]
    standing = replace(skeleton, heads=heads, tails=tails)
    # Toes are no guide: a captured foot is stiffer than a real one, and digs in as it pushes off.
    ankles = [foot.parts["heel"] for foot in find_feet(skeleton, clip.anatomy)]
    lifts = np.min([point.track(clip)[:, 2] - point.rest(standing)[2] for point in ankles], axis=0)
    lying = clip.positions[:, clip.base :, 2].min(axis=1) - 0.03 * size
    standing_up = clip.world_rotations[:, clip.base, 2, 2] > 0.7
    floor = _floor(clip, lifts, standing_up, size) if standing_up.any() else np.quantile(lying, [0.15])
    positions = clip.positions - floor[:, None, None] * UP
    positions[:, : clip.base] = 0
    return from_world(clip.name, standing, clip.anatomy, clip.rate, clip.world_rotations, positions)


def _floor(clip: Clip, lifts: Floats, frames: Bools, size: float) -> Floats:
    """(frames,): the floor's height under the figure. A studio's is often calibrated a degree or so askew."""
    places = clip.positions[:, clip.base, :2] - clip.positions[:, clip.base, :2].mean(axis=0)
    slope, lowest = np.zeros(2), frames
    for share in (1.0, 0.6, 0.4, 0.4):
        heights = lifts - places @ slope
        lowest = frames & (heights <= np.quantile(heights[frames], share))
        spread = places[lowest] - places[lowest].mean(axis=0)
        # The added term keeps the floor level in any direction in which the figure hardly goes.
        damping = 0.02 * size**2 * len(spread) * np.eye(2)
        slope = np.linalg.solve(spread.T @ spread + damping, spread.T @ lifts[lowest])
    tilt = places @ slope if norms(slope) < _MOST_ASKEW else np.zeros(len(clip))
    return tilt + np.quantile((lifts - tilt)[frames], 0.15)


def _facing_forward(clip: Clip) -> Clip:
    base, forward = clip.base, clip.anatomy.forward
    facing = np.cross(clip.world_rotations[0, base] @ clip.anatomy.left, UP)
    travel = clip.velocity * clip.duration
    # Hips swing from side to side in a walk, so the way that it goes is the surer sign.
    ahead = norms(travel) > leg_length(clip.skeleton, clip.anatomy) and units(travel) @ units(facing) > 0.85
    turn = about_z(heading(forward) - heading(travel if ahead else facing))
    turns = turn @ clip.world_rotations
    positions = rotate(turn, clip.positions - clip.positions[0, base] * (1, 1, 0))
    turns[:, :base], positions[:, :base] = IDENTITY, 0
    return from_world(clip.name, clip.skeleton, clip.anatomy, clip.rate, turns, positions)
