"""Divides a body into the regions that are inherited as features, by its rig and its shape."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Bools, Floats, smoothstep
from ..template import Template
from ..wardrobe.roles import part_role

TRUNK = "torso"
_FEATURES = {"arm": ("arms", "hands"), "leg": ("legs", "feet"), "wing": ("wings", ""), "fin": ("fins", "")}


@dataclass(frozen=True, eq=False)
class Region:
    feature: str
    share: Floats
    """(points,): how far each point belongs to it, or to a region inside it."""
    inside: tuple[Region, ...] = ()
    on_face: bool = False


def find_regions(
    template: Template, points: Floats, weights: Floats, skin: Bools, painted: Mapping[str, Floats]
) -> Region:
    """Return the whole body, with limbs and head inside it, and hands or the nose inside those.

    `points` (n, 3) have `weights` (n, joints); `skin` marks those on the body's visible surface. A
    `painted` region replaces the one of its name.
    """
    skeleton, anatomy = template.skeleton, template.anatomy

    def below(joint: int) -> Floats:
        return weights[:, skeleton.subtree(joint)].sum(axis=1).clip(0, 1)

    branches = []
    for limb in anatomy.limbs:
        whole, tip = _FEATURES[limb.kind]
        ends = (Region(tip, below(limb.end)),) if tip and limb.end is not None else ()
        branches.append(Region(whole, below(limb.joints[0]), ends))
    if anatomy.tail:
        branches.append(Region("tail", below(anatomy.tail[0])))

    if anatomy.head:
        head = below(anatomy.head)
    else:  # With no rig to say, a tall character's head is its top seventh.
        low, high = points[skin].min(axis=0), points[skin].max(axis=0)
        tall = high[2] - low[2] > 2 * (high[1] - low[1])
        head = tall * smoothstep(((points[:, 2] - low[2]) / (high[2] - low[2] + 1e-9) - 0.83) / 0.04)
    own = {name: Region(name, share.clip(0, 1)) for name, share in painted.items() if share.any()}
    on_head = {name for name, region in own.items() if region.share @ head > 0.8 * region.share.sum()}
    on_head.discard("head")
    if (skin & (head > 0.5)).sum() > 3:
        person = anatomy.upright or not anatomy.head
        face = _face(template, points, skin & (head > 0.5)) if person else []
        marked = [Region(name, own[name].share, on_face=True) for name in own if name in on_head]
        found = [Region(name, share * head, on_face=True) for name, share in face if name not in own]
        branches.append(Region("head", own["head"].share if "head" in own else head, (*marked, *found)))
    elsewhere = [region for name, region in own.items() if name not in on_head | {"head", TRUNK}]
    unpainted = _without(branches, own.keys() - on_head - {"head"})
    return Region(TRUNK, np.ones(len(points)), (*elsewhere, *unpainted))


def _without(regions: Sequence[Region], names: set[str]) -> tuple[Region, ...]:
    return tuple(
        Region(region.feature, region.share, _without(region.inside, names), region.on_face)
        for region in regions
        if region.feature not in names
    )


def _face(template: Template, points: Floats, head: Bools) -> list[tuple[str, Floats]]:
    """Return soft ovals around the face's landmarks, most prominent first. Sizes are in chin-to-eye units."""
    surface = points[head]
    low, high = surface.min(axis=0), surface.max(axis=0)
    middle, (width, depth, _) = (low[0] + high[0]) / 2, high - low
    off_centre = np.abs(surface[:, 0] - middle)
    profile = surface[off_centre <= max(0.06 * width, np.quantile(off_centre, 0.03))]
    front = profile[profile[:, 1] <= profile[:, 1].min() + 0.3 * depth]
    chin = front[:, 2].min()
    height = high[2] - chin + 1e-9
    nose = front[np.argmin(front[:, 1] + depth * (np.abs((front[:, 2] - chin) / height - 0.38) > 0.22))]

    balls = [part.positions for part in template.parts.values() if part_role(part) == "eyes"]
    eye_z = float(np.concatenate(balls)[:, 2].mean()) if balls else nose[2] + 0.17 * height
    unit = float(np.clip(eye_z - chin, 0.3 * height, 0.7 * height))
    eye_x = float(np.abs(np.concatenate(balls)[:, 0] - middle).mean()) if balls else 0.27 * unit
    off_ear_level = np.abs(surface[:, 2] - (eye_z + nose[2]) / 2) > 0.3 * unit
    ears = surface[np.argmax(off_centre - width * off_ear_level)]

    def oval(x: float, z: float, radii: tuple[float, float, float], y: float | None = None) -> Floats:
        if y is None:  # On the face, where that is at this place.
            near = np.hypot(surface[:, 0] - middle - x, surface[:, 2] - z)
            y = float(surface[near <= near.min() + 0.06 * unit, 1].min()) + 0.1 * unit
        return smoothstep((1.35 - np.linalg.norm((points - (middle + x, y, z)) / radii, axis=1) / unit) / 0.6)

    mouth_z = nose[2] + 0.43 * (chin - nose[2])
    ear_x = abs(ears[0] - middle) - 0.06 * unit
    return [
        *(("eyes", oval(side * eye_x, eye_z + 0.04 * unit, (0.21, 0.4, 0.22))) for side in (1, -1)),
        ("nose", oval(0, nose[2] + 0.08 * unit, (0.23, 0.42, 0.27))),
        ("mouth", oval(0, mouth_z, (0.32, 0.4, 0.18))),
        *(
            ("ears", oval(side * ear_x, ears[2] - 0.05 * unit, (0.2, 0.26, 0.38), ears[1] - 0.06 * unit))
            for side in (1, -1)
        ),
        ("jaw", oval(0, chin + 0.08 * unit, (0.62, 0.7, 0.33), nose[1] + 0.45 * unit)),
        *(("cheeks", oval(side * 0.4 * unit, nose[2], (0.25, 0.35, 0.25))) for side in (1, -1)),
    ]


