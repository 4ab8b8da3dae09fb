"""Fits one set of points, the chart, to every parent's face, so that a point means the same place on all.

The chart is the skin of one parent. Landmarks bring it near each other face. It is then drawn onto that
face from coarse to fine, each point towards skin that lies close and faces the same way.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Floats, transformed
from ....math3d.vectors import norms
from ...mesh.surface import Nearest, area_normals, barycentric, squared_distances
from ...pausing import Work
from ..model import LANDMARKS
from ..shaping.keys import MALE_KEY
from .heads import ALIGNING, Head, similarity
from .sampling import FINE, skin_mesh
from .smoothing import Cells, Kernel, closest

_STEPS = ((0.7, 3), (0.4, 3), (0.24, 3), (0.15, 3), (0.085, 2))
"""The reach of the smoothing in eye spans, and how many times the chart is drawn in at that reach."""
_FACING = 0.3
"""What a difference of 1 between unit normals counts for in a match, as a share of the reach."""
_SLIDING = 0.15
"""How firmly a match holds a point along the surface, beside 1 across it."""
_DAMPING = 0.05
"""It keeps a place that has few matches from moving far."""
_LANDMARK = 3.0
"""How many of the chart's points a landmark counts for, at a trust of 1."""
_DOUBT = 0.03
"""How far the first spline may miss a landmark to stay smooth."""
_TRUST = {
    "eye": 4.0, "lip_seam": 2.0, "mouth": 1.0, "lip": 0.5, "nose_root": 0.2, "nos": 0.5, "chin": 0.1,
    "ear": 0.1, "brow": 0.05, "cheek": 0.02, "jaw": 0.02, "forehead": 0.01, "": 0.003,
}  # fmt: skip
"""How exactly a landmark marks a place, by the start of its name. A lid's edge does, and a cheek does not."""


@dataclass(frozen=True, eq=False)
class Match:
    """A head with the chart on it. All heads of one chart are in one space, and of one size."""

    head: Head
    points: Floats
    """(points, 3)"""
    spacing: Floats
    """(points,)"""
    facets: Floats
    """(points,): the size of the triangle under each, as the root of its area."""
    maleness: Floats
    """(points, 3): from this face as a woman's to this face as a man's, at one size."""


def matched(heads: Sequence[Head], nearest: Nearest) -> Work[list[Match]]:
    """Return each head's match. The order of the heads makes no difference."""
    chart = _most_typical(heads)
    points = np.concatenate([chart.points, chart.landmarks])
    spacing = np.concatenate([chart.spacing, np.full(len(LANDMARKS), FINE)])
    grids = [Cells.of(points, spacing, reach) for reach, _ in _STEPS]
    kernels = [Kernel.of(points, cells) for cells in grids]
    matches = []
    for head in heads:
        yield
        fitted = chart.points
        if head is not chart:
            head = head.laid_over(chart)
            fitted = _fitted(chart, head, grids, kernels)
        matches.append(_match(head, fitted, chart.spacing, nearest))
    return matches


def _match(head: Head, fitted: Floats, spacing: Floats, nearest: Nearest) -> Match:
    skin, triangles = skin_mesh(head)
    count, points = len(fitted), np.concatenate([fitted, head.landmarks])
    found, places = nearest(skin, triangles, points)
    corners = triangles[found]
    shares = barycentric(skin[corners], places)
    male = points + np.einsum("nc,nca->na", shares, (skin_mesh(head, {MALE_KEY: 1.0})[0] - skin)[corners])
    male = transformed(male[:count], similarity(male[count:], head.landmarks, ALIGNING))
    return Match(head, fitted, spacing, np.sqrt(norms(area_normals(skin[corners[:count]]))), male - fitted)


def _most_typical(heads: Sequence[Head]) -> Head:
    """Return, of the heads that show most features, the one that is nearest to the others."""
    most = max(head.seen.sum() for head in heads)
    by_name = sorted(heads, key=lambda head: head.template.name)
    full = [head for head in by_name if head.seen.sum() >= most - 2]
    shapes = np.array([head.laid_over(full[0]).landmarks for head in full])
    return full[int(np.argmin(norms(shapes - np.median(shapes, axis=0)).mean(axis=1).round(3)))]


