"""Finds the anatomy of any rig.

Structure and geometry decide; names only tip the balance; the artist's hints overrule both.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.vectors import UP
from ..rig.bone_geometry import reordered
from ..rig.bone_names import Side, is_helper, named_side
from ..rig.skeleton import Skeleton
from .branches import Branch, find_branches, other_kinds, stands_upright
from .facing import find_forward
from .hints import FACINGS, NO_HINTS, AnatomyHints
from .limbs import Limb, divide_limb
from .model import Anatomy
from .symmetry import Symmetry, find_symmetry
from .trunk import divide_axis, find_axis


def find_anatomy(skeleton: Skeleton, hints: AnatomyHints = NO_HINTS) -> Anatomy:
    """Find the anatomy of a game rig or a motion capture skeleton. Parts that it lacks are left empty."""
    body = _without_helpers(skeleton, hints)
    mirror = np.arange(len(skeleton))
    if not len(body):
        forward = np.array(FACINGS[hints.facing or "-Y"])
        return Anatomy(forward, UP.copy(), (), (), None, (), (), mirror, False)
    found = _anatomy_of(body, hints)
    source = np.array([skeleton.index[name] for name in body.names])
    mirror[source] = source[found.mirror]

    def all_of(joints: Iterable[int]) -> tuple[int, ...]:
        return tuple(int(source[joint]) for joint in joints)

    def one(joint: int | None) -> int | None:
        return None if joint is None else int(source[joint])

    def renumbered(limb: Limb) -> Limb:
        girdle, joints, digits, extras = map(all_of, (limb.girdle, limb.joints, limb.digits, limb.extras))
        return Limb(limb.kind, limb.side, girdle, joints, one(limb.end), digits, one(limb.bend), extras)

    limbs = tuple(map(renumbered, found.limbs))
    spine, neck, tail = all_of(found.spine), all_of(found.neck), all_of(found.tail)
    return replace(found, spine=spine, neck=neck, head=one(found.head), tail=tail, limbs=limbs, mirror=mirror)


def _without_helpers(skeleton: Skeleton, hints: AnatomyHints) -> Skeleton:
    """Remove ignored bones, and the controls and end markers that have no real bone below them."""
    real = [name in hints.marked() or not is_helper(name) for name in skeleton.names]
    for joint in reversed(range(len(skeleton))):
        real[joint] = real[joint] or any(real[child] for child in skeleton.children[joint])
    parents: dict[int, int] = {}
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if real[joint] and skeleton.names[joint] not in hints.ignore and (parent < 0 or parent in parents):
            parents[joint] = parent
    return reordered(skeleton, parents)


def _anatomy_of(skeleton: Skeleton, hints: AnatomyHints) -> Anatomy:
    symmetry = find_symmetry(skeleton)
    branches, trunk = find_branches(skeleton, symmetry, hints)
    vertical = stands_upright(skeleton, branches, trunk, symmetry.posed)
    forward = find_forward(skeleton, symmetry, branches, trunk, vertical)
    if hints.facing:
        forward = np.array(FACINGS[hints.facing])
    elif hints.head in skeleton.index and not vertical:
        ahead = (skeleton.heads[skeleton.index[hints.head]] - skeleton.heads[trunk].mean(axis=0)) @ forward
        forward = forward if ahead >= 0 else 0.0 - forward

    axis = find_axis(skeleton, branches, trunk, forward, vertical, hints)
    branches = other_kinds(skeleton, branches, axis.joints[: -1 if axis.has_head else None], vertical)
    spine, neck, head, tail = divide_axis(skeleton, axis, branches, vertical, hints)
    upright = vertical and sum(branch.kind == "leg" for branch in branches) == 2

    sideways = np.abs(skeleton.heads @ symmetry.across - symmetry.middle)
    sides = {branch: _side(skeleton, symmetry, branch, forward, hints) for branch in branches}
    limbs = [divide_limb(skeleton, b.chain, b.kind, sides[b], sideways, upright) for b in branches if b.kind]

    def place(limb: Limb) -> tuple[float, str]:
        pair = skeleton.heads[[limb.chain[0], symmetry.mirror[limb.chain[0]]]]
        if sum(other.kind == "leg" for other in limbs) > 4:  # Many legs may start at one place.
            pair = pair + 0.2 * skeleton.heads[[limb.chain[-1], symmetry.mirror[limb.chain[-1]]]]
        return -float((pair[0] + pair[1]) @ (UP if vertical else forward)), limb.side

    ordered = tuple(sorted(limbs, key=place))
    return Anatomy(forward, UP.copy(), spine, neck, head, tail, ordered, symmetry.mirror, upright)


def _side(
    skeleton: Skeleton, symmetry: Symmetry, branch: Branch, forward: Floats, hints: AnatomyHints
) -> Side:
    first = branch.chain[0]
    for hint in hints.limbs:
        if hint.bone == skeleton.names[first] and hint.side:
            return hint.side
    if not symmetry.posed:
        return named_side(skeleton.names[first])
    opposite = int(symmetry.mirror[first])
    offset = symmetry.offsets[first] - (symmetry.offsets[opposite] if opposite != first else 0.0)
    if opposite == first and abs(offset) < 0.1 * np.linalg.norm(branch.span) + 1e-9:
        return "centre"
    return "left" if offset * (symmetry.across @ np.cross(UP, forward)) > 0 else "right"
