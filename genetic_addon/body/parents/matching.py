"""Finds which parts of two characters are the same mesh."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...diagnostics import GeneticError
from ..appearance.materials import Material
from ..mesh.parts import Part
from ..template import Template
from ..wardrobe.roles import CLOTHES, part_role, performance_keys
from .vertex_order import in_order_of

_MOST_RATIO = 5.0
"""Parents further apart in size than this were saved in different units."""
UNITS = (1.0, 100.0, 0.01, 1000.0, 0.001, 0.0254, 1 / 0.0254)
"""Factors between metres, centimetres, millimetres and inches."""


def same_topology(part: Part, other: Part) -> bool:
    """Return whether the faces have the same vertices, in any order, since mirroring reverses them."""
    if (len(part.positions), len(part.corners)) != (len(other.positions), len(other.corners)):
        return False
    sums = [np.bincount(mesh.corner_faces, mesh.corners) for mesh in (part, other)]
    return np.array_equal(sums[0], sums[1])


def with_same_mesh(template: Template, parent: Template) -> Template | None:
    """Return the parent with its body in the template's vertex order, or None if it has another mesh."""
    if template.body.name in counterparts(template, parent):
        return parent
    body = next(filter(None, (in_order_of(template.body, part) for part in parent.parts.values())), None)
    return replace(parent, parts={**parent.parts, body.name: body}) if body else None


def aligned(template: Template, parent: Template) -> Template:
    """Scale, mirror or turn a parent of the template's mesh so that its body lies over the template's."""
    alike = with_same_mesh(template, parent)
    if alike is None:
        raise GeneticError(
            f"The body of '{parent.name}' no longer has the mesh of '{template.name}', so their shapes "
            "cannot mix. Undo the edit, or make a new species of them."
        )
    parent = scaled(alike, alike.metres_per_unit / template.metres_per_unit)
    body = counterparts(template, parent)[template.body.name]
    own, other = (mesh.positions - mesh.positions.mean(axis=0) for mesh in (template.body, body))
    ratio = float(np.linalg.norm(other) / np.linalg.norm(own))
    if not 1 / _MOST_RATIO < ratio < _MOST_RATIO:
        unit = min(UNITS, key=lambda unit: abs(np.log(ratio * unit)))
        parent = replace(scaled(parent, unit), metres_per_unit=template.metres_per_unit)
    left, _, right = np.linalg.svd(own[:, :2].T @ other[:, :2])
    matrix = np.eye(4)
    matrix[:2, :2] = left @ right
    if min(matrix[0, 0], matrix[1, 1]) > 0.98:
        return parent
    parts = {name: part.transformed(matrix) for name, part in parent.parts.items()}
    return replace(parent, parts=parts, skeleton=parent.skeleton.transformed(matrix))


def scaled(template: Template, factor: float) -> Template:
    """Return a template as it was read, but with `factor` times the units for the same real size."""
    if factor == 1:
        return template
    matrix, rest = np.diag([factor, factor, factor, 1.0]), template.skeleton
    soles = rest.sole_height and rest.sole_height * factor
    return replace(
        template,
        skeleton=replace(rest, heads=rest.heads * factor, tails=rest.tails * factor, sole_height=soles),
        parts={name: part.transformed(matrix) for name, part in template.parts.items()},
        to_world=template.to_world @ np.linalg.inv(matrix),
        metres_per_unit=template.metres_per_unit / factor,
        full_rig=None,
    )


def same_picture(material: Material, other: Material) -> bool:
    if material.picture is None or other.picture is None:
        return material.picture is other.picture
    return np.array_equal(material.picture.pixels, other.picture.pixels)


def same_pictures(template: Template, part: Part, parent: Template, other: Part) -> bool:
    """Return whether the template's part and the parent's have the same texture in each material slot."""
    slots = zip(part.materials, other.materials, strict=False)
    return all(same_picture(template.materials[ours], parent.materials[theirs]) for ours, theirs in slots)


def counterparts(template: Template, parent: Template, without: Collection[str] = ()) -> dict[str, Part]:
    """Map the name of each of the template's parts that the parent has too to the parent's own part.

    The same cut of clothes or hair in another print is another part.
    """
    found: dict[str, Part] = {}
    free = {name: part for name, part in parent.parts.items() if name not in without}
    body, parts = template.body, template.parts.values()
    for part in sorted(parts, key=lambda part: (part is not body, part.name not in free, bool(part.owner))):
        alike = [other for other in free.values() if same_topology(part, other)]
        if part_role(part) in CLOTHES | {"hair"}:
            alike = [other for other in alike if same_pictures(template, part, parent, other)]
        if alike:
            found[part.name] = free.pop(min(alike, key=lambda other: _unlikeness(part, other)).name)
    return found


def _unlikeness(part: Part, other: Part) -> tuple[bool, float]:
    return other.name != part.name, float(np.abs(part.positions - other.positions).mean())


def shape_keys(template: Template) -> dict[str, float]:
    """Return the keys that make the character's own shape, with their values."""
    acting = performance_keys(template.keys)
    own = {name: key for name, key in template.keys.items() if not key.generated}
    values = {name: key.value for name, key in own.items() if name not in acting and not key.muted}
    driven = {name: key.driver for name in values if (key := template.keys[name]).driver}
    return values | {
        name: driver.value(values) for name, driver in driven.items() if name not in driver.inputs
    }


def shares_keys(template: Template, parent: Template) -> bool:
    """Return whether the parent has most of the template's shape keys, if there are any."""
    ours = shape_keys(template).keys()
    return bool(ours) and len(ours & parent.keys.keys()) > 0.8 * len(ours)
