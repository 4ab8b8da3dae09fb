"""A crested pterodactyl with a span of 5.2 m, standing with its wings spread, and its flight."""

import numpy as np
from mathutils import Vector

from samples.villagers.maths import Y, Z, spline
from samples.villagers.mesh import joined, tube

from .bones import ROOT, chain, midline, paired
from .cage import Cage, Ring, level, side_view
from .posing import Cycle, Pose, wave
from .skin import Skin, lock

_WING_HEIGHT = 0.8
_WING = (0.05, -0.24), (0.19, -0.25), (0.55, -0.2), (1.02, -0.42), (1.3, -0.45), (1.78, -0.36), (2.22, -0.16)
_WING_BONES = "WingShoulder.L WingArm.L WingForearm.L WingHand.L WingFinger1.L WingFinger2.L WingFinger3.L"
_LEG = (0.1, 0.3, 0.66), (0.14, 0.19, 0.4), (0.14, 0.33, 0.09), (0.14, 0.25, 0.025), (0.14, 0.1, 0.02)
_NECK = (-0.34, 0.8), (-0.48, 0.87), (-0.58, 0.99), (-0.68, 1.11), (-1.1, 1.1)
BONES = [
    ROOT,
    *midline("Root", "Hips Spine Chest", (0.3, 0.72), (0.1, 0.74), (-0.12, 0.77), (-0.34, 0.8)),
    *midline("Chest", "Neck1 Neck2 Neck3 Head", *_NECK),
    *midline("Head", "Jaw", (-0.8, 1.05), (-1.55, 0.95)),
    *midline("Head", "Crest", (-0.72, 1.24), (-0.25, 1.55)),
    *midline("Hips", "Tail1 Tail2 Tail3 Tail4", *((y, 0.72) for y in (0.42, 0.55, 0.68, 0.81, 0.98))),
    *paired(
        chain("Chest", _WING_BONES, *((x, y, _WING_HEIGHT) for x, y in (*_WING, (2.6, 0.14))), hinge=Y)
        + chain("Hips", "Thigh.L Shin.L Foot.L Toes.L", *_LEG)
    ),
]

_TRUNK = (
    side_view((-1.68, 1.0), (-1.68, 0.99), 0.004, "Head", "Pterodactyl_Beak"),
    side_view((-1.5, 1.065), (-1.5, 1.01), 0.024, "Head", egg=-0.3),
    side_view((-1.22, 1.15), (-1.21, 1.04), 0.05, "Head", egg=-0.3),
    side_view((-1.0, 1.205), (-0.98, 1.055), 0.072, "Head", egg=-0.3),
    side_view((-0.92, 1.255), (-0.9, 1.03), 0.095, "Head", "Pterodactyl_Hide"),
    side_view((-0.79, 1.28), (-0.8, 0.995), 0.112, "Head"),
    side_view((-0.66, 1.24), (-0.735, 0.995), 0.1, "Head"),
    side_view((-0.57, 1.14), (-0.69, 0.98), 0.074, "Neck3 Head"),
    side_view((-0.51, 1.04), (-0.64, 0.91), 0.07, "Neck2 Neck3"),
    side_view((-0.44, 0.96), (-0.55, 0.79), 0.082, "Neck1 Neck2"),
    side_view((-0.38, 0.925), (-0.45, 0.67), 0.118, "Chest Neck1"),
    side_view((-0.31, 0.93), (-0.34, 0.58), 0.165, "Chest"),
    side_view((-0.18, 0.935), (-0.19, 0.53), 0.19, "Chest"),
    side_view((-0.05, 0.92), (-0.05, 0.53), 0.185, "Chest Spine"),
    side_view((0.08, 0.89), (0.08, 0.56), 0.165, "Spine"),
    side_view((0.2, 0.855), (0.2, 0.59), 0.145, "Spine Hips"),
    side_view((0.3, 0.83), (0.3, 0.6), 0.135, "Hips"),
    side_view((0.4, 0.8), (0.4, 0.63), 0.1, "Hips"),
    side_view((0.47, 0.775), (0.47, 0.665), 0.055, "Tail1"),
    side_view((0.56, 0.755), (0.56, 0.685), 0.035, "Tail1 Tail2"),
    side_view((0.68, 0.743), (0.68, 0.697), 0.023, "Tail2 Tail3"),
    side_view((0.79, 0.736), (0.79, 0.704), 0.018, "Tail3 Tail4"),
    side_view((0.86, 0.736), (0.86, 0.704), 0.085, "Tail4", "Pterodactyl_Crest"),
    side_view((1.0, 0.723), (1.0, 0.717), 0.004, "Tail4"),
)


