"""Reading what a set shows, and its props, as meshes for an engine."""

from __future__ import annotations

from collections.abc import Collection, Iterable
from dataclasses import replace

import bpy
import numpy as np
from bpy.types import Mesh, Object, Scene

from ...body.mesh.static_meshes import Instance, StaticMeshes
from ...diagnostics import listening
from ...math3d.arrays import Floats
from ..discovery.attachment import ancestors, rest_matrix
from ..discovery.characters import SourceCharacter, find_characters, metres_per_unit
from ..materials.reading import read_materials
from ..read.parts import read_part
from ..scratch import scratch_scene
from ..spawn.character_objects import is_spawned
from .baked_actions import BAKED
from .marks import rendered
from .read_set import visible_copies


def read_static_meshes(scene: Scene, characters: Collection[str], props: Collection[str]) -> StaticMeshes:
    """Read all that renders on the scene's first frame, with modifiers and instances, and the named props.

    `characters` names those that the crowd was bred from, which are left out as spawned ones are.
    """
    bred_from = (one for one in find_characters(scene.objects) if one.anchor.name in characters)
    parents = {item for one in bred_from for item in one.objects}
    crowd = parents | {item for item in bpy.data.objects if is_spawned(item) or BAKED in item}
    shown = [item for item in dict.fromkeys(rendered(scene)) if crowd.isdisjoint((item, *ancestors(item)))]
    held = {item.name: (item, *item.children_recursive) for item in scene.objects if item.name in props}
    to_metres = np.diag([metres_per_unit(scene)] * 3 + [1.0])
    with scratch_scene() as scratch:
        scratch.frame_current = scene.frame_start
        found = _evaluated(scratch, [*shown, *(item for group in held.values() for item in group)])
        meshes = dict.fromkeys(mesh for instances in found.values() for _, mesh, _ in instances)
        stand_ins = {mesh: bpy.data.objects.new(f"mesh {number}", mesh) for number, mesh in enumerate(meshes)}
        source = SourceCharacter(None, tuple(stand_ins.values()))
        # The warnings of read_part are about characters: masks, weights and keys do not matter here.
        with listening(lambda diagnostics: None):
            parts = [replace(read_part(source, item, {}, ()), keys={}) for item in source.meshes]
        parts, materials = read_materials(source.materials, parts)
        numbers = {mesh: number for number, mesh in enumerate(meshes)}

        def instances(items: Iterable[Object], space: Floats) -> tuple[Instance, ...]:
            each = (instance for item in items for instance in found.get(item, ()))
            return tuple(Instance(name, numbers[mesh], space @ matrix) for name, mesh, matrix in each)

        scenery = instances(sorted(shown, key=lambda item: item.name), to_metres)
        in_hand = {name: instances(group, to_metres @ _into_hand(group[0])) for name, group in held.items()}
        return StaticMeshes(tuple(parts), materials, scenery, in_hand)


def _into_hand(prop: Object) -> Floats:
    """Return the (4, 4) matrix from the world to the grip. A prop keeps only its own rotation and scale."""
    basis = np.array(prop.matrix_basis)
    basis[:3, 3] = 0
    return basis @ np.linalg.pinv(rest_matrix(prop))


def _evaluated(scratch: Scene, items: Iterable[Object]) -> dict[Object, list[tuple[str, Mesh, Floats]]]:
    """List what each object shows: a name, a mesh that its instances share, and a (4, 4) world matrix."""
    copies = {copy: item for item, copy in visible_copies(scratch, items).items()}
    graph = bpy.context.evaluated_depsgraph_get()
    meshes: dict[object, Mesh] = {}
    found: dict[Object, list[tuple[str, Mesh, Floats]]] = {}
    for instance in graph.object_instances:
        shown = instance.object
        owner = (instance.parent if instance.is_instance else shown).original
        if shown.type != "MESH" or owner not in copies or not shown.data.polygons:
            continue
        if (instance.is_instance and shown.hide_render) or not (instance.is_instance or instance.show_self):
            continue
        materials = [slot.material and slot.material.original for slot in shown.material_slots]
        key = shown.data.as_pointer(), *materials
        if key not in meshes:
            meshes[key] = bpy.data.meshes.new_from_object(shown)
            for slot, material in enumerate(materials[: len(meshes[key].materials)]):
                meshes[key].materials[slot] = material
        item = copies[owner]
        found.setdefault(item, []).append((item.name, meshes[key], np.array(instance.matrix_world)))
    return found
