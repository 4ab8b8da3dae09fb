"""The things that villagers use, each about its own origin, with the stands that its clips expect."""

from dataclasses import dataclass, field

import numpy as np

from samples.villagers.maths import X, Y, Z
from samples.villagers.mesh import Mesh, joined, tube

from . import measures as m
from .props import fish, jar, pot, spear
from .shapes import around, block, box, floor, lathe, lump, oblong, pole, put, ribbon, stacked

Stand = tuple[float, float, float]
"""X, Y and a heading in degrees. Heading 0 faces -Y."""


@dataclass(frozen=True, eq=False)
class Piece:
    name: str
    mesh: Mesh
    mark: str = "obstacle"
    stands: list[Stand] = field(default_factory=list)
    parts: list["Piece"] = field(default_factory=list)
    """Children that are marked otherwise, such as an awning that one walks under."""


def ring(count: int, radius: float) -> list[Stand]:
    """Facing the middle. The first is on +Y."""
    turns = np.linspace(0, 2 * np.pi, count, endpoint=False)
    return [(-radius * np.sin(turn), radius * np.cos(turn), np.degrees(turn)) for turn in turns]


def awning(width: float, depth: float, back: float, front: float, colours: tuple[str, str]) -> Mesh:
    """Striped cloth that sags from its height at the back (+Y) to that at the front, with a scalloped hem."""
    along = np.linspace(0, 1, 5)
    line = np.outer(depth * (0.5 - along), Y) + np.outer(back + (front - back) * along, Z)
    line -= np.outer(0.07 * depth * np.sin(np.pi * along), Z)
    count = 2 * round(width / 0.7) + 1
    step, stripes = width / count, []
    for n in range(count):
        left, right = (line + (side * step - width / 2) * X for side in (n, n + 1))
        hem = np.array([(0, -0.01, -0.12), (0.3 * step, -0.01, -0.2)])
        left, right = np.vstack([left, left[-1] + hem]), np.vstack([right, right[-1] + hem * (-1, 1, 1)])
        stripes.append(ribbon(right, left, colours[n % 2]))
    return joined(*stripes)


def well() -> Piece:
    kerb = [(0.72, 0), (0.7, 0.28), (0.7, 0.38), (0.69, m.KERB - 0.08), (0.73, m.KERB - 0.07), (0.72, m.KERB)]
    colours = ["Brick", "Lapis", "Brick", *["Whitewash"] * 3, "Brick_Dark", "Water"]
    basin = lathe([*kerb, (0.61, m.KERB), (0.61, 0.42), (0.01, 0.42)], colours, 18)
    frame = around(pole((0.66, 0, m.KERB), (0.64, 0, 2.15), 0.04), 2)
    hoist = [
        pole((-0.8, 0, 2.05), (0.8, 0, 2.05), 0.04),
        pole(2.05 * Z, 1.6 * Z, 0.012, "Reed"),
        put(jar(), 1.32 * Z),
    ]
    apron = Piece(
        "Apron",
        lathe([(1.65, 0), (1.62, 0.014), (1.45, 0.014), (0.5, 0.014)], ["Brick", "Brick", "Paving"], 18),
        "none",
    )
    return Piece("Well", joined(basin, frame, *hoist), stands=ring(6, 0.73 + m.REACH), parts=[apron])


def clay_pit() -> Piece:
    bank = lathe([(1.3, 0), (1.24, 0.12), (1.0, 0.12), (0.9, 0.04), (0.01, 0.04)], ["Mud"] * 3 + ["Clay"], 16)
    heaps = around(lump((0, 1.3 + m.REACH - m.CLAY_AHEAD, 0.1), 0.13, m.CLAY - 0.1, "Clay", 8), 8)
    middle = [lump((0.1, 0, 0), 0.5, 0.4, "Clay"), lump((-0.35, 0.3, 0), 0.3, 0.22, "Clay")]
    spade = pole((0.1, 0, 0.3), (0.3, 0.15, 1.2), 0.02)
    return Piece("ClayPit", joined(bank, heaps, *middle, spade), stands=ring(8, 1.31 + m.REACH))


def pottery_wheel() -> Piece:
    foot = [(0.15, 0), (0.13, 0.1), (0.05, 0.14), (0.05, m.WHEEL - 0.06)]
    wheel = lathe(
        [*foot, (0.16, m.WHEEL - 0.04), (0.16, m.WHEEL)], ["Stone", "Stone", "Wood", "Wood", "Plank"]
    )
    beside = joined(lump((0.33, -0.1, 0), 0.14, 0.14, "Clay"), put(pot(), (-0.3, -0.1, 0)))
    mat = Piece("Mat", box(0.4 * Y, (1.05, 1.4, 0.012), "Reed"), "none")
    mesh = joined(wheel, put(pot("Clay"), m.WHEEL * Z), beside)
    return Piece("PotteryWheel", mesh, stands=[(0, m.WHEEL_AHEAD, 0)], parts=[mat])


