"""Makes the lower levels of detail, once for a species.

Blender's Decimate says which triangles stay. Each vertex is then put back on one of the original vertices
that it stands for, on a seam if it lies between two pieces of texture, so nothing is interpolated.
"""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import groupby
from typing import Protocol

import numpy as np

from ...diagnostics import GeneticError
from ...genetics import Individual
from ...genetics.genes import SEXES
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import norms, units
from ..develop.character import key_values, with_sex_and_age
from ..develop.compiled_species import CompiledSpecies
from ..pausing import Work
from ..wardrobe.roles import part_role
from .clearance import leeway, pushes
from .parts import Part, row_labels
from .submesh import LodChains, SubMesh, Worn, charts_of
from .surface import Nearest, Rays, area_normals, face_normals

_MOST_SUBMESHES = 500
"""The most parts that get levels, counting each once for each set of masks that it is worn with."""
_FEWEST = 96
"""Any part keeps this many triangles. Fewer would save nothing, and leave no eyeball."""
_BURIED = ("eyes", "teeth")
"""The roles of parts that lie in the skin and not on it."""
_EDGE_PENALTY = 3e-3
"""The added cost of collapsing a border between materials, which is otherwise free on a flat surface."""
_EVEN, _UPRIGHT = 0.7, 0.94
"""Where the triangles at a vertex have a mean normal this long, its own may lean by this cosine."""


class Decimate(Protocol):
    def __call__(
        self, positions: Floats, triangles: Ints, mobility: Floats, share: float, edge_penalty: float
    ) -> tuple[Floats, Ints, Ints]:
        """Collapse edges until a share of the triangles is left: the new positions and triangles, and which
        triangle each was, with its corners in the same order.

        A vertex with a `mobility` of 0 stays. Below 1, its edges cost `edge_penalty` more by their length.
        """


def make_lods(
    compiled: CompiledSpecies,
    worn: Iterable[Worn],
    shares: Sequence[float],
    decimate: Decimate,
    nearest: Nearest,
    rays: Rays,
) -> Work[LodChains]:
    """Return, for each part as it is worn, a submesh for each of the `shares` of its triangles."""
    return lods_by_part(compiled, dict.fromkeys(worn, shares), _FEWEST, decimate, nearest, rays)


def lods_by_part(
    compiled: CompiledSpecies,
    wanted: Mapping[Worn, Sequence[float]],
    fewest: int,
    decimate: Decimate,
    nearest: Nearest,
    rays: Rays,
) -> Work[LodChains]:
    """Do as `make_lods` does, with each part's own shares. No part keeps under `fewest` triangles."""
    if len(wanted) > _MOST_SUBMESHES:
        raise GeneticError(
            f"The crowd wears its parts and masks in {len(wanted):,} ways, and levels of detail are made "
            f"for at most {_MOST_SUBMESHES}. Switch fewer masks separately, or export without levels."
        )
    details: dict[Worn, tuple[SubMesh, ...]] = {}
    for body in compiled.each_body:
        if own := {worn: shares for worn, shares in wanted.items() if worn[0] in body.parts}:
            details |= yield from _lods_of_body(body, own, fewest, decimate, nearest, rays)
    return details


def _lods_of_body(
    compiled: CompiledSpecies,
    wanted: Mapping[Worn, Sequence[float]],
    fewest: int,
    decimate: Decimate,
    nearest: Nearest,
    rays: Rays,
) -> Work[LodChains]:
    size, shapes = compiled.template.size, adult_shapes(compiled)
    parts = {name: between_sexes(own) for name, own in shapes.items()}
    skins = {name: part for name, part in parts.items() if not part_role(part)}
    covers = [part for part in parts.values() if part_role(part) not in ("", *_BURIED)]
    joins, details = _joins(skins, size), {}
    in_order = sorted(wanted, key=lambda entry: (entry[0], sorted(entry[1])))
    for name, ways in groupby(in_order, lambda entry: entry[0]):
        yield
        part = parts[name]
        pinned = joins.get(name, np.zeros(len(part.positions), bool))
        layers = ([], covers) if name in skins else ([*skins.values()] if part in covers else [], [])
        room = leeway(part, *layers, size, rays)
        for _, masks in ways:
            full, levels = SubMesh.of(part, masks), []
            for share in wanted[name, masks]:
                yield
                kept = max(share, fewest / max(len(full.triangles), 1))
                submesh = _decimated(part, full, size, pinned, kept, decimate) if kept < 1 else full
                if submesh is not full:
                    moves = pushes(shapes[name], full, submesh, room, size, nearest)
                    submesh = replace(submesh, pushes=moves * ~pinned[submesh.vertices, None])
                levels.append(submesh)
            details[name, masks] = tuple(levels)
    return details


