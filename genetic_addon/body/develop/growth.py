"""Curves that say how height, maturity and hair colour change with age."""

from __future__ import annotations

from ..bindings import Curve, along

HEIGHT: Curve = (
    (0, 0.30), (1, 0.44), (2, 0.51), (4, 0.60), (6, 0.68), (8, 0.75), (10, 0.81), (12, 0.88), (14, 0.94),
    (16, 0.98), (18, 1.0),
)  # fmt: skip
"""Share of adult height, by age in years."""
AGEING: Curve = ((40, 0.0), (55, 0.3), (80, 1.0))
GREYING: Curve = ((48.0, 0.0), (62.0, 0.4), (80.0, 0.95))
GREY = (0.42, 0.41, 0.4)
_MATURITY: Curve = ((0, 0.1), (9, 0.25), (16, 0.9), (18, 1.0))


def maturity(age: float) -> float:
    """Return how much of an adult's sex shows at an age."""
    return along(_MATURITY, age)
