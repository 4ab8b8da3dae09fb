"""Places hybrids in the scene, and plays their takes."""

from __future__ import annotations

from collections.abc import Sequence

import bpy
import numpy as np
from bpy.types import Object
from mathutils import Vector

from ...body.template import Template
from ...formats.temporary import temporary_folder
from ...math3d.arrays import Floats
from ...motion.clip import Clip
from ..animation.actions import play_action, write_action
from ..animation.curves import action_curves, scene_rate
from ..scratch import all_or_nothing
from .template import build_template


def add_hybrids(templates: Sequence[Template], span: float) -> list[str]:
    """Build hybrids in a row, at the 3D cursor or right of the rigs there, and return their rigs' names."""
    scene = bpy.context.scene
    step = 1.2 * max(span, 0.4 * templates[0].size)
    start = scene.cursor.location.copy()
    rigs = [item for item in scene.objects if item.type == "ARMATURE" and not item.hide_viewport]
    corners = [item.matrix_world @ Vector(corner) for item in rigs for corner in item.bound_box]
    start.x = max([start.x, *(corner.x + 0.6 * step for corner in corners)])
    with all_or_nothing():
        collection = bpy.data.collections.new("Hybrids")
        made = [build_template(template, collection).anchor for template in templates]
        for place, rig in enumerate(made):
            rig.location = start + Vector((place * step, 0, 0))
        scene.collection.children.link(collection)
    return [rig.name for rig in made]


def replace_takes(name: str, clips: Sequence[Clip], old: Sequence[str]) -> tuple[str, ...]:
    """Give a rig new actions in place of the `old`, play the first, and return their names."""
    rig: Object | None = bpy.data.objects.get(name)
    if rig is None or rig.type != "ARMATURE":
        return ()
    bpy.data.batch_remove([bpy.data.actions[action] for action in old if action in bpy.data.actions])
    actions = [write_action(clip, rig, scene_rate(bpy.context.scene)) for clip in clips]
    for action, clip in zip(actions, clips, strict=True):
        action.use_fake_user = True
        for curve in action_curves(action) if clip.loops else ():
            curve.modifiers.new("CYCLES")
    if actions:
        play_action(rig, actions[0])
    return tuple(action.name for action in actions)


def remove_hybrid(name: str, actions: Sequence[str]) -> None:
    """Delete a hybrid's rig, its meshes and its actions, and whatever data nothing else uses."""
    rig: Object | None = bpy.data.objects.get(name)
    if rig is None or rig.type != "ARMATURE":
        return
    items = [rig, *(child for child in rig.children if child.find_armature() == rig)]
    blocks = [item.data for item in items]
    materials = {one for item in items[1:] for one in item.data.materials if one}
    nodes = [node for one in materials if one.node_tree for node in one.node_tree.nodes]
    images = {node.image for node in nodes if getattr(node, "image", None)}
    takes = [bpy.data.actions[action] for action in actions if action in bpy.data.actions]
    bpy.data.batch_remove(items)
    for action in takes:
        action.use_fake_user = False
    for group in (blocks, takes, materials, images):
        bpy.data.batch_remove([block for block in group if not block.users])


def rename_takes(actions: Sequence[str], names: Sequence[str]) -> tuple[str, ...]:
    """Give actions these names where they are free, and return what each is then called."""
    result = []
    for old, name in zip(actions, names, strict=False):
        if free := old in bpy.data.actions and name not in bpy.data.actions:
            bpy.data.actions[old].name = name
        result.append(name if free else old)
    return tuple(result)


def sheet_cards(sheet: bytes, columns: int, count: int) -> list[Floats]:
    """The (height, width, 4) pixels of each card of a PNG sheet, with rows from the bottom up."""
    with temporary_folder() as folder:
        (folder / "sheet.png").write_bytes(sheet)
        image = bpy.data.images.load(str(folder / "sheet.png"))
        try:
            pixels = np.empty((image.size[1], image.size[0], 4), np.float32)
            image.pixels.foreach_get(pixels.ravel())
        finally:
            bpy.data.images.remove(image)
    rows = np.array_split(pixels, -(-count // columns))[::-1]
    return [card.copy() for row in rows for card in np.array_split(row, columns, axis=1)][:count]
