"""Finds where people can sit on a mesh: the rows of a stand, benches and chairs.

A seat is a level face with room above it and a drop in front of it. Lengths are metres, for people of 1.75 m.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Callable, Iterator
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import UP, norms, units
from .surface import Rays, area_normals

SEAT_WIDTH = 0.55
_STEEPEST, _CORNER = np.radians(25), np.radians(35)
_DROPS = (0.22, 0.8)
"""How far below a seat the feet may be. A lower edge is a stair, and a higher one a wall."""
_FEET = (0.15, 0.35, 0.6)
"""How far before the edge a floor is looked for. Open bleachers have only the next bench."""
_SHALLOWEST, _NARROWEST, _DEEPEST = 0.14, 0.28, 0.22
"""A seat's least depth and width, and how far behind its edge the hips are at most."""
_CHAIR = 0.75
"""A level patch that is no larger is one seat, whatever its outline."""
_Cast = Callable[[Floats, Floats, float], Floats]


@dataclass(frozen=True, eq=False)
class Seats:
    places: Floats
    """(seats, 3): the points of the seats that are under the hips."""
    headings: Floats
    """(seats,): turns about Z, where 0 faces -Y."""
    floors: Floats
    """(seats,): how far below each the feet rest."""

    def __len__(self) -> int:
        return len(self.places)

    def only(self, kept: Bools | Ints) -> Seats:
        return Seats(self.places[kept], self.headings[kept], self.floors[kept])


def find_seats(
    triangles: Floats,
    rays: Rays,
    weights: Floats | None = None,
    *,
    width: float = SEAT_WIDTH,
    scale: float = 1.0,
    towards: Floats | None = None,
) -> Seats:
    """Return the seats on (triangles, 3, 3), `width` apart, for people who are `scale` times 1.75 m tall.

    People face away from a backrest or a higher row and, where there is none, to the (3,) point `towards`.
    With (triangles, 3) `weights`, only faces that have some are sat on.
    """
    triangles, width = triangles / scale, width / scale
    normals = area_normals(triangles)
    level = np.abs(normals[:, 2]) > np.cos(_STEEPEST) * norms(normals)
    level &= True if weights is None else weights.min(axis=1) > 0
    if not level.any():
        return Seats(np.zeros((0, 3)), np.zeros(0), np.zeros(0))
    middle = triangles.mean(axis=(0, 1))  # Rays are cast in single precision.
    triangles = triangles - middle
    corners = np.arange(3 * len(triangles)).reshape(-1, 3)

    def cast(origins: Floats, ways: Floats, reach: float) -> Floats:
        pairs = np.stack(np.broadcast_arrays(origins, ways), axis=-2)
        flat, labels = pairs.reshape(-1, 2, 3), np.zeros(len(corners), np.int64)
        found = rays(triangles.reshape(-1, 3), corners, labels, flat, np.ones(len(flat), np.int64), reach)
        return found.reshape(pairs.shape[:-2])

    # A sheet's faces may point either way, so all are wound as seen from above.
    tops = np.where(normals[level, 2, None, None] > 0, triangles[level], triangles[level][:, ::-1])
    offers = [offer for outline in _outlines(tops) for offer in _offers(outline, width)]
    edges, ways, lengths = (np.array([offer[n] for offer in offers], float) for n in range(3))
    if not offers:
        return Seats(np.zeros((0, 3)), np.zeros(0), np.zeros(0))
    places, floors, backed = _tried(edges, ways, cast, float(triangles[..., 2].min()))
    wanted = (0, -1, 0) if towards is None else units((towards / scale - middle - places) * (1, 1, 0))
    scores = 4 * backed + 2 * np.minimum(lengths / (2 * width), 1) + 0.9 * (ways * wanted).sum(axis=1)
    scores += 3 * (backed & (lengths == 0))
    usable = np.flatnonzero(np.isfinite(floors))
    best_first = usable[np.argsort(-scores[usable].round(2), kind="stable")]
    kept = np.sort(best_first[_apart(places[best_first], ways[best_first], lengths[best_first], width)])
    chairs, ends = lengths[kept] == 0, (lengths[kept] < 2 * width) & ~backed[kept]
    if chairs.sum() > 3 * (~chairs).sum():  # Nobody sits on the steps that carry the chairs.
        kept = kept[chairs]
    elif backed[kept].sum() > 3 * ends.sum():  # Nor does anyone sit sideways, on the end of a row.
        kept = kept[~ends]
    return Seats(
        (places[kept] + middle) * scale, np.arctan2(ways[kept, 0], -ways[kept, 1]), floors[kept] * scale
    )


def _outlines(tops: Floats) -> Iterator[Floats]:
    """Yield the (points, 3) rims of the level patches. Each is closed, and has its patch on the left."""
    points, corners = np.unique(tops.reshape(-1, 3).round(3) + 0.0, axis=0, return_inverse=True)
    faces = corners.reshape(-1, 3)
    sides = set(zip(faces.ravel().tolist(), np.roll(faces, -1, axis=1).ravel().tolist(), strict=True))
    onward = defaultdict(list)
    for start, stop in sorted(sides):
        if (stop, start) not in sides:
            onward[start].append(stop)
    for first in list(onward):
        while onward[first]:
            rim = [first, onward[first].pop()]
            while rim[-1] != first and onward[rim[-1]]:
                rim.append(onward[rim[-1]].pop())
            yield points[rim]