def _fitted(chart: Head, head: Head, grids: Sequence[Cells], kernels: Sequence[Kernel]) -> Floats:
    count = len(chart.points)
    trust = _trust(chart, head)
    points = np.concatenate([chart.points, chart.landmarks])
    points = points + _spline(chart.landmarks, head.landmarks - chart.landmarks, trust, points)
    for (reach, repeats), cells, kernel in zip(_STEPS, grids, kernels, strict=True):
        # A narrow kernel would leave a kink at each landmark, so their hold loosens.
        held = (_LANDMARK * trust * min(1, reach / 0.3) ** 3)[:, None, None] * np.eye(3)
        for turn in range(repeats):
            stiffness, pulls = _pulls(points[:count], chart.normals, head, reach, turn)
            stiffness = np.concatenate([stiffness, held])
            pulls = np.concatenate([pulls, held[:, :1, 0] * (head.landmarks - points[count:])])
            # Each place takes the one shift that best satisfies the matches around it.
            sums = kernel(cells.means(np.column_stack([stiffness.reshape(-1, 9), pulls])))
            stiffness = sums[:, :9].reshape(-1, 3, 3) + _DAMPING * np.eye(3)
            points += np.linalg.solve(stiffness, sums[:, 9:, None])[..., 0]
    return points[:count]


def _trust(chart: Head, head: Head) -> Floats:
    """Return (landmarks,) weights. One that was guessed, or lies far out of line, counts for little."""
    exact = np.array(
        [next(_TRUST[start] for start in _TRUST if name.startswith(start)) for name in LANDMARKS]
    )
    apart = norms(head.landmarks - chart.landmarks)
    astray = (apart / (3 * np.median(apart) + 0.03)) ** 8
    return exact * np.where(chart.seen & head.seen, 1, 0.02) / (1 + astray)


def _spline(landmarks: Floats, shifts: Floats, trust: Floats, points: Floats) -> Floats:
    """Return the (n, 3) shifts of points under a thin-plate spline that nearly meets the landmarks' own."""

    def terms(at: Floats) -> Floats:
        return np.column_stack([-np.sqrt(squared_distances(at, landmarks)), np.ones(len(at)), at])

    count = len(landmarks)
    system = np.zeros((count + 4, count + 4))
    system[:count] = terms(landmarks)
    system[count:, :count] = system[:count, count:].T
    system += np.diag([*(_DOUBT / trust), -1e-9, -1e-9, -1e-9, -1e-9])
    return terms(points) @ np.linalg.solve(system, np.concatenate([shifts, np.zeros((4, 3))]))


def _pulls(points: Floats, normals: Floats, head: Head, reach: float, turn: int) -> tuple[Floats, Floats]:
    """Match both ways. Return the (n, 3, 3) stiffness and the (n, 3) force of the springs on each point."""
    ours = np.column_stack([points, normals * _FACING * reach])
    theirs = np.column_stack([head.points, head.normals * _FACING * reach])
    limit = 0.06 + 0.35 * reach
    # A wide kernel averages so many matches that a few of them will do, and others are taken each turn.
    step = round(reach / 0.075)
    asked, asking = (np.arange(turn % step, len(each), step) for each in (ours, theirs))
    sparse = (step + 2) // 3
    there, gaps = closest(ours[asked], theirs[::sparse], limit)
    back, back_gaps = closest(theirs[asking], ours[::sparse], limit)
    rows, targets = np.concatenate([asked, back * sparse]), np.concatenate([there * sparse, asking])
    weights = (1 - (np.concatenate([gaps, back_gaps]) / limit) ** 2) ** 2 * step / 2
    across, offsets = head.normals[targets], head.points[targets] - points[rows]
    # Skin that the other head lacks finds its match at an edge, off to one side.
    aside = norms(np.cross(offsets, across))
    weights /= 1 + (aside / (0.03 + 0.12 * reach)) ** 4
    springs = weights[:, None, None] * (across[:, :, None] * across[:, None] + _SLIDING * np.eye(3))
    terms = np.column_stack([springs.reshape(-1, 9), np.einsum("nab,nb->na", springs, offsets)])
    sums = np.column_stack([np.bincount(rows, term, len(points)) for term in terms.T]).astype(float)
    return sums[:, :9].reshape(-1, 3, 3), sums[:, 9:]
