"""Derives likeness genes from parents' shapes and skins. They say how much of each feature is whose."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from ...genetics.genes import Gene, Value
from ..bindings import SEX, Binding, BoneBinding, KeyBinding
from ..mapping.draft import Derived
from ..species import Species
from ..template import Template
from ..words import identifier, words
from .shapes import SEX_KEY, ParentFit, key_name
from .skins import skin_mixes

_UNSEEN = 1e-4
"""A feature in which parents differ by less than this share of their size gets no genes."""


def likeness_gene(parent: str, feature: str) -> str:
    return identifier((feature, "like", *words(parent)))


def is_likeness(gene: Gene) -> bool:
    return gene.exclusive.endswith("_likeness")


def likenesses(species: Species, parent: str) -> dict[str, Value]:
    """Return the values at which every feature is this parent's."""
    genes = filter(is_likeness, species.genes)
    return {gene.name: float(gene.name == likeness_gene(parent, gene.feature)) for gene in genes}


def derived_genes(
    combined: Template, templates: Sequence[Template], fits: Mapping[str, ParentFit], averaged: bool
) -> Derived:
    """Return the genes and bindings for `combined`, which was made from `templates`."""
    keys = {name: key for name, key in combined.keys.items() if name.rpartition(": ")[0] in fits}
    moves = {name: float(np.abs(key.offsets).max(initial=0)) for name, key in keys.items()}
    differing = {name.rpartition(": ")[2] for name, move in moves.items() if move > _UNSEEN * combined.size}
    genes: list[Gene] = []
    bindings: list[Binding] = []
    for feature in dict.fromkeys(name.rpartition(": ")[2] for name in keys):
        for parent in fits if averaged or feature in differing else ():
            genes.append(likeness(parent, feature))
            bindings.append(KeyBinding(genes[-1].name, (key_name(parent, feature),)))

    if SEX_KEY in combined.keys:
        bindings.append(KeyBinding(SEX, (SEX_KEY,), ((-1.0, -1.0), (1.0, 1.0))))
    if averaged:
        women, men = ([fit.scale for fit in fits.values() if fit.sex * side > 0] for side in (-1, 1))
        ratio = float(np.clip(np.mean(men) / np.mean(women), 1.02, 1.15)) if women and men else 1.07
        curve = (-1.0, round(ratio**-0.5, 4)), (1.0, round(ratio**0.5, 4))
        bindings.append(BoneBinding(SEX, (), "size", curve))

    own = fits[templates[0].name].sex if templates[0].name in fits else 0.0
    for other in (other for other in templates[1:] if other.name in fits):
        gene = likeness(other.name, "skin", blends=True)
        mixes = skin_mixes(templates[0], other, gene.name, (own, fits[other.name].sex))
        genes += [gene] * bool(mixes)
        bindings += mixes
    return Derived(tuple(fits), frozenset({*keys, SEX_KEY}), tuple(genes), tuple(bindings))


def likeness(parent: str, feature: str, blends: bool = False) -> Gene:
    return Gene(
        likeness_gene(parent, feature),
        feature,
        range=(0.0, 1.0),
        labels=("not at all", f"as {parent}"),
        spread=0.0 if blends else 0.35,
        blends=blends,
        exclusive=f"{feature}_likeness",
    )
