"""Fits one body's joints, parts and garments to its skin, each only when it is first needed.

No result depends on which others were asked for, so a character is the same in any crowd.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations
from typing import Any, Protocol, TypeVar

import numpy as np

from ...math3d.arrays import Floats, Ints
from ..appearance.outlines import outline_faces
from ..bindings import BoneBinding, KeyBinding, PartBinding
from ..face.mouth import Lining, find_linings
from ..face.shaping.expressions import ExpressionScale, expression_scale
from ..mesh.key_matrix import KeyMatrix
from ..mesh.parts import UNDER, Key, Part
from ..mesh.surface import Nearest, Rays
from ..species import Species
from ..template import Template
from ..wardrobe.covering import Cover, garment_covers, outside_of, skin_cover
from ..wardrobe.layers import Layer
from ..wardrobe.roles import CLOTHES, part_role, performance_keys
from .skin_binding import Skin, follow_joints, follow_surface, is_ball, kept_rigid, solids
from .stretch import Skinning, stretch_leaders

_Value = TypeVar("_Value")
_UNSEEN = 1e-5
"""A follower ignores a gene's key that moves it less than this share of the character's size."""
_UNFELT = 5e-4
"""The same for an expression, which costs a blend shape in every file."""


class Store(Protocol):
    def __call__(self, name: tuple[str, ...], make: Callable[[], _Value]) -> _Value:
        """Return what was kept under this name, or else what `make` gives."""


def unstored(name: tuple[str, ...], make: Callable[[], _Value]) -> _Value:
    """The `Store` that keeps nothing."""
    return make()


@dataclass(frozen=True, eq=False)
class CompiledPart:
    """A part with its baked keys as a matrix and its weights laid out for skinning."""

    part: Part
    shape: KeyMatrix
    expressions: Mapping[str, Key]
    """The part's own expression keys, and those of the skin that it has to follow."""
    skinning: Skinning
    linings: Mapping[str, Lining] = field(default_factory=dict)
    """By expression: what must stay behind the face."""
    expression_scale: ExpressionScale | None = None
    """How its expressions grow with the features that generated keys resize, so that blinks still close."""

    @cached_property
    def hangs(self) -> bool:
        """Whether it is a cape, a coat or an added item, which may trail and is not stood on."""
        return part_role(self.part) == "coat" or self.part.is_added


