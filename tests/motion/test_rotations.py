import numpy as np
import pytest

from genetic_addon.math3d import rotations

VECTORS = np.random.default_rng(0).normal(size=(200, 3))


def test_rotation_vectors_survive_a_round_trip_up_to_half_a_turn():
    vectors = rotations.units(VECTORS) * np.linspace(0, np.pi - 1e-6, len(VECTORS))[:, None]
    assert np.allclose(rotations.to_vectors(rotations.from_vectors(vectors)), vectors, atol=1e-7)


@pytest.mark.parametrize("order", ["XYZ", "XZY", "YXZ", "YZX", "ZXY", "ZYX"])
@pytest.mark.parametrize("axis", [(1, 0, 0), (0, 1, 0), (0, 0, 1), (0.5, 0.7, 0.2)])
def test_euler_curves_are_exact_and_smooth_through_full_turns(order, axis):
    spin = rotations.from_vectors(np.linspace(0.01, 4 * np.pi, 400)[:, None] * axis)
    angles = rotations.euler_curves(spin, order)
    rebuilt = np.eye(3)
    for index in map("XYZ".index, order):
        rebuilt = rotations.from_vectors(angles[:, index, None] * np.eye(3)[index]) @ rebuilt
    assert np.allclose(rebuilt, spin, atol=1e-6)
    assert np.abs(np.diff(angles, axis=0)).max() < 1


def test_quaternion_curves_never_change_sign():
    spin = rotations.from_vectors(np.linspace(0, 4 * np.pi, 100)[:, None] * (0, 0, 1))
    assert np.abs(np.diff(rotations.quaternion_curves(spin), axis=0)).max() < 0.1
