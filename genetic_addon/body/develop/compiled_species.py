"""Precomputes all that a species' individuals share, so that each of them develops quickly."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import combinations

import numpy as np

from ...math3d.arrays import Floats, Ints
from ..appearance.outlines import outline_faces
from ..bindings import BoneBinding, KeyBinding, PartBinding
from ..face.mouth import Lining, find_linings
from ..face.shaping.expressions import ExpressionScale, expression_scale
from ..mesh.key_matrix import KeyMatrix
from ..mesh.parts import Key, Part
from ..mesh.surface import Nearest, Rays
from ..species import Species, check_species
from ..template import Template
from ..wardrobe.covering import Cover, garment_covers, outside_of, skin_cover
from ..wardrobe.layers import Layer
from ..wardrobe.roles import CLOTHES, part_role, performance_keys
from .skin_binding import Skin, follow_joints, follow_surface, is_ball, kept_rigid, solids
from .stretch import Skinning, bone_directions, stretch_leaders

_UNSEEN = 1e-5
"""A follower ignores a gene's key that moves it less than this share of the character's size."""
_UNFELT = 5e-4
"""The same for an expression, which costs a blend shape in every file."""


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
        """Whether it is a cape or a coat, which may reach below short legs and is not stood on."""
        return part_role(self.part) == "coat"


@dataclass(frozen=True, eq=False)
class CompiledSpecies:
    template: Template
    species: Species
    keys: Mapping[str, Key]
    """The keys that are baked into a character, in the order of the matrices' columns."""
    parts: Mapping[str, CompiledPart]
    joints: KeyMatrix
    """Every bone's head, then every bone's tail."""
    directions: Floats
    """(joints, 3)"""
    stretched: tuple[tuple[BoneBinding, Ints], ...]
    """Each bone binding with its joints, mirror images included."""
    covers: tuple[Cover, ...] = ()
    """What each garment must stay over, from the inside out."""
    parents_keys: tuple[Floats, ...] = ()
    """The values of `keys` for each parent who brought parts. A parent stays as the artist made it."""
    bodies: Mapping[str, CompiledSpecies] = field(default_factory=dict)
    """Each of several bodies, compiled alone. This one then has the parts of all, and the first one's keys
    and joints, so a character is developed from its own body's."""

    @property
    def each_body(self) -> list[CompiledSpecies]:
        return list(self.bodies.values()) or [self]

    def body(self, name: str) -> CompiledSpecies:
        """Return the body of this name, or else the first or only one."""
        return self.bodies.get(name) or self.each_body[0]

    def with_species(self, species: Species) -> CompiledSpecies:
        """Return a copy for a species that has the same keys, bone bindings and parts."""
        bodies = {name: own.with_species(species.of_body(own.template)) for name, own in self.bodies.items()}
        return replace(self, species=species, bodies=bodies)


def compile_species(
    template: Template, species: Species, nearest: Nearest, rays: Rays | None = None
) -> CompiledSpecies:
    """Check and precompute a species. Without `rays`, expressions are not corrected for each face."""
    check_species(species, template)
    if not template.bodies:
        return _compile_body(template, species, nearest, rays)
    bodies = {own.name: _compile_body(own, species.of_body(own), nearest, rays) for own in template.each_body}
    for name, body in bodies.items():  # With every key at 0, a body is its parent.
        bodies[name] = replace(body, parents_keys=(*body.parents_keys, np.zeros(len(body.keys), np.float32)))
    parts = {name: piece for body in bodies.values() for name, piece in body.parts.items()}
    return replace(
        next(iter(bodies.values())), template=template, species=species, parts=parts, bodies=bodies
    )


