"""Path following: taking every body along its journey, leg by leg."""

from __future__ import annotations

import heapq
from collections.abc import Sequence

import numpy as np

from ...math3d.arrays import Ints
from ..behaviours import FASTEST, arriving
from ..bodies import Bodies
from ..record import Agent
from ..world import World
from .journeys import Journey, Leg, Outcome, chance, free_spot, in_company, strolling, to_point
from .plane import TINY, ahead, direction
from .routes import FieldTable

_PAUSING = 0.3
"""The share of a wander's stretches that end in a pause."""
_TALKING = 0.5
"""The metres between two agents who have met."""
LOST_KIN = 12.0
"""Nobody waits for a relative who is more than this many metres from the rest of the family."""
_BESIDE = 3.0
"""The metres within which a wanderer joins the pause of its kin."""


class PathFollower:
    def __init__(self, world: World, bodies: Bodies, agents: Sequence[Agent], seed: int) -> None:
        count = len(agents)
        self.world, self.bodies, self.agents, self.seed = world, bodies, agents, seed
        self.journeys: dict[int, Journey] = {}
        self.ended: list[tuple[int, Outcome, str]] = []
        """The journeys that have ended. The caller empties the list."""
        self.performing, self.on_stand = np.zeros((2, count), bool)
        self.time = 0.0
        self._bound: dict[str, dict[int, None]] = {}
        """Who is on the way to each target."""
        self.pauses: list[tuple[float, int]] = []
        """A heap of when each wanderer who stands goes on."""
        self.paused: dict[int, Journey] = {}
        self._families: dict[str, list[int]] = {}
        for row, agent in enumerate(agents):
            if agent.family:
                self._families.setdefault(agent.family, []).append(row)
        self._fields = FieldTable(count)
        self._aim, self._facing = np.zeros((2, count), complex)
        self._reach, self.pace, self.left, self.best, self.since = np.zeros((5, count))
        """`left` is the metres left of the leg, `best` the fewest yet, and `since` when those last fell."""
        self.way, self.backing_until = np.zeros(count, complex), np.zeros(count)
        """Where each is heading, and until when it gives way."""
        self._brakes = np.zeros(count, bool)

    def begin(self, agent: int, journey: Journey) -> None:
        self.halt(agent)
        self.journeys[agent] = journey
        self._bound.setdefault(journey.target, {})[agent] = None
        self.pace[agent] = min(self.bodies.speed[agent] * journey.hurry, FASTEST)
        self.bodies.awake[agent], self.on_stand[agent] = True, False
        self.bodies.space[agent] = journey.space
        self._take_leg(agent, journey.legs[0])
        self.since[agent] = self.time

    def halt(self, agent: int) -> None:
        if journey := self.journeys.pop(agent, None):
            del self._bound[journey.target][agent]
        self.paused.pop(agent, None)
        self._fields.follow(agent, None)
        self.pace[agent], self._reach[agent], self._facing[agent], self.backing_until[agent] = 0, -1, 0, 0
        self.bodies.party[agent], self.bodies.mass[agent], self.bodies.space[agent] = -1, 1, 0

    def reroute(self, agent: int, legs: list[Leg]) -> None:
        self.journeys[agent].legs = legs
        self._take_leg(agent, legs[0])

    def _take_leg(self, agent: int, leg: Leg) -> None:
        self._fields.follow(agent, leg.way)
        self._aim[agent], self._reach[agent], self._brakes[agent] = leg.aim, leg.reach, leg.brakes
        self.best[agent] = np.inf
        self._facing[agent] = 0 if leg.heading is None else ahead(leg.heading)

    def end(self, agent: int, outcome: Outcome) -> None:
        journey = self.journeys[agent]
        if journey.kind == "wander":
            self._pause(agent, journey, crowded=outcome == "stuck")
            return
        if outcome == "arrived" and journey.kind == "stand":
            self.on_stand[agent], self.bodies.gaze[agent] = True, self._facing[agent]
        elif outcome == "arrived" and journey.kind == "agent":
            position = self.bodies.position
            self.bodies.gaze[agent] = direction(position[journey.quarry] - position[agent])
        self.halt(agent)
        if journey.kind == "aside" and journey.sequel:
            self._pause(agent, journey.sequel, crowded=True)
        elif journey.kind != "aside":
            self.ended.append((agent, outcome, journey.target))

    def wander(self, agent: int, journey: Journey) -> None:
        """Set off on the next stretch of a wander, with any kin who wander too."""
        bodies, draw = self.bodies, chance(self.seed, self.agents[agent].id, "stroll", round(self.time * 10))
        legs = strolling(self.world, bodies.position[agent], bodies.heading[agent], journey.home, draw)
        if not legs:
            self.halt(agent)
            return
        # A way out of a corner has no aim that could be shared.
        party = {agent: journey} | ({} if legs[0].way else self._wandering_kin(agent, LOST_KIN))
        ways = in_company(self.world, bodies.position[list(party)], legs[0].aim) if len(party) > 1 else [legs]
        ways[0] = ways[0] or legs
        pace = min(FASTEST, *(bodies.speed[row] * own.hurry for row, own in party.items()))
        for (row, own), way in zip(party.items(), ways, strict=True):
            if way:
                own.legs, own.guide, bodies.gaze[row] = way, agent, 0
                self.begin(row, own)
                self.pace[row] = pace

    def _wandering_kin(self, agent: int, within: float) -> dict[int, Journey]:
        position, kin = self.bodies.position, {}
        for row in self._families.get(self.agents[agent].family, ()):
            own = self.journeys.get(row) or self.paused.get(row)
            if own and own.kind == "wander" and 0 < abs(position[row] - position[agent]) < within:
                kin[row] = own
        return kin

    def _pause(self, agent: int, journey: Journey, *, crowded: bool) -> None:
        """Stop a wanderer now and then to look about, and for longer where there is no getting through."""
        draw = chance(self.seed, self.agents[agent].id, "pause", round(self.time * 10))
        kin = self._wandering_kin(agent, _BESIDE)
        if ends := [own.retry for row, own in kin.items() if row in self.paused]:
            until = min(ends)
        elif crowded or draw <= _PAUSING:
            until = self.time + (10 + 30 * draw if crowded else 2 + 10 * draw / _PAUSING)
        else:
            self.wander(agent, journey)
            return
        self.halt(agent)
        self.paused[agent], journey.retry = journey, until
        heapq.heappush(self.pauses, (until, agent))

    def resume(self) -> None:
        """Send on the wanderers whose pause is over."""
        while self.pauses and self.pauses[0][0] <= self.time:
            time, agent = heapq.heappop(self.pauses)
            if agent in self.paused and self.paused[agent].retry == time:
                self.wander(agent, self.paused[agent])

    def to_agent(self, agent: int, quarry: int) -> list[Leg] | None:
        position, radius = self.bodies.position, self.bodies.radius
        reach = radius[agent] + radius[quarry] + _TALKING
        return to_point(self.world, position[agent], position[quarry], reach, brakes=True)

    def set_desired(self, movers: Ints) -> None:
        """Set the velocity that each mover's journey asks for, and end legs and journeys that are over."""
        bodies, position = self.bodies, self.bodies.position[movers]
        offset, pace = self._aim[movers] - position, self.pace[movers]
        ways = self._fields.ways(movers, self.world.routes.nodes(position))
        length, direct = np.abs(ways), np.abs(offset)
        guided = length > 0
        left = np.where(guided, length - 1, direct)
        way = np.where(guided, ways, offset) / (np.where(guided, length, direct) + TINY)
        stop = np.where(guided, direct, np.maximum(direct - self._reach[movers] + 0.05, 0))
        desired = np.where(self._brakes[movers], arriving(way * stop, pace), way * pace)
        # People turn before they set off, but take the last short step to a stand sideways if need be.
        facing, gaze = ahead(bodies.heading[movers]), self._facing[movers]
        settling = (gaze != 0) & (direct < 0.3)
        bodies.gaze[movers[settling]] = gaze[settling]
        turned = np.minimum(np.maximum((way * facing.conj()).real * 0.8 + 0.5, 0.2), 1)
        bodies.desired[movers] = desired * np.where(bodies.gaze[movers] != 0, 1, turned)
        self.left[movers], self.way[movers] = left, way
        backing = self.backing_until[movers] > self.time
        if backing.any():
            bodies.desired[movers[backing]] = (way * pace)[backing] * (-0.3 - 0.15j)
        bodies.backing[movers] = backing
        done = (left <= self._reach[movers]) & (pace > 0)
        done &= (gaze == 0) | (np.abs(gaze - facing) < 0.05)
        for agent in movers[done].tolist():
            self.next_leg(agent)

    def next_leg(self, agent: int) -> None:
        journey = self.journeys[agent]
        if not journey.legs.pop(0).detour:
            self.since[agent] = self.time
        if journey.kind == "place" and not (journey.legs or journey.entered):
            journey.entered = True
            journey.legs = [leg] if (leg := self._spot(agent, journey.target)) else []
        if journey.legs:
            self._take_leg(agent, journey.legs[0])
        else:
            self.end(agent, "arrived")

    def _spot(self, agent: int, place: str) -> Leg | None:
        bound = self._bound[place]
        others = {row: self.journeys[row] for row in bound if row != agent}
        claims = {row: journey.legs[-1].aim for row, journey in others.items() if journey.entered}
        family, here = self.agents[agent].family, self.bodies.position[agent]
        kin = np.array([spot for row, spot in claims.items() if family and self.agents[row].family == family])
        taken = np.concatenate([self.bodies.position[~self.bodies.awake], list(claims.values())])
        draw = chance(self.seed, self.agents[agent].id, "spot", round(self.time * 10))
        return free_spot(self.world, here, place, taken, kin, len(bound) - len(claims) - 1, draw)
