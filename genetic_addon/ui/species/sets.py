"""The Sets panel shows which parts are worn together and which are mixed, and corrects that."""

from __future__ import annotations

from itertools import pairwise

from bpy.props import BoolProperty, StringProperty
from bpy.types import Context, UILayout

from ...body.wardrobe.corrections import can_join, sets_of
from ...scene.clothes.sets import join_sets, switch_set
from ...scene.state import SpeciesState
from ..common.operators import Action
from ..common.panels import SpeciesTab, paragraph
from ..common.state import species_block_in


class GENETIC_OT_switch_set(Action):
    bl_idname = "genetic.switch_set"
    bl_label = "Switch Set"
    bl_description = "Say whether new characters may wear this set of parts"
    bl_options = {"UNDO", "INTERNAL"}

    gene: StringProperty(description="The gene that chooses the set")
    option: StringProperty(description="The set's name")
    on: BoolProperty(description="Whether it is drawn")

    def run(self, context: Context) -> None:
        switch_set(species_block_in(context), self.gene, self.option, self.on)


class GENETIC_OT_join_sets(Action):
    bl_idname = "genetic.join_sets"
    bl_label = "Wear Together"
    bl_description = "Take the parts above and those below from the same parent, because they do not mix well"
    bl_options = {"UNDO", "INTERNAL"}

    first: StringProperty(description="The gene that will choose both")
    second: StringProperty(description="The gene that is removed")

    def run(self, context: Context) -> None:
        join_sets(species_block_in(context), self.first, self.second)


class GENETIC_PT_sets(SpeciesTab):
    bl_label = "Sets"
    bl_parent_id = "GENETIC_PT_wardrobe"
    bl_options = {"DEFAULT_CLOSED"}

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        sets = sets_of(state.species)
        if not sets:
            paragraph(layout, "Everyone wears the same parts.", "INFO")
        for before, gene in pairwise(["", *sets]):
            if before and can_join(state.species, before, gene):
                button = layout.operator("genetic.join_sets", icon="LINKED")
                button.first, button.second = before, gene
            column = layout.box().column(align=True)
            column.label(text=gene, translate=False)
            for one in sets[gene]:
                row, on = column.row(), one.option.weight > 0
                row.alignment = "LEFT"
                icon, text = "CHECKBOX_HLT" if on else "CHECKBOX_DEHLT", " + ".join(one.titles) or "Nothing"
                button = row.operator(
                    "genetic.switch_set", text=text, icon=icon, emboss=False, translate=False
                )
                button.gene, button.option, button.on = gene, one.option.name, not on


CLASSES = (GENETIC_OT_switch_set, GENETIC_OT_join_sets, GENETIC_PT_sets)
