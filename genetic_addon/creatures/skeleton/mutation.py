"""The paper's mutation step: chooses which parts a hybrid keeps, and makes seeded changes to them."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ...body.template import Template
from ...diagnostics import GeneticError
from ...genetics.keyed_random import label, labels, uniform
from ...motion.feet import ground_level
from ..motion.liveliness import Liveliness, analyse
from ..traits.inheritance import leg_groups, marked_host, marks_of, with_ornaments
from ..traits.ornaments import ORNAMENTS
from .design import PARENTS, Design, other
from .overrides import named_groups, split
from .selection import AXIS, TRUNK, BodyPlan, Plans, select
from .surface import surface_of

Analysis = Mapping[str, Mapping[str, Liveliness]]
"""The liveliness of every part, by parent and then by group."""

_CROWDED_BY = {"wing": ("wing",), "fin": ("fin", "wing", "arm"), "arm": ("arm", "wing", "front_legs")}
"""What already fills the place of a limb of each kind."""
_NEEDED_IF_CROWDED = 3.0
"""A second pair in one place must be this many times as lively as its parent's mean part."""
_UNSEEN_BONUS = 6.0
"""The advantage of a parent that would otherwise hardly show."""
_SEEN_HANDICAP = 4.0
"""A parent that is visible already must score this much better to replace one of the host's parts."""
_HEAD = AXIS[len(TRUNK) :]


def plans_of(a: Template, b: Template, traits: bool = True) -> dict[str, BodyPlan]:
    """Both body plans. An upright parent takes the place of a four-legged one's neck, or a serpent's."""
    on_fours = any(len(parent.anatomy.limbs_of("leg")) >= 4 for parent in (a, b))
    # A creature that is crossed with itself keeps its own rig.
    ours, theirs = (surface_of(parent).positions / parent.size for parent in (a, b))
    traits = traits and not (ours.shape == theirs.shape and np.allclose(ours, theirs, atol=1e-4))
    parents = zip(PARENTS, (a, b), strict=True)
    plans = {name: select(one, on_fours and one.anatomy.upright, traits) for name, one in parents}
    for name, one in zip(PARENTS, (a, b), strict=True):
        is_person = one.anatomy.upright and one.anatomy.limbs_of("arm") and not plans[name].form
        if is_person and plans[other(name)].form == "serpent":
            plans[name] = select(one, True, traits)
    return plans


def are_twins(plans: Plans) -> bool:
    ours, theirs = (plan.surface.positions / plan.size for plan in plans.values())
    same_parts = plans["a"].pieces.keys() == plans["b"].pieces.keys()
    return same_parts and ours.shape == theirs.shape and np.allclose(ours, theirs, atol=1e-3)


def choose(
    plans: Plans, analysis: Analysis | None = None, keep: Sequence[str] = (), drop: Sequence[str] = ()
) -> Design:
    """Choose the parts. The parent with more legs gives the body; the other, what it lacks or does worse."""
    analysis = analysis or {parent: analyse(plan, None, {}) for parent, plan in plans.items()}
    of_one_parent = {override: len(split(override)[0]) == 1 for override in (*keep, *drop)}
    taken = {
        g: parent
        for override in keep
        if of_one_parent[override]
        for parent, g in named_groups(plans, override)
    }
    host = taken.get("root") or marked_host(plans) or max(PARENTS, key=lambda p: _standing_rank(plans[p]))
    choices = dict.fromkeys(plans[host].groups, (host, "it goes with the body"))
    if not are_twins(plans):
        choices |= _guest_choices(plans, analysis, host, taken)

    kept = [found for override in keep for found in named_groups(plans, override)]
    for parent, group in kept:
        choices[group] = taken.get(group) or choices.get(group, ("",))[0] or parent, "it was asked for"
    for override in drop:
        for parent, group in named_groups(plans, override):
            if choices.get(group, ("",))[0] == parent:
                rival = other(parent)
                spare = rival if of_one_parent[override] and group in plans[rival].groups else ""
                if group == "root" or (group in TRUNK and not spare):
                    raise GeneticError(
                        f"'{override}' cannot be dropped: it is the trunk. Keep {rival}:body instead."
                    )
                if (parent, group) in kept and not (spare and group not in taken):
                    raise GeneticError(
                        f"'{group}' is to be both kept and dropped. Ask for only one of the two."
                    )
                choices[group] = spare, "it was dropped"
    owners = {group: parent for group, (parent, _) in choices.items() if parent}
    design = Design(owners, reasons={group: reason for group, (_, reason) in choices.items()})
    weighted = [
        g for parts in analysis.values() for g in ORNAMENTS.values() if g in parts and parts[g].weighted
    ]
    return with_what_goes_with_head(plans, design, (*keep, *drop, *weighted * ("head" in owners)))


def _standing_rank(plan: BodyPlan) -> tuple[int, bool]:
    """The number of legs, and whether the creature rests on them: a bird may be modelled in flight."""
    return plan.legs, not ground_level(plan.template.skeleton, plan.template.anatomy)


