"""Makes a parent into a body: its own shape baked in, and in the crowd's unit, rest pose and skeleton."""

from __future__ import annotations

from collections.abc import Collection
from dataclasses import replace

import numpy as np

from ...diagnostics import Diagnostic
from ...genetics.genes import GeneSet
from ...math3d.arrays import Floats
from ...math3d.vectors import units
from ..develop.character import key_values
from ..develop.compiled_species import compile_species
from ..mesh.normals import Normals
from ..mesh.parts import Part
from ..mesh.surface import Nearest
from ..parents.matching import scaled, shape_keys
from ..species import Species
from ..template import Template
from ..words import unused_name
from .bone_pairs import paired_bones
from .compatibility import rescaling
from .reposing import reposed
from .reskinning import reskinned


def conformed(body: Template, lead: Template) -> Template:
    """Return the body in the lead's unit and rest pose, on its bones, with a note of each visible change."""
    factor, notes = rescaling(body, lead), []
    if factor != 1:
        notes.append(f"it is made {factor:.3g} times its size, to be about as tall as '{lead.name}'.")
    body = scaled(body, factor * body.metres_per_unit / lead.metres_per_unit)
    pairs = paired_bones(body, lead)
    posed = reposed(body, lead, pairs)
    if posed is not body:
        notes.append(f"its limbs are brought into the rest pose of '{lead.name}'.")
    if set(body.skeleton.names[1:]) - set(lead.skeleton.names):
        merged = sum(bool(used) for joint, used in enumerate(body.skeleton.deforms) if joint not in pairs)
        rest = f" The skin of {merged} of its bones follows the bones that carry them." * bool(merged)
        notes.append(f"it is skinned to the rig of '{lead.name}', so that all share one skeleton.{rest}")
    said = (*body.notes, *(Diagnostic("note", body.name, note) for note in notes))
    return replace(reskinned(posed, lead, pairs), metres_per_unit=lead.metres_per_unit, notes=said)


def baked(parent: Template, nearest: Nearest) -> Template:
    """Return the parent as its own shape keys make it, and without them. Expressions stay."""
    own = shape_keys(parent)
    parts, skeleton = dict(parent.parts), parent.skeleton
    if any(own.values()):
        # Compiling lets clothes and joints follow the keys, where they were made for the bare basis.
        compiled = compile_species(parent, Species(GeneSet([]), ()), nearest)
        values = np.array(list(key_values(compiled, {}).values()), np.float32)
        parts = {name: _reshaped(piece.part, piece.shape(values)) for name, piece in compiled.parts.items()}
        heads, tails = compiled.joints(values).astype(np.float64).reshape(2, -1, 3)
        skeleton = replace(skeleton, heads=heads, tails=tails)
    for name, part in parts.items():
        parts[name] = replace(part, keys={label: key for label, key in part.keys.items() if label not in own})
    return replace(parent, parts=parts, skeleton=skeleton)


def _reshaped(part: Part, positions: Floats) -> Part:
    normals = Normals.of(part, np.ones(len(part.face_sizes), bool))
    return replace(part, positions=positions, normals=units(normals(positions))[normals.fans])


def with_own_materials(body: Template, taken: Collection[str]) -> Template:
    """Rename the materials that another body has too, since each body's are coloured in their own places."""
    names: dict[str, str] = {}
    for name in body.materials:
        names[name] = unused_name(name, {*taken, *names.values(), *body.materials.keys() - {name}})
    parts = {
        name: replace(part, materials=tuple(names[material] for material in part.materials))
        for name, part in body.parts.items()
    }
    materials = {names[name]: replace(one, name=names[name]) for name, one in body.materials.items()}
    return replace(body, parts=parts, materials=materials)
