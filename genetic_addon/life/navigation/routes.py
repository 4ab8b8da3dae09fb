"""Pathfinding by flow fields. A field gives the way to one target from anywhere, so agents share it."""

from __future__ import annotations

from collections.abc import Callable, Hashable
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from .plane import Points
from .raster import AROUND, regions, shifted
from .terrain import Terrain

_SHY = 0.6
"""A route costs more the further it comes within this many metres of brushing a wall."""
_STAND_COST = 4.0
"""Routes go round the stands, where somebody may be at work."""
_CACHED_NODES = 1 << 24
"""How many nodes of flow fields are cached, at 8 bytes each."""
_FAR = 1e6


@dataclass(frozen=True, eq=False)
class FlowField:
    first: int
    ways: np.ndarray
    """For the nodes from `first` on: the direction times (1 + metres left), or 0 where no way is known."""

    def left(self, nodes: Ints) -> Floats:
        """Return the metres from each node to the target, or infinity."""
        ways = np.abs(self.ways.take(nodes - self.first, mode="clip"))
        return np.where(ways > 0, ways - 1, np.inf)


class Routes:
    """A lattice of every second node of the terrain, open where a body of `radius` fits."""

    def __init__(self, terrain: Terrain, radius: float) -> None:
        self.terrain, self.spacing = terrain, 2 * terrain.cell
        clearance = terrain.clearance[::2, ::2]
        width, self.depth = clearance.shape
        lattice = np.add.outer(np.arange(width), 1j * np.arange(self.depth)).ravel()
        self.points = terrain.origin + self.spacing * lattice
        # More than half the spacing, so that no wall passes between two open nodes.
        self.region = regions(clearance >= max(radius + 0.02, 0.6 * self.spacing)).ravel()
        self._close_hollows()
        brushing = np.clip(1 - (clearance.ravel() - radius) / _SHY, 0, 1)
        self.costs = np.where(self.region >= 0, self.spacing * (1 + 1.5 * brushing**2), np.inf)
        self._homes = self._nearest_open()
        self._sides = np.array([[-self.depth], [self.depth], [-1], [1]])
        self._fields: dict[Hashable, FlowField] = {}
        self._kept = 0
        self._unavoided: Floats | None = None

    def _close_hollows(self) -> None:
        """Close the insides of solid walls and houses, which are ground with a lid and no way out."""
        inside = self.region >= 0
        sizes = np.bincount(self.region[inside], minlength=1)
        lids = np.bincount(self.region[inside], self.terrain.roofed[::2, ::2].ravel()[inside], minlength=1)
        hollow = lids > 0.9 * sizes
        if hollow[sizes > 0].all():
            hollow[sizes.argmax()] = False
        self.region[inside & hollow[self.region]] = -1
        self.main = int(np.where(hollow, 0, sizes).argmax())

    def _nearest_open(self) -> Ints:
        """Find for each terrain node an open node close by on the same side of any wall, or else 0."""
        clearance = self.terrain.clearance
        homes = np.zeros(clearance.shape, np.int32)
        homes[::2, ::2] = np.where(self.region >= 0, np.arange(len(self.region)), 0).reshape(-1, self.depth)
        free = clearance > 0.75 * self.terrain.cell
        for _ in range(5):
            known = homes.copy()
            for x, y in AROUND:
                np.copyto(homes, shifted(known, x, y, 0), where=free & (homes == 0))
        return homes.ravel().astype(np.int64)

    def nodes(self, points: Points) -> Ints:
        """Return the open node at each point, or 0, which is never open, in a wall or off the ground."""
        return self._homes[self.terrain.nearest(points)]

    def node(self, point: complex) -> int:
        return int(self.nodes(np.array([point]))[0])

    def within(self, centre: complex, radius: float) -> Ints:
        """Return the open nodes in a circle."""
        local, reach = (centre - self.terrain.origin) / self.spacing, radius / self.spacing
        x, y = (
            np.arange(max(int(middle - reach), 0), min(int(middle + reach) + 2, count))
            for middle, count in ((local.real, len(self.points) // self.depth), (local.imag, self.depth))
        )
        nodes = np.add.outer(x * self.depth, y).ravel()
        return nodes[(self.region[nodes] >= 0) & (np.abs(self.points[nodes] - centre) <= radius)]

    def near(self, nodes: Ints, centres: Points, radii: Floats) -> Bools:
        """Return which of the nodes lie in any of these small circles."""
        reach = np.arange(-(cells := int(radii.max(initial=0) / self.spacing) + 1), cells + 1)
        local = (centres - self.terrain.origin) / self.spacing
        middles = np.rint(local.real).astype(np.int64) * self.depth + np.rint(local.imag).astype(np.int64)
        around = np.add.outer(middles, np.add.outer(reach * self.depth, reach).ravel())
        around = around.clip(0, len(self.points) - 1)
        covered = np.zeros(len(self.points), bool)
        covered[around[np.abs(self.points[around] - centres[:, None]) <= radii[:, None]]] = True
        return covered[nodes]

    def shun(self, stands: Points, radius: float) -> None:
        shunned = np.zeros(len(self.costs), bool)
        for stand in stands.tolist():
            shunned[self.within(stand, radius)] = True
        self.costs[shunned] *= _STAND_COST

    def avoid(self, spots: Points, radius: float) -> None:
        """Shun these spots in place of those that were last avoided, and forget the routes so far."""
        self.costs = self.costs if self._unavoided is None else self._unavoided
        self._unavoided, self._fields, self._kept = self.costs.copy(), {}, 0
        self.shun(spots, radius)

    def kept(self, key: Hashable, make: Callable[[], FlowField]) -> FlowField:
        """Return the cached field of this key, or make it. The least recently used ones are dropped."""
        field = self._fields.pop(key, None)
        if field is None:
            field = make()
            self._kept += len(field.ways)
        self._fields[key] = field
        while self._kept > _CACHED_NODES and len(self._fields) > 1:
            self._kept -= len(self._fields.pop(next(iter(self._fields))).ways)
        return field

    def field(
        self, targets: Ints, serving: Ints | None = None, through: Ints | None = None, most: float = _FAR
    ) -> FlowField:
        """Make the field to the nearest target, from at most `most` metres, and only `through` these nodes.

        With `serving`, it spreads only a little past those nodes.
        """
        costs = self.costs
        if through is not None:
            costs = np.full(len(costs), np.inf)
            costs[through] = self.costs[through]
        targets = targets[np.isfinite(costs[targets])]
        left = self._spread(targets, costs, serving, most)
        nodes = np.flatnonzero(left < _FAR)
        if not len(nodes):
            return FlowField(0, np.zeros(1, np.complex64))
        here = left[nodes]
        west, east, south, north = np.maximum(here - left[nodes + self._sides], 0)
        downhill = np.where(east > west, east, -west) + 1j * np.where(north > south, north, -south)
        ways = np.zeros(nodes[-1] - nodes[0] + 3, np.complex64)
        ways[nodes - nodes[0] + 1] = np.exp(1j * np.angle(downhill)) * (1 + here)
        return FlowField(int(nodes[0]) - 1, ways)

    def _spread(self, targets: Ints, costs: Floats, serving: Ints | None, most: float) -> Floats:
        """Solve the eikonal equation by bands, so that routes run straight at any angle."""
        left, marks = np.full(len(costs), _FAR), np.zeros(len(costs), np.int64)
        left[targets] = 0
        front, level, passable = targets, 0.0, np.isfinite(costs)
        while len(front) and level < most:
            level += self.spacing
            due = left[front] <= level
            nodes = (front[due] + self._sides).ravel()
            nodes = nodes[passable[nodes]]
            west, east, south, north = left[nodes + self._sides]
            one, other, cost = np.minimum(west, east), np.minimum(south, north), costs[nodes]
            gap = np.minimum(np.abs(one - other), cost)
            found = np.minimum(one, other) + (gap + np.sqrt(2 * cost * cost - gap * gap)) / 2
            better = found < left[nodes] - 1e-3
            nodes = nodes[better]
            left[nodes] = found[better]
            front = np.concatenate([front[~due], nodes])
            order = np.arange(len(front))
            marks[front] = order
            front = front[marks[front] == order]
            if serving is not None and (left[serving] < level).all():
                most, serving = min(most, level + 6), None
        return left


class FieldTable:
    """The field that each agent follows, laid end to end so that one look-up serves the crowd."""

    def __init__(self, count: int) -> None:
        self.fields: list[FlowField | None] = [None] * count
        self._ways = np.zeros(1 << 18, np.complex64)
        self._starts: dict[FlowField, int] = {}
        self._used = 1
        self._spans = np.zeros((count, 3), np.int64)

    def follow(self, agent: int, field: FlowField | None) -> None:
        self.fields[agent] = field
        if field is None:
            self._spans[agent] = 0
            return
        if field not in self._starts:
            if self._used + len(field.ways) > len(self._ways):
                self._repack()
                return
            self._starts[field] = self._used
            self._ways[self._used : self._used + len(field.ways)] = field.ways
            self._used += len(field.ways)
        self._spans[agent] = field.first, field.first + len(field.ways) - 1, self._starts[field] - field.first

    def _repack(self) -> None:
        needed = sum(len(field.ways) for field in set(self.fields) if field)
        self._ways, self._starts, self._used = np.zeros(max(3 * needed, 1 << 22), np.complex64), {}, 1
        for agent, field in enumerate(self.fields):
            self.follow(agent, field)

    def ways(self, agents: Ints, nodes: Ints) -> Points:
        first, last, shift = self._spans.take(agents, axis=0).T
        return self._ways[np.minimum(np.maximum(nodes, first), last) + shift].astype(complex)
