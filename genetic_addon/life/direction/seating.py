"""Choosing the seats of a zone, and where a body is while it sits on each."""

from __future__ import annotations

import numpy as np

from ..navigation.plane import ahead, as_points, as_xy
from .spots import FloorPlan, Spot, focus_of
from .zones import HIPS_BEHIND, Zone


def seated(plan: FloorPlan, zone: Zone, count: int) -> list[Spot]:
    """Choose seats all over the zone, more of them near what is watched.

    With a stay, people come and go, so only seats that can be walked up to count, if there are any.
    """
    world, (headings, floors) = plan.world, zone.seats[:, 3:].T
    points, ways = as_points(zone.seats), ahead(headings)
    order = plan.draws(np.arange(len(points)), "seat")
    if (focus := focus_of(zone, points)) is not None and len(points):
        order += 0.7 * (distances := np.abs(focus - points)) / max(float(distances.max()), 1.0)
    before = points + ways * (HIPS_BEHIND + world.radius + 0.05)
    reached = (world.terrain.room(before)[0] > world.radius) & (world.routes.nodes(before) > 0)
    reached &= np.abs(world.terrain.height(as_xy(before)) - floors) < 0.15
    walks = bool(zone.activity.stay and reached.any())
    spots: list[Spot] = []
    for seat in np.argsort(order, kind="stable").tolist():
        x, y, z, heading, floor = zone.seats[seat].tolist()
        if len(spots) == count or (walks and not reached[seat]) or not plan.claim_seat((x, y, z)):
            continue
        point = complex(before[seat] if walks else points[seat] + ways[seat] * HIPS_BEHIND)
        spots.append(Spot(point, heading, seat=(x, y, z), floor=None if walks else floor))
        plan.take(point)
    return spots
