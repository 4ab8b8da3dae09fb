"""Stand the four creatures side by side in the current scene."""

from collections.abc import Sequence

import bpy
import numpy as np

from samples.villagers.objects import add_mesh, editing, facing_outwards, select
from samples.villagers.rig import Bone

from . import dolphin, horse, horse_motion, human, pterodactyl
from .actions import add_action
from .colours import add_materials
from .skin import Skin

_CAST = (
    ("Horse", 0.0, horse.BONES, horse.model, horse_motion.CYCLES),
    ("Pterodactyl", -3.5, pterodactyl.BONES, pterodactyl.model, pterodactyl.CYCLES),
    ("Human", 1.6, human.BONES, human.model, human.CYCLES),
    ("Dolphin", 3.3, dolphin.BONES, dolphin.model, dolphin.CYCLES),
)
"""Name, place along X, skeleton, model and cycles, of which the first is assigned."""


def _add_rig(name: str, bones: Sequence[Bone]) -> bpy.types.Object:
    rig = bpy.data.objects.new(name, bpy.data.armatures.new(name))
    bpy.context.scene.collection.objects.link(rig)
    rig.data.display_type = "STICK"
    edit = rig.data.edit_bones
    with editing(rig):
        for bone in bones:
            made = edit.new(bone.name)
            made.head, made.tail, made.use_deform = bone.head, bone.tail, bone.parent is not None
            made.parent = edit.get(bone.parent or "")
            made.align_roll(bone.facing)
    return rig


def _add_body(rig: bpy.types.Object, skin: Skin) -> None:
    body = add_mesh(f"{rig.name}_Body", facing_outwards(skin.mesh), rig)
    # Taking the fifth weight from all leaves four at most, and no step where a bone drops out.
    weights = skin.weights - np.maximum(np.sort(skin.weights)[:, -5:-4], 0.01)
    weights = np.maximum(weights, 0)
    weights /= weights.sum(axis=1, keepdims=True)
    groups = [body.vertex_groups.new(name=name) for name in skin.names[1:]]
    for vertex, bone in np.argwhere(weights[:, 1:]).tolist():
        groups[bone].add([vertex], weights[vertex, bone + 1], "REPLACE")
    with editing(body):
        bpy.ops.mesh.select_all(action="SELECT")
        bpy.ops.uv.smart_project(island_margin=0.005)


def build() -> None:
    """Build every creature, with its actions, into the current empty scene."""
    add_materials()
    for name, x, bones, model, cycles in _CAST:
        rig = _add_rig(name, bones)
        _add_body(rig, model())
        rig.location.x = x
        actions = [add_action(rig, bones, cycle) for cycle in cycles]
        rig.animation_data_create().action = actions[0]
    scene = bpy.context.scene
    scene.render.fps = 60  # A galloping hoof is down for an eighth of a second.
    scene.frame_end = horse_motion.CYCLES[0].frames
    scene.frame_set(1)
    select(bpy.data.objects["Horse"])
