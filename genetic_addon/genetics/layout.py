"""How a genome lies in a row of whole numbers.

A real gene takes one column and a colour three, counted in millionths (coarser or finer only for
huge or tiny ranges); a boolean or a choice takes one, holding an index. Whole numbers take half the
room of doubles, add up alike everywhere, and survive a trip through decimal text.
"""

from __future__ import annotations

from collections.abc import Mapping
from functools import lru_cache

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Floats, Ints
from .genes import ADULT_AGE, BODY, OF_AGE, Gene, GeneSet, Option, Value, checked_value

LARGEST_ALLELE = 1 << 30
_AT_A_TIME = 4096


class GenomeLayout:
    """Arrays that describe each column, or each gene, of a gene set's genomes."""

    def __init__(self, genes: GeneSet) -> None:
        self.genes = tuple(genes)
        self.names = tuple(gene.name for gene in genes)
        self._set = genes
        self.body = genes.body
        widths = [3 if gene.kind == "colour" else 1 for gene in genes]
        self.width = sum(widths)
        self.gene_of = np.repeat(np.arange(len(genes)), widths)
        """(columns,) the gene of each column."""
        self.first = np.cumsum([0, *widths])[:-1]
        """(genes,) the first column of each gene."""
        self.columns = {
            name: slice(start, start + width)
            for name, start, width in zip(self.names, self.first.tolist(), widths, strict=True)
        }
        self.features = tuple(dict.fromkeys(gene.feature for gene in genes if gene.inherited))
        """The features that are inherited."""
        index = {feature: number for number, feature in enumerate(self.features)}
        self.feature_of = np.array([index[gene.feature] if gene.inherited else -1 for gene in genes], np.intp)

        by_column = [self.genes[number] for number in self.gene_of]
        self.scale = np.array([_scale(gene) for gene in by_column], np.float64)
        self.blends = np.array([gene.blends and gene.inherited for gene in by_column], bool)
        self.real = np.array([gene.kind == "real" for gene in by_column], bool)
        self.discrete = np.array([gene.kind in ("boolean", "choice") for gene in by_column], bool)
        ends = np.array([_ends(gene) for gene in by_column], np.float64).reshape(-1, 2)
        self.low, self.high = np.rint(ends.T * self.scale).astype(np.int32)
        self.step = np.array(
            [10 ** max(len(str(span)) - 5, 0) for span in (self.high - self.low).tolist()], np.float64
        )
        """Drawn values are multiples of this, about a ten-thousandth of the range, to keep files short."""
        defaults = {gene.name: gene.default for gene in genes}
        self.default = self.encode(defaults, np.zeros(self.width, np.int32))
        self.exclusive: dict[str, list[int]] = {}
        for gene in genes:
            if gene.exclusive:
                self.exclusive.setdefault(gene.exclusive, []).append(self.columns[gene.name].start)
        growing = [gene for gene in genes if gene.child_range is not None and gene.kind == "real"]
        self._growing = np.array([self.columns[gene.name].start for gene in growing], np.intp)
        child_ends = np.array([gene.child_range for gene in growing], np.float64).reshape(-1, 2)
        self._child_ends = child_ends.T * self.scale[self._growing]
        self._stand_ins = {
            self.columns[gene.name].start: np.array([_stand_in(gene, option) for option in gene.options])
            for gene in genes
            if gene.kind == "choice" and any(option.adults_only for option in gene.options)
        }

    def gene(self, name: str) -> Gene:
        return self._set[name]

    def encode(self, values: Mapping[str, Value], base: Ints) -> Ints:
        """(columns,): a copy of `base`, with these values in place of its own."""
        row = base.tolist()
        scales = self.scale.tolist()
        for name, given in values.items():
            gene = self._set[name]
            value, start = checked_value(gene, given), self.columns[name].start
            if isinstance(value, str):
                row[start] = [option.name for option in gene.options].index(value)
            elif isinstance(value, tuple):
                row[start : start + 3] = [round(channel * scales[start]) for channel in value]
            elif abs(value) * scales[start] < LARGEST_ALLELE:
                row[start] = round(value * scales[start])
            else:
                low, high = gene.range
                raise GeneticError(f"The gene '{name}' cannot be {value:g}. Give {low:g} to {high:g}.")
        return np.array(row, np.int32)

    def decode(self, rows: Ints) -> list[dict[str, Value]]:
        """The values of each row of (individuals, columns)."""
        numbers = (rows / self.scale).T.tolist()
        by_gene: list[list[Value]] = []
        for gene, start in zip(self.genes, self.first.tolist(), strict=True):
            if gene.kind == "real":
                by_gene.append(numbers[start])
            elif gene.kind == "colour":
                by_gene.append(list(zip(*numbers[start : start + 3], strict=True)))
            elif gene.kind == "boolean":
                by_gene.append([number > 0 for number in numbers[start]])
            else:
                by_gene.append([gene.options[int(number)].name for number in numbers[start]])
        if not by_gene:
            return [{} for _ in rows]
        return [dict(zip(self.names, values, strict=True)) for values in zip(*by_gene, strict=True)]

    def rounded(self, values: Floats, columns: Ints | slice | int = slice(None)) -> Ints:
        """Round freshly drawn values of these columns to alleles."""
        step = self.step[columns]
        return np.asarray(np.rint(values / step) * step).astype(np.int32)

    def shown(self, active: Ints, passive: Ints) -> Ints:
        """(..., columns): the values that these alleles show in an adult."""
        values = active.copy()
        values[..., self.blends] = (active[..., self.blends] + passive[..., self.blends]) >> 1
        return values

    def show(self, active: Ints, passive: Ints, values: Ints) -> tuple[Ints, Ints]:
        """Change alleles to show `values`, keeping the passive allele, or a blended pair's gap."""
        change = values - self.shown(active, passive)
        active, passive = active + change, passive + change * self.blends
        colours = self.blends & ~self.real
        if colours.any():
            # A pair of colours closes up rather than leave the colours that exist.
            one, other, mean = active[..., colours], passive[..., colours], values[..., colours]
            room = np.minimum(mean, self.high[colours] - mean)
            outside = (np.minimum(one, other) < 0) | (np.maximum(one, other) > self.high[colours])
            half = np.clip(one - mean, -room, room)
            active[..., colours] = np.where(outside, mean + half, one)
            passive[..., colours] = np.where(outside, mean - half, other)
        return active, passive

    def at_age(self, values: Ints, ages: Floats, *, inverse: bool = False) -> Ints:
        """Map adult values (individuals, columns) to these ages: a child's go into the child range,
        and an option for adults only gives way to another."""
        values = values.copy()
        for column, stand_ins in () if inverse else self._stand_ins.items():
            values[:, column] = np.where(ages < OF_AGE, stand_ins[values[:, column]], values[:, column])
        children = np.flatnonzero(ages < ADULT_AGE)
        adult = np.array([self.low[self._growing], self.high[self._growing]], np.float64)
        source, target = (self._child_ends, adult) if inverse else (adult, self._child_ends)
        span = source[1] - source[0]
        for start in range(0, len(children), _AT_A_TIME):
            cells = np.ix_(children[start : start + _AT_A_TIME], self._growing)
            position = np.where(span != 0, (values[cells] - source[0]) / np.where(span != 0, span, 1), 0.5)
            moved = np.rint(target[0] + position * (target[1] - target[0]))
            values[cells] = np.clip(moved, 1 - LARGEST_ALLELE, LARGEST_ALLELE - 1)
        return values

    def without_excess(self, values: Ints) -> Ints:
        """Values (individuals, columns) with each exclusive set scaled down to add up to 1 at most."""
        values = values.copy()
        for columns in self.exclusive.values():
            members = values[:, columns]
            total = np.cumsum(np.maximum(members, 0) / self.scale[columns], axis=1)[:, -1:]
            # Rounding down leaves a margin, so that the sum stays below 1 in floating point too.
            scaled = np.floor(members / np.maximum(total, 1) * (1 - 1e-9))
            values[:, columns] = np.where((total > 1) & (members > 0), scaled, members)
        return values


@lru_cache(maxsize=16)
def layout_of(genes: GeneSet) -> GenomeLayout:
    return GenomeLayout(genes)


def _stand_in(gene: Gene, option: Option) -> int:
    """The number of the option that a minor shows for this one. A body gives way only to one of its sex."""

    def same_sex(other: Option) -> bool:
        return not other.sexes or set(other.sexes) == set(option.sexes)

    others = [o for o in gene.options if not o.adults_only and (gene.name != BODY or same_sex(o))]
    if not option.adults_only or not others:
        return gene.options.index(option)
    return gene.options.index(max(others, key=lambda o: (same_sex(o), not o.ages, not o.groups, o.weight)))


def _ends(gene: Gene) -> tuple[float, float]:
    if gene.kind == "real":
        return gene.range
    return 0, len(gene.options) - 1 if gene.kind == "choice" else 1


def _scale(gene: Gene) -> int:
    if gene.kind in ("boolean", "choice"):
        return 1
    bound = max(abs(end) for end in (*_ends(gene), *(gene.child_range or ()))) or 1
    scale = 10**6
    while bound * scale > 1e8:
        scale //= 10
    while bound * scale < 1e4 and scale < 10**12:
        scale *= 10
    return scale
