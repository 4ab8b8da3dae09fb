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

_MOST_RATIO = 5.0
"""Parents further apart in size than this were saved in different units."""


def same_topology(part: Part, other: Part) -> bool:
    """Return whether the faces have the same vertices, in any order, since mirroring reverses them."""
    if (len(part.positions), len(part.corners)) != (len(other.positions), len(other.corners)):
        return False
    sums = [np.bincount(mesh.corner_faces, mesh.corners) for mesh in (part, other)]
    return np.array_equal(sums[0], sums[1])


def aligned(template: Template, parent: Template) -> Template:
    """Mirror or turn the parent so that its body lies over the template's. Refuse one that cannot match."""
    body = counterparts(template, parent).get(template.body.name)
    if body is None:
        ours, theirs = len(template.body.positions), len(parent.body.positions)
        raise GeneticError(
            f"'{template.name}' has {ours:,} vertices and '{parent.name}' has {theirs:,}"
            f"{', joined differently' if ours == theirs else ''}, so their shapes cannot mix. If they began "
            "as one mesh, use the file from before masks and modifiers were applied; unlike bodies are for "
            "creature crossing (genetic hybrid)."
        )
    own, other = (mesh.positions - mesh.positions.mean(axis=0) for mesh in (template.body, body))
    ratio = float(np.linalg.norm(other) / np.linalg.norm(own))
    if not 1 / _MOST_RATIO < ratio < _MOST_RATIO:
        raise GeneticError(
            f"'{parent.name}' is {ratio:.3g} times the size of '{template.name}'. Scale parents to one unit."
        )
    left, _, right = np.linalg.svd(own[:, :2].T @ other[:, :2])
    matrix = np.eye(4)
    matrix[:2, :2] = left @ right
    if min(matrix[0, 0], matrix[1, 1]) > 0.98:
        return parent
    parts = {name: part.transformed(matrix) for name, part in parent.parts.items()}
    return replace(parent, parts=parts, skeleton=parent.skeleton.transformed(matrix))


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
