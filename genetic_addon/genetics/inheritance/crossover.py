"""The models of inheritance: how parents' alleles become a child's."""

from __future__ import annotations

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np

from ...diagnostics import GeneticError
from ...math3d.arrays import Bools, Floats, Ints
from ...wording import suggestion
from ..columns import NOBODY
from ..keyed_random import Keys, bell, label, labels, pick, uniform
from ..layout import GenomeLayout
from ..settings import Breeding
from .dominance import odds_of_showing
from .mutation import random_values
from .polygenic import polygenic

LEAST_FEATURES = 3


@dataclass(frozen=True)
class Mating:
    """What a model is given: the parents of many children, mothers first and fathers second.

    Alleles are whole numbers in columns: `layout.columns[name]` finds a gene's, and `layout.scale`
    says how many make 1.
    """

    layout: GenomeLayout
    settings: Breeding
    keys: Keys
    """(children,)"""
    active: Ints
    """(parents, children, columns), as is `passive`."""
    passive: Ints
    elders: Keys
    """(children,): for every second child of a couple, the key of the one before, and else its own."""
    founders: Bools | bool = False
    """(parents, children): whether each parent is a founder."""

    @cached_property
    def shown(self) -> Ints:
        """(parents, children, columns): the values that the parents show."""
        return self.layout.shown(self.active, self.passive)

    @property
    def shares(self) -> Floats:
        """(parents,): each parent's share, set by the father's, or equal among more than two."""
        count, father = len(self.active), self.settings.father_share
        return np.array([1 - father, father]) if count == 2 else np.full(count, 1 / count)

    def per_child(self, purpose: str) -> Floats:
        """(children,) repeatable uniform draws."""
        return uniform(self.keys, label(purpose))

    def per_gene(self, purpose: str) -> Floats:
        """(children, genes) repeatable uniform draws."""
        return uniform(self.keys[:, None], labels(purpose, self.layout.names))

    def per_feature(self, purpose: str) -> Floats:
        """(children, inherited features) repeatable uniform draws."""
        return uniform(self.keys[:, None], labels(purpose, self.layout.features))


@dataclass(frozen=True)
class Offspring:
    """The children's alleles, as a model of inheritance returns them."""

    active: Ints
    """(children, columns), as is `passive`."""
    passive: Ints
    sources: Ints | None = None
    """(children, genes): which parent each active allele is from, or -1. None if all are mixtures."""
    by_feature: bool = False
    """Whether features stay whole, so that skipping must keep them whole too."""


Model: TypeAlias = Callable[[Mating], Offspring]


def clone(mating: Mating) -> Offspring:
    """Take both alleles of every gene from one parent."""
    parent = pick(mating.shares, mating.per_child("lead"))
    children = np.arange(len(parent))
    sources = np.repeat(parent[:, None], len(mating.layout.genes), axis=1)
    return Offspring(mating.active[parent, children], mating.passive[parent, children], sources)


def split(mating: Mating) -> Offspring:
    """Each chromosome is cut in the genomic order, and shows one parent's genes in each piece."""
    lead = np.zeros(len(mating.layout.genes), np.intp)
    for members in _chromosomes(mating.layout):
        lead[members] = pick(mating.shares, (np.arange(len(members)) + 0.5) / len(members))
    return _fertilised(mating, np.tile(lead, (len(mating.keys), 1)), mating.settings.passive_rate)


def exchange(mating: Mating) -> Offspring:
    """Each gene shows the allele of a parent chosen by the shares."""
    return _fertilised(mating, pick(mating.shares, mating.per_gene("lead")), mating.settings.passive_rate)


def fuzzy(mating: Mating) -> Offspring:
    """Each value lies between that of a parent, chosen by the shares, and the parents' midpoint."""
    layout = mating.layout
    lead = pick(mating.shares, mating.per_gene("lead"))
    own = _from_parents(mating.shown, lead[:, layout.gene_of])
    midpoint = mating.shown.sum(axis=0, dtype=np.int64) / len(mating.shown)
    drawn = np.rint(own + mating.per_gene("fuzzy")[:, layout.gene_of] * (midpoint - own))
    values = np.where(layout.discrete, own, drawn).astype(np.int32)
    return Offspring(values, values.copy(), lead)


def average(mating: Mating) -> Offspring:
    """Take the parents' mean, weighted by the shares. A boolean or a choice is one parent's."""
    layout = mating.layout
    own = _from_parents(mating.shown, pick(mating.shares, mating.per_gene("lead"))[:, layout.gene_of])
    mean = sum(share * shown for share, shown in zip(mating.shares.tolist(), mating.shown, strict=True))
    values = np.where(layout.discrete, own, np.rint(mean)).astype(np.int32)
    return Offspring(values, values.copy())


def random(mating: Mating) -> Offspring:
    """Take any value in the range, whatever the parents have."""
    values = random_values(mating.layout, mating.per_gene("random"))
    return Offspring(values, values.copy())


def feature1(mating: Mating) -> Offspring:
    """Take any number of whole features from one parent and the rest from the other, as they show there."""
    _need_two(mating)
    # At equal shares the chance is uniform, which makes every number of features equally likely.
    share, draws = mating.settings.father_share, mating.per_child("paternal")
    chance = draws * (2 * share) if share <= 0.5 else 1 - draws * (2 - 2 * share)
    return _by_feature(mating, mating.per_feature("lead") < chance[:, None], 0.0)


