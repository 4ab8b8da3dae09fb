"""Places each piece of a hybrid, by one affine map from its parent's space."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...math3d.arrays import Floats, transformed
from ...math3d.rotations import IDENTITY, about_z, swing
from ...math3d.vectors import UP, length, unit
from ..traits import seating
from ..traits.ornaments import ORNAMENTS
from .bounds import fitting_scale
from .design import Design, other
from .selection import AXIS, TRUNK, BodyPlan, Plans, SkeletonPiece
from .surface import Ring

_MOST_CHANGE = 2.5
"""Ratios of proportions are limited to this, since a stump and a whip have no useful mean."""
_LONGEST = {"wing": 1.9, "fin": 0.7, "tail": 1.7, "arm": 1.3, "head": 0.7, "neck": 0.8}
"""A graft's greatest length, in trunk lengths."""
_SHORTEST = {"wing": 1.3, "fin": 0.45, "tail": 0.6, "head": 0.3}
_SEATS = {
    "wing": ((0.3, 0.5), 42),
    "fin": ((-0.6, 0.25), 5),
    "arm": ((0.6, 0.8), -5),
    "leg": ((-0.7, 0.7), -40),
}
"""For a limb with no counterpart: the stretch of the trunk where it may sit, and its angle above level."""
_MOST_STRETCH = 5.0
"""The most that a leg is lengthened to reach the floor."""
_REPEAT_STEP = 0.65
_SWEEP = np.radians(40)
"""How far back wings are set on an upright body, so that they beat behind the arms."""
_RIDER = 0.75
"""The scale of an upright torso on four legs: a waist is narrower than the neck that it replaces."""


@dataclass(frozen=True, eq=False)
class PlacedPiece:
    """A parent's piece in the hybrid's rest pose."""

    name: str
    owner: str
    piece: SkeletonPiece
    parent: str | None
    matrix: Floats
    """(3, 4)"""
    turn: Floats = field(default_factory=IDENTITY.copy)
    """(3, 3): the rotation in `matrix`."""
    grafted: bool = False
    """Whether it sits anywhere but where it grew."""
    bounded: bool = False
    """Whether it was made smaller than its measurements asked, since it would have swamped the body."""

    def carried(self, points: Floats) -> Floats:
        return transformed(points, self.matrix)

    @property
    def scale(self) -> float:
        return float(np.cbrt(np.linalg.det(self.matrix[:, :3])))

    def ring(self, ring: Ring) -> Ring:
        return Ring(self.carried(ring.centre), ring.radius * self.scale)


Placement = Mapping[str, PlacedPiece]
"""The pieces of a hybrid, by the names of their segments."""


def affine(linear: Floats, start: Floats, goal: Floats) -> Floats:
    """(3, 4): the map with this linear part that takes one point to another."""
    return np.column_stack([linear, goal - linear @ start])


def stretch(direction: Floats, along: float, across: float) -> Floats:
    way = unit(direction)
    return across * IDENTITY + (along - across) * np.outer(way, way)


def trunk_turn(source: BodyPlan, host: BodyPlan) -> Floats:
    """(3, 3): the rotation that stands a lying trunk upright, or lays an upright one down."""
    return host.axes.T @ source.axes


def trunk_maps(plans: Plans, design: Design) -> dict[str, Floats]:
    """For each parent, the (3, 4) map of its trunk onto the hybrid's, before that is grounded."""
    host, guest = plans[design.host], plans[other(design.host)]
    reach = host.reach * _damped(guest.reach / guest.size / (host.reach / host.size), design.proportions / 2)
    reach[1] *= design.lengths.get("lower_spine", 1.0) * design.lengths.get("upper_spine", 1.0)
    reach[1] *= seating.serpent_factor(plans, design, "trunk")
    return {
        parent: affine(host.axes.T @ np.diag(reach / plan.reach) @ plan.axes, plan.middle, host.middle)
        for parent, plan in plans.items()
    }


