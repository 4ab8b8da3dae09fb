"""The Rules panel edits a species' rules, and shows each rule's mistake under it."""

import contextlib
from typing import Any

from bpy.props import IntProperty, StringProperty
from bpy.types import Context, PropertyGroup, Text, UILayout

from ...diagnostics import GeneticError
from ...scene.genes import change_breeding
from ...scene.state import SpeciesState, state_of
from ..common.operators import Action
from ..common.panels import Rows, SpeciesTab, listed, paragraph
from ..common.state import active_row, peek_in, species_block_in, stored


def _replace_rule(species_block: Text, line: int, lines: list[str]) -> None:
    rules = state_of(species_block).breeding.rules
    change_breeding(species_block, rules=(*rules[:line], *lines, *rules[line + 1 :]))


class GeneticRule(PropertyGroup):
    line: IntProperty(options={"HIDDEN"})
    text: stored(
        StringProperty,
        "rules",
        lambda row, state: active_row(state.breeding.rules, row.line),
        lambda row, species_block, text: _replace_rule(species_block, row.line, text.splitlines()),
        name="Rule",
        description="Applied to every child that is bred. A line that starts with # does nothing",
    )


class GENETIC_OT_add_rule(Action):
    """Add a rule that sets a gene of every child for whom a condition holds"""

    bl_idname = "genetic.add_rule"
    bl_label = "Add Rule"

    text: StringProperty(name="Rule", description="Empty for an example to edit", options={"SKIP_SAVE"})

    def run(self, context: Context) -> None:
        state = state_of(species_block := species_block_in(context))
        gene = next((gene.name for gene in state.species.genes if gene.kind == "real"), "gene")
        quoted = gene if gene.isidentifier() else f"`{gene}`"
        example = f'if sex == "male": {quoted} = father.{quoted}'
        _replace_rule(species_block, len(state.breeding.rules), (self.text or example).splitlines())
        context.scene.genetic.rule_index = len(state.breeding.rules)


class GENETIC_OT_remove_rule(Action):
    """Remove the rule. Those already bred stay as they are"""

    bl_idname = "genetic.remove_rule"
    bl_label = "Remove Rule"

    @classmethod
    def why_disabled(cls, context: Context) -> str:
        return "" if species_block_in(context) and context.scene.genetic.rules else "There are no rules"

    def run(self, context: Context) -> None:
        _replace_rule(species_block_in(context), context.scene.genetic.rule_index, [])


class GENETIC_UL_rules(Rows):
    def draw_row(self, context: Context, layout: UILayout, row: Any) -> None:
        state = peek_in(context)
        wrong = bool(state and row.line in state.rule_errors)
        layout.prop(row, "text", text="", emboss=False, icon="ERROR" if wrong else "CHECKMARK")


class GENETIC_PT_rules(SpeciesTab):
    bl_label = "Rules"
    bl_parent_id = "GENETIC_PT_species"
    bl_options = {"DEFAULT_CLOSED"}
    topic = "rules"

    def draw_header_preset(self, context: Context) -> None:
        with contextlib.suppress(GeneticError):  # The panel's body shows it.
            if (state := peek_in(context)) and state.rule_errors:
                self.layout.label(icon="ERROR")

    def body(self, layout: UILayout, context: Context, state: SpeciesState) -> None:
        settings = context.scene.genetic
        listed(layout, context, "rule", "genetic.add_rule", "genetic.remove_rule", rows=2)
        if not (row := active_row(settings.rules, settings.rule_index)):
            paragraph(layout, "A rule ties genes together, or to a child's relatives.")
            return
        field, error = layout.row(), state.rule_errors.get(row.line)
        field.alert = error is not None
        field.prop(row, "text", text="")
        if error:
            place = f"{error.text[: error.column - 1]}▶{error.text[error.column - 1 :]}"
            paragraph(layout, place)
            paragraph(layout, error.message, "ERROR", alert=True)
        else:
            paragraph(layout, row.text)


CLASSES = (GeneticRule, GENETIC_OT_add_rule, GENETIC_OT_remove_rule, GENETIC_UL_rules, GENETIC_PT_rules)
