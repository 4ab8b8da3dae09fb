"""Rotations as (..., 3, 3) matrices, which have no sign to flip and no full turns to unwind."""

from __future__ import annotations

import numpy as np

from .arrays import Floats
from .vectors import norms, units

IDENTITY = np.eye(3)


def inverse(rotations: Floats) -> Floats:
    return rotations.swapaxes(-1, -2)


def rotate(rotations: Floats, vectors: Floats) -> Floats:
    return np.einsum("...ij,...j->...i", rotations, vectors)


def cross_matrices(vectors: Floats) -> Floats:
    """Return the matrices that take v to `vectors` × v."""
    result = np.zeros((*vectors.shape, 3))
    result[..., [2, 0, 1], [1, 2, 0]] = vectors
    result[..., [1, 2, 0], [2, 0, 1]] = -vectors
    return result


def from_vectors(vectors: Floats) -> Floats:
    """Convert (..., 3) rotation vectors, which are the axis times the angle in radians, to rotations."""
    angle = np.maximum(norms(vectors), 1e-6)
    return _quadratic(vectors, np.sin(angle) / angle, 2 * (np.sin(angle / 2) / angle) ** 2)


def _quadratic(vectors: Floats, first: Floats, second: Floats) -> Floats:
    """Return I + first * K + second * K @ K for the vectors' cross matrices K, without multiplying any."""
    axes = np.moveaxis(vectors, -1, 0).astype(np.float64, order="C")
    once, twice, result = axes * first, axes * second, np.empty((*vectors.shape, 3))
    squares = twice * axes
    for x, y, z in ((0, 1, 2), (1, 2, 0), (2, 0, 1)):
        both = twice[x] * axes[y]
        result[..., x, y], result[..., y, x] = both - once[z], both + once[z]
        result[..., z, z] = 1 - squares[x] - squares[y]
    return result


def right_jacobians(vectors: Floats) -> Floats:
    """Return how a small change of a rotation vector turns the rotation, in the rotation's own frame."""
    angle = np.maximum(norms(vectors), 1e-4)
    return _quadratic(vectors, -2 * (np.sin(angle / 2) / angle) ** 2, (angle - np.sin(angle)) / angle**3)


def to_quaternions(rotations: Floats) -> Floats:
    """Convert rotations to (..., 4) quaternions as w, x, y, z, with w >= 0."""
    m = rotations
    trace = np.einsum("...ii->...", m)
    outer = np.empty((*m.shape[:-2], 4, 4))  # Four times the quaternion's product with itself.
    outer[..., 1:, 1:] = m + inverse(m) + (1 - trace)[..., None, None] * IDENTITY
    outer[..., 0, 0] = 1 + trace
    outer[..., 0, 1:] = outer[..., 1:, 0] = m[..., [2, 0, 1], [1, 2, 0]] - m[..., [1, 2, 0], [2, 0, 1]]
    surest = np.einsum("...ii->...i", outer).argmax(axis=-1)
    result = units(np.take_along_axis(outer, surest[..., None, None], axis=-2)[..., 0, :])
    return np.where(result[..., :1] < 0, -result, result)


def from_quaternions(quaternions: Floats) -> Floats:
    """Convert (..., 4) quaternions of any length, as w, x, y, z, to rotations."""
    quaternions = units(quaternions)
    cross = cross_matrices(quaternions[..., 1:])
    return IDENTITY + 2 * (quaternions[..., :1, None] * cross + cross @ cross)


def axis_angle(quaternions: Floats) -> tuple[Floats, Floats]:
    """Return the unit axes (..., 3) and the angles (...,) in radians of (..., 4) quaternions."""
    return units(quaternions[..., 1:]), 2 * np.arctan2(norms(quaternions[..., 1:]), quaternions[..., 0])


def to_vectors(rotations: Floats) -> Floats:
    axes, angles = axis_angle(to_quaternions(rotations))
    return axes * angles[..., None]


def quaternion_curves(rotations: Floats) -> Floats:
    """Return (frames, ..., 4) quaternions whose signs make curves interpolate the short way round."""
    result = to_quaternions(rotations)
    flips = np.where(np.sum(result[1:] * result[:-1], axis=-1, keepdims=True) < 0, -1.0, 1.0)
    result[1:] *= np.cumprod(flips, axis=0)
    return result


