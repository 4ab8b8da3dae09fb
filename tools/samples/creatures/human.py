"""A traveller in a belted tunic, trousers and boots, 1.76 m tall, and his walk."""

import numpy as np
from mathutils import Quaternion, Vector

from samples.villagers.maths import Array, X, Y, Z, ramp, unit
from samples.villagers.mesh import Mesh, bead, borders, clipped, joined, mirrored

from .bones import ROOT, chain, midline, paired
from .cage import Cage, Ring, level, side_view
from .posing import Cycle, Gait, Pose, rotation, wave
from .skin import Skin, lock

_SHOULDER = np.array([0.18, 0.01, 1.37])
_ALONG = unit([1, 0, -1])
_OUT = unit([1, 0, 1])
_WALK = Gait(stride=1.1, duty=0.6, lift=0.045, push=52, strike=16)
_TRAIL = Vector((0, 0.055, 0))
"""A foot lands nearer the hips than it leaves."""


def _on_arm(along: float, y: float = 0) -> Array:
    return _SHOULDER + along * _ALONG + y * Y


_SPINE = (0, 0.93), (0, 1.03), (0, 1.14), (0, 1.26), (0.01, 1.44), (0.005, 1.53), (0.005, 1.75)
_ARM = (0.03, 0.01, 1.39), _SHOULDER, _on_arm(0.27, 0.012), *(_on_arm(d) for d in (0.51, 0.6, 0.645, 0.69))
_THUMB = _on_arm(0.54, -0.025), _on_arm(0.575, -0.065), _on_arm(0.615, -0.09)
_LEG = (0.09, 0, 0.9), (0.095, -0.018, 0.5), (0.1, 0.015, 0.09), (0.1, -0.1, 0.025), (0.1, -0.18, 0.025)
BONES = [
    ROOT,
    *midline("Root", "Hips Spine1 Spine2 Chest Neck Head", *_SPINE),
    *paired(
        chain("Chest", "Shoulder.L UpperArm.L LowerArm.L Hand.L Fingers1.L Fingers2.L", *_ARM, hinge=_OUT)
        + chain("Hand.L", "Thumb1.L Thumb2.L", *_THUMB, hinge=_OUT)
        + chain("Hips", "UpperLeg.L LowerLeg.L Foot.L Toes.L", *_LEG)
    ),
]

_TRUNK = (
    level(0, 1.75, -0.04, 0.055, 0.042, "Head", "Skin"),
    level(0, 1.715, -0.092, 0.1, 0.084, "Head"),
    level(0, 1.65, -0.106, 0.115, 0.098, "Head"),
    level(0, 1.59, -0.106, 0.102, 0.094, "Head"),
    side_view((-0.108, 1.53), (0.075, 1.555), 0.082, "Head"),
    side_view((-0.095, 1.48), (0.06, 1.53), 0.06, "Head"),
    side_view((-0.04, 1.475), (0.058, 1.505), 0.047, "Neck Head"),
    side_view((-0.042, 1.435), (0.062, 1.46), 0.05, "Neck"),
    side_view((-0.06, 1.43), (0.078, 1.47), 0.07, "Chest Neck", "Braid"),
    side_view((-0.074, 1.405), (0.088, 1.448), 0.088, "Chest"),
    level(0, 1.415, -0.082, 0.1, 0.17, "Chest", "Cloth_Waistcoat"),
    level(0, 1.34, -0.118, 0.115, 0.185, "Chest"),
    level(0, 1.255, -0.125, 0.11, 0.168, "Chest Spine2"),
    level(0, 1.14, -0.112, 0.095, 0.15, "Spine2 Spine1"),
    level(0, 1.05, -0.11, 0.095, 0.148, "Spine1 Hips"),
    level(0, 1.04, -0.114, 0.1, 0.152, "Spine1 Hips", "Leather"),
    level(0, 0.995, -0.114, 0.102, 0.154, "Hips"),
    level(0, 0.985, -0.11, 0.102, 0.152, "Hips", "Cloth_Waistcoat"),
    level(0, 0.905, -0.128, 0.128, 0.186, "Hips"),
    level(0, 0.89, -0.128, 0.128, 0.186, "Hips", "Braid"),
    level(0, 0.895, -0.102, 0.112, 0.166, "Hips", "Cloth_Trousers"),
    level(0, 0.8, -0.07, 0.08, 0.022, "Hips"),
)


