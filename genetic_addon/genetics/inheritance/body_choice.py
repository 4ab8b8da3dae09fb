"""Chooses each child's body among those that its parents wear or carry."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...math3d.arrays import Bools, Floats, Ints
from ..bodies import suits
from ..breeding.draws import Cohort, option_weights
from ..genes import BODY, OF_AGE, Gene
from ..keyed_random import label, pick, uniform
from .crossover import Mating

_LAST_RESORT = 1e-6
"""Scales the weight of a body that is taken only if there is no better one."""


def inherited_bodies(gene: Gene, mating: Mating, cohort: Cohort, parents_male: Bools) -> tuple[Ints, Ints]:
    """The (children,) bodies that they wear, and those of the other sex that they carry.

    `parents_male` is (parents, children). A parent's own body is the likeliest, and one that it carries
    comes out at the passive rate. Any other is taken only if the parents have none for that sex.
    """
    column, children = mating.layout.columns[BODY].start, np.arange(len(cohort.keys))
    rate = mating.settings.passive_rate
    weights = np.full((len(children), len(gene.options)), _LAST_RESORT**3)
    for parent, share in enumerate(np.maximum(mating.shares, 0.01)):
        worn, carried = mating.active[parent, :, column], mating.passive[parent, :, column]
        has_body = suits(gene)[parents_male[parent].astype(np.intp), worn]
        weights[children, worn] += share * np.where(has_body, max(1 - rate, 0.01), _LAST_RESORT**3)
        weights[children, carried] += share * max(rate, 0.01 * _LAST_RESORT**0.5) * (carried != worn)
    grown = np.array([bool(body.adults_only) for body in gene.options])
    for_now = np.where((cohort.ages < OF_AGE)[:, None] & grown, _LAST_RESORT**2, 1)

    def chosen(who: Cohort, odds: Floats, purpose: str) -> Ints:
        return pick(option_weights(gene, who) * odds, uniform(cohort.keys, label(purpose)))

    return chosen(cohort, weights * for_now, "body"), chosen(
        replace(cohort, male=~cohort.male), weights, "carried body"
    )
