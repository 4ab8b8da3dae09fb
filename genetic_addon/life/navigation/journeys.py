"""Planning journeys: a target becomes a list of legs, each of which gives a velocity at every step."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import Literal, TypeAlias

import numpy as np

from ...genetics import keyed_random
from ...math3d.arrays import Floats
from ..world import World
from .plane import Points, ahead, as_points, direction
from .raster import AROUND
from .routes import FlowField

Outcome: TypeAlias = Literal["arrived", "unreachable", "stuck"]
EXACT = 0.03
"""The metres within which a body is on its stand."""
_PATH_SPACING, _PATH_SIDE = 1.0, 1.2
_SPOTS = 48
_NOOK = 3000
"""How many nodes of the terrain are searched for a way out."""
_ROAM = 10.0
"""How many metres a wanderer strays."""
_SWINGS = np.linspace(-np.pi, np.pi, 16, endpoint=False)
_STROLL = np.arange(1, 33) * 0.25
DETOUR = 9.0
"""How many metres from its start a detour round standing agents may lead."""
_ABREAST = 3


def chance(*key: str | int) -> float:
    """Return a random number from 0 to below 1, which is always the same for the same key."""
    return (int(keyed_random.label(*key)) >> 11) * 2.0**-53


@dataclass(frozen=True)
class Leg:
    aim: complex
    reach: float
    """The leg ends within this many metres of `aim`, measured along the field if there is one."""
    way: FlowField | None = None
    """The flow field to follow. Without one, the body heads straight for `aim`."""
    brakes: bool = False
    heading: float | None = None
    """How to face at its end."""
    detour: bool = False


@dataclass(eq=False)
class Journey:
    kind: Literal["place", "stand", "path", "agent", "wander", "aside", "stroll"]
    target: str
    legs: list[Leg]
    """The legs that are left, the present one first."""
    hurry: float = 1.0
    home: complex = 0j
    """Where a wander began."""
    sequel: Journey | None = None
    """The wander that a step aside broke into."""
    guide: int = -1
    """The agent who chose a wander's present stretch, for itself and its kin."""
    quarry: int = -1
    """The agent that it leads to."""
    party: str = ""
    """Those with the same party and target keep together. Without one, a family does."""
    space: float = 0.0
    """The metres of personal space to leave to others on the way."""
    entered: bool = field(default=False, init=False)
    """Whether it has reached the place's rim."""
    retry: float = field(default=0.0, init=False)
    """The time before which no other route is sought, or a wanderer stands."""


def to_place(world: World, start: complex, name: str) -> list[Leg] | None:
    """Plan the way to a place's rim. `free_spot` goes on from there."""
    routes, area = world.routes, world.areas[name]
    area = area[routes.region[area] == routes.region[routes.node(start)]]
    if not len(area):
        return None
    middle = complex(*world.scenery.places[name].centre[:2])
    nearest = area[np.abs(routes.points[area] - middle).argmin()]
    return [Leg(complex(routes.points[nearest]), 0.5, world.to_place(name))]


def free_spot(
    world: World, start: complex, name: str, taken: Points, kin: Points, coming: int, draw: float
) -> Leg | None:
    """Choose a spot in a place, clear of the `taken` points and near the `kin`.

    The more are `coming`, the further in it is, so that a crowd fills the place instead of its entrance.
    """
    area = world.areas[name]
    picks = (draw + np.arange(_SPOTS) * 0.618034) % 1
    spots = world.routes.points[area[(picks * len(area)).astype(np.int64)]]
    depth = np.abs(spots - start)
    taken = taken[np.abs(taken - start) < depth.max() + 1]
    scores = np.abs(spots[:, None] - taken).min(axis=1, initial=0.9) + 0.1 * np.linspace(1, 0, _SPOTS)
    scores += min(coming / 20, 0.7) * depth / (depth.max() + 1)
    if len(kin):
        scores -= 0.3 * np.abs(spots - kin.mean())
    for spot in spots[np.argsort(-scores, kind="stable")[:6]].tolist():
        if world.terrain.is_clear(start, spot, 0.8 * world.radius):
            return Leg(spot, 0.15, brakes=True)
    return None


def to_stand(world: World, start: complex, name: str, stand: int) -> list[Leg] | None:
    routes, spot = world.routes, complex(world.stands[name][stand])
    here = routes.nodes(np.array([start]))
    if not here[0] or routes.region[here[0]] != routes.region[routes.node(spot)]:
        return None
    last = Leg(spot, EXACT, brakes=True, heading=float(world.scenery.places[name].stands[stand, 3]))
    if abs(spot - start) < 0.7 and world.terrain.is_clear(start, spot, world.radius / 2):
        return [last]
    near = world.to_stand(name, stand)
    legs = [Leg(spot, 1.2, near, brakes=True), last]
    return legs if np.isfinite(near.left(here)[0]) else [Leg(spot, 4.0, world.to_place(name)), *legs]


def to_point(world: World, start: complex, end: complex, reach: float, *, brakes: bool) -> list[Leg] | None:
    """Plan the way to a point, which is straight if nothing is in the way."""
    routes, last = world.routes, Leg(end, reach, brakes=brakes)
    here, there = routes.nodes(np.array([start, end])).tolist()
    if not here or routes.region[here] != routes.region[there]:
        return None
    if world.terrain.is_clear(start, end, 0.8 * world.radius):
        return [last]
    way = routes.kept(there, lambda: routes.field(np.array([there]), np.array([here])))
    if not np.isfinite(way.left(np.array([here]))[0]):
        way = routes.kept((there, "all"), lambda: routes.field(np.array([there])))
    return [Leg(end, reach, way), last]


