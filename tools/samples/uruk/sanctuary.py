"""The temple and its terrace, facing -Y."""

import numpy as np

from samples.villagers.maths import X, Y, Z
from samples.villagers.mesh import Mesh, joined

from .buildings import crown, door
from .furniture import Piece, flames
from .shapes import around, block, box, floor, lathe, oblong, put, ribbon, stacked

TERRACE = 1.6
RAMP = (4.0, 8.0)
"""Its width and its length."""


def _tier(width: float, depth: float, height: float, colour: str, band: str) -> Mesh:
    """A battered stage of the temple, with the buttresses that stripe it with shadow."""
    steps = (
        (0, 0),
        (0.3, height - 0.5),
        (0.18, height - 0.48),
        (0.18, height - 0.18),
        (0.12, height - 0.16),
        (0.12, height),
    )
    body = stacked(
        [oblong(width - 2 * inset, depth - 2 * inset, z) for inset, z in steps],
        [colour, colour, band, "Whitewash", "Plaster"],
    )
    ribs = []
    for long, short, yaw in ((width, depth, 0), (depth, width, 90)):
        rib = stacked([oblong(0.5, 0.5, 0) - 0.12 * Y, oblong(0.45, 0.5, height - 0.5) + 0.2 * Y], colour)
        row = [
            put(rib, (x, 0.2 - short / 2, 0))
            for x in np.linspace(0.7 - long / 2, long / 2 - 0.7, round(long / 1.3))
        ]
        ribs.append(around(joined(*row), 2, yaw))
    return joined(body, *ribs)


def _slope(width: float, length: float, low: float, high: float, colour: str) -> Mesh:
    """A wall from the origin towards +Y whose top rises."""
    base = oblong(width, length, 0) + length / 2 * Y
    return stacked([base, base + np.outer([low, high, high, low], Z)], colour)


def temple() -> Piece:
    """The origin is at the foot of its stair, and the worshippers kneel well before it."""
    tiers = [
        put(_tier(17, 11, 2.6, "Brick", "Madder"), 8 * Y),
        put(_tier(12.4, 7.6, 2.3, "Plaster_Rose", "Teal"), (0, 8.4, 2.6)),
        put(_tier(8.4, 5, 1.7, "Plaster", "Madder"), (0, 8.7, 4.9)),
        put(
            joined(
                _tier(5, 3.4, 3, "Whitewash", "Lapis"),
                crown(4.7, 3.1, 3, "Gold"),
                put(door("Gold", 1.1), -1.85 * Y),
            ),
            (0, 9, 6.6),
        ),
    ]
    stair = [
        box((0, 0.1 * n + 3.2, 0.22 * n), (2, 6.4 - 0.2 * n, 0.22), ("Whitewash", "Paving_Dark")[n % 2])
        for n in range(30)
    ]
    cheeks = [put(_slope(0.45, 6.1, 0.5, 7.0, "Brick_Dark"), (x, -0.05, 0)) for x in (-1.2, 1.2)]
    cheeks += [box((x, 6.3, 6), (0.5, 0.5, 1.2), "Lapis") for x in (-1.2, 1.2)]
    stands = [(side * x, y, 180) for y in (-4.6, -6.6) for x in (1.2, 2.4, 3.6, 4.8, 6) for side in (-1, 1)]
    mats = [
        floor(x - 0.35, x + 0.35, y - 0.55, y + 0.75, ("Madder", "Teal")[n // 2 % 2], 0.012)
        for n, (x, y, _) in enumerate(stands)
    ]
    return Piece(
        "Temple", joined(*tiers, *stair, *cheeks), "obstacle", stands, [Piece("Rugs", joined(*mats), "none")]
    )


def brazier() -> Mesh:
    bowl = lathe([(0.1, 0), (0.08, 0.12), (0.3, 0.3), (0.25, 0.27)], "Gold", 10)
    return joined(bowl, put(flames(0.8), 0.25 * Z))


def terrace(width: float, depth: float) -> Piece:
    """The origin is on the town's level, under the head of the ramp. Parapets close every other side."""
    wide, long = RAMP
    top, half, wing = TERRACE + 0.4, width / 2, (width - wide) / 2
    walls = [block((0, depth, 0), (width, 0.5, top), "Brick")]
    for side in (-1, 1):
        middle, edge = side * (wide + wing) / 2, side * (wide / 2 + 0.2)
        walls += [
            block((side * half, depth / 2, 0), (0.5, depth + 0.5, top), "Brick"),
            block((middle, 0, 0), (wing, 0.5, top), "Brick"),
        ]
        walls += [
            box((middle, 0, TERRACE - 0.2), (wing, 0.54, 0.28), "Lapis"),
            put(_slope(0.4, long, 0.35, top, "Plaster"), (edge, -long, 0)),
        ]
        walls += [
            block((side * x, -0.1, 0), (0.55, 0.7, top + 0.15), "Plaster", 0.04)
            for x in np.linspace(half, wide / 2 + 2, 5)
        ]
        for y, height in ((-long, 0.9), (0, top + 0.4)):
            at = np.array([edge + side * 0.08, y, 0])
            walls += [block(at, (0.6, 0.6, height), "Whitewash"), put(brazier(), at + height * Z)]
    courses = np.linspace((0, -long, 0), (0, 0, TERRACE), 17)
    ramp = ribbon(courses + wide / 2 * X, courses - wide / 2 * X, "Paving")
    ramp.materials[::2] = ["Paving_Dark"] * 8
    return Piece(
        "Parapet",
        joined(*walls),
        parts=[Piece("Terrace", joined(ramp, floor(-half, half, 0, depth, "Paving", TERRACE)), "ground")],
    )
