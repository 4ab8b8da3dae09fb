"""How old the members of a crowd are, in whole years where the settings allow it."""

from __future__ import annotations

import numpy as np

from ...math3d.arrays import Floats
from ..genes import ADULT_AGE
from ..settings import Breeding

_MOST_LIVING = 3


def living_generations(settings: Breeding, generations: int) -> int:
    """How many of the last generations fit into the range of ages."""
    youngest, oldest = settings.ages
    return min(generations, _MOST_LIVING, 1 + int((oldest - youngest) // settings.parent_ages[0]))


def free_ages(settings: Breeding, draws: Floats) -> Floats:
    """Ages for those with no parent or child in the crowd: a share are children, and few are old."""
    youngest, oldest = settings.ages
    share = 1.0 if oldest < ADULT_AGE else 0.0 if youngest >= ADULT_AGE else settings.child_share
    child = _between(youngest, min(oldest, max(ADULT_AGE - 1, youngest)), draws / max(share, 1e-9))
    along = (draws - share) / max(1 - share, 1e-9)
    adult = _between(max(youngest, ADULT_AGE), oldest, _tapered(along))
    return np.where(draws < share, child, adult)


def eldest_ages(settings: Breeding, below: int, draws: Floats) -> Floats:
    """Ages for the first generation of a crowd, old enough to have `below` generations after it."""
    youngest, oldest = settings.ages
    least = youngest + below * settings.parent_ages[0]
    # Grandparents start later still, or the generation between would all be very young.
    usual = least + (below - 1) * (settings.parent_ages[1] - settings.parent_ages[0])
    # Few grandparents are very old, or hardly any grandchild would be a child.
    along = draws * draws * draws if below > 1 else _tapered(draws)
    return _between(max(min(usual, (least + oldest) / 2) // 1, least), oldest, along)


def children_ages(settings: Breeding, parents: Floats, below: int, draws: Floats) -> Floats:
    """Ages for children whose younger parents are this old, and who have `below` generations after them."""
    earliest, latest = settings.parent_ages
    least = settings.ages[0] + below * earliest
    return _between(np.maximum(parents - latest, least), parents - earliest, 1 - _tapered(draws))


def _tapered(draws: Floats) -> Floats:
    """Reshape uniform draws so that about half as many fall near 1 as near 0."""
    return draws * (0.65 + 0.35 * draws)


def _between(low: Floats | float, high: Floats | float, draws: Floats) -> Floats:
    return np.clip(np.floor(low + draws * (high + 1 - low)), low, high)
