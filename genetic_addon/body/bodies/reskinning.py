"""Moves a body onto the crowd's skeleton: the lead's bones, with their joints where this body bends."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...math3d.arrays import Floats, Ints
from ...math3d.vectors import length, norms
from ..anatomy.limbs import Limb
from ..mapping.wardrobe import HELD, is_held
from ..mesh.parts import Part
from ..rig.bone_geometry import ancestors
from ..rig.skeleton import Skeleton
from ..template import Template
from .bone_pairs import paired_limbs


def reskinned(body: Template, lead: Template, pairs: Mapping[int, int]) -> Template:
    """Return the body on the lead's bones. `pairs` gives the lead's joint for the body's that have one.

    A bone that only the body has gives its weights to the bone that carries it.
    """
    own, theirs = body.skeleton, lead.skeleton
    heirs, (heads, scales) = _heirs(body, pairs), _joints(body, lead, pairs)
    parts = {
        name: _weighted(part, _with_new_joints(heirs[part.joints], part.positions, heads, lead, pairs))
        for name, part in body.parts.items()
    }
    for name in (name for name, part in body.parts.items() if is_held(part, body)):
        parts[name] = replace(parts[name], hints=(*parts[name].hints, HELD))
    lengths = scales * norms(theirs.tails - theirs.heads)
    lengths[list(pairs.values())] = norms(own.tails - own.heads)[list(pairs)]
    used = np.concatenate([part.joints[part.weights > 0] for part in parts.values()])
    skeleton = replace(
        theirs,
        heads=heads,
        tails=heads + theirs.rotations[:, :, 1] * lengths[:, None],
        deforms=np.isin(np.arange(len(theirs)), used),
        sole_height=own.sole_height,
    )
    return replace(body, skeleton=skeleton, anatomy=lead.anatomy, parts=parts, full_rig=None)


def _heirs(body: Template, pairs: Mapping[int, int]) -> Ints:
    """Return (joints,): the lead's joint that takes over each of the body's."""
    skeleton, heirs = body.skeleton, np.zeros(len(body.skeleton), np.int32)
    base = body.anatomy.base or 0
    for joint, parent in enumerate(skeleton.parents.tolist()):
        # A pelvis above the spine, or a skirt beside it, would stay behind on the root.
        heirs[joint] = pairs.get(joint, heirs[parent] or pairs.get(base, 0))
    return heirs


def _with_new_joints(
    joints: Ints, positions: Floats, heads: Floats, lead: Template, pairs: Mapping[int, int]
) -> Ints:
    """Hand on the skin beyond each elbow, knee, wrist or ankle that the body never had, so that it bends."""
    for limb in lead.anatomy.limbs:
        hinges = [limb.joints[0], *filter(None, (limb.bend, limb.end))]
        for above, joint in pairwise(hinges):
            if joint not in pairs.values():
                beyond = (positions - heads[joint]) @ (heads[joint] - heads[above]) > 0
                joints[(joints == above) & beyond[:, None]] = joint
    return joints


def _weighted(part: Part, joints: Ints) -> Part:
    """Give a part's weights to new (vertices, influences) joints, adding up those that come to one bone."""
    weights = part.weights.copy()
    for later in range(1, joints.shape[1]):
        for earlier in range(later):
            same = joints[:, later] == joints[:, earlier]
            weights[same, earlier] += weights[same, later]
            weights[same, later] = 0
    order = np.argsort(-weights, axis=1, kind="stable")
    return replace(
        part, joints=np.take_along_axis(joints, order, 1), weights=np.take_along_axis(weights, order, 1)
    )


def _joints(body: Template, lead: Template, pairs: Mapping[int, int]) -> tuple[Floats, Floats]:
    """Return the lead's (joints, 3) heads in the body, and (joints,): how much larger the body is there."""
    theirs, anatomy = lead.skeleton, lead.anatomy
    scales = np.full(len(theirs), body.size / lead.size)
    for limb, other in paired_limbs(body, lead):
        scales[list(other.members)] = _reach(body.skeleton, limb) / _reach(theirs, other)
    placed = {twin: body.skeleton.heads[joint] for joint, twin in pairs.items()}

    base = anatomy.base or 0
    for joint in set(ancestors(theirs, base)) - placed.keys() if base in placed else ():
        placed[joint] = placed[base] + scales[joint] * (theirs.heads[joint] - theirs.heads[base])
    trunk = (*anatomy.spine, *anatomy.neck, *filter(None, [anatomy.head]))
    sides = [(int(theirs.parents[limb.chain[0]]), *limb.chain) for limb in anatomy.limbs]
    for chain in (trunk, anatomy.tail, *sides):
        known = [place for place, joint in enumerate(chain) if joint in placed]
        for first, last in pairwise(known):
            start, span = theirs.heads[chain[first]], theirs.heads[chain[last]] - theirs.heads[chain[first]]
            for joint in chain[first + 1 : last]:
                share = np.clip((theirs.heads[joint] - start) @ span / max(span @ span, 1e-18), 0.1, 0.9)
                placed[joint] = placed[chain[first]] + share * (placed[chain[last]] - placed[chain[first]])
    for joint, parent in enumerate(theirs.parents.tolist()):
        if joint not in placed:
            placed[joint] = placed[parent] + scales[joint] * (theirs.heads[joint] - theirs.heads[parent])
    return np.array([placed[joint] for joint in range(len(theirs))]), scales


def _reach(skeleton: Skeleton, limb: Limb) -> float:
    """Return how far a limb reaches: a leg to the ground, and anything else to its furthest joint."""
    top = skeleton.heads[limb.joints[0]]
    if limb.kind == "leg" and skeleton.sole_height is not None:
        return max(float(top[2] - skeleton.heads[0, 2] - skeleton.sole_height), 1e-9)
    ends = [*skeleton.heads[list(limb.members)], skeleton.tails[limb.joints[-1]]]
    return max(*(length(end - top) for end in ends), 1e-9)
