"""Gives every vertex of a body coordinates that mean the same on any creature, so a coat can be carried."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Floats, Ints, smoothstep
from ...math3d.vectors import norms
from ..shape.regions import AXIAL, Region, grouped, guide_of
from ..shape.tubes import Samples, Tube
from ..skeleton.crossover import Cross
from ..skin.mesh import GraftMesh

ALONG, UP, HEAD, LIMB, LEG, REACH = range(6)
"""A chart's columns.

ALONG runs from 0 at the tail's tip to 1 at the nose, and UP from -1 under the belly to 1 on the spine.
HEAD, LIMB and LEG say how much of each a vertex is, and an arm counts as a leg.
REACH runs from 0 at a limb's root to 1 at its tip.
"""
_FLANK = -0.05
"""Legs and arms go on with the coat that the body has at this height."""


@dataclass(frozen=True, eq=False)
class BodyChart:
    values: Floats
    """(vertices, 6)"""
    borders: Floats
    """(5,): where the tail, trunk, neck and head start along the body, and 1."""
    regions: Ints
    """(vertices,): the number of the region that each mostly belongs to."""
    walls: Floats
    """(vertices,): 1 on the body's own wall, and 0 on a limb, on a membrane or inside a mouth."""
    length: float
    girth: float
    """The trunk's usual radius."""


def hybrid_regions(cross: Cross) -> dict[str, Region]:
    segments = {}
    for segment in cross.segments:
        item = cross.placed[segment.name]
        guide = item.carried(guide_of(cross.plans[item.owner], item.piece))
        segments[segment.name] = item.piece, dict(zip(item.piece.members, segment.joints, strict=True)), guide
    return grouped(segments)


def chart_of(mesh: GraftMesh, regions: Mapping[str, Region], samples: Samples) -> BodyChart:
    weights = {name: mesh.weights[:, list(region.joints)].sum(axis=1) for name, region in regions.items()}
    vertices = mesh.triangles[samples.triangles]
    points = samples.of(mesh.positions[vertices])
    skins = {
        n: points[(weights[n][vertices] * samples.shares).sum(axis=1) > 0.5] for n in AXIAL if n in regions
    }
    tubes = {name: Tube.through(regions[name].guide, skin) for name, skin in skins.items()}
    borders = np.cumsum([0, *(tubes[name].length if name in tubes else 0 for name in AXIAL)])
    values, girth = np.zeros((len(mesh.points), 6)), tubes["trunk"].length / 4
    walls = np.zeros(len(values))
    for name, tube in tubes.items():
        axial = name == "trunk"
        share = 1 - sum(weights[other] for other in tubes if other != name) if axial else weights[name]
        near = np.flatnonzero(np.broadcast_to(share, len(values)) > 1e-4)
        spots, section = tube.locate(mesh.positions[near]), np.ones(2)
        if len(skins[name]) > 3:
            section = np.median(np.abs(tube.locate(skins[name]).across), axis=0) + 1e-9
            girth = 1.41 * float(section.mean()) if axial else girth
        along = borders[AXIAL.index(name)] + np.clip(spots.along, -0.3, 1.3) * tube.length
        values[near, ALONG] += np.broadcast_to(share, len(values))[near] * along / borders[-1]
        around = spots.across / section
        values[near, UP] += weights[name][near] * around[:, 1] / np.maximum(norms(around), 0.6)
        outer = (mesh.normals[near] * spots.outward).sum(axis=1) > 0.1 * spots.radii
        walls[near] += outer * weights[name][near] * (1 - smoothstep(norms(around) - 2.6) * (name == "trunk"))
    values[:, HEAD] = weights.get("head", 0)
    for name, region in regions.items():
        if name not in AXIAL:
            _chart_limb(mesh, region, weights[name], values)
    numbers = np.column_stack(list(weights.values())).argmax(axis=1)
    return BodyChart(
        values.astype(np.float32), borders / borders[-1], numbers, walls, float(borders[-1]), girth
    )


def _chart_limb(mesh: GraftMesh, region: Region, weights: Floats, values: Floats) -> None:
    near = np.flatnonzero(weights > 1e-4)
    own, places = weights[near], mesh.positions[near]
    reach = np.clip(Tube.through(region.guide, places[:0]).locate(places).along, 0, 1)
    values[near, LIMB] += own
    values[near, REACH] += own * reach
    if region.kind in ("wing", "fin"):  # Its upper side goes on from the back, and its lower from the belly.
        values[near, UP] += own * mesh.normals[near, 2]
    else:
        values[near, UP] += own * (_FLANK + 0.5 * (1 - smoothstep(reach / 0.3)) * mesh.normals[near, 2])
        values[near, LEG] += own
