"""Bakes one coat onto a grafted mesh: one material, with one texture, one finish and one kind of shading."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.appearance.materials import Material, Picture
from ...body.appearance.regions.raster import rasterised
from ...body.mesh.parts import row_labels
from ...body.mesh.surface import squared_distances
from ...body.wardrobe.roles import CLOTHES, material_role
from ...math3d.arrays import Bools, Floats, Ints, smoothstep
from ...math3d.colour import encode, from_oklab
from ...math3d.vectors import extent, norms, units
from ..shape.tubes import Samples
from ..skeleton.crossover import Cross
from ..skeleton.selection import BodyPlan
from ..skin.mesh import COLOUR, TILT, UV, GraftMesh, sums
from ..skin.paint import PATCHES, Palette
from .chart import HEAD, BodyChart, chart_of, hybrid_regions
from .genes import CoatGenes, share_of
from .inheritance import canvas_of, coloured
from .reading import Coat, facet_tilts, read_coat, shown_colours
from .unwrapping import unwrapped

COAT = "Coat"
"""The name of the material."""
_SMALLEST, _LARGEST = 512, 2048
_FACE_DETAIL = 1.6
_NOT_SKIN = {"eyes", "lashes", "brows", "teeth", "glasses", *CLOTHES}
_EYE = 0.035
"""An island on the head is an eye or a tooth if it is under this share of the creature's size."""
_FADE = 1.1
"""How far from a join a part's own colours come in fully, in radii of the trunk."""
_DETAILED = 0.05
"""A picture is more than a palette of swatches if this share of its neighbouring texels differ."""


@dataclass(frozen=True, eq=False)
class Origins:
    """Where the skin of a grafted mesh came from."""

    parents: Sequence[str]
    """For each piece."""
    joins: Floats
    """(n, 3): points on the lines where one parent's skin meets the other's."""


def coated(
    mesh: GraftMesh, cross: Cross, wholes: Mapping[str, GraftMesh], origins: Origins, palette: Palette
) -> GraftMesh:
    """Paint the design's coat over the mesh. `wholes` are the parents' uncut meshes."""
    genes = cross.design.coat
    wearers = [p for p, plan in cross.plans.items() if not _is_person(plan, wholes[p], palette)]
    if genes is None or not wearers:
        return mesh
    if len(wearers) == 1:
        genes = CoatGenes(*[float(wearers == ["b"])] * 4)
    coats = {
        p: read_coat(
            cross.plans[p], wholes[p], palette, _skin(wholes[p], cross.plans[p].template.head_joints, palette)
        )
        for p in wearers
    }
    owners = np.array([parent == "b" for parent in origins.parents], int)[mesh.pieces]
    regions = hybrid_regions(cross)
    chosen = _skin(mesh, regions["head"].joints if "head" in regions else (), palette)
    chosen &= np.isin(owners, [parent == "b" for parent in wearers])
    if not chosen.any():
        return mesh
    chart = chart_of(mesh, regions, Samples.on(mesh.positions, mesh.triangles))
    inland = np.ones(len(mesh.points), np.float32)
    if len(origins.joins) and len(wearers) == 2:
        gaps = np.sqrt(squared_distances(mesh.positions, origins.joins).min(axis=1)) / (_FADE * chart.girth)
        inland[:] = smoothstep(gaps * (1 + 2 * chart.values[:, HEAD]) - 0.1)
    skin = mesh.only(chosen)
    uvs, material = _baked(skin, chart, owners[chosen], inland, coats, genes, palette)

    corners, materials, smooth = mesh.corners.copy(), mesh.materials.copy(), mesh.smooth.copy()
    corners[chosen, :, UV], corners[chosen, :, COLOUR] = uvs, 1
    numbers = palette.adopt({COAT: replace(material, cutout=False), f"{COAT}_Cutout": material})
    cutout = np.array([one.cutout for one in palette.materials])[skin.materials]
    materials[chosen] = np.where(cutout, numbers[f"{COAT}_Cutout"], numbers[COAT])
    facets = sum(share_of(parent, genes.finish) * coat.facets for parent, coat in coats.items())
    # Creases that an artist gave a smooth skin stay. Those that are only its facets go.
    creased = np.float32([p in coats and coats[p].facets < 0.5 for p in "ab"])[owners[chosen]] * skin.smooth
    own = creased[:, None, None] * corners[chosen, :, TILT]
    corners[chosen, :, TILT] = own + facets * (facet_tilts(mesh)[chosen] - own)
    smooth[chosen] = facets < 0.99
    return replace(mesh, corners=corners, materials=materials, smooth=smooth)