class BodyCompiler:
    """Works out what a template of one body gives for a species, and remembers it."""

    def __init__(
        self, template: Template, species: Species, nearest: Nearest, rays: Rays | None, store: Store
    ) -> None:
        self.template, self.species = template, species
        self._nearest, self._rays, self._store = nearest, rays, store
        self._results: dict[tuple[str, ...], Any] = {}
        self._pieces: dict[str, CompiledPart] = {}
        self._working: _Working | None = None
        self.baked = baked = _baked_keys(template, species)
        keys = template.keys.items()
        self._live = [name for name, key in keys if not (name in baked or key.muted or key.generated)]
        self._names = [*baked, *self._live]
        self._values = np.array([key.value for key in baked.values()], np.float32)
        self.parts = {name: part for name, part in template.parts.items() if name not in species.unworn}
        parts = list(self.parts.values())
        self.owners = {part.owner: part.bind_keys for part in parts if part.bind_keys is not None}
        """The values of the keys for each parent who brought parts."""
        self.stretched = tuple((one, _joints(one, template)) for one in species.bound(BoneBinding))
        self._leaders = stretch_leaders(template.skeleton, self.stretched)
        self._hosts = self._once(
            ("skin",), lambda: [part.name for part in _skin_parts(template, species, parts, baked, nearest)]
        )
        self._followers = [name for name in self.parts if self._hosts and name not in self._hosts]
        self._teeth = [name for name, part in self.parts.items() if part_role(part) == "teeth"]
        self.garments = [name for name in self._followers if part_role(self.parts[name]) in CLOTHES]

    def __getstate__(self) -> dict[str, object]:
        """A worker has no Blender to search surfaces with, so it is sent everything finished."""
        self.joints()
        for name in self.parts:
            self.piece(name)
        self.covers(self.garments)
        return vars(self) | dict.fromkeys(("_nearest", "_rays", "_store", "_working"))

    def joints(self) -> KeyMatrix:
        """Return every bone's head, then every bone's tail."""
        return self._once(("joints",), self._follow_joints)

    def piece(self, name: str) -> CompiledPart:
        if name not in self._pieces:
            part, piece = self.parts[name], self._plain(name)
            expressions, linings = dict(piece.expressions), {}
            if self._hosts and name in (self._hosts[0], *self._teeth):
                for label, (key, lining) in self._once(("linings",), self._linings).get(name, {}).items():
                    expressions[label], linings[label] = key, lining
            scale = None
            if expressions:
                scale = self._once(("scale", name), lambda: expression_scale(self.template, part, self.baked))
            self._pieces[name] = replace(
                piece, expressions=expressions, linings=linings, expression_scale=scale
            )
        return self._pieces[name]

    def covers(self, garments: Sequence[str]) -> list[Cover]:
        """Return what these garments must stay over: the skin first, and then each other."""
        over_skin = [self._skin_cover(name) for name in garments]
        pairs = [pair for pair in combinations(garments, 2) if self._together(*pair)]
        between = [cover for pair in pairs for cover in self._garment_covers(*pair)]
        if len(self._pieces) == len(self.parts) and len(garments) == len(self.garments):
            self._working = None  # Nothing is left to fit, and the skin's keys take much memory.
        # A garment that covers more is further out, and is raised after those under it.
        covered = {name: sum(cover.outer == name for cover in between) for name in garments}
        return over_skin + sorted(between, key=lambda cover: (covered[cover.outer], -len(cover.gaps)))

    def _once(self, name: tuple[str, ...], make: Callable[[], _Value]) -> _Value:
        if name not in self._results:
            self._results[name] = self._store((self.template.name, *name), make)
        result: _Value = self._results[name]
        return result

    @property
    def _work(self) -> _Working:
        if self._working is None:
            hosts = [self.parts[name] for name in self._hosts]
            basis = _skin(self.template, self.species, hosts, self._names)
            values = np.concatenate([self._values, np.zeros(len(self._live), np.float32)])
            # Clothes and rig were made either for the bare basis or for the keys as the artist left them.
            shapes = [(basis, np.zeros_like(values)), *([_bind_shape(basis, values)] if values.any() else [])]
            surface = basis.triangles[basis.triangles[:, 0] < len(hosts[0].positions)]
            self._working = _Working(shapes, surface)
        return self._working

    def _follow_joints(self) -> KeyMatrix:
        skeleton, measured, baked = self.template.skeleton, self.template.joint_keys, len(self.baked)
        points, count = np.concatenate([skeleton.heads, skeleton.tails]), len(skeleton)
        if not self._hosts:
            offsets = np.zeros((2 * count, baked, 3), np.float32)
            for column, name in enumerate(self.baked):
                offsets[:, column] = measured.get(name, 0)
            return KeyMatrix.of(points, offsets)
        shapes = self._work.bind_shapes
        skin, bind_keys = min(shapes, key=lambda one: _joint_error(one[0])) if shapes[1:] else shapes[0]
        offsets = follow_joints(skin, points, np.tile(np.arange(count), 2))
        for name in measured.keys() & self.baked.keys():
            offsets[:, self._names.index(name)] = measured[name]
        offsets[[0, count]] = 0
        return KeyMatrix.of(points - bind_keys @ offsets, offsets[:, :baked])

    def _plain(self, name: str) -> CompiledPart:
        """Return a part as it follows the skin, before its expressions are corrected."""
        part, baked = self.parts[name], list(self.baked)

        def fitted() -> tuple[KeyMatrix, Mapping[str, Key], Skinning]:
            if name not in self._followers:
                piece = _compile_host(part, baked, self._live, self._leaders)
                return piece.shape, piece.expressions, piece.skinning
            made_for = self._made_for(name)
            piece = _compile_follower(part, made_for, self._names, len(baked), self._leaders, self._nearest)
            # Teeth that have expressions were animated by the artist. Following the lips would smear them.
            teeth = (self.parts[one] for one in self._teeth if name in self._teeth)
            animated = any(key in one.keys for one in teeth for key in self._live)
            own = {key: one for key, one in piece.expressions.items() if key in part.keys or not animated}
            return piece.shape, own, piece.skinning

        return CompiledPart(part, *self._once(("part", name), fitted))

    def _made_for(self, name: str) -> tuple[Skin, Floats, Part]:
        work, part = self._work, self.parts[name]
        if part.owner in self.owners and part.owner not in work.owner_shapes:
            values = np.array([self.owners[part.owner].get(key, 0) for key in self._names], np.float32)
            work.owner_shapes[part.owner] = [_bind_shape(work.bind_shapes[0][0], values)]
        if name not in work.made_for:
            shapes = work.owner_shapes.get(part.owner, work.bind_shapes)
            work.made_for[name] = _made_for(part, shapes, self._names, self._nearest)
        return work.made_for[name]

    def _outside(self, name: str) -> Ints:
        """Return the (n, 3) triangles of a garment that face away from the skin."""

        def found() -> Ints:
            under, _, worn = self._made_for(name)
            return outside_of(worn, Layer(under.positions, under.triangles), self._nearest).triangles

        return self._once(("outside", name), found)

    def _skin_cover(self, name: str) -> Cover:
        def found() -> Cover:
            (under, _, worn), body = self._made_for(name), self.parts[self._hosts[0]]
            bare = Layer(under.positions[: len(body.positions)], self._work.surface)
            outside = Layer(worn.positions, self._outside(name))
            return skin_cover(body, bare, self.parts[name], outside, self.template.size, self._nearest)

        return self._once(("cover", name), found)

    def _garment_covers(self, first: str, second: str) -> list[Cover]:
        def layer(name: str) -> tuple[Part, Layer]:
            return self.parts[name], Layer(self._plain(name).shape(self._values), self._outside(name))

        def found() -> list[Cover]:
            return garment_covers(layer(first), layer(second), self.template.size, self._nearest)

        return self._once(("covers", first, second), found)

    def _together(self, first: str, second: str) -> bool:
        if first in self.parts[second].replaces or second in self.parts[first].replaces:
            return False
        choices = self.species.bound(PartBinding)
        ours, theirs = ({(b.gene, b.option) for b in choices if name in b.parts} for name in (first, second))
        return bool(ours & theirs) or dict(ours).keys().isdisjoint(dict(theirs))

    def _linings(self) -> dict[str, dict[str, tuple[Key, Lining]]]:
        """Return the expressions of body and teeth that keep the mouth's inside behind the face."""
        if not self._rays or all(key.generated for key in self.baked.values()):
            return {}
        mouth = [self._plain(name) for name in dict.fromkeys([self._hosts[0], *self._teeth])]
        parts = [replace(one.part, positions=one.shape(self._values), keys=one.expressions) for one in mouth]
        face = Layer(parts[0].positions, self._work.surface)
        return find_linings(parts, face, self.template.size, self._nearest, self._rays)


