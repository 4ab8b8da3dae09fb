"""The set as a lattice: how high the ground is, how far the nearest wall or edge, and what hides what."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ...diagnostics import GeneticError
from ...math3d.arrays import Floats, Ints
from ..scenery import Scenery
from .plane import Points, as_points, direction
from .raster import AROUND, SIDES, covered, pieces, runs, shifted

CELL = 0.125
"""A cell's side in metres. It grows up to twofold in a set that would have more than `_MOST_NODES`."""
_MOST_NODES = 4_000_000
_MARGIN = 20.0
"""The metres of open ground that are kept round all that is marked, if the whole ground is too large."""
_UNDERFOOT, _OVERHEAD = 0.25, 1.8
"""An obstacle is in the way between these heights above the ground."""
_HIGHEST_STEP = 0.3
_STEEPEST = np.radians(50)
_JUMPS = (8, 4, 2, 1, 1)
_FARTHEST = 15
"""Clearance is not measured beyond this many cells."""


@dataclass(frozen=True, eq=False)
class Terrain:
    origin: complex
    cell: float
    heights: Floats
    """(x, y) metres at each node, carried on a little past the ground's edge."""
    clearance: Floats
    """(x, y) metres to the nearest wall or edge."""
    skyline: Floats
    """(x, y) the height below which a line of sight is cut."""
    roofed: np.ndarray
    """(x, y) whether an obstacle lies above the node."""
    patches: Floats
    """(nodes, 4) the clearance in each cell as a + b u + c v + d u v."""

    def locate(self, points: Points) -> tuple[Ints, Floats, Floats]:
        """Return the flat node at each point's low cell corner, and how far across the cell it lies."""
        width, depth = self.heights.shape
        local = (points - self.origin) * (1 / self.cell)
        x = np.minimum(np.maximum(local.real, 0.0), width - 1.001)
        y = np.minimum(np.maximum(local.imag, 0.0), depth - 1.001)
        column, row = x.astype(np.int64), y.astype(np.int64)
        return column * depth + row, x - column, y - row

    def nearest(self, points: Points) -> Ints:
        return self.locate(points + self.cell * (0.5 + 0.5j))[0]

    def room(self, points: Points) -> tuple[Floats, Points]:
        """Return the metres to the nearest wall or edge, and their gradient, which is at most a unit long."""
        nodes, u, v = self.locate(points)
        a, b, c, d = self.patches.take(nodes, axis=0).T
        across = b + d * v
        return a + across * u + c * v, (across + 1j * (c + d * u)) * (1 / self.cell)

    def height(self, points: Floats) -> Floats:
        """Return the ground's (...,) heights at (..., 2) points."""
        nodes, u, v = self.locate(as_points(points))
        flat, depth = self.heights.ravel(), self.heights.shape[1]
        near = flat[nodes] * (1 - v) + flat[nodes + 1] * v
        return near * (1 - u) + (flat[nodes + depth] * (1 - v) + flat[nodes + depth + 1] * v) * u

    def is_clear(self, start: complex, end: complex, radius: float) -> bool:
        """Return whether a body can walk straight from one point to the other."""
        count = int(abs(end - start) / self.cell) + 2
        return bool(self.room(start + (end - start) / (count - 1) * np.arange(count))[0].min() >= radius)

    def freed(self, points: Points, radius: float) -> Points:
        """Move the points away from any wall that is nearer than `radius`."""
        for _ in range(4):
            room, away = self.room(points)
            points = points + direction(away) * np.maximum(radius - room, 0)
        return points

    def in_sight(self, eyes: Points, levels: Floats, targets: Points, target_levels: Floats) -> np.ndarray:
        """Return whether each straight line, between points at these heights, passes over all in its way."""
        counts = (np.abs(targets - eyes) / self.cell).astype(np.int64) + 1
        lines, places = runs(counts)
        share = places / counts[lines]
        nodes = self.nearest(eyes[lines] + (targets - eyes)[lines] * share)
        cut = self.skyline.ravel()[nodes] > levels[lines] + (target_levels - levels)[lines] * share
        return np.bincount(lines[cut], minlength=len(eyes)) == 0


