"""Stores individuals as arrays, with a row for each. Breeding fills them in; a population freezes them."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..math3d.arrays import Bools, Floats, Ints
from .breeding.draws import Cohort
from .keyed_random import Keys
from .layout import GenomeLayout

NOBODY = -1


@dataclass
class Columns:
    ids: NDArray[Any]
    names: NDArray[Any]
    groups: NDArray[Any]
    male: Bools
    absent: Bools
    ages: Floats
    generations: Ints
    parents: Ints
    """(individuals, two or more): the rows of each one's parents, padded with NOBODY."""
    origins: Ints
    """(individuals, inherited features): the row that each feature came from, or NOBODY."""
    active: Ints
    """(individuals, columns), as is `passive`."""
    passive: Ints

    @classmethod
    def blank(cls, layout: GenomeLayout, count: int, parents: int = 2) -> Columns:
        return cls(
            ids=np.full(count, "", object),
            names=np.full(count, "", object),
            groups=np.full(count, "", object),
            male=np.zeros(count, bool),
            absent=np.zeros(count, bool),
            ages=np.zeros(count),
            generations=np.zeros(count, np.int32),
            parents=np.full((count, max(parents, 2)), NOBODY, np.int32),
            origins=np.full((count, len(layout.features)), NOBODY, np.int32),
            active=np.zeros((count, layout.width), np.int32),
            passive=np.zeros((count, layout.width), np.int32),
        )

    def __len__(self) -> int:
        return len(self.ids)

    def arrays(self) -> dict[str, NDArray[Any]]:
        return {field.name: getattr(self, field.name) for field in fields(self)}

    def with_room(self, layout: GenomeLayout, more: int, parents: int = 2) -> Columns:
        """A writable copy, followed by blank rows."""
        larger = Columns.blank(layout, len(self) + more, max(parents, self.parents.shape[1]))
        for name, array in self.arrays().items():
            getattr(larger, name)[tuple(slice(size) for size in array.shape)] = array
        return larger

    def keep(self, rows: Ints) -> Columns:
        """Keep these rows in this order, and return self. Arrays are replaced one by one to save memory."""
        moved = np.full(len(self) + 1, NOBODY, np.int32)
        moved[rows] = np.arange(len(rows))
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name)[rows])
        self.parents = moved[self.parents]
        for origins in self.origins.T:
            origins[:] = moved[origins]
        return self

    def shown(self, layout: GenomeLayout, rows: Ints | slice | Sequence[int]) -> Ints:
        """(..., columns): the values that these rows show as adults."""
        return layout.shown(self.active[rows], self.passive[rows])

    def cohort(self, rows: Ints | slice, keys: Keys) -> Cohort:
        return Cohort(keys, self.male[rows], self.ages[rows], self.groups[rows])
