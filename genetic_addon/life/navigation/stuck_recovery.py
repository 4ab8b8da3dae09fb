"""Checking the crowd about once a second, to keep families together and to free agents that are stuck."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math3d.arrays import Ints
from ..behaviours import FASTEST
from .journeys import DETOUR, Journey, Leg, chance, round_about, to_point, way_out
from .path_following import LOST_KIN, PathFollower
from .plane import ahead, direction, neighbours

_HELD_UP, _BARRED, _JAMMED = 1.5, 10.0, 120.0
"""The seconds without progress before seeking a way out, giving up if there is none, and giving up anyway."""
_DEADLOCK, _GIVING_WAY, _TURNS = 2.5, 2.5, 40.0
"""The seconds that two face each other before one yields, that it yields, and that right of way lasts."""
_LAST_LEGS = 6
"""On this many last legs of a path, about a metre each, an agent does not push into a crowd at its end."""


def review(follower: PathFollower) -> None:
    rows = np.fromiter(follower.journeys, np.int64, len(follower.journeys))
    left, best = follower.left[rows], follower.best[rows]
    follower.since[rows[(left < best - 0.25) & np.isfinite(best)]] = follower.time
    follower.best[rows] = np.where(left < best - 0.25, left, best)
    waited = follower.time - follower.since[rows]
    follower.bodies.mass[rows] = 1 + np.minimum(waited, 20) * (0.2 + rows * 0.618 % 1)
    _give_way(follower, rows[waited > _DEADLOCK])
    _keep_together(follower)
    for agent, seconds in zip(rows.tolist(), waited.tolist(), strict=True):
        journey = follower.journeys[agent]
        ending = journey.kind == "path" and len(journey.legs) < _LAST_LEGS
        if seconds > _HELD_UP:
            _help(follower, agent, journey, seconds)
        elif ending and _near_enough(follower, agent, journey, 0):
            follower.end(agent, "arrived")
        if journey.kind == "agent" and follower.journeys.get(agent) is journey:
            _pursue(follower, agent, journey)


def _give_way(follower: PathFollower, held: Ints) -> None:
    """Where two streams block a passage, make one back out. They take turns."""
    if len(held) < 2:
        return
    turn = int(follower.time / _TURNS)
    streams = np.array([chance(follower.journeys[agent].target, turn) for agent in held.tolist()])
    ranks = streams + 1e-9 * held
    position, way = follower.bodies.position[held], follower.way[held]
    own, other = neighbours(position, position, 2 * follower.world.radius + 0.35)
    in_front = (direction(position[other] - position[own]) * way[own].conj()).real > 0.3
    own, other = own[in_front], other[in_front]
    opposed = (way[own] * way[other].conj()).real < -0.2
    backing = np.zeros(len(held), bool)
    backing[own[opposed & (ranks[own] < ranks[other])]] = True
    # So do those behind them, but never their opponents.
    behind = ~opposed & (streams[own] <= streams[other])
    for _ in range(8):
        backing[own[behind & backing[other]]] = True
    follower.backing_until[held[backing]] = follower.time + _GIVING_WAY
    follower.bodies.mass[follower.backing_until > follower.time] = 0.5


def _pursue(follower: PathFollower, agent: int, journey: Journey) -> None:
    moved = abs(follower.bodies.position[journey.quarry] - journey.legs[-1].aim)
    if moved > max(0.3, 0.3 * follower.left[agent]) and (legs := follower.to_agent(agent, journey.quarry)):
        follower.reroute(agent, legs)
        follower.since[agent] = follower.time


def _keep_together(follower: PathFollower) -> None:
    """Make kin who go the same way take the slowest one's pace, and wait for any who lag."""
    parties: dict[tuple[str, str, int], list[int]] = {}
    for agent, journey in follower.journeys.items():
        family = journey.party or follower.agents[agent].family
        if family and journey.kind in ("place", "path", "wander", "stroll"):
            parties.setdefault((family, journey.target, journey.guide), []).append(agent)
    for members in parties.values():
        paces = [follower.bodies.speed[agent] * follower.journeys[agent].hurry for agent in members]
        lefts = [_remaining(follower, agent) for agent in members]
        middle, slowest = sum(lefts) / len(lefts), min(paces)
        for agent, pace, left in zip(members, paces, lefts, strict=True):
            together = len(members) > 1 and abs(left - middle) < LOST_KIN
            shared = min(slowest * max(1 + 0.25 * (left - middle), 0.4), 1.15 * pace)
            follower.pace[agent] = min(shared if together else pace, FASTEST)
            follower.bodies.party[agent] = members[0] if together else -1


def _remaining(follower: PathFollower, agent: int) -> float:
    """Return roughly the metres to a place's rim, or to the end of a path or a stretch."""
    journey = follower.journeys[agent]
    if journey.kind == "stroll":  # Its legs are of any length, but the same for all of a party.
        return float(abs(journey.legs[-1].aim - follower.bodies.position[agent]))
    return 0.0 if journey.entered else float(follower.left[agent]) + len(journey.legs) - 1