def _aerofoil(x: float, front: float, back: float, radius: float, bones: str) -> Ring:
    """A round arm along the leading edge, with a thin, cambered membrane behind it."""
    chord = back - front
    arm = 2.3 * radius / chord
    along = np.array([0, 0.2 * arm, 0.75 * arm, arm, (1 + arm) / 2, 0.94, 1])
    half = np.array([0, radius, radius, *[min(0.007, radius / 2)] * 3, 0])
    camber = 0.05 * chord * np.array([0, 0, 0, 0, 1, 0.15, 0])
    upper, lower = (np.stack([1 - 2 * along, camber + sign * half], axis=1) for sign in (1, -1))
    outline = np.vstack([upper, lower[-2:0:-1]])
    return Ring((x, front, _WING_HEIGHT), (x, back, _WING_HEIGHT), Z, bones, outline=outline)


def _body() -> Skin:
    cage = Cage(BONES)
    trunk = cage.trunk(_TRUNK)
    cage.paint(trunk, (5, 18), (4, 6), "Pterodactyl_Belly")
    sections = [
        _aerofoil(0.23, -0.32, 0.28, 0.06, "WingShoulder.L WingArm.L"),
        _aerofoil(0.36, -0.29, 0.47, 0.054, "WingArm.L"),
        _aerofoil(0.55, -0.24, 0.68, 0.05, "WingArm.L WingForearm.L"),
        _aerofoil(0.78, -0.35, 0.52, 0.04, "WingForearm.L"),
        _aerofoil(1.02, -0.48, 0.52, 0.047, "WingForearm.L WingHand.L"),
        _aerofoil(1.16, -0.485, 0.66, 0.036, "WingHand.L"),
        _aerofoil(1.3, -0.49, 0.45, 0.036, "WingHand.L WingFinger1.L"),
        _aerofoil(1.54, -0.45, 0.36, 0.028, "WingFinger1.L"),
        _aerofoil(1.78, -0.39, 0.47, 0.028, "WingFinger1.L WingFinger2.L"),
        _aerofoil(2.0, -0.3, 0.26, 0.022, "WingFinger2.L"),
        _aerofoil(2.22, -0.185, 0.19, 0.02, "WingFinger2.L WingFinger3.L"),
        _aerofoil(2.44, -0.025, 0.16, 0.013, "WingFinger3.L"),
        _aerofoil(2.62, 0.15, 0.18, 0.004, "WingFinger3.L"),
    ]
    wing = cage.limb(trunk, (11, 15), (1, 3), sections, pull=0.1)
    cage.paint(wing, (1, len(sections)), (3, 9), "Pterodactyl_Membrane")
    leg = [
        level(0.125, 0.54, 0.17, 0.35, 0.06, "Thigh.L", "Pterodactyl_Hide"),
        level(0.14, 0.41, 0.14, 0.25, 0.043, "Thigh.L Shin.L"),
        level(0.14, 0.29, 0.205, 0.28, 0.03, "Shin.L"),
        level(0.14, 0.15, 0.28, 0.33, 0.022, "Shin.L"),
        side_view((0.29, 0.095), (0.365, 0.07), 0.03, "Shin.L Foot.L", "Pterodactyl_Beak", x=0.14),
        side_view((0.25, 0.055), (0.28, 0), 0.04, "Foot.L Toes.L", x=0.14),
        side_view((0.2, 0.04), (0.2, 0), 0.045, "Toes.L", x=0.14),
    ]
    cage.limb(trunk, (15, 17), (4, 5), leg)
    crest = [
        side_view((-0.83, 1.32), (-0.63, 1.265), 0.036, "Head Crest", "Pterodactyl_Crest"),
        side_view((-0.66, 1.44), (-0.52, 1.33), 0.024, "Crest"),
        side_view((-0.43, 1.54), (-0.36, 1.45), 0.016, "Crest"),
        side_view((-0.19, 1.59), (-0.185, 1.575), 0.004, "Crest"),
    ]
    cage.limb(trunk, (4, 6), (-1, 1), crest, pull=0)
    return cage.skin()


