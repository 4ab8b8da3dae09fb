"""Turning a set's zones, goals and paths into venues, each with spots for its share of the crowd."""

from __future__ import annotations

import math
from collections import Counter
from collections.abc import Callable, Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...diagnostics import Diagnostic
from ...math3d.arrays import Ints
from ...wording import counted
from ..navigation.plane import as_points, heading_of
from ..record import Recording
from ..world import World
from . import spots
from .seating import seated
from .spots import FloorPlan, Spot
from .venues import Venue
from .zones import Activity, Zone

RANK_GAP = 1.6
"""The metres from one rank of marchers to the next."""
_AT_GOALS = 0.5
"""The plain goals together have spots for this share of those who walk between them."""
_MOST_AT_A_GOAL = 40
_LINGER = Activity("talk", stay=13.0)
_SHUNNED = 0.75
"""Routes keep this many metres from a spot where they can."""
_LAYOUTS: dict[str, Callable[[FloorPlan, Zone, Ints, int], list[Spot]]] = {
    "queue": spots.queueing,
    "browse": spots.browsing,
    "watch": spots.watching,
    "cheer": spots.watching,
    "clip": spots.standing,
    "talk": spots.talking,
    "stand": spots.standing,
}
"""Where zones overlap, those that come first here choose their spots first."""


def lay_out(world: World, free: int, sent: Counter[str], seed: int) -> tuple[dict[str, Venue], list[str]]:
    """Return the venues by name, and the names of the plain goals and paths.

    The zones share out `free` people. `sent` says how many more are sent to each place.
    """
    world.routes.avoid(np.zeros(0, complex), _SHUNNED)  # An earlier crowd's spots are free again.
    scenery, plan = world.scenery, FloorPlan(world, seed)
    pinned = [part.recording for part in scenery.parts.values() if part.recording]
    plan.keep_off(pinned)
    counts = _head_counts(world, free)
    venues = {name: _path(plan, name, counts, sent) for name in scenery.paths if not _is_queue(world, name)}
    order = ("sit", *_LAYOUTS, "stroll")
    zones = [(name, zone) for name, zone in scenery.zones.items() if name not in venues]
    zones = [(name, zone) for name, zone in zones if zone.activity.kind in order]
    zones.sort(key=lambda pair: (order.index(pair[1].activity.kind), len(plan.area(pair[1]))))
    for name, zone in zones:
        venues[name] = _zone(plan, name, zone, counts[name], sent[name], pinned)
    plain = {name: place for name, place in scenery.places.items() if name not in scenery.zones}
    goals = [name for name, place in plain.items() if place.goal]
    paths = [name for name in scenery.paths if name not in scenery.zones]
    goals = goals if goals or paths or scenery.zones else list(plain)
    walking = free - sum(venue.wanted for venue in venues.values())
    for name in dict.fromkeys([*goals, *(name for name in sent if name in plain)]):
        count = min(math.ceil(_AT_GOALS * max(walking, 0) / max(len(goals), 1)) + 2, _MOST_AT_A_GOAL)
        venues[name] = _goal(plan, name, world.areas[name], count + sent[name])
    for name in [name for name in scenery.paths if name in venues and sent[name]]:
        end = world.routes.within(complex(*scenery.paths[name][-1, :2]), 2.0)
        venues[name].spots = _goal(plan, name, end, sent[name] + 1).spots
    points = [spot.point for venue in venues.values() for spot in venue.spots]
    world.routes.avoid(np.array(points, complex), _SHUNNED)
    return venues, [*goals, *paths]


def _is_queue(world: World, name: str) -> bool:
    return name in world.scenery.zones and world.scenery.zones[name].activity.kind == "queue"


def _head_counts(world: World, people: int) -> dict[str, int]:
    """Share the people out among the zones, so that rounding loses nobody."""
    activities = {name: zone.activity for name, zone in world.scenery.zones.items()}
    exact = np.array([min(one.share * people, one.capacity or math.inf) for one in activities.values()])
    if exact.sum() > people + 0.5:
        reason = f"their shares add up to {exact.sum() / people:.0%}, so each gets that much less."
        world.notes.append(Diagnostic("note", "The zones", reason))
    exact = exact * min(people / max(exact.sum(), 1e-9), 1)
    counts = np.floor(exact + 1e-6).astype(int)
    counts[np.argsort(counts - exact, kind="stable")[: round(float(exact.sum())) - counts.sum()]] += 1
    return dict(zip(activities, counts.tolist(), strict=True))


