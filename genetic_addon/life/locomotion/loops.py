"""One character's clips as tables to look poses up in, with each foot's stance and swing told apart."""

from __future__ import annotations

from dataclasses import dataclass, field, replace

import numpy as np

from ...math3d.arrays import Bools, Floats, smoothstep
from ...math3d.rotations import about_z, from_quaternions, heading, quaternion_curves, rotate
from ...math3d.vectors import UP, norms
from ...motion.clip import Clip, in_place, moved
from ...motion.contacts import planted_frames, runs
from ...motion.cycles import at_distance
from ...motion.feet import Foot, Point, find_feet, leg_length

FORWARD = np.array([0.0, -1.0, 0.0])
LEVEL = np.array([1.0, 1.0, 0.0])
_PLANTED_SHARE = 0.4
"""The share of a stride for which a foot is planted, if no contact was found for it."""
_THIGH = 0.11
"""The distance from the hip joint down to the seat, in leg lengths."""
_GRAZING, _LONGEST_SKID = 0.015, 0.16
"""A ball that is no higher than this, in leg lengths, skids; for at most this share of a stride."""


@dataclass(frozen=True, eq=False)
class Tread:
    """What a foot does from the middle of one stance to the middle of the next, about its footprints."""

    middle: float
    """The loop's phase at the middle of the stance."""
    home: Floats
    """(3,): x and y of the footprint beside the body at that moment, and how far it is turned out."""
    poses: Floats
    """(samples, 7): where the ball is and how the foot is turned, in the axes of the moving footprint."""
    swing: Floats
    """(samples,): 0 until the foot leaves the ground, and 1 once it has landed."""


@dataclass(frozen=True, eq=False)
class Loop:
    """A clip on the spot. Its tables run from phase 0 to phase 1."""

    poses: Floats
    """(samples, joints, 7): each joint's translation, and its rotation as a quaternion."""
    feet: Floats
    """(samples, feet, 7): the same for each ball, in the world."""
    seconds: float
    stride: float = 0.0
    """The distance that one lap covers."""
    treads: tuple[Tread, ...] = ()
    hips: Floats = field(default_factory=lambda: np.zeros(3))
    """(3,): the mean place of the hip joints."""


def at_phase(table: Floats, phases: Floats) -> Floats:
    """Look rows up in a table by phase, interpolating between its samples and wrapping round."""
    places = phases % 1 * (len(table) - 1)
    before = np.minimum(places.astype(int), len(table) - 2)
    rows = table[before]
    return rows + (places - before).reshape(-1, *[1] * (table.ndim - 1)) * (table[before + 1] - rows)


def mixed(start: Floats, stop: Floats, share: Floats) -> Floats:
    """Blend (..., 7) poses by (...,) shares, turning the short way round."""
    apart = np.einsum("...i,...i->...", start[..., 3:], stop[..., 3:]) < 0
    result = start + share[..., None] * (stop - start)
    result[..., 3:] -= (2 * share * apart)[..., None] * stop[..., 3:]
    return result


def rotations_of(poses: Floats) -> Floats:
    """Return the (..., 3, 3) rotations of (..., 7) poses."""
    return from_quaternions(poses[..., 3:])


def ball_of(foot: Foot) -> Point:
    """Return the point over which the foot rolls."""
    return foot.parts.get("toe", foot.parts["heel"])


def act_loop(clip: Clip) -> Loop:
    clip = in_place(clip)
    feet = find_feet(clip.skeleton, clip.anatomy)
    places = np.zeros((len(clip), len(feet), 3))
    for number, foot in enumerate(feet):
        places[:, number] = ball_of(foot).track(clip)
    world = clip.world_rotations[:, [foot.leg.chain[-1] for foot in feet]]
    hips = clip.positions[:, [foot.leg.joints[0] for foot in feet] or [clip.base]].mean(axis=(0, 1))
    return Loop(_poses(clip.translations, clip.rotations), _poses(places, world), clip.duration, hips=hips)


def perch(leg: float) -> Floats:
    """Return how far forward on a seat one sits, so that short legs bend at its edge. Both are in metres."""
    return max(0.34 - 0.42 * leg, 0) * FORWARD


def on_seat(loop: Loop, seat: Floats, roots: Bools, leg: float) -> Loop:
    """Move a seated loop onto the (3,) top of a seat. The feet stay on the floor if the legs reach it."""
    way = seat + _THIGH * leg * UP - loop.hips
    poses, feet = loop.poses.copy(), loop.feet.copy()
    poses[:, roots, :3] += way
    feet[..., :3] += way * LEVEL + max(way[2] - _THIGH * leg, 0) * UP
    return replace(loop, poses=poses, feet=feet, hips=loop.hips + way)


