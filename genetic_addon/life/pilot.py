"""Taking every body along its journey, and getting it out of trouble."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..arrays import Ints
from .behaviours import FASTEST, arriving
from .bodies import Bodies
from .journeys import Journey, Leg, Outcome, chance, free_spot, round_about, strolling, to_point
from .plane import TINY, ahead, neighbours, unit
from .record import Agent
from .routes import Atlas
from .world import World

_HELD_UP, _BARRED, _JAMMED = 1.5, 10.0, 120.0
"""Seconds without progress: before seeking a way out; before giving up if there is none; and in any case."""
_DEADLOCK, _GIVING_WAY, _TURNS = 2.5, 2.5, 40.0
"""Seconds: that two have faced each other; for which one then backs off; before right of way changes."""
_TALKING = 0.5
"""Metres between two who have met."""


class Pilot:
    def __init__(self, world: World, bodies: Bodies, agents: Sequence[Agent], seed: int) -> None:
        count = len(agents)
        self.world, self.bodies, self.agents, self.seed = world, bodies, agents, seed
        self.journeys: dict[int, Journey] = {}
        self.ended: list[tuple[int, Outcome, str]] = []
        """For the caller to empty."""
        self.performing, self.on_stand = np.zeros((2, count), bool)
        self.time = 0.0
        self._bound: dict[str, dict[int, None]] = {}
        """Who is on the way to each target."""
        self._atlas = Atlas(count)
        self._aim, self._facing = np.zeros((2, count), complex)
        self._reach, self._pace, self._left, self._best, self._since = np.zeros((5, count))
        self._way, self._backing = np.zeros(count, complex), np.zeros(count)
        """Where each is heading, and until when it gives way."""
        self._brakes, self._guided = np.zeros((2, count), bool)

    def begin(self, agent: int, journey: Journey) -> None:
        self.halt(agent)
        self.journeys[agent] = journey
        self._bound.setdefault(journey.target, {})[agent] = None
        self._pace[agent] = min(self.bodies.speed[agent] * journey.hurry, FASTEST)
        self.bodies.awake[agent], self.on_stand[agent] = True, False
        self._take_leg(agent, journey.legs[0])
        self._since[agent] = self.time

    def halt(self, agent: int) -> None:
        if journey := self.journeys.pop(agent, None):
            del self._bound[journey.target][agent]
        self._atlas.follow(agent, None)
        self._pace[agent], self._reach[agent], self._facing[agent], self._backing[agent] = 0, -1, 0, 0
        self.bodies.party[agent], self.bodies.mass[agent] = -1, 1

    def _take_leg(self, agent: int, leg: Leg) -> None:
        self._atlas.follow(agent, leg.way)
        self._aim[agent], self._reach[agent], self._brakes[agent] = leg.aim, leg.reach, leg.brakes
        self._guided[agent], self._best[agent] = leg.way is not None, np.inf
        self._facing[agent] = 0 if leg.heading is None else ahead(leg.heading)

    def _end(self, agent: int, outcome: Outcome) -> None:
        journey = self.journeys[agent]
        if journey.kind == "wander" and self.wander(agent, journey.hurry, journey.home):
            return
        if outcome == "arrived" and journey.kind == "stand":
            self.on_stand[agent], self.bodies.gaze[agent] = True, self._facing[agent]
        elif outcome == "arrived" and journey.kind == "agent":
            self.bodies.gaze[agent] = unit(self.bodies.position[journey.quarry] - self.bodies.position[agent])
        self.halt(agent)
        if journey.kind not in ("wander", "aside"):
            self.ended.append((agent, outcome, journey.target))

    def wander(self, agent: int, hurry: float, home: complex) -> bool:
        """Whether there is room to."""
        draw = chance(self.seed, self.agents[agent].id, "stroll", round(self.time * 10))
        legs = strolling(self.world, self.bodies.position[agent], self.bodies.heading[agent], home, draw)
        if legs:
            self.begin(agent, Journey("wander", "", legs, hurry, home))
        return bool(legs)

    def to_agent(self, agent: int, quarry: int) -> list[Leg] | None:
        position, radius = self.bodies.position, self.bodies.radius
        reach = radius[agent] + radius[quarry] + _TALKING
        return to_point(self.world, position[agent], position[quarry], reach, brakes=True)

    def set_wishes(self, movers: Ints) -> None:
        """The velocity that each mover's journey asks for. Legs and journeys that are over are ended."""
        bodies, position = self.bodies, self.bodies.position[movers]
        offset, pace = self._aim[movers] - position, self._pace[movers]
        ways = self._atlas.ways(movers, self.world.routes.nodes(position))
        length, direct = np.abs(ways), np.abs(offset)
        guided = length > 0
        left = np.where(guided, length - 1, direct)
        way = np.where(guided, ways, offset) / (np.where(guided, length, direct) + TINY)
        wish = np.where(self._brakes[movers], arriving(way * (direct + 0.02), pace), way * pace)
        # People turn before they set off, but take the last short step to a stand sideways if need be.
        facing, gaze = ahead(bodies.heading[movers]), self._facing[movers]
        settling = (gaze != 0) & (direct < 0.3)
        bodies.gaze[movers[settling]] = gaze[settling]
        turned = np.minimum(np.maximum((way * facing.conj()).real * 0.8 + 0.5, 0.2), 1)
        bodies.wish[movers] = wish * np.where(bodies.gaze[movers] != 0, 1, turned)
        self._left[movers], self._way[movers] = left, way
        backing = self._backing[movers] > self.time
        if backing.any():
            bodies.wish[movers[backing]] = (way * pace)[backing] * (-0.3 - 0.15j)
        bodies.backing[movers] = backing
        done = (left <= self._reach[movers]) & (pace > 0)
        done &= (gaze == 0) | (np.abs(gaze - facing) < 0.05)
        for agent in movers[done].tolist():
            self._next_leg(agent)

    def _next_leg(self, agent: int) -> None:
        journey = self.journeys[agent]
        if not journey.legs.pop(0).detour:
            self._since[agent] = self.time
        if journey.kind == "place" and not (journey.legs or journey.entered):
            journey.entered = True
            journey.legs = [leg] if (leg := self._spot(agent, journey.target)) else []
        if journey.legs:
            self._take_leg(agent, journey.legs[0])
        else:
            self._end(agent, "arrived")

    def _spot(self, agent: int, place: str) -> Leg | None:
        bound = self._bound[place]
        claims = {
            row: self.journeys[row].legs[-1].aim
            for row in bound
            if self.journeys[row].entered and row != agent
        }
        family, here = self.agents[agent].family, self.bodies.position[agent]
        kin = np.array([spot for row, spot in claims.items() if family and self.agents[row].family == family])
        taken = np.concatenate([self.bodies.position[~self.bodies.awake], list(claims.values())])
        draw = chance(self.seed, self.agents[agent].id, "spot", round(self.time * 10))
        return free_spot(self.world, here, place, taken, kin, len(bound) - len(claims) - 1, draw)

    def review(self) -> None:
        """About once a second: keep families together, follow those who are sought, and help the held up."""
        rows = np.fromiter(self.journeys, np.int64, len(self.journeys))
        left, best = self._left[rows], self._best[rows]
        self._since[rows[(left < best - 0.25) & np.isfinite(best)]] = self.time
        self._best[rows] = np.where(left < best - 0.25, left, best)
        waited = self.time - self._since[rows]
        self.bodies.mass[rows] = 1 + np.minimum(waited, 20) * (0.2 + rows * 0.618 % 1)
        self._give_way(rows[waited > _DEADLOCK])
        self._keep_together()
        for agent, seconds in zip(rows.tolist(), waited.tolist(), strict=True):
            journey = self.journeys[agent]
            if seconds > _HELD_UP:
                self._help(agent, journey, seconds)
            if journey.kind == "agent" and self.journeys.get(agent) is journey:
                self._pursue(agent, journey)

    def _give_way(self, held: Ints) -> None:
        """Where two streams block a passage, one backs out, and they take turns."""
        if len(held) < 2:
            return
        turn = int(self.time / _TURNS)
        ranks = np.array(
            [chance(self.journeys[agent].target, turn) + 1e-9 * agent for agent in held.tolist()]
        )
        position, way = self.bodies.position[held], self._way[held]
        own, other = neighbours(position, position, 2 * self.world.radius + 0.35)
        in_front = (unit(position[other] - position[own]) * way[own].conj()).real > 0.3
        own, other = own[in_front], other[in_front]
        opposed = (way[own] * way[other].conj()).real < -0.2
        backing = np.zeros(len(held), bool)
        backing[own[opposed & (ranks[own] < ranks[other])]] = True
        # So do those behind them, but never their opponents.
        for _ in range(8):
            backing[own[~opposed & backing[other] & (ranks[own] < ranks[other] + 1e-4)]] = True
        self._backing[held[backing]] = self.time + _GIVING_WAY
        self.bodies.mass[self._backing > self.time] = 0.5

    def _pursue(self, agent: int, journey: Journey) -> None:
        moved = abs(self.bodies.position[journey.quarry] - journey.legs[-1].aim)
        if moved > max(0.3, 0.3 * self._left[agent]) and (legs := self.to_agent(agent, journey.quarry)):
            journey.legs = legs
            self._take_leg(agent, legs[0])

    def _keep_together(self) -> None:
        """Kin who are bound for the same place take the slowest one's pace, and wait for who lags."""
        parties: dict[tuple[str, str], list[int]] = {}
        for agent, journey in self.journeys.items():
            if self.agents[agent].family and journey.kind in ("place", "path"):
                parties.setdefault((self.agents[agent].family, journey.target), []).append(agent)
        for members in parties.values():
            paces = [self.bodies.speed[agent] * self.journeys[agent].hurry for agent in members]
            lefts = [self._remaining(agent) for agent in members]
            middle, slowest = sum(lefts) / len(lefts), min(paces)
            for agent, pace, left in zip(members, paces, lefts, strict=True):
                together = len(members) > 1 and abs(left - middle) < 12
                shared = min(slowest * max(1 + 0.25 * (left - middle), 0.4), 1.15 * pace)
                self._pace[agent] = min(shared if together else pace, FASTEST)
                self.bodies.party[agent] = members[0] if together else -1

    def _remaining(self, agent: int) -> float:
        journey = self.journeys[agent]
        if journey.kind == "path":
            return float(self._left[agent]) + len(journey.legs)
        return float(self._left[agent]) if self._guided[agent] else 0.0

    def _help(self, agent: int, journey: Journey, waited: float) -> None:
        bodies, world, leg = self.bodies, self.world, journey.legs[0]
        here = complex(bodies.position[agent])
        if journey.kind in ("wander", "aside") or self._near_enough(agent, journey, waited):
            self._end(agent, "arrived")
            return
        if waited > _JAMMED:
            self._end(agent, "stuck")
            return
        if journey.kind == "path" and len(journey.legs) > 1 and not leg.way and self._left[agent] < 2:
            self._next_leg(agent)
            return
        distances = np.abs(bodies.position - here)
        standing = np.flatnonzero(~bodies.awake & (distances < 9))
        close = standing[distances[standing] < 2 * world.radius + 0.6]
        for other in close[~self.performing[close]].tolist():
            in_the_spot = abs(bodies.position[other] - journey.legs[-1].aim) < 2 * world.radius
            if not self.on_stand[other] or in_the_spot or waited > _BARRED / 2:
                self._step_aside(other, agent)
        lost = not leg.way and not world.terrain.is_clear(here, leg.aim, 0.8 * bodies.radius[agent])
        lost |= bool(leg.way and np.isinf(leg.way.left(world.routes.nodes(np.array([here])))[0]))
        if self.time < journey.retry or journey.entered or not (len(close) or lost):
            return
        journey.retry = self.time + 3
        legs = [leg for leg in journey.legs if not leg.detour]
        if lost and not len(close):
            journey.legs = (to_point(world, here, legs[0].aim, 0.5, brakes=False) or [])[:-1] + legs[
                bool(legs[0].way and len(legs) > 1) :
            ]
        else:
            discs = [
                world.routes.within(
                    bodies.position[other], bodies.radius[other] + bodies.radius[agent] + 0.04
                )
                for other in standing.tolist()
            ]
            detour = round_about(world, here, legs[0], np.concatenate(discs))
            if waited > _BARRED and (detour is None or self._left[agent] < 1):
                self._end(agent, "stuck")
                return
            journey.legs = [detour, *legs] if detour else legs
        self._take_leg(agent, journey.legs[0])

    def _near_enough(self, agent: int, journey: Journey, waited: float) -> bool:
        """At a crowded place, the edge of the crowd will do."""
        bodies = self.bodies
        if journey.kind == "stand":
            return waited > 4 and abs(journey.legs[-1].aim - bodies.position[agent]) < 0.15
        if journey.entered:
            return waited > 3 or self._left[agent] < 1.5
        distance = abs(journey.legs[-1].aim - bodies.position[agent])
        if journey.kind == "path" and len(journey.legs) > 4:
            return False
        left = self._remaining(agent) if journey.kind == "place" else distance
        if journey.legs[0].detour or left > 8:
            return False
        crowd = np.count_nonzero(~bodies.awake & (np.abs(bodies.position - journey.legs[-1].aim) < distance))
        return left < 0.8 + 0.35 * np.sqrt(crowd)

    def _step_aside(self, idler: int, passer: int) -> None:
        bodies = self.bodies
        here, way = bodies.position[idler], unit(self._aim[passer] - bodies.position[passer])
        way = unit(bodies.wish[passer]) if bodies.wish[passer] else way
        side = 1j if ((here - bodies.position[passer]) * way.conjugate()).imag > 0 else -1j
        spots = here + way * np.array([0.8 * side, 0.7 * (side + 1), 0.7 * (1 - side), 1.2, -0.8 * side])
        crowding = np.minimum(np.abs(spots[:, None] - np.delete(bodies.position, idler)).min(axis=1), 0.7)
        for spot in spots[np.argsort(-crowding, kind="stable")].tolist():
            if self.world.terrain.is_clear(here, spot, 0.9 * bodies.radius[idler]):
                bodies.gaze[idler] = 0
                self.begin(idler, Journey("aside", "", [Leg(spot, 0.15, brakes=True)], 0.7))
                return
