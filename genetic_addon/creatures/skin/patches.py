"""Makes new skin: a cap over a stump, a bridge between two rims, or a collar from a rim to a surface."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import pairwise

import numpy as np

from ...math3d.arrays import Floats, Ints, smoothstep
from ...math3d.vectors import units
from .host_surface import HostSurface
from .mesh import COLOUR, CORNER_COLUMNS, PLACE, TILT, UNCUT, UV, GraftMesh, extended
from .paint import PATCHES, TILE, Palette
from .rims import Rim, eased, resampled

_MARGIN = 0.1
"""The share of a tile, at each side, that only repeats its edge, so that filtering bleeds nothing in."""
_DOME = 0.45
"""The most that a cap bulges, as a share of its girth: more would be a stump."""


@dataclass(frozen=True, eq=False)
class _LoftRing:
    laps: Floats
    """(n,): how far round the ring each vertex is, in turns."""
    level: float
    """How far across the patch it is, from 0 to 1."""
    points: Floats | None = None
    """(n, columns), for a ring that is new."""
    vertices: Ints | None = None
    """(n,), for one that is in the mesh."""


def capped(mesh: GraftMesh, rim: Rim, palette: Palette) -> GraftMesh:
    """Close a rim with a membrane, which bulges as far as the skin round it was heading outward."""
    laps, facing = rim.laps(), units(rim.opening)
    count = _count(rim)
    fine = _even(4 * count)
    points = resampled(rim.points, laps, fine)
    height = _DOME * rim.girth * np.clip(rim.shares @ rim.flows @ facing, 0, 1)
    rings = [_LoftRing(laps, 0, vertices=rim.vertices)]
    for radius in (0.8, 0.55, 0.28, 0) if rim.smooth else (0.55, 0):
        own = _even(2 * round(count * (radius + 0.15) / 2) if radius else 1)
        ring = _membrane(radius * np.exp(2j * np.pi * own), fine) @ points
        ring[:, :3] += height * (1 - radius**2) * facing
        rings.append(_LoftRing(own, 1 - radius, ring))

    patch, turns, levels = _lofted(mesh, rings, rim)
    spots = (0.5 - _MARGIN) * (1 - levels) * np.exp(2j * np.pi * turns)
    rows, columns = ((np.arange(side) + 0.5) / side - 0.5 for side in TILE)
    texels = (columns + 1j * rows[:, None]).ravel() / (0.5 - _MARGIN)
    texels /= np.maximum(np.abs(texels) / 0.97, 1)
    tile = (_membrane(texels, fine) @ resampled(rim.colours, laps, fine)).reshape(*TILE, 3)
    uvs = np.stack([spots.real, spots.imag], axis=2) + 0.5
    return extended(mesh, [_painted(patch, uvs, tile, rim.materials, palette)])


def bridged(mesh: GraftMesh, host: Rim, guest: Rim, palette: Palette, *, straight: bool = False) -> GraftMesh:
    """Join two rims by a sleeve that is straight, or else leaves each the way its skin was heading."""
    guest = guest.reversed()
    near, far = host.laps(), guest.laps(host)
    laps = _even(max(_count(host), _count(guest)))
    start, end = resampled(host.points, near, laps), resampled(guest.points, far, laps)
    span = end[:, :3] - start[:, :3]
    lengths = np.linalg.norm(span, axis=1, keepdims=True)
    bend = 0.0 if straight else 0.7
    leaving = bend * (eased(resampled(host.flows, near, laps), 2) * lengths - span)
    arriving = bend * (-eased(resampled(guest.flows, far, laps), 2) * lengths - span)
    smooth = host.smooth or guest.smooth
    rings = [_LoftRing(near, 0, vertices=host.vertices)]
    for level in (0.25, 0.5, 0.75) if smooth or straight else (0.5,):
        ring = start + level * (end - start)
        ring[:, :3] += level * (1 - level) * ((1 - level) * leaving - level * arriving)
        rings.append(_LoftRing(laps, level, ring))
    rings.append(_LoftRing(far, 1, vertices=guest.vertices))

    patch, turns, levels = _lofted(mesh, rings, replace(host, smooth=smooth))
    tile = _fade(resampled(host.colours, near, laps), resampled(guest.colours, far, laps))
    materials = np.concatenate([host.materials, guest.materials])
    return extended(mesh, [_painted(patch, _band(turns, levels), tile, materials, palette)])


def collared(mesh: GraftMesh, rim: Rim, surface: HostSurface, flare: float, palette: Palette) -> GraftMesh:
    """Carry a rim down to a surface by a fillet about `flare` wide, and close it underneath.

    The fillet's foot has the surface's own weights, so it stays on it in any pose.
    """
    rim = replace(rim, smooth=rim.smooth or bool(surface.mesh.smooth.mean() > 0.5))
    own, laps = rim.laps(), _even(_count(rim))
    top = resampled(rim.points, own, laps)
    below = surface.under(top[:, :3])
    heights = np.linalg.norm(top[:, :3] - below.positions, axis=1, keepdims=True)
    corner = eased(below.positions)
    along = eased(np.roll(top[:, :3], -1, axis=0) - np.roll(top[:, :3], 1, axis=0))
    outward = units(np.cross(eased(below.normals), along))
    foot = surface.under(eased(corner + outward * (flare + 0.25 * heights)))
    bottom = foot.points.copy()
    bottom[:, :3] -= (0.06 * flare + 0.4 * foot.slack) * foot.normals
    rings = [_LoftRing(own, 0, vertices=rim.vertices)]
    for level in (0.25, 0.5, 0.75, 1) if rim.smooth else (0.5, 1):
        ring = top + level * (bottom - top)
        ring[:, :3] += level * (1 - level) * (2 * corner - top[:, :3] - bottom[:, :3])
        rings.append(_LoftRing(laps, level, ring))
    # Straight down from the foot, and only then across, so that the plug is hidden on a hollow too.
    sunk = bottom.copy()
    sunk[:, :3] -= 0.3 * flare * foot.normals
    rings += [_LoftRing(laps, 1, sunk), _LoftRing(_even(1), 1, sunk.mean(axis=0, keepdims=True))]

    patch, turns, levels = _lofted(mesh, rings, rim)
    # The foot is shaded as the surface is, whatever lies under it.
    first = len(mesh.points) + len(patch.points) - 2 * len(laps) - 1
    tile = _fade(resampled(rim.colours, own, laps), palette.colours(foot.materials, foot.uvs))
    materials = np.concatenate([rim.materials, foot.materials])
    mesh = extended(mesh, [_painted(patch, _band(turns, levels), tile, materials, palette)])
    return _shaded_as(mesh, first, foot.normals)


def _shaded_as(mesh: GraftMesh, first: int, normals: Floats) -> GraftMesh:
    """Set these (n, 3) normals at the vertices from `first` on."""
    ring = np.isin(np.arange(len(mesh.points)), first + np.arange(len(normals)))
    chosen = ring[mesh.triangles]
    vertices = mesh.triangles[chosen]
    corners = mesh.corners.copy()
    corners[chosen, TILT] = normals[vertices - first] - mesh.touching(ring).normals[vertices]
    return replace(mesh, corners=corners)


def _count(rim: Rim) -> int:
    """How many vertices a new ring gets. A rim has too many, as a cut crosses the quads' diagonals too."""
    return 2 * int(np.clip(len(rim.vertices) // 3, 8 if rim.smooth else 5, 24))


def _even(count: int) -> Floats:
    return np.arange(count) / count


def _membrane(spots: np.ndarray, laps: Floats) -> Floats:
    """(spots, laps): the Poisson kernel, which spreads values from a circle to complex places inside."""
    pulls = 1 / np.abs(spots[:, None] - np.exp(2j * np.pi * laps)) ** 2
    return pulls / pulls.sum(axis=1, keepdims=True)


def _fade(first: Floats, last: Floats) -> Floats:
    """A tile that passes from one ring of (n, 3) colours to another."""
    across = smoothstep(((np.arange(TILE[0]) + 0.5) / TILE[0] - _MARGIN) / (1 - 2 * _MARGIN))[:, None, None]
    round_about = (np.arange(TILE[1]) + 0.5) / TILE[1]
    # Mixed as the eye sees them, or the lighter colour would swamp the darker.
    start, end = (np.sqrt(resampled(ring, _even(len(ring)), round_about)) for ring in (first, last))
    return (start + across * (end - start)) ** 2


def _band(turns: Floats, levels: Floats) -> Floats:
    return np.stack([turns, _MARGIN + (1 - 2 * _MARGIN) * levels], axis=2)


def _painted(patch: GraftMesh, uvs: Floats, tile: Floats, neighbours: Ints, palette: Palette) -> GraftMesh:
    plain = palette.plain(neighbours)
    patch.corners[:, :, UV] = uvs if plain else uvs + np.array([0, palette.add_tile(tile)])
    return replace(patch, materials=np.full(len(uvs), plain or PATCHES))


def _lofted(mesh: GraftMesh, rings: Sequence[_LoftRing], like: Rim) -> tuple[GraftMesh, Floats, Floats]:
    """Faces from each ring to the next, to extend the mesh with; and their corners' laps and levels."""
    numbers, total = [], len(mesh.points)
    for ring in rings:
        numbers.append(total + np.arange(len(ring.laps)) if ring.vertices is None else ring.vertices)
        total += len(ring.laps) * (ring.vertices is None)
    triangles, turns, levels, places, polygons = [], [], [], [], []
    for (first, second), (ours, theirs) in zip(pairwise(rings), pairwise(numbers), strict=True):
        gridded = first.laps is second.laps
        sides, steps = _grid(len(ours)) if gridded else _zip(first.laps, second.laps)
        triangles.append(np.where(sides, theirs[steps % len(theirs)], ours[steps % len(ours)]))
        turns.append(np.where(sides, _unrolled(second.laps, steps), _unrolled(first.laps, steps)))
        levels.append(np.where(sides, second.level, first.level))
        places.append(np.resize([0, 1, 2, 0, 2, 3], sides.shape))
        polygons.append(ours[np.arange(len(sides)) // 2] if gridded else np.full(len(sides), -1))
    count = sum(len(strip) for strip in triangles)
    corners = np.zeros((count, 3, CORNER_COLUMNS), np.float32)
    corners[:, :, COLOUR], corners[:, :, PLACE] = like.tint, np.concatenate(places)
    points = np.concatenate([ring.points for ring in rings if ring.points is not None])
    patch = GraftMesh(
        points=points.astype(np.float32),
        joint_count=mesh.joint_count,
        beyond=np.full(len(points), UNCUT),
        triangles=np.concatenate(triangles),
        corners=corners,
        materials=np.full(count, PATCHES),
        smooth=np.full(count, like.smooth),
        polygons=np.concatenate(polygons),
        pieces=np.full(count, like.piece),
    )
    return patch, np.concatenate(turns), np.concatenate(levels)


def _unrolled(laps: Floats, steps: Ints, turn: int = 1) -> Floats:
    return laps[steps % len(laps)] + turn * (steps // len(laps))


def _grid(count: int) -> tuple[Ints, Ints]:
    """The same as `_zip`, for two rings that match: two triangles to each quad."""
    steps = np.add.outer(np.arange(count), np.array([0, 1, 1, 0, 1, 0]))
    return np.resize([0, 0, 1, 0, 1, 1], (2 * count, 3)), steps.reshape(-1, 3)


def _zip(first: Floats, second: Floats) -> tuple[Ints, Ints]:
    """Triangles between two rings: for each corner, which ring it is on and how many steps round that."""
    sides, steps = [], []
    for side, (own, other) in enumerate(((first, second), (second, first))):
        edges = np.arange(len(own) if len(own) > 1 else 0)
        wide = np.arange(-3 * len(other), 3 * len(other))
        # In whole numbers, so that both rings break a tie the same way.
        rings = (np.round(own * 1e8), edges), (np.round(other * 1e8), wide)
        middles = [_unrolled(ring, at, 10**8) + _unrolled(ring, at + 1, 10**8) for ring, at in rings]
        facing = wide[np.searchsorted(middles[1], middles[0], side="right" if side else "left")]
        steps.append(np.column_stack([edges + side, edges + 1 - side, facing]))
        sides.append(np.tile([side, side, 1 - side], (len(edges), 1)))
    return np.concatenate(sides), np.concatenate(steps)
