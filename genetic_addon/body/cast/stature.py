"""Measures how tall a character is, and finds the gene's value for a height."""

from __future__ import annotations

from collections.abc import Mapping

import numpy as np

from ...genetics.genes import Value
from ..bindings import AGE, SEX, BoneBinding
from ..develop.character import develop
from ..develop.compiled_species import CompiledSpecies
from ..species import Species
from ..wardrobe.roles import part_role
from ..words import stems, vocabulary

_HEIGHT = vocabulary("height stature tall tallness short")


def height_gene(species: Species) -> str:
    """Return the name of the real gene that scales the whole body or else is called its height, or ""."""
    sizing = [b.gene for b in species.bound(BoneBinding) if b.axis == "size" and not b.bones]
    sizing += [gene.name for gene in species.genes if set() < stems(gene.name) - {"body"} <= _HEIGHT]
    return next(
        (name for name in sizing if name not in (SEX, AGE) and species.genes[name].kind == "real"), ""
    )


def stature(compiled: CompiledSpecies, genes: Mapping[str, Value], sex: str, age: float) -> float:
    """Return the height in metres to the top of the head, without separate hair, hats or props."""
    character = develop(compiled, genes, sex, age)
    template, tops, heads = compiled.body(character.body).template, [], []
    for name, shape in character.shapes.items():
        part = template.parts[name]
        shown = part.shown(character.masks[name])
        tops.append(shape[shown, 2].max(initial=0))
        if part_role(part) not in ("hair", "hat"):
            heads.append(shape[shown & np.isin(part.joints[:, 0], template.head_joints), 2].max(initial=0))
    top = max(heads, default=0) if template.anatomy.upright else 0
    return float(top or max(tops)) * template.metres_per_unit


def value_for_stature(
    compiled: CompiledSpecies, genes: Mapping[str, Value], sex: str, age: float, metres: float
) -> float:
    """Return the value of `height_gene` that comes nearest to a height, within the gene's range."""
    gene = compiled.species.genes[height_gene(compiled.species)]
    values = np.linspace(*gene.range, 5)
    heights = np.array([stature(compiled, {**genes, gene.name: float(one)}, sex, age) for one in values])
    order = np.argsort(heights)
    return round(float(np.interp(metres, heights[order], values[order])), 4)
