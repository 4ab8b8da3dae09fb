"""Cuts a surface with a plane, to measure a trunk or a limb however it is meshed."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats, Ints

ANGLES = (np.arange(24) + 0.5) * np.pi / 12
"""The directions in which a section is measured, from its first axis toward its second."""
WAYS = np.column_stack([np.cos(ANGLES), np.sin(ANGLES)])


def outline(points: Floats, triangles: Ints, level: float) -> Floats:
    """Return the (n, 2, 2) line segments in which a surface meets the plane z = `level`."""
    above = points[:, 2] > level
    count = above.view(np.int8).take(triangles.T).sum(axis=0, dtype=np.int8)
    cut = triangles[(count == 1) | (count == 2)]
    following = np.roll(cut, 1, axis=1)
    crosses = above[cut] != above[following]
    starts, ends = points[cut[crosses]], points[following[crosses]]
    shares = (level - starts[:, 2:]) / (ends[:, 2:] - starts[:, 2:])
    return (starts + shares * (ends - starts))[:, :2].reshape(-1, 2, 2)


def radii(segments: Floats, centre: Floats) -> Floats:
    """Return how far it is from a (2,) centre to the first segment in each of `WAYS`, or NaN.

    The first is the skin or the tightest garment, so capes, skirts and packs do not count.
    """
    starts, steps = segments[:, 0] - centre, segments[:, 1] - segments[:, 0]
    x, y = WAYS.T[:, :, None]
    with np.errstate(divide="ignore", invalid="ignore"):
        across = x * steps[:, 1] - y * steps[:, 0]
        distances = (starts[:, 0] * steps[:, 1] - starts[:, 1] * steps[:, 0]) / across
        shares = (starts[:, 0] * y - starts[:, 1] * x) / across
        hit = (shares >= 0) & (shares <= 1) & (distances > 0)
    first = distances.min(axis=1, where=hit, initial=np.inf)
    return np.where(np.isfinite(first), first, np.nan)


def oval(segments: Floats, depth: float) -> Floats:
    """Return the middle's y, the half width and the half depth of an outline around (0, `depth`), or NaNs."""
    found = radii(segments, np.array([0.0, depth]))
    reach = found[:, None] * WAYS
    quarters = [reach[way * WAYS[:, axis] > 0.75, axis] for axis in (0, 1) for way in (1, -1)]
    if any(np.isnan(quarter).all() for quarter in quarters):
        return np.full(3, np.nan)
    left, right, back, front = (quarter[np.nanargmax(np.abs(quarter))] for quarter in quarters)
    return np.array([depth + (back + front) / 2, (left - right) / 2, (back - front) / 2])


def limb_radius(points: Floats, triangles: Ints, start: Floats, end: Floats, share: float) -> float:
    """Return the mean radius of a limb, at a share of the way between two joints, or NaN if it is open."""
    axes = np.linalg.svd((end - start)[None])[2][::-1]
    found = radii(outline((points - start - share * (end - start)) @ axes.T, triangles, 0.0), np.zeros(2))
    # Opposite radii add up to a diameter, wherever in the limb the bone lies.
    diameters = found.reshape(2, -1).sum(axis=0)
    return float(np.nanmedian(diameters) / 2) if np.isfinite(diameters).any() else np.nan
