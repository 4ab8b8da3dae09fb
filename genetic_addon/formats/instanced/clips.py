"""The clips as a bone texture: loops on the spot, which keep the planted feet of any body still.

A foot's place is linear in the offsets of the leg's joints. So is the move of the whole body that holds the
foot where the clip plants it, and a few numbers for each character, its stance, give that move.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...math3d.arrays import Bools, Floats, smoothstep
from ...math3d.rotations import between, quaternion_curves
from ...motion.clip import Clip, offsets, travelling, with_translations
from ...motion.contacts import planted_frames
from ...motion.cycles import as_loop, goes_somewhere
from ...motion.feet import find_feet
from .binary import Y_UP

STANCES = 4
_RETURN = 0.25
"""The seconds in which a clip that is no loop goes back to its first pose."""
_SETTLING = 0.03
"""The seconds in which the body settles to the height of a newly planted foot, as an ordinary one does."""
_LEVEL = np.array([1.0, 1.0, 0.0])


@dataclass(frozen=True, eq=False)
class BakedClip:
    """A loop in the format's axes, in metres. Its last frame repeats the first."""

    name: str
    seconds: float
    rotations: Floats
    """(frames, joints, 4): quaternions as x, y, z, w."""
    moves: Floats
    """(frames, 1 + STANCES, 3): the whole body's move for each unit of a character's scale and stance."""
    travel: Floats
    """(1 + STANCES, 3): how far one lap takes it, for the same units."""
    is_gait: bool


def bake_clips(
    clips: Sequence[Clip], heads: Floats, scales: Floats, unit: float
) -> tuple[list[BakedClip], Floats]:
    """Return the clips of a reference body, and the (characters, STANCES) stances that go with them.

    `heads` (characters, joints, 3) are the characters' joints, and `scales` their legs' lengths over its.
    """
    loops = [travelling(_looping(clip)) for clip in clips]
    skeleton = loops[0].skeleton
    ends = [point.joint for foot in find_feet(skeleton, loops[0].anatomy) for point in foot.parts.values()]
    legs = np.flatnonzero(skeleton.lineage[ends].any(axis=0))[1:]
    own = heads[:, legs] - heads[:, skeleton.parents[legs]]
    differences = (own - scales[:, None, None] * offsets(skeleton)[legs]).reshape(len(heads), -1)
    effects = [_corrections(clip, legs.tolist()) for clip in loops]

    # The stances are the principal components of the moves that this crowd needs.
    stances = np.zeros((len(heads), STANCES))
    directions: Floats = np.zeros((STANCES, differences.shape[1]))
    if len(legs):
        metric = sum(np.einsum("fka,fla->kl", effect, effect) / len(effect) for effect in effects)
        values, axes = np.linalg.eigh(metric)
        weighted = differences @ (axes * np.sqrt(np.abs(values)))
        found = weighted @ np.linalg.eigh(weighted.T @ weighted)[1][:, ::-1][:, :STANCES]
        stances[:, : found.shape[1]] = found / np.maximum(np.abs(found).max(axis=0), 1e-6 / unit)
        directions = np.linalg.lstsq(stances, differences, rcond=1e-4)[0]
    return [
        _baked(clip, directions @ effect, unit) for clip, effect in zip(loops, effects, strict=True)
    ], stances


def _looping(clip: Clip) -> Clip:
    if clip.loops or goes_somewhere(clip):
        return as_loop(clip)
    shares = smoothstep(np.linspace(0, 1, max(round(_RETURN * clip.rate), 1) + 1)[1:, None])
    last, first = (clip.rotations[[frame] * len(shares)] for frame in (-1, 0))
    moves = clip.translations[-1] + shares[..., None] * (clip.translations[0] - clip.translations[-1])
    rotations = np.concatenate([clip.rotations, between(last, first, shares)])
    return replace(
        clip, rotations=rotations, translations=np.concatenate([clip.translations, moves]), loops=True
    )


