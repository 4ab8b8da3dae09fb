"""Joins a piece to its host: rim to rim where it replaces something, or else seated on the skin."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.mesh.surface import squared_distances
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import units
from .host_surface import HostSurface
from .mesh import GraftMesh, cut, without_scraps
from .paint import Palette
from .patches import bridged, capped, collared
from .rims import Rim, eased, find_rims, resampled
from .smoothing import faired

_SLEEVE = 0.5
"""The least length of a bridge, as a share of the narrower rim's radius."""
_TAPER = 0.35
"""The share of the difference between two rims that the bridge makes up. The skin behind takes the rest."""
_DEEPEST = 0.65
"""The share of a piece's length that a join may reshape, so that feet and tips stay where they are."""
_BRIDGE_SMOOTHING, _CAP_SMOOTHING = 0.5, 0.8
"""How far the skin is smoothed about a bridge and about a stump, in radii of the rim."""
_LEAST_LEFT = 0.4
"""The share of a piece's area that trimming must leave."""


@dataclass(frozen=True, eq=False)
class RimOffset:
    """A change to a rim's points, which fades out into the skin behind it."""

    rim: Rim
    changes: Floats
    """(n, columns), as the mesh's points."""


@dataclass(frozen=True, eq=False)
class RimJoin:
    host: Rim
    guest: Rim
    host_share: float
    """The host's share of the reshaping."""
    straight: bool = False
    """Whether the bridge is left as a plain cone. Smoothing would pinch a long one."""

    def pulls(self, joint_count: int) -> tuple[RimOffset, RimOffset]:
        """The offsets that leave the rims facing each other, a short way apart, and moving nearly alike."""
        host, guest = self.host, self.guest.reversed()
        near, far = host.laps(), guest.laps(host)
        axis = units(units(host.opening) + units(guest.opening))
        laps = np.arange(48) / 48
        apart = resampled(guest.points, far, laps) - resampled(host.points, near, laps)
        apart[:, :3] = eased(apart[:, :3], 3)
        along = apart[:, :3] @ axis
        across = _TAPER * (apart[:, :3] - along[:, None] * axis)
        least = _SLEEVE * min(host.radius, guest.radius) + 0.8 * np.linalg.norm(across, axis=1).mean()
        changes = -0.5 * apart
        changes[:, :3] = across + np.maximum(along, least)[:, None] * axis - apart[:, :3]
        changes[:, 3 + joint_count :] = 0
        return (
            RimOffset(host, -self.host_share * resampled(changes, laps, near)),
            RimOffset(guest, (1 - self.host_share) * resampled(changes, laps, far)),
        )


def join_rims(mesh: GraftMesh, joins: Sequence[RimJoin], palette: Palette) -> GraftMesh:
    mesh = pulled(mesh, [pull for join in joins for pull in join.pulls(mesh.joint_count)])
    near = np.zeros(len(mesh.points), bool)
    for join in (join for join in joins if not join.straight):
        step = abs(join.host.radius - join.guest.radius)
        for rim, share in ((join.host, join.host_share), (join.guest, 1 - join.host_share)):
            near |= _near(mesh, rim.on(mesh), share * (_BRIDGE_SMOOTHING * rim.radius + step))
    for join in joins:
        mesh = bridged(mesh, join.host.on(mesh), join.guest.on(mesh), palette, straight=join.straight)
        near = np.append(near, np.full(len(mesh.points) - len(near), not join.straight))
    return faired(mesh, near) if near.any() else mesh


def close_stumps(mesh: GraftMesh, stumps: Sequence[Rim], limbs: Sequence[int], palette: Palette) -> GraftMesh:
    """Cap each stump and smooth it into the body, sparing the skin on the joints of `limbs`."""
    count, near = len(mesh.points), np.zeros(len(mesh.points), bool)
    for rim in stumps:
        near |= _near(mesh, rim, _CAP_SMOOTHING * rim.radius)
    near &= mesh.weights[:, list(limbs)].sum(axis=1) < 0.5
    for rim in stumps:
        mesh = capped(mesh, rim, palette)
    return faired(mesh, np.append(near, np.ones(len(mesh.points) - count, bool))) if stumps else mesh


def _near(mesh: GraftMesh, rim: Rim, reach: float) -> Bools:
    """(vertices,): the skin that runs on from a rim for this far, but never most of a small island."""
    island = np.flatnonzero(mesh.islands == mesh.islands[rim.vertices[0]])
    gaps = np.sqrt(squared_distances(mesh.positions[island], rim.outline).min(axis=1))
    near = np.zeros(len(mesh.points), bool)
    near[island] = gaps < min(reach, 0.4 * gaps.max())
    regions = mesh.regions(near)
    return near & np.isin(regions, regions[rim.vertices])


