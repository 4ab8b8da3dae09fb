"""Collision avoidance: one step of every moving body, from its desired velocity to one that hits nothing.

Bodies look ahead and swerve or queue, which is what shows. Then contacts take away whatever speed would
close a gap too fast. Last, anyone who would still overlap stays put, so that a valid crowd stays valid.
"""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats, Ints
from ..bodies import Bodies
from .plane import TINY, Points, ahead, capped, direction, neighbours
from .terrain import Terrain

REACH = 3.0
"""Others are avoided within this many metres."""
BERTH = 0.18
"""A body likes to keep this many metres from another."""
CONTACT_GAP = 0.03
"""Contacts keep bodies this many metres apart."""
KEEP_RIGHT = 0.25
"""A body swerves right for an oncoming one, even if that is up to this many metres to its right."""
LANE = 0.22
"""How much each oncoming body turns one to the right, which sorts streams into lanes."""
HEADWAY = 0.6
"""A body stays this many seconds behind the one in front."""
RESPONSE = 0.35
"""The velocity follows the desired one within this many seconds."""
ACCELERATION = 2.5
BRAKING_SECONDS = 0.35
"""A gap may not be closed in fewer seconds than this. No step is longer."""
SHOVE = 0.2
"""Contacts can add this many metres a second to a body's speed."""
TURN, TURN_RESPONSE = 3.2, 0.3
"""The fastest turn in radians a second, and the seconds in which the facing follows."""
ROUNDS = 8
"""Contacts are relaxed at most this many times in a step."""
OVERLAP = 0.04
"""The share of the smaller radius by which two bodies may overlap."""
_MANY_PAIRS = 1000
"""From this many pairs on, it pays to drop the neighbours who are behind, which changes nothing."""


def step(bodies: Bodies, movers: Ints, terrain: Terrain, seconds: float) -> None:
    """Move and turn the `movers`, which are in rising order. All others stand still."""
    position, radius = bodies.position[movers], bodies.radius[movers]
    desired, velocity = bodies.desired[movers], bodies.velocity[movers]
    # Each is its own neighbour, so that each has a run of pairs to sum over.
    own, other = neighbours(position, bodies.position, max(REACH, 5 * float(radius.max())))
    apart = bodies.position[other] - position[own]
    distance = np.abs(apart)
    touch = radius[own] + bodies.radius[other]
    gap = np.where(distance > 0, distance - touch, 1e3)
    room, away = terrain.room(position)

    target = desired
    if len(own) > len(movers):
        pairs = own, other, apart, touch, gap
        if len(own) > _MANY_PAIRS:
            matters = ((apart * desired.conj()[own]).real >= 0) | (gap < BERTH) | (bodies.party[other] >= 0)
            kept = np.flatnonzero(matters)
            pairs = own[kept], other[kept], apart[kept], touch[kept], gap[kept]
        target = _avoiding(bodies, movers, *pairs)
    spare = room - radius - CONTACT_GAP
    into_wall = -(target * away.conj()).real - np.maximum(spare, 0) / (2 * BRAKING_SECONDS)
    target = target + away * np.maximum(into_wall, 0)
    velocity = velocity + capped((target - velocity) * min(seconds / RESPONSE, 1), ACCELERATION * seconds)

    bodies.velocity[movers] = velocity
    fastest = np.abs(bodies.velocity) + SHOVE
    close = np.flatnonzero(gap < CONTACT_GAP + (fastest[movers][own] + fastest[other]) * BRAKING_SECONDS)
    if len(close) or (spare < fastest[movers] * BRAKING_SECONDS).any():
        own, other, toward = own[close], other[close], apart[close] / distance[close]
        _yield_to_contacts(bodies, movers, own, other, toward, gap[close], spare, away)
        bodies.velocity[movers] = capped(bodies.velocity[movers], fastest[movers])
        _hold_back(bodies, movers, own, other, room, terrain, seconds)
    bodies.position[movers] = position + bodies.velocity[movers] * seconds
    _turn(bodies, movers, seconds)


