"""The Fitting Room: the active character's name, sex and age, and making it editable."""

from typing import Any

import bpy
from bpy.props import BoolProperty, EnumProperty, FloatProperty, StringProperty
from bpy.types import Context, PropertyGroup, UILayout

from ..blender import linked, stage
from ..blender.cast import Actor
from ..genetics.genes import SEXES
from ..jobs.progress import Steps
from ..jobs.scene import fitting
from ..jobs.scene.ledger import Ledger
from ..jobs.scene.reading import is_ready, preparing
from . import fitting_expressions, fitting_genes, sliders
from .fitting_state import FittingTab, OnCharacter
from .operators import Job, needs_character, needs_object_mode
from .panels import big, paragraph
from .parents import AGE_LIMITS, SEX_ITEMS
from .state import active_actor, stored


def _actor() -> Actor:
    return active_actor(bpy.context)


def _shown(field: str, ledger: Ledger) -> Any:
    return getattr(fitting.shown_person(_actor(), ledger), field, None)


class GeneticCharacter(PropertyGroup):
    label: stored(
        StringProperty,
        "fitting",
        lambda _, ledger: _shown("name", ledger),
        lambda _, holder, value: fitting.set_details(holder, _actor().id, name=value),
        sliders.actor_holder,
        name="Name",
        description="The character's name, in the pedigree and in exported files",
    )
    sex: stored(
        EnumProperty,
        "fitting",
        lambda _, ledger: int(_shown("sex", ledger) == SEXES[1]),
        lambda _, holder, value: fitting.set_details(holder, _actor().id, sex=SEXES[value]),
        sliders.actor_holder,
        name="Sex",
        description="The same genes show differently on a woman and a man",
        items=SEX_ITEMS,
    )
    age: stored(
        FloatProperty,
        "fitting",
        lambda _, ledger: _shown("age", ledger),
        lambda _, holder, value: fitting.set_age(_actor(), value),
        sliders.actor_holder,
        name="Age",
        description="In years",
        **AGE_LIMITS,
    )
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
        yield from preparing(active_actor(context).holder)


class GENETIC_OT_make_editable(OnCharacter, Job):
    """Turn this character into an ordinary one, with its own meshes, materials and live shape keys, and
    the template's control rig if there is one. It no longer follows the template or its genome"""

    bl_idname = "genetic.make_editable"
    bl_label = "Make Editable"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_character(context) or needs_object_mode(context)

    def steps(self, context: Context) -> Steps[None]:
        stage.select([(yield from fitting.editable_steps(active_actor(context)))], whole=False)


class GENETIC_PT_fitting(FittingTab):
    bl_label = "Fitting Room"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "fitting"

    def body(self, layout: UILayout, context: Context, ledger: Ledger) -> None:
        if not (fitted := self.fitted(context)):
            paragraph(layout, "Click on a spawned character to change its genes.", "RESTRICT_SELECT_OFF")
            return
        actor, ledger, person = fitted
        if linked.is_outgrown(context.view_layer.objects.active):
            paragraph(layout, "The template has gained or lost vertices.", "ERROR", alert=True)
            layout.operator("genetic.refresh", icon="FILE_REFRESH")
        if not (ready := is_ready(actor.holder, ledger)):
            big(layout).operator("genetic.start_fitting", icon="PLAY")
        own, column = context.scene.genetic.character, layout.column()
        column.enabled = ready
        column.prop(own, "label")
        column.row().prop(own, "sex", expand=True)
        column.prop(own, "age", slider=True)
        if person.parents:
            paragraph(layout, "Child of " + " and ".join(ledger.person(id).name for id in person.parents))
        row = layout.row(align=True)
        row.operator("genetic.randomise", icon="FILE_REFRESH")
        row.operator("genetic.make_editable")


CLASSES = (
    GeneticCharacter,
    GENETIC_OT_start_fitting,
    GENETIC_OT_make_editable,
    GENETIC_PT_fitting,
    *fitting_genes.CLASSES,
    *fitting_expressions.CLASSES,
)
