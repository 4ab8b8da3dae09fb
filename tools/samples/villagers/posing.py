"""Pose the villager over one cycle. Angles are in degrees, and it faces -Y with its left towards +X."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from genetic_addon.body.anatomy.detection import find_anatomy
from genetic_addon.body.rig.skeleton import Skeleton
from genetic_addon.math3d.rotations import frame_of, from_vectors, inverse, rotate
from genetic_addon.math3d.vectors import units
from genetic_addon.motion.clip import Clip, local_rotations

from . import rig
from .maths import MIRROR, Array, X, Y, Z

RATE = 24
_FINE = 200


@dataclass(frozen=True)
class Side:
    """The limbs of one side, given as if it were the left. An array has a value for every frame."""

    ankle: Array
    foot: Array
    toes: Array
    """Turns in the world."""
    shrug: Array
    swing: Array
    """How far forward the upper arm is."""
    spread: Array
    elbow: Array
    wrist: Array
    grip: float
    """From 0, open, to 1, a loose fist."""
    inward: Array | float = 8.0
    """How far the forearm is turned across the body."""


@dataclass(frozen=True)
class Trunk:
    """The hips' move from rest, and turns in the world."""

    shift: Array
    hips: Array
    chest: Array
    head: Array


def curve(keys: Mapping[float, float], phase: Array) -> Array:
    """The smoothest closed curve through values at phases from 0 to 1."""
    bends = np.eye(_FINE) * 2 - np.roll(np.eye(_FINE), 1, axis=1) - np.roll(np.eye(_FINE), -1, axis=1)
    known = [round(at * _FINE) % _FINE for at in keys]
    system, values = bends @ bends, np.zeros(_FINE)
    system[known], values[known] = np.eye(_FINE)[known], list(keys.values())
    return np.interp(phase, np.arange(_FINE) / _FINE, np.linalg.solve(system, values), period=1)


def wave(phase: Array, peak: float, times: int = 1) -> Array:
    return np.cos(2 * np.pi * times * (phase - peak))


def about(axis: Array, degrees: Array | float) -> Array:
    return from_vectors(np.radians(degrees)[..., None] * units(axis))


def turned(pitch: Array | float = 0, roll: Array | float = 0, yaw: Array | float = 0) -> Array:
    """Tipped forward, leant to the left, then turned to the left."""
    return about(Z, yaw) @ about(Y, roll) @ about(X, pitch)


def _leg(hip: Array, side: Side) -> dict[str, Array]:
    """The knee bends over the toes."""
    thigh, shin = rig.KNEE - rig.HIP, rig.ANKLE - rig.KNEE
    upper, lower = np.linalg.norm(thigh), np.linalg.norm(shin)
    reach = side.ankle - hip
    far = np.minimum(np.linalg.norm(reach, axis=1), 0.998 * (upper + lower))
    hinge = units(np.cross(np.cross(reach, side.foot @ X + X), reach))
    opening = np.arccos((upper**2 + far**2 - lower**2) / (2 * upper * far))
    to_knee = rotate(from_vectors(-opening[:, None] * hinge), upper * units(reach))
    return {
        "UpperLeg": frame_of(to_knee, hinge) @ frame_of(thigh, X).T,
        "LowerLeg": frame_of(reach - to_knee, hinge) @ frame_of(shin, X).T,
        "Foot": side.foot,
        "Toes": side.toes,
    }


def _arm(chest: Array, side: Side) -> dict[str, Array]:
    upper, lower = units(rig.ELBOW - rig.SHOULDER), rig.ALONG_HAND
    at_rest = np.degrees([np.arctan2(upper[0], -upper[2]), np.arccos(upper @ lower)])
    # An arm hangs by its weight, so it takes the chest's turn but not its tilt.
    facing = about(Z, np.degrees(np.arctan2(chest[:, 1, 0], chest[:, 0, 0])))
    arm = facing @ about(X, -side.swing) @ about(Y, at_rest[0] - side.spread) @ about(upper, side.inward)
    forearm = arm @ about(np.cross(upper, lower), side.elbow - at_rest[1])
    closing = np.cross(rig.BACK_OF_HAND, lower)
    hand = forearm @ about(lower, 8) @ about(rig.BACK_OF_HAND, side.wrist) @ about(closing, 4)
    turns = {
        "Shoulder": chest @ turned(roll=4 - side.shrug, yaw=-0.15 * side.swing),
        "UpperArm": arm,
        "LowerArm": forearm,
        "Hand": hand,
    }
    # A hand at rest closes more towards the little finger.
    for number, finger in enumerate(rig.FINGERS):
        together = about(rig.BACK_OF_HAND, 3.0 * (1.5 - number))
        for joint, (slack, closed) in enumerate(((8, 50), (22, 115), (30, 150)), 1):
            angle = slack * (1 + 0.3 * number) * (1 - side.grip) + closed * side.grip
            turns[f"{finger}{joint}"] = hand @ about(closing, angle) @ together
    for joint in (1, 2, 3):
        tucked = about(rig.BACK_OF_HAND, 6 + 6 * joint + 5 * joint * side.grip)
        turns[f"Thumb{joint}"] = hand @ about(closing, 5 * joint + 10 * side.grip) @ tucked
    return turns


def posed(name: str, skeleton: Skeleton, trunk: Trunk, left: Side, right: Side, stride: float = 0) -> Clip:
    """Poses given on the spot, carried forward by `stride` metres in all."""
    frames, hips = len(trunk.shift), skeleton.index["Hips"]
    turns = np.tile(np.eye(3), (frames, len(skeleton), 1, 1))
    named = {"Hips": trunk.hips, "Chest": trunk.chest, "Head": trunk.head}
    for bone, below, above in (("Spine", trunk.hips, trunk.chest), ("Neck", trunk.chest, trunk.head)):
        named[bone] = frame_of(below[..., 0] + above[..., 0], below[..., 1] + above[..., 1])
    for suffix, side, flip in ((".L", left, np.eye(3)), (".R", right, np.diag(MIRROR))):
        pelvis = skeleton.heads[hips]
        hip = pelvis + trunk.shift @ flip + rotate(flip @ trunk.hips @ flip, rig.HIP - pelvis)
        limbs = _leg(hip, side) | _arm(flip @ trunk.chest @ flip, side)
        named |= {bone + suffix: flip @ turn @ inverse(flip) for bone, turn in limbs.items()}
    for bone, turn in named.items():
        turns[:, skeleton.index[bone]] = turn
    translations = np.zeros((frames, len(skeleton), 3))
    translations[:, hips], translations[:, 0] = trunk.shift, np.outer(np.linspace(0, stride, frames), -Y)
    return Clip(
        name,
        skeleton,
        find_anatomy(skeleton),
        RATE,
        local_rotations(turns, skeleton),
        translations,
        loops=True,
    )
