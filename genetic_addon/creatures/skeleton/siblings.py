"""Gives each hybrid of a litter a set of parts that none before it has."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from ...genetics.keyed_random import label, labels, uniform
from ..traits.inheritance import leg_groups
from ..traits.ornaments import ORNAMENTS
from .design import Design, other
from .mutation import with_what_goes_with_head
from .overrides import named_groups
from .selection import Plans

_Change = dict[str, str]
"""The new owner of some groups, or "" for none."""
_MOST_CHANGES = 6
_ORNAMENT_CHANCE = 0.35
_REASON = "it came by chance"


def sibling(plans: Plans, design: Design, seed: int, number: int, fixed: Sequence[str]) -> Design:
    """The parts of the litter's hybrid `number`, from 2. Sets of parts recur only when all have been used."""
    named = {group for override in fixed for _, group in named_groups(plans, override)}
    changes = [change for change in _changes(plans, design) if named.isdisjoint(change)][:_MOST_CHANGES]
    sets = [
        {
            group: owner
            for at, change in enumerate(changes)
            if mask >> at & 1
            for group, owner in change.items()
        }
        for mask in range(1, 2 ** len(changes))
    ]
    sets = [chosen for chosen in sets if _shows_both(design, chosen)]
    if sets:
        order = np.argsort(
            uniform(labels("parts", [str(at) for at in range(len(sets))]), label(seed, "order"))
        )
        place = (number - 2) % (len(sets) + 1)
        chosen = sets[int(order[place])] if place < len(sets) else {}
        design = with_what_goes_with_head(plans, _changed(design, chosen), fixed)
    wearer = design.owners.get("head")
    for group in (group for group in ORNAMENTS.values() if group not in named and wearer):
        by_chance = uniform(labels("part", [group]), label(seed, number, "swap"))[0] < _ORNAMENT_CHANCE
        rival = other(design.owners[group]) if group in design.owners else ""
        # A head that has its own is never left bare, and never gets a second pair of ears.
        if by_chance and rival and (group in plans[rival].groups or rival == wearer):
            chosen = {group: rival if group in plans[rival].groups else ""}
            design = _changed(design, chosen) if _shows_both(design, chosen) else design
    return design


def _changes(plans: Plans, design: Design) -> list[_Change]:
    """The ways in which a sibling can differ, those that show most first."""
    host, guest, changes = design.host, other(design.host), []
    rides = plans[guest].is_rider
    for group, owner in design.owners.items():
        kind, rival = plans[owner].groups[group][0].kind, plans[other(owner)]
        if kind not in ("head", "tail", "wing", "fin", "arm") or (rides and kind in ("arm", "head")):
            continue
        if group in rival.groups and not (kind == "tail" and rival.form == "many_legged"):
            changes.append({group: other(owner)})
        elif owner == guest and kind not in ("head", "wing"):  # Without its wings, it would rank first.
            changes.append({group: ""})
    ours, theirs = leg_groups(plans[host]), leg_groups(plans[guest])
    if ours and plans[host].form == plans[guest].form and not rides:
        changes += [{group: other(design.owners[group]) for group in ours}] * (
            set(ours) == set(theirs) <= design.owners.keys()
        )
    middle = [group for group in design.owners if group.startswith("middle_legs")]
    return changes + [{group: ""} for group in middle[1:]]


def _shows_both(design: Design, change: _Change) -> bool:
    """Whether the guest still gives something that can be seen."""
    owners = {**design.owners, **change}
    return any(
        owner == other(design.host) and group not in ("ears", "upper_neck") for group, owner in owners.items()
    )


def _changed(design: Design, change: _Change) -> Design:
    owners = {group: owner for group, owner in {**design.owners, **change}.items() if owner}
    reasons = {group: _REASON if owner else "it was left out by chance" for group, owner in change.items()}
    return replace(design, owners=owners, reasons={**design.reasons, **reasons})
