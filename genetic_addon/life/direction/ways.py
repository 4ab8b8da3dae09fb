"""Planning the ways of directed people, who keep off each other's spots and do not all take the same line."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Bools, Ints
from ..navigation.journeys import EXACT, Leg, to_point
from ..navigation.plane import Points, ahead, direction
from ..navigation.routes import FlowField
from ..world import World
from .spots import Spot

_TRIED = 32
"""How many aims are weighed for one stretch."""
_LONG = 24.0
"""A stretch of this many metres is as good as any longer one."""
_SAMPLES = 32
_BENDS = np.add.outer(1j * np.array([1, -1, 1.8, -1.8, 2.6, -2.6, 3.5, -3.5]), (0.5, 0.8, 0.2, 1.1)).ravel()
"""Where a way may bend: a share of the way along it, plus i times the metres to its left."""


def some_of(nodes: Ints, draw: float, count: int = _TRIED) -> Ints:
    """Return so many of the nodes, evenly mixed."""
    return nodes[((draw + np.arange(count) * 0.618034) % 1 * len(nodes)).astype(np.int64)]


def unhindered(world: World, start: complex, ends: Points, *, slack: float = 0.0) -> Bools:
    """Return to which ends one can walk straight, past all walls and spots.

    Spots within a metre of the start, or within `slack` of an end, do not count.
    """
    lengths = np.abs(ends - start)[:, None]
    shares = np.linspace(0, 1, max(_SAMPLES, int(lengths.max(initial=0) / world.radius) + 2))
    points = start + (ends - start)[:, None] * shares
    room = world.terrain.room(points.ravel())[0].reshape(points.shape)
    shunned = world.routes.costs[world.routes.nodes(points)] > 3 * world.routes.spacing
    shunned &= (lengths * shares > 1.0) & (lengths * (1 - shares) >= slack)
    return np.asarray(~(shunned | (room < 0.8 * world.radius)).any(axis=1))


def stroll_aim(world: World, start: complex, heading: float, nodes: Ints, draw: float) -> complex | None:
    """Choose where to stroll to among the nodes: far, not behind, and with nothing in the way."""
    routes = world.routes
    nodes = some_of(nodes, draw)
    ends = routes.points[nodes[routes.region[nodes] == routes.region[routes.node(start)]]]
    if not len(ends):
        return None
    lengths, onward = np.abs(ends - start), (direction(ends - start) * np.conj(ahead(heading))).real
    scores = np.minimum(lengths, _LONG) * (1.25 + onward) * np.linspace(1, 0.6, len(ends))
    scores *= np.where(unhindered(world, start, ends), 1, 0.02)
    scores *= np.where(routes.costs[routes.nodes(ends)] < 1.2 * routes.spacing, 1, 0.01)
    return complex(ends[scores.argmax()]) if lengths[scores.argmax()] > 1.5 else None


def towards(world: World, start: complex, end: complex, reach: float, *, brakes: bool = False) -> list[Leg]:
    """Plan the way to a point, round walls and other people's spots. It is empty if there is none."""
    routes, last = world.routes, Leg(end, reach, brakes=brakes)
    here, there = routes.nodes(np.array([start, end])).tolist()
    if not here or routes.region[here] != routes.region[there]:
        return []
    if unhindered(world, start, np.array([end]), slack=1.0)[0]:
        return [last]
    # One bend usually does, and costs far less than a field.
    span = end - start
    bends = start + span * _BENDS.real + complex(direction(np.array(span))) * 1j * _BENDS.imag
    for bend in bends[unhindered(world, start, bends) & unhindered(world, end, bends)][:1].tolist():
        return [Leg(bend, 0.6), last]
    way = routes.field(np.array([there]), np.array([here]))
    if not np.isfinite(way.left(np.array([here]))[0]):
        return to_point(world, start, end, reach, brakes=brakes) or []
    return [Leg(end, max(reach, 1.5), way, brakes), last]


def onto(world: World, start: complex, spot: Spot) -> list[Leg]:
    """Plan the way onto a spot, to end facing as it does."""
    legs = towards(world, start, spot.point, EXACT, brakes=True)
    return legs and [*legs[:-1], Leg(spot.point, EXACT, brakes=True, heading=spot.heading)]


def detour(world: World, start: complex, aim: complex, way: FlowField, draw: float) -> complex | None:
    """Choose a point to pass on the way along a field, so that a crowd fans out. It adds a sixth at most."""
    shares = (draw + np.arange(8) * 0.618034) % 1
    points = start + (aim - start) * (0.35 + 0.3 * (shares * 7 % 1) + 0.6j * (shares - 0.5))
    left = way.left(world.routes.nodes(np.append(points, start)))
    short = left[:-1] + np.abs(points - start) < 1.17 * left[-1]
    good = short & (world.terrain.room(points)[0] > 1.0) & unhindered(world, start, points)
    return complex(points[good.argmax()]) if good.any() and abs(aim - start) > 10 else None


def along(world: World, start: complex, line: Points, side: float, first: int) -> list[Leg]:
    """Plan the way through a line's points from the `first`, `side` metres to their left if there is room."""
    routes, legs = world.routes, list[Leg]()
    stops = beside(world, line, side)[min(first, len(line) - 1) :]
    stops = stops[routes.region[routes.nodes(stops)] == routes.region[routes.node(start)]]
    for stop in stops.tolist():
        legs += to_point(world, start, stop, 0.9, brakes=False) or ()
        start = stop
    return legs


def beside(world: World, line: Points, side: float) -> Points:
    """Return a line's points moved `side` metres to the left, or as far as the walls allow."""
    line = world.terrain.freed(line, world.radius + 0.1)
    left = 1j * direction(np.gradient(line)) if len(line) > 1 else 0 * line
    points = line
    for share in (0.33, 0.66, 1.0):
        further = line + left * side * share
        fits = (world.terrain.room(further)[0] > world.radius + 0.1) & (world.routes.nodes(further) > 0)
        points = np.where(fits, further, points)
    return points
