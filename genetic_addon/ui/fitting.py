"""The Fitting Room: the active character's own genes, sex, age and expressions."""

import json
from typing import Any

import bpy
import numpy as np
from bpy.props import BoolProperty, EnumProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, Menu, PropertyGroup, UILayout

from ..blender import expressions, linked, stage, store
from ..blender.cast import Actor
from ..body.colour import linear_to_srgb
from ..genetics import Gene, Individual
from ..genetics.genes import SEXES
from ..jobs.progress import Steps
from ..jobs.scene import fitting
from ..jobs.scene.ledger import Ledger, peek
from ..jobs.scene.reading import is_ready, preparing
from . import sliders, upkeep
from .operators import Action, Job, needs_character
from .panels import SpeciesTab, big, paragraph
from .parents import AGE_LIMITS, SEX_ITEMS
from .state import active_actor, selected_actors, stored, title

_LOCKS = "genetic_locks"
"""On the scene: the features that Randomise leaves alone."""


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


class _OnCharacter(Action):
    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_character(context)


class GENETIC_OT_start_fitting(_OnCharacter, Job):
    """Read the template, so that the sliders can follow the mouse. Needed once after opening a file"""

    bl_idname = "genetic.start_fitting"
    bl_label = "Start Fitting"
    bl_options = set()

    def steps(self, context: Context) -> Steps[None]:
        yield from preparing(active_actor(context).holder)


class GENETIC_OT_randomise(_OnCharacter):
    """Give the selected characters new genes, but for the locked features"""

    bl_idname = "genetic.randomise"
    bl_label = "Randomise"

    seed: IntProperty(name="Seed", description="Another number gives another character", min=0)

    def invoke(self, context: Context, event: Event) -> Any:
        self.seed += 1
        return self.execute(context)

    def run(self, context: Context) -> None:
        for actor in selected_actors(context) or [active_actor(context)]:
            fitting.randomise_genes(actor, self.seed, _locks(context))


def _locks(context: Context) -> list[str]:
    return json.loads(context.scene.get(_LOCKS, "[]"))


class GENETIC_OT_lock_feature(Action):
    """Keep this feature as it is when randomising"""

    bl_idname = "genetic.lock_feature"
    bl_label = "Lock Feature"
    bl_options = {"UNDO", "INTERNAL"}

    feature: StringProperty(description="The feature to lock, or to unlock")

    def run(self, context: Context) -> None:
        context.scene[_LOCKS] = json.dumps(sorted(set(_locks(context)) ^ {self.feature}))


class GENETIC_OT_set_expression(_OnCharacter):
    """Give this character an expression, with a slider of its own that can be keyframed"""

    bl_idname = "genetic.set_expression"
    bl_label = "Add Expression"

    name: StringProperty(name="Expression", description="The shape key's name", options={"HIDDEN"})
    value: FloatProperty(name="Value", description="How much of it shows", default=1, soft_min=0, soft_max=1)

    def run(self, context: Context) -> None:
        fitting.set_expression(active_actor(context), self.name, self.value)


