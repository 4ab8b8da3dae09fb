"""Draws a character's surfaces from the front, under a sun with shadows and a soft fill.

Only the texels that are seen are ever coloured, so a character's own textures need not be made.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import product

import numpy as np

from ...body.appearance.materials import Look, Material, Picture
from ...body.mesh.normals import cross
from ...math3d.arrays import Floats, Ints
from ...math3d.colour import decode
from .raster import Fragments, nearest_depths, rasterized, visible_shares


def _unit(vectors: Floats) -> Floats:
    """Return (3, ...) vectors at a length of 1."""
    return vectors / np.sqrt(np.einsum("a...,a...->...", vectors, vectors) + np.float32(1e-30))


_SUN, _FILL = (_unit(np.array(way, np.float32)) for way in ((-0.441, -0.765, 0.469), (0.7, -0.7, 0.15)))
"""The directions to the sun, and to the soft light that opens its shadows."""
_HALFWAY = _unit(_SUN + np.array([0, -1, 0], np.float32))
_SIDEWAYS = _unit(np.cross(np.array([0, 0, 1], np.float32), _SUN))
_SUN_AXES = np.array([_SIDEWAYS, np.cross(_SUN, _SIDEWAYS), -_SUN], np.float32)
_SUNLIGHT = 1.85
_GLOSS = 0.012
"""The share of light that a surface mirrors. Highlights are what shows the form of dark skin."""
_SHADOW_TEXEL = 1.4
"""The size of a texel of the shadow map, in pixels."""
_ENOUGH_SAMPLES = 3
"""With so many along each side of a pixel, the nearest texel will do for each."""
_RUN = 1 << 14
"""So many fragments are lit at a time, which keeps the arrays in the processor's cache."""


@dataclass(frozen=True, eq=False)
class Patch:
    """The triangles of one material. Each array is by axis, corner and triangle."""

    corners: Floats
    """(3, 3, triangles) in pixels: to the right, away from the viewer, and up."""
    normals: Floats
    uvs: Floats
    material: Material
    texture: Picture | Look | None
    """What the exported base colour image is made of."""

    def alphas(self, fragments: Fragments, *, smooth: bool) -> Floats:
        material = self.material
        if not (material.cutout and material.picture and self.texture):
            return np.full(len(fragments.pixels), material.alpha, np.float32)
        pixels, uvs = material.picture.pixels, fragments.interpolated(self.uvs)
        texels, weights = _taps(uvs, pixels.shape, smooth=smooth)
        return (pixels.reshape(-1).take(4 * texels + 3) * weights).sum(axis=0) / np.float32(255)


def draw(canvas: Floats, patches: Sequence[Patch], samples: int) -> None:
    """Draw over (rows, columns, 3) linear colours, with `samples` along each side of a pixel."""
    rows, columns = (samples * side for side in canvas.shape[:2])
    smooth = samples < _ENOUGH_SAMPLES
    found = []
    for patch in patches:
        x, _, z = patch.corners * np.float32(samples)
        own = rasterized(x, z, rows, columns)
        if patch.material.one_sided:
            own = own[((x[1] - x[0]) * (z[2] - z[0]) > (x[2] - x[0]) * (z[1] - z[0]))[own.triangles]]
        found.append(own)
    if not sum(len(own.pixels) for own in found):
        return
    pairs = list(zip(patches, found, strict=True))
    shares = visible_shares(
        np.concatenate([own.pixels for own in found]),
        np.concatenate([own.interpolated(patch.corners[1]) for patch, own in pairs]),
        np.concatenate([patch.alphas(own, smooth=smooth) for patch, own in pairs]),
        rows * columns,
    )
    shadows, count = _Shadows(patches), canvas.shape[0] * canvas.shape[1]
    light, covered = np.zeros((3, count), np.float32), np.zeros(count, np.float32)
    whole = np.arange(count).reshape(canvas.shape[:2]).repeat(samples, axis=1).repeat(samples, axis=0)
    ends = np.cumsum([len(own.pixels) for own in found])
    for (patch, own), weights in zip(pairs, np.split(shares, ends[:-1]), strict=True):
        seen = np.flatnonzero(weights)
        if len(seen):
            pixels, amounts = whole.take(own.pixels[seen]), weights[seen] / samples**2
            covered += np.bincount(pixels, amounts, count)
            for channel, values in enumerate(_shaded(patch, own[seen], shadows, smooth=smooth)):
                light[channel] += np.bincount(pixels, values * amounts, count)
    canvas *= (1 - covered).reshape(*canvas.shape[:2], 1)
    canvas += light.T.reshape(canvas.shape)


class _Shadows:
    """How far the sun's light gets, along each of its rays."""

    def __init__(self, patches: Sequence[Patch]) -> None:
        casting = [patch for patch in patches if not patch.material.one_sided] or patches[:1]
        corners = [np.tensordot(_SUN_AXES / np.float32(_SHADOW_TEXEL), one.corners, 1) for one in casting]
        self._low = np.min([one.min(axis=(1, 2)) for one in corners], axis=0)[:, None] - np.float32(4)
        high = np.max([one.max(axis=(1, 2)) for one in corners], axis=0)
        self._columns, self._rows = (high[:2] - self._low[:2, 0] + 4).astype(int).tolist()
        pixels, depths = [], []
        for patch, own in zip(casting, corners, strict=True):
            x, y, depth = own - self._low[:, None]
            found = rasterized(x, y, self._rows, self._columns)
            if patch.material.cutout or patch.material.alpha < 1 or patch.material.one_sided:
                found = found[(patch.alphas(found, smooth=False) > 0.6) & (not patch.material.one_sided)]
            pixels.append(found.pixels)
            depths.append(found.interpolated(depth))
        count = self._rows * self._columns
        self._depths = nearest_depths(np.concatenate(pixels), np.concatenate(depths), count)

    def light_at(self, points: Floats, normals: Floats) -> Floats:
        """Return (n,): how much of the sun reaches (3, n) points. Its edge is three texels wide."""
        # A surface would shade itself between the texels, so each point is tested a little above it.
        x, y, depth = _SUN_AXES @ (points / np.float32(_SHADOW_TEXEL) + np.float32(1.6) * normals) - self._low
        x, y, depth = x.clip(1, self._columns - 2), y.clip(1, self._rows - 2), depth - np.float32(1)
        column, row = x.astype(np.intp), y.astype(np.intp)
        middles, lit = row * self._columns + column, np.zeros(len(x), np.float32)
        x, y = x - np.floor(x), y - np.floor(y)
        for (up, share), (across, part) in product(*(((-1, 1 - at), (0, 1), (1, at)) for at in (y, x))):
            lit += (self._depths.take(middles + (up * self._columns + across)) > depth) * (share * part)
        return lit / np.float32(4)


