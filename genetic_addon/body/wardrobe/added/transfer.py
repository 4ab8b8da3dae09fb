"""Moves an item from the body that it was made on to another, and makes it follow that body's keys."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.vectors import extent, norms, units
from ...develop.skin_binding import Skin, follow_surface
from ...mesh.parts import Key, Part
from ...mesh.surface import Nearest, Rays, face_normals, vertex_areas
from ...parents.matching import shape_keys
from ...template import Template
from ..hair_fit import Relief, fitted_hair, relief_of
from ..roles import performance_keys
from .items import Kind, bare_parts, blurred, dense_weights, without_helpers

_UNSEEN = 1e-5
_TIGHT = 0.03
"""Cloth within this share of the character's size of the skin keeps its distance on another body."""
_MOST_HAIR = 0.12
"""A hat gives way by this much of a head's unit at most. A bun or a quiff is pressed under it instead."""


@dataclass(frozen=True, eq=False)
class Wearer:
    """A body that is being dressed. Each measurement is made once, and only if it is needed."""

    template: Template
    nearest: Nearest
    rays: Rays

    @cached_property
    def parts(self) -> list[Part]:
        return bare_parts(self.template, self.template.visible_parts, self.nearest)

    @cached_property
    def surface(self) -> tuple[Floats, Ints]:
        return without_helpers(self.parts)

    @cached_property
    def weights(self) -> Floats:
        return dense_weights(self.parts, len(self.template.skeleton))

    @cached_property
    def on_head(self) -> Bools:
        """(vertices,) of `surface`. Without a head, the whole body stands for it."""
        used = np.bincount(self.surface[1].ravel(), minlength=len(self.weights)) > 0
        head = used & (self.weights[:, self.template.head_joints].sum(axis=1) > 0.5)
        return np.asarray(head if head.any() else used)

    @cached_property
    def relief(self) -> Relief | None:
        face = self.template.face
        return relief_of(self.template, face, self.nearest, self.rays) if face else None

    @cached_property
    def head_box(self) -> tuple[Floats, Floats]:
        """The middle of the head's bounding box, and half its sides."""
        points = self.surface[0][self.on_head]
        return (points.min(axis=0) + points.max(axis=0)) / 2, np.maximum(np.ptp(points, axis=0) / 2, 1e-9)

    def offsets(self, names: Sequence[str], vertices: Ints | slice = slice(None)) -> Floats:
        """Return (vertices, keys, 3): how keys move some vertices of `surface`."""
        count = len(self.weights)
        result = np.zeros((len(np.arange(count)[vertices]), len(names), 3), np.float32)
        for column, name in enumerate(names):
            moves = [
                key.dense(len(part.positions)) if (key := part.keys.get(name)) else 0 * part.positions
                for part in self.parts
            ]
            result[:, column] = np.concatenate(moves)[vertices]
        return result


def moved(part: Part, kind: Kind, own: Wearer, other: Wearer) -> Floats:
    """Return the (vertices, 3) positions of a part of one body on another. They share a skeleton."""
    if kind in ("hat", "hair") or np.isin(part.joints[:, 0], own.template.head_joints).all():
        return _on_head(part, kind, own, other)
    here, there = (one.template.skeleton.heads[part.joints] for one in (own, other))
    scale = other.template.size / own.template.size
    points = np.einsum("nk,nka->na", part.weights, there + scale * (part.positions[:, None] - here))
    if kind == "prop":
        return points + _grip(part, other) - scale * _grip(part, own)
    gaps = scale * _gaps(own, part.positions)[0]
    tight = np.exp(-((gaps / (_TIGHT * other.template.size)) ** 2))
    for reach in (0.05, 0.03, 0.02):
        now, normals = _gaps(other, points)
        # Loose cloth only gives way, and is not drawn in.
        steps = np.maximum(tight * (gaps - now), np.minimum(gaps, 0.005 * other.template.size) - now)
        points = points + blurred(points, points, steps[:, None] * normals, reach * other.template.size)
    return points


def _grip(part: Part, wearer: Wearer) -> Floats:
    """Return the middle of the skin that carries a prop, from its joint."""
    joint = int(part.joints[0, 0])
    weights = wearer.weights[:, joint] * vertex_areas(*wearer.surface)
    if not weights.any():
        return np.zeros(3)
    return np.asarray(weights @ wearer.surface[0] / weights.sum() - wearer.template.skeleton.heads[joint])


