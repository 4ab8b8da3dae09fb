"""The array types of every layer, and two array functions. Shapes and units are stated at each use."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def transformed(points: Floats, matrix: Floats) -> Floats:
    """Transform (..., 3) points by a (4, 4) or (3, 4) matrix."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def smoothstep(shares: Floats) -> Floats:
    """Rise smoothly from 0 at 0 to 1 at 1, and stay level beyond both."""
    shares = np.clip(shares, 0, 1)
    return shares * shares * (3 - 2 * shares)
