"""The step of genetic_addon.life.steering for one agent at a time, in plain Python, to compare it with."""

from __future__ import annotations

import cmath
import math
from collections.abc import Callable, Iterable
from dataclasses import dataclass

from genetic_addon.life.bodies import Bodies
from genetic_addon.life.navigation import steering as rules
from genetic_addon.life.navigation.plane import TINY
from genetic_addon.life.navigation.terrain import Terrain


@dataclass(eq=False)
class Body:
    position: complex
    velocity: complex
    desired: complex
    gaze: complex
    heading: float
    spin: float
    radius: float
    mass: float
    party: int
    backing: bool
    awake: bool


def from_arrays(bodies: Bodies) -> list[Body]:
    columns = (getattr(bodies, name).tolist() for name in Body.__dataclass_fields__)
    return [Body(*values) for values in zip(*columns, strict=True)]


def dot(one: complex, other: complex) -> float:
    return one.real * other.real + one.imag * other.imag


def clamp(value: float, low: float, high: float) -> float:
    return min(max(value, low), high)


def capped(vector: complex, longest: float) -> complex:
    return vector * min(longest / (abs(vector) + TINY), 1)


def room_at(terrain: Terrain, point: complex) -> tuple[float, complex]:
    local = (point - terrain.origin) / terrain.cell
    x, y = int(local.real), int(local.imag)
    u, v = local.real - x, local.imag - y
    (low, up), (right, both) = terrain.clearance[x : x + 2, y : y + 2].tolist()
    room = (low * (1 - u) + right * u) * (1 - v) + (up * (1 - u) + both * u) * v
    slope = complex((right - low) * (1 - v) + (both - up) * v, (up - low) * (1 - u) + (both - right) * u)
    return room, slope / terrain.cell


def gap(body: Body, other: Body) -> float:
    return abs(other.position - body.position) - body.radius - other.radius


def chosen_velocity(body: Body, others: list[Body]) -> complex:
    speed = abs(body.desired)
    way, change, limit = body.desired / (speed + TINY), 0j, math.inf
    for other in others:
        offset = (other.position - body.position) * way.conjugate()
        theirs = other.velocity * way.conjugate()
        their_way = other.desired / (abs(other.desired) + TINY) * way.conjugate()
        touch, space, oncoming = body.radius + other.radius, gap(body, other), max(-their_way.real, 0)
        fade, front = max(1 - max(space, 0) / (rules.REACH - 0.6), 0), clamp(offset.real / touch, 0, 1)
        rate = abs(speed - theirs) + TINY
        course = (speed - theirs) / rate
        passing = offset * course.conjugate()
        if passing.real > 0:
            side = clamp((passing.imag + rules.KEEP_RIGHT * oncoming + 0.02) * 12, -1, 1)
            lacking = max(
                touch + (rules.BERTH if other.awake else 2 * rules.CONTACT_GAP) - side * passing.imag, 0
            )
            urgency = rate / (max(passing.real - touch, 0) + 0.6 * rate + 0.2)
            change -= 1j * course * side * lacking * urgency * min(2 * fade, 1) * front
        if abs(offset.imag) < 1.2:
            change -= 1j * rules.LANE * speed * oncoming * fade * front
        toward = offset / (abs(other.position - body.position) + TINY)
        if other.awake:
            change -= toward * 0.3 * max(1 - space / rules.BERTH, 0)
        if body.party == other.party >= 0:
            change += toward * clamp(space - 0.45, 0, 1) * 0.25 * speed
        in_line = abs(offset.imag) < 0.85 * touch and their_way.real > 0.3 and offset.real > 0
        if in_line and dot(offset, 1 + their_way) > 0:
            limit = min(limit, max(space - rules.CONTACT_GAP, 0) / rules.HEADWAY + 0.5 * max(theirs.real, 0))
    return capped(speed + capped(change, 0.9 * speed), min(speed, max(limit, 0.1))) * way


