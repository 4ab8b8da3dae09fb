"""Takes a parent's coat apart into its palette, its pattern, its countershading and its finish."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...body.appearance.regions.raster import rasterised
from ...body.mesh.surface import squared_distances
from ...math3d.arrays import Bools, Floats, Ints, smoothstep
from ...math3d.colour import oklab, srgb_to_linear
from ...math3d.vectors import norms, units
from ..shape.regions import regions_of
from ..shape.tubes import Samples
from ..skeleton.selection import BodyPlan
from ..skin.mesh import COLOUR, TILT, UV, GraftMesh
from ..skin.paint import Palette
from .chart import ALONG, HEAD, LEG, LIMB, REACH, UP, chart_of

MAP = (48, 384)
"""The rows, from belly to spine, and the columns, from tail to nose, of a coat laid flat."""
LEG_STEPS = 48
BELLY, MARKED, MARK = 0, 1, slice(2, 5)
"""A layer's columns: how much belly colour, how much marking, and the marking's colour times that."""
FOOT = 0.9
"""What lies further along a limb is a hoof or a claw, and is no marking."""
_METRIC = np.array([0.55, 1, 1], np.float32)
"""Lightness counts for less than hue, so that one fur in light and in shade is one colour."""
_ALIKE, _UNLIKE = 0.055, 0.1


@dataclass(frozen=True, eq=False)
class Hide:
    """The two main colours of a coat, in Oklab, as are all colours here."""

    ground: Floats
    belly: Floats
    """The same as `ground`, without countershading."""

    def split(self, colours: Floats) -> tuple[Floats, Floats]:
        """For (n, 3) colours: the (n, 5) layers that they show, and (n,) how much lighter than the hide."""
        way = (self.belly - self.ground) * _METRIC
        arms = (colours - self.ground) * _METRIC
        belly = np.clip(arms @ way / max(float(way @ way), 1e-9), 0, 1)
        arms -= belly[:, None] * way
        marked = smoothstep((norms(arms) - _ALIKE) / (_UNLIKE - _ALIKE))
        layers = np.column_stack([belly * (1 - marked), marked, marked[:, None] * colours])
        return layers, arms[:, 0] / _METRIC[0]


@dataclass(frozen=True, eq=False)
class Coat:
    hide: Hide
    accent: Floats
    """The main colour of its markings, or a shade of the ground if it has none."""
    body: Floats
    """(*MAP, 5): the layers on its tail, trunk, neck and head."""
    legs: Floats
    """(LEG_STEPS, 5): those down its legs."""
    borders: Floats
    """As in its chart."""
    roughness: float
    metallic: float
    facets: float
    """It is 0 for smooth shading, and 1 for flat."""


def shown_colours(palette: Palette, materials: Ints, corners: Floats) -> Floats:
    """(n, 3): the colours that (n,) materials show at points with (n, 6) UVs and vertex colours."""
    colours = palette.colours(materials, corners[:, UV])
    if len(corners) and corners[:, COLOUR].min() < 0.999:
        colours *= srgb_to_linear(corners[:, COLOUR][:, :3])
    return oklab(colours).astype(np.float32)


def read_coat(plan: BodyPlan, mesh: GraftMesh, palette: Palette, skin: Bools) -> Coat:
    """Read the coat of a parent's whole mesh, of which the chosen (triangles,) are skin."""
    mesh = mesh.only(skin) if skin.any() else mesh
    samples = Samples.on(mesh.positions, mesh.triangles)
    chart = chart_of(mesh, regions_of(plan), samples)
    spots = samples.of(chart.values[mesh.triangles[samples.triangles]])
    materials = mesh.materials[samples.triangles]
    colours = shown_colours(palette, materials, samples.of(mesh.corners[samples.triangles]))
    on_body = (spots[:, LIMB] < 0.5) & (spots[:, HEAD] < 0.5)
    on_trunk = on_body & (spots[:, ALONG] > chart.borders[1])
    on_trunk = on_trunk if on_trunk.sum() > 20 else np.ones(len(spots), bool)
    hide = _hide(colours[on_trunk], spots[on_trunk, UP])
    layers = hide.split(colours)[0]
    marks = colours[(layers[:, MARKED] > 0.5) & (spots[:, HEAD] < 0.5)]
    shade = hide.ground + np.float32([0.2 if hide.ground[0] < 0.45 else -0.2, 0, 0])
    worn = [palette.materials[number] for number in materials[on_trunk].tolist()]
    return Coat(
        hide=hide,
        accent=_commonest(marks) if len(marks) > 0.02 * len(colours) else shade,
        body=_laid_flat(mesh, chart.values, chart.borders, hide, palette),
        legs=_down_legs(spots, layers),
        borders=chart.borders,
        roughness=float(np.mean([material.roughness for material in worn])),
        metallic=float(np.mean([material.metallic for material in worn])),
        facets=facets_of(mesh),
    )


