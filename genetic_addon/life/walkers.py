"""The plain mind: people take their parts in the zones, or go from goal to goal and along the paths."""

from __future__ import annotations

import math
from collections.abc import Collection, Generator, Iterator, Sequence
from typing import TypeAlias

import numpy as np

from .bodies import Bodies
from .direction import ways
from .direction.casting import Casting, Outing, Party
from .direction.pastimes import Performer, Script
from .direction.spots import Spot, ring, ring_radius
from .direction.venues import Venue
from .direction.zones import LISTEN, SPEECH
from .messages import (
    Command,
    EmbodiedMind,
    Express,
    Gesture,
    GoTo,
    Log,
    LookAt,
    Percept,
    Stop,
    Travel,
    Wander,
)
from .navigation.journeys import Journey, Leg, chance, way_out
from .navigation.plane import Points, ahead
from .navigation.start_positions import Start
from .record import Agent, Recording
from .world import World

_HURRYING = 0.06
_THERE = 0.15
"""The metres within which one is on a spot already."""
_SPACE = 0.22
"""The metres that a walker leaves to a stranger, beyond what steering always does."""
_Trip: TypeAlias = Generator[Command | float, None, bool]
"""A script that returns whether the walker got there."""


class Walker(Performer):
    def __init__(
        self, agent: Agent, party: Party, casting: Casting, *, under_way: bool, gestures: bool
    ) -> None:
        super().__init__(agent, casting.seed, gestures=gestures)
        self.under_way, self._party, self._casting, self._world = under_way, party, casting, casting.world
        self._member, self._number, self._outcome = party.members.index(agent), 0, ""
        self._script, first = self._live(), party.outings[0]
        self._first = first.venue.spots[first.spots[self._member]] if first.venue and first.spots else None
        if (spot := self._first) and spot.floor is not None:
            track = np.array([[0, spot.point.real, spot.point.imag, spot.floor, spot.heading]])
            self.recording = Recording(track)

    def embody(self, bodies: Bodies, row: int) -> None:
        """Join the talk or the queue that the body begins in, so that it is whole before anyone thinks."""
        super().embody(bodies, row)
        self._party.rows[self._member] = row
        spot, venue = self._first, self._party.outings[0].venue
        if venue and spot and spot.circle >= 0 and abs(self.here - spot.point) < _THERE:
            venue.conversation(spot.circle).present.append(row)
        queues = venue and venue.activity.kind == "queue"
        if venue and queues and any(abs(one.point - self.here) < _THERE for one in venue.spots):
            venue.queue.append(row)
            venue.queue.sort(key=lambda other: _nearest(venue, bodies.position[other]))

    def think(self, time: float, percepts: Sequence[Percept]) -> Iterator[Command]:
        self.time = time
        self._outcome = next((one.kind for one in percepts if one.kind not in ("agent", "place")), "")
        for step in self._script:
            if isinstance(step, float | int):
                self.wake = step
                return
            yield step

    def _live(self) -> Script:
        yield self.mood()
        if not (self.under_way or self.recording):
            yield (
                1.5 * chance(self._party.key, "off") + 0.4 * self.draw()
            )  # Nobody sets off on the same beat.
        while True:
            outing, began = self._casting.outing(self._party, self._number, self.here), self.time
            venue = outing.venue
            if venue is None:
                yield from self._chat(outing) if outing.chat else self._wander()
            elif venue.line is not None:
                yield from self._follow(outing, venue, venue.line)
            elif venue.activity.kind == "stroll":
                yield from self._stroll(outing, venue)
            elif venue.activity.kind == "queue":
                yield from self._queue(outing, venue)
            else:
                yield from self._visit(outing, venue)
            if self.time == began:
                yield from (Stop(), self.time + 1)
            self._number += 1
            yield from (LookAt(), self.mood())

    def _shared(self, what: str) -> float:
        """Return a random number that is the same for the whole party during this outing."""
        return chance(self._party.key, self._number, what)

    def _hurry(self) -> float:
        """Return the factor on the own speed at which the party keeps together."""
        slowest = min(member.speed for member in self._party.members)
        return slowest / self.agent.speed * (0.8 + 0.25 * chance(self._party.key, "pace"))

    def _travel(self, journey: Journey, clip: str = "") -> _Trip:
        """Go, and meanwhile look about, talk with a companion, or play `clip` with the arms."""
        if not journey.legs:
            return False
        journey.legs = [*way_out(self._world, self.here, self.agent.radius), *journey.legs]
        yield Travel(journey)
        self._outcome = ""
        while not self._outcome:
            if journey.kind == "stand":
                yield math.inf
                continue
            # All of a party count the same beats, so they need not agree on who speaks.
            beat, into = divmod(self.time + 4 * chance(self._party.key, "beat") + 1e-3, 4.0)
            members, turn = len(self._party.members), chance(self._party.key, int(beat), "speaker")
            mates = [row for row in self._party.rows.values() if row != self.row]
            near = [row for row in mates if abs(self.bodies.position[row] - self.here) < 1.6]
            speaks = near and self.gestures and int(turn * (members + 1)) == self._member
            if clip or speaks:
                yield Gesture(clip or SPEECH[0], 4 - into)
            yield self._glance(near[0] if near else None)
            yield self.time + 4 - into
        return self._outcome == "arrived"

    def _glance(self, mate: int | None) -> LookAt:
        """Look toward a companion's side, or at something by the way, or ahead."""
        way, draw = complex(ahead(self.bodies.heading[self.row])), self.draw()
        side = 1j * way * (1 if draw < 0.5 else -1)
        if mate is not None:
            side = 1j * way * np.sign(((self.bodies.position[mate] - self.here) * way.conjugate()).imag)
        return LookAt(self.here + 40 * way + 24 * side if self.draw() < 0.4 else None)

    def _walk(self, target: str, legs: list[Leg], hurry: float | None = None) -> _Trip:
        party = self._party.key * (len(self._party.members) > 1)
        journey = Journey("stroll", target, legs, hurry or self._hurry(), party=party, space=_SPACE)
        return (yield from self._travel(journey))

    def _step_onto(self, name: str, spot: Spot, hurry: float = 0.8) -> _Trip:
        if abs(self.here - spot.point) < _THERE or self.recording:
            return True
        legs = ways.onto(self._world, self.here, spot)
        return (yield from self._travel(Journey("stand", name, legs, hurry * self._hurry())))

    def _approach(self, outing: Outing, venue: Venue) -> _Trip:
        """Walk up to a venue's rim, if it is not near already."""
        casting, routes, party = self._casting, self._world.routes, self._party
        if not casting.reaches(self.here, venue):
            party.given_up.add(venue.name)
            if venue.name in self._world.scenery.places:
                yield from (GoTo(venue.name), math.inf)  # This tells the artist.
            yield Express("sad", 0.8)
            return False
        way, aim = casting.way_to(venue), complex(routes.points[venue.nodes].mean())
        if way.left(routes.nodes(np.array([self.here])))[0] < 2:
            return True
        if 0 not in outing.aims:
            outing.aims[0] = ways.detour(self._world, self.here, aim, way, self._shared("via"))
        legs = [Leg(aim, 1.5, way)]
        if (via := outing.aims[0]) is not None:
            legs[:0] = [Leg(casting.own_aim(party, self._member, self.here, via), 1.5)]
        young = len(party.members) == 1 and self.agent.age < 40 and not venue.zone
        if not (
            arrived := (yield from self._walk(venue.name, legs, 2.2 * (young and self.draw() < _HURRYING)))
        ):
            yield Express("frustrated", 0.8)
        return arrived

    def _visit(self, outing: Outing, venue: Venue) -> Script:
        yield Log("go", {"target": venue.name})
        there = bool(outing.spots) or (yield from self._approach(outing, venue))
        if there and outing.spots is None:
            before = self._party.outings[self._number - 1] if self._number else None
            but = list(before.spots or ()) if before and before.venue is venue else []
            if but:  # One who moves on along a counter does not go round to its far side.
                was = venue.spots[but[0]].heading
                far = [n for n, spot in enumerate(venue.spots) if math.cos(spot.heading - was) < -0.5]
                but += far if len({*but, *far, *venue.taken}) + len(but) <= len(venue.spots) else []
            outing.spots = venue.claim(len(self._party.members), self._shared("spot"), self.here, but)
        if not outing.spots:
            if there and venue is self._party.sent:
                self._party.given_up.add(venue.name)
            elif there:
                yield Log("arrived", {"target": venue.name})
            return
        spot = venue.spots[outing.spots[self._member]]
        if there and (yield from self._step_onto(venue.name, spot)):
            yield from (Log("arrived", {"target": venue.name}), Express("content", 0.5 + 0.4 * self.draw()))
            if outing.leave is None:
                # Those who are there at the start have used up some of their stay.
                part = 0.6 + 0.8 * self._shared("stay") if self.time else 0.15 + self._shared("stay")
                stays = self.recording or (venue is self._party.sent and venue.activity.kind != "browse")
                outing.leave = math.inf if stays else self.time + venue.stay * part
            yield from self.pass_time(venue, spot, outing.leave + 0.5 * self.draw())
        venue.taken.discard(outing.spots[self._member])

    def _queue(self, outing: Outing, venue: Venue) -> Script:
        """Join the tail, move up as the line does, and be served at its head."""
        yield Log("go", {"target": venue.name})
        if self.row not in venue.queue:
            if not (yield from self._approach(outing, venue)) or len(venue.queue) >= len(venue.spots):
                return
            venue.queue.append(self.row)
        yield Log("arrived", {"target": venue.name})
        while True:
            place = venue.queue.index(self.row)
            spot = venue.spots[place]
            if not (yield from self._step_onto(venue.name, spot, 0.9)):
                break
            if not place:
                served = self.time + venue.stay * (0.7 + 0.6 * self.draw() if self.time else 0.6)
                yield from (LookAt(), self.hold(SPEECH[0], spot), (self.time + served) / 2)
                yield from (self.hold(LISTEN, spot), served)
                break
            yield self.hold("", spot)
            # One moves up only when the one in front has, so that a ripple runs down the line.
            while venue.queue.index(self.row) == place or self._is_stood_on(venue, venue.spots[place - 1]):
                if self.draw() < 0.15:
                    yield self.idly(spot)
                yield self.time + 0.3 + 0.5 * self.draw()
            yield LookAt()
        venue.queue.remove(self.row)

    def _is_stood_on(self, venue: Venue, spot: Spot) -> bool:
        before = venue.queue[: venue.queue.index(self.row)]
        return bool((np.abs(self.bodies.position[before] - spot.point) < 0.3).any())

    def _stroll(self, outing: Outing, venue: Venue) -> Script:
        """Walk one stretch within a zone."""
        world, casting = self._world, self._casting
        if 0 not in outing.aims:
            heading = float(self.bodies.heading[self.row])
            outing.aims[0] = ways.stroll_aim(world, self.here, heading, venue.nodes, self._shared("aim"))
        if (aim := outing.aims[0]) is not None:
            own = casting.own_aim(self._party, self._member, self.here, aim)
            yield from self._walk(venue.name, ways.towards(world, self.here, own, 1.2))
        elif not casting.reaches(self.here, venue):
            self._party.given_up.add(venue.name)

    def _follow(self, outing: Outing, venue: Venue, line: Points) -> Script:
        """Go along a path. Marchers go round a closed one, and those sent stay at an open one's end."""
        yield Log("go", {"target": venue.name})
        if outing.rank is None:
            yield from (GoTo(venue.name, hurry=0.95 + 0.1 * self.draw()), math.inf)
            arrived = self._outcome == "arrived"
            if self._outcome == "unreachable":
                self._party.given_up.add(venue.name)
        else:
            first, side, pace = outing.rank
            side += self._casting.abreast(self._party, self._member).imag
            hurry, closed = pace / self.agent.speed or self._hurry(), abs(line[0] - line[-1]) < 1.0
            while True:
                legs = ways.along(self._world, self.here, line, side, first)
                journey = Journey(
                    "stroll" if pace else "path", venue.name, legs, hurry, party=self._party.key
                )
                arrived, first = (yield from self._travel(journey, venue.activity.clip)), 1
                if not (arrived and pace and closed):
                    break
        if arrived:
            yield Log("arrived", {"target": venue.name})
        if venue is self._party.sent:
            yield LookAt()
            numbers = venue.claim(1, self.draw())
            if numbers and (yield from self._step_onto(venue.name, venue.spots[numbers[0]])):
                yield from self.pass_time(venue, venue.spots[numbers[0]], math.inf)
            yield from (Stop(), math.inf)

    def _wander(self) -> Script:
        """Stroll for a while with no aim. Companions, who are no family, need an aim to keep together."""
        yield Log("wander")
        outing = self._party.outings[self._number]
        if outing.leave is None:
            outing.leave = self.time + 8 + 14 * self._shared("stroll")
        if len(self._party.members) == 1 or self.agent.family:
            yield from (Wander(), outing.leave)
            return
        world, heading = self._world, float(self.bodies.heading[self.row])
        if 0 not in outing.aims:
            nodes = world.routes.within(self.here, 14.0)
            outing.aims[0] = ways.stroll_aim(world, self.here, heading, nodes, self._shared("aim"))
        if (aim := outing.aims[0]) is not None:
            own = self._casting.own_aim(self._party, self._member, self.here, aim)
            yield from self._walk("", ways.towards(world, self.here, own, 1.2))

    def _chat(self, outing: Outing) -> Script:
        """Stop where the party is, if there is room for a ring, and talk."""
        rows = [row for _, row in sorted(self._party.rows.items())]
        world, points = self._world, self.bodies.position[rows]
        if outing.leave is None:
            outing.leave, centre = self.time + 7 + 8 * self._shared("chat"), complex(points.mean())
            needed = ring_radius(world, len(points)) + world.radius
            others = np.delete(self.bodies.position, rows)
            room = min(world.terrain.room(np.array([centre]))[0][0], np.abs(others - centre).min(initial=9))
            if room > needed + 0.4 and np.abs(points - centre).max() < 3:
                order = np.angle(points - centre).argsort(kind="stable")
                spots = ring(world, centre, len(points), float(np.angle(points[order[0]] - centre)), 0)
                outing.ring = [spots[place] for place in order.argsort().tolist()]
        if outing.chat and outing.ring:
            if (yield from self._step_onto("", outing.ring[self._member])):
                yield from self.converse(outing.chat, outing.ring[self._member], outing.leave)
        else:
            yield from self._wander()


