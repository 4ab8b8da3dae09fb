"""Spreads points over a character, each with its colour, its place on the body and its cell of a texture."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, fields
from enum import IntEnum
from functools import cached_property
from typing import Any

import numpy as np

from ....math3d.arrays import Bools, Floats, Ints
from ....math3d.colour import Colour, srgb_to_linear
from ...mesh.parts import Part, row_labels
from ...mesh.surface import connected, triangle_grid
from ...template import Template
from ...wardrobe.roles import CLOTHES, part_role, role_on
from ...words import stems, vocabulary
from ..materials import Material, Picture
from .tones import dominant, tones_of

GRID = 256
"""A picture is labelled in at most so many cells each way. Borders are refined to the texel later."""
_SPREAD = 12_000
"""About so many points are spread by area, where a texture does not ask for more."""
_FINEST = 64
_UNCHANGED = vocabulary("sclera pupil cornea highlight mouth")


class Zone(IntEnum):
    TORSO, HEAD, NECK, ARM, HAND, HIPS, LEG, FOOT = range(8)


class Role(IntEnum):
    """What a name or the face's geometry says that a point is."""

    NONE, SKIN, HAIR, BROWS, EYE, HAT, CLOTH, KEPT, PROP = range(9)


_ROLES = {"hair": Role.HAIR, "brows": Role.BROWS, "beard": Role.BROWS, "eyes": Role.EYE, "hat": Role.HAT}


@dataclass(frozen=True, eq=False)
class Samples:
    """Each array has one row for each point."""

    positions: Floats
    colours: Floats
    texels: Floats
    """The material's own colours, before vertex colours multiply them."""
    areas: Floats
    """Shares of the visible surface."""
    materials: Ints
    """Indices into the template's materials."""
    cells: Ints
    """Flat indices into the material's grid."""
    zones: Ints
    roles: Ints
    islands: Ints
    visible: Bools
    on_head: Bools
    """Whether it is on the surface of the head and neck themselves, where the face is known."""
    groups: Ints
    """The index of the artist's vertex group among `group_names`, or -1."""

    @cached_property
    def tones(self) -> Floats:
        return tones_of(self.colours)

    @cached_property
    def height(self) -> float:
        return float(np.ptp(self.positions[:, 2]))

    def dominant(self, chosen: Bools) -> tuple[Colour, float]:
        return dominant(self.colours[chosen], self.areas[chosen])

    def within(self, *zones: Zone) -> Bools:
        return np.isin(np.arange(len(Zone)), zones)[self.zones]

    def island_share(self, chosen: Bools) -> Floats:
        """Return (points,): the share of each point's island that is chosen."""
        whole = np.bincount(self.islands, self.areas)
        return (np.bincount(self.islands, self.areas * chosen) / np.maximum(whole, 1e-30))[self.islands]


