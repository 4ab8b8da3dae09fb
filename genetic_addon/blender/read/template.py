"""Reads a character into a template. Nothing of the artist's is changed."""

from __future__ import annotations

from collections.abc import Generator, Mapping
from dataclasses import replace

import bpy
import numpy as np

from ...body.anatomy.detection import find_anatomy
from ...body.anatomy.hints import NO_HINTS, AnatomyHints
from ...body.bindings import InputBinding
from ...body.mesh.parts import INFLUENCES, Part
from ...body.pausing import finished
from ...body.rig.jointed import jointed_skeleton
from ...body.rig.rigging import skinned, unrigged
from ...body.rig.skeleton import Skeleton
from ...body.species import Species
from ...body.template import Template
from ...body.wardrobe.guessed_roles import with_guessed_roles
from ...body.words import words
from ...diagnostics import Diagnostic, GeneticError, listening, report
from ...math3d.arrays import Floats
from ...math3d.vectors import extent
from ..discovery.attachment import rest_matrix
from ..discovery.characters import SourceCharacter, instanced, metres_per_unit
from ..discovery.unrigged import hinges
from ..geometry import nearest_on_surface
from ..materials.reading import material_steps, measure_response
from .humanoid import with_humanoid_map
from .missing import missing_notes, renders
from .parts import read_part
from .rigs import read_skeleton
from .sources import is_imported

_SNAP = np.radians(4)
"""A character that faces within this of an axis is taken to face along it."""
_HEIGHT_IN_CENTIMETRES = (50, 260)
_TOWERING, _SHRUNK = 10.0, 0.11
"""A rest pose of more metres than this is in the wrong unit, if the pose scales it by less than that."""


def read_template(
    character: SourceCharacter, scene: bpy.types.Scene, hints: AnatomyHints | None = None
) -> Template:
    """Read a character. What was left out or guessed is in the template's `notes`, and is not reported."""
    return finished(template_steps(character, scene, hints))


def template_steps(
    character: SourceCharacter, scene: bpy.types.Scene, hints: AnatomyHints | None = None
) -> Generator[None, None, Template]:
    """Do what `read_template` does, with a pause after each part and each material."""
    notes: list[Diagnostic] = []
    reading = _read(character, scene, hints or NO_HINTS)
    try:
        while True:
            with listening(notes.extend):
                next(reading)
            yield
    except StopIteration as end:
        template, notes = end.value, list(dict.fromkeys(notes))
    # Only a mesh can be painted, so for anything else following the nearest skin is the normal way.
    unpaintable = {character.name_of(item) for item in character.meshes if item.type != "MESH"}
    notes = [note for note in notes if not (note.subject in unpaintable and "weights" in note.reason)]
    template = replace(template, notes=tuple(notes))
    lost = (*_instance_notes(character, scene), *missing_notes(character, template, scene))
    return replace(template, notes=(*notes, *lost))


def _read(
    character: SourceCharacter, scene: bpy.types.Scene, hints: AnatomyHints
) -> Generator[None, None, Template]:
    rig = character.rig
    full = read_skeleton(rig, world=rest_matrix(rig)) if rig else None
    hints = with_humanoid_map(hints, rig, full) if rig and full else hints
    bones = full.index if full else {}
    deforming = {name for name, joint in bones.items() if full and full.deforms[joint]}
    parts = []
    for item in character.meshes:
        part = read_part(character, item, bones, deforming)
        parts.append(replace(part, visible=renders(item, scene.view_layers[0])))
        yield
    parts = [part for part in parts if len(part.triangles)]
    for part in parts:
        if not np.isfinite(part.positions).all():
            raise GeneticError(f"'{part.name}' has vertices whose position is not a number. Delete them.")
    if not parts:
        raise GeneticError(f"'{character.anchor.name}' has no faces. Choose a character with a mesh.")

    if rig is None:
        full, parts = _jointed(character, parts, hints)
    skeleton, parts = skinned(full, parts, hints, nearest_on_surface) if full else unrigged(parts)
    forward = find_anatomy(skeleton, hints).forward if full else np.array([0.0, -1.0, 0.0])
    to_world = _stance(skeleton, forward) @ np.diag([1 / _shown_scale(character, parts, scene)] * 3 + [1])
    to_template = np.linalg.inv(to_world)
    skeleton = skeleton.transformed(to_template)
    parts = [part.transformed(to_template) for part in parts]
    parts, materials = yield from material_steps(character.materials, parts)
    template = Template(
        name=character.name_of(character.anchor),
        skeleton=skeleton,
        anatomy=find_anatomy(skeleton, replace(hints, facing="-Y")),
        parts={part.name: part for part in parts},
        materials=materials,
        to_world=to_world,
        metres_per_unit=metres_per_unit(scene),
        sex=_stated_sex(character),
        full_rig=full.transformed(to_template) if full else None,
    )
    return _with_real_size(with_guessed_roles(template), scene)


