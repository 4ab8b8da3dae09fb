"""The Genetics tab. Operators poll, call a job and report; panels draw from what is already decoded."""

from __future__ import annotations

import bpy

from . import export, preferences, settings, stages, upkeep
from .breed import background, inheritance, litter, spawning
from .character import panel as character_panel
from .character import sliders
from .creatures import panel, thumbnails
from .life import faces, parts, simulate, village, zones
from .motion import panel as motion_panel
from .species import anatomy, bindings, cast, genes, groups, landmarks, parents, rules, sets
from .species import panel as species_panel
from .wardrobe import dominance, items, palettes, regions
from .wardrobe import panel as wardrobe_panel

# Panels appear in this order.
_CLASSES = (
    *species_panel.CLASSES,
    *parents.CLASSES,
    *cast.CLASSES,
    *genes.CLASSES,
    *bindings.CLASSES,
    *groups.CLASSES,
    *rules.CLASSES,
    *anatomy.CLASSES,
    *landmarks.CLASSES,
    *items.CLASSES,
    *palettes.CLASSES,
    *wardrobe_panel.CLASSES,
    *dominance.CLASSES,
    *sets.CLASSES,
    *regions.CLASSES,
    stages.GENETIC_PT_breed,
    *spawning.CLASSES,
    *background.CLASSES,
    *litter.CLASSES,
    *inheritance.CLASSES,
    *character_panel.CLASSES,
    *faces.CLASSES,
    stages.GENETIC_PT_animate,
    *motion_panel.CLASSES,
    *simulate.CLASSES,
    *zones.CLASSES,
    *parts.CLASSES,
    simulate.GENETIC_PT_simulate_more,
    *village.CLASSES,
    *export.CLASSES,
    *panel.CLASSES,
    *preferences.CLASSES,
    settings.GeneticSettings,
)


def register() -> None:
    for one in _CLASSES:
        bpy.utils.register_class(one)
    bpy.types.Scene.genetic = bpy.props.PointerProperty(type=settings.GeneticSettings)
    bpy.types.TOPBAR_MT_file_export.append(export.menu_entry)
    preferences.apply()
    upkeep.register()


def unregister() -> None:
    upkeep.unregister()
    sliders.unregister()
    thumbnails.unregister()
    bpy.types.TOPBAR_MT_file_export.remove(export.menu_entry)
    del bpy.types.Scene.genetic
    for one in reversed(_CLASSES):
        bpy.utils.unregister_class(one)
