"""Warps the space around a humanoid, to change its girths and its posture.

A point's move depends on where it is, and on its weights only as far as they tell the arms, the feet and
the head from the rest. So seams stay shut, layers keep their order, and a skirt does not tear between the
legs. A move grows from a bone to the skin and no further, so what is worn is pushed and not swollen.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, smoothstep
from ...math3d.vectors import length, norms, unit
from ..bindings import Curve
from .frame import Frame, LimbFrame

_ALONG_LIMB = (0.0, 0.5, 1.0, 1.35, 2.0)
"""Where a limb's growth is given: 0 at its top, 1 at the elbow or knee, 2 at the wrist or ankle."""
_THICKEST = {"arm": 0.11, "leg": 0.19}
"""Shares of `Frame.unit`. A cartoon's thicker limb gains only as much as a person's."""
_HIP = 0.1
"""The level that a hanging arm has to clear."""
_STILL = (0.0,) * 5


@dataclass(frozen=True)
class Change:
    """A change of figure. Lengths are shares of `Frame.unit`, and curves go by `Frame.level`."""

    side: Curve = ()
    """How far each side of the trunk moves out. `front` and `back` are alike."""
    front: Curve = ()
    back: Curve = ()
    sag: Curve = ()
    """How far the front of the trunk sinks."""
    shoulders: tuple[float, float, float] = (0.0, 0.0, 0.0)
    """How far they move out, back and up."""
    arm: Sequence[float] = _STILL
    """The share by which it thickens, at each of `_ALONG_LIMB`. `leg` is alike."""
    leg: Sequence[float] = _STILL
    neck: float = 0.0
    """The share by which it thickens."""
    flat_chest: float = 0.0
    """The share that is taken off whatever stands out from the ribs."""
    lean: Curve = ()
    """How far the body leans forward at each level, in degrees."""
    shrink: Curve = ()
    """The share of its height that the body loses at each level."""


@dataclass(frozen=True, eq=False)
class Points:
    """Vertices or joints, with the share of each that is skinned to each part of the body."""

    places: Floats
    """(n, 3)"""
    arms: Floats
    """(arms, n)"""
    hands: Floats
    """(n,), as are `feet` and `head`."""
    feet: Floats
    """It is negative for the right foot."""
    head: Floats


def offsets(frame: Frame, points: Points, changes: Sequence[Change]) -> Floats:
    """Return (changes, n, 3): how each change moves the points."""
    places = points.places.astype(np.float32)
    head = points.head * _above_body(frame, places)
    rest = 1 - head - points.arms.sum(axis=0)
    rows = np.flatnonzero(rest > 1e-4)
    tops = np.array([arm.points[0] for arm in frame.arms], np.float32)
    anchors = np.vstack([tops, np.array([0, frame.neck[0], frame.head[2]], np.float32)])
    moves = _body(
        frame, np.vstack([anchors, places[rows]]), np.pad(points.feet[rows], (len(anchors), 0)), changes
    )

    result = moves[:, len(tops), None] * head[:, None].astype(np.float32)
    result[:, rows] += moves[:, len(anchors) :] * rest[rows, None].astype(np.float32)
    for number, (arm, weights) in enumerate(zip(frame.arms, points.arms, strict=True)):
        rows = np.flatnonzero(weights)
        own = _arm(frame, arm, places[rows], points.hands[rows], moves[:, number], changes)
        result[:, rows] += own * weights[rows, None]
    return result


def _above_body(frame: Frame, places: Floats) -> Floats:
    """Return (n,): 1 on the head, and 0 below the chin and the nape, where hair lies on the body."""
    nape = frame.chin[2] + 1.7 * max(frame.head[2] - frame.chin[2], 0)
    lowest = np.interp(places[:, 1], frame.neck[0] + np.array([0, frame.neck[2]]), (frame.chin[2], nape))
    return smoothstep((places[:, 2] - lowest) / (0.2 * frame.trunk) + 1.1)


