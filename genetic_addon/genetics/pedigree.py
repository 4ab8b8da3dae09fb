"""Finds relatives. `parents` is (individuals, two or more) rows, padded with NOBODY."""

from __future__ import annotations

from graphlib import CycleError, TopologicalSorter

import numpy as np

from ..math3d.arrays import Bools, Ints
from .columns import NOBODY


class Kin:
    """Steps through a pedigree for many individuals at once.

    Each step takes rows and returns pairs: an index into those rows, and the row of a relative.
    """

    def __init__(self, parents: Ints) -> None:
        self._parents = parents
        flat = parents.ravel()
        order = np.argsort(flat, kind="stable")
        self._children = order // parents.shape[1]
        self._edges = flat[order].astype(np.int64) * len(parents) + self._children

    def parents(self, rows: Ints) -> tuple[Ints, Ints]:
        owners, slots = np.nonzero(self._parents[rows] != NOBODY)
        return owners, self._parents[rows[owners], slots]

    def children(self, rows: Ints, before: int | None = None) -> tuple[Ints, Ints]:
        """The children of these rows. With `before`, only those in earlier rows are found."""
        size = len(self._parents)
        first = rows.astype(np.int64) * size
        starts = np.searchsorted(self._edges, first)
        counts = np.searchsorted(self._edges, first + (size if before is None else before)) - starts
        owners = np.repeat(np.arange(len(rows)), counts)
        return owners, self._children[np.arange(len(owners)) + (starts - np.cumsum(counts) + counts)[owners]]

    def siblings(self, rows: Ints, before: int | None = None) -> tuple[Ints, Ints]:
        """The other children of the very same parents."""
        known = np.flatnonzero(self._parents[rows, 0] != NOBODY)
        owners, others = self.children(self._parents[rows[known], 0], before)
        owners = known[owners]
        same = (self._parents[others] == self._parents[rows[owners]]).all(axis=1) & (others != rows[owners])
        return owners[same], others[same]


def lineage(parents: Ints, row: int, depth: int) -> frozenset[int]:
    """The individual and its ancestors, as far as `depth` generations back."""
    found = level = {row}
    for _ in range(depth):
        level = {parent for child in level for parent in parents[child].tolist()} - {NOBODY}
        found = found | level
    return frozenset(found)


def with_ancestors(parents: Ints, wanted: Bools) -> Bools:
    wanted = wanted.copy()
    level = np.flatnonzero(wanted)
    while len(level):
        level = np.unique(parents[level])
        level = level[(level != NOBODY) & ~wanted[level]]
        wanted[level] = True
    return wanted


def find_cycle(parents: Ints) -> list[int]:
    """Rows of which each is a child of the next, and the last of the first; empty if there are none."""
    if (parents < np.arange(len(parents))[:, None]).all():
        return []
    sorter: TopologicalSorter[int] = TopologicalSorter(dict.fromkeys(range(len(parents)), ()))
    for row, slot in np.argwhere(parents != NOBODY).tolist():
        sorter.add(int(parents[row, slot]), row)
    try:
        sorter.prepare()
    except CycleError as error:
        return error.args[1][:-1]
    return []
