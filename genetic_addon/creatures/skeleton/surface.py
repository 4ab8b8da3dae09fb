"""Measures a creature's skin. Rigs put their joints anywhere, so sizes are taken from the surface."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.mesh.surface import area_normals, vertex_areas
from ...body.template import Template
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.vectors import norms, units


@dataclass(frozen=True, eq=False)
class Ring:
    """The line on the skin where a part leaves the body."""

    centre: Floats
    radius: float


@dataclass(frozen=True, eq=False)
class SkinSurface:
    """All the visible parts of a creature as one skinned triangle mesh."""

    positions: Floats
    """(vertices, 3)"""
    triangles: Ints
    """(triangles, 3)"""
    joints: Ints
    weights: Floats
    """(vertices, influences), as is `joints`."""

    @cached_property
    def areas(self) -> Floats:
        """(vertices,): the area around each vertex."""
        return vertex_areas(self.positions, self.triangles)

    def share(self, joints: Collection[int]) -> Floats:
        """(vertices,): the weight on these joints."""
        return np.sum(self.weights * np.isin(self.joints, list(joints)), axis=1)

    def points(self, joints: Collection[int]) -> Floats:
        """(n, 3): the vertices that mostly follow these joints."""
        return self.positions[self.share(joints) > 0.5]

    def spread(self, joints: Collection[int]) -> tuple[Floats, Floats] | None:
        """The middle of these joints' skin and its standard deviation along each axis, if they have any."""
        mass = self.areas * self.share(joints)
        if mass.sum() <= 1e-6 * self.areas.sum():
            return None
        middle = np.average(self.positions, axis=0, weights=mass)
        return middle, np.sqrt(np.average((self.positions - middle) ** 2, axis=0, weights=mass))

    def ring(self, joints: Collection[int]) -> Ring | None:
        """The line where the weight on these joints passes one half, or None if their skin is an island."""
        over = self.share(joints)[self.triangles] - 0.5001
        triangle, corner = np.nonzero(over * np.roll(over, -1, axis=1) < 0)
        following = (corner + 1) % 3
        start, stop = (self.positions[self.triangles[triangle, c]] for c in (corner, following))
        along = over[triangle, corner] / (over[triangle, corner] - over[triangle, following])
        cuts = (start + along[:, None] * (stop - start)).reshape(-1, 2, 3)
        lengths = norms(cuts[:, 1] - cuts[:, 0])
        if not lengths.sum() > 0:
            return None
        centre = np.average(cuts.mean(axis=1), axis=0, weights=lengths)
        return Ring(centre, float(np.average(norms(cuts - centre).mean(axis=1), weights=lengths)))

    def depth(self, origin: Floats, direction: Floats, joints: Collection[int] = ()) -> float:
        """How far a ray goes before it meets the skin, or that of some `joints`; infinite if never."""
        own = self.share(joints)[self.triangles].max(axis=1) > 0.2 if joints else slice(None)
        a, b, c = self.positions[self.triangles[own]].swapaxes(0, 1) - origin
        sides = np.array([np.cross(p, q) @ direction for p, q in ((b, c), (c, a), (a, b))])
        met = ((sides >= 0).all(axis=0) | (sides <= 0).all(axis=0)) & (sides.sum(axis=0) != 0)
        far = np.sum(sides[:, met] * (np.array([a, b, c])[:, met] @ direction), axis=0)
        far /= sides[:, met].sum(axis=0)
        return float(far.min(initial=np.inf, where=far > 0))

    def flatness(self, chosen: Bools) -> float:
        """How much of the skin at some (vertices,) faces along one axis: 1 of a sheet, 0.5 of a tube."""
        facings = area_normals(self.positions[self.triangles[chosen[self.triangles].any(axis=1)]])
        return float(np.linalg.eigvalsh(facings.T @ units(facings))[-1] / (norms(facings).sum() + 1e-30))

    def joint_at(self, place: Floats, among: Collection[int]) -> int | None:
        """The one of these joints that moves the skin about a place most."""
        distances = norms(self.positions - place)
        nearness = self.areas / (distances + 0.05 * distances.mean()) ** 6
        pulls = np.bincount(self.joints.ravel(), (self.weights * nearness[:, None]).ravel(), max(among) + 1)
        best = max(among, key=lambda joint: pulls[joint])
        return best if pulls[best] > 0 else None


def surface_of(template: Template) -> SkinSurface:
    parts = template.visible_parts
    starts = np.cumsum([0, *(len(part.positions) for part in parts)])
    triangles = [part.corners[part.triangles] + at for part, at in zip(parts, starts, strict=False)]
    return SkinSurface(
        np.concatenate([part.positions for part in parts]).astype(np.float64),
        np.concatenate(triangles),
        np.concatenate([part.joints for part in parts]),
        np.concatenate([part.weights for part in parts]).astype(np.float64),
    )
