"""Paints a plain person where the textures are missing, so that the crowd is not black or blank."""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from ...diagnostics import Diagnostic
from ...math3d.arrays import Floats, Ints
from ...math3d.colour import encode, from_hex
from ..face.model import Face
from ..mesh.parts import Part
from ..template import Template
from .materials import Picture
from .regions.places import FaceChart
from .regions.raster import rasterised
from .regions.samples import Role, Zone, vertex_facts

_SKIN, _LIPS, _HAIR, _IRIS, _PUPIL, _WHITE, _TOP, _BOTTOM, _SHOES = np.array(
    from_hex("C8936E", "AE6C5C", "33231A", "5A3A1E", "0A0808", "DDD8D2", "4E6C94", "38393D", "38251A"),
    np.float32,
)
_SIDE = 512
_GUTTER = 6


def with_stand_ins(template: Template) -> Template:
    """Return the template with a picture for each material that has lost its own, if it has a face."""
    materials, notes = dict(template.materials), []
    for name, material in template.materials.items():
        parts = [part for part in template.parts.values() if name in part.materials and part.uvs]
        if template.face and material.missing and material.picture is None and parts:
            pixels = _painted(template, template.face, name, parts)
            picture = Picture(f"{name} stand-in", pixels)
            materials[name] = replace(material, picture=picture, cutout=bool((pixels[..., 3] < 255).any()))
            reason = "plain skin, hair and clothes are painted in place of its missing texture."
            notes.append(Diagnostic("note", name, reason))
    return replace(template, materials=materials, notes=(*template.notes, *notes)) if notes else template


def _painted(template: Template, face: Face, material: str, parts: list[Part]) -> Ints:
    uvs, values = [], []
    shoulders = face.landmarks["chin_bottom"][2] - 1.5 * face.eye_span
    for part in parts:
        corners, facts = part.triangles[part.triangles_with(material)], vertex_facts(template, part)
        zones, roles = facts["zones"], facts["roles"]
        loose = np.bincount(part.islands, facts["on_head"] | (zones != Zone.HEAD) & (zones != Zone.NECK))
        loose = (loose < 0.5 * np.bincount(part.islands))[part.islands] & ~facts["on_head"]
        own = part.corners[corners]
        # Hair cards have a material to themselves, though they may be joined to the head.
        loose |= (part.positions[own, 2] > shoulders).mean() > 0.8 and facts["on_head"][own].mean() < 0.4
        loose &= roles == Role.NONE
        flags = (
            facts["on_head"],
            loose,
            roles == Role.EYE,
            roles == Role.KEPT,
            zones == Zone.HAND,
            zones == Zone.FOOT,
        )
        uvs.append(part.shown_uvs[corners])
        values.append(np.column_stack([part.positions, *flags, zones == Zone.ARM])[part.corners[corners]])
    texels, found = rasterised(np.concatenate(uvs), np.concatenate(values).astype(np.float32), (_SIDE, _SIDE))
    positions, (on_head, loose, eye, teeth, hand, foot, arm) = found[:, :3], found[:, 3:].T > 0.5
    hips = template.anatomy.base
    waist = -np.inf if hips is None else template.skeleton.heads[hips, 2] + 0.02 * template.size
    colours = np.where(((positions[:, 2] > waist) | arm)[:, None], _TOP, _BOTTOM)
    colours[foot] = _SHOES
    # A head's own texture ends at the collar, and a collar in another texture is no skin.
    on_head &= (positions[on_head, 2] > face.landmarks["nose_base"][2]).any()
    colours[on_head | hand | (on_head.any() and not (arm | foot).any())] = _SKIN
    chart = FaceChart.of(face.landmarks, positions)
    colours[on_head] = _head(chart, positions, face)[on_head]
    colours[loose], colours[teeth] = _HAIR, _WHITE
    colours[eye] = _eyes(positions[eye], face)
    centre, width, height = chart.eye
    lashes = loose & (chart.radius(centre, 1.8 * width, height + 0.15) < 1)  # They would be solid cards.
    pixels = np.zeros((_SIDE, _SIDE, 4), np.uint8)
    pixels.reshape(-1, 4)[texels] = np.column_stack([encode(colours), np.where(lashes, 1, 255)])
    for step in range(4 * _GUTTER):
        pixels = np.where(pixels[..., 3:] == 0, np.roll(pixels, (-1) ** (step // 2), step % 2), pixels)
    pixels[pixels[..., 3] == 0] = (*encode(np.median(colours, axis=0)), 255) if len(colours) else 255
    return pixels


def _head(chart: FaceChart, positions: Floats, face: Face) -> Floats:
    """Return (n, 3) colours: skin with lips, brows, a lash line and a scalp."""
    level, (centre, width, height) = chart.level, chart.eye
    depth = (positions[:, 1] - face.landmarks["ear_top_l"][1]) / face.eye_span
    brow, ear, nape = level("brow"), level("ear_top"), level("ear_bottom")
    hairline = np.interp(
        depth, (-0.75, -0.4, -0.25, 0.2, 0.5, 1.0, 1.1), (brow + 0.55, brow + 0.2, ear, ear, nape, nape, -9)
    )
    along = (chart.x - centre[0] - 0.02) / (1.5 * width)
    arch = np.hypot(along**2, (chart.z - brow + 0.05 * along**2) / 0.035) + 9 * ~chart.front
    colours = np.tile(_SKIN, (len(positions), 1))
    for colour, inside in (
        (_LIPS, (1.05 - chart.lips) / 0.25),
        (_HAIR, (1.1 - arch) / 0.5),
        (0.4 * _SKIN, (1.25 - chart.radius(centre, width, height)) / 0.3),
        (_HAIR, (chart.z - hairline) / 0.06),
    ):
        colours += (colour - colours) * np.clip(inside, 0, 1)[:, None]
    return colours


def _eyes(positions: Floats, face: Face) -> Floats:
    offsets = [(positions - ball.centre) / ball.radius for ball in face.eyeballs]
    off_axis = np.min([np.hypot(one[:, 0], one[:, 2]) for one in offsets] or [positions[:, 0]], axis=0)
    return np.array([_PUPIL, _IRIS, _WHITE])[np.digitize(off_axis, (0.15, 0.43))]
