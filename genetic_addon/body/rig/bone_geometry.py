"""Paths through a skeleton's hierarchy, and distances along its bones."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats
from .skeleton import Skeleton


def ancestors(skeleton: Skeleton, joint: int) -> list[int]:
    """Return the joint, its parent, and so on up to a root."""
    found = []
    while joint >= 0:
        found.append(joint)
        joint = int(skeleton.parents[joint])
    return found


def path_between(skeleton: Skeleton, start: int, goal: int) -> list[int]:
    """Return the joints from one to the other, through their common ancestor if they have one."""
    rising, falling = ancestors(skeleton, start), ancestors(skeleton, goal)
    shared = [joint for joint in rising if joint in falling]
    return [j for j in rising if j not in shared] + shared[:1] + [j for j in falling[::-1] if j not in shared]


def chain_points(skeleton: Skeleton, chain: list[int]) -> Floats:
    """Return (bones + 1, 3): the heads along a chain, and the last bone's tail."""
    return np.vstack([skeleton.heads[chain], skeleton.tails[chain[-1]]])


def step_lengths(points: Floats) -> Floats:
    return np.linalg.norm(np.diff(points, axis=0), axis=1)


def distance_to_segments(point: Floats, starts: Floats, ends: Floats) -> Floats:
    """Return the distances from a point to (n, 3) segments, or from (n, 3) points to one segment."""
    along = ends - starts
    share = np.sum((point - starts) * along, axis=-1) / np.maximum(np.sum(along * along, axis=-1), 1e-30)
    return np.linalg.norm(starts + np.clip(share, 0, 1)[:, None] * along - point, axis=1)


def reordered(skeleton: Skeleton, parents: dict[int, int]) -> Skeleton:
    """Return a skeleton of only the joints in `parents`, which maps each to its parent or to -1."""
    below: dict[int, list[int]] = {}
    for joint in sorted(parents, reverse=True):
        below.setdefault(parents[joint], []).append(joint)
    order, pending = [], list(below.get(-1, []))
    while pending:
        order.append(pending.pop())
        pending.extend(below.get(order[-1], []))
    place = {joint: index for index, joint in enumerate(order)} | {-1: -1}
    return Skeleton(
        names=tuple(skeleton.names[joint] for joint in order),
        parents=np.array([place[parents[joint]] for joint in order], dtype=np.int64),
        heads=skeleton.heads[order],
        tails=skeleton.tails[order],
        rotations=skeleton.rotations[order],
        deforms=skeleton.deforms[order],
    )
