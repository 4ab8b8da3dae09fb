"""The head's mesh: a grid cast on to the skull, with loops let in round the eyes, mouth and ears."""

from collections.abc import Sequence

import numpy as np

from . import face, skull
from .maths import Array, length, ramp, spline, unit
from .mesh import Mesh

COLUMNS = 96
ROWS = 60
NECK_HEIGHT = 1.438


def _grid() -> Array:
    """Points (rows, columns, 3) from the neck up, closest together on the face."""
    half = spline([[0], [12], [26], [42], [68], [116], [180]], COLUMNS // 2 + 1)[:, 0]
    elevation = np.linspace(-80, 82, 220)
    even = np.linspace(0, 180, len(half))
    columns = []
    azimuths = half[:, None] + np.outer(even - half, ramp(elevation, -48, -75))
    for line in skull.cast(skull.bare_head, skull.CENTRE, skull.direction(azimuths, elevation)):
        z = line[:, 2]
        density = 0.32 + ramp(z, 1.44, 1.485) * (0.68 - 0.80 * ramp(z, 1.615, 1.655))
        density += 0.45 * ramp(np.abs(z - 1.53), 0.022, 0.008)
        along = np.concatenate([[0], np.cumsum(length(np.diff(line, axis=0)) * density[1:])])
        stops = np.linspace(np.interp(NECK_HEIGHT, z[:90], along[:90]), along[-1], ROWS)
        columns.append(np.stack([np.interp(stops, along, axis) for axis in line.T], axis=1))
    left = skull.cast(skull.head, skull.CENTRE, unit(np.stack(columns, axis=1) - skull.CENTRE))
    left[:, [0, -1], 0] = 0
    return np.concatenate([left, left[:, -2:0:-1] * (-1, 1, 1)], axis=1)


def _nearest(grid: Array, point: Array) -> tuple[int, int]:
    return divmod(int(np.argmin(length(grid - point))), COLUMNS)


def _cell(grid: Array, x: float, z: float) -> tuple[int, int]:
    return _nearest(grid, skull.on_face(np.array(x), np.array(z)))


def _opening(index: Array, rows: range, columns: range, cut: set[frozenset[int]]) -> tuple[list[int], Array]:
    """Add a block of cells to `cut`; return the loop round it and each vertex's angle about the middle."""
    cut.update(frozenset(index[[r, r, r + 1, r + 1], [c, c + 1, c + 1, c]]) for r in rows for c in columns)
    cells = (
        [(rows.start, c) for c in columns]
        + [(r, columns.stop) for r in rows]
        + [(rows.stop, c + 1) for c in reversed(columns)]
        + [(r + 1, columns.start) for r in reversed(rows)]
    )
    row, column = np.array(cells).T
    up, across = (row - row.mean()) / len(rows), (column - column.mean()) / len(columns)
    return list(index[row, column]), np.arctan2(up, across)


def _even(start: int, stop: int) -> range:
    """A span with a middle row, for the corners of the eyes and the mouth."""
    return range(start - (stop - start) % 2, stop)


def _join_neck(mesh: Mesh, coarse: Sequence[int], fine: Sequence[int]) -> None:
    """Bridge a loop to one three times as fine, in quads."""
    for i, a in enumerate(coarse):
        b = coarse[(i + 1) % len(coarse)]
        f = [fine[(3 * i + step) % len(fine)] for step in range(4)]
        below = np.array([[2, 1], [1, 2]]) @ mesh.points[[a, b]] / 3
        m, n = mesh.add((below + mesh.points[f[1:3]]) / 2)
        for quad in ((a, m, f[1], f[0]), (m, n, f[2], f[1]), (n, b, f[3], f[2]), (a, b, n, m)):
            mesh.face(quad)


def add_head(mesh: Mesh, neck: Sequence[int]) -> face.Marks:
    """Grow the head on the neck's loop, which starts at the throat and runs to the left."""
    grid = _grid()
    index = np.reshape(mesh.add(grid.reshape(-1, 3)), (ROWS, COLUMNS))
    _join_neck(mesh, neck, index[0])
    mesh.cap(index[-1], skull.cast(skull.head, skull.CENTRE, skull.direction(0, 90)))
    marks = face.Marks()
    cut: set[frozenset[int]] = set()

    reach = _cell(grid, 0.037, skull.MOUTH[2])[1]
    rows = _even(_cell(grid, 0, 1.483)[0], _cell(grid, 0, 1.515)[0])
    face.add_mouth(mesh, marks, *_opening(index, rows, range(-reach, reach), cut))

    eye_rows = _even(_cell(grid, skull.EYE[0], 1.554)[0], _cell(grid, skull.EYE[0], 1.597)[0])
    eye_columns = range(_cell(grid, 0.0115, skull.EYE[2])[1], _cell(grid, 0.064, skull.EYE[2])[1])
    row, column = _nearest(grid, skull.EAR)
    for side in (1, -1):
        half = index[:, (side * np.arange(COLUMNS)) % COLUMNS]
        face.add_eye(mesh, marks, side, *_opening(half, eye_rows, eye_columns, cut))
        ear = _opening(half, range(row - 5, row + 5), range(column - 1, column + 1), cut)[0]
        face.add_ear(mesh, marks, side, ear)

    for r in range(ROWS - 1):
        for c in range(-1, COLUMNS - 1):
            quad = index[[r, r, r + 1, r + 1], [c, c + 1, c + 1, c]]
            if frozenset(quad) not in cut:
                mesh.face(quad)
    return marks
