"""Cuts out each stretch of a hybrid that one parent's mesh covers unbroken, and moves it into place."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass, replace
from functools import cache, partial

import numpy as np

from ...body.mesh.surface import Nearest
from ...body.template import Template
from ...math3d.arrays import Bools, Floats, Ints
from ..skeleton.crossover import Cross, Segment, joint_map
from ..skeleton.selection import BodyPlan
from ..traits.ornaments import ORNAMENTS
from .borders import by_shape, by_weights, with_islands_whole, with_jaw
from .mesh import TILT, UNCUT, GraftMesh, cut, without_scraps


@dataclass(frozen=True, eq=False)
class SkinPiece:
    segments: list[Segment]
    """The segments that it covers, each after the one that it hangs from."""
    host: int | None
    """The number of the piece that it hangs from."""

    @property
    def first(self) -> Segment:
        return self.segments[0]

    @property
    def joints(self) -> list[int]:
        return [joint for segment in self.segments for joint in segment.joints]


def find_pieces(cross: Cross) -> list[SkinPiece]:
    """Group the segments into pieces, hosts first. The root has hardly any skin, and goes with the spine."""
    pieces: list[SkinPiece] = []
    numbers: dict[str | None, int] = {}
    for segment in cross.segments[1:]:
        host = numbers.get(segment.parent)
        as_it_grew = segment.kind == "spine" or not cross.placed[segment.name].grafted
        if host is not None and as_it_grew and pieces[host].first.skin == segment.skin:
            pieces[host].segments.append(segment)
            numbers[segment.name] = host
        else:
            numbers[segment.name] = len(pieces)
            pieces.append(SkinPiece([segment], host))
    return pieces


@dataclass(frozen=True, eq=False)
class Donor:
    """A parent, ready to be cut."""

    template: Template
    mesh: GraftMesh
    ends: Mapping[tuple[int, ...], Callable[[], Floats]]
    """For the joints of its head, its tail and each limb: a (vertices,) field that is positive there."""


def donor_of(plan: BodyPlan, whole: GraftMesh) -> Donor:
    ends: dict[tuple[int, ...], Callable[[], Floats]] = {}
    for part in plan.pieces.values():
        # A shoulder blade or a haunch is part of the trunk's surface, whichever bone moves it.
        joints = [joint for joint in part.members if not (part.limb and joint in part.limb.girdle)]
        if part.kind in ORNAMENTS:
            chosen = np.isin(np.arange(whole.joint_count), joints)
            ends[part.members] = cache(partial(by_weights, whole, chosen))
        elif part.limb or part.kind in ("tail", "head"):
            worn = [one for one in plan.pieces.values() if one.kind in ORNAMENTS and part.kind == "head"]
            joints += [joint for one in worn for joint in one.members]
            ends[part.members] = cache(partial(with_jaw if part.kind == "head" else by_shape, whole, joints))
    return Donor(plan.template, whole, ends)


def cut_out(donor: Donor, cross: Cross, piece: SkinPiece, nearest: Nearest) -> GraftMesh:
    """The piece's skin in the hybrid's rest pose, weighted to the hybrid's joints."""
    skin, whole, parents = piece.first.skin, donor.mesh, donor.template.skeleton.parents
    own = np.zeros(whole.joint_count, bool)
    own[[joint for segment in piece.segments for joint in segment.sources[skin]]] = True
    covered = own.copy()
    covered[list(cross.segments[0].sources.get(skin, (0,)))] = piece.host is None
    lost = [joints for joints in donor.ends if not own[joints[0]] and covered[parents[joints[0]]]]
    covered[[joint for joints in lost for joint in joints]] = True
    if (first := piece.first.sources[skin]) in donor.ends:
        kept, beyond = donor.ends[first]().copy(), np.full(len(whole.points), parents[first[0]])
    else:
        kept, beyond = by_weights(whole, covered), (whole.weights * ~covered).argmax(axis=1)
    for joints in lost:
        border = donor.ends[joints]()
        beyond[border > 0] = joints[0]
        # Each field is left as it is about its own border, or the cut would shift.
        touched = np.unique(whole.touching(border > 0).triangles)
        kept[touched] = np.where(kept[touched] > 0, -border[touched], kept[touched])
    mesh = cut(whole, with_islands_whole(whole, kept, nearest), beyond)
    return _on_hybrid(without_scraps(mesh).compact(), own, donor.template, cross, piece)


def _on_hybrid(mesh: GraftMesh, own: Bools, parent: Template, cross: Cross, piece: SkinPiece) -> GraftMesh:
    skin = piece.first.skin
    joints, matrices = joint_map(cross, skin), np.zeros((len(own), 3, 4))
    for segment in piece.segments:
        joints[list(segment.sources[skin])] = segment.joints
        matrices[list(segment.sources[skin])] = cross.placed[segment.name].matrix
    # Weights on bones outside the piece must not drag its rim to wherever those bones went.
    matrices = matrices[_nearest_of(own, parent)]
    mix = (mesh.weights @ matrices.reshape(-1, 12)).reshape(-1, 3, 4)
    linear = mix[:, :, :3]
    points = [
        np.einsum("vab,vb->va", linear, mesh.positions) + mix[:, :, 3],
        mesh.weights @ np.eye(len(cross.skeleton), dtype=np.float32)[joints],
        np.einsum("vab,vkb->vka", linear, mesh.offsets).reshape(len(mix), 3 * mesh.offsets.shape[1]),
    ]
    turns = linear / np.maximum(np.cbrt(np.abs(np.linalg.det(linear))), 1e-12)[:, None, None]
    corners = mesh.corners.copy()
    corners[:, :, TILT] = np.einsum("tcab,tcb->tca", turns[mesh.triangles], corners[:, :, TILT])
    return replace(
        mesh,
        points=np.column_stack(points).astype(np.float32),
        joint_count=len(cross.skeleton),
        beyond=np.where(mesh.beyond == UNCUT, UNCUT, joints[mesh.beyond]),
        corners=corners,
    )


def _nearest_of(chosen: Bools, parent: Template) -> Ints:
    """(joints,): the chosen joint that is fewest bones away."""
    lineage = parent.skeleton.lineage
    depths = lineage.sum(axis=1)
    steps = depths[:, None] + depths - 2 * lineage @ lineage.T
    return np.where(chosen, steps, np.inf).argmin(axis=1)
