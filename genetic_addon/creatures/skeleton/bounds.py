"""Bounds each piece's size by its skin, so that no misread rig can give one that swamps the body."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats
from .selection import BodyPlan, SkeletonPiece

_BULKIEST = 0.9
"""The greatest mean spread of a piece's skin, in sizes of the trunk. The trunk's own is about 0.66."""
_LONGEST = {"tail": 4.0, "wing": 3.5, "leg": 3.0}
_OTHERS_LONGEST = 2.0
"""The same for its spread along its length."""
_MOST_GROWTH = 2.0
"""A piece that stays where it grew may also be this many times as large as it was there."""
_USUAL = 0.6
"""A piece that is far beyond its bound was surely misread, and gets this share of it: a usual size."""


def fitting_scale(plan: BodyPlan, piece: SkeletonPiece, linear: Floats, trunk: float, grafted: bool) -> float:
    """The factor, at most 1, by which a piece's (3, 3) map must shrink to suit a trunk of this size."""
    mass = plan.surface.areas * plan.surface.share(piece.members)
    if np.count_nonzero(own := mass > 0) < 4:
        return 1.0
    spread = np.cov(plan.surface.positions[own].T, aweights=mass[own], bias=True)
    most = np.array([_BULKIEST, _LONGEST.get(piece.kind, _OTHERS_LONGEST)])
    if not grafted:
        most = np.maximum(most, _MOST_GROWTH * _sizes(spread) / plan.size)
    scale = float(np.min(most * trunk / _sizes(linear @ spread @ linear.T), initial=1.0))
    return scale * max(scale, _USUAL)


def _sizes(spread: Floats) -> Floats:
    """(2,): the mean and the greatest standard deviation of a (3, 3) covariance. A sheet counts as thick."""
    deviations = np.sqrt(np.maximum(np.linalg.eigvalsh(spread), 1e-30))
    return np.array([np.cbrt(np.maximum(deviations, 0.1 * deviations[1]).prod()), deviations[2]])
