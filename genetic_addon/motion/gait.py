"""Heritable gait: the genes that make a family walk alike, and what they do to a clip."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from ..genetics.genes import Gene
from ..math3d.arrays import Floats
from ..math3d.rotations import from_vectors, inverse, rotate
from .clip import Clip, with_translations
from .cycles import goes_somewhere

_STRIDE = 0.12
"""The share by which the gene's ends lengthen and shorten a step."""
_PACE = 0.15
_POSTURE = np.radians(9)


@cache
def gait_genes() -> tuple[Gene, ...]:
    """The gait genes. A mesh does not show them, so a registered parent's are drawn at random."""
    ends = {"stride": ("short", "long"), "pace": ("slow", "brisk"), "posture": ("stooped", "erect")}
    return tuple(
        Gene(f"gait_{name}", f"gait_{name}", chromosome="physiology", labels=labels)
        for name, labels in ends.items()
    )


@dataclass(frozen=True)
class Gait:
    """How a character walks. Each value is from -1 to 1, and 0 leaves a clip as it is."""

    stride: float = 0.0
    pace: float = 0.0
    posture: float = 0.0


def gait_of(genes: Mapping[str, object]) -> Gait:
    """The gait that a character's gene values give. A species may lack any of the genes."""
    values = (genes.get(gene.name) for gene in gait_genes())
    return Gait(*(float(min(max(one, -1), 1)) if isinstance(one, int | float) else 0.0 for one in values))


def stride_scale(clip: Clip, gait: Gait) -> float:
    return 1 + _STRIDE * gait.stride if clip.contacts and goes_somewhere(clip) else 1.0


def pace_scale(gait: Gait) -> float:
    return 1 + _PACE * gait.pace


def with_pace(clip: Clip, gait: Gait, keys_a_frame: int = 1) -> Clip:
    """Retimes a walking cycle to the gait's pace. A clip that plays once may be timed to something else.

    The cycle keeps its keys, and still lasts a whole number of frames at its old rate, as Unreal demands.
    """
    if not (gait.pace and clip.loops and goes_somewhere(clip)):
        return clip
    frames = (len(clip) - 1) / keys_a_frame
    faster = frames / max(round(frames / pace_scale(gait)), 1)
    rate, treadmill = clip.rate * faster, clip.treadmill * faster
    return with_translations(clip, clip.translations, rate=rate, treadmill=treadmill)


def with_gait_pose(clip: Clip, gait: Gait) -> Clip:
    """The clip with its limbs swung to suit the stride, and its back bent to suit the posture."""
    if not (gait.stride or gait.posture):
        return clip
    anatomy, rotations = clip.anatomy, clip.rotations.copy()

    def turn(joint: int, vectors: Floats) -> None:
        """Turns a joint by rotation vectors that are in the world's axes."""
        local = rotate(inverse(clip.world_rotations[:, joint]), vectors)
        rotations[:, joint] = rotations[:, joint] @ from_vectors(local)

    left = clip.world_rotations[:, clip.base] @ anatomy.left
    way = clip.velocity / max(float(np.linalg.norm(clip.velocity)), 1e-12)
    extra = stride_scale(clip, gait) - 1
    for limb in anatomy.limbs if extra else ():
        if limb.kind in ("arm", "leg"):
            line = clip.positions[:, limb.chain[-1]] - clip.positions[:, limb.joints[0]]
            swung = np.arctan2(line @ way, np.abs(line[:, 2]))
            vectors = extra * (swung - swung.mean())[:, None] * np.cross(way, anatomy.up)
            turn(limb.joints[0], vectors)
            if limb.kind == "leg" and limb.end is not None:
                turn(limb.end, -vectors)
    # A person's back bends, and the head and arms keep their direction; an animal lowers its neck.
    bent = [joint for joint in (anatomy.spine[1:] if anatomy.upright else anatomy.neck) if joint != clip.base]
    if gait.posture and bent:
        stoop = -_POSTURE * gait.posture * left
        for joint in bent:
            turn(joint, stoop / len(bent))
        arms = [arm.joints[0] for arm in anatomy.limbs_of("arm") if anatomy.upright]
        for joint in (*arms, *([] if anatomy.head is None else [anatomy.head])):
            turn(joint, -0.8 * stoop)
    return replace(clip, rotations=rotations)
