"""The usual shots, as lists of things to add: zones, a path, some furniture, and a camera.

A shot is planned in the frame of its `Site`, in metres: x to the right of the camera, and y away from it.
"""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from ..navigation.plane import Points, as_xy
from ..world import World
from .spots import FloorPlan, counters
from .zones import Activity

_RAYS, _REACH = 48, 40.0
_EYES = 240
"""How many places for the camera are tried."""
_IN_VIEW = 3
"""So many rays to either side of the middle one are in the picture."""
_LOW = 1.7
"""The camera sees over obstacles of up to this many metres."""
_LEFT, _RIGHT = -math.pi / 2, math.pi / 2
"""The headings of what faces left and right. 0 faces the camera."""


@dataclass(frozen=True)
class Site:
    """Open ground, as seen from where the camera will be."""

    eye: complex
    forward: complex
    depth: float
    left: float
    right: float
    """`left` and `right` are the x of its sides."""
    behind: float

    def point(self, local: complex) -> complex:
        return self.eye + local * self.forward / 1j

    def heading(self, local: float) -> float:
        return local + float(np.angle(self.forward / 1j))

    def at(self, across: float, along: float) -> complex:
        """Return the point at a share of the way from the left side to the right, and from front to back."""
        return complex(self.left + across * (self.right - self.left), along * self.depth)


@dataclass(frozen=True)
class Piece:
    """A zone, a path, the camera, or a piece of furniture such as a `Stall`."""

    kind: str
    at: complex = 0j
    size: tuple[float, float] = (1.0, 1.0)
    heading: float = 0.0
    name: str = ""
    activity: Activity | None = None
    focus: str = ""
    """The name of the piece that its people face."""
    parent: str = ""
    line: tuple[complex, ...] = ()


@dataclass(frozen=True)
class Preset:
    bare: Site
    """Its site where the artist has no ground, which is then paved and has houses round it."""
    plan: Callable[[_Planner], Iterator[Piece]]


class _Planner:
    """What a plan may ask about its site. `world` is None where there is nothing but the bare site."""

    def __init__(self, site: Site, world: World | None, people: int, *, has_seats: bool) -> None:
        self.site, self._world, self.people, self.has_seats = site, world, people, has_seats
        self._furnished = np.zeros(0, complex)

    @property
    def has_counters(self) -> bool:
        if not self._world:
            return False
        site = self.site
        nodes = self._world.routes.within(site.point(site.at(0.5, 0.55)), site.depth / 2)
        return len(counters(FloorPlan(self._world, 0), nodes)) > 40

    def fits(self, at: complex, width: float, depth: float, heading: float) -> bool:
        """Return whether there is level, open ground for a thing, and keep that ground for it if so."""
        across, along = (np.linspace(-side / 2, side / 2, int(side * 3) + 2) for side in (width, depth))
        local = at + np.add.outer(across, 1j * along).ravel() * np.exp(1j * heading)
        free = abs(at) > 3.5 and np.abs(local[:, None] - self._furnished).min(initial=9) > 0.5
        if free and self._world:
            points, terrain = self.site.eye + local * self.site.forward / 1j, self._world.terrain
            level = np.ptp(terrain.height(as_xy(points))) < 0.3
            free = level and terrain.room(points)[0].min() > 0.2 and self._world.routes.nodes(points).all()
        self._furnished = np.concatenate([self._furnished, local]) if free else self._furnished
        return bool(free)

    def zone(self, name: str, low: complex, high: complex, activity: Activity, focus: str = "") -> Piece:
        size = max(abs((high - low).real), 1.0), max(abs((high - low).imag), 1.0)
        return Piece("Zone", (low + high) / 2, size, 0.0, name, activity, focus)

    def thing(
        self, kind: str, at: complex, size: tuple[float, float], heading: float = 0.0
    ) -> Iterator[Piece]:
        if self.fits(at, *size, heading):
            sits = Activity("sit", 0.04, 3) if kind == "Bench" else None
            yield Piece(kind, at, size, heading, activity=sits)

    def stall(self, name: str, at: complex, heading: float, custom: Activity) -> Iterator[Piece]:
        """Yield a stall, with a zone for its keeper behind it and one for its `custom` in front."""
        if self.fits(at, 2.8, 3.2, heading):
            front, deep = -1j * np.exp(1j * heading), 5.0 if custom.kind == "queue" else 1.2
            yield Piece("Stall", at, (2.6, 0.8), heading, name)
            keeper = Activity("talk", 0.02, 1)
            yield Piece("Zone", at - 0.9 * front, (0.7, 0.4), heading, f"{name} keeper", keeper, name, name)
            middle, title = at + (0.45 + deep / 2) * front, f"{name} {custom.kind}"
            yield Piece("Zone", middle, (2.8, deep), heading, title, custom, name, name)


