"""The eyeballs and eyebrows."""

import numpy as np

from .maths import spline, unit
from .mesh import Mesh, mirrored, tube
from .skull import CENTRE, EYE, EYE_RADIUS, on_face

BROW = (
    (0.0135, 1.6000, 0.0032),
    (0.0230, 1.6030, 0.0039),
    (0.0360, 1.6042, 0.0036),
    (0.0490, 1.6028, 0.0028),
    (0.0600, 1.5978, 0.0009),
)
"""Along the left brow: x, z and half its thickness."""

_RINGS = (
    (14, "Pupil"),
    (21, "Iris"),
    (27, "Iris"),
    (29, "Pupil"),
    *((degrees, "Eye_White") for degrees in (38, 49, 62, 78, 98, 122, 150)),
)
"""Degrees from the line of sight, and the material within each ring."""


def eyeballs() -> Mesh:
    mesh = Mesh()
    turn = np.linspace(0, 2 * np.pi, 24, endpoint=False)

    def ring(degrees: float) -> np.ndarray:
        sin, cos = np.sin(np.radians(degrees)), np.cos(np.radians(degrees))
        return EYE + EYE_RADIUS * np.stack(
            [sin * np.cos(turn), np.full(24, -cos), sin * np.sin(turn)], axis=1
        )

    loop = mesh.add(ring(6))
    mesh.cap(loop[::-1], ring(0)[0], "Pupil")
    for degrees, material in _RINGS:
        loop = mesh.extend(loop, ring(degrees), material)
    mesh.cap(loop, ring(180)[0], "Eye_White")
    return mirrored(mesh)


def eyebrows() -> Mesh:
    x, z, half = spline(BROW, 16).T
    half[0] *= 0.65
    path = on_face(x, z)
    brow = tube(path, unit(path - CENTRE), half, 0.0017, "Hair", around=8)
    # Laid back on to the skin, whose slope the tube does not know.
    skin = on_face(brow.points[:, 0], brow.points[:, 2])
    rise = np.tile(np.sin(np.linspace(0, 2 * np.pi, 8, endpoint=False)), len(path))
    skin[:, 1] -= 0.0007 + 0.0013 * np.append(rise, [0, 0])
    return mirrored(brow.moved(skin))
