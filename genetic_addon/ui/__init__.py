"""The Genetics tab. Operators poll, call a job and report; panels draw from what is already decoded."""

from __future__ import annotations

import bpy

from . import (
    anatomy,
    background,
    bindings,
    breeding,
    creatures,
    export,
    fitting,
    genes,
    groups,
    inheritance,
    motion,
    parents,
    rules,
    settings,
    sliders,
    spawning,
    species,
    upkeep,
)
from .life import faces, simulate, village

# Panels appear in this order.
_CLASSES = (
    *species.CLASSES,
    *genes.CLASSES,
    *bindings.CLASSES,
    *groups.CLASSES,
    *rules.CLASSES,
    *anatomy.CLASSES,
    *parents.CLASSES,
    *fitting.CLASSES,
    *breeding.CLASSES,
    *inheritance.CLASSES,
    *spawning.CLASSES,
    *background.CLASSES,
    *motion.CLASSES,
    *simulate.CLASSES,
    *faces.CLASSES,
    *village.CLASSES,
    *export.CLASSES,
    *creatures.CLASSES,
    settings.GeneticSettings,
)


def register() -> None:
    for one in _CLASSES:
        bpy.utils.register_class(one)
    bpy.types.Scene.genetic = bpy.props.PointerProperty(type=settings.GeneticSettings)
    bpy.types.TOPBAR_MT_file_export.append(export.menu_entry)
    upkeep.register()


def unregister() -> None:
    upkeep.unregister()
    sliders.unregister()
    bpy.types.TOPBAR_MT_file_export.remove(export.menu_entry)
    del bpy.types.Scene.genetic
    for one in reversed(_CLASSES):
        bpy.utils.unregister_class(one)
