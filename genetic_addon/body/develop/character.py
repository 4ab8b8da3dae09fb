"""Develops one character from its genes, sex and age."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ...genetics.genes import BODY, Value
from ...math3d.arrays import Floats
from ..appearance.looks import look_of
from ..appearance.materials import Look
from ..bindings import AGE, SEX, KeyBinding, PartBinding, along
from ..mesh.parts import UNDER, Key
from ..rig.skeleton import Skeleton
from ..species import Species
from .compiled_species import CompiledPart, CompiledSpecies
from .growth import maturity
from .stretch import stretch_matrices, stretched_points


@dataclass(frozen=True, eq=False)
class Character:
    """One developed individual, in the template's space, standing on z = 0."""

    skeleton: Skeleton
    shapes: Mapping[str, Floats]
    """(vertices, 3) for each part that it wears."""
    masks: Mapping[str, frozenset[str]]
    """The masks that are on, for each part that it wears."""
    looks: Mapping[str, Look]
    keys: Mapping[str, float]
    """The values at which keys were baked in."""
    stretch: Floats
    """(joints, 3, 4): what bone genes did after the keys."""
    lift: float
    """How far it was then raised, to stand on the ground."""
    body: str = ""
    """Whose body it wears, where the species has several."""


def develop(compiled: CompiledSpecies, genes: Mapping[str, Value], sex: str, age: float) -> Character:
    """Return the character that these gene values give. A gene that is left out has its default."""
    values = with_sex_and_age(compiled.species, genes, sex, age)
    if compiled.bodies:
        own = body_of(compiled, values)
        return replace(develop(own, genes, sex, age), body=own.template.name)
    keys = key_values(compiled, values)
    column = np.array(list(keys.values()), np.float32)
    rest = compiled.template.skeleton
    ends: Floats = compiled.joints(column).astype(np.float64)
    heads, tails = ends.reshape(2, -1, 3)
    factors = bone_factors(compiled, values)
    stretch = stretch_matrices(rest, compiled.directions, heads, *factors)

    masks = worn(compiled, values)
    shapes = {name: compiled.parts[name].shape(column) for name in masks}
    is_parent = any(np.allclose(column, own, rtol=0, atol=1e-3) for own in compiled.parents_keys)
    for cover in compiled.covers.of(masks) if compiled.covers and not is_parent else ():
        inner, outer = cover.inner, cover.outer
        shapes[outer] = cover.lifted(shapes[outer], shapes[inner], compiled.parts[inner].part, masks[inner])
    lowest, all_hang = [], all(compiled.parts[name].hangs for name in masks)
    for name, on in masks.items():
        piece = compiled.parts[name]
        if (factors != 1).any():
            shapes[name] = piece.skinning(stretch, shapes[name])
        if all_hang or not piece.hangs:
            lowest.append(shapes[name][:, 2].min(where=piece.part.shown(on), initial=np.inf))
    lift = -float(min(lowest)) if np.isfinite(min(lowest)) else 0.0
    for shape in shapes.values():
        shape[:, 2] += lift

    heads, tails = stretched_points(stretch, heads), stretched_points(stretch, tails)
    lengths = np.maximum(np.linalg.norm(tails - heads, axis=1, keepdims=True), compiled.template.size * 1e-4)
    heads[:, 2] += lift
    heads[0] = 0
    tails = heads + rest.rotations[:, :, 1] * lengths
    skeleton = replace(rest, heads=heads, tails=tails, sole_height=None if rest.sole_height is None else 0.0)
    return Character(skeleton, shapes, masks, looks(compiled, values, masks), keys, stretch, lift)


def with_sex_and_age(species: Species, genes: Mapping[str, Value], sex: str, age: float) -> dict[str, Value]:
    """Return every value that a binding can read: the genes with their defaults, and SEX and AGE."""
    maleness = maturity(age) * {"female": -1, "male": 1}.get(sex, 0)
    return {**species.defaults, **genes, SEX: maleness, AGE: age}


def body_of(compiled: CompiledSpecies, values: Mapping[str, Value]) -> CompiledSpecies:
    """Return the body that an individual wears: the one in its genome, unless that is of the other sex."""
    if not compiled.bodies or BODY not in compiled.species.genes:
        return compiled.body("")
    sex, options = "male" if cast(float, values[SEX]) > 0 else "female", compiled.species.genes[BODY].options
    suitable = [option.name for option in options if not option.sexes or sex in option.sexes]
    chosen = str(values[BODY])
    return compiled.body(chosen if chosen in suitable or not suitable else suitable[0])


