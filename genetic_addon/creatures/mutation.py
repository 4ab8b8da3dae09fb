"""Mutation: which segments of the meta skeleton are redundant."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ..body.template import Template
from .design import Design, other
from .selection import Plan, select


def plans_of(a: Template, b: Template) -> dict[str, Plan]:
    return {"a": select(a), "b": select(b)}


def are_twins(plans: Mapping[str, Plan]) -> bool:
    ours, theirs = (plan.flesh.positions / plan.size for plan in plans.values())
    return ours.shape == theirs.shape and np.allclose(ours, theirs, atol=1e-4)


def choose(plans: Mapping[str, Plan]) -> Design:
    host = "b" if plans["b"].legs > plans["a"].legs else "a"
    guest = other(host)
    owners = dict.fromkeys(plans[host].groups, host)
    if not are_twins(plans):
        owners |= {g: guest for g in ("wings", "fins") if g in plans[guest].groups and g not in owners}
        owners |= {g: guest for g in ("tail", "head")[: 1 + (guest == "a")] if g in plans[guest].groups}
    return Design(owners)
