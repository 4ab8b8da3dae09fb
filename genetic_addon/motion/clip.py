"""A clip: one skeleton's pose at evenly spaced times."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal

import numpy as np

from ..body.anatomy.model import Anatomy
from ..body.rig.skeleton import Skeleton
from ..math3d.arrays import Floats
from ..math3d.rotations import IDENTITY, between, inverse, rotate

FootPart = Literal["heel", "toe"]


@dataclass(frozen=True)
class Contact:
    """A stretch of frames, counted from 0, in which part of a foot is planted."""

    foot: str
    """The name of the leg's last bone before the toes."""
    part: FootPart
    first: int
    last: int


@dataclass(frozen=True, eq=False)
class Clip:
    """Rotations are changes from the rest pose, in the world's axes, so bone rolls play no part.

    The motion's ground is at height 0, wherever the rest pose stands.
    """

    name: str
    skeleton: Skeleton
    anatomy: Anatomy
    rate: float
    """Frames a second."""
    rotations: Floats
    """(frames, joints, 3, 3): each joint's rotation relative to its parent."""
    translations: Floats
    """(frames, joints, 3): each joint's move from its place on its parent, in the parent's rotated axes."""
    loops: bool = False
    """Whether the last frame repeats the first, further along the ground."""
    contacts: tuple[Contact, ...] = ()
    treadmill: Floats = field(default_factory=lambda: np.zeros(3))
    """(3,), units a second: the travel that a clip played in place leaves out."""
    lost_steps: bool = False
    """Whether its legs are still, although they moved in the clip that it was retargeted from."""
    claps: bool = False
    """Whether the palms are to touch, on any body, each time that they are nearest."""

    def __len__(self) -> int:
        return len(self.rotations)

    @property
    def duration(self) -> float:
        return (len(self) - 1) / self.rate

    @property
    def times(self) -> Floats:
        return np.arange(len(self)) / self.rate

    @cached_property
    def _memo(self) -> dict[str, Floats]:
        """What `with_translations` hands on. It is not a field, so `replace` and digests leave it out."""
        return {}

    @property
    def world_rotations(self) -> Floats:
        """(frames, joints, 3, 3): each joint's rotation from rest, in the world."""
        if "world" not in self._memo:
            result = self.rotations.transpose(1, 2, 3, 0).copy()  # Products are quickest with frames last.
            for joint, parent in enumerate(self.skeleton.parents.tolist()):
                if parent >= 0:
                    result[joint] = np.einsum("abf,bcf->acf", result[parent], result[joint])
            self._memo["world"] = result.transpose(0, 3, 1, 2).copy().swapaxes(0, 1)
        return self._memo["world"]

    @cached_property
    def positions(self) -> Floats:
        """(frames, joints, 3): each joint's head, in the world."""
        skeleton, frames = self.skeleton, len(self)
        parents = self.world_rotations.swapaxes(0, 1)[skeleton.parents]
        parents[skeleton.parents < 0] = IDENTITY
        # Few joints move on their parents. Each of the others takes one product for all frames.
        steps = (parents.reshape(len(skeleton), -1, 3) @ offsets(skeleton)[..., None]).reshape(-1, frames, 3)
        moving = np.abs(self.translations).max(axis=0).max(axis=1) != 0
        steps[moving] += rotate(parents[moving], self.translations[:, moving].swapaxes(0, 1))
        heads = skeleton.lineage @ steps.reshape(len(skeleton), -1)
        return np.ascontiguousarray(heads.reshape(steps.shape).swapaxes(0, 1))

    @property
    def base(self) -> int:
        """The joint that carries the body."""
        return self.anatomy.base or 0

    @property
    def velocity(self) -> Floats:
        """(3,), units a second: the body's mean travel over the ground, whether or not it plays in place."""
        travel = self.positions[-1, self.base] - self.positions[0, self.base]
        return travel * (1, 1, 0) / self.duration + self.treadmill


def offsets(skeleton: Skeleton) -> Floats:
    """(joints, 3): each head's place relative to its parent's, at rest."""
    return skeleton.heads - np.where(skeleton.parents[:, None] >= 0, skeleton.heads[skeleton.parents], 0)


def _of_parents(world: Floats, skeleton: Skeleton) -> Floats:
    result = world[:, skeleton.parents]
    result[:, skeleton.parents < 0] = IDENTITY
    return result


def local_rotations(world: Floats, skeleton: Skeleton) -> Floats:
    return inverse(_of_parents(world, skeleton)) @ world


def from_world(
    name: str, skeleton: Skeleton, anatomy: Anatomy, rate: float, world: Floats, positions: Floats
) -> Clip:
    """The clip that has these world rotations (frames, joints, 3, 3) and positions (frames, joints, 3)."""
    steps = positions - np.where(skeleton.parents[:, None] >= 0, positions[:, skeleton.parents], 0)
    translations = rotate(inverse(_of_parents(world, skeleton)), steps) - offsets(skeleton)
    return Clip(name, skeleton, anatomy, rate, local_rotations(world, skeleton), translations)