def workbench() -> Piece:
    legs = [
        pole((x, y, 0), (x * 0.95, y * 0.8, m.TABLE - 0.05), 0.045)
        for x in (-1.1, 1.1)
        for y in (-0.22, 0.22)
    ]
    flints = [
        lump((x, y, m.TABLE), 0.05, 0.04, "Flint", 5) for x, y in ((-1.05, 0.1), (-0.95, -0.1), (0.1, -0.05))
    ]
    shafts = [put(spear(), (-0.3, y, m.TABLE + 0.02), 90 + 20 * y + 4) for y in (-0.22, -0.15)]
    top = block((0, 0, m.TABLE - 0.08), (2.5, 0.6, 0.08), "Plank")
    return Piece(
        "Workbench",
        joined(top, *legs, *flints, *shafts),
        stands=[(x, 0.3 + m.REACH, 0) for x in (-0.75, 0.55)],
    )


def _wares(kind: int) -> Mesh:
    """A trayful of loaves, fish, pots or fruit."""
    if kind == 1:
        return joined(*(put(fish(), (x, 0.14, 0.04), size=(1.5, 0.9, 0.6)) for x in (-0.11, 0, 0.11)))
    if kind == 2:
        return joined(put(pot(), (-0.07, -0.08, 0)), put(jar("Teal"), (0.08, 0.1, 0)))
    colour = "Crust" if kind == 0 else "Madder"
    heap = joined(around(lump((0.09, 0, 0.04), 0.06, 0.08, colour), 5), lump(0.09 * Z, 0.06, 0.08, colour))
    return joined(lathe([(0.14, 0), (0.2, 0.07), (0.17, 0.05)], "Reed_Dark", 10), heap)


def stall(cloth: str, kind: int) -> Piece:
    counter = [
        box((0, 0, 0), (2.3, 0.4, m.TABLE - 0.05), "Reed_Dark"),
        block((0, 0, m.TABLE - 0.06), (2.5, 0.5, 0.06), "Plank"),
    ]
    runner = box((0, 0, 0.35), (0.6, 0.52, m.TABLE - 0.345), cloth)
    posts = [pole((x, 0, 0), (x, 0, 2.55), 0.04) for x in (-1.25, 1.25)]
    wares = [put(_wares((kind + n) % 4), (x, 0, m.TABLE)) for n, x in enumerate((-0.98, 0, 0.98))]
    spars = [pole((x, 0, 2.38), (x, -0.75, 2.25), 0.02) for x in (-1.25, 1.25)]
    half = joined(put(awning(2.6, 0.75, 2.55, 2.28, (cloth, "Whitewash")), -0.375 * Y), *spars)
    stands = [(x, side * (0.25 + m.REACH), 90 - 90 * side) for x in (-0.52, 0.52) for side in (1, -1)]
    return Piece(
        "Market",
        joined(*counter, runner, *posts, *wares),
        "obstacle",
        stands,
        [Piece("Awning", around(half, 2), "none")],
    )


def flames(size: float) -> Mesh:
    tongue = lathe(
        [(0.05, 0), (0.11, 0.12), (0.06, 0.28), (0.003, 0.46)], ["Flame_Core", "Flame", "Flame"], 5
    )
    return put(
        joined(put(tongue, size=1.35), around(put(tongue, -0.1 * Y, pitch=14, size=0.8), 4, 20)), size=size
    )


def campfire() -> Piece:
    radius = 0.68 + m.REACH
    out = (radius - m.GRIDDLE_AHEAD) * Y
    griddle = joined(
        lump(out, 0.15, m.GRIDDLE - 0.02, "Stone"), lump(out + (m.GRIDDLE - 0.03) * Z, 0.085, 0.03, "Crust")
    )
    hearth = [
        lathe([(0.55, 0), (0.5, 0.04)], "Shadow"),
        around(griddle, 6),
        around(lump(out, 0.11, 0.14, "Flint", 6), 6, 30),
    ]
    logs = around(pole((0.36, 0, 0.05), (0.04, 0.04, 0.24), 0.04), 5)
    trodden = Piece("Trodden", lathe([(1.75, 0), (1.72, 0.012)], "Earth", 14), "none")
    return Piece(
        "Campfire", joined(*hearth, logs, put(flames(1), 0.1 * Z)), stands=ring(6, radius), parts=[trodden]
    )