def _at(curve: Curve, levels: Floats) -> Floats:
    """Return the curve at these levels with its corners rounded, which would show as creases."""
    if not curve:
        return np.zeros(len(levels), np.float32)
    grid = np.arange(curve[0][0] - 0.2, curve[-1][0] + 0.2, 0.02)
    window = np.hanning(11) / np.hanning(11).sum()
    rounded = np.convolve(np.pad(np.interp(grid, *np.transpose(curve)), 5, mode="edge"), window, "valid")
    return np.interp(levels, grid, rounded).astype(np.float32)


def _saturated(spokes: Floats) -> Floats:
    """Shorten (n, axes) vectors from a bone, which have length 1 at the skin, to little more than 1."""
    squares = np.einsum("na,na->n", spokes, spokes)
    return spokes * (1.1 / np.sqrt(np.sqrt(0.46 + squares * squares)))[:, None]


def _body(frame: Frame, places: Floats, feet: Floats, changes: Sequence[Change]) -> Floats:
    """Return (changes, n, 3) for the trunk, the neck and the legs."""
    x, y, z = places.T
    levels, size = frame.level(z), frame.unit
    middle, width, depth = frame.oval_at(levels)
    across, behind = _saturated(np.column_stack([x / width, (y - middle) / depth])).T * size
    ahead, behind = np.minimum(behind, 0), np.maximum(behind, 0)
    shoulder = smoothstep(np.abs(x) / frame.shoulders) * smoothstep((levels - 0.35) / 0.6) * size
    shoulder = shoulder[:, None] * np.column_stack([np.sign(x), np.ones((len(x), 2))])
    spokes = np.column_stack([x, y - frame.neck[0]]) / frame.neck[1:]
    nearness = np.exp(-((np.maximum(norms(spokes) - 1.2, 0) / 1.2) ** 2)) * smoothstep((levels - 0.95) / 0.2)
    neck = _saturated(spokes) * np.minimum(frame.neck[1:], 0.14 * size) * nearness[:, None]

    result = np.zeros((len(changes), len(places), 3), np.float32)
    for move, change in zip(result, changes, strict=True):
        move[:, 0] = _at(change.side, levels) * across
        move[:, 1] = _at(change.front, levels) * ahead + _at(change.back, levels) * behind
        move[:, 2] = _at(change.sag, levels) * ahead
        move[:, :2] += change.neck * neck
        move += shoulder * change.shoulders
        if change.flat_chest:
            move[:, 1] += change.flat_chest * _bust(frame, places)
        if change.lean:
            move[:, 1:] += _bent(frame, change, levels, y - middle)
    rows = np.flatnonzero(z < max(leg.points[0, 2] for leg in frame.legs))
    result[:, rows, :2] += _legs(frame, places[rows], feet[rows], changes)
    return result


def _legs(frame: Frame, places: Floats, feet: Floats, changes: Sequence[Change]) -> Floats:
    """Return (changes, n, 2). Thick thighs stand further apart, and flatten where they meet."""
    result = np.zeros((len(changes), len(places), 2), np.float32)
    x, _, z = places.T
    for leg in frame.legs:
        heights = np.maximum.accumulate(leg.points[::-1, 2])
        ankle = max(heights[0] - frame.ground, 0.05 * frame.unit)
        along = np.interp(z, heights, (2, 1, 0))
        centres = np.column_stack([np.interp(z, heights, leg.points[::-1, axis]) for axis in (0, 1)])
        radius = np.interp(along, (0.5, 1.35), leg.radii)
        gain = np.minimum(radius, _THICKEST["leg"] * frame.unit)
        inward = leg.side * x / max(0.5 * abs(leg.points[0, 0]), 0.02 * frame.trunk)
        share, free = smoothstep(0.5 + inward / 2), smoothstep(np.abs(inward) / 1.5)
        # At the top the trunk takes over, and below the ankle the sole stays as it is.
        gain *= share * smoothstep(along / 0.5) * smoothstep((z - frame.ground) / ankle)
        swell = _saturated((places[:, :2] - centres) / radius[:, None]) * gain[:, None]
        swell[:, 0] *= free
        apart = leg.side * min(leg.radii[0], _THICKEST["leg"] * frame.unit) * smoothstep(along / 0.5)
        apart *= share * free * (1 - np.abs(feet)) + np.maximum(feet * leg.side, 0)
        for move, change in zip(result, changes, strict=True):
            move += _at(tuple(zip(_ALONG_LIMB, change.leg, strict=True)), along)[:, None] * swell
            move[:, 0] += 0.3 * change.leg[1] * apart
    return result


