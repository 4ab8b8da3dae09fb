"""The form of the head as a distance field, and the landmarks of the face (left side, metres)."""

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from .maths import Array, Y, blob, fold, length, nearest_on_segment

CENTRE = np.array([0.0, 0.012, 1.578])
EYE = np.array([0.0355, -0.0628, 1.572])
EYE_RADIUS = 0.0215
NOSE_TIP = np.array([0.0, -0.111, 1.535])
MOUTH = np.array([0.0, -0.099, 1.5005])
MOUTH_HALF_WIDTH = 0.0255
CHIN = np.array([0.0, -0.085, 1.462])
EAR = np.array([0.0765, 0.006, 1.556])

Field = Callable[[Array], Array]


def _ellipsoid(points: Array, centre: ArrayLike, radii: ArrayLike) -> Array:
    scaled = (points - centre) / radii
    size = length(scaled)
    return size * (size - 1) / np.maximum(length(scaled / radii), 1e-9)


def _cone(points: Array, start: ArrayLike, end: ArrayLike, first: float, last: float) -> Array:
    nearest, t = nearest_on_segment(points, start, end)
    return length(points - nearest) - (first + (last - first) * t)


def _union(a: Array, b: Array, blend: float) -> Array:
    overlap = np.maximum(blend - np.abs(a - b), 0) / blend
    return np.minimum(a, b) - overlap**3 * blend / 6


def bare_head(points: Array) -> Array:
    """Signed distance to the head and neck, without the nose."""
    p = fold(points)
    # Rounded at the middle, so that forms which meet their mirror image there leave no crease.
    soft = np.concatenate([np.hypot(p[..., :1], 0.012), p[..., 1:]], axis=-1)
    form = _ellipsoid(p, (0, 0.010, 1.606), (0.082, 0.099, 0.093))
    form = _union(form, _ellipsoid(p, (0, -0.030, 1.612), (0.066, 0.062, 0.062)), 0.025)
    form = _union(form, _ellipsoid(p, (0, -0.021, 1.540), (0.071, 0.071, 0.078)), 0.025)
    form = _union(form, _cone(soft, (0.036, -0.008, 1.513), (0.009, -0.066, 1.478), 0.021, 0.020), 0.036)
    form = _union(form, _ellipsoid(p, (0, -0.066, 1.506), (0.033, 0.030, 0.030)), 0.018)
    form = form - 0.0056 * blob(p, (0.042, -0.074, 1.527), (0.028, 0.034, 0.028))
    form = form - 0.0030 * blob(soft, (0.034, -0.088, 1.602), (0.028, 0.03, 0.011))
    form = form + 0.0055 * blob(p, (0.025, -0.086, 1.576), (0.018, 0.03, 0.016))
    form = form - 0.0016 * blob(p, (0.057, -0.068, 1.574), (0.014, 0.02, 0.016))
    form = form - 0.0022 * blob(p, (0.043, -0.076, 1.556), (0.02, 0.03, 0.011))
    form = form - 0.0025 * blob(p, (0, -0.088, 1.470), (0.018, 0.02, 0.012))
    form = form + 0.0015 * blob(p, (0, -0.094, 1.485), (0.018, 0.02, 0.006))
    return _union(form, _cone(p, (0, 0.018, 1.54), (0, 0.016, 1.25), 0.043, 0.046), 0.026)


def head(points: Array) -> Array:
    """Signed distance to the whole head."""
    p = fold(points)
    nose = _cone(p, (0, -0.080, 1.574), (0, -0.103, 1.539), 0.0065, 0.0088)
    nose = _union(nose, _ellipsoid(p, (0, -0.1065, 1.5345), (0.0112, 0.0112, 0.0100)), 0.008)
    form = _union(bare_head(p), nose, 0.018)
    form = _union(form, _ellipsoid(p, (0.0112, -0.0975, 1.5305), (0.0078, 0.0090, 0.0072)), 0.0065)
    return form + 0.0042 * blob(p, (0.0082, -0.1035, 1.5235), (0.0036, 0.0046, 0.004))


def cast(form: Field, origins: Array, directions: Array) -> Array:
    """Where rays that start inside the form leave it."""
    shape = np.broadcast_shapes(origins.shape, directions.shape)[:-1]
    near, far = np.zeros((*shape, 1)), np.full((*shape, 1), 0.25)
    for _ in range(20):
        middle = (near + far) / 2
        inside = form(origins + middle * directions)[..., None] < 0
        near, far = np.where(inside, middle, near), np.where(inside, far, middle)
    return origins + near * directions


def on_face(x: Array, z: Array) -> Array:
    """The points of the face that are seen at (x, z) from the front."""
    return cast(head, np.stack([x, np.full_like(x, -0.03), z], axis=-1), -Y)


def direction(azimuth: ArrayLike, elevation: ArrayLike) -> Array:
    """Unit vectors from degrees: azimuth 0 is the front, and 90 the character's left."""
    turn, rise = np.broadcast_arrays(np.radians(azimuth), np.radians(elevation))
    return np.stack([np.sin(turn) * np.cos(rise), -np.cos(turn) * np.cos(rise), np.sin(rise)], axis=-1)
