"""Mixes the skin textures of parents who share their meshes and UVs."""

from __future__ import annotations

from typing import Literal

import numpy as np

from ..bindings import MixBinding
from ..mapping.colours import shown_colour
from ..template import Template
from ..wardrobe.roles import material_role, part_role
from .matching import counterparts, same_picture


def skin_mixes(base: Template, parent: Template, gene: str, sexes: tuple[float, float]) -> list[MixBinding]:
    """Return a mix for each skin material, of the body or of a separate face, that a parent paints otherwise.

    `sexes` are those of the base and the parent: below 0 for a woman, and above for a man.
    """
    parts, mixes = counterparts(base, parent), {}
    body = base.body
    slot = int(np.bincount(body.face_materials).argmax())
    # One gain for all keeps the parent's face and body together.
    others = parts[body.name].materials
    tones = [
        shown_colour(base, body.materials[slot]),
        shown_colour(parent, others[min(slot, len(others) - 1)]),
    ]
    red, green, blue = np.round(np.divide(*(np.array(tones) + 1e-6)), 5).tolist()
    for name, theirs in parts.items():
        ours = base.parts[name]
        if part_role(ours) or not (
            ours.uvs and theirs.uvs and np.allclose(ours.shown_uvs, theirs.shown_uvs, atol=1e-3)
        ):
            continue
        for own, other in zip(ours.materials, theirs.materials, strict=False):
            material, source = base.materials[own], parent.materials[other]
            if (
                material.picture
                and source.picture
                and not (material_role(own) or same_picture(material, source))
            ):
                mixes[own] = MixBinding(gene, own, other, (red, green, blue), _sex(sexes[1]), _sex(sexes[0]))
    return list(mixes.values())


def _sex(maleness: float) -> Literal["", "female", "male"]:
    return "male" if maleness > 0 else "female" if maleness < 0 else ""
