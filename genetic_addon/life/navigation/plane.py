"""Points and velocities on the ground are complex numbers, x + iy: one array operation does both axes."""

from __future__ import annotations

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

from ...math3d.arrays import Floats, Ints
from .raster import runs

Points: TypeAlias = NDArray[np.complex128]
TINY = 1e-9
_FEW_PAIRS = 6000
"""Up to this many pairs, measuring every one is quicker than sorting into a grid."""


def as_points(vectors: Any) -> Points:
    """Convert (..., 2 or more) coordinates to complex points."""
    array = np.asarray(vectors, float)
    return array[..., 0] + 1j * array[..., 1]


def as_xy(points: Points) -> Floats:
    return np.stack([points.real, points.imag], axis=-1)


def direction(vectors: Points) -> Points:
    return vectors / (np.abs(vectors) + TINY)


def capped(vectors: Points, longest: Floats | float) -> Points:
    return vectors * np.minimum(longest / (np.abs(vectors) + TINY), 1.0)


def ahead(headings: Any) -> Any:
    """Return the unit vectors of headings. Heading 0 faces -Y."""
    return -1j * np.exp(1j * headings)


def heading_of(vectors: Any) -> Any:
    return np.angle(1j * vectors)


def neighbours(askers: Points, everyone: Points, reach: float) -> tuple[Ints, Ints]:
    """Return every pair within `reach`, as indices into the two arrays, in the order of the askers."""
    if len(askers) * len(everyone) <= _FEW_PAIRS:
        apart = everyone - askers[:, None]
        rows, columns = np.nonzero(apart.real**2 + apart.imag**2 < reach * reach)
        return rows, columns
    # Columns are a reach wide and finely cut, so that an asker's neighbours are three runs of the order.
    cuts, column = 8, 1 << 32

    def cells(points: Points) -> Ints:
        across, along = np.floor(points.real / reach), np.floor(points.imag * (cuts / reach))
        return across.astype(np.int64) * column + along.astype(np.int64)

    keys = cells(everyone)
    order = np.argsort(keys, kind="stable")
    keys, middles = keys[order], (cells(askers)[:, None] + np.array([-column, 0, column])).ravel()
    first = np.searchsorted(keys, middles - cuts)
    owners, places = runs(np.searchsorted(keys, middles + cuts + 1) - first)
    asker, other = owners // 3, order[first[owners] + places]
    apart = everyone[other] - askers[asker]
    near = np.flatnonzero(apart.real**2 + apart.imag**2 < reach * reach)
    return asker[near], other[near]
