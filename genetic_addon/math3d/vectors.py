"""Lengths and directions of vectors, which lie along an array's last axis."""

from __future__ import annotations

import numpy as np

from .arrays import Floats

UP = np.array([0.0, 0.0, 1.0])


def length(vector: Floats) -> float:
    return float(np.linalg.norm(vector))


def unit(vector: Floats) -> Floats:
    """Return the direction of one vector, or zero if it has none."""
    return vector / max(length(vector), 1e-30)


def norms(vectors: Floats) -> Floats:
    """Return the length of each of many vectors."""
    return np.sqrt(np.einsum("...i,...i->...", vectors, vectors))


def units(vectors: Floats) -> Floats:
    """Return the direction of each of many vectors, or zero for one that has none."""
    return vectors / np.maximum(norms(vectors), 1e-30)[..., None]


def extent(points: Floats) -> float:
    """Return the longest side of the points' bounding box, which is never zero."""
    return max(float(max(np.ptp(axis) for axis in points.T)), 1e-9) if len(points) else 1.0