def with_responses(
    template: Template, species: Species, materials: Mapping[str, bpy.types.Material]
) -> Template:
    """Measure how the template's base colours follow the node inputs that the species binds."""
    measured = dict(template.materials)
    for binding in species.bound(InputBinding):
        if binding.material in materials:
            results = [result for _, result in binding.curve] or species.span(binding.gene)
            material, span = measured[binding.material], (min(results), max(results))
            if response := measure_response(materials[binding.material], binding, span, material.layout):
                responses = {**material.responses, (binding.node, binding.input): response}
                measured[binding.material] = replace(material, responses=responses)
    return replace(template, materials=measured)


def _stated_sex(character: SourceCharacter) -> str:
    """Read the sex from a custom property. As a number, it runs from female at 0 to male at 1."""
    for item in (character.anchor, character.meshes[0]):
        for name, value in item.items():
            if words(name)[-1:] in (("sex",), ("gender",)):
                if isinstance(value, str):
                    return {"f": "female", "w": "female", "m": "male"}.get(value[:1].lower(), "")
                if isinstance(value, int | float) and value != 0.5:
                    return "male" if value > 0.5 else "female"
    return ""


def _jointed(
    character: SourceCharacter, parts: list[Part], hints: AnatomyHints
) -> tuple[Skeleton | None, list[Part]]:
    """Build a rig from the hierarchy of a character's pieces and put each on its bone, if that gives legs."""
    if len(parts) < 3:
        return None, parts
    rig = jointed_skeleton(parts, hinges({character.name_of(item): item for item in character.meshes}))
    if len(find_anatomy(rig, hints).limbs_of("leg")) < 2 and not hints.marked():
        return None, parts
    reason = "it has no armature, so each of its pieces is given a bone, which turns at the piece's joint."
    report([Diagnostic("note", character.anchor.name, reason)])
    first = np.eye(INFLUENCES, dtype=np.float32)[0]
    return rig, [
        replace(p, joints=p.joints + rig.index[p.name], weights=p.weights + first, rigid=True) for p in parts
    ]


def _shown_scale(character: SourceCharacter, parts: list[Part], scene: bpy.types.Scene) -> float:
    """Return the change of unit that the pose of a rig's top bone makes, or 1.

    Blender's glTF importer leaves such a rig where a skin was bound in centimetres. The artist sees a person
    whose rest pose is as tall as a tower. A file that we import ourselves is left to `_with_real_size`.
    """
    size = extent(np.concatenate([part.positions for part in parts])) * metres_per_unit(scene)
    if character.rig is None or is_imported(scene) or size < _TOWERING:
        return 1.0
    top = [bone.scale for bone in character.rig.pose.bones if len(bone.parent_recursive) < 2]
    scale = min((max(own) for own in top if 0 < max(own) < 1.01 * min(own)), default=1.0)
    if scale > _SHRUNK:
        return 1.0
    reason = f"its rest pose is {size:.0f} m long, so it is read at the size to which its pose shrinks it."
    report([Diagnostic("note", character.anchor.name, reason)])
    return float(f"{scale:.4g}")


def _with_real_size(template: Template, scene: bpy.types.Scene) -> Template:
    """Take an imported person as tall as a tower to be in centimetres. A .blend's units are trusted."""
    height = template.size * template.metres_per_unit
    low, high = _HEIGHT_IN_CENTIMETRES
    if not (is_imported(scene) and template.anatomy.upright and low < height < high):
        return template
    reason = (
        f"it is {height:.0f} m tall, so it is taken to be in centimetres. "
        "To keep that size, import it into Blender and give the .blend."
    )
    report([Diagnostic("note", template.name, reason)])
    return replace(template, metres_per_unit=template.metres_per_unit / 100)


def _instance_notes(character: SourceCharacter, scene: bpy.types.Scene) -> list[Diagnostic]:
    """Warn of each scaled instance of the character, which is read as its collection has it."""
    reason = (
        "the scale of this instance is not used. Scale the character itself, or a library override of it."
    )
    return [
        Diagnostic("warning", item.name, reason)
        for item in scene.objects
        if item.instance_collection
        and character.anchor in instanced([item])
        and not np.allclose(np.linalg.norm(rest_matrix(item)[:3, :3], axis=0), 1, atol=1e-3)
    ]


def _stance(skeleton: Skeleton, forward: Floats) -> Floats:
    """Return the (4, 4) matrix from a character at the origin that faces -Y to where this one stands."""
    turn = np.arctan2(forward[0], -forward[1])
    square = np.round(turn / (np.pi / 2)) * np.pi / 2
    turn = square if abs(turn - square) < _SNAP else turn
    matrix = np.eye(4)
    matrix[:2, :2] = np.round([[np.cos(turn), -np.sin(turn)], [np.sin(turn), np.cos(turn)]], 12)
    matrix[:2, 3] = skeleton.heads[0, :2]
    return matrix
