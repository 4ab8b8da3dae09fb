"""Mud-brick houses and walls. Every front faces -Y."""

import numpy as np

from samples.villagers.maths import X, Y, Z
from samples.villagers.mesh import Mesh, joined

from .furniture import Piece, awning, flames
from .props import jar, pot
from .shapes import around, box, lathe, lump, oblong, pole, put, stacked

_BATTER = 0.035
"""How far a wall leans in for each metre of height."""
GATE = 3.2


def _storey(width: float, depth: float, height: float, colour: str, band: str) -> Mesh:
    """Walls on a darker footing, with a painted band, and a flat roof behind a parapet."""
    steps = [(0, 0), (0, 0.45), (0, height - 0.3), (0, height - 0.16), (0, height - 0.05), (0.05, height)]
    steps += [(0.22, height), (0.25, height - 0.28), (0.3, height - 0.28)]
    rings = [
        oblong(*(side - 2 * (inset + _BATTER * z) for side in (width, depth)), z, 0.08) for inset, z in steps
    ]
    return stacked(rings, ["Brick_Dark", colour, band, *[colour] * 4, "Earth"])


def door(trim: str, width: float = 0.9, height: float = 1.95) -> Mesh:
    frame = box((0, 0.06, 0), (width + 0.3, 0.2, height + 0.1), trim)
    return joined(
        frame,
        box((0, 0.05, 0), (width, 0.2, height), "Shadow"),
        box((0, 0.04, height), (width + 0.55, 0.26, 0.13), "Wood"),
    )


def _windows(width: float, z: float) -> Mesh:
    slits = [
        box((x + side, 0.12, z), (0.15, 0.16, 0.42), "Shadow")
        for x in (-0.3 * width, 0.3 * width)
        for side in (-0.13, 0.13)
    ]
    return joined(
        *slits, *(box((x, 0.1, z - 0.07), (0.6, 0.2, 0.07), "Whitewash") for x in (-0.3 * width, 0.3 * width))
    )


def _room(width: float, depth: float, height: float, colour: str, trim: str) -> Mesh:
    beams = [
        pole((x, -depth / 2 - 0.2, height - 0.5), (x, depth / 2 + 0.2, height - 0.5), 0.055)
        for x in np.linspace(0.5 - width / 2, width / 2 - 0.5, round(width / 0.8))
    ]
    fronts = around(put(_windows(width, 1.45), -depth / 2 * Y), 2)
    sides = around(put(_windows(depth * 0.7, 1.45), -width / 2 * Y), 2, 90)
    return joined(
        _storey(width, depth, height, colour, trim), *beams, fronts, sides, put(door(trim), -depth / 2 * Y)
    )


def house(width: float, depth: float, number: int) -> Piece:
    """The number chooses its colours, its height and what is on its roof."""
    colour = ("Plaster", "Whitewash", "Brick", "Plaster_Rose", "Plaster")[number % 5]
    trim = ("Teal", "Madder", "Whitewash", "Lapis")[number % 4]
    height, side = 2.9 + 0.2 * (number * 2 % 3), (-1) ** number
    roof = (height - 0.28) * Z
    stores = [
        put(jar(), (side * (width / 2 - 0.45), -depth / 2 - 0.2, 0), size=2.2),
        put(pot(), (side * (width / 2 - 0.95), -depth / 2 - 0.17, 0), size=1.7),
    ]
    above = [put(jar(band=trim), (-side * (width / 2 - 0.75), y, roof[2]), size=1.8) for y in (-0.7, -0.2)]
    if number % 3 == 0:
        above.append(
            put(
                _room(width * 0.58, depth - 0.9, 2.7, colour, trim),
                (side * width * 0.14, 0.2, roof[2]),
                size=(1, 1, 0.85),
            )
        )
    elif number % 3 == 1:
        posts = [pole((x, y, 0), (x, y, 1.75 + 0.15 * y), 0.035) for x in (-1.05, 1.05) for y in (-1, 1)]
        shade = joined(
            awning(2.2, 2, 1.9, 1.6, (trim if trim != "Whitewash" else "Gold", "Whitewash")), *posts
        )
        above.append(put(shade, roof + side * 0.6 * X))
    else:
        drying = [lump((x, y, 0), 0.2, 0.12, "Madder") for x in (-0.45, 0, 0.45) for y in (-0.25, 0.25)]
        above.append(put(joined(box((0, 0, 0), (1.7, 1.2, 0.03), "Reed"), *drying), roof + side * 0.6 * X, 8))
    if number % 3 != 1:
        above.append(put(awning(1.9, 0.8, 2.42, 2.25, (trim, "Reed")), (-depth / 2 - 0.3) * Y))
    bare = joined(
        *(
            box((x, 0.07, z), (0.3, 0.12, 0.11), "Brick_Dark")
            for x, z in ((0, 0.7), (0.34, 0.7), (0.17, 0.84))
        )
    )
    bricks = around(put(bare, (-side * 0.28 * width, -depth / 2, 0)), 2)
    return Piece(
        "House",
        joined(_room(width, depth, height, colour, trim), bricks, *stores),
        parts=[Piece("Roof", joined(*above), "none")],
    )


