"""Leaving out the keys that a straight line between their neighbours would give anyway."""

from __future__ import annotations

import numpy as np

from ..math3d.arrays import Bools, Floats

_LEVELS = 8
"""Keys are at most 2 to this power frames apart, which keeps the work linear in the frames."""


def needed_keys(curves: Floats, tolerance: float) -> Bools:
    """Which of (curves, frames) values to key, for linear curves that miss none by more than `tolerance`."""
    count, frames = curves.shape
    longest = 2**_LEVELS
    padded = np.pad(curves.astype(np.float32), ((0, 0), (0, -(frames - 1) % longest)), mode="edge")
    needed = np.zeros(padded.shape, bool)
    needed[:, ::longest] = True
    bent = np.ones((count, padded.shape[1] // longest), bool)
    # A stretch that is not straight gets a key in its middle, and its halves are looked at next.
    for span in 2 ** np.arange(_LEVELS, 0, -1):
        blocks = padded[:, :-1].reshape(count, -1, span)
        rise = padded[:, span::span, None] - blocks[..., :1]
        misses = blocks - blocks[..., :1] - rise * (np.arange(span) / span).astype(np.float32)
        bent &= (np.abs(misses) > tolerance).any(axis=2)
        if (frames - 1) % span:  # The last frame is a key, so no line may pass it.
            bent[:, (frames - 1) // span] = True
        needed[:, span // 2 :: span] = bent
        bent = np.repeat(bent, 2, axis=1)
    needed = needed[:, :frames]
    needed[:, -1] = True
    needed[np.ptp(curves, axis=1) <= tolerance, 1:] = False
    return needed
