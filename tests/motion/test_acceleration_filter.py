"""Easing jolts."""

from dataclasses import replace

import numpy as np

from genetic_addon.motion.acceleration_filter import acceleration_filtered
from support.motion import RIG, peak_acceleration, pitch, walk


def test_a_jolt_is_eased_and_the_rest_of_the_clip_is_left_alone():
    source, arm = walk(2), RIG.index["LeftArm"]
    rotations = source.rotations.copy()
    rotations[20, arm] = pitch(0.2) @ rotations[20, arm]
    jolted = replace(source, rotations=rotations)
    eased = acceleration_filtered(jolted, source, 1.25)
    assert peak_acceleration(eased) < 1.3 * peak_acceleration(source) < peak_acceleration(jolted) / 2
    assert np.allclose(eased.positions[25:], source.positions[25:])
    assert acceleration_filtered(source, source, 1.25) is source
