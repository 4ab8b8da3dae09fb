"""The chores of the temple and the court."""

from dataclasses import replace

from . import measures as m
from .acting import Act, Hand, eased, phases
from .stances import KNEELING, SEATED, feet_at, kneeling


def pray() -> Act:
    """Kneel with joined hands, lift them to the sky, and bow to the ground."""
    phase = phases(7)
    joined, ground = (0.002, 0.1, 0.68), (0.17, 0.62, 0.03)
    hand = Hand(
        {
            0: joined,
            0.14: joined,
            0.3: (0.3, 0.22, 1.2),
            0.38: (0.3, 0.25, 1.22),
            0.5: (0.22, 0.6, 0.62),
            0.62: ground,
            0.76: ground,
            0.88: (0.08, 0.3, 0.5),
        },
        {
            0: (55, 0, 0),
            0.14: (55, 0, 0),
            0.3: (70, -10, 0),
            0.4: (70, 0, -30),
            0.6: (0, 8, -88),
            0.76: (0, 8, -88),
            0.9: (25, 10, -10),
        },
        0,
        elbow=(0.8, 0, -0.7),
    )
    return Act(
        7,
        hand,
        hand,
        KNEELING,
        kneeling(eased({0: 54, 0.14: 54, 0.33: 24, 0.42: 22, 0.62: 40, 0.76: 42}, phase)),
        tilt={0: 4, 0.14: 4, 0.34: -2, 0.61: 78, 0.75: 80, 0.95: 8},
        bow={0: 10, 0.14: 10, 0.35: -10, 0.63: 102, 0.76: 104},
        nod={0.02: 28, 0.13: 28, 0.3: -28, 0.39: -24, 0.64: 112, 0.77: 114},
        shrug={0.14: 0, 0.34: 12, 0.7: 6, 0.95: 0},
    )


def preach() -> Act:
    """Raise both arms to heaven, then spread them over the people, to one side and the other."""
    heart, heaven, blessing = (0.12, 0.3, 1.15), (0.42, 0.2, 1.8), (0.42, 0.42, 1.36)
    hand = Hand(
        {
            0: heart,
            0.2: heaven,
            0.38: (0.46, 0.18, 1.78),
            0.54: blessing,
            0.68: (0.4, 0.42, 1.42),
            0.82: blessing,
        },
        {
            0: (15, 25, 40),
            0.2: (70, -40, 10),
            0.38: (70, -40, 10),
            0.54: (25, -25, -70),
            0.82: (22, -25, -70),
        },
        0.03,
        "Chest",
        elbow=(0.7, -0.1, -0.8),
    )
    return Act(
        6,
        hand,
        hand,
        feet_at(0.15, -0.02, 12),
        hips={0: (0, 0, 0.872), 0.28: (0, 0.03, 0.878), 0.56: (0.035, 0, 0.872), 0.8: (-0.035, 0, 0.872)},
        bow={0: 7, 0.24: -10, 0.38: -11, 0.56: 6},
        nod={0: 12, 0.2: -28, 0.36: -30, 0.52: 4},
        twist={0: 0, 0.4: 0, 0.58: 24, 0.82: -24},
        look={0: 0, 0.38: 0, 0.54: 34, 0.78: -34},
        shrug={0: 0, 0.22: 15, 0.38: 15, 0.56: 4},
    )


def rule() -> Act:
    """Upright with the arms on the throne's, surveying the square; then a hand rises and decrees."""
    behind = m.SEAT_BEHIND
    arm, flat = (0.33, 0.2 - behind, 0.605), (-5, -5, -85)
    resting = Hand(arm, flat, 0.3, elbow=(0.8, -0.5, -0.5))
    raised, decree = (0.3, 0.27 - behind, 1.12), (0.28, 0.48 - behind, 0.86)
    return Act(
        6,
        resting,
        replace(
            resting,
            at={
                0: arm,
                0.34: arm,
                0.48: raised,
                0.58: raised,
                0.65: decree,
                0.8: (0.46, 0.42 - behind, 0.86),
                0.94: arm,
            },
            aim={
                0: flat,
                0.34: flat,
                0.48: (70, 0, -20),
                0.58: (74, 0, -15),
                0.65: (5, -8, 55),
                0.8: (5, -30, 70),
                0.94: flat,
            },
            grip={0.34: 0.3, 0.46: 0, 0.82: 0, 0.95: 0.3},
        ),
        feet_at(0.09, 0.52 - behind, 6, 0.05),
        (0, -behind, SEATED),
        tilt=-2,
        bow={0: -3, 0.56: -5, 0.66: 6, 0.82: 4},
        nod={0: -7, 0.56: -11, 0.65: 5, 0.78: -5},
        look={0: 0, 0.12: 30, 0.24: 28, 0.42: 0, 0.64: 0, 0.8: -22},
        twist={0: 0, 0.2: 5, 0.5: 0, 0.66: 8, 0.82: -4},
    )


ACTS = {"Pray": pray, "Preach": preach, "Rule": rule}
