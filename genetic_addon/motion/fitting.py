"""Playing one clip on every body of a species: prepare it once, then fit it to each character."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.bone_geometry import UP, length
from ..body.skeleton import Skeleton
from ..body.template import Template
from .calming import calmed
from .clip import Clip, sampled, subdivided, travelling, with_shifts
from .constraints import TOLERANCE, Pin, Solution, check_pin, solve
from .contacts import planted_frames
from .feet import Point, find_feet, ground_level, leg_length, measured_soles
from .gait import Gait, stride_scale, with_bearing, with_pace
from .retarget import along_path, carried_path, retarget
from .rotations import norms

_NEUTRAL = Gait()
_RETARGET_SLACK, _FINER_SLACK, _SOLVED_SLACK = 1.25, 1.15, 1.2
"""How much each step may add to the peak acceleration. No clip takes both of the last two."""


@dataclass(frozen=True, eq=False)
class Prepared:
    """What is the same for every character. It holds only arrays, so it can be sent to a worker."""

    clip: Clip
    """On the template's skeleton."""
    soles: tuple[Point, ...] | None = None
    pins: tuple[Pin, ...] = ()
    keys_a_frame: int = 1
    """2 where the motion is too quick for its frame rate, and `clip` has twice that rate."""


def on_template(clip: Clip, template: Template, corrections: Mapping[str, str] | None = None) -> Clip:
    """The clip retargeted, and hardly more jolting than it was."""
    return calmed(retarget(clip, template.skeleton, template.anatomy, corrections), clip, _RETARGET_SLACK)


def prepare(clip: Clip, template: Template, pins: Sequence[Pin] = ()) -> Prepared:
    """An analysed clip, retargeted if it is not yet on the template's rig, and cleaned of its own slips.

    What is left for each character is then small and smooth, and takes one or two steps to solve.
    """
    skeleton, anatomy = template.skeleton, template.anatomy
    clip = clip if clip.skeleton is skeleton else on_template(clip, template)
    parts = template.visible_parts
    vertices = np.concatenate([part.positions for part in parts]).astype(np.float64)
    owners = np.concatenate(
        [part.joints[np.arange(len(part.joints)), part.weights.argmax(axis=1)] for part in parts]
    )
    soles = measured_soles(skeleton, anatomy, vertices, owners) or None
    for pin in pins:
        check_pin(clip, pin)
    standing = soles and _resized(soles, clip, skeleton)
    solved = solve(clip, soles=standing).clip
    if slip_between_keys(solved) < TOLERANCE / 2:
        # Planting a heel sharpens its landing.
        return Prepared(calmed(solved, clip, _SOLVED_SLACK), soles, tuple(pins))
    finer = calmed(subdivided(clip), clip, _FINER_SLACK)
    return Prepared(solve(finer, soles=standing).clip, soles, tuple(map(_subdivided_pin, pins)), 2)


def slip_between_keys(clip: Clip) -> float:
    """In leg lengths. Engines join keys with straight lines, and a runner's leg turns far between two."""
    moving = travelling(clip)
    halfway, planted = sampled(moving, np.arange(len(clip) - 1) + 0.5), planted_frames(clip)
    slip = 0.0
    for foot in find_feet(clip.skeleton, clip.anatomy):
        for part, point in foot.parts.items():
            track, down = point.track(moving), planted[foot.name, part]
            misses = norms(point.track(halfway) - (track[1:] + track[:-1]) / 2)
            slip = max(slip, misses.max(initial=0, where=down[1:] & down[:-1]))
    return slip / leg_length(clip.skeleton, clip.anatomy)


def _subdivided_pin(pin: Pin) -> Pin:
    places = np.repeat(np.broadcast_to(pin.target, (pin.last - pin.first + 1, 3)), 2, axis=0)
    return Pin(pin.bone, 2 * pin.first, 2 * pin.last, (places[1:] + places[:-1]) / 2)


def fit(prepared: Prepared, skeleton: Skeleton, gait: Gait = _NEUTRAL) -> Solution:
    """The clip on one character, whose skeleton differs from the template's only in its joints' places."""
    soles = None if prepared.soles is None else _resized(prepared.soles, prepared.clip, skeleton)
    clip = scaled(with_pace(prepared.clip, gait, prepared.keys_a_frame), skeleton, gait)
    solution = solve(clip, prepared.pins, soles, quick=True)
    each = prepared.keys_a_frame
    unmet = (replace(miss, first=miss.first // each, last=miss.last // each) for miss in solution.unmet)
    return Solution(solution.clip, tuple(unmet))


def scaled(clip: Clip, skeleton: Skeleton, gait: Gait = _NEUTRAL) -> Clip:
    """The clip's rotations on another body, with its travel in proportion and no foot corrected."""
    anatomy, stride = clip.anatomy, stride_scale(clip, gait)
    scale = leg_length(skeleton, anatomy) / leg_length(clip.skeleton, anatomy)
    path = carried_path(clip, skeleton, anatomy)
    extra = (stride - 1) * np.linspace(0, 1, len(clip))[:, None] * (path[-1] - path[0]) * (1, 1, 0)
    shifts = clip.shifts * scale
    shifts[:, 0] += extra
    result = with_shifts(
        with_bearing(clip, gait), shifts, skeleton=skeleton, treadmill=clip.treadmill * scale * stride
    )
    return along_path(result, path + extra)


def _resized(soles: Sequence[Point], clip: Clip, skeleton: Skeleton) -> tuple[Point, ...]:
    """The template's soles on another body, which stands on the ground."""
    old, anatomy, resized = clip.skeleton, clip.anatomy, []
    legs = leg_length(skeleton, anatomy) / leg_length(old, anatomy)
    ground = ground_level(skeleton, anatomy)
    for before, after in zip(find_feet(old, anatomy), find_feet(skeleton, anatomy), strict=True):
        was, now = (
            [point.rest(s) for point in foot.parts.values()] for foot, s in ((before, old), (after, skeleton))
        )
        scale = length(now[-1] - now[0]) / length(was[-1] - was[0]) if length(was[-1] - was[0]) > 0 else legs
        own = [point for point in soles if point.joint in before.leg.members]
        lowest = min((point.rest(old)[2] for point in own), default=0.0)
        for point in own:
            drop = ground + (point.rest(old)[2] - lowest) * scale - skeleton.heads[point.joint, 2]
            resized.append(Point(point.joint, point.offset * (scale, scale, 0) + drop * UP))
    return tuple(resized)
