"""Moving a hand or a foot in every frame, by bending its limb in the plane in which it is bent already."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ..body.anatomy.limbs import Limb
from ..math3d.arrays import Floats
from ..math3d.rotations import from_vectors, inverse, rotate, swing
from ..math3d.vectors import norms, units
from .clip import Clip


def reaching(clip: Clip, limb: Limb, move: Floats) -> Clip:
    """Return the clip with a wrist or an ankle moved by (frames, 3). The hand or foot keeps its rotation."""
    assert limb.bend is not None
    top, hand, world, skeleton = limb.joints[0], limb.chain[-1], clip.world_rotations, clip.skeleton
    shoulder, elbow, wrist = (clip.positions[:, joint] for joint in (top, limb.bend, hand))
    if limb.end is None:
        wrist = wrist + world[:, hand] @ (skeleton.tails[hand] - skeleton.heads[hand])
    upper, lower, goal = elbow - shoulder, wrist - elbow, wrist + move - shoulder
    first, second = norms(upper), norms(lower)
    wanted = np.arccos(np.clip((norms(goal) ** 2 - first**2 - second**2) / (2 * first * second), -0.9, 0.98))
    present = np.arccos(np.clip((units(upper) * units(lower)).sum(axis=1), -1, 1))
    bend = from_vectors((wanted - present)[:, None] * units(np.cross(upper, lower)))
    aim = swing(upper + rotate(bend, lower), goal)
    turns = {top: aim, limb.bend: bend} | ({} if limb.end is None else {hand: inverse(aim @ bend)})
    rotations = clip.rotations.copy()
    for joint, turn in turns.items():
        rotations[:, joint] = rotations[:, joint] @ inverse(world[:, joint]) @ turn @ world[:, joint]
    return replace(clip, rotations=rotations)
