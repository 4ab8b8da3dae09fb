"""Moves each parent's skin towards the other's girth and cross-section, before the two are cut and joined."""

from __future__ import annotations

from collections.abc import Callable, Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from weakref import WeakKeyDictionary

import numpy as np

from ...math3d.arrays import Floats, smoothstep
from ...math3d.vectors import extent, norms
from ..skeleton.design import Design, other
from ..skeleton.selection import BodyPlan, Plans, SkeletonPiece, opposite
from .regions import Region, regions_of
from .tubes import Samples, Tube

_MOST_CHANGE = {"trunk": 1.7, "neck": 2.2, "head": 1.45, "tail": 3.0, "leg": 2.0}
"""By kind, the limit of a radius's ratio. A head's is low, so that the face can still be recognised."""
SHAPE_GENES = tuple(_MOST_CHANGE)
_MOST_BULK = 1.4
"""The same for a trunk's girth as a whole, since the limbs stay where they are."""
_FARTHEST = 0.08
"""No skin moves further than its trunk's size, or else this share of the whole creature's if that is more."""
_SWELLING = 0.25
_FEWEST_SAMPLES = 25
_RIDING = 1.25
"""What lies beyond this many radii, as a mane or a horn does, is carried along and not stretched."""

Share = Callable[[Collection[int]], Floats]
"""Gives (vertices,): each vertex's weight on some joints."""


@dataclass(frozen=True, eq=False)
class Form:
    """One region of one parent, measured."""

    region: Region
    tube: Tube
    profile: Floats
    """(knots, harmonics), as `Tube.profile` gives."""


_measured: WeakKeyDictionary[BodyPlan, dict[str, Form]] = WeakKeyDictionary()


def forms_of(plan: BodyPlan) -> dict[str, Form]:
    """Measure each region that can blend and has enough skin. A whole litter shares the result."""
    if plan not in _measured:
        surface, forms = plan.surface, {}
        samples = Samples.on(surface.positions, surface.triangles)
        vertices = surface.triangles[samples.triangles]
        points = samples.of(surface.positions[vertices])
        for name, region in regions_of(plan).items():
            if region.kind in SHAPE_GENES:
                own = (surface.share(region.joints)[vertices] * samples.shares).sum(axis=1) > 0.5
                if own.sum() >= _FEWEST_SAMPLES:
                    tube = Tube.through(region.guide, points[own])
                    forms[name] = Form(region, tube, tube.profile(points[own], samples.normals[own]))
        _measured[plan] = forms
    return _measured[plan]


@dataclass(frozen=True, eq=False)
class Reshaping:
    """How one parent's skin moves towards the other's."""

    changes: tuple[tuple[Form, Floats], ...]
    """Each shared region, with what the other parent's profile adds to its own."""
    shares: Mapping[str, float]
    """How far each kind of region goes."""
    farthest: float = np.inf
    """The greatest distance that a region moves any vertex."""

    def moves(self, positions: Floats, share: Share, steps: Sequence[float] = (0,)) -> dict[str, Floats]:
        """For each kind of region, the (steps, vertices, 3) offsets that take it each step past its share."""
        moves: dict[str, Floats] = {kind: np.zeros((len(steps), *positions.shape)) for kind in SHAPE_GENES}
        for form, change in self.changes:
            kind, weights = form.region.kind, share(form.region.joints)
            near = np.flatnonzero(weights > 1e-3)
            spots, most = form.tube.locate(positions[near]), np.log(_MOST_CHANGE[kind])
            growth = np.expm1(
                np.outer(np.add(steps, self.shares[kind]), _limited(spots.terms @ change.ravel(), most))
            )
            growth *= np.minimum(_RIDING * np.exp(spots.terms @ form.profile.ravel()) / spots.radii, 1)
            offsets = (weights[near] * growth)[..., None] * spots.outward
            if kind == "leg":  # A sole stays on the ground.
                offsets[..., 2] *= smoothstep((0.75 - spots.along) / 0.3)
            moves[kind][:, near] += offsets
        for move in moves.values():
            if (far := norms(move) > self.farthest).any():
                move[far] *= self.farthest / norms(move[far])[:, None]
        return moves


def _limited(values: Floats, most: float) -> Floats:
    """Leave small values as they are, and round large ones off so that none passes `most` either way."""
    return values / (1 + (values / most) ** 4) ** 0.25


