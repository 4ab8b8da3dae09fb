"""Looking at and choosing what the panels have spawned."""

import bpy
import numpy as np

from genetic_addon.blender import bulk, cast, store
from genetic_addon.jobs.scene import fitting
from genetic_addon.jobs.scene.ledger import ledger_of
from genetic_addon.jobs.scene.reading import mould_of
from genetic_addon.ui import upkeep


def holder():
    return store.holders()[0]


def ledger():
    return ledger_of(holder())


def actors():
    """In the order in which they were bred."""
    known = ledger().base
    return sorted(cast.spawned(holder()), key=lambda actor: known.row(actor.id) if actor.id in known else 0)


def parts(actor):
    return {item[cast.PART]: item for item in actor.rig.children if cast.PART in item}


def choose(*items):
    """As clicking does. The first is active."""
    layer = bpy.context.view_layer
    layer.update()
    for item in layer.objects:
        item.select_set(item in items)
    layer.objects.active = items[0] if items else None
    upkeep.sync()


def shown(item, space=None):
    """The vertices that Blender shows: in the world, or in the space of another object."""
    seen = item.evaluated_get(bpy.context.evaluated_depsgraph_get())
    matrix = np.array(space.matrix_world.inverted() @ seen.matrix_world if space else seen.matrix_world)
    return bulk.read(seen.data.vertices, "co", 3) @ matrix[:3, :3].T + matrix[:3, 3]


def developed(actor):
    """By part, the vertices that the genome gives, without those under clothes."""
    mould = mould_of(actor.holder)
    character = fitting.character_of(actor, mould)
    return {
        name: shape[mould.template.parts[name].shown(character.masks[name])]
        for name, shape in character.shapes.items()
    }


def assert_as_developed(actor, tolerance=1e-4):
    wanted, worn = developed(actor), parts(actor)
    assert worn.keys() == wanted.keys()
    for name, item in worn.items():
        np.testing.assert_allclose(shown(item, actor.rig), wanted[name], atol=tolerance, err_msg=name)


def inventory():
    kinds = ("objects", "meshes", "armatures", "collections", "materials", "node_groups", "curves", "scenes")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}