def _gaps(wearer: Wearer, points: Floats) -> tuple[Floats, Floats]:
    """Return how far each point is outside the skin, and the skin's normal there."""
    positions, triangles = wearer.surface
    found, places = wearer.nearest(positions, triangles, points)
    normals = units(face_normals(positions[triangles[found]]))
    return ((points - places) * normals).sum(axis=1), normals


def _on_head(part: Part, kind: Kind, own: Wearer, other: Wearer) -> Floats:
    if not (own.relief and other.relief):
        (here, small), (there, large) = own.head_box, other.head_box
        return np.asarray((part.positions - here) * large / small + there)
    if kind == "hair" and (hair := fitted_hair([part], own.relief, other.relief, own.rays)):
        return hair[0].positions
    points = own.relief.local(part.positions)
    if kind != "prop":  # Stretch it along each axis, as the other skull differs above the brows.
        before, after = own.relief.skull(), other.relief.skull()
        both = (norms(before) > 0) & (norms(after) > 0)
        wider = np.clip(norms(after) - norms(before), -_MOST_HAIR, _MOST_HAIR)[both, None]
        before = before[both]
        for axis, moves in enumerate((wider * units(before)).T if both.sum() > 12 else ()):
            slope, shift = np.polyfit(before[:, axis], moves, 1)
            points[:, axis] += slope * points[:, axis] + shift
    return np.asarray(points * other.relief.scale + other.relief.centre)


def with_keys(part: Part, kind: Kind, wearer: Wearer) -> Part:
    """Return the part with the body's keys. Cloth gets the generated ones, and follows the rest as all does.

    Anything else gets them all, so that it keeps its form and no expression bends it.
    """
    template, keys = wearer.template, wearer.template.keys
    if kind in ("outfit", "coat"):
        names = [name for name, key in keys.items() if key.generated]
        skin = Skin(*wearer.surface, wearer.weights, wearer.offsets(names), template.skeleton, template.size)
        offsets = follow_surface(skin, part, wearer.nearest)[0]
    else:
        shaping = shape_keys(template).keys() | {name for name, key in keys.items() if key.generated}
        names = [name for name in keys if name in shaping]
        offsets = _whole_moves(part, kind, wearer, names)
    own = {
        name: _like(keys[name], *Key.sparse(offsets[:, column], _UNSEEN * template.size))
        for column, name in enumerate(names)
    }
    still = () if kind in ("outfit", "coat") else performance_keys(keys).keys() - own.keys()
    nothing = Key.sparse(np.zeros((0, 3)))
    return replace(part, keys=own | {name: _like(keys[name], *nothing) for name in sorted(still)})


def _like(key: Key, vertices: Ints, offsets: Floats) -> Key:
    return replace(key, vertices=vertices, offsets=offsets)


def _whole_moves(part: Part, kind: Kind, wearer: Wearer, names: Sequence[str]) -> Floats:
    """Return (vertices, keys, 3) moves by one affine map for each key, fitted to the skin near the part."""
    positions, triangles = wearer.surface
    joint, anatomy = int(part.joints[0, 0]), wearer.template.anatomy
    held = wearer.on_head if kind != "prop" else wearer.weights[:, joint] > 0.3
    areas = vertex_areas(positions, triangles)
    chosen = np.flatnonzero((held if (held & (areas > 0)).any() else True) & (areas > 0))
    chosen = chosen[:: len(chosen) // 2000 + 1]
    points = positions[chosen].astype(np.float64)
    gaps = norms(points - wearer.nearest(part.positions, part.corners[part.triangles], points)[1])
    trust = areas[chosen] * (np.exp(-(((gaps - gaps.min()) / (0.12 * extent(points) + 1e-12)) ** 2)) + 0.002)
    trust /= trust.sum()
    moves = wearer.offsets(names, chosen).astype(np.float64)
    middle, shift = trust @ points, np.tensordot(trust, moves, 1)
    arms, reach = points - middle, part.positions - middle
    spread = arms.T @ (arms * trust[:, None])
    leaning = np.einsum("n,nb,nka->kba", trust, arms, moves - shift)
    growth = np.einsum("kaa->k", leaning)[:, None, None] / (np.trace(spread) + 1e-30) * np.eye(3)
    if kind == "prop":  # A sword is no longer in a larger hand.
        linear = growth * all(joint != limb.end for limb in anatomy.limbs)
    else:  # Where the skin says little, as across a band, it grows as it does on average.
        damping = 0.02 * np.trace(spread) + 1e-30
        linear = np.linalg.inv(spread + damping * np.eye(3)) @ (leaning + damping * growth)
    return np.asarray(shift + np.einsum("nb,kba->nka", reach, linear), np.float32)
