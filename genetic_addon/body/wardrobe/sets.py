"""Finds which of a modular character's parts must be worn together, so that no mix of them has a gap."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from typing import TypeAlias

import numpy as np

from ...genetics.genes import SEXES
from ...math3d.arrays import Bools, Floats
from ..mesh.parts import Part
from ..mesh.surface import Rays, vertex_areas
from ..species import Species
from ..template import Template
from .choices import Choice, PartSet, set_of, with_choices
from .enclosure import STRAY, Enclosure
from .roles import part_role, wearer

TOP, BOTTOM, SHOES = PLACES = "top", "bottom", "shoes"
Outfit: TypeAlias = Mapping[str, Sequence[Part]]
"""The parts at each of `PLACES`. They are garments, and whatever skin those leave bare."""

_GROUPINGS = (
    {TOP: (TOP,), BOTTOM: (BOTTOM,), SHOES: (SHOES,)},
    {TOP: (TOP,), "bottom_and_shoes": (BOTTOM, SHOES)},
    {"outfit": (TOP, BOTTOM), SHOES: (SHOES,)},
    {"outfit": PLACES},
)
"""From the freest to the one that mixes nothing."""
_HEAD, _TRUNK, _ARM, _LEG, _FOOT = range(5)
_REACHES = 0.05
"""A part reaches a stretch of the body if this share of its area lies there."""
_CUT_AWAY = 0.25
"""A body whose fixed parts enclose less of it than this needs its outfit to be whole."""


def outfit_among(template: Template, parts: Sequence[Part]) -> Outfit:
    """Sort into places those of the parts that make up the body below its head."""
    outfit: dict[str, list[Part]] = {place: [] for place in PLACES}
    for part in parts:
        role, shares = part_role(part), _shares(template, part)
        carried = part.rigid and not (part.is_section or role in (*PLACES, "outfit"))
        if carried or role not in ("", *PLACES, "outfit", "coat") or shares[_HEAD] > 0.2:
            continue
        low = shares[_FOOT] > 0.3 and shares[_TRUNK] + shares[_ARM] < _REACHES
        high = shares[_ARM] > _REACHES or shares[_LEG] < 0.2
        outfit[SHOES if low or role == SHOES else TOP if high and role != BOTTOM else BOTTOM].append(part)
    return outfit


def parts_of(outfit: Outfit, places: Sequence[str] = PLACES) -> list[Part]:
    return [part for place in places for part in outfit[place]]


def is_one_piece(template: Template, outfit: Outfit) -> bool:
    """Return whether its top goes on down the legs, as a gown does, or one mesh of bare arms and shins."""
    return any(_shares(template, part)[_LEG:].sum() > 3 * _REACHES for part in outfit[TOP])


def is_cut_away(enclosure: Enclosure, fixed: Sequence[Part], outfit: Outfit) -> bool:
    """Return whether no body lies under the outfit."""
    whole = enclosure.enclosed([*fixed, *parts_of(outfit)])
    return bool((whole & enclosure.stopped(fixed)).sum() < (1 - _CUT_AWAY) * whole.sum())


def find_sets(
    template: Template, enclosure: Enclosure, fixed: Sequence[Part], outfits: Mapping[str, Outfit]
) -> list[Choice]:
    """Return the most choices that the outfits, by parent, can be split into with no gap in any mix."""
    whole = [enclosure.enclosed([*fixed, *parts_of(outfit)]) for outfit in outfits.values()]

    def exposed(places: Sequence[str]) -> Bools:
        """The rays that some outfit stops, but not at these places."""
        stopped = [enclosure.stopped(parts_of(outfit, places)) for outfit in outfits.values()]
        return np.asarray((np.array(whole) & ~np.array(stopped)).any(axis=0))

    def is_closed(grouping: Mapping[str, Sequence[str]]) -> bool:
        out = np.all([exposed(places) for places in grouping.values()], axis=0) & ~enclosure.stopped(fixed)
        return int(out.sum()) <= STRAY

    one_piece = any(is_one_piece(template, outfit) for outfit in outfits.values())
    choices = []
    for name, places in next(filter(is_closed, _GROUPINGS[2 * one_piece :])).items():
        sets: dict[tuple[str, ...], PartSet] = {}
        for parent, outfit in outfits.items():
            parts = tuple(part.name for part in parts_of(outfit, places))
            sets.setdefault(parts, set_of(parent, parts))
        if len(sets) > 1:
            choices.append(Choice(name, tuple(sets.values())))
    return choices


def with_parents_sets(species: Species, template: Template, parents: Sequence[str], rays: Rays) -> Species:
    """Return the species of parents who share a head, with sets if each brought the rest of its body."""
    worn = [part for part in template.parts.values() if part.visible and part.name not in species.unworn]
    # Where the first source is no parent, the garments that have no owner are its own.
    first = template.name not in parents
    own = [p for p in worn if p is not template.body and (p.owner or (first and part_role(p)))]
    outfits = {
        name: outfit_among(template, [part for part in own if (part.owner or template.name) == name])
        for name in dict.fromkeys(part.owner or template.name for part in own)
    }
    outfits = {name: outfit for name, outfit in outfits.items() if parts_of(outfit)}
    if len(outfits) < 2 or not template.anatomy.upright:
        return species
    enclosure, fixed = Enclosure(template, rays), [part for part in worn if part not in own]
    if not any(is_cut_away(enclosure, fixed, outfit) for outfit in outfits.values()):
        return species
    if first and template.name in outfits:
        outfits = {n: _filled(enclosure, fixed, one, outfits[template.name]) for n, one in outfits.items()}
    choices = [_by_sex(choice, template) for choice in find_sets(template, enclosure, fixed, outfits)]
    return with_choices(species, choices)


def _filled(enclosure: Enclosure, fixed: Sequence[Part], outfit: Outfit, first: Outfit) -> Outfit:
    """Give a parent back the garments that it shares with the first source, which are kept only once."""
    worn, whole = [*fixed, *parts_of(outfit)], enclosure.enclosed([*fixed, *parts_of(first)])
    lacking = [place for place in PLACES if enclosure.leaks(worn, whole & enclosure.stopped(first[place]))]
    return {place: outfit[place] or (first[place] if place in lacking else []) for place in PLACES}


def _by_sex(choice: Choice, template: Template) -> Choice:
    """Keep each set to the sex that its garments are made for."""
    sets = []
    for one in choice.sets:
        wearers = {wearer(template.parts[name]) for name in one.parts} - {""}
        sets.append(replace(one, option=replace(one.option, sexes=tuple(s for s in SEXES if {s} == wearers))))
    return replace(choice, sets=tuple(sets))


def _shares(template: Template, part: Part) -> Floats:
    """Return (5,): the shares of a part's area that the head, the trunk, arms, legs and feet move."""
    skeleton, stretches = template.skeleton, np.full(len(template.skeleton), _TRUNK)
    stretches[template.head_joints] = _HEAD
    for limb in template.anatomy.limbs:
        if limb.kind in ("arm", "leg"):
            stretches[skeleton.subtree(limb.joints[0])] = _ARM if limb.kind == "arm" else _LEG
        if limb.kind == "leg" and limb.end:
            stretches[skeleton.subtree(limb.end)] = _FOOT
    areas = vertex_areas(part.positions, part.corners[part.triangles])[:, None] * part.weights
    return np.bincount(stretches[part.joints].ravel(), areas.ravel(), 5) / max(float(areas.sum()), 1e-30)
