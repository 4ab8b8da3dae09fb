"""Tells by colour whether a chin has a beard, and how much of a trunk is bare."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ...math3d.arrays import Bools, Floats
from ..face.model import Face
from ..figure.frame import Frame
from ..mesh.parts import Part
from ..template import Template
from ..wardrobe.roles import CLOTHES, material_role, part_role
from .sight import Sight, grid, look

_BEARDED = 0.55
"""A beard covers more than this share of the chin. Stubble, which is painted over for a child, does not."""
_ONE_TONE = 0.7
"""Less of the nose and cheeks than this in one colour means that something else was taken for them."""
_MUCH = 0.25
"""An outfit bares much skin if it leaves more than this share of the chest, the belly or the hips bare."""
_LEVELS = np.linspace(-0.13, 0.72, 12)
"""Where the trunk is looked at: from under the hip joints to under an ordinary neckline."""
_UNDER_CHIN, _HALF_CHEST = (7.5, 1.6), 1.7
"""The same stretch, and half the width of a chest, in spans of the eyes."""


@dataclass(frozen=True, eq=False)
class Complexion:
    tone: Floats
    """(3,): the colour of the nose and cheeks, in Oklab."""
    materials: frozenset[str]

    def differences(self, sight: Sight) -> tuple[Floats, Floats]:
        """Return (2, rays) twice: the lightness as a share of the skin's, and the distance in hue."""
        lightness = np.maximum(sight.colours[..., 0], 0.05)
        hues = sight.colours[..., 1:] / lightness[..., None] - self.tone[1:] / max(self.tone[0], 0.05)
        return lightness / max(self.tone[0], 0.05), np.linalg.norm(hues, axis=-1)

    def shows_in(self, sight: Sight) -> Bools:
        """Return (2, rays): where skin is seen. A material other than the face's must match more closely."""
        lightness, hue = self.differences(sight)
        own = np.isin(sight.materials, list(self.materials))
        alike = (np.abs(np.log(lightness)) < np.where(own, 0.25, 0.18)) & (hue < np.where(own, 0.05, 0.035))
        return np.asarray(sight.met & alike & (own | ~_of_garments(sight)))


def _of_garments(sight: Sight) -> Bools:
    """Return (2, rays): where a material is seen that is named after a garment."""
    garments = [name for name in set(sight.materials.flat) if material_role(name) in CLOTHES]
    return np.isin(sight.materials, garments)


def complexion_of(template: Template) -> Complexion | None:
    """Return the colour of the face, or None if there is no face, or its texture is missing or mottled."""
    if template.face is None:
        return None
    marks, span = template.face.landmarks, template.face.eye_span
    (x, _, tip), eyes = marks["nose_tip"], marks["eyelid_lower_l"][2]
    rays = grid(x + span * np.linspace(-0.36, 0.37, 7), tip + (eyes - tip) * np.array([0.1, 0.3, 0.5]))
    sight = look(template, [template.parts[name] for name in template.face.skin], rays)
    seen = sight.met[0]
    materials = frozenset(sight.materials[0, seen].tolist())
    if not materials or any(template.materials[name].missing for name in materials):
        return None
    complexion = Complexion(np.median(sight.colours[0, seen], axis=0), materials)
    return complexion if complexion.shows_in(sight)[0, seen].mean() > _ONE_TONE else None


def has_fixed_beard(template: Template, complexion: Complexion | None) -> bool:
    """Return whether it has a beard that is no part of its own: a material, paint, or a piece of the head."""
    worn = {"beard", "hair", *CLOTHES}
    parts = [part for part in template.visible_parts if part is template.body or part_role(part) not in worn]
    named = [part.triangles_with(name).any() for part in parts for name in part.materials if _is_beard(name)]
    if any(named) or template.face is None or complexion is None:
        return any(named)
    marks, span = template.face.landmarks, template.face.eye_span
    (x, _, lip), chin = marks["lip_lower"], marks["chin_bottom"][2]
    rays = grid(x + span * np.linspace(-0.2, 0.21, 8), lip + (chin - lip) * np.linspace(0.3, 0.85, 6))
    sight = look(template, parts, rays)
    lightness, hue = complexion.differences(sight)
    _, red, yellow = sight.colours.transpose(2, 0, 1)
    # Hair is grey, or between red and yellow. A scarf or a mask may be any colour.
    like_hair = (np.hypot(red, yellow) < 0.03) | ((yellow > 0.6 * red) & (red > -0.01))
    hair = sight.met & like_hair & ~_of_garments(sight) & ((lightness < 0.8) | (hue > 0.06))
    return bool(hair[0].sum() > _BEARDED * max(sight.met[0].sum(), len(rays) / 2))


def _is_beard(material: str) -> bool:
    return material_role(material) == "beard"


def _trunk(face: Face, frame: Frame | None, parts: Sequence[Part]) -> tuple[Floats, Floats]:
    """Return the heights at which the trunk is looked at, and its half width at each.

    A bust or a statue has no rig to measure, so its trunk is placed by the size of its face.
    """
    if frame:
        return frame.hips + frame.trunk * _LEVELS, frame.oval_at(_LEVELS)[1]
    hips, chest = face.landmarks["chin_bottom"][2] - face.eye_span * np.array(_UNDER_CHIN)
    lowest = np.clip(min(part.positions[:, 2].min() for part in parts), hips, chest)
    return np.linspace(lowest, chest, len(_LEVELS)), np.full(len(_LEVELS), _HALF_CHEST * face.eye_span)


def bares_much(
    template: Template, frame: Frame | None, complexion: Complexion, parts: Sequence[Part]
) -> bool:
    """Return whether much of the chest, the belly or the hips shows skin, when these parts are worn."""
    if template.face is None or not parts:
        return False
    heights, half_widths = _trunk(template.face, frame, parts)
    across = template.face.landmarks["nose_root"][0] + np.linspace(-0.7, 0.72, 8) * half_widths[:, None]
    rays = np.column_stack([across.ravel(), np.repeat(heights, across.shape[1])])
    sight = look(template, parts, rays)
    bare, met = (seen.reshape(2, 3, -1).sum(axis=(0, 2)) for seen in (complexion.shows_in(sight), sight.met))
    return bool((bare > _MUCH * np.maximum(met, len(rays) / 3)).any())
