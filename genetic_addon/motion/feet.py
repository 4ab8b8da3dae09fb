"""The points of a foot that are planted, and those that must stay above the ground."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache

import numpy as np

from ..body.anatomy.limbs import Limb, longest_chain
from ..body.anatomy.model import Anatomy
from ..body.rig.skeleton import Skeleton
from ..math3d.arrays import Floats, Ints
from ..math3d.rotations import rotate
from ..math3d.vectors import UP, extent, length, unit
from .clip import Clip


@dataclass(frozen=True, eq=False)
class Point:
    """A place that moves with a bone."""

    joint: int
    offset: Floats
    """(3,), from the bone's head, at rest; or (frames, 3) for skin that other bones move too."""

    def rest(self, skeleton: Skeleton) -> Floats:
        return skeleton.heads[self.joint] + self.offset

    def track(self, clip: Clip) -> Floats:
        """(frames, 3): its place in the world."""
        return clip.positions[:, self.joint] + rotate(clip.world_rotations[:, self.joint], self.offset)


@dataclass(frozen=True, eq=False)
class Foot:
    name: str
    leg: Limb
    parts: Mapping[str, Point]
    """What a contact holds still: the ankle for "heel", and the ball, if there is one, for "toe"."""

    @property
    def toe(self) -> Point:
        """The ball, or the ankle if there is no ball."""
        return self.parts.get("toe", self.parts["heel"])

    def span(self, skeleton: Skeleton) -> float:
        """The distance from the ankle to the ball at rest, or 0 if there is no ball."""
        return length(self.toe.rest(skeleton) - self.parts["heel"].rest(skeleton))


def wrist_or_ankle(skeleton: Skeleton, limb: Limb) -> Point:
    """The end of the limb's long bones."""
    last = limb.chain[-1]
    return Point(last, (skeleton.tails[last] - skeleton.heads[last]) * (limb.end is None))


def limb_reach(clip: Clip, limb: Limb) -> Floats:
    """(frames, 3): from the shoulder or hip to the wrist or ankle."""
    return wrist_or_ankle(clip.skeleton, limb).track(clip) - clip.positions[:, limb.joints[0]]


@lru_cache(maxsize=8)
def find_feet(skeleton: Skeleton, anatomy: Anatomy) -> tuple[Foot, ...]:
    heads, feet = skeleton.heads, []
    for leg in anatomy.limbs_of("leg"):
        last = leg.chain[-1]
        tail = skeleton.tails[last] - heads[last]
        parts = {"heel": wrist_or_ankle(skeleton, leg)}
        toes = longest_chain(skeleton, last)[1:] if leg.digits else []
        reach = [length(heads[toe] - heads[last]) for toe in toes]
        if toes:
            ball = next(toe for toe, far in zip(toes, reach, strict=True) if far >= reach[-1] / 2)
            parts["toe"] = Point(ball, np.zeros(3))
        elif anatomy.upright and leg.end is not None:
            height = length(heads[leg.joints[0]] - heads[last])
            believable = unit(tail) @ anatomy.forward > 0.5 and 0.08 < length(tail) / height < 0.3
            parts["toe"] = Point(last, tail if believable else 0.13 * height * anatomy.forward)
        feet.append(Foot(skeleton.names[last], leg, parts))
    return tuple(feet)


def foot_points(skeleton: Skeleton, anatomy: Anatomy) -> list[Point]:
    return [point for foot in find_feet(skeleton, anatomy) for point in foot.parts.values()]


@lru_cache(maxsize=8)
def leg_length(skeleton: Skeleton, anatomy: Anatomy) -> float:
    """The mean length from hip to ankle along the bones, or half the size of a body with no legs.

    Every tolerance in this layer is a share of it.
    """
    return float(leg_lengths(skeleton.heads[None], skeleton.tails[None], anatomy)[0])


def leg_lengths(heads: Floats, tails: Floats, anatomy: Anatomy) -> Floats:
    """The `leg_length` of many skeletons, given their bones' (skeletons, joints, 3) ends."""
    lengths = []
    for leg in anatomy.limbs_of("leg"):
        ankle = tails[:, leg.joints[-1]] if leg.end is None else heads[:, leg.end]
        points = np.concatenate([heads[:, list(leg.joints)], ankle[:, None]], axis=1)
        lengths.append(np.linalg.norm(np.diff(points, axis=1), axis=2).sum(axis=1))
    if not lengths:
        return np.array([extent(own[min(1, len(own) - 1) :]) / 2 for own in heads])
    return np.maximum(np.mean(lengths, axis=0), 1e-9)


@lru_cache(maxsize=8)
def ground_level(skeleton: Skeleton, anatomy: Anatomy) -> float:
    """The height of the ground at rest: 0 if the feet stand there, and else just under them."""
    heights = [point.rest(skeleton)[2] for point in foot_points(skeleton, anatomy)]
    size = leg_length(skeleton, anatomy)
    if not heights or -0.03 < min(heights) / size < 0.3:
        return 0.0
    if anatomy.upright and skeleton.sole_height is not None:  # No joint of a tall boot is near the ground.
        return float(skeleton.heads[0, 2]) + skeleton.sole_height
    return float(min(heights)) - 0.02 * size


def guessed_soles(skeleton: Skeleton, anatomy: Anatomy) -> tuple[Point, ...]:
    """The back of each heel and the tip of each toe, for a person whose mesh is not at hand."""
    ground, soles = ground_level(skeleton, anatomy), []
    for foot in find_feet(skeleton, anatomy) if anatomy.upright else ():
        if "toe" in foot.parts:
            heel, toe = foot.parts["heel"], foot.parts["toe"]
            along = (toe.rest(skeleton) - heel.rest(skeleton)) * (1, 1, 0)
            for point, share in ((heel, -0.3), (toe, 0.4)):
                drop = (ground - point.rest(skeleton)[2]) * UP
                soles.append(Point(point.joint, point.offset + share * along + drop))
    return tuple(soles)


def measured_soles(skeleton: Skeleton, anatomy: Anatomy, vertices: Floats, owners: Ints) -> tuple[Point, ...]:
    """The corners of each sole, from (vertices, 3) and the joint that has most of each one's weight."""
    soles = []
    for foot in find_feet(skeleton, anatomy):
        heel, toe = foot.parts["heel"], foot.toe
        own = np.isin(owners, [heel.joint, *foot.leg.digits])
        if not own.any():
            continue
        # The back of a shoe is often weighted more to the shin than to the foot.
        own |= np.isin(owners, foot.leg.joints[-1:]) & (vertices[:, 2] < heel.rest(skeleton)[2])
        skin, in_toe = vertices[own], np.isin(owners[own], skeleton.subtree(toe.joint))
        # The vertices that touch first when the foot tips back, forwards, or to either side.
        tilts = [(-0.5, 0.0), (0.5, 0.0), (4.0, 0.0)]
        tilts += [(a, side * b) for a, b in ((1.2, 0.6), (0.05, 0.25), (-0.12, 0.2)) for side in (1, -1)]
        leaning = np.array([ahead * anatomy.forward + aside * anatomy.left - UP for ahead, aside in tilts])
        for vertex in np.unique((skin @ leaning.T).argmax(axis=0)):
            joint = toe.joint if in_toe[vertex] else heel.joint
            soles.append(Point(joint, skin[vertex] - skeleton.heads[joint]))
    return tuple(soles)