class GENETIC_OT_remove_expression(_OnCharacter):
    """Take this expression off the character, and free its memory"""

    bl_idname = "genetic.remove_expression"
    bl_label = "Remove Expression"

    name: StringProperty(description="The shape key's name", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        fitting.set_expression(active_actor(context), self.name, None)


class GENETIC_OT_make_editable(_OnCharacter, Job):
    """Turn this character into an ordinary one, with its own meshes, materials and live shape keys, and
    the template's control rig if there is one. It no longer follows the template or its genome"""

    bl_idname = "genetic.make_editable"
    bl_label = "Make Editable"

    @classmethod
    def obstacle(cls, context: Context) -> str:
        return needs_character(context) or ("" if context.mode == "OBJECT" else "Go to Object Mode first")

    def steps(self, context: Context) -> Steps[None]:
        stage.select([(yield from fitting.editable_steps(active_actor(context)))], whole=False)


def _expression_names(actor: Actor) -> list[str]:
    return json.loads(store.remarks(actor.holder).get("summary", "{}")).get("expressions", [])


class GENETIC_MT_expressions(Menu):
    bl_label = "Add Expression"
    bl_description = "Give this character one of the template's expressions"
    bl_options = {"SEARCH_ON_KEY_PRESS"}

    def draw(self, context: Context) -> None:
        for name in _expression_names(active_actor(context)):
            self.layout.operator("genetic.set_expression", text=name, translate=False).name = name


class _FittingTab(SpeciesTab):
    def fitted(self, context: Context) -> tuple[Actor, Ledger, Individual] | None:
        """The active character, if its species is decoded and has its sliders."""
        actor = active_actor(context)
        ledger = peek(actor.holder) if actor else None
        if actor and not (ledger and sliders.are_for(ledger.species.genes)):
            upkeep.soon()
            return None
        person = fitting.shown_person(actor, ledger) if actor else None
        return (actor, ledger, person) if person else None


class GENETIC_PT_fitting(_FittingTab):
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


class _InFittingRoom(_FittingTab):
    bl_parent_id = "GENETIC_PT_fitting"

    @classmethod
    def poll(cls, context: Context) -> bool:
        return active_actor(context) is not None


class GENETIC_PT_sliders(_InFittingRoom):
    bl_label = "Genes"

    def body(self, layout: UILayout, context: Context, ledger: Ledger) -> None:
        if not (fitted := self.fitted(context)):
            return
        actor, ledger, person = fitted
        own, locks, row = context.scene.genetic.character, _locks(context), layout.row(align=True)
        layout.use_property_split = row.use_property_split = False
        row.prop(own, "search", text="", icon="VIEWZOOM")
        row.prop(own, "passive", text="", icon="GHOST_ENABLED")
        sections: dict[str, list[Gene]] = {}
        for gene in ledger.species.genes:
            if own.search.casefold().replace(" ", "_") in f"{gene.name} {gene.feature}".casefold():
                section = gene.feature if gene.chromosome == "appearance" else gene.chromosome
                sections.setdefault(section, []).append(gene)
        ready = is_ready(actor.holder, ledger)
        for name, genes in sections.items():
            searching = "search" * bool(own.search)
            header, body = layout.panel(f"genetic_{searching}_{name}"[:60], default_closed=not searching)
            header.label(text=title(name), translate=False)
            side = header.row(align=True)
            side.alignment = "RIGHT"
            if giver := ledger.person(person.origins.get(name, "")):
                origin = side.row()
                origin.active = False
                origin.label(text=f"from {giver.name.partition(' ')[0]}", translate=False)
            icon: Any = "LOCKED" if name in locks else "UNLOCKED"
            side.operator("genetic.lock_feature", text="", icon=icon, emboss=False).feature = name
            if body:
                column = body.column(align=True)
                column.enabled = ready
                for gene in genes:
                    _draw_gene(column, context, gene, person if own.passive else None)


def _draw_gene(layout: UILayout, context: Context, gene: Gene, carrier: Individual | None) -> None:
    row = layout.split(factor=0.76, align=True) if carrier else layout
    label = title(gene.name.removeprefix(gene.feature.removesuffix("s") + "_"))
    text = "" if gene.kind in ("colour", "choice") and gene.name == gene.feature else label
    row.prop(
        context.scene.genetic_sliders, sliders.property_of(gene.name), text=text, slider=True, translate=False
    )
    if carrier and not gene.inherited:
        row.label(text="")
    elif carrier and isinstance(value := carrier.passive[gene.name], tuple):
        row.template_node_socket(color=(*linear_to_srgb(np.array(value)), 1.0))
    elif carrier:
        row.label(text=f" {value:.2f}" if isinstance(value, float) else f" {value}", translate=False)


class GENETIC_PT_expressions(_InFittingRoom):
    bl_label = "Expressions"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, ledger: Ledger) -> None:
        actor, column = active_actor(context), layout.column(align=True)
        column.use_property_split = False
        for name in expressions.in_use(actor.rig):
            if expressions.property_name(name) in actor.rig:
                row = column.row(align=True)
                row.prop(actor.rig, expressions.path_of(name), text=name, slider=True, translate=False)
                row.operator("genetic.remove_expression", text="", icon="X").name = name
        if _expression_names(actor):
            layout.menu("GENETIC_MT_expressions")
        else:
            paragraph(layout, "The template has no expression keys.")


CLASSES = (
    GeneticCharacter,
    GENETIC_OT_start_fitting,
    GENETIC_OT_randomise,
    GENETIC_OT_lock_feature,
    GENETIC_OT_set_expression,
    GENETIC_OT_remove_expression,
    GENETIC_OT_make_editable,
    GENETIC_MT_expressions,
    GENETIC_PT_fitting,
    GENETIC_PT_sliders,
    GENETIC_PT_expressions,
)
