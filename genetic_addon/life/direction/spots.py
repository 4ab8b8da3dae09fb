"""Laying out the spots of a zone: spread out, in circles, along counters, in a line, or on seats."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np

from ...genetics import keyed_random
from ...math3d.arrays import Floats, Ints
from ..navigation.journeys import chance
from ..navigation.plane import Points, ahead, as_points, as_xy, direction, heading_of
from ..navigation.raster import covered
from ..record import Recording, Seat
from ..world import World
from .zones import Zone

PERSONAL_SPACE = 0.4
"""The metres between the shoulders of two strangers who stand side by side."""
_WIDEST_GAP = 4.0
"""Spots are spread no further apart than this many metres."""
_CIRCLES = (2, 3, 2, 4, 3, 2, 3, 5)
"""The sizes of talking groups, each as often as it is wanted."""
_COUNTER = 1.7
"""An obstacle up to this many metres high is something to browse at, and a higher one is a wall."""
_AROUND = 3.0
"""The metres round a solid thing within which people are at it."""
_RESPECT = 1.8
"""The metres that spectators keep from what they watch."""


@dataclass(frozen=True)
class Spot:
    point: complex
    heading: float
    circle: int = -1
    """Those on spots with the same number, from 0, talk with each other."""
    seat: Seat | None = None
    floor: float | None = None
    """The height of the feet at a seat that nobody can walk to, which is therefore taken all along."""


class FloorPlan:
    """The open ground, and how far each node of it is from the nearest spot that is laid out already."""

    def __init__(self, world: World, seed: int) -> None:
        self.world, self.seed = world, seed
        self.gap = 2 * world.radius + PERSONAL_SPACE
        self.near = np.full(len(world.routes.points), _WIDEST_GAP, np.float32)
        self._seats: set[tuple[int, ...]] = set()

    def keep_off(self, recordings: Sequence[Recording]) -> None:
        """Keep later spots off the tracks and the seats of agents who will not give way."""
        for recording in recordings:
            points = as_points(recording.track[:, 1:3])
            passing = -0.25 * bool(np.ptp(recording.track[:, 1:3], axis=0).max() > 0.1)
            for point in np.unique(np.round(points * 3) / 3 if passing else points[:1]).tolist():
                self.take(point, passing)
            for act in recording.acts:
                if act.seat:
                    self.claim_seat(act.seat)

    def claim_seat(self, seat: Seat) -> bool:
        """Take a seat if it is free, and return whether it was."""
        key = tuple(round(value * 5) for value in seat)
        free = key not in self._seats
        self._seats.add(key)
        return free

    def last_resort(self, zone: Zone, nodes: Ints, count: int) -> list[Spot]:
        """Take the roomiest spots at or round a zone that is full, for people who must be there."""
        routes, found = self.world.routes, list[complex]()
        if len(nodes):
            middle = complex(routes.points[nodes].mean())
            reach = float(np.abs(routes.points[nodes] - middle).max()) + np.sqrt(count) + 1
            nodes = routes.within(middle, reach)
            nodes = nodes[self.room(nodes) > self.world.radius + 0.05]
            off = 0.02 * np.abs(routes.points[nodes] - middle)
            for _ in range(count if len(nodes) else 0):
                best = nodes[(np.minimum(self.near[nodes], self.gap) - off).argmax()]
                found.append(complex(routes.points[best]))
                self.take(found[-1])
        return _facing(self, zone, found, 0.25)

    def take(self, point: complex, width: float = 0.0) -> None:
        """Keep later spots off a point, and `width` further off than from a person."""
        routes = self.world.routes
        nodes = routes.within(point, _WIDEST_GAP + width)
        self.near[nodes] = np.minimum(self.near[nodes], np.abs(routes.points[nodes] - point) - width)

    def draws(self, nodes: Ints, purpose: str) -> Floats:
        keys = keyed_random.numbered(keyed_random.label(self.seed, purpose), nodes)
        return keyed_random.uniform(keys, keyed_random.label("spot"))

    def shuffled(self, nodes: Ints) -> Ints:
        return nodes[np.argsort(self.draws(nodes, "order"), kind="stable")]

    def room(self, nodes: Ints) -> Floats:
        return self.world.terrain.room(self.world.routes.points[nodes])[0]

    def area(self, zone: Zone) -> Ints:
        """Return the open nodes that a zone covers, or that lie round it if it is solid."""
        routes = self.world.routes
        corners = as_points(zone.shape if zone.line is None else zone.line).ravel()
        if not len(corners):
            return np.zeros(0, np.int64)
        if zone.solid or zone.line is not None:
            middle = (
                complex(corners.real.min() + corners.real.max(), corners.imag.min() + corners.imag.max()) / 2
            )
            return routes.within(middle, float(np.abs(corners - middle).max()) + _AROUND)
        nodes = under(self.world, zone.shape)
        nodes = nodes[routes.region[nodes] >= 0]
        return nodes if len(nodes) else routes.within(complex(corners.mean()), routes.spacing)

    def picked(self, nodes: Ints, count: int, gap: float) -> Iterator[complex]:
        """Take up to `count` of the nodes, in their order, each at least `gap` from all other spots."""
        points = self.world.routes.points
        for node in nodes[self.near[nodes] >= gap].tolist():
            if count <= 0:
                return
            if self.near[node] >= gap:
                # A little off the lattice, whose rows would show.
                point = complex(points[node] + 0.06 * np.exp(6.283j * chance(self.seed, node)))
                self.take(point)
                count -= 1
                yield point

    def spread(self, nodes: Ints, count: int) -> list[complex]:
        """Take up to `count` of the nodes, as far apart as their area allows."""
        nodes, found = self.shuffled(nodes[self.room(nodes) > self.world.radius + 0.1]), list[complex]()
        even = 0.8 * self.world.routes.spacing * np.sqrt(len(nodes) / max(count, 1))
        for gap in np.linspace(np.clip(even, self.gap, _WIDEST_GAP), 0.85 * self.gap, 4).tolist():
            found += self.picked(nodes, count - len(found), gap)
        return found


def under(world: World, triangles: Floats) -> Ints:
    """Return the nodes of the routes' lattice that lie under (triangles, 3, 3), open or not."""
    routes, origin = world.routes, world.terrain.origin
    cells = (triangles - (origin.real, origin.imag, 0)) / (routes.spacing, routes.spacing, 1)
    batches = covered(cells, (len(routes.points) // routes.depth, routes.depth))
    return np.unique(np.concatenate([np.zeros(0, np.int64), *(nodes for nodes, _, _ in batches)]))


def resampled(line: Points, spacing: float) -> Points:
    lengths = np.concatenate([[0], np.cumsum(np.abs(np.diff(line)))])
    return np.interp(np.arange(0, lengths[-1] + 1e-6, spacing), lengths, line)


def focus_of(zone: Zone, points: Points) -> Points | None:
    """Return what someone at each point looks at, or None if the zone names nothing."""
    if zone.focus is not None:
        focus = as_points(zone.focus)
    elif zone.solid and len(zone.shape) and not zone.activity.on_seats:
        focus = np.array([as_points(zone.shape).mean()])
    else:
        return None
    nearest, best = np.full(len(points), focus[0]), np.full(len(points), np.inf)
    for one in focus.tolist():
        distances = np.abs(points - one)
        nearest, best = np.where(distances < best, one, nearest), np.minimum(distances, best)
    return nearest


def _facing(plan: FloorPlan, zone: Zone, found: list[complex], looseness: float) -> list[Spot]:
    """Make spots that face the zone's focus or else its front, give or take `looseness` radians."""
    points = np.array(found, complex)
    focus = focus_of(zone, points)
    headings = np.full(len(points), zone.heading) if focus is None else heading_of(focus - points)
    draws = plan.draws(plan.world.routes.nodes(points), "heading")
    headings = headings + (2 * draws - 1) * (looseness if focus is None else 0.2)
    return [Spot(*pair) for pair in zip(found, headings.tolist(), strict=True)]


def standing(plan: FloorPlan, zone: Zone, nodes: Ints, count: int) -> list[Spot]:
    return _facing(plan, zone, plan.spread(nodes, count), 1.6 if zone.activity.kind == "stand" else 0.25)


def watching(plan: FloorPlan, zone: Zone, nodes: Ints, count: int) -> list[Spot]:
    """Fill the zone from the side of what is watched, so that the crowd thins out toward the back."""
    nodes = nodes[plan.room(nodes) > plan.world.radius + 0.1]
    points = plan.world.routes.points[nodes]
    focus = focus_of(zone, points)
    depth = -(points * np.conj(ahead(zone.heading))).real if focus is None else np.abs(focus - points)
    if focus is not None and (depth > _RESPECT).any():
        nodes, depth = nodes[depth > _RESPECT], depth[depth > _RESPECT]
    nodes = nodes[np.argsort(depth + 2.5 * plan.draws(nodes, "depth") ** 2, kind="stable")]
    found = list(plan.picked(nodes, count, plan.gap))
    found += plan.picked(nodes, count - len(found), 0.8 * plan.gap)
    return _facing(plan, zone, found, 0.2)


def ring(world: World, centre: complex, size: int, turn: float, circle: int) -> list[Spot]:
    """Return the spots of one talking group. Two stand at an open angle, as people do, and not head on."""
    radius, spots = ring_radius(world, size), []
    for place in range(size):
        out = np.exp(1j * (turn + 6.283 * (place + 0.16 * (chance(circle, place, "ring") - 0.5)) / size))
        askew = (0.3 if place else -0.3) * (size == 2)
        spots.append(Spot(complex(centre + radius * out), float(heading_of(-out)) + askew, circle))
    return spots


def ring_radius(world: World, size: int) -> float:
    return max((2 * world.radius + PERSONAL_SPACE + 0.05) / (2 * np.sin(np.pi / max(size, 2))), 0.58)


def circles(plan: FloorPlan, nodes: Ints, count: int, *, gap: float = 0.0, aisle: float = 0.1) -> list[Spot]:
    """Lay out talking groups for `count` people, on the nodes in their order.

    They are `gap` apart while there is room for that, and leave `aisle` between themselves and any wall.
    """
    world, spots, room = plan.world, list[Spot](), plan.room(nodes)
    for apart in (*np.linspace(max(gap, 1.4 * plan.gap), 1.4 * plan.gap, 3).tolist(), plan.gap):
        for most in (5, 2):
            while (left := count - len(spots)) >= 2:
                size = min(_CIRCLES[int(chance(plan.seed, len(spots), len(nodes)) * len(_CIRCLES))], most)
                size = left if left - size < 2 and left <= 5 else min(size, left)
                radius = ring_radius(world, size)
                fits = plan.near[nodes] >= min(radius + apart, _WIDEST_GAP)
                fits &= room > radius + world.radius + aisle
                if not fits.any():
                    break
                node = int(nodes[fits.argmax()])
                centre = complex(world.routes.points[node])
                spots += ring(world, centre, size, 6.283 * chance(plan.seed, node, "turn"), node)
                plan.take(centre, radius)
    return spots


def talking(plan: FloorPlan, zone: Zone, nodes: Ints, count: int) -> list[Spot]:
    even = 0.7 * plan.world.routes.spacing * np.sqrt(3 * len(nodes) / max(count, 1))
    spots = circles(plan, plan.shuffled(nodes), count, gap=even - 1.5)
    return spots or standing(plan, zone, nodes, min(count, 1))


def counters(plan: FloorPlan, nodes: Ints) -> Ints:
    """Return those nodes at which one stands at something low enough to look at, such as a stall."""
    terrain, points = plan.world.terrain, plan.world.routes.points[nodes]
    room, away = terrain.room(points)
    beyond = terrain.nearest(points - direction(away) * (room + 0.05))
    height = terrain.skyline.ravel()[beyond] - terrain.height(as_xy(points))
    beside = (room > plan.world.radius + 0.08) & (room < plan.world.radius + 0.36)
    return nodes[beside & (height > 0.55) & (height < _COUNTER)]


def browsing(plan: FloorPlan, zone: Zone, nodes: Ints, count: int) -> list[Spot]:
    """Lay out spots along the counters in a zone, or else along its walls, or else all over it."""
    room = plan.room(nodes) - plan.world.radius
    walls = nodes[(room > 0.3) & (room < 0.6)]
    if not len(edge := counters(plan, nodes)) and not len(edge := walls):
        return standing(plan, zone, nodes, count)
    found = list(plan.picked(plan.shuffled(edge), count, plan.gap))
    away = plan.world.terrain.room(np.array(found, complex))[1]
    return [Spot(*pair) for pair in zip(found, heading_of(-away).tolist(), strict=True)]


def queueing(plan: FloorPlan, zone: Zone, nodes: Ints, count: int) -> list[Spot]:
    """Lay out a line, head first: along the zone's curve, or back from its front and round corners."""
    world, step = plan.world, 0.9 * plan.gap
    if zone.line is not None:
        points = resampled(as_points(zone.line), step)
        back = np.gradient(points) if len(points) > 1 else -ahead(np.array([zone.heading]))
        usable = (world.terrain.room(points)[0] > world.radius) & (
            plan.near[world.routes.nodes(points)] > 0.5
        )
        line = list(zip(points[usable].tolist(), direction(back[usable]).tolist(), strict=True))[:count]
        for point, _ in line:
            plan.take(point)
    else:
        line = list(_winding(plan, zone, nodes, count, step))
    sway = [2 * chance(plan.seed, number, "sway") - 1 for number in range(len(line))]
    spots = zip(line, sway, strict=True)
    return [
        Spot(point + 0.07j * back * by, float(heading_of(-back)) + 0.2 * by) for (point, back), by in spots
    ]


def _winding(
    plan: FloorPlan, zone: Zone, nodes: Ints, count: int, step: float
) -> Iterator[tuple[complex, complex]]:
    """Yield each place in a queue, with the direction from the place before it."""
    world, front = plan.world, complex(ahead(zone.heading))
    nodes = nodes[(plan.room(nodes) > world.radius + 0.08) & (plan.near[nodes] > 0.9 * step)]
    if not len(nodes):
        return
    points, corners = world.routes.points[nodes], as_points(zone.shape).ravel()
    middle = complex(corners.mean())
    goal = middle + front * float(((corners - middle) * front.conjugate()).real.max())
    if zone.focus is not None:
        goal = complex(as_points(zone.focus).mean())
    here = complex(points[np.abs(points - goal).argmin()])
    back = front if zone.solid else complex(direction(np.array(middle - goal)))
    inside = None if zone.solid else nodes
    for _ in range(count):
        yield here, back
        plan.take(here)
        ways = back * np.exp(1j * np.array([0, 0.4, -0.4, 0.8, -0.8, 1.2, -1.2, 1.57, -1.57]))
        there = world.routes.nodes(following := here + ways * step)
        free = (world.terrain.room(following)[0] > world.radius + 0.08) & (plan.near[there] > 0.75 * step)
        free &= world.routes.region[there] == world.routes.region[world.routes.node(here)]
        within = free if inside is None else free & np.isin(there, inside)
        if not within.any():
            return
        here, back = complex(following[within.argmax()]), complex(ways[within.argmax()])


def placed(plan: FloorPlan, zone: Zone) -> list[Spot]:
    """Return the spots that the artist has placed. Those near each other form a talking group."""
    points = plan.world.terrain.freed(as_points(zone.stands), plan.world.radius + 0.03)
    groups = (np.abs(points[:, None] - points) < 2.2).argmax(axis=1)
    for point in points.tolist():
        plan.take(point)
    spots = zip(points.tolist(), zone.stands[:, 3].tolist(), groups[groups].tolist(), strict=True)
    talks = zone.activity.kind == "talk"
    return [Spot(at, way, group if talks else -1) for at, way, group in spots if plan.world.routes.node(at)]
