"""How varied a population is, and how much its children look like their parents.

The difference between two individuals is the root mean square, over the inherited appearance genes, of
their distance as a share of each gene's range. Unequal options are a whole range apart.
"""

from __future__ import annotations

import math
from dataclasses import dataclass

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Floats, Ints
from .columns import NOBODY
from .keyed_random import label, numbered, uniform
from .layout import GenomeLayout
from .population import Population

MOST_COMPARED = 20_000
"""Comparing everyone with everyone takes quadratic time."""
_LEVELS = 1000
_AT_A_TIME = 256


@dataclass(frozen=True)
class GenerationVariance:
    """Variance as a share of the founders', or None where they have no such gene that varies."""

    generation: int
    count: int
    blended: float | None
    unblended: float | None


@dataclass(frozen=True)
class Diversity:
    generations: tuple[GenerationVariance, ...]
    from_parents: float | None
    """The mean difference between characters and their parents."""
    from_strangers: float | None
    """The mean difference between characters and others of their parents' generation."""
    look_alikes: tuple[str, str] | None
    """The ids of the two most alike characters of one sex and generation."""
    least_difference: float | None

    def lines(self, population: Population) -> list[str]:
        """The report in words."""
        lines = []
        for entry in self.generations:
            kinds = (("blended", entry.blended), ("unblended", entry.unblended))
            kept = ", ".join(f"{share:.0%} in {kind} genes" for kind, share in kinds if share is not None)
            title = f"Generation {entry.generation} ({entry.count} bred)"
            lines.append(f"{title}: variance kept {kept or 'cannot be measured'}")
        if self.from_parents is not None:
            strangers = "" if self.from_strangers is None else f", from strangers {self.from_strangers:.3f}"
            lines.append(f"Difference from parents {self.from_parents:.3f}{strangers}")
        if self.look_alikes:
            one, other = (population.by_id(id).name for id in self.look_alikes)
            lines.append(f"Closest look-alikes: {one} and {other}, difference {self.least_difference:.3f}")
        return lines


def diversity_report(population: Population) -> Diversity:
    """Measure a population's diversity, on the first 20,000 of each generation."""
    columns = population.columns
    rows: dict[int, Ints] = {
        generation: np.flatnonzero(columns.generations == generation)
        for generation in np.unique(columns.generations).tolist()
    }
    variances = {generation: _variances(population, own[:MOST_COMPARED]) for generation, own in rows.items()}
    first = variances[min(variances)] if variances else (0.0, 0.0)
    generations = tuple(
        GenerationVariance(
            generation,
            len(rows[generation]),
            *(now / then if then > 0 else None for now, then in zip(own, first, strict=True)),
        )
        for generation, own in list(variances.items())[1:]
    )
    present = [own[~columns.absent[own]][:MOST_COMPARED] for generation, own in rows.items() if generation]
    pairs = [
        _closest(population, own[columns.male[own] == male]) for own in present for male in (False, True)
    ]
    least, ids = min((pair for pair in pairs if pair), default=(None, None))
    children = np.concatenate([np.zeros(0, np.intp), *present])
    return Diversity(generations, *_likeness(population, children, rows), ids, least)


def appearance_points(layout: GenomeLayout, values: Ints) -> Floats:
    """(individuals, any): appearances as points, which lie `_unit(layout)` apart for a difference of 1.

    They are whole numbers, so their products add up exactly and in any order alike.
    """
    visible = np.array([gene.inherited and gene.chromosome == "appearance" for gene in layout.genes], bool)
    choice = np.array([gene.kind == "choice" for gene in layout.genes], bool)
    colour = np.array([gene.kind == "colour" for gene in layout.genes], bool)
    plain = (visible & ~choice)[layout.gene_of]
    weights = np.where(colour[layout.gene_of], _LEVELS / math.sqrt(3), _LEVELS)
    weights = weights / np.maximum(layout.high - layout.low, 1)
    parts = [np.rint((values[:, plain] - layout.low[plain]) * weights[plain])]
    for column in layout.first[visible & choice].tolist():
        options = values[:, column, None] == np.arange(layout.high[column] + 1)
        parts.append(options * float(round(_LEVELS / math.sqrt(2))))
    return np.concatenate(parts, axis=1)


