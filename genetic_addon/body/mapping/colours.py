"""Makes colour genes from materials: natural ranges for skin, hair and eyes, and dyes for the rest."""

from __future__ import annotations

import colorsys
from dataclasses import dataclass, replace

import numpy as np

from ...diagnostics import GeneticError
from ...genetics.genes import Colour, Gene
from ...math3d.arrays import Floats
from ...math3d.colour import (
    LUMINANCE,
    as_colour,
    decode,
    from_hex,
    linear_to_srgb,
    perceptual_mean,
    srgb_to_linear,
)
from ...wording import suggestion
from ..appearance.materials import Material, colour_distance
from ..bindings import PartBinding, TintBinding
from ..develop.growth import GREYING
from ..mesh.parts import Part
from ..template import Template
from ..wardrobe.roles import CLOTHES, material_role, part_role
from ..words import identifier, stems, vocabulary, words
from .draft import Draft

SKIN = from_hex("E4BCA2", "DDAE8E", "D09A75", "BB835B", "9E6843", "825335", "68412A")
HAIR = from_hex("16120F", "261A13", "3F291A", "5E3D22", "7E4724", "9A7040", "C4A26C")
EYES = from_hex("2E190D", "4A2A12", "6B4620", "6E6634", "54734F", "5B7683", "4C76A8")
_NATURAL = {
    "skin": (SKIN, ("light", "dark")),
    "hair": (HAIR, ("dark", "fair")),
    "eye": (EYES, ("brown", "blue")),
}

_SKIN_WORDS = vocabulary("skin flesh body face head")
_UNCHANGED = vocabulary(
    "white sclera pupil cornea teeth tooth tongue gum mouth lash lashes eyelash eyelashes"
)
_ONE_COLOUR = 0.3
"""Texels within this `colour_distance` are shades of one colour."""
_MOST_DYES = 3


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
    chosen = [name for b in draft.bindings if isinstance(b, PartBinding) for name in b.parts]
    varied = any(part_role(draft.template.parts[name]) in CLOTHES for name in chosen)
    total = sum(swatch.areas.sum() for swatch in swatches)
    for swatch in swatches:
        if swatch.role in {"cloth", "other"} and not (varied and swatch.material.picture):
            _add_dyes(draft, swatch, total)


def shown_colour(template: Template, material: str, region: str = "") -> Colour:
    """Return the mean colour that a material, or one of its regions, shows on the character."""
    if material not in template.materials:
        raise GeneticError(f"There is no material '{material}'. {suggestion(material, template.materials)}")
    if region in template.materials[material].regions:
        return template.materials[material].regions[region].colour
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
    on_body = own & _SKIN_WORDS or _is_alone(name, draft.template.body, draft.template)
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


def _hsv(colour: Colour) -> tuple[float, float, float]:
    return colorsys.rgb_to_hsv(*linear_to_srgb(np.array(colour)))


def _is_skin(colour: Colour) -> bool:
    hue, saturation, value = _hsv(colour)
    return (hue < 0.115 or hue > 0.98) and 0.1 < saturation < 0.68 and value > 0.2


def _add_natural(draft: Draft, kind: str, tints: list[TintBinding]) -> None:
    if not tints:
        return
    palette, labels = _NATURAL[kind]
    default, spread = tints[0].reference, 0.3
    hue, saturation, value = _hsv(default)
    dyed = kind == "hair" and 0.2 < hue < 0.95 and saturation > 0.3 and value > 0.25
    if dyed or (kind == "skin" and not _is_skin(default)):  # An orc stays green.
        palette, labels, spread = _shades(default, 0.05), ("dark", "light"), 0.22
    if (name := f"{kind}_colour") not in draft.genes:
        gene = _colour_gene(name, default, palette, spread)
        draft.add(replace(gene, labels=labels, blends=kind == "skin"), *tints)


def _colour_gene(name: str, default: Colour, palette: tuple[Colour, ...], spread: float) -> Gene:
    labels = ("dark", "light")
    return Gene(name, name, "colour", default=default, labels=labels, spread=spread, palette=palette)


def iris_tint(swatch: Swatch) -> TintBinding | None:
    """Return a tint for the coloured part of an eye, if it has one."""
    name, brightness = swatch.material.name, swatch.colours @ LUMINANCE
    if swatch.material.picture is None:
        coloured = "iris" in stems(name) or (_hsv(swatch.mean)[1] > 0.2 and brightness[0] > 0.01)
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
    stem = [word for word in words(name) if not word.isdigit() and word not in {"mat", "material"}]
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
        gene = identifier([*(stem or ["main"]), "colour"], draft.genes)
        worn = swatch.role == "cloth" or (person and tolerance > 0 and not _is_skin(reference))
        palette = _shades(reference, 0.3 if worn else 0.12 if person and not _is_skin(reference) else 0.025)
        tint = TintBinding(gene, name, reference, tolerance=tolerance)
        draft.add(replace(_colour_gene(gene, reference, palette, 0.3), inherited=not worn), tint)


def _shades(colour: Colour, turn: float) -> tuple[Colour, ...]:
    """Return a ramp from dark to light through a colour, whose hue turns by up to `turn` of the circle."""
    hue, saturation, value = _hsv(colour)
    ramp = []
    for step in np.linspace(-1, 1, 7):
        # A saturation that is rich in red is garish in green, so the further the hue turns, the duller.
        dull = 1 - min(0.2 * abs(step) + 2 * turn * abs(step) * saturation, 0.55)
        brightness = min(value * (1 + 0.25 * step), 1.0)
        ramp.append(colorsys.hsv_to_rgb((hue + turn * step) % 1, saturation * dull, brightness))
    return tuple(as_colour(srgb_to_linear(np.array(shade))) for shade in ramp)
