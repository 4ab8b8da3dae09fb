"""Carries the labels of points over to a coarse grid on their material's picture, and tidies them there."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.colour import Colour, as_colour
from ...mesh.surface import connected
from ..materials import Material
from .labels import HAIR, IRIS, KEPT, OPEN, SKIN, Labels
from .places import Places
from .samples import Role, Samples, grid_of
from .tones import ALIKE, distances, has_hue, is_bleached, tones_of

_SIDES = ((0, 1), (0, -1), (1, 0), (-1, 0))
_SMOOTH_STEP, _FURTHEST, _GROWTH = 0.035, 0.15, 8
"""A region grows through gradients, in steps of tone this small, to this distance, by so many cells."""
_SWATCH_STEP = 0.008
_PLAIN_PICTURE = 128 * 128
"""A picture this small may be a single gradient."""
_LEAST_BEARD = 0.06
_GUTTER = 10
"""Labels reach so many cells beyond their faces, so that a distant mip level shows no old colour."""


@dataclass(frozen=True, eq=False)
class Cells:
    labels: Ints
    """(rows, columns)"""
    colours: Floats
    """(rows, columns, 3): what the points of that label show there."""
    areas: Floats
    """(rows, columns): the share of the character's surface, which is 0 in a gutter."""
    lips: Bools
    beard: Bools
    """(rows, columns): where a painted beard grows, however thinly."""
    is_palette: bool
    """Whether faces all over the body share its cells, so that it holds colours and no drawing."""


def cells_of(material: Material, own: Bools, samples: Samples, labels: Labels, places: Places) -> Cells:
    """Return the cells of a material. Where faces share a cell, as in a palette, the larger area decides."""
    rows, columns = grid_of(material.picture)[2]
    count, cells, given, areas = rows * columns, samples.cells[own], labels.of_points[own], samples.areas[own]
    # A viewer looks at the head first.
    weights = areas * np.where((given == HAIR) | (given == SKIN) & places.face[own], 4, 1) + 1e-12
    weights *= np.where(samples.groups[own] >= 0, 1000, 1)
    is_palette = material.picture is None or _is_shared(cells, samples.positions[own], areas, samples.height)
    is_palette = is_palette or (count <= _PLAIN_PICTURE and not _swatches(material).any())
    swatches = _swatches(material) if is_palette else np.arange(count)
    votes = np.bincount(swatches[cells] * len(labels.names) + given, weights, count * len(labels.names))
    votes = votes.reshape(count, -1)
    winners = votes.argmax(axis=1).astype(np.int8)
    if is_palette:  # Where eyes share their colour with hair, brows or clothes, it must stay.
        in_eyes = places.eyes[own] | (samples.roles[own] == Role.EYE)
        eyes = np.bincount(swatches[cells], areas * (in_eyes & ((given == KEPT) | (given == IRIS))), count)
        is_eye = eyes > 0.2 * samples.areas[places.eyes & np.isin(labels.of_points, (KEPT, IRIS))].sum()
        winners[
            is_eye & np.where(winners == IRIS, votes[:, HAIR] > 0.2 * votes[:, IRIS], winners != SKIN)
        ] = KEPT
    winners = winners[swatches]
    weights *= (winners[cells] == given) | is_palette
    total = np.bincount(cells, weights, count)
    sums = np.array([np.bincount(cells, weights * channel, count) for channel in samples.texels[own].T])
    colours = (sums / np.maximum(total, 1e-30)).T.astype(np.float32, order="C").reshape(rows, columns, 3)
    grid, used = winners.reshape(rows, columns), total.reshape(rows, columns) > 0
    covered = np.bincount(cells, areas, count).reshape(rows, columns).astype(np.float32)
    if is_palette:
        nowhere = np.zeros_like(used)
        return Cells(grid, material.base_colour((rows, columns)), covered, nowhere, nowhere, True)
    scalp, lips, beard = (
        np.bincount(cells, one[own], count).reshape(used.shape) > 0
        for one in (places.scalp, places.lips, places.beard)
    )
    spots = np.zeros((count, 3), np.float32)
    corner = (0, samples.positions[:, 1].min(), samples.positions[:, 2].min())
    spots[cells] = np.abs(samples.positions[own] - corner) / samples.height
    _grow(grid, used, colours, spots, labels.colours[SKIN])
    _close_holes(grid, used, scalp)
    if (grid[beard] == HAIR).sum() < _LEAST_BEARD * beard.sum():
        beard[:] = False
    _fill_gutters(grid, used, colours)
    # A gutter is often filled with the skin's colour, whatever it lies beside.
    outside = ~used & (box_mean(used, 1) < 0.5) & (box_mean(used & (grid > IRIS), 2) == 0)
    if (grid == SKIN).any():
        gutter = material.base_colour((rows, columns))[outside]
        is_skin = distances(tones_of(gutter), labels.colours[SKIN]) < ALIKE
        bare = tuple(index[is_skin] for index in outside.nonzero())
        grid[bare], colours[bare] = SKIN, gutter[is_skin]
    return Cells(grid, colours, covered, lips, beard, False)


