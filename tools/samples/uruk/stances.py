"""Feet, hips and resting hands that several chores share."""

import numpy as np

from samples.villagers import rig
from samples.villagers.maths import Array

from .acting import Foot, Hand
from .measures import SEAT

_ANKLE = rig.ANKLE[2]
STRIDING = (Foot((0.13, 0.13, _ANKLE), 4), Foot((0.15, -0.17, _ANKLE), 24))
KNEELING = (Foot((0.09, -0.245, 0.146), 0, 76, 8),) * 2
"""With the toes tucked under."""
SEATED = SEAT + 0.095
"""The height of the hip joints on a seat."""

AKIMBO = Hand((0.165, 0.045, 0.97), (-42, 25, -12), 0.25, "Hips", elbow=(1, -0.45, 0))


def kneeling(back: Array) -> Array:
    """The hips over knees that stay put, with the thighs so many degrees back from upright."""
    angle = np.radians(back)
    return np.column_stack([0 * angle, 0.15 - 0.4 * np.sin(angle), 0.068 + 0.4 * np.cos(angle)])


def feet_at(out: float, ahead: float, splay: float = 10, stagger: float = 0) -> tuple[Foot, Foot]:
    """Flat on the ground, the left further ahead by `stagger`."""
    return Foot((out, ahead + stagger, _ANKLE), splay), Foot((out, ahead, _ANKLE), splay)
