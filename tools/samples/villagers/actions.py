"""The villager's Idle, Walk and Run. A cycle's phase runs from 0 to 1, and the left heel lands at 0."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from genetic_addon.body.rig.skeleton import Skeleton
from genetic_addon.math3d.rotations import rotate
from genetic_addon.motion.clip import Clip

from . import rig
from .maths import Array, X, Y, ramp
from .posing import Side, Trunk, curve, posed, turned, wave

_HEEL = np.array([0.112, 0.062, 0.0])
_BALL = np.array([0.118, -0.085, 0.026])


@dataclass(frozen=True)
class Step:
    """What a foot does in a stride. Lengths are in metres."""

    stride: float
    lands: float
    """How far ahead of its place at rest."""
    track: float
    """How far from the middle line."""
    strike: float
    push: float
    """The foot's angles as it lands and as it leaves."""
    flat: float
    peels: float
    leaves: float
    """The phases at which the toes come down, the heel rises and the toes rise."""
    swing: Mapping[float, tuple[float, float, float]]
    """By phase, in the air: how far ahead the ankle is, its height, and the foot's angle."""


def stepping(step: Step, phase: Array) -> tuple[Array, Array, Array]:
    """The ankle's place and the turns of foot and toes. On the ground it rolls over heel, then ball."""
    down = np.arange(0, step.leaves + 1e-6, 0.01)
    angle = step.strike * np.clip(1 - down / step.flat, 0, 1) ** 1.5
    angle += step.push * np.clip((down - step.peels) / (step.leaves - step.peels), 0, 1) ** 2.2
    pivot = np.where(angle[:, None] < 0, _HEEL, _BALL)
    rolled = pivot - rig.ANKLE + rotate(turned(angle), rig.ANKLE - pivot)
    ahead = step.lands - step.stride * down - rolled[:, 1]
    keys = dict(zip(down, zip(ahead, rig.ANKLE[2] + rolled[:, 2], angle, strict=True), strict=True))
    keys |= step.swing
    ahead, height, angle = (curve({at: key[n] for at, key in keys.items()}, phase) for n in range(3))
    phase = phase % 1
    aloft = np.sin(np.pi * np.clip((phase - step.leaves) / (1 - step.leaves), 0, 1)) ** 2
    ankle = np.column_stack([step.track + 0.014 * aloft, rig.ANKLE[1] - ahead, height])
    bent = np.maximum(angle, 0) * ramp(phase, step.leaves + 0.13, step.leaves - 0.01)
    return ankle, turned(angle, yaw=3), turned(angle - bent, yaw=3)


def walk(skeleton: Skeleton) -> Clip:
    swing = {0.69: (-0.295, 0.205, 58), 0.80: (-0.03, 0.152, 20), 0.92: (0.235, 0.104, -10)}
    step = Step(1.18, 0.275, 0.078, strike=-19, push=50, flat=0.12, peels=0.32, leaves=0.61, swing=swing)
    time = np.linspace(0, 1, 27)

    def side(phase: Array) -> Side:
        return Side(
            *stepping(step, phase),
            shrug=0.6 * wave(phase, 0.35, 2),
            swing=-4 + 16 * wave(phase, 0.52),
            spread=13.5 - 1.5 * wave(phase, 0.55),
            elbow=23 + 10 * wave(phase, 0.58),  # Each part of the arm trails the one above it.
            wrist=-6 * wave(phase, 0.68),
            grip=0.12,
        )

    rise = -0.017 - 0.015 * wave(time, 0.03, 2)
    trunk = Trunk(
        shift=np.column_stack([0.02 * wave(time, 0.3), -0.006 * wave(time, 0.08, 2), rise]),
        hips=turned(2 + 0.8 * wave(time, 0.4, 2), -3.2 * wave(time, 0.17), -6 * wave(time, 0.02)),
        chest=turned(2.5 + 0.7 * wave(time, 0.12, 2), 1.4 * wave(time, 0.2), 5 * wave(time, 0.02)),
        head=turned(1 + 0.7 * wave(time, 0.2, 2), -0.4 * wave(time, 0.3), 0.8 * wave(time, 0.06)),
    )
    return posed("Walk", skeleton, trunk, side(time), side(time + 0.5), step.stride)