def divide(region: Region, offsets: Floats, points: Floats, areas: Floats) -> dict[str, Floats]:
    """Split (points, 3) offsets into one share for each feature. The shares add up to the offsets exactly.

    A region keeps only what differs from the movement of its border, and the region around it carries it
    along. So a long neck lifts the whole head, and any mix of shares meets without a step.
    `areas` (points,) weighs the skin, and is 0 for every other point.
    """
    shares: dict[str, Floats] = {}
    free: Floats = np.ones(len(points))
    rest: Floats = offsets.copy()
    for inner in region.inside:
        share = np.minimum(inner.share, free)
        free = free - share
        border: Floats = inner.share * (1 - inner.share) * areas
        if not border.sum():  # A limb that is a piece of its own hangs from its end nearest the rest.
            border = _rim(inner.share, points, areas)
        own = offsets
        if border.sum():
            own = offsets - _carried(offsets, points, border / border.sum(), inner.on_face)
        rest -= share[:, None] * own
        for feature, part in divide(inner, own, points, areas).items():
            shares[feature] = shares.get(feature, 0) + share[:, None] * part
    shares[region.feature] = shares.get(region.feature, 0) + rest
    return shares


def _rim(share: Floats, points: Floats, areas: Floats) -> Floats:
    inside, outside = share * areas, (1 - share) * areas
    if not inside.sum() or not outside.sum():
        return inside
    distances = np.linalg.norm(points - np.average(points, axis=0, weights=outside), axis=1)
    return inside * (distances <= np.quantile(distances[inside > 0], 0.1))


def _carried(offsets: Floats, points: Floats, border: Floats, scaled: bool) -> Floats:
    """Return the border's mean movement and, if `scaled`, its growth, which along a limb would run away."""
    shift = border @ offsets
    if not scaled:
        return np.broadcast_to(shift, offsets.shape)
    arms = points - border @ points
    return shift + arms * (border @ (arms * offsets).sum(axis=1)) / (border @ (arms**2).sum(axis=1) + 1e-18)
