"""Casting: which people go together, what each party does next, and where all are in the first moment."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field
from typing import TypeAlias

import numpy as np

from ...diagnostics import Diagnostic
from ...math3d.arrays import Ints
from ...wording import suggestion
from ..navigation.journeys import chance
from ..navigation.plane import Points, ahead, direction, heading_of
from ..navigation.routes import FlowField
from ..navigation.start_positions import Start
from ..record import Agent
from ..world import World
from . import ways
from .layout import RANK_GAP, lay_out
from .spots import FloorPlan, Spot
from .venues import Conversation, Venue

_COMPANIONS = 0.4
"""The share of lone adults who go about in twos."""
_WANDERING = 0.15
"""The share of a lone walker's outings that have no aim."""
_LINGERING = 0.3
"""The share of those who walk from goal to goal that is at a goal in the first moment."""
_Pose: TypeAlias = tuple[float, float, float]
"""x, y and a heading."""
_APART = 1.6
"""The metres that walking parties begin apart, if there is room."""


@dataclass(eq=False)
class Outing:
    """One thing that a party does. With no venue it wanders, or stops for a `chat`."""

    venue: Venue | None = None
    spots: list[int] | None = None
    """The members' spots, once they are claimed. It is empty if there were none left."""
    leave: float | None = None
    """When it is over, which the first to get there decides."""
    aims: dict[int, complex | None] = field(default_factory=dict)
    """The points that the party walks to or by, in their order."""
    chat: Conversation | None = None
    ring: list[Spot] = field(default_factory=list)
    rank: tuple[int, float, float] | None = None
    """On a path: the number of the point to begin at, the metres to the left, and the pace or 0."""


@dataclass(eq=False)
class Party:
    """People who do the same things. Each outing is chosen by whoever needs it first."""

    key: str
    members: list[Agent]
    sent: Venue | None = None
    """The place that the artist has sent it to."""
    outings: list[Outing] = field(default_factory=list)
    rows: dict[int, int] = field(default_factory=dict)
    """Each member's row in the bodies."""
    given_up: set[str] = field(default_factory=set)
    """The places that it cannot reach."""


