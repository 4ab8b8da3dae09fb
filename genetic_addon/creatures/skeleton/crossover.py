"""Crossover: one skeleton from the pieces of two."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from ...body.anatomy import Anatomy
from ...body.rig.bone_names import Side
from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...math3d.arrays import Floats, Ints
from ...math3d.rotations import IDENTITY, swing
from ...math3d.vectors import UP, length
from .assembly import Bone, assemble, joined_anatomy
from .design import PARENTS, Design, other
from .mutation import are_twins, choose, plans_of
from .placing import Placed, affine, grounded, place, stretch, trunk_maps
from .selection import TRUNK, Piece, Plan


@dataclass(frozen=True, eq=False)
class Segment:
    name: str
    """Such as `upper_spine`, `head`, `left_wing` or `right_hind_leg`."""
    kind: str
    """root, spine, neck, head, tail, leg, arm, wing or fin."""
    side: Side
    parent: str | None
    """The name of the segment that it hangs from."""
    joints: tuple[int, ...]
    """The hybrid's. They answer one for one to `sources[skin]`."""
    sources: dict[str, tuple[int, ...]]
    """The joints that it was made from, for each parent that has a part in it."""
    skin: str
    """The parent whose mesh covers it."""
    matrices: dict[str, Floats]
    """(sources, 3, 4): each source bone, with its flesh, from its template's space onto the hybrid's."""


@dataclass(frozen=True, eq=False)
class Fit:
    """One whole parent laid over the hybrid. A joint that was dropped follows its nearest kept ancestor."""

    matrices: Floats
    """(parent's joints, 3, 4)"""
    joints: Ints
    """(parent's joints,): the hybrid's joint that takes over each one's skin weights."""


@dataclass(frozen=True, eq=False)
class Cross:
    skeleton: Skeleton
    """A game rig: one root first, Z up, facing -Y, standing at height 0."""
    anatomy: Anatomy
    segments: tuple[Segment, ...]
    """Parents first."""
    fits: dict[str, Fit]
    plans: Mapping[str, Plan]
    design: Design
    placed: Mapping[str, Placed]
    bones: tuple[Bone, ...]
    """Where each joint came from."""
    is_parent: bool
    """Whether it is a creature that was crossed with itself, and not changed."""


def cross(a: Template, b: Template) -> Cross:
    """The hybrid that the parents' shapes alone suggest."""
    plans = plans_of(a, b)
    return crossed(plans, choose(plans))


def crossed(plans: Mapping[str, Plan], design: Design) -> Cross:
    placed = place(plans, design)
    unchanged = not (design.lengths or design.repeated) and design.owners.keys() == plans["a"].groups.keys()
    is_parent = unchanged and are_twins(plans)
    if not is_parent:
        placed = grounded(plans, placed)
    skeleton, bones = assemble(plans, placed)
    trunks = trunk_maps(plans, design)
    lift = placed["root"].matrix - trunks[design.host]
    segments = []
    for name, item in placed.items():
        joints = {bone.source: joint for joint, bone in enumerate(bones) if bone.segment == name}
        sources, maps = {item.owner: item.piece.members}, {item.owner: item.matrix}
        rival = other(item.owner)
        if match := plans[rival].pieces.get(item.piece.name):
            sources[rival] = match.members
            maps[rival] = trunks[rival] + lift if name in TRUNK else _laid_over(match, item)
        segments.append(
            Segment(
                name=name,
                kind=item.piece.kind,
                side=item.piece.side,
                parent=item.parent,
                joints=tuple(joints[source] for source in item.piece.members),
                sources=sources,
                skin=item.owner,
                matrices={p: np.tile(maps[p], (len(sources[p]), 1, 1)) for p in sources},
            )
        )
    fits = {parent: _fit(parent, plans, placed, segments) for parent in PARENTS}
    anatomy = joined_anatomy(plans, placed, bones)
    return Cross(skeleton, anatomy, tuple(segments), fits, plans, design, placed, bones, is_parent)


def matching_places(plan: Plan, piece: Piece, rival: Plan, match: Piece) -> Floats:
    """For each bone of a piece's chain, the fractional place in another's chain that is as far along."""
    ours, theirs = ((at[1:] + at[:-1]) / 2 for at in (plan.progress(piece), rival.progress(match)))
    return np.interp(ours, theirs, np.arange(len(theirs)))


def _laid_over(match: Piece, item: Placed) -> Floats:
    """(3, 4): the other parent's piece from the same socket to the same tip."""
    socket = item.ring(item.piece.socket)
    way, goal = match.tip - match.socket.centre, item.carried(item.piece.tip) - socket.centre
    along = max(length(goal), 1e-9) / match.length
    across = float(np.clip(socket.radius / match.socket.radius, along / 3, along * 3))
    if match.kind == "leg":
        return affine(stretch(UP, along, across), match.socket.centre, socket.centre)
    turn = IDENTITY if match.kind == "head" else swing(way, goal)
    return affine(turn @ stretch(way, along, across), match.socket.centre, socket.centre)


def _fit(
    parent: str, plans: Mapping[str, Plan], placed: Mapping[str, Placed], segments: list[Segment]
) -> Fit:
    plan = plans[parent]
    skeleton = plan.template.skeleton
    matrices, joints = np.zeros((len(skeleton), 3, 4)), np.full(len(skeleton), -1)
    for segment in reversed(segments):  # So that the first of a repeated pair has the last word.
        if parent not in segment.sources:
            continue
        matrices[list(segment.sources[parent])] = segment.matrices[parent]
        if segment.skin == parent:
            joints[list(segment.sources[parent])] = segment.joints
            continue
        kept = placed[segment.name].piece
        piece = plan.pieces[kept.name]
        places = np.round(matching_places(plan, piece, plans[segment.skin], kept)).astype(int)
        joints[list(piece.chain)] = [segment.joints[kept.members.index(kept.chain[at])] for at in places]
    for joint, above in enumerate(skeleton.parents.tolist()):
        if joints[joint] < 0:
            joints[joint] = joints[above]
        if not matrices[joint].any():
            matrices[joint] = matrices[above]
    return Fit(matrices, joints)