def _merlons(length: float, y: float, z: float, colour: str) -> Mesh:
    """A row of stepped battlements along X."""
    merlon = joined(box((0, 0, 0), (0.62, 0.26, 0.22), colour), box(0.22 * Z, (0.3, 0.26, 0.2), colour))
    return joined(
        *(
            put(merlon, (x, y, z))
            for x in np.linspace(0.31 - length / 2, length / 2 - 0.31, max(round(length), 2))
        )
    )


def crown(width: float, depth: float, z: float, colour: str) -> Mesh:
    return joined(
        around(_merlons(width, 0.13 - depth / 2, z, colour), 2),
        around(put(_merlons(depth - 1.7, 0.13 - width / 2, z, colour), yaw=90), 2) if depth > 3 else Mesh(),
    )


def tower(side: float, height: float) -> Mesh:
    top = side - 0.4
    steps = (
        (side, 0),
        (side - 0.05, 0.6),
        (top, height - 0.9),
        (top, height - 0.78),
        (top, height - 0.4),
        (top, height - 0.28),
        (top + 0.2, height - 0.2),
        (top + 0.2, height),
    )
    body = stacked(
        [oblong(wide, wide, z) for wide, z in steps],
        ["Brick_Dark", "Brick", "Whitewash", "Lapis", "Whitewash", "Plaster", "Plaster"],
    )
    slit = box((0, 0.14 - side / 2 + 0.1, height - 2), (0.2, 0.3, 0.7), "Shadow")
    return joined(body, around(slit, 4), crown(top + 0.2, top + 0.2, height, "Plaster"))


def town_wall(length: float, height: float = 2.7) -> Piece:
    steps = ((1.2, 0), (1.15, 0.5), (0.95, height - 0.2), (1.05, height - 0.16), (1.05, height))
    body = stacked(
        [oblong(length, thick, z) for thick, z in steps], ["Brick_Dark", "Brick", "Plaster", "Plaster"]
    )
    piers = [
        box((x, 0, 0), (0.8, 1.6, height - 0.25), "Brick", 0.1)
        for x in np.linspace(-length / 2, length / 2, round(length / 3.6))[1:-1]
    ]
    return Piece("Rampart", joined(body, *piers, _merlons(length, -0.39, height, "Plaster")))


def gate() -> Piece:
    towers = [put(tower(3, 5.4), side * (GATE / 2 + 1.5) * X) for side in (-1, 1)]
    banners = [around(box((x, -1.44, 1.3), (0.8, 0.08, 1.9), "Madder"), 2) for x in (-3.1, 3.1)]
    sun = put(lathe([(0.2, 0), (0.16, 0.06)], "Gold", 8), pitch=90)
    suns = [
        around(put(sun, at), 2)
        for at in ((-3.1, -1.48, 2.6), (3.1, -1.48, 2.6), *((x, -0.9, 4.05) for x in (-1, 0, 1)))
    ]
    span = [
        box(3.3 * Z, (GATE + 0.6, 1.9, 0.25), "Wood"),
        box(3.55 * Z, (GATE + 0.6, 1.8, 1), "Lapis"),
        box(4.55 * Z, (GATE + 0.6, 1.9, 0.1), "Plaster"),
        crown(GATE - 0.2, 1.9, 4.65, "Plaster"),
    ]
    return Piece("Gate", joined(*towers), parts=[Piece("Lintel", joined(*span, *banners, *suns), "none")])


def kiln() -> Piece:
    dome = lathe(
        [
            (0.85, 0),
            (0.85, 0.5),
            (0.7, 1.05),
            (0.35, 1.5),
            (0.22, 1.6),
            (0.24, 1.85),
            (0.16, 1.85),
            (0.15, 1.7),
        ],
        ["Brick_Dark", *["Terracotta"] * 5, "Shadow"],
    )
    mouth = [
        box((0, -0.72, 0), (0.7, 0.4, 0.7), "Brick", 0.05),
        box((0, -0.74, 0), (0.42, 0.4, 0.5), "Shadow", 0.04),
        put(flames(0.55), -0.95 * Y),
    ]
    fired = [
        put(jar(), (x, y, 0), size=size)
        for x, y, size in ((1.1, -0.2, 2), (1.45, 0.2, 1.6), (-1.1, -0.1, 1.8))
    ]
    return Piece("Kiln", joined(dome, *mouth, *fired))
