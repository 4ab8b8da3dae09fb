"""Measures a humanoid in a way that owes nothing to its unit, rest pose, bone names or mesh."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.vectors import norms
from ..bindings import along
from ..template import Template
from .frame import Frame, figure_parts
from .warp import Change

_LONGER_IN_MEN = {
    "height": 0.075,
    "leg_length": 0.005,
    "arm_length": 0.015,
    "torso_length": 0.0,
    "neck_length": 0.0,
    "head_size": -0.025,
    "hand_size": 0.01,
    "foot_size": 0.02,
}
"""The logarithm of a man's measurement over a woman's. All but the height are shares of the height."""
_PERSON = 1.3, 2.2
"""A height outside these metres tells of a wrong unit or of a toy, and not of a tall or short person."""
_HIDDEN_NECK = 0.06
"""The share of the height by which the neck reaches above the chin and below the shoulders."""
_TRUNK_LEVELS = np.array([0.0, 0.35, 0.7])
_THICKER_IN_MEN = np.array([-0.08, 0.02, 0.03, -0.05, 0.02, -0.02, 0.04, 0.07, 0.08, -0.06, -0.02, 0.1])
"""The same for the widths and then the depths of hips, waist and chest, the shoulders, the upper arm,
the forearm, the thigh, the calf and the neck."""
GIRTH_ERRORS = np.array([0.06, 0.04, 0.04, 0.06, 0.05, 0.05, 0.04, 0.08, 0.1, 0.09, 0.25, 0.14])
"""By about what share clothes and the placing of joints falsify each of those."""


@dataclass(frozen=True, eq=False)
class Proportions:
    """Logarithms of a body's measurements, brought halfway to the other sex. NaN is unknown."""

    lengths: dict[str, float]
    """By gene: the height in metres, and the rest as shares of it."""
    girths: Floats
    """(12,) shares of the height."""


def measure(template: Template, frame: Frame) -> Proportions:
    parts, skeleton = figure_parts(template), template.skeleton
    points = np.concatenate([part.positions for part in parts])
    owners = np.concatenate([part.joints[:, 0] for part in parts])
    skinned = np.concatenate([np.full(len(part.positions), not part.rigid) for part in parts])
    arm, leg = frame.arms[0], frame.legs[0]

    def skin_of(end: int | None) -> Floats:
        """Return the skin of a hand or a foot, without what it holds."""
        return points[np.isin(owners, skeleton.subtree(end) if end else []) & skinned]

    head = points[np.isin(owners, template.head_joints), 2]
    crown = (
        template.face.landmarks["crown"][2] if template.face else (head if len(head) else points[:, 2]).max()
    )
    bent = leg.length - (leg.points[0, 2] - leg.points[2, 2])
    height = crown - frame.ground + bent
    hand, foot = skin_of(arm.limb.end), skin_of(leg.limb.end)
    sizes = {
        "leg_length": frame.hips - frame.ground + bent,
        "arm_length": arm.length,
        "torso_length": frame.yoke - frame.hips,
        "neck_length": max(frame.chin[2] - frame.yoke, 0) + _HIDDEN_NECK * height,
        "head_size": max(crown - frame.chin[2], 0.02 * height),
        "hand_size": norms(hand - arm.points[2]).max() if len(hand) else np.nan,
        "foot_size": np.hypot(*np.ptp(foot[:, :2], axis=0)) if len(foot) else np.nan,
    }
    metres = height * template.metres_per_unit
    shares = {"height": metres if _PERSON[0] < metres < _PERSON[1] else np.nan}
    shares |= {name: size / height for name, size in sizes.items()}
    half = {"female": -0.5, "male": 0.5}.get(template.sex, 0.0)
    return Proportions(
        {
            name: float(np.log(max(share, 1e-9)) - half * _LONGER_IN_MEN[name])
            for name, share in shares.items()
        },
        np.log(_girths(frame) / height) - half * _THICKER_IN_MEN,
    )


def _girths(frame: Frame) -> Floats:
    limbs = [np.mean([limb.radii for limb in pair], axis=0) for pair in (frame.arms, frame.legs)]
    return np.concatenate([*frame.oval_at(_TRUNK_LEVELS)[1:], [frame.shoulders], *limbs, frame.neck[1:2]])


def girth_slopes(frame: Frame, change: Change) -> Floats:
    """Return (12,): the share by which a change raises each of `Proportions.girths`."""
    side, front, back = (
        np.array([along(curve, level) if curve else 0.0 for level in (*_TRUNK_LEVELS, 1.0)])
        for curve in (change.side, change.front, change.back)
    )
    outward = side + change.shoulders[0] * np.array([0, 0, 0.55, 1])
    trunk = np.concatenate([outward[:3], (front + back)[:3] / 2, outward[3:]]) * frame.unit
    limbs = [change.arm[1], change.arm[3], change.leg[1], change.leg[3], change.neck]
    return np.concatenate([trunk / _girths(frame)[:7], limbs])
