"""The Spawn panel spawns family trees and crowds, and selects relatives."""

from __future__ import annotations

from typing import Any

from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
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
from ..common.operators import Action, FileAction, Job, needs_character, needs_object_mode
from ..common.panels import SpeciesTab, big
from ..common.placement import PlacementOptions, chosen_layout, draw_placement
from ..common.state import peek_in, required_character, selected_characters, species_block_in
from .inheritance import VARIETY
from .litter import chosen_couple

_FAMILY = ("generations", "children", "seed")
_CROWD = ("count", "generations", "seed")
_CAST = ("youngest", "oldest", "group")
_YEARS: dict[str, Any] = {"min": 0, "soft_min": 3, "soft_max": 90, "max": OLDEST}


class _FamilyOptions:
    generations: IntProperty(
        name="Generations", description="Counting the first couple", default=3, min=1, soft_max=5, max=8
    )
    children: IntProperty(
        name="Children", description="Of each couple", default=2, min=1, soft_max=5, max=100
    )
    seed: IntProperty(name="Seed", description="Another number gives another family", default=1, min=0)


class GeneticFamily(_FamilyOptions, PropertyGroup):
    pass


class GENETIC_OT_spawn_family(_FamilyOptions, Job):
    """Breed several generations and lay them out as a family tree.
    It starts from the Breed panel's mother and father, if they are chosen"""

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


def _groups(self: Any, context: Context, text: str) -> list[str]:
    state = peek_in(context)
    return list(filter(None, group_names(state.base, state.breeding))) if state else []


class _CrowdOptions(PlacementOptions):
    count: IntProperty(name="Count", description="How many", default=24, min=1, soft_max=1000, max=100_000)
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
        name="Youngest", description="The least age, in years", default=int(Breeding.ages[0]), **_YEARS
    )
    oldest: IntProperty(
        name="Oldest", description="The greatest age, in years", default=int(Breeding.ages[1]), **_YEARS
    )
    group: StringProperty(
        name="Group", description="The group that all belong to. Empty for any", search=_groups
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


class GENETIC_OT_select_relatives(Action):
    bl_idname = "genetic.select_relatives"
    bl_label = "Select Relatives"
    bl_description = "Select whole characters by how they are related to those selected"

    relation: EnumProperty(
        name="Relation",
        description="Whom to select",
        items=[
            ("parents", "Parents", "The mothers and fathers of the selected characters"),
            ("children", "Children", "The children of the selected characters"),
            ("siblings", "Siblings", "The brothers and sisters of the selected characters"),
            (
                "whole",
                "Whole Character",
                "The rig and every part, to move, duplicate or delete them together",
            ),
        ],
    )
    extend: BoolProperty(name="Extend", description="Keep what is selected already")

    @classmethod
    def description(cls, context: Context, properties: Any) -> str:
        return properties.bl_rna.properties["relation"].enum_items[properties.relation].description

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_character(context) or needs_object_mode(context)

    def run(self, context: Context) -> None:
        species_block = required_character(context).species_block
        found = selected_characters(context, species_block) or [required_character(context)]
        if self.relation != "whole":
            population = state_of(species_block).base
            relatives = getattr(population, self.relation)
            ids = {id for character in found if character.id in population for id in relatives(character.id)}
            near = {collection for character in found[:20] for collection in character.rig.users_collection}
            found = character_objects.nearest_of_each(character_objects.spawned(species_block, ids), near)
        if found:
            placement.select(found, whole=True, extend=self.extend)
        else:
            self.say(f"No {self.relation} in the scene")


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


class GENETIC_PT_spawn(SpeciesTab):
    bl_label = "Spawn"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        column = layout.column()
        for name in _FAMILY:
            column.prop(context.scene.genetic.family, name)
        big(layout).operator("genetic.spawn_family", icon="OUTLINER")


class GENETIC_PT_crowd(SpeciesTab):
    bl_label = "Crowd"
    bl_parent_id = "GENETIC_PT_spawn"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings = context.scene.genetic
        layout.prop(settings.inheritance, "variety", slider=True)
        grouped = any(group_names(state.base, state.breeding)) or settings.crowd.group
        draw_placement(layout, settings.crowd, *_CROWD, *(_CAST if grouped else _CAST[:-1]))
        big(layout).operator("genetic.spawn_crowd", icon="COMMUNITY")


class GENETIC_PT_select(SpeciesTab):
    bl_label = "Select"
    bl_parent_id = "GENETIC_PT_spawn"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        column = layout.column(align=True)
        row = column.row(align=True)
        for relation in ("parents", "children", "siblings"):
            row.operator("genetic.select_relatives", text=relation.title()).relation = relation
        column.operator("genetic.select_relatives", text="Whole Character").relation = "whole"


CLASSES = (
    GeneticFamily,
    GeneticCrowd,
    GENETIC_OT_spawn_family,
    GENETIC_OT_spawn_crowd,
    GENETIC_OT_select_relatives,
    GENETIC_OT_export_pedigree,
    GENETIC_PT_spawn,
    GENETIC_PT_crowd,
    GENETIC_PT_select,
)
