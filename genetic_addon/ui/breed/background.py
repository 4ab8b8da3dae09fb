"""The Background Crowd panel."""

from __future__ import annotations

from typing import Any

import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, PointerProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...blender.spawn.character_objects import is_spawned
from ...blender.spawn.instances import is_background
from ...jobs.audiences import Mood
from ...jobs.progress import Steps
from ...math3d.arrays import Floats
from ...scene.audience import Seating, audience_steps
from ...scene.background import background_steps
from ...scene.state import SpeciesState
from ...wording import counted
from ..common import viewport
from ..common.operators import Job
from ..common.panels import SpeciesTab, big
from ..common.placement import PlacementOptions, chosen_layout, draw_placement, object_named
from ..common.state import SHARE, species_block_in
from ..motion.state import takes_in

_FIELDS = ("count", "bodies", "seed", "take", "focus")


def _takes(self: Any, context: Context, text: str) -> list[str]:
    return [take.name for take in takes_in(context)]


def _objects(self: Any, context: Context, text: str) -> list[str]:
    return [item.name for item in context.scene.objects if item.parent is None]


class _Options(PlacementOptions):
    count: IntProperty(
        name="Count",
        description="How many people stand or sit in the crowd",
        default=1000,
        min=1,
        soft_max=100_000,
        max=1_000_000,
    )
    bodies: IntProperty(
        name="Bodies", description="How many characters the instances show", default=24, min=1, max=256
    )
    seed: IntProperty(name="Seed", description="Another number gives another crowd", default=1, min=0)
    take: StringProperty(
        name="Take", description="What they play. Empty for the take that moves least", search=_takes
    )
    focus: StringProperty(name="Look At", description="An object that they all turn to", search=_objects)


def _stands(self: Any, context: Context, text: str) -> list[str]:
    kinds = ("MESH", "EMPTY")
    found = (item for item in context.scene.objects if item.type in kinds and not is_spawned(item))
    return [item.name for item in found if not is_background(item)]


def _stand_groups(self: Any, context: Context, text: str) -> list[str]:
    stand = context.scene.objects.get(self.stand)
    return list(stand.vertex_groups.keys()) if stand else []


def _share(name: str, description: str, default: float) -> Any:
    return FloatProperty(name=name, description=description, default=default, **SHARE)


class _AudienceOptions(PlacementOptions):
    count: IntProperty(
        name="Count",
        description="How many people come. On your own stand there are at most as many as it has seats",
        default=2000,
        min=1,
        soft_max=50_000,
        max=200_000,
    )
    seated: BoolProperty(
        name="Seated", description="Put them on the seats of a stand, instead of on the ground", default=True
    )
    stand: StringProperty(
        name="Stand",
        description="The mesh with rows, benches or chairs, or the parent of such meshes. "
        "Leave it empty to get a plain stand of the right size",
        search=_stands,
    )
    seats: StringProperty(
        name="Only On",
        description="A vertex group of the stand that marks the faces to sit on. Empty for every seat",
        search=_stand_groups,
    )
    focus: StringProperty(
        name="Look At",
        description="An object that they turn to. Without one, each faces the way that its seat does",
        search=_objects,
    )
    watching: _share("Watching", "How many only watch, beside those who clap and cheer", Mood.watching)
    clapping: _share("Clapping", "How many clap, beside those who watch and cheer", Mood.clapping)
    cheering: _share("Cheering", "How many cheer, beside those who watch and clap", Mood.cheering)
    standing: _share("On Their Feet", "The share of those who clap or cheer that stand up", Mood.standing)
    take: StringProperty(
        name="Only Take", description="A take that all play, in place of the mix above", search=_takes
    )
    bodies: IntProperty(
        name="Bodies",
        description="How many different characters are repeated. More look better from near, and play slower",
        default=32,
        min=1,
        max=256,
    )
    seed: IntProperty(name="Seed", description="Another number gives another audience", default=1, min=0)


class GeneticAudience(_AudienceOptions, PropertyGroup):
    pass


