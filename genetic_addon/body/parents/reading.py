"""A parent's genes, read from its keys, bones, materials and what it wears."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from ...genetics.genes import Colour, Value
from ...math3d.arrays import Floats
from ...math3d.colour import as_colour, decode, linear_to_srgb, srgb_to_linear
from ..appearance.materials import DARKEST, Material, colour_distance
from ..bindings import AGE, SEX, BoneBinding, Curve, InputBinding, KeyBinding, PartBinding, TintBinding, along
from ..develop.character import bone_factors, develop, key_values, with_sex_and_age
from ..develop.compiled_species import CompiledSpecies
from ..develop.stretch import stretch_matrices
from ..mesh.parts import Part
from ..species import Species
from ..template import Template
from .matching import counterparts, same_picture, shape_keys

ADULT = 30.0
EXACT = 5e-4
"""A parent that develops to within this share of its size is fully explained by the genes."""


def read_age(species: Species, parent: Template) -> float:
    """From the age keys that are set; with none, an adult."""
    keys = shape_keys(parent)
    points = [
        (b.curve, keys[name])
        for b in species.bound(KeyBinding)
        if b.gene == AGE
        for name in b.keys
        if name in keys
    ]
    return round(_inverse(points, ADULT), 2)


def read_keys(species: Species, parent: Template) -> dict[str, Value]:
    keys, wanted = shape_keys(parent), dict[str, list[tuple[Curve, float]]]()
    for binding in species.bound(KeyBinding):
        if binding.gene not in (SEX, AGE):
            wanted.setdefault(binding.gene, []).extend(
                (binding.curve, keys.get(name, 0.0)) for name in binding.keys
            )
    return {gene: _typed(species, gene, _inverse(points, 0.0)) for gene, points in wanted.items()}


def _typed(species: Species, gene: str, value: float) -> Value:
    return value > 0.5 if species.genes[gene].kind == "boolean" else value


def _inverse(points: Sequence[tuple[Curve, float]], usual: float) -> float:
    """The gene value at which these curves come nearest to these results; of equals, the most usual."""
    candidates = [usual, *(x for curve, _ in points for x, _ in curve)]
    for curve, result in points:
        for (x0, y0), (x1, y1) in pairwise(curve):
            if y0 != y1 and min(y0, y1) <= result <= max(y0, y1):
                candidates.append(x0 + (x1 - x0) * (result - y0) / (y1 - y0))
    return min(
        candidates, key=lambda x: (round(sum((along(c, x) - y) ** 2 for c, y in points), 10), abs(x - usual))
    )


def read_bones(
    compiled: CompiledSpecies, parent: Template, known: Mapping[str, Value], sex: str, age: float
) -> dict[str, Value]:
    """Bone genes, by least squares: from the body where that was stretched, or else from the rig alone."""
    template = compiled.template
    names = list(dict.fromkeys(b.gene for b, _ in compiled.stretched if b.gene not in (*known, SEX, AGE)))
    values = with_sex_and_age(compiled.species, known, sex, age)
    column = np.array(list(key_values(compiled, values).values()), np.float32)
    heads = compiled.joints(column)[: len(template.skeleton)].astype(np.float64)
    piece = compiled.parts[template.body.name]
    body, shape = counterparts(template, parent)[template.body.name], piece.shape(column)
    (joints, theirs), rig_alone = _common_joints(template, parent), _only_the_rig_differs(template, parent)
    target = theirs if rig_alone else body.shaped(shape_keys(parent))

    def misses(guess: Floats) -> Floats:
        factors = bone_factors(compiled, values | dict(zip(names, guess.tolist(), strict=True)))
        stretch = stretch_matrices(template.skeleton, compiled.directions, heads, *factors)
        moved = np.einsum("jab,jb->ja", stretch[:, :, :3], heads) + stretch[:, :, 3]
        difference = (moved[joints] if rig_alone else piece.skinning(stretch, shape)) - target
        return (difference - difference.mean(axis=0)).ravel()

    guess = np.zeros(len(names))
    for _ in range(5 if names else 0):
        now = misses(guess)
        slopes = np.array([(misses(guess + 0.05 * step) - now) / 0.05 for step in np.eye(len(names))]).T
        guess = np.clip(guess - np.linalg.lstsq(slopes, now, rcond=1e-4)[0], -2.9, 2.9)
    return {
        name: _typed(compiled.species, name, round(value, 4) + 0.0)
        for name, value in zip(names, guess.tolist(), strict=True)
    }


def _centred(differences: Floats) -> Floats:
    return np.linalg.norm(differences - differences.mean(axis=0), axis=1)


def gives_back(
    compiled: CompiledSpecies, parent: Template, genes: Mapping[str, Value], sex: str, age: float
) -> bool:
    """Whether these genes develop the parent's body. Where only its rig was edited, that is the truth."""
    body = counterparts(compiled.template, parent)[compiled.template.body.name]
    if _only_the_rig_differs(compiled.template, parent):
        return True
    shape = develop(compiled, genes, sex, age).shapes[compiled.template.body.name]
    return bool(_centred(shape - body.shaped(shape_keys(parent))).max() < EXACT * compiled.template.size)


