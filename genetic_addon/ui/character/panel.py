"""The Fitting Room's main panel edits a character's name, sex, age and height, or makes it editable."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...blender.spawn import linked, placement
from ...body.cast.stature import height_gene
from ...genetics.genes import SEXES
from ...jobs.progress import Steps
from ...scene import casting, characters, spawning
from ...scene.state import SpeciesState, cache_of
from ..common import viewport
from ..common.operators import Job, needs_character, needs_object_mode
from ..common.panels import big, paragraph
from ..common.state import required_character, stored
from ..species.parents import AGE_LIMITS, SEX_ITEMS
from . import expressions, genes, relatives, sliders
from .bases import FittingTab, OnCharacter


def _detail(kind: Any, field: str, **options: Any) -> Any:
    """Return a property for the name, sex or age of the active character."""

    def read(_: Any, state: SpeciesState) -> Any:
        character = required_character(bpy.context)
        value = getattr(state.person(character.id, character.age), field, None)
        return value and SEXES.index(value) if field == "sex" else value

    def write(_: Any, species_block: Text, value: Any) -> None:
        if field == "age":
            casting.edit_age(sliders.edited(bpy.context), value)
        elif field == "sex":
            casting.edit_sex(sliders.edited(bpy.context), SEXES[value])
        else:
            characters.set_details(species_block, required_character(bpy.context).id, name=value)

    return stored(kind, "fitting", read, write, sliders.active_species_block, **options)


def _read_height(_: Any, state: SpeciesState) -> float | None:
    character = required_character(bpy.context)
    ready = bpy.app.background or cache_of(character.species_block).is_ready()
    return 100 * casting.height_of(character) if ready else None


def _write_height(_: Any, species_block: Text, value: float) -> None:
    casting.edit_height(sliders.edited(bpy.context), value / 100)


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
    age: _detail(
        FloatProperty,
        "age",
        name="Age",
        description="In years. The face, figure and hair follow, and the genes stay",
        **AGE_LIMITS,
    )
    height: stored(
        FloatProperty,
        "fitting",
        _read_height,
        _write_height,
        sliders.active_species_block,
        name="Height (cm)",
        description="To the top of the head, in centimetres. The age and the height gene's range limit it",
        min=0,
        precision=0,
        step=100,
    )
    search: StringProperty(
        name="Search",
        description="Show only the genes whose name or feature has this",
        options={"TEXTEDIT_UPDATE"},
    )
    passive: BoolProperty(
        name="Hidden Traits",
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


class GENETIC_OT_show_ages(OnCharacter, Job):
    """Stand this character in a row at several ages, from childhood to old age"""

    bl_idname = "genetic.show_ages"
    bl_label = "Show at Several Ages"

    def steps(self, context: Context) -> Steps[None]:
        character = required_character(context)
        made = yield from spawning.ages_steps(character.species_block, context.scene, character.id)
        viewport.present(context, made.characters)
        self.say(f"{made.collection.name}: one genome, so a change to a gene shows in all")


class GENETIC_PT_fitting(FittingTab):
    bl_label = "Fitting Room"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "fitting"

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        if not (shown := self.active_genome(context)):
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
        if ready:
            row = column.row()
            row.enabled = bool(height_gene(state.species))
            row.prop(own, "height")
        if len(context.view_layer.objects.selected[:2]) > 1 and len(sliders.edited(context)) > 1:
            paragraph(layout, "Changes apply to all selected characters.", "COMMUNITY")
        if person.group or state.breeding.groups:
            paragraph(layout, f"Group: {person.group}" if person.group else "In no group", "GROUP")
        if person.parents:
            parents = filter(None, map(state.person, person.parents))
            paragraph(layout, "Child of " + " and ".join(parent.name for parent in parents))
        row = layout.row(align=True)
        row.operator("genetic.randomise", icon="FILE_REFRESH")
        row.operator("genetic.make_editable")
        layout.operator("genetic.show_ages", icon="TIME")


CLASSES = (
    GeneticCharacter,
    GENETIC_OT_start_fitting,
    GENETIC_OT_make_editable,
    GENETIC_OT_show_ages,
    GENETIC_PT_fitting,
    *relatives.CLASSES,
    *genes.CLASSES,
    *expressions.CLASSES,
)