class GeneticBackground(_Options, PropertyGroup):
    kind: EnumProperty(
        name="Kind",
        description="What sort of background crowd to spawn",
        items=[
            ("CROWD", "Crowd", "People who stand on the ground, and all play one take"),
            ("AUDIENCE", "Audience", "People in a stand or on their feet, who watch, clap and cheer"),
        ],
    )
    audience: PointerProperty(type=GeneticAudience)


def _focus(options: Any, context: Context) -> Floats | None:
    if not options.focus:
        return None
    return np.array(
        object_named(context, options.focus, context.scene.objects.keys()).matrix_world.translation
    )


def _draw_audience(layout: UILayout, options: Any) -> None:
    column = layout.column()
    column.prop(options, "count")
    column.prop(options, "seated")
    if options.seated:
        column.prop(options, "stand", placeholder="A new plain stand", icon="MESH_DATA")
        if options.stand:
            column.prop(options, "seats", placeholder="Every seat", icon="GROUP_VERTEX")
        column.prop(options, "gap")
    else:
        draw_placement(column, options)
    column.prop(options, "focus", placeholder="The front", icon="OBJECT_DATA")
    mix = layout.column(align=True)
    mix.active = not options.take
    for name in ("watching", "clapping", "cheering", *("standing",) * options.seated):
        mix.prop(options, name)
    column = layout.column()
    for name in ("take", "bodies", "seed"):
        column.prop(options, name)


class GENETIC_OT_spawn_audience(_AudienceOptions, Job):
    """Fill a stand with instances of a few bodies that watch, clap and cheer, each in colours of its own"""

    bl_idname = "genetic.spawn_audience"
    bl_label = "Spawn Audience"

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        _draw_audience(self.layout, self)

    def steps(self, context: Context) -> Steps[None]:
        settings = context.scene.genetic.background.audience
        self.share(settings)
        made = yield from audience_steps(
            species_block_in(context),
            context.scene,
            self._seating(context) if self.seated else chosen_layout(self, context),
            Mood(self.watching, self.clapping, self.cheering, self.standing),
            focus=_focus(self, context),
            **{name: getattr(self, name) for name in ("count", "bodies", "seed", "gap", "take")},
        )
        settings.seed = self.seed + 1
        viewport.look_at(context, *made.corners, tilt=12)
        self.say(f"{made.spawned.collection.name}: {made.count:,} strong. Space plays the timeline")

    def _seating(self, context: Context) -> Seating:
        if not self.stand:
            return Seating()
        return Seating(object_named(context, self.stand, _stands(self, context, "")), self.seats)


class GENETIC_OT_spawn_background(_Options, Job):
    """Fill the distance with instances of a few animated bodies, each in colours of its own"""

    bl_idname = "genetic.spawn_background"
    bl_label = "Spawn Background Crowd"

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        draw_placement(self.layout, self, *_FIELDS)

    def steps(self, context: Context) -> Steps[None]:
        settings = context.scene.genetic.background
        self.share(settings)
        made = yield from background_steps(
            species_block_in(context),
            context.scene,
            chosen_layout(self, context),
            focus=_focus(self, context),
            **{name: getattr(self, name) for name in ("count", "bodies", "seed", "gap", "take")},
        )
        settings.seed = self.seed + 1
        bodies = "1 body" if len(made.characters) == 1 else f"{len(made.characters)} bodies"
        self.say(f"{made.collection.name}: {counted(self.count, 'instance')} of {bodies}")


class GENETIC_PT_background(SpeciesTab):
    bl_label = "Background Crowd"
    bl_parent_id = "GENETIC_PT_breed"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings, kinds = context.scene.genetic.background, layout.row()
        kinds.use_property_split = False
        kinds.prop(settings, "kind", expand=True)
        if settings.kind == "AUDIENCE":
            _draw_audience(layout, settings.audience)
            big(layout).operator("genetic.spawn_audience", icon="COMMUNITY")
        else:
            draw_placement(layout, settings, *_FIELDS)
            big(layout).operator("genetic.spawn_background", icon="PARTICLES")


CLASSES = (
    GeneticAudience,
    GeneticBackground,
    GENETIC_OT_spawn_background,
    GENETIC_OT_spawn_audience,
    GENETIC_PT_background,
)
