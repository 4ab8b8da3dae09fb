"""Two-bone inverse kinematics for the legs, solved in all frames at once."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.rotations import from_vectors, inverse, rotate, swing, to_vectors
from ...math3d.vectors import UP, norms, units
from ...motion.clip import Clip
from ...motion.feet import Foot, find_feet, leg_length
from ...motion.retargeting.hinges import moving_hinge
from .easing import envelope
from .loops import ball_of

_STRAIGHTEST = 0.99
"""A leg stretches to at most this share of its length. Beyond it, the knee snaps."""
_DEEPEST = 0.3
"""How far the hips may sink for a foot, in leg lengths."""


@dataclass(frozen=True, eq=False)
class FootTarget:
    """Where one foot should be, in the clip's space."""

    balls: Floats
    """(frames, 3)"""
    world_rotations: Floats
    """(frames, 3, 3)"""
    bears: Floats
    """(frames,): 1 where the hips must come down if the foot is out of reach, and 0 where they need not."""


def planted(clip: Clip, holds: Sequence[FootTarget]) -> Clip:
    """Return the clip with each foot at its target, and the hips lowered where a leg is too short."""
    feet, skeleton = find_feet(clip.skeleton, clip.anatomy), clip.skeleton
    ankles, needs = [], [np.zeros(len(clip))]
    for foot, hold in zip(feet, holds, strict=True):
        instep = ball_of(foot).rest(skeleton) - foot.parts["heel"].rest(skeleton)
        ankles.append(hold.balls - rotate(hold.world_rotations, instep))
        needs.append(hold.bears * _too_high(clip, foot, ankles[-1]))
    deepest = _DEEPEST * leg_length(skeleton, clip.anatomy)
    drop = envelope(np.minimum(np.max(needs, axis=0), deepest), 0.17 * clip.rate)[:, None] * UP
    rotations, translations = clip.rotations.copy(), clip.translations.copy()
    for foot, hold, ankle in zip(feet, holds, ankles, strict=True):
        _reach(clip, foot, ankle + drop, hold.world_rotations, rotations)
    parent = skeleton.parents[clip.base]
    local = drop if parent < 0 else rotate(inverse(clip.world_rotations[:, parent]), drop)
    translations[:, clip.base] -= local
    return replace(clip, rotations=rotations, translations=translations)


def _bones(clip: Clip, foot: Foot) -> tuple[Floats, Floats, Floats]:
    """Return the hip's position, and the vectors from it to the knee and on to the ankle."""
    leg = foot.leg
    hip, knee = clip.positions[:, leg.joints[0]], clip.positions[:, leg.bend or leg.joints[0]]
    return hip, knee - hip, foot.parts["heel"].track(clip) - knee


def _longest(upper: Floats, lower: Floats) -> Floats:
    return np.maximum(_STRAIGHTEST * (norms(upper) + norms(lower)), norms(upper + lower))


def _too_high(clip: Clip, foot: Foot, ankles: Floats) -> Floats:
    """Return, as (frames,), by how much the hip is too high for the leg to reach the ankles."""
    hip, upper, lower = _bones(clip, foot)
    line, longest = hip - ankles, _longest(upper, lower)
    return line[:, 2] - np.sqrt(np.maximum(longest**2 - norms(line[:, :2]) ** 2, 0))


def _reach(clip: Clip, foot: Foot, ankles: Floats, foot_world: Floats, rotations: Floats) -> None:
    """Set the leg's `rotations`: the knee bends about its hinge, and the hip aims the leg."""
    leg, world, parents = foot.leg, clip.world_rotations, clip.skeleton.parents
    hip, upper, lower = _bones(clip, foot)
    line = ankles - hip
    bend: Floats = np.eye(3)

    def turn(joint: int, by: Floats) -> None:
        rotations[:, joint] = rotations[:, joint] @ inverse(world[:, joint]) @ by @ world[:, joint]

    if leg.bend is not None:
        hinge = world[:, parents[leg.bend]] @ moving_hinge(clip, leg, leg.bend)[0]
        wanted = np.minimum(norms(line), _longest(upper, lower))
        bend = from_vectors(hinge * _bend(upper, lower, hinge, wanted)[:, None])
        turn(leg.bend, bend)
    aim = swing(upper + rotate(bend, lower), line)
    if leg.end is not None:
        # The knee follows a foot that is turned in or out, or the ankle would take the whole twist.
        twist = to_vectors(foot_world @ inverse(aim @ bend @ world[:, leg.end]))[:, 2]
        down = units(line)
        aim = from_vectors(down * (0.6 * np.sin(twist) * down[:, 2])[:, None]) @ aim
        rotations[:, leg.end] = inverse(aim @ bend @ world[:, parents[leg.end]]) @ foot_world
    turn(leg.joints[0], aim)


def _bend(upper: Floats, lower: Floats, hinge: Floats, distance: Floats) -> Floats:
    """Return the further angle about the hinge at which the two bones span this distance."""

    def dot(one: Floats, other: Floats) -> Floats:
        return np.sum(one * other, axis=1)

    along = dot(upper, hinge) * dot(lower, hinge)
    sine, cosine = dot(np.cross(upper, lower), hinge), dot(upper, lower) - along
    wanted = (distance**2 - dot(upper, upper) - dot(lower, lower)) / 2 - along
    angle = np.arccos(np.clip(wanted / np.maximum(np.hypot(sine, cosine), 1e-12), -0.97, 1))
    return angle - np.arctan2(sine, cosine)
