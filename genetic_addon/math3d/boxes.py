"""Axis-aligned bounding boxes, each (2, 3): its lowest corner and its highest."""

from __future__ import annotations

import numpy as np

from .arrays import Floats


def box_around(points: Floats) -> Floats:
    return np.array([points.min(axis=0), points.max(axis=0)], np.float64)


def longest_side(box: Floats) -> float:
    return float((box[1] - box[0]).max())


def gap(one: Floats, other: Floats) -> float:
    """Return the distance between two boxes, which is 0 where they overlap."""
    return float(np.linalg.norm(np.maximum(np.maximum(one[0] - other[1], other[0] - one[1]), 0)))


def lies_within(inner: Floats, outer: Floats) -> bool:
    """Return whether a box overlaps another, and sticks out by at most a quarter of that one's size."""
    margin = longest_side(outer) / 4
    inside = (inner[0] > outer[0] - margin) & (inner[1] < outer[1] + margin)
    return not gap(inner, outer) and bool(inside.all())