def model() -> Skin:
    body = _body()
    jaw = spline([(-0.8, 1.05, 0.075, 0.045), (-1.0, 1.03, 0.062, 0.036), (-1.62, 0.972, 0.005, 0.004)], 7)
    beak = tube(np.insert(jaw[:, :2], 0, 0, axis=1), Z, jaw[:, 2], jaw[:, 3], "Pterodactyl_Beak", around=8)
    fingers, toes = [], []
    for spread in (-1, 0, 1):
        finger = [(0.02 * spread, 0, 0), (0.06 * spread, -0.1, 0.01), (0.08 * spread, -0.18, -0.04)]
        fingers.append(lock(np.add(finger, (1.06, -0.44, _WING_HEIGHT)), 0.016, 0.016, "Pterodactyl_Beak"))
        toe = [(0.02 * spread, 0, 0), (0.045 * spread, -0.08, 0.004), (0.06 * spread, -0.17, -0.015)]
        toes.append(lock(np.add(toe, (0.14, 0.24, 0.02)), 0.018, 0.018, "Pterodactyl_Beak"))
    eyes = body.eyes((0.11, -0.86, 1.18), (1, -0.22, 0.2), 0.04, "Pterodactyl_Iris")
    skin = body.wearing(eyes, "Head").wearing(beak, "Jaw")
    return skin.wearing_pair(joined(*fingers), "WingHand.L").wearing_pair(joined(*toes), "Toes.L")


def _flap(pose: Pose, phase: float) -> None:
    """The wings are highest at phase 0. Each joint lags the last, and the wing half folds to rise."""
    pose.shift = Vector((0, 0, 0.95 + 0.08 * wave(phase, 0.55)))
    pose.turn("Hips", -4 + 3 * wave(phase, 0.15))
    pose.turn("Spine Chest", 1.5 * wave(phase, 0.25))
    pose.turn("Neck1", 16 + 4 * wave(phase, 0.55))
    pose.turn("Neck2 Neck3", 3 + 2 * wave(phase, 0.65))
    pose.turn("Head", -15 - 6 * wave(phase, 0.5))
    pose.turn("Jaw", 5 + 4 * wave(phase, 0.45))
    pose.turn("Crest", 1.5 * wave(phase, 0.7))
    for index in range(4):
        pose.turn(f"Tail{index + 1}", 6 * wave(phase, 0.2 + 0.1 * index))
    fold = (1 + wave(phase, 0.74)) ** 2 / 4
    pose.turn_both("WingShoulder", roll=-2 - 7 * wave(phase))
    pose.turn_both("WingArm", 5 * wave(phase, 0.25), -7 - 28 * wave(phase), 7 * fold - 4 * wave(phase, 0.45))
    pose.turn_both("WingForearm", roll=3 - 10 * wave(phase, 0.12), yaw=-10 * fold)
    pose.turn_both("WingHand", 4 * wave(phase, 0.25), 5 - 12 * wave(phase, 0.2), 12 * fold)
    for index in (1, 2, 3):
        pose.turn_both(f"WingFinger{index}", roll=1 - 7 * wave(phase, 0.2 + 0.05 * index), yaw=5 * fold)
    pose.turn_both("Thigh", 72 + 5 * wave(phase, 0.25), yaw=-6)
    pose.turn_both("Shin", -18 + 6 * wave(phase, 0.35))
    pose.turn_both("Foot", 62 + 8 * wave(phase, 0.45))
    pose.turn_both("Toes", 35 + 8 * wave(phase, 0.55))


CYCLES = (Cycle("Flap", 121, 2, 6.0, _flap),)