def beds(count: int) -> Piece:
    """A row of mats, with the heads towards +Y."""
    places, mats = np.arange(count) - (count - 1) / 2, []
    for n, x in enumerate(places):
        colour = ("Madder", "Teal", "Whitewash", "Lapis")[n % 4]
        mats += [
            box((x, 0, 0), (0.78, 1.95, 0.016), ("Reed_Dark", "Plank")[n % 2]),
            box((x, 0.72, 0), (0.5, 0.3, 0.05), colour, 0.03),
        ]
        mats += [floor(x - 0.39, x + 0.39, y, y + 0.1, colour, 0.02) for y in (-0.85, -0.68)]
    return Piece("Bed", joined(*mats), "none", [(x, 0, 0) for x in places])


def bench() -> Piece:
    feet = [block((x, 0, 0), (0.3, 0.32, m.SEAT - 0.06), "Brick") for x in (-1.0, 0, 1.0)]
    seat = block((0, 0, m.SEAT - 0.07), (2.5, 0.38, 0.07), "Plank")
    return Piece("Bench", joined(seat, *feet), "none", [(x, -m.SEAT_BEHIND, 0) for x in (-0.82, 0, 0.82)])


def boat() -> Piece:
    """Bundles of reed, swept up at both ends. It heads for -Y, with the jetty along its left side."""
    t = np.linspace(-1, 1, 21)
    taper, sweep = 1 - np.abs(t) ** 4, np.abs(t) ** 6
    bundles = []
    for across, z, girth in (
        (-0.5, 0, 0.1),
        (0.5, -0.1, 0.1),
        (-0.36, -0.19, 0.17),
        (0.36, -0.19, 0.17),
        (0, -0.22, 0.2),
    ):
        path = np.column_stack([across * taper, 2.5 * t - 0.3 * t**9, z * taper + 0.95 * sweep])
        radii = girth * (0.35 + 0.65 * taper)
        bundle = tube(path, X, radii, radii, "Reed")
        bundle.materials[:120] = ["Reed_Dark" if n // 6 % 3 == 2 else "Reed" for n in range(120)]
        bundles.append(bundle)
    cushion = box((-0.05, 0.85, 0), (0.6, 0.8, 0.015), "Madder")
    deck = joined(floor(-0.48, 0.48, -1.45, 1.45, "Reed_Dark"), floor(0.48, 0.75, -1.45, 1.45, "Plank"))
    stands = [(-0.08, 0.8, 0), (-0.06, -0.6, -105)]
    return Piece("Boat", joined(*bundles, cushion), "none", stands, [Piece("Deck", deck, "ground")])


def altar() -> Piece:
    steps = ((0, 0), (0, 0.15), (0.08, 0.15), (0.08, 0.5), (0.08, 0.62), (0, 0.66), (0, m.TABLE))
    table = stacked(
        [oblong(3.2 - 2 * inset, 0.8 - 2 * inset, z) for inset, z in steps],
        ["Brick"] * 2 + ["Whitewash", "Lapis", "Gold", "Whitewash"],
    )
    bowl = joined(lathe([(0.06, 0), (0.05, 0.06), (0.16, 0.15)], "Gold"), put(flames(0.4), 0.15 * Z))
    gifts = [put(bowl, (x, -0.1, m.TABLE)) for x in (-1.35, 1.35)] + [
        put(_wares(n), (x, -0.1, m.TABLE)) for n, x in ((0, -0.5), (3, 0.5))
    ]
    return Piece("Altar", joined(table, *gifts), stands=[(x, 0.5 + m.REACH, 0) for x in (0, -1.2, 1.2)])


def throne() -> Piece:
    seat = [
        block((0, 0, 0), (0.66, 0.44, m.SEAT - 0.04), "Gold"),
        block((0, 0, m.SEAT - 0.05), (0.56, 0.42, 0.05), "Madder"),
    ]
    back = [
        block((0, 0.27, 0), (0.8, 0.12, 1.35), "Lapis"),
        put(lathe([(0.24, 0), (0.2, 0.16)], "Gold"), (0, 0.35, 1.4), pitch=90),
    ]
    arms = [block((x, 0, 0), (0.12, 0.5, 0.6), "Gold") for x in (-0.34, 0.34)]
    rug = [floor(-0.9, 0.9, -2.6, 0.6, "Gold", 0.012), floor(-0.78, 0.78, -2.48, 0.5, "Madder", 0.018)]
    posts = [
        pole((x, y, 0), (x, y, top), 0.045, "Gold")
        for x in (-1.15, 1.15)
        for y, top in ((0.65, 2.95), (-0.85, 2.65))
    ]
    canopy = Piece("Canopy", put(awning(2.4, 1.5, 2.9, 2.6, ("Lapis", "Gold")), -0.1 * Y), "none")
    parts = [canopy, Piece("Posts", joined(*posts))]
    return Piece("Throne", joined(*seat, *back, *arms, *rug), "none", [(0, -m.SEAT_BEHIND, 0)], parts)
