"""Looking over the crowd about once a second: keeping families together, and helping whoever is held up."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math3d.arrays import Ints
from ..behaviours import FASTEST
from .journeys import DETOUR, Journey, Leg, chance, round_about, to_point, way_out
from .path_following import LOST_KIN, PathFollower
from .plane import ahead, neighbours, unit

_HELD_UP, _BARRED, _JAMMED = 1.5, 10.0, 120.0
"""Seconds without progress: before seeking a way out; before giving up if there is none; and in any case."""
_DEADLOCK, _GIVING_WAY, _TURNS = 2.5, 2.5, 40.0
"""Seconds: that two have faced each other; for which one then backs off; before right of way changes."""
_LAST_LEGS = 6
"""Of a path, about a metre each. On these a crowd at its end is not pushed into."""


def review(pilot: PathFollower) -> None:
    rows = np.fromiter(pilot.journeys, np.int64, len(pilot.journeys))
    left, best = pilot.left[rows], pilot.best[rows]
    pilot.since[rows[(left < best - 0.25) & np.isfinite(best)]] = pilot.time
    pilot.best[rows] = np.where(left < best - 0.25, left, best)
    waited = pilot.time - pilot.since[rows]
    pilot.bodies.mass[rows] = 1 + np.minimum(waited, 20) * (0.2 + rows * 0.618 % 1)
    _give_way(pilot, rows[waited > _DEADLOCK])
    _keep_together(pilot)
    for agent, seconds in zip(rows.tolist(), waited.tolist(), strict=True):
        journey = pilot.journeys[agent]
        if seconds > _HELD_UP:
            _help(pilot, agent, journey, seconds)
        elif (
            journey.kind == "path"
            and len(journey.legs) < _LAST_LEGS
            and _near_enough(pilot, agent, journey, 0)
        ):
            pilot.end(agent, "arrived")
        if journey.kind == "agent" and pilot.journeys.get(agent) is journey:
            _pursue(pilot, agent, journey)


def _give_way(pilot: PathFollower, held: Ints) -> None:
    """Where two streams block a passage, one backs out, and they take turns."""
    if len(held) < 2:
        return
    turn = int(pilot.time / _TURNS)
    streams = np.array([chance(pilot.journeys[agent].target, turn) for agent in held.tolist()])
    ranks = streams + 1e-9 * held
    position, way = pilot.bodies.position[held], pilot.way[held]
    own, other = neighbours(position, position, 2 * pilot.world.radius + 0.35)
    in_front = (unit(position[other] - position[own]) * way[own].conj()).real > 0.3
    own, other = own[in_front], other[in_front]
    opposed = (way[own] * way[other].conj()).real < -0.2
    backing = np.zeros(len(held), bool)
    backing[own[opposed & (ranks[own] < ranks[other])]] = True
    # So do those behind them, but never their opponents.
    behind = ~opposed & (streams[own] <= streams[other])
    for _ in range(8):
        backing[own[behind & backing[other]]] = True
    pilot.backing_until[held[backing]] = pilot.time + _GIVING_WAY
    pilot.bodies.mass[pilot.backing_until > pilot.time] = 0.5


def _pursue(pilot: PathFollower, agent: int, journey: Journey) -> None:
    moved = abs(pilot.bodies.position[journey.quarry] - journey.legs[-1].aim)
    if moved > max(0.3, 0.3 * pilot.left[agent]) and (legs := pilot.to_agent(agent, journey.quarry)):
        pilot.reroute(agent, legs)
        pilot.since[agent] = pilot.time


def _keep_together(pilot: PathFollower) -> None:
    """Kin who go the same way take the slowest one's pace, and wait for who lags."""
    parties: dict[tuple[str, str, int], list[int]] = {}
    for agent, journey in pilot.journeys.items():
        if pilot.agents[agent].family and journey.kind in ("place", "path", "wander"):
            parties.setdefault((pilot.agents[agent].family, journey.target, journey.guide), []).append(agent)
    for members in parties.values():
        paces = [pilot.bodies.speed[agent] * pilot.journeys[agent].hurry for agent in members]
        lefts = [_remaining(pilot, agent) for agent in members]
        middle, slowest = sum(lefts) / len(lefts), min(paces)
        for agent, pace, left in zip(members, paces, lefts, strict=True):
            together = len(members) > 1 and abs(left - middle) < LOST_KIN
            shared = min(slowest * max(1 + 0.25 * (left - middle), 0.4), 1.15 * pace)
            pilot.pace[agent] = min(shared if together else pace, FASTEST)
            pilot.bodies.party[agent] = members[0] if together else -1


def _remaining(pilot: PathFollower, agent: int) -> float:
    """About how many metres to a place's rim, or to the end of a path or a stretch."""
    journey = pilot.journeys[agent]
    return 0.0 if journey.entered else float(pilot.left[agent]) + len(journey.legs) - 1