def _square(plan: _Planner) -> Iterator[Piece]:
    site, browse = plan.site, Activity("browse", 0.035)
    yield Piece("Camera")
    if plan.has_counters:
        yield plan.zone("Browse", site.at(0, 0.2), site.at(1, 1), Activity("browse", 0.2))
        yield plan.zone("Queue", site.at(0.62, 0.4), site.at(0.8, 0.75), Activity("queue", 0.08))
    else:
        yield from plan.stall("Stall 1", site.at(0.29, 0.42), 1.0, browse)
        yield from plan.stall("Stall 2", site.at(0.75, 0.52), -1.25, Activity("queue", 0.085, 6))
        yield from plan.stall("Stall 3", site.at(0.24, 0.68), 0.7, browse)
        yield from plan.stall("Stall 4", site.at(0.46, 0.83), 0.1, browse)
        yield from plan.stall("Stall 5", site.at(0.73, 0.78), -0.5, browse)
    if plan.has_seats:
        yield plan.zone("Sit", site.at(0, 0.15), site.at(1, 1), Activity("sit", 0.08))
    else:
        yield from plan.thing("Bench", site.at(0.66, 0.33), (1.9, 0.45), -0.8)
    yield plan.zone("Talk", site.at(0.33, 0) + 5.5j, site.at(0.67, 0.72), Activity("talk", 0.3))
    yield plan.zone("Stroll", site.at(0.2, 0) + 3.5j, site.at(0.8, 0.95), Activity("stroll", 0.25))


def _street(plan: _Planner) -> Iterator[Piece]:
    site, browse = plan.site, Activity("browse", 0.035)
    left, right, far = site.left, site.right, site.depth
    yield Piece("Camera", heading=0.06)
    if plan.has_counters:
        yield plan.zone("Browse", site.at(0, 0.1), site.at(1, 0.8), Activity("browse", 0.1))
    elif right - left > 7.5:
        yield from plan.stall("Stall 1", complex(left + 1.9, 0.36 * far), _RIGHT, browse)
        yield from plan.stall("Stall 2", complex(right - 1.9, 0.6 * far), _LEFT, browse)
        yield from plan.thing("Bench", complex(right - 0.6, 0.3 * far), (1.9, 0.45), _LEFT)
    for name, side in (("Talk left", left + 1.4), ("Talk right", right - 1.4)):
        yield plan.zone(name, complex(side - 0.5, 6), complex(side + 0.5, 0.75 * far), Activity("talk", 0.1))
    start, inset = -min(site.behind, 7.0), min(1.2, (right - left) / 5)
    yield plan.zone(
        "Stroll", complex(left + inset, start), complex(right - inset, far), Activity("stroll", 0.6)
    )


def _audience(plan: _Planner) -> Iterator[Piece]:
    site, seats = plan.site, math.ceil(0.85 * plan.people)
    front = min(6.0 + 0.35 * math.sqrt(seats), 0.6 * site.depth)
    rows = max(round(math.sqrt(seats / 5)), 1)
    width, deep, middle = 0.62 * seats / rows + 1, 0.9 * rows + 0.3, (site.left + site.right) / 2
    seated, standing = Activity("watch", 0.82, seated=True), 0.18
    yield Piece("Camera", complex(-0.4 * min(front, -site.left), 0), heading=-0.36)
    yield Piece("Focus", complex(middle, 0.5), name="Stage")
    if plan.has_seats:
        yield plan.zone("Seats", site.at(0, 0.05), site.at(1, 1), seated, "Stage")
    elif plan.fits(complex(middle, front + deep / 2), width, deep, 0.0):
        yield Piece("Stand", complex(middle, front), (seats, 0), activity=seated, focus="Stage")
    else:
        yield plan.zone(
            "Watch", site.at(0.25, 0) + front * 1j, site.at(0.75, 0.95), Activity("watch", 0.82), "Stage"
        )
    right = min(middle + width / 2 + 3, site.right)
    low, high = complex(middle + width / 5, 0.7 * front), complex(right, front - 0.6)
    yield plan.zone("Cheer", low, high, Activity("cheer", standing), "Stage")


def _procession(plan: _Planner) -> Iterator[Piece]:
    site = plan.site
    middle, half = min((site.left + site.right) / 2, -0.1), (site.right - site.left) / 2
    abreast, far = 3 if half > 4 else 2 if half > 2.5 else 1, min(site.depth - 1.5, 23.0)
    line = tuple(complex(middle, y) for y in np.linspace(far, -max(site.behind - 1.5, 0), 4).tolist())
    yield Piece("Camera", heading=min(-middle / 12, 0.3))
    yield Piece("Path", name="March", activity=Activity("march", 0.45, abreast=abreast), line=line)
    kerb = 0.5 * abreast + 0.9
    sides = (("Cheer", middle - kerb, site.left, 3.0, 0.3), ("Watch", middle + kerb, site.right, 7.0, 0.25))
    for name, inner, wall, near, share in sides:
        outer = inner + math.copysign(min(abs(wall - inner), 2.2), wall - middle)
        activity = Activity(name.lower(), share)
        yield plan.zone(name, complex(inner, near), complex(outer, far), activity, "March")


