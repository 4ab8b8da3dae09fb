"""Brings a body into another's rest pose, so that one clip gives both the same motion."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.rotations import frame_of, rotate, swing, to_vectors
from ...math3d.vectors import norms, units
from ..anatomy.limbs import Limb, fingers
from ..mesh.parts import Part
from ..rig.skeleton import Skeleton
from ..template import Template
from .bone_pairs import paired_limbs

_SAME_POSE = np.radians(12)
"""Limbs that differ by less are left as they are: characters of one pack differ by up to 9 degrees."""
_SAME_HAND = np.radians(35)
"""The same for a hand, whose axes are found from its knuckles and so less surely."""


def reposed(body: Template, lead: Template, pairs: Mapping[int, int]) -> Template:
    """Return an upright body with its arms and legs turned as the lead's are, or itself if they are so.

    The skin is unposed by inverting its skinning, so the rig gives it back exactly in the artist's pose.
    """
    turns: dict[int, Floats] = {}
    for kind in ("arm", "leg") if body.anatomy.upright else ():
        limbs = [limbs for limbs in paired_limbs(body, lead) if limbs[0].kind == kind]
        found = [_limb_turns(body.skeleton, lead.skeleton, *both, pairs) for both in limbs]
        if any(differs for _, differs in found):
            turns |= {joint: turn for own, _ in found for joint, turn in own.items()}
    if not turns:
        return body
    rest = body.skeleton
    rotations, heads = np.tile(np.eye(3), (len(rest), 1, 1)), rest.heads.copy()
    for joint, parent in enumerate(rest.parents[1:].tolist(), 1):
        rotations[joint] = turns.get(joint, rotations[parent])
        heads[joint] = heads[parent] + rotations[parent] @ (rest.heads[joint] - rest.heads[parent])
    back = rotations.swapaxes(1, 2)
    parts = {
        name: _unposed(part, back, rest.heads - rotate(back, heads)) for name, part in body.parts.items()
    }
    sunk = min(p.positions[:, 2].min() for p in parts.values())
    sunk -= min(p.positions[:, 2].min() for p in body.parts.values())
    skeleton = replace(
        rest,
        heads=heads,
        tails=heads + rotate(rotations, rest.tails - rest.heads),
        rotations=rotations @ rest.rotations,
        sole_height=None if rest.sole_height is None else rest.sole_height + float(sunk),
    )
    return replace(body, skeleton=skeleton, parts=parts)


def _limb_turns(
    own: Skeleton, theirs: Skeleton, limb: Limb, other: Limb, pairs: Mapping[int, int]
) -> tuple[dict[int, Floats], bool]:
    """Return the (3, 3) turns that lay a limb's bones along another's, and whether they are worth making."""
    turns: dict[int, Floats] = {}
    turn: Floats = np.eye(3)
    differs = False
    two_bones = limb.bend is not None and other.bend is not None
    starts = [(limb.joints[0], other.joints[0]), *([(limb.bend or 0, other.bend or 0)] * two_bones)]
    stops = [(own.heads[a], theirs.heads[b]) for a, b in starts[1:]] + [
        (_tip(own, limb), _tip(theirs, other))
    ]
    for (joint, twin), (stop, their_stop) in zip(starts, stops, strict=True):
        bone, wanted = units(stop - own.heads[joint]), units(their_stop - theirs.heads[twin])
        differs |= bool(bone @ wanted < np.cos(_SAME_POSE))
        turns[joint] = turn = swing(turn @ bone, wanted) @ turn
    hands = fingers(own, limb), fingers(theirs, other)
    if limb.kind == "leg" and limb.end is not None:
        turns[limb.end] = np.eye(3)  # The sole stays flat.
    elif limb.end is not None and other.end is not None and all(hands):
        turn = _hand_axes(theirs, other.end, hands[1]) @ _hand_axes(own, limb.end, hands[0]).T
        turns[limb.end], differs = turn, differs or bool(norms(to_vectors(turn)) > _SAME_HAND)
        for finger in hands[0]:
            turn = turns[limb.end]
            for joint, following in pairwise(finger):
                if joint in pairs and following in pairs:
                    wanted = units(theirs.heads[pairs[following]] - theirs.heads[pairs[joint]])
                    turn = swing(turn @ units(own.heads[following] - own.heads[joint]), wanted) @ turn
                    turns[joint] = turn
    return turns, differs


def _tip(skeleton: Skeleton, limb: Limb) -> Floats:
    """Return where the long bones end: at the wrist or ankle, if there is one."""
    return skeleton.tails[limb.joints[-1]] if limb.end is None else skeleton.heads[limb.end]


def _hand_axes(skeleton: Skeleton, hand: int, chains: list[list[int]]) -> Floats:
    knuckles = skeleton.heads[[chain[0] for chain in chains[1:]]]
    return frame_of(knuckles.mean(axis=0) - skeleton.heads[hand], knuckles[0] - knuckles[-1])


def _unposed(part: Part, rotations: Floats, shifts: Floats) -> Part:
    """Return the part that (joints, 3, 3) rotations and (joints, 3) shifts would skin into this one."""
    blend = np.einsum("nk,nkab->nab", part.weights, rotations[part.joints])
    shift = np.einsum("nk,nka->na", part.weights, shifts[part.joints])
    undo = np.linalg.inv(blend).astype(np.float32)
    return replace(
        part,
        positions=rotate(undo, part.positions - shift).astype(np.float32),
        normals=units(rotate(blend.swapaxes(1, 2)[part.corners], part.normals)).astype(np.float32),
        keys={
            n: replace(key, offsets=rotate(undo[key.vertices], key.offsets)) for n, key in part.keys.items()
        },
    )
