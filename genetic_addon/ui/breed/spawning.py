"""The Family Tree and Crowd panels breed people and stand them in the scene."""

from __future__ import annotations

from typing import Any

from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ...blender.spawn import character_objects, placement
from ...diagnostics import GeneticError
from ...genetics import Breeding
from ...genetics.breeding.groups import group_names
from ...genetics.individual import OLDEST
from ...jobs.progress import Steps
from ...scene import exporting, spawning
from ...scene.state import SpeciesState, state_of
from ..common import viewport
from ..common.operators import Action, FileAction, Job
from ..common.panels import SpeciesTab, big
from ..common.placement import PlacementOptions, chosen_layout, draw_placement
from ..common.state import selected_characters, species_block_in, species_groups
from .inheritance import VARIETY
from .litter import chosen_couple

_FAMILY = ("generations", "children", "seed")
_CROWD = ("count", "generations", "seed")
_CAST = ("youngest", "oldest", "group")
_YEARS: dict[str, Any] = {"min": 0, "soft_min": 3, "soft_max": 90, "max": OLDEST}


class _FamilyOptions:
    generations: IntProperty(
        name="Generations",
        description="How many rows the tree has, counting the first couple",
        default=3,
        min=1,
        soft_max=5,
        max=8,
    )
    children: IntProperty(
        name="Children",
        description="How many children each couple has",
        default=2,
        min=1,
        soft_max=5,
        max=100,
    )
    seed: IntProperty(name="Seed", description="Another number gives another family", default=1, min=0)


def _renders_names(self: Any) -> bool:
    return placement.renders_labels(self.id_data)


def _render_names(self: Any, shown: bool) -> None:
    placement.render_labels(self.id_data, shown)


class GeneticFamily(_FamilyOptions, PropertyGroup):
    render_names: BoolProperty(
        name="Render Names",
        description="Show the name labels and the lines of family trees in renders too",
        get=_renders_names,
        set=_render_names,
        options=set(),
    )


class GENETIC_OT_spawn_family(_FamilyOptions, Job):
    """Breed several generations and lay them out as a family tree.
    It starts from the Litter panel's mother and father, if they are chosen"""

    bl_idname = "genetic.spawn_family"
    bl_label = "Spawn Family"

    def steps(self, context: Context) -> Steps[None]:
        species_block, settings = species_block_in(context), context.scene.genetic
        self.share(settings.family)
        couple = chosen_couple(settings.litter, state_of(species_block))
        numbers = {name: getattr(self, name) for name in _FAMILY}
        made = yield from spawning.family_steps(species_block, context.scene, couple, **numbers)
        viewport.present(context, made.characters)
        self.say(f"{made.collection.name}: {len(made.characters)} members")


class _CrowdOptions(PlacementOptions):
    count: IntProperty(
        name="Count",
        description="How many people the crowd has",
        default=24,
        min=1,
        soft_max=1000,
        max=100_000,
    )
    generations: IntProperty(
        name="Generations",
        description="With 1, all are children of the parents. With more, the crowd is made of families",
        default=1,
        min=1,
        soft_max=10,
        max=1000,
    )
    seed: IntProperty(name="Seed", description="Another number gives another crowd", default=1, min=0)
    youngest: IntProperty(
        name="Youngest",
        description="Nobody in the crowd is younger than this, in years",
        default=int(Breeding.ages[0]),
        **_YEARS,
    )
    oldest: IntProperty(
        name="Oldest",
        description="Nobody in the crowd is older than this, in years",
        default=int(Breeding.ages[1]),
        **_YEARS,
    )
    group: StringProperty(
        name="Group", description="The group that all belong to. Empty for any", search=species_groups
    )


class GeneticCrowd(_CrowdOptions, PropertyGroup):
    pass


class GENETIC_OT_spawn_crowd(_CrowdOptions, Job):
    """Breed a crowd from the parents, and stand it in the scene with nobody overlapping"""

    bl_idname = "genetic.spawn_crowd"
    bl_label = "Spawn Crowd"

    variety: FloatProperty(**VARIETY)

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        self.layout.prop(self, "variety", slider=True)
        draw_placement(self.layout, self, *_CROWD, *_CAST)

    def steps(self, context: Context) -> Steps[None]:
        settings = context.scene.genetic.crowd
        self.share(settings)
        self.share(context.scene.genetic.inheritance)
        if self.youngest > self.oldest:
            raise GeneticError(f"The youngest, {self.youngest}, is older than the oldest. Lower it.")
        numbers = {name: getattr(self, name) for name in (*_CROWD, "gap", "group")}
        ages = (float(self.youngest), float(self.oldest))
        numbers["ages"] = None if ages == Breeding.ages else ages  # Left alone, they are the species' own.
        made = yield from spawning.crowd_steps(
            species_block_in(context), context.scene, chosen_layout(self, context), **numbers
        )
        settings.seed = self.seed + 1  # Or a second crowd would be the same people again.
        viewport.present(context, made.characters, tilt=25)
        self.say(f"Spawned {len(made.characters):,} with seed {self.seed}")


class GENETIC_OT_export_pedigree(FileAction, Action):
    """Draw the family tree of the selected characters, or of all that are spawned, as an SVG picture"""

    bl_idname = "genetic.export_pedigree"
    bl_label = "Export Pedigree"
    bl_options = set()
    suffix = ".svg"

    filter_glob: StringProperty(default="*.svg", options={"HIDDEN"})
    check_existing: BoolProperty(default=True, options={"HIDDEN"})
    only_selected: BoolProperty(
        name="Only Selected", description="Draw only the selected characters and their ancestors"
    )

    def run(self, context: Context) -> None:
        species_block = species_block_in(context)
        chosen = selected_characters(context, species_block)
        drawn = chosen if self.only_selected else character_objects.spawned(species_block)
        self.say(f"Drew {exporting.export_pedigree(species_block, drawn, self.path())} in {self.path()}")


class GENETIC_PT_family(SpeciesTab):
    bl_label = "Family Tree"
    bl_parent_id = "GENETIC_PT_breed"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        column = layout.column()
        for name in _FAMILY:
            column.prop(context.scene.genetic.family, name)
        column.prop(context.scene.genetic.family, "render_names")
        big(layout).operator("genetic.spawn_family", icon="OUTLINER")


class GENETIC_PT_crowd(SpeciesTab):
    bl_label = "Crowd"
    bl_parent_id = "GENETIC_PT_breed"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings = context.scene.genetic
        layout.prop(settings.inheritance, "variety", slider=True)
        grouped = any(group_names(state.base, state.breeding)) or settings.crowd.group
        draw_placement(layout, settings.crowd, *_CROWD, *(_CAST if grouped else _CAST[:-1]))
        big(layout).operator("genetic.spawn_crowd", icon="COMMUNITY")


CLASSES = (
    GeneticFamily,
    GeneticCrowd,
    GENETIC_OT_spawn_family,
    GENETIC_OT_spawn_crowd,
    GENETIC_OT_export_pedigree,
    GENETIC_PT_family,
    GENETIC_PT_crowd,
)
