"""People who are dressed alike change places until they stand apart."""

import numpy as np
import pytest

from genetic_addon.body.wardrobe.neighbours import mixed
from genetic_addon.jobs.layouts import on_grid, on_surface

FIELD = 12.0 * np.array([[[0, 0, 0], [1, 0, 0], [1, 1, 0]], [[0, 0, 0], [1, 1, 0], [0, 1, 0]]])


@pytest.mark.parametrize("scattered", [False, True])
def test_no_nearest_neighbours_look_alike_and_nobody_overlaps(scattered):
    random = np.random.default_rng(1)
    radii, looks = random.uniform(0.3, 0.5, 60), random.integers(0, 6, 60)
    places = (on_surface(radii, FIELD, np.ones((2, 3)), 1) if scattered else on_grid(radii, 8))[0]
    order = mixed(places, (looks // 3, np.eye(3)[looks % 3]), radii if scattered else None)
    apart = np.linalg.norm(places[:, None] - places, axis=2) + 99 * np.eye(60)
    nearest = apart < 1.01 * apart.min(axis=1, keepdims=True)
    assert (looks[:, None] == looks)[nearest].mean() > 0.1
    assert not (looks[order, None] == looks[order])[nearest].any()
    assert sorted(order) == list(range(60))
    assert (apart >= radii[order, None] + radii[order] - 1e-9).all()


@pytest.mark.parametrize("count", [1, 3, 40])
def test_those_who_are_all_alike_or_on_one_spot_stay(count):
    order = mixed(np.zeros((count, 3)), (np.zeros(count, int), np.zeros((count, 3))))
    assert order.tolist() == list(range(count))
