"""Poses and moves the parts that no action moves: they hang at ease, and swing with the gait."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...math3d.arrays import Floats
from ...math3d.rotations import IDENTITY, from_vectors, swing
from ...math3d.vectors import UP, unit
from ...motion.clip import Clip, moved
from ...motion.feet import leg_length, limb_reach, wrist_or_ankle
from ..skeleton.crossover import Cross
from ..skeleton.selection import BodyPlan

_ACROSS, _BACK = np.array([1.0, 0, 0]), np.array([0, 1.0, 0])
_UPPER_ARM, _FOREARM = np.array([0.27, 0.08, -1.0]), np.array([0.14, -0.5, -0.85])
"""The directions of a left arm that hangs at ease."""
_WING_LIFT, _WING_SWEEP, _WING_FOLD, _TAIL_DROOP = np.radians((28, 22, 35, 20))
_FORELEG_TUCK, _HIND_LEG_TUCK = np.radians(((-35, 105), (40, 25)))
"""How far the top and the last long bone of a leg are turned back in flight."""
_SWINGS = {"arm": 16, "wing": 14, "fin": 10, "tail": 14, "ear": 5}
"""How many degrees each kind of part swings either way in a gait."""
_AT_REST = 0.3
"""The share of that swing which is left while the body stands."""
_LAG = 1.3
"""The radians of the cycle by which a part's tip follows its base."""


def relaxed_pose(plan: BodyPlan) -> Floats:
    """(joints, 3, 3): the local rotations that lower arms, half fold wings, and let a straight tail droop."""
    skeleton = plan.template.skeleton
    heads, pose = skeleton.heads, np.tile(IDENTITY, (len(skeleton), 1, 1))
    for piece in plan.pieces.values():
        side, limb, chain = -1.0 if piece.side == "right" else 1.0, piece.limb, list(piece.chain)
        way = unit(piece.tip - piece.socket.centre)
        if piece.kind == "arm" and limb and plan.template.anatomy.upright:
            wrist = wrist_or_ankle(skeleton, limb).rest(skeleton)
            elbow = wrist if limb.bend is None else heads[limb.bend]
            pose[limb.joints[0]] = turn = swing(elbow - heads[limb.joints[0]], _UPPER_ARM * (side, 1, 1))
            if limb.bend is not None:
                pose[limb.bend] = swing(wrist - elbow, turn.T @ (_FOREARM * (side, 1, 1)))
        elif piece.kind == "wing" and abs(way[0]) > 0.7:
            pose[chain[1:]] = from_vectors(side * _WING_FOLD / max(len(chain) - 1, 1) * UP)
            lift = max(_WING_LIFT - np.arcsin(way[2]), 0)
            pose[chain[0]] = from_vectors(-side * lift * _BACK) @ from_vectors(side * _WING_SWEEP * UP)
        elif piece.kind == "tail" and plan.legs and way[1] > 0.9:
            pose[chain] = from_vectors(-_TAIL_DROOP / len(chain) * _ACROSS)
    return pose


def airborne(clip: Clip) -> Clip:
    """Draw up the legs of a walker that flies on another's wings, and lift it clear of the ground."""
    rotations, legs = clip.rotations.copy(), clip.anatomy.limbs_of("leg")
    for place, leg in enumerate(legs if len(legs) <= 4 else ()):
        hip, knee = _FORELEG_TUCK if place < len(legs) - 2 else _HIND_LEG_TUCK
        rotations[:, leg.joints[0]] = from_vectors(hip * _ACROSS)
        rotations[:, leg.joints[1:][-1:]] = from_vectors(knee * _ACROSS)
    clip = replace(clip, rotations=rotations)
    lack = 0.3 * leg_length(clip.skeleton, clip.anatomy) - clip.positions[:, 1:, 2].min()
    return moved(clip, max(lack, 0.0) * UP)


def phases_of(clip: Clip, cycles: int) -> Floats:
    """(frames,): the radians of so many cycles. In a clip that plays once, they slow to a stop."""
    shares = np.linspace(0, 1, len(clip))
    return 2 * np.pi * cycles * (shares if clip.loops else 1 - (1 - shares) ** 2.5)


def following_the_gait(clip: Clip, cross: Cross, segments: Collection[str], cycles: int, steps: bool) -> Clip:
    """Swing these segments in time with a clip of so many cycles. An arm goes with the opposite leg."""
    phases = phases_of(clip, cycles)
    if legs := [leg for leg in clip.anatomy.limbs_of("leg") if leg.side == "left"]:
        ahead = limb_reach(clip, legs[0])[:-1] @ clip.anatomy.forward
        phases += np.angle((ahead - ahead.mean()) @ np.exp(-1j * phases[:-1])) * steps
    rotations = clip.rotations.copy()
    for segment in cross.segments:
        piece = cross.placed[segment.name].piece
        if segment.name not in segments or piece.kind not in _SWINGS:
            continue
        side = -1.0 if piece.side == "right" else 1.0
        axis = {"arm": side * _ACROSS, "tail": UP, "ear": _ACROSS}.get(piece.kind, side * _BACK)
        chain = piece.limb.joints[:2] if piece.limb and piece.kind == "arm" else piece.chain
        reach = np.radians(_SWINGS[piece.kind]) * (1.0 if steps else _AT_REST)
        for place, source in enumerate(chain):
            joint = segment.joints[piece.members.index(source)]
            angles = (
                reach * (0.7 if place == 0 else 0.9 / len(chain)) * np.cos(phases - _LAG * place / len(chain))
            )
            rotations[:, joint] = from_vectors(angles[:, None] * axis) @ rotations[:, joint]
    return replace(clip, rotations=rotations)
