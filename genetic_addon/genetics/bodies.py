"""Whom a species' bodies can show, and which of them a character wears.

The body gene's active allele is the body that is worn. The passive one is a body of the other sex, which
the character passes on, and wears if its sex is changed.
"""

from __future__ import annotations

import numpy as np

from ..diagnostics import GeneticError
from ..math3d.arrays import Bools, Ints
from .genes import BODY, OF_AGE, SEXES, Gene, GeneSet, Sex
from .layout import GenomeLayout

_CORRECTION = "in the Cast panel or under [cast] in a recipe"


def suits(gene: Gene, *, minor: bool = False) -> Bools:
    """(2, options): whether each body can show a woman and a man or, for a `minor`, a girl and a boy."""
    return np.array(
        [
            [sex in (body.sexes or SEXES) and not (minor and body.adults_only) for body in gene.options]
            for sex in SEXES
        ]
    )


def sexes_shown(genes: GeneSet, *, minor: bool = False) -> tuple[Sex, ...]:
    """The sexes that the species has a body for. Anyone else is a genome without a body."""
    if genes.body is None:
        return SEXES
    return tuple(sex for sex, row in zip(SEXES, suits(genes.body, minor=minor), strict=True) if row.any())


def check_shown(genes: GeneSet, sex: Sex | None, age: float) -> None:
    """Refuse a sex or an age that no body can show. A `sex` of None stands for either."""
    if genes.body is None:
        return
    if sex and sex not in sexes_shown(genes):
        raise GeneticError(
            f"This species has no {sex} body. Add a {sex} parent or, if the source can show both sexes, "
            f"say so {_CORRECTION}."
        )
    if age < OF_AGE and not set(sexes_shown(genes, minor=True)) & set([sex] if sex else SEXES):
        body = next(body for body in genes.body.options if not sex or sex in (body.sexes or SEXES))
        raise GeneticError(
            f"'{body.name}' gives adults only ({body.adults_only}). Give an age of {OF_AGE:g} or more, "
            f"or correct that reading {_CORRECTION}."
        )


def in_own_body(layout: GenomeLayout, sex: Sex, active: Ints, passive: Ints) -> tuple[Ints, Ints]:
    """One individual's (columns,) alleles, changed if need be so that it wears a body of its sex."""
    if layout.body is None:
        return active, passive
    column, own = layout.columns[BODY].start, suits(layout.body)[SEXES.index(sex)]
    worn, carried = active[column], passive[column]
    if own[worn] or not own.any():
        return active, passive
    active, passive = active.copy(), passive.copy()
    active[column], passive[column] = carried if own[carried] else own.argmax(), worn
    return active, passive
