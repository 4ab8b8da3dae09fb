"""Paints one coat on a grafted mesh: one material, with one texture, one finish and one kind of shading."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ...body.appearance.coats import COAT, CUTOUT_COAT, SPARE_COATS, spare_name
from ...body.appearance.materials import Material
from ...body.mesh.surface import squared_distances
from ...math3d.arrays import Floats, Ints, smoothstep
from ...math3d.colour import encode, from_oklab
from ..shape.tubes import Samples
from ..skeleton.crossover import Cross
from ..skin.mesh import COLOUR, UV, GraftMesh
from ..skin.paint import Palette
from .baking import SMALLEST, Bake, side_for
from .chart import HEAD, LEG, LIMB, BodyChart, chart_of, hybrid_regions
from .features import colour_labels, coverable, is_person, kept_shares
from .finish import finish_of, inherited_finish, with_facets, with_soft_joins
from .genes import CoatGenes
from .inheritance import canvas_of, coloured
from .reading import Coat, read_coat
from .unwrapping import unwrapped

_FACE_DETAIL, _WING_DETAIL = 1.4, 0.6
"""How many times as fine the texture is on the head, and on a wing, as on the trunk."""
_FADE = 1.1
"""How far from a join a part's own colours come in fully, in radii of the trunk."""
_SEEN = 0.004
"""A spare coat must differ from the hybrid's own by this much in Oklab, on average."""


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
    """Paint the design's coat over the mesh. `wholes` are both parents' uncut meshes.

    Without a coat, or if a parent is a person, each part keeps its materials and only the joins are blended.
    """
    genes, regions = cross.design.coat, hybrid_regions(cross)
    owners = np.array([parent == "b" for parent in origins.parents], int)[mesh.pieces]
    chart = chart_of(mesh, regions, Samples.on(mesh.positions, mesh.triangles))
    inland = np.ones(len(mesh.points), np.float32)
    if len(origins.joins):
        gaps = np.sqrt(squared_distances(mesh.positions, origins.joins).min(axis=1)) / (_FADE * chart.girth)
        inland[:] = smoothstep(gaps * (1 + 2 * chart.values[:, HEAD]) - 0.1)
    skins = {p: coverable(whole, cross.plans[p].template.head_joints, palette) for p, whole in wholes.items()}
    skins = {p: skin if skin.any() else ~skin for p, skin in skins.items()}
    finishes = {p: finish_of(whole.only(skins[p]), palette) for p, whole in wholes.items()}
    chosen = coverable(mesh, regions["head"].joints if "head" in regions else (), palette)
    if genes is None or not chosen.any() or any(map(is_person, cross.plans.values())):
        return with_soft_joins(mesh, finishes, owners, inland, palette)

    coats = {p: read_coat(cross.plans[p], whole.only(skins[p]), palette) for p, whole in wholes.items()}
    skin = mesh.only(chosen)
    uvs, painted = _painted(skin, chart, owners[chosen], inland, coats, genes, palette)
    for name, (own, material) in painted.items():
        finish = inherited_finish(finishes["a"], finishes["b"], own.finish)
        painted[name] = own, replace(material, roughness=finish.roughness, metallic=finish.metallic)
    materials = {name: material for name, (_, material) in painted.items()}
    numbers = palette.adopt({**materials, CUTOUT_COAT: replace(materials[COAT], cutout=True)})
    palette.coats += numbers.values()
    palette.spares += [numbers[name] for name in materials if name != COAT]

    corners, slots = mesh.corners.copy(), mesh.materials.copy()
    corners[chosen, :, UV], corners[chosen, :, COLOUR] = uvs, 1
    cutout = np.array([material.cutout for material in palette.materials])[skin.materials]
    slots[chosen] = np.where(cutout, numbers[CUTOUT_COAT], numbers[COAT])
    had = np.where(owners, finishes["b"].facets, finishes["a"].facets)
    wanted = np.full(mesh.triangles.shape, finishes["a"].towards(finishes["b"], genes.finish).facets)
    return with_facets(replace(mesh, corners=corners, materials=slots), chosen, had, wanted)


def _painted(
    skin: GraftMesh,
    chart: BodyChart,
    owners: Ints,
    inland: Floats,
    coats: Mapping[str, Coat],
    genes: CoatGenes,
    palette: Palette,
) -> tuple[Floats, dict[str, tuple[CoatGenes, Material]]]:
    """The skin's new (triangles, 3, 2) UVs, and the genes and material of its coat and of each spare one."""
    spots, side = chart.values[skin.triangles], side_for(skin, palette)
    # An island for each plain colour keeps the edges between them sharp. A detailed picture has too many.
    groups = (colour_labels(skin, palette)[1] if side == SMALLEST else skin.materials) * (
        chart.regions.max() + 1
    )
    detail = 1 + (_FACE_DETAIL - 1) * spots[:, :, HEAD].mean(axis=1)
    detail -= (1 - _WING_DETAIL) * (spots[:, :, LIMB] - spots[:, :, LEG]).mean(axis=1)
    bake = Bake.of(
        skin, palette, *unwrapped(skin, groups + chart.regions[skin.triangles[:, 0]], detail, side)
    )
    kept = kept_shares(skin, chart, owners, inland, coats, palette)
    values = bake.spread(np.concatenate([kept, spots], axis=2)).T.copy()
    canvas = canvas_of(chart, values[3:], bake.colours(), owners[bake.triangles], values[:3], coats)
    normal_map = bake.normal_map(f"{COAT}_Normal", values[0])

    wanted = {COAT: genes} | {
        spare_name(trait, parent): replace(genes, **dict.fromkeys(names, float(parent == "b")))
        for trait, names in SPARE_COATS.items()
        for parent in "ab"
    }
    own, painted = coloured(canvas, coats, genes), {}
    for name, one in wanted.items():
        shown = own if one == genes else coloured(canvas, coats, one)
        if name == COAT or np.abs(shown[:, ::13] - own[:, ::13]).sum(axis=0).mean() > _SEEN:
            picture = bake.picture(name, encode(from_oklab(shown.T)))
            painted[name] = (
                one,
                Material(name, picture=picture, normal_map=normal_map if name == COAT else None),
            )
    return bake.uvs, painted
