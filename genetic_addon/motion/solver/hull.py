"""The outermost vertices of the skin around each bone, which are the ones that can touch the ground."""

from __future__ import annotations

from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import lru_cache
from itertools import product

import numpy as np

from ...body.anatomy.model import Anatomy
from ...body.mesh.parts import Part
from ...body.rig.bone_names import is_accessory
from ...body.rig.skeleton import Skeleton
from ...body.template import Template
from ...body.wardrobe.roles import CLOTHES, part_role
from ...math3d.arrays import Bools, Floats, Ints
from ...math3d.rotations import inverse, rotate
from ...math3d.vectors import units
from ..clip import Clip
from ..feet import leg_length

_DIRECTIONS = units(np.array([way for way in product(range(-5, 6), repeat=3) if 5 in np.abs(way)], float))
_SPACING = 0.012
"""Vertices that are nearer than this share of a leg's length stand in for each other."""
_LOOSE = 0.06
"""Cloth that stands further than this share of a leg's length from the body would fold on the ground."""


@dataclass(frozen=True, eq=False)
class Hull:
    """Some vertices of a body at rest, with their skin weights."""

    points: Floats
    """(points, 3)"""
    joints: Ints
    """(points, influences), the heaviest first."""
    weights: Floats
    parts: Ints
    """(points,): indices into `part_names`."""
    vertices: Ints
    """(points,): each one's index in its part."""
    part_names: tuple[str, ...]

    @property
    def owners(self) -> Ints:
        """(points,): the joint that moves each most."""
        return self.joints[:, 0]

    def only(self, kept: Bools | Ints) -> Hull:
        rows = np.arange(len(self.points))[kept]
        skin = self.points.take(rows, 0), self.joints.take(rows, 0), self.weights.take(rows, 0)
        return Hull(*skin, self.parts[rows], self.vertices[rows], self.part_names)

    def worn(self, shapes: Mapping[str, Floats]) -> Hull:
        """The hull on a character, given the (vertices, 3) of each part that it wears."""
        points, kept = self.points.copy(), np.zeros(len(self.points), bool)
        for number, name in enumerate(self.part_names):
            if name in shapes:
                own = self.parts == number
                points[own], kept[own] = shapes[name][self.vertices[own]], True
        return replace(self, points=points).only(kept)

    def carried(self, old: Skeleton, new: Skeleton, scale: float) -> Hull:
        """Estimates the hull of a body from its skeleton alone, by scaling the flesh about the joints."""
        places = new.heads[self.joints] + scale * (self.points[:, None] - old.heads[self.joints])
        return replace(self, points=np.einsum("nk,nka->na", self.weights, places))

    def heights(self, clip: Clip) -> Floats:
        """(frames, points): each point's height in the clip."""
        return self._skinned(clip, slice(2, 3))[..., 0]

    def tracks(self, clip: Clip) -> Floats:
        """(frames, points, 3): each point's place in the clip."""
        return self._skinned(clip, slice(0, 3))

    def offsets(self, clip: Clip, joints: Ints) -> Floats:
        """(frames, points, 3): where each point is from the head of one of (points,) joints, in its axes."""
        return rotate(inverse(clip.world_rotations[:, joints]), self.tracks(clip) - clip.positions[:, joints])

    def _skinned(self, clip: Clip, axes: slice) -> Floats:
        used, places = self._weighted()
        turns = clip.world_rotations[:, used, axes]
        translations = clip.positions[:, used, axes] - rotate(turns, clip.skeleton.heads[used])
        rows = np.concatenate([turns, translations[..., None]], axis=3).swapaxes(1, 2)
        flat = rows.reshape(len(clip) * rows.shape[1], len(places)).astype(np.float32) @ places
        return flat.reshape(*rows.shape[:2], len(self.points)).swapaxes(1, 2)

    def _weighted(self) -> tuple[Ints, Floats]:
        """The joints in use, and (4 * used, points): the homogeneous points times their weights."""
        count, used = len(self.points), np.unique(self.joints)
        shares = np.zeros((len(used), 1, count), np.float32)
        for joints, weights in zip(self.joints.T, self.weights.T, strict=True):
            shares[np.searchsorted(used, joints), 0, np.arange(count)] += weights
        places = shares * np.vstack([self.points.T, np.ones(count)]).astype(np.float32)
        return used, places.reshape(4 * len(used), count)