@dataclass(frozen=True, eq=False)
class _Working:
    """The skin in the shapes that parts may have been made for, each with the values of its keys."""

    bind_shapes: list[tuple[Skin, Floats]]
    """The basis first."""
    surface: Ints
    """(triangles, 3) of the body alone."""
    owner_shapes: dict[str, list[tuple[Skin, Floats]]] = field(default_factory=dict)
    made_for: dict[str, tuple[Skin, Floats, Part]] = field(default_factory=dict)


def _bind_shape(basis: Skin, values: Floats) -> tuple[Skin, Floats]:
    return replace(basis, positions=basis.positions + values @ basis.offsets), values


def _joints(binding: BoneBinding, template: Template) -> Ints:
    joints = [template.skeleton.index[name] for name in binding.bones or template.skeleton.names]
    return np.union1d(joints, np.asarray(template.anatomy.mirror)[joints])


def _baked_keys(template: Template, species: Species) -> dict[str, Key]:
    """Return the bound keys, those that they drive, and those that the artist set to shape the character."""
    bound = {name for binding in species.bound(KeyBinding) for name in binding.keys}
    bound |= {name for name in template.keys if name.startswith(UNDER)}
    acting = performance_keys(template.keys)
    return {
        name: key
        for name, key in template.keys.items()
        if name in bound or (name not in acting and not key.muted and (key.value or key.driver))
    }


