"""The plan of the town. The square is about the origin, the temple north (+Y), the gate and river south."""

import bpy
import numpy as np

from samples.villagers.maths import Y
from samples.villagers.mesh import Mesh, joined

from . import buildings, clutter, furniture, landscape
from .buildings import GATE, house
from .furniture import Piece
from .landscape import BANK, palm, patch
from .placing import add, collection, place
from .props import props
from .sanctuary import RAMP, TERRACE, temple, terrace
from .shapes import block, floor, lathe, pole, put, sheet

_EDGE, _BACK = 35.0, 40.0
"""The walkable ground ends here, to each side and to the north."""
_WALL_SIDE, _WALL_SOUTH, _WALL_NORTH = 32.0, -13.6, 38.5
_TERRACE_FRONT, _TERRACE_WIDTH, _TERRACE_DEPTH = 14.0, 20.0, 23.0
_YARDS = (-9.3, -2.1, 5.1, 12.3, 19.5)


def _ground() -> None:
    """Laid round the terrace and the ramp, so that no ground lies under other ground."""
    half, wide, foot = _TERRACE_WIDTH / 2, RAMP[0] / 2, _TERRACE_FRONT - RAMP[1]
    back = _TERRACE_FRONT + _TERRACE_DEPTH
    floors = [floor(-_EDGE, _EDGE, BANK, foot, "Sand"), floor(-_EDGE, _EDGE, back, _BACK, "Sand")]
    for inner, south, north in ((wide, foot, _TERRACE_FRONT), (half, _TERRACE_FRONT, back)):
        floors += [floor(inner, _EDGE, south, north, "Sand"), floor(-_EDGE, -inner, south, north, "Sand")]
    place(Piece("Land", joined(*floors), "ground"))
    place(Piece("Paving", _paving(), "none"))
    place(landscape.country(_EDGE, _BACK))


def _paving() -> Mesh:
    """Flagstones along the two streets that cross in the square, thinning out at their edges."""
    random, flags = np.random.default_rng(3), []
    for row, y in enumerate(np.arange(-23.4, 5.8, 0.7)):
        for x in np.arange(-17.0, 17.1, 1.0) + 0.5 * (row % 2):
            off = min(abs(x) + 0.4 + 0.5 * (y < _WALL_SOUTH + 2), abs(y))
            if off < random.uniform(1.9, 3.1) and np.hypot(x, y) > 2.8:
                colour = "Paving" if random.random() < 0.7 else "Paving_Dark"
                flags.append(floor(x - 0.46, x + 0.46, y - 0.31, y + 0.31, colour, 0.006))
    rings = lathe([(radius, 0.006) for radius in (2.3, 2.05, 1.85, 0.01)], ["Brick", "Teal", "Paving"], 32)
    rings.faces, rings.materials = rings.faces[1:], rings.materials[1:]
    ray = sheet([(0, 0, 0.012), (0.33, 0.8, 0.012), (0, 1.7, 0.012), (-0.33, 0.8, 0.012)], "Gold")
    star = [put(ray.painted(("Terracotta", "Gold")[n % 2]), yaw=45 * n) for n in range(8)]
    return joined(*flags, rings, *star)


def _walls() -> None:
    place(buildings.gate(), (0, _WALL_SOUTH))
    stretch = _WALL_SIDE - GATE / 2 - 2.5
    front, flank = buildings.town_wall(stretch), buildings.town_wall(_WALL_NORTH - _WALL_SOUTH)
    tower = Piece("Tower", buildings.tower(2.6, 4.2))
    place(buildings.town_wall(2 * _WALL_SIDE), (0, _WALL_NORTH), 180)
    for side in (-1, 1):
        place(front, (side * (_WALL_SIDE - stretch / 2), _WALL_SOUTH))
        place(flank, (side * _WALL_SIDE, (_WALL_NORTH + _WALL_SOUTH) / 2), side * 90)
        for x, y in (
            (_WALL_SIDE, _WALL_SOUTH),
            (19.6, _WALL_SOUTH),
            (_WALL_SIDE + 0.6, 15.9),
            (_WALL_SIDE, _WALL_NORTH),
        ):
            place(tower, (side * x, y))


