"""Breeding one child, gene by gene, in plain Python: the yardstick for the tests and the benchmark.

It shares no code with the add-on but the gene and settings classes. It covers two parents and real,
boolean and choice genes with ranges within 100 of 0, whose alleles are counted in millionths.
"""

from __future__ import annotations

import hashlib
import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache

from genetic_addon.genetics import Breeding, Gene, GeneSet, Individual, Population

UNIT = 1_000_000
_BITS = (1 << 64) - 1

Values = dict[str, float]
Rule = Callable[[Values, "Genome", "Genome", str], None]
"""Changes a child's values, given its mother, its father and its sex."""


@dataclass(frozen=True)
class Genome:
    active: dict[str, int]
    passive: dict[str, int]
    parents: tuple[Genome, ...] = ()

    def shown(self, gene: Gene) -> int:
        if gene.blends:
            return (self.active[gene.name] + self.passive[gene.name]) // 2
        return self.active[gene.name]


def genomes_of(population: Population) -> dict[str, Genome]:
    """By id. Parents must come before their children."""
    genomes: dict[str, Genome] = {}
    for one in population:
        parents = tuple(genomes[id] for id in one.parents)
        genomes[one.id] = Genome(*alleles_of(one, population.genes), parents)
    return genomes


def alleles_of(individual: Individual, genes: GeneSet) -> tuple[dict[str, int], dict[str, int]]:
    def number(gene: Gene, value: object) -> int:
        if gene.kind == "choice":
            return [option.name for option in gene.options].index(value)
        return int(value) if gene.kind == "boolean" else round(value * UNIT)

    return (
        {gene.name: number(gene, individual.active[gene.name]) for gene in genes},
        {gene.name: number(gene, individual.passive[gene.name]) for gene in genes},
    )


def elders(children: Sequence[Individual]) -> dict[str, str]:
    """For every second child of a couple, the id of the one before."""
    waiting: dict[tuple[str, ...], str] = {}
    found = {}
    for child in children:
        if child.parents in waiting:
            found[child.id] = waiting.pop(child.parents)
        else:
            waiting[child.parents] = child.id
    return found


def breed(
    genes: GeneSet,
    settings: Breeding,
    mother: Genome,
    father: Genome,
    id: str,
    sex: str,
    rules: Sequence[Rule],
    elder: str | None,
) -> Genome:
    """The child that has this id, which is also the key of its randomness."""
    key, parents = int(id, 16), (mother, father)
    by_feature = settings.model.startswith("feature")
    leads = _leads(genes, settings, key)
    child = Genome({}, {}, parents)
    values = {}
    for gene in genes:
        unit = gene.feature if by_feature else gene.name
        pair = _crossed(gene, unit, settings, parents, leads[gene.name], key, elder)
        ancestor = _skipped_from(child, unit, key) if settings.skipping else None
        if ancestor:
            pair = ancestor.active[gene.name], ancestor.passive[gene.name] if gene.blends else pair[1]
        child.active[gene.name], child.passive[gene.name] = pair
        value = child.shown(gene)
        theirs = [parent.shown(gene) for parent in parents]
        if gene.blends:
            low, high = _ends(gene)
            value = min(max(value, min(low, *theirs)), max(high, *theirs))
        if _uniform(key, "mutate", gene.name) < settings.mutation.level:
            value = _mutated(gene, settings, value, theirs, _uniform(key, "mutation", gene.name))
        values[gene.name] = value / UNIT if gene.kind == "real" else value

    before = None
    while before is None or any(abs(values[name] - before[name]) * UNIT > 0.25 for name in values):
        before = dict(values)
        for rule in rules:
            rule(values, mother, father, sex)

    for gene in genes:
        change = round(values[gene.name] * (UNIT if gene.kind == "real" else 1)) - child.shown(gene)
        child.active[gene.name] += change
        child.passive[gene.name] += change * gene.blends
    return child


