"""Founders and their descendants, which together are the pedigree."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import replace
from functools import cached_property

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Ints
from .columns import NOBODY, Columns
from .conform import conform
from .genes import SEXES, GeneSet
from .individual import Individual, alleles_of
from .layout import layout_of
from .pedigree import Kin, find_cycle, with_ancestors

MOST_PARENTS = 8
_AT_A_TIME = 1024


class Population:
    """Individuals of one species. Each change returns a new population. Make one with `of`, or breed it."""

    def __init__(self, genes: GeneSet, columns: Columns) -> None:
        self.genes = genes
        self.columns = columns
        self.layout = layout_of(genes)
        for array in columns.arrays().values():
            array.flags.writeable = False

    @classmethod
    def of(cls, genes: GeneSet, individuals: Iterable[Individual] = ()) -> Population:
        return cls(genes, Columns.blank(layout_of(genes), 0))._with(list(individuals))

    def __len__(self) -> int:
        return len(self.columns)

    def __getitem__(self, row: int | np.integer) -> Individual:
        return self.individuals([range(len(self))[row]])[0]

    def __iter__(self) -> Iterator[Individual]:
        for start in range(0, len(self), _AT_A_TIME):
            yield from self.individuals(range(start, min(start + _AT_A_TIME, len(self))))

    def __contains__(self, id: object) -> bool:
        return id in self._rows

    def __eq__(self, other: object) -> bool:
        return isinstance(other, Population) and self.genes == other.genes and list(self) == list(other)

    def __repr__(self) -> str:
        return f"<Population of {len(self.founders)} founders and {len(self.characters)} characters>"

    @cached_property
    def founders(self) -> tuple[int, ...]:
        """Rows of generation 0, without the absent."""
        return tuple(np.flatnonzero((self.columns.generations == 0) & ~self.columns.absent).tolist())

    @cached_property
    def characters(self) -> tuple[int, ...]:
        """Rows of the later generations, without the absent."""
        return tuple(np.flatnonzero((self.columns.generations > 0) & ~self.columns.absent).tolist())

    def row(self, id: str) -> int:
        if id not in self._rows:
            raise GeneticError(f"Nobody in this population has the id '{id}'. Choose one who is in it.")
        return self._rows[id]

    def by_id(self, id: str) -> Individual:
        return self[self.row(id)]

    def individuals(self, rows: Sequence[int] | Ints) -> list[Individual]:
        """The individuals in these rows, which is much faster than taking them one by one."""
        columns, layout, chosen = self.columns, self.layout, np.asarray(rows, np.intp)
        shown = layout.decode(layout.at_age(columns.shown(layout, chosen), columns.ages[chosen]))
        active, passive = layout.decode(columns.active[chosen]), layout.decode(columns.passive[chosen])
        return [
            Individual(
                id=columns.ids[row],
                name=columns.names[row],
                sex=SEXES[int(columns.male[row])],
                age=float(columns.ages[row]),
                generation=int(columns.generations[row]),
                parents=self._ids(columns.parents[row]),
                group=columns.groups[row],
                genes=shown[number],
                active=active[number],
                passive=passive[number],
                origins={
                    feature: columns.ids[source]
                    for feature, source in zip(layout.features, columns.origins[row].tolist(), strict=True)
                    if source != NOBODY
                },
                absent=bool(columns.absent[row]),
            )
            for number, row in enumerate(chosen.tolist())
        ]

    def parents(self, id: str) -> tuple[str, ...]:
        return self._ids(self.columns.parents[self.row(id)])

    def children(self, id: str) -> tuple[str, ...]:
        return self._ids(self._kin.children(np.array([self.row(id)]))[1])

    def siblings(self, id: str, *, half: bool = False) -> tuple[str, ...]:
        """The other children of the same parents; with `half`, of any of them."""
        row = np.array([self.row(id)])
        if half:
            return self._ids(np.setdiff1d(self._kin.children(self._kin.parents(row)[1])[1], row))
        return self._ids(self._kin.siblings(row)[1])

    def replaced(self, individual: Individual) -> Population:
        """Put this individual in the place of the one that has its id."""
        self.row(individual.id)
        return self._with([individual])

    def extended(self, individuals: Iterable[Individual]) -> Population:
        """Add these individuals at the end. Whoever is here already stays as they are."""
        if isinstance(individuals, Population):
            individuals = individuals.conformed(self.genes, 0)
        return self._with([individual for individual in individuals if individual.id not in self])

    def without(self, ids: Iterable[str]) -> Population:
        """Remove these individuals. An ancestor of someone who remains is kept, marked as absent."""
        absent = self.columns.absent.copy()
        absent[[self.row(id) for id in ids]] = True
        kept = np.flatnonzero(with_ancestors(self.columns.parents, ~absent))
        return Population(self.genes, replace(self.columns, absent=absent).keep(kept))

    def conformed(self, genes: GeneSet, seed: int = 0, *, neutral: bool = False) -> Population:
        """Convert to another version of the gene set: new genes are inherited down the pedigree from drawn
        founders' values, and alleles move into a range that has changed. With `neutral`, new appearance
        genes have their defaults, so that everyone looks as before."""
        if genes == self.genes:
            return Population(genes, self.columns)
        return Population(genes, conform(self.columns, self.genes, genes, seed, neutral))

    @cached_property
    def _rows(self) -> dict[str, int]:
        return {id: row for row, id in enumerate(self.columns.ids.tolist())}

    @cached_property
    def _kin(self) -> Kin:
        return Kin(self.columns.parents)

    def _ids(self, rows: Ints) -> tuple[str, ...]:
        return tuple(self.columns.ids[row] for row in rows.tolist() if row != NOBODY)

    def _with(self, individuals: Sequence[Individual]) -> Population:
        rows = dict(self._rows)
        seen: dict[str, Individual] = {}
        for individual in individuals:
            if individual.id in seen:
                raise GeneticError(
                    f"{seen[individual.id].name} and {individual.name} both have the id '{individual.id}'. "
                    "Give each its own."
                )
            seen[individual.id] = individual
            rows.setdefault(individual.id, len(rows))
        most = max((len(individual.parents) for individual in individuals), default=0)
        columns = self.columns.with_room(self.layout, len(rows) - len(self), min(most, MOST_PARENTS))
        for individual in individuals:
            row = rows[individual.id]
            columns.active[row], columns.passive[row] = alleles_of(individual, self.layout)
            columns.ids[row], columns.names[row] = individual.id, individual.name
            columns.groups[row], columns.male[row] = individual.group, individual.sex == "male"
            columns.ages[row], columns.generations[row] = individual.age, individual.generation
            columns.absent[row] = individual.absent
            columns.parents[row] = NOBODY
            columns.parents[row, : len(individual.parents)] = _parent_rows(individual, rows)
            columns.origins[row] = [
                rows.get(individual.origins.get(feature, ""), NOBODY) for feature in self.layout.features
            ]
        check_pedigree(columns)
        return Population(self.genes, columns)


def check_pedigree(columns: Columns) -> None:
    if cycle := find_cycle(columns.parents):
        names = [columns.names[row] for row in (*cycle[:6], cycle[0])]
        chain = ", a child of ".join(names[1:])
        raise GeneticError(
            f"The pedigree has a cycle: {names[0]} is a child of {chain}. Correct the parents of one of them."
        )


def _parent_rows(individual: Individual, rows: dict[str, int]) -> list[int]:
    if len(individual.parents) > MOST_PARENTS or len(set(individual.parents)) < len(individual.parents):
        raise GeneticError(
            f"{individual.name} has too many parents, or one twice. Give up to {MOST_PARENTS}."
        )
    for parent in individual.parents:
        if parent not in rows:
            raise GeneticError(
                f"{individual.name} has the parent '{parent}', who is not listed. "
                "Add that parent, or remove the id."
            )
    return [rows[parent] for parent in individual.parents]
