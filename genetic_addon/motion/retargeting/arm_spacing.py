"""Holding the arms of a wide body further out than those of the slim one that a clip was made for."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...body.anatomy.limbs import Limb
from ...body.rig.bone_geometry import chain_points, distance_to_segments, step_lengths
from ...body.template import Template
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import from_vectors, inverse, rotate
from ...math3d.vectors import norms, units
from ..clip import Clip
from ..feet import limb_reach
from ..solver.hull import carrying_bones

_WIDEST = np.radians(55)
_SLIM = np.radians(6)
"""About the angle at which a slim person's arm hangs."""
_EASING = np.radians(3)
_CLEAR_SHARE = 0.7
"""The share of an arm's thickness that is kept clear. The rest may sink into the body."""


def with_arms_clear(clip: Clip, template: Template) -> Clip:
    """The clip with each arm turned out, as far as it hangs down, until it passes the hips and the chest."""
    anatomy, rotations = clip.anatomy, clip.rotations.copy()
    if not (anatomy.upright and anatomy.spine):
        return clip
    points, owners = _surface(template)
    chest = anatomy.spine[-1]
    into_chest = inverse(clip.world_rotations[:, chest])
    for arm in anatomy.limbs_of("arm"):
        top = arm.joints[0]
        outwards = anatomy.left * (1 if arm.side == "left" else -1)
        shoulder = rotate(into_chest, clip.positions[:, top] - clip.positions[:, chest])
        usual = clip.skeleton.heads[chest] + np.median(shoulder, axis=0)
        needed = _clear_angle(clip, arm, points, owners, usual, outwards)
        way = units(rotate(into_chest, limb_reach(clip, arm)))
        lacking = needed - np.arcsin(np.clip(way @ outwards, -1, 1))
        extra = np.minimum(_EASING * np.logaddexp(0, lacking / _EASING), max(needed - _SLIM, 0))
        extra *= np.clip(-1.5 * way @ anatomy.up, 0, 1)
        in_world = clip.world_rotations[:, chest] @ np.cross(outwards, anatomy.up)
        axis = rotate(inverse(clip.world_rotations[:, top]), in_world)
        rotations[:, top] = rotations[:, top] @ from_vectors(extra[:, None] * axis)
    return replace(clip, rotations=rotations)


def _surface(template: Template) -> tuple[Floats, Ints]:
    """Points all over what is visible, even between the few vertices of a box, and the bone of each."""
    points, owners = [], []
    for part in template.visible_parts:
        corners = part.corners[part.triangles]
        corners = corners[part.shown(part.enabled_masks)[corners].all(axis=1)]
        for shares in np.eye(3) * 0.7 + 0.1:
            points.append(shares @ part.positions[corners])
            owners.append(part.joints[corners[:, shares.argmax()], 0])
    return np.concatenate(points), carrying_bones(template.skeleton, template.anatomy)[np.concatenate(owners)]


def _clear_angle(
    clip: Clip, arm: Limb, points: Floats, owners: Ints, shoulder: Floats, outwards: Floats
) -> float:
    """The least angle from straight down at which the straight arm misses the trunk and the legs."""
    skeleton, anatomy = clip.skeleton, clip.anatomy
    bones = list(arm.chain[len(arm.girdle) :])
    line = chain_points(skeleton, bones)
    radii = [
        np.median(distance_to_segments(points[owners == joint], line[place], line[place + 1]))
        for place, joint in enumerate(arm.joints)
        if joint in owners
    ]
    if not radii:
        return 0.0
    radius, length = radii[-1], step_lengths(line).sum()
    body = [*anatomy.spine, *(joint for leg in anatomy.limbs_of("leg") for joint in leg.joints)]
    beside = points[np.isin(owners, body)] - shoulder
    beside = beside[np.abs(beside @ anatomy.forward) < 0.35 * length]
    aside, down = beside @ outwards, -beside @ anatomy.up
    far = norms(np.column_stack([aside, down, 0 * down]))
    # The top of the arm is part of the shoulder, and can never be clear of it.
    met = (down > 0.4 * length) & (far < length)
    angles = np.arctan2(aside[met], down[met]) + np.arcsin(np.minimum(_CLEAR_SHARE * radius / far[met], 1))
    return float(min(np.quantile(angles, 0.99), _WIDEST)) if met.any() else 0.0