def place(plans: Plans, design: Design) -> dict[str, PlacedPiece]:
    """Place every kept piece, each after the one it hangs from. The legs are not yet on the ground."""
    trunks, placed = trunk_maps(plans, design), dict[str, PlacedPiece]()
    for name in (name for name in AXIS if name in design.owners):
        owner, above = design.owners[name], next(reversed(placed), None)
        piece = plans[owner].pieces[name]
        if name in TRUNK:
            turn = trunk_turn(plans[owner], plans[design.host])
            placed[name] = PlacedPiece(name, owner, piece, above, trunks[owner], turn, owner != design.host)
        else:
            placed[name] = _bounded(plans, _attached(plans, design, piece, owner, placed[str(above)]), placed)
    for group, owner in design.owners.items():
        for piece in plans[owner].groups[group] if group not in AXIS else ():
            if piece.kind in ORNAMENTS:
                placed[piece.name] = _bounded(
                    plans, _on_head(plans, design, piece, owner, placed["head"]), placed
                )
                continue
            above = _carrier(plans[owner], piece, placed)
            first = _bounded(plans, _attached(plans, design, piece, owner, placed[above]), placed)
            placed[piece.name] = first
            if group in design.repeated:
                copy = _repeated(plans, first, placed)
                placed[copy.name] = copy
    return placed


def _bounded(plans: Plans, item: PlacedPiece, placed: Placement) -> PlacedPiece:
    """The piece, shrunk about its socket if its skin is out of all proportion to the trunk."""
    trunk, linear, socket = placed["lower_spine"], item.matrix[:, :3], item.piece.socket.centre
    size = plans[trunk.owner].size * trunk.scale
    scale = fitting_scale(plans[item.owner], item.piece, linear, size, item.grafted)
    if scale == 1:
        return item
    return replace(item, matrix=affine(scale * linear, socket, item.carried(socket)), bounded=True)


def _damped(ratio: Floats | float, share: float) -> Floats:
    return np.clip(ratio, 1 / _MOST_CHANGE, _MOST_CHANGE) ** share


def _carrier(plan: BodyPlan, piece: SkeletonPiece, placed: Placement) -> str:
    """The segment that a limb or tail hangs from."""
    joint = plan.template.skeleton.parents[piece.members[0]]
    own = next(other.name for other in plan.pieces.values() if joint in other.members)
    if own in AXIS and own not in TRUNK and own in placed and placed[own].piece is plan.pieces[own]:
        return own
    ahead = piece.kind == "wing" or (piece.socket.centre - plan.middle) @ plan.axes[1] > 0
    return "upper_spine" if ahead and "upper_spine" in placed else "lower_spine"


def _counterpart(plan: BodyPlan, piece: SkeletonPiece, above: PlacedPiece) -> SkeletonPiece | None:
    """The piece that grew where this one is to sit."""
    if piece.name in AXIS:
        following = AXIS[max(AXIS.index(above.name) + 1, len(TRUNK)) :]
        return next((plan.pieces[name] for name in following if name in plan.pieces), None)
    return plan.pieces.get(piece.name)


def _attached(
    plans: Plans, design: Design, piece: SkeletonPiece, owner: str, above: PlacedPiece
) -> PlacedPiece:
    plan, bearer, rival = plans[owner], plans[above.owner], plans[other(owner)]
    seat = _counterpart(bearer, piece, above)
    way, match = piece.tip - piece.socket.centre, rival.pieces.get(piece.name)
    longer = design.lengths.get(piece.group, 1.0)
    if owner == design.host and piece.length > 0.6 * piece.socket.radius:  # A mere ring has no direction.
        longer *= seating.serpent_factor(plans, design, piece.name)
    if owner != above.owner and (marked := _mark(plan, bearer, piece, above, longer)):
        return PlacedPiece(piece.name, owner, piece, above.name, *marked, grafted=True)
    comparable = plan.form == rival.form or piece.kind == "head"
    if match and comparable and not ((plan.is_rider or rival.is_rider) and piece.name in AXIS):
        longer *= float(_damped(match.length / rival.size / (piece.length / plan.size), design.proportions))
    turn = trunk_turn(plan, bearer) if piece.kind in ("wing", "fin") else IDENTITY
    if seat is piece:
        socket, scale = above.ring(piece.socket), above.scale
    elif piece.kind == "tail" and bearer.template.anatomy.upright and "hind_legs" not in design.owners:
        # A mermaid's tail continues the trunk, and is as wide as the hips.
        socket = above.ring(Ring(bearer.middle - 0.8 * bearer.reach[1] * UP, float(bearer.reach[::2].mean())))
        scale, turn = socket.radius / piece.socket.radius, trunk_turn(plan, bearer)
    else:
        socket = above.ring(seat.socket if seat else _new_seat(plan, bearer, piece))
        scale = _graft_scale(plan, bearer, piece, socket if seat else None, above.scale)
        if piece.kind == "wing" and bearer.template.anatomy.upright and not plan.template.anatomy.upright:
            turn = about_z(np.copysign(_SWEEP, way[0])) @ turn
        if plan.is_rider and piece.name == "lower_neck" and bearer.form == "many_legged":
            socket = Ring(socket.centre + 0.3 * scale * piece.length * UP, socket.radius)
        if seat and piece.name == "lower_neck" and not plan.template.anatomy.upright:
            turn = swing(way, seat.tip - seat.socket.centre)
    # A head or a wing keeps its shape; a neck, tail or leg grows mostly in length.
    girth = longer ** (0.8 if piece.kind in ("head", "wing", "fin") else 0.0)
    linear = turn @ stretch(UP if piece.kind == "leg" else way, scale * longer, scale * girth)
    matrix = affine(linear, piece.socket.centre, socket.centre)
    return PlacedPiece(piece.name, owner, piece, above.name, matrix, turn, seat is not piece)


