"""Standard names for a humanoid's bones: Unreal's, and the Humanoid names that Unity and Godot map."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...body.anatomy.limbs import Limb, fingers, long_bones
from ...body.anatomy.model import Anatomy
from ...body.rig.bone_names import named_side, says, without_side
from ...body.rig.skeleton import Skeleton
from ...diagnostics import GeneticError
from ...motion.feet import find_feet

BONE_NAMES = ("unreal", "humanoid")

# Each name stands as (Unreal's, the Humanoid one), without its side.
_LIMB_BONES = {
    "arm": (("clavicle", "Shoulder"), ("upperarm", "UpperArm"), ("lowerarm", "LowerArm"), ("hand", "Hand")),
    "leg": (None, ("thigh", "UpperLeg"), ("calf", "LowerLeg"), ("foot", "Foot")),
}
_FINGERS = {"thumb": "Thumb", "index": "Index", "middle": "Middle", "ring": "Ring", "pinky": "Little"}
_PHALANGES = ("Proximal", "Intermediate", "Distal")
_THUMB_PHALANGES = ("Metacarpal", "Proximal", "Distal")


def standard_names(skeleton: Skeleton, anatomy: Anatomy, scheme: str) -> dict[int, str]:
    """Return the name of each joint that has one in the `scheme`, which is one of `BONE_NAMES`."""
    limbs = [limb for limb in anatomy.limbs if limb.kind in _LIMB_BONES]
    found = sorted((limb.kind, limb.side) for limb in limbs)
    if not anatomy.upright or found != [(kind, side) for kind in _LIMB_BONES for side in ("left", "right")]:
        raise GeneticError(
            f"The {scheme} bone names need an upright figure with two arms and two legs, which this rig was "
            "not read as. Leave out --bone-names, or check the anatomy with `genetic inspect`."
        )
    unreal = scheme == "unreal"
    if unreal:
        names = {0: "root"} | dict.fromkeys(anatomy.spine[:1], "pelvis")
        names |= _numbered("spine", anatomy.spine[1:]) | _numbered("neck", anatomy.neck)
    else:
        names = {0: "Root"} | _humanoid_trunk(anatomy) | _face(skeleton, anatomy)
    if anatomy.head is not None:
        names[anatomy.head] = "head" if unreal else "Head"
    for limb in limbs:
        for joint, (in_unreal, in_humanoid) in _limb_bones(skeleton, anatomy, limb):
            names[joint] = f"{in_unreal}_{limb.side[0]}" if unreal else limb.side.title() + in_humanoid
    return names


def _numbered(stem: str, joints: Sequence[int]) -> dict[int, str]:
    return {joint: f"{stem}_{number:02}" for number, joint in enumerate(joints, 1)}


def _humanoid_trunk(anatomy: Anatomy) -> dict[int, str]:
    """Name the spine and the neck. In a longer spine, the bones in between keep their own names."""
    spine = anatomy.spine
    if len(spine) > 4:
        spine = (*spine[:2], spine[(len(spine) + 1) // 2], spine[-1])
    names = dict(zip(spine, ("Hips", "Spine", "Chest", "UpperChest"), strict=False))
    return names | dict.fromkeys(anatomy.neck[:1], "Neck")


def _face(skeleton: Skeleton, anatomy: Anatomy) -> dict[int, str]:
    """Name the eyes and the jaw, which only their own names tell from the other bones of a face."""
    joints: dict[str, int] = {}
    for joint in skeleton.subtree(anatomy.head)[1:] if anatomy.head is not None else ():
        name, side = skeleton.names[joint], named_side(skeleton.names[joint])
        if side != "centre" and without_side(name)[-1:] == ("eye",):
            joints.setdefault(f"{side.title()}Eye", joint)
        elif side == "centre" and says(name, "jaw"):
            joints.setdefault("Jaw", joint)
    return {joint: name for name, joint in joints.items()}


def _limb_bones(skeleton: Skeleton, anatomy: Anatomy, limb: Limb) -> Iterator[tuple[int, tuple[str, str]]]:
    upper, lower = long_bones(limb)
    chain = limb.girdle[-1:], upper[:1], lower[:1], () if limb.end is None else (limb.end,)
    for joints, names in zip(chain, _LIMB_BONES[limb.kind], strict=True):
        if joints and names:
            yield joints[0], names
    if limb.kind == "leg":
        toe = next(foot for foot in find_feet(skeleton, anatomy) if foot.leg == limb).parts.get("toe")
        if toe and toe.joint in limb.digits:
            yield toe.joint, ("ball", "Toes")
        return
    for finger, (in_unreal, in_humanoid) in zip(fingers(skeleton, limb), _FINGERS.items(), strict=False):
        phalanges = _THUMB_PHALANGES if in_unreal == "thumb" else _PHALANGES
        for place, joint in enumerate(finger):
            yield joint, (f"{in_unreal}_{place + 1:02}", in_humanoid + phalanges[place])
