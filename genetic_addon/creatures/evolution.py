"""The paper's evolution step: varies a design for each hybrid of a litter, and scores its fitness."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np

from ..body.template import Template
from ..genetics.keyed_random import evenly, label, labels, uniform
from ..math3d.arrays import Floats
from ..math3d.rotations import about_mean
from ..math3d.vectors import extent, norms
from ..motion.clip import Clip
from ..motion.feet import find_feet, leg_length
from .coat.genes import COAT_GENES
from .motion.actions import ParentAction
from .motion.clearance import Clearance
from .motion.footing import drift
from .motion.hybrid_motion import HybridMotion, blend_motion
from .motion.timing import walks
from .shape.blending import SHAPE_GENES
from .skeleton.crossover import Cross
from .skeleton.design import Design
from .skeleton.mutation import mutate, recombine
from .skeleton.selection import Plans, opposite
from .skeleton.siblings import sibling

Pairs = Mapping[str, Mapping[str, ParentAction]]
"""For each take of the hybrid, by name, the action of one parent or of both."""
_SHAPE_SPREAD = 0.6
"""How far a sibling's share of the other parent's shape may lie from the one that was asked for."""
_MIDDLE = np.uint64(1 << 63)
"""The key from which `evenly` starts at one half."""


@dataclass(frozen=True)
class Fitness:
    """How well a hybrid works, as four scores from 0 to 1."""

    balance: float
    """It is 1 in the air or with the centre of mass amid the feet, and 0.5 with it at their edge."""
    symmetry: float
    """It is 0.5 if segments' ends lie, on average, 1% of the body's size from their mirror images."""
    constraints: float
    """It is 0.5 if a planted foot drifts, or a constraint is missed, by 2% of a leg's length."""
    motion_kept: float
    """How much of its parents' swing each segment still has."""

    @property
    def total(self) -> float:
        return self.balance * self.symmetry * self.constraints * self.motion_kept


@dataclass(frozen=True, eq=False)
class HybridCandidate:
    number: int
    """Its place in the litter, from 1. With the seed, it gives this hybrid again in any litter."""
    cross: Cross
    takes: tuple[HybridMotion, ...]
    fitness: Fitness


def litter_design(
    plans: Plans,
    design: Design,
    seed: int,
    number: int,
    mutations: int,
    fixed: Sequence[str],
    free: Sequence[str] = (),
) -> Design:
    """The design of one hybrid. The first keeps the chosen parts; others may get the other parent's.

    The others also vary in shape, and in the coat's genes that `free` names.
    """
    if number > 1:
        parts = sibling if plans[design.host].shows_traits else recombine
        design = _varied(parts(plans, design, seed, number, fixed), seed, number, free)
    return mutate(plans, design, seed, number, mutations)


def _varied(design: Design, seed: int, number: int, free: Sequence[str]) -> Design:
    """Draw the shape and coat. Each gene's draws spread evenly over a litter, so that siblings differ."""

    def draw(gene: str, stream: int) -> float:
        # The first hybrid stands at the middle of the palettes, and the rest keep clear of it too.
        key = _MIDDLE if gene == "palette" else label(seed, gene)
        share = float(evenly(key, number, stream % 4)[-1])
        return 1 - share if uniform(labels("gene", [gene]), label(seed, "flip"))[0] < 0.5 else share

    # The trunk leads, and the other regions go partly their own way.
    reach, lead = min(2 * design.shape, _SHAPE_SPREAD), draw("shape", 1)
    shapes = {
        kind: round(
            float(
                np.clip(
                    design.shape + reach * (lead + draw(kind, 2 + at % 2) - 1 if at else 2 * lead - 1), 0, 1
                )
            ),
            3,
        )
        for at, kind in enumerate(SHAPE_GENES)
    }
    shares = {gene: round(draw(gene, (0, 2, 3, 1)[COAT_GENES.index(gene)]), 3) for gene in free}
    return replace(
        design, shapes=shapes if design.shape else {}, coat=design.coat and replace(design.coat, **shares)
    )


