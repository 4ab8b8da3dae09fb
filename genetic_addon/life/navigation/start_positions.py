"""Choosing where every agent begins: on open ground, and clear of the others."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from ...diagnostics import Diagnostic, GeneticError
from ...math3d.arrays import Floats, Ints
from ...wording import suggestion
from ..record import Agent
from ..world import World
from .journeys import chance
from .plane import Points, heading_of

Start: TypeAlias = tuple[str, int | None] | tuple[float, float, float] | None
"""An agent starts at a place and perhaps its stand; or at x, y and a heading; or, with None, anywhere."""
_ELBOW_ROOM = 0.2


class _Occupancy:
    """A spatial hash of the agents that have been placed so far."""

    def __init__(self, widest: float) -> None:
        self._side = 2 * widest + _ELBOW_ROOM
        self._squares: dict[tuple[int, int], list[tuple[complex, float]]] = {}

    def take(self, point: complex, radius: float, margin: float) -> bool:
        """Occupy a spot if it is free, and return whether it was."""
        x, y = int(point.real // self._side), int(point.imag // self._side)
        near = (one for i in (-1, 0, 1) for j in (-1, 0, 1) for one in self._squares.get((x + i, y + j), ()))
        if any(abs(point - other) < radius + size + margin for other, size in near):
            return False
        self._squares.setdefault((x, y), []).append((point, radius))
        return True


def place_agents(
    world: World, agents: Sequence[Agent], starts: Sequence[Start], seed: int, fixed: Collection[int] = ()
) -> tuple[Points, Floats, list[Diagnostic]]:
    """Return positions, headings and warnings. An agent that cannot begin where it should begins nearby.

    The `fixed` rows begin exactly where their starts say, on open ground or not.
    """
    routes, floor, notes = world.routes, _Occupancy(world.radius), []
    positions, headings = np.zeros(len(agents), complex), np.zeros(len(agents))
    mainland: Ints = np.flatnonzero(routes.region == routes.main)
    middle = routes.points[mainland].mean()
    homes: dict[complex, Iterator[complex]] = {}
    waiting: list[tuple[int, complex]] = []
    for row in sorted(range(len(agents)), key=lambda row: row not in fixed):
        agent, start = agents[row], starts[row]
        if row in fixed and start is not None and len(start) == 3:
            positions[row], headings[row] = complex(start[0], start[1]), start[2]
            floor.take(positions[row], agent.radius, -2 * agent.radius)
            continue
        draw, area, heading = chance(seed, agent.family or agent.id, "start"), mainland, None
        walled_in = False
        if start is not None and len(start) == 3:
            point, heading = complex(start[0], start[1]), start[2]
        elif start is not None:
            point, heading = _at_place(world, agent, *start)
            area, walled_in = world.areas[start[0]], heading is None and start[0] in world.walled_in
        if heading is None and len(area):
            point = complex(routes.points[area[int(draw * len(area))]])
        headings[row] = heading_of(middle - point) + draw - 0.5 if heading is None else heading
        room = world.terrain.room(np.array([point]))[0][0]
        if walled_in or not routes.node(point) or room < agent.radius / 2:
            reason = "would start inside a wall or off the ground, so the nearest open ground is used."
            culprit = start[0] if start and len(start) == 2 else "it"
            notes.append(Diagnostic("warning", agent.name, f"{reason} Move {culprit}."))
        elif heading is not None and room >= agent.radius and floor.take(point, agent.radius, 0):
            positions[row] = point
            continue
        waiting.append((row, point))
    for row, point in waiting:
        # Spots that were found full stay full, so those who share a start go on from the last one's.
        spots = homes.setdefault(point, _spots(world, point, chance(seed, "spots")))
        spot = next((spot for spot in spots if floor.take(spot, agents[row].radius, _ELBOW_ROOM)), None)
        if spot is None:
            remedy = "Simulate fewer, or enlarge it."
            raise GeneticError(f"The ground has no room for {len(agents)} agents. {remedy}")
        positions[row] = spot
    return positions, headings, notes


def _at_place(world: World, agent: Agent, name: str, stand: int | None) -> tuple[complex, float | None]:
    places = world.scenery.places
    if name not in places:
        hint = suggestion(name, places)
        raise GeneticError(f"{agent.name} is to start at '{name}', which is no place. {hint}")
    if stand is None or not 0 <= stand < len(places[name].stands):
        return complex(*places[name].centre[:2]), None
    return complex(world.stands[name][stand]), float(places[name].stands[stand, 3])


def _spots(world: World, point: complex, draw: float) -> Iterator[complex]:
    """Yield open spots ever further from a point, on its side of any wall, and off the lattice's rows."""
    routes, inner, outer = world.routes, -1.0, 1.0
    region = routes.region[routes.node(point)] if routes.node(point) else routes.main
    farthest = np.abs(routes.points[[0, routes.depth - 1, -routes.depth, -1]] - point).max()
    while inner < farthest:
        nodes = routes.within(point, outer)
        nodes = nodes[(routes.region[nodes] == region) & (np.abs(routes.points[nodes] - point) > inner)]
        spots = routes.points[nodes] + 0.1 * np.exp(1j * (nodes * nodes % 1009 + 6.283 * draw))
        spots = np.where(world.terrain.room(spots)[0] > world.radius, spots, routes.points[nodes])
        yield from spots[np.argsort(np.abs(spots - point), kind="stable")].tolist()
        inner, outer = outer, 2 * outer
