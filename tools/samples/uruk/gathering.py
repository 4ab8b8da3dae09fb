"""The chores that win food from the river and the palms."""

from samples.villagers.maths import MIRROR, unit

from .acting import Act, Hand, eased, phases
from .props import OAR_TOP
from .stances import KNEELING, STRIDING, kneeling


def row() -> Act:
    """A paddle stroke on the right: reach, catch, pull with the back, and lift clear."""
    phase = phases(2)
    fist = eased(
        {
            0: (0.37, 0.47, 0.66),
            0.14: (0.39, 0.45, 0.48),
            0.48: (0.42, 0.02, 0.44),
            0.64: (0.42, -0.02, 0.6),
            0.82: (0.4, 0.25, 0.7),
        },
        phase,
    )
    shaft = unit(
        eased(
            {
                0: (-0.66, -0.4, 0.7),
                0.14: (-0.45, -0.22, 0.85),
                0.48: (-0.45, 0.45, 0.8),
                0.64: (-0.68, 0.55, 0.5),
                0.82: (-0.85, 0.1, 0.5),
            },
            phase,
        )
    )
    return Act(
        2,
        Hand((fist + OAR_TOP * shaft) * MIRROR, grip=0.95, shaft=shaft * MIRROR, elbow=(0.7, 0.2, -0.7)),
        Hand(fist, grip=0.95, shaft=shaft, elbow=(0.7, -0.7, -0.3)),
        KNEELING,
        kneeling(eased({0.05: 24, 0.58: 38}, phase)),
        tilt={0.06: 16, 0.58: -2},
        bow={0.08: 34, 0.6: 6},
        nod={0.1: 14, 0.6: 2},
        twist={0.02: 2, 0.55: -40},
        look={0.05: -4, 0.55: -14},
        lean={0.3: -14, 0.8: -3},
    )


def fish() -> Act:
    """Follow a fish with the point, draw back, strike, and lift the spear out."""
    phase = phases(4.5)
    ready, drawn, struck = (0.28, -0.1, 0.96), (0.32, -0.27, 1.06), (0.27, 0.13, 0.66)
    fist = eased(
        {
            0: ready,
            0.4: (0.28, -0.06, 0.92),
            0.52: drawn,
            0.55: drawn,
            0.61: struck,
            0.7: (0.27, 0.1, 0.69),
            0.86: (0.26, -0.02, 0.9),
        },
        phase,
    )
    shaft = unit(
        eased(
            {
                0: (-0.45, 1, -0.35),
                0.2: (-0.58, 1, -0.38),
                0.4: (-0.38, 1, -0.45),
                0.54: (-0.4, 1, -0.45),
                0.61: (-0.52, 1, -1.2),
                0.7: (-0.52, 1, -1.15),
                0.86: (-0.45, 1, 0.1),
            },
            phase,
        )
    )
    slide = eased({0: 0.34, 0.54: 0.46, 0.61: 0.22, 0.72: 0.22, 0.86: 0.34}, phase)
    return Act(
        4.5,
        Hand((fist + slide[:, None] * shaft) * MIRROR, grip=0.85, shaft=shaft * MIRROR),
        Hand(fist, grip=0.95, shaft=shaft, elbow=(1, -0.1, 0)),
        STRIDING,
        hips={
            0: (0, -0.03, 0.83),
            0.4: (0, -0.01, 0.81),
            0.53: (-0.02, -0.08, 0.83),
            0.61: (0.02, 0.04, 0.75),
            0.7: (0.02, 0.03, 0.76),
            0.88: (0, -0.04, 0.85),
        },
        tilt={0: 12, 0.4: 16, 0.53: 8, 0.61: 36, 0.7: 34, 0.88: 4},
        bow={0: 20, 0.4: 27, 0.54: 15, 0.62: 56, 0.71: 50, 0.88: 6},
        nod={0: 36, 0.5: 42, 0.62: 52, 0.72: 46, 0.87: 10},
        twist={0: -28, 0.2: -20, 0.42: -32, 0.54: -42, 0.62: -8, 0.72: -10},
        look={0: 8, 0.18: 22, 0.38: -2, 0.6: 4},
    )


def search() -> Act:
    """Scan from under a shading hand, stoop for a fallen date, and pocket it."""
    brow, knee = (0.02, 0.15, 1.645), (0.17, 0.2, 1.2)
    pocket, ground = (0.19, 0.1, 0.93), (0.1, 0.52, 0.1)
    return Act(
        6,
        Hand(
            {0: brow, 0.34: brow, 0.45: (0.2, 0.26, 1.2), 0.54: knee, 0.72: knee, 0.88: (0.2, 0.26, 1.18)},
            {
                0: (15, 80, -80),
                0.34: (15, 80, -80),
                0.5: (20, 50, -70),
                0.74: (20, 50, -70),
                0.87: (-5, 45, -50),
            },
            0.05,
            "Chest",
            elbow={0: (1, 0.1, -0.5), 0.34: (1, 0.1, -0.5), 0.47: (0.5, -0.2, -1), 0.87: (0.5, -0.2, -1)},
        ),
        Hand(
            {
                0: (0.25, 0.03, 0.8),
                0.4: (0.25, 0.1, 0.8),
                0.58: ground,
                0.65: ground,
                0.82: (0.17, 0.3, 0.92),
                0.9: pocket,
            },
            {
                0: (-76, 0, -12),
                0.4: (-76, 0, -12),
                0.58: (-60, 10, -80),
                0.66: (-60, 10, -80),
                0.82: (-15, 25, 30),
            },
            {0.4: 0.15, 0.58: 0, 0.65: 0.75, 0.88: 0.75, 0.96: 0.15},
        ),
        STRIDING,
        hips={
            0: (0, 0, 0.86),
            0.38: (0, 0, 0.86),
            0.57: (0, -0.08, 0.52),
            0.66: (0, -0.08, 0.52),
            0.86: (0, 0, 0.855),
        },
        tilt={0: 4, 0.36: 6, 0.57: 62, 0.66: 62, 0.86: 3},
        bow={0: 8, 0.37: 12, 0.58: 90, 0.67: 88, 0.88: 5},
        nod={0: 2, 0.3: 4, 0.4: 32, 0.58: 80, 0.68: 70, 0.84: 25},
        twist={0: 26, 0.08: 30, 0.26: -28, 0.33: -26, 0.58: 10, 0.85: 0},
        look={0: 32, 0.07: 34, 0.25: -34, 0.32: -30, 0.45: -5, 0.85: -8},
    )


ACTS = {"Row": row, "Fish": fish, "Search": search}
