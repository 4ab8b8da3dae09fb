"""Rounding off a clip's sharpest jolts, which longer arms and finer keys both make sharper still."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..math3d.arrays import Floats
from ..math3d.rotations import between
from ..math3d.vectors import norms
from .clip import Clip, local_rotations, sampled
from .feet import leg_length

_PASSES = 6
"""There are few, so that a body whose arms really are long for its legs keeps the snap of its motion."""


def accelerations(clip: Clip) -> Floats:
    """(frames, joints), in leg lengths a second squared; 0 but for the spine and the limbs."""
    anatomy, frames = clip.anatomy, np.arange(-1.0, len(clip) + 1)
    joints = [*anatomy.spine, *(joint for limb in anatomy.limbs for joint in limb.chain)]
    result = np.zeros(clip.translations.shape[:2])
    result[:, joints] = norms(np.diff(sampled(clip, frames).positions[:, joints], 2, axis=0))
    if not clip.loops:
        result[[0, -1]] = 0
    return result * clip.rate**2 / leg_length(clip.skeleton, anatomy)


def acceleration_filtered(clip: Clip, source: Clip, slack: float) -> Clip:
    """Eases only the frames and bones that accelerate by more than `slack` times the source's peak."""
    ceiling, frames = slack * accelerations(source).max(), np.arange(float(len(clip)))
    for _ in range(_PASSES):
        felt = accelerations(clip)
        if not 0 < 1.02 * ceiling < felt.max():
            break
        excess = 1 - ceiling / np.maximum(felt, ceiling)
        # A joint is moved by all the bones above it.
        share = np.minimum((excess[:, :, None] * clip.skeleton.lineage).max(axis=1), 0.5)
        before, after = sampled(clip, frames - 1), sampled(clip, frames + 1)
        # In the world's axes: where a thigh twists and its shin twists back, the foot must stay put.
        halfway = between(before.world_rotations, after.world_rotations, 0.5)
        rotations = local_rotations(between(clip.world_rotations, halfway, share), clip.skeleton)
        middle = (before.translations + after.translations) / 2
        translations = clip.translations + share[..., None] * (middle - clip.translations)
        clip = replace(clip, rotations=rotations, translations=translations)
    return clip
