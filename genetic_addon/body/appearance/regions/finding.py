"""Gives a person's materials their regions."""

from __future__ import annotations

import zlib
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from ....diagnostics import Diagnostic
from ....math3d.arrays import Bools
from ....math3d.colour import LUMINANCE, as_colour
from ...face.model import Face
from ...template import Template
from ..ageing import SMOOTH, WRINKLES, FaceSurface, age_layers
from ..layers import Layer
from ..materials import Material, Picture, Region
from ..stand_in import with_stand_ins
from ..vertex_palette import is_vertex_painted, with_vertex_palettes
from .cells import Cells, cells_of
from .garments import label_garments
from .labels import HAIR, IRIS, SKIN, Labels, label_points
from .masks import region_layers
from .places import FaceChart, Places
from .samples import Role, Samples, sample
from .shading import Shading, flat_layer
from .tones import dominant

_KINDS = {SKIN: "skin", HAIR: "hair", IRIS: "eye"}
_ALL_SKIN = 0.85
_EVEN, _WIDE_EYES = 0.025, 0.2
"""Real cheeks vary by 5% and more, and real eyes open to an eighth of their span."""
_BROWS = 0.5
"""How light brows are beside fair hair."""
_FEWEST_FACE_CELLS = 150
_WIDEST_CELL = 0.08
"""The points in a cell of an unwrapped face lie within this share of the eyes' span."""


@dataclass(frozen=True, eq=False)
class _LazyLayers(Mapping[str, Layer]):
    """The layers of a picture, which are worked out texel by texel only when an image is wanted."""

    picture: Picture
    cells: Cells
    labels: Mapping[str, int]
    shadings: Mapping[int, Shading]
    face: FaceSurface | None

    def __getitem__(self, name: str) -> Layer:
        return self._regions[self.labels[name]] if name in self.labels else self._paints[name]

    def __contains__(self, name: object) -> bool:
        return name in tuple(self)

    def __iter__(self) -> Iterator[str]:
        return iter([*self.labels, *((WRINKLES, SMOOTH) if self.face else ())])

    def __len__(self) -> int:
        return len(self.labels) + 2 * bool(self.face)

    @cached_property
    def _regions(self) -> dict[int, Layer]:
        return region_layers(self.picture, self.cells, self.shadings)

    @cached_property
    def _paints(self) -> dict[str, Layer]:
        return age_layers(self.face, self._regions[SKIN], self._regions.get(HAIR)) if self.face else {}


def with_regions(template: Template) -> Template:
    """Return the template with its skin, hair, irises and garments found. What is no person is left alone."""
    if not (template.face or template.anatomy.upright):
        return template
    as_read, stood_in = template, with_stand_ins(template)
    template = with_vertex_palettes(stood_in, template.materials)
    samples = sample(template)
    if (found := label_points(template, samples)) is None:
        return as_read
    label_garments(template, samples, *found)
    materials, notes = dict(template.materials), list(template.notes)
    for number, name in enumerate(template.materials):
        own = samples.materials == number
        skin = samples.areas[own & (found[0].of_points == SKIN)].sum()
        if is_vertex_painted(template, name) and skin < _ALL_SKIN * samples.areas[own].sum():
            reason = (
                "its vertex colours blend across faces, so they stay. Bake them to a texture to vary them."
            )
            notes.append(Diagnostic("note", name, reason))
        elif own.any():
            materials[name] = _with_regions(template, name, own, samples, *found)
    if idle := [name for name, one in materials.items() if one.layout.by_colour and not one.regions]:
        # No gene would change these palettes, so the artist's vertex colours stay.
        template = with_vertex_palettes(stood_in, materials.keys() - idle)
        materials |= {name: template.materials[name] for name in idle}
    return replace(template, materials=materials, notes=tuple(notes))


