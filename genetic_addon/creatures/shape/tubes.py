"""Describes a stretch of a body as a generalised cylinder: a centre line, and a radius all round it."""

from __future__ import annotations

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ...body.mesh.surface import area_normals
from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import norms, units

_STATIONS = np.linspace(0, 1, 12)
_KNOTS = np.linspace(0, 1, 5)
HARMONICS = 4
"""A section is a sum of so many cosines of the angle from the back: its girth, an egg, an oval, a wedge."""
_SAMPLES = 5000
_PLASTIC = 1.324717957244746
"""The powers of this number give the sequence that covers a square most evenly."""


@dataclass(frozen=True, eq=False)
class Samples:
    """Points spread over a mesh, so that each stands for the same area."""

    triangles: Ints
    """(n,)"""
    shares: Floats
    """(n, 3) barycentric coordinates."""
    normals: Floats
    """(n, 3)"""

    @classmethod
    def on(cls, positions: Floats, triangles: Ints) -> Samples:
        facings, steps = area_normals(positions[triangles]), np.arange(_SAMPLES) + 0.5
        areas = np.cumsum(norms(facings), dtype=np.float64)
        chosen = np.searchsorted(areas, steps / _SAMPLES * areas[-1])
        out, across = np.sqrt(steps / _PLASTIC % 1), steps / _PLASTIC**2 % 1
        return cls(
            chosen, np.column_stack([1 - out, out * across, out * (1 - across)]), units(facings[chosen])
        )

    def of(self, corners: Floats) -> Floats:
        """Interpolate (n, 3, columns) values at the corners of each sample's triangle."""
        return np.einsum("nk,nkc->nc", self.shares, corners)


@dataclass(frozen=True, eq=False)
class Spots:
    """Where some points lie about a tube."""

    along: Floats
    """(n,): 0 at its start and 1 at its end. It runs on beyond both."""
    outward: Floats
    """(n, 3): the way from the centre line to each point."""
    across: Floats
    """(n, 2): `outward`, measured to either side and towards the back."""

    @cached_property
    def radii(self) -> Floats:
        return norms(self.across) + 1e-12

    @cached_property
    def terms(self) -> Floats:
        """(n, knots * HARMONICS): the functions that a profile is a sum of."""
        angles = np.arccos(np.clip(self.across[:, 1] / self.radii, -1, 1))
        waves = np.cos(angles[:, None] * np.arange(HARMONICS))
        return (_bumps(self.along, _KNOTS)[:, :, None] * waves[:, None]).reshape(-1, len(_KNOTS) * HARMONICS)


def _bumps(along: Floats, knots: Floats) -> Floats:
    """(n, knots): smooth weights that add up to 1, and are greatest for the nearest knot."""
    bumps = np.exp(-(((np.clip(along, 0, 1)[:, None] - knots) / (0.9 * knots[1])) ** 2))
    return bumps / bumps.sum(axis=1, keepdims=True)


@dataclass(frozen=True, eq=False)
class Tube:
    centres: Floats
    """(stations, 3), evenly spaced."""

    @classmethod
    def through(cls, guide: Floats, skin: Floats) -> Tube:
        """The tube that follows a (points, 3) line, moved to the middle of (n, 3) points on its skin."""
        arcs = np.cumsum([0, *(norms(np.diff(guide, axis=0)) + 1e-12)])
        centres = np.column_stack([np.interp(_STATIONS * arcs[-1], arcs, column) for column in guide.T])
        for _ in range(2):
            centres[1:-1] = (centres[:-2] + 2 * centres[1:-1] + centres[2:]) / 4
        if not len(skin):
            return cls(centres)
        spots = cls(centres).locate(skin)
        bumps = _bumps(spots.along, _KNOTS)
        shifts = bumps.T @ spots.outward / (bumps.sum(axis=0)[:, None] + 2)
        return cls(centres + _bumps(_STATIONS, _KNOTS) @ shifts)

    @cached_property
    def length(self) -> float:
        return float(norms(np.diff(self.centres, axis=0)).sum()) + 1e-12

    def locate(self, points: Floats) -> Spots:
        # Each point is shared among the nearer stations, so that nothing jumps on the inside of a bend.
        origin, step = self.centres[0], self.length * _STATIONS[1]
        places, centres = (
            np.array((one - origin).T, np.float32, order="C") for one in (points, self.centres)
        )
        gaps = (centres**2).sum(axis=0)[:, None] - 2 * centres.T @ places + (places**2).sum(axis=0)
        least = gaps.min(axis=0)
        shares = np.exp(np.maximum((least - gaps) / (0.3 * np.abs(least) + np.float32(step**2)), -30))
        ways = units(np.gradient(self.centres, axis=0))
        mixed = np.column_stack([centres.T, ways, _STATIONS]).T.astype(np.float32) @ (
            shares / shares.sum(axis=0)
        )
        arms, tangents = places - mixed[:3], units(mixed[3:6].T).T
        ahead = (arms * tangents).sum(axis=0)
        outward = arms - ahead * tangents
        # The back lies square to the tube and to the body's left, which is +X.
        _, y, z = tangents
        up = (outward[1] * z - outward[2] * y) / (np.hypot(y, z) + 1e-6)
        side = np.sqrt(np.maximum((outward**2).sum(axis=0) - up**2, 0))
        return Spots(mixed[6] + ahead / self.length, outward.T, np.array([side, up]).T)

    def profile(self, skin: Floats, normals: Floats) -> Floats:
        """(knots, HARMONICS): the logarithm of the radius, fitted to (n, 3) points on the skin.

        The fit passes over what stands out of the skin, such as a mane or a fin, and over the ends.
        """
        spots = self.locate(skin)
        logs, terms = np.log(spots.radii), spots.terms
        walls = (normals * units(spots.outward)).sum(axis=1) ** 2 + 1e-3
        usual = np.zeros((len(_KNOTS), HARMONICS))
        usual[:, 0] = np.average(logs, weights=walls)
        misses = logs = logs - usual[0, 0]
        steps = np.diff(np.eye(len(_KNOTS)), axis=0)
        stiffness = np.kron(steps.T @ steps, np.diag([0.002, 0.01, 0.01, 0.01]))
        stiffness += np.kron(np.eye(len(_KNOTS)), np.diag([1e-5, 0.005, 0.0005, 0.02]))
        for _ in range(3):
            weights = walls / (1 + (misses / 0.4) ** 2)
            weighted = terms.T * (weights / weights.sum())
            fitted = np.linalg.solve(weighted @ terms + stiffness, weighted @ logs)
            misses = logs - terms @ fitted
        return usual + fitted.reshape(usual.shape)
