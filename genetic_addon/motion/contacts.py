"""When each foot is planted: found from the motion, or given by the artist."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any, cast

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Bools, Floats
from ..math3d.vectors import norms, units
from ..wording import suggestion
from .clip import Clip, Contact, sampled, travelling
from .feet import find_feet, ground_level, leg_length
from .solver.rolling import is_stiff

NEAR_GROUND = 0.09
"""A foot within this share of a leg's length of its standing height may be on the ground."""
_STILL = 0.17
"""Leg lengths a second below which a foot is still, in a clip that goes nowhere."""
_STILL_SHARE = 0.17
"""A share of the body's speed that is added to that: even a well-planted foot rolls in a run."""

_TIPTOE = 0.045
"""A heel that has risen this much more than its toe is not down."""
_PEEL = {"heel": 0.012, "toe": 0.02}
"""How far a foot may have risen, in leg lengths, and still count as down."""
_DOUBLE_SUPPORT = 0.4
"""Two feet that are down together for more seconds than this are standing, not changing over."""


def with_contacts(clip: Clip) -> Clip:
    """The clip with the contacts that are found in it and, if it walks in place, its `treadmill`."""
    clip = replace(clip, treadmill=clip.treadmill if clip.treadmill.any() else find_treadmill(clip))
    # Three laps of a loop, so that a contact across its seam is judged whole.
    lap = len(clip) - 1 if clip.loops else 0
    moving = travelling(clip)
    moving = sampled(moving, np.arange(-lap, len(clip) + lap, dtype=float)) if lap else moving
    size, ground = leg_length(clip.skeleton, clip.anatomy), ground_level(clip.skeleton, clip.anatomy)
    pace = _smoothed(_speeds(moving.positions[:, clip.base] / size, clip.rate), round(clip.rate / 4))
    # Only a figure that really goes somewhere can be climbing; a hovering one also holds its feet still.
    climbs = not clip.treadmill.any() and np.linalg.norm(clip.velocity) * clip.duration > size
    feet, planted = find_feet(clip.skeleton, clip.anatomy), {}
    for foot in feet:
        tracks = {part: point.track(moving) / size for part, point in foot.parts.items()}
        lifts = {p: tracks[p][:, 2] - (foot.parts[p].rest(clip.skeleton)[2] - ground) / size for p in tracks}
        for part, track in tracks.items():
            lift, speed = lifts[part], _speeds(track, clip.rate)
            still = speed < _STILL + _STILL_SHARE * pace
            if clip.treadmill.any():  # Few animators slide a planted foot back at an even speed.
                still |= (speed < (1.2 if len(feet) > 4 else 0.6) * pace) & (lift < max(lift.min(), 0) + 0.02)
            down = _steady(clip.rate, track, still & (lift - lifts.get("toe", lift) < _TIPTOE), pace)
            for first, last in runs(down):
                stay = slice(first, last + 1)
                lowest = np.quantile(lift[stay], 0.3)
                stair = climbs and speed[stay].min() < 0.5 * _STILL and last - first > 0.2 * clip.rate
                # A heel leaves the ground slowly enough to seem still. Holding it would drag the hips down.
                unpeeled = lift[stay] < max(lowest, 0) + _PEEL[part]
                down[stay] = (abs(lowest) < NEAR_GROUND or stair) & unpeeled
            planted[foot.name, part] = down[lap : lap + len(clip)]
    hovers = 2 * len({foot for (foot, _), down in planted.items() if down.any()}) < len(feet)
    return replace(clip, contacts=() if hovers else contacts_from(planted))


def without_double_support(clip: Clip) -> Clip:
    """The clip with contacts joined and, on stiff legs, each foot lifted as soon as the next step lands.

    Two legs without knees or ankles that are both planted leave the body no way to move on.
    """
    planted = planted_frames(clip)
    legs = clip.anatomy.limbs_of("leg")
    if len(legs) == 2 and all(is_stiff(leg, clip.anatomy) for leg in legs):
        left, right = planted.values()
        for first, last in runs(left & right):
            if last - first < min(_DOUBLE_SUPPORT * clip.rate, len(clip) / 2):
                stays_left = left[last + 1] if last + 1 < len(clip) else not left[first - 1]
                (right if stays_left else left)[first : last + 1] = False
    return replace(clip, contacts=contacts_from(planted))


def planted_frames(clip: Clip) -> dict[tuple[str, str], Bools]:
    """For each part of each foot, whether it is planted in each frame."""
    feet = find_feet(clip.skeleton, clip.anatomy)
    planted = {(foot.name, part): np.zeros(len(clip), bool) for foot in feet for part in foot.parts}
    for contact in clip.contacts:
        planted[contact.foot, contact.part][contact.first : contact.last + 1] = True
    return planted


def contacts_from(planted: Mapping[tuple[str, str], Bools]) -> tuple[Contact, ...]:
    return tuple(
        Contact(foot, cast(Any, part), first, last)
        for (foot, part), frames in planted.items()
        for first, last in runs(frames)
    )


def with_edited_contacts(clip: Clip, contacts: Sequence[Contact]) -> Clip:
    """The clip with the artist's contacts in place of those found, for the feet that they name."""
    parts = {foot.name: foot.parts for foot in find_feet(clip.skeleton, clip.anatomy)}
    for contact in contacts:
        if (foot := contact.foot) not in parts:
            raise GeneticError(f"'{foot}' is no foot in '{clip.name}'. {suggestion(foot, sorted(parts))}")
        if (part := contact.part) not in parts[foot]:
            raise GeneticError(f"The foot '{foot}' has no part '{part}'. Give {' or '.join(parts[foot])}.")
        check_frames(clip, contact.first, contact.last, f"A contact of '{foot}'")
    kept = [old for old in clip.contacts if all(old.foot != new.foot for new in contacts)]
    return replace(clip, contacts=contacts_from(planted_frames(replace(clip, contacts=(*kept, *contacts)))))