def run(skeleton: Skeleton) -> Clip:
    swing = {
        0.44: (-0.44, 0.265, 74),
        0.6: (-0.29, 0.33, 76),
        0.76: (0.04, 0.235, 30),
        0.9: (0.265, 0.135, -6),
    }
    step = Step(1.92, 0.225, 0.068, strike=-8, push=46, flat=0.06, peels=0.13, leaves=0.34, swing=swing)
    time = np.linspace(0, 1, 19)

    def side(phase: Array) -> Side:
        return Side(
            *stepping(step, phase),
            shrug=1.5 + wave(phase, 0.45, 2),
            swing=-12 + 30 * wave(phase, 0.41),
            spread=19 - 5 * wave(phase, 0.41),
            elbow=90 + 12 * wave(phase, 0.45),
            wrist=-5 * wave(phase, 0.55),
            grip=0.7,
            inward=4 + 14 * wave(phase, 0.41),
        )

    rise = -0.037 - 0.032 * wave(time, 0.15, 2)
    trunk = Trunk(
        shift=np.column_stack([0.01 * wave(time, 0.17), -0.008 * wave(time, 0.0, 2), rise]),
        hips=turned(8 + 2 * wave(time, 0.36, 2), -3.5 * wave(time, 0.13), -7 * wave(time, 0.88)),
        chest=turned(10 + 1.5 * wave(time, 0.18, 2), 1.5 * wave(time, 0.17), 11 * wave(time, 0.91)),
        head=turned(3 + 1.2 * wave(time, 0.25, 2), 0, 1.5 * wave(time, 0.95)),
    )
    return posed("Run", skeleton, trunk, side(time), side(time + 0.5), step.stride)


def idle(skeleton: Skeleton) -> Clip:
    """Six seconds: two breaths, the weight on one leg and then the other, and a glance each way."""
    time = np.linspace(0, 1, 145)
    weight = np.tanh(1.8 * wave(time, 0.2))
    trailing = np.tanh(1.8 * wave(time, 0.24))
    breath = wave(time, 0.2, 2) + 0.15 * wave(time, 0.15, 4)
    glance = 14 * (ramp(time, 0.1, 0.2) - ramp(time, 0.34, 0.46))
    glance -= 10 * (ramp(time, 0.6, 0.69) - ramp(time, 0.8, 0.92))

    def side(sign: int, ahead: float, splay: float) -> Side:
        flat = turned(yaw=splay + 0 * time)
        return Side(
            np.tile(rig.ANKLE - 0.012 * X - ahead * Y, (len(time), 1)),
            flat,
            flat,
            shrug=1.1 * breath,
            swing=1 + 1.2 * wave(time, 0.3 + 0.2 * sign),
            spread=14 + 0.4 * breath + 1.5 * sign * trailing,
            elbow=19 + sign + 1.5 * wave(time, 0.28, 2),
            wrist=1.5 * wave(time, 0.4 + 0.2 * sign),
            grip=0.1 + 0.04 * sign,
        )

    trunk = Trunk(
        shift=np.column_stack([0.04 * weight, -0.008 + 0.004 * wave(time, 0.1, 2), -0.007 + 0 * time]),
        hips=turned(0, -3.8 * weight, 3 * weight),
        chest=turned(0.5 - 1.2 * breath, 1.8 * trailing, 0.25 * glance - trailing),
        head=turned(1 - 0.4 * breath, -1.2 * trailing, glance),
    )
    return posed("Idle", skeleton, trunk, side(1, 0.015, 8), side(-1, -0.01, 6))
