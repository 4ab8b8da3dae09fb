"""Randomness as a pure function of keys: (seed, individual, gene, purpose) -> number.

Only integer arithmetic and exactly rounded float operations are used, so every platform and numpy
version gives the same bits, whatever else is drawn and in whatever order.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Iterable
from functools import lru_cache
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from ..math3d.arrays import Floats, Ints

Keys: TypeAlias = NDArray[np.uint64]

# The fractional parts of the golden ratio, root 2, root 3 and root 7, in 64 bits.
_STRIDES = (0x9E3779B97F4A7C15, 0x6A09E667F3BCC909, 0xBB67AE8584CAA73B, 0xA54FF53A5F1D36F1)


@lru_cache(maxsize=1 << 16)
def label(*parts: str | int) -> np.uint64:
    """Hash some words and whole numbers to a key."""
    text = "\x1f".join(map(str, parts)).encode("utf-8", "surrogatepass")
    return np.uint64(int.from_bytes(hashlib.blake2b(text, digest_size=8).digest(), "little"))


def labels(purpose: str, names: Iterable[str]) -> Keys:
    return np.array([label(purpose, name) for name in names], np.uint64)


def mix(keys: Keys, other: Keys | np.uint64) -> Keys:
    """Combine two sets of keys into new ones, by SplitMix64's finaliser. The arguments broadcast."""
    bits = keys ^ other
    bits ^= bits >> np.uint64(30)
    bits *= np.uint64(0xBF58476D1CE4E5B9)
    bits ^= bits >> np.uint64(27)
    bits *= np.uint64(0x94D049BB133111EB)
    bits ^= bits >> np.uint64(31)
    return bits


def numbered(key: np.uint64, numbers: Ints) -> Keys:
    """One key for each whole number."""
    return mix(numbers.astype(np.uint64) * np.uint64(_STRIDES[0]), key)


def uniform(keys: Keys, purpose: Keys | np.uint64) -> Floats:
    """One draw for each key, from 0 up to, but not including, 1."""
    return _fraction(mix(keys, purpose))


def bell(keys: Keys, purpose: Keys | np.uint64) -> Floats:
    """Nearly normal draws, with mean 0 and variance 1 and never beyond 3.5: sums of four uniform draws."""
    bits = mix(keys, purpose)
    total = sum(
        ((bits >> np.uint64(shift)) & np.uint64(0xFFFF)).astype(np.float64) for shift in (0, 16, 32, 48)
    )
    return np.asarray((total / 0xFFFF - 2) * math.sqrt(3))


def evenly(key: np.uint64, count: int, stream: int) -> Floats:
    """Uniform numbers of which every run covers 0 to 1 evenly, so that shares hold in small crowds too.

    Sequences of different streams (0 to 3) are unrelated.
    """
    return _fraction(np.arange(count, dtype=np.uint64) * np.uint64(_STRIDES[stream]) + key)


def pick(weights: Floats, draws: Floats) -> Ints:
    """For each uniform draw, an index into the last axis of `weights`, as likely as its weight."""
    edges = np.cumsum(weights, axis=-1)
    return np.asarray((draws[..., None] * edges[..., -1:] >= edges[..., :-1]).sum(axis=-1))


def as_ids(keys: Keys) -> list[str]:
    return [f"{key:016x}" for key in keys.tolist()]


def _fraction(bits: Keys) -> Floats:
    return (bits >> np.uint64(11)).view(np.int64) * 2.0**-53
