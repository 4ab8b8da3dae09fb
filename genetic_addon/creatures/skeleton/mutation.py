"""Mutation: which segments of the meta skeleton are redundant, and seeded changes to those that stay."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...body.template import Template
from ...diagnostics import GeneticError
from ...genetics.keyed_random import label, labels, uniform
from ...motion.feet import ground_level
from ..motion.liveliness import Liveliness, analyse
from .design import PARENTS, Design, other
from .overrides import named_groups, split
from .selection import AXIS, TRUNK, Plan, select

Analysis = Mapping[str, Mapping[str, Liveliness]]
"""By parent and group."""

_CROWDED_BY = {"wing": ("wing",), "fin": ("fin", "wing", "arm"), "arm": ("arm", "wing", "front_legs")}
"""What already fills the place of a limb of each kind."""
_NEEDED_IF_CROWDED = 3.0
"""A second pair in one place must be this many times as lively as its parent's mean part."""
_UNSEEN_BONUS = 6.0
"""The advantage of a parent that would otherwise hardly show."""
_SEEN_HANDICAP = 4.0
"""One that shows already must do this much better to replace a part that belongs with the body."""
_HEAD = AXIS[len(TRUNK) :]


def plans_of(a: Template, b: Template) -> dict[str, Plan]:
    """Someone who stands upright, crossed with a four-legged animal, takes the place of its neck."""
    on_fours = any(len(parent.anatomy.limbs_of("leg")) >= 4 for parent in (a, b))
    return {name: select(t, on_fours and t.anatomy.upright) for name, t in zip(PARENTS, (a, b), strict=True)}


def are_twins(plans: Mapping[str, Plan]) -> bool:
    ours, theirs = (plan.flesh.positions / plan.size for plan in plans.values())
    same_parts = plans["a"].pieces.keys() == plans["b"].pieces.keys()
    return same_parts and ours.shape == theirs.shape and np.allclose(ours, theirs, atol=1e-3)


def choose(
    plans: Mapping[str, Plan],
    analysis: Analysis | None = None,
    keep: Sequence[str] = (),
    drop: Sequence[str] = (),
) -> Design:
    """The parent with more legs gives the body, and the other what that lacks or does less well."""
    analysis = analysis or {parent: analyse(plan, None, {}) for parent, plan in plans.items()}
    taken = {
        group: parent
        for wish in keep
        if len(split(wish)[0]) == 1
        for parent, group in named_groups(plans, wish)
    }
    host = taken.get("root", max(PARENTS, key=lambda parent: _footing(plans[parent])))
    choices = dict.fromkeys(plans[host].groups, (host, "it goes with the body"))
    if not are_twins(plans):
        choices |= _gifts(plans, analysis, host)

    kept = [found for wish in keep for found in named_groups(plans, wish)]
    for parent, group in kept:
        choices[group] = taken.get(group) or choices.get(group, ("",))[0] or parent, "it was asked for"
    for wish in drop:
        for parent, group in named_groups(plans, wish):
            if choices.get(group, ("",))[0] == parent:
                spare = (
                    other(parent) if len(split(wish)[0]) == 1 and group in plans[other(parent)].groups else ""
                )
                if group == "root" or (group in TRUNK and not spare):
                    raise GeneticError(
                        f"'{wish}' cannot be dropped: it is the trunk. Keep {other(parent)}:body instead."
                    )
                if (parent, group) in kept and not (spare and group not in taken):
                    raise GeneticError(
                        f"'{group}' is to be both kept and dropped. Ask for only one of the two."
                    )
                choices[group] = spare, "it was dropped"
    owners = {group: parent for group, (parent, _) in choices.items() if parent}
    design = Design(owners, reasons={group: reason for group, (_, reason) in choices.items()})
    return _with_throat(plans, design, (*keep, *drop))


def _footing(plan: Plan) -> tuple[int, bool]:
    """Its legs, and whether it rests on them. A bird may be modelled in flight."""
    return plan.legs, not ground_level(plan.template.skeleton, plan.template.anatomy)


def _with_throat(plans: Mapping[str, Plan], design: Design, fixed: Sequence[str]) -> Design:
    """A jaw or horns are often weighted to the last bone of the neck, so that goes with the head."""
    owner = design.owners.get("head")
    named = {group for wish in fixed for _, group in named_groups(plans, wish)}
    if (
        not owner
        or "upper_neck" in named
        or "upper_neck" not in plans[owner].groups
        or design.owners.get("upper_neck") == owner
    ):
        return design
    reasons = {**design.reasons, "upper_neck": "it goes with the head"}
    return replace(design, owners={**design.owners, "upper_neck": owner}, reasons=reasons)


