"""A set prepared for walking: its terrain, its routes, and each place's area and stands."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..diagnostics import Diagnostic, GeneticError
from ..math3d.arrays import Floats, Ints
from .navigation.plane import Points, as_points, as_xy, heading_of
from .navigation.routes import FlowField, Routes
from .navigation.terrain import make_terrain
from .scenery import Place, Scenery

_ARMS_LENGTH = 1.2
"""The metres outside a place within which one is still at it, if the place itself cannot be stood on."""
_MOST_STANDS = 64


class World:
    """`radius` is that of the widest agent. The world's `scenery` includes the stands that were found."""

    def __init__(self, scenery: Scenery, radius: float = 0.28) -> None:
        self.radius, self.terrain = radius, make_terrain(scenery)
        self.routes = Routes(self.terrain, radius)
        if not (self.routes.region >= 0).any():
            raise GeneticError(
                f"The ground has no room for a body {2 * radius:.2f} m wide. "
                "Check the scene's unit scale, and that the ground is not marked as an obstacle too."
            )
        self.notes: list[Diagnostic] = []
        self.stands: dict[str, Points] = {}
        """Where a body fits at each stand: a stand too near a wall is moved off it."""
        self.areas: dict[str, Ints] = {}
        """The open nodes at which one is at each place."""
        self.walled_in: set[str] = set()
        """The starts that have no open ground of their own."""
        self._taken = [p for place in scenery.places.values() for p in as_points(place.stands).tolist()]
        self.scenery = replace(scenery, places={name: self._settled(p) for name, p in scenery.places.items()})
        for name, place in self.scenery.places.items():
            if place.annotation:
                self.routes.shun(self.stands[name], 2 * radius)

    def _settled(self, place: Place) -> Place:
        routes, centre = self.routes, complex(*place.centre[:2])
        if len(place.stands) and not (place.goal or place.start):
            area = routes.nodes(as_points(place.stands))
        else:
            area = self._on_one_side(routes.within(centre, max(place.radius, routes.spacing)))
            if not len(area):
                self.walled_in |= {place.name} if place.start else set()
                area = self._on_one_side(routes.within(centre, place.radius + self.radius + _ARMS_LENGTH))
        if not len(place.stands):
            place = replace(place, stands=self._stands_round(centre, place.radius))
        self.stands[place.name] = self.terrain.freed(as_points(place.stands), self.radius + 0.03)
        blocked = np.flatnonzero(routes.nodes(self.stands[place.name]) == 0)
        self.areas[place.name] = area[area > 0]
        if not area.any() and not place.start:
            reason = "nobody can reach it: it lies inside an obstacle or off the ground. Move it."
            self.notes.append(Diagnostic("warning", place.name, reason))
        elif len(blocked):
            reason = "it lies inside an obstacle or off the ground, so nobody can use it. Move it."
            self.notes += [Diagnostic("warning", f"{place.name}, stand {n + 1}", reason) for n in blocked]
        return place

    def _on_one_side(self, nodes: Ints) -> Ints:
        """Keep the nodes of the commonest region, since a place beside a wall is not also behind it."""
        region = self.routes.region[nodes]
        return nodes[region == np.bincount(region).argmax()] if len(nodes) else nodes

    def _stands_round(self, centre: complex, radius: float) -> Floats:
        """Return (stands, 4): as many as fit round a place, as near as can be and facing its middle."""
        routes, apart = self.routes, 2 * self.radius + 0.25
        nodes = self._on_one_side(routes.within(centre, radius + self.radius + 0.45))
        points = routes.points[nodes]
        roomy = self.terrain.room(points)[0] > self.radius + 0.07
        points = points[(np.abs(points - centre) >= radius) & roomy]
        for other in self._taken:
            if abs(other - centre) < radius + 2 * apart + 1:
                points = points[np.abs(points - other) >= apart]
        points = points[np.argsort(np.abs(points - centre), kind="stable")]
        chosen: list[complex] = []
        while len(points) and len(chosen) < _MOST_STANDS:
            chosen.append(points[0])
            points = points[np.abs(points - points[0]) >= apart]
        self._taken += chosen
        found = np.array(chosen, complex)
        flat = as_xy(found)
        return np.column_stack([flat, self.terrain.height(flat), heading_of(centre - found)])

    def to_place(self, name: str) -> FlowField:
        return self.routes.kept(name, lambda: self.routes.field(self.areas[name]))

    def to_stand(self, name: str, stand: int) -> FlowField:
        """Return the flow field to a stand. It covers little more than the place itself."""

        def make() -> FlowField:
            routes, area = self.routes, self.areas[name]
            target = routes.nodes(self.stands[name][stand : stand + 1])
            return routes.field(target, area[routes.region[area] == routes.region[target[0]]])

        return self.routes.kept((name, stand), make)

    def travel(self, start: str, end: str) -> float:
        """Return roughly the metres on foot from one place to another, or infinity if there is no way."""
        return float(self.to_place(end).left(self.areas[start]).min(initial=np.inf))
