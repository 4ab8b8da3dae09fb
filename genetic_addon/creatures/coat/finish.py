"""A coat's finish is how rough, how metallic and how faceted it is. This measures it, and blends it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints, smoothstep
from ...math3d.vectors import norms, units
from ..skin.mesh import TILT, GraftMesh, sums
from ..skin.paint import PATCHES, Palette

_NOTICEABLE = 0.15
"""Two roughnesses, or two shares of metal, that differ by less meet without a visible edge."""
_BESIDE = 0.28
"""How far the faces beside a join go towards the other side's finish. The join itself goes half way."""


@dataclass(frozen=True)
class Finish:
    roughness: float
    metallic: float
    facets: float
    """It is 0 for smooth shading, and 1 for flat."""

    def towards(self, other: Finish, share: float) -> Finish:
        # A highlight's width goes with the square of roughness.
        roughness = (self.roughness**2 + share * (other.roughness**2 - self.roughness**2)) ** 0.5
        metallic = self.metallic + share * (other.metallic - self.metallic)
        return Finish(
            round(roughness, 3), round(metallic, 3), self.facets + share * (other.facets - self.facets)
        )


def inherited_finish(a: Finish, b: Finish, gene: float) -> Finish:
    """The finish of a coat in which b has this share. Matt prevails, as fur that is half glossy looks wet."""
    ours, theirs = (1 - gene) * (a.roughness + 0.1), gene * (b.roughness + 0.1)
    return replace(a.towards(b, gene), roughness=a.towards(b, theirs / (ours + theirs)).roughness)


def finish_of(mesh: GraftMesh, palette: Palette) -> Finish:
    """The finish that covers most of a mesh."""
    areas = norms(mesh.facings) + 1e-30
    main = palette.materials[int(np.bincount(mesh.materials, areas).argmax())]
    flat = _facet_tilts(mesh)
    own = np.where(mesh.smooth[:, None, None], mesh.corners[:, :, TILT], flat)
    shares = np.clip((own * flat).sum(axis=(1, 2)) / ((flat**2).sum(axis=(1, 2)) + 1e-6), 0, 1)
    return Finish(
        main.roughness, main.metallic, float(smoothstep((np.average(shares, weights=areas) - 0.3) / 0.4))
    )


def _facet_tilts(mesh: GraftMesh) -> Floats:
    """(triangles, 3, 3): what flat shading adds to the smooth normal at each corner."""
    normals = units(sums(mesh.faces, mesh.facings, mesh.faces.max() + 1))
    return normals[mesh.faces, None] - mesh.normals[mesh.triangles]


def with_facets(mesh: GraftMesh, chosen: Bools, had: Floats, wanted: Floats) -> GraftMesh:
    """Shade the chosen triangles between smooth and flat.

    `had` (triangles,) says how faceted each one's parent is, and `wanted` (triangles, 3) each corner's goal.
    """
    # Creases that an artist gave a smooth skin stay. Those that are only its facets go.
    own = ((had < 0.5) & mesh.smooth)[:, None, None] * mesh.corners[:, :, TILT]
    corners = mesh.corners.copy()
    corners[chosen, :, TILT] = (own + wanted[..., None] * (_facet_tilts(mesh) - own))[chosen]
    least = np.ones(mesh.faces.max() + 1)
    np.minimum.at(least, mesh.faces, wanted.min(axis=1))
    return replace(mesh, corners=corners, smooth=np.where(chosen, least[mesh.faces] < 0.99, mesh.smooth))


def with_soft_joins(
    mesh: GraftMesh, finishes: Mapping[str, Finish], owners: Ints, inland: Floats, palette: Palette
) -> GraftMesh:
    """Let one parent's finish pass into the other's about each join, where both keep their own materials.

    `owners` (triangles,) is 1 on parent b's skin. `inland` (vertices,) rises from 0 at a join to 1.
    """
    a, b = finishes["a"], finishes["b"]
    clear = inland[mesh.triangles] * (mesh.materials != PATCHES)[:, None]
    nearness = (1 - np.bincount(mesh.faces, clear.mean(axis=1)) / np.bincount(mesh.faces))[mesh.faces]
    if abs(a.facets - b.facets) > _NOTICEABLE:
        had = np.where(owners, b.facets, a.facets)
        middle = (a.facets + b.facets) / 2
        mesh = with_facets(mesh, nearness > 1e-6, had, middle + clear * (had[:, None] - middle))
    if max(abs(a.roughness - b.roughness), abs(a.metallic - b.metallic)) < _NOTICEABLE:
        return mesh
    palette.join_finish = (half := a.towards(b, 0.5)).roughness, half.metallic
    materials, beside = mesh.materials.copy(), (nearness > 0.5) & (mesh.materials != PATCHES)
    for number, owner in np.unique(np.column_stack([mesh.materials, owners])[beside], axis=0).tolist():
        own = palette.materials[number]
        step = Finish(own.roughness, own.metallic, 0).towards(a if owner else b, _BESIDE)
        name = f"{own.name}_Join"
        eased = palette.adopt({name: replace(own, roughness=step.roughness, metallic=step.metallic)})[name]
        materials[beside & (mesh.materials == number) & (owners == owner)] = eased
    return replace(mesh, materials=materials)
