"""Smoothing values that change from frame to frame."""

from __future__ import annotations

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view

from ...math3d.arrays import Floats


def smoothed(values: Floats, frames: float) -> Floats:
    """Return (frames, ...) values with each jump spread over so many frames."""
    around = _around(values, frames)
    bell = np.hanning(around.shape[-1] + 2)[1:-1]
    return around @ (bell / bell.sum())


def envelope(values: Floats, frames: float) -> Floats:
    """Return a smooth curve that is nowhere below the values."""
    return smoothed(_around(values, frames).max(axis=-1), frames)


def _around(values: Floats, frames: float) -> Floats:
    reach = round(frames / 2)
    padded = np.pad(values, [(reach, reach)] + [(0, 0)] * (values.ndim - 1), mode="edge")
    return sliding_window_view(padded, 2 * reach + 1, axis=0)