class LookAlikeFilter:
    """Admits individuals one by one, unless one of their sex is nearer than the least difference."""

    def __init__(self, layout: GenomeLayout, count: int, least: float) -> None:
        if count > MOST_COMPARED:
            raise GeneticError(
                f"Look-alikes can be rejected among {MOST_COMPARED:,} of a generation, not {count:,}. "
                "Breed fewer, or set min_difference to 0."
            )
        self._layout = layout
        self._limit = (least * _unit(layout)) * (least * _unit(layout))
        self._points = np.zeros((2, count, appearance_points(layout, layout.default[None]).shape[1]))
        self._squares = np.zeros((2, count))
        self._counts = [0, 0]

    def admit(self, values: Ints, male: bool) -> bool:
        """Add an individual's (1, columns) values, unless it is a look-alike. Return whether it was added."""
        point, sex = appearance_points(self._layout, values)[0], int(male)
        count, square = self._counts[sex], point @ point
        distances = self._squares[sex, :count] - 2 * (self._points[sex, :count] @ point) + square
        if (distances < self._limit).any():
            return False
        self._points[sex, count], self._squares[sex, count] = point, square
        self._counts[sex] += 1
        return True


def _unit(layout: GenomeLayout) -> float:
    count = sum(gene.inherited and gene.chromosome == "appearance" for gene in layout.genes)
    return _LEVELS * math.sqrt(max(count, 1))


def _points_of(population: Population, rows: Ints) -> Floats:
    return appearance_points(population.layout, population.columns.shown(population.layout, rows))


def _variances(population: Population, rows: Ints) -> tuple[float, float]:
    """The total variance of blended genes, and of other inherited real and colour genes, in ranges of 1."""
    layout = population.layout
    values = population.columns.shown(layout, rows)
    variances = (values - values[0]).var(axis=0) / np.maximum(layout.high - layout.low, 1.0) ** 2
    others = ~layout.blends & ~layout.discrete & (layout.feature_of[layout.gene_of] >= 0)
    return float(variances[layout.blends].sum()), float(variances[others].sum())


def _likeness(
    population: Population, children: Ints, rows: dict[int, Ints]
) -> tuple[float | None, float | None]:
    columns = population.columns
    owners, slots = np.nonzero(columns.parents[children] != NOBODY)
    children = children[owners]
    parents = columns.parents[children, slots]
    strangers = np.zeros_like(parents)
    draws = uniform(numbered(label("stranger"), np.arange(len(parents))), label("who"))
    for generation, peers in rows.items():
        own = columns.generations[parents] == generation
        strangers[own] = peers[(draws[own] * len(peers)).astype(np.intp)]
    strange = (columns.parents[children] != strangers[:, None]).all(axis=1)
    from_parents = _mean_difference(population, children, parents)
    return from_parents, _mean_difference(population, children[strange], strangers[strange])


def _mean_difference(population: Population, these: Ints, those: Ints) -> float | None:
    if not len(these):
        return None
    gaps = _points_of(population, these) - _points_of(population, those)
    return float(np.sqrt((gaps * gaps).sum(axis=1)).mean()) / _unit(population.layout)


def _closest(population: Population, rows: Ints) -> tuple[float, tuple[str, str]] | None:
    if len(rows) < 2:
        return None
    points = _points_of(population, rows)
    squares = (points * points).sum(axis=1)
    best = (math.inf, 0, 0)
    for start in range(0, len(rows), _AT_A_TIME):
        block = slice(start, start + _AT_A_TIME)
        distances = squares[block, None] - 2 * points[block] @ points[start:].T + squares[start:]
        np.fill_diagonal(distances, np.inf)
        one, other = divmod(int(distances.argmin()), distances.shape[1])
        best = min(best, (float(distances[one, other]), start + one, start + other))
    ids = population.columns.ids[rows[list(best[1:])]]
    return math.sqrt(best[0]) / _unit(population.layout), (ids[0], ids[1])