def _planted(clip: Clip) -> Bools:
    """Return (frames, points): whether each heel and toe is down."""
    down, feet = planted_frames(clip), find_feet(clip.skeleton, clip.anatomy)
    return (
        np.array([down[foot.name, part] for foot in feet for part in foot.parts], bool)
        .reshape(-1, len(clip))
        .T
    )


def _holding(tracks: Floats, down: Bools) -> Floats:
    """Return the (frames, ..., 3) level move that stills the planted of (frames, points, ..., 3) tracks."""
    both = down[1:] & down[:-1]
    shares = both / np.maximum(both.sum(axis=1, keepdims=True), 1)
    steps = np.einsum("fp,fp...->f...", shares, np.diff(tracks, axis=0)) * _LEVEL
    return np.concatenate([0 * steps[:1], -np.cumsum(steps, axis=0)])


def _corrections(clip: Clip, legs: Sequence[int]) -> Floats:
    """Return (frames, 3 * legs, 3): the body's move for each unit that is added to a leg joint's offset."""
    skeleton, down = clip.skeleton, _planted(clip)
    ends = [point.joint for foot in find_feet(skeleton, clip.anatomy) for point in foot.parts.values()]
    carried = skeleton.lineage[np.ix_(ends, legs)]
    turns = clip.world_rotations[:, skeleton.parents[legs]].swapaxes(2, 3)
    shape = len(clip), len(ends), 3 * len(legs), 3
    result = _holding(np.einsum("pj,fjka->fpjka", carried, turns).reshape(shape), down)
    if not goes_somewhere(clip):
        result -= np.linspace(0, 1, len(clip))[:, None, None] * result[-1]
    sunk = np.einsum("pj,fjk->fpjk", carried, np.eye(3)[2] - turns[..., 2]).reshape(shape[:3])
    lifts = np.einsum("fp,fpk->fk", down / np.maximum(down.sum(axis=1, keepdims=True), 1), sunk)
    kept, lift = np.exp(-1 / (_SETTLING * clip.rate)), lifts[0]
    for frame in [*range(1, len(clip))] * 2:  # The second lap begins as the first ends.
        lift = result[frame, :, 2] = lifts[frame] + kept * (lift - lifts[frame])
    result[0, :, 2] = lift
    return result


def _baked(clip: Clip, corrections: Floats, unit: float) -> BakedClip:
    """Bake a travelling loop, given the (frames, STANCES, 3) moves that its stances add."""
    rigid = with_translations(clip, 0 * clip.translations)
    path = clip.positions[:, clip.base] - rigid.positions[:, clip.base]
    points = [point for foot in find_feet(clip.skeleton, clip.anatomy) for point in foot.parts.values()]
    if points and goes_somewhere(clip):
        path += _holding(np.stack([point.track(rigid) + path for point in points], axis=1), _planted(clip))
    moves = np.concatenate([path[:, None], corrections], axis=1)
    travel = (moves[-1] - moves[0]) * _LEVEL
    moves -= np.linspace(0, 1, len(clip))[:, None, None] * travel
    moves[:, 1:] -= moves[:-1, 1:].mean(axis=0) * _LEVEL
    rotations = quaternion_curves(Y_UP @ clip.rotations @ Y_UP.T)[..., [1, 2, 3, 0]]
    return BakedClip(
        clip.name,
        clip.duration,
        rotations,
        moves @ Y_UP.T * unit,
        travel @ Y_UP.T * unit,
        goes_somewhere(clip),
    )


def bone_texture(clips: Sequence[BakedClip]) -> Floats:
    """Return (texels, 4): for each clip where it starts and its frames, and then all their frames."""
    frames = [np.concatenate([np.pad(c.moves, ((0, 0), (0, 0), (0, 1))), c.rotations], axis=1) for c in clips]
    starts = len(clips) + np.cumsum([0, *(own[..., 0].size for own in frames)])
    table = [(start, len(own), 0, 0) for start, own in zip(starts, frames, strict=False)]
    return np.concatenate([table, *(own.reshape(-1, 4) for own in frames)])
