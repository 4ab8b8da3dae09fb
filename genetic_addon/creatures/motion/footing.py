"""Grounds a hybrid's motion: plants its feet, and lifts its wings and tail clear of the floor."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import from_vectors, inverse, rotate
from ...math3d.vectors import UP, norms, unit
from ...motion.adaptation import slip_between_keys
from ...motion.blending import steady_contacts
from ...motion.clip import Clip, sampled, subdivided, travelling
from ...motion.contacts import contacts_from, planted_frames, runs
from ...motion.feet import Point, find_feet, leg_length, measured_soles
from ...motion.solver.constraints import TOLERANCE, Unmet, solve
from ..skeleton.crossover import Cross, Segment

_CLEARANCE = 0.12
"""How high wings, fins and a tail stay above the ground, in leg lengths."""
_GOOD_ENOUGH = 0.008
"""The drift, in leg lengths, below which one key a frame will do."""
_HIGHEST = np.radians(65)


def planted(clip: Clip, cross: Cross) -> tuple[Clip, tuple[Unmet, ...]]:
    """Solve a clip so that its feet stay planted. One with no contacts swims or flies, and is unchanged."""
    if not clip.contacts:
        return clip, ()
    for segment in cross.segments:
        if segment.kind in ("wing", "fin", "tail") and clip.loops:
            clip = _clear_of_the_ground(clip, cross, segment)
    clip = replace(
        clip, contacts=contacts_from(steady_contacts(travelling(clip), planted_frames(clip), 0.12))
    )
    soles = _soles(cross)
    # A gallop needs two keys a frame, which can often be told before a solve is spent on it.
    if slip_between_keys(clip) < TOLERANCE:
        solution = solve(clip, soles=soles)
        if drift(solution.clip) < _GOOD_ENOUGH:
            return solution.clip, solution.unmet
    solution = solve(subdivided(clip), soles=soles)
    return solution.clip, solution.unmet


def drift(clip: Clip) -> float:
    """The furthest that a foot moves during one contact, between keys too, in leg lengths."""
    down = planted_frames(clip)
    moving = sampled(travelling(clip), np.arange(2 * len(clip) - 1) / 2)
    worst = 0.0
    for foot in find_feet(clip.skeleton, clip.anatomy):
        for part, point in foot.parts.items():
            track = point.track(moving)
            for first, last in runs(down[foot.name, part]):
                worst = max(worst, float(norms(np.ptp(track[2 * first : 2 * last + 1], axis=0))))
    return worst / leg_length(clip.skeleton, clip.anatomy)


def _skin(cross: Cross, segment: Segment) -> tuple[Floats, Ints]:
    """A segment's vertices on the hybrid at rest, and the joint that moves each most."""
    surface, item = cross.plans[segment.skin].surface, cross.placed[segment.name]
    joints = np.full(len(cross.plans[segment.skin].template.skeleton), -1)
    joints[list(segment.sources[segment.skin])] = segment.joints
    owners = joints[surface.joints[:, 0]]
    return item.carried(surface.positions[owners >= 0]), owners[owners >= 0]


def _soles(cross: Cross) -> tuple[Point, ...]:
    skins = [_skin(cross, segment) for segment in cross.segments if segment.kind == "leg"]
    vertices, owners = (np.concatenate(column) for column in zip(*skins, strict=True))
    return measured_soles(cross.skeleton, cross.anatomy, vertices, owners)


def _clear_of_the_ground(clip: Clip, cross: Cross, segment: Segment) -> Clip:
    """Narrow and raise a segment's beat, keeping its rhythm, until it no longer meets the ground."""
    vertices, owners = _skin(cross, segment)
    if not len(vertices):
        return clip
    every = len(owners) // 300 + 1
    vertices, owners = vertices[::every], owners[::every]
    # A tail's plumes may each hang from the hips.
    tops = [joint for joint in segment.joints if clip.skeleton.parents[joint] not in segment.joints]
    top = min(tops)
    floor = min(_CLEARANCE * leg_length(clip.skeleton, clip.anatomy), float(vertices[:, 2].min()))
    for _ in range(4):
        offsets = rotate(clip.world_rotations[:, owners], vertices - clip.skeleton.heads[owners])
        points = clip.positions[:, owners] + offsets
        reach = points - clip.positions[:, [top]]
        far = reach[:, norms(reach[0]).argmax()]
        outwards = unit(far.mean(axis=0) * (1, 1, 0))
        radii = np.maximum(np.hypot(reach @ outwards, reach[..., 2]), 1e-9)
        needed = np.arcsin(np.clip((floor - clip.positions[:, [top], 2]) / radii, -1, 1))
        lack = np.where(points[..., 2] < floor, needed - np.arcsin(reach[..., 2] / radii), 0).max(axis=1)
        if lack.max() < 0.01:
            break
        angles = np.arctan2(far[:, 2], far @ outwards)
        low = (angles.max() - angles) / max(np.ptp(angles), 1e-9)
        spare = float(np.clip(_HIGHEST - angles.max(), 0, lack.max())) if np.ptp(angles) > 0.5 else lack.max()
        lift = from_vectors((spare + (lack.max() - spare) * low)[:, None] * np.cross(outwards, UP))
        above, rotations = clip.world_rotations[:, clip.skeleton.parents[tops]], clip.rotations.copy()
        rotations[:, tops] = inverse(above) @ lift[:, None] @ clip.world_rotations[:, tops]
        clip = replace(clip, rotations=rotations)
    return clip
