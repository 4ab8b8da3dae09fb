"""Groups a creature's segments into the regions that blend and are painted as one: a trunk, a neck, a leg."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats
from ..skeleton.selection import BodyPlan, SkeletonPiece

AXIAL = ("tail", "trunk", "neck", "head")
"""The regions on the body's axis, from the rear to the front."""


@dataclass(frozen=True, eq=False)
class Region:
    kind: str
    """One of AXIAL, or a limb's kind."""
    joints: tuple[int, ...]
    guide: Floats
    """(points, 3): a line through it, which runs towards the nose or towards a limb's tip."""


def region_name(piece: SkeletonPiece, name: str) -> str:
    """The region of the segment with this name. What grows on the head, such as a horn, is part of it."""
    if piece.kind in ("root", "spine", "neck", "tail"):
        return piece.kind if piece.kind in AXIAL else "trunk"
    return name if piece.limb else "head"


def guide_of(plan: BodyPlan, piece: SkeletonPiece) -> Floats:
    """(points, 3): a line through one segment of a parent, as for a region."""
    if piece.kind in ("root", "spine"):
        return plan.middle + np.outer([-1, 1], plan.reach[1] * plan.axes[1])
    start, way = piece.socket.centre, piece.tip - piece.socket.centre
    joints = plan.template.skeleton.heads[list(piece.chain[1:])]
    # A chain may start inside the body, and end outside the skin.
    ahead = (joints - start) @ way / piece.length**2
    line = np.array([start, *joints[(ahead > 0.15) & (ahead < 0.9)], piece.tip])
    return line[::-1] if piece.kind == "tail" else line


def grouped(
    segments: Mapping[str, tuple[SkeletonPiece, Mapping[int, int], Floats]],
) -> dict[str, Region]:
    """The regions of a body. Each segment has its piece, the body's joint for each member, and its guide."""
    joints: dict[str, list[int]] = {}
    guides: dict[str, list[Floats]] = {}
    kinds = {}
    for name, (piece, numbers, guide) in segments.items():
        region = region_name(piece, name)
        kinds[region] = region if region in AXIAL else piece.kind
        for member, joint in numbers.items():
            # A shoulder blade or a haunch is part of the trunk's surface.
            on_trunk = piece.limb and member in piece.limb.girdle
            joints.setdefault("trunk" if on_trunk else region, []).append(joint)
        if region == "neck" or region not in guides:
            guides.setdefault(region, []).append(guide)
    if "neck" in guides:
        end = guides["head"][0][0] if "head" in guides else guides["neck"][-1][-1]
        guides["neck"] = [np.array([*(guide[0] for guide in guides["neck"]), end])]
    return {name: Region(kinds[name], tuple(joints.get(name, ())), guides[name][0]) for name in guides}


def regions_of(plan: BodyPlan) -> dict[str, Region]:
    return grouped(
        {
            name: (piece, {j: j for j in piece.members}, guide_of(plan, piece))
            for name, piece in plan.pieces.items()
        }
    )
