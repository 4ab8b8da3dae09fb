"""Standard names for a humanoid's bones: Unreal's, and the Humanoid names that Unity and Godot map."""

from __future__ import annotations

from collections.abc import Iterator, Sequence

from ...body.anatomy import Anatomy, Limb
from ...body.rig.bone_names import named_side, says, without_side
from ...body.rig.skeleton import Skeleton
from ...diagnostics import GeneticError
from ...motion.feet import find_feet
from ...motion.retargeting.bone_map import fingers, long_bones

BONE_NAMES = ("unreal", "humanoid")

# Each name stands as (Unreal's, the Humanoid one), without its side.
_LIMB_BONES = {
    "arm": (("clavicle", "Shoulder"), ("upperarm", "UpperArm"), ("lowerarm", "LowerArm"), ("hand", "Hand")),
    "leg": (None, ("thigh", "UpperLeg"), ("calf", "LowerLeg"), ("foot", "Foot")),
}
_FINGERS = (
    ("thumb", "Thumb"),
    ("index", "Index"),
    ("middle", "Middle"),
    ("ring", "Ring"),
    ("pinky", "Little"),
)
_PHALANGES = ("Proximal", "Intermediate", "Distal")
_THUMB_PHALANGES = ("Metacarpal", "Proximal", "Distal")


def standard_names(skeleton: Skeleton, anatomy: Anatomy, scheme: str) -> dict[int, str]:
    """The name in one of `BONE_NAMES` of each joint that has one there."""
    limbs = [limb for limb in anatomy.limbs if limb.kind in _LIMB_BONES]
    found = sorted((limb.kind, limb.side) for limb in limbs)
    if not anatomy.upright or found != [(kind, side) for kind in _LIMB_BONES for side in ("left", "right")]:
        raise GeneticError(
            f"The {scheme} bone names need an upright figure with two arms and two legs, which this rig was "
            "not read as. Leave out --bone-names, or check the anatomy with `genetic inspect`."
        )
    unreal = scheme == "unreal"
    names = {0: "root" if unreal else "Root"} | (_unreal_trunk if unreal else _humanoid_trunk)(anatomy)
    if not unreal:
        names |= _face(skeleton, anatomy)
    for limb in limbs:
        for joint, (theirs, ours) in _limb_bones(skeleton, anatomy, limb):
            names[joint] = f"{theirs}_{limb.side[0]}" if unreal else limb.side.title() + ours
    return names


def _numbered(stem: str, joints: Sequence[int]) -> dict[int, str]:
    return {joint: f"{stem}_{number:02}" for number, joint in enumerate(joints, 1)}


def _unreal_trunk(anatomy: Anatomy) -> dict[int, str]:
    names = dict.fromkeys(anatomy.spine[:1], "pelvis") | _numbered("spine", anatomy.spine[1:])
    return names | _numbered("neck", anatomy.neck) | ({} if anatomy.head is None else {anatomy.head: "head"})


def _humanoid_trunk(anatomy: Anatomy) -> dict[int, str]:
    """Of a longer spine, the bones between the three that are named keep their own names."""
    spine = anatomy.spine
    if len(spine) > 4:
        spine = (*spine[:2], spine[(len(spine) + 1) // 2], spine[-1])
    names = dict(zip(spine, ("Hips", "Spine", "Chest", "UpperChest"), strict=False))
    return (
        names
        | dict.fromkeys(anatomy.neck[:1], "Neck")
        | ({} if anatomy.head is None else {anatomy.head: "Head"})
    )


def _face(skeleton: Skeleton, anatomy: Anatomy) -> dict[int, str]:
    """Nothing but their names tells the eyes and the jaw from the other bones of a face."""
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
    for number, (finger, (theirs, ours)) in enumerate(zip(fingers(skeleton, limb), _FINGERS, strict=False)):
        for place, joint in enumerate(finger):
            yield (
                joint,
                (f"{theirs}_{place + 1:02}", ours + (_PHALANGES if number else _THUMB_PHALANGES)[place]),
            )
