"""Curves over a loop's phase that keep a pose alive: drift, accents and delay."""

from collections.abc import Mapping

import numpy as np
from numpy.typing import ArrayLike

from samples.uruk.acting import eased
from samples.villagers.maths import Array
from samples.villagers.posing import wave


def drift(phase: Array, seed: int) -> Array:
    """Return a slow wander between about -1 and 1. Each seed gives another."""
    return sum(wave(phase, (seed * times * 0.618) % 1, times) / (times + 0.5) for times in (1, 2, 3, 5))


def accents(phase: Array, strengths: Mapping[float, float], width: float) -> Array:
    """Return a pulse at each phase, which rises quickly and dies away more slowly."""
    total = 0 * phase
    for at, strength in strengths.items():
        since = (phase - at + 0.5) % 1 - 0.5
        total += strength * np.exp(-((since / np.where(since < 0, width, 1.8 * width)) ** 2))
    return total


def late(keys: Mapping[float, ArrayLike], phase: Array, by: float) -> Array:
    """Return the curve through the keys as a part that trails it by a share of the loop follows it."""
    return eased(keys, phase - by)


def along(amount: Array, way: ArrayLike) -> Array:
    """Return (frames, 3): so much of one move, or of one turn, in each frame."""
    return np.outer(amount, way)
