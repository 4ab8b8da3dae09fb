"""Combines several parents that share a topology into one template."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace

import numpy as np

from ..mesh.parts import Key, Mask, Part
from ..rig.rigging import on_skeleton
from ..template import Template
from ..wardrobe.roles import CLOTHES, part_role, wearer
from .matching import counterparts, shape_keys
from .shapes import Differences, ParentFit, SharedPoints, differences

_ROUNDING = 2e-6
"""Offsets below this share of the character's size are no differences."""


def combine(templates: Sequence[Template], fits: Mapping[str, ParentFit], averaged: bool) -> Template:
    """Return the first template, with the wardrobes of the parents in `fits` and keys that reproduce each.

    When `averaged`, the first is only one of the parents: its own shape keys go, the rest shape is the
    parents' mean, and the difference between the sexes becomes a key.
    """
    base = templates[0]
    parents = [(own, counterparts(base, own), fits[own.name]) for own in templates if own.name in fits]
    common = [part for part in base.parts.values() if all(part.name in parts for _, parts, _ in parents)]
    # Where the species has keys, a parent's clothes and rig may not match them, and so follow the skin.
    follow = not averaged and bool(shape_keys(base))
    shared = SharedPoints(
        base, tuple(part for part in common if part is base.body or part.keys or not follow)
    )
    found = differences(shared, parents, averaged)

    parts = {part.name: part for part in (common if averaged else base.parts.values())}
    gone, least = shape_keys(base) if averaged else {}, _ROUNDING * base.size
    for part in shared.parts:
        span = shared.spans[part.name]
        derived = {name: Key(*Key.sparse(offsets[span], least)) for name, offsets in found.offsets.items()}
        parts[part.name] = replace(
            part,
            positions=found.rest[span].astype(np.float32),
            keys={name: key for name, key in part.keys.items() if name not in gone} | derived,
            masks=_masks(part, {own.name: theirs[part.name] for own, theirs, _ in parents}, averaged),
            label=_label(part, base),
        )
    materials = dict(base.materials)
    for parent, theirs, fit in parents:
        materials = {**parent.materials, **materials}
        taken = {own.name for name, own in theirs.items() if name in parts and not parts[name].owner}
        for part in parent.parts.values():
            if part.name not in taken:
                renumbered = on_skeleton(part, parent.skeleton, base.skeleton)
                parts[part.name] = _owned_part(renumbered, parent, fit, found)

    heads, tails = found.rest[shared.joints].reshape(2, -1, 3)
    return replace(
        base,
        skeleton=replace(base.skeleton, heads=heads, tails=tails),
        parts=parts,
        materials=materials,
        joint_keys={} if follow else {name: offset[shared.joints] for name, offset in found.offsets.items()},
        notes=tuple(note for template in templates for note in template.notes),
    )


def _label(part: Part, owner: Template) -> str:
    """Return a part's name without its owner's: `Ada.body` gives `body`."""
    stem, _, number = part.name.rpartition(".")
    name = stem if stem and number.isdigit() else part.name
    rest = name.removeprefix(owner.name)
    return rest[1:] if rest[:1] in (".", "_", "-", " ") and rest[1:] else name


def _masks(part: Part, theirs: Mapping[str, Part], averaged: bool) -> dict[str, Mask]:
    """Keep the masks that all parents have. Any other gets an owner, and is off until its part is worn."""
    masks = {} if averaged else dict(part.masks)
    for name, mask in part.masks.items() if averaged else ():
        if all(name in other.masks for other in theirs.values()):
            hidden = [other.masks[name].hidden for other in theirs.values()]
            if np.all(hidden, axis=0).sum() > 0.8 * np.any(hidden, axis=0).sum():
                masks[name] = replace(mask, hidden=np.logical_and.reduce(hidden))
    return masks | {
        f"{owner}: {name}": replace(mask, enabled=False, owner=owner)
        for owner, other in theirs.items()
        for name, mask in other.masks.items()
        if name not in masks
    }


def _owned_part(part: Part, parent: Template, fit: ParentFit, found: Differences) -> Part:
    """Scale a part that only some parents have to the template, and record the body it was made for."""
    own = shape_keys(parent)
    matrix = np.diag([1 / fit.scale] * 3 + [1.0])
    matrix[2, 3] = found.lifts[parent.name]
    styled = part_role(part) in CLOTHES | {"hair", "beard"}
    return replace(
        replace(part, positions=part.shaped(own)).transformed(matrix),
        keys={name: key for name, key in part.keys.items() if name not in own},
        owner=parent.name,
        bind_keys=found.keys[parent.name],
        label=_label(part, parent),
        sex=wearer(part) or (("male" if fit.sex > 0 else "female") if styled else ""),
    )
