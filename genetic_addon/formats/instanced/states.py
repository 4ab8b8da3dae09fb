"""A state says where a character is and what it plays, from one moment on and until it is given another."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats, Ints
from .binary import Y_UP

STATE = np.dtype(
    [
        *(("position", "<f4", 3), ("heading", "<f4")),
        *(("velocity", "<f4", 3), ("turning", "<f4")),
        *(("clip", "<f4"), ("phase", "<f4"), ("rate", "<f4"), ("since", "<f4")),
        *(("old_clip", "<f4"), ("old_phase", "<f4"), ("old_rate", "<f4"), ("old_share", "<f4")),
        *(("old_velocity", "<f4", 3), ("fading", "<f4")),
        *(("size", "<f4"), ("prop", "<f4"), ("character", "<f4"), ("unused", "<f4")),
    ]
)
"""Six texels. docs/instanced.md explains each field."""


def new_states(characters: Ints, places: Floats, headings: Floats) -> np.ndarray:
    """Return states that stand at (n, 3) metres with Z up, turned by (n,) radians, and hold no prop."""
    states = np.zeros(len(places), STATE)
    states["position"], states["heading"], states["character"] = places @ Y_UP.T, headings, characters
    states["size"], states["prop"] = 1, -1
    return states


def as_texels(states: np.ndarray) -> Floats:
    return states.view("<f4").reshape(len(states), -1, 4)


def turned(vectors: Floats, headings: Floats) -> Floats:
    """Turn (n, 3) vectors of the format about its Y axis."""
    (x, y, z), cosines, sines = vectors.T, np.cos(headings), np.sin(headings)
    return np.column_stack([cosines * x + sines * z, y, cosines * z - sines * x])
