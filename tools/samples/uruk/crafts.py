"""The chores of the potter and the spear-maker."""

import numpy as np

from samples.villagers.maths import MIRROR, Z, unit
from samples.villagers.posing import wave

from . import measures as m
from .acting import Act, Hand, eased, phases
from .stances import KNEELING, STRIDING, kneeling


def draw_water() -> Act:
    """The jar stands on the rim, swings out, fills, and comes up heavy."""
    rim = (0.14, m.REACH + 0.05, m.KERB + 0.37)
    jar = {0: rim, 0.08: rim, 0.2: (0.14, 0.65, 0.96), 0.36: (0.12, 0.68, 0.55), 0.46: (0.05, 0.69, 0.51)}
    jar |= {0.56: (0.14, 0.67, 0.54), 0.8: (0.14, 0.64, 0.95), 0.88: (0.14, 0.52, 0.98), 0.96: rim}
    swinging = {
        0: (-88, 0, 0),
        0.1: (-88, 0, 0),
        0.22: (-68, 0, 0),
        0.36: (-80, 0, 0),
        0.46: (-62, 10, 0),
        0.58: (-82, 0, 0),
        0.8: (-74, 0, 0),
    }
    brace = {
        0: (0.15, 0.17, 0.72),
        0.14: (0.16, 0.2, 0.72),
        0.32: (0.22, 0.47, m.KERB),
        0.6: (0.22, 0.47, m.KERB),
        0.82: (0.16, 0.22, 0.72),
    }
    return Act(
        4.5,
        Hand(
            brace,
            {
                0: (-55, 30, -80),
                0.14: (-55, 30, -80),
                0.3: (-12, 10, -88),
                0.62: (-12, 10, -88),
                0.82: (-55, 30, -80),
            },
        ),
        Hand(jar, swinging, 0.9, elbow=(1, -0.5, 0.3)),
        STRIDING,
        hips={
            0: (0, 0.02, 0.845),
            0.18: (0, 0.06, 0.84),
            0.38: (0, -0.02, 0.77),
            0.58: (0, -0.04, 0.75),
            0.82: (0.02, 0.05, 0.835),
        },
        tilt={0: 18, 0.18: 28, 0.38: 58, 0.56: 58, 0.82: 26},
        bow={0.02: 30, 0.2: 42, 0.4: 80, 0.58: 78, 0.84: 40},
        nod={0: 30, 0.2: 45, 0.4: 65, 0.56: 62, 0.8: 30},
        twist={0: 4, 0.2: 10, 0.45: 8, 0.8: 0},
    )


def knead_clay() -> Act:
    """Rock up off the heels, drive both palms through the clay, and fold it back."""
    phase, ahead, top = phases(1.5), m.CLAY_AHEAD, m.CLAY
    push = {
        0: (0.07, ahead - 0.07, top + 0.1),
        0.18: (0.06, ahead - 0.05, top),
        0.45: (0.06, ahead + 0.06, top - 0.04),
    }
    push |= {0.6: (0.09, ahead + 0.09, top), 0.8: (0.09, ahead, top + 0.1)}
    aim = {0: (-15, 20, -75), 0.2: (-5, 15, -85), 0.45: (0, 15, -85), 0.65: (-45, 20, -60)}
    hand = Hand(push, aim, {0.1: 0.3, 0.4: 0.05, 0.75: 0.55}, elbow=(0.8, -0.3, -0.6))
    return Act(
        1.5,
        hand,
        hand,
        KNEELING,
        kneeling(eased({0: 44, 0.42: 12, 0.55: 14}, phase)),
        tilt={0: 40, 0.45: 56},
        bow={0.95: 58, 1.45: 76},
        nod={0: 48, 0.47: 62},
        shrug={0.1: 0, 0.4: 7, 0.7: 1},
    )


