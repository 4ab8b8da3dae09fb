"""Finding the seats of a zone: on the thing itself, on the furniture that it covers, or at its stands."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...body.mesh.seats import find_seats
from ...life.direction.zones import HIPS_BEHIND, Zone
from ...life.navigation.plane import ahead, as_points, as_xy
from ...math3d.arrays import Bools, Floats
from ..geometry import cast_rays

SEAT_WIDTH = 0.62
_USUAL_HEIGHT = 0.45
"""The height in metres of the seat behind a stand, if no mesh is found there."""


def with_seats(zone: Zone, ground: Floats, obstacles: Floats) -> Zone:
    """Return the zone with its seats, if its people sit."""
    if not zone.activity.on_seats:
        return zone
    if zone.solid:
        seats = seats_on(zone.shape, zone.focus)
    else:
        low, high = zone.shape.min(axis=(0, 1))[:2] - 1, zone.shape.max(axis=(0, 1))[:2] + 1
        everything = np.concatenate([obstacles, ground])
        near = ((everything.max(axis=1)[:, :2] > low) & (everything.min(axis=1)[:, :2] < high)).all(axis=1)
        seats = seats_on(everything[near], zone.focus)
        seats = seats[_covered(seats, zone.shape)]
    if len(zone.stands):
        hips = as_points(zone.stands) - ahead(zone.stands[:, 3]) * HIPS_BEHIND
        heights = zone.stands[:, 2] + _USUAL_HEIGHT
        if len(seats):
            distances = np.abs(hips[:, None] - as_points(seats))
            heights = np.where(distances.min(axis=1) < 0.5, seats[distances.argmin(axis=1), 2], heights)
        seats = np.column_stack([as_xy(hips), heights, zone.stands[:, 3], zone.stands[:, 2]])
    return replace(zone, seats=seats)


def seats_on(triangles: Floats, focus: Floats | None = None) -> Floats:
    """Return (seats, 5) as a `Zone` has them."""
    if not len(triangles):
        return np.zeros((0, 5))
    towards = None if focus is None else focus.mean(axis=0)
    found = find_seats(triangles, cast_rays, width=SEAT_WIDTH, towards=towards)
    return np.column_stack([found.places, found.headings, found.places[:, 2] - found.floors])


def _covered(points: Floats, triangles: Floats) -> Bools:
    """Return which points lie in any of the triangles, as seen from above."""
    flat, inside = as_points(points), np.zeros(len(points), bool)
    for corners in as_points(triangles):
        sides = ((flat[:, None] - corners) * (np.roll(corners, -1) - corners).conj()).imag
        inside |= ((sides >= 0).all(axis=1) | (sides <= 0).all(axis=1)) & sides.any(axis=1)
    return inside