def _gifts(plans: Mapping[str, Plan], analysis: Analysis, host: str) -> dict[str, tuple[str, str]]:
    """What becomes of the other parent's parts: for each, the parent that gives it, or "", and why."""
    guest = other(host)
    ours, theirs = plans[host], plans[guest]
    vigour = {parent: _relative(analysis[parent]) for parent in PARENTS}
    gifts = {}
    if theirs.is_rider and not ours.is_rider:
        gifts = {group: ("", "the other's body takes its place") for group in _HEAD if group in ours.groups}
        gifts |= {g: (guest, "it rides on four legs") for g in (*_HEAD, "arms") if g in theirs.groups}
    filled = {piece.kind for piece in ours.pieces.values()} | ours.groups.keys()
    spare = [group for group in theirs.groups if group not in ours.groups.keys() | gifts.keys() | set(AXIS)]
    for group in sorted(spare, key=lambda group: -vigour[guest][group] * theirs.groups[group][0].length):
        kind, lively = theirs.groups[group][0].kind, analysis[guest][group]
        crowded = bool(ours.legs) if kind == "leg" else not filled.isdisjoint(_CROWDED_BY.get(kind, ()))
        if vigour[guest][group] > _NEEDED_IF_CROWDED * crowded and (lively.weighted or not crowded):
            gifts[group] = guest, "only one parent has it"
            filled.add(kind)
        else:
            gifts[group] = "", "it moves too little for the room that it takes"

    def shows(*kinds: str) -> bool:
        return any(theirs.groups[g][0].kind in kinds for g, (parent, _) in gifts.items() if parent == guest)

    bonus = 1 / _SEEN_HANDICAP if shows("wing", "head", "leg") else _UNSEEN_BONUS
    for group in [group for group in theirs.groups if group in ours.groups and group != "root"]:
        rivals, kind = {p: analysis[p][group] for p in PARENTS}, theirs.groups[group][0].kind
        if any(part.weighted for part in rivals.values()):
            winner = guest if rivals[guest].score > rivals[host].score else host
            gifts[group] = winner, "with its weight, it is the livelier"
        elif kind in ("tail", "wing", "fin") and group not in gifts:
            sweep = {
                p: vigour[p][group] * (plans[p].groups[group][0].length / plans[p].size) ** 3 for p in PARENTS
            }
            gifts[group] = (
                guest if bonus * sweep[guest] > sweep[host] else host,
                "for its length and motion, it shows more",
            )
    swims = shows("tail") and not theirs.legs and ours.legs
    if "head" in theirs.groups and (
        guest == "a" or not (swims or shows("wing", "leg")) or "head" not in ours.groups
    ):
        gifts.setdefault("head", (guest, "both parents are to show"))
    return gifts


def _relative(parts: Mapping[str, Liveliness]) -> dict[str, float]:
    """Each part's score over its creature's mean. Nothing is quite still, unless its weight is 0."""
    scores = {name: part.score + (0.0 if part.weighted else 0.3) for name, part in parts.items()}
    mean = max(float(np.mean(list(scores.values()))), 1e-9)
    return {name: score / mean for name, score in scores.items()}


def mutate(plans: Mapping[str, Plan], design: Design, seed: int, number: int, count: int) -> Design:
    """With `count` parts lengthened, shrunk or repeated. `number` tells the young of one litter apart."""
    groups = [group for group in design.owners if group != "root"]
    keys = labels("part", groups)
    order, kinds, sizes = (uniform(keys, label(seed, number, purpose)) for purpose in ("which", "how", "far"))
    lengths, repeated, reasons = dict(design.lengths), list(design.repeated), dict(design.reasons)
    for at in np.argsort(order)[:count].tolist():
        group = groups[at]
        piece = plans[design.owners[group]].groups[group][0]
        stands_on_two = piece.kind == "leg" and "front_legs" not in design.owners
        if piece.limb and kinds[at] < 0.3 and not stands_on_two and not repeated:
            repeated.append(group)
            reasons[group] = "a mutation repeated it"
        else:
            factor = 1.2 + 0.4 * float(sizes[at])
            factor = factor**0.5 if piece.kind in ("spine", "head") else factor
            lengths[group] = round(factor if kinds[at] < 0.7 else 1 / factor, 3)
            reasons[group] = f"a mutation {'lengthened' if lengths[group] > 1 else 'shrank'} it"
    return replace(design, lengths=lengths, repeated=tuple(repeated), reasons=reasons)


def recombine(
    plans: Mapping[str, Plan], design: Design, seed: int, number: int, fixed: Sequence[str]
) -> Design:
    """With the head, tail, wings or fins of either parent, by chance, except where `fixed` names them."""
    named = {group for wish in fixed for _, group in named_groups(plans, wish)}
    owners, reasons = dict(design.owners), dict(design.reasons)
    for group, owner in design.owners.items():
        rival = plans[other(owner)].groups.get(group)
        free = rival and rival[0].kind in ("head", "tail", "wing", "fin") and group not in named
        if free and uniform(labels("part", [group]), label(seed, number, "swap"))[0] < 0.4:
            owners[group], reasons[group] = other(owner), "it came by chance"
    mixed = _with_throat(plans, replace(design, owners=owners, reasons=reasons), fixed)
    return mixed if len(set(mixed.owners.values())) > 1 else design