def _avoiding(
    bodies: Bodies, movers: Ints, own: Ints, other: Ints, apart: Points, touch: Floats, gap: Floats
) -> Points:
    """Return the velocities that the movers choose, in view of their neighbours."""
    desired, distance = bodies.desired[movers], np.abs(apart)
    speed = np.abs(desired)
    way = desired / (speed + TINY)
    firsts = np.searchsorted(own, np.arange(len(movers)))
    # Everything is seen from the mover: the real part is ahead of it, the imaginary part to its left.
    frame, pace = way.conj()[own], speed[own]
    offset, theirs = apart * frame, bodies.velocity[other] * frame
    their_way = direction(bodies.desired[other]) * frame
    oncoming = np.maximum(-their_way.real, 0)
    fade = np.maximum(1 - np.maximum(gap, 0) / (REACH - 0.6), 0)

    closing = pace - theirs
    rate = np.abs(closing) + TINY
    course = closing / rate
    passing = offset * course.conj()
    side = np.minimum(np.maximum((passing.imag + KEEP_RIGHT * oncoming + 0.02) * 12, -1), 1)
    # Someone who stands still needs less berth, or nobody could reach the stand beside them.
    kin = (bodies.party[movers][own] == bodies.party[other]) & (bodies.party[other] >= 0)
    berth = np.where(bodies.awake[other], BERTH, 2 * CONTACT_GAP) + bodies.space[movers][own] * ~kin
    lacking = np.maximum(touch + berth - side * passing.imag, 0)
    front = np.minimum(np.maximum(offset.real / touch, 0), 1)
    urgency = rate / (np.maximum(passing.real - touch, 0) + 0.6 * rate + 0.2) * (passing.real > 0)
    swerve = course * (side * lacking * urgency * np.minimum(2 * fade, 1) * front)
    swerve += LANE * pace * oncoming * fade * front * (np.abs(offset.imag) < 1.2)
    squeezed = np.maximum(1 - gap / BERTH, 0) * bodies.awake[other]
    drawn = kin * np.minimum(np.maximum(gap - 0.45, 0), 1) * 0.25 * pace - 0.3 * squeezed
    change = np.add.reduceat(drawn * offset / (distance + TINY) - 1j * swerve, firsts)

    # Of two who go the same way only one is behind, so they never wait for each other.
    behind = (np.abs(offset.imag) < 0.85 * touch) & (their_way.real > 0.3) & (offset.real > 0)
    behind &= (offset * (1 + their_way).conj()).real > 0
    allowed = np.where(
        behind, np.maximum(gap - CONTACT_GAP, 0) / HEADWAY + 0.5 * np.maximum(theirs.real, 0), np.inf
    )
    limit = np.minimum(speed, np.maximum(np.minimum.reduceat(allowed, firsts), 0.1))
    return capped(speed + capped(change, 0.9 * speed), limit) * way


def _yield_to_contacts(
    bodies: Bodies,
    movers: Ints,
    own: Ints,
    other: Ints,
    toward: Points,
    gap: Floats,
    spare: Floats,
    away: Points,
) -> None:
    """Take from the velocities what closes a gap, to a body or a wall, faster than braking allows."""
    count, rows = len(movers), movers[own]
    share = np.where(bodies.awake[other], bodies.mass[other] / (bodies.mass[other] + bodies.mass[rows]), 1.0)
    allowed, wall_allowed = (gap - CONTACT_GAP) / BRAKING_SECONDS, spare / BRAKING_SECONDS
    across, inward = toward.conj(), -away.conj()
    velocity = bodies.velocity[movers]
    for _ in range(ROUNDS):
        excess = np.maximum(((velocity[own] - bodies.velocity[other]) * across).real - allowed, 0)
        worst = excess.max(initial=0.0)
        if worst > 0:
            push = toward * (excess * share)
            contacts = np.maximum(np.bincount(own, excess > 1e-6, count) * 0.6, 1)
            total = np.bincount(own, push.real, count) + 1j * np.bincount(own, push.imag, count)
            velocity -= total / contacts
        velocity += away * np.maximum((velocity * inward).real - wall_allowed, 0)
        bodies.velocity[movers] = velocity
        if worst < 0.02:
            break


def _hold_back(
    bodies: Bodies, movers: Ints, own: Ints, other: Ints, room: Floats, terrain: Terrain, seconds: float
) -> None:
    """Slow, and in the end stop, whoever would enter a wall or another body."""
    rows, position, radius = movers[own], bodies.position, bodies.radius
    apart = position[other] - position[rows]
    least = radius[rows] + radius[other] - OVERLAP * np.minimum(radius[rows], radius[other])
    least = np.minimum(least, np.abs(apart) - TINY)
    least_room = np.minimum(radius[movers] * (1 - OVERLAP), room - TINY)
    factors = iter((0.5, 0.5))
    while True:
        move = bodies.velocity[movers] * seconds
        after = terrain.room(position[movers] + move)[0]
        # A move longer than the room at its two ends could have jumped a thin wall.
        wrong = (after < least_room) | (np.abs(move) > room + after)
        wrong[own[np.abs(apart + bodies.velocity[other] * seconds - move[own]) < least]] = True
        wrong &= move != 0
        if not wrong.any():
            return
        bodies.velocity[movers[wrong]] *= next(factors, 0.0)


def _turn(bodies: Bodies, movers: Ints, seconds: float) -> None:
    """Turn the movers. A body that is jostled keeps facing where it wants to go."""
    heading, gaze = bodies.heading[movers], bodies.gaze[movers]
    velocity, desired = bodies.velocity[movers], bodies.desired[movers]
    # One who turned to follow a push from the front would go on round in a full circle.
    way = direction(desired)
    pushed_back = way * np.minimum((velocity * way.conj()).real, 0)
    look = np.where(gaze != 0, gaze, velocity - pushed_back + 0.3 * desired)
    error = np.angle(look * ahead(heading).conj()) * np.minimum(np.abs(look) * 4, 1)
    error[bodies.backing[movers]] = 0
    spin = bodies.spin[movers]
    # A half turn, once begun, goes on the same way round.
    error = np.where((np.abs(error) > 2.6) & (error * spin < -0.5), -error, error)
    wanted = np.minimum(np.maximum(error / max(TURN_RESPONSE, 2 * seconds), -TURN), TURN)
    spin += (wanted - spin) * min(seconds / 0.18, 1)
    bodies.spin[movers], bodies.heading[movers] = spin, heading + spin * seconds
