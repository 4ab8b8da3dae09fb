"""Turns faces that are coloured by vertex colours into a palette texture, which can then have regions.

A colour's swatch is its cell in a cube of colours, so a shader can find it without any UVs.
"""

from __future__ import annotations

from collections.abc import Container
from dataclasses import replace

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.colour import encode, srgb_to_linear
from ..mesh.parts import Part
from ..template import Template
from .materials import Picture, UvLayout

LEVELS, SIDE = 16, 64
"""The cube's cells along each channel's square root, and the swatches along a side of the picture."""
_SWATCH = 4
_UNUSED = (255, 0, 255, 255)


def is_vertex_painted(template: Template, material: str) -> bool:
    """Return whether vertex colours, and no picture, give a material its colour."""
    shown = [
        part.colours[_corners(part, material), :3]
        for part in template.parts.values()
        if part.colours is not None
    ]
    colours = np.concatenate([np.ones((1, 3)), *shown])
    return template.materials[material].picture is None and bool(colours.min(axis=1).mean() < 0.8)


def with_vertex_palettes(template: Template, wanted: Container[str]) -> Template:
    """Return the template with a palette for each wanted material that has one vertex colour a face.

    The palette takes the first UV map, which engines show. The artist's own is kept as the last.
    """
    as_made = template.parts
    for name, material in template.materials.items():
        parts = [part for part in template.parts.values() if name in part.materials]
        if (
            name not in wanted
            or material.normal_map
            or not is_vertex_painted(template, name)
            or not all(_is_flat(p, name) for p in parts)
        ):
            continue
        pixels, changed = np.full((SIDE * SIDE, 4), _UNUSED, np.uint8), {}
        for part in parts:
            chosen = _corners(part, name)
            painted = np.ones((len(chosen), 4), np.float32) if part.colours is None else part.colours.copy()
            colours = srgb_to_linear(painted[chosen, :3]) * material.colour
            swatches = _swatches(colours)
            pixels[swatches, :3], painted[chosen, :3] = encode(colours), 1
            uvs = part.shown_uvs.copy()
            uvs[chosen] = (np.column_stack([swatches % SIDE, swatches // SIDE]) + 0.5) / SIDE
            first = next(iter(part.uvs), "UVMap")
            maps = {**part.uvs, first: uvs}
            if first in (own_maps := as_made[part.name].uvs):
                maps[f"{first} as made"] = own_maps[first]
            changed[part.name] = replace(part, uvs=maps, colours=None if (painted == 1).all() else painted)
        picture = Picture(
            f"{name} palette", pixels.reshape(SIDE, SIDE, 4).repeat(_SWATCH, 0).repeat(_SWATCH, 1)
        )
        own = replace(material, picture=picture, layout=UvLayout(by_colour=True))
        template = replace(
            template, parts={**template.parts, **changed}, materials={**template.materials, name: own}
        )
    return template


def _swatches(colours: Floats) -> Ints:
    return np.floor(np.sqrt(colours.clip(0, 1)) * (LEVELS - 1) + 0.5).astype(np.intp) @ LEVELS ** np.arange(3)


def _corners(part: Part, material: str) -> Bools:
    return np.array([name == material for name in part.materials])[part.face_materials][part.corner_faces]


def _is_flat(part: Part, material: str) -> bool:
    if part.colours is None:
        return True
    return bool((np.ptp(part.colours[part.triangles[part.triangles_with(material)]], axis=1) < 0.01).all())
