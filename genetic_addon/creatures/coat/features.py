"""Tells the skin that a coat covers from what keeps its own colour: eyes, teeth, a beak, hooves, clothes."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ...body.appearance.materials import Material
from ...body.mesh.parts import row_labels
from ...body.wardrobe.roles import CLOTHES, material_role
from ...math3d.arrays import Bools, Floats, Ints, smoothstep
from ...math3d.vectors import extent, norms
from ..skeleton.selection import BodyPlan
from ..skin.mesh import GraftMesh, sums
from ..skin.paint import PATCHES, Palette
from .chart import HEAD, LEG, REACH, BodyChart
from .reading import BELLY, FOOT, MARKED, Coat, shown_colours

_GARMENTS = CLOTHES - {"coat"}
"""On an animal, a material that is called a coat is its fur."""
_NOT_SKIN = {"eyes", "lashes", "brows", "teeth", "glasses", *_GARMENTS}
_EYE = 0.035
"""An island on the head is an eye or a tooth if it is under this share of the creature's size."""
_TOOTH = 0.002
"""A patch of the belly's colour on the head is a tooth or an eye's white under this share of the skin."""
_SCRAP = 0.003
_TALL = 1.4
"""A person is at least so many times as tall as deep. An animal that sits up is not."""


def is_person(plan: BodyPlan) -> bool:
    """Whether a parent is built as a person is. Its skin and clothes are then no coat, and stay its own."""
    template = plan.template
    if not (template.anatomy.upright and template.anatomy.limbs_of("arm")):
        return False
    _, depth, height = np.ptp(plan.surface.positions, axis=0)
    dressed = any(material_role(name) in _GARMENTS for name in template.materials)
    return dressed or bool(height > _TALL * depth and not template.anatomy.tail)


def coverable(mesh: GraftMesh, head: Sequence[int], palette: Palette) -> Bools:
    """(triangles,): those that a coat covers. The rest keep their materials, as do glass and lights."""
    covered = [n for n in np.unique(mesh.materials).tolist() if _may_be_skin(palette.materials[n])]
    islands = mesh.islands
    counts = np.bincount(islands)
    middles = sums(islands, mesh.positions, len(counts)) / counts[:, None]
    sizes = 2 * np.sqrt(np.bincount(islands, norms(mesh.positions - middles[islands]) ** 2) / counts)
    on_head = np.bincount(islands, mesh.weights[:, list(head)].sum(axis=1)) / counts > 0.5
    small = on_head & (sizes < _EYE * extent(mesh.positions))
    return np.isin(mesh.materials, covered) & ~small[islands[mesh.triangles[:, 0]]]


def _may_be_skin(material: Material) -> bool:
    solid = material.alpha > 0.99 and max(material.emission) < 0.2 and not material.one_sided
    return solid and material_role(material.name) not in _NOT_SKIN


def colour_labels(skin: GraftMesh, palette: Palette) -> tuple[Floats, Ints]:
    """Each triangle's (triangles, 3) colour at its middle, and a label that those of one colour share."""
    colours = shown_colours(palette, skin.materials, skin.corners[:, :, :6].mean(axis=1))
    rounded = np.round(colours * (5, 8, 8)).astype(np.int64) * (skin.materials != PATCHES)[:, None]
    return colours, row_labels(np.column_stack([rounded, skin.materials]))


def kept_shares(
    skin: GraftMesh,
    chart: BodyChart,
    owners: Ints,
    inland: Floats,
    coats: Mapping[str, Coat],
    palette: Palette,
) -> Floats:
    """(triangles, 3, 3): how much each corner keeps of its own coat, of a feature, and of any colour.

    Features are hair, and the colours on the head and the feet. A patch of one colour is judged whole.
    """
    spots, (colours, labels) = chart.values[skin.triangles], colour_labels(skin, palette)
    on_foot = spots[..., LEG] * smoothstep((spots[..., REACH] - FOOT) / 0.05 + 1)
    shares = np.maximum(smoothstep(2 * spots[..., HEAD] - 0.3), on_foot)
    layers = np.where(owners[:, None], *(coats[parent].hide.split(colours)[0] for parent in "ba"))
    patches, areas = skin.patches(labels), norms(skin.facings) + 1e-30
    sizes = np.bincount(patches, areas)
    mostly = (np.bincount(patches, areas * shares.mean(axis=1)) / sizes > 0.5)[patches]
    hair = [
        n for n in np.unique(skin.materials).tolist() if material_role(palette.materials[n].name) == "hair"
    ]
    mostly |= np.isin(skin.materials, hair)
    made = skin.materials != PATCHES
    shares = np.where((layers[:, MARKED, None] > 0.5), mostly[:, None], shares)
    whole = mostly & (layers[:, BELLY] > 0.5) & (sizes[patches] < _TOOTH * areas.sum())
    # A cut may leave a scrap of the old head behind, such as the corner of its mouth.
    by_cut = np.bincount(patches, inland[skin.triangles].min(axis=1) < 0.3) > 0
    on_head = np.bincount(patches, areas * spots[..., HEAD].mean(axis=1)) / sizes > 0.85
    shown = made & ~(
        (by_cut & ~on_head & (sizes < _SCRAP * areas.sum()))[patches] & (layers[:, MARKED] > 0.5)
    )
    kept = np.broadcast_arrays(inland[skin.triangles], shares, whole[:, None])
    return (np.stack(kept, axis=2) * shown[:, None, None]).astype(np.float32)
