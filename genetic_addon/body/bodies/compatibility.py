"""Says which characters can be bodies of one species, and whose skeleton and unit the crowd gets."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Sequence

import numpy as np

from ...diagnostics import Diagnostic, GeneticError
from ...wording import counted
from ..parents.matching import UNITS
from ..template import Template

_PERSON = (1.2, 2.3)
"""The heights, in metres, of a character that was modelled at a person's size."""
_MOST_RATIO = 1.45
"""A parent that is taller or shorter than the lead by more than this was made to another scale."""


def body_plan(template: Template) -> Hashable:
    """Return what bodies must share to move by one skeleton. A person may add wings or a tail."""
    anatomy = template.anatomy
    kinds = Counter(limb.kind for limb in anatomy.limbs if limb.kind in ("arm", "leg") or not anatomy.upright)
    return len(template.skeleton) > 1, anatomy.upright, frozenset(kinds.items())


def check_body_plans(parents: Sequence[Template]) -> None:
    first = parents[0]
    for other in (parent for parent in parents if body_plan(parent) != body_plan(first)):
        bare, rigged = sorted((first, other), key=lambda parent: len(parent.skeleton))
        if len(bare.skeleton) == 1:
            raise GeneticError(
                f"'{bare.name}' has no rig and '{rigged.name}' has one, so they cannot share a skeleton. "
                f"Rig '{bare.name}', or leave it out."
            )
        raise GeneticError(
            f"'{first.name}' {_described(first)} and '{other.name}' {_described(other)}, so they cannot be "
            "parents of one species. Unlike body plans are for creature crossing (genetic hybrid, or the "
            "Creatures panel)."
        )


def family_among(characters: Sequence[Template]) -> tuple[list[Template], list[Diagnostic]]:
    """Return the most characters that can be parents together, and a warning for each of the others.

    Where no two can, all are returned: they were probably meant as a couple, and the refusal says why not.
    """

    def kind(one: Template) -> Hashable:
        # Unrigged meshes that are unlike are more often scenery than relatives.
        return body_plan(one) if len(one.skeleton) > 1 else len(one.body.positions)

    usual, count = Counter(map(kind, characters)).most_common(1)[0]
    family = [one for one in characters if kind(one) == usual or count == 1]
    reason = f"it is too unlike {family[0].name}. To breed it instead, use --set species.character=NAME."
    return family, [Diagnostic("warning", one.name, reason) for one in characters if one not in family]


def _described(template: Template) -> str:
    kinds = Counter(limb.kind for limb in template.anatomy.limbs)
    limbs = " and ".join(counted(count, kind) for kind, count in sorted(kinds.items())) or "no limbs"
    return f"stands upright with {limbs}" if template.anatomy.upright else f"has {limbs}"


def lead_of(parents: Sequence[Template]) -> Template:
    """Return the parent whose skeleton all get: one of a person's size, with the fewest bones to lose."""

    def merit(parent: Template) -> tuple[bool, bool, int]:
        whole = all(limb.bend is not None and limb.end is not None for limb in parent.anatomy.limbs)
        return whole, _PERSON[0] < _height(parent) < _PERSON[1], len(parent.skeleton)

    return max(sorted(parents, key=lambda parent: parent.name), key=merit)


def rescaling(parent: Template, lead: Template) -> float:
    """Return the factor by which a parent's real size must change to suit the lead's. Mostly it is 1."""
    ratio = _height(parent) / _height(lead)
    if parent.anatomy.head and lead.anatomy.head and _is_near(_head_height(parent) / _head_height(lead)):
        return 1.0  # A tall hat is no other scale.
    return next((unit for unit in UNITS if _is_near(ratio * unit)), 1 / ratio)


def _is_near(ratio: float) -> bool:
    return 1 / _MOST_RATIO < ratio < _MOST_RATIO


def _head_height(template: Template) -> float:
    """Return how far, in metres, the head's joint is above the lowest skin."""
    lowest = min(float(part.positions[:, 2].min()) for part in template.visible_parts)
    return (
        max(float(template.skeleton.heads[template.head_joints[0], 2]) - lowest, 1e-9)
        * template.metres_per_unit
    )


def _height(template: Template) -> float:
    """Return the size in metres: for a person the height, since arms and props may reach further."""
    heights = np.concatenate([part.positions[:, 2] for part in template.visible_parts])
    return (float(np.ptp(heights)) if template.anatomy.upright else template.size) * template.metres_per_unit
