"""What the villagers hold. The origin is in the right fist, which hangs with its thumb towards -Y."""

import numpy as np

from samples.villagers.maths import X, Y, Z
from samples.villagers.mesh import Mesh, joined, tube

from .shapes import lathe, lump, pole, put

SPEAR_TIP = 1.2
OAR_TOP = 0.45


def jar(colour: str = "Terracotta", band: str = "Whitewash") -> Mesh:
    """Standing on the origin, 0.3 m tall."""
    outside = [(0.05, 0), (0.105, 0.08), (0.12, 0.15), (0.112, 0.185), (0.06, 0.25), (0.078, 0.3)]
    return lathe([*outside, (0.062, 0.3), (0.045, 0.25)], [colour, colour, band, *[colour] * 3, "Shadow"], 10)


def pot(colour: str = "Terracotta") -> Mesh:
    """Standing on the origin, 0.2 m tall."""
    outside = [(0.06, 0), (0.1, 0.06), (0.105, 0.11), (0.075, 0.17), (0.09, 0.2)]
    return lathe([*outside, (0.075, 0.2), (0.06, 0.15)], [*[colour] * 5, "Shadow"], 10)


def fish() -> Mesh:
    """With its tail at the origin and its head towards -Y."""
    path = np.outer([0.07, 0, -0.1, -0.2, -0.29, -0.35], Y)
    return tube(
        path, Z, [0.003, 0.01, 0.022, 0.028, 0.022, 0.005], [0.06, 0.014, 0.045, 0.06, 0.045, 0.01], "Scales"
    )


def spear() -> Mesh:
    blade = np.outer(np.array([0.22, 0.15, 0]) - SPEAR_TIP, Y)
    return joined(
        pole(0.45 * Y, blade[0], 0.014),
        pole(blade[0] + 0.07 * Y, blade[0] - 0.01 * Y, 0.02, "Madder"),
        tube(blade, X, [0.015, 0.042, 0.002], [0.01, 0.013, 0.002], "Flint", 4),
    )


def _oar() -> Mesh:
    blade = np.outer([0.45, 0.58, 0.8, 0.95, 1.0], Y)
    return joined(
        pole(-(OAR_TOP + 0.08) * Y, blade[1], 0.016),
        tube(blade, Z, [0.016, 0.07, 0.095, 0.06, 0.015], [0.016, 0.014, 0.011, 0.008, 0.005], "Plank"),
    )


def _slung_jar() -> Mesh:
    sling = np.array([(0, -0.07, -0.1), (0, -0.055, -0.01), (0, 0, 0), (0, 0.055, -0.01), (0, 0.07, -0.1)])
    return joined(put(jar(), -0.37 * Z), tube(sling, X, 0.008, 0.008, "Reed"))


def props() -> dict[str, Mesh]:
    cup = lathe([(0.026, -0.05), (0.034, 0.02), (0.046, 0.075), (0.039, 0.075), (0.032, 0.04)], "Teal", 10)
    return {
        "Jar": _slung_jar(),
        "Cup": put(cup, 0.01 * X, pitch=90),
        "Bread": put(lump((0, 0, 0), 0.06, 0.045, "Crust", 10), (-0.018, -0.045, 0), 90, 90, (1.7, 0.75, 1)),
        "Spear": spear(),
        "Oar": _oar(),
        "Pot": put(pot(), (0, 0.18, -0.085), pitch=90),
        "Fish": put(fish(), yaw=180),
    }
