"""Looking at and choosing what the panels have spawned."""

import bpy
import numpy as np

from genetic_addon.blender import bulk
from genetic_addon.blender.spawn import character_objects
from genetic_addon.blender.storage import species_store
from genetic_addon.scene import characters
from genetic_addon.scene.state import cache_of, state_of
from genetic_addon.ui import upkeep


def species_block():
    return species_store.species_blocks()[0]


def state():
    return state_of(species_block())


def spawned_characters():
    """In the order in which they were bred."""
    known = state().base
    return sorted(
        character_objects.spawned(species_block()),
        key=lambda character: known.row(character.id) if character.id in known else 0,
    )


def parts(character):
    return {
        item[character_objects.PART]: item
        for item in character.rig.children
        if character_objects.PART in item
    }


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


def developed(character):
    """By part, the vertices that the genome gives, without those under clothes."""
    compiled = cache_of(character.species_block).compiled()
    body = characters.developed_body(character, compiled)
    return {
        name: shape[compiled.template.parts[name].shown(body.masks[name])]
        for name, shape in body.shapes.items()
    }


def assert_as_developed(character, tolerance=1e-4):
    wanted, worn = developed(character), parts(character)
    assert worn.keys() == wanted.keys()
    for name, item in worn.items():
        np.testing.assert_allclose(shown(item, character.rig), wanted[name], atol=tolerance, err_msg=name)


def inventory():
    kinds = ("objects", "meshes", "armatures", "collections", "materials", "node_groups", "curves", "scenes")
    return {kind: sorted(getattr(bpy.data, kind).keys()) for kind in kinds}
