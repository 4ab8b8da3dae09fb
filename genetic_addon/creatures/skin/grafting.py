"""Grafts the skin: cuts out the pieces, bridges matching rims, caps stumps and seats what is left."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...body.appearance.materials import Material
from ...body.mesh.parts import Part
from ...body.mesh.surface import Nearest
from ...math3d.arrays import Bools
from ..coat.painting import Origins, coated
from ..shape.keys import shape_keys, with_shape_keys
from ..skeleton.crossover import Cross, joint_map
from .convert import as_part, expressions, welded_mesh
from .floating import without_gap
from .host_surface import HostSurface
from .joins import RimJoin, close_stumps, join_rims, opened, seat
from .mesh import UNCUT, GraftMesh, joined
from .paint import Palette
from .pieces import SkinPiece, cut_out, donor_of, find_pieces
from .rims import Rim, find_rims
from .tails import is_fleshy_tail, tail_join

_NAME = "Body"
_AXIAL = {"spine": 0.5, "neck": 0.5, "head": 0.7}
"""The host's share of the reshaping at a join on the body's axis. It is larger to spare a face."""
_LIMB = 0.25
_WIDEST = 1.6
"""A limb or tail over this many times as thick as the stump is seated on the skin round it instead."""


def graft(cross: Cross, nearest: Nearest) -> tuple[dict[str, Part], dict[str, Material]]:
    """The hybrid's meshes and their materials: one mesh, unless it is simply one of its parents."""
    parents = {parent: plan.template for parent, plan in cross.plans.items()}
    if cross.is_parent:
        parent, joints = parents[cross.design.host], joint_map(cross, cross.design.host).astype(np.int32)
        parts = {name: replace(part, joints=joints[part.joints]) for name, part in parent.parts.items()}
        return parts, dict(parent.materials)

    pieces = find_pieces(cross)
    palette = Palette()
    givers = sorted({piece.first.skin for piece in pieces})
    keys = {name: key for giver in givers for name, key in expressions(parents[giver]).items()}
    # A parent that gives no part still passes on its coat.
    blended = bool(cross.design.coat or cross.reshapings)
    read = parents if blended else givers
    wholes = {p: welded_mesh(parents[p], list(keys), palette) for p in read}
    if cross.reshapings:
        wholes = {p: with_shape_keys(whole, cross.reshapings[p]) for p, whole in wholes.items()}
        keys |= shape_keys()
    donors = {g: donor_of(cross.plans[g], wholes[g]) for g in givers}
    meshes = [cut_out(donors[piece.first.skin], cross, piece, nearest) for piece in pieces]
    mesh = joined([replace(one, pieces=one.pieces + number) for number, one in enumerate(meshes)])

    carried = _carried(pieces, len(cross.skeleton))
    mesh, tails = _tail_joins(mesh, cross, pieces, carried, palette) if cross.reshapings else (mesh, [])
    taken = {int(vertex) for join in tails for vertex in (join.host.vertices[0], join.guest.vertices[0])}
    rims = [rim for rim in find_rims(mesh, palette) if taken.isdisjoint(rim.vertices.tolist())]
    joins = tails + _rim_joins(rims, pieces, carried)
    mesh = join_rims(mesh, joins, palette)
    seated = sorted(set(range(1, len(pieces))) - {join.guest.piece for join in joins})
    for number in seated:
        anchor = cross.skeleton.parents[pieces[number].joints[0]]
        mesh = _reweighted_to_body(mesh, number, carried[number], anchor)
    stumps = [rim for rim in find_rims(mesh, palette) if not (rim.piece in seated and _is_root(rim, carried))]
    mesh = close_stumps(mesh, [rim for rim in stumps if rim.closed], _limb_joints(cross), palette)
    for number in seated:
        bearing = _bearing(mesh, number, cross, pieces)
        if bearing.any() and number in mesh.pieces:
            mesh = _seated(mesh, number, carried, HostSurface(mesh.only(bearing).compact(), nearest), palette)
    for number in (n for n, piece in enumerate(pieces) if n and piece.first.kind in ("tail", "fin", "wing")):
        mesh = without_gap(mesh, number, nearest)
    if blended:
        mesh = coated(mesh, cross, wholes, _origins(mesh, cross, pieces), palette)
    part, materials = as_part(mesh, _NAME, keys, palette)
    return {part.name: part}, {material.name: material for material in materials}


