"""Sends a serpent's wave down the neck, back and tail of a hybrid, in time with its steps."""

from __future__ import annotations

from dataclasses import dataclass, replace

import numpy as np

from ...body.rig.bone_geometry import step_lengths
from ...math3d.arrays import smoothstep
from ...math3d.rotations import about_mean, about_z, between, from_vectors, heading
from ...motion.clip import Clip, local_rotations
from ..skeleton.crossover import Cross
from .actions import ParentAction
from .relaxed import phases_of

_HEIGHTS = np.radians((26.0, 42.0))
_COUNTS = (1.1, 1.7)
"""The limits within which a parent's wave is taken over. Outside them it no longer reads as a wave."""
_ON_THE_BODY = {"spine": 0.2, "neck": 0.45}
"""The wave's height on the body, as a share of that on the tail. The legs and the head stay steady."""
_SECONDS = 0.9
"""About how long one wave takes to pass."""
_REARING = np.radians(75)
_DROOP = 0.55
"""The share of its height by which the tail sinks towards the ground."""


@dataclass(frozen=True)
class Wave:
    height: float = float(_HEIGHTS.mean())
    """The radians by which the body turns to either side."""
    count: float = float(np.mean(_COUNTS))
    """The number of waves on the tail at one time."""


def wave_of(action: ParentAction | None) -> Wave:
    """The wave that runs along a serpent's tail in an action, or a usual one if it has none."""
    if action is None or not action.clip.loops or len(tail := list(action.clip.anatomy.tail)) < 3:
        return Wave()
    spectrum = np.fft.rfft(about_mean(action.clip.world_rotations[:-1, tail])[..., 2], axis=0)[1:]
    main = spectrum[np.abs(spectrum).sum(axis=1).argmax()] * 2 / (len(action.clip) - 1)
    if np.abs(main).mean() < np.radians(5):
        return Wave()
    count = abs(np.angle(main[1:] * main[:-1].conj()).mean()) * len(tail) / (2 * np.pi)
    return Wave(float(np.clip(np.abs(main).mean(), *_HEIGHTS)), float(np.clip(count, *_COUNTS)))


def undulating(clip: Clip, cross: Cross, wave: Wave, strength: float) -> Clip:
    """Add the wave, at a `strength` from 0 to 1, to a hybrid that has a serpent's tail. A loop stays one."""
    skeleton, anatomy = clip.skeleton, clip.anatomy
    rides = any(plan.is_rider for plan in cross.plans.values())
    body = [] if anatomy.upright else [*anatomy.spine, *(() if rides else anatomy.neck)]
    tail = list(anatomy.tail)
    steps = step_lengths(np.vstack([skeleton.heads[tail], skeleton.tails[tail[-1]]]))
    along = (np.cumsum(steps) - steps / 2) / steps.sum()
    places = dict(zip(tail, along, strict=True))
    places |= {j: (skeleton.heads[j, 1] - skeleton.heads[tail[0], 1]) / steps.sum() for j in body}
    heights = dict(zip(tail, 0.35 + 0.65 * smoothstep(np.minimum(2.5 * along, 1)), strict=True))
    heights |= {j: _ON_THE_BODY["neck" if j in anatomy.neck else "spine"] for j in body}
    sink = np.pi / 2 * _DROOP * skeleton.heads[tail[0], 2] / steps.sum() * bool(anatomy.limbs_of("leg"))
    droops = dict(zip(tail, min(sink, 0.7) * np.sin(np.pi * along**0.7), strict=True))
    if rides and not anatomy.limbs_of("leg"):  # The serpent rears, and carries the torso off the ground.
        rises = _REARING * smoothstep(np.linspace(0, 1, len(anatomy.spine) + 1)[1:]) ** 2
        droops |= dict(zip(anatomy.spine, rises, strict=True))
    phases = phases_of(clip, max(round(clip.duration / _SECONDS), 1))
    yaws, pitches = np.zeros((len(clip), len(skeleton))), np.zeros((len(skeleton), 3))
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if joint in places:
            swing = np.sin(phases - 2 * np.pi * wave.count * places[joint])
            yaws[:, joint] = strength * wave.height * heights[joint] * swing
            pitches[joint, 0] = -droops.get(joint, 0.0)
        elif parent >= 0 and cross.placed[cross.bones[joint].segment].piece.kind not in (
            "leg",
            "neck",
            "head",
        ):
            yaws[:, joint], pitches[joint] = yaws[:, parent], pitches[parent]
    world = clip.world_rotations.copy()
    if clip.loops:  # The tail is too long to pitch with the hips: its far end trails level behind them.
        level = about_z(heading(world[:, tail[0]].mean(axis=0) @ anatomy.forward) - heading(anatomy.forward))
        world[:, tail] = between(world[:, tail[:1]], level, smoothstep(np.minimum(3 * along, 1)))
    world = about_z(yaws) @ from_vectors(pitches) @ world
    return replace(clip, rotations=local_rotations(world, skeleton))