def adult_shapes(compiled: CompiledSpecies) -> dict[str, list[Part]]:
    """Return each part as it is on a woman and on a man whose genes all have their defaults."""
    adults = (with_sex_and_age(compiled.species, {}, sex, Individual.age) for sex in SEXES)
    keys = (key_values(compiled, values) for values in adults)
    columns = [np.array(values, np.float32) for values in dict.fromkeys(tuple(own.values()) for own in keys)]
    return {
        name: [replace(piece.part, positions=piece.shape(column)) for column in columns]
        for name, piece in compiled.parts.items()
    }


def between_sexes(shapes: Sequence[Part]) -> Part:
    """Return the mean of a part's `adult_shapes`, so that a level has triangles for the curves of both."""
    return replace(shapes[0], positions=np.mean([shape.positions for shape in shapes], axis=0))


def _joins(skins: dict[str, Part], size: float) -> dict[str, Bools]:
    """Return the vertices that two parts share, as head and neck do. Moving them would open a gap."""
    if len(skins) < 2:
        return {}
    places = np.concatenate([part.positions for part in skins.values()])
    ends = np.cumsum([len(part.positions) for part in skins.values()])
    labels = np.split(row_labels(np.round(places / (size * 1e-4)).astype(np.int64)), ends[:-1])
    owners = np.bincount(np.concatenate([np.unique(own) for own in labels]))
    return {
        name: (owners[own] > 1) & _on_border(part.welded[part.corners[part.triangles]], len(own))[part.welded]
        for (name, part), own in zip(skins.items(), labels, strict=True)
    }


def _decimated(
    part: Part, full: SubMesh, size: float, pinned: Bools, share: float, decimate: Decimate
) -> SubMesh:
    sources = full.sources[full.triangles]
    _, first, triangles = np.unique(part.welded[part.corners[sources]].ravel(), True, True)
    vertices, triangles = part.corners[sources].ravel()[first], triangles.reshape(-1, 3)
    whole = (triangles != np.roll(triangles, 1, axis=1)).all(axis=1)
    sources, triangles, points = sources[whole], triangles[whole], part.positions[vertices] / size

    wedges, corner_charts = charts_of(part, sources)
    samples = np.unique(wedges, return_index=True)[1]
    charts, slots = corner_charts.ravel()[samples], part.face_materials[part.corner_faces[sources]].ravel()
    rank = np.bincount(triangles.ravel()[samples], minlength=len(points)) + _on_border(triangles, len(points))
    painted = np.unique(np.column_stack([triangles.ravel(), slots]), axis=0)[:, 0]
    mobility = np.where(np.bincount(painted, minlength=len(points)) > 1, 0.1, np.where(rank > 1, 0.9, 1.0))

    places, coarse, kept = decimate(points, triangles, mobility * ~pinned[vertices], share, _EDGE_PENALTY)
    if not len(kept):
        return full
    clusters = _clusters(points, triangles, places, triangles[kept].ravel(), coarse.ravel())
    own_charts = corner_charts[kept].ravel()

    # Best is a vertex in all the charts around the new one; then one on a seam or border; then the nearest.
    count = int(charts.max()) + 1
    offered = triangles.ravel()[samples] * count + charts
    held = np.unique(offered)
    members = held // count
    needed = coarse.ravel().astype(np.int64) * count + own_charts
    fits = np.bincount(members, np.isin(clusters[members] * count + held % count, needed), len(points))
    order = np.lexsort((np.linalg.norm(points - places[clusters], axis=1), -rank, -fits, ~pinned[vertices]))
    order = order[clusters[order] >= 0]
    found, best = np.unique(clusters[order], return_index=True)
    chosen = np.zeros(len(places), np.int64)
    chosen[found] = order[best]

    asked = chosen[coarse.ravel()] * count + own_charts
    uvs = part.shown_uvs
    own = sources[kept].ravel()
    taken = _nearest_corners(asked, offered, sources.ravel()[samples], uvs, uvs[own])
    placed = vertices[chosen[coarse]]
    used, corners = np.unique(placed.ravel(), return_inverse=True)
    shading = _shading(part, sources.ravel(), placed, sources[kept])
    shading = _without_creases(part, shading, placed, coarse.ravel(), sources, clusters[triangles])
    faces = np.arange(len(corners)).reshape(-1, 3)
    return SubMesh(used, corners, np.full(len(kept), 3), faces, np.where(taken < 0, own, taken), shading)