def _is_person(plan: BodyPlan, whole: GraftMesh, palette: Palette) -> bool:
    """Whether a parent is built as a person is. Its skin and clothes are then no coat, and stay its own."""
    anatomy = plan.template.anatomy
    dressed = any(
        material_role(palette.materials[n].name) in CLOTHES for n in np.unique(whole.materials).tolist()
    )
    return anatomy.upright and bool(anatomy.limbs_of("arm")) and (dressed or not anatomy.tail)


def _skin(mesh: GraftMesh, head: Sequence[int], palette: Palette) -> Bools:
    """(triangles,): those that a coat covers. Eyes, teeth, clothes, glass and lights stay as made."""
    opaque = [
        material_role(one.name) not in _NOT_SKIN
        and one.alpha > 0.99
        and max(one.emission) < 0.2
        and not one.one_sided
        for one in palette.materials
    ]
    islands = mesh.islands
    counts = np.bincount(islands)
    middles = sums(islands, mesh.positions, len(counts)) / counts[:, None]
    sizes = 2 * np.sqrt(np.bincount(islands, norms(mesh.positions - middles[islands]) ** 2) / counts)
    on_head = np.bincount(islands, mesh.weights[:, list(head)].sum(axis=1)) / counts > 0.5
    small = on_head & (sizes < _EYE * extent(mesh.positions))
    return np.array(opaque)[mesh.materials] & ~small[islands[mesh.triangles[:, 0]]]


def _baked(
    skin: GraftMesh,
    chart: BodyChart,
    owners: Ints,
    inland: Floats,
    coats: Mapping[str, Coat],
    genes: CoatGenes,
    palette: Palette,
) -> tuple[Floats, Material]:
    """The skin's new (triangles, 3, 2) UVs, and its material."""
    spots = chart.values[skin.triangles]
    detail = 1 + (_FACE_DETAIL - 1) * spots[:, :, HEAD].mean(axis=1)
    side = _side(skin, palette)
    uvs, side = unwrapped(skin, _groups(skin, chart, palette, by_colour=side == _SMALLEST), detail, side)
    texels, found = rasterised(uvs, _corner_numbers(len(uvs)), (side, side))
    triangles, shares = found[:, 0].round().astype(np.intp), found[:, 1:]
    columns = np.concatenate([skin.corners[:, :, :6], spots, inland[skin.triangles, None]], axis=2)
    columns[skin.materials == PATCHES, :, -1] = 0
    values = np.einsum("nk,nkc->nc", shares, columns.take(triangles, axis=0))
    materials = skin.materials[triangles]
    own = shown_colours(palette, materials, values[:, :6])
    canvas = canvas_of(chart, values[:, 6:12], own, owners[triangles], values[:, 12], coats)

    def picture(name: str, colours: Ints, alpha: Ints | int = 255) -> Picture:
        pixels = np.empty((side * side, 4), np.uint8)
        # The gaps get the usual colour, so that no other bleeds in at a distance.
        pixels[:] = (*np.median(colours[::17], axis=0), 255)
        pixels[texels, :3], pixels[texels, 3] = colours, alpha
        return Picture(name, pixels.reshape(side, side, 4))

    alpha, bumps = np.full(len(texels), 255), None
    for number in np.unique(skin.materials).tolist():
        source = palette.materials[number]
        if source.cutout and source.picture:
            alpha[materials == number] = source.picture.at(values[materials == number, :2])[:, 3]
        if source.normal_map:
            at, bumps = materials == number, np.zeros((len(texels), 2)) if bumps is None else bumps
            slopes = source.normal_map.at(values[at, :2])[:, :2] / 127.5 - 1
            bumps[at] = np.einsum("nab,nb->na", _turns(skin, uvs)[triangles[at]], slopes) * values[at, 12:]
    normal_map = None
    if bumps is not None:
        normals = np.column_stack([bumps, np.sqrt(np.maximum(1 - norms(bumps) ** 2, 0))])
        normal_map = picture(
            f"{COAT}_Normal", np.round(127.5 * (np.clip(normals, -1, 1) + 1)).astype(np.uint8)
        )
    finishes = [(share_of(parent, genes.finish), coat) for parent, coat in coats.items()]
    return uvs, Material(
        COAT,
        picture=picture(COAT, encode(from_oklab(coloured(canvas, coats, genes))), alpha),
        cutout=True,
        normal_map=normal_map,
        # A highlight's width goes with the square of roughness.
        roughness=round(float(np.sqrt(sum(share * coat.roughness**2 for share, coat in finishes))), 3),
        metallic=round(sum(share * coat.metallic for share, coat in finishes), 3),
    )