def _origins(mesh: GraftMesh, cross: Cross, pieces: Sequence[SkinPiece]) -> Origins:
    parents = [piece.first.skin for piece in pieces]
    foreign = [number for number, piece in enumerate(pieces) if parents[number] != parents[piece.host or 0]]
    vertices = np.unique(mesh.triangles[np.isin(mesh.pieces, foreign)])
    # A long bridge also has a rim on its host, where the skin of the same joints was cut away.
    stumps = np.isin(mesh.beyond, [joint for number in foreign for joint in pieces[number].joints])
    stumps &= np.bincount(mesh.triangles.ravel(), minlength=len(stumps)) > 0
    joins = mesh.positions[np.union1d(vertices[mesh.beyond[vertices] != UNCUT], np.flatnonzero(stumps))]
    # A limb that was modelled closed is pushed into the body, and has no cut.
    items = [cross.placed[pieces[number].first.name] for number in foreign]
    sockets = [item.carried(item.piece.socket.centre) for item in items if item.piece.limb]
    return Origins(parents, np.vstack([joins[:: len(joins) // 400 + 1], *sockets]))


def _carried(pieces: Sequence[SkinPiece], joint_count: int) -> Bools:
    """(pieces, joints): the joints of each piece and of all that hangs from it."""
    carried = np.zeros((len(pieces), joint_count), bool)
    carried[0] = True
    for number, piece in reversed(list(enumerate(pieces))):
        carried[number, piece.joints] = True
        carried[piece.host or 0] |= carried[number]
    return carried


def _is_root(rim: Rim, carried: Bools) -> bool:
    """Whether a rim is where its piece was cut from its old body."""
    return not carried[rim.piece, rim.beyond]


def _tail_joins(
    mesh: GraftMesh, cross: Cross, pieces: Sequence[SkinPiece], carried: Bools, palette: Palette
) -> tuple[GraftMesh, list[RimJoin]]:
    """The mesh with its rump opened for a fleshy tail, and that tail's join, if it has one."""
    for number, piece in enumerate(pieces):
        if is_fleshy_tail(cross, piece):
            roots = [
                rim for rim in find_rims(mesh, palette) if rim.piece == number and _is_root(rim, carried)
            ]
            limbs = np.isin(np.arange(mesh.joint_count), _limb_joints(cross))
            if (
                len(roots) == 1
                and roots[0].closed
                and (found := tail_join(mesh, cross, piece, roots[0], limbs, palette))
            ):
                return found[0], [found[1]]
    return mesh, []


def _rim_joins(rims: Sequence[Rim], pieces: Sequence[SkinPiece], carried: Bools) -> list[RimJoin]:
    """Pair each piece's open end with a stump on its host, where one suits it."""
    joins: list[RimJoin] = []
    free = [rim for rim in rims if rim.closed]
    for number, piece in enumerate(pieces):
        guest = next((rim for rim in free if rim.piece == number and _is_root(rim, carried)), None)
        if guest is None:
            continue
        stumps = [rim for rim in free if rim.piece < number and _suits(rim, guest, piece, carried)]
        if stumps:
            joins.append(RimJoin(stumps[0], guest, _AXIAL.get(piece.first.kind, _LIMB)))
            free = [rim for rim in free if rim not in (stumps[0], guest)]
    return joins


def _suits(stump: Rim, guest: Rim, piece: SkinPiece, carried: Bools) -> bool:
    apart = np.linalg.norm(stump.centre - guest.centre) / (stump.radius + guest.radius)
    if apart > 1.5 or stump.opening @ guest.opening >= 0 or _is_root(stump, carried):
        return False
    if piece.first.kind in _AXIAL:
        in_line = abs(stump.centre[0] - guest.centre[0]) < stump.radius / 2
        return bool(stump.piece == piece.host and in_line and apart < 1)
    # Both legs may have left one opening between them.
    straddles = piece.first.side != "centre" and abs(stump.centre[0]) < 0.3 * stump.radius
    slim_enough = guest.radius < _WIDEST * stump.radius
    return bool(carried[guest.piece, stump.beyond]) and slim_enough and not straddles


def _reweighted_to_body(mesh: GraftMesh, number: int, joints: Bools, anchor: int) -> GraftMesh:
    """Move the earlier pieces' weights on a seated piece's joints to `anchor`, so they follow the body."""
    vertices = np.unique(mesh.triangles[mesh.pieces < number])
    weights = mesh.weights[vertices] * ~joints
    weights[:, anchor] += mesh.weights[vertices] @ joints
    points = mesh.points.copy()
    points[vertices, 3 : 3 + mesh.joint_count] = weights
    return replace(mesh, points=points)


def _seated(
    mesh: GraftMesh, number: int, carried: Bools, surface: HostSurface, palette: Palette
) -> GraftMesh:
    def roots() -> list[Rim]:
        return [rim for rim in find_rims(mesh, palette) if rim.piece == number and _is_root(rim, carried)]

    if not roots():
        mesh = opened(mesh, number, surface)
    return seat(mesh, found, carried[number], surface, palette) if (found := roots()) else mesh


def _bearing(mesh: GraftMesh, number: int, cross: Cross, pieces: Sequence[SkinPiece]) -> Bools:
    """(triangles,): the skin that a piece may be seated on: the body's axis, and no limb."""
    hosts = [n for n, piece in enumerate(pieces[:number]) if piece.first.kind in _AXIAL]
    bearing = np.isin(mesh.pieces, hosts)
    trunk = bearing & (mesh.weights[:, _limb_joints(cross)].sum(axis=1)[mesh.triangles].min(axis=1) < 0.7)
    return trunk if trunk.any() else bearing


def _limb_joints(cross: Cross) -> list[int]:
    return [joint for limb in cross.anatomy.limbs for joint in limb.members if joint not in limb.girdle]
