"""The paper's crossover step: makes one skeleton from the pieces of two."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field

import numpy as np

from ...body.anatomy.model import Anatomy
from ...body.rig.bone_names import Side
from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...math3d.arrays import Floats, Ints
from ..shape.blending import Reshaping, held_back, reshaped, reshapings
from .assembly import Bone, assemble, joined_anatomy
from .design import Design, other
from .mutation import are_twins, choose, plans_of
from .placing import Placement, grounded, place
from .selection import BodyPlan, Plans, SkeletonPiece


@dataclass(frozen=True, eq=False)
class Segment:
    name: str
    """A name such as `upper_spine`, `head`, `left_wing` or `right_hind_leg`."""
    kind: str
    """One of root, spine, neck, head, tail, leg, arm, wing, fin, horn, ear and crest."""
    side: Side
    parent: str | None
    """The name of the segment that it hangs from."""
    joints: tuple[int, ...]
    """Its joints in the hybrid, in the same order as `sources[skin]`."""
    sources: dict[str, tuple[int, ...]]
    """The joints that it was made from, for each parent that has a part in it."""
    skin: str
    """The parent whose mesh covers it."""


@dataclass(frozen=True, eq=False)
class Cross:
    skeleton: Skeleton
    """The hybrid's game rig: one root first, Z up, facing -Y, standing at height 0."""
    anatomy: Anatomy
    segments: tuple[Segment, ...]
    """Each segment comes after the one that it hangs from."""
    plans: Plans
    design: Design
    placed: Placement
    bones: tuple[Bone, ...]
    """Where each joint came from."""
    is_parent: bool
    """Whether it is a creature that was crossed with itself, and not changed."""
    reshapings: Mapping[str, Reshaping] = field(default_factory=dict)
    """How each parent's skin goes towards the other's. The surfaces of `plans` have gone there already."""
    bounded: tuple[str, ...] = ()
    """The groups whose size or change of shape was limited, so that they do not swamp the body."""


def cross(a: Template, b: Template) -> Cross:
    """The hybrid that the parents' shapes alone suggest."""
    plans = plans_of(a, b)
    return crossed(plans, choose(plans))


def crossed(plans: Plans, design: Design) -> Cross:
    unchanged = not (design.lengths or design.repeated) and design.owners.keys() == plans["a"].groups.keys()
    is_parent = unchanged and are_twins(plans)
    blends = {} if is_parent else reshapings(plans, design)
    moved = {parent: reshaped(plans[parent], blend) for parent, blend in blends.items()}
    held = {(p, name) for p, blend in blends.items() for name in held_back(plans[p], moved[p], blend)}
    plans = {**plans, **moved}
    placed = place(plans, design)
    if not is_parent:
        placed = grounded(plans, placed)
    skeleton, bones = assemble(plans, placed)
    index = {(bone.segment, bone.source): joint for joint, bone in enumerate(bones)}
    segments = []
    for name, item in placed.items():
        piece, owner = item.piece, item.owner
        sources = {owner: piece.members}
        # One of a spider's legs takes the place of no leg of a horse, though they share a name.
        comparable = piece.kind != "leg" or plans["a"].form == plans["b"].form
        if comparable and (match := plans[other(owner)].pieces.get(piece.name)):
            sources[other(owner)] = match.members
        joints = tuple(index[name, source] for source in piece.members)
        segments.append(Segment(name, piece.kind, piece.side, item.parent, joints, sources, owner))
    anatomy = joined_anatomy(plans, placed, bones)
    limited = (item for item in placed.values() if item.bounded or (item.owner, item.piece.name) in held)
    bounded = tuple(dict.fromkeys(item.piece.group for item in limited))
    return Cross(skeleton, anatomy, tuple(segments), plans, design, placed, bones, is_parent, blends, bounded)


def matching_places(plan: BodyPlan, piece: SkeletonPiece, rival: BodyPlan, match: SkeletonPiece) -> Floats:
    """For each bone of a piece's chain, the fractional place in another's chain that is as far along."""
    ours, theirs = ((at[1:] + at[:-1]) / 2 for at in (plan.progress(piece), rival.progress(match)))
    return np.interp(ours, theirs, np.arange(len(theirs)))


def joint_map(cross: Cross, parent: str) -> Ints:
    """(parent's joints,): the hybrid's joint that takes over each one's skin weights.

    A joint that was dropped maps to its nearest kept ancestor.
    """
    plan = cross.plans[parent]
    joints = np.full(len(plan.template.skeleton), -1)
    for segment in reversed(cross.segments):  # So that the first of a repeated pair has the last word.
        if segment.skin == parent:
            joints[list(segment.sources[parent])] = segment.joints
        elif parent in segment.sources:
            kept = cross.placed[segment.name].piece
            piece = plan.pieces[kept.name]
            places = np.round(matching_places(plan, piece, cross.plans[segment.skin], kept)).astype(int)
            joints[list(piece.chain)] = [segment.joints[kept.members.index(kept.chain[at])] for at in places]
    for joint, above in enumerate(plan.template.skeleton.parents.tolist()):
        if joints[joint] < 0:
            joints[joint] = joints[above]
    return joints
