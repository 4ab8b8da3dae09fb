"""The skeleton: where the joints are, in metres, for the left side of the androgynous adult."""

from dataclasses import dataclass

import numpy as np

from .maths import MIRROR, Array, Y, Z, unit

SHOULDER = np.array([0.158, 0.016, 1.345])
ELBOW = SHOULDER + 0.265 * unit([0.68, 0.07, -0.73])
WRIST = ELBOW + 0.240 * unit([0.64, -0.24, -0.73])
HIP = np.array([0.083, 0.004, 0.885])
KNEE = np.array([0.098, -0.014, 0.485])
ANKLE = np.array([0.112, 0.024, 0.082])

ALONG_HAND = unit(WRIST - ELBOW)
BACK_OF_HAND = unit(np.cross(ALONG_HAND, Y))
THUMB_SIDE = np.cross(ALONG_HAND, BACK_OF_HAND)


def in_hand(along: float, across: float, up: float) -> Array:
    """A point measured from the wrist: towards the fingers, the thumb, and the back of the hand."""
    return WRIST + along * ALONG_HAND + across * THUMB_SIDE + up * BACK_OF_HAND


def _finger(across: float, reach: float, size: float) -> Array:
    steps = ((0, 0), (0.44, -0.04), (0.73, -0.14), (1, -0.29))
    return np.array([in_hand(reach + t * size, across * (1 + 0.42 * t), drop * size) for t, drop in steps])


FINGERS = {
    "Index": _finger(0.030, 0.090, 0.082),
    "Middle": _finger(0.010, 0.093, 0.090),
    "Ring": _finger(-0.010, 0.090, 0.083),
    "Little": _finger(-0.030, 0.084, 0.067),
}
THUMB = np.array(
    [
        in_hand(0.018, 0.018, -0.004),
        in_hand(0.050, 0.051, -0.015),
        in_hand(0.074, 0.067, -0.024),
        in_hand(0.099, 0.078, -0.031),
    ]
)


@dataclass(frozen=True)
class Bone:
    name: str
    parent: str | None
    head: Array
    tail: Array
    facing: Array
    """Where the bone's Z axis points."""


def _chain(names: list[str], parent: str, joints: Array | list, facing: Array) -> list[Bone]:
    parents = [parent, *names]
    points = np.array(joints, dtype=float)
    return [Bone(name, parents[i], points[i], points[i + 1], facing) for i, name in enumerate(names)]


def bones() -> list[Bone]:
    """Every bone, parents first."""
    spine = [(0, 0.006, 0.91), (0, 0.002, 1.02), (0, 0.004, 1.17), (0, 0.018, 1.405), (0, 0.012, 1.50)]
    middle = [
        Bone("Root", None, np.zeros(3), 0.25 * Y, Z),
        *_chain(["Hips", "Spine", "Chest", "Neck", "Head"], "Root", [*spine, (0, 0.012, 1.70)], -Y),
    ]
    arm = [(0.025, 0.008, 1.367), SHOULDER, ELBOW, WRIST, in_hand(0.09, 0, 0)]
    foot = [ANKLE, (0.118, -0.085, 0.026), (0.120, -0.150, 0.026)]
    left = [
        *_chain(["Shoulder.L", "UpperArm.L", "LowerArm.L", "Hand.L"], "Chest", arm, -Y),
        *_chain(["UpperLeg.L", "LowerLeg.L"], "Hips", [HIP, KNEE, ANKLE], -Y),
        *_chain(["Foot.L", "Toes.L"], "LowerLeg.L", foot, Z),
    ]
    for finger, joints in {"Thumb": THUMB, **FINGERS}.items():
        left += _chain([f"{finger}{i}.L" for i in (1, 2, 3)], "Hand.L", joints, BACK_OF_HAND)
    right = [
        Bone(
            bone.name.replace(".L", ".R"),
            str(bone.parent).replace(".L", ".R"),
            *(vector * MIRROR for vector in (bone.head, bone.tail, bone.facing)),
        )
        for bone in left
    ]
    return middle + left + right
