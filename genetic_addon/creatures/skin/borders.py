"""Where one segment's skin ends and the next begins, as fields that are positive on one side."""

from __future__ import annotations

from collections.abc import Collection

import numpy as np

from ...body.mesh.surface import Nearest
from ...math3d.arrays import Bools, Floats
from ...math3d.vectors import extent, units
from .ground import Ground
from .mesh import Mesh, sums
from .smoothing import harmonic

_STRAY = 0.2
"""A patch of weights under this share of the largest like it is a slip of the brush."""
_LOOSE_AREA, _LOOSE_SIZE = 0.1, 0.25
"""An island under these shares of the largest one's area and the creature's size is never cut."""
_TOUCHING = 0.01
"""As a share of the creature's size."""
_FLARE = 3.0
"""Skin whose girth grows faster than this, per unit of length, is body: a tube has 0, and a flank 2 pi."""
_JAW = 0.08
"""Skin beside the front of a head, if it is this share of the head's, is a jaw."""
_MOST_BODY = 0.75
"""The share of the skin on a limb's bones that may turn out to be body."""


def by_weights(flesh: Mesh, joints: Bools) -> Floats:
    """(vertices,): positive on the skin that mostly follows these (joints,)."""
    field = flesh.weights @ joints - 0.5001
    for sign, side in ((1, joints), (-1, ~joints)):
        field = np.where(_stray(flesh, sign * field > 0, side), -field, field)
    return field


def by_shape(flesh: Mesh, joints: Collection[int]) -> Floats:
    """(vertices,): positive on a limb or tail, from where it stands clear of the body.

    Automatic weights often give a fin half the flank. So rings are tried from the weights' border towards
    the tip, and the cut is made where they stop shrinking quickly.
    """
    field = by_weights(flesh, np.isin(np.arange(flesh.joint_count), list(joints)))
    inside = field > 0
    crossed = np.ptp(inside[flesh.triangles].astype(int), axis=1) > 0
    limb = inside & np.isin(flesh.islands, flesh.islands[flesh.triangles[crossed]]) & ~_loose(flesh)
    if not limb.any():
        return field
    distances = np.linalg.norm(
        flesh.positions - flesh.positions[flesh.triangles[crossed]].mean((0, 1)), axis=1
    )
    tip = limb & (distances >= 0.75 * distances[limb].max())
    along = harmonic(flesh, tip.astype(float), limb & ~tip)
    near = flesh.touching(limb)
    levels = np.linspace(0.14, 0.95, 28) ** 2
    girths, areas = np.array([_ring(near, along - level) for level in levels]).T
    depths = np.cumsum([0, *(-np.diff(areas) / (girths[1:] + girths[:-1] + 1e-30) * 2)])
    costs = np.where(areas >= (1 - _MOST_BODY) * areas[0], girths + _FLARE * depths, np.inf)
    # The weights' own border is the better line unless the shape clearly says otherwise.
    if costs.min() > 0.95 * _ring(near, field)[0]:
        return field
    return np.where(inside & ~limb, field, along - levels[costs.argmin()])


def with_jaw(flesh: Mesh, joints: Collection[int]) -> Floats:
    """(vertices,): positive on a head. A rig with no jaw bone may leave the jaw to the neck's."""
    field = by_weights(flesh, np.isin(np.arange(flesh.joint_count), list(joints)))
    head, areas = field > 0, flesh.vertex_areas
    border = np.intersect1d(flesh.touching(head).triangles, np.flatnonzero(~head))
    if not len(border):
        return field
    middle = np.average(flesh.positions, axis=0, weights=areas * head)
    distances = np.linalg.norm(flesh.positions - middle, axis=1)
    throat = ~head & (distances < 2 * distances[head].max())
    if not areas[throat].sum():
        return field
    ahead = (flesh.positions - middle) @ units(middle - np.average(flesh.positions, 0, areas * throat))
    plane = ahead - ahead[border].min() * 0.9
    regions = flesh.regions(head | (plane > 0))
    whole = np.isin(regions, regions[head]) | (_loose(flesh) & throat & (plane > 0))
    gained = whole & ~head
    if areas[gained & (ahead > 0)].sum() < _JAW * areas[head].sum() or (gained & ~throat).any():
        return field
    return np.where(whole, np.abs(plane), -np.abs(plane))


