"""Looks at a patch of a character from the front and the back, along a coarse grid of parallel rays."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.colour import oklab, srgb_to_linear
from ..mesh.parts import Part
from ..template import Template

_SOLID = 100
"""A texel of a cut-out with less alpha than this, of 255, is a hole."""


@dataclass(frozen=True, eq=False)
class Sight:
    """What each ray meets first. Arrays are (2, rays): from the front, and from the back."""

    depths: Floats
    """The y of the surface, or NaN where a ray meets nothing."""
    colours: Floats
    """(2, rays, 3), in Oklab."""
    materials: NDArray[Any]
    """Their names."""

    @property
    def met(self) -> Bools:
        return np.asarray(np.isfinite(self.depths))


def grid(xs: Floats, zs: Floats) -> Floats:
    """Return (rays, 2): the x and z of every crossing, row by row."""
    return np.stack(np.meshgrid(xs, zs), axis=-1).reshape(-1, 2)


def look(template: Template, parts: Sequence[Part], rays: Floats) -> Sight:
    """Return what (rays, 2) places in x and z show of these parts."""
    depths, colours = np.full((2, len(rays)), np.inf), np.zeros((2, len(rays), 3))
    materials = np.full((2, len(rays)), "", object)
    for part in parts:
        ray, triangle, shares = _hits(part, rays)
        corners = part.triangles[triangle]
        ys = np.einsum("nk,nk->n", shares, part.positions[part.corners[corners], 1])
        uvs = np.einsum("nk,nkc->nc", shares, part.shown_uvs[corners])
        slots = part.face_materials[part.corner_faces[corners[:, 0]]]
        for slot in np.unique(slots):
            material, own = template.materials[part.materials[slot]], slots == slot
            if material.cutout and material.picture:
                own &= material.picture.at(uvs)[:, 3] >= _SOLID
            # An outline's hull shows only its inside, behind the character.
            for side, sign in () if "outline" in material.name.lower() else enumerate((1, -1)):
                np.minimum.at(depths[side], ray[own], sign * ys[own])
                first = own & (sign * ys == depths[side, ray])
                shown = material.colours_at(uvs[first])
                if part.colours is not None:
                    shown = shown * srgb_to_linear(part.colours[corners[first], :3].mean(axis=1))
                colours[side, ray[first]], materials[side, ray[first]] = shown, material.name
    depths = np.where(np.isfinite(depths), depths * [[1], [-1]], np.nan)
    return Sight(depths, oklab(colours), materials)


def _hits(part: Part, rays: Floats) -> tuple[Ints, Ints, Floats]:
    """Return the ray (n,), the triangle (n,) and the (n, 3) barycentric coordinates of every crossing."""
    vertices = part.corners[part.triangles]
    x, z = part.positions[:, 0][vertices.T], part.positions[:, 2][vertices.T]
    boxes = np.array([x.min(axis=0), z.min(axis=0), x.max(axis=0), z.max(axis=0)]).T
    near = (boxes[:, :2] <= rays.max(axis=0)).all(axis=1) & (boxes[:, 2:] >= rays.min(axis=0)).all(axis=1)
    for axis, places in enumerate(np.sort(rays, axis=0).T):  # Most triangles lie between the rays.
        near &= np.searchsorted(places, boxes[:, axis]) < np.searchsorted(places, boxes[:, axis + 2], "right")
    if part.masks:
        near &= part.without_helpers(part.enabled_masks)[vertices[:, 0]]
    left, bottom, right, top = boxes[near].T
    across, up = rays[:, :1], rays[:, 1:]
    ray, found = np.nonzero((left <= across) & (across <= right) & (bottom <= up) & (up <= top))
    triangle = np.flatnonzero(near)[found]
    x, z = x[:, triangle].T - across[ray], z[:, triangle].T - up[ray]
    areas = np.roll(x, -1, 1) * np.roll(z, -2, 1) - np.roll(x, -2, 1) * np.roll(z, -1, 1)
    inside = ((areas >= 0).all(axis=1) | (areas <= 0).all(axis=1)) & areas.any(axis=1)
    return ray[inside], triangle[inside], areas[inside] / areas[inside].sum(axis=1, keepdims=True)
