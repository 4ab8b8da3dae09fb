"""The few solids that everything in the village is built of. Lengths are in metres, angles in degrees."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
from numpy.typing import ArrayLike

from samples.villagers.maths import Array, Z, unit
from samples.villagers.mesh import Mesh, joined, tube
from samples.villagers.posing import turned


def put(mesh: Mesh, at: ArrayLike = (0, 0, 0), yaw: float = 0, pitch: float = 0, size: ArrayLike = 1) -> Mesh:
    return mesh.moved((mesh.points * size) @ turned(pitch, 0, yaw).T + at)


def around(mesh: Mesh, count: int, start: float = 0) -> Mesh:
    """Copies evenly spaced about the Z axis."""
    return joined(*(put(mesh, yaw=start + 360 * n / count) for n in range(count)))


def stacked(rings: Sequence[Array], colours: str | Sequence[str]) -> Mesh:
    """A solid through anticlockwise rings, from the bottom up, in one colour or one for each band."""
    bands = [colours] * (len(rings) - 1) if isinstance(colours, str) else colours
    mesh = Mesh()
    loop = mesh.add(rings[0])
    mesh.face(loop[::-1], bands[0])
    for ring, colour in zip(rings[1:], bands, strict=True):
        loop = mesh.extend(loop, ring, colour)
    mesh.face(loop, bands[-1])
    return mesh


def oblong(width: float, depth: float, z: float, corner: float = 0) -> Array:
    """A level ring about the Z axis, with its corners cut off by `corner`."""
    x, y = width / 2, depth / 2
    half = (
        [(x, corner - y), (x, y - corner), (x - corner, y), (corner - x, y)] if corner else [(x, -y), (x, y)]
    )
    return np.array([(sign * a, sign * b, z) for sign in (1, -1) for a, b in half])


def box(at: ArrayLike, size: Sequence[float], colour: str, batter: float = 0) -> Mesh:
    """Standing on `at`. Its top is narrower by `batter` on every side."""
    width, depth, height = size
    rings = [oblong(width, depth, 0), oblong(width - 2 * batter, depth - 2 * batter, height)]
    return put(stacked(rings, colour), at)


def block(at: ArrayLike, size: Sequence[float], colour: str, batter: float = 0) -> Mesh:
    """A box with worn edges."""
    width, depth, height = size
    worn = min(0.07, 0.2 * min(size))
    steps = ((0, 0), (batter, height - worn), (batter + worn, height))
    return put(
        stacked([oblong(width - 2 * inset, depth - 2 * inset, z, worn) for inset, z in steps], colour), at
    )


def lathe(profile: Sequence[tuple[float, float]], colours: str | Sequence[str], sides: int = 12) -> Mesh:
    """Turned about Z from radii and heights."""
    turn = np.linspace(0, 2 * np.pi, sides, endpoint=False)
    circle = np.column_stack([np.cos(turn), np.sin(turn), 0 * turn])
    return stacked([radius * circle + z * Z for radius, z in profile], colours)


def lump(at: ArrayLike, radius: float, height: float, colour: str, sides: int = 7) -> Mesh:
    """A stone, a loaf or a heap, standing on `at`."""
    profile = ((0.8, 0), (1, 0.3), (0.82, 0.75), (0.35, 1))
    return put(lathe([(radius * r, height * z) for r, z in profile], colour, sides), at)


def pole(start: ArrayLike, end: ArrayLike, radius: float, colour: str = "Wood") -> Mesh:
    return tube(np.array([start, end], float), unit([0.31, 0.2, 1]), radius, radius, colour)


def sheet(corners: ArrayLike, colour: str) -> Mesh:
    mesh = Mesh()
    mesh.face(mesh.add(corners), colour)
    return mesh


def floor(west: float, east: float, south: float, north: float, colour: str, z: float = 0) -> Mesh:
    return sheet([(west, south, z), (east, south, z), (east, north, z), (west, north, z)], colour)


def ribbon(left: Array, right: Array, colour: str) -> Mesh:
    """The strip between two lines of as many points."""
    mesh = Mesh()
    for (a, b), (c, d) in pairwise(zip(mesh.add(left), mesh.add(right), strict=True)):
        mesh.face((a, b, d, c), colour)
    return mesh
