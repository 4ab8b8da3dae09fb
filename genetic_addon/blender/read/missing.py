"""Checks a template against the scene, and names whatever renders on the character but was not read.

It asks Blender's dependency graph what is drawn, and shares no logic with the reader whose result it checks.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator, Mapping

import bpy
import numpy as np
from bpy.types import Object, Scene, ViewLayer

from ...body.mesh.parts import Part
from ...body.template import Template
from ...diagnostics import Diagnostic
from ...math3d.arrays import Floats, transformed
from ...math3d.boxes import box_around, lies_within
from ..discovery.attachment import ancestors, rest_bounds, rest_matrix
from ..discovery.characters import SourceCharacter, bone_shapes, find_characters, instanced
from ..discovery.lods import coarser_levels
from ..scratch import layer_with, temporary_data
from ..simulation.marks import MARK, SHOT
from ..spawn.character_objects import CHARACTER, LABEL, PART

_NEVER_DRAWN = {"ARMATURE", "CAMERA", "LIGHT", "LIGHT_PROBE", "LATTICE", "SPEAKER"}
_ADDING = {"ARRAY", "MIRROR", "NODES", "PARTICLE_INSTANCE", "SCREW", "SKIN"}
"""Modifiers that add to a shape, where others only refine it."""
_FEWEST_TRIANGLES = 0.4
"""The share of an object's triangles that must arrive. Leaving out an outline's shell takes half."""
_STRANDS = "strands have no faces that an engine could draw. Make them into hair cards or another mesh."
_REASONS = {
    "strands": f"its {_STRANDS}",
    "instances": "the instances that it shows are left out. Use Realize Instances or Make Instances Real.",
    "loose": "it renders on the character but is not attached, so it is left out. Parent it to the rig.",
    "other": "it renders on the character, but is left out. Convert it to a mesh, and parent it to the rig.",
    "fewer": "most of the faces that it renders are left out. Apply its modifiers.",
}


def renders(item: Object, layer: ViewLayer) -> bool:
    """Return whether an object would render. The eye in the Outliner makes no difference."""
    switched_off, collections = [], item.users_collection
    pending = [(layer.layer_collection, False)]
    for branch, above in pending:
        off = above or branch.exclude or branch.collection.hide_render
        if branch.collection in collections:
            switched_off.append(off)
        pending.extend((child, off) for child in branch.children)
    # An object of an instanced collection is in no layer.
    switched_off = switched_off or [collection.hide_render for collection in collections]
    return not item.hide_render and not (switched_off and all(switched_off))


def missing_notes(character: SourceCharacter, template: Template, scene: Scene) -> list[Diagnostic]:
    """Return a warning for each object, particle system or modifier that renders but was not read."""
    parts = {item: part for item in character.meshes if (part := template.parts.get(character.name_of(item)))}
    world = transformed(np.concatenate([part.positions for part in parts.values()]), template.to_world)
    box = box_around(world)
    attached, loose = _surroundings(character, scene, box)
    coarser = coarser_levels([item for item in (*attached, *loose) if item.type == "MESH"]) - parts.keys()
    notes = [Diagnostic("left out", item.name, "it is a coarser level of detail") for item in coarser]
    explained = {note.subject for note in template.notes if note.grade == "left out"}
    layer = scene.view_layers[0]
    watched = [
        item
        for item in (*attached, *loose)
        if item not in coarser and (item in parts or (renders(item, layer) and item.name not in explained))
    ]
    with temporary_data():
        for item, kind in _absences(watched, parts, set(loose), box):
            notes.append(Diagnostic("warning", item.name, _REASONS[kind]))
    for item in watched:
        notes += _modifier_notes(item) if item in attached else []
    return sorted(set(notes), key=str)


def _surroundings(character: SourceCharacter, scene: Scene, box: Floats) -> tuple[list[Object], list[Object]]:
    """Return the objects that depend on the character; and those that depend on no rig and may lie on it."""
    objects, own = list(scene.objects), set(character.objects)
    if character.anchor not in objects:
        objects = instanced(objects)
    objects = [item for item in objects if PART not in item and LABEL not in item]
    others = [other.objects for other in find_characters(objects) if own.isdisjoint(other.objects)]
    foreign = bone_shapes(objects).union(*others)
    attached, loose = list(character.meshes), []
    for item in objects:
        if item in own or item in foreign or item.type in _NEVER_DRAWN:
            continue
        sources = {source for each in (item, *ancestors(item)) for source in _sources(each)}
        if not own.isdisjoint(sources):
            attached.append(item)
        elif _is_scenery(item):
            continue
        elif not any(source in foreign or CHARACTER in source for source in sources) and (
            item.type != "MESH" or _is_on(rest_bounds([item]), box)
        ):
            loose.append(item)
    return attached, loose


def _is_scenery(item: Object) -> bool:
    """Return whether it belongs to a simulation's set, which may surround a hidden template."""
    return any(key in owner for owner in (item, *item.users_collection) for key in (MARK, SHOT))