def _shading(part: Part, corners: Ints, triangles: Ints, were: Ints) -> Ints:
    """Choose among `corners` the normals of (n, 3) new triangles, whose corners `were` others before.

    Each stays on its side of a sharp edge, and a flat face stays flat.
    """
    normals, flat = part.normals, np.ptp(part.normals[were], axis=1).max(axis=1) < 1e-3
    wanted = np.where(flat[:, None, None], face_normals(part.positions[triangles])[:, None], normals[were])
    asked, offered = part.welded[triangles.ravel()], part.welded[part.corners[corners]]
    taken = _nearest_corners(asked, offered, corners, normals, wanted.reshape(-1, 3)).reshape(-1, 3)
    best = np.take_along_axis(taken, (normals[taken] * wanted).sum(axis=2).argmax(axis=1)[:, None], axis=1)
    return np.where(flat[:, None], best, taken).ravel()


def _without_creases(
    part: Part, shading: Ints, triangles: Ints, asked: Ints, corners: Ints, offered: Ints
) -> Ints:
    """Replace the normals that lean far from their new triangles, as one from the side of a button does.

    Such a normal would darken all the cloth around it. The best of those that collapsed with it is taken.
    """
    normals = part.normals
    groups = row_labels(np.column_stack([asked, np.round(normals[shading] * 100).astype(np.int64)]))
    areas = area_normals(part.positions[triangles]).repeat(3, axis=0)
    sums = np.column_stack([np.bincount(groups, axis) for axis in areas.T]).astype(float)
    is_even = (norms(sums) > _EVEN * np.bincount(groups, norms(areas)))[groups]
    wanted, result = units(sums)[groups], shading.copy()
    if (leans := is_even & ((normals[shading] * wanted).sum(axis=1) < _UPRIGHT)).any():
        taken = _nearest_corners(asked[leans], offered.ravel(), corners.ravel(), normals, wanted[leans])
        result[leans] = np.where(taken < 0, shading[leans], taken)
    return result


def _clusters(points: Floats, triangles: Ints, places: Floats, before: Ints, after: Ints) -> Ints:
    """Return (points,): the new vertex that each collapsed into, or -1. It spreads from the kept corners."""
    clusters = np.full(len(points), -1)
    clusters[before] = after
    starts, ends = np.concatenate([_edges(triangles), _edges(triangles)[:, ::-1]]).T
    while (open_ := (clusters[starts] >= 0) & (clusters[ends] < 0)).any():
        labels, reached = clusters[starts[open_]], ends[open_]
        order = np.argsort(np.linalg.norm(points[reached] - places[labels], axis=1), kind="stable")
        reached, best = np.unique(reached[order], return_index=True)
        clusters[reached] = labels[order[best]]
    return clusters


def _nearest_corners(asked: Ints, offered: Ints, corners: Ints, values: Floats, wanted: Floats) -> Ints:
    """Return, for each key asked, the corner offered under it whose value is nearest the wanted, or -1."""
    order = np.argsort(offered, kind="stable")
    starts, stops = (np.searchsorted(offered[order], asked, side) for side in ("left", "right"))
    taken, least = np.full(len(asked), -1), np.full(len(asked), np.inf)
    for step in range(int((stops - starts).max())):
        candidates = corners[order[np.minimum(starts + step, len(order) - 1)]]
        gaps = np.linalg.norm(values[candidates] - wanted, axis=1)
        better = (starts + step < stops) & (gaps < least)
        taken[better], least[better] = candidates[better], gaps[better]
    return taken


def _edges(triangles: Ints) -> Ints:
    return np.stack([triangles, np.roll(triangles, -1, axis=1)], axis=-1).reshape(-1, 2)


def _on_border(triangles: Ints, count: int) -> Bools:
    edges = _edges(triangles)
    labels = row_labels(np.sort(edges, axis=1))
    return np.bincount(edges[np.bincount(labels)[labels] == 1].ravel(), minlength=count) > 0
