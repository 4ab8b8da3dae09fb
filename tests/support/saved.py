"""All that the add-on finds in the open file, as plain data that can be kept beside a fixture."""

import dataclasses
import json

import bpy

from genetic_addon.blender import take_store
from support.spawned import actors, holder, ledger, parts, shown

PANELS = ("litter", "family", "crowd", "export", "creatures")


def state_of_file():
    kept, settings = ledger(), bpy.context.scene.genetic
    state = {
        "species": kept.species.name,
        "genes": list(kept.species.genes),
        "bindings": kept.species.bindings,
        "breeding": kept.breeding,
        "hints": kept.hints,
        "people": list(kept.population),
        "takes": take_store.load(holder()),
        "actors": [
            {
                "id": actor.id,
                "name": actor.rig.name,
                "action": actor.rig.animation_data and actor.rig.animation_data.action,
                "vertices": {name: len(shown(item)) for name, item in parts(actor).items()},
            }
            for actor in actors()
        ],
        "panels": {name: _fields(getattr(settings, name)) for name in PANELS},
    }
    return json.loads(json.dumps(state, default=_plain))


def _fields(group):
    """Only what was set, since a default may change."""
    simple = ("INT", "FLOAT", "BOOLEAN", "STRING", "ENUM")
    names = [field.identifier for field in group.bl_rna.properties if field.type in simple]
    return {name: getattr(group, name) for name in names if group.is_property_set(name)}


def _plain(value):
    if dataclasses.is_dataclass(value):
        return {field.name: getattr(value, field.name) for field in dataclasses.fields(value)}
    return value.name if isinstance(value, bpy.types.ID) else dict(value)