def _sleeve(along: float, width: float, depth: float, bones: str, material: str = "") -> Ring:
    return Ring(_on_arm(along, -width), _on_arm(along, width), depth * _OUT, bones, material)


def _body() -> Skin:
    cage = Cage(BONES)
    trunk = cage.trunk(_TRUNK)
    sleeves = [
        Ring(
            (0.215, -0.055, 1.345),
            (0.215, 0.075, 1.345),
            (0.028, 0, 0.062),
            "Shoulder.L UpperArm.L UpperArm.L",
        ),
        _sleeve(0.14, 0.058, 0.057, "UpperArm.L"),
        _sleeve(0.15, 0.05, 0.05, "UpperArm.L", "Linen"),
        _sleeve(0.27, 0.048, 0.046, "UpperArm.L LowerArm.L"),
        _sleeve(0.37, 0.05, 0.048, "LowerArm.L"),
        _sleeve(0.46, 0.04, 0.038, "LowerArm.L"),
        _sleeve(0.465, 0.03, 0.027, "LowerArm.L"),
        _sleeve(0.51, 0.027, 0.021, "LowerArm.L Hand.L", "Skin"),
        _sleeve(0.545, 0.04, 0.021, "Hand.L"),
        _sleeve(0.595, 0.046, 0.019, "Hand.L Fingers1.L"),
        _sleeve(0.645, 0.044, 0.015, "Fingers1.L Fingers2.L"),
        _sleeve(0.69, 0.03, 0.01, "Fingers2.L"),
    ]
    arm = cage.limb(trunk, (10, 12), (2, 4), sleeves, pull=0.3)
    thumb = [
        Ring(joint - radius * _OUT, joint + radius * _OUT, radius * unit(_ALONG + Y), bones)
        for joint, radius, bones in ((_THUMB[1], 0.015, "Thumb1.L Thumb2.L"), (_THUMB[2], 0.011, "Thumb2.L"))
    ]
    cage.limb(arm, (9, 10), (-1, 1), thumb)
    leg = [
        level(0.094, 0.77, -0.088, 0.09, 0.08, "UpperLeg.L"),
        level(0.095, 0.6, -0.082, 0.062, 0.068, "UpperLeg.L"),
        level(0.095, 0.5, -0.08, 0.046, 0.06, "UpperLeg.L LowerLeg.L"),
        level(0.097, 0.385, -0.062, 0.056, 0.056, "LowerLeg.L"),
        level(0.097, 0.385, -0.075, 0.07, 0.07, "LowerLeg.L", "Leather"),
        level(0.097, 0.31, -0.062, 0.068, 0.062, "LowerLeg.L"),
        level(0.1, 0.15, -0.036, 0.056, 0.043, "LowerLeg.L"),
        side_view((-0.045, 0.11), (0.082, 0.015), 0.047, "LowerLeg.L Foot.L Foot.L", x=0.1),
        side_view((-0.06, 0.09), (0.06, -0.003), 0.052, "Foot.L", x=0.1),
        side_view((-0.105, 0.07), (-0.095, 0), 0.057, "Foot.L Toes.L", x=0.1, egg=-0.35),
        side_view((-0.17, 0.062), (-0.17, 0), 0.05, "Toes.L", x=0.1, egg=-0.35),
        side_view((-0.195, 0.04), (-0.195, 0.008), 0.026, "Toes.L", x=0.1),
    ]
    cage.limb(trunk, (20, 21), (1, 5), leg, pull=0.3)
    return cage.skin()