def pulled(mesh: GraftMesh, pulls: Sequence[RimOffset]) -> GraftMesh:
    """Apply offsets together, so that both sides match. They bend space, so eyes and teeth follow."""
    points = mesh.points.copy()
    for piece in {pull.rim.piece for pull in pulls}:
        vertices = np.unique(mesh.triangles[mesh.pieces == piece])
        total, claims = np.zeros((len(vertices), points.shape[1])), np.full(len(vertices), 1e-30)
        for pull in (pull for pull in pulls if pull.rim.piece == piece):
            rim = pull.rim
            gaps = np.sqrt(squared_distances(mesh.positions[vertices], rim.outline).min(axis=1)) / rim.radius
            moved = np.linalg.norm(pull.changes[:, :3], axis=1).max() / rim.radius
            reach = min(0.8 + 2.5 * moved, _DEEPEST * gaps.max()) + 1e-9
            near = gaps < reach
            distances = np.sqrt(squared_distances(mesh.positions[vertices[near]], rim.positions)) / rim.radius
            gaps, shares = distances.min(axis=1), rim.shares / (distances + 1e-4) ** 3
            fade = 1 - gaps / reach
            claim = fade / (gaps + 1e-4) ** 2
            spread = shares / shares.sum(axis=1, keepdims=True) @ pull.changes
            total[near] += (claim * fade**2 * (2 - fade))[:, None] * spread
            claims[near] += claim
        points[vertices] += total / claims[:, None]
    weights = points[:, 3 : 3 + mesh.joint_count]
    np.maximum(weights, 0, out=weights)
    weights /= weights.sum(axis=1, keepdims=True)
    return replace(mesh, points=points)


def seat(
    mesh: GraftMesh, roots: Sequence[Rim], own: Bools, surface: HostSurface, palette: Palette
) -> GraftMesh:
    """Trims what lies in the host at a piece's open end, and flares the rest into the host's skin.

    `own` are the (joints,) of the piece and of all that hangs from it.
    """
    piece, flare = roots[0].piece, max(0.6 * roots[0].girth, 0.22 * roots[0].radius)
    vertices = np.unique(mesh.triangles[mesh.pieces == piece])
    mesh = _reweighted_to_host(mesh, vertices, own, surface)
    mesh = pulled(mesh, [_reaching(rim.on(mesh), surface, flare) for rim in roots])
    heights = np.full(len(mesh.points), np.inf)
    heights[vertices] = surface.heights(mesh.positions[vertices])
    edge = np.concatenate([rim.vertices for rim in roots])
    for margin in (flare, flare / 3):
        low = heights < margin
        regions = mesh.regions(low)
        buried = low & np.isin(regions, regions[edge])
        if mesh.vertex_areas[buried].sum() < (1 - _LEAST_LEFT) * mesh.vertex_areas[vertices].sum():
            field = np.where(buried, 1, np.where(low, -1, 1)) * np.minimum(heights - margin, 1e9)
            count = len(mesh.points)
            mesh = without_scraps(cut(mesh, field + 1e-12, np.full(count, roots[0].beyond)), piece)
            edge = np.concatenate([edge, np.arange(count, len(mesh.points))])
            break
    for rim in find_rims(mesh, palette):
        if rim.piece != piece or not np.isin(rim.vertices, edge).any():
            continue
        if rim.closed:
            mesh = collared(mesh, rim, surface, min(flare, rim.radius), palette)
        else:  # The edge of a sheet, which is simply tucked in.
            spots = surface.under(rim.positions)
            changes = spots.points - rim.points
            changes[:, :3] -= 0.3 * flare * spots.normals
            mesh = pulled(mesh, [RimOffset(rim, changes)])
    return mesh


def _reaching(rim: Rim, surface: HostSurface, flare: float) -> RimOffset:
    """Draws a rim that stands off the host most of the way to it, and half onto the host's bones."""
    spots = surface.under(rim.positions)
    heights = np.maximum(surface.heights(rim.positions) - flare, 0)
    changes = (spots.points - rim.points) / 2
    changes[:, :3] = -0.8 * eased(heights[:, None], 2) * units(rim.shares @ spots.normals)
    changes[:, 3 + surface.mesh.joint_count :] = 0
    return RimOffset(rim, changes)


def _reweighted_to_host(mesh: GraftMesh, vertices: Ints, own: Bools, surface: HostSurface) -> GraftMesh:
    """Replace a piece's weights on its old body's joints by those of the host's skin beside it."""
    weights = mesh.weights[vertices]
    owed = weights @ ~own
    chosen = owed > 0
    columns = slice(3, 3 + mesh.joint_count)
    points = mesh.points.copy()
    beside = surface.under(mesh.positions[vertices[chosen]]).points[:, columns]
    points[vertices[chosen], columns] = weights[chosen] * own + owed[chosen, None] * beside
    return replace(mesh, points=points)


def opened(mesh: GraftMesh, piece: int, surface: HostSurface) -> GraftMesh:
    """Cut open a piece that was modelled closed, where it is nearest its host, so that it can be seated."""
    vertices = np.unique(mesh.triangles[mesh.pieces == piece])
    heights = surface.heights(mesh.positions[vertices])
    if heights.min() < 0:
        return mesh
    field = np.ones(len(mesh.points))
    field[vertices] = heights - heights.min() - 0.05 * np.ptp(heights)
    return cut(mesh, field, np.full(len(field), 0))
