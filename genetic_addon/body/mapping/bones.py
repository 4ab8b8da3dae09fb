"""Makes genes from the rig, for every proportion that no shape key already covers."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Literal

import numpy as np

from ...genetics.genes import Gene
from ..anatomy.hints import LimbKind
from ..anatomy.limbs import Limb
from ..bindings import AGE, SEX, BoneBinding, Curve, KeyBinding
from ..develop.growth import HEIGHT
from ..template import Template
from ..words import stems
from .draft import Draft

_LENGTH = {"length", "height", "long", "vert"}
_SIZE = {"size", "scale"}


def map_bones(draft: Draft) -> None:
    anatomy, skeleton = draft.template.anatomy, draft.template.skeleton
    head = draft.template.head_joints
    keyed = [(gene.feature, stems(gene.name)) for gene in sculpted_genes(draft)]

    def offer(gene: Gene, covered_by: set[str], *bindings: BoneBinding) -> None:
        # `arm_hand_size` covers the hands as well as `hand_size` does.
        subject = stems(gene.name) - _LENGTH - _SIZE
        covered = any(
            (feature == gene.feature or own & subject) and (not covered_by or own & covered_by)
            for feature, own in keyed
        )
        if bindings and not covered and gene.name not in draft.genes:
            draft.add(gene, *bindings)

    def scale(
        gene: str, joints: Iterable[int], axis: Literal["length", "girth", "size"], by: float
    ) -> list[BoneBinding]:
        names = tuple(skeleton.names[joint] for joint in joints)
        return [BoneBinding(gene, names, axis, _curve(by))] if names else []

    def long_bones(*kinds: LimbKind) -> list[int]:
        return [joint for kind in kinds for limb in anatomy.limbs_of(kind) for joint in limb.joints]

    def ends(kind: LimbKind) -> list[int]:
        # Some rigs have no hand bone, only fingers on the forearm.
        tips = [skeleton.subtree(limb.end) if limb.end else limb.digits for limb in anatomy.limbs_of(kind)]
        return [joint for tip in tips for joint in tip]

    short_long, small_large = ("short", "long"), ("small", "large")
    size = BoneBinding("height", (), "size", _curve(0.12))
    offer(Gene("height", "size", labels=("short", "tall"), blends=True), set(), size)
    trunk = anatomy.spine or ([0] if len(skeleton) == 1 else range(1, len(skeleton)))
    girth = scale("girth", trunk, "girth", 0.22)
    girth += scale("girth", [*anatomy.neck, *long_bones("arm", "leg")], "girth", 0.18)
    offer(Gene("girth", "build", labels=("slight", "stout"), build=0.9), set(), *girth)
    shares = _leg_shares(draft, anatomy.limbs_of("leg"))
    legs = [b for limb, share in shares for b in scale("leg_length", limb.joints, "length", 0.14 * share)]
    offer(Gene("leg_length", "legs", labels=short_long), _LENGTH, *legs)
    for name, feature, joints, by in (
        ("arm_length", "arms", long_bones("arm"), 0.1),
        ("torso_length", "torso", anatomy.spine, 0.06 if keyed else 0.12),
        ("neck_length", "neck", anatomy.neck, 0.2),
        ("tail_length", "tail", anatomy.tail, 0.25),
    ):
        offer(Gene(name, feature, labels=short_long), _LENGTH, *scale(name, joints, "length", by))
    for name, feature, joints, by in (
        ("head_size", "head", head, 0.05 if keyed else 0.12),
        ("hand_size", "hands", ends("arm"), 0.12),
        ("foot_size", "feet", ends("leg"), 0.1),
        ("wing_size", "wings", long_bones("wing") + ends("wing"), 0.18),
        ("fin_size", "fins", long_bones("fin") + ends("fin"), 0.2),
    ):
        offer(Gene(name, feature, labels=small_large), _SIZE, *scale(name, joints, "size", by))

    if anatomy.upright and not any(binding.gene == SEX for binding in draft.bindings):
        draft.bindings.append(BoneBinding(SEX, (), "size", ((-1.0, 0.97), (1.0, 1.03))))
    _bind_growth(draft, head, anatomy.limbs_of("leg"))


def sculpted_genes(draft: Draft) -> list[Gene]:
    """Return the draft's genes that drive shape keys of the artist's."""
    keys = draft.template.keys
    bindings = [binding for binding in draft.bindings if isinstance(binding, KeyBinding)]
    names = {b.gene for b in bindings if not all(keys[name].generated for name in b.keys)}
    return [gene for gene in draft.genes.values() if gene.name in names]


def _curve(by: float) -> Curve:
    """Return a curve that scales by this share at -1 and 1. It goes further, in case the range is widened."""
    return (-3.0, round(1 - 3 * by, 6)), (3.0, round(1 + 3 * by, 6))


def _leg_shares(draft: Draft, legs: Sequence[Limb]) -> list[tuple[Limb, float]]:
    """Return each leg's share of a change, so that fore and hind legs lengthen alike and stay grounded."""
    heads = draft.template.skeleton.heads
    drops = [abs(heads[limb.joints[0], 2] - heads[limb.end or limb.joints[-1], 2]) + 1e-9 for limb in legs]
    shares = list(zip(legs, [float(np.clip(np.mean(drops) / drop, 0.5, 2)) for drop in drops], strict=True))
    return [(limb, share) for limb, share in shares if limb.side != "right"] or shares


def _legginess(template: Template, legs: Sequence[Limb]) -> float:
    """Return how much shorter still a child's legs must be, if the adult's are longer than a person's."""
    heights = np.concatenate([part.positions[:, 2] for part in template.parts.values()])
    hips = max((template.skeleton.heads[leg.joints[0], 2] for leg in legs), default=0.0)
    return float(np.clip(3 * ((hips - heights.min()) / max(float(np.ptp(heights)), 1e-9) - 0.54), 0, 0.2))


def _bind_growth(draft: Draft, head: Sequence[int], legs: Sequence[Limb]) -> None:
    """Bind age to bones, for what the keys leave undone: the young are small, big-headed and short-limbed."""
    template = draft.template
    names = template.skeleton.names
    remaining = [(age, min(share / draft.child_height, 1.0)) for age, share in HEIGHT]

    def curve(power: float) -> Curve:
        return tuple((age, round(share**power, 4)) for age, share in remaining)

    draft.bindings.append(BoneBinding(AGE, (), "size", curve(1.0)))
    if head:
        # A cartoon's head is a child's already.
        top = max(float(part.positions[:, 2].max()) for part in template.parts.values())
        large = template.anatomy.upright and top - template.skeleton.heads[head[0], 2] > 0.25 * template.size
        power = -0.15 if large else -0.58 if template.anatomy.upright else -0.35
        draft.bindings.append(BoneBinding(AGE, tuple(names[joint] for joint in head), "size", curve(power)))
    arms = template.anatomy.limbs_of("arm")
    shorter: tuple[tuple[list[int], Literal["length", "size"], float], ...] = (
        ([joint for limb in legs for joint in limb.joints], "length", 0.24 + _legginess(template, legs)),
        ([joint for limb in arms for joint in limb.joints], "length", 0.14),
        ([joint for limb in arms if limb.end for joint in template.skeleton.subtree(limb.end)], "size", 0.1),
        (list(template.anatomy.neck), "length", 0.3),
    )
    for joints, axis, power in shorter if template.anatomy.upright else ():
        if joints:
            draft.bindings.append(
                BoneBinding(AGE, tuple(names[joint] for joint in joints), axis, curve(power))
            )