def _ring(mesh: Mesh, field: Floats) -> tuple[float, float]:
    """The length of the line where a field is zero, and roughly the area where it is positive."""
    values, places = field[mesh.triangles], mesh.positions[mesh.triangles]
    following = np.roll(values, -1, axis=1)
    faces, sides = np.nonzero((values > 0) != (following > 0))
    shares = (values / np.where(values == following, 1, values - following))[faces, sides, None]
    ends = places[faces, sides] * (1 - shares) + places[faces, (sides + 1) % 3] * shares
    covered = np.maximum(values, 0).sum(axis=1) / (np.abs(values).sum(axis=1) + 1e-30)
    length = np.linalg.norm(ends[::2] - ends[1::2], axis=1).sum()
    return float(length), float(covered @ np.linalg.norm(mesh.facings, axis=1))


def with_islands_whole(flesh: Mesh, field: Floats, nearest: Nearest) -> Floats:
    """The field, with each eye, tooth or spike wholly on one side, and gone if the skin under it is."""
    islands, loose = flesh.islands, _loose(flesh)
    whole = (np.bincount(islands, flesh.vertex_areas * np.sign(field)) > 0)[islands]
    field = np.where(loose, whole - 0.5, field)
    firm = flesh.only(~loose[flesh.triangles[:, 0]])
    kept = firm.touching(field > 0)
    riders = np.flatnonzero(loose & whole)
    if len(riders) and len(kept.triangles):
        gaps = np.full((2, islands.max() + 1), np.inf)
        for row, surface in zip(gaps, (firm, kept), strict=True):
            heights = Ground(surface, nearest).heights(flesh.positions[riders])
            np.minimum.at(row, islands[riders], np.abs(heights))
        touching = _TOUCHING * extent(flesh.positions)
        field[((gaps[0] < touching) & (gaps[1] > 3 * touching))[islands]] = -0.5
    return field


def _loose(flesh: Mesh) -> Bools:
    """(vertices,): on an eye, a tooth, a spike or the like."""
    islands = flesh.islands
    areas = np.bincount(islands, flesh.vertex_areas)
    middles = sums(islands, flesh.positions, len(areas)) / np.bincount(islands)[:, None]
    sizes = np.zeros(len(areas))
    np.maximum.at(sizes, islands, 2 * np.linalg.norm(flesh.positions - middles[islands], axis=1))
    return ((areas < _LOOSE_AREA * areas.max()) & (sizes < _LOOSE_SIZE * extent(flesh.positions)))[islands]


def _stray(flesh: Mesh, chosen: Bools, joints: Bools) -> Bools:
    """(vertices,): in a patch of the chosen that is far smaller than another which has its main joint."""
    regions = flesh.regions(chosen)
    count = regions.max() + 1
    areas = np.bincount(regions, flesh.vertex_areas * chosen)
    pulls = sums(regions, flesh.weights * joints * (flesh.vertex_areas * chosen)[:, None], count)
    islands = np.zeros(count, np.int64)
    islands[regions] = flesh.islands
    most = np.zeros((islands.max() + 1, flesh.joint_count))
    np.maximum.at(most, islands, pulls)
    largest = np.zeros(len(most))
    np.maximum.at(largest, islands, areas)
    main = pulls.argmax(axis=1)
    outdone = pulls[np.arange(count), main] < most[islands, main]
    return (
        chosen
        & ((areas < _STRAY * largest[islands]) & (outdone | (areas < 0.01 * largest[islands])))[regions]
    )