def make_pot() -> Act:
    """Both hands draw the wall up, then the right swipes the wheel round."""
    phase, ahead, base = phases(4), m.WHEEL_AHEAD - 0.03, m.WHEEL
    wobble = 0.006 * np.column_stack([wave(phase, 0, 8), wave(phase, 0.03, 8), 0 * phase])
    drawn = {0: (0.085, ahead, base + 0.06), 0.25: (0.09, ahead, base + 0.12), 0.5: (0.07, ahead, base + 0.2)}
    left = eased(drawn | {0.7: (0.08, ahead, base + 0.2)}, phase)
    swipe = {0.64: (0.16, ahead + 0.05, base + 0.02), 0.72: (0.2, ahead - 0.12, base + 0.04)}
    swipe |= {0.8: (0.16, ahead + 0.05, base + 0.03), 0.88: (0.2, ahead - 0.12, base + 0.05)}
    return Act(
        4,
        Hand(left + wobble, (-8, 5, 0), 0.22, elbow=(1, -0.2, -0.6)),
        Hand(
            eased(drawn | swipe, phase) + wobble * MIRROR,
            {0: (-8, 5, 0), 0.5: (0, 5, 0), 0.68: (-25, 5, -30), 0.88: (-25, 5, -30)},
            0.22,
            elbow=(1, -0.2, -0.6),
        ),
        KNEELING,
        kneeling(eased({0: 42, 0.5: 38}, phase)),
        tilt={0: 28, 0.5: 22},
        bow={0: 47, 0.5: 36, 0.66: 47, 0.73: 41, 0.81: 48, 0.89: 43},
        nod={0: 48, 0.5: 36},
        twist={0: 0, 0.52: 0, 0.64: 5, 0.73: -6, 0.81: 4, 0.89: -6},
        cock={0: 0, 0.3: 14, 0.5: 8},
        lean={0: 0, 0.3: 4, 0.6: 0},
    )


def make_spear() -> Act:
    """Three strokes of a flint down the shaft as it lies on the bench, then a look along it."""
    phase = phases(4)
    fist = eased(
        {0: (0.22, 0.06, 0.89), 0.6: (0.22, 0.06, 0.89), 0.74: (0.22, 0.14, 0.98), 0.86: (0.22, 0.14, 0.99)},
        phase,
    )
    shaft = unit(
        eased(
            {0: (-0.4, 1, -0.07), 0.6: (-0.4, 1, -0.07), 0.75: (-0.4, 1, 0.55), 0.86: (-0.34, 1, 0.6)}, phase
        )
    )

    def strokes(back: float, through: float, rest: float) -> np.ndarray:
        keys = {0.2 * n + at: value for n in range(3) for at, value in ((0.02, back), (0.1, through))}
        return eased(keys | {0.7: rest, 0.9: rest}, phase)

    work = strokes(0, 1, 0)
    flint = (fist + shaft * (0.3 + 0.22 * work)[:, None]) * MIRROR + (0, 0, 0.015)
    return Act(
        4,
        Hand(flint, {0: (-20, 45, -75), 0.6: (-20, 45, -75), 0.75: (15, 55, -55), 0.86: (15, 55, -55)}, 0.6),
        Hand(fist, grip=0.95, shaft=shaft, elbow=(0.8, -0.6, -0.3)),
        STRIDING,
        0.862 * Z + np.outer(work, (0.008, 0.03, -0.008)),
        tilt={0: 10, 0.58: 10, 0.74: 0, 0.88: 0},
        bow=eased({0: 20, 0.58: 20, 0.74: 0, 0.88: 0}, phase) + 6 * work,
        nod={0: 36, 0.56: 36, 0.72: -10, 0.88: -12},
        twist=-12 - 8 * work,
        look={0: 6, 0.56: 6, 0.75: 14},
        cock={0: 0, 0.62: 0, 0.8: -14},
    )


ACTS = {"DrawWater": draw_water, "KneadClay": knead_clay, "MakePot": make_pot, "MakeSpear": make_spear}