def animated(cross: Cross, pairs: Pairs, x: float, number: int = 1) -> HybridCandidate:
    """Blend a hybrid's takes, with `x` as parent b's share in the motion, and score the result."""
    takes = tuple(blend_motion(cross, actions, x, name) for name, actions in pairs.items())
    misses = [drift(take.clip) for take in takes]
    misses += [unmet.miss for take in takes for unmet in take.unmet if unmet.kind != "limit"]
    airborne = not walks(cross) or (bool(takes) and not any(take.clip.contacts for take in takes))
    fitness = Fitness(
        balance=1.0 if airborne else _score(_overhang(cross)),
        symmetry=_score(_asymmetry(cross) / 0.01),
        constraints=_score(max(misses, default=0.0) / 0.02),
        motion_kept=float(np.mean([_motion_kept(cross, take) for take in takes] or [1.0])),
    )
    return HybridCandidate(number, cross, takes, fitness)


def kept_clear(candidate: HybridCandidate, skin: Template) -> HybridCandidate:
    """The hybrid with its wings, fins and tail kept out of the rest of its finished skin, in every take."""
    if candidate.cross.is_parent or not candidate.takes:
        return candidate
    clearance, takes = Clearance(candidate.cross, skin), []
    for take in candidate.takes:
        clip, unmet = clearance.cleared(take.clip)
        takes.append(replace(take, clip=clip, unmet=(*take.unmet, *unmet)))
    return replace(candidate, takes=tuple(takes))


def _score(error: float) -> float:
    return 1 / (1 + error**2)


def centre_of_mass(cross: Cross) -> Floats:
    """(3,): the centre at rest. Each segment is a solid closed at its socket, so thin wings weigh little."""
    moment, mass = np.zeros(3), 0.0
    for item in cross.placed.values():
        plan, piece = cross.plans[item.owner], item.piece
        share = plan.surface.share(piece.members)[plan.surface.triangles].mean(axis=1)
        apex = item.carried(plan.middle if piece.kind in ("root", "spine") else piece.socket.centre)
        corners = item.carried(plan.surface.positions[plan.surface.triangles[share > 0]]) - apex
        volumes = np.linalg.det(corners) * share[share > 0]
        volumes *= np.sign(volumes.sum())
        moment += volumes @ (apex + corners.sum(axis=1) / 4)
        mass += volumes.sum()
    return moment / mass if mass > 0 else cross.skeleton.heads.mean(axis=0)


def _overhang(cross: Cross) -> float:
    """How far the centre of mass is from the middle of the feet: 0 there, and 1 at their edge."""
    feet = find_feet(cross.skeleton, cross.anatomy)
    places = np.array([point.rest(cross.skeleton)[:2] for foot in feet for point in foot.parts.values()])
    reach = np.ptp(places, axis=0) / 2 + 0.25 * leg_length(cross.skeleton, cross.anatomy)
    middle = (places.min(axis=0) + places.max(axis=0)) / 2
    return float(np.abs((centre_of_mass(cross)[:2] - middle) / reach).max())


def _asymmetry(cross: Cross) -> float:
    centre = cross.plans[cross.design.host].middle * (1, 0, 0)
    ends = {
        name: item.carried(np.array([item.piece.socket.centre, item.piece.tip])) - centre
        for name, item in cross.placed.items()
    }
    gaps = [norms(ends[name] * (-1, 1, 1) - ends.get(opposite(name), ends[name])).mean() for name in ends]
    return float(np.mean(gaps)) / extent(cross.skeleton.heads)


def swing_of(clip: Clip, joints: Sequence[int]) -> Floats:
    """(frames, joints, 3): each joint's world rotation about its mean, as a rotation vector."""
    return about_mean(clip.world_rotations[:, list(joints)])


def _motion_kept(cross: Cross, take: HybridMotion) -> float:
    had = has = 0.0
    for segment in cross.segments[1:]:
        item = cross.placed[segment.name]
        wanted = sum(
            share * norms(swing_of(take.timing.clips[p], cross.plans[p].pieces[item.piece.name].chain)).mean()
            for p, share in take.shares[segment.name].items()
        )
        chain = [segment.joints[item.piece.members.index(joint)] for joint in item.piece.chain]
        had, has = had + wanted, has + min(norms(swing_of(take.clip, chain)).mean(), wanted)
    return has / had if had > 1e-6 else 1.0