def _corner_numbers(count: int) -> Floats:
    """(count, 3, 4): values that interpolate to a triangle's number and to barycentric coordinates."""
    values = np.empty((count, 3, 4), np.float32)
    values[:, :, 0], values[:, :, 1:] = np.arange(count)[:, None], np.eye(3)
    return values


def _side(skin: GraftMesh, palette: Palette) -> int:
    """The side of a texture that holds about as many texels as the parents' own show on this skin."""
    areas = np.abs(np.linalg.det(np.diff(skin.corners[:, :, UV], axis=1))) / 2
    texels = 0.0
    for number in np.unique(skin.materials).tolist():
        material = palette.materials[number]
        counts = [
            one.pixels[..., 0].size
            for one in (material.picture, material.normal_map)
            if one
            and (np.abs(np.diff(one.pixels[::8, :, 1].astype(np.int16), axis=1)) > 1).mean() > _DETAILED
        ]
        texels += max(counts, default=0) * areas[skin.materials == number].sum()
    return int(np.clip(2 ** np.round(np.log2(2 * texels + 1) / 2), _SMALLEST, _LARGEST))


def _groups(skin: GraftMesh, chart: BodyChart, palette: Palette, *, by_colour: bool) -> Ints:
    """(triangles,): a label for each region and plain colour, so that an edge between colours stays sharp."""
    keys = [chart.regions[skin.triangles[:, 0]], skin.materials]
    if by_colour:
        colours = shown_colours(palette, skin.materials, skin.corners[:, :, :6].mean(axis=1))
        keys += list(np.round(colours * (5, 8, 8)).astype(np.int64).T * (skin.materials != PATCHES))
    return row_labels(np.column_stack(keys))


def _turns(skin: GraftMesh, uvs: Floats) -> Floats:
    """(triangles, 2, 2): what turns a normal map's slopes from the old UVs' directions to the new ones'."""
    edges = np.diff(skin.positions[skin.triangles], axis=1)
    normals, frames = units(skin.facings), []
    for steps in (np.diff(one, axis=1) for one in (uvs, skin.corners[:, :, UV])):
        handed = np.where(np.linalg.det(steps) < 0, -1.0, 1.0)[:, None]
        tangents = units(handed * (steps[:, 1, 1:] * edges[:, 0] - steps[:, 0, 1:] * edges[:, 1]))
        frames.append(np.stack([tangents, handed * np.cross(normals, tangents)], axis=1))
    return frames[0] @ frames[1].transpose(0, 2, 1)