def _commonest(colours: Floats) -> Floats:
    """The mean of the largest cluster of (n, 3) colours."""
    scaled = colours * _METRIC
    near = squared_distances(scaled[:: len(scaled) // 60 + 1], scaled) < (0.7 * _ALIKE) ** 2
    return np.median(colours[near[near.sum(axis=1).argmax()]], axis=0)


def _hide(colours: Floats, heights: Floats) -> Hide:
    above, below = heights > -0.3, heights < -0.6
    ground = _commonest(colours[above] if above.any() else colours)
    unlike = colours[below & (norms((colours - ground) * _METRIC) > 0.6 * _ALIKE)]
    if len(unlike) <= 0.15 * below.sum():
        return Hide(ground, ground)
    belly = _commonest(unlike)
    alike = norms((colours - belly) * _METRIC) < 0.5 * _ALIKE
    # A stripe that goes all round the body is a marking.
    return Hide(
        ground,
        belly
        if alike[below].mean() > 2 * (alike & (heights > 0.3)).sum() / max((heights > 0.3).sum(), 1)
        else ground,
    )


def flat_places(values: Floats) -> Floats:
    """(..., 2): where (..., 6) chart values lie on a coat that is laid flat, from 0 to 1."""
    around = 0.5 + np.arcsin(np.clip(values[..., UP], -1, 1)) / np.pi
    return np.stack([np.clip(values[..., ALONG], 0, 1), around], axis=-1)


def _laid_flat(mesh: GraftMesh, values: Floats, borders: Floats, hide: Hide, palette: Palette) -> Floats:
    """(*MAP, 5): the layers on one side of the body."""
    corners = values[mesh.triangles]
    middle = np.average(mesh.positions[:, 0], weights=mesh.vertex_areas)
    left = mesh.positions[mesh.triangles, 0].mean(axis=1) >= middle
    chosen = np.flatnonzero(left & (corners[:, :, LIMB].mean(axis=1) < 0.5))
    # The larger faces are drawn last, and so cover the inside of a mouth or an ear.
    chosen = chosen[np.argsort(norms(mesh.facings[chosen]), kind="stable")]
    numbers = np.broadcast_to(mesh.materials[chosen, None, None], (len(chosen), 3, 1))
    margin = 3
    size = np.array(MAP) + 2 * margin
    uvs = (flat_places(corners[chosen]) * MAP[::-1] + margin) / size[::-1]
    texels, found = rasterised(
        uvs, np.concatenate([mesh.corners[chosen, :, :6], numbers], axis=2), tuple(size)
    )
    flat = np.zeros((size.prod(), 6), np.float32)
    flat[texels, :5] = hide.split(shown_colours(palette, found[:, 6].round().astype(int), found))[0]
    flat[texels, 5] = 1
    flat = flat.reshape(*size, 6)[margin:-margin, margin:-margin]
    # Where a limb grew there is a hole, which a wide blur fills.
    flat = _blurred(flat, 1.3, 0.8) + 0.01 * _blurred(flat, 3, 16)
    layers = flat[..., :5] / (flat[..., 5:] + 1e-5)

    along = (np.arange(MAP[1]) + 0.5) / MAP[1]
    # A face's colours are its eyes and mouth, and a tail of another colour throughout is hair.
    shown = 1 - smoothstep((along - borders[3]) / 0.03 + 1)
    tail, trunk = (
        layers[:, (along >= low) & (along < high), MARKED] for low, high in (borders[:2], borders[1:3])
    )
    if tail.size and trunk.size and tail.mean() > 0.6 and trunk.mean() < 0.15:
        shown *= 1 - smoothstep((along / borders[1] - 0.25) / 0.15) * (
            1 - smoothstep((along - borders[1]) / 0.05 - 1)
        )
    layers[..., MARKED:] *= shown[:, None]
    return layers


def _blurred(image: Floats, rows: float, columns: float) -> Floats:
    """Blur a (rows, columns, channels) image by a Gaussian of these widths."""
    down, across = (
        np.exp(
            -0.5 * np.minimum((np.subtract.outer(*[np.arange(count, dtype=np.float32)] * 2) / width) ** 2, 60)
        )
        / np.float32(2.5 * width)
        for count, width in zip(image.shape, (rows, columns), strict=False)
    )
    return (down @ image.transpose(2, 0, 1) @ across).transpose(1, 2, 0)


def _down_legs(spots: Floats, layers: Floats) -> Floats:
    """(LEG_STEPS, 5): the markings down the legs, which end as stockings if the whole leg has them."""
    own = (spots[:, LEG] > 0.5) & (spots[:, REACH] < FOOT)
    steps = (np.arange(LEG_STEPS) + 0.5) / LEG_STEPS
    near = np.exp(-0.5 * ((np.minimum(steps, FOOT - 0.05)[:, None] - spots[own, REACH]) / 0.03) ** 2)
    result = near @ layers[own] / (near.sum(axis=1, keepdims=True) + 1e-6)
    marked = result[:, MARKED].copy()
    result *= (smoothstep((marked - 0.4) / 0.3) / (marked + 1e-6) * smoothstep((steps - 0.3) / 0.25))[:, None]
    result[:, BELLY] = 0
    return result.astype(np.float32)


def facet_tilts(mesh: GraftMesh) -> Floats:
    """(triangles, 3, 3): what flat shading adds to the smooth normal at each corner."""
    faces = mesh.faces
    normals = units(np.column_stack([np.bincount(faces, column) for column in mesh.facings.T]))
    return normals[faces, None] - mesh.normals[mesh.triangles]


def facets_of(mesh: GraftMesh) -> float:
    """How far a mesh's normals lie from smooth towards flat, from 0 to 1."""
    flat = facet_tilts(mesh)
    own = np.where(mesh.smooth[:, None, None], mesh.corners[:, :, TILT], flat)
    shares = np.clip((own * flat).sum(axis=(1, 2)) / ((flat**2).sum(axis=(1, 2)) + 1e-6), 0, 1)
    return float(smoothstep((np.average(shares, weights=norms(mesh.facings) + 1e-30) - 0.3) / 0.4))
