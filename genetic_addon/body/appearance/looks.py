"""Works out what one character's genes, sex and age do to a material."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import cast

import numpy as np

from ...genetics.genes import Colour, Value
from ...math3d.colour import LUMINANCE, as_colour, linear_to_srgb, srgb_to_linear
from ..bindings import AGE, SEX, Curve, InputBinding, MixBinding, TintBinding, along
from .materials import Look, Material

GREY = (0.42, 0.41, 0.4)
_SALLOW = np.array([1.1, 0.99, 0.82])
"""The hue that fading leads to. A neutral grey would make dark skin ashen."""
_MANHOOD: Curve = ((15.0, 0.0), (18.0, 1.0))


def look_of(
    materials: Mapping[str, Material],
    name: str,
    bindings: tuple[Sequence[InputBinding], Sequence[MixBinding], Sequence[TintBinding]],
    values: Mapping[str, Value],
) -> Look:
    """Return a material's look. `bindings` are those on it, and `values` include SEX and AGE."""
    inputs, mixes, tints = bindings
    if materials[name].missing or materials[name].layout.by_colour:
        tints = [_as_on_a_flat_colour(materials[name], tint) for tint in tints]
    age, maleness = cast(float, values[AGE]), cast(float, values[SEX])
    sex = "male" if maleness > 0 else "female" if maleness < 0 else ""
    shares = _mix_shares(mixes, values, along(_MANHOOD, age) * (sex == "male"))
    paints = []
    for paint in (tint for tint in tints if tint.mode == "paint"):
        opacity = along(paint.opacity, age) if paint.opacity else 1.0
        if sex and paint.hides not in ("", sex):
            own_sex = sum(share for mix, share in zip(mixes, shares, strict=True) if mix.sex == sex)
            opacity = max(opacity, 1 - own_sex)
        paints.append((paint, _tint_value(paint, values), opacity))
    return Look(
        materials[name],
        tuple((tint, _tint_value(tint, values)) for tint in tints if tint.mode != "paint"),
        tuple((binding, _input_value(binding, values[binding.gene])) for binding in inputs),
        tuple((mix, materials[mix.other], share) for mix, share in zip(mixes, shares, strict=True)),
        tuple(paints),
    )


def _as_on_a_flat_colour(material: Material, tint: TintBinding) -> TintBinding:
    """Return a tint for a flat colour so that it does the same to a picture made in its place."""
    if tint.region or tint.reference != material.colour:
        return tint
    return (
        replace(tint, mode="recolour", contrast=0.0) if material.missing else replace(tint, mode="multiply")
    )


def _mix_shares(mixes: Sequence[MixBinding], values: Mapping[str, Value], manhood: float) -> list[float]:
    """Return each mix's share. Men take after men's skins; women and children, who have no beard, women's."""
    shares = [cast(float, values[mix.gene]) for mix in mixes]
    if not any(mix.sex for mix in mixes):
        return shares
    suits = {"male": manhood, "female": 1 - manhood, "": 1.0}
    kept = [share * suits[mix.sex] for mix, share in zip(mixes, shares, strict=True)]
    total = sum(kept) + max(1 - sum(shares), 0) * suits[mixes[0].own_sex]
    if total > 0.01:
        return [share / total for share in kept]
    if cast(float, values[AGE]) >= _MANHOOD[-1][0]:  # Its parent of that sex has the material's own texture.
        return kept
    # A man who is shown as a boy takes all the women's skins alike.
    total = sum(suits[mix.sex] for mix in mixes) + suits[mixes[0].own_sex]
    return [suits[mix.sex] / total for mix in mixes] if total else shares


def _tint_value(binding: TintBinding, values: Mapping[str, Value]) -> Colour:
    colour, age = cast(Colour, values[binding.gene]), cast(float, values[AGE])
    if binding.fading and (share := along(binding.fading, age)):
        own = np.array(colour)
        colour = as_colour(own + share * (own @ LUMINANCE * _SALLOW - own))
    if binding.greying and (share := along(binding.greying, age)):
        # Mixed as linear light, red hair would pass through pink.
        own, grey = linear_to_srgb(np.array([colour, GREY]))
        colour = as_colour(srgb_to_linear(own + share * (grey - own)))
    return colour


def _input_value(binding: InputBinding, value: Value) -> float | Colour:
    if isinstance(value, tuple):
        return value
    return along(binding.curve, float(value)) if binding.curve else float(value)