def reshapings(plans: Plans, design: Design) -> dict[str, Reshaping]:
    """Each parent's reshaping, or none if the design keeps every segment's own shape."""
    shares = {kind: design.shapes.get(kind, design.shape) for kind in SHAPE_GENES}
    if not any(shares.values()):
        return {}
    return {
        p: Reshaping(_changes(plans[p], plans[other(p)], design.proportions), shares, _farthest(plans[p]))
        for p in plans
    }


def _farthest(plan: BodyPlan) -> float:
    return max(plan.size, _FARTHEST * extent(plan.surface.positions))


def _changes(plan: BodyPlan, rival: BodyPlan, proportions: float) -> tuple[tuple[Form, Floats], ...]:
    ours, theirs = forms_of(plan), forms_of(rival)
    if plan.is_rider or rival.is_rider:  # A rider's back stands in for a neck, and its hips for a trunk.
        return ()
    changes = {}
    for name, form in ours.items():
        kind = form.region.kind
        match = theirs.get(name) or theirs.get(name.replace("front", "hind"))
        if match is None or not _comparable(plan, rival, kind):
            continue
        change = match.profile - form.profile
        if kind == "trunk":
            bulk = change[:, 0].mean()
            stoutness = np.clip(
                bulk - np.log(rival.reach[1] / plan.reach[1]), *np.log([1 / _MOST_BULK, _MOST_BULK])
            )
            # The proportions have taken the trunk's width and depth part of the way already.
            change[:, 0] += stoutness * (1 - proportions / 2) - bulk
            change[:, 2] *= 1 - proportions / 2
        else:
            change[:, 0] -= np.log(
                match.tube.length / form.tube.length if kind == "head" else _girth(rival) / _girth(plan)
            )
        if kind == "tail":  # One that swelled beyond its root would look stuck on.
            change[-2:, 0] = np.maximum(change[-2:, 0], change[1:, 0].mean())
            change[:, 0] = np.minimum(change[:, 0], max(change[-1, 0], 0) + _SWELLING)
        changes[name] = change
    # The two of a pair are measured apart, but must change alike.
    return tuple(
        (ours[n], (change + changes[opposite(n)]) / 2)
        for n, change in changes.items()
        if opposite(n) in changes
    )


def _girth(plan: BodyPlan) -> float:
    """The size that a neck, tail or leg is measured against. A long trunk does not make them slender."""
    across = float(np.sqrt(plan.reach[0] * plan.reach[2]))
    return min(plan.size, 1.4 * across)


def _comparable(plan: BodyPlan, rival: BodyPlan, kind: str) -> bool:
    """Whether regions of one kind run the same way in both: an upright head's axis goes through its crown."""
    if kind == "head":
        return plan.template.anatomy.upright == rival.template.anatomy.upright
    return kind != "leg" or (plan.legs > 4) == (rival.legs > 4)


def held_back(before: BodyPlan, after: BodyPlan, reshaping: Reshaping) -> list[str]:
    """The pieces of a reshaped plan whose skin would have moved further than it may."""
    far = norms(after.surface.positions - before.surface.positions) > 0.999 * reshaping.farthest
    joints = set(before.surface.joints[far, 0].tolist())
    return [name for name, piece in before.pieces.items() if joints.intersection(piece.members)]


def reshaped(plan: BodyPlan, reshaping: Reshaping) -> BodyPlan:
    """The plan with its surface moved, and with the sockets on its axis as wide as they have become."""
    before = plan.surface
    moves = reshaping.moves(before.positions, before.share)
    after = replace(before, positions=before.positions + sum(offsets[0] for offsets in moves.values()))

    def widened(piece: SkeletonPiece) -> SkeletonPiece:
        if piece.kind not in ("neck", "head", "tail"):
            return piece
        outer = {joint for member in piece.members for joint in plan.template.skeleton.subtree(member)}
        old, new = before.ring(outer), after.ring(outer)
        if not (old and new):
            return piece
        return replace(
            piece, socket=replace(piece.socket, radius=piece.socket.radius * new.radius / old.radius)
        )

    return replace(plan, surface=after, pieces={name: widened(piece) for name, piece in plan.pieces.items()})
