"""Finds where a rig's legs meet the ground, which its joints alone do not show."""

from __future__ import annotations

from dataclasses import replace

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import UP, length, unit
from ..anatomy.model import Anatomy
from .one_bone_limbs import aimed_at
from .skeleton import Skeleton


def on_its_soles(skeleton: Skeleton, anatomy: Anatomy, vertices: Floats, owners: Ints) -> Skeleton:
    """Record the height of the soles and end footless shins there, if the lowest skin is a leg's.

    `owners` gives the joint that has most of the weight of each of the (vertices, 3).
    """
    lowest = vertices[:, 2].argmin()
    if not any(owners[lowest] in leg.members for leg in anatomy.limbs_of("leg")):
        return skeleton
    ground = float(vertices[lowest, 2])
    skeleton = aimed_at(skeleton, _shin_tips(skeleton, anatomy, ground))
    return replace(skeleton, sole_height=ground - float(skeleton.heads[0, 2]))


def with_guessed_shins(skeleton: Skeleton, anatomy: Anatomy) -> Skeleton:
    """End footless shins at the likely ground. Their axes stay, as a clip's poses are read against them."""
    tails = skeleton.tails.copy()
    for shin, tip in _shin_tips(skeleton, anatomy, None).items():
        tails[shin] = tip
    return replace(skeleton, tails=tails)


def _shin_tips(skeleton: Skeleton, anatomy: Anatomy, ground: float | None) -> dict[int, Floats]:
    """Return new tails for the shins that have no foot, and that an importer made too long or too short."""
    tips = {}
    for leg in anatomy.limbs_of("leg"):
        if leg.end is not None or leg.bend is None:
            continue
        shin = leg.joints[-1]
        knee, tail = skeleton.heads[shin], skeleton.tails[shin]
        thigh, drop = length(knee - skeleton.heads[leg.joints[-2]]), knee[2] - (ground or 0.0)
        if ground is None and not 0.5 * thigh < drop < 2 * thigh:
            drop = thigh
        reach, way = knee[2] - tail[2], unit(tail - knee)
        if drop > 0.5 * thigh and (reach > 1.1 * drop or (anatomy.upright and reach < 0.7 * drop)):
            tips[shin] = knee + drop * (way / -way[2] if way[2] < -0.7 else -UP)
    return tips