def _common_joints(template: Template, parent: Template) -> tuple[list[int], Floats]:
    """Our joints that the parent has too, without the root, and where it has them."""
    joints = [j for j, name in enumerate(template.skeleton.names) if j and name in parent.skeleton.index]
    return joints, parent.skeleton.heads[[parent.skeleton.index[template.skeleton.names[j]] for j in joints]]


def _only_the_rig_differs(template: Template, parent: Template) -> bool:
    """Edited bones under an untouched body. Under large keys, the rig was more likely refitted to those."""
    body, (joints, theirs) = (
        counterparts(template, parent)[template.body.name],
        _common_joints(template, parent),
    )
    moved = body.shaped(shape_keys(parent)) - template.body.shaped(shape_keys(template))
    tolerance = EXACT * template.size
    return (
        bool(joints)
        and _centred(moved).max() < 20 * tolerance
        and _centred(body.positions - template.body.positions).max() < tolerance
        and _centred(theirs - template.skeleton.heads[joints]).max() > tolerance
    )


def skin_height(parent: Template) -> float:
    body = parent.body
    return float(np.ptp(body.shaped(shape_keys(parent))[body.without_helpers(body.enabled_masks), 2]))


def own_parts(template: Template, parent: Template) -> dict[str, Part]:
    """The parent's part for each of the template's: one that it brought itself, or its twin."""
    appended = {
        name: parent.parts[name]
        for name, part in template.parts.items()
        if part.owner == parent.name and name in parent.parts
    }
    return counterparts(template, parent, appended) | appended


def read_parts(species: Species, parts: Mapping[str, Part]) -> dict[str, Value]:
    """The options that a parent wears, given its `own_parts`."""
    worn = {name for name, part in parts.items() if part.visible}
    values: dict[str, Value] = {}
    for binding in sorted(species.bound(PartBinding), key=lambda binding: len(worn & set(binding.parts))):
        wears = bool(worn & set(binding.parts))
        if species.genes[binding.gene].kind == "boolean":
            values[binding.gene] = wears
        elif wears or not binding.parts:
            values[binding.gene] = binding.option
    return values


def own_materials(template: Template, parts: Mapping[str, Part]) -> dict[str, str]:
    """The name of a parent's material for each of the template's, given its `own_parts`."""
    ordered = sorted(parts.items(), key=lambda item: item[1].visible)
    return {
        ours: theirs
        for name, part in ordered
        for ours, theirs in zip(template.parts[name].materials, part.materials, strict=False)
    }


def read_tints(
    template: Template, species: Species, parent: Template, parts: Mapping[str, Part]
) -> dict[str, Value]:
    """Each colour, from the largest surface that shows it on the parent."""
    found: dict[str, tuple[float, Colour]] = {}
    materials = own_materials(template, parts)
    for tint in species.bound(TintBinding):
        users = [
            name
            for name, part in parts.items()
            if part.visible and tint.material in template.parts[name].materials
        ]
        if users:
            uvs, areas = template.parts[users[0]].surface_samples(tint.material)
            if areas.sum() > found.get(tint.gene, (0.0,))[0]:
                ours, theirs = template.materials[tint.material], parent.materials[materials[tint.material]]
                found[tint.gene] = float(areas.sum()), _tint(tint, ours, theirs, uvs, areas)
    return {gene: colour for gene, (_, colour) in found.items()}


def _tint(tint: TintBinding, ours: Material, theirs: Material, uvs: Floats, areas: Floats) -> Colour:
    if ours.picture and same_picture(ours, theirs):
        return tint.reference
    samples = [
        decode(material.picture.at(uvs)[:, :3])
        if material.picture
        else np.tile(material.colour, (len(uvs), 1))
        for material in (ours, theirs)
    ]
    if tint.tolerance:
        areas = areas * (colour_distance(samples[0], np.array(tint.reference)) < tint.tolerance / 2) + 1e-30
    before, after = (srgb_to_linear(np.average(linear_to_srgb(s), axis=0, weights=areas)) for s in samples)
    if tint.mode == "multiply":
        return as_colour(after * (np.array(tint.reference) + DARKEST) / (before + DARKEST))
    return as_colour(after)


def read_input(species: Species, binding: InputBinding, value: float | Colour) -> Value:
    """The gene value that sets an input so."""
    if isinstance(value, tuple):
        return value
    return _typed(species, binding.gene, _inverse([(binding.curve, value)], 0.0) if binding.curve else value)


def read_height(species: Species, scale: float, sex: str, age: float) -> dict[str, Value]:
    """The gene that scales all bones, at the value that gives someone of this sex and age this scale."""
    gene = next((binding for binding in _sizing(species) if binding.gene not in (SEX, AGE)), None)
    if gene is None:
        return {}
    others = overall_scale(species, {gene.gene: _inverse([(gene.curve, 1.0)], 0.0)}, sex, age)
    return {gene.gene: _inverse([(gene.curve, scale / others)], 0.0)}


def overall_scale(species: Species, genes: Mapping[str, Value], sex: str, age: float) -> float:
    values = with_sex_and_age(species, genes, sex, age)
    return math.prod(along(binding.curve, cast(float, values[binding.gene])) for binding in _sizing(species))


def _sizing(species: Species) -> list[BoneBinding]:
    return [binding for binding in species.bound(BoneBinding) if binding.axis == "size" and not binding.bones]
