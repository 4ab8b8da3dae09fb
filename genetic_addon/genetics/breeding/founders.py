"""The founders that a population starts from: registered parents, and others drawn to join them."""

from __future__ import annotations

import math
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from unicodedata import normalize

import numpy as np

from ...math3d.arrays import Ints
from ..columns import Columns
from ..genes import BODY, Gene, GeneSet, Sex, Value
from ..individual import Individual, alleles_of, check_person, showing, with_alleles
from ..inheritance.polygenic import mixed_ancestry
from ..keyed_random import Keys, as_ids, label, labels, mix, numbered
from ..layout import GenomeLayout, layout_of
from ..names import name_rows
from ..population import Population
from ..settings import Breeding
from .draws import Cohort, allele_pairs, draw_values, limited_gaps
from .groups import profiled, warn_of_unknown_groups

DRAWN_FOUNDERS = 12
_LEAST_IN_A_GROUP = 8
_LEAST_MATES = 3
_ENOUGH_TO_MEASURE = 4


def founder(
    genes: GeneSet,
    name: str,
    sex: Sex,
    values: Mapping[str, Value],
    *,
    age: float = 30,
    group: str = "",
    id: str | None = None,
) -> Individual:
    """A registered parent who shows these values, the default in other looks, and a drawn temperament.

    Without an id, it gets one from its name.
    """
    layout = layout_of(genes)
    person = Individual(
        id or f"{int(label('founder', normalize('NFC', name))):016x}", name, sex, age, group=group
    )
    check_person(person)
    cohort = _cohort_of_one(person, labels("id", [person.id]))
    unseen = [gene for gene in genes if gene.chromosome != "appearance"]
    row = draw_values(layout, cohort, unseen, layout.default)[0]
    shown = layout.shown(*showing(layout, row, row, values, age))
    active, passive = allele_pairs(layout, genes, shown[None], cohort.keys)
    return with_alleles(replace(person, age=float(age)), layout, active[0], passive[0])


def randomise(individual: Individual, genes: GeneSet, seed: int, locked: Iterable[str] = ()) -> Individual:
    """Give an individual plausible new values, except in the locked features, genes or chromosomes."""
    layout = layout_of(genes)
    kept = {gene.name for name in locked for gene in genes.named(name)}
    kept |= {BODY} if genes.body else set()
    # An exclusive set is drawn as a whole, so one lock holds all of it.
    sets = {genes[name].exclusive for name in kept} - {""}
    free = [gene for gene in genes if gene.name not in kept and gene.exclusive not in sets]
    cohort = _cohort_of_one(individual, mix(labels("id", [individual.id]), label("randomise", seed)))
    old = alleles_of(individual, layout)
    new = allele_pairs(layout, free, draw_values(layout, cohort, free, layout.shown(*old)), cohort.keys)
    changes = np.array([gene in free for gene in genes], bool)[layout.gene_of]
    features = {gene.feature for gene in free}
    origins = {feature: source for feature, source in individual.origins.items() if feature not in features}
    active, passive = (np.where(changes, drawn[0], before) for drawn, before in zip(new, old, strict=True))
    return with_alleles(replace(individual, origins=origins), layout, active, passive)


def with_drawn(
    population: Population,
    settings: Breeding,
    key: np.uint64,
    group: str,
    male: Sequence[bool],
    around: Sequence[int] = (),
) -> Population:
    """Add founders of these sexes, drawn from the group's profile and around the given rows' mean."""
    layout, start = population.layout, len(population)
    columns = population.columns.with_room(layout, len(male))
    rows = np.arange(start, len(columns))
    keys = numbered(key, np.arange(len(male)))
    while any(id in population for id in as_ids(keys)):
        keys = mix(keys, label("again"))
    columns.ids[rows], columns.male[rows] = as_ids(keys), male
    columns.groups[rows], columns.ages[rows] = group, 30
    genes = profiled(population.genes, settings.group(group))
    if len(around):
        genes = _centred(layout, genes, columns.shown(layout, around), settings.group(group).profile.keys())
    values = draw_values(layout, columns.cohort(rows, keys), genes, layout.default, as_a_set=True)
    columns.active[rows], columns.passive[rows] = allele_pairs(layout, genes, values, keys)
    if not len(around):
        _mix_ancestry(layout, columns, rows)
    name_rows(columns, rows, settings, key)
    return Population(population.genes, columns)


