"""The paper's motion analysis: how much each joint moves, and in how many independent ways."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.rotations import about_mean, rotate
from ...math3d.vectors import norms
from ...motion.clip import Clip
from ..skeleton.selection import BodyPlan

_RATE = 30.0
"""Angles are given per frame at this frame rate, so that clips of any rate can be compared."""
_STILL = np.radians(1.0)
_EXPLAINED = 0.95


@dataclass(frozen=True)
class Liveliness:
    """How much one part of one parent moves."""

    deviation: float = 0.0
    """The mean of its joints' σ (equation 2), in degrees, with the artist's weights."""
    dofs: int = 0
    """The degrees of freedom in use: the number of axes about which its joints really turn."""
    components: int = 0
    """The number of principal components that explain its motion."""
    weighted: bool = False

    @property
    def score(self) -> float:
        """A part that moves in several independent ways counts for more than one that only wags."""
        return self.deviation * np.sqrt(max(min(self.components, self.dofs), 1))


def turning(clip: Clip) -> Floats:
    """Equation 1, (frames - 1, joints): the degrees by which each bone's direction turns between frames."""
    directions = rotate(clip.rotations, clip.skeleton.rotations[:, :, 1])
    sines = norms(np.cross(directions[1:], directions[:-1]))
    cosines = np.sum(directions[1:] * directions[:-1], axis=-1)
    return np.degrees(np.arctan2(sines, cosines)) * clip.rate / _RATE


def deviations(clip: Clip) -> Floats:
    """Equation 2, (joints,): the standard deviation σ of `turning`, before the artist's weights."""
    return turning(clip).std(axis=0)


def analyse(plan: BodyPlan, clip: Clip | None, weights: Mapping[int, float]) -> dict[str, Liveliness]:
    """The liveliness of each group. `weights` are the artist's, by joint. Without a clip nothing moves."""
    sigma = deviations(clip) if clip else np.zeros(len(plan.template.skeleton))
    for joint, weight in weights.items():
        sigma[joint] = weight * (sigma[joint] + 1)
    result = {}
    for group, pieces in plan.groups.items():
        joints = [joint for piece in pieces for joint in piece.chain]
        counts = _dimensions(about_mean(clip.rotations[:, joints])) if clip else (0, 0)
        weighted = not weights.keys().isdisjoint(joints)
        result[group] = Liveliness(float(sigma[joints].mean()), *counts, weighted)
    return result


def _dimensions(vectors: Floats) -> tuple[int, int]:
    """The degrees of freedom in use, and the principal components, of (frames, joints, 3) swings."""
    centred = (vectors - vectors.mean(axis=0)) / np.sqrt(len(vectors))
    dofs = int(np.sum(np.linalg.svd(centred.swapaxes(0, 1), compute_uv=False) > _STILL))
    variances = np.cumsum(np.linalg.svd(centred.reshape(len(centred), -1), compute_uv=False) ** 2)
    return dofs, int(np.searchsorted(variances, _EXPLAINED * variances[-1]) + 1) if dofs else 0
