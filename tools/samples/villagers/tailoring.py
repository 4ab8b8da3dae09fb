"""Cut cloth from the body's surface, and finish it with hems, bands and skirts."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from mathutils.bvhtree import BVHTree
from numpy.typing import ArrayLike

from .maths import Array, Y, Z, fold, length, nearest_on_segment, ramp, spline, unit
from .mesh import Mesh, borders, clipped, joined, lofted, normals, smoothed, tube
from .rig import SHOULDER, WRIST
from .skull import direction


def down_arm(points: Array) -> Array:
    """0 at the shoulder and all over the trunk and legs, 1 at the wrist, and more on the hand."""
    p = fold(points)
    along = 1.5 * nearest_on_segment(p, SHOULDER, SHOULDER + 1.5 * (WRIST - SHOULDER))[1]
    return along * (p[:, 0] > 0.165 + 0.2 * np.maximum(1.24 - p[:, 2], 0))


def below_neckline(points: Array, dip: float = 0, width: float = 0.05) -> Array:
    """Positive where a garment covers; `dip` lowers the front in a V of that half width."""
    x, y, z = fold(points).T
    notch = dip * np.maximum(1 - x / width, 0) * ramp(y, 0.01, -0.02)
    return 1.409 + 0.22 * y + 0.3 * np.maximum(x - 0.066, 0) - notch - z


def shell(body: Mesh, ease: ArrayLike, material: str) -> Mesh:
    """The whole body, `ease` metres larger, with its hollows bridged as cloth would bridge them."""
    out = unit(smoothed(body, normals(body), 3))
    start = body.points + out * np.reshape(ease, (-1, 1))
    points = start
    for _ in range(6):
        points = smoothed(body, points, 1)
        points = points + out * np.maximum(np.sum((start - points) * out, axis=1), 0)[:, None]
    return body.moved(points).painted(material)


def piping(cloth: Mesh, radius: float, material: str) -> Mesh:
    """A rolled edge round every opening, which also gives the cloth its thickness."""
    rolls = []
    for loop in borders(cloth):
        edge = cloth.points[[*loop, loop[0]]]
        along = np.concatenate([[0], np.cumsum(length(np.diff(edge, axis=0)))])
        stops = np.linspace(0, along[-1], int(np.clip(along[-1] / 0.014, 16, 56)), endpoint=False)
        path, up = (
            np.stack([np.interp(stops, along, axis) for axis in values.T], axis=1)
            for values in (edge, normals(cloth)[[*loop, loop[0]]])
        )
        tangent = unit(np.roll(path, -1, axis=0) - np.roll(path, 1, axis=0))
        across = unit(np.cross(up, tangent))
        up = np.cross(tangent, across)
        roll = Mesh()
        rings = [
            roll.add(path + radius * (a * across + u * up))
            for a, u in ((1, 0.5), (-1, 0.5), (-1, -1.4), (1, -1.4))
        ]
        for i in range(4):
            roll.bridge(rings[i - 1], rings[i], material)
        rolls.append(roll)
    return joined(*rolls)


def piped(cloth: Mesh, radius: float, material: str) -> Mesh:
    return joined(cloth, piping(cloth, radius, material))


def band(cloth: Mesh, position: Array, start: float, end: float, lift: float, material: str) -> Mesh:
    """A raised strip of the cloth where `position` (one value a vertex) lies between two values: a cuff."""
    raised = cloth.points + lift * normals(cloth)
    # The position rides along as a fourth coordinate, so that it survives the first cut.
    half = clipped(cloth.moved(np.column_stack([raised, position])), position - start)
    strip = clipped(half.moved(half.points[:, :3]), end - half.points[:, 3])
    return piped(strip.painted(material), lift * 0.8, material)


@dataclass(frozen=True)
class Dummy:
    """A surface to measure and pin things to."""

    mesh: Mesh

    @cached_property
    def _tree(self) -> BVHTree:
        return BVHTree.FromPolygons(self.mesh.points.tolist(), self.mesh.faces)

    def front(self, x: float, z: float, lift: float = 0) -> Array:
        return np.array(self._tree.ray_cast((x, -1, z), Y)[0]) - lift * Y

    def ring(self, z: float, lift: float, count: int = 48) -> Array:
        """Round the trunk at a height, from the front towards the left."""
        out = direction(np.arange(count) * 360 / count, 0)
        return np.array([self._tree.ray_cast(z * Z + 0.26 * d, -d)[0] for d in out]) + lift * out

    def cord(self, through: list[tuple[float, float]], width: float, material: str) -> Mesh:
        """A lace or strap down the front, through (x, z) points."""
        path = np.array([self.front(x, z, 0.002) for x, z in spline(through, 4 * len(through) - 3)])
        return tube(path, -Y, width, 0.0025, material, around=4)

    def belt(self, z: float, half_height: float, lift: float, material: str) -> Mesh:
        steps = (
            (-1, -0.004),
            (-1, lift - 0.002),
            (-0.75, lift),
            (0.75, lift),
            (1, lift - 0.002),
            (1, -0.004),
        )
        return lofted([self.ring(z + up * half_height, out) for up, out in steps], material)


def skirt_rings(waist: Array, hem: float, flare: float, pleat: float, rows: int) -> Array:
    """Rings (rows, around, 3) that fall from the waist's ring over the hips to the hem, in folds."""
    turn = np.linspace(0, 2 * np.pi, len(waist), endpoint=False)
    sin, cos = np.sin(turn), np.cos(turn)
    top = waist[0, 2]
    rings = []
    for t in np.linspace(0, 1, rows) ** 1.35:
        z = top + (hem - top) * t
        spread = flare * max(0.93 - z, 0) + pleat * t * (np.cos(12 * turn) + 0.5 * np.cos(5 * turn))
        x = (0.180 + spread) * np.sign(sin) * np.abs(sin) ** 0.85
        y = 0.010 - (0.121 + spread) * np.sign(cos) * np.abs(cos) ** 0.85
        over_hips = np.sin(np.pi / 2 * min((top - z) / 0.17, 1))
        ring = waist + over_hips * (np.stack([x, y, x], axis=1) - waist)
        ring[:, 2] = z
        rings.append(ring)
    return np.array(rings)


def skirt(rings: Array, material: str, trim: str) -> Mesh:
    """A skirt with a band of trim above its hem, turned under."""
    hem, rise = rings[-1], unit(rings[-2] - rings[-1])
    mesh = Mesh()
    loop = mesh.add(rings[0])
    for ring in (*rings[1:-1], hem + 0.024 * rise):
        loop = mesh.extend(loop, ring, material)
    for ring in (hem + 0.003 * rise, hem * (0.985, 0.985, 1), (hem + 0.02 * rise) * (0.96, 0.95, 1)):
        loop = mesh.extend(loop, ring, trim)
    return mesh
