"""Decides which of its marks each parent hands on: many legs, a serpent's tail, horns, ears and a crest."""

from __future__ import annotations

from collections.abc import Collection, Mapping
from dataclasses import replace

from ...diagnostics import GeneticError
from ..motion.liveliness import Liveliness
from ..skeleton.design import PARENTS, Design, other
from ..skeleton.selection import BodyPlan, Plans
from .ornaments import ORNAMENTS
from .seating import head_size

_LONGER = {"horns": 1.0, "crest": 1.0, "ears": 1.6}
"""An ornament replaces a head's own if it is this many times as long, each measured by its own head."""


def marked_host(plans: Plans) -> str:
    """The parent that gives the body where one is a serpent or has many legs, or else ""."""
    for form in ("serpent", "many_legged"):
        marked = [parent for parent in PARENTS if plans[parent].form == form]
        if len(marked) == 1:
            return marked[0] if plans[other(marked[0])].is_rider else other(marked[0])
    return ""


def marks_of(plans: Plans, guest: str, motion: Mapping[str, Liveliness]) -> dict[str, tuple[str, str]]:
    """For each group that the guest's form decides: who gives it ("" for nobody), and why."""
    ours, theirs = plans[other(guest)], plans[guest]
    if ours.form == "serpent" and theirs.is_rider:
        return dict.fromkeys(leg_groups(theirs), ("", "a serpent's body takes its place"))
    if theirs.form == "serpent" != ours.form and not motion["tail"].weighted:
        return {"tail": (guest, "a serpent gives its length and its wave")}
    if theirs.form != "many_legged" or ours.form == "many_legged":
        return {}
    choices = {"tail": (other(guest) * ("tail" in ours.groups), "it goes with the body")}
    choices = choices if "tail" in theirs.groups and not motion["tail"].weighted else {}
    # An insect with wings is known by those, and its legs seldom have a walk.
    if "wings" not in theirs.groups and any(motion[group].dofs for group in leg_groups(theirs)):
        choices |= dict.fromkeys(leg_groups(ours), ("", "the other's many legs take its place"))
        choices |= dict.fromkeys(leg_groups(theirs), (guest, "a many-legged parent gives its legs"))
    return choices


def leg_groups(plan: BodyPlan) -> list[str]:
    return [group for group, pieces in plan.groups.items() if pieces[0].kind == "leg"]


def with_ornaments(plans: Plans, design: Design, fixed: Collection[str]) -> Design:
    """Choose the horns, ears and crest for the design's head, other than the groups in `fixed`."""
    owners, reasons, wearer = dict(design.owners), dict(design.reasons), design.owners.get("head")
    for group in ORNAMENTS.values():
        if group in fixed and group in owners and not wearer:
            raise GeneticError(
                f"'{group}' cannot be kept without a head. Keep a head too, or drop '{group}'."
            )
        if group not in fixed and any(group in plan.groups for plan in plans.values()):
            owners[group], reasons[group] = _giver(plans, wearer, group) if wearer else ("", "it has no head")
    return replace(design, owners={group: one for group, one in owners.items() if one}, reasons=reasons)


def _giver(plans: Plans, wearer: str, group: str) -> tuple[str, str]:
    own, rival = (plans[parent] for parent in (wearer, other(wearer)))
    ours, theirs = (
        p.groups[group][0].length / head_size(p) if group in p.groups else 0 for p in (own, rival)
    )
    # A mammal or a person has ears, even if they are too small to be found.
    has_room = group != "ears" or ours or not (own.legs == 4 or own.template.anatomy.upright)
    if has_room and theirs > _LONGER[group] * ours:
        return other(wearer), "it marks its parent out"
    return (wearer, "it goes with the head") if ours else ("", "the other's head has no place for it")
