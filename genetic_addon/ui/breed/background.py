"""The Background Crowd panel."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.props import IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...jobs.progress import Steps
from ...scene.background import background_steps
from ...scene.state import SpeciesState
from ...wording import counted
from ..common.operators import Job
from ..common.panels import SpeciesTab, big
from ..common.placement import PlacementOptions, chosen_layout, draw_placement, object_named
from ..common.state import species_block_in
from ..motion.state import takes_in

_FIELDS = ("count", "bodies", "seed", "take", "focus")


def _takes(self: Any, context: Context, text: str) -> list[str]:
    return [take.name for take in takes_in(context)]


def _objects(self: Any, context: Context, text: str) -> list[str]:
    return [item.name for item in context.scene.objects if item.parent is None]


class _Options(PlacementOptions):
    count: IntProperty(
        name="Count", description="How many", default=1000, min=1, soft_max=100_000, max=1_000_000
    )
    bodies: IntProperty(
        name="Bodies", description="How many characters the instances show", default=24, min=1, max=256
    )
    seed: IntProperty(name="Seed", description="Another number gives another crowd", default=1, min=0)
    take: StringProperty(
        name="Take", description="What they play. Empty for the take that moves least", search=_takes
    )
    focus: StringProperty(name="Face", description="An object that they all turn to", search=_objects)


class GeneticBackground(_Options, PropertyGroup):
    pass


class GENETIC_OT_spawn_background(_Options, Job):
    """Fill the distance with instances of a few animated bodies, each in colours of its own"""

    bl_idname = "genetic.spawn_background"
    bl_label = "Spawn Background Crowd"

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        draw_placement(self.layout, self, *_FIELDS)

    def steps(self, context: Context) -> Steps[None]:
        settings, objects = context.scene.genetic.background, context.scene.objects
        self.share(settings)
        focus = self.focus and object_named(context, self.focus, objects.keys())
        made = yield from background_steps(
            species_block_in(context),
            context.scene,
            chosen_layout(self, context),
            focus=np.array(focus.matrix_world.translation) if focus else None,
            **{name: getattr(self, name) for name in ("count", "bodies", "seed", "gap", "take")},
        )
        settings.seed = self.seed + 1
        bodies = "1 body" if len(made.characters) == 1 else f"{len(made.characters)} bodies"
        self.say(f"{made.collection.name}: {counted(self.count, 'instance')} of {bodies}")


class GENETIC_PT_background(SpeciesTab):
    bl_label = "Background Crowd"
    bl_parent_id = "GENETIC_PT_spawn"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        draw_placement(layout, context.scene.genetic.background, *_FIELDS)
        big(layout).operator("genetic.spawn_background", icon="PARTICLES")


CLASSES = (GeneticBackground, GENETIC_OT_spawn_background, GENETIC_PT_background)