def _is_shared(cells: Ints, positions: Floats, areas: Floats, height: float) -> bool:
    """Return whether most points share their cell with distant ones, other than their mirror images."""
    counts = np.maximum(np.bincount(cells), 1)
    x, y, z = (
        at - (np.bincount(cells, at) / counts)[cells] for at in (np.abs(positions[:, 0]), *positions.T[1:])
    )
    return bool(areas[x * x + y * y + z * z > (0.02 * height) ** 2].sum() > 0.4 * areas.sum())


def _swatches(material: Material) -> Ints:
    """Return (cells,) labels of a palette's swatches, each of which may be a gradient."""
    colours = material.base_colour(tuple(grid_of(material.picture)[2]))
    tones, every = tones_of(colours.reshape(-1, 3)), np.arange(colours.size // 3)
    starts, ends = (
        np.tile(every, 2),
        np.concatenate([neighbours(every, colours.shape, step) for step in _SIDES[::2]]),
    )
    joined = np.linalg.norm(tones[:, starts] - tones[:, ends], axis=0) < _SWATCH_STEP
    return connected(starts[joined], ends[joined], len(every))


def box_mean(values: Floats | Bools, radius: int) -> Floats:
    """Return the mean of (rows, columns) values over a square around each."""
    result = np.pad(values.astype(np.float32), radius, "edge")
    for _ in range(2):
        result = sum(result[n : len(result) - 2 * radius + n] for n in range(2 * radius + 1)).T  # type: ignore[union-attr]
    return result / np.float32((2 * radius + 1) ** 2)


def neighbours(cells: Ints, shape: tuple[int, ...], step: tuple[int, ...]) -> Ints:
    """Return the flat indices of the cells that lie a step away, staying inside the grid."""
    row, column = np.divmod(cells, shape[1])
    return np.clip(row + step[0], 0, shape[0] - 1) * shape[1] + np.clip(column + step[1], 0, shape[1] - 1)


def _grow(grid: Ints, used: Bools, colours: Floats, spots: Floats, skin: Colour) -> None:
    """Let each region take the open cells that its colour shades into, such as a red knee.

    `spots` is (cells, 3): where each lies on the body, in heights, so that nothing leaps a gutter.
    """
    flat, open_cells = grid.reshape(-1), np.flatnonzero(used & (grid == OPEN))
    tones = tones_of(colours.reshape(-1, 3))
    sides = [neighbours(open_cells, grid.shape, step) for step in _SIDES]
    smooth = [np.linalg.norm(tones[:, side] - tones[:, open_cells], axis=0) < _SMOOTH_STEP for side in sides]
    for side, joined in zip(sides, smooth, strict=True):
        joined &= np.abs(spots[side] - spots[open_cells]).max(axis=1) < 0.04
    near = np.zeros((max(int(flat.max()), SKIN) + 1, len(open_cells)), bool)
    for label in set(np.unique(flat).tolist()) - {OPEN, KEPT, IRIS}:
        typical = as_colour(np.median(colours[grid == label][::7], axis=0))
        near[label] = distances(tones[:, open_cells], typical) < _FURTHEST
        if label > IRIS:  # A navy tie is no shade of a black suit.
            near[label] &= has_hue(tones[:, open_cells], typical, 1.4)
    near[SKIN] &= ~is_bleached(tones[:, open_cells], skin)
    for _ in range(_GROWTH):
        for side, joined in zip(sides, smooth, strict=True):
            taken = joined & near[flat[side], np.arange(len(side))] & (flat[open_cells] == OPEN)
            flat[open_cells[taken]] = flat[side[taken]]


def _close_holes(grid: Ints, used: Bools, scalp: Bools) -> None:
    """Give the skin its moles and the hair its highlights. Drop specks, and slivers along a hem."""
    covered = np.maximum(box_mean(used, 2), 0.6)
    skin, hair = (box_mean(used & (grid == label), 2) / covered for label in (SKIN, HAIR))
    grid[used & (grid == OPEN) & (skin + hair > 0.7) & (skin > hair)] = SKIN
    grid[used & scalp & ((grid == OPEN) | (grid == SKIN)) & (hair > 0.55)] = HAIR
    grid[used & (grid == SKIN) & (skin + hair < 0.17) & (covered > 0.9)] = OPEN
    for label in range(IRIS + 1, int(grid.max()) + 1):
        grid[(grid == label) & (box_mean(used & (grid == label), 2) < 0.27 * covered) & (skin > 0)] = OPEN


def _fill_gutters(grid: Ints, used: Bools, colours: Floats) -> None:
    flat, filled, colours = grid.reshape(-1), used.flatten(), colours.reshape(-1, 3)
    empty = np.flatnonzero(~filled)
    sides = [neighbours(empty, grid.shape, step) for step in _SIDES]
    for _ in range(_GUTTER):
        before = filled.copy()
        for side in sides:
            reached = before[side] & ~filled[empty]
            new, old = empty[reached], side[reached]
            flat[new], colours[new], filled[new] = flat[old], colours[old], True
