"""Finds what stands out from the top of a head by its shape alone: horns, antlers, ears and crests."""

from __future__ import annotations

import heapq
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ...body.mesh.surface import area_normals, connected, squared_distances, vertex_areas
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import length, norms, unit

_LEVELS = 20
_FLARE = 0.1
"""A protrusion's area exceeds this times its girth squared. A flat patch has 0.08, and a dome 0.16."""
_WIDEST = 0.6
"""The greatest girth of a protrusion's base, as a share of the head's."""
_SHORTEST = 0.5
"""The least length of a protrusion, in radii of the head."""
_MOST_POINTS, _MOST_TIPS = 600, 6


@dataclass(frozen=True, eq=False)
class Protrusion:
    shares: Floats
    """(vertices,): above one half on it, and 0 well away from it."""
    base: Floats
    tip: Floats
    size: float
    """Its length, in radii of the head."""

    @property
    def length(self) -> float:
        return length(self.tip - self.base)


def find_protrusions(positions: Floats, triangles: Ints, head: Bools, with_neck: Bools) -> list[Protrusion]:
    """The protrusions on the (vertices,) of a head, on a welded mesh that faces -Y. Some may follow the neck.

    The skin is swept from the neck outwards, and towards each tip. Whatever lies beyond the sweep falls into
    branches, and each is cut off where its area is largest for its girth. So a horn may curl, and an antler
    may fork.
    """
    triangles = triangles[with_neck[triangles].any(axis=1)]
    if not len(triangles):
        return []
    areas = vertex_areas(positions, triangles)
    islands = connected(triangles.ravel(), np.roll(triangles, 1, axis=1).ravel(), len(positions))
    on_neck = np.bincount(islands, ~with_neck)[islands] > 0
    skull = islands == np.bincount(islands, areas * head * (1 + 2 * on_neck)).argmax()
    if not areas[skull & head].sum() > 0:
        return []
    centre = np.average(positions, axis=0, weights=areas * skull * head)
    radius = float(np.sqrt(areas[skull & head].sum() / (4 * np.pi)))
    starts = skull & ~with_neck
    if not starts.any():
        starts = np.arange(len(positions)) == np.where(skull, positions @ (0, 1, -1), -np.inf).argmax()
    own = triangles[skull[triangles[:, 0]]]
    edges = _edges(positions, own)
    sweeps = [_distances(edges, starts)]
    for tip in _tips(positions, own, skull & with_neck, centre, radius):
        far = _distances(
            edges, np.arange(len(positions)) == tip, reach := 2 * length(positions[tip] - centre)
        )
        sweeps.append(np.where((far > 0) | (np.arange(len(far)) == tip), reach - far, 0))
    candidates = [found for sweep in sweeps for found in _branches(positions, own, sweep, radius)]
    for island in np.flatnonzero(np.bincount(islands, areas * ~skull) > 0.05 * radius**2):
        candidates += _loose(positions, own, areas, islands == island, radius)
    found, taken = [], np.zeros(len(positions), bool)
    for _, shares, base in sorted(candidates, key=lambda candidate: -candidate[0]):
        inside = shares > 0.5
        if not (taken & inside).any():
            one = _measured(positions, shares, base, radius)
            if one.size > _SHORTEST and _is_on_top(one, positions[inside], centre, radius):
                found.append(one)
                taken |= inside
    return _with_tines(found, positions, np.where(skull | taken | ~head, -1, islands), centre, radius)


def _with_tines(
    found: list[Protrusion], positions: Floats, loose: Ints, centre: Floats, radius: float
) -> list[Protrusion]:
    """Give each protrusion the separate pieces that sit on it. `loose` labels those, and is else -1."""
    for label in np.unique(loose[loose >= 0]) if found else ():
        points = positions[loose == label][:_MOST_POINTS]
        if norms(points - centre).min() > 1.2 * radius:
            gaps = [squared_distances(points, positions[one.shares > 0.5]).min() for one in found]
            if min(gaps) < (0.25 * found[int(np.argmin(gaps))].length) ** 2:
                found[int(np.argmin(gaps))].shares[loose == label] = 1
    return found


def _tips(positions: Floats, triangles: Ints, among: Bools, centre: Floats, radius: float) -> list[int]:
    """The few vertices above the head's middle that are further from it than their neighbours are."""
    far, outdone = norms(positions - centre), np.zeros(len(positions), bool)
    outdone[triangles[far[triangles] < far[triangles].max(axis=1, keepdims=True)]] = True
    heights = positions[:, 2] - centre[2]
    peaks = np.flatnonzero(among & ~outdone & (heights > 0) & (far > radius))
    tips: list[int] = []
    for peak in peaks[np.argsort(-(far + heights)[peaks])].tolist():
        if len(tips) < _MOST_TIPS and (norms(positions[tips] - positions[peak]) > 0.3 * radius).all():
            tips.append(peak)
    return tips


