"""Measures of what can go wrong with a grafted skin, taken from the finished mesh alone."""

from __future__ import annotations

from collections.abc import Iterable

import numpy as np

from genetic_addon.blender.geometry import nearest_on_surface
from genetic_addon.body.develop.stretch import Skinning
from genetic_addon.body.mesh.parts import Part
from genetic_addon.creatures.skeleton.crossover import Cross
from genetic_addon.math3d.arrays import Bools, Floats, Ints
from genetic_addon.math3d.rotations import swing
from genetic_addon.math3d.vectors import extent, units
from genetic_addon.motion.clip import Clip

_WOUND = 40
"""Winding numbers are slow. Doubtful vertices beyond so many count as outside, which hides no fault."""


def open_edges(parts: Iterable[Part]) -> int:
    """The edges that have a face on one side only."""
    total = 0
    for part in parts:
        triangles = part.welded[part.corners[part.triangles]]
        edges = np.sort([triangles.ravel(), np.roll(triangles, 1, axis=1).ravel()], axis=0)
        edges = edges[:, edges[0] != edges[1]]
        total += int((np.unique(edges[0] * len(part.positions) + edges[1], return_counts=True)[1] == 1).sum())
    return total


def floating(part: Part) -> float:
    """The widest gap to be jumped to reach every island from the largest, as a share of the size."""
    islands = part.islands
    reached = (
        islands == np.bincount(islands[part.corners[part.triangles[:, 0]]], part.triangle_areas).argmax()
    )
    gaps, widest, newest = np.full(len(islands), np.inf), 0.0, reached
    while not reached.all():
        gaps[~reached] = np.minimum(gaps[~reached], _heights(part, part.positions, newest, ~reached))
        widest = max(widest, float(gaps[~reached].min()))
        newest = np.isin(islands, islands[~reached & (gaps <= widest)])
        reached = reached | newest
    return widest / extent(part.positions)


def seam_gap(part: Part, cross: Cross, poses: Iterable[Floats]) -> float:
    """How far the foot of a seated graft lifts off its host in any pose, as a share of the size.

    A bridged graft shares its host's vertices, and cannot part from it.
    """
    weights, islands = part.dense_weights(len(cross.skeleton)), part.islands
    skinning, widest = Skinning.of(part, np.arange(len(cross.skeleton))), 0.0
    posed = [skinning(matrices, part.positions) for matrices in poses]
    for segment in cross.segments[1:]:
        shares = weights[:, cross.skeleton.subtree(segment.joints[0])].sum(axis=1)
        own = islands == np.bincount(islands, shares).argmax()
        foot = own & (shares < min(shares[own].min() + 0.02, 0.5))
        if not cross.placed[segment.name].grafted or own.all() or not 0 < foot.sum() < own.sum() / 2:
            continue
        foot[foot] = _heights(part, part.positions, ~own, foot) < 0
        for positions in posed if foot.any() else ():
            widest = max(widest, float(_heights(part, positions, ~own, foot).max()))
    return widest / extent(part.positions)


def lopsidedness(part: Part) -> float:
    """How far the mirrored skin lies from the skin at most, as a share of the size."""
    mirrored = part.positions * np.array([-1, 1, 1])
    places = nearest_on_surface(part.positions, part.corners[part.triangles], mirrored)[1]
    return float(np.linalg.norm(places - mirrored, axis=1).max()) / extent(part.positions)


def contortions(cross: Cross, count: int = 4, degrees: float = 20) -> list[Floats]:
    """Skinning matrices (joints, 3, 4) for poses in which every joint is bent this far, each its own way."""
    skeleton, rng = cross.skeleton, np.random.default_rng(0)
    rotations = np.empty((count, len(skeleton), 3, 3))
    for index in np.ndindex(count, len(skeleton)):
        start, side = np.linalg.qr(rng.normal(size=(3, 2)))[0].T
        rotations[index] = swing(start, start + np.tan(np.radians(degrees)) * side)
    clip = Clip("", skeleton, cross.anatomy, 1, rotations, np.zeros((count, len(skeleton), 3)))
    translations = clip.positions - np.einsum("fjab,jb->fja", clip.world_rotations, skeleton.heads)
    return list(np.concatenate([clip.world_rotations, translations[..., None]], axis=3))


def _heights(part: Part, positions: Floats, surface: Bools, chosen: Bools) -> Floats:
    """How far the chosen vertices are from the islands on `surface`; negative inside any of them."""
    triangles, points = part.corners[part.triangles], positions[chosen]
    heights = np.full(len(points), np.inf)
    for island in np.unique(part.islands[surface]):
        own = triangles[part.islands[triangles[:, 0]] == island]
        low, high = positions[own].min(axis=(0, 1)), positions[own].max(axis=(0, 1))
        near = np.linalg.norm(points - points.clip(low, high), axis=1) < heights
        if near.any():
            used, own = np.unique(own.ravel(), return_inverse=True)
            heights[near] = np.minimum(
                heights[near], _signed(positions[used], own.reshape(-1, 3), points[near])
            )
    return heights


def _signed(positions: Floats, triangles: Ints, points: Floats) -> Floats:
    """Inside is behind the nearest face. At an edge that cannot be trusted, and a winding number tells."""
    faces, places = nearest_on_surface(positions, triangles, points)
    a, b, c = positions[triangles[faces]].swapaxes(0, 1)
    distances = np.linalg.norm(points - places, axis=1)
    cosines = (units(np.cross(b - a, c - a)) * units(points - places)).sum(axis=1)
    inside = cosines < -0.999
    within = ((points >= positions.min(axis=0)) & (points <= positions.max(axis=0))).all(axis=1)
    for row in np.flatnonzero(within & (np.abs(cosines) <= 0.999))[:_WOUND]:
        a, b, c = units(positions - points[row])[triangles.T]
        angles = np.arctan2((a * np.cross(b, c)).sum(axis=1), 1 + (a * b + b * c + c * a).sum(axis=1))
        inside[row] = angles.sum() > np.pi
    return np.where(inside, -distances, distances)
