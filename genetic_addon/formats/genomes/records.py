"""Building a population from the individuals in a file, which may lack some values."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import Any

from ...diagnostics import GeneticError, warn
from ...genetics.breeding.founders import founder
from ...genetics.genes import Gene, GeneSet, Kind, Option, Value, is_number, temperament_genes
from ...genetics.population import Individual, Population
from ...wording import listing, suggestion
from ..text.tables import as_colour, composed, folded
from .gene_definitions import first_word, value_from_data


def population_from_records(
    records: Sequence[Individual], genes: GeneSet | None, order: Sequence[str] = ()
) -> Population:
    """Missing values are filled in as for a registered parent.

    Without `genes`, they are inferred: first those that `order` names, then the others as they appear.
    """
    if genes is None:
        genes = _inferred_genes(records, order)
    names = _Spelling(genes)
    features = {feature for record in records for feature in record.origins}
    if unknown := sorted(features.difference(genes.features)):
        warn(f"Origins of unknown features were passed over: {listing(unknown)}. Correct or remove them.")
    return Population.of(genes, [_completed(record, genes, names) for record in _with_parents_ids(records)])


def _with_parents_ids(records: Sequence[Individual]) -> list[Individual]:
    """Give parents and origins as ids. A file may give one in another letter case, or by a unique name."""
    ids = {record.id for record in records}
    known: dict[str, set[str]] = {}
    for record in records:
        for word in (record.id, record.name):
            known.setdefault(folded(word), set()).add(record.id)

    def meant(who: str) -> str:
        found = ids & {who} or ids & {composed(who)} or known.get(folded(who), set())
        return min(found) if len(found) == 1 else who

    return [
        replace(
            record,
            parents=tuple(map(meant, record.parents)),
            origins={feature: meant(who) for feature, who in record.origins.items()},
        )
        for record in records
    ]


class _Spelling:
    """The species' spelling of the genes and options that a file names."""

    def __init__(self, genes: GeneSet) -> None:
        self._exact = {composed(gene.name): gene for gene in genes} | {gene.name: gene for gene in genes}
        self._folded = {folded(gene.name): gene for gene in genes}

    def values(self, record: Individual, given: Mapping[str, Any]) -> dict[str, Value]:
        values = {}
        for name, value in given.items():
            gene = self._exact.get(name) or self._exact.get(composed(name)) or self._folded.get(folded(name))
            if gene is None:
                raise self._unknown(record, name)
            if gene.name in values:
                raise GeneticError(f"{record.name} has the gene '{gene.name}' twice. Remove one.")
            values[gene.name] = _option(gene, value_from_data(gene.kind, value))
        return values

    def _unknown(self, record: Individual, name: str) -> GeneticError:
        unknown = sum(folded(given) not in self._folded for given in record.genes)
        if unknown > 1 and 2 * unknown > len(record.genes):
            return GeneticError(
                f"{record.name} is of another species: this one lacks {unknown} of the {len(record.genes)} "
                f"genes, such as '{name}'. Breed parents of one species."
            )
        return GeneticError(f"{record.name} has the unknown gene '{name}'. {suggestion(name, self._exact)}")


def _option(gene: Gene, value: Any) -> Any:
    names = [option.name for option in gene.options]
    if value in names or not isinstance(value, str):
        return value
    alike = (name for same in (composed, folded) for name in names if same(name) == same(value))
    return next(alike, value)


def _completed(record: Individual, genes: GeneSet, names: _Spelling) -> Individual:
    shown, active, passive = (
        names.values(record, given) for given in (record.genes, record.active, record.passive)
    )
    if len(shown.keys() | active.keys()) < len(genes) or not (active or passive or record.parents):
        try:
            whole = founder(genes, record.name, record.sex, active | shown, age=record.age, id=record.id)
        except GeneticError as error:
            raise GeneticError(f"{record.name}: {error}") from error
        given = active.keys() | passive.keys()
        shown = {name: value for name, value in whole.genes.items() if name in shown or name not in active}
        active = {name: value for name, value in whole.active.items() if name not in given} | active
        passive = {name: value for name, value in whole.passive.items() if name not in given} | passive
    return replace(record, genes=shown, active=active, passive=passive)


def _inferred_genes(records: Sequence[Individual], order: Sequence[str]) -> GeneSet:
    """Infer the genes from their values. Those whose names begin with the same word are one feature."""
    values: dict[str, list[Any]] = {composed(name): [] for name in order}
    for record in records:
        for given in (record.genes, record.active, record.passive):
            for name, value in given.items():
                values.setdefault(composed(name), []).append(value)
    temperament = {gene.name: gene for gene in temperament_genes()}
    features = {folded(word): word for word in map(first_word, reversed(values))}

    def gene(name: str, seen: list[Any]) -> Gene:
        if name in temperament or (folded(name) in temperament and all(map(is_number, seen))):
            return replace(temperament[folded(name)], name=name)
        return _inferred_gene(name, features[folded(first_word(name))], seen)

    return GeneSet(gene(name, seen) for name, seen in values.items() if seen)


def _inferred_gene(name: str, feature: str, values: list[Any]) -> Gene:
    kinds = {_kind_of(value): value for value in values}
    if len(kinds) > 1:
        one, other = list(kinds.values())[:2]
        raise GeneticError(f"The gene '{name}' is both {one!r} and {other!r}. Give it values of one kind.")
    gene = Gene(name, feature, next(iter(kinds)))
    if gene.kind == "choice":
        return replace(gene, options=tuple(map(Option, sorted({composed(str(value)) for value in values}))))
    if gene.kind == "real":
        low, high = min(values), max(values)
        return replace(gene, range=(float(min(low, -1 if low < 0 else 0)), float(max(high, 1))))
    if gene.kind == "colour":
        colours = sorted(set(filter(None, map(as_colour, values))), key=lambda c: (sum(c), c))
        quartiles = (colours[(len(colours) - 1) * n // 4] for n in range(5))
        return replace(gene, palette=tuple(dict.fromkeys(quartiles)))
    return gene


def _kind_of(value: Any) -> Kind:
    if isinstance(value, bool):
        return "boolean"
    if is_number(value):
        return "real"
    is_colour = as_colour(value) and (not isinstance(value, str) or value.startswith("#"))
    return "colour" if is_colour else "choice"
