"""The order of the work: cut, bridge, cap, seat."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...body.appearance.materials import Material
from ...body.mesh.parts import Part
from ...body.mesh.surface import Nearest
from ...body.template import Template
from ...math3d.arrays import Bools
from ..skeleton.crossover import Cross
from .convert import as_part, expressions, flesh_of
from .ground import Ground
from .joins import Meeting, heal, meet, opened, seat
from .mesh import Mesh, joined
from .paint import Palette
from .pieces import Piece, cut_out, donor_of, find_pieces
from .rims import Rim, find_rims

_NAME = "Body"
_AXIAL = {"spine": 0.5, "neck": 0.5, "head": 0.7}
"""The host's share of the reshaping at a join on the body's axis. A face is spared."""
_LIMB = 0.25
_WIDEST = 1.6
"""A limb or tail that is more times as thick as the stump is seated on the skin round it instead."""


def graft(
    cross: Cross, a: Template, b: Template, nearest: Nearest
) -> tuple[dict[str, Part], dict[str, Material]]:
    """The hybrid's meshes and their materials: one mesh, unless it is simply one of its parents."""
    parents = {"a": a, "b": b}
    if cross.is_parent:
        skin = cross.segments[0].skin
        joints = cross.fits[skin].joints.astype(np.int32)
        parts = {
            name: replace(part, joints=joints[part.joints]) for name, part in parents[skin].parts.items()
        }
        return parts, dict(parents[skin].materials)

    pieces = find_pieces(cross)
    palette = Palette()
    givers = sorted({piece.first.skin for piece in pieces})
    keys = {name: key for giver in givers for name, key in expressions(parents[giver]).items()}
    donors = {g: donor_of(cross.plans[g], flesh_of(parents[g], list(keys), palette)) for g in givers}
    meshes = [cut_out(donors[piece.first.skin], cross, piece, nearest) for piece in pieces]
    mesh = joined([replace(one, pieces=one.pieces + number) for number, one in enumerate(meshes)])

    carried = _carried(pieces, len(cross.skeleton))
    rims = find_rims(mesh, palette)
    meetings = _meetings(rims, pieces, carried)
    mesh = meet(mesh, meetings, palette)
    seated = sorted(set(range(1, len(pieces))) - {meeting.guest.piece for meeting in meetings})
    for number in seated:
        mesh = _released(mesh, number, carried[number], cross.skeleton.parents[pieces[number].joints[0]])
    stumps = [rim for rim in find_rims(mesh, palette) if not (rim.piece in seated and _is_root(rim, carried))]
    mesh = heal(mesh, [rim for rim in stumps if rim.closed], _limb_joints(cross), palette)
    for number in seated:
        mesh = _seated(mesh, number, cross, pieces, carried, nearest, palette)
    part, materials = as_part(mesh, _NAME, keys, palette)
    return {part.name: part}, {material.name: material for material in materials}


def _carried(pieces: Sequence[Piece], joint_count: int) -> Bools:
    """(pieces, joints): the joints of each piece and of all that hangs from it."""
    carried = np.zeros((len(pieces), joint_count), bool)
    carried[0] = True
    for number, piece in reversed(list(enumerate(pieces))):
        carried[number, piece.joints] = True
        carried[piece.host or 0] |= carried[number]
    return carried


def _is_root(rim: Rim, carried: Bools) -> bool:
    """Whether it is where its piece left its old body."""
    return not carried[rim.piece, rim.beyond]


def _meetings(rims: Sequence[Rim], pieces: Sequence[Piece], carried: Bools) -> list[Meeting]:
    """The pieces whose open ends suit a stump on their host."""
    meetings: list[Meeting] = []
    free = [rim for rim in rims if rim.closed]
    for number, piece in enumerate(pieces):
        guest = next((rim for rim in free if rim.piece == number and _is_root(rim, carried)), None)
        if guest is None:
            continue
        stumps = [rim for rim in free if rim.piece < number and _suits(rim, guest, piece, carried)]
        if stumps:
            meetings.append(Meeting(stumps[0], guest, _AXIAL.get(piece.first.kind, _LIMB)))
            free = [rim for rim in free if rim not in (stumps[0], guest)]
    return meetings


def _suits(stump: Rim, guest: Rim, piece: Piece, carried: Bools) -> bool:
    apart = np.linalg.norm(stump.centre - guest.centre) / (stump.radius + guest.radius)
    if apart > 1.5 or stump.opening @ guest.opening >= 0 or _is_root(stump, carried):
        return False
    if piece.first.kind in _AXIAL:
        return bool(
            stump.piece == piece.host
            and abs(stump.centre[0] - guest.centre[0]) < stump.radius / 2
            and apart < 1
        )
    # Both legs may have left one opening between them.
    straddles = piece.first.side != "centre" and abs(stump.centre[0]) < 0.3 * stump.radius
    return (
        bool(carried[guest.piece, stump.beyond]) and guest.radius < _WIDEST * stump.radius and not straddles
    )


def _released(mesh: Mesh, number: int, joints: Bools, anchor: int) -> Mesh:
    """The skin that a piece is seated on follows the body, not the limb that takes its old limb's place."""
    vertices = np.unique(mesh.triangles[mesh.pieces < number])
    weights = mesh.weights[vertices] * ~joints
    weights[:, anchor] += mesh.weights[vertices] @ joints
    points = mesh.points.copy()
    points[vertices, 3 : 3 + mesh.joint_count] = weights
    return replace(mesh, points=points)


def _seated(
    mesh: Mesh,
    number: int,
    cross: Cross,
    pieces: Sequence[Piece],
    carried: Bools,
    nearest: Nearest,
    palette: Palette,
) -> Mesh:
    bearing = _bearing(mesh, number, cross, pieces)
    if not bearing.any() or number not in mesh.pieces:
        return mesh
    ground = Ground(mesh.only(bearing).compact(), nearest)

    def roots() -> list[Rim]:
        return [rim for rim in find_rims(mesh, palette) if rim.piece == number and _is_root(rim, carried)]

    if not roots():
        mesh = opened(mesh, number, 0, ground)
    return seat(mesh, found, carried[number], ground, palette) if (found := roots()) else mesh


def _bearing(mesh: Mesh, number: int, cross: Cross, pieces: Sequence[Piece]) -> Bools:
    """(triangles,): the skin that a piece may be seated on: the body's axis, and no limb."""
    hosts = [n for n, piece in enumerate(pieces[:number]) if piece.first.kind in _AXIAL]
    bearing = np.isin(mesh.pieces, hosts)
    trunk = bearing & (mesh.weights[:, _limb_joints(cross)].sum(axis=1)[mesh.triangles].min(axis=1) < 0.7)
    return trunk if trunk.any() else bearing


def _limb_joints(cross: Cross) -> list[int]:
    return [joint for limb in cross.anatomy.limbs for joint in limb.members if joint not in limb.girdle]
