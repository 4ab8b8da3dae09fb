"""The Dominance panel says which values win when a child gets unlike ones from its parents."""

from __future__ import annotations

import math
import re
from typing import Any

import numpy as np
from bpy.props import BoolProperty, FloatProperty, IntProperty, StringProperty
from bpy.types import Context, Event, UILayout

from ...diagnostics import GeneticError
from ...genetics import Dominance, Gene
from ...genetics.genes import BODY, Value
from ...math3d.colour import linear_to_srgb
from ...scene.clothes import dressing
from ...scene.state import SpeciesState
from ..common.operators import Action, DialogAction
from ..common.panels import SpeciesTab, paragraph
from ..common.state import peek_in, species_block_in, state_in, tidy, title


def _genes(self: Any, context: Context, text: str) -> list[str]:
    genes = state.species.genes if (state := peek_in(context)) else ()
    return [gene.name for gene in genes if gene.inherited and not gene.blends and gene.name != BODY]


def _named_values(gene: Gene) -> dict[str, Value]:
    """Return the values that can dominate in a gene, by what they are called."""
    if gene.kind == "boolean":
        return {"yes": True, "no": False}
    names = {"colour": ("dark", "light"), "real": gene.labels}.get(gene.kind, [o.name for o in gene.options])
    return {name: name for name in names}


def _values(self: Any, context: Context, text: str) -> list[str]:
    state = peek_in(context)
    return (
        list(_named_values(state.species.genes[self.gene]))
        if state and self.gene in state.species.genes
        else []
    )


def _choose_first(self: Any, context: Context) -> None:
    if (known := _values(self, context, "")) and self.value not in known:
        self.value = known[0]


def _in_words(value: Value) -> str:
    if isinstance(value, tuple):
        return "#" + "".join(
            f"{round(255 * float(channel)):02x}" for channel in linear_to_srgb(np.array(value))
        )
    return ("yes" if value else "no") if isinstance(value, bool) else str(value)


class GENETIC_OT_set_dominance(DialogAction):
    """Let one value of a gene win over the others in children, as brown eyes do over blue"""

    bl_idname = "genetic.set_dominance"
    bl_label = "Add Dominant Value"

    index: IntProperty(
        description="The entry to change, or -1 to add one", default=-1, options={"HIDDEN", "SKIP_SAVE"}
    )
    gene: StringProperty(
        name="Gene", description="A gene that is inherited", search=_genes, update=_choose_first
    )
    value: StringProperty(
        name="Winner",
        description="The value that wins. For a colour it may be a code, such as #4a2a12",
        search=_values,
    )
    always: BoolProperty(
        name="Always Wins", description="Whether it shows whenever a child has it", default=True
    )
    odds: FloatProperty(
        name="Odds", description="How many times as likely it is to show", default=3, min=0.01, soft_max=20
    )

    def invoke(self, context: Context, event: Event) -> Any:
        for entry in state_in(context).breeding.dominance[self.index : self.index + 1]:
            self.gene, self.always = entry.gene, math.isinf(entry.weight)
            self.value, self.odds = _in_words(entry.value), self.odds if self.always else entry.weight
        return super().invoke(context, event)

    def draw(self, context: Context) -> None:
        self.layout.use_property_split = True
        for name in ("gene", "value", "always", *["odds"] * (not self.always)):
            self.layout.prop(self, name)

    def run(self, context: Context) -> None:
        if not self.gene or not self.value:
            raise GeneticError("No gene or no winner is given. Choose both.")
        gene = state_in(context).species.genes[self.gene]
        value = _named_values(gene).get(self.value, self.value)
        if gene.kind == "real" and re.fullmatch(r"-?\d*\.?\d+", self.value):
            value = float(self.value)
        entry = Dominance(self.gene, value, math.inf if self.always else tidy(self.odds))
        dressing.set_dominance(species_block_in(context), None if self.index < 0 else self.index, entry)


class GENETIC_OT_remove_dominance(Action):
    """Let this value show no more often than any other"""

    bl_idname = "genetic.remove_dominance"
    bl_label = "Remove Dominant Value"
    bl_options = {"UNDO", "INTERNAL"}

    index: IntProperty(description="The entry to remove", options={"HIDDEN"})

    def run(self, context: Context) -> None:
        dressing.set_dominance(species_block_in(context), self.index, None)


class GENETIC_PT_dominance(SpeciesTab):
    bl_label = "Dominance"
    bl_parent_id = "GENETIC_PT_wardrobe"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        column = layout.column(align=True)
        for index, entry in enumerate(state.breeding.dominance):
            odds = "" if math.isinf(entry.weight) else f" {entry.weight:g} to 1"
            row, text = column.row(align=True), f"{title(entry.gene)}: {_in_words(entry.value)} wins{odds}"
            row.operator("genetic.set_dominance", text=text, translate=False).index = index
            row.operator("genetic.remove_dominance", text="", icon="X").index = index
        if not state.breeding.dominance:
            paragraph(layout, "A child is as likely to show its mother's value as its father's.")
        layout.operator("genetic.set_dominance", icon="ADD")


CLASSES = (GENETIC_OT_set_dominance, GENETIC_OT_remove_dominance, GENETIC_PT_dominance)
