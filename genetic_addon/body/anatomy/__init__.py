"""The anatomy of any rig: its facing, spine, neck, head, tail and limbs.

Structure and geometry decide; names only tip the balance; the artist's hints overrule both.
"""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import UP
from ..rig.bone_geometry import reordered
from ..rig.bone_names import Side, is_control, is_leaf_marker, named_side
from ..rig.skeleton import Skeleton
from .branches import Branch, find_branches, other_kinds, stands_upright
from .facing import find_forward
from .hints import FACINGS, NO_HINTS, AnatomyHints, LimbHint, LimbKind, hints_from_data, hints_to_data
from .limbs import Limb, divide_limb
from .symmetry import Symmetry, find_symmetry
from .trunk import divide_axis, find_axis

__all__ = [
    "Anatomy",
    "AnatomyHints",
    "Limb",
    "LimbHint",
    "describe",
    "find_anatomy",
    "hints_from_data",
    "hints_to_data",
]


@dataclass(frozen=True, eq=False)
class Anatomy:
    """The parts of one skeleton, as joint indices."""

    forward: Floats
    up: Floats
    spine: tuple[int, ...]
    """From the hips to the chest. In a rig that grows from its chest, that is from child to parent."""
    neck: tuple[int, ...]
    head: int | None
    tail: tuple[int, ...]
    """From its base to its tip."""
    limbs: tuple[Limb, ...]
    """From front to back (or top to bottom), left before right."""
    mirror: Ints
    """(joints,): the opposite joint, or itself."""
    upright: bool
    """A biped that stands like a person."""

    @property
    def left(self) -> Floats:
        return np.cross(self.up, self.forward)

    @property
    def base(self) -> int | None:
        """The joint that carries the whole body: the hips, in most rigs."""
        return min((*self.spine, *self.neck, *self.tail), default=self.head)

    def limbs_of(self, kind: LimbKind) -> tuple[Limb, ...]:
        return tuple(limb for limb in self.limbs if limb.kind == kind)


def find_anatomy(skeleton: Skeleton, hints: AnatomyHints = NO_HINTS) -> Anatomy:
    """What can be made out in a game rig or a motion capture skeleton. Parts that it lacks are left empty."""
    body = _without_helpers(skeleton, hints)
    mirror = np.arange(len(skeleton))
    if not len(body):
        return Anatomy(
            np.array(FACINGS[hints.facing or "-Y"]), UP.copy(), (), (), None, (), (), mirror, False
        )
    found = _anatomy_of(body, hints)
    source = np.array([skeleton.index[name] for name in body.names])
    mirror[source] = source[found.mirror]

    def all_of(joints: Iterable[int]) -> tuple[int, ...]:
        return tuple(int(source[joint]) for joint in joints)

    def one(joint: int | None) -> int | None:
        return None if joint is None else int(source[joint])

    limbs = tuple(
        Limb(
            kind=limb.kind,
            side=limb.side,
            girdle=all_of(limb.girdle),
            joints=all_of(limb.joints),
            end=one(limb.end),
            digits=all_of(limb.digits),
            bend=one(limb.bend),
            extras=all_of(limb.extras),
        )
        for limb in found.limbs
    )
    spine, neck, tail = all_of(found.spine), all_of(found.neck), all_of(found.tail)
    return replace(found, spine=spine, neck=neck, head=one(found.head), tail=tail, limbs=limbs, mirror=mirror)


def describe(anatomy: Anatomy, skeleton: Skeleton) -> dict[str, Any]:
    """The anatomy as plain data, by bone name. `other` lists the bones that were given no part."""

    def names(joints: Iterable[int]) -> list[str]:
        return [skeleton.names[joint] for joint in joints]

    def name(joint: int | None) -> str | None:
        return None if joint is None else skeleton.names[joint]

    placed = {*anatomy.spine, *anatomy.neck, anatomy.head, *anatomy.tail}
    placed.update(joint for limb in anatomy.limbs for joint in limb.members)
    return {
        "facing": max(FACINGS, key=lambda facing: float(anatomy.forward @ FACINGS[facing])),
        "forward": [round(float(value), 4) + 0.0 for value in anatomy.forward],
        "upright": anatomy.upright,
        "spine": names(anatomy.spine),
        "neck": names(anatomy.neck),
        "head": name(anatomy.head),
        "tail": names(anatomy.tail),
        "limbs": [
            {
                "kind": limb.kind,
                "side": limb.side,
                "girdle": names(limb.girdle),
                "joints": names(limb.joints),
                "bend": name(limb.bend),
                "end": name(limb.end),
                "digits": names(limb.digits),
                "extras": names(limb.extras),
            }
            for limb in anatomy.limbs
        ],
        "other": names(joint for joint in range(len(skeleton)) if joint not in placed),
    }


def _without_helpers(skeleton: Skeleton, hints: AnatomyHints) -> Skeleton:
    """The skeleton without ignored bones, and without controls and end markers that carry no real bone."""
    real = [
        name in hints.marked() or not (is_control(name) or is_leaf_marker(name)) for name in skeleton.names
    ]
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
    limbs = [
        divide_limb(
            skeleton, b.chain, b.kind, _side(skeleton, symmetry, b, forward, hints), sideways, upright
        )
        for b in branches
        if b.kind
    ]

    def place(limb: Limb) -> tuple[float, str]:
        pair = skeleton.heads[[limb.chain[0], symmetry.mirror[limb.chain[0]]]]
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
