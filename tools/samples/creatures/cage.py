"""Box modelling: a trunk lofted through rings, with limbs grown from holes in it.

Each ring names the bones that carry it, so the weights change exactly where a part begins.
Only the left side is modelled.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike, NDArray

from samples.villagers.maths import MIRROR, Array, X, Z
from samples.villagers.mesh import Mesh, subdivided, used_vertices
from samples.villagers.rig import Bone

from .bones import opposite
from .skin import Skin, shares

Grid = NDArray[np.int64]
"""Vertex indices (rings, around). Column 0 runs along the rings' first edge."""
Span = tuple[int, int]


@dataclass(frozen=True)
class Ring:
    """A cross-section: an oval from one edge of the form to the other."""

    first: ArrayLike
    second: ArrayLike
    across: ArrayLike
    """Half its thickness, as a vector."""
    bones: str
    """Names with equal shares; one that is given twice has two."""
    material: str = ""
    """Of the faces that lead to this ring, and of all that follow until another is named."""
    egg: float = 0
    """How much thicker it is towards the first edge."""
    outline: Array | None = None
    """(around, 2) in place of the oval: from 1 at the first edge to -1 at the second, and across."""

    def points(self, count: int) -> Array:
        turn = np.linspace(0, 2 * np.pi, count, endpoint=False)
        oval = np.stack([np.cos(turn), np.sin(turn) * (1 + self.egg * np.cos(turn))], axis=1)
        # Enlarged by as much as subdivision shrinks it.
        outline = oval * 4 / (3 + np.cos(turn[1])) if self.outline is None else self.outline
        middle = np.add(self.first, self.second) / 2
        return middle + outline @ np.array([self.first - middle, self.across])


def side_view(
    first: tuple[float, float],
    second: tuple[float, float],
    half_width: float,
    bones: str,
    material: str = "",
    x: float = 0,
    egg: float = 0,
) -> Ring:
    """A ring whose edges are drawn from the side, as (y, z)."""
    return Ring((x, *first), (x, *second), half_width * X, bones, material, egg)


def level(
    x: float, z: float, front: float, back: float, half_width: float, bones: str, material: str = ""
) -> Ring:
    """A horizontal ring."""
    return side_view((front, z), (back, z), half_width, bones, material, x)


def blade(x: float, z: float, front: float, back: float, half_depth: float, bones: str) -> Ring:
    """A section of a fin that reaches sideways."""
    return Ring((x, front, z), (x, back, z), half_depth * Z, bones, egg=0.4)


def _columns(grid: Grid, columns: Span) -> Grid:
    return grid[:, np.arange(columns[0], columns[1] + 1) % grid.shape[1]]


class Cage:
    def __init__(self, bones: Sequence[Bone]) -> None:
        self._names = [bone.name for bone in bones]
        self._mesh = Mesh(np.zeros((0, 3 + len(bones))))  # The weights ride along as further coordinates.

    def trunk(self, rings: Sequence[Ring], around: int = 12) -> Grid:
        """A closed form on the midline. Columns 1 to `around / 2 - 1` are its left side."""
        loop = self._mesh.add(self._weighted(rings[0], around))
        self._mesh.cap(loop, self._mesh.points[loop].mean(axis=0), rings[0].material)
        return self._loft(loop, rings[1:], rings[0].material)

    def limb(self, grid: Grid, rows: Span, columns: Span, rings: Sequence[Ring], pull: float = 0.2) -> Grid:
        """Cut out a block of faces and grow a limb there. The rim has `pull` of the first ring's weights."""
        block = _columns(grid, columns)[rows[0] : rows[1] + 1]
        cut = self._faces_in(block)
        material = self._mesh.materials[cut[0]]
        for face in reversed(cut):
            del self._mesh.faces[face], self._mesh.materials[face]
        rim = np.concatenate([block[0, :-1], block[:-1, -1], block[-1, :0:-1], block[:0:-1, 0]])
        first = self._weighted(rings[0], len(rim))
        points = self._mesh.points
        points[rim, 3:] += pull * (first[:, 3:] - points[rim, 3:])
        ways = [np.roll(way, step) for way in (rim, rim[::-1]) for step in range(len(rim))]
        untwisted = min(ways, key=lambda way: np.sum((points[way, :3] - first[:, :3]) ** 2))
        return self._loft(untwisted.tolist(), rings, material)

    def paint(self, grid: Grid, rows: Span, columns: Span, material: str) -> None:
        for face in self._faces_in(_columns(grid, columns)[rows[0] : rows[1] + 1]):
            self._mesh.materials[face] = material

    def skin(self) -> Skin:
        """The left side and its mirror image as one surface, subdivided once."""
        smooth = subdivided(self._both_sides())
        used = used_vertices(smooth)
        faces = [tuple(np.searchsorted(used, face).tolist()) for face in smooth.faces]
        points = smooth.points[used]
        return Skin(Mesh(points[:, :3], faces, smooth.materials), points[:, 3:], self._names)

    def _both_sides(self) -> Mesh:
        points = self._mesh.points
        whole = Mesh(points)
        swapped = points[:, [3 + self._names.index(opposite(name)) for name in self._names]]
        twins = np.array(whole.add(np.hstack([points[:, :3] * MIRROR, swapped])))
        middle = np.flatnonzero(np.abs(points[:, 0]) < 1e-9)
        whole.points[middle] = (whole.points[middle] + whole.points[twins[middle]]) / 2
        twins[middle] = middle
        for face, material in zip(self._mesh.faces, self._mesh.materials, strict=True):
            if points[list(face), 0].mean() > 0:
                whole.face(face, material)
                whole.face(twins[list(face)][::-1], material)
        return whole

    def _weighted(self, ring: Ring, count: int) -> Array:
        return np.hstack([ring.points(count), np.tile(shares(self._names, ring.bones), (count, 1))])

    def _loft(self, loop: list[int], rings: Sequence[Ring], material: str) -> Grid:
        loops = [loop]
        for ring in rings:
            material = ring.material or material
            loops.append(self._mesh.extend(loops[-1], self._weighted(ring, len(loop)), material))
        self._mesh.cap(loops[-1], self._mesh.points[loops[-1]].mean(axis=0), material)
        return np.array(loops)

    def _faces_in(self, block: Grid) -> list[int]:
        inside = set(block.ravel().tolist())
        return [index for index, face in enumerate(self._mesh.faces) if inside.issuperset(face)]