def feature2(mating: Mating) -> Offspring:
    """Take whole features, some from each parent, and now and then one that the parent does not show."""
    _need_two(mating)
    layout = mating.layout
    draws = mating.per_feature("lead")
    paternal = draws < mating.settings.father_share
    for members in _chromosomes(layout):
        features = np.unique(layout.feature_of[members])
        lesser = min(mating.shares)
        least = min(LEAST_FEATURES, len(features) // 2, math.ceil(len(features) * lesser))
        if least:
            own = draws[:, features]
            ordered = np.sort(own, axis=1)
            fathers, mothers = own <= ordered[:, least - 1, None], own >= ordered[:, -least, None]
            paternal[:, features] = (paternal[:, features] | fathers) & ~mothers
    return _by_feature(mating, paternal, mating.settings.passive_rate)


_BUILT_IN: tuple[Model, ...] = (feature2, feature1, exchange, split, fuzzy, average, clone, random)
_MODELS: dict[str, Model] = {model.__name__: model for model in _BUILT_IN}


def register_model(name: str, model: Model) -> None:
    """Make a function from a `Mating` to its `Offspring` available as `Breeding(model=name)`."""
    if _MODELS.get(name) in _BUILT_IN and _MODELS[name].__name__ == name:
        raise GeneticError(f"'{name}' is a built-in model. Register yours under another name.")
    _MODELS[name] = model


def model_names() -> tuple[str, ...]:
    return tuple(_MODELS)


def model_named(name: str) -> Model:
    if name not in _MODELS:
        raise GeneticError(f"There is no model of inheritance '{name}'. {suggestion(name, _MODELS)}")
    return _MODELS[name]


def _need_two(mating: Mating) -> None:
    if len(mating.active) != 2:
        raise GeneticError(
            f"The model '{mating.settings.model}' takes two parents, not {len(mating.active)}. "
            "Choose split, exchange, fuzzy, average or clone."
        )


def _chromosomes(layout: GenomeLayout) -> list[list[int]]:
    """The inherited genes of each chromosome."""
    members: dict[str, list[int]] = {}
    for number, gene in enumerate(layout.genes):
        if gene.inherited:
            members.setdefault(gene.chromosome, []).append(number)
    return list(members.values())


def _by_feature(mating: Mating, paternal: Bools, passive_rate: float) -> Offspring:
    lead = paternal.astype(np.int8)[:, mating.layout.feature_of]
    return _fertilised(mating, lead, passive_rate, by_feature=True)


def _by_turns(mating: Mating, purpose: str, by_feature: bool) -> Bools:
    """(children, blended columns): whether the passive allele is passed on, which it is one time in two.

    Every second child of a couple gets the allele that the one before did not. So siblings differ, and
    height drifts less over the generations than independent draws would let it.
    """
    genes = [mating.layout.genes[gene] for gene in mating.layout.gene_of[mating.layout.blends]]
    units = labels(purpose, (gene.feature if by_feature else gene.name for gene in genes))
    return (uniform(mating.elders[:, None], units) < 0.5) != (mating.elders != mating.keys)[:, None]


def _fertilised(mating: Mating, lead: Ints, passive_rate: float, *, by_feature: bool = False) -> Offspring:
    """Each parent passes on one allele of each gene. The leading parent's shows, unless it is dominated."""
    layout, count = mating.layout, len(mating.active)
    draw = mating.per_feature if by_feature else mating.per_gene
    unit_of = layout.feature_of if by_feature else np.arange(len(layout.genes))
    gametes = np.empty_like(mating.active)
    for parent in range(count):
        hidden = draw(f"passive {parent}")[:, unit_of[layout.gene_of]] < passive_rate
        hidden[:, layout.blends] = _by_turns(mating, f"passive {parent}", by_feature)
        gametes[parent] = np.where(hidden, mating.passive[parent], mating.active[parent])
    other = (lead + 1) % count
    if mating.settings.dominance:
        leading, following = (_from_parents(gametes, which[:, layout.gene_of]) for which in (lead, other))
        odds = odds_of_showing(layout, mating.settings.dominance, following, leading, unit_of)
        shares = mating.shares
        theirs, ours = odds * shares[other], shares[lead]
        swap = (odds != 1) & (draw("dominance")[:, unit_of] * (theirs + ours) < theirs)
        lead, other = np.where(swap, other, lead), np.where(swap, lead, other)
    active, passive = (_from_parents(gametes, which[:, layout.gene_of]) for which in (lead, other))
    _blend(mating, active, passive)
    return Offspring(active, passive, np.where(layout.blends[layout.first], NOBODY, lead), by_feature)


def _blend(mating: Mating, active: Ints, passive: Ints) -> None:
    """Change the children's blended genes to follow the parents' shares, and make colours polygenic."""
    layout, shares = mating.layout, mating.shares
    if mating.settings.leans and len(shares) == 2:
        where = np.flatnonzero(layout.blends & layout.real)
        towards = mating.shown[int(shares[1] > 0.5)][:, where]
        for alleles in (active, passive):
            pull = (towards - alleles[:, where]) * abs(2 * shares[1] - 1)
            alleles[:, where] += np.rint(pull).astype(np.int32)
    for gene in layout.genes:
        if gene.blends and gene.inherited and gene.kind == "colour":
            columns = layout.columns[gene.name]
            scale = layout.scale[columns]
            purposes = labels(gene.name, map(str, range(len(shares) + 1)))
            pairs = np.array([mating.active[:, :, columns], mating.passive[:, :, columns]]) / scale
            draws = bell(mating.keys, purposes[:, None])
            child = polygenic(gene, pairs, np.asarray(mating.founders), shares, draws)
            active[:, columns], passive[:, columns] = np.rint(child * scale)


def _from_parents(alleles: Ints, parents: Ints) -> Ints:
    """Pick (children, columns) alleles out of (parents, children, columns), by the parent of each."""
    chosen = alleles[0]
    for parent in range(1, len(alleles)):
        chosen = np.where(parents == parent, alleles[parent], chosen)
    return chosen