def make_terrain(scenery: Scenery) -> Terrain:
    corner, cell, shape = _lattice(scenery)

    def in_cells(triangles: Floats) -> Floats:
        return (triangles.reshape(-1, 3, 3) - [*corner, 0]) / [cell, cell, 1]

    heights, firm = _ground(in_cells(scenery.ground), shape, cell)
    if not firm.any():
        remedy = "Mark a wide, level mesh as ground."
        raise GeneticError(f"The ground is too small or too steep to walk on. {remedy}")
    nodes = np.add.outer(np.arange(shape[0]), 1j * np.arange(shape[1])).astype(np.complex64)
    walls = np.where(firm, np.inf, nodes).astype(np.complex64)
    for x, y in SIDES:
        level = np.abs(shifted(heights, x, y, np.nan) - heights) <= _HIGHEST_STEP
        ledge = firm & ~(level & shifted(firm, x, y, False))
        walls[ledge] = nodes[ledge] + complex(x, y) / 2
    heights = _carried_on(heights)
    skyline, roofed = heights.copy(), np.zeros(shape, bool)
    obstacles = in_cells(scenery.obstacles)
    for points, low, high in pieces(obstacles, shape):
        x, y = np.rint(points).astype(np.int64).T
        floor = heights[x, y]
        roofed[x[low > floor], y[low > floor]] = True
        hit = (high > floor + _UNDERFOOT) & (low < floor + _OVERHEAD)
        solid = hit & firm[x, y]
        walls[x[solid], y[solid]] = as_points(points[solid])
        # Two nodes thick, so that no line of sight slips between the nodes of a thin wall.
        corners = np.minimum(points[hit].astype(np.int64), np.array(shape) - 2)
        for step in ((0, 0), (0, 1), (1, 0), (1, 1)):
            np.maximum.at(skyline, tuple((corners + step).T), high[hit])
    clearance = _distances(nodes, walls) * cell
    right, up, both = (shifted(clearance, x, y, 0) for x, y in ((1, 0), (0, 1), (1, 1)))
    patches = np.stack([clearance, right - clearance, up - clearance, both - right - up + clearance], axis=-1)
    return Terrain(complex(*corner), cell, heights, clearance, skyline, roofed, patches.reshape(-1, 4))


def _lattice(scenery: Scenery) -> tuple[Floats, float, tuple[int, int]]:
    """Return the low corner, the cell size and the shape of the lattice that covers the set."""
    if not len(scenery.ground):
        remedy = "Mark a mesh as ground, or put it in a collection 'Ground'."
        raise GeneticError(f"The set has no ground. {remedy}")
    ground = scenery.ground.reshape(-1, 3)[:, :2]
    low, high = ground.min(axis=0), ground.max(axis=0)
    if (high - low).prod() > _MOST_NODES * CELL**2 / 4:
        marks = [p.centre[:2] + side * p.radius for p in scenery.places.values() for side in (-1, 1)]
        lines = [points.reshape(-1, 3)[:, :2] for points in (scenery.obstacles, *scenery.paths.values())]
        used = np.clip(np.vstack([*marks, *lines]), low, high)
        used = used if len(used) else (low + high)[None] / 2
        low, high = np.maximum(low, used.min(axis=0) - _MARGIN), np.minimum(high, used.max(axis=0) + _MARGIN)
    size = high - low
    cell = max(CELL, float(np.sqrt(size.prod() / _MOST_NODES)))
    if cell > 2 * CELL:
        side = 2 * CELL * _MOST_NODES**0.5
        raise GeneticError(
            f"The set covers {size[0]:.0f} by {size[1]:.0f} m, and the most is {side:.0f} by {side:.0f} m. "
            "Mark less of it, or check the scene's unit scale."
        )
    width, depth = (np.ceil(size / cell).astype(int) + 7).tolist()
    return low - 3 * cell, cell, (width, depth)


def _ground(triangles: Floats, shape: tuple[int, int], cell: float) -> tuple[Floats, np.ndarray]:
    """Return the top of the ground at each node, NaN where there is none, and whether it can be stood on."""
    top, level = np.full((2, shape[0] * shape[1]), -np.inf)
    for nodes, heights, normals in covered(triangles, shape):
        gentle = np.hypot(normals[:, 0], normals[:, 1]) < np.abs(normals[:, 2]) * cell * np.tan(_STEEPEST)
        np.maximum.at(top, nodes, heights)
        np.maximum.at(level, nodes[gentle], heights[gentle])
    # A bevel on a stair is steep, and the gap between two planks is a hole, but a foot spans both.
    firm = (np.isfinite(level) & (level > top - 0.05)).reshape(shape)
    top = np.where(np.isfinite(top), top, np.nan).reshape(shape)
    for x, y in ((1, 0), (0, 1)):
        before, after = shifted(top, -x, -y, np.nan), shifted(top, x, y, np.nan)
        spanned = ~firm & shifted(firm, x, y, False) & shifted(firm, -x, -y, False)
        spanned &= np.abs(after - before) <= _HIGHEST_STEP
        top, firm = np.where(spanned, np.fmax(top, (before + after) / 2), top), firm | spanned
    firm[:3], firm[-3:], firm[:, :3], firm[:, -3:] = False, False, False, False
    return top, firm


def _carried_on(heights: Floats) -> Floats:
    """Extend the heights past the ground's edge, so that a foot which swings out finds a level there."""
    for x, y in SIDES * 4:
        heights = np.where(np.isnan(heights), shifted(heights, x, y, np.nan), heights)
    return np.nan_to_num(heights, nan=float(np.nanmin(heights)))


def _distances(nodes: np.ndarray, walls: np.ndarray) -> Floats:
    """Return the cells from each node to the nearest point of a wall, by jump flooding."""
    best = np.abs(walls - nodes)
    for jump in _JUMPS:
        for x, y in AROUND:
            offered = shifted(walls, x * jump, y * jump, np.inf)
            distances = np.abs(offered - nodes)
            np.copyto(walls, offered, where=distances < best)
            np.minimum(best, distances, out=best)
    return np.minimum(best, _FARTHEST).astype(float)
