"""A bottlenose dolphin, 2.7 m long, and its swimming."""

from mathutils import Vector

from samples.villagers.maths import Y, Z
from samples.villagers.mesh import bead, joined

from .bones import ROOT, chain, midline, paired
from .cage import Cage, Ring, blade, side_view
from .posing import Cycle, Pose, wave
from .skin import Skin

_SPINE = (0.15, 0.7), (-0.1, 0.7), (-0.35, 0.7), (-0.68, 0.7), (-0.84, 0.69), (-1.3, 0.6)
_TAIL = (0.2, 0.7), (0.42, 0.69), (0.64, 0.68), (0.84, 0.67), (1.02, 0.66), (1.25, 0.66)
_FLIPPER = (0.2, -0.56, 0.56), (0.37, -0.48, 0.46), (0.58, -0.28, 0.36)
BONES = [
    ROOT,
    *midline("Root", "Hips Spine Chest Neck Head", *_SPINE),
    *midline("Hips", "Tail1 Tail2 Tail3 Tail4 Tail5", *_TAIL),
    *midline("Spine", "DorsalFin", (-0.1, 0.97), (0.2, 1.28)),
    *paired(
        chain("Chest", "Flipper1.L Flipper2.L", *_FLIPPER, hinge=Y)
        + chain("Tail5", "Fluke.L", (0.06, 1.13, 0.66), (0.42, 1.38, 0.66), hinge=Y)
    ),
]


def _girth(y: float, top: float, bottom: float, half_width: float, bones: str, material: str = "") -> Ring:
    return side_view((y, top), (y, bottom), half_width, bones, material)


_TRUNK = (
    _girth(-1.37, 0.615, 0.565, 0.028, "Head", "Dolphin_Back"),
    _girth(-1.33, 0.635, 0.545, 0.05, "Head"),
    _girth(-1.2, 0.655, 0.535, 0.068, "Head"),
    _girth(-1.165, 0.69, 0.528, 0.088, "Head"),
    _girth(-1.14, 0.8, 0.52, 0.125, "Head"),
    _girth(-1.02, 0.89, 0.495, 0.18, "Head"),
    _girth(-0.84, 0.935, 0.465, 0.222, "Head Neck"),
    _girth(-0.66, 0.97, 0.44, 0.25, "Neck Chest"),
    _girth(-0.54, 0.985, 0.425, 0.262, "Chest"),
    _girth(-0.42, 0.995, 0.42, 0.268, "Chest"),
    _girth(-0.27, 1.0, 0.42, 0.268, "Chest Spine"),
    _girth(-0.06, 0.99, 0.43, 0.252, "Spine Hips"),
    _girth(0.17, 0.95, 0.46, 0.215, "Hips Tail1"),
    _girth(0.42, 0.89, 0.505, 0.158, "Tail1 Tail2"),
    _girth(0.64, 0.825, 0.545, 0.104, "Tail2 Tail3"),
    _girth(0.84, 0.765, 0.585, 0.062, "Tail3 Tail4"),
    _girth(1.01, 0.715, 0.612, 0.044, "Tail4 Tail5"),
    _girth(1.13, 0.692, 0.63, 0.042, "Tail5"),
    _girth(1.24, 0.672, 0.648, 0.022, "Tail5"),
    _girth(1.255, 0.665, 0.655, 0.006, "Tail5"),
)


def model() -> Skin:
    cage = Cage(BONES)
    trunk = cage.trunk(_TRUNK, around=16)
    cage.paint(trunk, (0, 16), (4, 5), "Dolphin_Flank")
    cage.paint(trunk, (0, 16), (5, 8), "Dolphin_Belly")
    flipper = [
        Ring((0.28, -0.63, 0.53), (0.28, -0.43, 0.53), (0.02, 0, 0.034), "Flipper1.L", "Dolphin_Back"),
        blade(0.38, 0.46, -0.6, -0.35, 0.028, "Flipper1.L Flipper2.L"),
        blade(0.5, 0.395, -0.48, -0.3, 0.018, "Flipper2.L"),
        blade(0.61, 0.345, -0.28, -0.24, 0.006, "Flipper2.L"),
    ]
    cage.limb(trunk, (7, 9), (5, 6), flipper, pull=0.1)
    dorsal = [
        side_view((-0.2, 1.03), (0.14, 1.0), 0.042, "Spine DorsalFin"),
        side_view((-0.1, 1.15), (0.11, 1.12), 0.028, "DorsalFin"),
        side_view((0.04, 1.27), (0.16, 1.23), 0.017, "DorsalFin"),
        side_view((0.24, 1.32), (0.25, 1.3), 0.005, "DorsalFin"),
    ]
    cage.limb(trunk, (10, 12), (-1, 1), dorsal, pull=0)
    fluke = [
        blade(0.08, 0.66, 1.03, 1.31, 0.027, "Tail5 Fluke.L"),
        blade(0.2, 0.66, 1.09, 1.34, 0.022, "Fluke.L"),
        blade(0.33, 0.66, 1.2, 1.35, 0.014, "Fluke.L"),
        blade(0.44, 0.66, 1.39, 1.42, 0.005, "Fluke.L"),
    ]
    cage.limb(trunk, (16, 18), (3, 5), fluke, pull=0)
    body = cage.skin()
    smile = [(0, -1.38, 0.588), (0.055, -1.29, 0.585), (0.1, -1.15, 0.595), (0.16, -1.04, 0.635)]
    blowhole = bead(body.nearest((0, -0.86, 0.95))[0], Z - 0.2 * Y, 0.022, 0.005, "Lashes")
    eyes = body.eyes((0.19, -0.98, 0.7), (1, -0.32, 0.03), 0.03, "Dolphin_Iris", white="Dolphin_Iris")
    return body.wearing(joined(eyes, body.line(smile, 0.0055, "Lashes"), blowhole))


def _swim(pose: Pose, phase: float) -> None:
    """A wave that grows as it runs down the body, while the head stays nearly level."""
    pose.shift = Vector((0, 0, 0.045 * wave(phase, 0.05)))
    pose.turn("Hips", 5 * wave(phase))
    pose.turn("Spine Chest", -3 * wave(phase, 0.92))
    pose.turn("Neck Head", -1.5 * wave(phase, 0.75))
    for index, swing in enumerate((5, 7, 8, 11, 18)):
        pose.turn(f"Tail{index + 1}", swing * wave(phase, 0.08 + 0.08 * index))
    pose.turn("DorsalFin", roll=2 * wave(phase, 0.3))
    pose.turn_both("Fluke", roll=10 * wave(phase, 0.95))
    pose.turn_both("Flipper1", 6 * wave(phase, 0.3), 9 * wave(phase, 0.1))
    pose.turn_both("Flipper2", roll=7 * wave(phase, 0.22))


CYCLES = (Cycle("Swim", 121, 2, 2.2, _swim),)
