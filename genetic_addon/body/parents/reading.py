"""Reads a parent's gene values from its keys, bones, materials and clothes."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import cast

import numpy as np

from ...genetics.genes import Colour, Value
from ...math3d.arrays import Floats
from ...math3d.colour import as_colour, perceptual_mean
from ..appearance.materials import DARKEST, Material, colour_distance
from ..bindings import (
    AGE,
    SEX,
    BoneBinding,
    Curve,
    InputBinding,
    KeyBinding,
    MixBinding,
    PartBinding,
    TintBinding,
    along,
)
from ..develop.character import bone_factors, develop, key_values, with_sex_and_age
from ..develop.compiled_species import CompiledSpecies
from ..develop.stretch import stretch_matrices, stretched_points
from ..mesh.parts import Part
from ..species import Species
from ..template import Template
from .matching import counterparts, same_picture, shape_keys

ADULT = 30.0
EXACT = 5e-4
"""A parent that develops to within this share of its size is fully explained by the genes."""


def read_age(species: Species, parent: Template) -> float:
    """Return the age that the parent's age keys show, or an adult's if none is set."""
    keys = shape_keys(parent)
    ageing = [binding for binding in species.bound(KeyBinding) if binding.gene == AGE]
    points = [(binding.curve, keys[name]) for binding in ageing for name in binding.keys if name in keys]
    return round(_inverse(points, ADULT), 2)


def read_keys(species: Species, parent: Template) -> dict[str, Value]:
    keys, wanted = shape_keys(parent), dict[str, list[tuple[Curve, float]]]()
    for binding in species.bound(KeyBinding):
        if binding.gene not in (SEX, AGE):
            points = [(binding.curve, keys.get(name, 0.0)) for name in binding.keys]
            wanted.setdefault(binding.gene, []).extend(points)
    return {gene: _typed(species, gene, _inverse(points, 0.0)) for gene, points in wanted.items()}


def _typed(species: Species, gene: str, value: float) -> Value:
    return value > 0.5 if species.genes[gene].kind == "boolean" else value


def _inverse(points: Sequence[tuple[Curve, float]], usual: float) -> float:
    """Return the gene value at which the curves come nearest the results. Ties go to the nearest `usual`."""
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
    """Solve for the bone genes by least squares: from the body if that was stretched, or else the rig."""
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
        moved = stretched_points(stretch, heads)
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


def reproduces(
    compiled: CompiledSpecies, parent: Template, genes: Mapping[str, Value], sex: str, age: float
) -> bool:
    """Return whether these genes develop the parent's body. It is taken so if only its rig was edited."""
    body = counterparts(compiled.template, parent)[compiled.template.body.name]
    if _only_the_rig_differs(compiled.template, parent):
        return True
    shape = develop(compiled, genes, sex, age).shapes[compiled.template.body.name]
    return bool(_centred(shape - body.shaped(shape_keys(parent))).max() < EXACT * compiled.template.size)


def _common_joints(template: Template, parent: Template) -> tuple[list[int], Floats]:
    """Return the template's joints that the parent has too, but for the root, and the parent's heads."""
    joints = [j for j, name in enumerate(template.skeleton.names) if j and name in parent.skeleton.index]
    return joints, parent.skeleton.heads[[parent.skeleton.index[template.skeleton.names[j]] for j in joints]]


def _only_the_rig_differs(template: Template, parent: Template) -> bool:
    """Return whether bones were edited under an unchanged body, and not to follow large keys."""
    body = counterparts(template, parent)[template.body.name]
    joints, theirs = _common_joints(template, parent)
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
    """Map the template's parts to the parent's: one that came from it, or else one of the same mesh."""
    owned = [name for name, part in template.parts.items() if part.owner == parent.name]
    appended = {name: parent.parts[name] for name in owned if name in parent.parts}
    return counterparts(template, parent, appended) | appended


def read_parts(species: Species, parts: Mapping[str, Part]) -> dict[str, Value]:
    """Return the options that a parent wears, given its `own_parts`."""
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
    """Return the name of a parent's material for each of the template's, given its `own_parts`."""
    ordered = sorted(parts.items(), key=lambda item: item[1].visible)
    return {
        ours: theirs
        for name, part in ordered
        for ours, theirs in zip(template.parts[name].materials, part.materials, strict=False)
    }


def read_tints(
    template: Template, species: Species, parent: Template, parts: Mapping[str, Part]
) -> dict[str, Value]:
    """Read each colour gene from the largest surface that shows it on the parent."""
    found: dict[str, tuple[float, Colour]] = {}
    materials = own_materials(template, parts)
    worn = [template.parts[name] for name, part in parts.items() if part.visible]
    gains = {
        mix.material: mix.gain
        for mix in species.bound(MixBinding)
        if mix.other == materials.get(mix.material)
    }
    for tint in species.bound(TintBinding):
        if tint.mode == "multiply" and tint.material in gains:
            # The tint must undo the gain of the parent's mix.
            found[tint.gene] = np.inf, as_colour(np.divide(tint.reference, gains[tint.material]))
        elif tint.mode != "paint" and (users := [part for part in worn if tint.material in part.materials]):
            uvs, areas = users[0].surface_samples(tint.material)
            areas = areas * template.materials[tint.material].shares_at(tint.region, uvs)
            if areas.sum() > found.get(tint.gene, (0.0,))[0]:
                ours, theirs = template.materials[tint.material], parent.materials[materials[tint.material]]
                found[tint.gene] = float(areas.sum()), _tint(tint, ours, theirs, uvs, areas)
    return {gene: colour for gene, (_, colour) in found.items()}


def _tint(tint: TintBinding, ours: Material, theirs: Material, uvs: Floats, areas: Floats) -> Colour:
    if ours.picture and same_picture(ours, theirs):
        return tint.reference
    samples = ours.colours_at(uvs), theirs.colours_at(uvs)
    if tint.tolerance:
        areas = areas * (colour_distance(samples[0], np.array(tint.reference)) < tint.tolerance / 2) + 1e-30
    before, after = (perceptual_mean(colours, areas) for colours in samples)
    if tint.mode == "multiply":
        return as_colour(after * (np.array(tint.reference) + DARKEST) / (before + DARKEST))
    return as_colour(after)


def read_input(species: Species, binding: InputBinding, value: float | Colour) -> Value:
    """Return the gene value that sets a bound input to `value`."""
    if isinstance(value, tuple):
        return value
    return _typed(species, binding.gene, _inverse([(binding.curve, value)], 0.0) if binding.curve else value)


def read_height(species: Species, scale: float, sex: str, age: float) -> dict[str, Value]:
    """Return the gene that scales all bones, at the value that gives this scale for this sex and age."""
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
