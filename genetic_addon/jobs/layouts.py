"""Where the members of a crowd stand. Each has a radius, and no two circles overlap.

Every layout gives (characters, 3) places and (characters,) turns about Z, where 0 faces -Y.
"""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from ..body.mesh.surface import area_normals
from ..diagnostics import GeneticError
from ..genetics.keyed_random import label, mix, numbered, uniform
from ..math3d.arrays import Floats

_TRIES = 200
"""Places that are tried for each character before a surface counts as full."""
_STEEPEST = np.radians(50)


def on_grid(radii: Floats, columns: int) -> tuple[Floats, Floats]:
    """Place the characters around the origin, row behind row."""
    cells = np.arange(len(radii))
    places = np.stack([cells % columns, cells // columns, 0 * cells], axis=1) * 2.0 * radii.max()
    return places - places.max(axis=0) / 2, np.zeros(len(radii))


def along_path(radii: Floats, splines: Sequence[Floats]) -> tuple[Floats, Floats]:
    """Spread the characters evenly over (points, 3) lines, and facing along them."""
    nowhere = [np.zeros((0, 3))]
    starts = np.concatenate([spline[:-1] for spline in splines] or nowhere)
    steps = np.concatenate([np.diff(spline, axis=0) for spline in splines] or nowhere)
    lengths = np.linalg.norm(steps, axis=1)
    ends = np.cumsum(lengths)
    total, found = float(lengths.sum()), 0
    # Bends and crossings waste room, so where even gaps do not fit, close up.
    for pace in np.linspace(total / len(radii), 0, 5) if total else ():
        room, turns, at = _Occupancy(radii), [], pace / 2
        while at <= total and not room.full:
            piece = min(int(np.searchsorted(ends, at, "right")), len(ends) - 1)
            step = steps[piece]
            if room.take(starts[piece] + step * (1 - (ends[piece] - at) / max(lengths[piece], 1e-30))):
                turns.append(np.arctan2(step[0], -step[1]))
                at += pace
            else:
                at += radii.min() / 20
        if room.full:
            return np.array(room.places), np.array(turns)
        found = len(turns)
    raise GeneticError(
        f"Only {found} of {len(radii)} characters fit along the curve. Lengthen it, or lower Count or Gap."
    )


def on_surface(radii: Floats, triangles: Floats, weights: Floats, seed: int) -> tuple[Floats, Floats]:
    """Scatter the characters over (triangles, 3, 3) as densely as the corners' weights say, off any wall."""
    normals = area_normals(triangles)
    areas = np.linalg.norm(normals, axis=1)
    level = np.abs(normals[:, 2]) >= np.cos(_STEEPEST) * areas
    # A closed shape has a top to stand on and an underside; a lone sheet may face either way.
    if (level & (normals[:, 2] > 0)).any():
        level &= normals[:, 2] > 0
    chances = np.cumsum(areas * level * weights.max(axis=1))
    if not len(chances) or not chances[-1]:
        raise GeneticError("The surface has no level ground with any weight. Paint some, or choose another.")
    room, key = _Occupancy(radii), label("scatter", seed)
    for batch in range(_TRIES):
        keys = mix(numbered(key, np.arange(max(len(radii), 50))), label("batch", batch))
        which, first, second, keep = (uniform(keys, label(name)) for name in ("face", "u", "v", "keep"))
        faces, root = np.searchsorted(chances, which * chances[-1], "right"), np.sqrt(first)
        shares = np.stack([1 - root, root * (1 - second), root * second], axis=1)
        kept = keep * weights[faces].max(axis=1) < (shares * weights[faces]).sum(axis=1)
        for place in np.einsum("nc,ncd->nd", shares, triangles[faces])[kept]:
            if room.take(place) and room.full:
                turns = uniform(numbered(key, np.arange(len(radii))), label("turn")) * 2 * np.pi
                return np.array(room.places), turns
    raise GeneticError(
        f"Only {len(room.places)} of {len(radii)} characters fit on the surface. "
        "Enlarge it, or lower Count or Gap."
    )


class _Occupancy:
    """Gives each character in turn a place, if its circle, seen from above, is clear of those before."""

    def __init__(self, radii: Floats) -> None:
        self.places: list[Floats] = []
        self._radii, self._side = radii.tolist(), 2 * float(radii.max())
        self._cells: dict[tuple[int, int], list[tuple[float, float, float]]] = {}

    @property
    def full(self) -> bool:
        return len(self.places) == len(self._radii)

    def take(self, place: Floats) -> bool:
        x, y, radius = float(place[0]), float(place[1]), self._radii[len(self.places)]
        column, row = int(x // self._side), int(y // self._side)
        near = (self._cells.get((column + i, row + j), ()) for i in (-1, 0, 1) for j in (-1, 0, 1))
        if any((x - u) ** 2 + (y - v) ** 2 < (radius + other) ** 2 for cell in near for u, v, other in cell):
            return False
        self._cells.setdefault((column, row), []).append((x, y, radius))
        self.places.append(place)
        return True