def with_translations(clip: Clip, translations: Floats, **changes: Any) -> Clip:
    """Like `replace`, but reuses the world rotations, which are slow to compute. They must not change."""
    result = replace(clip, translations=translations, **changes)
    result._memo["world"] = clip.world_rotations
    return result


def moved(clip: Clip, path: Floats, **changes: Any) -> Clip:
    """The clip with the whole body moved by a (3,) offset or along a (frames, 3) path."""
    translations = clip.translations.copy()
    translations[:, clip.skeleton.parents < 0] += path[..., None, :]
    return with_translations(clip, translations, **changes)


def travelling(clip: Clip) -> Clip:
    """The clip moving over the ground, so that planted feet stand still."""
    if not clip.treadmill.any():
        return clip
    return moved(clip, clip.times[:, None] * clip.treadmill, treadmill=np.zeros(3))


def in_place(clip: Clip) -> Clip:
    """The clip with its mean travel taken out, and remembered as its `treadmill`."""
    velocity = clip.velocity
    return moved(clip, clip.times[:, None] * (clip.treadmill - velocity), treadmill=velocity)


def within_lap(clip: Clip, frames: Floats) -> tuple[Floats, Floats]:
    """For fractional frames, the whole laps that a loop has run by then, and the frames left over."""
    last = len(clip) - 1
    laps = np.floor(frames / last) if clip.loops else np.zeros(len(frames))
    return laps, np.clip(frames - laps * last, 0, last)


def sampled(clip: Clip, frames: Floats) -> Clip:
    """The poses at fractional frames, without contacts. A loop travels on past both its ends."""
    laps, within = within_lap(clip, frames)
    before = np.minimum(within.astype(int), len(clip) - 2)
    share = (within - before)[:, None]
    rotations = between(clip.rotations[before], clip.rotations[before + 1], share)
    start, stop = clip.translations[before], clip.translations[before + 1]
    translations = start + share[..., None] * (stop - start)
    translations += laps[:, None, None] * (clip.translations[-1] - clip.translations[0])
    return replace(clip, rotations=rotations, translations=translations, contacts=(), loops=False)


def at_rate(clip: Clip, rate: float) -> Clip:
    """The clip with this many frames a second. Its duration is kept, to the nearest frame."""
    if rate == clip.rate:
        return clip
    frames = np.linspace(0, len(clip) - 1, max(round(clip.duration * rate), 1) + 1)
    step = frames[1]
    contacts = (
        replace(c, first=int(np.ceil(c.first / step - 0.25)), last=int(c.last / step + 0.25))
        for c in clip.contacts
    )
    return replace(
        sampled(clip, frames) if step < 1.7 else _averaged(clip, frames, step),
        rate=rate,
        loops=clip.loops,
        contacts=tuple(contact for contact in contacts if contact.first <= contact.last),
        treadmill=clip.treadmill * rate * step / clip.rate,
    )


def _averaged(clip: Clip, frames: Floats, width: float) -> Clip:
    """Each pose as the mean over about `width` frames, or jitter would alias into slower shaking."""
    reach = np.minimum(width / 2, np.inf if clip.loops else np.minimum(frames, len(clip) - 1 - frames))
    poses = [sampled(clip, frames + share * reach) for share in (-1, -1 / 3, 1 / 3, 1)]
    halves = [between(poses[n].rotations, poses[n + 1].rotations, 0.5) for n in (0, 2)]
    translations = np.mean([pose.translations for pose in poses], axis=0)
    return replace(poses[0], rotations=between(halves[0], halves[1], 0.5), translations=translations)


def subdivided(clip: Clip) -> Clip:
    """The clip with a key between each two, on the smooth curve through the four about it."""
    starts = np.arange(len(clip) - 1.0)
    before, first, second, after = (sampled(clip, starts + step) for step in (-1, 0, 1, 2))
    beyond = np.full((len(starts), 1), 1.125)
    if not clip.loops:
        beyond[[0, -1]] = 1
    rotations, translations = (keys.repeat(2, axis=0)[:-1] for keys in (clip.rotations, clip.translations))
    pairs = (before, after), (first, second)
    outer, inner = (between(a.rotations, b.rotations, 0.5) for a, b in pairs)
    rotations[1::2] = between(outer, inner, beyond)
    outer, inner = ((a.translations + b.translations) / 2 for a, b in pairs)
    translations[1::2] = outer + beyond[..., None] * (inner - outer)
    doubled = tuple(replace(c, first=2 * c.first, last=2 * c.last) for c in clip.contacts)
    return replace(clip, rate=2 * clip.rate, rotations=rotations, translations=translations, contacts=doubled)


def with_rest(clip: Clip, rest: Floats) -> Clip:
    """The same motion, on a skeleton whose rest pose has these (joints, 3, 3) world rotations."""
    old = clip.skeleton
    local = local_rotations(rest[None], old)
    heads = replace(clip, rotations=local, translations=np.zeros((1, len(old), 3))).positions[0]
    tails = heads + rotate(rest, old.tails - old.heads)
    skeleton = replace(old, heads=heads, tails=tails, rotations=rest @ old.rotations)
    world = clip.world_rotations @ inverse(rest)
    return from_world(clip.name, skeleton, clip.anatomy, clip.rate, world, clip.positions)