def _help(pilot: PathFollower, agent: int, journey: Journey, waited: float) -> None:
    if journey.kind in ("wander", "aside") or waited > _JAMMED:
        pilot.end(agent, "stuck")
    elif _near_enough(pilot, agent, journey, waited):
        pilot.end(agent, "arrived")
    elif (
        journey.kind == "path" and len(journey.legs) > 1 and not journey.legs[0].way and pilot.left[agent] < 2
    ):
        pilot.next_leg(agent)
    else:
        bodies, width = pilot.bodies, 2 * pilot.world.radius
        standing = np.flatnonzero(~bodies.awake)
        distances = np.abs(bodies.position[standing] - bodies.position[agent])
        close = standing[distances < width + 0.6]
        for other in close[~pilot.performing[close]].tolist():
            in_the_spot = abs(bodies.position[other] - journey.legs[-1].aim) < width
            if not pilot.on_stand[other] or in_the_spot or waited > _BARRED / 2:
                _step_aside(pilot, other, agent)
        if pilot.time >= journey.retry and not journey.entered:
            if not bodies.awake[close].all():
                _go_round(pilot, agent, journey, standing[distances < DETOUR], waited)
            else:
                _find_again(pilot, agent, journey)


def _go_round(pilot: PathFollower, agent: int, journey: Journey, standing: Ints, waited: float) -> None:
    bodies, world = pilot.bodies, pilot.world
    journey.retry, legs = pilot.time + 3, [leg for leg in journey.legs if not leg.detour]
    widths = bodies.radius[standing] + bodies.radius[agent] + 0.04
    detour = round_about(world, bodies.position[agent], legs[0], bodies.position[standing], widths)
    if waited > _BARRED and (detour is None or abs(legs[-1].aim - bodies.position[agent]) < 1):
        pilot.end(agent, "stuck")
    else:
        pilot.reroute(agent, [detour, *legs] if detour else legs)


def _find_again(pilot: PathFollower, agent: int, journey: Journey) -> None:
    """For one who was pushed off its field, or behind a corner."""
    world, leg, here = pilot.world, journey.legs[0], complex(pilot.bodies.position[agent])
    if leg.way and np.isfinite(leg.way.left(world.routes.nodes(np.array([here])))[0]):
        return
    journey.retry = pilot.time + 3
    if not world.routes.node(here) and (escape := way_out(world, here, pilot.bodies.radius[agent])):
        pilot.reroute(agent, [*escape, *(each for each in journey.legs if not each.detour)])
    elif not world.terrain.is_clear(here, leg.aim, 0.8 * pilot.bodies.radius[agent]):
        back = [
            replace(each, detour=True) for each in to_point(world, here, leg.aim, 0.4, brakes=False) or ()
        ]
        pilot.reroute(agent, [*back[:-1], *(each for each in journey.legs if not each.detour)])


def _near_enough(pilot: PathFollower, agent: int, journey: Journey, waited: float) -> bool:
    """At a crowded place, the edge of the crowd will do."""
    bodies, aim = pilot.bodies, journey.legs[-1].aim
    distance = abs(aim - bodies.position[agent])
    if journey.kind == "stand":
        return waited > 4 and distance < 0.15
    if journey.entered:
        return waited > 3 or distance < 1.5
    left = distance if journey.kind == "agent" else _remaining(pilot, agent)
    if journey.legs[0].detour or left > 8:
        return False
    # At a path's end all turn back, so those who walk are in the way as much as those who stand.
    on_path = journey.kind == "path"
    crowd = np.count_nonzero((~bodies.awake | on_path) & (np.abs(bodies.position - aim) < distance))
    reach = 1.5 if journey.kind == "agent" else 0.8
    return left < reach + (0.6 if on_path else 0.35) * np.sqrt(crowd)


def _step_aside(pilot: PathFollower, idler: int, passer: int) -> None:
    bodies, way = pilot.bodies, pilot.way[passer]
    here = bodies.position[idler]
    side = 1j if ((here - bodies.position[passer]) * way.conjugate()).imag > 0 else -1j
    spots = here + way * np.array([0.8 * side, 0.7 * (side + 1), 0.7 * (1 - side), 1.2, -0.8 * side])
    crowding = np.minimum(np.abs(spots[:, None] - np.delete(bodies.position, idler)).min(axis=1), 0.7)
    for spot in spots[np.argsort(-crowding, kind="stable")].tolist():
        if pilot.world.terrain.is_clear(here, spot, 0.9 * bodies.radius[idler]):
            bodies.gaze[idler] = ahead(bodies.heading[idler])
            leg = Leg(spot, 0.15, brakes=True)
            pilot.begin(idler, Journey("aside", "", [leg], 0.45, sequel=pilot.paused.get(idler)))
            return