def _homes() -> None:
    """Houses line both ends of the square. The gaps between them lead to the yards where people sleep."""
    rows = furniture.beds(9), furniture.beds(8)
    fence = Piece("Fence", block((0, 0, 0), (10, 0.35, 1.3), "Plaster", 0.03))
    shades = []
    for colours in (("Reed", "Reed_Dark"), ("Madder", "Whitewash"), ("Teal", "Whitewash")):
        spars = [pole((x, 0.6, 1.2), (x, 0.6, 2.5), 0.04) for x in (-4, 0, 4)]
        spars += [pole((x, 0.6, 2.28), (x, -0.6, 2.1), 0.025) for x in (-4, 0, 4)]
        shades.append(
            Piece(
                "Shade",
                put(joined(furniture.awning(8.2, 1.2, 2.45, 2.15, colours), *spars), 0.62 * Y),
                "none",
            )
        )
    for side in (-1, 1):
        for n, y in enumerate(_YARDS):
            place(rows[0], (side * 26.5, y + 2.3))
            place(rows[1], (side * 26.5, y - 2.3), 180)
            place(shades[(n + side) % 3], (side * 26.5, y + 2.3))
            place(fence, (side * 26.5, y + 3.6))
            place(house(4.8, 3.6, n + 3 * side + 3), (side * (19.8 - 0.25 * (n % 2)), y + 3.6), -90 * side)
        quarter = (
            (13.2, 15.6, 4.6, 4, 0),
            (13.4, 23, 5.5, 4.4, 90),
            (14, 33.5, 5.6, 5, 0),
            (20.5, 30, 5, 4.5, -90),
            (27, 27.5, 6, 4.6, 0),
            (27.5, 34.3, 5.5, 4.6, 0),
            (20.8, 35.3, 5, 3.8, 0),
        )
        for n, (x, y, width, depth, yaw) in enumerate(quarter):
            place(house(width, depth, n + 2 * side + 5), (side * x, y), side * yaw)


