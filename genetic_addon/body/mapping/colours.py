"""Makes colour genes: natural ranges for skin, hair and eyes, and dyes for the rest.

A person's come from the regions of its materials. Any other character's come from their names and colours.
"""

from __future__ import annotations

from dataclasses import dataclass, replace
from typing import cast

import numpy as np

from ...diagnostics import GeneticError
from ...genetics.genes import Colour, Sex
from ...math3d.arrays import Floats
from ...math3d.colour import (
    LUMINANCE,
    as_colour,
    decode,
    perceptual_mean,
)
from ...wording import suggestion
from ..appearance.ageing import SMOOTH, WRINKLES
from ..appearance.materials import Material, Region, colour_distance
from ..appearance.regions.labels import SKIN_WORDS
from ..appearance.regions.tones import apart, hsv, is_human_skin
from ..appearance.vertex_palette import is_vertex_painted
from ..bindings import Curve, MixBinding, PartBinding, TintBinding
from ..develop.growth import GREYING
from ..mesh.parts import Part
from ..parents.sex import stated_sex
from ..parents.shapes import SEX_KEY
from ..template import Template
from ..wardrobe.roles import CLOTHES, material_role, part_role
from ..words import identifier, stems, vocabulary, words
from .draft import Draft
from .palettes import dye_gene, garment_gene, natural_gene

_UNCHANGED = vocabulary(
    "white sclera pupil cornea teeth tooth tongue gum mouth lash lashes eyelash eyelashes"
)
_ONE_COLOUR = 0.3
"""Texels within this `colour_distance` are shades of one colour."""
_MOST_DYES = 3
_ONE_DYE = 0.001
_WRINKLING: Curve = ((36.0, 0.0), (50.0, 0.3), (65.0, 0.7), (82.0, 1.0))
_SMOOTHNESS: Curve = ((12.0, 1.0), (16.0, 0.75), (19.0, 0.0))
_FADING: Curve = ((45.0, 0.0), (85.0, 0.25))


@dataclass(frozen=True, eq=False)
class Swatch:
    """The colours that a material really shows."""

    material: Material
    colours: Floats
    """(samples, 3)"""
    areas: Floats
    """(samples,)"""
    role: str

    @property
    def mean(self) -> Colour:
        return as_colour(perceptual_mean(self.colours, self.areas))


def map_colours(draft: Draft) -> None:
    template = draft.template
    worn = {
        name for part in template.parts.values() if part.name not in draft.unworn for name in part.materials
    }
    regions = [
        (m, *one) for m in template.materials if m in worn for one in template.materials[m].regions.items()
    ]
    if regions:
        _map_regions(draft, regions)
    else:
        _map_by_names(draft)


def _map_regions(draft: Draft, regions: list[tuple[str, str, Region]]) -> None:
    """Bind a gene to each region, given with the names of its material and of itself."""
    template = draft.template
    shown = {name for part in template.visible_parts for name in part.materials}
    regions.sort(key=lambda one: (one[0] not in shown, -one[2].area))
    # Mixed skins are multiplied whole, which gives each parent its own back. So is skin in vertex colours.
    mixed = {binding.material for binding in draft.bindings if isinstance(binding, MixBinding)}
    mixed |= {name for name, _, _ in regions if is_vertex_painted(template, name)}
    regions = [one for one in regions if one[0] not in mixed or one[2].kind == "skin"]
    for kind, ageing in (("skin", {"fading": _FADING}), ("hair", {"greying": GREYING}), ("eye", {})):
        tints = [
            replace(TintBinding(f"{kind}_colour", material, region.colour, region=name), **ageing)  # type: ignore[arg-type]
            for material, name, region in regions
            if region.kind == kind
        ]
        tints = [
            replace(tint, region="", mode="multiply") if tint.material in mixed else tint for tint in tints
        ]
        faces = [
            tint for tint in tints if kind == "skin" and SMOOTH in template.materials[tint.material].regions
        ]
        for face in faces:
            sex = cast(
                Sex, "" if SEX_KEY in template.keys else stated_sex(template)
            )  # Parents bring their own.
            tints.append(replace(face, mode="paint", region=SMOOTH, opacity=_SMOOTHNESS, hides=sex))
            tints.append(replace(face, mode="paint", region=WRINKLES, opacity=_WRINKLING))
        _add_natural(draft, kind, tints)
    _map_garments(draft, [one for one in regions if one[2].kind == "cloth"])


