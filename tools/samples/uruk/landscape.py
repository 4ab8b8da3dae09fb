"""Palms, reeds, the river and the country round the town."""

import numpy as np

from samples.villagers.maths import X, Y, Z, ramp
from samples.villagers.mesh import Mesh, joined, tube

from .furniture import Piece, ring
from .measures import RIVER
from .shapes import around, box, floor, lathe, lump, pole, put, ribbon, sheet

BANK = -24.0
"""Where the walkable ground ends, to the south."""
_FAR = 400.0


def _frond(rise: float, length: float, colour: str) -> Mesh:
    """An arching rib along +Y with a row of leaflets on each side."""
    t = np.linspace(0, 1, 9)
    angle = np.radians(rise - 75 * t**1.4)
    rib = np.cumsum(np.column_stack([0 * t, np.cos(angle), np.sin(angle)]), axis=0) * length / 9
    rib -= rib[0]
    spread = 0.42 * np.sin(np.pi * (0.12 + 0.8 * t[:-1]))
    leaflets = [
        sheet(
            [
                start,
                end,
                end + wide * (side * X - 0.35 * Z) + 0.3 * (end - start),
                start + 0.55 * wide * (side * X - 0.35 * Z),
            ][::side],
            colour,
        )
        for start, end, wide in zip(rib[:-1], rib[1:], spread, strict=True)
        for side in (-1, 1)
    ]
    return joined(*leaflets)


def palm(height: float, name: str = "Palm") -> Piece:
    t = np.linspace(0, 1, 19)
    path = np.column_stack([0.11 * height * t**2, 0 * t, height * t])
    radii = 0.13 + 0.1 * (1 - t) ** 4 + 0.018 * (-1) ** np.arange(19)
    tiers = ((68, 2.2, 5, "Frond_Light"), (38, 2.7, 7, "Frond"), (8, 2.4, 7, "Frond"))
    fronds = [around(_frond(rise, long, colour), count, 3 * rise) for rise, long, count, colour in tiers]
    dates = around(lump((0.25, 0, -0.55), 0.15, 0.45, "Crust", 5), 4)
    fallen = around(lump((0.42, 0.1, 0), 0.035, 0.035, "Madder", 4), 7)
    crown = Piece("Fronds", joined(put(joined(*fronds, dates), path[-1]), fallen), "none")
    return Piece(
        name,
        tube(path, Y, radii, radii, "Wood", 8),
        stands=ring(2, 1.0) if name == "DatePalm" else [],
        parts=[crown],
    )


def reeds() -> Piece:
    blades = []
    for n in range(16):
        tall, lean = 1 + 0.07 * (n * 7 % 11), 0.1 + 0.035 * n
        blade = ribbon(
            *(
                np.array(
                    [
                        (side * 0.04, lean * 0.5, 0),
                        (side * 0.035, lean * 0.75, 0.6 * tall),
                        (0, lean * 1.4, tall),
                    ]
                )
                for side in (-1, 1)
            ),
            ("Frond", "Frond_Light", "Grass")[n % 3],
        )
        blades.append(put(blade, yaw=137.5 * n))
    return Piece("Reeds", joined(*blades), "none")


def jetty() -> Piece:
    """From the bank towards -Y."""
    planks = [
        box((0, -0.2 - 0.4 * n, -0.07), (2.5, 0.37, 0.08), ("Plank", "Plank", "Reed_Dark")[n * n % 5 % 3])
        for n in range(16)
    ]
    piles = [pole((x, y, -0.6), (x, y, 0.45), 0.08) for x in (-1.28, 1.28) for y in (-1.2, -6.3)]
    return Piece(
        "Jetty",
        floor(-1.2, 1.2, -6.4, 0, "Wood"),
        "ground",
        parts=[Piece("Planks", joined(*planks, *piles), "none")],
    )


def river(half_width: float) -> Piece:
    """It runs straight along the town's bank, and wanders beyond."""
    x = np.concatenate([[-_FAR], np.linspace(-120, 120, 121), [_FAR]])
    wander = ramp(np.abs(x), half_width, half_width + 30) * (np.cos(x / 17) - 1) * 3

    def line(y: float, z: float, ripple: float = 0) -> np.ndarray:
        return np.column_stack(
            [x, BANK + y + wander + ripple * (np.sin(x * 0.55 + y) + np.sin(x * 0.23)), z + 0 * x]
        )

    lines = [
        np.outer(x, X) + BANK * Y,
        line(-0.5, -0.03, 0.15),
        line(-1.1, RIVER, 0.25),
        line(-2.1, RIVER, 0.4),
        line(-14, RIVER, 0.7),
    ]
    lines += [line(-15.5, RIVER, 0.6), line(-16.3, 0, 0.5), line(-21, 0, 1), line(-_FAR, 0)]
    colours = ("Grass", "Mud", "Shallows", "Water", "Shallows", "Mud", "Grass", "Sand")
    return Piece(
        "River",
        joined(
            *(
                ribbon(near, far, colour)
                for near, far, colour in zip(lines[:-1], lines[1:], colours, strict=True)
            )
        ),
        "none",
    )


def patch(radius: float, colour: str, z: float) -> Mesh:
    """An uneven blot on the ground."""
    turn = np.linspace(0, 2 * np.pi, 28, endpoint=False)
    far = radius * (1 + 0.13 * np.sin(3 * turn + radius) + 0.08 * np.sin(5 * turn))
    return sheet(np.column_stack([far * np.cos(turn), far * np.sin(turn), z + 0 * turn]), colour)


def country(half_width: float, north: float) -> Piece:
    """The plain outside the walkable ground, with fields near the river and dunes far off."""
    plain = [
        floor(-_FAR, -half_width, BANK, _FAR, "Sand"),
        floor(half_width, _FAR, BANK, _FAR, "Sand"),
        floor(-half_width, half_width, north, _FAR, "Sand"),
    ]
    fields = []
    for n, (side, column, row) in enumerate(
        (s, c, r) for s in (-1, 1) for c in range(2) for r in range(4 - c)
    ):
        at = np.array([side * (half_width + 8 + 13 * column), -15 + 13 * row, 0])
        rows = [
            box(at + y * Y, (11, 0.8, 0.3), ("Grass", "Barley", "Frond_Light")[n % 3], 0.2)
            for y in np.linspace(-5, 5, 9)
        ]
        fields += [box(at, (12, 12, 0.02), "Mud"), *rows]
    dune = lathe([(1, -0.01), (0.7, 0.35), (0.4, 0.8), (0.12, 1)], "Dune", 9)
    dunes = [
        put(
            dune,
            (170 + 35 * (n % 3)) * (np.cos(n * 0.22) * X + np.sin(n * 0.22) * Y) + 25 * Y,
            40 * n,
            size=(50, 32, 6 + n * 7 % 8),
        )
        for n in range(15)
    ]
    return Piece("Country", joined(*plain, *fields, *dunes), "none")