def _nearest(venue: Venue, point: complex) -> int:
    return min(range(len(venue.spots)), key=lambda number: abs(venue.spots[number].point - point))


def repeating(recording: Recording) -> EmbodiedMind:
    """Return the mind of a pinned agent, which only does again what it did."""
    mind = EmbodiedMind()
    mind.recording = recording
    return mind


def spread_starts(world: World, agents: Sequence[Agent]) -> list[Start]:
    """Give the starts to the households in turn. If the set has none, they begin anywhere."""
    names = [name for name, place in world.scenery.places.items() if place.start]
    turns: dict[str, int] = {}
    numbers = [turns.setdefault(agent.family or agent.id, len(turns)) for agent in agents]
    return [(names[number % len(names)], None) if names else None for number in numbers]


def walkers(
    world: World,
    agents: Sequence[Agent],
    seed: int,
    *,
    placed: Collection[str] = (),
    under_way: bool = True,
    gestures: bool = True,
) -> tuple[list[Walker], list[Start]]:
    """Return a mind for each agent, and where each begins. The world's routes are bent round their spots.

    Those whose ids are `placed` begin wherever the caller puts them. Without `gestures`, as for animals,
    nobody plays clips of talking or clapping.
    """
    if not agents:
        return [], []
    casting = Casting(world, agents, seed, placed)
    usual = dict(zip((agent.id for agent in agents), spread_starts(world, agents), strict=True))
    starts = casting.opening(usual, under_way=under_way)
    parties = {agent.id: party for party in casting.parties for agent in party.members}
    minds = [
        Walker(agent, parties[agent.id], casting, under_way=under_way, gestures=gestures) for agent in agents
    ]
    return minds, [starts[agent.id] for agent in agents]