def _mark(
    plan: BodyPlan, bearer: BodyPlan, piece: SkeletonPiece, above: PlacedPiece, longer: float
) -> tuple[Floats, Floats] | None:
    """The map and the turn of a serpent's tail or one of many legs on another's trunk, or else None."""
    if above.name not in TRUNK:
        return None
    trunk = np.linalg.norm(bearer.axes * bearer.reach[:, None] @ above.matrix[:, :3].T, axis=1)
    if plan.form == "serpent" and piece.kind == "tail":
        along, across = seating.serpent_tail(piece, trunk)
        if bearer.template.anatomy.upright or "tail" not in bearer.pieces:
            seat = _new_seat(plan, bearer, piece).centre
        else:  # It is thicker than the tail that it replaces, so it sits nearer to the body's axis.
            seat = bearer.pieces["tail"].socket.centre.copy()
            seat[2] += 0.4 * (bearer.middle[2] - seat[2]) * (seat[2] > bearer.middle[2])
        linear = stretch(piece.tip - piece.socket.centre, along * longer, across)
        return affine(linear, piece.socket.centre, above.carried(seat)), IDENTITY
    if plan.form == "many_legged" != bearer.form and piece.kind == "leg" and piece.side != "centre":
        way = np.array([1.0 if piece.side == "left" else -1.0, 0, -0.45])
        socket = above.ring(_on_trunk(bearer, seating.row_place(plan, piece), way))
        turn = seating.leg_turn(plan, piece)
        linear = longer**0.5 * turn @ seating.sprawling_leg(plan, piece, trunk)
        return affine(linear, piece.socket.centre, socket.centre), turn
    return None


def _on_head(
    plans: Plans, design: Design, piece: SkeletonPiece, owner: str, head: PlacedPiece
) -> PlacedPiece:
    """Place a horn, an ear or a crest. On its own head it keeps its place, and changes as the head does."""
    plan, bearer, longer = plans[owner], plans[head.owner], design.lengths.get(piece.group, 1.0)
    if owner == head.owner:
        linear, seat = head.matrix[:, :3], piece.socket.centre
    else:
        linear = head.turn * head.scale * seating.ornament_scale(plan, bearer, piece)
        seat = seating.ornament_seat(plan, bearer, piece)
    linear = linear @ stretch(piece.tip - piece.socket.centre, longer, longer**0.3)
    matrix = affine(linear, piece.socket.centre, head.carried(seat))
    return PlacedPiece(piece.name, owner, piece, "head", matrix, head.turn, owner != head.owner)


def _graft_scale(
    plan: BodyPlan, bearer: BodyPlan, piece: SkeletonPiece, socket: Ring | None, growth: float
) -> float:
    """A scale in proportion to the new body, yet near enough to the stump's girth for the skins to meet."""
    scale = growth * bearer.size / plan.size
    if socket and piece.kind in ("neck", "head", "tail"):
        matching = socket.radius / piece.socket.radius
        scale *= float(_damped(matching / scale, 0.35 if piece.kind == "tail" else 0.7))
    if plan.template.anatomy.upright and piece.kind in ("neck", "head"):
        if plan.is_rider and piece.name == "lower_neck" and bearer.form:
            return max(scale * _RIDER, growth * seating.rider_height(bearer) / piece.length)
        return scale * (_RIDER if piece.name == "lower_neck" and plan.is_rider else 1.0)
    trunk = 2 * growth * max(bearer.reach[1], 1.6 * bearer.size) / piece.length
    shortest, longest = _SHORTEST.get(piece.kind, 0), _LONGEST.get(piece.kind, np.inf)
    if piece.kind == "wing" and plan.shows_traits:
        scale = max(scale, seating.wing_scale(plan, piece, growth * bearer.reach))
    return float(np.clip(scale, shortest * trunk, longest * trunk))