def _help(follower: PathFollower, agent: int, journey: Journey, waited: float) -> None:
    straight = journey.kind in ("path", "stroll") and len(journey.legs) > 1 and not journey.legs[0].way
    if journey.kind in ("wander", "aside") or waited > _JAMMED:
        follower.end(agent, "stuck")
    elif _near_enough(follower, agent, journey, waited):
        follower.end(agent, "arrived")
    elif straight and follower.left[agent] < 2:
        follower.next_leg(agent)
    elif straight and journey.kind == "stroll" and journey.legs[1].way and follower.left[agent] > DETOUR:
        follower.next_leg(agent)  # A far point that only varies the route is not worth a field of its own.
    else:
        bodies, width = follower.bodies, 2 * follower.world.radius
        standing = np.flatnonzero(~bodies.awake)
        distances = np.abs(bodies.position[standing] - bodies.position[agent])
        close = standing[distances < width + 0.6]
        for other in close[~follower.performing[close]].tolist():
            in_the_spot = abs(bodies.position[other] - journey.legs[-1].aim) < width
            if not follower.on_stand[other] or in_the_spot or waited > _BARRED / 2:
                _step_aside(follower, other, agent)
        if follower.time >= journey.retry and not journey.entered:
            if not bodies.awake[close].all():
                _go_round(follower, agent, journey, standing[distances < DETOUR], waited)
            else:
                _find_again(follower, agent, journey)


def _go_round(follower: PathFollower, agent: int, journey: Journey, standing: Ints, waited: float) -> None:
    bodies, world = follower.bodies, follower.world
    journey.retry, legs = follower.time + 3, [leg for leg in journey.legs if not leg.detour]
    widths = bodies.radius[standing] + bodies.radius[agent] + 0.04
    detour = round_about(world, bodies.position[agent], legs[0], bodies.position[standing], widths)
    if waited > _BARRED and (detour is None or abs(legs[-1].aim - bodies.position[agent]) < 1):
        follower.end(agent, "stuck")
    else:
        follower.reroute(agent, [detour, *legs] if detour else legs)


def _find_again(follower: PathFollower, agent: int, journey: Journey) -> None:
    """Reroute an agent that was pushed off its field, or behind a corner."""
    world, leg, here = follower.world, journey.legs[0], complex(follower.bodies.position[agent])
    if leg.way and np.isfinite(leg.way.left(world.routes.nodes(np.array([here])))[0]):
        return
    journey.retry = follower.time + 3
    if not world.routes.node(here) and (escape := way_out(world, here, follower.bodies.radius[agent])):
        follower.reroute(agent, [*escape, *(each for each in journey.legs if not each.detour)])
    elif not world.terrain.is_clear(here, leg.aim, 0.8 * follower.bodies.radius[agent]):
        legs = to_point(world, here, leg.aim, 0.4, brakes=False) or ()
        back = [replace(each, detour=True) for each in legs]
        follower.reroute(agent, [*back[:-1], *(each for each in journey.legs if not each.detour)])


def _near_enough(follower: PathFollower, agent: int, journey: Journey, waited: float) -> bool:
    """Return whether the agent counts as arrived. At a crowded place, the edge of the crowd will do."""
    bodies, aim = follower.bodies, journey.legs[-1].aim
    distance = abs(aim - bodies.position[agent])
    if journey.kind == "stand":
        return waited > 4 and distance < 0.15
    if journey.entered:
        return waited > 3 or distance < 1.5
    left = distance if journey.kind == "agent" else _remaining(follower, agent)
    if journey.legs[0].detour or left > 8:
        return False
    # At a path's end all turn back, so those who walk are in the way as much as those who stand.
    on_path = journey.kind == "path"
    crowd = np.count_nonzero((~bodies.awake | on_path) & (np.abs(bodies.position - aim) < distance))
    reach = 1.5 if journey.kind == "agent" else 0.8
    return left < reach + (0.6 if on_path else 0.35) * np.sqrt(crowd)


def _step_aside(follower: PathFollower, idler: int, passer: int) -> None:
    bodies, way = follower.bodies, follower.way[passer]
    here = bodies.position[idler]
    side = 1j if ((here - bodies.position[passer]) * way.conjugate()).imag > 0 else -1j
    spots = here + way * np.array([0.8 * side, 0.7 * (side + 1), 0.7 * (1 - side), 1.2, -0.8 * side])
    crowding = np.minimum(np.abs(spots[:, None] - np.delete(bodies.position, idler)).min(axis=1), 0.7)
    for spot in spots[np.argsort(-crowding, kind="stable")].tolist():
        if follower.world.terrain.is_clear(here, spot, 0.9 * bodies.radius[idler]):
            bodies.gaze[idler] = ahead(bodies.heading[idler])
            leg = Leg(spot, 0.15, brakes=True)
            follower.begin(idler, Journey("aside", "", [leg], 0.45, sequel=follower.paused.get(idler)))
            return
