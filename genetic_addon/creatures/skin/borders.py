"""Finds where a segment's skin ends, as a scalar field that is positive on that segment."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ...body.mesh.surface import Nearest
from ...math3d.arrays import Bools, Floats
from ...math3d.vectors import extent, units
from .host_surface import HostSurface
from .mesh import GraftMesh, sums
from .smoothing import harmonic

_STRAY = 0.2
"""A patch of weights under this share of the largest like it is taken for a painting mistake."""
_LOOSE_AREA, _LOOSE_SIZE = 0.1, 0.25
"""An island under these shares of the largest one's area and the creature's size is never cut."""
_TOUCHING = 0.01
"""The gap within which two surfaces touch, as a share of the creature's size."""
_FLARE = 3.0
"""Skin whose girth grows faster than this, per unit of length, is body: a tube has 0, and a flank 2 pi."""
_JAW = 0.08
"""Skin beside the front of a head, if it is this share of the head's, is a jaw."""
_STALK = 0.6
"""Skin that is under this share of its limb's, the rest being separate islands, is kept whole."""
_MOST_BODY = 0.75
"""The share of the skin on a limb's bones that may turn out to be body."""


def by_weights(mesh: GraftMesh, joints: Bools) -> Floats:
    """(vertices,): a field that is positive on the skin that mostly follows the chosen (joints,)."""
    field = mesh.weights @ joints - 0.5001
    for sign, side in ((1, joints), (-1, ~joints)):
        field = np.where(_stray(mesh, sign * field > 0, side), -field, field)
    return field


def by_shape(mesh: GraftMesh, joints: Collection[int]) -> Floats:
    """(vertices,): positive on a limb or tail, from where it stands clear of the body.

    Automatic weights often give a fin half the flank. So rings are tried from the weights' border towards
    the tip, and the cut is made where they stop shrinking quickly.
    """
    field = by_weights(mesh, np.isin(np.arange(mesh.joint_count), list(joints)))
    inside = field > 0
    crossed = np.ptp(inside[mesh.triangles].astype(int), axis=1) > 0
    limb = inside & np.isin(mesh.islands, mesh.islands[mesh.triangles[crossed]]) & ~_loose(mesh)
    # A separate feather or fin whose root is weighted to the body goes whole with its limb.
    sizes, shares = (np.bincount(mesh.islands, mesh.vertex_areas * own) for own in (1, limb))
    carried = ((shares > 0.5 * sizes) & (sizes < sizes[shares > 0].max(initial=0)))[mesh.islands]
    field, inside, limb = np.where(carried, 0.5, field), inside | carried, limb & ~carried
    crossed &= ~carried[mesh.triangles[:, 0]]
    # A stalk that carries a separate fin or feathers tapers as a flank does, but they would float without it.
    if mesh.vertex_areas[limb].sum() <= _STALK * mesh.vertex_areas[inside].sum():
        return field
    base = mesh.positions[mesh.triangles[crossed]].mean((0, 1))
    distances = np.linalg.norm(mesh.positions - base, axis=1)
    tip = limb & (distances >= 0.75 * distances[limb].max())
    along = harmonic(mesh, tip.astype(float), limb & ~tip)
    near = mesh.touching(limb)
    levels = np.linspace(0.14, 0.95, 28) ** 2
    girths, areas = np.array([_ring(near, along - level) for level in levels]).T
    depths = np.cumsum([0, *(-np.diff(areas) / (girths[1:] + girths[:-1] + 1e-30) * 2)])
    costs = np.where(areas >= (1 - _MOST_BODY) * areas[0], girths + _FLARE * depths, np.inf)
    # The weights' own border is the better line unless the shape clearly says otherwise.
    if costs.min() > 0.95 * _ring(near, field)[0]:
        return field
    return np.where(inside & ~limb, field, along - levels[costs.argmin()])