def _shaded(patch: Patch, fragments: Fragments, shadows: _Shadows, *, smooth: bool) -> Floats:
    """Return the (3, n) light that leaves the fragments towards the viewer."""
    material = patch.material
    uvs = fragments.interpolated(patch.uvs) if patch.texture or material.normal_map else patch.uvs[:, 0]
    colours = np.tile(np.array(material.colour, np.float32)[:, None], len(fragments.pixels))
    if patch.texture:
        colours = _colours(patch.texture, uvs, smooth=smooth)
    points, normals = fragments.interpolated(patch.corners), _unit(fragments.interpolated(patch.normals))
    frames = _tangents(patch) if material.normal_map else np.zeros(0)
    rough = np.float32(np.clip(material.roughness, 0.45, 0.6) ** 4)
    for start in range(0, len(fragments.pixels), _RUN):
        run = slice(start, start + _RUN)
        plain = tilted = normals[:, run]
        if material.normal_map:
            texels, _ = _taps(uvs[:, run], material.normal_map.pixels.shape, smooth=False)
            bumps = (
                material.normal_map.pixels.reshape(-1, 4).take(texels[0], axis=0).T / np.float32(127.5) - 1
            )
            along, up = frames.take(fragments.triangles[run], axis=2)
            tilted = _unit(along * bumps[0] + up * bumps[1] + plain * bumps[2])
        facing = np.maximum(_SUN @ tilted, 0)
        sun = _SUNLIGHT / np.pi * facing * shadows.light_at(points[:, run], plain)
        soft = 0.15 + 0.24 * np.maximum(_FILL @ plain, 0) + 0.06 * (1 + plain[2])
        # The GGX highlight, as a Principled BSDF has it.
        peak = rough / (np.maximum(_HALFWAY @ tilted, 0) ** 2 * (rough - 1) + 1) ** 2
        highlight = _GLOSS * peak / (4 * np.maximum(facing * -tilted[1], 0.1))
        colours[:, run] = colours[:, run] * (soft + sun) + highlight * sun
    return colours


def _tangents(patch: Patch) -> Floats:
    """Return (2, 3, triangles): the directions in which a normal map's red and green tilt each triangle."""
    edges, (u, v) = patch.corners[:, 1:] - patch.corners[:, :1], patch.uvs[:, 1:] - patch.uvs[:, :1]
    side, normals = np.sign(u[0] * v[1] - u[1] * v[0]), _unit(patch.normals.sum(axis=1))
    up = _unit(cross(normals, edges[:, 0] * v[1] - edges[:, 1] * v[0]))
    return np.array([cross(up, normals) * side, up])


def _colours(texture: Picture | Look, uvs: Floats, *, smooth: bool) -> Floats:
    """Return the (3, n) colours of an image at (2, n) UVs."""
    picture = texture if isinstance(texture, Picture) else texture.material.picture
    shape = picture.pixels.shape if picture else (1, 1)
    texels, weights = _taps(uvs, shape, smooth=smooth)
    needed = np.zeros(shape[0] * shape[1], bool)
    needed[texels] = True
    used, places = np.flatnonzero(needed), np.empty(len(needed), np.int32)
    places[used] = np.arange(len(used))
    if isinstance(texture, Picture):
        known = decode(texture.pixels.reshape(-1, 4).take(used, axis=0)[:, :3])
    else:
        known = np.minimum(texture.at_texels(needed.reshape(shape[:2])).base_colour()[0], 1)
    taps = places.take(texels).astype(np.intp)
    return np.array([(channel.take(taps) * weights).sum(axis=0) for channel in np.ascontiguousarray(known.T)])


def _taps(uvs: Floats, shape: Sequence[int], *, smooth: bool) -> tuple[Ints, Floats]:
    """Return the (taps, n) texels of a repeating image that (2, n) UVs read, and their weights."""
    rows, columns = shape[:2]
    x, y = (uvs - np.floor(uvs)) * np.array([[columns], [rows]], np.float32)
    if not smooth:
        texels = np.minimum(y.astype(np.intp), rows - 1) * columns + np.minimum(
            x.astype(np.intp), columns - 1
        )
        return texels[None], np.ones((1, 1), np.float32)
    x, y = x + np.float32(0.5), y + np.float32(0.5)
    right, top = x.astype(np.intp), y.astype(np.intp)
    x, y = x - np.floor(x), y - np.floor(y)
    across, up = np.arange(-1, columns + 1) % columns, np.arange(-1, rows + 1) % rows * columns
    lines, sides = (up.take(top), up.take(top + 1)), (across.take(right), across.take(right + 1))
    texels = np.array([line + side for line in lines for side in sides])
    return texels, np.array([share * part for share in (1 - y, y) for part in (1 - x, x)])