def _offers(rim: Floats, width: float) -> Iterator[tuple[Floats, Floats, float]]:
    """Yield each point of a rim where someone might sit, the way out there, and the length of that side.

    For a chair the length is 0.
    """
    if np.ptp(rim[:, :2], axis=0).max() < _CHAIR:
        yield from _sides_of_chair(rim)
        return
    steps = np.diff(rim, axis=0)
    ways = units(steps * (1, 1, 0))
    corners = np.flatnonzero((ways * np.roll(ways, 1, axis=0)).sum(axis=1) < np.cos(_CORNER))
    corners = corners if len(corners) else np.zeros(1, np.intp)
    for start, stop in zip(corners, [*corners[1:], corners[0] + len(steps)], strict=True):
        side = rim[np.arange(start, stop + 1) % len(steps)]
        gone = np.concatenate([[0], np.cumsum(norms(np.diff(side, axis=0)))])
        if gone[-1] >= _NARROWEST:
            count = max(int(gone[-1] / width + 0.01), 1)
            along = (np.arange(count) + 0.5) * gone[-1] / count + np.array([[-0.1], [0], [0.1]])
            before, at, after = np.stack([np.interp(along, gone, axis) for axis in side.T], axis=-1)
            for point, way in zip(at, units(np.cross(after - before, UP)), strict=True):
                yield point, way, gone[-1]


def _sides_of_chair(rim: Floats) -> Iterator[tuple[Floats, Floats, float]]:
    """Yield the middles of the sides of the smallest rectangle around a seat of any outline."""
    alongs = units(np.diff(rim, axis=0) * (1, 1, 0))
    acrosses = np.cross(alongs, UP)
    best = (
        np.ptp(rim @ alongs.T, axis=0) * np.ptp(rim @ acrosses.T, axis=0) + (norms(alongs) < 0.5)
    ).argmin()
    axes = np.array([alongs[best], acrosses[best], UP])
    low, high = (rim @ axes.T).min(axis=0), (rim @ axes.T).max(axis=0)
    for axis in (0, 1):
        for way in (axes[axis], -axes[axis]) if (high - low)[1 - axis] >= _NARROWEST else ():
            yield (low + high) / 2 @ axes + way * (high - low)[axis] / 2, way, 0.0


def _tried(edges: Floats, ways: Floats, cast: _Cast, ground: float) -> tuple[Floats, Floats, Bools]:
    """Return where the hips would be, the drop (infinite where nobody can sit), and which have a back."""
    depths = np.arange(0.02, 2 * _DEEPEST, 0.06)
    outs = np.concatenate([-depths, _FEET])
    probes = edges[:, None] + outs[:, None] * ways[:, None]
    below = cast(probes + 0.15 * UP, -UP, 2.0) - 0.15
    firm = np.cumprod(np.abs(below[:, : len(depths)]) < 0.1, axis=1).sum(axis=1)
    hips = np.maximum(firm - 1, 0) // 2 + (firm == len(depths))
    rows = np.arange(len(edges))
    places = probes[rows, hips] - np.nan_to_num(below[rows, hips, None], posinf=0) * UP
    # The ground need not be part of the mesh, so its lowest point stands in for it.
    drops = np.minimum(below[:, len(depths) :], edges[:, 2:] - ground)
    floors = drops[rows, (drops < _DROPS[1]).argmax(axis=1)] + places[:, 2] - edges[:, 2]
    origins = places + np.array([0.01, 0.14, 0.3, 0.3])[:, None, None] * UP
    above, knees, lap, behind = cast(origins, np.array([0 * ways + UP, ways, ways, -ways]), 1.3)
    ahead = np.minimum(knees, lap)
    higher = cast(places - 0.8 * ways + 0.9 * UP, -UP, 0.75)
    roomy = (depths[np.maximum(firm - 1, 0)] > _SHALLOWEST - 0.01) & (above > 0.9) & (ahead > 0.45)
    fits = roomy & (floors > _DROPS[0]) & (floors < _DROPS[1])
    return places, np.where(fits, floors, np.inf), (behind < np.minimum(ahead, 0.8)) | np.isfinite(higher)


def _apart(places: Floats, ways: Floats, lengths: Floats, width: float) -> Bools:
    """Return which seats are clear of those before them. Chairs may be closer than the width.

    The step on which a chair's occupant has their feet is taken too.
    """
    kept, cell = np.zeros(len(places), bool), max(1.2 * width, 0.7)
    taken: dict[tuple[int, int], list[int]] = defaultdict(list)
    for number, (column, row) in enumerate((places[:, :2] // cell).astype(int).tolist()):
        near = [other for i in (-1, 0, 1) for j in (-1, 0, 1) for other in taken[column + i, row + j]]
        gaps, alike = places[near] - places[number], ways[near] @ ways[number] > 0.8
        room = np.where(alike, 0.8 * width if lengths[number] else 0.7 * width, 0.99 * cell)
        underfoot = (lengths[near] == 0) & (lengths[number] > 0) & (gaps[:, 2] > 0)
        room, tall = np.where(underfoot, 0.99 * cell, room), np.where(underfoot, _DROPS[1], _DROPS[0])
        if not ((norms(gaps * (1, 1, 0)) < room) & (np.abs(gaps[:, 2]) < tall)).any():
            kept[number] = True
            taken[column, row].append(number)
    return kept