def grid_of(picture: Picture | None) -> tuple[Ints, Ints, Ints]:
    """Return the rows and columns of a picture's texels, of those in one cell, and of its cells."""
    size = np.array(picture.pixels.shape[:2] if picture else (1, 1))
    cell = np.where(size > GRID, np.maximum(-(-size // GRID), 4), 1)
    return size, cell, -(-size // cell)


def group_names(template: Template) -> list[str]:
    return sorted({name for part in template.parts.values() for name in part.colour_groups})


def sample(template: Template) -> Samples:
    total = sum(float(part.triangle_areas.sum()) for part in template.visible_parts) or 1.0
    pieces, islands = [], 0
    for part in template.parts.values():
        facts = vertex_facts(template, part)
        facts["islands"] = part.islands + islands
        islands = int(facts["islands"].max()) + 1
        real = part.without_helpers(part.enabled_masks)[part.corners[part.triangles[:, 0]]]
        for number, (name, material) in enumerate(template.materials.items()):
            if name in part.materials and not material.one_sided:
                piece = _spread(part, material, part.triangles_with(name) & real, total, facts)
                count = len(piece["areas"])
                if role := _named_role(part, name):
                    piece["roles"] = np.full(count, role)
                piece["visible"] = np.full(count, part in template.visible_parts)
                pieces.append(piece | {"materials": np.full(count, number)})
    return Samples(*(np.concatenate([piece[field.name] for piece in pieces]) for field in fields(Samples)))


def _spread(
    part: Part, material: Material, chosen: Bools, total: float, facts: Mapping[str, Ints]
) -> dict[str, Any]:
    """Return points on the chosen triangles, at least one in each cell that they cover."""
    corners, areas = part.triangles[chosen], part.triangle_areas[chosen] / total
    size, cell, (rows, columns) = grid_of(material.picture)
    uvs = np.nan_to_num(part.shown_uvs[corners])
    (a, b), (c, d) = ((uvs[:, n] - uvs[:, 0]).T for n in (1, 2))
    covered = np.abs(a * d - b * c) / 2
    wanted = np.maximum(covered * (1.2 * rows * columns / max(covered.sum(), 1)), areas * _SPREAD)
    sides = np.clip(np.round(np.sqrt(2 * wanted) - 0.2), 1, _FINEST).astype(np.intp)
    grids = [triangle_grid(side) for side in range(1, sides.max(initial=1) + 1)]
    counts, starts = sides * (sides + 1) // 2, np.cumsum([0, *map(len, grids)])
    owners = np.repeat(np.arange(len(sides)), counts)
    rows_in_grids = np.arange(len(owners)) + (starts[sides - 1] - np.cumsum(counts) + counts)[owners]
    weights = np.concatenate(grids).astype(np.float32).take(rows_in_grids, axis=0)

    def blended(values: Floats) -> Floats:
        return np.einsum("nk,nkc->nc", weights, values.take(owners, axis=0))

    places, vertices = blended(uvs), part.corners[corners]
    texels: Floats = material.colours_at(places).astype(np.float32)
    colours = texels
    shares = (areas / counts)[owners]
    if material.picture and material.cutout:
        shares = shares * (material.picture.at(places)[:, 3] / 255 + 1e-3)
    if part.colours is not None:
        colours = texels * blended(srgb_to_linear(part.colours[:, :3])[corners])
    row, column = (np.floor(places[:, 1 - n] * size[n]).astype(np.intp) % size[n] // cell[n] for n in (0, 1))
    nearest = vertices[owners, weights.argmax(axis=1)]
    return {name: values[nearest] for name, values in facts.items()} | {
        "positions": blended(part.positions[vertices]),
        "colours": colours,
        "texels": texels,
        "areas": shares,
        "cells": row * columns + column,
    }


def _named_role(part: Part, material: str) -> Role:
    named, whole, own = role_on(part, material), part_role(part), stems(material)
    if own & {"skin", "lip", "nail"} and not named:
        return Role.SKIN
    if whole in CLOTHES and named not in CLOTHES:  # The braid on a tunic is not hair.
        named = ""
    role = named or whole
    if own & _UNCHANGED or (role == "eyes" and "white" in own):
        return Role.KEPT
    return _ROLES.get(role, Role.CLOTH if role in CLOTHES else Role.KEPT if role else Role.NONE)


def vertex_facts(template: Template, part: Part) -> dict[str, Ints]:
    """Return (vertices,) for those fields of `Samples` that the rig, the face and vertex groups give."""
    face, count = template.face, len(part.positions)
    zones = _with_whole_shoes(part, _joint_zones(template)[part.joints[:, 0]])
    tops = np.full(part.islands.max() + 1, -np.inf)
    np.maximum.at(tops, part.islands, part.positions[:, 2])
    # Some rigs hang their feet from the root, where the anatomy does not find them.
    ground, height = min(one.positions[:, 2].min() for one in template.visible_parts), template.size
    low = (tops[part.islands] < ground + 0.13 * height) | (part.positions[:, 2] < ground + 0.03 * height)
    zones[low & template.anatomy.upright & (zones != Zone.HAND)] = Zone.FOOT
    roles, on_head, groups = np.zeros(count, np.int8), np.zeros(count, bool), np.full(count, -1, np.int8)
    if part.rigid and (zones == Zone.HAND).all() and not part.is_section:
        roles[:] = Role.PROP
    if face:
        on_head |= face.skin.get(part.name, False)
        if template.anatomy.head is None:
            zones[part.positions[:, 2] > face.landmarks["throat"][2]] = Zone.HEAD
        roles[face.teeth.get(part.name, [])] = Role.KEPT
        roles[face.eyes.get(part.name, [])] = Role.EYE
        for eyeball in face.eyeballs:
            roles[eyeball.vertices.get(part.name, [])] = Role.EYE
    for name, weights in part.colour_groups.items():
        groups[weights > 0.5] = group_names(template).index(name)
    return {"zones": zones, "roles": roles, "on_head": on_head, "groups": groups}


def _joint_zones(template: Template) -> Ints:
    """Return (joints,). A bone that is no part of the anatomy, such as a skirt's, is in its parent's zone."""
    anatomy, skeleton = template.anatomy, template.skeleton
    known = dict.fromkeys(anatomy.spine, Zone.TORSO) | dict.fromkeys(anatomy.neck, Zone.NECK)
    if len(anatomy.spine) > 1:
        known[anatomy.spine[0]] = Zone.HIPS
    if anatomy.head is not None:
        known[anatomy.head] = Zone.HEAD
    for kind, long, end in (("arm", Zone.ARM, Zone.HAND), ("leg", Zone.LEG, Zone.FOOT)):
        for limb in (limb for limb in anatomy.limbs if limb.kind == kind):
            known |= dict.fromkeys(limb.joints, long) | ({} if limb.end is None else {limb.end: end})
    zones = np.zeros(len(skeleton), np.int8)
    for joint in range(len(skeleton)):
        zones[joint] = known.get(joint, zones[skeleton.parents[joint]] if joint else Zone.TORSO)
    return zones


def _with_whole_shoes(part: Part, zones: Ints) -> Ints:
    """Move the border between leg and foot to a seam, so that black shoes and black trousers part cleanly."""
    corners = part.triangles[(zones[part.corners[part.triangles]] >= Zone.LEG).all(axis=1)]
    if not len(corners):
        return zones
    flat = corners.ravel()
    uvs = np.round(np.nan_to_num(part.shown_uvs[flat]) * 4096).astype(np.int64)
    a, b, c = row_labels(np.column_stack([part.welded[part.corners[flat]], uvs])).reshape(-1, 3).T
    charts = connected(np.concatenate([a, b]), np.concatenate([b, c]), int(np.max([a, b, c])) + 1)[a]
    vertices = part.corners[corners]
    foot = (np.bincount(charts, (zones[vertices] == Zone.FOOT).mean(axis=1)) / np.bincount(charts))[charts]
    zones[vertices[foot < 0.25]] = Zone.LEG
    zones[vertices[foot > 0.5]] = Zone.FOOT
    return zones