def _map_garments(draft: Draft, regions: list[tuple[str, str, Region]]) -> None:
    template, varied = draft.template, _has_wardrobe(draft)
    dyes: dict[tuple[str, str], str] = {}
    for material, name, region in regions:
        own = template.materials[material]
        owner = next(part.owner for part in template.parts.values() if material in part.materials)
        if (
            varied and own.picture
        ):  # One gene dyes whichever top is worn. A parent's second top keeps its colour.
            gene = "" if owner and (owner, name) in dyes else f"{name}_colour"
        else:  # The halves of a suit share a dye, though they are two materials.
            suit = (one for (_, kind), one in dyes.items() if "shoes" not in (name, kind) and not varied)
            alike = (
                one for one in suit if apart(cast(Colour, draft.genes[one].default), region.colour) < _ONE_DYE
            )
            called = _stem(material) if len(own.regions) == 1 else [name]
            gene = next(alike, "") or identifier([*called, "colour"], draft.genes)
        if gene:
            draft.add(draft.genes.get(gene) or garment_gene(gene, name, region.colour))
            draft.bindings.append(TintBinding(gene, material, region.colour, region=name))
            dyes[owner, name] = gene


def _has_wardrobe(draft: Draft) -> bool:
    chosen = [name for b in draft.bindings if isinstance(b, PartBinding) for name in b.parts]
    return any(part_role(draft.template.parts[name]) in CLOTHES for name in chosen)


def _stem(material: str) -> list[str]:
    return [word for word in words(material) if not word.isdigit() and word not in {"mat", "material"}] or [
        "main"
    ]


def _map_by_names(draft: Draft) -> None:
    swatches = [swatch for name in draft.template.materials if (swatch := read_swatch(draft, name))]
    swatches.sort(key=lambda swatch: -swatch.areas.sum())
    by_role = {role: [s for s in swatches if s.role == role] for role in ("skin", "lips", "hair", "eye")}
    if skins := by_role["skin"]:
        names = [swatch.material.name for swatch in skins + by_role["lips"]]
        tints = [TintBinding("skin_colour", name, skins[0].mean, "multiply") for name in names]
        _add_natural(draft, "skin", tints)
    if hairs := by_role["hair"]:
        # Flat materials keep their shade against the main hair; each texture has a level of its own.
        tints = []
        for s in hairs:
            reference = s.mean if s.material.picture or hairs[0].material.picture else hairs[0].mean
            tints.append(
                TintBinding("hair_colour", s.material.name, reference, contrast=0.6, greying=GREYING)
            )
        _add_natural(draft, "hair", tints)
    _add_natural(draft, "eye", [tint for swatch in by_role["eye"] if (tint := iris_tint(swatch))])

    # Painted clothes keep their colours where a wardrobe gives variety, since every dye costs images.
    varied = _has_wardrobe(draft)
    total = sum(swatch.areas.sum() for swatch in swatches)
    for swatch in swatches:
        if swatch.role in {"cloth", "other"} and not (varied and swatch.material.picture):
            _add_dyes(draft, swatch, total)


def shown_colour(template: Template, material: str, region: str = "") -> Colour:
    """Return the mean colour that a material, or one of its regions, shows on the character."""
    if material not in template.materials:
        raise GeneticError(f"There is no material '{material}'. {suggestion(material, template.materials)}")
    if region:
        regions = template.materials[material].regions
        if region not in regions:
            raise GeneticError(f"{material} has no colour region '{region}'. {suggestion(region, regions)}")
        return regions[region].colour
    swatch = read_swatch(Draft(template), material)
    return swatch.mean if swatch else template.materials[material].colour