def _new_seat(plan: BodyPlan, bearer: BodyPlan, piece: SkeletonPiece) -> Ring:
    """The place on another trunk that corresponds to the piece's on its own."""
    if piece.limb is None:
        if piece.kind == "tail" and bearer.template.anatomy.upright:
            return _on_trunk(bearer, -0.7, np.array([0, 0, 1.0]))
        return _on_trunk(bearer, 0.0, np.array([0, -1.0 if piece.kind == "tail" else 1.0, 0.15]))
    across, along, above = plan.axes @ (piece.socket.centre - plan.middle) / plan.reach
    span, degrees = _SEATS[piece.kind]
    if piece.side == "centre":
        return _on_trunk(bearer, float(np.clip(along, -0.7, 0.7)), np.array([0, 0, np.copysign(1, above)]))
    if piece.kind == "leg":
        along = {"front_legs": 1.0, "hind_legs": -1.0}.get(piece.group, along)
    angle = np.radians(degrees + 20 * (piece.kind == "wing" and bearer.template.anatomy.upright))
    way = np.array([np.copysign(np.cos(angle), across), 0, np.sin(angle)])
    return _on_trunk(bearer, float(np.clip(along, *span)), way)


def _on_trunk(plan: BodyPlan, along: float, way: Floats) -> Ring:
    """A socket just under the trunk's skin. `along` and `way` are in the trunk's axes and half sizes."""
    origin = plan.middle + along * plan.reach[1] * plan.axes[1]
    outwards = (unit(way) * plan.reach) @ plan.axes
    depth = plan.surface.depth(origin, unit(outwards))
    depth = depth if 0.3 < depth / length(outwards) < 1.6 else length(outwards)
    return Ring(origin + 0.95 * depth * unit(outwards), 0.4 * float(plan.reach.min()))


def _repeated(plans: Plans, first: PlacedPiece, placed: Placement) -> PlacedPiece:
    """Place a copy of a limb further along the trunk, towards its other end."""
    trunk = placed["lower_spine"]
    plan, socket = plans[trunk.owner], first.carried(first.piece.socket.centre)
    local = plan.axes @ (np.linalg.solve(trunk.matrix[:, :3], socket - trunk.matrix[:, 3]) - plan.middle)
    across, along, above = local / plan.reach
    along -= np.copysign(_REPEAT_STEP, along)
    goal = trunk.carried(_on_trunk(plan, along, np.array([across, 0, above])).centre)
    linear = first.matrix[:, :3] * (1.0 if first.piece.kind == "leg" else 0.75)
    parent = "upper_spine" if along > 0 and "upper_spine" in placed else "lower_spine"
    matrix = affine(linear, first.piece.socket.centre, goal)
    return replace(first, name=f"second_{first.name}", parent=parent, matrix=matrix, grafted=True)


def grounded(plans: Plans, placed: Placement) -> dict[str, PlacedPiece]:
    """Stretch every leg to one floor, and put that at height 0. A body without legs rests on it."""
    lowest = {}
    for name, item in placed.items():
        plan = plans[item.owner]
        skin = plan.surface.points(item.piece.members)
        points = skin if len(skin) else plan.template.skeleton.tails[list(item.piece.members)]
        lowest[name] = float(item.carried(points)[:, 2].min())
    legs = [name for name, item in placed.items() if item.piece.kind == "leg"]
    result = dict(placed)
    floor = min(height for name, height in lowest.items() if name != "root")
    if legs:
        trunk = min(lowest[name] for name in TRUNK[1:] if name in placed)
        tops = {name: placed[name].carried(placed[name].piece.socket.centre) for name in legs}
        clearance = 0.3 * min(tops[name][2] - lowest[name] for name in legs)
        floor = min(float(np.mean([lowest[name] for name in legs])), max(trunk - clearance, floor))
        for name, top in tops.items():
            longer = (top[2] - floor) / max(top[2] - lowest[name], 1e-9)
            if longer > _MOST_STRETCH:  # A leg that lies level would become a wall.
                longer, result[name] = _MOST_STRETCH, replace(placed[name], bounded=True)
            wider = longer**0.5 if placed[name].grafted else 1.0
            linear = np.diag([wider, wider, longer]) @ placed[name].matrix[:, :3]
            result[name] = replace(result[name], matrix=affine(linear, placed[name].piece.socket.centre, top))
    lift = np.column_stack([np.zeros((3, 3)), -floor * UP])
    return {name: replace(item, matrix=item.matrix + lift) for name, item in result.items()}