def _compile_body(
    template: Template, species: Species, nearest: Nearest, rays: Rays | None
) -> CompiledSpecies:
    baked = _baked_keys(template, species)
    live = [name for name, key in template.keys.items() if not (name in baked or key.muted or key.generated)]
    parts = [part for part in template.parts.values() if part.name not in species.unworn]
    hosts = _skin_parts(template, species, parts, baked, nearest)
    skeleton, count = template.skeleton, len(template.skeleton)
    points = np.concatenate([skeleton.heads, skeleton.tails])
    joint_offsets = np.zeros((2 * count, len(baked), 3), np.float32)
    for column, name in enumerate(baked):
        joint_offsets[:, column] = template.joint_keys.get(name, 0)
    joints = KeyMatrix.of(points, joint_offsets)
    stretched = tuple((binding, _joints(binding, template)) for binding in species.bound(BoneBinding))
    leaders = stretch_leaders(skeleton, stretched)
    pieces = {part.name: _compile_host(part, list(baked), live, leaders) for part in hosts or parts}

    covers: list[Cover] = []
    owners = {part.owner: part.bind_keys for part in parts if part.bind_keys is not None}
    if hosts:
        names = [*baked, *live]
        basis = _skin(template, species, hosts, names)
        values = np.array([key.value for key in baked.values()] + [0.0] * len(live), np.float32)
        # Clothes and rig were made either for the bare basis or for the keys as the artist left them.
        bind_shapes = [(basis, np.zeros_like(values))] + [_bind_shape(basis, values)] * bool(values.any())
        skin, bind_keys = min(bind_shapes, key=lambda shape: _joint_error(shape[0]))
        offsets = follow_joints(skin, points, np.tile(np.arange(count), 2))
        for name in template.joint_keys.keys() & baked.keys():
            offsets[:, names.index(name)] = template.joint_keys[name]
        offsets[[0, count]] = 0
        joints = KeyMatrix.of(points - bind_keys @ offsets, offsets[:, : len(baked)])
        owner_shapes = {
            owner: [_bind_shape(basis, np.array([keys.get(name, 0) for name in names], np.float32))]
            for owner, keys in owners.items()
        }
        body, garments, own_values = hosts[0], [], values[: len(baked)]
        surface = basis.triangles[basis.triangles[:, 0] < len(body.positions)]
        # Teeth that have expressions were animated by the artist. Following the lips would smear them.
        teeth = [part for part in parts if part_role(part) == "teeth"]
        animated = any(name in part.keys for part in teeth for name in live)
        for part in [part for part in parts if part.name not in pieces]:
            made_for = owner_shapes.get(part.owner, bind_shapes)
            piece, worn, under = _compile_follower(part, made_for, names, len(baked), leaders, nearest)
            if animated and part in teeth:
                own = {name: key for name, key in piece.expressions.items() if name in part.keys}
                piece = replace(piece, expressions=own)
            pieces[part.name] = piece
            if part_role(part) in CLOTHES:
                outside = outside_of(worn, Layer(under.positions, under.triangles), nearest)
                bare = Layer(under.positions[: len(body.positions)], surface)
                covers.append(skin_cover(body, bare, part, outside, template.size, nearest))
                garments.append((part, Layer(piece.shape(own_values), outside.triangles)))
        covers += _between_garments(garments, species, template.size, nearest)
        if rays and not all(key.generated for key in baked.values()):
            face = Layer(pieces[body.name].shape(own_values), surface)
            pieces |= _with_mouth_linings(pieces, body, face, own_values, template.size, nearest, rays)

    ordered = {part.name: pieces[part.name] for part in parts}
    for name, piece in ordered.items():
        if piece.expressions:
            ordered[name] = replace(piece, expression_scale=expression_scale(template, piece.part, baked))
    directions = bone_directions(skeleton, template.anatomy)
    parents = tuple(np.array([keys.get(name, 0) for name in baked], np.float32) for keys in owners.values())
    return CompiledSpecies(
        template, species, baked, ordered, joints, directions, stretched, tuple(covers), parents
    )


def _between_garments(
    garments: Sequence[tuple[Part, Layer]], species: Species, size: float, nearest: Nearest
) -> list[Cover]:
    choices = species.bound(PartBinding)

    def together(first: Part, second: Part) -> bool:
        ours, theirs = ({(b.gene, b.option) for b in choices if p.name in b.parts} for p in (first, second))
        return bool(ours & theirs) or dict(ours).keys().isdisjoint(dict(theirs))

    pairs = [(first, second) for first, second in combinations(garments, 2) if together(first[0], second[0])]
    covers = [cover for pair in pairs for cover in garment_covers(*pair, size, nearest)]
    # A garment that covers more is further out, and is raised after those under it.
    covered = {part.name: sum(cover.outer == part.name for cover in covers) for part, _ in garments}
    return sorted(covers, key=lambda cover: (covered[cover.outer], -len(cover.gaps)))