def with_jaw(mesh: GraftMesh, joints: Collection[int]) -> Floats:
    """(vertices,): a field that is positive on a head and its jaw, which may be weighted to the neck."""
    field = by_weights(mesh, np.isin(np.arange(mesh.joint_count), list(joints)))
    head, areas = field > 0, mesh.vertex_areas
    border = np.intersect1d(mesh.touching(head).triangles, np.flatnonzero(~head))
    if not len(border):
        return field
    middle = np.average(mesh.positions, axis=0, weights=areas * head)
    distances = np.linalg.norm(mesh.positions - middle, axis=1)
    throat = ~head & (distances < 2 * distances[head].max())
    if not areas[throat].sum():
        return field
    ahead = (mesh.positions - middle) @ units(middle - np.average(mesh.positions, 0, areas * throat))
    plane = ahead - ahead[border].min() * 0.9
    regions = mesh.regions(head | (plane > 0))
    whole = np.isin(regions, regions[head]) | (_loose(mesh) & throat & (plane > 0))
    gained = whole & ~head
    if areas[gained & (ahead > 0)].sum() < _JAW * areas[head].sum() or (gained & ~throat).any():
        return field
    return np.where(whole, np.abs(plane), -np.abs(plane))


def _ring(mesh: GraftMesh, field: Floats) -> tuple[float, float]:
    """The length of the line where a field is zero, and roughly the area where it is positive."""
    values, places = field[mesh.triangles], mesh.positions[mesh.triangles]
    following = np.roll(values, -1, axis=1)
    faces, sides = np.nonzero((values > 0) != (following > 0))
    shares = (values / np.where(values == following, 1, values - following))[faces, sides, None]
    ends = places[faces, sides] * (1 - shares) + places[faces, (sides + 1) % 3] * shares
    covered = np.maximum(values, 0).sum(axis=1) / (np.abs(values).sum(axis=1) + 1e-30)
    length = np.linalg.norm(ends[::2] - ends[1::2], axis=1).sum()
    return float(length), float(covered @ np.linalg.norm(mesh.facings, axis=1))


def with_islands_whole(mesh: GraftMesh, field: Floats, nearest: Nearest) -> Floats:
    """The field, with each eye, tooth or spike wholly on one side, and gone if the skin under it is."""
    islands, loose = mesh.islands, _loose(mesh)
    whole = (np.bincount(islands, mesh.vertex_areas * np.sign(field)) > 0)[islands]
    field = np.where(loose, whole - 0.5, field)
    firm = mesh.only(~loose[mesh.triangles[:, 0]])
    kept = firm.touching(field > 0)
    riders = np.flatnonzero(loose & whole)
    if len(riders) and len(kept.triangles):
        gaps = np.full((2, islands.max() + 1), np.inf)
        for row, bearer in zip(gaps, (firm, kept), strict=True):
            heights = HostSurface(bearer, nearest).heights(mesh.positions[riders])
            np.minimum.at(row, islands[riders], np.abs(heights))
        touching = _TOUCHING * extent(mesh.positions)
        field[((gaps[0] < touching) & (gaps[1] > 3 * touching))[islands]] = -0.5
    return field


def _loose(mesh: GraftMesh) -> Bools:
    """(vertices,): whether each is on a small separate island, such as an eye, a tooth or a spike."""
    islands = mesh.islands
    areas = np.bincount(islands, mesh.vertex_areas)
    middles = sums(islands, mesh.positions, len(areas)) / np.bincount(islands)[:, None]
    sizes = np.zeros(len(areas))
    np.maximum.at(sizes, islands, 2 * np.linalg.norm(mesh.positions - middles[islands], axis=1))
    return ((areas < _LOOSE_AREA * areas.max()) & (sizes < _LOOSE_SIZE * extent(mesh.positions)))[islands]


def _stray(mesh: GraftMesh, chosen: Bools, joints: Bools) -> Bools:
    """(vertices,): whether each is in a chosen patch far smaller than another with the same main joint."""
    regions = mesh.regions(chosen)
    count = regions.max() + 1
    areas = np.bincount(regions, mesh.vertex_areas * chosen)
    pulls = sums(regions, mesh.weights * joints * (mesh.vertex_areas * chosen)[:, None], count)
    islands = np.zeros(count, np.int64)
    islands[regions] = mesh.islands
    most = np.zeros((islands.max() + 1, mesh.joint_count))
    np.maximum.at(most, islands, pulls)
    largest = np.zeros(len(most))
    np.maximum.at(largest, islands, areas)
    main = pulls.argmax(axis=1)
    outdone = pulls[np.arange(count), main] < most[islands, main]
    stray = (areas < _STRAY * largest[islands]) & (outdone | (areas < 0.01 * largest[islands]))
    return chosen & stray[regions]
