"""An anatomy says which joints of a skeleton are its spine, neck, head, tail and limbs."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from ...math3d.arrays import Floats, Ints
from ..rig.skeleton import Skeleton
from .hints import FACINGS, LimbKind
from .limbs import Limb


@dataclass(frozen=True, eq=False)
class Anatomy:
    """All its numbers are joint indices of one skeleton."""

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
    """Whether it is a biped that stands like a person."""

    @property
    def left(self) -> Floats:
        return np.cross(self.up, self.forward)

    @property
    def base(self) -> int | None:
        """The joint that carries the whole body: the hips, in most rigs."""
        return min((*self.spine, *self.neck, *self.tail), default=self.head)

    def limbs_of(self, kind: LimbKind) -> tuple[Limb, ...]:
        return tuple(limb for limb in self.limbs if limb.kind == kind)


def describe(anatomy: Anatomy, skeleton: Skeleton) -> dict[str, Any]:
    """Return the anatomy as plain data, by bone name. `other` lists the bones that were given no part."""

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
