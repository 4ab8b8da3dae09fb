"""Sizes and seats the grafts that mark a parent out, so that they look as if they work on the new body."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY, about_z, heading
from ...math3d.vectors import UP, extent, length, unit
from ..skeleton.design import Design, other
from ..skeleton.selection import BodyPlan, Plans, SkeletonPiece

_SERPENTINE = {"trunk": 1.22, "lower_neck": 1.45, "upper_neck": 1.45}
"""How much a serpent lengthens each part of the other parent's body."""
_TAIL_LENGTH, _TAIL_GIRTH = 1.7, 0.8
"""A serpent's tail, in the trunk's lengths and girths."""
_LEG_REACH = 1.0
"""From hip to foot of a sprawling leg, in trunk lengths."""
_LEG_ROW = 0.62
"""Many legs sit in a row over this share of the trunk."""
_BELLY = 1.7
"""The height of a belly between sprawling legs, in the trunk's radii."""
_WING_AREA = 1.7
"""The least area of one wing's skin, both sides, as a multiple of the trunk's area seen from the side."""
_ORNAMENT_LENGTHS = {"horn": (0.75, 1.9), "ear": (0.35, 1.2), "crest": (0.6, 1.4)}
"""The least and greatest length of each kind on another's head, in that head's sizes."""


def serpent_factor(plans: Plans, design: Design, part: str) -> float:
    """The length factor of the "trunk" or of a neck, in a hybrid that has a serpent's tail."""
    host, guest = plans[design.host], other(design.host)
    gives = plans[guest].form == "serpent" != host.form and design.owners.get("tail") == guest
    return _SERPENTINE.get(part, 1.0) if gives and not host.template.anatomy.upright else 1.0


def serpent_tail(piece: SkeletonPiece, trunk: Floats) -> tuple[float, float]:
    """The scales along and across a serpent's tail that continue a trunk of these (3,) half sizes."""
    girth = float(np.sqrt(trunk[0] * trunk[2]))
    long = _TAIL_LENGTH * 2 * max(trunk[1], 2.5 * girth)
    return long / piece.length, _TAIL_GIRTH * girth / piece.socket.radius


def wing_scale(plan: BodyPlan, piece: SkeletonPiece, trunk: Floats) -> float:
    """The scale at which a wing looks able to lift a trunk of these (3,) half sizes."""
    area = float(plan.surface.areas @ plan.surface.share(piece.members))
    return float(np.sqrt(_WING_AREA * 4 * trunk[1] * trunk[[0, 2]].mean() / max(area, 1e-18)))


def row_place(plan: BodyPlan, piece: SkeletonPiece) -> float:
    """Where one of many legs sits along another trunk, from -1 at its back to 1 at its front."""
    row = [one for one in plan.pieces.values() if one.kind == "leg" and one.side == piece.side]
    return _LEG_ROW * (1 - 2 * row.index(piece) / max(len(row) - 1, 1))


def sprawling_leg(plan: BodyPlan, piece: SkeletonPiece, trunk: Floats) -> Floats:
    """(3, 3): the map that makes one of many legs carry a trunk of these (3,) half sizes clear of the ground.

    The foot is lowered by a shear. The leg then still swings about the vertical, and its steps stay level.
    """
    feet = {one: _foot(plan, one) - one.socket.centre for one in plan.pieces.values() if one.kind == "leg"}
    reach = _LEG_REACH * 2 * max(trunk[1], 2.2 * trunk[2])
    scale = reach / np.mean([length(foot) for foot in feet.values()])
    foot = scale * feet[piece]
    outwards = unit(foot * (1, 1, 0))
    drop = max((0.7 + _BELLY) * trunk[2] + foot[2], 0.0)
    return scale * (IDENTITY - np.outer(UP, outwards) * drop / max(foot @ outwards, 0.3 * reach))


def rider_height(plan: BodyPlan) -> float:
    """The height of a torso that can be seen among many legs, or at the front of a serpent."""
    if plan.form == "serpent":
        return 0.16 * plan.pieces["tail"].length
    return 0.36 * float(np.mean([piece.length for piece in plan.pieces.values() if piece.kind == "leg"]))


def leg_turn(plan: BodyPlan, piece: SkeletonPiece) -> Floats:
    """(3, 3): the turn that keeps one of many legs from lying along the wider body that it now carries."""
    way = (_foot(plan, piece) - piece.socket.centre) * (1, 1, 0)
    aside = np.array([np.copysign(max(abs(way[0]), 0.8 * abs(way[1])), way[0]), way[1], 0])
    return about_z(heading(aside) - heading(way))


def _foot(plan: BodyPlan, piece: SkeletonPiece) -> Floats:
    points = np.vstack([plan.surface.points(piece.members), plan.template.skeleton.heads[piece.chain[-1]]])
    return points[np.linalg.norm(points - piece.socket.centre, axis=1).argmax()]


def _skull(plan: BodyPlan) -> tuple[Floats, Floats]:
    """The middle and the half sizes of a head without its ornaments."""
    head = plan.pieces["head"]
    points = np.vstack([plan.surface.points(head.members), head.socket.centre, head.tip])
    low, high = points.min(axis=0), points.max(axis=0)
    return (low + high) / 2, np.maximum((high - low) / 2, 0.05 * extent(points) + 1e-12)


def head_size(plan: BodyPlan) -> float:
    return 2 * float(np.cbrt(_skull(plan)[1].prod()))


def ornament_scale(plan: BodyPlan, bearer: BodyPlan, piece: SkeletonPiece) -> float:
    """The scale of a horn, ear or crest on the bearer's head, at which it can be seen from afar."""
    share = np.clip(piece.length / head_size(plan), *_ORNAMENT_LENGTHS[piece.kind])
    return float(share * head_size(bearer) / piece.length)


def ornament_seat(plan: BodyPlan, bearer: BodyPlan, piece: SkeletonPiece) -> Floats:
    """(3,): the place just under the skin of the bearer's head where a horn, ear or crest would grow."""
    if piece.name in bearer.pieces:
        return bearer.pieces[piece.name].socket.centre
    (middle, half), (centre, reach) = _skull(plan), _skull(bearer)
    aside, back, _ = (piece.socket.centre - middle) / half
    # A long head has its crown at the back, and a round one in the middle.
    crown = float(np.clip(1 - reach[0] / reach[1], 0, 0.55))
    y = centre[1] + reach[1] * (crown if piece.side != "centre" else np.clip(back, -0.6, crown))
    if piece.kind == "horn" and (ear := bearer.pieces.get(f"{piece.side}_ear")):
        y = max(ear.socket.centre[1] - 0.5 * ear.socket.radius, centre[1] - 0.2 * reach[1])
    points = np.vstack([bearer.surface.points(bearer.pieces["head"].members), centre])
    section = points[np.argsort(np.abs(points[:, 1] - y))[: max(len(points) // 3, 1)]]
    top, width = section[:, 2].max(), np.ptp(section[:, 0]) / 2
    origin = np.array([bearer.middle[0], y, top - min(width, np.ptp(section[:, 2]) / 2)])
    lean = np.copysign({"horn": 0.5, "ear": 1.0, "crest": 0.0}[piece.kind], aside)
    way = unit(np.array([lean, 0, 1]))
    # From outside, since a ray from within would meet the roof of the mouth.
    far = 2 * length(reach)
    depth = far - bearer.surface.depth(origin + far * way, -way, bearer.pieces["head"].members)
    return origin + 0.92 * (depth if depth > 0 else top - origin[2]) * way