class Casting:
    """Directs `agents`. Those whose ids are `placed` begin where the artist has put them."""

    def __init__(self, world: World, agents: Sequence[Agent], seed: int, placed: Collection[str]) -> None:
        self.world, self.seed, self._placed = world, seed, placed
        sent = self._sent(agents)
        self.venues, self.targets = lay_out(world, len(agents) - len(sent), Counter(sent.values()), seed)
        self.parties = self._parties(agents, sent)
        self._strolls = [venue for venue in self.venues.values() if venue.activity.kind == "stroll"]
        self._strolls = [venue for venue in self._strolls if len(venue.nodes)]
        self._plan, self._between = FloorPlan(world, seed), dict[tuple[str, str], Ints]()
        self.mainland = np.flatnonzero(world.routes.region == world.routes.main)

    def _sent(self, agents: Sequence[Agent]) -> dict[str, str]:
        scenery, sent = self.world.scenery, {}
        known = [*scenery.zones, *scenery.places, *scenery.paths]
        for agent in agents:
            name = scenery.parts[agent.id].place if agent.id in scenery.parts else ""
            if name not in known and f"{name} 1" in scenery.paths:  # A curve of several splines.
                sent[agent.id] = f"{name} 1"
            elif name in known:
                sent[agent.id] = name
            elif name:
                reason = f"is sent to '{name}', which is no zone, goal or path. {suggestion(name, known)}"
                self.world.notes.append(Diagnostic("warning", agent.name, reason))
        return sent

    def _parties(self, agents: Sequence[Agent], sent: dict[str, str]) -> list[Party]:
        """Return the families, some pairs of companions, and the rest alone."""
        parties: dict[str, Party] = {}
        lone, families = "", Counter(agent.family for agent in agents if agent.id not in sent)
        for agent in agents:
            key = f"{agent.id} alone" if agent.id in sent else agent.family or agent.id
            alone = agent.id not in sent and not (agent.family and families[agent.family] > 1)
            if alone and agent.id not in self._placed and chance(self.seed, agent.id, "pair") < _COMPANIONS:
                key, lone = lone or key, "" if lone else key
            party = parties.setdefault(key, Party(f"{self.seed} {key}", []))
            party.members.append(agent)
            party.sent = self.venues.get(sent.get(agent.id, ""))
        return list(parties.values())

    def way_to(self, venue: Venue) -> FlowField:
        return self.world.routes.kept(("venue", venue.name), lambda: self.world.routes.field(venue.nodes))

    def reaches(self, here: complex, venue: Venue) -> bool:
        routes = self.world.routes
        return bool((routes.region[venue.nodes] == routes.region[routes.node(here)]).any())

    def outing(self, party: Party, number: int, here: complex) -> Outing:
        if number == len(party.outings):
            if (last := party.outings[-1].venue) and (last.zone or last is party.sent):
                last.booked -= len(party.members)
            party.outings.append(self._chosen(party, here))
        return party.outings[number]

    def _chosen(self, party: Party, here: complex | None, home: str = "") -> Outing:
        """Choose what comes next: a zone that lacks people, or else a goal, a path or a stroll."""
        number, size = len(party.outings), len(party.members)
        last = party.outings[-1].venue if party.outings else None
        draw = chance(party.key, number)
        if party.sent and party.sent.name not in party.given_up:
            return self._booked(party, party.sent)
        browses_on = last and last.activity.kind == "browse" and chance(party.key, number, "on") < 0.6
        may_return = browses_on or (
            last and last.activity.kind != "queue" and not (self._strolls or self.targets)
        )
        lacking = [
            venue
            for venue in self.venues.values()
            if venue.zone and venue.spots and venue.line is None and venue.has_room(size)
            if (venue is not last or may_return) and venue.name not in party.given_up
            if venue.spots[0].floor is None and here is not None and self.reaches(here, venue)
        ]
        if lacking:
            return self._booked(
                party, last if last in lacking and last else lacking[int(draw * len(lacking))]
            )
        if strolls := [one for one in self._strolls if one.has_room(size) and one.name not in party.given_up]:
            return self._booked(
                party, last if last in strolls and last else strolls[int(draw * len(strolls))]
            )
        shunned = {home, last.name if last else "", *party.given_up}
        choices = [name for name in self.targets if name not in shunned]
        aimless = number > 0 and size == 1 and chance(party.key, number, "aim") < _WANDERING
        if choices and not aimless:
            return Outing(self.venues[choices[int(draw * len(choices))]])
        spare = [one for one in self._strolls if one.name not in party.given_up and not one.activity.capacity]
        if spare and not self.targets:
            return self._booked(party, last if last in spare and last else spare[int(draw * len(spare))])
        chatted = party.outings and party.outings[-1].chat
        chats = size > 1 and not chatted and chance(party.key, number, "chat") < 0.45
        return Outing(chat=Conversation(party.key) if chats and here is not None else None)

    def _booked(self, party: Party, venue: Venue) -> Outing:
        venue.booked += len(party.members)
        return Outing(venue)

    def opening(self, usual: dict[str, Start], *, under_way: bool) -> dict[str, Start]:
        """Give each party its first outing, and return where each agent begins. Else it is `usual`."""
        starts = dict(usual)
        for party in self.parties:
            if party.sent:
                party.outings.append(self._booked(party, party.sent))
        for venue in sorted(self.venues.values(), key=lambda venue: venue.activity.kind != "queue"):
            self._fill(venue)
        for venue in self.venues.values():
            starts |= self._begin_at(venue, under_way=under_way)
        for party in self.parties:
            start = usual[party.members[0].id]
            origin = str(start[0]) if start and party.members[0].id not in self._placed else ""
            if not party.outings:
                party.outings.append(
                    self._chosen(party, None, _goal_at(self.world, origin) if origin else "")
                )
            first, ids = party.outings[0], [agent.id for agent in party.members]
            at_home = first.spots or first.rank or (first.venue and first.venue.activity.kind == "queue")
            if (
                under_way
                and not at_home
                and origin not in self.world.walled_in
                and ids[0] not in self._placed
            ):
                starts |= zip(ids, self._on_the_way(party, origin), strict=False)
        return starts

    def _fill(self, venue: Venue) -> None:
        """Cast the people who are at a zone from the beginning."""
        if venue.zone and venue.booked < venue.wanted and venue.activity.kind != "stroll":
            free = [party for party in self.parties if not party.outings]
            for party in sorted(free, key=lambda party: chance(party.key, venue.name)):
                if venue.has_room(len(party.members)):
                    party.outings.append(self._booked(party, venue))

    def _begin_at(self, venue: Venue, *, under_way: bool) -> dict[str, _Pose]:
        """Put those who are cast at a venue on its spots, or in ranks along it."""
        parties = [party for party in self.parties if party.outings and party.outings[0].venue is venue]
        starts: dict[str, _Pose] = {}
        if venue.line is not None:
            starts = self._in_ranks(venue, venue.line, parties)
        elif venue.activity.kind == "queue":
            pairs = zip(parties, venue.spots, strict=False)
            starts = {party.members[0].id: _start(spot) for party, spot in pairs}
        else:
            for party in sorted(parties, key=lambda party: (not party.sent, -len(party.members))):
                party.outings[0].spots = venue.claim(len(party.members), chance(party.key, "spot"))
                numbers = zip(party.members, party.outings[0].spots, strict=False)
                starts |= {agent.id: _start(venue.spots[number]) for agent, number in numbers}
        for x, y, _ in starts.values():
            self._plan.take(complex(x, y))
        return starts if under_way else {}

    def _in_ranks(self, venue: Venue, line: Points, parties: Sequence[Party]) -> dict[str, _Pose]:
        """Line marchers up from the path's beginning. Each then is a party alone, and keeps to its file."""
        agents, abreast = [agent for party in parties for agent in party.members], venue.activity.abreast
        speeds, starts = [agent.speed for agent in agents], dict[str, _Pose]()
        pace = float(np.median(speeds or [0])) * (0.78 if venue.zone else 0.95)
        ranks, step = math.ceil(len(agents) / abreast), float(np.abs(np.diff(line)).mean())
        self.parties = [party for party in self.parties if party not in parties]
        sent = {party.members[0].id for party in parties if party.sent}
        for number, agent in enumerate(agents):
            rank, file = divmod(number, abreast)
            wide = min(abreast, len(agents) - rank * abreast)
            side = (file - (wide - 1) / 2 + 0.2 * chance(self.seed, agent.id, "file") - 0.1) * self._plan.gap
            at = ((ranks - 1 - rank) * RANK_GAP + 0.3 * chance(self.seed, agent.id, "rank")) / step
            at, own = min(at, len(line) - 1.001), ways.beside(self.world, line, side)
            point, way = np.interp(at, np.arange(len(own)), own), own[int(at) + 1] - own[int(at)]
            outing = Outing(venue, rank=(0 if agent.id in self._placed else int(at) + 1, side, pace))
            home = venue if agent.id in sent else None
            self.parties.append(Party(f"{self.seed} {agent.id}", [agent], home, [outing]))
            if self.world.routes.node(complex(point)):
                starts[agent.id] = float(point.real), float(point.imag), float(heading_of(way))
        return starts

    def _on_the_way(self, party: Party, origin: str) -> list[Start]:
        """Return starts from which a party is in the middle of its first outing, or none if it cannot be."""
        routes, outing, size = self.world.routes, party.outings[0], len(party.members)
        venue, draw = outing.venue, chance(party.key, "begin")
        nodes = self._round(origin, 12.0) if origin else self.mainland
        if venue and venue.line is not None:
            at = int(draw * 0.8 * (len(venue.line) - 1))
            outing.rank = at + 2, 1.6 * chance(party.key, "side") - 0.8, 0.0
            nodes = routes.within(complex(venue.line[at]), 1.2)
        elif venue and venue.activity.kind == "stroll":
            nodes = venue.nodes
        elif venue and not venue.zone and len(venue.nodes):
            if origin and not self.reaches(complex(routes.points[self.world.areas[origin][0]]), venue):
                return []
            lingers = venue.name in self.targets and draw < _LINGERING * (1 if size == 1 else 1.3)
            if not origin and not self._is_walked_to(venue):
                return []
            if lingers and (numbers := venue.claim(size, draw)):
                outing.spots = numbers
                for number in numbers:
                    self._plan.take(venue.spots[number].point)
                return [_start(venue.spots[number]) for number in numbers]
            others = [name for name in self.targets if name != venue.name and self.venues[name].line is None]
            nodes = self._along(origin or (others[int(draw * 97) % len(others)] if others else ""), venue)
        if not len(nodes):
            return []
        tried = ways.some_of(nodes, chance(party.key, "where"))
        scores = np.minimum(self._plan.near[tried], _APART + 0.3 * size) + np.minimum(
            self._plan.room(tried), 1
        )
        point = complex(routes.points[tried[(scores - 9 * self._is_shunned(tried)).argmax()]])
        heading = 6.283 * chance(party.key, "heading")
        if venue and venue.activity.kind == "stroll":
            outing.aims[0] = aim = ways.stroll_aim(self.world, point, heading, nodes, draw)
            heading = heading if aim is None else float(heading_of(aim - point))
        elif venue and venue.line is None and len(venue.nodes):
            heading = float(heading_of(routes.points[venue.nodes].mean() - point))
        points = point + np.array([self.abreast(party, n) for n in range(size)]) * ahead(heading)
        points = np.where(ways.unhindered(self.world, point, points, slack=9), points, point)
        for each in points.tolist():
            self._plan.take(each)
        return [(each.real, each.imag, heading) for each in points.tolist()]

    def abreast(self, party: Party, member: int) -> complex:
        """Return a member's place in its walking party, as metres ahead plus i times metres to the left."""
        rank, file = divmod(member, 3)
        wide = min(len(party.members) - 3 * rank, 3)
        return complex(-1.1 * rank, (file - (wide - 1) / 2) * (2 * self.world.radius + 0.22))

    def own_aim(self, party: Party, member: int, start: complex, aim: complex) -> complex:
        """Return where a member heads when its party heads for `aim`."""
        own = aim + self.abreast(party, member) * complex(direction(np.array(aim - start)))
        return own if self.world.terrain.is_clear(aim, own, self.world.radius) else aim

    def _is_shunned(self, nodes: Ints) -> np.ndarray:
        return self.world.routes.costs[nodes] > 3 * self.world.routes.spacing

    def _is_walked_to(self, venue: Venue) -> bool:
        """Return whether a goal lies on the main ground, so that nobody begins shut in with it."""
        return bool((self.world.routes.region[venue.nodes] == self.world.routes.main).any())

    def _round(self, origin: str, metres: float) -> Ints:
        """Return the nodes within a short walk of a start."""
        if (origin, "") not in self._between:
            way = self.world.routes.field(self.world.areas[origin], most=metres)
            self._between[origin, ""] = way.first + np.flatnonzero(way.ways)
        return self._between[origin, ""]

    def _along(self, origin: str, venue: Venue) -> Ints:
        """Return the nodes that lie more or less on the way from a place, or from anywhere, to a venue."""
        if (origin, venue.name) not in self._between:
            nodes = self.mainland[:: len(self.mainland) // 50_000 + 1]
            left = self.way_to(venue).left(nodes)
            good = np.isfinite(left) & (left > 2.5)
            if origin and len(self.world.areas[origin]):
                whole = left + self.world.to_place(origin).left(nodes)
                good &= whole < 1.2 * whole.min() + 5
            self._between[origin, venue.name] = nodes[good] if good.any() else nodes[left < 12]
        return self._between[origin, venue.name]


def _start(spot: Spot) -> _Pose:
    return spot.point.real, spot.point.imag, spot.heading


def _goal_at(world: World, start: str) -> str:
    """Return the goal that a start lies at, if any. Going there would be no journey."""
    places = world.scenery.places
    goals, home = (place for place in places.values() if place.goal), places[start]
    gaps = {goal.name: math.dist(goal.centre, home.centre) - goal.radius - home.radius for goal in goals}
    return min((name for name in gaps if gaps[name] < 3), key=gaps.__getitem__, default="")
