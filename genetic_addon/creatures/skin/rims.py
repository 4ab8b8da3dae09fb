"""Finds and measures rims: the boundary loops that cutting leaves open."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import units
from .mesh import COLOUR, UNCUT, UV, GraftMesh
from .paint import Palette

_NEARLY_CLOSED = 0.3
"""A cut that runs into a slit in the mesh is still a loop, if the slit is under this share of its length."""


@dataclass(frozen=True, eq=False)
class Rim:
    """A boundary loop. It runs anticlockwise as seen from outside the opening, as a patch's faces do."""

    vertices: Ints
    """(n,)"""
    points: Floats
    """(n, columns), as in the mesh."""
    flows: Floats
    """(n, 3): the way that the surface was heading where it was cut."""
    colours: Floats
    """(n, 3): the linear colour that shows beside each vertex."""
    tint: Floats
    """(4,): its mean vertex colour."""
    materials: Ints
    """(n,)"""
    closed: bool
    smooth: bool
    piece: int
    beyond: int
    """The joint whose skin was cut away here."""

    @property
    def positions(self) -> Floats:
        return self.points[:, :3]

    @property
    def outline(self) -> Floats:
        """A sample of its positions, enough to measure a dense mesh against."""
        return self.positions[:: len(self.vertices) // 64 or 1]

    @cached_property
    def steps(self) -> Floats:
        """(n,): the distance to the next vertex."""
        return np.linalg.norm(np.roll(self.positions, -1, axis=0) - self.positions, axis=1) + 1e-12

    @cached_property
    def shares(self) -> Floats:
        """(n,): each vertex's share of the length."""
        return (self.steps + np.roll(self.steps, 1)) / (2 * self.steps.sum())

    @cached_property
    def centre(self) -> Floats:
        return self.shares @ self.positions

    @cached_property
    def radius(self) -> float:
        return float(self.shares @ np.linalg.norm(self.positions - self.centre, axis=1)) + 1e-12

    @cached_property
    def opening(self) -> Floats:
        """(3,): the way that it faces, times its area."""
        arms = self.positions - self.centre
        return np.cross(arms, np.roll(arms, -1, axis=0)).sum(axis=0) / 2

    @property
    def girth(self) -> float:
        """The radius of a round opening, and the width of a slit."""
        return float(2 * np.linalg.norm(self.opening) / self.steps.sum())

    @cached_property
    def _laps(self) -> Floats:
        return (np.cumsum(self.steps) - self.steps) / self.steps.sum()

    @cached_property
    def _ellipse(self) -> np.ndarray:
        """(3,), complex: the first term of its Fourier series."""
        return (self.shares * np.exp(2j * np.pi * self._laps)) @ (self.positions - self.centre)

    def laps(self, like: Rim | None = None) -> Floats:
        """(n,), ascending: how far round each vertex is, a whole turn being 1.

        The count starts from the top and back, or else so as to match another rim's. It never depends on
        which vertex comes first, so that mirrored rims get mirrored patches.
        """
        if like is None:
            return self._laps - np.angle(self._ellipse @ (0, 0.6, 0.8)) / (2 * np.pi)
        return self._laps + like.laps()[0] - np.angle(self._ellipse @ like._ellipse.conj()) / (2 * np.pi)

    def reversed(self) -> Rim:
        names = ("vertices", "points", "flows", "colours", "materials")
        return replace(self, **{name: getattr(self, name)[::-1] for name in names})

    def on(self, mesh: GraftMesh) -> Rim:
        """The same rim, with the points that its vertices have in a changed mesh."""
        return replace(self, points=mesh.points[self.vertices])


def resampled(rows: Floats, laps: Floats, wanted: Floats) -> Floats:
    """Interpolate (n, columns) values, given at ascending `laps` round a loop, at the wanted laps."""
    within = (wanted - laps[0]) % 1 + laps[0]
    before = np.searchsorted(laps, within, side="right") - 1
    spans = np.diff(laps, append=laps[0] + 1)
    shares = ((within - laps[before]) / np.maximum(spans[before], 1e-12))[:, None]
    return rows[before] * (1 - shares) + rows[(before + 1) % len(rows)] * shares


def eased(rows: Floats, passes: int = 1) -> Floats:
    """Smooth values round a loop, by mixing each with its neighbours."""
    for _ in range(passes):
        rows = rows / 2 + (np.roll(rows, 1, axis=0) + np.roll(rows, -1, axis=0)) / 4
    return rows


def find_rims(mesh: GraftMesh, palette: Palette) -> list[Rim]:
    """The cuts that no patch has closed, widest first. Openings that the artist left are not among them."""
    starts, ends = np.roll(mesh.triangles, -1, axis=1).ravel(), mesh.triangles.ravel()
    edges = np.flatnonzero((mesh.beyond[starts] != UNCUT) & (mesh.beyond[ends] != UNCUT))
    low, high = np.sort([starts[edges], ends[edges]], axis=0).astype(np.int64)
    _, which, counts = np.unique(low * len(mesh.points) + high, return_inverse=True, return_counts=True)
    rims = []
    for chain in _chains(edges[counts[which] == 1], starts, ends):
        vertices, last = starts[chain], ends[chain[-1]]
        closed = vertices[0] == last
        if not closed:
            vertices, chain = np.append(vertices, last), np.append(chain, chain[-1])
        rim = _rim(mesh, palette, vertices, chain)
        closed = len(vertices) > 2 and (closed or rim.steps[-1] < _NEARLY_CLOSED * rim.steps[:-1].sum())
        rims.append(replace(rim, closed=bool(closed)))
    return sorted(rims, key=lambda rim: -rim.radius)


def _chains(edges: Ints, starts: Ints, ends: Ints) -> list[Ints]:
    leaving: dict[int, list[int]] = {}
    for edge in edges.tolist():
        leaving.setdefault(int(starts[edge]), []).append(edge)
    arrivals = set(ends[edges].tolist())
    chains = []
    # Open chains are followed from their beginnings, before the loops.
    for first in sorted(leaving, key=lambda vertex: vertex in arrivals):
        while leaving[first]:
            chain = [leaving[first].pop()]
            while (vertex := int(ends[chain[-1]])) != first and leaving.get(vertex):
                chain.append(leaving[vertex].pop())
            chains.append(np.array(chain))
    return chains


def _rim(mesh: GraftMesh, palette: Palette, vertices: Ints, edges: Ints) -> Rim:
    faces, sides = edges // 3, edges % 3
    positions = mesh.positions[vertices]
    across = np.cross(units(mesh.facings[faces]), np.roll(positions, -1, axis=0) - positions)
    corners = mesh.corners[faces]
    # A little inside the face, as the texel at its very edge may belong to something else.
    beside = 0.45 * corners.sum(axis=1) - 0.35 * corners[np.arange(len(faces)), (sides + 2) % 3]
    colours = palette.colours(mesh.materials[faces], beside[:, UV])
    return Rim(
        vertices=vertices,
        points=mesh.points[vertices],
        flows=units(across + np.roll(across, 1, axis=0)),
        colours=(colours + np.roll(colours, 1, axis=0)) / 2,
        tint=beside[:, COLOUR].mean(axis=0),
        materials=mesh.materials[faces],
        closed=True,
        smooth=bool(mesh.smooth[faces].mean() > 0.5),
        piece=int(mesh.pieces[faces[0]]),
        beyond=int(np.bincount(mesh.beyond[vertices]).argmax()),
    )