def seated_loop(clip: Clip, model: Clip) -> Loop:
    """Make a loop that sits on the `model`'s seat, whatever the length of its own legs. Short ones dangle."""
    leg = leg_length(clip.skeleton, clip.anatomy)
    way = model.positions[:, model.base].mean(axis=0) - clip.positions[:, clip.base].mean(axis=0)
    way[2] -= _THIGH * (leg_length(model.skeleton, model.anatomy) - leg)
    loop = act_loop(moved(clip, way))
    loop.feet[..., 2] -= min(way[2], _THIGH * leg)
    return loop


def idle_loop(clip: Clip) -> Loop:
    """Make a standing loop, in which each foot stays where the clip first has it."""
    loop = act_loop(_centred(in_place(clip)))
    treads = (_tread(0.0, feet[[0, 0]], np.zeros(2)) for feet in loop.feet.swapaxes(0, 1))
    return replace(loop, treads=tuple(treads))


def gait_loop(clip: Clip) -> Loop:
    """Make a loop of one stride. Phase 0 is the first foot's mid-stance, so that all gaits keep step."""
    stride, frames = float(norms(clip.velocity)) * clip.duration, len(clip) - 1
    stances = [_stance(clip, foot) for foot in find_feet(clip.skeleton, clip.anatomy)]
    start, phases = stances[0][0] if stances else 0.0, np.linspace(0, 1, 2 * frames + 1)
    cycle = _centred(_turned(at_distance(clip, (start + phases) * stride), clip.velocity))
    loop = replace(act_loop(cycle), seconds=clip.duration, stride=stride)
    treads = []
    for number, (middle, share) in enumerate(stances):
        own = (middle - start) % 1
        feet = at_phase(loop.feet[:, number], own + phases)
        feet[:, :3] += phases[:, None] * stride * FORWARD
        leaves, lands = _stop_skidding(feet, phases, share, leg_length(clip.skeleton, clip.anatomy))
        swing = np.clip((phases - leaves) / (lands - leaves), 0, 1)
        feet[:, :3] -= smoothstep(swing)[:, None] * stride * FORWARD
        treads.append(_tread(own, feet, swing))
    return replace(loop, treads=tuple(treads))


def _stop_skidding(feet: Floats, phases: Floats, share: float, leg: float) -> tuple[float, float]:
    """Hold a ball still while it grazes the ground. Return the phases at which it leaves and lands."""
    aloft = (phases > share / 2) & (phases < 1 - share / 2)
    reach = min(_LONGEST_SKID, (1 - share) / 4)
    clear = (feet[:, 2] > feet[0, 2] + _GRAZING * leg) | (np.abs(phases - 0.5) < (1 - share) / 2 - reach)
    free = np.flatnonzero(aloft & clear)
    if not len(free):
        return share / 2, 1 - share / 2
    (off, on), leaves, lands = np.flatnonzero(aloft)[[0, -1]] + (-1, 1), free[0] - 1, free[-1] + 1
    skid = np.zeros((len(feet), 2))
    skid[off : leaves + 1] = feet[off : leaves + 1, :2] - feet[off, :2]
    skid[lands:on] = feet[lands:on, :2] - feet[on, :2]
    skid[leaves : lands + 1] = np.linspace(skid[leaves], skid[lands], lands - leaves + 1)
    feet[:, :2] -= skid
    return phases[leaves], phases[lands]


def _poses(places: Floats, rotations: Floats) -> Floats:
    return np.concatenate([places, quaternion_curves(rotations)], axis=-1)


def _tread(middle: float, feet: Floats, swing: Floats) -> Tread:
    world = rotations_of(feet)
    splay = float(heading(world[0, :, 0]))
    back = about_z(-splay)
    poses = _poses(rotate(back, feet[:, :3] - feet[0, :3] * LEVEL), back @ world)
    return Tread(middle, np.array([*feet[0, :2], splay]), poses, swing)


def _stance(clip: Clip, foot: Foot) -> tuple[float, float]:
    """Return the phase in the middle of the foot's longest contact, and that contact's share of the loop."""
    planted, frames = planted_frames(clip), len(clip) - 1
    down = np.any([planted[foot.name, part] for part in foot.parts], axis=0)[:-1]
    if down.all() or not down.any():
        return float(ball_of(foot).track(clip)[:, 2].argmin()) / frames, _PLANTED_SHARE
    first, last = max(runs(np.tile(down, 2)), key=lambda run: run[1] - run[0])
    return (first + last) / 2 / frames, min((last - first) / frames, 0.8)


def _turned(clip: Clip, way: Floats) -> Clip:
    """Turn the clip so that the direction `way` points straight ahead."""
    turn = about_z(heading(FORWARD) - heading(way))
    rotations, translations = clip.rotations.copy(), clip.translations.copy()
    rotations[:, 0], translations[:, 0] = turn @ rotations[:, 0], rotate(turn, translations[:, 0])
    return replace(clip, rotations=rotations, translations=translations)


def _centred(clip: Clip) -> Clip:
    return moved(clip, (clip.skeleton.heads[clip.base] - clip.positions[:, clip.base].mean(axis=0)) * LEVEL)