def _leads(genes: GeneSet, settings: Breeding, key: int) -> dict[str, int]:
    """For each gene, 0 if the mother's allele shows and 1 if the father's."""
    share, leads = settings.father_share, {}
    for chromosome in ("appearance", "physiology", "personality"):
        members = [gene for gene in genes if gene.chromosome == chromosome]
        draws = {feature: _uniform(key, "lead", feature) for feature in {gene.feature for gene in members}}
        ranks = {feature: rank for rank, feature in enumerate(sorted(draws, key=draws.__getitem__))}
        least = min(3, len(ranks) // 2, math.ceil(len(ranks) * min(share, 1 - share)))
        for place, gene in enumerate(members):
            if settings.model == "feature2":
                rank = ranks[gene.feature]
                paternal = rank < least or (draws[gene.feature] < share and rank < len(ranks) - least)
            elif settings.model == "feature1":
                own = _uniform(key, "paternal")
                paternal = draws[gene.feature] < (
                    own * 2 * share if share <= 0.5 else 1 - own * (2 - 2 * share)
                )
            elif settings.model == "split":
                paternal = (place + 0.5) / len(members) >= 1 - share
            elif settings.model == "clone":
                paternal = _uniform(key, "lead") >= 1 - share
            else:
                paternal = _uniform(key, "lead", gene.name) >= 1 - share
            leads[gene.name] = int(paternal)
    return leads


def _crossed(
    gene: Gene,
    unit: str,
    settings: Breeding,
    parents: tuple[Genome, Genome],
    lead: int,
    key: int,
    elder: str | None,
) -> tuple[int, int]:
    if settings.model == "clone":
        return parents[lead].active[gene.name], parents[lead].passive[gene.name]
    if settings.model == "random":
        (low, high), draw = _ends(gene), _uniform(key, "random", gene.name)
        value = _rounded(gene, low + draw * (high - low)) if gene.kind == "real" else int(draw * (high + 1))
        return value, value
    if settings.model in ("fuzzy", "average"):
        value, (hers, his) = parents[lead].shown(gene), (parent.shown(gene) for parent in parents)
        if gene.kind == "real" and settings.model == "fuzzy":
            value = round(value + _uniform(key, "fuzzy", gene.name) * ((hers + his) / 2 - value))
        elif gene.kind == "real":
            value = round((1 - settings.father_share) * hers + settings.father_share * his)
        return value, value
    rate = 0.5 if gene.blends else 0.0 if settings.model == "feature1" else settings.passive_rate
    opposite = bool(gene.blends and elder)
    key = int(elder, 16) if opposite and elder else key
    gametes = [
        (parent.passive if (_uniform(key, purpose, unit) < rate) != opposite else parent.active)[gene.name]
        for purpose, parent in zip(("passive 0", "passive 1"), parents, strict=True)
    ]
    if gene.blends and settings.leans:
        towards = parents[settings.father_share > 0.5].shown(gene)
        gametes = [one + round((towards - one) * abs(2 * settings.father_share - 1)) for one in gametes]
    return gametes[lead], gametes[1 - lead]


def _skipped_from(child: Genome, unit: str, key: int) -> Genome | None:
    draw = _uniform(key, "skip", unit)
    if draw >= 0.1:
        return None
    walk, ancestor, level = _mix(key, _label("ancestor", unit)), child, 0
    # Level n takes the draws from 1 / (5 * 2^n) up to twice that.
    while level < 2 or draw < 1 / (5 * 2**level):
        level += 1
        if not ancestor.parents:
            return None
        ancestor = ancestor.parents[int(_uniform(walk, "level", level) * len(ancestor.parents))]
    return ancestor


def _mutated(gene: Gene, settings: Breeding, value: int, theirs: list[int], draw: float) -> int:
    (low, high), kind = _ends(gene), settings.mutation.kind
    if gene.kind != "real":
        avoided = {"step": [value], "random": [], "outside": theirs}[kind]
        options = [option for option in range(high + 1) if option not in avoided]
        return options[int(draw * len(options))] if options else value
    if kind == "random":
        new = low + draw * (high - low)
    elif kind == "step":
        new = value + (2 * draw - 1) * (settings.mutation.step * (high - low))
        new = 2 * low - new if new < low else 2 * high - new if new > high else new
    else:
        below, above = max(min(theirs) - _step(gene) - low, 0), max(high - max(theirs) - _step(gene), 0)
        along = draw * (below + above)
        new = value if not below + above else low + along if along < below else high - (along - below)
    return _rounded(gene, new)


def _ends(gene: Gene) -> tuple[int, int]:
    if gene.kind == "real":
        return round(gene.range[0] * UNIT), round(gene.range[1] * UNIT)
    return 0, len(gene.options) - 1 if gene.kind == "choice" else 1


def _step(gene: Gene) -> int:
    low, high = _ends(gene)
    return 10 ** (len(str(high - low)) - 5)


def _rounded(gene: Gene, value: float) -> int:
    return round(value / _step(gene)) * _step(gene)


@cache
def _label(*parts: str | int) -> int:
    return int.from_bytes(
        hashlib.blake2b("\x1f".join(map(str, parts)).encode(), digest_size=8).digest(), "little"
    )


def _mix(key: int, other: int) -> int:
    bits = key ^ other
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 & _BITS
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB & _BITS
    return bits ^ bits >> 31


def _uniform(key: int, *purpose: str | int) -> float:
    return (_mix(key, _label(*purpose)) >> 11) / 2**53
