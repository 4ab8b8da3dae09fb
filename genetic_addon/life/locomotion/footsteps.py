"""Footprints along a route, and the way of each foot from one to the next.

A foot is put down where the body will be at the middle of its stance, and stays there. So one rule gives
long and short steps, turning on the spot and sidestepping, and a body at rest takes steps of no length.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, Ints, smoothstep
from ...math3d.rotations import about_z, from_vectors, rotate
from ...math3d.vectors import norms
from .easing import envelope, smoothed
from .loops import FORWARD, LEVEL, Loop, at_phase, mixed, rotations_of
from .rules import Rules

_SLOWEST, _QUICKEST = 0.8, 1.7
"""The rate of steps at a crawl, and the most that turning or sidestepping asks for, over the clip's own."""
_LONGEST = 1.08
"""The longest stride, as a multiple of the clip's own."""
_SIDESTEP, _TURN = 0.4, np.radians(100)
"""The most that a stride should cover sideways, in leg lengths, and in turning."""
_NEAR, _ALIGNED = 0.06, np.radians(12)
"""A foot is not moved for less than this, in leg lengths and in radians."""
_LIFT = 0.06
"""The height in leg lengths of a step that the clip does not lift."""
_STEEPEST = 0.7
"""A foot that spans more rise than this for its length is on a stair, and stays level."""
_RELUCTANCE = 0.06
"""How far past a rule's speed the gait changes, so that it does not flicker there."""


@dataclass(frozen=True, eq=False)
class Trajectory:
    """Where a body is in each frame, in the character's units."""

    rate: float
    times: Floats
    """(frames,) seconds of the simulation."""
    places: Floats
    """(frames, 3)"""
    headings: Floats
    """(frames,)"""
    height: Callable[[Floats], Floats]

    def ground(self, points: Floats, near: Floats, reach: float) -> Floats:
        """Return the heights under (..., 3) points, or `near` at a brink or wall, where no foot can go."""
        heights = self.height(points[..., :2])
        return np.where(np.abs(heights - near) < reach, heights, near)


@dataclass(frozen=True, eq=False)
class Pace:
    shares: Floats
    """(frames, gaits), adding up to 1."""
    phases: Floats
    """(frames,) strides taken."""
    strides: Floats
    """(frames,): the stride of the clips themselves."""
    vigour: Floats
    """(frames,): from 0, standing, to 1, where the body swings as fully as in the clips."""
    climb: Floats
    """(frames,): the rise for the distance."""


@dataclass(frozen=True, eq=False)
class Footwork:
    """The motion of one foot, in world space."""

    balls: Floats
    """(frames, 3)"""
    world_rotations: Floats
    """(frames, 3, 3)"""
    roll: Floats
    """(frames,): how much of the clip's roll from heel to toe it has."""
    aloft: Floats
    """(frames,): 0 on the ground, and 1 in the middle of a swing."""


def pace_of(
    route: Trajectory, gaits: Sequence[Loop], above: Floats, rules: Rules, leg: float, start: float
) -> Pace:
    """Choose the gaits and the rate of steps. Each gait is used from its speed in `above` (gaits,)."""
    rate = route.rate
    velocity = rotate(about_z(-route.headings), np.gradient(route.places * LEVEL, axis=0) * rate)
    speed, turning = norms(velocity), np.abs(np.gradient(route.headings)) * rate
    chosen = _chosen(smoothed(speed, rules.blend * rate), above)
    shares = smoothed(np.eye(len(gaits))[chosen], 1.4 * rules.blend * rate)
    strides, cadence = shares @ [g.stride for g in gaits], shares @ [1 / g.seconds for g in gaits]
    hurry = speed / (strides * cadence)
    forward = np.maximum(np.maximum(hurry ** (1 - rules.stride_share), hurry / _LONGEST), _SLOWEST)
    climb = smoothed(np.gradient(route.places[:, 2]) * rate / np.maximum(speed, 0.3 * leg), rate)
    climb = np.clip(climb, -0.5, 0.5)
    forward = np.maximum(forward, hurry / _LONGEST * (1 + np.abs(climb)))  # Steps are shorter on a hill.
    awkward = np.maximum(np.abs(velocity[:, 0]) / (_SIDESTEP * leg), turning / _TURN) / cadence
    cadence = cadence * np.maximum(forward, np.minimum(envelope(awkward, 0.3 * rate), _QUICKEST))
    ahead = np.maximum(velocity @ FORWARD, 0.3 * speed)
    vigour = smoothed(np.minimum(ahead / (cadence * strides), 1), rules.blend * rate)
    return Pace(shares, start + np.cumsum(cadence) / rate, strides, vigour, climb)