def _arm(
    frame: Frame, arm: LimbFrame, places: Floats, hands: Floats, shifts: Floats, changes: Sequence[Change]
) -> Floats:
    """Return (changes, n, 3), given the (changes, 3) moves of the shoulder joint.

    The arm also turns out until it would pass the hips as closely as before. Clips turn a bone from its
    rest pose, so that holds in every take.
    """
    top, elbow, wrist = arm.points
    bisector = unit(unit(elbow - top) + unit(wrist - elbow))
    lower = smoothstep(0.5 + (places - elbow) @ bisector / (2 * arm.radii[1]))
    along, spokes = np.zeros(len(places)), np.zeros(places.shape)
    for number, share in enumerate((1 - lower, lower)):
        start, step = arm.points[number], arm.points[number + 1] - arm.points[number]
        on_bone = np.clip((places - start) @ step / max(step @ step, 1e-30), 0, 1)
        along += share * (number + on_bone)
        spokes += share[:, None] * (places - start - on_bone[:, None] * step)
    radius = np.interp(along, (0.5, 1.35), arm.radii)
    gain = np.minimum(radius, _THICKEST["arm"] * frame.unit) * (1 - hands)
    swell = _saturated(spokes / radius[:, None]) * gain[:, None]
    turn = np.cross((0, -arm.side, 0), places - top)

    result = np.empty((len(changes), len(places), 3), np.float32)
    for move, shift, change in zip(result, shifts, changes, strict=True):
        hip = _at(change.side, np.array([_HIP])).item() * frame.unit + change.arm[3] * arm.radii[1]
        angle = (hip - arm.side * shift[0]) / max(length(top - (top[0], top[1], frame.hips)), arm.length)
        growth = _at(tuple(zip(_ALONG_LIMB, change.arm, strict=True)), along)
        move[:] = shift + growth[:, None] * swell + angle * turn
    return result


def _bent(frame: Frame, change: Change, levels: Floats, behind: Floats) -> Floats:
    """Return (n, 2): the y and z by which a lean moves points that are `behind` the body's middle."""
    grid, step = np.linspace(change.lean[0][0] - 0.2, change.lean[-1][0] + 0.2, 200, retstep=True)
    angles, kept = np.radians(_at(change.lean, grid)), 1 - _at(change.shrink, grid)
    line = np.cumsum([-kept * np.sin(angles), kept * np.cos(angles) - 1], axis=1) * step * frame.trunk
    angle = np.interp(levels, grid, angles)
    # What is far from the spine turns less, or it would fold where the neck straightens again.
    reach = np.interp(levels, (0.6, 1.15), (0.45, 0.17)) * frame.trunk
    lever = reach * np.tanh(behind / reach)
    y, z = (np.interp(levels, grid, axis) for axis in line)
    return np.column_stack([y + lever * (np.cos(angle) - 1), z + lever * np.sin(angle)])


def _bust(frame: Frame, places: Floats) -> Floats:
    """Return (n,): how far points stand before a rib cage that curves from the waist to the throat."""
    x, y, z = places.T
    levels, trunk = frame.level(z), frame.trunk
    middle, width, _ = frame.oval_at(levels)
    waist = (frame.ovals[3:6, 0] - frame.ovals[3:6, 2]).max()
    throat = max(frame.neck[0] - frame.neck[2], waist)
    front = waist + (throat - waist) * np.clip((levels - 0.45) / 0.7, 0, 1) ** 2.2
    ribs = middle + (front - middle) * (1 - 0.4 * np.minimum(np.abs(x) / width, 1.2) ** 2)
    soft, most = 0.008 * trunk, 0.25 * trunk
    excess = most * np.tanh(soft * np.logaddexp(0, (ribs - y) / soft) / most)
    return excess * smoothstep((levels - 0.3) / 0.2) * smoothstep((1.15 - levels) / 0.25)