def _hair(body: Skin) -> Mesh:
    """A cap that swells from the hairline, under a fringe swept to one side."""

    def above_hairline(points: Array) -> Array:
        return points[:, 2] - np.interp(points[:, 1], (-0.075, -0.03, 0.02, 0.07), (1.69, 1.635, 1.62, 1.545))

    cap = clipped(body.mesh, above_hairline(body.mesh.points))
    lift = 0.002 + 0.018 * ramp(above_hairline(cap.points), 0, 0.02)
    cap = cap.moved(cap.points + lift[:, None] * unit(cap.points - (0, 0, 1.63))).painted("Hair")
    cap.cap(borders(cap)[0], (0, 0.01, 1.63), "Hair")  # Closed inside the skull.
    fringe = [
        lock([(x - 0.03, -0.03, 1.75), (x, -0.095, 1.735), (x + 0.035, y, 1.675)], 0.03, 0.018, "Hair", Z - Y)
        for x, y in ((-0.035, -0.115), (0.005, -0.108), (0.045, -0.075))
    ]
    return joined(cap, *fringe)


def _face(body: Skin) -> Mesh:
    return joined(
        body.eyes((0.04, -0.1, 1.618), (0.3, -1, 0), 0.0155, "Iris"),
        body.line([(0.02, -0.11, 1.648), (0.042, -0.1, 1.654), (0.064, -0.085, 1.646)], 0.0045, "Hair"),
        body.line([(0, -0.11, 1.538), (0.016, -0.11, 1.54), (0.031, -0.1, 1.549)], 0.003, "Lips"),
        bead(np.array([0, -0.106, 1.582]), unit([0, -1, -0.4]), 0.015, 0.021, "Skin"),
        mirrored(bead(np.array([0.097, 0.008, 1.598]), unit(X - 0.5 * Y), 0.025, 0.011, "Skin")),
    )


def model() -> Skin:
    body = _body()
    buckle = bead(body.nearest((0, -0.13, 1.018))[0], -Y, 0.028, 0.008, "Brass")
    return body.wearing(joined(_hair(body), _face(body)), "Head").wearing(buckle)


def _walk(pose: Pose, phase: float) -> None:
    """The left heel lands at phase 0."""
    pose.shift = Vector((0.016 * wave(phase, 0.3), 0, -0.021 + 0.015 * wave(2 * phase, 0.5)))
    pose.turn("Hips", 2, -2 * wave(phase, 0.2), -6 * wave(phase))
    pose.turn(
        "Spine1 Spine2 Chest", 0.5 + 0.4 * wave(2 * phase, 0.2), 0.8 * wave(phase, 0.2), 4 * wave(phase)
    )
    pose.turn("Neck Head", -1.5, yaw=-2.6 * wave(phase))
    pose.turn_both("Shoulder", roll=3)
    pose.turn_both("UpperArm", roll=31)
    pose.turn_both("Fingers1", roll=22)
    pose.turn_both("Fingers2", roll=30)
    pose.turn_both("Thumb1", roll=18, yaw=14)
    for side, sign, step in (("L", 1, phase), ("R", -1, phase + 0.5)):
        pose.turn(f"UpperArm.{side}", 5 + 17 * wave(step, 0.02))
        bend = np.radians(-20 + 11 * wave(step, 0.08))
        pose.world_rotations[f"LowerArm.{side}"] = Quaternion(_OUT * (1, sign, sign), bend)
        foot, toes = pose.bones[f"Foot.{side}"], pose.bones[f"Toes.{side}"]
        heel = Vector((foot.head[0], 0.055, 0))
        target, pitch = _WALK.foot(step, Vector(foot.head), heel, Vector(toes.head))
        pose.reach(
            f"UpperLeg.{side}", {f"LowerLeg.{side}": 1}, 5, foot.name, target + _TRAIL, _WALK.swing(step)
        )
        pose.orient(foot.name, rotation(pitch))
        pose.turn(toes.name, -max(pitch, 0) * float(ramp(_WALK.swing(step), 0.7, 0.2)))


CYCLES = (Cycle("Walk", 111, 2, _WALK.stride, _walk),)
