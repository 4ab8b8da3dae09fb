"""Changes what people who exist already wear. Whoever need not change stays as they are.

In a gene that is not inherited, the passive allele remembers what was worn before, for taking an item off.
"""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ..math3d.arrays import Bools, Floats, Ints
from .breeding.draws import Cohort, allele_pairs, draw_values, option_weights
from .breeding.groups import profiled
from .genes import SEXES, Gene
from .keyed_random import label, labels, mix, pick, uniform
from .population import Population
from .settings import Breeding


def usual_share(gene: Gene, number: int) -> float:
    """The share of those whom an option admits who draw it, taking adults and both sexes alike."""
    option = gene.options[number]
    if option.share is not None or not option.weight:
        return (option.share or 0.0) * bool(option.weight)
    male = np.array([sex == "male" for sex in option.sexes or SEXES])
    ages = np.full(len(male), np.clip(30.0, *(option.ages or (0, 30))))
    groups = np.full(len(male), next(iter(option.groups), ""), object)
    weights = option_weights(gene, Cohort(np.zeros(len(male), np.uint64), male, ages, groups))
    return float((weights[:, number] / weights.sum(axis=1)).mean())


def borrowers(gene: Gene, number: int, groups: Sequence[str] = ("",)) -> list[str]:
    """Those of the groups whose adults wear an option that is not for them, since none is. '' is no group."""
    meant = gene.options[number].groups
    others = [name for name in groups if meant and name not in meant]
    names, male = np.repeat(np.array(others, object), 2), np.tile([False, True], len(others))
    cohort = Cohort(np.zeros(len(names), np.uint64), male, np.full(len(names), 30.0), names)
    return list(dict.fromkeys(names[option_weights(gene, cohort)[:, number] > 0])) if others else []


def is_all_taken(gene: Gene) -> bool:
    """Whether groups have taken so many options that none is left for a man or a woman in no group."""
    return not gene.inherited and any(borrowers(gene, number) for number in range(len(gene.options)))


def wearers(population: Population, gene: str, option: str, rows: Ints) -> Bools:
    """(rows,): whether each shows this option."""
    layout, columns = population.layout, population.columns
    shown = layout.at_age(columns.shown(layout, rows), columns.ages[rows])[:, layout.columns[gene].start]
    return np.asarray(shown == _number(population, gene, option))


def shared_out(
    population: Population, settings: Breeding, gene: str, option: str, rows: Ints, model: str = ""
) -> Population:
    """Give an option to exactly its share of these rows, and take it from the others.

    The one whose id is `model` is among the wearers if it may be, however small the share.
    """
    number, weights = _number(population, gene, option), _weights(population, settings, gene, rows)
    chances = weights[:, number] / weights.sum(axis=1)
    worn = population.columns.active[rows, population.layout.columns[gene].start]
    spoken_for = np.array([one.share is not None for one in population.genes[gene].options])[worn]
    draws = uniform(_cohort(population, rows).keys, label("share", gene, option)) / np.maximum(chances, 1e-9)
    must = (chances >= 1 - 1e-9) | ((population.columns.ids[rows] == model) & (chances > 0))
    # Those who must wear it come first, then those who do, and last those who have another fixed share.
    order = np.lexsort((draws, spoken_for, worn != number, ~must, chances == 0))
    count = max(int(chances.sum() + 0.5), int(must.sum()))
    population = put_on(population, gene, option, rows[order[:count]])
    return taken_off(population, settings, gene, option, rows[order[count:]])


def put_on(population: Population, gene: str, option: str, rows: Ints) -> Population:
    columns = population.columns.with_room(population.layout, 0)
    columns.active[rows, population.layout.columns[gene].start] = _number(population, gene, option)
    return Population(population.genes, columns)


def taken_off(population: Population, settings: Breeding, gene: str, option: str, rows: Ints) -> Population:
    """Put those of the rows who wear an option into what they wore before, or else into a drawn one."""
    column, number = population.layout.columns[gene].start, _number(population, gene, option)
    columns = population.columns.with_room(population.layout, 0)
    rows = rows[columns.active[rows, column] == number]
    options = population.genes[gene].options
    if not len(rows) or len(options) < 2:
        return population
    others = replace(population.genes[gene], options=options[:number] + options[number + 1 :])
    cohort = _cohort(population, rows)
    weights = np.insert(option_weights(others, cohort), number, 0, axis=1)
    in_group = weights * (_weights(population, settings, gene, rows) > 0)
    weights = np.where(in_group.any(axis=1, keepdims=True), in_group, weights)
    before, drawn = columns.passive[rows, column], pick(weights, uniform(cohort.keys, label("instead", gene)))
    columns.active[rows, column] = np.where(weights[np.arange(len(rows)), before] > 0, before, drawn)
    return Population(population.genes, columns)


def redrawn(
    population: Population, settings: Breeding, genes: Sequence[str], rows: Ints, seed: int = 0
) -> Population:
    """Draw these genes anew for some rows, each within its group's profile."""
    layout, columns = population.layout, population.columns.with_room(population.layout, 0)
    changed = np.isin(layout.gene_of, [layout.names.index(name) for name in genes])
    for group in dict.fromkeys(columns.groups[rows].tolist()):
        members = rows[columns.groups[rows] == group]
        drawn = [gene for gene in profiled(population.genes, settings.group(group)) if gene.name in genes]
        cohort = _cohort(population, members)
        cohort = replace(cohort, keys=mix(cohort.keys, label("again", seed)))
        values = draw_values(layout, cohort, drawn, columns.shown(layout, members), as_a_set=True)
        pair = allele_pairs(layout, drawn, values, cohort.keys)
        for alleles, new in zip((columns.active, columns.passive), pair, strict=True):
            alleles[members] = np.where(changed, new, alleles[members])
    return Population(population.genes, columns)


def _weights(population: Population, settings: Breeding, gene: str, rows: Ints) -> Floats:
    """(rows, options): the weights by which each would draw the gene, in its own group."""
    cohort, number = _cohort(population, rows), population.layout.names.index(gene)
    weights = np.zeros((len(rows), len(population.genes[gene].options)))
    for group in dict.fromkeys(cohort.groups.tolist()):
        own, members = profiled(population.genes, settings.group(group))[number], cohort.groups == group
        weights[members] = option_weights(own, cohort.only(members))
    return weights


def _cohort(population: Population, rows: Ints) -> Cohort:
    return population.columns.cohort(rows, labels("id", population.columns.ids[rows]))


def _number(population: Population, gene: str, option: str) -> int:
    layout = population.layout
    return int(layout.encode({gene: option}, layout.default)[layout.columns[gene].start])