def to_euler(rotations: Floats, order: str = "XYZ", gimbal_lock: float = 0.0) -> Floats:
    """Return the (..., 3) angles about X, Y and Z, in radians, that give the rotations if applied in `order`.

    Where the middle angle's cosine is below `gimbal_lock`, the last angle is 0 and not rounding noise.
    """
    i, j, k = ("XYZ".index(axis) for axis in order)
    sign = 1.0 if (j - i) % 3 == 1 else -1.0
    m = rotations
    locked = np.hypot(m[..., i, i], m[..., j, i]) < gimbal_lock
    last = np.where(locked, 0, np.arctan2(sign * m[..., j, i], m[..., i, i]))
    # The other angles are taken from what the last leaves, which stays exact at gimbal lock.
    sin, cos = np.sin(last), np.cos(last)
    middle = np.arctan2(-sign * m[..., k, i], cos * m[..., i, i] + sign * sin * m[..., j, i])
    first = np.arctan2(
        sin * m[..., i, k] - sign * cos * m[..., j, k], cos * m[..., j, j] - sign * sin * m[..., i, j]
    )
    return np.stack([first, middle, last], axis=-1)[..., np.argsort([i, j, k])]


def euler_curves(rotations: Floats, order: str = "XYZ") -> Floats:
    """Return (frames, ..., 3) angles as `to_euler` does, but with no jump from frame to frame."""
    angles = to_euler(rotations, order, gimbal_lock=1e-7)
    if np.abs(np.diff(angles, axis=0)).max(initial=0) < np.pi / 3:  # Then no other angles can be nearer.
        return angles
    # This second set of angles gives the same rotation.
    other = angles * [-1 if axis == order[1] else 1 for axis in "XYZ"] + np.pi
    turns = ((a[1:] - angles[:-1]) / (2 * np.pi) for a in (angles, other))
    stay, swap = (np.abs(turn - np.round(turn)) @ np.ones(3) for turn in turns)
    swapped = np.cumsum(swap < stay, axis=0) % 2 == 1
    angles[1:][swapped] = other[1:][swapped]
    angles[1:] -= 2 * np.pi * np.cumsum(np.round(np.diff(angles, axis=0) / (2 * np.pi)), axis=0)
    return angles


def between(start: Floats, stop: Floats, share: Floats | float) -> Floats:
    """Return the rotation `share` of the way from one to the other, along the shortest arc."""
    return start @ from_vectors(to_vectors(inverse(start) @ stop) * np.asarray(share)[..., None])


def mean_rotation(rotations: Floats) -> Floats:
    """Return the mean over the first axis."""
    left, _, right = np.linalg.svd(rotations.mean(axis=0))
    left[..., 2] *= np.sign(np.linalg.det(left @ right))[..., None]
    return left @ right


def swing(start: Floats, stop: Floats) -> Floats:
    """Return the smallest rotation that turns one direction into another."""
    axis = np.cross(start, stop)
    return from_vectors(units(axis) * np.arctan2(norms(axis), np.sum(start * stop, axis=-1))[..., None])


def frame_of(first: Floats, second: Floats) -> Floats:
    """Return right-handed axes, with the first along `first` and the next as near to `second` as can be."""
    along = units(first)
    third = units(np.cross(along, second))
    if not np.all(norms(third) > 0.5):
        return swing(np.broadcast_to(IDENTITY[0], along.shape), along)
    return np.stack([along, np.cross(third, along), third], axis=-1)


def about_z(angles: Floats | float) -> Floats:
    return from_vectors(np.asarray(angles)[..., None] * IDENTITY[2])


def heading(directions: Floats) -> Floats:
    """Return the angle of each direction about Z from +X."""
    return np.arctan2(directions[..., 1], directions[..., 0])


def about_mean(rotations: Floats) -> Floats:
    """Return the (frames, ..., 3) rotation vectors that lead from the mean over the frames to each."""
    return to_vectors(rotations @ inverse(mean_rotation(rotations)))
