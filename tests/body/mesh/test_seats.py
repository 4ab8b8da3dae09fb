"""Finding seats on stands, benches and chairs."""

import bpy
import numpy as np
import pytest

from genetic_addon.blender.geometry import cast_rays
from genetic_addon.blender.spawn import stands
from genetic_addon.body.mesh.seats import find_seats
from genetic_addon.math3d.rotations import about_z

QUADS = np.array([(0, 1, 3, 2), (4, 6, 7, 5), (0, 4, 5, 1), (2, 3, 7, 6), (0, 2, 6, 4), (1, 5, 7, 3)])


def box(x, y, z):
    corners = np.array([(a, b, c) for a in x for b in y for c in z], float)
    return corners[np.concatenate([QUADS[:, :3], QUADS[:, [0, 2, 3]]])]


def chair(x, y):
    seat, back = box((0, 0.44), (0, 0.42), (0.4, 0.45)), box((0, 0.44), (0.42, 0.47), (0, 0.9))
    return np.concatenate([seat, back]) + np.array([x, y, 0])


def facing(seats):
    return np.column_stack([np.sin(seats.headings), -np.cos(seats.headings)])


@pytest.mark.parametrize(("count", "scale"), [(1, 1), (7, 100), (300, 0.5)])
def test_a_plain_stand_has_the_seats_asked_for_and_all_face_the_front(count, scale):
    size = {"width": 0.55 * scale, "scale": scale}
    stand = stands.add_stand(bpy.data.collections.new("Set"), count, **size)
    seats = find_seats(stands.own_triangles(stand.data), cast_rays, **size)
    assert count <= len(seats) <= 1.15 * count + 1
    np.testing.assert_allclose(seats.headings, 0, atol=1e-3)
    np.testing.assert_allclose(seats.floors, stands.RISE * scale, rtol=0.01)


@pytest.mark.parametrize("flipped", [False, True])
def test_each_chair_has_one_seat_that_faces_away_from_its_back(flipped):
    chairs = np.concatenate([chair(0.5 * x, 0.95 * y) for x in range(4) for y in range(3)]) @ about_z(2.0).T
    seats = find_seats(chairs[:, ::-1] if flipped else chairs, cast_rays)
    assert len(seats) == 12
    np.testing.assert_allclose(seats.headings, 2, atol=0.01)
    np.testing.assert_allclose([seats.places[:, 2], seats.floors], 0.45, atol=0.002)


def test_nobody_sits_on_the_step_beside_the_chairs():
    chairs = np.concatenate([chair(0.5 * x, 0.4) for x in range(12)]) + np.array([0, 0, 0.35])
    seats = find_seats(np.concatenate([chairs, box((-0.7, 6), (0, 0.9), (0, 0.35))]), cast_rays)
    np.testing.assert_allclose(seats.places[:, 2], [0.8] * 12, atol=0.002)


@pytest.mark.parametrize("side", [-1, 1])
def test_a_bench_without_a_back_faces_the_target(side):
    seats = find_seats(box((0, 2.3), (0, 0.4), (0, 0.45)), cast_rays, towards=np.array([1, 9.0 * side, 0]))
    np.testing.assert_allclose(facing(seats), [(0, side)] * 4, atol=1e-3)


def test_open_bleachers_face_down_the_slope_wherever_the_target_is():
    planks = [box((0, 3.4), (0.7 * n, 0.7 * n + 0.26), (0.4 * n + 0.36, 0.4 * n + 0.4)) for n in range(4)]
    posts = [box((0, 0.05), (0.1, 0.15), (0, 0.36))]
    seats = find_seats(np.concatenate(planks + posts), cast_rays, towards=np.array([1, 50.0, 0]))
    np.testing.assert_allclose(facing(seats), [(0, -1)] * 24, atol=1e-3)


def test_a_round_theatre_of_one_sheet_faces_its_middle():
    profile = np.array([(5 + 0.8 * (n // 2), 0, 0.4 * ((n + 1) // 2)) for n in range(9)])
    grid = np.stack([profile @ about_z(angle).T for angle in np.linspace(0, 2 * np.pi, 33)])
    a, b, c, d = grid[:-1, :-1], grid[1:, :-1], grid[1:, 1:], grid[:-1, 1:]
    sheet = np.concatenate([np.stack(corners, axis=2) for corners in ((a, b, c), (a, c, d))])
    seats = find_seats(sheet.reshape(-1, 3, 3), cast_rays)
    assert len(seats) == pytest.approx(2 * np.pi * (5 + 5.8 + 6.6 + 7.4) / 0.55, rel=0.02)
    inward = -seats.places[:, :2] / np.linalg.norm(seats.places[:, :2], axis=1, keepdims=True)
    assert (facing(seats) * inward).sum(axis=1).min() > 0.99


def test_nobody_sits_on_a_floor_a_wall_a_stair_or_an_unpainted_face():
    step = box((0, 2), (0, 3), (0, 0.17))
    for shape in (box((0, 9), (0, 9), (0, 0)), box((0, 4), (0, 0.4), (0, 2)), step):
        assert not len(find_seats(shape, cast_rays))
    chairs = np.concatenate([chair(0, 0), chair(2, 0)])
    assert len(find_seats(chairs, cast_rays, (chairs[..., 0] > 1).astype(float))) == 1
