"""Carries a difference between two matched faces over to every vertex on and around one of them.

The result is a smooth function of position alone, so split seams stay shut, closed lips stay closed, and
lashes, hair and glasses move with the skin beneath them.
"""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Floats
from .chart import Match
from .smoothing import Cells, Kernel

REACHES = (1.3, 0.6, 0.3, 0.15, 0.085)
"""In eye spans. Each level of detail takes up what the coarser ones left."""
_PASSES = (1, 1, 2, 3, 3)
"""How often each level is fitted to what it has left itself, which sharpens it."""
_STEADY = 0.02
"""It keeps the stretch of the whole head small in a direction in which the face says little."""


@dataclass(frozen=True, eq=False)
class Warp:
    stretch: Floats
    """(4, chart): from shifts of the chart to the affine map that fits them best."""
    chart: Floats
    """(chart, 4): its points about their middle, and 1."""
    points: Floats
    """(points, 4): the same for the points that are moved."""
    levels: tuple[tuple[Cells, Kernel, Kernel], ...]
    """For each of `REACHES`: the chart's cells, and the kernels onto the chart and onto the points."""

    @classmethod
    def of(cls, match: Match, points: Floats) -> Warp:
        weights = match.spacing**2 / (match.spacing**2).sum()
        middle = weights @ match.points
        chart, moved = (
            np.column_stack([each - middle, np.ones(len(each))]) for each in (match.points, points)
        )
        weighed = chart.T * weights
        stretch = np.linalg.solve(weighed @ chart + np.diag([_STEADY] * 3 + [0]), weighed)
        grids = [Cells.of(match.points, match.spacing, reach) for reach in REACHES]
        levels = tuple((cells, Kernel.of(match.points, cells), Kernel.of(points, cells)) for cells in grids)
        return cls(stretch, chart.astype(np.float32), moved.astype(np.float32), levels)

    def __call__(self, shifts: Floats) -> Floats:
        """Split (chart, k) shifts into (levels, points, k), from the whole head's stretch to the finest."""
        affine = (self.stretch @ shifts).astype(np.float32)
        left = shifts.astype(np.float32) - self.chart @ affine
        levels: list[Floats] = [self.points @ affine]
        for (cells, onto_chart, onto_points), passes in zip(self.levels, _PASSES, strict=True):
            total = np.zeros((len(cells.centres), shifts.shape[1]), np.float32)
            for _ in range(passes):
                means = cells.means(left)
                total += means
                left -= onto_chart(means)
            levels.append(onto_points(total))
        return np.array(levels)
