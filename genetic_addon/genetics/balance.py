"""Keeps genes that exclude each other, such as a feature's likeness to each parent, in balance."""

from __future__ import annotations

from collections.abc import Mapping
from typing import cast

from .genes import Value
from .individual import Individual
from .population import Population

_WHOLE = 0.999


def rebalanced(population: Population, person: Individual, values: Mapping[str, Value]) -> dict[str, Value]:
    """The values, and what the other genes of their exclusive sets become, in their present proportions.

    A set that adds up to 1 in every founder shares out a whole, and stays at 1. Any other stays at most 1.
    """
    genes, layout, result = population.genes, population.layout, dict(values)
    for label in {genes[name].exclusive for name in values} - {""}:
        members = [gene.name for gene in genes if gene.exclusive == label]
        given = {name: min(cast(float, values[name]), 1.0) for name in members if name in values}
        others = {name: max(cast(float, person.genes[name]), 0.0) for name in members if name not in values}
        left, held = max(1 - sum(max(value, 0) for value in given.values()), 0), sum(others.values())
        columns = layout.exclusive[label]
        founders = (
            population.columns.shown(layout, list(population.founders))[:, columns] / layout.scale[columns]
        )
        if held > left or (len(founders) and (founders.sum(axis=1) > _WHOLE).all()):
            result |= {name: left * (own / held if held else 1 / len(others)) for name, own in others.items()}
        result |= given
    return result