def _with_regions(
    template: Template, name: str, own: Bools, samples: Samples, labels: Labels, places: Places
) -> Material:
    material = template.materials[name]
    cells = cells_of(material, own, samples, labels, places)
    regions, shadings, layers = {}, {}, {}
    for label in (label for label in np.unique(cells.labels[cells.areas > 0]).tolist() if label >= SKIN):
        kind, chosen = _KINDS.get(label, "cloth"), cells.labels == label
        colours, areas = cells.colours[chosen], cells.areas[chosen]
        points = own & (labels.of_points == label)
        shown = samples.dominant(points if points.any() else own)[0]
        # Each wig has a level of its own; brows and the skin of hands keep theirs against the whole.
        is_wig = material.picture and kind == "hair" and (samples.roles[own] == Role.HAIR).mean() > 0.5
        typical = shown if is_wig else labels.colours.get(label, shown)
        regions[labels.names[label]] = Region(kind, typical, round(float(areas.sum()), 5))
        if material.picture:
            painted = not np.array_equal(samples.colours[points], samples.texels[points])
            on_skin = kind == "hair" and (cells.labels == SKIN).any()
            level = (
                typical
                if (kind in ("skin", "eye") or on_skin) and not painted
                else dominant(colours, areas)[0]
            )
            shadings[label] = Shading.of(kind, colours, areas, level)
            if label == SKIN and (lips := own & places.lips).any():
                shadings[label] = shadings[label].with_lips(
                    as_colour(np.median(samples.texels[lips], axis=0))
                )
            if (samples.roles[own] == Role.BROWS).all():
                shadings[label] = replace(shadings[label], level=_BROWS)
        else:
            layers[labels.names[label]] = flat_layer(kind, as_colour(cells.colours[0, 0]), typical)
    if not material.picture:
        return replace(material, regions=regions, layers=layers)
    face = None
    if (
        template.face
        and SKIN in shadings
        and not cells.is_palette
        and _is_unwrapped(template.face, own, samples, places)
    ):
        face = _face_surface(
            template, template.face, name, _is_drawn(template.face, material, own & places.cheeks, samples)
        )
        regions |= dict.fromkeys((WRINKLES, SMOOTH), Region("paint", labels.colours[SKIN], 0.0))
    named = {labels.names[label]: label for label in shadings}
    made_from = cells.labels, cells.colours, *(face.landmarks.values() if face else ())
    key = f"{zlib.crc32(b''.join(values.tobytes() for values in made_from)):08x}"
    lazy = _LazyLayers(material.picture, cells, named, shadings, face)
    return replace(material, regions=regions, layers=lazy, layers_key=key)


def _is_unwrapped(face: Face, own: Bools, samples: Samples, places: Places) -> bool:
    """Return whether each place on the face, or its mirror image, has texels of its own to be painted."""
    cells = np.unique(samples.cells[own & places.face & samples.on_head])
    if len(cells) < _FEWEST_FACE_CELLS:
        return False
    points = own & np.isin(samples.cells, cells)
    chart, index = (
        FaceChart.of(face.landmarks, samples.positions[points]),
        np.searchsorted(cells, samples.cells[points]),
    )
    strays = [np.abs(at - (np.bincount(index, at) / np.bincount(index))[index]) for at in (chart.x, chart.z)]
    return bool(np.average(np.hypot(*strays) > _WIDEST_CELL, weights=samples.areas[points] + 1e-20) < 0.25)


def _is_drawn(face: Face, material: Material, cheeks: Bools, samples: Samples) -> bool:
    """Return whether it has a cartoon's eyes, or cheeks without the grain and shading of real skin."""
    opening = face.landmarks["eyelid_upper_l"][2] - face.landmarks["eyelid_lower_l"][2]
    light = np.log(samples.texels[cheeks] @ LUMINANCE + 0.004)
    spread = np.median(np.abs(light - np.median(light))) if len(light) else 0.0
    return bool((spread < _EVEN and not material.missing) or opening > _WIDE_EYES * face.eye_span)


def _face_surface(template: Template, face: Face, material: str, is_drawn: bool) -> FaceSurface:
    uvs, positions = [], []
    for name, on_head in face.skin.items():
        part = template.parts[name]
        corners = part.triangles[part.triangles_with(material)]
        wanted = on_head & (part.positions[:, 1] < face.landmarks["ear_bottom_l"][1])
        wanted &= part.positions[:, 2] < face.landmarks["brow_l"][2] + 0.7 * face.eye_span
        corners = corners[wanted[part.corners[corners]].any(axis=1)]
        uvs.append(part.shown_uvs[corners])
        positions.append(part.positions[part.corners[corners]])
    return FaceSurface(face.landmarks, np.concatenate(uvs), np.concatenate(positions), is_drawn)