def _square() -> None:
    stalls = (
        (4.7, 4.2, -4),
        (8.4, 4.3, 5),
        (-8.3, 4.2, -6),
        (-4.7, -4.2, 3),
        (-8.4, -4.3, -5),
        (8.3, -4.2, 6),
    )
    for n, (x, y, yaw) in enumerate(stalls):
        place(furniture.stall(("Madder", "Lapis", "Gold", "Teal")[n % 4], n), (x, y), yaw)
    well, fire, wheel = furniture.well(), furniture.campfire(), furniture.pottery_wheel()
    workbench, bench = furniture.workbench(), furniture.bench()
    for side in (-1, 1):
        place(well, (4.3 * side, -4.0 * side))
        for x, y in ((4.9, -8.4), (9.3, -8.8), (13.6, -7.6)):
            place(fire, (side * x, y), 9 * x)
        for x, y, yaw in ((7.2, -12.4, 180), (11.4, -12.4, 180), (2.65, 9.9, 90), (7.4, -14.7, 0)):
            place(bench, (side * x, y), side * yaw)
    for n in range(10):
        place(wheel, (-4.6 - 1.45 * (n % 5) - 0.4 * (n // 5), 7.8 + 2.8 * (n // 5)), 9 * (n % 3 - 1))
    place(furniture.clay_pit(), (-14, 7.4))
    place(buildings.kiln(), (-14.6, 11.7), 25)
    for at in ((5.4, 7.6), (9, 7.6), (12.8, 5.2), (5.8, 10.6), (9.4, 10.6)):
        place(workbench, at)
    place(furniture.throne(), (14.4, 10.6), -35)


def _clutter() -> None:
    shelves, spears, catch, stores = (
        clutter.shelves(),
        clutter.spear_rack(),
        clutter.fish_rack(),
        clutter.stores(),
    )
    for x in (5, 8.3):
        place(shelves, (-x, 13.2))
        place(spears, (x, 13.4))
    for side in (-1, 1):
        place(catch, (side * 5.6, -22.4), 12 * side)
        place(clutter.bunting(7.2), (side * 10.6, 0), 90)
        for x, y, yaw in ((11, -23.1, 170), (14.6, -12.3, 180), (8.6, 15, 0)):
            place(stores, (side * x, y, TERRACE * (y > _TERRACE_FRONT)), yaw)


def _temple() -> None:
    place(terrace(_TERRACE_WIDTH, _TERRACE_DEPTH), (0, _TERRACE_FRONT))
    place(temple(), (0, 23, TERRACE))
    place(furniture.altar(), (0, 20.3, TERRACE))


def _riverside() -> None:
    place(landscape.river(_EDGE))
    jetty, boat, reeds = landscape.jetty(), furniture.boat(), landscape.reeds()
    for x in (0, -8.5, 8.5):
        place(jetty, (x, BANK))
        for side in (-1, 1):
            place(boat, (x + side * 1.9, BANK - 3.9), 90 + 90 * side)
    random = np.random.default_rng(1)
    for x in random.uniform(-55, 55, 110):
        near = 13 < abs(x) < _EDGE + 5
        clump = place(reeds, (x, BANK - (0.8 if near else 15.8) + random.uniform(-0.5, 0.5), -0.2), 100 * x)
        clump.scale *= random.uniform(0.8, 1.4)


def _palms() -> None:
    bearing = [palm(height, "DatePalm") for height in (4.6, 5.6)]
    spots = (
        (-12.6, -4.2),
        (12.6, -4.2),
        (-16.2, -10.8),
        (16.4, -10.8),
        (-10.5, -18),
        (16, -17.2),
        (-13.5, -21.2),
        (14, -21.4),
    )
    for n, at in enumerate(spots):
        place(bearing[n % 2], at, 70 * n + 20)
    others = [palm(height) for height in (4.2, 5.4, 6.6)]
    grove = (
        (19.5, -19),
        (23.5, -21.5),
        (26, -17.5),
        (31, -20.5),
        (37, -22),
        (17.2, 27),
        (24, 31.2),
        (11.6, 28.3),
        (40, 38),
        (45, 41),
        (38, 46),
        (26, 44),
        (21, 47),
        (12, 44),
    )
    lawns = []
    for n, (x, y) in enumerate(grove):
        for side in (-1, 1):
            place(others[(n + side) % 3], (side * x, y + 0.5 * side), 83 * n + 50 * side)
    for n, (x, y) in enumerate([*spots[4:], *((side * x, y) for x, y in grove[:4] for side in (-1, 1))]):
        lawns.append(
            put(patch(2.4 + 0.3 * (n % 3), "Grass", 0.004 + 0.001 * n), (x, y, 0), size=(1.4, 0.9, 1))
        )
    for x in (-8.4, 8.4):
        place(others[0], (x, 22.6, TERRACE), 90 - 10 * x)
    place(Piece("Grass", joined(*lawns), "none"))


def _marks() -> None:
    """Where plain walkers come from and go to, and a stroll from the market up to the temple."""
    for name, at, radius in (("West", (-14, 0), 3.5), ("East", (14, 0), 3.5), ("River", (0, -19.8), 3.5)):
        for mark in ("goal", "start"):
            area = add(f"{name} {mark}", None, mark, at)
            area.empty_display_type, area.empty_display_size = "SPHERE", radius
    curve = bpy.data.curves.new("Stroll", "CURVE")
    curve.dimensions = "3D"
    line = curve.splines.new("POLY")
    corners = ((0, -7), (0, 15.2), (-4, 15.2))
    line.points.add(len(corners) - 1)
    for point, corner in zip(line.points, corners, strict=True):
        point.co = (*corner, TERRACE * (corner[1] > _TERRACE_FRONT), 1)
    add("Stroll", curve, "path").hide_render = True


def build() -> None:
    """Build the whole set into the current empty scene."""
    for part in (_ground, _walls, _homes, _square, _clutter, _temple, _riverside, _palms, _marks):
        part()
    for name, mesh in props().items():
        place(Piece(name, mesh, "prop"))
    shelf = collection("Props", "prop")
    shelf.hide_render = True
    bpy.context.view_layer.layer_collection.children[shelf.name].hide_viewport = True