def along_path(world: World, start: complex, name: str, draw: float) -> list[Leg] | None:
    """Plan the way to a path's first point and on to its last, round any obstacle that it runs through.

    `draw` says how far to one side, where there is room, so that a crowd does not walk in single file.
    """
    points = as_points(world.scenery.paths[name])
    lengths = np.concatenate([[0], np.cumsum(np.abs(np.diff(points)))])
    points = np.interp(np.linspace(0, lengths[-1], int(lengths[-1] / _PATH_SPACING) + 2), lengths, points)
    routes, points = world.routes, world.terrain.freed(points, world.radius + 0.1)
    spare = np.clip(world.terrain.room(points)[0] - world.radius - 0.1, 0, _PATH_SIDE)
    points = points + 1j * direction(np.gradient(points)) * spare * (2 * draw - 1)
    stops = points[routes.region[routes.nodes(points)] == routes.region[routes.node(start)]].tolist()
    legs: list[Leg] = []
    for number, stop in enumerate(stops, 1):
        legs += to_point(world, start, stop, 0.9, brakes=number == len(stops)) or ()
        start = stop
    return legs or None


def strolling(world: World, start: complex, heading: float, home: complex, draw: float) -> list[Leg]:
    """Plan a stretch of a wander: a few metres on, a little to one side, and not far from `home`."""
    routes, turns = world.routes, _SWINGS + (draw - 0.5) * 1.4
    rays = start + ahead(heading + turns)[:, None] * _STROLL
    costs = routes.costs[routes.nodes(rays)] / routes.spacing
    limits = np.append([1e3] * 3, [2.0] * (len(_STROLL) - 3))
    open_for = np.logical_and.accumulate(costs < limits, axis=1).sum(axis=1)
    # It stops short of what bars the way, so as to turn before it.
    lengths = np.minimum(open_for - 3, int(len(_STROLL) * (0.5 + 0.4 * (draw * 64 % 1))))
    ends = rays[np.arange(len(rays)), lengths]
    strayed = np.maximum(np.abs(ends - home) - _ROAM, 0)
    scores = np.minimum(open_for / 12, 1.5) - 0.5 * np.abs(_SWINGS) - 0.4 * strayed
    best = int(np.where(lengths >= 4, scores, -np.inf).argmax())
    if lengths[best] >= 4:
        return [Leg(complex(ends[best]), 0.8)]
    nodes = routes.within(start, 5.0)
    nodes = nodes[(routes.costs[nodes] < 1.2 * routes.spacing) & (np.abs(routes.points[nodes] - start) > 2)]
    way = routes.field(nodes, most=20.0)
    here = routes.nodes(np.array([start]))
    return [Leg(start, 0.2, way)] if np.isfinite(way.left(here)[0]) else []


def in_company(world: World, starts: Points, aim: complex) -> list[list[Leg] | None]:
    """Plan each member's way to its own spot at `aim`. They walk abreast, and nobody crosses over."""
    way, apart = complex(direction(aim - starts.mean())), 2 * world.radius + 0.15
    seen = starts * way.conjugate()
    front_first, spots = np.argsort(-seen.real, kind="stable"), np.zeros(len(starts), complex)
    for first in range(0, len(starts), _ABREAST):
        rank = front_first[first : first + _ABREAST]
        sides = seen.imag[rank].argsort(kind="stable").argsort() - (len(rank) - 1) / 2
        spots[rank] = aim + way * apart * (1j * sides - 1.3 * first / _ABREAST)
    ends = [spot if world.terrain.is_clear(aim, spot, world.radius) else aim for spot in spots.tolist()]
    return [to_point(world, *pair, 0.8, brakes=False) for pair in zip(starts.tolist(), ends, strict=True)]


def round_about(world: World, start: complex, leg: Leg, standing: Points, widths: Floats) -> Leg | None:
    """Plan a detour to a few metres along `leg` that keeps `widths` from those `standing`, if any does."""
    routes, here = world.routes, world.routes.nodes(np.array([start]))
    nodes = routes.within(start, DETOUR)
    apart = np.abs(routes.points[nodes] - start)
    free = ~routes.near(nodes, standing, widths) | (apart <= 1.2 * routes.spacing)
    left = leg.way.left(nodes) if leg.way else np.abs(routes.points[nodes] - leg.aim)
    now = leg.way.left(here)[0] if leg.way else abs(leg.aim - start)
    ahead = left <= max(now - 4, min(leg.reach, 1.0), routes.spacing)
    way = routes.field(nodes[ahead & (apart <= 7)], here, nodes[free], most=40.0)
    return Leg(leg.aim, 0.2, way, leg.brakes, detour=True) if np.isfinite(way.left(here)[0]) else None


def way_out(world: World, start: complex, radius: float) -> list[Leg]:
    """Plan a way back for a small body that slipped through a gap, since routes suit the widest."""
    routes, terrain = world.routes, world.terrain
    if routes.region[routes.node(start)] == routes.main:
        return []
    depth, clearance = terrain.clearance.shape[1], terrain.clearance.ravel()
    queue = [int(terrain.nearest(np.array([start]))[0])]
    before = {queue[0]: -1}

    def point(node: int) -> complex:
        return terrain.origin + terrain.cell * complex(*divmod(node, depth))

    for node in queue:
        x, y = divmod(node, depth)
        if not (x % 2 or y % 2) and routes.region[x // 2 * routes.depth + y // 2] == routes.main:
            trail = [node]
            while before[trail[-1]] >= 0:
                trail.append(before[trail[-1]])
            return [Leg(point(step), 0.2, detour=True) for step in trail[::3][::-1]]
        for other in (node + dx * depth + dy for dx, dy in AROUND) if len(queue) < _NOOK else ():
            if other not in before and clearance[other] >= max(0.8 * radius, 0.75 * terrain.cell):
                before[other] = node
                queue.append(other)
    return []
