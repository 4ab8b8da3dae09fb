"""Takes anatomy hints from the humanoid bone map of a VRM."""

from __future__ import annotations

from dataclasses import replace

import numpy as np
from bpy.types import Object

from ...body.anatomy.hints import FACINGS, AnatomyHints, LimbHint, LimbKind
from ...body.rig.bone_names import Side
from ...body.rig.skeleton import Skeleton
from ...formats.gltf.vrm import HUMANOID_BONE

_SIDES: tuple[Side, ...] = ("left", "right")
_FIRST_BONES: dict[LimbKind, tuple[str, ...]] = {"arm": ("Shoulder", "UpperArm"), "leg": ("UpperLeg",)}


def with_humanoid_map(hints: AnatomyHints, rig: Object, skeleton: Skeleton) -> AnatomyHints:
    """Fill in what the artist's hints leave open from the rig's humanoid map, if it has one."""
    spoken_for = set(hints.marked())
    for name in skeleton.index.keys() & hints.ignore:
        spoken_for.update(skeleton.names[joint] for joint in skeleton.subtree(skeleton.index[name]))
    mapped = {str(bone[HUMANOID_BONE]): bone.name for bone in rig.data.bones if HUMANOID_BONE in bone}
    free = {role: name for role, name in mapped.items() if name not in spoken_for}
    marked = [skeleton.index[limb.bone] for limb in hints.limbs if limb.bone in skeleton.index]
    limbs = []
    for kind, roles in _FIRST_BONES.items():
        for side in _SIDES:
            first = next((mapped[side + role] for role in roles if side + role in mapped), "")
            if first in free.values() and set(skeleton.subtree(skeleton.index[first])).isdisjoint(marked):
                limbs.append(LimbHint(first, kind, side))
    # A hint for one limb stands for its opposite too, so the map yields for both.
    pairs = [limb for limb in limbs if sum(other.kind == limb.kind for other in limbs) == len(_SIDES)]
    return replace(
        hints,
        facing=hints.facing or _facing(mapped, skeleton),
        hips=hints.hips or free.get("hips", ""),
        head=hints.head or free.get("head", ""),
        limbs=(*hints.limbs, *pairs),
    )


def _facing(mapped: dict[str, str], skeleton: Skeleton) -> str:
    """Tell the facing from the legs. VRM 0.x should face +Y in Blender and 1.0 -Y, but not all files do."""
    legs = [skeleton.index[mapped[role]] for role in ("leftUpperLeg", "rightUpperLeg") if role in mapped]
    if len(legs) < len(_SIDES):
        return ""
    forward = np.cross(skeleton.heads[legs[0]] - skeleton.heads[legs[1]], (0, 0, 1))
    nearest = max(FACINGS, key=lambda facing: float(forward @ FACINGS[facing]))
    return nearest if forward @ FACINGS[nearest] > 0.99 * np.linalg.norm(forward) else ""
