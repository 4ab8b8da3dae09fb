"""Reads the artist's overrides, such as `b:wings`, and checks them against the two parents."""

from __future__ import annotations

import math
from collections.abc import Mapping

from ...diagnostics import GeneticError
from ...wording import suggestion
from .design import PARENTS
from .selection import TRUNK, BodyPlan, Plans

_WHOLES = {
    "body": TRUNK,
    "spine": TRUNK[1:],
    "neck": ("lower_neck", "upper_neck"),
}


def split(override: str) -> tuple[tuple[str, ...], str]:
    """Split an override into the parents that it is about and the rest of its text."""
    parent, colon, rest = override.partition(":")
    names_one = colon and parent.lower() in PARENTS
    return ((parent.lower(),), rest.strip()) if names_one else (PARENTS, override.strip())


def _parts(plan: BodyPlan) -> dict[str, tuple[str, ...]]:
    """Every name that a part goes by, with its groups."""
    names = {name: tuple(g for g in groups if g in plan.groups) for name, groups in _WHOLES.items()}
    names["legs"] = tuple(
        g for g, pieces in plan.groups.items() if pieces[0].kind == "leg" and "centre" not in g
    )
    names |= {group: (group,) for group in plan.groups}
    names |= {name: (piece.group,) for name, piece in plan.pieces.items()}
    return {name: groups for name, groups in names.items() if groups}


def named_groups(plans: Plans, override: str) -> list[tuple[str, str]]:
    """Each parent and group that an override names. One limb stands for its pair."""
    parents, name = split(override)
    key = name.lower().replace(" ", "_").replace("-", "_")
    found = [(parent, group) for parent in parents for group in _parts(plans[parent]).get(key, ())]
    if not found:
        known = dict.fromkeys(group for parent in parents for group in plans[parent].groups)
        first = f"'{plans[parents[0]].template.name}' ({parents[0]})"
        who = f"{first} has no" if len(parents) == 1 else "Neither parent has a"
        raise GeneticError(f"{who} segment '{name}'. Choose from: {', '.join(known)}.")
    return found


def named_joints(plans: Plans, override: str) -> list[tuple[str, int]]:
    """Each parent and joint that a bone's name or a segment's stands for."""
    parents, name = split(override)
    found = []
    for parent in parents:
        plan = plans[parent]
        groups = _parts(plan).get(name, ())
        found += [(parent, j) for group in groups for piece in plan.groups[group] for j in piece.chain]
        if not groups and name in plan.template.skeleton.index:
            found.append((parent, plan.template.skeleton.index[name]))
    if not found:
        known = [known for p in parents for known in (*plans[p].groups, *plans[p].template.skeleton.names)]
        raise GeneticError(f"There is no segment or bone '{override}' to weigh. {suggestion(name, known)}")
    return found


def joint_weights(plans: Plans, weights: Mapping[str, float]) -> dict[str, dict[int, float]]:
    result: dict[str, dict[int, float]] = {parent: {} for parent in PARENTS}
    for override, weight in weights.items():
        if not (isinstance(weight, int | float) and math.isfinite(weight) and weight >= 0):
            raise GeneticError(f"The weight of '{override}' is {weight}. Give a number that is 0 or more.")
        for parent, joint in named_joints(plans, override):
            result[parent][joint] = weight
    return result