def _sources(item: Object) -> Iterator[Object]:
    """Yield the objects that place or deform this one."""
    yield from filter(None, [item.parent, getattr(item.data, "surface", None)])
    for user in (*item.modifiers, *item.constraints):
        yield from filter(None, (getattr(user, name, None) for name in ("object", "target")))


def _is_on(box: Floats, character: Floats) -> bool:
    """Return whether a box lies on the character. What stays below the ankles belongs to the ground."""
    floor, top = character[:, 2]
    return lies_within(box, character) and box[1, 2] > floor + 0.03 * (top - floor)


def _absences(
    watched: Collection[Object], parts: Mapping[Object, Part], loose: Collection[Object], box: Floats
) -> Iterator[tuple[Object, str]]:
    """Yield each object that draws something which the parts lack, with a key of `_REASONS`."""
    layer = layer_with(watched)
    layer.update()
    for shown in layer.depsgraph.object_instances:
        drawn = shown.object
        owner = (shown.parent if shown.is_instance else drawn).original
        triangles = _triangles(drawn)
        strands = drawn.type == "CURVES" and len(drawn.data.curves)
        if not (triangles or strands or drawn.type in {"POINTCLOUD", "VOLUME", "GPENCIL", "GREASEPENCIL"}):
            continue
        if owner in loose:
            matrix = np.array(shown.matrix_world) if shown.is_instance else rest_matrix(owner)
            if _is_on(box_around(transformed(np.array(drawn.bound_box), matrix)), box):
                yield owner, "loose" if triangles else "strands" if strands else "other"
        elif not triangles:
            yield owner, "strands" if strands else "other"
        elif owner not in parts:
            yield owner, "instances" if shown.is_instance and owner.type == "MESH" else "other"
        elif shown.is_instance and owner.type == "MESH":
            if not shown.particle_system:
                yield owner, "instances"
        elif len(parts[owner].triangles) < _FEWEST_TRIANGLES * triangles:
            yield owner, "fewer"
    # The graph passes over what is disabled in viewports, though it renders.
    for item in watched:
        if item.hide_viewport and item not in parts and item.data:
            if item.type == "CURVES" and item not in loose:
                yield item, "strands"
            elif _triangles(item):
                yield item, "loose" if item in loose else "other"


def _triangles(item: Object) -> int:
    mesh = item.data
    return len(mesh.loops) - 2 * len(mesh.polygons) if isinstance(mesh, bpy.types.Mesh) else 0


def _modifier_notes(item: Object) -> Iterator[Diagnostic]:
    """Yield a warning for each modifier that adds geometry in a render but not in the viewport."""
    for modifier in item.modifiers:
        if modifier.show_render and modifier.type == "PARTICLE_SYSTEM":
            settings, name = modifier.particle_system.settings, modifier.particle_system.name
            if settings.render_type != "NONE" and settings.count:
                strands = settings.type == "HAIR" and settings.render_type == "PATH"
                remedy = f"Its {_STRANDS}" if strands else "Use Make Instances Real, and join the result."
                yield Diagnostic("warning", item.name, f"its particle system '{name}' is left out. {remedy}")
        elif modifier.show_render and not modifier.show_viewport and modifier.type in _ADDING:
            reason = f"its modifier '{modifier.name}' is left out, as it is off in the viewport. Turn it on."
            yield Diagnostic("warning", item.name, reason)
