"""All that the add-on finds in the open file, as plain data that can be kept beside a fixture."""

import dataclasses
import json

import bpy

from genetic_addon.blender.animation import adapted_actions
from genetic_addon.blender.simulation.parts import has_recording, recording_of, shown_part
from genetic_addon.blender.simulation.read_set import standing_place
from genetic_addon.blender.simulation.smart_objects import institution_of, offers_of
from genetic_addon.blender.spawn import expressions
from genetic_addon.blender.storage import take_store, wardrobe_store
from genetic_addon.life.village.diary import read_diary
from support.spawned import parts, shown, spawned_characters, species_block, state

PANELS = ("litter", "family", "crowd", "export", "creatures", "background", "simulate", "village")


def state_of_file():
    kept, settings = state(), bpy.context.scene.genetic
    found = {
        "species": kept.species.name,
        "genes": list(kept.species.genes),
        "bindings": kept.species.bindings,
        "breeding": kept.breeding,
        "hints": kept.hints,
        "people": list(kept.population),
        "takes": take_store.load(species_block()),
        "actors": [
            {
                "id": actor.id,
                "name": actor.rig.name,
                "action": actor.rig.animation_data and actor.rig.animation_data.action,
                "cue": adapted_actions.playback_of(actor.rig),
                "reworked": adapted_actions.is_edited(actor.rig),
                "stood": _rounded(standing_place(actor.rig, bpy.context.scene)),
                "diary": read_diary(actor.rig["genetic_life"]) if "genetic_life" in actor.rig else None,
                "part": shown_part(actor.rig),
                "travel": _rounded(recording_of(actor.rig).track[-1]) if has_recording(actor.rig) else None,
                "vertices": {name: len(shown(item)) for name, item in parts(actor).items()},
            }
            for actor in spawned_characters()
        ],
        "faces": expressions.load_library(species_block()),
        "institution": (text := institution_of(bpy.context.scene)) and text.as_string(),
        "offers": {item.name: offers for item in bpy.data.objects if (offers := offers_of(item))},
        "instances": _instances(),
        "items": {one.name: wardrobe_store.kind_of(one) for one in wardrobe_store.copies_in(species_block())},
        "panels": {name: _fields(getattr(settings, name)) for name in PANELS},
        "choices": {name: _choices(getattr(settings, name)) for name in PANELS},
    }
    return json.loads(json.dumps(found, default=_plain))


def _fields(group):
    """Only what was set, since a default may change."""
    simple = ("INT", "FLOAT", "BOOLEAN", "STRING", "ENUM")
    names = [field.identifier for field in group.bl_rna.properties if field.type in simple]
    return {name: getattr(group, name) for name in names if group.is_property_set(name)}


def _choices(group):
    """A .blend keeps a choice as its number, so putting another before it would change saved settings."""
    menus = (field for field in group.bl_rna.properties if field.type == "ENUM")
    return {menu.identifier: {item.identifier: item.value for item in menu.enum_items} for menu in menus}


def _instances():
    """Where a background crowd shows which mesh."""
    return sorted(
        (one.object.name, _rounded(one.matrix_world.translation))
        for one in bpy.context.evaluated_depsgraph_get().object_instances
        if one.is_instance and one.object.type == "MESH"
    )


def _rounded(values):
    return [round(float(value), 3) for value in values]


def _plain(value):
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value.name if isinstance(value, bpy.types.ID) else dict(value)
