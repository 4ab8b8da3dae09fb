"""Cutting out each stretch of a hybrid that one parent's mesh covers unbroken, and fitting it."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from ...arrays import Bools, Floats, Ints
from ...body.surface import Nearest
from ...body.template import Template
from ..cross import Cross, Segment
from ..selection import Plan
from .borders import by_shape, by_weights, with_islands_whole
from .mesh import TILT, UNCUT, Mesh, cut


@dataclass(frozen=True, eq=False)
class Piece:
    segments: list[Segment]
    """Parents first."""
    host: int | None
    """The number of the piece that it hangs from."""

    @property
    def first(self) -> Segment:
        return self.segments[0]

    @property
    def joints(self) -> list[int]:
        return [joint for segment in self.segments for joint in segment.joints]


def find_pieces(cross: Cross) -> list[Piece]:
    """Hosts first. The root has no flesh to speak of, and goes with the spine."""
    pieces: list[Piece] = []
    numbers: dict[str | None, int] = {}
    for segment in cross.segments[1:]:
        host = numbers.get(segment.parent)
        as_it_grew = segment.kind == "spine" or not cross.placed[segment.name].grafted
        if host is not None and as_it_grew and pieces[host].first.skin == segment.skin:
            pieces[host].segments.append(segment)
            numbers[segment.name] = host
        else:
            numbers[segment.name] = len(pieces)
            pieces.append(Piece([segment], host))
    return pieces


@dataclass(frozen=True, eq=False)
class Donor:
    """A parent, ready to be cut."""

    template: Template
    flesh: Mesh
    appendages: Mapping[tuple[int, ...], tuple[int, ...]]
    """For the joints of each limb and the tail, those that are no part of a shoulder or a hip."""
    borders: dict[tuple[int, ...], Floats] = field(default_factory=dict)

    def border(self, joints: tuple[int, ...]) -> Floats:
        """(vertices,): positive on an appendage."""
        if joints not in self.borders:
            self.borders[joints] = by_shape(self.flesh, self.appendages[joints])
        return self.borders[joints]


def donor_of(plan: Plan, flesh: Mesh) -> Donor:
    appendages = {
        part.members: tuple(j for j in part.members if not (part.limb and j in part.limb.girdle))
        for part in plan.pieces.values()
        if part.limb or part.kind == "tail"
    }
    return Donor(plan.template, flesh, appendages)


def cut_out(donor: Donor, cross: Cross, piece: Piece, nearest: Nearest) -> Mesh:
    """The piece's skin in the hybrid's rest pose, weighted to the hybrid's joints."""
    skin, flesh = piece.first.skin, donor.flesh
    own = np.zeros(flesh.joint_count, bool)
    own[[joint for segment in piece.segments for joint in segment.sources[skin]]] = True
    covered = own.copy()
    covered[list(cross.segments[0].sources.get(skin, (0,)))] = piece.host is None
    beyond = (flesh.weights * ~covered).argmax(axis=1)
    if (joints := piece.first.sources[skin]) in donor.appendages:
        kept = donor.border(joints)
        beyond[:] = donor.template.skeleton.parents[joints[0]]
    else:
        lost = [joints for joints in donor.appendages if not own[joints[0]]]
        for joints in lost:
            covered[list(joints)] = covered[donor.template.skeleton.parents[joints[0]]]
        kept = by_weights(flesh, covered)
        for joints in (joints for joints in lost if covered[joints[0]]):
            border = donor.border(joints)
            beyond[border > 0] = donor.appendages[joints][0]
            # Each field is left as it is about its own border, or the cut would shift.
            touched = np.unique(flesh.touching(border > 0).triangles)
            kept[touched] = np.where(kept[touched] > 0, -border[touched], kept[touched])
    mesh = cut(flesh, with_islands_whole(flesh, kept, nearest), beyond).compact()
    return _fitted(mesh, own, donor.template, cross, piece)


def _fitted(mesh: Mesh, own: Bools, parent: Template, cross: Cross, piece: Piece) -> Mesh:
    skin = piece.first.skin
    joints, matrices = cross.fits[skin].joints.copy(), np.zeros((len(own), 3, 4))
    for segment in piece.segments:
        joints[list(segment.sources[skin])] = segment.joints
        matrices[list(segment.sources[skin])] = segment.matrices[skin]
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
