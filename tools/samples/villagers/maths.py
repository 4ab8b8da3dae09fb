"""Curves and falloffs that the modelling is written in. Lengths are in metres."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import ArrayLike, NDArray

Array = NDArray[np.float64]
X, Y, Z = np.eye(3)
MIRROR = np.array([-1.0, 1.0, 1.0])


def length(vectors: Array) -> Array:
    return np.linalg.norm(vectors, axis=-1)


def unit(vectors: ArrayLike) -> Array:
    vectors = np.asarray(vectors, dtype=float)
    return vectors / np.maximum(length(vectors), 1e-12)[..., None]


def ramp(values: ArrayLike, start: ArrayLike, end: ArrayLike) -> Array:
    """A smooth step: 0 at `start` and 1 at `end`, whichever is the larger."""
    t = np.clip((np.asarray(values) - start) / (np.asarray(end) - start), 0, 1)
    return t * t * (3 - 2 * t)


def bell(values: ArrayLike, centre: ArrayLike, width: ArrayLike) -> Array:
    return np.exp(-(((np.asarray(values) - centre) / width) ** 2))


def blob(points: Array, centre: ArrayLike, radii: ArrayLike) -> Array:
    """A soft brush: 1 at the centre, about a third at the radii, and exactly 0 beyond 2.2 radii."""
    distance = length((points - centre) / radii) / 2.2
    return np.clip(1 - distance**2, 0, 1) ** 4


def fold(points: Array) -> Array:
    """The points with the right side laid over the left, so that one brush works on both."""
    return np.concatenate([np.abs(points[..., :1]), points[..., 1:]], axis=-1)


def spline(controls: Sequence[ArrayLike] | Array, count: int) -> Array:
    """`count` samples of the Catmull-Rom curve through `controls` (controls, channels)."""
    knots = np.asarray(controls, dtype=float)
    knots = np.vstack([2 * knots[0] - knots[1], knots, 2 * knots[-1] - knots[-2]])
    along = np.linspace(0, len(knots) - 3, count)
    span = np.minimum(along.astype(int), len(knots) - 4)
    t = (along - span)[:, None]
    a, b, c, d = (knots[span + step] for step in range(4))
    return b + 0.5 * t * (c - a + t * (2 * a - 5 * b + 4 * c - d + t * (3 * (b - c) + d - a)))


def nearest_on_segment(points: Array, start: ArrayLike, end: ArrayLike) -> tuple[Array, Array]:
    """The nearest point of a segment to each point, and how far along it lies (0 to 1)."""
    axis = np.subtract(end, start)
    t = np.clip((points - start) @ axis / (axis @ axis), 0, 1)
    return start + t[..., None] * axis, t


def pitched(points: Array, pivot: ArrayLike, angles: ArrayLike) -> Array:
    """The points turned about X through `pivot`; a positive angle (radians) lowers what is in front."""
    x, y, z = (points - pivot).T
    cos, sin = np.cos(angles), np.sin(angles)
    return np.stack([x, y * cos - z * sin, y * sin + z * cos], axis=1) + pivot