def with_what_goes_with_head(plans: Plans, design: Design, fixed: Sequence[str]) -> Design:
    """Choose its ornaments, and take the upper neck with it, since a jaw is often weighted to that."""
    owner = design.owners.get("head", "")
    named = {group for override in fixed for _, group in named_groups(plans, override)}
    design = with_ornaments(plans, design, named)
    can_follow = owner and "upper_neck" in plans[owner].groups and "upper_neck" not in named
    can_follow = can_follow and (owner == design.host or plans[owner].form != "serpent")
    if owner and plans[owner].shows_traits and "upper_neck" not in (*plans[owner].groups, *named):
        # The other's upper neck would be a pinched ring between a parent's own neck and its own head.
        stray = design.owners.get("lower_neck", design.host) == owner
        return replace(
            design, owners={g: one for g, one in design.owners.items() if not (stray and g == "upper_neck")}
        )
    if not can_follow or design.owners.get("upper_neck") == owner:
        return design
    reasons = {**design.reasons, "upper_neck": "it goes with the head"}
    return replace(design, owners={**design.owners, "upper_neck": owner}, reasons=reasons)


def _guest_choices(
    plans: Plans, analysis: Analysis, host: str, taken: Mapping[str, str]
) -> dict[str, tuple[str, str]]:
    """For each part of the parent that is not the host: who gives it ("" for nobody), and why."""
    guest = other(host)
    ours, theirs = plans[host], plans[guest]
    motion = {parent: _relative(analysis[parent]) for parent in PARENTS}
    choices = {}
    marks = marks_of(plans, guest, analysis[guest])
    if any(taken.get(group) == host for group in leg_groups(ours)):  # Two kinds of legs share no gait.
        marks = {group: choice for group, choice in marks.items() if group == "tail"}
    if theirs.is_rider and not ours.is_rider:
        choices = {group: ("", "the other's body takes its place") for group in _HEAD if group in ours.groups}
        choices |= {g: (guest, "it rides on four legs") for g in (*_HEAD, "arms") if g in theirs.groups}
    choices |= marks
    filled = {piece.kind for piece in ours.pieces.values()} | ours.groups.keys()
    spare = [group for group in theirs.groups if group not in ours.groups.keys() | choices.keys() | set(AXIS)]
    spare = [group for group in spare if group not in ORNAMENTS.values() or analysis[guest][group].weighted]
    for group in sorted(spare, key=lambda group: -motion[guest][group] * theirs.groups[group][0].length):
        kind, lively = theirs.groups[group][0].kind, analysis[guest][group]
        crowded = bool(ours.legs) if kind == "leg" else not filled.isdisjoint(_CROWDED_BY.get(kind, ()))
        if motion[guest][group] > _NEEDED_IF_CROWDED * crowded and (lively.weighted or not crowded):
            choices[group] = guest, "only one parent has it"
            filled.add(kind)
        else:
            choices[group] = "", "it moves too little for the room that it takes"

    def shows(*kinds: str) -> bool:
        return any(theirs.groups[g][0].kind in kinds for g, (parent, _) in choices.items() if parent == guest)

    bonus = 1 / _SEEN_HANDICAP if shows("wing", "head", "leg") else _UNSEEN_BONUS
    for group in [group for group in theirs.groups if group in ours.groups and group != "root"]:
        rivals, kind = {p: analysis[p][group] for p in PARENTS}, theirs.groups[group][0].kind
        if any(part.weighted for part in rivals.values()):
            winner = guest if rivals[guest].score > rivals[host].score else host
            choices[group] = winner, "with its weight, it is the livelier"
        elif kind in ("tail", "wing", "fin") and group not in choices:
            sweep = {
                p: motion[p][group] * (plans[p].groups[group][0].length / plans[p].size) ** 3 for p in PARENTS
            }
            winner = guest if bonus * sweep[guest] > sweep[host] else host
            choices[group] = winner, "for its length and motion, it shows more"
    swims = shows("tail") and not theirs.legs and ours.legs
    crowned = any(g in theirs.groups and g not in ours.groups for g in ("horns", "crest"))
    is_visible = swims or crowned or shows("wing", "leg") or ("tail" in marks and theirs.form == "serpent")
    # On a spider's legs, only its head tells what the body is.
    leads = guest == "a" and not (theirs.form == "many_legged" and shows("leg"))
    if "head" in theirs.groups and (leads or not is_visible or "head" not in ours.groups):
        choices.setdefault("head", (guest, "both parents are to show"))
    return choices


def _relative(parts: Mapping[str, Liveliness]) -> dict[str, float]:
    """Each part's score divided by the creature's mean. Only a part with a weight of 0 scores 0."""
    scores = {name: part.score + (0.0 if part.weighted else 0.3) for name, part in parts.items()}
    mean = max(float(np.mean(list(scores.values()))), 1e-9)
    return {name: score / mean for name, score in scores.items()}


def mutate(plans: Plans, design: Design, seed: int, number: int, count: int) -> Design:
    """Lengthen, shrink or repeat `count` parts. `number` tells the hybrids of one litter apart."""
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


def recombine(plans: Plans, design: Design, seed: int, number: int, fixed: Sequence[str]) -> Design:
    """Take the head, tail, wings and fins from either parent by chance, unless `fixed` names them."""
    named = {group for override in fixed for _, group in named_groups(plans, override)}
    owners, reasons = dict(design.owners), dict(design.reasons)
    for group, owner in design.owners.items():
        rival = plans[other(owner)].groups.get(group)
        free = rival and rival[0].kind in ("head", "tail", "wing", "fin") and group not in named
        if free and uniform(labels("part", [group]), label(seed, number, "swap"))[0] < 0.4:
            owners[group], reasons[group] = other(owner), "it came by chance"
    mixed = with_what_goes_with_head(plans, replace(design, owners=owners, reasons=reasons), fixed)
    return mixed if len(set(mixed.owners.values())) > 1 else design
