"""Mixes the skin textures of parents who share their meshes and UVs."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Literal

import numpy as np

from ...math3d.colour import Colour
from ..appearance.regions.labels import SKIN_WORDS
from ..appearance.regions.tones import dominant, is_human_skin
from ..bindings import MixBinding
from ..mapping.colours import shown_colour
from ..mesh.parts import Part
from ..template import Template
from ..wardrobe.roles import material_role, part_role
from ..words import stems
from .matching import counterparts, same_picture


def skin_mixes(base: Template, parent: Template, gene: str, sexes: tuple[float, float]) -> list[MixBinding]:
    """Return a mix for each skin material, of the body or of a separate face, that a parent paints otherwise.

    `sexes` are those of the base and the parent: below 0 for a woman, and above for a man.
    """
    pairs, tones = {}, []
    for part, own, other in _repainted(base, parent):
        on_head = _face_colour(base, part, own, base, own), _face_colour(base, part, own, parent, other)
        is_face = all(map(is_human_skin, on_head))
        if is_face or part is base.body or stems(own) & SKIN_WORDS:
            pairs[own] = other
            tones += [on_head] * is_face
    if not pairs:
        return []
    # One gain for all keeps the parent's face and body together. A skin's tone is that of its face.
    own, other = next(iter(pairs.items()))
    ours, theirs = np.array(tones[0] if tones else (shown_colour(base, own), shown_colour(parent, other)))
    red, green, blue = np.round((ours + 1e-6) / (theirs + 1e-6), 5).tolist()
    return [
        MixBinding(gene, own, other, (red, green, blue), _sex(sexes[1]), _sex(sexes[0]))
        for own, other in pairs.items()
    ]


def _repainted(base: Template, parent: Template) -> Iterator[tuple[Part, str, str]]:
    """Yield the base's part, its material and the parent's, where they have other textures on one UV map."""
    for name, theirs in counterparts(base, parent).items():
        ours = base.parts[name]
        alike = ours.uvs and theirs.uvs and np.allclose(ours.shown_uvs, theirs.shown_uvs, atol=1e-3)
        if not alike or (part_role(ours) and ours is not base.body):
            continue
        for own, other in zip(ours.materials, theirs.materials, strict=False):
            material, source = base.materials[own], parent.materials[other]
            textured = material.picture and source.picture
            if textured and not material_role(own) and not same_picture(material, source):
                yield ours, own, other


def _face_colour(base: Template, part: Part, own: str, painter: Template, material: str) -> Colour:
    """Return the commonest colour that a material shows where the part has `own` on its face, or black."""
    first = part.corners[part.triangles[:, 0]]
    on_head = np.isin(part.joints[first, 0], base.head_joints)
    chosen = part.triangles_with(own) & on_head
    chosen &= part.without_helpers(part.enabled_masks)[first]
    if chosen.any():  # The cheeks lie in front, below the eyes and to either side of the nose and mouth.
        points = part.positions[first]
        x, y, z = ((points - points[chosen].min(axis=0)) / np.maximum(np.ptp(points[chosen], axis=0), 1e-9)).T
        chosen &= (y < 0.45) & (z < 0.45) & (np.abs(x - 0.5) > 0.2)
    uvs = part.shown_uvs[part.triangles[chosen]].mean(axis=1)
    return dominant(painter.materials[material].colours_at(uvs), part.triangle_areas[chosen])[0]


def _sex(maleness: float) -> Literal["", "female", "male"]:
    return "male" if maleness > 0 else "female" if maleness < 0 else ""
