"""What the hands do in several clips: hang, clap and punch the air."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike

from genetic_addon.math3d.rotations import frame_of
from samples.uruk.acting import Hand
from samples.villagers.maths import MIRROR, Array, X, Y, unit

from .timing import along, drift

HANGING_AIM = np.array([-76.0, 4.0, -16.0])
HANGING_ELBOW = (0.25, -1, -0.1)
_FORWARD = np.array([1.0, -1.0, 1.0])


def hanging(phase: Array, sway: Array, seed: int) -> Array:
    """Return the place of a fist that hangs from a body which has moved `sway` metres to that side."""
    swing = along(drift(phase, seed), (0.003, 0.014, 0.002))
    return np.array([0.235, 0.065, 0.768]) + along(sway, (0.85, 0, -0.15)) + swing


def _aim(fingers: ArrayLike, palm: ArrayLike) -> Array:
    """Return the `Hand.aim` of a hand whose fingers and palm point these ways, as (out, ahead, up)."""
    turn = frame_of(unit(palm) * _FORWARD, unit(fingers) * _FORWARD) @ frame_of(-X, -Y).T
    angles = -np.arcsin(turn[2, 1]), np.arctan2(turn[0, 1], turn[1, 1]), np.arctan2(-turn[2, 0], turn[2, 2])
    return np.degrees(angles)


def clap_gaps(lengths: Sequence[int], strengths: Sequence[float]) -> Array:
    """Return how far apart the hands are in each frame, from 0 to 1, for claps of so many frames each.

    The hands meet on a frame. They part at leisure and close at speed.
    """
    claps = [
        strength * np.sin(np.pi * (np.arange(length) / length) ** 1.25)
        for length, strength in zip(lengths, strengths, strict=True)
    ]
    return np.concatenate([*claps, [0]])


def clapping(middle: Array, gap: Array) -> tuple[Hand, Hand]:
    """Return hands that clap at (frames, 3) on the chest. The right one crosses the left, and moves more."""
    across = unit((-0.88, -0.22, 0.4))
    left = Hand(
        middle + along(0.004 - 0.075 * gap, across),
        _aim((-0.2, 0.85, 0.35), across) + along(gap, (0, -9, 3)),
        0.16 * gap - 0.15,
        "Chest",
        elbow=(0.75, -0.1, -1),
    )
    right = Hand(
        (middle + along(0.145 * gap - 0.004, across)) * MIRROR + (0, -0.008, 0.004),
        _aim((-0.15, 0.62, 0.7), -across * MIRROR) + along(gap, (5, -16, 4)),
        0.18 * gap - 0.17,
        "Chest",
        elbow=(0.85, 0, -1),
    )
    return left, right


def punching(raised: Array, punch: Array, trailing: Array, grip: Array | float, wide: Array) -> Hand:
    """Return a hand that goes from before the shoulder to overhead as `raised` goes from 0 to 1.

    `punch` drives it further, and the wrist follows with `trailing`. It keeps wide of a cartoon's big head.
    """
    arc = 4 * raised * (1 - raised)
    at = np.array([0.23, 0.27, 1.27]) + along(raised, (0.12, -0.11, 0.57)) + along(arc, (0.04, 0.06, 0))
    at += along(punch, (0.012, 0.02, 0.1)) + along(wide, (1, 0, -0.25))
    aim = np.array([58.0, 12, -8]) + along(raised, (18, -42, -12)) + along(punch - trailing, (14, 0, 0))
    return Hand(at, aim, grip, "Chest", elbow=np.array([0.5, -0.1, -1]) + along(raised, (0.5, 0.5, 0.6)))