def _skin_parts(
    template: Template, species: Species, parts: Sequence[Part], baked: Mapping[str, Key], nearest: Nearest
) -> list[Part]:
    """Return the skin: the part that has the keys, and large parts that continue it and do not cover it."""
    chosen = {name for binding in species.bound(PartBinding) for name in binding.parts}
    fixed = [part for part in parts if part.name not in chosen and not part.owner]
    area = {part.name: float(part.triangle_areas.sum()) for part in fixed}
    skins = [part for part in fixed if part_role(part) != "teeth"]
    own = {part.name: {name for name, key in part.keys.items() if not key.generated} for part in skins}
    shaped = [part for part in skins if own[part.name] & baked.keys()]
    keyed = shaped or [part for part in skins if own[part.name]]
    if not keyed:
        return []
    body = max(keyed, key=lambda part: (not part_role(part), area[part.name] * len(own[part.name])))
    hosts = [body]
    for part in fixed:
        if part is not body and not part_role(part) and area[part.name] > 0.1 * area[body.name]:
            points = part.positions[:: len(part.positions) // 200 + 1]
            places = nearest(body.positions, body.corners[body.triangles], points)[1]
            if np.median(np.linalg.norm(points - places, axis=1)) > 0.04 * template.size:
                hosts.append(part)
    return hosts


def _offsets(part: Part, names: Sequence[str]) -> Floats:
    """Return the (vertices, keys, 3) offsets of the named keys, with zeros for those that the part lacks."""
    offsets = np.zeros((len(part.positions), len(names), 3), np.float32)
    for column, name in enumerate(names):
        if (key := part.keys.get(name)) and not key.muted:
            offsets[key.vertices, column] = key.offsets
    return offsets


def _compile_host(part: Part, baked: Sequence[str], live: Sequence[str], leaders: Ints) -> CompiledPart:
    return CompiledPart(
        part,
        KeyMatrix.of(part.positions, _offsets(part, baked)),
        {name: part.keys[name] for name in live if name in part.keys and len(part.keys[name].vertices)},
        Skinning.of(part, leaders),
    )


def _skin(template: Template, species: Species, hosts: Sequence[Part], names: Sequence[str]) -> Skin:
    switched = {name for binding in species.bound(PartBinding) for name in binding.masks}
    triangles, start = [], 0
    for part in hosts:
        outline = outline_faces(part, template.materials)[part.corner_faces[part.triangles[:, 0]]]
        own = part.corners[part.triangles[~outline]]
        triangles.append(own[part.without_helpers(part.enabled_masks - switched)[own[:, 0]]] + start)
        start += len(part.positions)
    offsets = [_offsets(part, names) for part in hosts]
    return Skin(
        positions=np.concatenate([part.positions for part in hosts]),
        triangles=np.concatenate(triangles),
        weights=np.concatenate([part.dense_weights(len(template.skeleton)) for part in hosts]),
        offsets=offsets[0] if len(offsets) == 1 else np.concatenate(offsets),
        skeleton=template.skeleton,
        size=template.size,
    )


def _joint_error(skin: Skin) -> float:
    """Return how far the joints are from the middle of the skin that bends at them."""
    weights, skeleton = skin.weights[skin.used], skin.skeleton
    bending = (weights * weights[:, skeleton.parents] * skin.areas[skin.used, None])[:, 1:]
    totals = bending.sum(axis=0)
    middles = (bending.T @ skin.positions[skin.used])[totals > 0] / totals[totals > 0, None]
    return float(np.linalg.norm(middles - skeleton.heads[1:][totals > 0], axis=1).sum())


def _made_for(
    part: Part, bind_shapes: Sequence[tuple[Skin, Floats]], names: Sequence[str], nearest: Nearest
) -> tuple[Skin, Floats, Part]:
    """Return the shape of the skin that a part was made for, its keys' values, and the part in that shape."""
    own = np.array([name in part.keys for name in names])
    offsets = _offsets(part, [name for name in names if name in part.keys])
    shaped = [
        (skin, values, replace(part, positions=part.positions + values[own] @ offsets))
        for skin, values in bind_shapes
    ]
    return shaped[0] if len(shaped) == 1 else min(shaped, key=lambda one: _gap(one[0], one[2], nearest))


def _compile_follower(
    part: Part,
    made_for: tuple[Skin, Floats, Part],
    names: Sequence[str],
    baked: int,
    leaders: Ints,
    nearest: Nearest,
) -> CompiledPart:
    """Bind a part to the skin. The first `baked` of the keys that `names` lists are baked in."""
    (skin, bind_keys, worn), own = made_for, np.array([name in part.keys for name in names])
    offsets, gaps = follow_surface(skin, worn, nearest, ~own)
    if _is_solid(part, skin.size):
        offsets = kept_rigid(worn, offsets, gaps)
        offsets[:, baked:] = 0
    offsets[:, own] = _offsets(part, [name for name in names if name in part.keys])
    furthest = np.abs(offsets[:, baked:]).max(axis=0).max(axis=1)
    expressions = {
        name: part.keys.get(name) or Key(*Key.sparse(offsets[:, column], _UNSEEN * skin.size))
        for column, name in enumerate(names[baked:], baked)
        if furthest[column - baked] > (0 if own[column] else _UNFELT * skin.size)
    }
    rest = worn.positions - bind_keys @ offsets if bind_keys.any() else worn.positions
    shape = KeyMatrix.of(rest, offsets[:, :baked], _UNSEEN * skin.size)
    return CompiledPart(part, shape, expressions, Skinning.of(part, leaders))


def _gap(skin: Skin, part: Part, nearest: Nearest) -> float:
    points = part.positions[:: len(part.positions) // 300 + 1]
    return float(np.linalg.norm(points - nearest(skin.positions, skin.triangles, points)[1], axis=1).mean())


def _is_solid(part: Part, size: float) -> bool:
    """Return whether the part keeps its shape, as eyes, glasses and props do. Hair and clothes bend."""
    if role := part_role(part):
        return role in ("eyes", "glasses")
    small = np.ptp(part.positions, axis=0).max() < 0.15 * size
    return part.rigid or bool(small and all(is_ball(part.positions[solid]) for solid in solids(part)))
