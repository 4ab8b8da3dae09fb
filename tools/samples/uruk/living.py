"""The chores that meet the body's needs."""

from samples.villagers.maths import Z
from samples.villagers.posing import wave

from . import measures as m
from .acting import Act, Hand, eased, phases
from .stances import AKIMBO, KNEELING, SEATED, feet_at, kneeling


def drink() -> Act:
    held, lips, drained = (0.13, 0.29, 1.13), (0.01, 0.16, 1.445), (0.01, 0.175, 1.51)
    return Act(
        4,
        AKIMBO,
        Hand(
            {
                0: held,
                0.1: held,
                0.3: lips,
                0.55: drained,
                0.62: drained,
                0.72: (0.06, 0.24, 1.36),
                0.86: held,
            },
            {
                0: (5, 35, 0),
                0.1: (5, 35, 0),
                0.3: (15, 70, -22),
                0.55: (25, 75, -68),
                0.62: (25, 75, -68),
                0.76: (8, 45, -4),
            },
            0.55,
            "Chest",
            elbow={0: (0.5, -0.3, -1), 0.55: (1, 0.4, -0.6)},
        ),
        hips={0: (0.02, 0, 0.878), 0.55: (0.01, 0.025, 0.878)},
        bow={0.08: 3, 0.58: -9, 0.84: 5},
        nod={0.08: 14, 0.28: 2, 0.54: -28, 0.61: -28, 0.8: 8},
        shrug={0: 0, 0.66: 4, 0.85: -2},
    )


def eat() -> Act:
    """Bite, tug the loaf away, and chew while looking about."""
    phase = phases(4)
    held, mouth = (0.11, 0.28, 1.17), (0.02, 0.19, 1.4)
    chewing = eased({0: 0, 0.38: 0, 0.48: 1, 0.9: 1}, phase) * wave(phase, 0, 9)
    return Act(
        4,
        Hand(
            {0: (0.1, 0.25, 1.04), 0.24: (0.04, 0.2, 1.22), 0.42: (0.04, 0.21, 1.2), 0.62: (0.1, 0.25, 1.04)},
            (0, 45, 70),
            0.25,
            "Chest",
        ),
        Hand(
            {0: held, 0.2: mouth, 0.32: (0.02, 0.18, 1.4), 0.38: (0.06, 0.28, 1.34), 0.58: held},
            {0: (15, 40, -5), 0.2: (30, 70, -42), 0.33: (30, 70, -42), 0.42: (18, 50, -8)},
            0.55,
            "Chest",
        ),
        KNEELING,
        kneeling(eased({0: 56, 0.26: 53, 0.55: 56}, phase)),
        tilt=6,
        bow={0: 9, 0.24: 17, 0.33: 17, 0.45: 6},
        nod=eased({0: 22, 0.22: 20, 0.32: 22, 0.39: 2, 0.8: 4}, phase) + 1.8 * chewing,
        look={0: 0, 0.33: 0, 0.39: 10, 0.6: 24, 0.78: 20},
    )


def cook() -> Act:
    """Pat a loaf from palm to palm, press it on the hot stone, and shake the scorched fingers."""
    phase = phases(5)
    patting = eased({0: 0, 0.05: 1, 0.33: 1, 0.4: 0}, phase) * (1 + wave(phase, 0, 10))
    shaking = eased({0: 0, 0.72: 0, 0.78: 1, 0.88: 1, 0.95: 0}, phase) * wave(phase, 0, 20)
    palms, stone, thigh = (0, 0.24, 0.58), (0.02, m.GRIDDLE_AHEAD - 0.02, m.GRIDDLE), (0.12, 0.1, 0.24)
    right = {
        0: palms,
        0.38: palms,
        0.52: stone,
        0.57: stone + 0.06 * Z,
        0.62: stone,
        0.67: stone,
        0.75: (0.27, 0.28, 0.66),
        0.9: (0.25, 0.25, 0.63),
    }
    flat = (0, 40, -80)
    aim = eased(
        {
            0: flat,
            0.38: flat,
            0.52: (-10, 10, -88),
            0.67: (-10, 10, -88),
            0.76: (15, 10, -60),
            0.9: (10, 10, -60),
        },
        phase,
    )
    return Act(
        5,
        Hand(
            {0: palms, 0.38: palms, 0.52: thigh, 0.72: thigh},
            {0: (0, 40, 70), 0.38: (0, 40, 70), 0.52: (-40, 25, -75), 0.74: (-40, 25, -75)},
            0.05,
        ),
        Hand(
            eased(right, phase) + (0.06 * patting + 0.02 * shaking)[:, None] * Z,
            aim + (10 * patting + 28 * shaking)[:, None] * (1, 0, 0),
            0.05,
        ),
        KNEELING,
        kneeling(eased({0: 50, 0.38: 50, 0.53: 30, 0.67: 30, 0.78: 54}, phase)),
        tilt={0: 12, 0.37: 12, 0.52: 46, 0.67: 46, 0.78: 8},
        bow=eased({0: 22, 0.38: 22, 0.53: 66, 0.67: 66, 0.78: 12}, phase) + patting,
        nod={0: 38, 0.36: 38, 0.52: 56, 0.66: 56, 0.77: 14},
        twist={0: 0, 0.38: 0, 0.55: 12, 0.67: 12, 0.78: -8},
        look={0: 0, 0.68: 0, 0.78: -22, 0.88: -20},
    )


def sit() -> Act:
    """Hands on the thighs, watching the square."""
    behind = m.SEAT_BEHIND
    return Act(
        6,
        Hand((0.105, 0.26 - behind, SEATED + 0.075), (-8, 10, -82), 0.18),
        Hand((0.105, 0.23 - behind, SEATED + 0.08), (-8, 18, -82), 0.22),
        feet_at(0.075, 0.55 - behind, 3, 0.06),
        (0, -behind, SEATED),
        tilt=-6,
        bow={0: 12, 0.4: 8, 0.55: 2, 0.7: 14},
        nod={0: 4, 0.42: 0, 0.55: -8, 0.7: 8},
        look={0: 0, 0.14: 32, 0.32: 28, 0.5: 0, 0.72: -26, 0.88: -22},
        twist={0: 0, 0.25: 7, 0.8: -5},
        shrug={0.4: 0, 0.55: 4, 0.7: -2},
    )


def sleep() -> Act:
    """On the back, with the knees up, one hand on the belly and the other thrown up by the head."""
    return Act(
        4,
        Hand((0.29, -0.01, 1.63), (85, 0, -70), 0.3, "Chest", elbow=(1, 0.05, -0.2)),
        Hand((0.01, 0.115, 1.08), (-8, 88, 0), 0.12, "Chest", elbow=(1, -0.35, -0.3)),
        feet_at(0.09, 0.62, 6, 0.04),
        (0, 0, 0.125),
        tilt=2,
        bow=0,
        nod=8,
        look={0: 32, 0.5: 35},
        cock=4,
        breath=1.8,
        lying=True,
    )


ACTS = {"Drink": drink, "Eat": eat, "Cook": cook, "Sit": sit, "Sleep": sleep}
