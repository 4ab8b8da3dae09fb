"""Conversions between matrices, quaternions and Euler angles agree with Blender's."""

from itertools import permutations

import bpy  # noqa: F401  The wheel provides mathutils only once this is imported.
import numpy as np
import pytest
from mathutils import Euler

from genetic_addon.math3d.rotations import from_quaternions, from_vectors, to_euler, to_quaternions

ROTATIONS = from_vectors(np.random.default_rng(0).normal(size=(50, 3)))


@pytest.mark.parametrize("order", ["".join(axes) for axes in permutations("XYZ")])
def test_euler_angles_give_the_rotation_back_even_at_gimbal_lock(order):
    locked = [np.pi / 2 if axis == order[1] else 0.7 for axis in "XYZ"]
    for matrix in (*ROTATIONS, np.array(Euler(locked, order).to_matrix())):
        np.testing.assert_allclose(Euler(to_euler(matrix, order), order).to_matrix(), matrix, atol=1e-6)


def test_quaternions_of_any_length_and_sign_give_the_rotation_back():
    np.testing.assert_allclose(from_quaternions(-3 * to_quaternions(ROTATIONS)), ROTATIONS, atol=1e-12)