def with_enough_founders(population: Population, settings: Breeding, seed: int) -> Population:
    """Draw founders for groups that have none, for a missing sex, and up to the numbers asked for."""
    warn_of_unknown_groups(population, settings)
    registered = list(population.founders)
    groups = population.columns.groups
    empty = [group for group in settings.groups if group.name not in groups[registered].tolist()]
    each = max(math.ceil((settings.founders or DRAWN_FOUNDERS) / max(len(empty), 1)), _LEAST_IN_A_GROUP)
    for group in settings.groups:
        members = [row for row in registered if groups[row] == group.name]
        wanted = group.founders if group.founders is not None else each * (group in empty)
        population = _topped_up(population, settings, seed, group.name, members, wanted - len(members))
    present = list(population.founders)
    wanted = settings.founders or (0 if present else DRAWN_FOUNDERS)
    males = int(population.columns.male[present].sum())
    if present and males in (0, len(present)):
        wanted = max(wanted, len(present) + max(len(present), _LEAST_MATES))
    group_name = population.columns.groups[present[0]] if present else ""
    return _topped_up(population, settings, seed, group_name, present, max(wanted, 2) - len(present))


def with_measured_pairs(population: Population, settings: Breeding) -> Population:
    """Scale the gaps between founders' blended alleles to how much the founders really differ.

    Children get one allele from each parent, so only then do they vary as much as the founders do.
    Founders who are few or hardly differ keep the gene's own spread. Nothing that shows changes.
    """
    layout, columns = population.layout, population.columns.with_room(population.layout, 0)
    founders = np.array(population.founders, np.intp)
    for group in dict.fromkeys(columns.groups[founders].tolist()):
        rows = founders[columns.groups[founders] == group]
        if len(rows) < _ENOUGH_TO_MEASURE:
            continue
        shown = columns.shown(layout, rows)
        for gene in profiled(population.genes, settings.group(group)):
            where = layout.columns[gene.name]
            if layout.blends[where.start] and layout.real[where.start]:
                values = shown[:, where]
                gaps = _measured_gaps(layout, gene, values, columns.active[rows, where] - values)
                columns.active[rows, where], columns.passive[rows, where] = values + gaps, values - gaps
    return Population(population.genes, columns)


def _mix_ancestry(layout: GenomeLayout, columns: Columns, rows: Ints) -> None:
    """Let founders who were drawn as a whole people carry all of its skin tones, unseen.

    Otherwise their descendants would blend to one tone in a few generations.
    """
    for gene in layout.genes:
        where = layout.columns[gene.name]
        if layout.blends[where.start] and gene.kind == "colour":
            shown, scale = columns.active[rows, where], layout.scale[where]
            half = layout.rounded(mixed_ancestry(shown / scale) * scale, where)
            half = np.minimum(half, np.minimum(shown, layout.high[where] - shown))
            columns.active[rows, where], columns.passive[rows, where] = shown + half, shown - half


def _measured_gaps(layout: GenomeLayout, gene: Gene, values: Ints, gaps: Ints) -> Ints:
    wanted = _sum_of_squares(values - values.sum(axis=0, dtype=np.int64) // len(values))
    # A gap is cut short near the ends of the range; the other founders then make up for it.
    for _ in range(8):
        ratio = math.sqrt(wanted / max(_sum_of_squares(gaps), 1))
        if ratio < 0.05 or 0.98 < ratio < 1.02:
            break
        gaps = limited_gaps(layout, gene, values, gaps * min(ratio, 2))
    return gaps


def _sum_of_squares(values: Ints) -> int:
    return sum(value * value for value in values.ravel().tolist())


def _topped_up(
    population: Population, settings: Breeding, seed: int, group: str, members: list[int], more: int
) -> Population:
    if more <= 0:
        return population
    sexes = population.columns.male[members].tolist()
    for _ in range(more):
        sexes.append(2 * sum(sexes) < len(sexes))
    key = label("founders", seed, normalize("NFC", group), len(members))
    return with_drawn(population, settings, key, group, sexes[len(members) :], members)


def _centred(layout: GenomeLayout, genes: Sequence[Gene], values: Ints, fixed: Iterable[str]) -> list[Gene]:
    """The genes with the mean of these rows for their default."""
    mean = np.where(layout.discrete, values[0], values.sum(axis=0, dtype=np.int64) // len(values))
    centre, fixed = layout.decode(mean[None])[0], set(fixed)
    return [
        gene
        if gene.name in fixed or not gene.inherited or gene.name == BODY or gene.chromosome != "appearance"
        else replace(gene, default=centre[gene.name], spread=min(gene.spread, 0.2))
        for gene in genes
    ]


def _cohort_of_one(person: Individual, keys: Keys) -> Cohort:
    male = np.array([person.sex == "male"])
    return Cohort(keys, male, np.array([person.age]), np.array([person.group], object))
