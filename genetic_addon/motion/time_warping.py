"""Aligning two clips in time: first by their steps, then finely by dynamic time warping."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ..math3d.arrays import Floats
from .clip import Clip, travelling, within_lap
from .contacts import planted_frames
from .cycles import as_loop, cut, gait_phase, pose_features, prolonged

_MOST_SAMPLES = 240
_PHASE_WEIGHT = 30.0
_CONTACT_WEIGHT = 1.5
_DETOUR = 0.3
"""What a step off the diagonal costs, so that time runs evenly unless the poses say otherwise."""


@dataclass(frozen=True, eq=False)
class Alignment:
    """Two travelling clips, and the frames at which they do the same thing. It serves any blend of them."""

    first: Clip
    second: Clip
    frames: Floats
    """(steps, 2), ascending and fractional. In a loop, they may run on past its end."""
    ends: tuple[float, float] = (np.inf, np.inf)
    """The last frame that is each clip's own, where the shorter walk was prolonged."""

    @property
    def loops(self) -> bool:
        return self.first.loops and self.second.loops


def align(first: Clip, second: Clip) -> Alignment:
    """Aligns two analysed clips on one skeleton. Of two walks that do not loop, the shorter is prolonged."""
    first, second = _comparable(travelling(first), travelling(second))
    ends = len(first) - 1.0, len(second) - 1.0
    first, second = _equally_far(first, second)
    phases = gait_phase(first), gait_phase(second)
    spans = _spans(first, second)
    count = int(np.clip(2 * max(stop - start for start, stop in spans), 8, _MOST_SAMPLES))
    frames = [np.linspace(start, stop, count) for start, stop in spans]
    features = [_features(clip, at) for clip, at in zip((first, second), frames, strict=True)]
    if phases[0] is not None and phases[1] is not None:
        for side, (clip, phase) in enumerate(((first, phases[0]), (second, phases[1]))):
            strides = _at(clip, phase[:, None], frames[side], cumulative=True)
            features[side] = np.hstack([features[side], np.sqrt(_PHASE_WEIGHT) * (strides - strides[0])])
    path = _smoothed(warp(*features), max(count // 12, 1) if count < _MOST_SAMPLES else 4)
    matched = [np.interp(path[:, side], np.arange(count), frames[side]) for side in (0, 1)]
    return Alignment(first, second, np.column_stack(matched), ends)


def warp(first: Floats, second: Floats) -> Floats:
    """The cheapest path, (steps, 2), through two (samples, features) series; at most twice as steep."""
    count = len(first)
    costs = np.sum(first**2, axis=1)[:, None] + np.sum(second**2, axis=1) - 2 * first @ second.T
    totals = np.full((count + 1, count + 1), np.inf)  # totals[i + 1, j + 1] is for (i, j).
    totals[1, 1] = 0
    moves = np.array([(1, 1), (1, 2), (2, 1)])
    chosen = np.zeros((count, count), int)
    for row in range(1, count):
        here = costs[row, 1:]
        flatter = totals[row, :-2] + 1.5 * (here + costs[row, :-1]) + _DETOUR
        steeper = totals[row - 1, 1:-1] + 1.5 * (here + costs[row - 1, 1:]) + _DETOUR
        options = np.array([totals[row, 1:-1] + 2 * here, flatter, steeper])
        chosen[row, 1:], totals[row + 1, 2:] = options.argmin(axis=0), options.min(axis=0)
    path = [np.array([count - 1, count - 1])]
    while path[-1].any():
        path.append(path[-1] - moves[chosen[tuple(path[-1])]])
    return np.array(path[::-1], float)


def _comparable(first: Clip, second: Clip) -> tuple[Clip, Clip]:
    """Makes both loop or neither, and repeats a loop to have the other's strides, or else seconds."""
    stepping = gait_phase(first) is not None and gait_phase(second) is not None
    if stepping and (first.loops or second.loops):
        first, second = as_loop(first), as_loop(second)
    phases = gait_phase(first), gait_phase(second)
    lengths = [first.duration, second.duration]
    if phases[0] is not None and phases[1] is not None:
        lengths = [float(phase[-1] - phase[0]) for phase in (phases[0], phases[1])]

    def repeated(clip: Clip, share: float) -> Clip:
        return cut(clip, 0, round(share) * (len(clip) - 1)) if clip.loops and round(share) > 1 else clip

    # A walk is not repeated to fill a long idle: it is the idle that has no rhythm to keep.
    if first.loops and second.loops and (phases[0] is None) != (phases[1] is None):
        return first, second
    return repeated(first, lengths[1] / lengths[0]), repeated(second, lengths[0] / lengths[1])


def _equally_far(first: Clip, second: Clip) -> tuple[Clip, Clip]:
    ours, theirs = gait_phase(first), gait_phase(second)
    if ours is None or theirs is None or first.loops or second.loops:
        return first, second
    lead = float(ours[-1] - theirs[-1] - np.round(ours[0] - theirs[0]))
    return (first, prolonged(second, lead)) if lead > 0 else (prolonged(first, -lead), second)


def _spans(first: Clip, second: Clip) -> list[tuple[float, float]]:
    """The stretch of each clip that is to be aligned."""
    ours, theirs = gait_phase(first), gait_phase(second)
    whole = [(0.0, len(first) - 1.0), (0.0, len(second) - 1.0)]
    if first.loops and second.loops:
        starts = np.arange(len(second) - 1.0)
        if ours is not None and theirs is not None:
            start = float(np.interp(theirs[0] + (ours[0] - theirs[0]) % 1, theirs, np.arange(len(second))))
        else:
            shares = np.linspace(0, 1, 24)
            wanted = _features(first, shares * whole[0][1])
            tried = starts[:: max(len(starts) // 48, 1)]
            misses = [np.sum((_features(second, s + shares * whole[1][1]) - wanted) ** 2) for s in tried]
            start = tried[np.argmin(misses)]
        return [whole[0], (start, start + whole[1][1])]
    if ours is None or theirs is None:
        return whole
    shifts = np.arange(np.floor(ours[0] - theirs[-1]), np.ceil(ours[-1] - theirs[0]) + 1)
    lows, highs = np.maximum(ours[0], theirs[0] + shifts), np.minimum(ours[-1], theirs[-1] + shifts)
    best = int(np.argmax(np.round(highs - lows, 6)))
    if highs[best] - lows[best] < 0.4:
        return whole
    ends = (np.interp([lows[best], highs[best]], p, np.arange(len(p))) for p in (ours, theirs + shifts[best]))
    return [(float(start), float(stop)) for start, stop in ends]


def _at(clip: Clip, values: Floats, frames: Floats, cumulative: bool = False) -> Floats:
    """(frames, n) values at fractional frames, which wrap in a loop."""
    laps, within = within_lap(clip, frames)
    result = np.column_stack([np.interp(within, np.arange(len(clip)), column) for column in values.T])
    return result + cumulative * laps[:, None] * (values[-1] - values[0])


def _features(clip: Clip, frames: Floats) -> Floats:
    """Poses, scaled so that a big swing matches a small one, and which feet are down."""
    poses = pose_features(clip)
    poses = poses - poses.mean(axis=0)
    poses /= max(np.sqrt(np.sum(poses**2) / len(poses)), 0.01)
    down = [np.sqrt(_CONTACT_WEIGHT / 2) * frames_down for frames_down in planted_frames(clip).values()]
    return _at(clip, np.column_stack([poses, *down]), frames)


def _smoothed(path: Floats, reach: int) -> Floats:
    """The path without its corners, which would be jerks in the blend. Its ends stay."""
    along = path.sum(axis=1)
    even = np.arange(along[-1] + 1)
    lead = np.interp(even, along, path[:, 0] - path[:, 1])
    lead = np.pad(lead, 2 * reach, mode="reflect", reflect_type="odd")
    window = np.hanning(4 * reach + 1)
    lead = np.convolve(lead, window / window.sum(), "valid")
    return np.column_stack([even + lead, even - lead]) / 2


def contact_margins(clip: Clip, frames: Floats) -> dict[tuple[str, str], Floats]:
    """For each part of each foot: the seconds to the nearest edge of a contact, negative outside one."""
    margins = {}
    for key, down in planted_frames(clip).items():
        edges = np.flatnonzero(np.diff(down)) + 0.5
        if clip.loops:
            edges = np.concatenate([edges + lap * (len(clip) - 1) for lap in (-1, 0, 1)])
        every = np.arange(len(clip))
        apart = np.full(len(clip), 0.25 * clip.rate)
        if len(edges):
            after = np.searchsorted(edges, every)
            near = edges[np.clip([after - 1, after], 0, len(edges) - 1)]
            apart = np.minimum(np.abs(near - every).min(axis=0), apart)
        margins[key] = _at(clip, (np.where(down, apart, -apart) / clip.rate)[:, None], frames)[:, 0]
    return margins
