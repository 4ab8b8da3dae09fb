"""Individuals as arrays, a row each. A population freezes them; breeding fills them in."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ..math3d.arrays import Bools, Floats, Ints
from .breeding.draws import People
from .keyed_random import Keys
from .layout import Layout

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
    """(individuals, two or more) rows, padded with NOBODY."""
    origins: Ints
    """(individuals, inherited features) rows, or NOBODY."""
    active: Ints
    """(individuals, columns), as is `passive`."""
    passive: Ints

    @classmethod
    def blank(cls, layout: Layout, count: int, parents: int = 2) -> Columns:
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

    def with_room(self, layout: Layout, more: int, parents: int = 2) -> Columns:
        """A writable copy, followed by blank rows."""
        larger = Columns.blank(layout, len(self) + more, max(parents, self.parents.shape[1]))
        for name, array in self.arrays().items():
            getattr(larger, name)[tuple(slice(size) for size in array.shape)] = array
        return larger

    def keep(self, rows: Ints) -> None:
        """Keep these rows, in this order. Arrays are replaced one by one, so that memory is not doubled."""
        moved = np.full(len(self) + 1, NOBODY, np.int32)
        moved[rows] = np.arange(len(rows))
        for field in fields(self):
            setattr(self, field.name, getattr(self, field.name)[rows])
        self.parents = moved[self.parents]
        for origins in self.origins.T:
            origins[:] = moved[origins]

    def taken(self, rows: Ints) -> Columns:
        copy = replace(self)
        copy.keep(rows)
        return copy

    def shown(self, layout: Layout, rows: Ints | slice | Sequence[int]) -> Ints:
        """(..., columns) adult values."""
        return layout.shown(self.active[rows], self.passive[rows])

    def people(self, rows: Ints | slice, keys: Keys) -> People:
        return People(keys, self.male[rows], self.ages[rows], self.groups[rows])