def read_swatch(draft: Draft, name: str) -> Swatch | None:
    material = draft.template.materials[name]
    parts = [p for p in draft.template.parts.values() if name in p.materials and p.name not in draft.unworn]
    samples = [part.surface_samples(name) for part in parts]
    if not samples or material.one_sided:
        return None
    uvs, areas = (np.concatenate(column) for column in zip(*samples, strict=True))
    if material.picture:
        pixels = material.picture.at(uvs)
        colours, areas = decode(pixels[:, :3]), areas * (pixels[:, 3] / 255 if material.cutout else 1)
    else:
        colours, areas = np.array([material.colour], np.float32), areas.sum(keepdims=True)
    if not areas.sum():
        return None

    own, roles = stems(name), {part_role(part) for part in parts}
    role = material_role(name) or (next(iter(roles)) if len(roles) == 1 else "")
    if roles <= CLOTHES and role not in CLOTHES:  # The braid on a tunic is not hair.
        return Swatch(material, colours, areas, "")
    mean = as_colour(perceptual_mean(colours, areas))
    plain = areas[colour_distance(colours, np.array(mean)) < _ONE_COLOUR].sum() > 0.8 * areas.sum()
    on_body = own & SKIN_WORDS or _is_alone(name, draft.template.body, draft.template)
    bare = "skin" in own or (draft.template.anatomy.upright and on_body)
    if own & _UNCHANGED or role in {"teeth", "lashes", "glasses"}:
        role = ""
    elif own & {"lip", "nail"}:
        role = "lips"
    elif bare and not role and plain:
        role = "skin"
    elif role in CLOTHES:
        role = "cloth" if material_role(name) or _is_alone(name, parts[0], draft.template) else ""
    else:
        role = {"hair": "hair", "brows": "hair", "beard": "hair", "eyes": "eye"}.get(role, "other")
    return Swatch(material, colours, areas, role)


def _is_alone(material: str, part: Part, template: Template) -> bool:
    """Return whether the part has no other material, but for an outline."""
    return [name for name in part.materials if not template.materials[name].one_sided] == [material]


def _add_natural(draft: Draft, kind: str, tints: list[TintBinding]) -> None:
    if tints and f"{kind}_colour" not in draft.genes:
        draft.add(natural_gene(kind, tints[0].reference, draft.genes), *tints)


def iris_tint(swatch: Swatch) -> TintBinding | None:
    """Return a tint for the coloured part of an eye, if it has one."""
    name, brightness = swatch.material.name, swatch.colours @ LUMINANCE
    if swatch.material.picture is None:
        coloured = "iris" in stems(name) or (hsv(swatch.mean)[1] > 0.2 and brightness[0] > 0.01)
        return TintBinding("eye_colour", name, swatch.mean) if coloured else None
    white = np.median(swatch.colours[brightness >= np.percentile(brightness, 70)], axis=0)
    iris = (colour_distance(swatch.colours, white) > 0.35) & (brightness > 0.004)
    if "iris" in stems(name) or not iris.any():
        return TintBinding("eye_colour", name, swatch.mean) if "iris" in stems(name) else None
    reference = as_colour(np.median(swatch.colours[iris], axis=0))
    tolerance = round(0.8 * float(colour_distance(white, np.array(reference))), 3)
    return TintBinding("eye_colour", name, reference, contrast=0.8, tolerance=tolerance)


def _add_dyes(draft: Draft, swatch: Swatch, total: float) -> None:
    """Add a gene for each main colour of a material, since an atlas holds skin, hair and cloth together."""
    person, name = draft.template.anatomy.upright, swatch.material.name
    step = len(swatch.areas) // 4000 + 1
    colours, areas = swatch.colours[::step], swatch.areas[::step] * step
    for _ in range(_MOST_DYES):
        seeds = np.argsort(-areas, kind="stable")[: (areas > 0).sum() : len(colours) // 100 + 1]
        if not len(seeds):
            return
        clusters = (colour_distance(colours, seed) < _ONE_COLOUR / 2 for seed in colours[seeds])
        near = max(clusters, key=lambda cluster: areas[cluster].sum())
        if areas[near].sum() < (0.06 * total if swatch.role == "other" else 0.15 * swatch.areas.sum()):
            return
        reference = as_colour(perceptual_mean(colours[near], areas[near]))
        areas = areas * (colour_distance(colours, np.array(reference)) > _ONE_COLOUR)
        tolerance = _ONE_COLOUR if swatch.material.picture else 0.0
        gene = identifier([*_stem(name), "colour"], draft.genes)
        worn = swatch.role == "cloth" or (person and tolerance > 0 and not is_human_skin(reference))
        turn = 0.3 if worn else 0.12 if person and not is_human_skin(reference) else 0.025
        tint = TintBinding(gene, name, reference, tolerance=tolerance)
        draft.add(replace(dye_gene(gene, reference, turn), inherited=not worn), tint)
