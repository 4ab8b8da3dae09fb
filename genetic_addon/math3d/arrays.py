"""Array types and sums shared by every layer. Shapes and units are stated where each array is used."""

from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray

Floats: TypeAlias = NDArray[np.floating[Any]]
Ints: TypeAlias = NDArray[np.integer[Any]]
Bools: TypeAlias = NDArray[np.bool_]


def transformed(points: Floats, matrix: Floats) -> Floats:
    """(..., 3) points under a (4, 4) or (3, 4) matrix."""
    return points @ matrix[:3, :3].T + matrix[:3, 3]


def smoothstep(shares: Floats) -> Floats:
    """0 up to 0 and 1 from 1 on, with no corner between."""
    shares = np.clip(shares, 0, 1)
    return shares * shares * (3 - 2 * shares)