PRESETS = {
    "street": Preset(Site(0j, 1j, 32, -5.8, 4.2, 9), _street),
    "square": Preset(Site(0j, 1j, 23, -11.5, 11.5, 4), _square),
    "audience": Preset(Site(0j, 1j, 18, -13, 13, 4), _audience),
    "procession": Preset(Site(0j, 1j, 30, -8.2, 2.8, 22), _procession),
}


def plan_shot(
    name: str, site: Site, world: World | None, people: int, *, has_seats: bool = False
) -> list[Piece]:
    """Return a preset's pieces in the world's frame."""
    pieces = PRESETS[name].plan(_Planner(site, world, people, has_seats=has_seats))
    return [_in_world(site, piece) for piece in pieces]


def backdrop(site: Site) -> list[Piece]:
    """Return paving for a bare site, with houses on three sides of it and two trees."""
    width, length = site.right - site.left, site.depth + site.behind
    middle, along = (site.left + site.right) / 2, (site.depth - site.behind) / 2
    pieces = [
        Piece("Paving", complex(middle, along), (width + 2, length + 2)),
        Piece("Houses", complex(middle, site.depth), (width + 12, 6)),
        Piece("Houses", complex(site.left, along), (length + 2, 6), _RIGHT),
        Piece("Houses", complex(site.right, along), (length + 2, 6), _LEFT),
        Piece("Tree", site.at(0.12, 0.9)),
        Piece("Tree", site.at(0.86, 0.92)),
    ]
    return [_in_world(site, piece) for piece in pieces]


def _in_world(site: Site, piece: Piece) -> Piece:
    line = tuple(map(site.point, piece.line))
    return replace(piece, at=site.point(piece.at), heading=site.heading(piece.heading), line=line)


def find_site(name: str, world: World, near: complex) -> Site:
    """Choose where a camera sees the most open ground, with the set and not its brink behind that.

    Of sites that are as good, the one whose middle is `near` wins.
    """
    routes, usual = world.routes, PRESETS[name].bare
    points = routes.points[routes.region == routes.main]
    points = points[np.abs(points - near) < np.abs(points - near).min() + 1.5 * _REACH]
    roomy = points[world.terrain.room(points)[0] > 1.0]
    points = roomy if len(roomy) else points
    eyes = points[(np.arange(_EYES) * 0.618034 % 1 * len(points)).astype(np.int64)]
    ways = np.exp(2j * np.pi * np.arange(_RAYS) / _RAYS)
    lengths, walled = (
        np.array(each) for each in zip(*(_sight(world, eye, ways) for eye in eyes), strict=True)
    )
    seen = np.minimum(lengths / usual.depth, 1) ** 1.5 * (1 + 0.5 * (walled & (lengths < 1.5 * usual.depth)))
    fan = range(-_IN_VIEW, _IN_VIEW + 1)
    long = usual.depth > 1.3 * (usual.right - usual.left)
    weights = [4.0 if long and not turn else 1.0 for turn in fan]
    scores = np.average([np.roll(seen, turn, axis=1) for turn in fan], axis=0, weights=weights)
    scores += 0.4 * long * np.minimum(np.roll(lengths, _RAYS // 2, axis=1) / usual.behind, 1)
    scores -= 0.004 * np.abs(eyes[:, None] + ways * usual.depth / 2 - near)
    eye, turn = np.unravel_index(scores.argmax(), scores.shape)
    forward, depth = complex(ways[turn]), min(float(lengths[eye, turn]), usual.depth)
    across = np.array([1j, -1j]) * forward
    sides = [
        _sight(world, eyes[eye] + forward * depth * share, across)[0] for share in (0.2, 0.35, 0.5, 0.65, 0.8)
    ]
    left, right = np.minimum(np.median(sides, axis=0), (-usual.left, usual.right)).tolist()
    behind = min(float(lengths[eye, (turn + _RAYS // 2) % _RAYS]), usual.behind)
    return Site(complex(eyes[eye]), forward, depth, -left, right, behind)


def _sight(world: World, eye: complex, ways: Points) -> tuple[np.ndarray, np.ndarray]:
    """Return how far the open ground goes in each direction, and whether a wall ends it there."""
    terrain, steps = world.terrain, np.arange(1, int(_REACH / world.terrain.cell)) * world.terrain.cell
    points = eye + ways[:, None] * steps
    nodes = terrain.nearest(points)
    above = terrain.skyline.ravel()[nodes] - terrain.heights.ravel()[nodes]
    wall, tight = above > _LOW, terrain.clearance.ravel()[nodes] < 0.6 * terrain.cell
    # The walls of low things are seen over, so only an edge with nothing on it is a brink.
    ends = wall | (tight & (above < 0.05) & ~terrain.roofed.ravel()[nodes])
    ends[:, -1] = True
    first = ends.argmax(axis=1)
    return steps[first], wall[np.arange(len(ways)), first]