def _with_mouth_linings(
    pieces: Mapping[str, CompiledPart],
    body: Part,
    face: Layer,
    values: Floats,
    size: float,
    nearest: Nearest,
    rays: Rays,
) -> dict[str, CompiledPart]:
    """Return the body and the teeth, with expressions that keep the mouth's inside behind the face."""
    teeth = [piece for piece in pieces.values() if part_role(piece.part) == "teeth"]
    mouth = dict.fromkeys([pieces[body.name], *teeth])
    parts = [replace(piece.part, positions=piece.shape(values), keys=piece.expressions) for piece in mouth]
    return {
        name: replace(
            pieces[name],
            expressions={**pieces[name].expressions, **{label: key for label, (key, _) in found.items()}},
            linings={label: lining for label, (_, lining) in found.items()},
        )
        for name, found in find_linings(parts, face, size, nearest, rays).items()
    }


def _bind_shape(basis: Skin, values: Floats) -> tuple[Skin, Floats]:
    return replace(basis, positions=basis.positions + values @ basis.offsets), values


def _joints(binding: BoneBinding, template: Template) -> Ints:
    joints = [template.skeleton.index[name] for name in binding.bones or template.skeleton.names]
    return np.union1d(joints, np.asarray(template.anatomy.mirror)[joints])


def _baked_keys(template: Template, species: Species) -> dict[str, Key]:
    """Return the bound keys, those that they drive, and those that the artist set to shape the character."""
    bound = {name for binding in species.bound(KeyBinding) for name in binding.keys}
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


def _compile_follower(
    part: Part,
    bind_shapes: Sequence[tuple[Skin, Floats]],
    names: Sequence[str],
    baked: int,
    leaders: Ints,
    nearest: Nearest,
) -> tuple[CompiledPart, Part, Skin]:
    """Bind a part to the skin. Also return both in the shapes in which the part was made for the skin."""
    own = np.array([name in part.keys for name in names])
    own_offsets = _offsets(part, [name for name in names if name in part.keys])
    shaped = [
        (skin, values, replace(part, positions=part.positions + values[own] @ own_offsets))
        for skin, values in bind_shapes
    ]
    if len(shaped) > 1:
        shaped.sort(key=lambda shape: _gap(shape[0], shape[2], nearest))
    skin, bind_keys, worn = shaped[0]

    offsets, gaps = follow_surface(skin, worn, nearest, ~own)
    if _is_solid(part, skin.size):
        offsets = kept_rigid(worn, offsets, gaps)
        offsets[:, baked:] = 0
    offsets[:, own] = own_offsets
    expressions = {
        name: part.keys.get(name) or Key(*Key.sparse(offsets[:, column], _UNSEEN * skin.size))
        for column, name in enumerate(names[baked:], baked)
        if np.abs(offsets[:, column]).max() > (0 if own[column] else _UNFELT * skin.size)
    }
    shape = KeyMatrix.of(worn.positions - bind_keys @ offsets, offsets[:, :baked], _UNSEEN * skin.size)
    return CompiledPart(part, shape, expressions, Skinning.of(part, leaders)), worn, skin


def _gap(skin: Skin, part: Part, nearest: Nearest) -> float:
    points = part.positions[:: len(part.positions) // 300 + 1]
    return float(np.linalg.norm(points - nearest(skin.positions, skin.triangles, points)[1], axis=1).mean())


def _is_solid(part: Part, size: float) -> bool:
    """Return whether the part keeps its shape, as eyes, glasses and props do. Hair and clothes bend."""
    if role := part_role(part):
        return role in ("eyes", "glasses")
    small = np.ptp(part.positions, axis=0).max() < 0.15 * size
    return part.rigid or bool(small and all(is_ball(part.positions[solid]) for solid in solids(part)))
