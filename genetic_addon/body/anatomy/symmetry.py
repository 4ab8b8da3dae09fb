"""Finds a skeleton's plane of symmetry, and each joint's opposite."""

from __future__ import annotations

from dataclasses import dataclass
from itertools import combinations, product

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import extent, length, unit
from ..rig.bone_names import named_side, without_side
from ..rig.skeleton import Skeleton


@dataclass(frozen=True, eq=False)
class Symmetry:
    across: Floats
    """(3,), the plane's level normal. Which way it points means nothing."""
    offsets: Floats
    """(joints,): how far the middle of each joint's subtree lies from the plane, along `across`."""
    middle: float
    """The plane's distance from the origin."""
    mirror: Ints
    posed: bool
    """False where the rest pose is no pose that a body could take, as in some motion capture files."""


def find_symmetry(skeleton: Skeleton) -> Symmetry:
    size = extent(skeleton.heads)
    subtrees = [skeleton.subtree(joint) for joint in range(len(skeleton))]
    leaves = np.array([[not below] for below in skeleton.children])
    points = skeleton.heads + 0.25 * leaves * (skeleton.tails - skeleton.heads)
    centres = np.array([points[members].mean(axis=0) for members in subtrees])
    across, middle = _plane(skeleton, centres, subtrees, size)
    offsets = centres @ across - middle
    reflected = centres - 2 * offsets[:, None] * across

    def mismatch(one: int, other: int, within_limbs: bool) -> float:
        """Return a cost that is below 1 for a mirrored pair, and lowest for the likeliest."""
        error = length(reflected[one] - centres[other])
        if _named_opposites(skeleton, one, other):
            return 0.01 * error / (error + size)
        if within_limbs:
            return 0.01 + error / (error + size)
        apart = abs(offsets[one] - offsets[other])
        if apart > 0.005 * size and error < 0.4 * apart:
            return 0.01 + error / apart
        return 0.9 if _twins(skeleton, subtrees[one], subtrees[other]) and apart > 0.02 * size else np.inf

    mirror = np.arange(len(skeleton))
    roots = tuple(np.flatnonzero(skeleton.parents < 0).tolist())
    pending = [(roots, roots)]
    for ones, others in pending:
        within_limbs = ones != others
        pairs = product(ones, others) if within_limbs else combinations(ones, 2)
        for cost, one, other in sorted((mismatch(*pair, within_limbs), *pair) for pair in pairs):
            if cost < 1 and mirror[one] == one and mirror[other] == other:
                mirror[one], mirror[other] = other, one
                pending.append((skeleton.children[one], skeleton.children[other]))
        if not within_limbs:
            pending.extend((skeleton.children[j], skeleton.children[j]) for j in ones if mirror[j] == j)
    return Symmetry(across, offsets, middle, mirror, _is_posed(skeleton, mirror, offsets, size))


def _named_opposites(skeleton: Skeleton, one: int, other: int) -> bool:
    first, second = skeleton.names[one], skeleton.names[other]
    if {named_side(first), named_side(second)} != {"left", "right"}:
        return False
    return without_side(first) == without_side(second)


def _twins(skeleton: Skeleton, ones: list[int], others: list[int]) -> bool:
    """Return whether two subtrees are built alike, as two limbs are even when they are posed differently."""
    if len(ones) != len(others) or len(ones) < 3:
        return False
    first, second = (
        np.sort(np.linalg.norm(skeleton.heads[joints] - skeleton.heads[skeleton.parents[joints]], axis=1))
        for joints in (ones[1:], others[1:])
    )
    return bool(np.abs(first - second).sum() < 0.05 * first.sum())


def _plane(
    skeleton: Skeleton, centres: Floats, subtrees: list[list[int]], size: float
) -> tuple[Floats, float]:
    """Return the upright plane that reflects the most joints onto other joints."""
    heads = skeleton.heads
    siblings = [pair for group in skeleton.children for pair in combinations(group, 2)]
    alike = [(a, b) for a, b in siblings if 0.6 < len(subtrees[a]) / len(subtrees[b]) < 1.6]
    alike.sort(key=lambda pair: -len(subtrees[pair[0]]))
    planes = []
    for (one, other), points in product(alike[:24], (heads, centres)):
        between = (points[one] - points[other]) * (1, 1, 0)
        if length(between) > 0.005 * size:
            across = _snapped(unit(between))
            planes.append((across, float((points[one] + points[other]) @ across / 2)))

    def merit(plane: tuple[Floats, float]) -> float:
        offsets = heads @ plane[0] - plane[1]
        images = heads - 2 * offsets[:, None] * plane[0]
        misses = np.linalg.norm(images[:, None] - heads[None], axis=2).min(axis=1)
        # A joint on the plane is its own image, which is weaker evidence than a joint's opposite.
        return float(np.sum(np.exp(-misses / (0.03 * size)) * np.where(abs(offsets) > 0.015 * size, 1, 0.4)))

    spread = (heads - heads.mean(axis=0))[:, :2]
    narrowest = np.append(np.linalg.eigh(spread.T @ spread)[1][:, 0], 0)
    is_long = np.ptp(spread, axis=0).max() > 0.3 * size
    across = _snapped(narrowest) if is_long else np.array([1.0, 0, 0])
    lengthwise = across, float(heads.mean(axis=0) @ across)
    if not planes:
        return lengthwise
    best = max(planes, key=merit)
    # A rig that grows both ways from its middle has siblings, but they are its front and its back.
    if is_long and np.ptp(heads @ across) < 0.02 * size and merit(best) < 0.8 * merit(lengthwise):
        return lengthwise
    return best


def _snapped(direction: Floats) -> Floats:
    """Snap a direction to an axis if it is within three degrees of it."""
    return np.round(direction) + 0.0 if np.abs(direction).max() > np.cos(np.radians(3)) else direction


def _is_posed(skeleton: Skeleton, mirror: Ints, offsets: Floats, size: float) -> bool:
    """Return whether the rest pose is a real pose, in which all limbs that are named left are on one side."""
    limbs = [
        joint
        for joint, parent in enumerate(skeleton.parents.tolist())
        if mirror[joint] != joint and mirror[parent] == parent and len(skeleton.subtree(joint)) > 2
    ]
    # A limb that was copied and never renamed has its opposite's side in its name, and tells nothing.
    lefts = {joint for joint in limbs if named_side(skeleton.names[joint]) == "left"}
    apart = [offsets[joint] - offsets[mirror[joint]] for joint in lefts if mirror[joint] not in lefts]
    return not apart or min(apart) > -0.1 * size or max(apart) < 0.1 * size
