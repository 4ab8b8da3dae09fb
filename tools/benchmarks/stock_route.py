"""One character made with Blender's own tools: copy, set keys, edit bones, bake, export.

It is the baseline in benchmarks and the reference in tests. Only the key values, the choice of parts and
the joints' places come from the add-on; Blender computes the body.
"""

from __future__ import annotations

import os
import sys
import traceback
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NoReturn

import bpy
import numpy as np

from genetic_addon.blender import bulk
from genetic_addon.blender.discovery.characters import SourceCharacter
from genetic_addon.blender.scratch import quiet
from genetic_addon.body.develop.character import Character


def run_and_leave(main: Callable[[], None]) -> NoReturn:
    """Run a benchmark and leave abruptly, also after an error, because bpy 4.x can hang as Python ends."""
    code = 0
    try:
        main()
    except Exception:
        code = 1
        traceback.print_exc()
    sys.stdout.flush()
    os._exit(code)


def open_sources(paths: Sequence[Path]) -> None:
    """Open one .blend, or import .glb files into an empty one."""
    with quiet():
        if paths[0].suffix == ".blend":
            bpy.ops.wm.open_mainfile(filepath=str(paths[0].resolve()))
            return
        bpy.ops.wm.read_homefile(use_empty=True)
        for path in paths:
            bpy.ops.import_scene.gltf(filepath=str(path.resolve()))
        # A job reads the open file only once it is saved.
        bpy.ops.wm.save_as_mainfile(filepath=str(Path(bpy.app.tempdir) / "imported.blend"))


def build(
    figure: SourceCharacter, character: Character
) -> tuple[bpy.types.Object, dict[str, bpy.types.Object]]:
    """A rig and its meshes, by part. For a source at the origin, and a character with no bone genes."""
    scene, layer = bpy.context.scene, bpy.context.view_layer
    rig = figure.rig.copy()
    rig.data = rig.data.copy()
    scene.collection.objects.link(rig)
    layer.objects.active = rig
    bpy.ops.object.mode_set(mode="EDIT")
    skeleton = character.skeleton
    for bone in rig.data.edit_bones:
        bone.use_connect = False
    for name, head, tail in zip(skeleton.names, skeleton.heads, skeleton.tails, strict=True):
        if bone := rig.data.edit_bones.get(name):
            bone.head, bone.tail = head, tail
    bpy.ops.object.mode_set(mode="OBJECT")

    meshes = {}
    for source in figure.meshes:
        if source.name not in character.shapes:
            continue
        meshes[source.name] = copy = source.copy()
        copy.data, copy.parent, copy.hide_render, copy.hide_viewport = source.data.copy(), rig, False, False
        scene.collection.objects.link(copy)
        if keys := copy.data.shape_keys:
            for name, value in character.keys.items():
                if name in keys.key_blocks:  # Blender lacks the generated keys, and is spared their cost.
                    keys.key_blocks[name].value = value
            mix = bulk.read(copy.shape_key_add(from_mix=True).data, "co", 3)
            copy.shape_key_clear()
            bulk.write(copy.data.vertices, "co", mix + np.array([0, 0, character.lift]))
        else:  # Blender has nothing that refits clothes, so the baseline gets that for free.
            bulk.write(copy.data.vertices, "co", character.shapes[source.name])
        for modifier in copy.modifiers:
            if modifier.type == "ARMATURE":
                modifier.object = rig
            elif modifier.type == "MASK":
                modifier.show_viewport = modifier.show_render = modifier.name in character.masks[source.name]
    return rig, meshes


def export(rig: bpy.types.Object, meshes: dict[str, bpy.types.Object], path: Path, **options: object) -> None:
    chosen = {rig, *meshes.values()}
    for item in bpy.context.view_layer.objects:
        item.select_set(item in chosen)
    settings = {"use_selection": True, "add_leaf_bones": False, "bake_anim": False, **options}
    bpy.ops.export_scene.fbx(filepath=str(path), **settings)


def remove(rig: bpy.types.Object, meshes: dict[str, bpy.types.Object]) -> None:
    objects = [rig, *meshes.values()]
    bpy.data.batch_remove([*objects, *(item.data for item in objects)])