def _edges(positions: Floats, triangles: Ints) -> dict[int, list[tuple[int, float]]]:
    """Each vertex's neighbours, with their distances."""
    firsts, seconds = triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()
    neighbours: dict[int, list[tuple[int, float]]] = {}
    steps = norms(positions[firsts] - positions[seconds]).tolist()
    for first, second, step in zip(firsts.tolist(), seconds.tolist(), steps, strict=True):
        neighbours.setdefault(first, []).append((second, step))
        neighbours.setdefault(second, []).append((first, step))
    return neighbours


def _distances(
    neighbours: dict[int, list[tuple[int, float]]], starts: Bools, reach: float = np.inf
) -> Floats:
    """(vertices,): the distance along edges from the nearest start, or 0 where that is beyond `reach`."""
    reached: dict[int, float] = {}
    queue = [(0.0, start) for start in np.flatnonzero(starts).tolist()]
    while queue:
        far, vertex = heapq.heappop(queue)
        if vertex not in reached and far < reach:
            reached[vertex] = far
            for other, step in neighbours.get(vertex, ()):
                if other not in reached:
                    heapq.heappush(queue, (far + step, other))
    distances = np.zeros(len(starts))
    distances[list(reached)] = list(reached.values())
    return distances


def _branches(
    positions: Floats, triangles: Ints, distances: Floats, radius: float
) -> Iterator[tuple[float, Floats, Floats]]:
    """Each slender branch beyond each level of the sweep, as its merit, its shares and its base."""
    triangles = triangles[distances[triangles].any(axis=1)]
    corners, count = positions[triangles], len(positions)
    areas, following = norms(area_normals(corners)), np.roll(triangles, -1, axis=1)
    for level in np.linspace(0, distances.max(), _LEVELS + 2)[1:-1]:
        field = distances - level
        here, there = field[triangles], field[following]
        beyond = (here > 0) & (there > 0)
        regions = connected(triangles[beyond], following[beyond], count)
        labels = regions[triangles[np.arange(len(here)), here.argmax(axis=1)]]
        faces, sides = np.nonzero((here > 0) != (there > 0))
        along = (here[faces, sides] / (here - there)[faces, sides])[:, None]
        cuts = (corners[faces, sides] * (1 - along) + corners[faces, (sides + 1) % 3] * along).reshape(
            -1, 2, 3
        )
        lengths, rings = norms(cuts[:, 0] - cuts[:, 1]), labels[faces[::2]]
        girths = np.bincount(rings, lengths, count)
        covered = np.maximum(here, 0).sum(axis=1) / (np.abs(here).sum(axis=1) + 1e-30)
        merits = np.bincount(labels, areas * covered, count) - _FLARE * girths**2
        slender = (merits > 0.01 * radius**2) & (girths > 0) & (girths < _WIDEST * 2 * np.pi * radius)
        for region in np.flatnonzero(slender):
            inside = regions == region
            near = np.zeros(count, bool)
            near[triangles[labels == region]] = True
            ramp = np.clip(0.5 + field / (0.3 * radius), 0, 1)
            shares = np.where(inside, np.maximum(ramp, 0.52), np.minimum(ramp, 0.48) * near)
            base = np.average(cuts.mean(axis=1), axis=0, weights=lengths * (rings == region))
            yield float(merits[region]), shares, base


def _loose(
    positions: Floats, skull: Ints, areas: Floats, island: Bools, radius: float
) -> list[tuple[float, Floats, Floats]]:
    """A separate piece as a candidate, if it is long and stands well off the skull, unlike an eye."""
    points = positions[island][:: island.sum() // _MOST_POINTS + 1]
    skin = np.vstack([positions[np.unique(skull)], positions[skull].mean(axis=1)])
    gaps = np.sqrt(squared_distances(points, skin[:: len(skin) // (4 * _MOST_POINTS) + 1]).min(axis=1))
    spread = np.linalg.svd(points - points.mean(axis=0), compute_uv=False)
    if gaps.max() < 0.7 * _SHORTEST * radius or gaps.min() > 0.4 * radius or spread[0] < 1.5 * spread[-1]:
        return []
    base = points[gaps < gaps.min() + 0.15 * np.ptp(gaps) + 1e-12].mean(axis=0)
    return [(float(areas[island].sum()), island.astype(float), base)]


def _measured(positions: Floats, shares: Floats, base: Floats, radius: float) -> Protrusion:
    points = positions[shares > 0.5]
    tip = points[norms(points - base).argmax()]
    return Protrusion(shares, base, tip, length(tip - base) / radius)


def _is_on_top(one: Protrusion, points: Floats, centre: Floats, radius: float) -> bool:
    """Whether it grows from the upper half of the head, and is no snout, beak, jaw or fang."""
    way, height = unit(one.tip - one.base), (one.base[2] - centre[2]) / radius
    if length(one.base - centre) > 2 * radius:
        return False
    if abs(one.base[0] - centre[0]) < 0.15 * radius:
        way = unit(points.mean(axis=0) - one.base)
        rises = way[2] > 0.6 or (way[1] > 0 and way[2] > -0.4)
        return bool(height > 0.1 and rises and one.size > 1.6 * _SHORTEST)
    return bool(height > -0.1 and (way[2] > -0.6 or one.base[1] > centre[1]))