def _path(plan: FloorPlan, name: str, counts: Mapping[str, int], sent: Counter[str]) -> Venue:
    world, zone = plan.world, plan.world.scenery.zones.get(name)
    points = as_points(world.scenery.paths[name])
    length = float(np.abs(np.diff(points)).sum())
    line = spots.resampled(points, max(length, 1e-3) / max(round(length), 1))
    activity = zone.activity if zone else Activity("march", abreast=2)
    venue = Venue(name, activity, world.routes.nodes(line), zone, line=line)
    most = max(int(length / RANK_GAP), 1) * activity.abreast
    venue.wanted = min(counts.get(name, 0), max(most - sent[name], 0)) + sent[name]
    _note_shortage(world, name, counts.get(name, 0) + sent[name], venue.wanted)
    for point in line.tolist() if venue.wanted else ():
        plan.take(point, (activity.abreast - 1) * plan.gap / 2)
    return venue


def _zone(
    plan: FloorPlan, name: str, zone: Zone, share: int, sent: int, pinned: Sequence[Recording]
) -> Venue:
    activity, nodes, count = zone.activity, plan.area(zone), share + sent
    venue = Venue(name, activity, nodes, zone)
    count = max(min(count, activity.capacity or count), sent)
    if activity.kind == "stroll" or not count:
        venue.wanted = count if len(nodes) else 0
    else:
        venue.spots = _spots(plan, zone, nodes, count, pinned)
        if len(venue.spots) < sent and not activity.on_seats:
            venue.spots += plan.last_resort(zone, nodes, sent - len(venue.spots))
        venue.wanted = min(count, len(venue.spots))
    if count and not venue.wanted and activity.on_seats:
        reason = (
            "it has no free seat. Put it on or round a bench that is an obstacle, or parent empties to it."
        )
        plan.world.notes.append(Diagnostic("warning", name, reason))
    else:
        _note_shortage(plan.world, name, count, venue.wanted)
    return venue


def _spots(plan: FloorPlan, zone: Zone, nodes: Ints, count: int, pinned: Sequence[Recording]) -> list[Spot]:
    kind = zone.activity.kind
    if zone.activity.on_seats:
        return seated(plan, zone, count)
    if len(zone.stands):
        return spots.placed(plan, zone)
    if kind == "talk" and count == 1 and (found := _joining(plan, nodes, pinned)):
        return found
    # Those who browse need empty spots to move on to.
    return _LAYOUTS[kind](plan, zone, nodes, 2 * count + 1 if kind == "browse" else count)


def _joining(plan: FloorPlan, nodes: Ints, pinned: Sequence[Recording]) -> list[Spot]:
    """Return a spot from which one newcomer joins pinned people who stand together."""
    still = [one.track[0, 1:3] for one in pinned if np.ptp(one.track[:, 1:3], axis=0).max() < 0.1]
    nodes = nodes[(plan.near[nodes] > 0.85 * plan.gap) & (plan.room(nodes) > plan.world.radius + 0.1)]
    if len(still) < 2 or not len(nodes):
        return []
    others, points = as_points(still), plan.world.routes.points[nodes]
    distances = np.abs(points[:, None] - others)
    best = int(np.sort(distances, axis=1)[:, 1].argmin())
    point, middle = complex(points[best]), others[distances[best].argsort()[:2]].mean()
    plan.take(point)
    return [Spot(point, float(heading_of(middle - point)))]


def _goal(plan: FloorPlan, name: str, area: Ints, count: int) -> Venue:
    """Make a plain goal's venue: talking groups that fill it, and spread out round it if it is small."""
    routes, reach = plan.world.routes, math.sqrt(2.5 * count) + 2
    if not len(area):
        return Venue(name, _LINGER, area)
    way = routes.field(area, most=reach)
    nodes = way.first + np.flatnonzero(way.ways)
    left = way.left(nodes)
    order = np.argsort(left + 1.5 * plan.draws(nodes, "goal"), kind="stable")
    found = spots.circles(plan, nodes[order], count, aisle=0.6)
    found = found or [Spot(point, 0.0) for point in plan.spread(area, count)]
    furthest = way.left(routes.nodes(np.array([spot.point for spot in found], complex)))
    covered = nodes[left <= furthest[np.isfinite(furthest)].max(initial=0)]
    return replace(Venue(name, _LINGER, covered), spots=found)


def _note_shortage(world: World, name: str, asked: int, room: int) -> None:
    if room < asked:
        reason = f"it has room for {room} of the {counted(asked, 'agent')} who are meant to be there. "
        remedy = "Enlarge it, or lower its share." if room else "Move it onto open ground, or enlarge it."
        world.notes.append(Diagnostic("note" if room else "warning", name, reason + remedy))