def key_values(compiled: CompiledSpecies, values: Mapping[str, Value]) -> dict[str, float]:
    bound: dict[str, float] = {}
    for binding in compiled.species.bound(KeyBinding):
        amount = along(binding.curve, cast(float, values[binding.gene]))
        if binding.sex:
            amount *= max(cast(float, values[SEX]) * (1 if binding.sex == "male" else -1), 0)
        for name in binding.keys:
            bound[name] = bound.get(name, 0.0) + amount
    added = compiled.template.added
    for choice in _chosen(compiled, values) if added else ():
        bound |= {f"{UNDER}{added[name].original}": 1.0 for name in choice.parts if name in added}
    keys = {name: bound.get(name, key.value) for name, key in compiled.keys.items()}
    driven = {name: key.driver for name, key in compiled.keys.items() if key.driver and name not in bound}
    for _ in driven:  # As often as a chain of drivers can be long.
        results = {name: driver.value(keys) for name, driver in driven.items()}
        if results.items() <= keys.items():
            break
        keys |= results
    return keys


def bone_factors(compiled: CompiledSpecies, values: Mapping[str, Value]) -> Floats:
    """Return (2, joints): the factors by which bone bindings scale each bone's length and its girth."""
    factors = np.ones((2, len(compiled.template.skeleton)))
    for binding, joints in compiled.stretched:
        axes = {"length": slice(0, 1), "girth": slice(1, 2), "size": slice(0, 2)}[binding.axis]
        factors[axes, joints] *= along(binding.curve, cast(float, values[binding.gene]))
    return factors


def worn(compiled: CompiledSpecies, values: Mapping[str, Value]) -> dict[str, frozenset[str]]:
    """Return the parts that an individual wears, each with its masks that are on."""
    compiled = body_of(compiled, values)
    bindings, added = compiled.species.bound(PartBinding), compiled.template.added
    chosen = _chosen(compiled, values)
    parts_on = {name for binding in chosen for name in binding.parts}
    replaced = {name for item in parts_on & added.keys() for name in added[item].replaces}
    parts_off = {*added, *(name for binding in bindings for name in binding.parts)} - parts_on | replaced
    masks_on = {name for binding in chosen if replaced.isdisjoint(binding.parts) for name in binding.masks}
    switched = {name for binding in bindings for name in binding.masks}
    parts = [compiled.template.parts[name] for name in compiled.parts if name not in parts_off]
    return {part.name: (part.enabled_masks - switched) | (masks_on & part.masks.keys()) for part in parts}


def _chosen(compiled: CompiledSpecies, values: Mapping[str, Value]) -> list[PartBinding]:
    return [one for one in compiled.species.bound(PartBinding) if values[one.gene] in (one.option, True)]


def looks(
    compiled: CompiledSpecies, values: Mapping[str, Value], parts: Mapping[str, object]
) -> dict[str, Look]:
    """Return the look of each material on the given parts."""
    materials = compiled.template.materials
    names = dict.fromkeys(name for part in parts for name in compiled.template.parts[part].materials)
    return {name: look_of(materials, name, compiled.species.on_material(name), values) for name in names}


def expression_keys(compiled: CompiledSpecies, character: Character, part: str) -> dict[str, Key]:
    """Return the keys of one part that are not baked in, as they are on this character."""
    piece = compiled.parts[part]
    own = _stretched_keys(piece, character)
    keys, faces = dict(own), {part: own}
    for name, lining in piece.linings.items():
        if lining.skin not in faces:
            faces[lining.skin] = _stretched_keys(compiled.parts[lining.skin], character)
        skin = faces[lining.skin].get(name), character.shapes[lining.skin]
        keys[name] = lining.corrected(own[name], character.shapes[part], *skin)
    return keys


def _stretched_keys(piece: CompiledPart, character: Character) -> dict[str, Key]:
    unstretched = (character.stretch[:, :, :3] == np.eye(3)).all()
    if not piece.expressions or (unstretched and not piece.expression_scale):
        return dict(piece.expressions)
    linear = piece.skinning.blended(character.stretch)[:, :3]
    if piece.expression_scale:
        linear = piece.expression_scale.applied(linear, character.keys)
    linear = np.ascontiguousarray(linear.transpose(2, 0, 1))
    return {
        name: replace(key, offsets=np.einsum("nab,nb->na", linear[key.vertices], key.offsets))
        for name, key in piece.expressions.items()
    }
