"""Gives a parent a rig that suits crossing, and carries its actions over to that rig."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...body.anatomy.limbs import Limb
from ...body.anatomy.model import Anatomy
from ...body.rig.bone_geometry import reordered
from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import frame_of, inverse, rotate
from ...math3d.vectors import UP, unit
from ...motion.clip import Clip, from_world


@dataclass(frozen=True, eq=False)
class Rerig:
    """A creature with a new rig. Every new joint moves rigidly with one joint of the old rig."""

    template: Template
    sources: Ints
    """(joints,): that old joint."""
    turns: Floats
    """(joints, 3, 3): how the rest pose was turned there."""
    offsets: Floats
    """(joints, 3): from the old joint's head to the new one's, in the new rest pose."""

    def carried(self, clip: Clip) -> Clip:
        """The same motion of the skin, as a clip on the new rig."""
        world = clip.world_rotations[:, self.sources] @ inverse(self.turns)
        positions = clip.positions[:, self.sources] + rotate(world, self.offsets)
        skeleton, anatomy = self.template.skeleton, self.template.anatomy
        return from_world(clip.name, skeleton, anatomy, clip.rate, world, positions)


def rerigged(template: Template, sources: Ints, turns: Floats, offsets: Floats) -> Rerig:
    """Sort the joints of a template whose bones were added or hung anew, so that parents come first."""
    old = template.skeleton
    skeleton = reordered(old, dict(enumerate(old.parents.tolist())))
    order = np.array([old.index[name] for name in skeleton.names])
    places = np.argsort(order)
    parts = {n: replace(p, joints=places[p.joints].astype(np.int32)) for n, p in template.parts.items()}
    anatomy = _renumbered(template.anatomy, dict(enumerate(places.tolist())))
    anatomy = replace(anatomy, mirror=places[template.anatomy.mirror[order]])
    result = replace(template, skeleton=skeleton, anatomy=anatomy, parts=parts, full_rig=None)
    return Rerig(result, sources[order], turns[order], offsets[order])


def bone_axes(direction: Floats) -> Floats:
    """(3, 3): the axes of a bone that points this way."""
    aside = UP if abs(unit(direction)[2]) < 0.9 else np.array([0.0, 1.0, 0.0])
    return frame_of(direction, aside)[:, [2, 0, 1]]


def with_bone(skeleton: Skeleton, name: str, parent: int, head: Floats, tail: Floats) -> Skeleton:
    stem, dot, side = name.partition(".")
    taken = {known.casefold() for known in skeleton.names}
    names = (name, *(f"{stem}_{number}{dot}{side}" for number in range(2, len(skeleton) + 3)))
    return replace(
        skeleton,
        names=(*skeleton.names, next(free for free in names if free.casefold() not in taken)),
        parents=np.append(skeleton.parents, parent),
        heads=np.vstack([skeleton.heads, head]),
        tails=np.vstack([skeleton.tails, tail]),
        rotations=np.concatenate([skeleton.rotations, bone_axes(tail - head)[None]]),
        deforms=np.append(skeleton.deforms, True),
    )


def _renumbered(anatomy: Anatomy, places: Mapping[int, int]) -> Anatomy:
    def all_of(joints: tuple[int, ...]) -> tuple[int, ...]:
        return tuple(places[joint] for joint in joints)

    def one(joint: int | None) -> int | None:
        return None if joint is None else places[joint]

    def moved(limb: Limb) -> Limb:
        girdle, joints, digits, extras = map(all_of, (limb.girdle, limb.joints, limb.digits, limb.extras))
        return Limb(limb.kind, limb.side, girdle, joints, one(limb.end), digits, one(limb.bend), extras)

    spine, neck, tail = map(all_of, (anatomy.spine, anatomy.neck, anatomy.tail))
    limbs = tuple(map(moved, anatomy.limbs))
    return replace(anatomy, spine=spine, neck=neck, head=one(anatomy.head), tail=tail, limbs=limbs)