def after_contacts(body: Body, others: list[Body], room: float, away: complex) -> tuple[complex, float]:
    push, contacts, worst = 0j, 0, 0.0
    for other in others:
        toward = (other.position - body.position) / abs(other.position - body.position)
        excess = (
            dot(body.velocity - other.velocity, toward)
            - (gap(body, other) - rules.CONTACT_GAP) / rules.BRAKING_SECONDS
        )
        if excess > 0:
            push += toward * excess * (other.mass / (other.mass + body.mass) if other.awake else 1)
            contacts, worst = contacts + (excess > 1e-6), max(worst, excess)
    velocity = body.velocity - push / max(0.6 * contacts, 1)
    allowed = (room - body.radius - rules.CONTACT_GAP) / rules.BRAKING_SECONDS
    return velocity + away * max(-dot(velocity, away) - allowed, 0), worst


def would_hit(body: Body, others: list[Body], room: float, terrain: Terrain, seconds: float) -> bool:
    move = body.velocity * seconds
    after = room_at(terrain, body.position + move)[0]
    if after < min(body.radius * (1 - rules.OVERLAP), room - TINY) or abs(move) > room + after:
        return True
    for other in others:
        apart = other.position - body.position
        least = body.radius + other.radius - rules.OVERLAP * min(body.radius, other.radius)
        if abs(apart + other.velocity * seconds - move) < min(least, abs(apart) - TINY):
            return True
    return False


def turn(body: Body, seconds: float) -> None:
    way = body.desired / (abs(body.desired) + TINY)
    look = (
        body.gaze or body.velocity - way * min((body.velocity * way.conjugate()).real, 0) + 0.3 * body.desired
    )
    error = (
        cmath.phase(look * 1j * cmath.exp(-1j * body.heading)) * min(4 * abs(look), 1) * (not body.backing)
    )
    if abs(error) > 2.6 and error * body.spin < -0.5:
        error = -error
    wanted = clamp(error / max(rules.TURN_RESPONSE, 2 * seconds), -rules.TURN, rules.TURN)
    body.spin += (wanted - body.spin) * min(seconds / 0.18, 1)
    body.heading += body.spin * seconds


def by_squares(crowd: list[Body]) -> Callable[[Body], Iterable[Body]]:
    """Those in the nine squares round a body."""

    def square(body: Body) -> tuple[int, int]:
        return int(body.position.real // rules.REACH), int(body.position.imag // rules.REACH)

    squares: dict[tuple[int, int], list[Body]] = {}
    for body in crowd:
        squares.setdefault(square(body), []).append(body)

    def around(body: Body) -> Iterable[Body]:
        x, y = square(body)
        return [other for i in (-1, 0, 1) for j in (-1, 0, 1) for other in squares.get((x + i, y + j), ())]

    return around


def step(crowd: list[Body], terrain: Terrain, seconds: float, *, grid: bool = False) -> None:
    """Without `grid`, each agent looks at every other."""
    movers, around = [body for body in crowd if body.awake], by_squares(crowd) if grid else lambda _: crowd
    near, walls, chosen = {}, {}, {}
    for body in movers:
        near[body] = [
            o for o in around(body) if abs(o.position - body.position) < rules.REACH and o is not body
        ]
        room, away = walls[body] = room_at(terrain, body.position)
        target = chosen_velocity(body, near[body])
        target += away * max(
            -dot(target, away) - max(room - body.radius - rules.CONTACT_GAP, 0) / (2 * rules.BRAKING_SECONDS),
            0,
        )
        change = (target - body.velocity) * min(seconds / rules.RESPONSE, 1)
        chosen[body] = body.velocity + capped(change, rules.ACCELERATION * seconds)
    for body in movers:
        body.velocity = chosen[body]
    fastest = {body: abs(body.velocity) + rules.SHOVE for body in crowd}
    for body in movers:
        near[body] = [
            o
            for o in near[body]
            if gap(body, o) < rules.CONTACT_GAP + (fastest[body] + fastest[o]) * rules.BRAKING_SECONDS
        ]
    for _ in range(rules.ROUNDS):
        results = [after_contacts(body, near[body], *walls[body]) for body in movers]
        for body, (velocity, _) in zip(movers, results, strict=True):
            body.velocity = velocity
        if max(worst for _, worst in results) < 0.02:
            break
    for body in movers:
        body.velocity = capped(body.velocity, fastest[body])
    factors = iter((0.5, 0.5))
    while wrong := [b for b in movers if b.velocity and would_hit(b, near[b], walls[b][0], terrain, seconds)]:
        factor = next(factors, 0.0)
        for body in wrong:
            body.velocity *= factor
    for body in movers:
        body.position += body.velocity * seconds
        turn(body, seconds)
