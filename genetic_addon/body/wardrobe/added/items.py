"""An item as the species keeps it, and the surfaces and weights that fitting it takes."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np

from ....math3d.arrays import Floats, Ints
from ....math3d.vectors import norms
from ...appearance.materials import Material
from ...mapping.wardrobe import prop_slot
from ...mesh.parts import INFLUENCES, Part, joined_surface
from ...mesh.surface import Nearest, squared_distances
from ...template import Template
from ..roles import part_role

Kind: TypeAlias = Literal["outfit", "coat", "hat", "hair", "prop"]
GARMENTS = frozenset({"outfit", "top", "bottom", "coat"})
_SAMPLES = 3000
_LINED = 0.06
"""A garment has a body under it if most of it is within this share of the character's size of skin."""


@dataclass(frozen=True, eq=False)
class Item:
    part: Part
    """In the space of the body that it was made on, with every key at 0. Its joints count along `bones`."""
    materials: Mapping[str, Material]
    kind: Kind
    body: str
    bones: tuple[str, ...]
    heads: Floats
    """(bones, 3): where those bones were then. A further parent may have moved them since."""


def bare_parts(template: Template, parts: Iterable[Part], nearest: Nearest) -> list[Part]:
    """Return the parts that make the body itself: its skin, and any clothes that have no skin under them."""
    own = [part for part in parts if not (part.is_added or prop_slot(part, template))]
    skin = [part for part in own if not part_role(part)]
    clothes = [part for part in own if part_role(part) in (GARMENTS | {"shoes"}) - {"coat"}]
    if not skin:
        return own
    surface = without_helpers(skin)

    def is_lined(part: Part) -> bool:
        points = part.positions[:: len(part.positions) // 200 + 1]
        return bool(np.percentile(norms(nearest(*surface, points)[1] - points), 60) < _LINED * template.size)

    return [*skin, *(part for part in clothes if not is_lined(part))]


def without_helpers(parts: Sequence[Part]) -> tuple[Floats, Ints]:
    """Return the parts as one surface, without the faces of islands that their masks hide whole."""
    positions, triangles = joined_surface(parts)
    shown = np.concatenate([part.without_helpers(part.enabled_masks) for part in parts])
    return positions, triangles[shown[triangles[:, 0]]]


def dense_weights(parts: Sequence[Part], joints: int) -> Floats:
    return np.concatenate([part.dense_weights(joints) for part in parts])


def heaviest(dense: Floats) -> tuple[Ints, Floats]:
    """Return the joints and weights, each (vertices, INFLUENCES), of (vertices, joints) weights."""
    dense = np.pad(dense, ((0, 0), (0, max(INFLUENCES - dense.shape[1], 0))))
    joints = np.argsort(-dense, axis=1, kind="stable")[:, :INFLUENCES]
    weights = np.take_along_axis(dense, joints, 1)
    weights = np.where(weights > 0.01 * weights[:, :1], weights, 0)
    weights /= np.maximum(weights.sum(axis=1, keepdims=True), 1e-30)
    return np.where(weights > 0, joints, joints[:, :1]).astype(np.int32), weights.astype(np.float32)


def blurred(points: Floats, places: Floats, values: Floats, reach: Floats | float) -> Floats:
    """Return (points, n): the mean of the (places, n) values around each point, within about its reach."""
    step = len(places) // _SAMPLES + 1
    places, values = places[::step].astype(np.float64), values[::step]
    reaches = np.broadcast_to(reach, len(points))[:, None]
    result = np.zeros((len(points), values.shape[1]))
    for start in range(0, len(points), 1024):
        rows = slice(start, start + 1024)
        scores = squared_distances(points[rows].astype(np.float64), places) / reaches[rows] ** 2
        shares = np.exp(np.maximum(scores.min(axis=1, keepdims=True) - scores, -30))
        result[rows] = shares @ values / shares.sum(axis=1, keepdims=True)
    return result
