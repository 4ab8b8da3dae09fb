"""Makes room for an item: hair is pressed under a hat, and skin is hidden under an outfit."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.vectors import norms, units
from ...face.fitted import fitted_shape
from ...mesh.parts import Key, Part
from ...mesh.surface import Rays, area_normals
from ...parents.matching import shape_keys
from ..roles import part_role
from .items import blurred
from .transfer import Wearer

_MARGIN = 0.06
"""Hair stays this share of the head's radius inside a hat, since genes move the two a little apart."""
_EASING = 0.22
"""Beside a hat, hair regains its volume over about this angle, in radians."""
_OVER, _THROUGH = 0.05, 0.015
"""Skin is hidden if cloth is this far over it, or this far under it, as shares of the character's size."""


def pressed_under(hat: Part, wearer: Wearer, gone: frozenset[str], *, deep: bool) -> dict[str, Key]:
    """Return, by part, a key that brings inside a hat whatever of the head would stand out of it.

    The parts that are `gone` are not worn with it. Under hair, which is see-through, all goes `deep`.
    """
    template, keys = wearer.template, {}
    fitted = {} if fitted_shape(template, wearer.nearest) is template else shape_keys(template)
    head = np.flatnonzero(wearer.on_head)
    for part in template.parts.values():
        is_hair = part_role(part) == "hair"
        if part.name in gone or part is hat or not (is_hair or part in wearer.parts):
            continue
        # Hair may have been made for the head in another shape than its basis.
        own_shape = part.bind_keys if part.bind_keys is not None else fitted
        values: Mapping[str, float] = {} if fitted.keys() & part.keys.keys() else own_shape
        amounts = np.array(list(values.values()), np.float32)
        skull = wearer.surface[0][head] + amounts @ wearer.offsets(list(values), head)
        centre, radius = (skull.min(axis=0) + skull.max(axis=0)) / 2, np.ptp(skull, axis=0).min() / 2
        carried = (np.isin(part.joints, template.head_joints) * part.weights).sum(axis=1) > 0.3
        chosen = np.flatnonzero(carried | is_hair)
        if not len(chosen):
            continue
        out = part.positions[chosen] - centre
        ways, far = units(out), norms(out)
        room = _outermost(hat.shaped(values), hat.corners[hat.triangles], centre, ways, wearer.rays)
        # What is sunk into the skull, as the root of a horn is, presses on nothing.
        covered = room > 0.7 * radius
        steps = np.where(covered, np.maximum(far - room + _MARGIN * radius * (1 + deep), 0), 0)
        if is_hair and steps.any():
            scalp = _outermost(wearer.surface[0], wearer.surface[1], wearer.head_box[0], ways, wearer.rays)
            steps = np.where(covered, steps, _eased(ways, far, steps, covered, scalp + _MARGIN * radius))
        offsets = np.zeros_like(part.positions)
        offsets[chosen] = -steps[:, None] * ways
        if steps.any():
            keys[part.name] = Key(*Key.sparse(offsets), generated=True)
    return keys


def _eased(ways: Floats, far: Floats, steps: Floats, covered: Bools, scalp: Floats) -> Floats:
    """Return how far the hair beside a hat gives way too, so that it does not stand out as a ledge."""
    pressed = covered & (steps > 0)
    ceiling = blurred(ways, ways[pressed], (far - steps)[pressed, None], _EASING / 2)[:, 0]
    edge = ways[pressed][:: int(pressed.sum()) // 1000 + 1]
    angles = np.arccos(np.clip((ways @ edge.T).max(axis=1), -1, 1))
    spare = np.maximum(far - np.maximum(ceiling, scalp), 0)
    return np.asarray(spare * np.exp(-((angles / _EASING) ** 2)))


def _outermost(positions: Floats, triangles: Ints, centre: Floats, ways: Floats, rays: Rays) -> Floats:
    """Return (ways,): how far from the centre a surface last crosses each direction, or 0."""
    reach = 1.01 * float(norms(positions - centre).max())
    return np.maximum(reach - _cast(positions, triangles, centre + reach * ways, -ways, reach, rays), 0)


def _cast(
    positions: Floats, triangles: Ints, starts: Floats, ways: Floats, reach: float, rays: Rays
) -> Floats:
    labels, own = np.zeros(len(triangles), np.int64), np.ones(len(starts), np.int64)
    return rays(positions, triangles, labels, np.stack([starts, ways], axis=1), own, reach)


def hidden_under(outfit: Part, part: Part, wearer: Wearer) -> Bools:
    """Return (vertices,): those of a part that an outfit covers, but for a rim that shows in its openings."""
    size, triangles = wearer.template.size, part.corners[part.triangles]
    welded, normals = part.welded, np.zeros((int(part.welded.max()) + 1, 3))
    np.add.at(normals, welded[triangles], area_normals(part.positions[triangles])[:, None])
    ways = units(normals)[welded]
    starts, cloth = part.positions - _THROUGH * size * ways, outfit.corners[outfit.triangles]
    under = np.isfinite(_cast(outfit.positions, cloth, starts, ways, (_OVER + _THROUGH) * size, wearer.rays))
    # A hand beside a skirt, or a chin over a collar, is near the cloth but moves apart from it.
    template, free = wearer.template, list(wearer.template.head_joints)
    worn = outfit.dense_weights(len(template.skeleton)).max(axis=0) > 0.5
    for end in (limb.end for limb in template.anatomy.limbs_of("arm") if limb.end):
        hand = template.skeleton.subtree(end)
        free += hand if worn[hand].sum() < 2 else []
    under &= ~np.isin(part.joints[:, 0], free)
    # Its faces go with any one of their vertices, so the rim is at least a face wide.
    open_to_view = np.bincount(welded, ~under, len(normals)) > 0
    for _ in range(2):
        open_to_view[welded[triangles[open_to_view[welded[triangles]].any(axis=1)]]] = True
    return np.asarray(~open_to_view[welded])