@lru_cache(maxsize=2)
def hull_of(template: Template) -> Hull:
    """The hull of every part that can be worn, but for what would give way: hair, tails and loose cloth."""
    if template.bodies:
        return _joined([hull_of(body) for body in template.each_body])
    skeleton = template.skeleton
    firm = carrying_bones(skeleton, template.anatomy) >= 0
    roles = {name: part_role(part) for name, part in template.parts.items()}
    parts = [part for name, part in template.parts.items() if roles[name] not in ("hair", "beard")]
    parts = parts or list(template.parts.values())
    size, patches = leg_length(skeleton, template.anatomy), [list(_outermost(p, firm)) for p in parts]

    bare: dict[int, Floats] = {}
    for part, found in zip(parts, patches, strict=True):
        for joint, _, reach in () if roles[part.name] in CLOTHES else found:
            bare[joint] = np.maximum(bare.get(joint, reach), reach)
    chosen = []
    for part, found in zip(parts, patches, strict=True):
        room = np.inf if roles[part.name] == "shoes" else _LOOSE * size
        snug = [vertices[reach <= bare.get(joint, reach) + room] for joint, vertices, reach in found]
        chosen.append(
            _one_per_cell(part, np.unique(np.concatenate([np.zeros(0, int), *snug])), _SPACING * size)
        )
    pairs = list(zip(parts, chosen, strict=True))
    return Hull(
        np.concatenate([part.positions[own] for part, own in pairs]).astype(np.float64),
        np.concatenate([part.joints[own] for part, own in pairs]),
        np.concatenate([part.weights[own] for part, own in pairs]),
        np.repeat(np.arange(len(parts)), [len(own) for own in chosen]),
        np.concatenate(chosen),
        tuple(part.name for part in parts),
    )


def _joined(hulls: list[Hull]) -> Hull:
    starts = np.cumsum([0, *(len(hull.part_names) for hull in hulls)])
    return Hull(
        np.concatenate([hull.points for hull in hulls]),
        np.concatenate([hull.joints for hull in hulls]),
        np.concatenate([hull.weights for hull in hulls]),
        np.concatenate([hull.parts + start for hull, start in zip(hulls, starts, strict=False)]),
        np.concatenate([hull.vertices for hull in hulls]),
        tuple(name for hull in hulls for name in hull.part_names),
    )


@lru_cache(maxsize=8)
def carrying_bones(skeleton: Skeleton, anatomy: Anatomy) -> Ints:
    """(joints,): the bone of the trunk or of a limb that carries each, or -1 for one that dangles."""
    main = {*anatomy.spine, *anatomy.neck, anatomy.head, *(j for limb in anatomy.limbs for j in limb.chain)}
    found = np.full(len(skeleton), anatomy.base or 0)
    for joint, parent in enumerate(skeleton.parents.tolist()):
        if joint in main:
            found[joint] = joint
        elif joint in anatomy.tail or is_accessory(skeleton.names[joint]):
            found[joint] = -1
        elif parent >= 0:
            found[joint] = found[parent]
    return found


def _outermost(part: Part, firm: Bools) -> Iterator[tuple[int, Ints, Floats]]:
    """For each patch of skin that firm bones move alike: its bone, and its furthest vertices and their reach.

    Both are (directions,). Skin that two bones share is a patch of its own, as it bulges when they bend.
    """
    owners = part.joints[:, 0]
    patches = owners * len(firm) + np.where(part.weights[:, 1] > 0.2, part.joints[:, 1], owners)
    patches = np.where(part.without_helpers(part.enabled_masks) & firm[owners], patches, -1)
    for patch in np.unique(patches[patches >= 0]):
        own = np.flatnonzero(patches == patch)
        along = _DIRECTIONS @ part.positions[own].T
        yield int(patch // len(firm)), own[along.argmax(axis=1)], along.max(axis=1)


def _one_per_cell(part: Part, vertices: Ints, spacing: float) -> Ints:
    """Keeps one of these vertices in each cell of a grid."""
    cells = np.round(part.positions[vertices] / spacing)
    return vertices[np.unique(cells, axis=0, return_index=True)[1]]