def check_frames(clip: Clip, first: int, last: int, what: str) -> None:
    if not 0 <= first <= last < len(clip):
        raise GeneticError(
            f"{what} runs from frame {first} to {last}, but '{clip.name}' has frames 0 to {len(clip) - 1}. "
            "Give frames in that range, the earlier first."
        )


def runs(frames: Bools) -> list[tuple[int, int]]:
    """The first and last index of each stretch that is true."""
    edges = np.flatnonzero(np.diff(np.concatenate([[False], frames, [False]])))
    return [(int(first), int(stop) - 1) for first, stop in edges.reshape(-1, 2)]


def _speeds(track: Floats, rate: float) -> Floats:
    """(frames,): the slower of the speeds before and after each frame, so that a landing counts at once."""
    steps = np.pad(norms(np.diff(track, axis=0)) * rate, 1, mode="edge")
    return np.minimum(steps[1:], steps[:-1])


def _smoothed(values: Floats, reach: int) -> Floats:
    width = 2 * reach + 1
    return np.convolve(np.pad(values, reach, mode="edge"), np.full(width, 1 / width), "valid")


def _steady(rate: float, track: Floats, still: Bools, pace: Floats) -> Bools:
    """Closes the gaps that noise makes in a contact, and drops touches that are too brief to be one."""
    result = still.copy()
    for first, last in runs(~still):
        inside = first > 0 and last < len(still) - 1
        if inside and last - first < 0.1 * rate and np.ptp(track[first - 1 : last + 2], axis=0).max() < 0.03:
            result[first : last + 1] = True
    for first, last in runs(result):
        cut_short = first == 0 or last == len(still) - 1
        if not cut_short and (last - first + 1) / rate < np.interp(pace[first], (0.5, 2.5), (0.2, 0.05)):
            result[first : last + 1] = False
    return result


def _scissoring_speed(clip: Clip) -> float:
    """The speed of two legs without knees that swing past each other in a loop, or else 0.

    Both feet are always at one height, so it is the length of the steps that tells.
    """
    feet = find_feet(clip.skeleton, clip.anatomy)
    if not (clip.loops and len(feet) == 2 and all(is_stiff(foot.leg, clip.anatomy) for foot in feet)):
        return 0.0
    left, right = (foot.parts["heel"].track(clip) @ clip.anatomy.forward for foot in feet)
    if min((left - right).max(), (right - left).max()) < 0.3 * leg_length(clip.skeleton, clip.anatomy):
        return 0.0
    return float(np.abs(np.diff(left - right)).sum() / 2 / clip.duration)


def find_treadmill(clip: Clip) -> Floats:
    """The velocity of a clip that walks in place: the opposite of its feet's while they are down."""
    size = leg_length(clip.skeleton, clip.anatomy)
    if np.linalg.norm(clip.velocity) > 0.15 * size:
        return np.zeros(3)
    if scissors := _scissoring_speed(clip):
        return scissors * clip.anatomy.forward
    ground, slides = ground_level(clip.skeleton, clip.anatomy), []
    for foot in find_feet(clip.skeleton, clip.anatomy):
        tracks = np.array([point.track(clip) - point.rest(clip.skeleton) for point in foot.parts.values()])
        heights = (np.maximum(tracks[:, 1:, 2], tracks[:, :-1, 2]) + ground) / size
        lowest = heights.min()
        # An animal that is modelled with its legs spread out steps below where its feet rest.
        rest = (foot.parts["heel"].rest(clip.skeleton)[2] - ground) / size
        sprawls = not clip.anatomy.upright and -rest - NEAR_GROUND < lowest <= -NEAR_GROUND
        if abs(lowest) < NEAR_GROUND or sprawls:
            down = heights < (lowest if sprawls else max(lowest, 0)) + 0.015
            slides.append(np.diff(tracks, axis=1)[down] * (clip.rate, clip.rate, 0))
    if not slides:
        return np.zeros(3)
    velocities = np.concatenate(slides)
    if len(find_feet(clip.skeleton, clip.anatomy)) > 4:  # Many legs row in arcs, each in its own direction.
        velocities = np.outer(velocities @ clip.anatomy.forward, clip.anatomy.forward)
    # The commonest direction, since a foot that skims the ground on its way forward is low too.
    sliding = velocities[norms(velocities) > 0.15 * size]
    if len(sliding) < 0.4 * len(velocities) or not len(sliding):
        return np.zeros(3)
    alike = units(sliding[:: len(sliding) // 200 + 1]) @ units(sliding).T > 0.9
    agreeing = sliding[alike[alike.sum(axis=1).argmax()]]
    if len(agreeing) < 0.55 * len(sliding) or len(agreeing) < 0.1 * len(clip):
        return np.zeros(3)
    typical = np.sort(norms(agreeing))[len(agreeing) // 2]
    velocity = 0.0 - agreeing[np.abs(norms(agreeing) - typical) <= 0.5 * typical].mean(axis=0)
    ahead = velocity @ clip.anatomy.forward
    return ahead * clip.anatomy.forward if abs(ahead) > 0.98 * norms(velocity) else velocity