def _chosen(speed: Floats, above: Floats) -> Ints:
    """Return the (frames,) index of the gait. Near a rule's speed, the gait stays what it was."""
    low, high = (np.searchsorted(above[1:] * (1 + side * _RELUCTANCE), speed) for side in (1, -1))
    return low[np.maximum.accumulate(np.where(low == high, np.arange(len(speed)), 0))]


def footwork(
    route: Trajectory, pace: Pace, idle: Loop, gaits: Sequence[Loop], foot: int, leg: float
) -> Footwork:
    treads, standing = [gait.treads[foot] for gait in gaits], idle.treads[foot]
    first = treads[0].middle
    phases = pace.phases - pace.shares @ [first + (t.middle - first + 0.5) % 1 - 0.5 for t in treads]
    phases = np.maximum.accumulate(phases - np.floor(phases[0]))
    step = phases.astype(int)
    moments = np.rint(np.interp(np.arange(step[-1] + 2), phases, np.arange(len(phases)))).astype(int)

    homes = pace.shares[moments] @ np.array([tread.home for tread in treads])
    homes = standing.home + np.minimum(2 * pace.vigour[moments, None], 1) * (homes - standing.home)
    # Feet are set uphill of the body, or the hips would have to crouch for the lower one.
    homes[:, 1] -= 0.35 * leg * pace.climb[moments]
    facing = about_z(route.headings[moments])
    places = route.places[moments] + rotate(facing, homes * LEVEL)
    yaws = route.headings[moments] + homes[:, 2]
    kept = _worth_a_step(places, yaws, leg)
    places, yaws = places[kept], yaws[kept]
    places[:, 2], tilts = _bedded(route, places, yaws, leg)

    moves = np.diff(places, axis=0)
    roll = np.clip(np.sum(moves * (facing[1:] @ FORWARD), axis=1) / pace.strides[moments[1:]], 0, 1) ** 0.8
    effort = np.minimum(norms(moves) / (0.2 * leg) + np.abs(np.diff(yaws)), 1) ** 0.5
    roll = smoothed(roll[step], 0.2 * route.rate)

    own, total = at_phase(treads[0].poses, phases), pace.shares[:, 0]
    for tread, share in zip(treads[1:], pace.shares.T[1:], strict=True):
        total = total + share
        own = mixed(own, at_phase(tread.poses, phases), share / np.maximum(total, 1e-9))
    own = mixed(standing.poses[:1], own, roll)
    swings = np.column_stack([at_phase(tread.swing, phases) for tread in treads])
    along = np.sum(pace.shares * smoothstep(swings), axis=1)
    aloft = np.sum(pace.shares * np.sin(np.pi * swings), axis=1)

    def between(values: Floats) -> Floats:
        return values[step] + along[:, None] * (values[step + 1] - values[step])

    axes = from_vectors(between(tilts)) @ about_z(between(yaws[:, None])[:, 0])
    prints = between(places)
    balls = prints + rotate(axes, own[:, :3])
    bump = np.maximum(route.ground(prints, prints[:, 2], 0.5 * leg) - prints[:, 2], 0) * (aloft > 0.01)
    balls[:, 2] += np.minimum(2 * aloft, 1) * envelope(bump, 0.15 * route.rate)
    balls[:, 2] += aloft**1.5 * (1 - roll) * effort[step] * _LIFT * leg
    return Footwork(balls, axes @ rotations_of(own), roll, aloft * (effort[step] > 0))


def _worth_a_step(places: Floats, yaws: Floats, leg: float) -> list[int]:
    """Return each footprint's own index, or that of an earlier one that is near enough to stay on."""
    kept, marks = [0], np.column_stack([places[:, :2], yaws]).tolist()
    for index, (x, y, yaw) in enumerate(marks[1:], 1):
        was = marks[kept[-1]]
        stays = (x - was[0]) ** 2 + (y - was[1]) ** 2 < (_NEAR * leg) ** 2 and abs(yaw - was[2]) < _ALIGNED
        kept.append(kept[-1] if stays else index)
    return kept


def _bedded(route: Trajectory, places: Floats, yaws: Floats, leg: float) -> tuple[Floats, Floats]:
    """Return each footprint's height, and the rotation vector that lays it on the slope."""
    length, width, facing = 0.2 * leg, 0.1 * leg, about_z(yaws)
    corners = np.array([[0, 0, 0], [0, length, 0], [width / 2, 0, 0], [-width / 2, 0, 0]])
    points = places[:, None] + rotate(facing[:, None], corners)
    ball, heel, left, right = route.ground(points, places[:, 2:], 0.5 * leg).T
    slopes = np.column_stack([(heel - ball) / length, (right - left) / width, 0 * ball])
    stair = np.abs(slopes) > _STEEPEST
    heights = np.where(stair[:, 0], np.maximum(ball, heel), ball)
    return heights, rotate(facing, np.arctan(np.where(stair, 0, slopes)))
