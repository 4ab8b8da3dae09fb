"""The Fitting Room's main panel edits the active character's name, sex and age, or makes it editable."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...blender.spawn import linked, placement
from ...genetics.genes import SEXES
from ...jobs.progress import Steps
from ...scene import characters
from ...scene.state import SpeciesState, cache_of
from ..common.operators import Job, needs_character, needs_object_mode
from ..common.panels import big, paragraph
from ..common.state import required_character, stored
from ..species.parents import AGE_LIMITS, SEX_ITEMS
from . import expressions, genes, sliders
from .bases import FittingTab, OnCharacter


def _detail(kind: Any, field: str, **options: Any) -> Any:
    """Return a property for the name, sex or age of the active character."""

    def read(_: Any, state: SpeciesState) -> Any:
        character = required_character(bpy.context)
        value = getattr(state.person(character.id, character.age), field, None)
        return value and SEXES.index(value) if field == "sex" else value

    def write(_: Any, species_block: Text, value: Any) -> None:
        character = required_character(bpy.context)
        if field == "age":
            characters.set_age(character, value)
        else:
            details = {field: SEXES[value] if field == "sex" else value}
            characters.set_details(species_block, character.id, **details)

    return stored(kind, "fitting", read, write, sliders.active_species_block, **options)


class GeneticCharacter(PropertyGroup):
    label: _detail(
        StringProperty,
        "name",
        name="Name",
        description="The character's name, in the pedigree and in exported files",
    )
    sex: _detail(
        EnumProperty,
        "sex",
        name="Sex",
        description="The same genes show differently on a woman and a man",
        items=SEX_ITEMS,
    )
    age: _detail(FloatProperty, "age", name="Age", description="In years", **AGE_LIMITS)
    search: StringProperty(
        name="Search",
        description="Show only the genes whose name or feature has this",
        options={"TEXTEDIT_UPDATE"},
    )
    passive: BoolProperty(
        name="Passive Alleles",
        description="Beside each gene, show the value that the character carries unseen and may pass on",
    )


class GENETIC_OT_start_fitting(OnCharacter, Job):
    """Read the template, so that the sliders can follow the mouse. Needed once after opening a file"""

    bl_idname = "genetic.start_fitting"
    bl_label = "Start Fitting"
    bl_options = set()

    def steps(self, context: Context) -> Steps[None]:
        yield from cache_of(required_character(context).species_block).compile_steps()


class GENETIC_OT_make_editable(OnCharacter, Job):
    """Turn this character into an ordinary one, with its own meshes, materials and live shape keys, and
    the template's control rig if there is one. It no longer follows the template or its genome"""

    bl_idname = "genetic.make_editable"
    bl_label = "Make Editable"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return needs_character(context) or needs_object_mode(context)

    def steps(self, context: Context) -> Steps[None]:
        placement.select([(yield from characters.editable_steps(required_character(context)))], whole=False)


class GENETIC_PT_fitting(FittingTab):
    bl_label = "Fitting Room"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "fitting"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if not (shown := self.active_genome(context)):
            paragraph(layout, "Click on a spawned character to change its genes.", "RESTRICT_SELECT_OFF")
            return
        character, state, person = shown
        if linked.is_outgrown(context.view_layer.objects.active):
            paragraph(layout, "The template has gained or lost vertices.", "ERROR", alert=True)
            layout.operator("genetic.refresh", icon="FILE_REFRESH")
        if not (ready := cache_of(character.species_block).is_ready()):
            big(layout).operator("genetic.start_fitting", icon="PLAY")
        own, column = context.scene.genetic.character, layout.column()
        column.enabled = ready
        column.prop(own, "label")
        column.row().prop(own, "sex", expand=True)
        column.prop(own, "age", slider=True)
        if person.parents:
            parents = filter(None, map(state.person, person.parents))
            paragraph(layout, "Child of " + " and ".join(parent.name for parent in parents))
        row = layout.row(align=True)
        row.operator("genetic.randomise", icon="FILE_REFRESH")
        row.operator("genetic.make_editable")


CLASSES = (
    GeneticCharacter,
    GENETIC_OT_start_fitting,
    GENETIC_OT_make_editable,
    GENETIC_PT_fitting,
    *genes.CLASSES,
    *expressions.CLASSES,
)
